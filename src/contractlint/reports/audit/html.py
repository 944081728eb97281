"""One page that needs nothing else: each contract as a table, its findings, and the package graph."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template

from contractlint.audit.results import Audit, Group
from contractlint.core.findings import Finding, Location
from contractlint.reports import Target
from contractlint.reports.audit.picture import package_picture
from contractlint.reports.audit.text import coverage, headline
from contractlint.reports.excerpts import excerpt_parts
from contractlint.reports.plain import notes, place, printable

_OPEN_GROUPS = 8
_ROWS_IN_VIEW = 12
_PARTS = ("html", "css", "js")


def render(audit: Audit, target: Target, *, everything: bool) -> str:
    findings = audit.report(everything=everything).findings
    by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    rank = {rule: index for index, rule in enumerate(by_rule)}
    groups = sorted(audit.groups, key=lambda group: rank.get(group.name, len(rank)))
    cycles = [finding for finding in findings if finding.code == "import-cycle"]
    page, style, script = ((files(__package__) / f"page.{kind}").read_text("utf-8") for kind in _PARTS)
    return Template(page).substitute(
        title=_text(os.path.basename(os.path.realpath(target.root or "."))),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        headline=headline(audit),
        coverage=coverage(audit),
        shows_all="" if any(group.name in rank for group in groups) else " checked",
        contracts="".join(
            _group(group, by_rule.get(group.name, []), is_open=index < _OPEN_GROUPS)
            for index, group in enumerate(groups)
        ),
        picture=package_picture(audit.package_arcs),
        cycles="".join(f'<div class="card entry">{_finding(each)}</div>' for each in cycles)
        or "<p>No import cycles.</p>",
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _group(group: Group, findings: list[Finding], *, is_open: bool) -> str:
    codes = dict.fromkeys((finding.code, finding.severity) for finding in findings)
    badges = "".join(f'<span class="badge {severity}">{code}</span>' for code, severity in codes)
    quiet = f"<span class=badge>{_without_an_entry(group)}</span>"
    state = '"' + " open" * is_open if findings else ' agrees"'
    return (
        f'<details class="card entry contract{state}>'
        f"<summary><b>{_text(group.name)}</b>{badges or quiet}"
        f'<span class="aside">{_text(" · ".join(group.notations))}</span></summary>'
        f'<p class="aside">Compared because {_text(group.why)}.</p>'
        f'<div class="scroll"><table>{"".join(_table(group, findings))}</table></div>'
        f"{''.join(map(_finding, findings))}</details>\n"
    )


def _without_an_entry(group: Group) -> str:
    if group.is_drifting:
        return "drift listed under another contract"
    return f"{group.doubtful} doubtful" if group.doubtful else "no drift"


def _table(group: Group, findings: list[Finding]) -> Iterator[str]:
    yield "<tr><th></th>"
    for location, notation in zip(group.places, group.notations, strict=True):
        where = f"{notation} · {location.path}:{location.line}"
        yield f'<th scope="col">{_text(location.label)}<small>{_text(where)}</small></th>'
    yield "</tr>"
    blamed: dict[str, set[str]] = {}
    for finding in findings:
        field = re.split(r"[.\[]", re.sub(r"^(\[.*?\])*\.?", "", finding.field or ""))[0]
        label = finding.locations[0].label
        blamed.setdefault(field, set()).update(
            p.label for p in group.places if label.startswith(f"{p.label} ")
        )
    messages = "\n".join(finding.message for finding in findings)
    marked = {
        r.name for r in group.rows if r.name in blamed or (r.name.startswith('"') and r.name in messages)
    }
    # A long table scrolls, so what differs comes first.
    for row in sorted(group.rows, key=lambda row: row.name not in marked and len(group.rows) > _ROWS_IN_VIEW):
        is_value, is_marked = row.name.startswith('"'), row.name in marked
        yield f'<tr{" class=drift" * is_marked}><th scope="row">{_text(row.name)}</th>'
        for location, cell in zip(group.places, row.cells, strict=True):
            is_blamed = is_marked and (cell is None if is_value else location.label in blamed[row.name])
            yield f"<td{' class=blamed' * is_blamed}>{'—' if cell is None else _text(cell)}</td>"
        yield "</tr>"


def _finding(finding: Finding) -> str:
    said = dict(notes(finding))
    badge = f'<span class="badge {finding.severity}">{finding.code}</span>'
    places = "".join(map(_location, finding.locations))
    witness = f"<p>Witness: <code>{escape(said['witness'])}</code></p>" if "witness" in said else ""
    advice = f'<p class="aside">{escape(said.get("help", ""))}</p>'
    return f"<section><p>{badge}{_text(finding.message)}</p>{places}{witness}{advice}</section>"


def _location(location: Location) -> str:
    before, marked, after = map(escape, excerpt_parts(location))
    return (
        f"<figure><figcaption>{escape(place(location))} <i>{_text(location.label)}</i></figcaption>"
        f"<pre>{before.lstrip()}<mark>{marked}</mark>{after}</pre></figure>"
    )
