"""Settles what comes before the path of a call, where the code leaves that open."""

import re
from collections.abc import Iterator, Sequence

from contractlint.endpoints.matching import Fit, RouteTree, Segments, answers, fit_of, segments
from contractlint.endpoints.model import Call, Endpoint

_LOCAL = re.compile(r"(?:[^/]*//)?(?:[^./:]+|[^/]*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])(?::[^/]*)?")
_MAX_BASE_SEGMENTS = 4


def is_local(host: str) -> bool:
    """This machine, or a name without a dot, as that of a container beside it."""
    return bool(_LOCAL.fullmatch(host))


class Bases:
    def __init__(self, endpoints: Sequence[Endpoint], tree: RouteTree) -> None:
        self._tree = tree
        self._by_word: dict[str, list[Endpoint]] = {}
        for endpoint in endpoints:
            for word in dict.fromkeys(segments(endpoint.path)):
                self._by_word.setdefault(word, []).append(endpoint)

    def fitting(self, calls: Sequence[Call]) -> list[Segments]:
        """The base that fits most of these calls, then any that several of the others need."""
        votes: dict[Segments, set[tuple[str | None, str | None]]] = {}
        for call in calls:
            for base in self.of(call.method, segments(call.path or "")):
                votes.setdefault(base, set()).add((call.method, call.path))
        chosen: list[Segments] = []
        explained: set[tuple[str | None, str | None]] = set()
        while votes:
            base = min(votes, key=lambda base: (-len(votes[base] - explained), len(base), base))
            gained = votes.pop(base) - explained
            if chosen and (len(gained) < 2 or _has_one_base(calls)):
                break
            chosen.append(base)
            explained |= gained
        return chosen

    def of(self, method: str | None, path: Segments) -> Iterator[Segments]:
        """Each base under which the words of this path meet those of an endpoint."""
        if any(Fit.EXACT in match.fits[:-1] for match in self._tree.matches(method, path)):
            yield ()
        words = (segment.rstrip("{}") for segment in path)
        place, word = next(((at, word) for at, word in enumerate(words) if word), (0, ""))
        tried = set()
        for endpoint in self._by_word.get(word, ()):
            full = segments(endpoint.path)
            base = full[: max(0, full.index(word) - place)]
            if base not in tried and 0 < len(base) <= _MAX_BASE_SEGMENTS and answers(endpoint, method):
                tried.add(base)
                given = tuple("{}" if fit_of("{}", part) == Fit.PARAMETER else part for part in base)
                matches = self._tree.matches(method, (*given, *path))
                # A route that takes all below the base would answer any call at all.
                if any(not (match.is_guess or Fit.REST in match.fits[: len(given) + 1]) for match in matches):
                    yield given


def _has_one_base(calls: Sequence[Call]) -> bool:
    """Calls whose bases have no name are grouped by package, and may go to several servers."""
    return bool(calls[0].base_name)
