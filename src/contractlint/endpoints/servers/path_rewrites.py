"""Middleware that gives a request another path before it is routed.

What it makes of a path is not worked out. It only shows that a path with no route may still reach one.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from contractlint.core.source import Span
from contractlint.endpoints.matching import Fit, Segments, answers, fit_of, resource, segments
from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project

_SIGNS = ("req.url =", "request.url =", "path_info =", 'path"] =', "path'] =", "PATH_INFO", "URL.Path =")
_HOOKS = ("Rewrite(", "RewriteWithConfig(", "rewriteUrl")
_REWRITE = re.compile(
    r"""(?:\breq(?:uest)?\.(?:url|path_info)|(?:scope|environ)\[.(?:path|PATH_INFO).\]|\.URL\.Path)"""
    r""" = (?!["'][\w/.]*["'];?$)|[mM]iddleware\.Rewrite(?:WithConfig)?\(|\brewriteUrl\b""",
    re.MULTILINE,
)
"""One fixed path for all, as for the page of a single-page app, leads to no route."""
_NEAR = 400


class PathRewrites:
    def __init__(self, project: Project, files: Sequence[str], endpoints: Sequence[Endpoint]) -> None:
        self._project, self._files, self._endpoints = project, files, endpoints

    def leading_to_route(self, method: str | None, path: Segments) -> Span | None:
        """The rewrite that names the one stretch in which a path differs from a route of its server."""
        for place, words, endpoints in self._rewrites:
            # A rewrite inside a handler sees only the requests of that handler's method.
            handlers = [endpoint for endpoint in endpoints if endpoint.span.holds(place)]
            if handlers and not any(answers(handler, method) for handler in handlers):
                continue
            routes = (segments(endpoint.path) for endpoint in endpoints if answers(endpoint, method))
            if any(_may_become(path, route, words) for route in routes):
                return place
        return None

    @cached_property
    def _rewrites(self) -> list[tuple[Span, set[str], list[Endpoint]]]:
        """Each with the words of the paths that it deals in, and the endpoints of its package."""
        package_of = self._project.service(Scope).package_of
        found = []
        for place in self._places():
            file, text = place.source.path, place.source.text
            own = [one for one in self._endpoints if package_of(one.span.source.path) == package_of(file)]
            if any(endpoint.span.source.path == file for endpoint in own):
                text = text[max(place.start - _NEAR, 0) : place.end + _NEAR]
            found.append((place, set(re.findall(r"/([\w-]+)", text)), own))
        return found

    def _places(self) -> Iterator[Span]:
        code = filter(language_of, self._files)
        for source in map(self._project.source, paths_mentioning(self._project, code, *_SIGNS, *_HOOKS)):
            yield from (source.span(*found.span()) for found in _REWRITE.finditer(source.text))


def _may_become(path: Segments, route: Segments, words: set[str]) -> bool:
    start = _shared_length(path, route)
    end = _shared_length(path[start:][::-1], route[start:][::-1])
    old, new = (whole[start : len(whole) - end] for whole in (path, route))
    named = [[segment for segment in stretch if "{" not in segment] for stretch in (old, new)]
    if not any("{" not in segment for segment in path[len(path) - end :]):
        return all(stretch and words.issuperset(stretch) for stretch in named)
    # A segment that is only a value, such as a tenant, is taken out after a word that the rewrite names.
    telling = named[0][:1] or named[1][:1] or path[start - 1 : start]
    if not resource(tuple(telling)):
        # Any rewrite may name `/api`, so it must also name what that would become.
        telling = [*telling, *named[1][:1]]
    return bool(telling) and words.issuperset(telling)


def _shared_length(path: Segments, route: Segments) -> int:
    fits = [(fit or 0) >= Fit.PARAMETER for fit in map(fit_of, path, route)]
    return fits.index(False) if False in fits else len(fits)
