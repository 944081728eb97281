"""The last look at a call: whether its route may be among those that were not read."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from contractlint.core.source import Span
from contractlint.endpoints.diagnosis import NO_ENDPOINT
from contractlint.endpoints.linking import Linker
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import HOLE, Fit, Segments, fit_of, resource, segments, starts_with
from contractlint.endpoints.model import INVOKE, Gap
from contractlint.endpoints.servers.path_rewrites import PathRewrites
from contractlint.endpoints.servers.registrations import exports_handler, registrations, route_of_name
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding

_OTHER_LANGUAGES = (".java", ".kt", ".scala", ".cs", ".php")
_NOT_READ = "this seems to be a route, in a form that is not read"
_HAS_FIXED_PATHS = re.compile(r"(?i)swagger|docs|graphql|apollo|metric|prometheus|health|mcp|socket|admin")
"""A library for one of these serves a few paths of its own, and none of the application's."""


class UnreadRoutes:
    def __init__(self, project: Project, files: Sequence[str], linker: Linker, links: Sequence[Link]) -> None:
        endpoints = (*linker.mounted, *linker.unmounted)
        self._project, self._home = project, linker.home
        self._files = [file for file in files if language_of(file) or file.endswith(_OTHER_LANGUAGES)]
        self._serving = {endpoint.span.source.path for endpoint in endpoints}
        self._rewrites = PathRewrites(project, files, endpoints)
        self._resources = {resource(segments(endpoint.path)) for endpoint in linker.mounted}
        self._talking = {
            (self._home(link.call.span.source.path)[0], self._home(link.endpoint.span.source.path))
            for link in links
            if link.endpoint
        }
        """Each package with a server that it is seen to call."""
        self._understood: dict[str, list[Span]] = {}
        for span in (*(endpoint.span for endpoint in endpoints), *(link.call.span for link in links)):
            self._understood.setdefault(span.source.path, []).append(span)

    def hide_calls(self, links: Sequence[Link], gaps: Sequence[Gap]) -> list[Gap]:
        """Gives the gaps that some call has turned out to need."""
        needed: dict[Span, Gap] = {}
        for link in links:
            if link.endpoint and not link.why and (file := self._own_route_file(link)):
                link.why = f"{file} may answer it first"
            # A router that was read and is not mounted is the answer already.
            is_missing = link.outcome == "missing" and not (link.nearest and not link.nearest.is_mounted)
            if is_missing and (
                gap := next(self._spelled(link), None) or next(self._open_to(link, gaps), None)
            ):
                needed.setdefault(gap.span, gap)
                link.settle("hidden", f"the routes at {gap.span!r} cannot be read", repr(gap.span))
            elif (is_missing or link.outcome == "absent") and (why := self._other_way(link)):
                link.settle("unknown", why)
        return list(needed.values())

    def _other_way(self, link: Link) -> str | None:
        if file := self._own_route_file(link):
            return f"{file} may answer it, and is not read"
        place = self._rewrites.leading_to_route(link.call.method, link.path)
        return f"the server may rewrite its path, at {place!r}" if place else None

    def _own_route_file(self, link: Link) -> str | None:
        """A page's request goes to its own server first, whose framework may route by the names of files."""
        call, package = link.call, self._home(link.call.span.source.path)[0]
        if call.host or call.has_open_base or call.method == INVOKE:
            return None
        path = segments(call.path or "")
        for file, method, route in self._route_files.get(package, ()):
            # In Remix, a lone `$` takes the rest of the path.
            is_splat = "$." in file and route[-1] == HOLE and len(route) > 2
            is_named = _is_same(path[: len(route) - 1], route[:-1]) if is_splat else _is_same(path, route)
            if is_named and _answers(method, link) and exports_handler(self._project, file):
                return file
        return None

    @cached_property
    def _route_files(self) -> dict[str, list[tuple[str, str, Segments]]]:
        """For each package, the files under `routes/` that gave no endpoint, with what their names spell."""
        found: dict[str, list[tuple[str, str, Segments]]] = {}
        for file in self._files:
            named = route_of_name(f"/{file}".partition("/routes/")[2]) if file not in self._serving else None
            if named and any(segment != HOLE for segment in named[1]):
                found.setdefault(self._home(file)[0], []).append((file, *named))
        return found

    def _open_to(self, link: Link, gaps: Sequence[Gap]) -> Iterator[Gap]:
        """Code that may add any route is taken to add only new resources, for its server's own clients."""
        if link.call.method == INVOKE or link.why != NO_ENDPOINT:
            return
        is_new = resource(link.path) not in self._resources
        package = self._home(link.call.span.source.path)[0]
        for gap in gaps:
            prefix = segments(gap.prefix)
            if gap.serves != "routes" or not starts_with(link.path, prefix):
                continue
            is_library = gap.is_third_party and not _HAS_FIXED_PATHS.search(gap.reason)
            is_near = is_new and (package, self._home(gap.span.source.path)) in self._talking
            if (gap.is_possible and resource(prefix)) or (is_near and (gap.is_possible or is_library)):
                yield Gap(gap.span, gap.reason, gap.prefix)

    def _spelled(self, link: Link) -> Iterator[Gap]:
        words = [segment for segment in link.path if "{" not in segment]
        if not words:
            return
        prefix = "/" + "/".join(link.path)
        for file in self._files:
            if words[-1] in file and file not in self._serving and self._is_named_for(file, link):
                yield Gap(self._project.source(file).span(0, 0), _NOT_READ, prefix)
        for file in files_holding(self._project, self._files, words[-1]):
            understood = self._understood.get(file, ())
            for start, end, method, path in registrations(self._project, file):
                is_read = any(end > span.start and start < span.end for span in understood)
                if not is_read and _answers(method, link) and self._fits(link, segments(path), file):
                    yield Gap(self._project.source(file).span(start, end), _NOT_READ, prefix)

    def _is_named_for(self, file: str, link: Link) -> bool:
        method, path = route_of_name(file) or ("", ())
        is_named = _answers(method, link) and _is_same(link.path, path[-len(link.path) :])
        return is_named and exports_handler(self._project, file)

    def _fits(self, link: Link, end: Segments, file: str) -> bool:
        """A router's prefix is stated elsewhere, so the file must at least mention the words of it."""
        start = link.path[: -len(end)]
        if not end or not _is_same(link.path[len(start) :], end):
            return False
        words = [word for word in start if resource((word,))]
        if not words:
            return bool(resource(end))
        text = self._project.source(file).text
        return all(word in file or f"/{word}" in text or f'"{word}"' in text for word in words)


def _answers(method: str, link: Link) -> bool:
    return method in ("", link.call.method)


def _is_same(path: Segments, route: Segments) -> bool:
    """A number is the value of a parameter, where a word would be a route of its own."""
    given = (HOLE if segment.isdigit() else segment for segment in path)
    return len(path) == len(route) and all((fit or 0) >= Fit.PARAMETER for fit in map(fit_of, given, route))
