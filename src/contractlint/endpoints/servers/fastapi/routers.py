"""Applications and routers, and the routes, routers and applications that are added to them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.endpoints.model import Gap
from contractlint.endpoints.servers.fastapi.exchange import Operation, read_exchange
from contractlint.endpoints.servers.python_handlers.decorators import (
    DecoratorRouting,
    RouteAfterSetting,
    registered_at,
)
from contractlint.endpoints.servers.python_handlers.paths import (
    after_setting,
    keyword_texts,
    methods_answered,
    methods_in,
    path_texts,
    unknown_path,
    unknown_prefix,
    unknown_router,
)
from contractlint.endpoints.servers.python_handlers.routers import (
    VERBS,
    decorated_by,
    decorator_pattern,
    router_made,
    router_passed,
    verbs_of,
)
from contractlint.endpoints.servers.routers import Mount, Part, Route, Router, static_files
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import class_of, library_names
from contractlint.evaluate.origins.search import callee_name, mentions
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Closure,
    Element,
    Origin,
    Result,
    Site,
    alternatives,
    items_of,
)
from contractlint.ir.form import Member, Spread

_APPLICATIONS = ("fastapi.FastAPI", "fastapi.applications.FastAPI", "starlette.applications.Starlette")
_ROUTERS = (
    *("fastapi.APIRouter", "fastapi.routing.APIRouter", "starlette.routing.Router"),
    *("fastapi_utils.inferring_router.InferringRouter", "fastapi_restful.inferring_router.InferringRouter"),
)
_DECORATORS = (*VERBS, "api_route", "route")
_ADDERS = ("add_api_route", "add_route")
_SOCKETS = ("websocket", "add_api_websocket_route", "add_websocket_route")
_CHANGES_THE_LIST = re.compile(r"\.routes\.(?:extend|append|insert)\b")
_ROUTING_MODULES = ("starlette.routing.", "fastapi.routing.")


class FastApi(Framework):
    name = "FastAPI"
    methods = frozenset({*_DECORATORS, *_ADDERS, *_SOCKETS, "include_router", "mount"})
    makers = frozenset({"FastAPI", "Starlette"})
    setup = re.compile(
        r"(?:Router|FastAPI|Starlette)\(|\.(?:include_router|add_api_route|add_route|mount)\("
        + f"|{_CHANGES_THE_LIST.pattern}"
        + decorator_pattern(_DECORATORS)
    )

    def __init__(self) -> None:
        self._used: set[Router] = set()
        self._unplaced: set[Router] = set()
        """Their prefix is not known, so one gap stands for all that they hold."""
        self._inclusions: list[tuple[RouterCall, Mount]] = []

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        if isinstance(origin, Attribute) and origin.name == "router":
            # An application hands each of its routes to this router.
            owners = (owner for owner in routing.routers_of(origin.owner) if owner.is_application)
            return next(owners, None)
        router = router_made(origin, routing, _ROUTERS, _APPLICATIONS) or router_passed(origin, VERBS)
        if router is None or router.site is None:
            return router
        site = router.site
        # Behind a proxy, callers see an application under its root path.
        prefixes = keyword_texts(site, "root_path" if router.is_application else "prefix")
        if prefixes is None and not router.is_application:
            router.parts.append((router.made_in, unknown_path(site.span, "prefix")))
            self._unplaced.add(router)
        else:
            router.prefix = _spelled(max(prefixes or [""]))
            listed = site.keyword("routes") or (None if router.is_application else site.argument(0))
            router.parts += ((router.made_in, part) for part in _listed(listed, router, site, routing))
        return router

    def register(self, call: RouterCall, routing: Routing) -> None:
        self._used.add(call.router)
        site = call.site
        if call.name in _SOCKETS or call.router in self._unplaced:
            return
        if call.name == "include_router":
            parts = _included(site, routing)
        elif call.name == "mount":
            parts = _mounted(site, routing)
        else:
            handler = (
                site.argument(1, "endpoint") or site.keyword("route")
                if call.name in _ADDERS
                else decorated_by(call)
            )
            is_plain = call.name in ("route", "add_route")
            parts = _routes(Operation(handler, site, call.router, is_plain), call.name)
        for part in parts:
            if isinstance(part, Gap) and call.router.site is None and call.decorated is None:
                continue  # A helper that nothing was seen to call has nothing to add yet.
            routing.add(call, replace(part, span=registered_at(call)) if isinstance(part, Route) else part)
            if isinstance(part, Mount):
                self._inclusions.append((call, part))

    def note_unread_routers(self, routing: Routing) -> None:
        """A router that only other people's code was seen to get must have been filled there."""
        for call, mount in self._inclusions:
            if mount.router in routing.given_away and mount.router not in self._used:
                routing.add(call, unknown_router(None, mount.site.span, mount.prefix + mount.router.prefix))


