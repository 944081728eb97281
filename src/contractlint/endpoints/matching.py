"""Which endpoints the path of a call fits, and how well."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache
from itertools import groupby
from typing import TypeAlias

from msgspec import Struct

from contractlint.endpoints.model import ANY_METHOD, INVOKE, Endpoint

Segments: TypeAlias = tuple[str, ...]
HOLE = "{}"
_PARAMETER = re.compile(r"\{[^{}]*\}")
_GENERIC = re.compile(r"api|rest|v\d+\w*|\{.*\}")


class Fit(IntEnum):
    """How one segment of a call fits one of an endpoint."""

    GUESS = 1
    """What is known only at run time would have to be a certain word."""
    REST = 2
    WORD_AS_PARAMETER = 3
    PARAMETER = 4
    EXACT = 5


class Match(Struct, frozen=True):
    endpoint: Endpoint
    fits: tuple[Fit, ...]

    @property
    def is_guess(self) -> bool:
        return Fit.GUESS in self.fits

    @property
    def is_crossed(self) -> bool:
        """A word would be a value and a value a word, as with `/users/search/{}` and `/users/{id}/posts`."""
        stretches = (set(run) for _, run in groupby(self.fits, lambda fit: fit == Fit.EXACT))
        return any({Fit.GUESS, Fit.WORD_AS_PARAMETER} <= stretch for stretch in stretches)

    @property
    def rank(self) -> tuple[bool, tuple[Fit, ...], bool]:
        return not self.is_guess, self.fits, self.endpoint.method != ANY_METHOD


@cache
def segments(path: str) -> Segments:
    """Slashes at the ends do not count, since frameworks and their settings differ on them."""
    return tuple(filter(None, path.split("/")))


@cache
def identity(path: str) -> Segments:
    """Equal for paths that differ only in the names of their parameters."""
    return segments(_PARAMETER.sub(HOLE, path))


def is_rest(segment: str) -> bool:
    return segment.startswith("{*")


@cache
def resource(path: Segments) -> Segments:
    """The path up to its first word that says what it is about: `api/v1/orders`. Empty if it has none."""
    for index, segment in enumerate(path):
        if not _GENERIC.fullmatch(segment):
            return path[: index + 1]
    return ()


def is_catch_all(endpoint: Endpoint) -> bool:
    """It serves a single-page app, a proxy or a "not found" page, so that it answers proves nothing."""
    path = segments(endpoint.path)
    return bool(path) and is_rest(path[-1]) and not resource(path)


def answers(endpoint: Endpoint, method: str | None) -> bool:
    if INVOKE in (method, endpoint.method):
        return method == endpoint.method
    return endpoint.method in (method, ANY_METHOD) or method is None or (method, endpoint.method) == _HEAD


_HEAD = ("HEAD", "GET")


def starts_with(path: Segments, prefix: Segments) -> bool:
    fixed = [segment for segment in prefix if not is_rest(segment)]
    return len(path) >= len(fixed) and all(map(fit_of, path, fixed))


@cache
def fit_of(given: str, wanted: str) -> Fit | None:
    if "{" not in wanted:
        if "{" not in given:
            return Fit.EXACT if given == wanted else None
        return Fit.GUESS if _pattern(given).fullmatch(wanted) else None
    if _PARAMETER.fullmatch(wanted):
        return Fit.PARAMETER if "{" in given else Fit.WORD_AS_PARAMETER
    if _pattern(wanted).fullmatch(given):
        return Fit.EXACT
    return Fit.GUESS if _pattern(given).fullmatch(wanted) else None


@cache
def _pattern(segment: str) -> re.Pattern[str]:
    parts = re.split(r"(?:\{[^{}]*\})+", segment)
    # Each hole but the last takes the least that it can and never gives back, which keeps matching linear.
    middle = "".join(f"(?>.*?{re.escape(part)})" for part in parts[1:-1])
    return re.compile(re.escape(parts[0]) + (f"{middle}.*{re.escape(parts[-1])}" if parts[1:] else ""))


class _Branch(Struct):
    words: "dict[str, _Branch]" = {}
    patterns: "dict[str, _Branch]" = {}
    ends: list[Endpoint] = []
    rests: list[Endpoint] = []

    def below(self) -> Iterator[Endpoint]:
        pending = [self]
        while pending:
            branch = pending.pop()
            yield from (*branch.ends, *branch.rests)
            pending += (*branch.words.values(), *branch.patterns.values())


class RouteTree:
    """Endpoints by the segments of their paths."""

    def __init__(self, endpoints: Iterable[Endpoint]) -> None:
        self._root = _Branch()
        self._lowered = _Branch()
        """The endpoints that ignore case, by their paths in lower case."""
        for endpoint in endpoints:
            self._add(endpoint)

    def _add(self, endpoint: Endpoint) -> None:
        branch = self._lowered if endpoint.ignores_case else self._root
        for segment in _wanted(endpoint):
            if is_rest(segment):
                branch.rests.append(endpoint)
                return
            children = branch.patterns if "{" in segment else branch.words
            branch = children.setdefault(_PARAMETER.sub(HOLE, segment), _Branch())
        branch.ends.append(endpoint)

    def matches(self, method: str | None, path: Segments) -> list[Match]:
        """The best first. Without a method, any will do."""
        found = self._walk(path)
        if path and path[-1].endswith(HOLE) and (stem := path[-1].rstrip("{}")):
            # The hole in `/orders{}` is most often a query, and otherwise more of the path.
            whole = (*path[:-1], stem)
            found += self._walk(whole)
            for branch, fits in self._reached(whole):
                found += (Match(endpoint, (*fits, Fit.GUESS)) for endpoint in branch.below())
        if any(_is_routed_by_file(match) and set(match.fits) == {Fit.EXACT} for match in found):
            # The file is chosen before the method is looked at, so a route with a parameter gets no turn.
            found = [
                one for one in found if not (_is_routed_by_file(one) and Fit.WORD_AS_PARAMETER in one.fits)
            ]
        fitting = [match for match in found if answers(match.endpoint, method) and not match.is_crossed]
        return sorted(fitting, key=lambda match: match.rank, reverse=True)

    def has_below(self, prefix: Segments) -> bool:
        return any(Fit.WORD_AS_PARAMETER not in fits[-1:] for _, fits in self._reached(prefix))

    def _walk(self, path: Segments) -> list[Match]:
        found: list[Match] = []
        for root, given in self._starts(path):
            level: list[tuple[_Branch, tuple[Fit, ...]]] = [(root, ())]
            for place, segment in enumerate(given):
                found += _rests(level, given[place:])
                level = _step(level, segment)
            found += (Match(end, (*fits, Fit.EXACT)) for branch, fits in level for end in branch.ends)
            found += _rests(level, ())
        return found

    def _reached(self, path: Segments) -> list[tuple[_Branch, tuple[Fit, ...]]]:
        reached = []
        for root, given in self._starts(path):
            level: list[tuple[_Branch, tuple[Fit, ...]]] = [(root, ())]
            for segment in given:
                level = _step(level, segment)
            reached += level
        return reached

    def _starts(self, path: Segments) -> list[tuple[_Branch, Segments]]:
        return [(self._root, path), (self._lowered, tuple(map(str.lower, path)))]


def _wanted(endpoint: Endpoint) -> Segments:
    return segments(endpoint.path.lower() if endpoint.ignores_case else endpoint.path)


def _is_routed_by_file(match: Match) -> bool:
    return match.endpoint.framework == "Next.js"


def _rests(level: list[tuple[_Branch, tuple[Fit, ...]]], remaining: Segments) -> Iterator[Match]:
    """In `/files/{*name}/logs`, what follows the parameter must be the end of the path."""
    for branch, fits in level:
        for endpoint in branch.rests:
            after = _wanted(endpoint)[len(fits) + 1 :]
            ends = [fit for fit in map(fit_of, remaining[::-1], after[::-1]) if fit]
            if not after:
                yield Match(endpoint, (*fits, Fit.REST))
            elif len(ends) == len(after) < len(remaining):
                yield Match(endpoint, (*fits, Fit.REST, *ends[::-1], Fit.EXACT))
            elif remaining and remaining[-1].endswith(HOLE):
                yield Match(endpoint, (*fits, Fit.GUESS))


def _step(level: list[tuple[_Branch, tuple[Fit, ...]]], given: str) -> list[tuple[_Branch, tuple[Fit, ...]]]:
    reached = []
    for branch, fits in level:
        words = branch.words if "{" in given else [given] if given in branch.words else []
        children = [*((word, branch.words[word]) for word in words), *branch.patterns.items()]
        reached += [(child, (*fits, fit)) for wanted, child in children if (fit := fit_of(given, wanted))]
    return reached
