"""The routes of Nest's controllers, with the global prefix, versions and the paths of modules."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from contractlint.endpoints.model import ANY_METHOD, Endpoint, Gap
from contractlint.endpoints.servers.nest.applications import Application, applications, nearest
from contractlint.endpoints.servers.nest.decorators import Decorators, common_name
from contractlint.endpoints.servers.nest.parameters import Handler, read_exchange
from contractlint.endpoints.servers.routers import join
from contractlint.endpoints.servers.scripts.frameworks import VERBS
from contractlint.endpoints.servers.scripts.options import flattened, option
from contractlint.endpoints.servers.scripts.paths import patterns_of, spelled
from contractlint.evaluate.origins.classes import bound, own_classes
from contractlint.evaluate.origins.queries import records, string, strings
from contractlint.evaluate.origins.search import modules_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Class, Closure, Literal, Origin, Site
from contractlint.project.checkout import Project

_VERBS = {verb.capitalize(): method for verb, method in VERBS.items() if verb != "query"} | {"Sse": "GET"}


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    tracer = project.service(Tracer)
    found = applications(tracer, starts)
    listed = {controller for application in found for controller in application.controllers}
    for application in found:
        for controller in application.controllers:
            if Decorators.of_class(controller).first("Controller"):
                yield from _Routes(application, controller).endpoints()
            else:
                yield Gap(controller.span, "the path of this controller is not known")
    for controller in _controllers(tracer, starts) if not all(one.is_complete for one in found) else ():
        closest = nearest(found, controller.span.source.path)
        if controller not in listed and not closest.is_complete:
            yield from _Routes(closest, controller).endpoints()


def _controllers(tracer: Tracer, paths: Sequence[str]) -> Iterator[Class]:
    for module in modules_mentioning(tracer, paths, "Controller"):
        for definition in module.outline():
            if definition.kind == "class" and re.search(r"@\w*Controller\w*\(", definition.extent.text):
                named = tracer.origin_of(definition, definition.span)
                if isinstance(named, Class) and Decorators(named.decorators).first("Controller"):
                    yield named


class _Routes:
    def __init__(self, application: Application, controller: Class) -> None:
        self._application, self._controller = application, controller
        self._decorators = Decorators.of_class(controller)
        self._gaps: list[Gap] = []
        self._is_mounted = application.site is not None
        self._given = next(iter(self._decorators.named("Controller")[0].positional), None)

    def endpoints(self) -> Iterator[Endpoint | Gap]:
        application = self._application
        prefixes = self._global_prefixes()
        module = application.controllers.get(self._controller)
        above = application.module_paths.get(module, "") if module else ""
        starts = self._patterns(
            option(self._given, "path") if records(self._given) else self._given, prefixes[0]
        )
        for method in _methods(self._controller):
            decorators = Decorators(method.decorators)
            handler = Handler(method, decorators, self._decorators, application)
            for site in decorators.sites:
                if verb := _VERBS.get(common_name(site.callee)):
                    ends = self._patterns(site.argument(0), join(prefixes[0], next(iter(starts), "")))
                    for start, end in product(starts, ends):
                        yield from self._route(verb, join(above, join(start, end)), prefixes, site, handler)
        yield from self._gaps

    def _route(
        self, verb: str, pattern: str, prefixes: list[str], site: Site, handler: Handler
    ) -> Iterator[Endpoint]:
        for prefix in [""] if self._is_excluded(verb, pattern) else prefixes:
            for version in self._versions(handler.decorators):
                for path in (join("", way) for way in spelled(join(join(prefix, version), pattern))):
                    read = partial(read_exchange, handler, verb, path)
                    yield Endpoint(
                        verb,
                        path,
                        site.span,
                        "NestJS",
                        self._is_mounted,
                        ignores_case=self._application.ignores_case,
                        read_exchange=read,
                    )

    def _global_prefixes(self) -> list[str]:
        """One that is known only at run time leaves the start of each path open."""
        site = self._application.prefix
        known = patterns_of(site.argument(0)).known if site else [""]
        self._is_mounted &= bool(known)
        return known or [""]

    def _patterns(self, given: Origin | None, above: str) -> list[str]:
        if given is None:
            return [""]
        patterns = patterns_of(given)
        self._gaps += (Gap(gap.span, gap.reason, join(above, gap.prefix)) for gap in patterns.gaps)
        if patterns.after_base:
            self._gaps.append(Gap(given.span, "this path depends on the environment", above))
        return patterns.known

    def _is_excluded(self, verb: str, pattern: str) -> bool:
        site = self._application.prefix
        for route in flattened(option(site.argument(1), "exclude")) if site else ():
            method = option(route, "method")
            if method is None or common_name(method) in (verb, ANY_METHOD):
                excluded = strings(option(route, "path") or route) or ()
                if any(_covers(join("", way), pattern) for path in excluded for way in spelled(path)):
                    return True
        return False

    def _versions(self, decorators: Decorators) -> list[str]:
        """Only versions in the URI show in a path."""
        site = self._application.versioning
        options = site.argument(0) if site else None
        kind = option(options, "type")
        if site is None or (kind and common_name(kind) != "URI"):
            return [""]
        own = decorators.arguments("Version") or flattened(
            option(self._given, "version") or option(options, "defaultVersion")
        )
        stated = option(options, "prefix")
        prefix = "v" if stated is None else _version_prefix(stated)
        self._is_mounted &= all(string(version) or common_name(version) for version in own)
        return [f"{prefix}{name}" if (name := string(version)) else "" for version in own] or [""]


def _version_prefix(stated: Origin) -> str | None:
    """`prefix: false` turns it off."""
    return "" if isinstance(stated, Literal) and not stated.value else string(stated)


def _methods(controller: Class) -> Iterator[Closure]:
    """One that a subclass overrides has only the decorators that the subclass gives it."""
    seen: set[str] = set()
    for owner in own_classes(controller):
        for definition in owner.form.definitions:
            if definition.kind == "function" and definition.name not in seen:
                seen.add(definition.name)
                if isinstance(method := bound(owner, definition, instance_of(controller)), Closure):
                    yield method


def _covers(excluded: str, pattern: str) -> bool:
    parts = re.split(r"(\{[^}]*\})", excluded)
    expression = "".join(
        ".*" if part.startswith("{*") else "[^/]+" if part.startswith("{") else re.escape(part)
        for part in parts
    )
    return re.fullmatch(expression, pattern) is not None
