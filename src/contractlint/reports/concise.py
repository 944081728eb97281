"""One line for each finding, in the form that editors and `grep` users know."""

from contractlint.core.findings import Report
from contractlint.reports import Target
from contractlint.reports.plain import place, statement


def render(report: Report, target: Target) -> str:
    return "".join(
        f"{place(f.locations[0])}: {f.severity}[{f.code}] {statement(f)}\n" for f in report.findings
    )
