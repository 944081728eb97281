"""Turns conflicts between pairs into one finding for each field and code, listing all sides."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import UNSET, Struct

from contractlint.contracts.claims import Claim, consensus, in_blame_order, locations, share
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.proofs import best_proof
from contractlint.contracts.sides import Side
from contractlint.core.findings import Code, Finding, Member
from contractlint.core.source import Span
from contractlint.shapes.differences import Difference
from contractlint.shapes.judging import judge
from contractlint.shapes.paths import FieldPath, format_path
from contractlint.shapes.scalars import kind_of, spell, value_key
from contractlint.shapes.selection import Missing, Slot, select
from contractlint.shapes.verdicts import Marker, Sized

_HELP: dict[Code, str] = {
    "value-drift": "List the same values everywhere, or name those left out on purpose in `ignore-values`.",
    "type-drift": "Give it one type everywhere; a side that only writes or reads can say so with `side`.",
    "nullable-drift": "Allow null on every side or on none.",
    "required-drift": "Make it optional on every side or on none.",
    "limit-drift": "State the same limits on every side, or accept the gap with `skip: [limit-drift]`.",
    "field-drift": "Declare the field on every side, or name it in `ignore` if it is left out on purpose.",
}
IN_OTHER_CASES = "the sides spell their fields in different cases"
_LONG_STRING = 40


class _Point(Struct):
    """One value that some sides accept and others refuse."""

    first: Difference
    votes: dict[Side, tuple[bool, Span]] = {}


class Drift:
    """All conflicts of one code at one path."""

    def __init__(self, sides: list[Side], outer: FieldPath, conflicts: list[Conflict]) -> None:
        self._sides, self._outer, self._conflicts = sides, outer, conflicts
        self._code, self._path = conflicts[0].difference.code, conflicts[0].difference.path
        self._field = format_path((*outer, *self._path))
        self._total = sum(not side.is_expectation for side in sides)
        self._is_among_lists = all(side.declaration.notation.kind == "values" for side in sides)
        self._slots = {side: select(side.stated, self._path) for side in sides}

    def finding(self) -> Finding:
        claims, message, facts = self._on_field() if self._code == "field-drift" else self._on_values()
        claims, stated = in_blame_order(claims), set(facts)
        habit, advice = self._habit(claims[0])
        proof = best_proof(self._conflicts, claims[0].side)
        advice = advice or _HELP[self._code]
        if proof and proof.difference.slips_through:
            advice += f" The witness is a bad value, which {proof.reader.name} lets through."
        is_expected = any(claim.side.is_expectation for claim in claims)
        return Finding(
            code=self._code,
            message=message + ", against `expect`" * is_expected,
            locations=locations(claims),
            subject=(self._field,),
            facts=tuple(sorted(stated)),
            details=tuple(sorted(stated.union(self._causes()))),
            drifted=tuple(self._members(claims)),
            field=self._field or None,
            witness=proof.difference.witness(*self._outer) if proof else UNSET,
            help=advice,
            habit=habit,
        )

    def _causes(self) -> Iterator[str]:
        """The sides that have what others refuse or lack, so that a baseline notices one more of them."""
        for conflict in self._conflicts:
            difference = conflict.difference
            if self._code != "field-drift":
                yield f"{conflict.writer.key} accepts {_describe(difference, example=False)}"
            else:
                declaring = conflict.writer if difference.about == "reader lacks" else conflict.reader
                yield f"{declaring.key} declares it"

    def _members(self, claims: list[Claim]) -> Iterator[Member]:
        if self._code == "field-drift":
            yield Member(self._field, tuple(claim.span.locate() for claim in claims if claim.position))
        for point in self._points if self._code == "value-drift" else ():
            first = point.first
            name = _describe(first, example=True)
            listed_at = tuple(span.locate() for accepts, span in point.votes.values() if accepts)
            yield Member(name, listed_at, first.witness(*self._outer))

    def _on_field(self) -> tuple[list[Claim], str, Iterable[str]]:
        votes: dict[Side, tuple[bool, Span]] = {}
        for conflict in self._conflicts:
            difference = conflict.difference
            votes.setdefault(conflict.writer, (difference.about == "reader lacks", difference.written_at))
            votes.setdefault(conflict.reader, (difference.about == "writer lacks", difference.read_at))
        for side, slot in self._slots.items():
            if isinstance(slot, Slot) and slot.declared:
                votes.setdefault(side, (True, slot.span))
        name = f"`{format_path((*self._outer, *self._path)[-1:])}`"
        claims = [
            Claim(side, has, f"{'declares' if has else 'lacks'} {name}", at)
            for side, (has, at) in votes.items()
        ]
        departing = [claim for claim in claims if claim.position != consensus(claims)]
        verb = "declares" if departing and departing[0].position else "lacks"
        facts = (f"{side.key} lacks it" for side, (has, _) in votes.items() if not has)
        who = share([claim.side for claim in departing], self._total, verb)
        message = f"{who} the field `{self._field}`"
        if respelled := next((conflict for conflict in self._conflicts if conflict.difference.note), None):
            message += f"; {respelled.reader.name} spells it `{respelled.difference.note}`"
        return claims, message, facts

    def _on_values(self) -> tuple[list[Claim], str, Iterable[str]]:
        points = self._points
        facts = [
            f"{side.key} refuses {_describe(point.first, example=False)}"
            for point in points
            for side, (accepts, _) in point.votes.items()
            if not accepts
        ]
        if self._code == "limit-drift":
            points = _one_for_each_split(points)
        voters = [side for side in self._sides if any(side in point.votes for point in points)]
        claims = [self._side_claim(side, points) for side in voters]
        usual_position = consensus(claims)
        leader = next(claim.side for claim in claims if claim.position == usual_position)
        clauses: dict[tuple[tuple[Side, ...], bool], list[Difference]] = {}
        for point in points:
            usual = point.votes.get(leader, (True,))[0]
            others = tuple(side for side in voters if point.votes.get(side, (usual,))[0] != usual)
            clauses.setdefault((others, not usual), []).append(point.first)
        for claim in claims:
            # The place to mend is where the side departs, and a value that it adds is the most exact one.
            own = [(p.votes[claim.side], p.votes.get(leader)) for p in points if claim.side in p.votes]
            departures = [(vote, at) for (vote, at), usual in own if usual and vote != usual[0]]
            if departures:
                claim.span = max(departures, key=lambda each: each[0])[1]
        message = "; ".join(self._clause(who, accepts, about) for (who, accepts), about in clauses.items())
        return claims, message, facts

    @cached_property
    def _points(self) -> list[_Point]:
        points: dict[Hashable, _Point] = {}
        for conflict in self._conflicts:
            difference = conflict.difference
            point = points.setdefault((value_key(difference.probe), difference.note), _Point(difference))
            point.votes.setdefault(conflict.writer, (True, difference.written_at))
            point.votes[conflict.reader] = (False, difference.read_at)
        for point in points.values():
            for side in self._sides:
                if side not in point.votes and (span := self._accepted_at(side, point.first)):
                    point.votes[side] = (True, span)
        return list(points.values())

    def _accepted_at(self, side: Side, difference: Difference) -> Span | None:
        """A side in no conflict either accepts the value too, or abstains."""
        slot = select(side.meant, self._path)
        if isinstance(slot, Missing) or difference.probe is UNSET:
            return None
        if difference.probe is Marker.ABSENT:
            return slot.span if slot.optional else None
        if self._code == "limit-drift" and not side.declaration.notation.has_limits:
            return None
        if side.is_expectation and side.writes is not side.reads:
            return None
        verdict = judge(slot.shape, difference.probe)
        return verdict.span if verdict.accepted else None

    def _side_claim(self, side: Side, points: list[_Point]) -> Claim:
        own = [(point.first, *point.votes[side]) for point in points if side in point.votes]
        groups = [(vote, [first for first, each, _ in own if each == vote]) for vote in (False, True)]
        label = "; ".join(self._claim(vote, about, "") for vote, about in groups if about)
        position = frozenset(at for at, point in enumerate(points) if point.votes.get(side, (False,))[0])
        return Claim(side, position, label, own[0][2])

    def _clause(self, who: Sequence[Side], accepts: bool, about: list[Difference]) -> str:
        verb, _, rest = self._claim(accepts, about, self._field).partition(" ")
        return f"{share(who, self._total, verb)} {rest}"

    def _claim(self, accepts: bool, about: list[Difference], field: str) -> str:
        if about[0].probe is Marker.ABSENT:
            name = f"`{field}`" if field else "it"
            return f"lets {name} be absent" if accepts else f"requires {name}"
        values = ", ".join(_describe(each, example=accepts) for each in about)
        verbs = ("lacks", "lists") if self._is_among_lists else ("refuses", "accepts")
        verb = verbs[accepts]
        if not field:
            return f"{verb} {values}"
        return f"{verb} {values} for `{field}`" if values[0] != '"' else f"{verb} {field} {values}"

    def _habit(self, blamed: Claim) -> tuple[str, str]:
        """What this has in common with the same finding on other fields, and the option that accepts it."""
        first = self._conflicts[0]
        writer, reader = first.writer, first.reader
        slot = self._slots[reader]
        if self._code == "nullable-drift" and isinstance(slot, Slot) and slot.optional:
            advice = f"If {writer.name} is encoded without its null fields, give it `omits-null: true`."
            return f"{writer.name} can write null where {reader.name} only allows absence", advice
        if self._code == "field-drift" and self._differs_in_case():
            advice = "If the wire names are made outside the declaration, give that side a `rename`."
            return IN_OTHER_CASES, advice
        if self._code == "field-drift":
            gap = (
                "declares fields that others lack" if blamed.position else "lacks fields that others declare"
            )
            return f"{blamed.side.name} {gap}", ""
        if self._code == "required-drift":
            return f"{reader.name} requires fields that {writer.name} lets be absent", ""
        if self._code == "limit-drift":
            return f"{reader.name} has tighter limits than {writer.name}", ""
        return "", ""

    def _differs_in_case(self) -> bool:
        return any(isinstance(slot, Missing) and slot.in_other_case for slot in self._slots.values())


def drift_findings(sides: list[Side], outer: FieldPath, conflicts: Iterable[Conflict]) -> Iterator[Finding]:
    groups: dict[tuple[FieldPath, Code], list[Conflict]] = {}
    for conflict in conflicts:
        groups.setdefault((conflict.difference.path, conflict.difference.code), []).append(conflict)
    return (Drift(sides, outer, group).finding() for group in groups.values())


def _one_for_each_split(points: list[_Point]) -> list[_Point]:
    """Many values lie between two bounds; one of them makes the point."""
    by_split: dict[frozenset[Side], _Point] = {}
    for point in points:
        by_split.setdefault(frozenset(side for side, (accepts, _) in point.votes.items() if accepts), point)
    return list(by_split.values())


def _describe(difference: Difference, *, example: bool) -> str:
    probe = difference.probe
    if difference.note:
        return f"any {difference.note}"
    if probe is Marker.ABSENT:
        return "absence"
    if difference.about == "anything" and example:
        return "any value"
    if isinstance(probe, Sized):
        return f"an array of {probe.length} item{'s' * (probe.length != 1)}"
    if isinstance(probe, Marker) or (difference.about != "probe" and difference.code == "type-drift"):
        return f"{'an' if kind_of(probe)[0] in 'ao' else 'a'} {kind_of(probe)}"
    if difference.about == "any of its kind":
        return f"any {kind_of(probe)}" if example else f"an unlisted {kind_of(probe)}, such as {spell(probe)}"
    if difference.code == "limit-drift" and isinstance(probe, str) and len(probe) > _LONG_STRING:
        return f"a string of {len(probe)} characters"
    return spell(probe)
