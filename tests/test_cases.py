"""Runs every Markdown case under `tests/cases`."""

import pytest

from contractlint.explain.examples import parse_examples
from tests.support import REPOSITORY, assert_findings, findings_of

FOLDER = REPOSITORY / "tests" / "cases"
CASES = [
    pytest.param(example, id=f"{path.relative_to(FOLDER).with_suffix('').as_posix()}: {example.title}")
    for path in sorted(FOLDER.rglob("*.md"))
    for example in parse_examples(path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("example", CASES)
def test_case(example, tmp_path):
    assert example.findings is not None, "a case needs a `findings` block"
    findings = findings_of(tmp_path, example.files)
    assert_findings(findings, example.findings)
    assert len({finding.id for finding in findings}) == len(findings), "two findings share an id"
