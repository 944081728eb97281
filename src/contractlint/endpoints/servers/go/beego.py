"""Beego: routes name the methods of a controller, on the package itself or in nested namespaces."""

import re
from collections.abc import Iterator

from contractlint.endpoints.model import ANY_METHOD, METHODS, Gap
from contractlint.endpoints.servers.go.requests import BEEGO_PACKAGES
from contractlint.endpoints.servers.go.setup import REST, RouterLibrary, Setup
from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import RouterCall
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Origin, Result, Site, alternatives

_VERBS = {**{method.title(): method for method in METHODS}, "Any": ANY_METHOD}


def _spell(pattern: str) -> str:
    """From `/users/:id([0-9]+)`, `/users/:id:int`, `/users/?:id` or `/files/*`."""
    pattern = re.sub(r"\*(?:\.\*)?$", REST, pattern)
    return re.sub(r"\??:(\w+)(?::\w+|\([^/]*\))?", r"{\1}", pattern)


def _route(setup: Setup, call: RouterCall, method: str, handler: Origin) -> None:
    """A path may end before each of its optional parameters."""
    pattern = call.site.argument(0)
    setup.route(call, [method], pattern, [handler])
    for optional in re.finditer(r"/\?:", string(pattern) or ""):
        setup.route_at(call, [method], _spell(optional.string[: optional.start()]), [handler])


def _mapped(mappings: str) -> Iterator[tuple[str, str]]:
    """Each HTTP method of `get,post:Save;delete:Remove`, with the name of its handler."""
    for mapping in mappings.split(";"):
        methods, _, name = mapping.partition(":")
        for method in methods.upper().split(","):
            yield ANY_METHOD if method.strip() == "*" else method.strip(), name.strip()


def _controller(setup: Setup, call: RouterCall) -> None:
    """Without a mapping, a controller answers with those of `Get`, `Post` and the rest that it defines."""
    controller, mappings = call.site.argument(1), call.site.argument(2)
    if controller is None:
        return
    stated = string(mappings)
    if mappings and stated is None:
        _route(setup, call, ANY_METHOD, Origin(call.site.span))
        return
    for method, name in _mapped(stated) if stated else ((method, method.title()) for method in METHODS):
        handler = setup.routing.tracer.member(controller, name)
        if stated or closures(handler):
            _route(setup, call, method, handler)


def _verb(setup: Setup, call: RouterCall) -> None:
    if handler := call.site.argument(1):
        _route(setup, call, _VERBS[call.name], handler)


def _unread(setup: Setup, call: RouterCall) -> None:
    takes_path = call.name in ("AutoPrefix", "RESTRouter", "Handler")
    prefix = _spell(string(call.site.argument(0)) or "") if takes_path else ""
    setup.routing.add(call, Gap(call.site.span, f"the routes of Beego's {call.name} are not read", prefix))


def _include(setup: Setup, call: RouterCall) -> None:
    """Beside routes that are listed by hand, it is there for the generator of documents."""
    if not any(callee_name(other) == "Router" for other in flow_of(call.site.frame.code).calls):
        _unread(setup, call)


def _add_namespaces(setup: Setup, call: RouterCall) -> None:
    _add_links(setup, call.router, call.site, first=0)


def _add_links(setup: Setup, router: Router, site: Site, first: int) -> None:
    """The `NS` functions do in a namespace what their namesakes do on the package."""
    for link in (option for given in site.positional[first:] for option in alternatives(given)):
        name = callee_name(link.site.form) if isinstance(link, Result) else ""
        names = (f"{package}.{name}" for package in BEEGO_PACKAGES)
        if not isinstance(link, Result) or not is_from(link.site.callee, *names):
            router.parts.append((site.frame, Gap(link.span, "this part of a namespace cannot be followed")))
            continue
        call = RouterCall(router, name.removeprefix("NS"), link.site)
        if name in ("NewNamespace", "NSNamespace"):
            _add_links(setup, setup.group(call, link.site.argument(0)), link.site, first=1)
        elif call.name in BEEGO.registrations:
            BEEGO.registrations[call.name](setup, call)


BEEGO = RouterLibrary(
    "Beego",
    BEEGO_PACKAGES[0],
    makers=(),
    application_types=(),
    group_types=(),
    spell=_spell,
    registrations={
        **dict.fromkeys(_VERBS, _verb),
        **dict.fromkeys(("AutoRouter", "AutoPrefix", "RESTRouter", "Handler"), _unread),
        **dict.fromkeys((f"Ctrl{verb}" for verb in _VERBS), _unread),
        "Router": _controller,
        "Include": _include,
        "AddNamespace": _add_namespaces,
        "SetStaticPath": Setup.static,
        "InsertFilter": lambda setup, call: setup.use(call, first=2),
    },
)
