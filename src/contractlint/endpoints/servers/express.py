"""Express: applications and routers, `use`, `route` and a method for each verb."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.endpoints.model import ANY_METHOD, Endpoint, Exchange, Gap
from contractlint.endpoints.proxies import PASSES_ON, proxy
from contractlint.endpoints.servers.handovers import is_for_routes, possible_routes
from contractlint.endpoints.servers.routers import Route, Router
from contractlint.endpoints.servers.routing import RouterCall, Routing
from contractlint.endpoints.servers.scripts.casing import heeds_case
from contractlint.endpoints.servers.scripts.frameworks import (
    VERBS,
    ScriptFramework,
    chain_before,
    injected,
    is_of_library,
)
from contractlint.endpoints.servers.scripts.handlers import NODE, Handlers, read_handlers
from contractlint.endpoints.servers.scripts.options import flattened
from contractlint.endpoints.servers.scripts.paths import Patterns, patterns_of, spelled
from contractlint.endpoints.servers.scripts.responses import replies_of
from contractlint.endpoints.servers.scripts.stated import Stated, express_types
from contractlint.endpoints.servers.scripts.visits import visit
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import closures, is_from, library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Computed,
    Element,
    Literal,
    Origin,
    Result,
    Site,
    Text,
    Typed,
    Unknown,
    alternatives,
)
from contractlint.ir import form
from contractlint.project.checkout import Project

_RARE_VERBS = [
    "search",
    "purge",
    "copy",
    "move",
    "lock",
    "unlock",
    "propfind",
    "proppatch",
    "mkcol",
    "report",
]
_VERBS = VERBS | {verb: verb.upper() for verb in _RARE_VERBS}
_APPLICATIONS = ("express", "express.default", "ultimate-express")
_ROUTERS = ("express.Router", "express.default.Router", "ultimate-express.Router", "express-promise-router")
_TYPES = tuple(
    f"{package}.{name}()"
    for package in ("express", "express-serve-static-core")
    for name in ("Express", "Application", "Router", "IRouter")
)
_SERVES_ROUTES = re.compile(
    r"rout|proxy|static|swagger|graphql|apollo|trpc|ExpressAuth|(?:toNode|create\w*)Handler|ParseServer", re.I
)
"""Of the name of a library's middleware. Most, such as CORS and sessions, answers no path of its own."""
_READS_PATH = re.compile(r"\w\.(?:path|url|originalUrl)\b")
_ONLY_A_FALLBACK = re.compile(r"(?i)\b4(?:04|10)\b|not.?found|\.(?:sendFile|render|redirect)\(")


class Express(ScriptFramework):
    name = "Express"
    imports = re.compile(
        r"""["'](?:npm:)?(?:ultimate-)?express(?:-promise-router|-serve-static-core|@.*?)?["']"""
    )
    methods = frozenset({*_VERBS, "use"})
    makers = frozenset({"express"})
    chained = methods | {"route", "set", "enable", "disable", "engine", "param"}
    setup = re.compile(
        rf"\b(?:express|Router)\(|\.\s*(?:use|route|{'|'.join(_VERBS.keys() - {'query'})})\s*[(<]|\]\("
    )

    def made(self, origin: Origin) -> Router | None:
        if isinstance(origin, Result) and is_from(origin.site.callee, *_APPLICATIONS, *_ROUTERS):
            is_application = is_from(origin.site.callee, *_APPLICATIONS)
            return Router(origin.site.frame, origin.span, "", is_application, origin.site)
        if isinstance(origin, Typed) and is_from(origin, *_TYPES):
            return Router(origin.type.frame, origin.span)
        return None

    def register(self, call: RouterCall, routing: Routing) -> None:
        site = call.site
        if call.name == "use":
            self._use(call, routing)
        elif route := next((link for link in chain_before(site) if callee_name(link.form) == "route"), None):
            if not _is_middleware_of_chain(call):
                patterns = self.paths(call, route.argument(0), routing)
                self.add_routes(call, [_VERBS[call.name]], patterns, partial(_read, site, 0), routing)
        elif len(site.positional if _has_spread(site) else site.form.arguments) > 1:
            patterns = self.paths(call, site.argument(0), routing, is_route=True)
            self.add_routes(call, [_VERBS[call.name]], patterns, partial(_read, site, 1), routing)

    def _use(self, call: RouterCall, routing: Routing) -> None:
        given = call.site.positional
        has_path = len(given) > 1 and _is_path(given[0], routing)
        functions = [injected(function, routing) for function in flattened(*given[has_path:])]
        patterns = patterns_of(given[0]) if has_path else Patterns([""])
        is_mount = False
        for function in functions:
            routers = routing.routers_of(function) or _delegates(function, routing)
            for router in routers:
                self.add_mounts(call, router, patterns, routing)
            is_hidden = not routers and _may_serve(function, has_path and function is functions[-1])
            for prefix in () if routers or is_hidden else patterns.known:
                if gap := _possible_gap(call.site, function, prefix):
                    routing.add(call, gap)
            if not routers and _dispatches(function):
                for prefix in (path for pattern in patterns.known for path in spelled(pattern)):
                    routing.add(
                        call, Route(ANY_METHOD, f"{prefix}/{{*rest}}", call.site.span, lambda *_: Exchange())
                    )
            if is_hidden:
                self.add_hidden(call, function, patterns, routing)
            elif not routers and has_path and function is functions[-1] and _answers(function):
                self.add_routes(call, [ANY_METHOD], patterns, partial(_read, call.site, 1), routing)
            elif not routers:
                self.middleware[call.router].append(function)
            is_mount |= bool(routers)
        for gap in patterns.gaps if is_mount else ():
            self.add_gap(call, replace(gap, suffix="", is_mount=True), routing)


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    for found in Express().find(project, starts, paths):
        if isinstance(found, Endpoint):
            found.ignores_case = not heeds_case(found.routers[-1].made_at[0])
        yield found


