"""One page that needs nothing else: each contract as a table, its findings, and the package graph.

This module works out what to show. The markup is in the templates beside it, which escape what they print.
"""

import base64
import hashlib
import os
import re
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import Struct

from contractlint.audit.results import Audit, Group
from contractlint.core.findings import Finding
from contractlint.reports import Target
from contractlint.reports.audit.picture import package_picture
from contractlint.reports.audit.text import coverage, headline
from contractlint.reports.excerpts import excerpt_parts
from contractlint.reports.plain import notes, place, plural, printable

_OPEN_CONTRACTS = 8
_ROWS_IN_VIEW = 12


class _TableRow(Struct):
    """A field or a value, as each declaration of a contract states it."""

    name: str
    has_drift: bool
    cells: list[tuple[str | None, bool]]
    """The text of each cell, and whether that declaration is the one to mend."""


class _ContractCard(Struct):
    group: Group
    findings: list[Finding]
    is_open: bool

    @property
    def badges(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((finding.code, finding.severity) for finding in self.findings))

    @property
    def status(self) -> str:
        """What stands in place of the badges where no finding is listed."""
        if self.group.reported:
            return "drift listed under another contract"
        return f"{self.group.doubtful} doubtful" if self.group.doubtful else "no drift"

    @property
    def rows(self) -> list[_TableRow]:
        blamed = self._blamed_labels()
        messages = "\n".join(finding.message for finding in self.findings)
        rows = []
        for row in self.group.rows:
            is_value = row.name.startswith('"')
            has_drift = row.name in blamed or (is_value and row.name in messages)
            cells = [
                (cell, has_drift and (cell is None if is_value else location.label in blamed[row.name]))
                for location, cell in zip(self.group.places, row.cells, strict=True)
            ]
            rows.append(_TableRow(row.name, has_drift, cells))
        # A long table scrolls, so what differs comes first.
        return sorted(rows, key=lambda row: not row.has_drift) if len(rows) > _ROWS_IN_VIEW else rows

    def _blamed_labels(self) -> dict[str, set[str]]:
        """For each top-level field that has a finding, the labels of the declarations to mend."""
        blamed: dict[str, set[str]] = {}
        for finding in self.findings:
            field = re.split(r"[.\[]", re.sub(r"^(\[.*?\])*\.?", "", finding.field or ""))[0]
            label = finding.locations[0].label
            blamed.setdefault(field, set()).update(
                side.label for side in self.group.places if label.startswith(f"{side.label} ")
            )
        return blamed


def render(audit: Audit, target: Target, *, everything: bool) -> str:
    findings = audit.report(everything=everything).findings
    contracts = _contract_cards(audit.groups, findings)
    style, script = ((files(__package__) / name).read_text("utf-8") for name in ("page.css", "page.js"))
    page = _templates().get_template("page.html")
    return page.render(
        title=os.path.basename(os.path.realpath(target.root or ".")),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        headline=headline(audit),
        coverage=" ".join(coverage(audit)),
        shows_all=not any(contract.findings for contract in contracts),
        contracts=contracts,
        picture=package_picture(audit.package_arcs),
        has_imports=bool(audit.package_arcs),
        cycles=[finding for finding in findings if finding.code == "import-cycle"],
    )


def _contract_cards(groups: list[Group], findings: list[Finding]) -> list[_ContractCard]:
    """In the order of their findings, and then those that have none."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    rank = {rule: index for index, rule in enumerate(by_rule)}
    ranked = sorted(groups, key=lambda group: rank.get(group.name, len(rank)))
    return [
        _ContractCard(group, by_rule.get(group.name, []), index < _OPEN_CONTRACTS and group.name in by_rule)
        for index, group in enumerate(ranked)
    ]


def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    helpers = (excerpt_parts, notes, place, plural, round)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    return environment


def _visible(value: object) -> object:
    """Spells out invisible characters in text. Markup is a subclass of `str`, and is left as it is."""
    return printable(value) if type(value) is str else value
