"""Applications, blueprints and the rules that are added to them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.endpoints.servers.flask.exchange import read_exchange
from contractlint.endpoints.servers.python_handlers.decorators import RouteAfterSetting, registered_at
from contractlint.endpoints.servers.python_handlers.paths import (
    after_setting,
    from_converters,
    keyword_texts,
    methods_answered,
    methods_in,
    mounts_at,
    path_texts,
    unknown_path,
    unknown_prefix,
)
from contractlint.endpoints.servers.python_handlers.routers import (
    VERBS,
    decorated_by,
    decorator_pattern,
    router_made,
    router_passed,
    verbs_of,
    view_class,
)
from contractlint.endpoints.servers.routers import Mount, Part, Route, Router
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import class_of, library_names, only
from contractlint.evaluate.origins.values import Origin, Result, Site, alternatives

_APPLICATIONS = (
    "flask.Flask",
    "flask.app.Flask",
    "quart.Quart",
    "apiflask.APIFlask",
    "flask_openapi3.OpenAPI",
)
_BLUEPRINTS = (
    *("flask.Blueprint", "flask.blueprints.Blueprint", "quart.Blueprint", "flask_smorest.Blueprint"),
    *("apiflask.APIBlueprint", "flask_openapi3.APIBlueprint"),
)
_APIS = ("flask_restful.Api", "flask_restx.Api", "flask_restplus.Api", "flask_smorest.Api")
_NAMESPACES = ("flask_restx.Namespace", "flask_restplus.Namespace")
_DECORATORS = (*VERBS[:5], "route", "resource")
_ADDERS = ("add_url_rule", "add_resource", "register_blueprint", "register_api", "add_namespace")


class Flask(Framework):
    name = "Flask"
    methods = frozenset({*_DECORATORS, *_ADDERS, "init_app"})
    makers = frozenset({"Api"})
    setup = re.compile(
        rf"(?:Flask|Quart|Blueprint|Api|Namespace)\(|\.(?:{'|'.join(_ADDERS)}|init_app)\("
        + decorator_pattern(_DECORATORS)
    )

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        router = router_made(origin, routing, (*_BLUEPRINTS, *_APIS, *_NAMESPACES), _APPLICATIONS)
        if router is None or router.site is None or router.is_application:
            return router or router_passed(origin, ("route",))
        site, names = router.site, {name.removesuffix("()") for name in library_names(origin)}
        if not names.isdisjoint(_NAMESPACES):
            prefixes = path_texts(site.keyword("path") or site.argument(0, "name"))
        elif not names.isdisjoint(_APIS):
            prefixes = path_texts(site.keyword("prefix"))
            _serve(router, site, routing)
        else:
            prefixes = keyword_texts(site, "url_prefix")
        router.prefix = from_converters(max(prefixes or [""]))
        if prefixes is None:
            router.parts.append((router.made_in, unknown_path(site.span, "prefix")))
        return router

    def register(self, call: RouterCall, routing: Routing) -> None:
        site = call.site
        if call.name == "init_app":
            _serve(call.router, site, routing)
            return
        if call.name == "add_resource":
            parts = _rules(site, site.positional[1:], site.argument(0, "resource"))
        elif call.name == "add_url_rule":
            parts = _rules(site, [site.argument(0, "rule")], site.argument(2, "view_func"))
        elif call.name in _ADDERS:
            parts = _registered(site, call.name, routing)
        else:
            rules = site.positional if call.decorated_class else [site.argument(0, "rule")]
            parts = _rules(site, rules, decorated_by(call), call.name)
        for part in parts:
            routing.add(call, replace(part, span=registered_at(call)) if isinstance(part, Route) else part)


def _serve(api: Router, site: Site, routing: Routing) -> None:
    """An extension's `Api` adds itself to the application or blueprint that it is given."""
    for host in routing.routers_of(site.argument(0, "app")):
        host.parts.append((site.frame, Mount(api, "", site)))


def _registered(site: Site, name: str, routing: Routing) -> Iterator[Part]:
    given = site.argument(0, "blueprint")
    stated = site.argument(1, "path") if name == "add_namespace" else site.keyword("url_prefix")
    replaces = stated is not None and not all(map(is_absent, alternatives(stated)))
    prefixes = path_texts(stated)
    routers = routing.routers_of(given)
    if prefixes is None:
        yield unknown_prefix(site, stated, routers)
    yield from mounts_at(site, map(from_converters, prefixes or ()), given, routers, replaces=replaces)


def _rules(
    site: Site, rules: Sequence[Origin | None], handler: Origin | None, name: str = ""
) -> Iterator[Part]:
    made = only(handler)
    view = view_class(made.site) if isinstance(made, Result) else class_of(handler)
    methods = [name.upper()] if name in VERBS else methods_in(site.keyword("methods"))
    if view and methods == []:
        methods = methods_in(member_of(view, "methods", view.span)) or list(verbs_of(view))
    elif methods == [] and name == "" and library_names(handler):
        methods = None
    for rule in rules:
        paths = path_texts(rule) if rule else None
        split = after_setting(rule) if paths is None else None
        if paths is None and split is None:
            yield unknown_path(site.span, "path", rule)
        for method in methods_answered(methods):
            read = partial(read_exchange, view or handler, method, view is None and len(methods or ()) > 1)
            yield from (Route(method, from_converters(path), site.span, read) for path in paths or ())
            if split:
                yield RouteAfterSetting(method, from_converters(split[1]), site.span, read, setting=split[0])
