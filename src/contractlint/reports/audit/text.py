"""A ranked summary that fits a screen or two."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.audit.results import Audit
from contractlint.core.findings import Finding
from contractlint.reports import Target
from contractlint.reports.plain import clip, notes, place, plural, printable, statement
from contractlint.reports.text import paint, render_findings

SHOWN_DRIFT = 10
SHOWN_CYCLES = 5
_SHOWN_SIDES = 4
_LINE_LENGTH = 200


def render(audit: Audit, target: Target, *, everything: bool) -> str:
    findings = audit.report(everything=everything).findings
    cycles = [finding for finding in findings if finding.code == "import-cycle"]
    drift = [finding for finding in findings if finding.code != "import-cycle"]
    if everything:
        why = {group.name: f"compared because {group.why}" for group in audit.groups}
        explained = [replace(finding, reason=why.get(finding.rule, "")) for finding in findings]
        body = render_findings(explained, color=target.color)
    else:
        body = "".join(f"{line}\n" for line in (*_drift(drift, target.color), *_cycles(cycles, target.color)))
    return body + "".join(f"{line}\n" for line in _closing(audit, target.color, everything=everything))


def _drift(findings: list[Finding], color: bool) -> Iterator[str]:
    for rank, finding in enumerate(findings[:SHOWN_DRIFT], 1):
        heading = paint(clip(statement(finding), _LINE_LENGTH), "strong", color)
        yield f"{rank:>2}. {paint(finding.code, 'error', color)} {heading}"
        sides = [location for location in finding.locations if not location.label.startswith("also ")]
        for location in sides[:_SHOWN_SIDES]:
            yield f"    {paint(place(location), 'frame', color)}  {clip(printable(location.label), 80)}"
        if len(sides) > _SHOWN_SIDES:
            yield f"    and {plural(len(sides) - _SHOWN_SIDES, 'more declaration')}"
        if witness := dict(notes(finding)).get("witness"):
            yield f"    witness: {clip(witness, 100)}"
        yield ""
    if len(findings) > SHOWN_DRIFT:
        yield from (f"… and {plural(len(findings) - SHOWN_DRIFT, 'more disagreement')}", "")


def _cycles(findings: list[Finding], color: bool) -> Iterator[str]:
    for finding in findings[:SHOWN_CYCLES]:
        yield f"{paint(finding.code, 'error', color)} {clip(printable(finding.message), _LINE_LENGTH)}"
        yield f"    {paint(place(finding.locations[0]), 'frame', color)}"
    if len(findings) > SHOWN_CYCLES:
        yield f"… and {plural(len(findings) - SHOWN_CYCLES, 'more cycle')}"
    if findings:
        yield ""


def _closing(audit: Audit, color: bool, *, everything: bool) -> Iterator[str]:
    counts = audit.summary
    yield paint(headline(audit), "error" if audit.report().failed else "clean", color)
    yield coverage(audit)
    if not counts["groups"]:
        yield "No two declarations seem to state one contract, so none were compared; a config can name them."
    if not everything:
        doubtful = sum(group.doubtful for group in audit.groups)
        more = (
            f"{plural(doubtful, 'doubtful difference')} too" if doubtful else "compares less likely pairs too"
        )
        yield f"`--all` shows each in full, and {more}."
        yield "`--format html --output audit.html` writes a page, and `contractlint init` makes this a gate."


def headline(audit: Audit) -> str:
    confident = audit.report().findings
    cycles = sum(finding.code == "import-cycle" for finding in confident)
    drift = f"{plural(len(confident) - cycles, 'disagreement')} in {plural(len(audit.groups), 'contract')}"
    return f"{drift}, and {plural(cycles, 'import cycle') if cycles else 'no import cycles'}."


def coverage(audit: Audit) -> str:
    counts = audit.summary
    return (
        f"Read {plural(counts['declarations'], 'declaration')} and {plural(counts['imports'], 'import')} "
        f"in {plural(counts['files'], 'file')}; {plural(counts['unreadable'], 'part')} could not be read. "
        f"Left out {plural(counts['left_out'], 'test, example or vendored file')}."
    )
