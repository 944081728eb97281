"""The `contracts` section: declarations that must agree.

`sides` reads them and `pairs` compares each with each. `exceptions` drops what is ignored. `drift` and
`defaults` turn the rest into findings, ordered by `stances`; `examples` and `soundness` add their own.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from contractlint.config.options import ContractOptions, DeclarationOptions, listed
from contractlint.config.rule import Rule
from contractlint.contracts import soundness
from contractlint.contracts.defaults import default_findings
from contractlint.contracts.drift import drift_findings
from contractlint.contracts.examples import check_examples
from contractlint.contracts.exceptions import Exceptions
from contractlint.contracts.headers import with_one_spelling
from contractlint.contracts.pairs import Conflict, conflicts, settle_roles
from contractlint.contracts.sides import Side, expectation, field_name, lacks, read_side, tell_apart
from contractlint.contracts.spelling import unify_spellings
from contractlint.contracts.vacuity import require_a_way_to_fail
from contractlint.core.errors import InputError, Unresolved, UsageError
from contractlint.core.findings import NOT_CHECKED, Code, Finding
from contractlint.core.source import NOWHERE, Span
from contractlint.notations.routes.model import RouteList
from contractlint.project.checkout import Project
from contractlint.shapes.differences import unknown_parts
from contractlint.shapes.model import Unchecked
from contractlint.shapes.paths import FieldPath, format_path, parse_path
from contractlint.shapes.selection import Missing, Slot


def check(project: Project, rule: Rule[ContractOptions]) -> Iterator[Finding]:
    """`skip` never hides that a whole declaration was not found or not understood."""
    sides, unread = _read_sides(project, rule)
    yield from (replace(finding, voids_rule=True) for finding in unread)
    project.counts["declarations"] += len(sides)
    expected = expectation(project, rule)
    unify_spellings(rule, sides, expected)
    shaped = [side for side in sides if not side.declaration.applier]
    if shaped and not any(map(_declares, shaped)):
        yield replace(_field_nowhere(rule, shaped), voids_rule=True)
    elif sides:
        skipped: list[Code] = listed(rule.options.skip)
        blank = {each.difference.written_at.locate() for each in _blank(shaped)}
        for finding in _check_sides(project, rule, sides, expected, is_whole=not unread):
            if finding.code in NOT_CHECKED and finding.locations[0] in blank:
                yield replace(finding, voids_rule=True)
            elif finding.code not in skipped:
                yield finding


def _read_sides(project: Project, rule: Rule[ContractOptions]) -> tuple[list[Side], list[Finding]]:
    sides, findings = [], []
    seen: list[DeclarationOptions] = []
    try:
        parse_path(rule.options.field)
    except Unresolved as error:
        raise UsageError(error.message, rule.span("field")) from None
    entries: list[str | DeclarationOptions] = listed(rule.options.declarations)
    for index, entry in enumerate(entries):
        options = DeclarationOptions(at=entry) if isinstance(entry, str) else entry
        if options in seen:
            raise UsageError(f"`{options.at}` is listed twice", rule.span("declarations", index))
        seen.append(options)
        if options.match is not None:
            from contractlint.core.expressions import compile_expression

            compile_expression(options.match, rule.span("declarations", index, "match"))
        try:
            sides.append(read_side(project, options, rule.options.field, index))
        except InputError as error:
            findings.append(
                error.finding(rule.span("declarations", index, "at"), options.at, options.rev or "")
            )
    sides = with_one_spelling(project, sides, rule.options.field)
    tell_apart(sides)
    return sides, findings


def _check_sides(
    project: Project, rule: Rule[ContractOptions], named: list[Side], expected: Side | None, *, is_whole: bool
) -> Iterator[Finding]:
    """`is_whole` says that every declaration was found."""
    appliers = [side for side in named if side.declaration.applier]
    sides = [side for side in named if not side.declaration.applier]
    compared = [*sides, *filter(None, [expected])]
    outer = parse_path(rule.options.field) or field_name(sides)
    exceptions = Exceptions(rule, named, outer)
    settle_roles(compared)
    unchecked: set[Unchecked] = set()
    results: list[Finding | Conflict] = [
        *_blank(sides),
        *conflicts(compared, unchecked, ignores=exceptions.ignores),
    ]
    results += check_examples(rule, sides, outer)
    for side in sides:
        results += soundness.invalid_defaults(side, outer, exceptions)
        results += soundness.not_json_values(side)
        results += soundness.not_json_types(side, outer, exceptions) if rule.options.json else ()
    if is_whole and not any(_blank(sides)):
        require_a_way_to_fail(rule, compared, exceptions, applies_default=bool(appliers))
    if unchecked:
        project.counts["unevaluated"] += len({each.span for each in unchecked})
    left = [each for each in results if isinstance(each, Conflict) and not exceptions.excuses(each)]
    doubts = [each for each in left if each.difference.code in NOT_CHECKED]
    defaults = [each for each in left if each.difference.code == "default-drift"]
    drifts = [each for each in left if each.difference.code not in (*NOT_CHECKED, "default-drift")]
    yield from _not_checked(rule, doubts, outer)
    yield from drift_findings(compared, outer, drifts)
    yield from default_findings(compared, appliers, outer, defaults)
    yield from (each for each in results if isinstance(each, Finding))
    if is_whole and all(doubt.difference.skips for doubt in doubts):
        yield from exceptions.stale()


def _declares(side: Side) -> bool:
    return any(isinstance(slot, Slot) and slot.declared for slot in (side.reads, side.writes))


def _field_nowhere(rule: Rule[ContractOptions], sides: list[Side]) -> Finding:
    field = rule.options.field or format_path(sides[0].path)
    missing = next(((side, side.reads) for side in sides if isinstance(side.reads, Missing)), None)
    detail = f": {lacks(*missing).message}" if missing else ""
    return Unresolved(f"no declaration has `{field}`{detail}").finding(rule.span("field"), field)


def _blank(sides: list[Side]) -> Iterator[Conflict]:
    """What is not understood at the very top is reported even if no other side tells it apart."""
    for side in sides:
        if isinstance(slot := side.writes if isinstance(side.declaration, RouteList) else side.stated, Slot):
            yield from (Conflict(side, side, each) for each in unknown_parts(slot.shape))


def _not_checked(
    rule: Rule[ContractOptions], doubts: Iterable[Conflict], outer: FieldPath
) -> Iterator[Finding]:
    seen: set[Span] = set()
    subjects: Counter[tuple[str, ...]] = Counter()
    for conflict in doubts:
        difference = conflict.difference
        span = difference.written_at
        field = format_path((*outer, *difference.path))
        subject = (span.source.path, field, " ".join(span.text.split())[:80])
        if span in seen:
            continue
        seen.add(span)
        subjects[subject] += 1
        if any(
            side.is_expectation and side.declaration.span.source is span.source
            for side in (conflict.writer, conflict.reader)
        ):
            raise UsageError(difference.note, span)
        yield Finding(
            code=difference.code,
            severity="warning" if difference.about == "custom code" else "error",
            message=f"`{field}` cannot be checked: {difference.note}" if field else difference.note,
            locations=((rule.span() if span is NOWHERE else span).locate(),),
            subject=(*subject, str(subjects[subject])),
            field=field or None,
            help="Simplify it, or leave the field out with `ignore`." if difference.path else "",
        )
