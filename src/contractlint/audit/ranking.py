"""Puts the findings in one order, by what they break, and reports each cause once."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.audit.assessment import Judged
from contractlint.audit.effects import Effect
from contractlint.core.causes import merge_by_cause
from contractlint.core.findings import Finding


def rank(found: list[Judged]) -> list[Finding]:
    ordered = sorted(found, key=lambda judged: (judged.finding.severity, judged.effect, -len(judged.causes)))
    distinct = list(_distinct(ordered))
    by_id = {judged.finding.id: judged for judged in distinct}
    by_habit: dict[object, list[Finding]] = {}
    for index, finding in enumerate(merge_by_cause([judged.finding for judged in distinct])):
        by_habit.setdefault((finding.severity, by_id[finding.id].habit or index), []).append(finding)
    entries: dict[object, list[Finding]] = {}
    for key, findings in by_habit.items():
        first, judged = findings[0], by_id[findings[0].id]
        # The fields that one declaration lacks are added in one edit.
        is_one_edit = len(findings) == 1 and judged.effect is Effect.FIELD and judged.habit
        entries.setdefault((first.severity, first.rule) if is_one_edit else key, []).extend(findings)
    return [_folded(findings) for findings in entries.values()]


def _distinct(ordered: list[Judged]) -> Iterator[Judged]:
    """A finding that a call has shown, or whose causes are mostly reported already, would be a repeat."""
    seen: set[str] = set()
    shown: set[tuple[str, str, int]] = set()
    for judged in ordered:
        finding = judged.finding
        places = {(finding.code, location.path, location.line) for location in finding.locations}
        if not judged.causes:
            shown |= places
            yield judged
        elif shown.isdisjoint(places) and len(judged.causes & seen) * 2 < len(judged.causes):
            yield judged
        seen |= judged.causes


def _folded(findings: list[Finding]) -> Finding:
    first, *rest = findings
    if not rest:
        return first
    names = [".".join(filter(None, (finding.rule, finding.field))) for finding in findings]
    further = [
        replace(finding.locations[0], label=f"also {finding.rule}: {finding.message}") for finding in rest
    ]
    return replace(
        first,
        message=f"{first.message}; likewise {', '.join(dict.fromkeys(names[1:]))}",
        locations=(*first.locations, *further),
        facts=tuple(sorted(names)),
        habit="",
    )