def _read(site: Site, first: int, path: str, around: Sequence[Origin]) -> Exchange:
    stated = Stated(types=express_types(site.type_arguments))
    return read_handlers(Handlers(NODE, path, flattened(*site.positional[first:]), around, stated))


def _possible_gap(site: Site, function: Origin, prefix: str) -> Gap | None:
    """Wherever it stands, middleware may be a proxy, or a library's router."""
    is_proxy = any("proxy" in name.lower() for name in library_names(function))
    if is_proxy or any(PASSES_ON.search(closure.span.text) for closure in closures(function)):
        return proxy(site.span, spelled(prefix.rstrip("*"))[0])
    return possible_routes(site.span, spelled(prefix)[0]) if is_for_routes(function) else None


def _answers(function: Origin) -> bool:
    """With no `next` it cannot pass the request on. Under a prefix it may only say "not found"."""
    found = closures(function)
    return bool(found) and all(
        len(closure.form.parameters) == 2 and replies_of(visit(closure, NODE.parameters), "")
        for closure in found
    )


def _dispatches(function: Origin) -> bool:
    """With no `next`, it picks the path apart or hands the request on, and so may answer any path."""
    for closure in closures(function):
        names, text = [parameter.name for parameter in closure.form.parameters], closure.span.text
        if len(names) == 2 and not _ONLY_A_FALLBACK.search(text):
            calls = flow_of(closure.form).calls
            if _READS_PATH.search(text) or any(_argument_names(call)[:2] == names for call in calls):
                return True
    return False


def _argument_names(call: form.Call) -> list[str | None]:
    return [getattr(argument, "name", None) for argument in call.arguments]


def _has_spread(site: Site) -> bool:
    return any(isinstance(argument, form.Spread) for argument in site.form.arguments)


def _is_middleware_of_chain(call: RouterCall) -> bool:
    """After `route(path)`, `all` adds middleware to the methods that follow it."""
    reads = flow_of(call.site.frame.code).reads
    return call.name == "all" and any(read.target is call.site.form for read in reads)


def _is_path(first: Origin, routing: Routing) -> bool:
    options = [found for item in flattened(first) for found in alternatives(item)]
    if any(isinstance(found, Text) or isinstance(getattr(found, "value", None), str) for found in options):
        return True
    if first.span.text.startswith("/") or any(name.startswith("process.") for name in library_names(first)):
        return True
    is_function = any(isinstance(found, Closure | Result | Literal) for found in options)
    return not (is_function or any(map(library_names, options)) or routing.routers_of(first))


def _delegates(function: Origin, routing: Routing) -> list[Router]:
    """The routers that a function hands its request to, as in `(q, s, next) => router(q, s, next)`."""
    routers: list[Router] = []
    for closure in closures(function):
        names = [parameter.name for parameter in closure.form.parameters]
        for call in flow_of(closure.form).calls if len(names) == 3 else ():
            if _argument_names(call) == names:
                callee = call.callee
                if isinstance(callee, form.Member) and callee_name(call) == "handle":
                    callee = callee.target
                routers += routing.routers_of(enter(closure).trace(callee))
    return routers


def _may_serve(function: Origin, is_last_under_path: bool) -> bool:
    """`use` takes middleware too, so its origin and its place must tell of a router that is not followed."""
    if is_of_library(function):
        return is_last_under_path and any(map(_SERVES_ROUTES.search, library_names(function)))
    options = [
        found
        for found in alternatives(function)
        if not (isinstance(found, Closure | Computed) or is_absent(found))
    ]
    is_loaded = any(re.match(r"(?:require|import)\(\)", name) for name in library_names(function))
    is_held = any(
        isinstance(found, Element) or (isinstance(found, Attribute) and found.name in ("router", "routes"))
        for found in options
    )
    is_broken = any(isinstance(found, Unknown) for found in options)
    return bool(options) and (is_last_under_path or is_loaded or is_held or is_broken)
