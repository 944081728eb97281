"""What Go's router libraries share: groups, routes, and handlers that are routers themselves."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.model import ANY_METHOD, Exchange, Gap
from contractlint.endpoints.servers.go.exchanges import Exchanges
from contractlint.endpoints.servers.go.methods import accepted_methods
from contractlint.endpoints.servers.go.wrappers import delegates, unwrapped
from contractlint.endpoints.servers.routers import Mount, Part, Route, Router, static_files
from contractlint.endpoints.servers.routing import RouterCall, Routing
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import (
    Spelling,
    closures,
    is_from,
    library_names,
    spellings,
    string,
    strings,
)
from contractlint.evaluate.origins.search import call_sites
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Closure,
    Element,
    Origin,
    Result,
    Site,
    Text,
    alternatives,
    items_of,
)
from contractlint.ir import form

Registration: TypeAlias = Callable[["Setup", RouterCall], object]
Derivation: TypeAlias = Callable[["Setup", RouterCall], Router]

REST = "{*rest}"
_FILE_SERVERS = ("net/http.FileServer()", "net/http.FileServerFS()")
_FILE_SENDERS = ("net/http.ServeFile", "net/http.ServeFileFS")
_METHOD = re.compile(r"[A-Z]+[ \t]")
"""net/http and chi take a method before the path."""
_MAX_WRAPPERS = 8


class RouterLibrary(Struct, eq=False):
    name: str
    package: str
    makers: tuple[str, ...]
    """The functions that return a new router."""
    application_types: tuple[str, ...]
    """A value of such a type is never a part of another router."""
    group_types: tuple[str, ...]
    spell: Callable[[str], str]
    """Turns one of its patterns into OpenAPI's spelling."""
    registrations: dict[str, Registration]
    derivations: dict[str, Derivation] = {}
    """The methods of a router that return a router."""


class GoRouter(Router, eq=False, kw_only=True):
    library: RouterLibrary
    methods: tuple[str, ...] = ()
    """The only ones that it answers, if it is so limited."""


