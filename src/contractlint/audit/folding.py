"""Shows as one the findings that one edit would mend."""

from msgspec.structs import replace

from contractlint.core.causes import merge_by_cause
from contractlint.core.findings import Finding, Repeat
from contractlint.core.words import some_of

SPEC_RULE = "spec-meets-code"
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
    own = _name(first, first.rule)
    names = [name for name in dict.fromkeys(_name(one, first.rule) for one in rest) if name not in (own, "")]
    others = some_of(names, _NAMED) or f"in {len(rest)} more place{'s' * (len(rest) > 1)}"
    joint = " Likewise" if first.message.endswith("?") else "; likewise"
    further = (replace(finding.locations[0], label=f"also: {finding.message}") for finding in rest)
    return replace(
        first,
        message=f"{first.message}{joint} {others}",
        locations=(*first.locations, *further),
        repeats=(*first.repeats, *(Repeat(finding.id, finding.rule, finding.field) for finding in rest)),
        mistake_kind="",
    )


def _name(finding: Finding, rule: str) -> str:
    """Empty if it has none. The rule on documents is no contract, and so is not named."""
    if finding.code == "missing-endpoint":
        return finding.locations[0].label.removeprefix("calls ") or finding.message
    contract = finding.rule if finding.rule not in (rule, SPEC_RULE) else None
    name = ".".join(filter(None, (contract, finding.field)))
    return f"`{name}`" if name else ""
