"""Compares the pairs of one group, and keeps the differences that can break something."""

from collections.abc import Iterator
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.confidence import is_loose, is_sure, lacked_spellings, lacks_majority
from contractlint.audit.effects import Case, Effect, case_of
from contractlint.audit.evidence.table import WEAK
from contractlint.audit.grouping import Candidate
from contractlint.audit.results import Compared, Group
from contractlint.audit.spelling import declarations_for
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.contract import Contract
from contractlint.contracts.sides import Side, sides_of
from contractlint.core.findings import NOT_CHECKED, Finding, Severity
from contractlint.pairing.entries import fingerprint
from contractlint.pairing.pairs import Pair
from contractlint.project.checkout import Project
from contractlint.project.paths import parent
from contractlint.shapes.model import Object, Probed
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot
from contractlint.shapes.variants import Member, members_of

_STEPS_PER_VALIDATOR = 10_000
"""Enough for a guard of some ten fields. A repository has hundreds, so an audit cannot follow each far."""
_NESTED_OBJECTS_PER_PAIR = 100
"""Past this, nested objects are passed over: a recursive union can hold a whole API many times over."""

Owners = dict[int, str]
"""The group that each object belongs to, by its fingerprint."""


class Gap(Struct, array_like=True):
    """The references of two declarations that differ, and the spellings of what the second lacks."""

    holder: str
    lacker: str
    spellings: list[str]


class Judged(Struct):
    finding: Finding
    effect: Effect
    causes: frozenset[str] = frozenset()
    """Equal for one difference that several groups reach, through the types that they hold."""
    gaps: list[Gap] = []
    """The finding counts if both declarations of one of them are used."""
    is_inferred: bool = False
    """Only likeness pairs the declarations, so a call that shows their true counterparts overrules it."""
    is_loose: bool = False
    """Little but their name pairs them, or the difference may be one of a copy that takes what it needs."""


class Assessment(Struct):
    group: Group
    judged: list[Judged] = []
    unread: set[str] = set()
    """The places that could not be compared."""
    owners: dict[int, str | None] = {}
    """Those that it asked for. It holds for as long as they stay the same."""


def assess(project: Project, candidate: Candidate, owners: Owners, *, everything: bool) -> Assessment:
    """Without `everything`, doubtful differences are only counted."""
    if any(entry.form == "check" for entry in candidate.entries):
        from contractlint.evaluate.validators import StepBudget

        project.service(StepBudget).steps = _STEPS_PER_VALIDATOR
    declarations = declarations_for(candidate.entries)
    sides = sides_of(project, declarations)
    contract = Contract(sides)
    group = Group(
        name=candidate.name,
        is_confident=candidate.pairs[0].evidence != WEAK,
        declarations=declarations,
        places=[side.declaration.span.locate(side.name) for side in sides],
        pairs=[Compared(pair.first.at, pair.second.at) for pair in candidate.pairs],
        notations=[entry.notation.name for entry in candidate.entries],
    )
    by_place: dict[object, list[tuple[Conflict, Case]]] = {}
    result = Assessment(group)
    for pair in candidate.pairs:
        two = [sides[candidate.entries.index(entry)] for entry in pair.entries]
        conflicts = list(_compare(result, pair, two, owners))
        unread = {one.difference.path for one in conflicts if one.difference.code in NOT_CHECKED}
        for conflict in conflicts:
            difference = conflict.difference
            writer, reader = (candidate.entries[side.index] for side in (conflict.writer, conflict.reader))
            if difference.code in NOT_CHECKED:
                result.unread.add(repr(difference.written_at))
            elif case := case_of(conflict, pair, writer, reader):
                by_place.setdefault((difference.path, difference.code), []).append((conflict, case))
                case.is_sure = is_sure(project, case, unread)
    for found in by_place.values():
        confident = [(conflict, case) for conflict, case in found if case.is_sure]
        if lacks_majority([case for _, case in confident]):
            confident = []
        group.doubtful += not confident
        if confident or everything:
            result.judged += _worded(contract, group.name, confident or found, is_confident=bool(confident))
    return result


def _compare(result: Assessment, pair: Pair, sides: list[Side], owners: Owners) -> Iterator[Conflict]:
    """Nested objects that have a group of their own are left to it."""
    slots = [slot for side in sides for slot in (side.reads, side.writes) if isinstance(slot, Slot)]
    outermost = {member.span for slot in slots for member in members_of(normalize(slot.shape))}
    nested = count(1)

    def owner(member: Member) -> str | None:
        key = fingerprint(member) if isinstance(member, Object) else -1
        return result.owners.setdefault(key, owners.get(key))

    def is_settled(*members: Member) -> bool:
        # A guard hands nested objects to other guards.
        if any(
            isinstance(one, Probed) and any(isinstance(step, str) for step in one.path) for one in members
        ):
            return True
        is_nested = not outermost.issuperset(member.span for member in members)
        groups = set(map(owner, members)) if is_nested or pair.first.form == "union" else {None}
        if len(groups) == 1 and groups.isdisjoint((None, result.group.name)):
            return True
        if is_too_deep := is_nested and next(nested) > _NESTED_OBJECTS_PER_PAIR:
            result.unread.add(pair.first.at)
        return is_too_deep

    return Contract(sides, is_settled=is_settled).conflicts()


def _worded(
    contract: Contract, name: str, found: list[tuple[Conflict, Case]], *, is_confident: bool
) -> Iterator[Judged]:
    cases = [case for _, case in found]
    for finding in contract.findings(conflict for conflict, _ in found):
        severity: Severity = "error" if is_confident else "warning"
        yield Judged(
            replace(finding, rule=name, severity=severity, mistake_kind=_mistake_kind(cases[0])),
            min(case.effect for case in cases),
            frozenset(cause for case in cases for cause in _causes(case)),
            [Gap(case.holder.at, case.lacker.at, lacked_spellings(case)) for case in cases],
            all(case.pair.evidence == "mirrors" and case.pair.is_in_code for case in cases),
            all(map(is_loose, cases)),
        )


def _causes(case: Case) -> list[str]:
    """Other groups reach the same field, and one field of a pair may differ in several ways."""
    difference, name = case.difference, folded(str(case.difference.path[-1:]))
    if case.effect is Effect.VALUE:
        return [f"{difference.read_at.source.path} refuses {difference.probe!r}"]
    held = f"{case.lacker.home} {case.effect} {case.held.span!r} {name}"
    return [held, f"{case.pair.first.at} {case.pair.second.at} {name}"]


def _mistake_kind(case: Case) -> str:
    """Equal for the differences that one decision mends."""
    if case.pair.evidence == "generated":
        return f"{case.pair.first.home} {case.pair.second.home}"
    if case.pair.evidence == "mirrors" and not case.pair.is_in_code:
        # A document that mirrors the code is brought up to date at once.
        return next(f"{parent(entry.path)}/" for entry in case.pair.entries if not entry.home.language)
    if case.pair.evidence == "ties" and case.effect is not Effect.VALUE:
        return case.lacker.at
    if case.effect in (Effect.VALUE, Effect.DEFAULT):
        return ""
    part = case.difference.path[-1:] if case.effect is Effect.TYPE else ""
    return f"{case.effect} {case.lacker.home} {part}"