class Setup:
    """The steps that a library's methods are made of."""

    def __init__(self, routing: Routing) -> None:
        self.routing = routing
        self.library_at: dict[Span, str] = {}
        """The name of the library that registers each route."""
        self._exchanges = Exchanges()
        self._groups: dict[tuple[Router, Site], GoRouter] = {}

    def group(self, call: RouterCall, prefix: Origin | None) -> GoRouter:
        """The router that a call makes below its own, the same object each time."""
        key = (call.router, call.site)
        if key not in self._groups:
            self._groups[key] = group = self._new_router(call)
            for parent, path in self._places(call, prefix):
                _add(parent, call, Mount(group, _library(call).spell(path), call.site))
        return self._groups[key]

    def prefixed(self, call: RouterCall) -> Router:
        """For a method that takes a prefix, and then middleware."""
        self.use(call, first=1)
        return self.group(call, call.site.argument(0))

    def fill(self, router: Router, site: Site) -> None:
        """For a call whose last argument is a function that adds routes to a router."""
        for function in site.positional[-1:]:
            if site.form.arguments[-1].span.text != "nil" and not self.routing.run(function, [router], site):
                gap = Gap(site.span, "the function that adds these routes is not known")
                router.parts.append((site.frame, gap))

    def use(self, call: RouterCall, first: int = 0) -> Router:
        self._exchanges.add_middleware(call.site, first)
        return call.router

    def verb(self, call: RouterCall, *, method: str) -> None:
        """For a method such as `GET(path, middleware…, handler)`."""
        self.route(call, [method], call.site.argument(0), call.site.positional[1:])

    def listed_verbs(self, call: RouterCall) -> None:
        """For a method such as `Handle(methods, path, middleware…, handler)`."""
        site = call.site
        self.route(call, methods_in([site.argument(0)]), site.argument(1), site.positional[2:])

    def route(
        self,
        call: RouterCall,
        methods: Sequence[str] | None,
        pattern: Origin | None,
        handlers: Sequence[Origin],
    ) -> None:
        """The last handler answers, and those before it are middleware. `methods` is None if not known."""
        if handlers and strings(pattern) is None and _serves_file(handlers[-1]):
            return  # It answers no call for data, so it must not excuse every missing endpoint.
        for router, path in self._places(call, pattern):
            stated, _, path = path.expandtabs().rpartition(" ") if _METHOD.match(path) else ("", "", path)
            placed = RouterCall(router, call.name, call.site)
            span = _where_given(pattern, call.site)
            self.route_at(placed, stated.split() or methods, _library(call).spell(path), handlers, span)

    def route_at(
        self,
        call: RouterCall,
        methods: Sequence[str] | None,
        path: str,
        handlers: Sequence[Origin],
        span: Span | None = None,
    ) -> None:
        if not handlers:
            return
        is_subtree = "{*" in path
        if is_subtree and self._forward(call, path.partition("{*")[0], handlers[-1], strips=False):
            return
        if not methods or ANY_METHOD in methods:
            methods = [ANY_METHOD] if is_subtree else accepted_methods(handlers[-1])
        span = span or call.site.span
        self.library_at[span] = _library(call).name
        for method in methods:
            read = partial(self._exchanges.read, method, handlers)
            _add(call.router, call, Route(method, path, span, read))

    def typed_route(
        self, call: RouterCall, methods: Sequence[str], pattern: Origin | None, read: Callable[[], Exchange]
    ) -> None:
        """For a handler whose signature says all."""
        self.library_at[call.site.span] = _library(call).name
        for router, path in self._places(call, pattern):
            for method in methods or [ANY_METHOD]:
                _add(
                    router, call, Route(method, _library(call).spell(path), call.site.span, lambda *_: read())
                )

    def mount(self, call: RouterCall, pattern: Origin | None, handler: Origin) -> None:
        """For a library that takes the prefix off before its own routers see the path."""
        for router, path in self._places(call, pattern):
            prefix = _library(call).spell(path)
            placed = RouterCall(router, call.name, call.site)
            inner = [found for _, found in unwrapped(handler)]
            if self._forward(placed, prefix, handler, strips=True):
                continue
            if all(isinstance(found, Closure) and not any(delegates(found)) for found in inner):
                self.route_at(placed, None, f"{prefix}/{REST}", [handler])
            else:
                reason = "the handler that is mounted here cannot be followed"
                _add(router, call, Gap(call.site.span, reason, prefix, all(map(library_names, inner))))

    def static(self, call: RouterCall) -> None:
        for path in strings(call.site.argument(0)) or ():
            self._add_files(call, path.rstrip("*"))

    def add_routes_of_libraries(self) -> None:
        """One that is given a router and a path, as in `crud.New("/tags").Register(r)`, serves that path."""
        for router, sites in self.routing.given_away.items():
            for site in (site for site in sites if site.form.discarded):
                owners = alternatives(site.callee.owner) if isinstance(site.callee, Attribute) else []
                calls = [site, *(owner.site for owner in owners if isinstance(owner, Result))]
                for path in (string(given) or "" for call in calls for given in call.positional):
                    if path.startswith("/") and path.strip("/"):
                        gap = Gap(site.span, "a library adds these routes", path, is_third_party=True)
                        router.parts.append((site.frame, gap))

    def _add_files(self, call: RouterCall, prefix: str) -> None:
        """Those at the root are the pages of the application, and say nothing of a missing endpoint."""
        if prefix.strip("/"):
            _add(call.router, call, static_files(call.site.span, prefix))

    def _forward(self, call: RouterCall, prefix: str, handler: Origin, *, strips: bool) -> bool:
        """Mounts the routers behind a handler. Returns whether there are any, or it only serves files."""
        found = list(self._routers_behind(handler, 0))
        for stripped, router in found:
            sees_rest = strips and isinstance(router, GoRouter) and router.library is _library(call)
            is_stripped = sees_rest or stripped != ""
            known = prefix if sees_rest or stripped is None else stripped
            # A group's own prefix is a part of what `StripPrefix` takes off.
            start = prefix if is_stripped and known.rstrip("/").endswith(prefix.rstrip("/")) else known
            _add(call.router, call, Mount(router, start, call.site))
        if not found and any(is_from(inner, *_FILE_SERVERS) for _, inner in unwrapped(handler)):
            self._add_files(call, prefix)
            return True
        return bool(found)

    def _routers_behind(self, handler: Origin, depth: int) -> Iterator[tuple[str | None, Router]]:
        """Each with the prefix that is stripped on the way, which is None if it is not known."""
        for stripped, inner in unwrapped(handler, self.routing.routers_of):
            routers = self.routing.routers_of(inner)
            yield from ((stripped, router) for router in routers)
            if isinstance(inner, Closure) and not routers and depth < _MAX_WRAPPERS:
                for delegate in delegates(inner):
                    for more, router in self._routers_behind(delegate, depth + 1):
                        yield None if stripped is None or more is None else stripped + more, router

    def _places(self, call: RouterCall, pattern: Origin | None) -> Iterator[tuple[Router, str]]:
        """Each path that a pattern may be, with the router to put it on. What is not known is a gap."""
        ways = spellings(pattern) if pattern else [()]
        for way in dict.fromkeys(_with_numbers(way, pattern) for way in ways):
            known = [part for part in way if isinstance(part, str)]
            if len(known) == len(way):
                yield call.router, "".join(known)
            elif call.router.is_application and _starts_with_setting(way, call.site):
                yield self._below_open_base(call), "".join(known)
            else:
                self._add_unknown(call, way[0] if isinstance(way[0], str) else "")

    def _add_unknown(self, call: RouterCall, start: str) -> None:
        prefix = _library(call).spell(_METHOD.sub("", start).rpartition("/")[0])
        _add(call.router, call, Gap(call.site.span, "the path of this route is not known", prefix))

    def _below_open_base(self, call: RouterCall) -> Router:
        """For a path that starts with a setting. Nothing mounts this router, so its start stays open."""
        router = self._new_router(call)
        self.routing.adopt(router)
        return router

    def _new_router(self, call: RouterCall) -> GoRouter:
        methods = call.router.methods if isinstance(call.router, GoRouter) else ()
        return GoRouter(call.site.frame, call.site.span, library=_library(call), methods=methods)


