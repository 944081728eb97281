"""Compares the declarations of one group, and weighs each difference."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.cases import CONFIDENT, Case, End, Setting
from contractlint.audit.certainty import certainty
from contractlint.audit.confidence import cases_of
from contractlint.audit.entries import fingerprint
from contractlint.audit.grouping import Candidate, Homes
from contractlint.audit.habits import Habit, habits_of
from contractlint.audit.provenance import output_of, title_of
from contractlint.audit.results import Group
from contractlint.audit.spelling import declarations_for
from contractlint.audit.tables import rows_of
from contractlint.audit.usage import Usage
from contractlint.audit.workers import CONTAINED
from contractlint.contracts.conflicts import Conflict, conflicts, settle_roles
from contractlint.contracts.defaults import default_findings
from contractlint.contracts.drift import drift_findings
from contractlint.contracts.sides import Side, field_name, read_side, tell_apart
from contractlint.core.findings import NOT_CHECKED, Code, Finding
from contractlint.project.checkout import Project
from contractlint.shapes.comparison import IsSettled
from contractlint.shapes.differences import Difference
from contractlint.shapes.model import Object, Probed
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.scalars import value_key
from contractlint.shapes.selection import Slot
from contractlint.shapes.variants import Member, members_of

_CONFIDENT_GROUP = 0.7
_STEPS_PER_VALIDATOR = 10_000
"""Enough for a guard of some ten fields. A repository has hundreds, so an audit cannot follow each far."""
_NESTED_PAIRS_PER_GROUP = 400
"""Past this, only outermost fields are compared: a recursive union can hold a whole API many times over."""
_FINDINGS_OF_A_PARTIAL_GROUP = 20
MOST_SLIPS = 3
"""A repository with more loose differences than this has them by habit."""


class _OverBudget(Exception):
    pass


class Weighed(Struct):
    finding: Finding
    weight: float
    depth: int
    causes: frozenset[str]
    """Equal for one difference that several groups reach, through the types that they hold."""
    habits: list[Habit]
    """The likenesses by which it may be folded with others."""


class Assessment(Struct):
    group: Group | None
    weighed: list[Weighed] = []
    unreadable: int = 0
    loose: int = 0
    """How many of its doubtful differences would be bugs in a repository that is otherwise strict."""
    if_strict: list[Weighed] = []
    """Those as confident findings, unless they or the contracts are too many for that."""


def assess(
    homes: Homes, everything: bool, is_small: bool, project: Project, candidate: Candidate
) -> Assessment:
    """Without `everything`, doubtful differences are only counted. `is_small` is of the repository."""
    try:
        return _assess(homes, everything, is_small, project, candidate)
    except CONTAINED:
        return Assessment(None, unreadable=1)


def _assess(
    homes: Homes, everything: bool, is_small: bool, project: Project, candidate: Candidate
) -> Assessment:
    if any(entry.kind == "validator" for entry in candidate.entries):
        from contractlint.evaluate.validators import StepBudget

        project.service(StepBudget).steps = _STEPS_PER_VALIDATOR
    declarations = declarations_for(candidate.entries)
    sides = [read_side(project, options, index=index) for index, options in enumerate(declarations)]
    tell_apart(sides)
    settle_roles(sides)

    def is_another_group(*members: Member) -> bool:
        # A guard hands nested objects to other guards, which have their own groups.
        if any(
            isinstance(each, Probed) and any(isinstance(step, str) for step in each.path) for each in members
        ):
            return True
        found = {homes.get(fingerprint(each)) for each in members if isinstance(each, Object)}
        return len(found) == 1 and all(home and home.group != candidate.name for home in found)

    found, is_partial = _conflicts_within_budget(sides, is_another_group)
    drifts = [each for each in found if each.difference.code not in NOT_CHECKED]
    ends = [
        End(side, entry, output_of(side.declaration.span.source), title_of(side.declaration.span.source))
        for side, entry in zip(sides, candidate.entries, strict=True)
    ]
    by_place: dict[tuple[FieldPath, Code], list[Case]] = {}
    for case in cases_of(Setting(ends, homes, project.service(Usage), drifts)):
        by_place.setdefault((case.difference.path, case.difference.code), []).append(case)
    group = Group(
        name=candidate.name,
        why="; ".join(dict.fromkeys(pair.why for pair in candidate.pairs)),
        is_confident=min(map(certainty, candidate.pairs)) >= _CONFIDENT_GROUP,
        is_partial=is_partial,
        declarations=declarations,
        places=[side.declaration.span.locate(side.name) for side in sides],
        notations=[side.declaration.notation.name for side in sides],
        rows=rows_of(sides),
    )
    places = [alike for alike in by_place.values() if everything or _heaviest(alike) >= CONFIDENT]
    group.doubtful = sum(_heaviest(alike) < CONFIDENT for alike in by_place.values())
    if is_partial:
        places = nlargest(_FINDINGS_OF_A_PARTIAL_GROUP, places, key=_heaviest)
    weighed = [each for alike in places for each in _weighed(candidate.name, sides, alike)]
    unreadable = {each.difference.written_at for each in found if each.difference.code in NOT_CHECKED}
    loose = [
        alike
        for alike in by_place.values()
        if _heaviest(alike) < CONFIDENT and any(c.is_loose for c in alike)
    ]
    promoted = map(_as_bugs, loose if is_small and len(loose) <= MOST_SLIPS else ())
    if_strict = [each for alike in promoted for each in _weighed(candidate.name, sides, alike)]
    return Assessment(group, weighed, len(unreadable) + is_partial, len(loose), if_strict)


def _as_bugs(found: list[Case]) -> list[Case]:
    return [replace(case, likelihood=CONFIDENT) if case.is_loose else case for case in found]


def _heaviest(found: list[Case]) -> float:
    return max(case.likelihood for case in found)


def _conflicts_within_budget(sides: list[Side], is_settled: IsSettled) -> tuple[list[Conflict], bool]:
    """The conflicts, and whether nested objects had to be passed over."""
    slots = [slot for side in sides for slot in (side.reads, side.writes) if isinstance(slot, Slot)]
    outermost = {member.span for slot in slots for member in members_of(normalize(slot.shape))}
    nested_pairs = count(1)

    def is_nested(writer: Member, reader: Member) -> bool:
        return not outermost.issuperset((writer.span, reader.span))

    def is_settled_within_budget(writer: Member, reader: Member) -> bool:
        if is_settled(writer, reader):
            return True
        if is_nested(writer, reader) and next(nested_pairs) > _NESTED_PAIRS_PER_GROUP:
            raise _OverBudget
        return False

    try:
        return list(conflicts(sides, set(), is_settled_within_budget)), False
    except _OverBudget:
        return list(conflicts(sides, set(), is_nested)), True


def _weighed(name: str, sides: list[Side], found: list[Case]) -> Iterator[Weighed]:
    found = sorted(found, key=lambda case: -case.likelihood)
    likelihood = found[0].likelihood
    weighty = [case for case in found if case.likelihood >= min(CONFIDENT, likelihood)]
    # A doubtful side still counts in the vote on a value that others surely disagree about.
    sure = {value_key(case.difference.probe) for case in weighty}
    kept = [
        case.conflict for case in found if likelihood < CONFIDENT or value_key(case.difference.probe) in sure
    ]
    outer, difference = field_name(sides), weighty[0].difference
    is_default = difference.code == "default-drift"
    if is_default and likelihood >= CONFIDENT:
        kept = [each for each in kept if each.difference.about != "reader lacks"]
    for finding in (
        default_findings(sides, [], outer, kept) if is_default else drift_findings(sides, outer, kept)
    ):
        yield Weighed(
            replace(finding, rule=name, severity="error" if likelihood >= CONFIDENT else "warning"),
            likelihood,
            len(difference.path),
            frozenset(cause for conflict in kept for cause in _causes(conflict.difference)),
            list(dict.fromkeys(habits_of(name, finding, weighty, found[len(weighty) :]))),
        )


def _causes(difference: Difference) -> Iterator[str]:
    places = sorted(map(repr, (difference.written_at, difference.read_at)))
    if difference.code == "value-drift":
        yield from (f"{place} {difference.probe!r}" for place in places)
    else:
        name = difference.path[-1:] if difference.code == "field-drift" else ""
        yield f"{places} {difference.code} {name}"
