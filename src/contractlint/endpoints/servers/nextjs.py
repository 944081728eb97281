"""Next.js: `route` files of the app router, the files under pages/api, `basePath` and rewrites."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.endpoints.model import ANY_METHOD, METHODS, Endpoint, Gap
from contractlint.endpoints.servers.routers import join
from contractlint.endpoints.servers.scripts.files import (
    configured,
    exported,
    package_using,
    registration,
    unreadable,
)
from contractlint.endpoints.servers.scripts.handlers import NODE, WEB, Handlers, read_handlers
from contractlint.endpoints.servers.scripts.methods import methods_tested
from contractlint.endpoints.servers.scripts.options import entries, flattened, option
from contractlint.endpoints.servers.scripts.paths import patterns_of, spelled
from contractlint.endpoints.servers.scripts.responses import replies_of
from contractlint.endpoints.servers.scripts.stated import Stated
from contractlint.endpoints.servers.scripts.visits import handler_functions, visit
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.queries import closures, constant_strings, is_from, records, string
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Closure, Given, Origin, Site
from contractlint.project.checkout import Project

_CANDIDATE = re.compile(r"(?:^|/)(?:app/(?:.*/)?route|pages/api/.*)(?:\.\w+)+$")
_APP = re.compile(r"(?:src/)?app/((?:.*/)?)route\.\w+")
_PAGES = re.compile(r"(?:src/)?pages/(api/.*?)(?:/?(?<![^/])index)?(?<!\.d)(?<!\.test)(?<!\.spec)\.\w+")
_CHECKS_THE_METHOD = re.compile(r"![\w.?]+\.includes\(\s*(?:<\w+>)?\w+\.method\b")
_UNUSED_METHOD = "TRACE"
"""No branch is for it, so a visit with it finds the tests of the method and skips the code behind them."""
_USUAL_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    packages: dict[str, list[str]] = {}
    for path in paths:
        is_candidate = _CANDIDATE.search(path) or "next.config." in path
        if is_candidate and (root := package_using(project, path, "next")) is not None:
            packages.setdefault(root, []).append(path)
    for root, files in packages.items():
        tracer = project.service(Tracer)
        settings = configured(tracer, root, "next.config")
        base = min(patterns_of(option(settings, "basePath")).known, key=len, default="")
        extensions = option(settings, "pageExtensions")
        names = {file: _plain_name(file.removeprefix(root).lstrip("/"), extensions) for file in files}
        found = [part for file, name in names.items() for part in _of_file(tracer, file, name, base)]
        yield from found
        yield from _rewrites(settings, base, [part for part in found if isinstance(part, Endpoint)])


def _plain_name(path: str, extensions: Origin | None) -> str:
    """`pageExtensions` may make `route.open.ts` a route file. If the list is not known, any such name is."""
    if extensions is None:
        return path
    listed = constant_strings(extensions)
    if listed is None:
        return re.sub(r"(?<!\.)\.(?!(?:d|test|spec)\.)\w+(?=\.\w+$)", "", path)
    endings = [f".{extension}" for extension in listed if path.endswith(f".{extension}")]
    return path.removesuffix(max(endings, key=len)) + ".js" if endings else ""


def _of_file(tracer: Tracer, file: str, inside: str, base: str) -> Iterator[Endpoint | Gap]:
    place = _APP.fullmatch(inside) or _PAGES.fullmatch(inside)
    is_app = place is not None and place.re is _APP
    if place is None or (is_app and re.search(r"(?:^|/)_", place[1])):
        return
    for path in (join(base, route) for route in _spelled(place[1].split("/"))):
        yield from unreadable(tracer.project, file, path)
        for name in METHODS if is_app else ["default"]:
            handler = exported(tracer, file, name)
            # Hono's own routes are found where they are registered.
            if handler is None or is_from(handler, "hono/vercel.handle()"):
                continue
            span = registration(tracer.project, file, name)
            for method in [name] if is_app else _methods(handler):
                told_apart = "" if method == ANY_METHOD else method
                handlers = Handlers(WEB if is_app else NODE, path, [handler], (), Stated(), told_apart)
                yield Endpoint(method, path, span, "Next.js", read_exchange=partial(read_handlers, handlers))


def _methods(handler: Origin) -> list[str]:
    """A page answers every method, unless it tells them apart and has no success for some."""
    functions = handler_functions(handler)
    if listed := _listed_methods(functions):
        return listed
    visits = [visit(function, NODE.parameters, _UNUSED_METHOD) for function in functions]
    frames = (frame for handler in visits for frame in handler.reach)
    tested = [method for frame in frames for method in methods_tested(frame) if method in METHODS]
    if not set(tested) & set(_USUAL_METHODS):
        return [ANY_METHOD]
    answers_others = any(replies_of(handler, "") for handler in visits)
    return list(dict.fromkeys((*tested, *(_USUAL_METHODS if answers_others else ()))))


def _listed_methods(functions: Sequence[Closure]) -> list[str]:
    """Those that a wrapper is told to let through, as in `withApi(handler, { methods: ["GET"] })`."""
    site = functions[0].frame.arguments if len(functions) == 1 else None
    if not isinstance(site, Site) or not _CHECKS_THE_METHOD.search(functions[0].span.text):
        return []
    for given in site.positional:
        listed = option(given, "methods") or option(given, "allowedMethods") or given
        methods = constant_strings(listed)
        if methods and set(methods) <= set(METHODS):
            return list(dict.fromkeys(methods))
    return []


def _spelled(segments: Sequence[str]) -> list[str]:
    """Groups and slots add nothing to the path, and `[[...name]]` may be left out."""
    kept = [segment for segment in segments if not re.fullmatch(r"\(.*\)|@.*|", segment)]
    path = re.sub(
        r"\[+(\.\.\.)?([^\]]+)\]+", lambda name: f"{{{'*' * bool(name[1])}{name[2]}}}", "/".join(kept)
    )
    path = re.sub("%5F", "_", path, flags=re.I)
    return [path.rpartition("/")[0], path] if kept and kept[-1].startswith("[[") else [path]


def _rewrites(settings: Origin | None, base: str, endpoints: Sequence[Endpoint]) -> Iterator[Endpoint]:
    """A rewrite to one of the package's own routes gives that route a second path."""
    for rule in _rules(settings):
        source, destination = string(option(rule, "source")), string(option(rule, "destination"))
        if source is None or destination is None or not destination.startswith("/"):
            continue
        outer, inner = (join(base, spelled(path.partition("?")[0])[-1]) for path in (source, destination))
        (start, star, _), (target, target_star, _) = outer.partition("{*"), inner.partition("{*")
        for endpoint in endpoints:
            if star and target_star and start != target and endpoint.path.startswith(target):
                yield replace(endpoint, path=join(start, endpoint.path.removeprefix(target)))
            elif not star and _unnamed(endpoint.path) == _unnamed(inner):
                yield replace(endpoint, path=outer)


def _rules(settings: Origin | None) -> Iterator[Origin]:
    for function in closures(option(settings, "rewrites")):
        given = result_of(function, Given(()), function.frame)
        yield from flattened(*entries(given).values()) if records(given) else flattened(given)


def _unnamed(path: str) -> str:
    return re.sub(r"\{[^}]*\}", "{}", path)