def methods_in(origins: Iterable[Origin | None]) -> list[str] | None:
    """The HTTP methods in some strings or lists of strings. None unless all are known."""
    found: list[str] = []
    for origin in filter(None, origins):
        named = strings(origin) or [text for item in items_of(origin) for text in strings(item) or [""]]
        found += (name.upper() for name in named)
    return found if all(found) else None


def colon_pattern(pattern: str, name: str = r"\w+(?:-\w+)*") -> str:
    """As gin and echo write them: `/users/:id/*path`."""
    return re.sub(
        r"\*(\w*)$", lambda rest: f"{{*{rest[1] or 'rest'}}}", re.sub(rf"(?<!\\):({name})", r"{\1}", pattern)
    )


def brace_pattern(pattern: str) -> str:
    """As chi and gorilla/mux write them: `/users/{id:[0-9]+}/*`."""
    pattern = re.sub(r"\{(\w+):\.[*+]\}$", r"{*\1}", re.sub(r"\*$", REST, pattern))
    return re.sub(r"\{(\w+):(?:[^{}]|\{[^{}]*\})*\}", r"{\1}", pattern)


def _where_given(pattern: Origin | None, site: Site) -> Span:
    """A route that a wrapper adds is shown at the call that spells its path out."""
    calls = (frame.arguments for frame in site.frame.callers() if isinstance(frame.arguments, Site))
    spelled = [option.span for option in alternatives(pattern)]
    giving = (call.span for call in calls if any(given.span in spelled for given in call.form.arguments))
    return next(giving, site.span)


def _serves_file(handler: Origin) -> bool:
    functions = [closure for closure in closures(handler) if "ServeFile" in closure.span.text]
    sites = (site for function in functions for site in call_sites(enter(function)))
    return any(is_from(site.callee, *_FILE_SENDERS) for site in sites)


def _with_numbers(way: Spelling, pattern: Origin | None) -> Spelling:
    """A segment that is a number, as where each item of a list gets routes, is as good as a parameter."""
    verbs = re.findall(r"%.", pattern.span.text) if isinstance(pattern, Text) else []
    parts = list(way)
    for place, (before, part, after) in enumerate(zip(("", *way), way, (*way[1:], "/"), strict=False)):
        if isinstance(before, str) and isinstance(part, Origin) and isinstance(after, str):
            is_number = set(verbs) == {"%d"} or is_from(part, "strconv.Itoa()")
            if is_number and before.endswith("/") and after.startswith("/"):
                parts[place] = "{number}"
    return tuple(parts)


def _starts_with_setting(way: Spelling, site: Site) -> bool:
    """Whether all that is not known of a pattern is one base path, such as a variable of the environment."""
    has_method = isinstance(way[0], str) and bool(_METHOD.fullmatch(way[0]))
    match way[has_method:]:
        case [Origin(), str()]:
            return True
        case [Origin() as whole]:
            return _is_one_value(whole, site)
    return False


def _is_one_value(path: Origin, site: Site) -> bool:
    """In a loop, or in a function whose callers are not known, it may stand for any number of paths."""
    guards = flow_of(site.frame.code).guards.get(site.form, ())
    is_repeated = any(isinstance(guard, form.ForEach | form.While) for guard in guards)
    return not is_repeated and not any(
        isinstance(option, Argument | Element) for option in alternatives(path)
    )


def _library(call: RouterCall) -> RouterLibrary:
    assert isinstance(call.router, GoRouter)
    return call.router.library


def _add(router: Router, call: RouterCall, part: Part) -> None:
    router.parts.append((call.site.frame, part))
