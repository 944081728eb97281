"""One page that needs nothing else: the findings, the endpoints, the contracts and the package graph.

This module works out what to show. The markup is in the templates beside it, which escape what they print.
"""

import base64
import hashlib
import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import UNSET, Struct

from contractlint.audit.results import Audit, Group
from contractlint.core.findings import Finding
from contractlint.project.checkout import Project
from contractlint.reports import Target
from contractlint.reports.audit.picture import package_picture
from contractlint.reports.audit.tables import rows_of
from contractlint.reports.audit.text import coverage, headline
from contractlint.reports.excerpts import cells, excerpt_parts
from contractlint.reports.plain import place, plural, printable
from contractlint.reports.witnesses import witness_excerpt


class _TableRow(Struct):
    """A field or a value, as each declaration of a contract states it."""

    name: str
    has_drift: bool
    cells: list[tuple[str | None, bool]]
    """The text of each cell, and whether that declaration is the one to mend."""


def render(audit: Audit, target: Target, *, everything: bool) -> str:
    findings = audit.report(everything=everything).findings
    groups = {group.name: group for group in audit.groups}
    by_rule: dict[str, list[Finding]] = {}
    for finding in audit.findings:
        if everything or finding.severity == "error":
            by_rule.setdefault(finding.rule, []).append(finding)
    project = Project(target.root or ".")
    rows = {name: _rows(project, group, by_rule.get(name, [])) for name, group in groups.items()}
    style, script = ((files(__package__) / name).read_text("utf-8") for name in ("page.css", "page.js"))
    page = _templates().get_template("page.html")
    return page.render(
        title=os.path.basename(os.path.realpath(target.root or ".")),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        headline=headline(audit),
        coverage=" ".join(coverage(audit)),
        has_compared=audit.has_compared,
        drift=[
            (finding, groups.get(finding.rule), rows.get(finding.rule))
            for finding in findings
            if finding.code != "import-cycle"
        ],
        routes=sorted(audit.routes, key=lambda route: route.name.split(" ", 1)[::-1]),
        contracts=[
            (group, rows[group.name]) for group in sorted(audit.groups, key=lambda one: not one.reported)
        ],
        picture=package_picture(audit.package_arcs),
        has_imports=bool(audit.package_arcs),
        cycles=[finding for finding in findings if finding.code == "import-cycle"],
    )


def status(group: Group) -> str:
    return "drift" if group.reported else f"{group.doubtful} doubtful" if group.doubtful else "no drift"


def witness_parts(finding: Finding) -> Iterator[tuple[str, str, str, str]]:
    """If there is a witness: what comes before its marked part, that part, what follows, and a label."""
    if finding.witness is not UNSET:
        shown, label = witness_excerpt(finding.witness, finding.field)
        widths = [cells(shown.text[:length]) for length in range(len(shown.text) + 1)]
        start, end = (bisect_left(widths, width) for width in (shown.indent, shown.indent + shown.width))
        yield shown.text[:start], shown.text[start:end], shown.text[end:], label.replace("`", "")


def _rows(project: Project, group: Group, findings: list[Finding]) -> list[_TableRow]:
    blamed = _blamed_labels(group, findings)
    values = {member.name for finding in findings if not finding.field for member in finding.drifted}
    rows = []
    for row in rows_of(project, group):
        marks = [
            cell is None if row.name in values else place.label in blamed.get(row.name, ())
            for place, cell in zip(group.places, row.cells, strict=True)
        ]
        has_drift = row.name in blamed or row.name in values
        rows.append(_TableRow(row.name, has_drift, list(zip(row.cells, marks, strict=True))))
    return rows


def _blamed_labels(group: Group, findings: list[Finding]) -> dict[str, set[str]]:
    """For each top-level field that has a finding, the labels of the declarations to mend."""
    blamed: dict[str, set[str]] = {}
    for finding in findings:
        field = re.split(r"[.\[]", re.sub(r"^(\[.*?\])*\.?", "", finding.field or ""))[0]
        label = finding.locations[0].label
        blamed.setdefault(field, set()).update(
            side.label for side in group.places if label.startswith(f"{side.label} ")
        )
    return blamed


def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    helpers = (excerpt_parts, place, plural, round, status, witness_parts)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    return environment


def _visible(value: object) -> object:
    """Spells out invisible characters in text. Markup is a subclass of `str`, and is left as it is."""
    return printable(value) if type(value) is str else value
