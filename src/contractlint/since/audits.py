"""`audit --since`"""

from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.auditing import audit
from contractlint.audit.results import Audit
from contractlint.config.options import CallOptions, DeclarationOptions
from contractlint.core.causes import merge_by_cause
from contractlint.core.findings import Finding
from contractlint.core.progress import Progress
from contractlint.project.checkout import Project
from contractlint.rules.calls import DEFAULT_NAME
from contractlint.since.base import Base, base_of
from contractlint.since.contracts import broken_contracts
from contractlint.since.damage import damaged_files
from contractlint.since.lost_calls import lost_calls
from contractlint.since.novelty import new_findings
from contractlint.since.regressions import Regressions

_TANGLE_SIZE = 10


class _Past(Struct):
    findings: list[Finding]
    groups: list[list[DeclarationOptions]]
    contracts: list[tuple[str, list[DeclarationOptions]]]
    called_routes: set[str]
    compared: set[str]
    """The files and folders whose declarations were compared."""


def audit_since(project: Project, revision: str, progress: Progress, *, everything: bool) -> Audit:
    with base_of(project, revision) as base:
        return _only_new(audit(project, progress, everything=everything), base, everything)


def _only_new(result: Audit, base: Base, everything: bool) -> Audit:
    statement = repr((everything, base.present.exclude))
    past = base.remembered(
        "audit", statement, _Past, lambda: _past(audit(base.project, everything=everything))
    )
    base.remember_head("audit", statement, _past(result))
    groups = {group.name: group.declarations for group in result.groups}
    regressions = Regressions(base)
    past_ids = {finding.id for finding in past.findings}
    # New evidence may pair declarations whose drift is old.
    news = [
        replace(finding, severity="warning") if _adds_to_a_tangle(finding, past.findings) else finding
        for finding in new_findings(result.findings, past.findings, base.changes.renamed)
        if finding.id in past_ids or not regressions.was_there(finding, groups.get(finding.rule, []))
    ]
    news = [replace(found, severity="error") if found.id in result.doubted else found for found in news]
    moved = [[base.as_now(options) for options in group] for group in past.groups]
    errors = [finding for finding in news if finding.severity == "error"]
    told = _lines(errors)
    broken = [found for found in regressions.find([*groups.values(), *moved]) if not _lines([found]) & told]
    if past.called_routes - {route.name for route in result.routes}:
        broken += lost_calls(base, CallOptions(), DEFAULT_NAME, errors)
    # Where the audit has a finding, it knows better whether to be sure of it.
    places = {place.path for finding in news for place in finding.locations}
    again = broken_contracts(base, past.contracts)
    broken += (found for found in again if places.isdisjoint(place.path for place in found.locations))
    broken += damaged_files(base, past.compared)
    told |= _lines(broken)
    warnings = [found for found in news if found.severity == "warning" and not _lines([found]) & told]
    new_ids = {finding.id for finding in errors}
    already_there = sum(found.severity == "error" and found.id not in new_ids for found in result.findings)
    summary = {**result.summary, "already_there": already_there}
    return replace(result, findings=[*merge_by_cause(broken), *errors, *warnings], summary=summary)


def _adds_to_a_tangle(finding: Finding, past: list[Finding]) -> bool:
    """Where so many files already import each other, ordinary work adds to them. Only a rule forbids that."""
    members = set(finding.members)
    return bool(members) and any(len(members.intersection(old.members)) >= _TANGLE_SIZE for old in past)


def _past(result: Audit) -> _Past:
    called = {route.name for route in result.routes if route.callers}
    groups = [group.declarations for group in result.groups]
    sides = chain(*groups, *(declarations for _, declarations in result.contracts))
    compared = {*result.specs, *result.table_sources, *(side.path for side in sides)}
    return _Past(result.findings, groups, result.contracts, called, compared)


def _lines(findings: list[Finding]) -> set[tuple[str, str, int, str]]:
    """Findings that share one of these tell of the same fault."""
    return {
        (
            finding.code,
            place.path,
            place.line,
            (finding.field or "").rpartition(".")[2] * _is_on_a_field(finding),
        )
        for finding in findings
        for place in finding.locations
    }


def _is_on_a_field(finding: Finding) -> bool:
    """One object may lack several fields, so its line alone does not tell which is meant."""
    return finding.code == "field-drift"
