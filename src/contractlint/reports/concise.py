"""One line for each finding, in the form that editors and `grep` users know."""

from contractlint.core.findings import Report
from contractlint.reports import Target
from contractlint.reports.plain import place, statement


def render(report: Report, target: Target) -> str:
    return "".join(
        f"{place(finding.locations[0])}: {finding.severity}[{finding.code}] {statement(finding)}\n"
        for finding in report.findings
    )
