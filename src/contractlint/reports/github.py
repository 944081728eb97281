"""GitHub Actions workflow commands, which the runner turns into annotations."""

from contractlint.core.findings import Finding, Report
from contractlint.reports import Target
from contractlint.reports.plain import details, printable, statement, summary_line

_DATA = {ord(char): f"%{ord(char):02X}" for char in "%\r\n"}
_PROPERTY = _DATA | {ord(char): f"%{ord(char):02X}" for char in ":,"}


def render(report: Report, target: Target) -> str:
    lines = [_command(target.from_repository(finding)) for finding in report.findings]
    return "\n".join([*lines, summary_line(report), ""])


def _command(finding: Finding) -> str:
    first = finding.locations[0]
    properties = {
        "file": first.path,
        "line": first.line,
        "endLine": first.line,
        "col": first.column,
        "endColumn": first.column + first.width,
        "title": f"contractlint {finding.code}",
    }
    head = ",".join(
        f"{key}={printable(str(value)).translate(_PROPERTY)}" for key, value in properties.items()
    )
    # The log shows only the message, so it repeats the first location.
    message = "\n".join([statement(finding), *details(finding)])
    return f"::{finding.severity} {head}::{message.translate(_DATA)}"
