"""Shows as one the findings that one edit would mend."""

from msgspec.structs import replace

from contractlint.core.causes import merge_by_cause
from contractlint.core.findings import Finding, Repeat

_NAMED = 6


def fold(findings: list[Finding]) -> list[Finding]:
    """Joins those with one cause, and then those of one kind. Each stands where its first part did."""
    by_mistake_kind: dict[object, list[Finding]] = {}
    for index, finding in enumerate(merge_by_cause(findings)):
        by_mistake_kind.setdefault((finding.severity, finding.mistake_kind or index), []).append(finding)
    return [_folded(*alike) for alike in by_mistake_kind.values()]


def _folded(first: Finding, *rest: Finding) -> Finding:
    if not rest:
        return replace(first, mistake_kind="")
    own, *others = (_name(finding, first.rule) for finding in (first, *rest))
    names = [name for name in dict.fromkeys(others) if name != own] or ["elsewhere"]
    more = f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
    joint = " Likewise" if first.message.endswith("?") else "; likewise"
    further = (replace(finding.locations[0], label=f"also: {finding.message}") for finding in rest)
    return replace(
        first,
        message=f"{first.message}{joint} {', '.join(names[:_NAMED])}{more}",
        locations=(*first.locations, *further),
        repeats=(*first.repeats, *(Repeat(finding.id, finding.rule, finding.field) for finding in rest)),
        mistake_kind="",
    )


def _name(finding: Finding, rule: str) -> str:
    if finding.code == "missing-endpoint":
        return finding.locations[0].label.removeprefix("calls ") or finding.message
    parts = (finding.rule if finding.rule != rule or not finding.field else None, finding.field)
    return f"`{'.'.join(filter(None, parts))}`"
