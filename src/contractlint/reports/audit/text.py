"""A ranked summary that fits a screen or two."""

from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import replace

from contractlint.audit.results import Audit
from contractlint.core.findings import Finding
from contractlint.reports import Target
from contractlint.reports.plain import clip, place, plural, printable, statement
from contractlint.reports.text import paint, render_findings
from contractlint.reports.witnesses import witness_excerpt

SHOWN_DRIFT = 10
SHOWN_CYCLES = 5
_SHOWN_SIDES = 4
_LINE_LENGTH = 300
_WITNESS = "    witness: "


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
        sides = [location for location in finding.locations if not location.label.startswith("also")]
        for location in sides[:_SHOWN_SIDES]:
            yield f"    {paint(place(location), 'frame', color)}  {clip(printable(location.label), 80)}"
        if len(sides) > _SHOWN_SIDES:
            yield f"    and {plural(len(sides) - _SHOWN_SIDES, 'more declaration')}"
        if finding.witness is not UNSET:
            shown, label = witness_excerpt(finding.witness, finding.field)
            yield f"{_WITNESS}{shown.text}"
            if shown.width:
                marks = paint(f"{'^' * shown.width} {label}".rstrip(), "error", color)
                yield " " * (len(_WITNESS) + shown.indent) + marks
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
    style = "error" if audit.report().failed else "clean" if audit.has_compared else "warning"
    yield paint(headline(audit), style, color)
    yield from coverage(audit)
    if not everything and "already_there" not in audit.summary:
        yield "`--all` shows each in full, and doubtful differences too."
        yield "`--format html --output audit.html` writes a page, and `contractlint init` makes this a gate."


def headline(audit: Audit) -> str:
    confident = audit.report().findings
    cycles = sum(finding.code == "import-cycle" for finding in confident)
    new = "new " * ("already_there" in audit.summary)
    ending = plural(cycles, f"{new}import cycle") if cycles else f"no {new}import cycles"
    if not audit.has_compared and cycles == len(confident):
        return (
            f"Drift was NOT checked: no call was linked, and nothing ties two declarations. Found {ending}."
        )
    compared = {
        "linked call": audit.summary.get("linked_calls", 0),
        "documented operation": audit.summary.get("operations", 0),
        "SQL statement": audit.summary.get("checked_queries", 0),
        "contract": len(audit.groups) + len(audit.contracts),
    }
    among = _listed([plural(count, noun) for noun, count in compared.items() if count])
    old = audit.summary.get("already_there")
    count = plural(len(confident) - cycles, f"{new}disagreement")
    earlier = (
        f" {plural(old, 'finding')} from before the change {'is' if old == 1 else 'are'} not shown."
        if old
        else ""
    )
    return f"{count}{f' in {among}' if among else ''}, and {ending}.{earlier}"


def coverage(audit: Audit) -> Iterator[str]:
    counts = audit.summary
    left_out = plural(counts["left_out"], "test, example, migration or vendored file")
    yield (
        f"Found {plural(counts['declarations'], 'declaration')} and {plural(counts['imports'], 'import')} "
        f"in {plural(counts['files'], 'file')}.{f' Left out {left_out}.' if counts['left_out'] else ''}"
    )
    if uncalled := sum(not route.callers for route in audit.routes):
        # Calls that were not recognised as calls show nowhere else.
        yield f"No call was found for {uncalled:,} of {plural(len(audit.routes), 'endpoint')}."
    missed = {f"{language} file": count for language, count in audit.not_read.items()}
    parts = [plural(count, noun) for noun, count in missed.items()]
    if unreadable := counts["unreadable"]:
        parts.append(f"{plural(unreadable, 'part')} of declarations")
    if in_calls := counts.get("unread_in_calls"):
        parts.append(f"{plural(in_calls, 'part')} of requests and responses")
    if queries := counts.get("queries", 0) - counts.get("checked_queries", 0):
        parts.append(plural(queries, "SQL statement"))
    if unlinked := counts.get("calls", 0) - counts.get("linked_calls", 0):
        parts.append(f"{plural(unlinked, 'call')} with no link (`contractlint endpoints` says why)")
    if parts:
        yield f"Not read: {_listed(parts)}."
    yield from map(printable, audit.unread_lines())


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
