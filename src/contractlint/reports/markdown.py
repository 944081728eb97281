"""Markdown for a job summary or a comment on a pull request."""

import re

from contractlint.core.findings import Finding, Report
from contractlint.reports import Target
from contractlint.reports.plain import notes, place, printable, statement, summary_line

_CODE_OR_MARKUP = re.compile(r"`([^`]+)`|([\\`*_\[\]<>&|~$@#!])")


def render(report: Report, target: Target) -> str:
    blocks = ["## contractlint", summary_line(report), *map(_section, report.findings)]
    return "\n\n".join(blocks) + "\n"


def _section(finding: Finding) -> str:
    lines = [f"### {finding.severity}: `{finding.code}`", "", _text(statement(finding), starts_line=True), ""]
    lines += [f"- {_code(place(side))} {_text(printable(side.label))}".rstrip() for side in finding.locations]
    for name, text in notes(finding):
        lines.append(f"- **{name.capitalize()}:** {_code(text) if name == 'witness' else _text(text)}")
    return "\n".join(lines)


def _text(text: str, starts_line: bool = False) -> str:
    """Keeps the message's own code spans, and makes all other markup, HTML included, literal."""
    text = _CODE_OR_MARKUP.sub(lambda found: f"\\{found[2]}" if found[2] else found[0], text)
    text = text.replace("``", "` `")
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", text.lstrip()) if starts_line else text


def _code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), " " * bool(longest)
    return f"{fence}{padding}{text}{padding}{fence}"
