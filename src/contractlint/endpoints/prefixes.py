"""Settles the prefix of a router that is mounted under a setting, by the calls that reach it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from msgspec.structs import replace

from contractlint.endpoints.bases import Bases, is_local
from contractlint.endpoints.matching import Fit, RouteTree, Segments, is_catch_all, segments
from contractlint.endpoints.model import Call, Endpoint, Gap

_LEAST_ROUTES = 2


def with_settled_prefixes(
    endpoints: list[Endpoint], gaps: list[Gap], calls: Sequence[Call]
) -> tuple[list[Endpoint], list[Gap]]:
    """A gap stays where too few calls agree on what it stands for."""
    settled: dict[Endpoint, Endpoint] = {}
    left = []
    for gap in gaps:
        below = [
            endpoint
            for endpoint in (endpoints if gap.unplaced else ())
            if endpoint.routers and endpoint.routers[0].made_at[0] in gap.unplaced
        ]
        prefix = _most_called(below, calls) if below else None
        if prefix is None:
            left.append(gap)
            continue
        for endpoint in filterfalse(is_catch_all, below):
            path = "/" + "/".join((*prefix, *segments(endpoint.path)))
            settled[endpoint] = replace(endpoint, path=path, is_mounted=True)
    return [settled.get(endpoint, endpoint) for endpoint in endpoints], left


def _most_called(endpoints: list[Endpoint], calls: Sequence[Call]) -> Segments | None:
    tree = RouteTree(endpoints)
    bases = Bases(endpoints, tree)
    routes = {(call.method, call.path): call for call in calls if not call.host or is_local(call.host)}
    votes = Counter(prefix for call in routes.values() for prefix in _prefixes(call, tree, bases))
    return next((prefix for prefix, count in votes.most_common(1) if count >= _LEAST_ROUTES), None)


def _prefixes(call: Call, tree: RouteTree, bases: Bases) -> Iterator[Segments]:
    """Each prefix under which the words of a call meet those of a route."""
    path = segments(call.path or "")
    for start in range(len(path)):
        matches = tree.matches(call.method, path[start:])
        if any(Fit.EXACT in match.fits[:-1] and not match.is_guess for match in matches):
            yield tuple(segment for segment in path[:start] if segment.strip("."))
            return
    if call.has_open_base and any(bases.of(call.method, path)):
        yield ()
