"""Builds small repositories and holds their findings to what a test expects."""

import json
import shlex
from pathlib import Path

from msgspec import UNSET

from contractlint.checking import check

REPOSITORY = Path(__file__).parent.parent


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def findings_of(root, files=None):
    return check(str(write_files(root, files or {})), cache=False).findings


def describe(finding):
    first = finding.locations[0]
    witness = "" if finding.witness is UNSET else json.dumps(finding.witness, ensure_ascii=False)
    labels = [location.label for location in finding.locations]
    head = f"{'warning ' * (finding.severity == 'warning')}{finding.code} {first.path}:{first.line}"
    return " | ".join([head, finding.message, finding.field or "", witness, *labels])


def fits(line, finding):
    words = shlex.split(line)
    severity = words.pop(0) if words[0] == "warning" else "error"
    code, place, *texts = words
    first = finding.locations[0]
    said = describe(finding).partition(" | ")[2]
    return (
        (severity, code) == (finding.severity, finding.code)
        and place in (first.path, f"{first.path}:{first.line}")
        and all(text in said for text in texts)
    )


def assert_findings(findings, expected):
    """Exactly these findings, in any order; `contractlint.explain.examples` gives the form of a line."""
    left = list(findings)
    missed = []
    for line in expected:
        found = next((finding for finding in left if fits(line, finding)), None)
        if found:
            left.remove(found)
        else:
            missed.append(line)
    report = [f"missed: {line}" for line in missed] + [f"unexpected: {describe(f)}" for f in left]
    assert not report, "\n".join(report)
