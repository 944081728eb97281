"""The report as data. Keys are only ever added within a version."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict

from contractlint.core.findings import Finding, Report
from contractlint.reports import Target
from contractlint.reports.plain import json_document

VERSION = 1


def render(report: Report, target: Target) -> str:
    return json_document(report_data(report))


def report_data(report: Report) -> dict[str, Any]:
    return {"version": VERSION, "findings": list(map(_finding, report.findings)), "summary": report.summary}


def _finding(finding: Finding) -> dict[str, Any]:
    data = {
        "id": finding.id,
        "rule": finding.rule,
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "field": finding.field,
        "witness": finding.witness,
        "members": finding.members,
        "locations": [
            {"path": location.path, "line": location.line, "column": location.column, "label": location.label}
            for location in finding.locations
        ],
        "reason": finding.reason,
        "help": finding.help,
        "repeats": [asdict(repeat) for repeat in finding.repeats] or UNSET,
    }
    # Null is a witness like any other, so the lack of one is the lack of the key.
    return {key: value for key, value in data.items() if value is not UNSET}
