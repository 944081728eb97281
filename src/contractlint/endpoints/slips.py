"""Finds the endpoint that a call may have meant.

A slip misses one so narrowly that no other can be meant. Another server, or an edition that is not in the
checkout, seldom has routes that close. So a slip stays a mistake among calls that fail for such reasons.
"""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from contractlint.endpoints.linking import Linker
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import HOLE, Fit, Segments, answers, fit_of, identity, resource, segments
from contractlint.endpoints.model import INVOKE, Endpoint
from contractlint.shapes.names import Spellings, folded

PROVING_ROUTES = 8
"""An address at which so many routes answer is that of this server, whatever else is asked of it."""
LEAST_LIKENESS = 0.6
_MAX_CANDIDATES = 60
_TELLING_WORDS = 3


class Slips:
    def __init__(self, linker: Linker, links: Sequence[Link], uncalled: Sequence[Endpoint]) -> None:
        self._linker, self._uncalled = linker, dict.fromkeys(uncalled)
        self._by_length: dict[int, list[Endpoint]] = {}
        for endpoint in linker.mounted:
            self._by_length.setdefault(len(segments(endpoint.path)), []).append(endpoint)
        self._working: dict[Hashable, set[Segments]] = {}
        for link in links:
            if link.endpoint and not link.why:
                self._working.setdefault(self._base(link), set()).add(link.path)

    def meant_by(self, link: Link) -> Endpoint | None:
        if link.call.method in (None, INVOKE) or not resource(link.path):
            return None
        respelled = [one for one in self._respelled(link.path) if answers(one, link.call.method)]
        if len(self._working.get(self._base(link), ())) < PROVING_ROUTES:
            return next((one for one in respelled if _differs_only_in_case(link.path, one)), None)
        found = (*respelled, *self._with_other_method(link), *self._with_other_prefix(link))
        return next(iter(found), None)

    def nearest(self, link: Link) -> Endpoint | None:
        """An endpoint that nothing calls and that is one change away, or this path with another method."""
        others = self._linker.tree.matches(None, link.path) if link.call.method != INVOKE else []
        same_path = [match.endpoint for match in others if min(match.fits) >= Fit.PARAMETER]
        unused = [endpoint for endpoint in same_path if endpoint in self._uncalled]
        answering = [endpoint for endpoint in self._uncalled if answers(endpoint, link.call.method)]
        answering = [one for one in answering if one.framework in link.frameworks or not link.frameworks]
        about = len(resource(link.path))
        renamed = [one for one in answering if len(at := differs_at(link, one)) == 1 and at[0] >= about]
        if alike := unused or renamed or same_path:
            return max(alike, key=lambda endpoint: likeness(link, endpoint))
        words = set(link.path)
        answering.sort(key=lambda endpoint: -len(words.intersection(segments(endpoint.path))))
        best = max(answering[:_MAX_CANDIDATES], key=lambda endpoint: likeness(link, endpoint), default=None)
        return best if best and likeness(link, best) > LEAST_LIKENESS else None

    def showing_server(self, link: Link) -> Endpoint | None:
        """It differs from a long path only in its method or in one word, which is no chance."""
        home = self._linker.home(link.call.span.source.path)
        for endpoint in self._by_length.get(len(link.path), ()):
            shared = tuple(a for a, b in zip(link.path, identity(endpoint.path), strict=True) if a == b)
            changes = len(link.path) - len(shared) + (not answers(endpoint, link.call.method))
            is_client = self._linker.home(endpoint.span.source.path) != home
            if changes == 1 and len(_words(shared)) >= _TELLING_WORDS and is_client:
                return endpoint
        return None

    def hidden_by_parameter(self, link: Link, place: int) -> Endpoint | None:
        """The word that a parameter takes at this place is that of a route, perhaps of another method."""
        word = link.path[place]
        alike = (*self._with_other_method(link), *self._respelled(link.path))
        unused = (one for one in alike if one in self._uncalled)
        return next((one for one in unused if Spellings([word]).like(identity(one.path)[place])), None)

    def hidden_by_guess(self, link: Link) -> Endpoint | None:
        """`PUT /items/{}` fits `PUT /items/order`, but that has other calls and `PATCH /items/{id}` none."""
        guesses = self._linker.tree.matches(link.call.method, link.path)
        may_be_action = link.call.method == "POST" and len(guesses) > 1
        if may_be_action or any(HOLE in segment and segment != HOLE for segment in link.path):
            return None
        if not all(match.is_guess and match.endpoint not in self._uncalled for match in guesses):
            return None
        return next((one for one in self._with_other_method(link) if one.method != "GET"), None)

    def _base(self, link: Link) -> Hashable:
        call = link.call
        return call.host, call.has_open_base, call.base_name, self._linker.home(call.span.source.path)

    def _answering(self, method: str | None, path: Segments) -> list[Endpoint]:
        matches = self._linker.tree.matches(method, path)
        return [match.endpoint for match in matches if min(match.fits) >= Fit.PARAMETER]

    def _with_other_method(self, link: Link) -> list[Endpoint]:
        return [one for one in self._answering(None, link.path) if one in self._uncalled]

    def _respelled(self, path: Segments) -> Iterator[Endpoint]:
        for endpoint in self._by_length.get(len(path), ()):
            pairs = [pair for pair in zip(path, identity(endpoint.path), strict=True) if pair[0] != pair[1]]
            if len(pairs) == 1 and HOLE not in "".join(pairs[0]):
                given, wanted = pairs[0]
                # A singular and a plural are often two routes on purpose.
                is_meant = endpoint in self._uncalled or given.rstrip("s") != wanted.rstrip("s")
                if is_meant and Spellings([wanted]).like(given):
                    yield endpoint

    def _with_other_prefix(self, link: Link) -> Iterator[Endpoint]:
        """It lacks the `/api` that other calls with its base have, or has one too many."""
        own = resource(link.path)[:-1]
        rest = link.path[len(own) :]
        # A gateway may answer a short path of its own accord, as with `/health` or `/uploads/{}`.
        changes = link.call.method not in ("GET", "HEAD")
        signs = changes + (len(rest) > 1) + (len(_words(rest)) > 1)
        for prefix in sorted({resource(path)[:-1] for path in self._working[self._base(link)]}):
            if HOLE not in own and (set(own) <= set(prefix) or set(prefix) <= set(own)):
                found = self._answering(link.call.method, (*prefix, *rest))
                yield from (one for one in found if signs + (one in self._uncalled) > 1)