class FastApiRouting(DecoratorRouting):
    """It also follows what is put straight into a router's list of routes."""

    def _register(self, site: Site, decorated: Closure | None = None, owner: Class | None = None) -> bool:
        callee = site.form.callee
        if not (
            isinstance(callee, Member) and site.form.arguments and mentions(callee.span, _CHANGES_THE_LIST)
        ):
            return super()._register(site, decorated, owner)
        given = site.frame.trace(site.form.arguments[-1])
        items = items_of(given) if callee_name(site.form) == "extend" else [given]
        for router in _holders(site.frame.trace(callee.target), self):
            # These routes go without the prefix of the router that takes them, which no part can express.
            is_prefixed = router.prefix and not router.is_application
            parts = (
                [unknown_router(None, site.span, "")] if is_prefixed else _parts_of(items, router, site, self)
            )
            router.parts += [(site.frame, part) for part in parts]
        return True


def _routes(operation: Operation, name: str) -> Iterator[Part]:
    site = operation.site
    given = site.argument(0, "path")
    paths = path_texts(given) if given else None
    split = after_setting(given) if paths is None else None
    if paths is None and split is None:
        is_spread = any(isinstance(argument, Spread) for argument in site.form.arguments)
        yield unknown_path(site.span, "path that is spread" if is_spread else "path", given)
        return
    methods = [name.upper()] if name in VERBS else methods_in(site.keyword("methods"))
    view = class_of(operation.handler)
    if view and not methods:
        methods = list(verbs_of(view))
    for method in methods_answered(methods):
        read = partial(read_exchange, operation, method)
        yield from (
            Route(method, _spelled(path), site.span, read, continues_prefix=True) for path in paths or ()
        )
        if split:
            yield RouteAfterSetting(method, _spelled(split[1]), site.span, read, setting=split[0])


def _included(site: Site, routing: Routing) -> Iterator[Part]:
    given = site.argument(0, "router")
    prefixes = keyword_texts(site, "prefix")
    routers = routing.routers_of(given)
    if prefixes is None:
        yield unknown_prefix(site, site.keyword("prefix"), routers)
        return
    is_whole = all(is_absent(option) or routing.routers_of(option) for option in alternatives(given))
    is_given = any(isinstance(option, Argument) for option in alternatives(given))
    for prefix in map(_spelled, prefixes):
        yield from (Mount(router, prefix, site) for router in routers)
        if not routers or not (is_whole or (is_given and routers[0].site is None)):
            yield unknown_router(given, site.span, prefix)


def _mounted(site: Site, routing: Routing) -> Iterator[Part]:
    """`app.mount(…)` and `Mount(…)` take the same arguments."""
    given = site.argument(1, "app")
    prefixes = path_texts(site.argument(0, "path"))
    if any(name.endswith("StaticFiles()") for name in library_names(given)):
        yield from (static_files(site.span, prefix) for prefix in prefixes or () if prefix.strip("/"))
        return
    routers = routing.routers_of(given)
    if listed := site.keyword("routes"):
        routers = [Router(site.frame, site.span)]
        routers[0].parts += ((site.frame, part) for part in _listed(listed, routers[0], site, routing))
    if prefixes is None:
        yield unknown_prefix(site, site.argument(0, "path"), routers)
    for prefix in map(_spelled, prefixes or ()):
        yield from (Mount(router, prefix, site, router.is_application) for router in routers)
        if not routers:
            yield unknown_router(given, site.span, prefix)


def _listed(routes: Origin | None, owner: Router, site: Site, routing: Routing) -> Iterator[Part]:
    """Starlette's list of `Route` and `Mount`, which `site` gives to `owner`."""
    if routes is None or is_absent(routes) or routes.__dict__.get("is_being_listed"):
        return
    routes.__dict__["is_being_listed"] = True
    yield from _parts_of(items_of(routes), owner, site, routing)
    del routes.__dict__["is_being_listed"]


def _parts_of(items: Sequence[Origin], owner: Router, site: Site, routing: Routing) -> Iterator[Part]:
    for item in (option for listed in items for option in alternatives(listed)):
        names = [name for name in library_names(item) if name.startswith(_ROUTING_MODULES)]
        kind = names[0].rpartition(".")[2] if names else ""
        if isinstance(item, Result) and kind in ("Route()", "APIRoute()"):
            handler = item.site.argument(1, "endpoint")
            yield from _routes(Operation(handler, item.site, owner, kind == "Route()"), "route")
        elif isinstance(item, Result) and kind == "Mount()":
            yield from _mounted(item.site, routing)
        elif isinstance(item, Element) and (routers := _holders(item.collection, routing)):
            yield from (Mount(router, "", site) for router in routers)
        elif "WebSocket" not in kind:
            yield unknown_router(item, item.span, "")


def _holders(routes: Origin, routing: Routing) -> list[Router]:
    """The routers whose own list of routes this is."""
    lists = (
        found for found in alternatives(routes) if isinstance(found, Attribute) and found.name == "routes"
    )
    return [router for found in lists for router in routing.routers_of(found.owner)]


def _spelled(path: str) -> str:
    return re.sub(r"\{(\w+):(\w+)\}", lambda found: f"{{{'*' * (found[2] == 'path')}{found[1]}}}", path)
