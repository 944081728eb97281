"""SARIF 2.1.0, as GitHub code scanning and most editors read it."""

import re
from typing import Any
from urllib.parse import quote

from msgspec import UNSET

from contractlint.core.findings import Code, Finding, Location, Report
from contractlint.core.version import VERSION
from contractlint.explain.pages import read_page
from contractlint.reports import Target
from contractlint.reports.plain import json_document, notes, printable, prose, statement

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(report: Report, target: Target) -> str:
    codes = sorted({finding.code for finding in report.findings})
    run = {
        "tool": {"driver": {"name": "contractlint", "version": VERSION, "rules": list(map(_rule, codes))}},
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(target.from_repository(finding), codes.index(finding.code)) for finding in report.findings
        ],
        "properties": {"summary": report.summary},
    }
    return json_document({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: Code) -> dict[str, Any]:
    page = read_page(code)
    advice = _literal(prose(page.advice))
    return {
        "id": code,
        "shortDescription": {"text": _literal(page.summary)},
        "fullDescription": {"text": _literal(prose(page.meaning))},
        "help": {"text": advice, "markdown": advice},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    first, *others = finding.locations
    # Viewers show a related location only where the message links to it.
    links = [f"[{_link_text(side.label or side.path)}]({number})" for number, side in enumerate(others, 1)]
    note_lines = [f"{name}: {text}" for name, text in notes(finding)]
    lines = [_unlinked(statement(finding)), *links, *map(_unlinked, note_lines)]
    witness = {} if finding.witness is UNSET else {"witness": finding.witness}
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": _literal("\n".join(lines))},
        "locations": [_location(first)],
        "relatedLocations": [{"id": number, **_location(side)} for number, side in enumerate(others, 1)],
        "partialFingerprints": {"contractlint/v1": finding.id},
        "properties": {"rule": finding.rule, **witness},
    }


def _location(location: Location) -> dict[str, Any]:
    uri = quote(location.path, errors="surrogateescape")
    end = location.column + location.width
    physical = {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": location.line, "startColumn": location.column, "endColumn": end},
    }
    label = {"message": {"text": _literal(_unlinked(printable(location.label)))}} if location.label else {}
    return {"physicalLocation": physical, **label}


def _literal(text: str) -> str:
    """A single brace would start a placeholder (SARIF 3.11.5)."""
    return text.replace("{", "{{").replace("}", "}}")


def _link_text(text: str) -> str:
    return re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))


def _unlinked(text: str) -> str:
    """Checked text must not become an embedded link (SARIF 3.11.6)."""
    return text.replace("](", "] (")
