"""What each side says on one disagreement, and which side is the one to mend."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct

from contractlint.contracts.sides import Side
from contractlint.core.findings import Location
from contractlint.core.source import Span

_NAMED_SIDES = 3


class Claim(Struct):
    """What one side says, and where it says so."""

    side: Side
    position: Hashable
    """Equal among sides that agree."""
    label: str
    """The words that follow the side's name, such as "requires it"."""
    span: Span


def consensus(claims: list[Claim]) -> Hashable:
    """The position of `expect`, or else of the majority, or in a tie the most central, and then the first."""
    counts = Counter(claim.position for claim in claims)

    def standing(claim: Claim) -> tuple[int, ...]:
        remoteness = sum(_distance(claim.position, other) * count for other, count in counts.items())
        return claim.side.is_expectation, counts[claim.position], -remoteness, -claim.side.index

    return max(claims, key=standing).position


def in_blame_order(claims: list[Claim]) -> list[Claim]:
    """Sides that depart from the consensus come first: the farthest, the loneliest, the one listed last."""
    usual = consensus(claims)
    counts = Counter(claim.position for claim in claims)
    departing = [claim for claim in claims if claim.position != usual]
    departing.sort(
        key=lambda claim: (-_distance(claim.position, usual), counts[claim.position], -claim.side.index)
    )
    agreeing = [claim for claim in claims if claim.position == usual]
    return departing + sorted(agreeing, key=lambda claim: (claim.side.is_expectation, claim.side.index))


def _distance(first: Hashable, second: Hashable) -> int:
    """A position on several values is the set of those that a side accepts."""
    if isinstance(first, frozenset) and isinstance(second, frozenset):
        return len(first ^ second)
    return first != second


def locations(claims: list[Claim]) -> tuple[Location, ...]:
    return tuple(claim.span.locate(f"{claim.side.name} {claim.label}") for claim in claims)


def names_of(sides: Iterable[Side]) -> str:
    """As in "A, B and C". A long list is cut short, since the locations name every side."""
    ordered = sorted(set(sides), key=lambda side: (not side.is_expectation, side.index, side.name))
    names = [f"`{side.name}`" if side.is_expectation else side.name for side in ordered]
    if len(names) > _NAMED_SIDES:
        names[_NAMED_SIDES - 1 :] = [f"{len(names) - _NAMED_SIDES + 1} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def clause(sides: Sequence[Side], singular: str, plural: str = "") -> str:
    """The sides with a verb that agrees with them: "A refuses", or "A and B refuse"."""
    verb = singular if len(set(sides)) == 1 else plural or singular.removesuffix("s")
    return f"{names_of(sides)} {verb}"
