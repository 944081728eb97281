"""Routers: `route`, `nest` and `merge`. Each method gives back the router that it was called on."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from contractlint.core.source import Span
from contractlint.endpoints.model import ANY_METHOD, Endpoint, Exchange, Gap
from contractlint.endpoints.servers.axum.methods import VERBS, chain_start, documented_routes, handlings
from contractlint.endpoints.servers.axum.requests import read_request
from contractlint.endpoints.servers.axum.responses import read_response
from contractlint.endpoints.servers.routers import Mount, Route, Router
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.queries import call_of, closures, string, strings
from contractlint.evaluate.origins.rust_summaries import method_call
from contractlint.evaluate.origins.search import callee_name, modules_mentioning
from contractlint.evaluate.origins.types import library_type
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Library,
    Origin,
    Result,
    Site,
    Typed,
    alternatives,
)
from contractlint.ir import form
from contractlint.languages.rust.outline import is_test_file
from contractlint.project.checkout import Project

_ROUTER_TYPE = r"(?:(?:axum|utoipa_axum|aide)\.(?:\w+\.)*)?(?:Api|OpenApi)?Router"
_NEW_ROUTER = re.compile(rf"{_ROUTER_TYPE}\.(?:new|default|with_openapi)")
_STATIC_FILES = re.compile(r"\bServe(?:Dir|File)::")
_ROUTES = ("route", "api_route", "api_route_with", "route_with_tsr", "route_service")
_NESTS = ("nest", "nest_service", "nest_api_service")
_MERGES = ("merge", "fallback_service")
_SETTINGS = frozenset(
    {"layer", "route_layer", "with_state", "fallback", "method_not_allowed_fallback", "into", "into_service"}
    | {"into_make_service", "into_make_service_with_connect_info", "split_for_parts", "finish_api", "0"}
)
"""They add no route. The `0` is that of `split_for_parts().0`."""


class Axum(Framework):
    name = "axum"
    methods = frozenset({*_ROUTES, *_NESTS, *_MERGES, "routes"})
    setup = re.compile(r"Router\b|\.\s*(?:(?:api_)?route|route_service|nest)\s*\(|\bserve\(")
    # Nothing is asked of the arguments of these, so no handler's file is parsed before it is needed.
    makers = frozenset({*VERBS, *_SETTINGS, "routes!"})

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._starts: dict[Origin, Origin] = {}
        """For each link of a chain that has been gone through, what the chain starts from."""

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        if isinstance(origin, Typed):
            is_router = re.fullmatch(_ROUTER_TYPE, library_type(origin.type) or "")
            return Router(origin.type.frame, origin.span) if is_router else None
        if isinstance(origin, Attribute):
            return next(iter(routing.routers_of(origin.owner)), None) if origin.name == "0" else None
        if not isinstance(origin, Result):
            return None
        site, callee = origin.site, origin.site.callee
        if isinstance(callee, Library) and _NEW_ROUTER.fullmatch(callee.name):
            return Router(site.frame, origin.span, "", True, site)
        name, receiver = method_call(site)
        routers = routing.routers_of(self._start_of(receiver)) if receiver else []
        if routers and not self._is_own_method(name):
            self._run_extension(name, routers, site, routing)
        if len(routers) < 2:
            return next(iter(routers), None)
        parts = [(site.frame, Mount(router, "", site)) for router in routers]
        return Router(site.frame, origin.span, "", True, site, [*parts])

    def _is_own_method(self, name: str) -> bool:
        return name in self.methods or name in _SETTINGS

    def _start_of(self, origin: Origin) -> Origin:
        """A chain can be hundreds of calls long, so it is not recursed into."""
        links = []
        while origin not in self._starts and isinstance(origin, Result):
            name, receiver = method_call(origin.site)
            if receiver is None or not self._is_own_method(name):
                break
            links.append(origin)
            origin = receiver
        start = self._starts.get(origin, origin)
        self._starts.update(dict.fromkeys(links, start))
        return start

    def _run_extension(self, name: str, routers: list[Router], site: Site, routing: Routing) -> None:
        """A method that the checkout gives to `Router` through a trait may add routes."""
        tracer = routing.tracer
        for module in modules_mentioning(tracer, self._paths, f"fn {name}(", f"fn {name}<"):
            for definition in module.outline():
                found = closures(tracer.origin_of(definition, site.span)) if definition.name == name else []
                if found and found[0].form.receiver and self.setup.search(found[0].span.text):
                    routing.run(found[0], routers[:1], site, *site.positional)

    def register(self, call: RouterCall, routing: Routing) -> None:
        count = len(call.site.form.arguments)
        if call.name in _MERGES and count == 1:
            _mount(call, "", routing)
        elif call.name == "routes" and count == 1:
            _add_documented(call, routing)
        elif count >= 2:
            span, paths = call.site.form.arguments[0].span, strings(call.site.argument(0))
            if paths is None:
                routing.add(call, Gap(span, "this path cannot be read"))
            for path in paths or ():
                (_mount if call.name in _NESTS else _add_route)(call, _spelled(path), routing)


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    """A function that builds a router may be called from several places, but its routes count once."""
    with_routers = (path for path in starts if _makes_routes(project.source(path).text))
    served = [path for path in with_routers if not is_test_file(project, path)]
    seen: set[object] = set()
    for found in Routing(project, Axum(paths), paths).endpoints(served):
        key = (found.span, found.prefix) if isinstance(found, Gap) else (found.span, found.method, found.path)
        if key not in seen:
            seen.add(key)
            yield found


def _makes_routes(text: str) -> bool:
    return any(word in text for word in ("Router", ".route(", ".nest("))


def _add_route(call: RouterCall, path: str, routing: Routing) -> None:
    path_span, methods_span = (argument.span for argument in call.site.form.arguments[:2])
    if call.name == "route_service":
        routing.add(call, Route(ANY_METHOD, path, path_span, lambda *_: Exchange()))
        return
    found = None if _is_changed_field(call.site.form.arguments[1]) else handlings(call.site.argument(1))
    if found is None:
        routing.add(call, Gap(methods_span, f"the methods of the route `{path}` cannot be read", path))
    for handling in found or ():
        routing.add(call, _route(handling.method, path, path_span, partial(getattr, handling, "handler")))


def _is_changed_field(node: form.Form) -> bool:
    """A builder's methods may have added to such a field, and which of them were called is not followed."""
    if not isinstance(node, form.Member) or not isinstance(node.key, form.Constant):
        return False
    return f".{node.key.value} =" in node.span.source.text