def _words(path: Segments) -> list[str]:
    """Those that say what it is about."""
    return [segment for segment in path if resource((segment,))]


def _differs_only_in_case(path: Segments, endpoint: Endpoint) -> bool:
    """`/api/tagList` for `/api/tag-list` shows which server is meant, even where nothing else does."""
    return len(path) > 1 and list(map(folded, path)) == list(map(folded, identity(endpoint.path)))


def differs_at(link: Link, endpoint: Endpoint) -> list[int]:
    """The places at which the two have different words. Empty if they differ in any other way."""
    wanted = segments(endpoint.path)
    if len(wanted) != len(link.path) or not answers(endpoint, link.call.method):
        return []
    pairs = list(zip(link.path, wanted, strict=True))
    places = [index for index, pair in enumerate(pairs) if not _is_same_segment(*pair)]
    return [] if any("{" in wanted[index] or link.path[index] == "{}" for index in places) else places


def _is_same_segment(given: str, wanted: str) -> bool:
    """A number is the value of a parameter, where a word may be a route of its own."""
    least = Fit.WORD_AS_PARAMETER if given.isdigit() else Fit.PARAMETER
    return (fit_of(given, wanted) or 0) >= least


def likeness(link: Link, endpoint: Endpoint) -> float:
    """Of what follows the start that the two paths share."""
    path = identity(endpoint.path)
    start = common_end(link.path[::-1], path[::-1])
    return SequenceMatcher(None, "/".join(link.path[start:]), "/".join(path[start:])).ratio()


def common_end(first: Segments, second: Segments) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((at for at, (one, other) in enumerate(pairs) if one != other), min(len(first), len(second)))
