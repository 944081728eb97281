"""GitLab's Code Quality report."""

from typing import Any

from contractlint.core.findings import Finding, Report
from contractlint.reports import Target
from contractlint.reports.plain import json_document, statement

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(report: Report, target: Target) -> str:
    return json_document([_issue(target.from_repository(finding)) for finding in report.findings])


def _issue(finding: Finding) -> dict[str, Any]:
    first, *others = ({"path": side.path, "lines": {"begin": side.line}} for side in finding.locations)
    return {
        "type": "issue",
        "check_name": finding.code,
        "description": statement(finding),
        "fingerprint": finding.id,
        "severity": _SEVERITIES[finding.severity],
        "location": first,
        "other_locations": others,
    }
