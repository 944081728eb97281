"""Wording that the formats share. Text from checked files is made harmless here."""

from collections import Counter
from typing import Any

from msgspec import UNSET

from contractlint.core.findings import Finding, Location, Report

WITNESS_LENGTH = 240
_COUNTED = ("rules", "declarations", "imports", "files")
_CALL_COUNTS = ("endpoints", "calls", "linked_calls", "typed_calls")


def printable(text: str) -> str:
    """One line, in which control, direction and other invisible characters are spelled as escapes."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return escape_ci_commands(text)


def escape_ci_commands(text: str) -> str:
    """Breaks up `##[name]` and `##vso[name]`, which CI runners obey anywhere in a log."""
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")


def prose(text: str) -> str:
    """Text that its writer may have wrapped, such as a rule's reason, as one printable line."""
    return printable(" ".join(text.split()))


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def place(location: Location) -> str:
    path = printable(location.path)
    # GitHub obeys a log line that starts with `::`.
    prefix = "./" if path.lstrip().startswith(":") else ""
    return f"{prefix}{path}:{location.line}:{location.column}"


def statement(finding: Finding) -> str:
    """The message, after the rule that gave it."""
    return printable(f"{finding.rule}: {finding.message}" if finding.rule else finding.message)


def notes(finding: Finding) -> list[tuple[str, str]]:
    """What follows the locations: witness, reason and help, each with its name."""
    witness = ""
    if finding.witness is not UNSET:
        import json

        witness = json.dumps(finding.witness, ensure_ascii=False)
    texts = {
        "witness": clip(printable(witness), WITNESS_LENGTH),
        "reason": prose(finding.reason),
        "help": prose(finding.help),
    }
    return [(name, text) for name, text in texts.items() if text]


def details(finding: Finding) -> list[str]:
    """Every location and note as a line, for formats that have one block of text for a finding."""
    sides = [f"{place(location)}  {printable(location.label)}".rstrip() for location in finding.locations]
    return [*sides, *(f"{name}: {text}" for name, text in notes(finding))]


def summary_line(report: Report) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    found = " and ".join(plural(count, severity) for severity, count in sorted(severities.items()))
    counts = {name: count for name, count in report.summary.items() if count}
    checked = ", ".join(plural(counts.pop(name), name[:-1]) for name in _COUNTED if name in counts)
    if "calls" in report.summary:
        checked = ", ".join(filter(None, (checked, _calls(report.summary))))
        counts = {name: count for name, count in counts.items() if name not in _CALL_COUNTS}
    elif "endpoints" in counts:
        checked = plural(counts.pop("endpoints"), "endpoint")
    others = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in sorted(counts.items()))
    aside = f" ({others})" if others else ""
    return f"{found or 'No findings'}. Checked {checked or 'nothing'}{aside}."


def _calls(summary: dict[str, int]) -> str:
    endpoints, calls, linked, typed = (summary.get(name, 0) for name in _CALL_COUNTS)
    return (
        f"{plural(endpoints, 'endpoint')}, {plural(calls, 'call')}"
        f" ({linked:,} linked, {typed:,} with shapes on both ends)"
    )


def json_document(value: Any) -> str:
    """Strict JSON in ASCII, so that it is safe on a terminal. A number that JSON lacks becomes its name."""
    import json

    try:
        return escape_ci_commands(json.dumps(value, indent=2, allow_nan=False)) + "\n"
    except ValueError:
        return json_document(json.loads(json.dumps(value), parse_constant=str))
