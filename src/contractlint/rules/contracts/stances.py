"""Where each side stands on one disagreement, and which side is the one to mend."""

from collections import Counter
from collections.abc import Hashable

from msgspec import Struct

from contractlint.findings import Location
from contractlint.rules.contracts.sides import Side
from contractlint.source import Span


class Stance(Struct):
    side: Side
    position: Hashable
    """Equal among sides that agree."""
    label: str
    span: Span


def norm(stances: list[Stance]) -> Hashable:
    """The position of `expect`, or else of the majority, or in a tie of the side listed first."""
    counts = Counter(stance.position for stance in stances)
    leader = max(
        stances, key=lambda each: (each.side.is_expectation, counts[each.position], -each.side.index)
    )
    return leader.position


def ranked(stances: list[Stance]) -> list[Stance]:
    """Sides that depart from the norm come first: the loneliest, and of those the one listed last."""
    usual = norm(stances)
    counts = Counter(stance.position for stance in stances)
    departing = [stance for stance in stances if stance.position != usual]
    departing.sort(key=lambda each: (counts[each.position], -each.side.index))
    rest = [stance for stance in stances if stance.position == usual]
    return departing + sorted(rest, key=lambda each: (each.side.is_expectation, each.side.index))


def locations(stances: list[Stance]) -> tuple[Location, ...]:
    return tuple(stance.span.locate(f"{stance.side.name} {stance.label}") for stance in stances)


def share(count: int, total: int, verb: str, plural: str = "") -> str:
    """As in "1 of 4 declarations refuses"; `verb` is the form for one."""
    return f"{count} of {total} declaration{'s' * (total != 1)} {verb if count == 1 else plural or verb[:-1]}"
