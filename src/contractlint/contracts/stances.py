"""Where each side stands on one disagreement, and which side is the one to mend."""

from collections import Counter
from collections.abc import Hashable, Sequence

from msgspec import Struct

from contractlint.contracts.sides import Side
from contractlint.core.findings import Location
from contractlint.core.source import Span


class Stance(Struct):
    side: Side
    position: Hashable
    """Equal among sides that agree."""
    label: str
    span: Span


def norm(stances: list[Stance]) -> Hashable:
    """The position of `expect`, or else of the majority, or in a tie the most central, and then the first."""
    counts = Counter(stance.position for stance in stances)

    def standing(stance: Stance) -> tuple[int, ...]:
        remoteness = sum(_distance(stance.position, other) * count for other, count in counts.items())
        return stance.side.is_expectation, counts[stance.position], -remoteness, -stance.side.index

    return max(stances, key=standing).position


def ranked(stances: list[Stance]) -> list[Stance]:
    """Sides that depart from the norm come first: the farthest, the loneliest, and the one listed last."""
    usual = norm(stances)
    counts = Counter(stance.position for stance in stances)
    departing = [stance for stance in stances if stance.position != usual]
    departing.sort(
        key=lambda each: (-_distance(each.position, usual), counts[each.position], -each.side.index)
    )
    rest = [stance for stance in stances if stance.position == usual]
    return departing + sorted(rest, key=lambda each: (each.side.is_expectation, each.side.index))


def _distance(first: Hashable, second: Hashable) -> int:
    """A position on several values is the set of those that a side accepts."""
    if isinstance(first, frozenset) and isinstance(second, frozenset):
        return len(first ^ second)
    return first != second


def locations(stances: list[Stance]) -> tuple[Location, ...]:
    return tuple(stance.span.locate(f"{stance.side.name} {stance.label}") for stance in stances)


def share(sides: Sequence[Side], total: int, verb: str) -> str:
    """As in "1 of 4 declarations refuses". Where there is no majority to count against, the side's name."""
    if len(sides) == 1 and total <= 2:
        return f"{sides[0].name} {verb}"
    return f"{len(sides)} of {total} declarations {verb if len(sides) == 1 else verb.removesuffix('s')}"
