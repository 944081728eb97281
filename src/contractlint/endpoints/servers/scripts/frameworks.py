"""The base of Express, Hono and Fastify, whose routers have a method for each verb and can be chained."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.endpoints.model import ANY_METHOD, METHODS, Endpoint, Exchange, Gap
from contractlint.endpoints.servers.routers import Mount, Route, Router
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.endpoints.servers.scripts.paths import Patterns, patterns_of, spelled, takes_every_path
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import bound, constructor_frames
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import call_of, class_of, closures, library_names, string
from contractlint.evaluate.origins.search import callee_name, callers, mentions
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Closure,
    Frame,
    Instance,
    Library,
    Origin,
    Result,
    Site,
    Unknown,
    alternatives,
)
from contractlint.ir import form
from contractlint.project.checkout import Project

VERBS = {method.lower(): method for method in METHODS} | {"all": ANY_METHOD}
_HANDS_FIELD_ON = re.compile(r"\(this\.\w+[,)]")
ReadHandlers: TypeAlias = Callable[[str, Sequence[Origin]], Exchange]
"""Takes the full path of a route, and the middleware of the routers around it."""


class ScriptFramework(Framework):
    imports: re.Pattern[str]
    """Matches the text of a file that imports the framework."""
    chained: frozenset[str]
    """The methods that give their router back."""
    syntax = "express"

    def __init__(self) -> None:
        self.middleware: dict[Router, list[Origin]] = defaultdict(list)
        self.mounted_on: dict[Mount, Router] = {}

    @abstractmethod
    def made(self, origin: Origin) -> Router | None:
        """The new router that a call of the library gives, or that a stated type stands for."""

    def find(self, project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
        importers = [path for path in starts if self.imports.search(project.source(path).text)]
        reported: set[tuple[str, str, str, bool]] = set()
        for found in Routing(project, self, paths).endpoints(importers):
            # One unknown value may be in the paths of many routes.
            if isinstance(found, Endpoint):
                yield found
            elif (key := (found.reason, found.prefix, found.suffix, found.is_mount)) not in reported:
                reported.add(key)
                yield found

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        if isinstance(origin, Result) and (link := link_of(origin.site)) and link.name in self.chained:
            is_setting = link.name == "get" and len(origin.site.form.arguments) == 1 and _is_text(origin.site)
            if not is_setting and (routers := routing.routers_of(link.owner)):
                return routers[0]
        if isinstance(origin, Argument) and self._is_given_routes(origin):
            return Router(origin.frame, origin.span)
        if isinstance(origin, Attribute) and (wrapper := call_of(origin.owner, "express-ws")):
            return next(iter(routing.routers_of(wrapper.argument(0))), None) if origin.name == "app" else None
        made = self.made(origin)
        if made and made.is_application:
            _read_callers(made.made_in, routing)  # They may add to the application that they are given.
        holder = made.made_in.receiver if made else None
        for constructor in constructor_frames(holder) if isinstance(holder, Instance) and holder.site else ():
            routing.read(constructor)
        if made and made.is_application and isinstance(holder, Instance) and holder.site:
            self._read_methods(holder, routing)
        return made

    def _read_methods(self, server: Instance, routing: Routing) -> None:
        """An object that holds the application may be set up from a function that never names a router."""
        if not isinstance(owner := server.of, Class):
            return
        for member in owner.form.definitions:
            is_setup = mentions(member.extent, self.setup) or mentions(member.extent, _HANDS_FIELD_ON)
            if member.kind == "function" and is_setup:
                for method in closures(bound(owner, member, server)):
                    routing.read(enter(method))

    def _is_given_routes(self, argument: Argument) -> bool:
        """A parameter with no type and no caller counts if it is given a path and then a function."""
        frame = argument.frame
        if frame.arguments is not None or not self.imports.search(argument.span.source.text):
            return False
        for call in flow_of(frame.code).calls:
            match call:
                case form.Call(callee=form.Member(target=form.Name(name=name)), arguments=[path, *_, last]):
                    if name == argument.parameter.name and callee_name(call) in VERBS:
                        is_path = (string(frame.trace(path)) or "").startswith("/")
                        if is_path and isinstance(frame.trace(last), Closure | Library):
                            return True
        return False

    def paths(
        self, call: RouterCall, given: Origin | None, routing: Routing, *, is_route: bool = False
    ) -> Patterns:
        """Whatever is not known of them becomes a gap."""
        patterns = patterns_of(given)
        for gap in patterns.gaps:
            self.add_gap(call, gap if is_route else replace(gap, suffix=""), routing)
        return patterns

    def add_routes(
        self,
        call: RouterCall,
        methods: Iterable[str],
        patterns: Patterns,
        read: ReadHandlers,
        routing: Routing,
    ) -> None:
        def read_exchange(path: str, mounts: Sequence[Mount]) -> Exchange:
            around = (*(self.mounted_on[mount] for mount in mounts), call.router)
            return read(path, [function for router in around for function in self.middleware[router]])

        span = registration_span(call.site)
        for method in methods:
            for router, pattern in self._placed(call, patterns, routing):
                # The answer for an unknown path or a preflight request is not a route.
                is_fallback = method == "OPTIONS" or (method == ANY_METHOD and not _hands_on(call.site))
                if not (is_fallback and takes_every_path(pattern)):
                    routes = (
                        Route(method, path, span, read_exchange) for path in spelled(pattern, self.syntax)
                    )
                    router.parts += ((call.site.frame, route) for route in routes)

    def add_mounts(self, call: RouterCall, inner: Router, patterns: Patterns, routing: Routing) -> None:
        for router, pattern in self._placed(call, patterns, routing):
            for prefix in spelled(pattern, self.syntax):
                mount = Mount(inner, prefix, call.site)
                self.mounted_on[mount] = call.router
                router.parts.append((call.site.frame, mount))

    def _placed(self, call: RouterCall, patterns: Patterns, routing: Routing) -> Iterator[tuple[Router, str]]:
        """What follows a base that is not known goes on a router that nothing serves."""
        yield from ((call.router, pattern) for pattern in patterns.known)
        for pattern in patterns.after_base:
            unserved = Router(call.site.frame, call.site.span)
            routing.adopt(unserved)
            yield unserved, pattern

    def add_gap(self, call: RouterCall, gap: Gap, routing: Routing) -> None:
        """The callers of the function may know more. Once one has been read, this gap no longer counts."""
        routing.add(call, gap)
        if not gap.is_third_party:
            _read_callers(call.site.frame, routing)

    def _is_for_tests(self, call: RouterCall, given: Origin, routing: Routing) -> bool:
        """Whether a function puts its parameter in a new application, and only files left out call it."""
        match alternatives(given):
            case [Argument(frame=Frame(closure=Closure() as function) as frame)]:
                users = [called.caller for called in callers(routing.tracer, function) if called.caller]
                is_covered = any(routing.covers(user.code.span.source.path) for user in users)
                return bool(users) and not is_covered and frame in call.router.made_in.callers()
        return False

    def add_hidden(self, call: RouterCall, given: Origin, patterns: Patterns, routing: Routing) -> None:
        """For a router that cannot be followed."""
        if self._is_for_tests(call, given, routing):
            return
        reason = f"the routes of {excerpt(given.span)} cannot be found"
        is_third_party = is_of_library(given)
        if is_third_party:
            reason = f"the routes of {excerpt(given.span)} are outside the checked folder"
        elif isinstance(given, Unknown):
            reason = f"these routes cannot be found: {given.reason}"
        for pattern in (*patterns.known, *patterns.after_base, *(gap.prefix for gap in patterns.gaps)):
            prefix = spelled(pattern.rstrip("*"), self.syntax)[0]
            self.add_gap(
                call, Gap(call.site.span, reason, prefix, is_third_party, serves=_served_by(given)), routing
            )


def _served_by(middleware: Origin) -> Literal["routes", "files", "proxy"]:
    names = " ".join(library_names(middleware)).lower()
    return "proxy" if "proxy" in names else "files" if "static" in names else "routes"


def _read_callers(inner: Frame, routing: Routing) -> None:
    """Reads each real call of the functions around a frame that were read on their own."""
    for frame in (outer for running in inner.callers() for outer in running.outward()):
        is_named = frame.parent is not None and (frame.parent.parent is None or frame.parent.owner)
        if frame.closure and frame.arguments is None and is_named:
            for called in callers(routing.tracer, frame.closure):
                if called.caller and routing.covers(called.caller.code.span.source.path):
                    routing.read(called)
                    routing.read(called.caller)


def link_of(site: Site) -> Attribute | None:
    """The method that a call names, with its owner."""
    return next((callee for callee in alternatives(site.callee) if isinstance(callee, Attribute)), None)


def chain_before(site: Site) -> Iterator[Site]:
    """The calls whose result this one is made on, nearest first."""
    seen = {site}
    while link := link_of(site):
        earlier = [found.site for found in alternatives(link.owner) if isinstance(found, Result)]
        if not earlier or earlier[0] in seen:
            return
        seen.add(site := earlier[0])
        yield site


def registration_span(site: Site) -> Span:
    """In a chain a call starts where the whole chain does, so its own name is taken."""
    callee, span = site.form.callee, site.span
    if isinstance(callee, form.Member) and isinstance(callee.target, form.Call):
        return span.source.span(callee.key.span.start, span.end)
    return span


def _looked_up(origin: Origin) -> tuple[Origin, str] | None:
    """The key and the member in `container.get(Orders).mount`, which is the checkout's own code."""
    match alternatives(origin):
        case [Attribute(owner=owner, name=name)]:
            match alternatives(owner):
                case [Result(site=site)] if callee_name(site.form) in ("get", "resolve"):
                    return (key, name) if (key := site.argument(0)) else None
    return None


def injected(origin: Origin, routing: Routing) -> Origin:
    """A container that is asked for a class gives an instance of it."""
    if (found := _looked_up(origin)) and (named := class_of(found[0])):
        return routing.tracer.member(instance_of(named), found[1])
    return origin


def is_of_library(origin: Origin) -> bool:
    if _looked_up(origin):
        return False
    names = {name for found in alternatives(origin) for name in library_names(found)}
    return bool(names) and not any(
        re.match(r"(?:globalThis|global|require|import)\b", name) for name in names
    )


def _is_text(site: Site) -> bool:
    return string(site.argument(0)) is not None


def _hands_on(registration: Site) -> bool:
    """Its handler gives the whole request to a library or to another server, as `auth.handler(c.req.raw)`."""
    code = registration.span.text
    return (".req.raw" in code or "fetch(" in code) and "404" not in code.partition("fetch(")[0]
