"""Where each side stands on one disagreement, and which side is the one to mend."""

from collections import Counter
from collections.abc import Hashable, Sequence

from msgspec import Struct

from contractlint.contracts.sides import Side
from contractlint.core.findings import Location
from contractlint.core.source import Span


class Claim(Struct):
    side: Side
    position: Hashable
    """Equal among sides that agree."""
    label: str
    span: Span


def consensus(claims: list[Claim]) -> Hashable:
    """The position of `expect`, or else of the majority, or in a tie the most central, and then the first."""
    counts = Counter(claim.position for claim in claims)

    def standing(claim: Claim) -> tuple[int, ...]:
        remoteness = sum(_distance(claim.position, other) * count for other, count in counts.items())
        return claim.side.is_expectation, counts[claim.position], -remoteness, -claim.side.index

    return max(claims, key=standing).position


def in_blame_order(claims: list[Claim]) -> list[Claim]:
    """Sides that depart from the norm come first: the farthest, the loneliest, and the one listed last."""
    usual = consensus(claims)
    counts = Counter(claim.position for claim in claims)
    departing = [claim for claim in claims if claim.position != usual]
    departing.sort(
        key=lambda each: (-_distance(each.position, usual), counts[each.position], -each.side.index)
    )
    rest = [claim for claim in claims if claim.position == usual]
    return departing + sorted(rest, key=lambda each: (each.side.is_expectation, each.side.index))


def _distance(first: Hashable, second: Hashable) -> int:
    """A position on several values is the set of those that a side accepts."""
    if isinstance(first, frozenset) and isinstance(second, frozenset):
        return len(first ^ second)
    return first != second


def locations(claims: list[Claim]) -> tuple[Location, ...]:
    return tuple(claim.span.locate(f"{claim.side.name} {claim.label}") for claim in claims)


def share(sides: Sequence[Side], total: int, verb: str) -> str:
    """As in "1 of 4 declarations refuses". Where there is no majority to count against, the side's name."""
    if len(sides) == 1 and total <= 2:
        return f"{sides[0].name} {verb}"
    return f"{len(sides)} of {total} declarations {verb if len(sides) == 1 else verb.removesuffix('s')}"
