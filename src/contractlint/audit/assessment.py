"""Compares the pairs of one group, and keeps the differences that can break something."""

from collections.abc import Iterator
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.effects import Case, Effect, case_of
from contractlint.audit.entries import fingerprint
from contractlint.audit.evidence.table import WEAK, breaks
from contractlint.audit.grouping import Candidate
from contractlint.audit.pairs import Pair
from contractlint.audit.results import Compared, Group
from contractlint.audit.spelling import declarations_for
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.contract import Contract
from contractlint.contracts.sides import Side, read_side
from contractlint.core.findings import NOT_CHECKED, Finding, Severity
from contractlint.project.checkout import Project
from contractlint.shapes.model import Object, Probed
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot
from contractlint.shapes.variants import Member, members_of

_STEPS_PER_VALIDATOR = 10_000
"""Enough for a guard of some ten fields. A repository has hundreds, so an audit cannot follow each far."""
_NESTED_OBJECTS_PER_PAIR = 100
"""Past this, nested objects are passed over: a recursive union can hold a whole API many times over."""

Owners = dict[int, str]
"""The group that each object belongs to, by its fingerprint."""


class Judged(Struct):
    finding: Finding
    effect: Effect
    causes: frozenset[str] = frozenset()
    """Equal for one difference that several groups reach, through the types that they hold."""
    pairs: list[tuple[str, str]] = []
    """The references of the declarations that differ. The finding counts if both of some pair are used."""
    is_inferred: bool = False
    """Only likeness pairs the declarations, so a call that shows their true counterparts overrules it."""


class Assessment(Struct):
    group: Group
    judged: list[Judged]
    unreadable: int


def assess(project: Project, candidate: Candidate, owners: Owners, *, everything: bool) -> Assessment:
    """Without `everything`, doubtful differences are only counted."""
    if any(entry.form == "check" for entry in candidate.entries):
        from contractlint.evaluate.validators import StepBudget

        project.service(StepBudget).steps = _STEPS_PER_VALIDATOR
    declarations = declarations_for(candidate.entries)
    sides = [read_side(project, options, index=index) for index, options in enumerate(declarations)]
    contract = Contract(sides)
    group = Group(
        name=candidate.name,
        why=candidate.pairs[0].why,
        is_confident=candidate.pairs[0].evidence != WEAK,
        is_partial=False,
        declarations=declarations,
        places=[side.declaration.span.locate(side.name) for side in sides],
        notations=[entry.notation.name for entry in candidate.entries],
        pairs=[],
    )
    by_place: dict[object, list[tuple[Conflict, Case]]] = {}
    unreadable = set()
    for pair in candidate.pairs:
        two = [sides[candidate.entries.index(entry)] for entry in (pair.first, pair.second)]
        for conflict in _compare(group, pair, two, owners):
            difference = conflict.difference
            writer, reader = (candidate.entries[side.index] for side in (conflict.writer, conflict.reader))
            if difference.code in NOT_CHECKED:
                unreadable.add(difference.written_at)
            elif case := case_of(conflict, pair, writer, reader):
                by_place.setdefault((difference.path, difference.code), []).append((conflict, case))
    judged: list[Judged] = []
    for found in by_place.values():
        confident = [(conflict, case) for conflict, case in found if breaks(case)]
        group.doubtful += not confident
        if confident or everything:
            judged += _worded(contract, group.name, confident or found, is_confident=bool(confident))
    return Assessment(group, judged, len(unreadable) + group.is_partial)


def _compare(group: Group, pair: Pair, sides: list[Side], owners: Owners) -> list[Conflict]:
    """It notes on the group how the comparison went."""
    slots = [slot for side in sides for slot in (side.reads, side.writes) if isinstance(slot, Slot)]
    outermost = {member.span for slot in slots for member in members_of(normalize(slot.shape))}
    nested = count(1)

    def is_settled(*members: Member) -> bool:
        is_nested = not outermost.issuperset(member.span for member in members)
        if (is_nested or pair.first.form == "union") and _belong_elsewhere(members, group.name, owners):
            return True
        if is_nested and next(nested) > _NESTED_OBJECTS_PER_PAIR:
            group.is_partial = True
            return True
        return False

    found = list(Contract(sides, is_settled=is_settled).conflicts())
    group.pairs.append(Compared(pair.first.at, pair.second.at, pair.evidence, agrees=not found))
    return found


def _belong_elsewhere(members: tuple[Member, ...], name: str, owners: Owners) -> bool:
    # A guard hands nested objects to other guards, which have their own groups.
    if any(
        isinstance(member, Probed) and any(isinstance(step, str) for step in member.path)
        for member in members
    ):
        return True
    groups = {owners.get(fingerprint(member)) if isinstance(member, Object) else None for member in members}
    return len(groups) == 1 and groups.isdisjoint((None, name))


def _worded(
    contract: Contract, name: str, found: list[tuple[Conflict, Case]], *, is_confident: bool
) -> Iterator[Judged]:
    cases = [case for _, case in found]
    for finding in contract.findings(conflict for conflict, _ in found):
        severity: Severity = "error" if is_confident else "warning"
        yield Judged(
            replace(finding, rule=name, severity=severity, habit=_habit(cases[0])),
            min(case.effect for case in cases),
            frozenset(map(_cause, cases)),
            [(case.holder.at, case.lacker.at) for case in cases],
            all(case.pair.evidence == "mirrors" and case.pair.is_in_code for case in cases),
        )


def _cause(case: Case) -> str:
    difference = case.difference
    if case.effect is Effect.VALUE:
        return f"{difference.read_at.source.path} refuses {difference.probe!r}"
    return f"{case.lacker.home} {case.effect} {case.held.span!r} {difference.path[-1:]}"


def _habit(case: Case) -> str:
    """Equal for the differences that one decision mends."""
    if case.pair.evidence == "generated":
        return f"{case.pair.first.home} {case.pair.second.home}"
    if case.effect in (Effect.VALUE, Effect.DEFAULT) or case.lacker.form == "check":
        return ""
    part = case.difference.path[-1:] if case.effect is Effect.TYPE else ""
    return f"{case.effect} {case.lacker.home} {part}"