def _add_documented(call: RouterCall, routing: Routing) -> None:
    """`routes(routes!(list, create))` takes each method and path from the handler's attribute."""
    given = call.site.argument(0)
    macro = call_of(chain_start(given), "utoipa_axum.routes!", "routes!") if given else None
    if macro is None:
        routing.add(call, Gap(call.site.form.arguments[0].span, "these routes cannot be read"))
        return
    for argument, handler in zip(macro.form.arguments, macro.positional, strict=False):
        found = closures(handler)
        stated = list(documented_routes(found[0])) if found else []
        if not stated or any(path is None for _, path in stated):
            routing.add(call, Gap(argument.span, "the `utoipa::path` of this handler cannot be read"))
        for method, path in stated:
            if path is not None:
                routing.add(
                    call, _route(method, _spelled(path), argument.span, partial(found.__getitem__, 0))
                )


def _route(method: str, path: str, span: Span, find_handler: Callable[[], Closure | None]) -> Route:
    return Route(method, path, span, lambda *_: _exchange(find_handler()))


def _exchange(handler: Closure | None) -> Exchange:
    if handler is None:
        return Exchange()
    frame = enter(handler)
    exchange = read_request(frame)
    exchange.response, exchange.status = read_response(frame)
    return exchange


def _mount(call: RouterCall, prefix: str, routing: Routing) -> None:
    span = call.site.form.arguments[-1].span
    given = call.site.argument(len(call.site.form.arguments) - 1)
    routers = routing.routers_of(given)
    for router in routers:
        routing.add(call, Mount(router, prefix, call.site))
    if routers and all(router.site for router in routers):
        return
    libraries = [] if routers else [_library_call(option) for option in alternatives(given)]
    if call.name.endswith("_service"):
        is_static = any(site and _STATIC_FILES.search(site.form.callee.span.text) for site in libraries)
        if prefix.strip("/") and not routers and not is_static:
            routing.add(call, Gap(span, "this service is not a router", prefix, is_third_party=True))
    elif libraries and all(libraries):
        # A library's routes, such as those of a Swagger page, are mostly given their own path first.
        own = next((string(site.argument(0)) for site in libraries if site), None) or ""
        inner = prefix + own if own.startswith("/") else prefix
        routing.add(call, Gap(span, "these routes come from a library", inner, is_third_party=True))
    else:
        routing.add(call, Gap(span, "the routes of this router cannot be read", prefix))


def _library_call(origin: Origin) -> Site | None:
    """The call of a third-party crate that a value starts from."""
    start = chain_start(origin)
    if isinstance(start, Result) and callee_name(start.site.form) == "get_service":
        start = chain_start(start.site.argument(0) or start)
    if not isinstance(start, Result) or not isinstance(start.site.callee, Library):
        return None
    name = start.site.callee.name
    return None if name.startswith(("std.", "Vec.", "Default.")) or name.endswith("!") else start.site


def _spelled(path: str) -> str:
    """Before version 0.8, axum wrote `/:id` and `/*rest`."""
    return re.sub(r"(?<=/)(?::|(?=\*))(\*?\w+)", r"{\1}", path)
