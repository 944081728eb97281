"""The `contracts` section: reads the declarations that a rule names, and holds them to each other."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.config.options import ContractOptions, listed
from contractlint.config.rule import Rule
from contractlint.contracts import single_side
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.contract import Contract, unread_at_top
from contractlint.contracts.examples import check_examples
from contractlint.contracts.ignores import Ignores
from contractlint.contracts.reading import read_sides
from contractlint.contracts.sides import Side, expectation, field_name, lacks
from contractlint.contracts.vacuity import require_a_way_to_fail
from contractlint.contracts.value_lists import unify_spellings
from contractlint.core.errors import Unresolved
from contractlint.core.findings import NOT_CHECKED, Code, Finding
from contractlint.project.checkout import Project
from contractlint.shapes.paths import FieldPath, format_path, parse_path
from contractlint.shapes.selection import Missing, Slot


def check(project: Project, rule: Rule[ContractOptions]) -> Iterator[Finding]:
    """`skip` never hides that a whole declaration was not found or not understood."""
    sides, unread = read_sides(project, rule)
    yield from (replace(finding, voids_rule=True) for finding in unread)
    project.counts["declarations"] += len(sides)
    expected = expectation(project, rule)
    unify_spellings(rule, sides, expected)
    shaped = [side for side in sides if not side.declaration.applier]
    if shaped and not any(map(_declares, shaped)):
        yield replace(_field_nowhere(rule, shaped), voids_rule=True)
    elif sides:
        skipped: list[Code] = listed(rule.options.skip)
        blank = {doubt.difference.written_at.locate() for doubt in unread_at_top(shaped)}
        for finding in _check_sides(project, rule, sides, expected, is_whole=not unread):
            if finding.code in NOT_CHECKED and finding.locations[0] in blank:
                yield replace(finding, voids_rule=True)
            elif finding.code not in skipped:
                yield finding


def _check_sides(
    project: Project, rule: Rule[ContractOptions], named: list[Side], expected: Side | None, *, is_whole: bool
) -> Iterator[Finding]:
    """`is_whole` says that every declaration was found."""
    shaped = [side for side in named if not side.declaration.applier]
    field = parse_path(rule.options.field) or field_name(shaped)
    ignores = _ignores(rule, named, field)
    contract = Contract([*named, expected] if expected else named, field=field, ignores=ignores)
    conflicts = list(contract.conflicts())
    own_findings = []
    for result in _check_each_side(rule, shaped, field, ignores):
        if isinstance(result, Finding):
            own_findings.append(result)
        elif not ignores.hides(result):
            conflicts.append(result)
    if is_whole and not any(unread_at_top(shaped)):
        require_a_way_to_fail(rule, contract.sides, ignores, applies_default=bool(contract.appliers))
    if contract.unchecked:
        project.counts["unevaluated"] += len({code.span for code in contract.unchecked})
    yield from contract.findings(conflicts)
    yield from own_findings
    if is_whole and not any(map(_hides_a_part, conflicts)):
        yield from ignores.stale()


def _ignores(rule: Rule[ContractOptions], sides: list[Side], field: FieldPath) -> Ignores:
    ignores = Ignores(field)
    ignores.add(rule, rule.options)
    for side in sides:
        ignores.add(rule, side.options, "declarations", side.index, side_index=side.index, side_key=side.key)
    return ignores


def _check_each_side(
    rule: Rule[ContractOptions], sides: list[Side], field: FieldPath, ignores: Ignores
) -> Iterator[Finding | Conflict]:
    """The checks that need no second side. A conflict stands for a part that could not be read."""
    yield from check_examples(rule, sides, field)
    for side in sides:
        yield from single_side.invalid_defaults(side, field, ignores)
        yield from single_side.not_json_values(side)
        if rule.options.json:
            yield from single_side.not_json_types(side, field, ignores)


def _hides_a_part(conflict: Conflict) -> bool:
    """An `ignore` entry that seems unused may be meant for the part that was not read."""
    return conflict.difference.code in NOT_CHECKED and not conflict.difference.skips


def _declares(side: Side) -> bool:
    return any(isinstance(slot, Slot) and slot.declared for slot in (side.reads, side.writes))


def _field_nowhere(rule: Rule[ContractOptions], sides: list[Side]) -> Finding:
    field = rule.options.field or format_path(sides[0].path)
    missing = next(((side, side.reads) for side in sides if isinstance(side.reads, Missing)), None)
    detail = f": {lacks(*missing).message}" if missing else ""
    return Unresolved(f"no declaration has `{field}`{detail}").finding(rule.span("field"), field)
