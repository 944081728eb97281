"""The report for people: the line to mend, one line for each other side, the witness, and what to do."""

from collections.abc import Iterator, Sequence

from msgspec import UNSET

from contractlint.core.findings import Finding, Location, Report
from contractlint.reports import Target
from contractlint.reports.excerpts import cells, excerpt
from contractlint.reports.plain import clip, notes, place, plural, printable, prose, statement, summary_line

FOLD_FROM = 3
"""The fewest findings with one mistake that are shown as one."""
FOLDED_SHOWN = 8
LOCATIONS_SHOWN = 16
MESSAGE_LENGTH = 600
LABEL_LENGTH = 160
_ALIGNED_LENGTH = 80
_WITNESS = "witness: "
_STYLES = {"error": "1;31", "warning": "1;33", "clean": "1;32", "frame": "1;34", "strong": "1"}


def render(report: Report, target: Target) -> str:
    outcome = "error" if report.failed else "warning" if report.findings else "clean"
    summary = paint(summary_line(report), outcome, target.color)
    return f"{render_findings(report.findings, color=target.color)}{summary}\n"


def render_findings(findings: Sequence[Finding], *, color: bool = False) -> str:
    return "".join("\n".join(_Paragraph(group, color).lines()) + "\n\n" for group in _folded(findings))


def _folded(findings: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Groups findings that repeat one mistake, at the place of the first. Any other is a group of one."""
    repeats: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        repeats.setdefault((finding.rule, finding.severity, finding.mistake_kind), []).append(finding)
    for finding in findings:
        group = repeats[finding.rule, finding.severity, finding.mistake_kind]
        if not finding.mistake_kind or len(group) < FOLD_FROM:
            yield [finding]
        elif finding is group[0]:
            yield group


class _Paragraph:
    """The lines for one finding, or for several that repeat one mistake, with the first as the example."""

    def __init__(self, findings: list[Finding], color: bool) -> None:
        self.findings = findings
        self.first = findings[0]
        self.color = color
        self.gutter = " " * len(str(self.first.locations[0].line))

    def lines(self) -> Iterator[str]:
        yield self._heading()
        lead, *others = self.first.locations[:LOCATIONS_SHOWN]
        yield from self._annotated(lead)
        yield from self._listed([(other.label or "see", other) for other in others])
        if (left_out := len(self.first.locations) - LOCATIONS_SHOWN) > 0:
            yield self._note(f"and {plural(left_out, 'more place')}; `--format json` lists them all")
        texts = dict(notes(self.first))
        if self.first.witness is not UNSET:
            yield from self._witness()
        yield from self._repeats()
        if reason := texts.get("reason"):
            yield self._note(f"reason: {reason}")
        helps = list(dict.fromkeys(prose(finding.help) for finding in self.findings if finding.help))
        yield from (self._note(f"help: {text}") for text in helps[:FOLD_FROM])

    def _heading(self) -> str:
        first = self.first
        codes = ", ".join(dict.fromkeys(finding.code for finding in self.findings))
        text = statement(first)
        if len(self.findings) > 1:
            text = f"{printable(first.mistake_kind)} ({plural(len(self.findings), 'finding')})"
            text = f"{printable(first.rule)}: {text}" if first.rule else text
        kind = paint(f"{first.severity}[{codes}]", first.severity, self.color)
        return f"{kind} {paint(clip(text, MESSAGE_LENGTH), 'strong', self.color)}"

    def _annotated(self, location: Location) -> Iterator[str]:
        yield f"{self.gutter}{self._frame('-->')} {place(location)}"
        label = clip(printable(location.label), LABEL_LENGTH)
        if not location.source.strip():
            if label:
                yield self._note(label)
            return
        shown = excerpt(location)
        margin = f"{self.gutter} {self._frame('|')}"
        marks = paint(f"{'^' * shown.width} {label}".rstrip(), self.first.severity, self.color)
        yield margin
        yield f"{self._frame(f'{location.line} |')} {shown.text}"
        yield f"{margin} {' ' * shown.indent}{marks}"

    def _witness(self) -> Iterator[str]:
        from contractlint.reports.witnesses import witness_excerpt  # Findings about imports have none.

        shown, label = witness_excerpt(self.first.witness, self.first.field)
        yield self._note(f"{_WITNESS}{shown.text}")
        if shown.width:
            marks = paint(f"{'^' * shown.width} {label}".rstrip(), self.first.severity, self.color)
            yield f"{self.gutter}   {' ' * (len(_WITNESS) + shown.indent)}{marks}"

    def _repeats(self) -> Iterator[str]:
        rest = self.findings[1:]
        shown = rest[:FOLDED_SHOWN]
        yield from self._listed(
            [(f"also {other.field or other.message}", other.locations[0]) for other in shown]
        )
        if len(rest) > len(shown):
            yield self._note(f"and {len(rest) - len(shown)} more; `--format concise` lists them all")

    def _listed(self, rows: list[tuple[str, Location]]) -> Iterator[str]:
        labels = [clip(printable(label), LABEL_LENGTH) for label, _ in rows]
        width = min(max(map(cells, labels), default=0), _ALIGNED_LENGTH)
        for label, (_, location) in zip(labels, rows, strict=True):
            yield self._note(f"{label}{' ' * (width - cells(label))}  {place(location)}")

    def _note(self, text: str) -> str:
        return f"{self.gutter} {self._frame('=')} {text}"

    def _frame(self, text: str) -> str:
        return paint(text, "frame", self.color)


def paint(text: str, style: str, color: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color else text
