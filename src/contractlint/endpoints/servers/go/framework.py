"""Tells which library a router belongs to, and hands each call on it to that library."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.go import huma, routegroup
from contractlint.endpoints.servers.go.beego import BEEGO
from contractlint.endpoints.servers.go.chi import CHI
from contractlint.endpoints.servers.go.echo import ECHO
from contractlint.endpoints.servers.go.fiber import FIBER
from contractlint.endpoints.servers.go.gin import GIN
from contractlint.endpoints.servers.go.gorilla import GORILLA
from contractlint.endpoints.servers.go.httprouter import HTTPROUTER
from contractlint.endpoints.servers.go.net_http import NET_HTTP
from contractlint.endpoints.servers.go.requests import BEEGO_PACKAGES
from contractlint.endpoints.servers.go.setup import GoRouter, RouterLibrary, Setup
from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, library_names
from contractlint.evaluate.origins.search import callee_name, paths_mentioning
from contractlint.evaluate.origins.types import instances_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Frame,
    Instance,
    Library,
    Origin,
    Result,
    Site,
    Type,
    Typed,
    Unknown,
    alternatives,
)
from contractlint.ir import form
from contractlint.languages.go.files import is_test
from contractlint.project.checkout import Project

LIBRARIES = (NET_HTTP, CHI, GIN, ECHO, GORILLA, FIBER, huma.HUMA, BEEGO, HTTPROUTER, routegroup.ROUTEGROUP)
_MAKERS = {f"{library.package}.{maker}": library for library in LIBRARIES for maker in library.makers}
_TYPES = {
    f"{library.package}.{name}": (library, name in library.application_types)
    for library in LIBRARIES
    for name in (*library.application_types, *library.group_types)
}
_MAKER_WORDS = frozenset(maker for library in LIBRARIES for maker in library.makers)
_DERIVATIONS = frozenset(name for library in LIBRARIES for name in library.derivations)
_PACKAGE_ROUTERS = {
    **dict.fromkeys(("net/http", "net/http.DefaultServeMux"), NET_HTTP),
    **dict.fromkeys(BEEGO_PACKAGES, BEEGO),
}
"""The functions of these packages add to one router for the whole program."""


class GoServers(Framework):
    name = "Go"
    methods = frozenset(name for library in LIBRARIES for name in library.registrations)
    setup = re.compile(
        r"\.\s*(?:GET|POST|PUT|PATCH|DELETE|Any|Handle|HandleFunc|HandlerFunc|Mount|Route|MethodFunc|Subrouter"
        r"|HandleRoot|NewRouter|NewServeMux)\(|\b(?:gin|echo|fiber)\.(?:New|Default)\(|\bhuma\w*\.\w+[(\[]|\.Group\((?:\"/|func)"
        r"|\.(?:Router\(\s*\"|(?:AddNamespace|InsertFilter|AutoRouter|AutoPrefix|RESTRouter)\(|Include\(&)"
        r"|\.Ctrl[A-Z]\w+\(\"/|\bfunc\(\w+ \*?(?:echo\.Group|gin\.RouterGroup|(?:chi|fiber|mux)\.Router)\b"
        r"|\.\s*(?:Get|Post|Put|Patch|Delete|Method|Match|Add|All)\(\s*"
        r"(?:\"/|\"[A-Z]+\",|http\.Method|(?!ctx)[\w.]+ ?[+,] ?(?:\"/|\w+\.\w+\)\n))"
    )

    def __init__(self, project: Project, paths: Sequence[str]) -> None:
        self.routing = Routing(project, self, paths)
        self.steps = Setup(self.routing)
        self._package_routers: dict[RouterLibrary, Router] = {}

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        match origin:
            case Result():
                return self._made(origin) or self._derived(origin) or self._handed_out(origin)
            case Typed():
                return self._of_type(origin)
            case Instance():
                return self._embedded(origin)
            case Attribute(name="RouterGroup"):
                return next(iter(routing.routers_of(origin.owner)), None)
            case Library(name=huma.PACKAGE):
                top = Frame(tracer=routing.tracer, code=form.Block(origin.span, ()))
                return GoRouter(top, origin.span, library=huma.HUMA)
            case Library() if origin.name in _PACKAGE_ROUTERS:
                top = Frame(tracer=routing.tracer, code=form.Block(origin.span, ()))
                library = _PACKAGE_ROUTERS[origin.name]
                router = GoRouter(top, origin.span, "", True, library=library)
                return self._package_routers.setdefault(library, router)
        return None

    def register(self, call: RouterCall, routing: Routing) -> None:
        if isinstance(call.router, GoRouter) and call.name in call.router.library.registrations:
            call.router.library.registrations[call.name](self.steps, call)

    def _made(self, result: Result) -> Router | None:
        site = result.site
        callee = site.callee if callee_name(site.form) in _MAKER_WORDS else None
        if isinstance(callee, Library) and callee.name in _MAKERS:
            return GoRouter(site.frame, site.span, "", True, site, library=_MAKERS[callee.name])
        if callee_name(site.form) in ("New", "Mount") and is_from(site.callee, *routegroup.MAKERS):
            return routegroup.bundle_made(self.steps, site)
        return huma.api_made(self.steps, site) if callee_name(site.form) in huma.MAKERS else None

    def _derived(self, result: Result) -> Router | None:
        site = result.site
        for callee in alternatives(site.callee) if callee_name(site.form) in _DERIVATIONS else ():
            for owner in self.routing.routers_of(callee.owner) if isinstance(callee, Attribute) else ():
                name = callee_name(site.form)
                if isinstance(owner, GoRouter) and name in owner.library.derivations:
                    return owner.library.derivations[name](self.steps, RouterCall(owner, name, site))
        return None

    def _handed_out(self, result: Result) -> Router | None:
        """What an unknown library returns has the type of the parameter that it is passed to."""
        site, frame = result.site, result.site.frame
        if site.form.arguments or not isinstance(site.callee, Library):
            return None
        for call in flow_of(frame.code).calls:
            for place, argument in enumerate(call.arguments):
                is_passed = isinstance(argument, form.Name) and result in alternatives(frame.trace(argument))
                for library in _applications_taken(frame.site(call), place) if is_passed else ():
                    return GoRouter(frame, site.span, "", True, site, library=library)
        return None

    def _of_type(self, value: Typed) -> Router | None:
        for instance in instances_of(value.type):
            for name in library_names(instance.of) & _TYPES.keys():
                library, is_application = _TYPES[name]
                is_application |= is_from(value.value, "net/http.Server().Handler")
                router = GoRouter(value.type.frame, value.span, "", is_application, library=library)
                router.is_handed_out = any(isinstance(option, Unknown) for option in alternatives(value))
                return router
        return None

    def _embedded(self, instance: Instance) -> Router | None:
        """A struct that embeds a router has its methods."""
        for name in library_names(instance.of) & _TYPES.keys():
            field = self.routing.tracer.member(instance, name.rpartition(".")[2])
            return next(iter(self.routing.routers_of(field)), None)
        return None


def _applications_taken(site: Site, place: int) -> Iterator[RouterLibrary]:
    for callee in closures(site.callee):
        for parameter in callee.form.parameters[bool(callee.form.receiver) :][place : place + 1]:
            instances = instances_of(Type(parameter.annotation, callee.frame)) if parameter.annotation else []
            names = (name for instance in instances for name in library_names(instance.of) & _TYPES.keys())
            yield from (_TYPES[name][0] for name in names if _TYPES[name][1])


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    """A file may add routes to the field of a struct without importing any library, so all are searched."""
    sources = [path for path in paths_mentioning(project, paths, "(") if not is_test(path)]
    servers = GoServers(project, sources)
    seen: set[object] = set()
    setting_up = [path for path in sources if GoServers.setup.search(project.source(path).text)]
    servers.routing.follow(setting_up)
    servers.steps.add_routes_of_libraries()
    found = list(servers.routing.endpoints(()))
    mounted = {end.span for end in found if isinstance(end, Endpoint) and end.is_mounted}
    for end in found:
        # A method may be read twice: on its own, and on an instance of its struct.
        key = (end.span, end.prefix) if isinstance(end, Gap) else (end.span, end.method, end.path)
        if key in seen or (isinstance(end, Endpoint) and not end.is_mounted and end.span in mounted):
            continue
        seen.add(key)
        yield end if isinstance(end, Gap) else replace(end, framework=servers.steps.library_at[end.span])
