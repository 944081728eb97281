"""What Markdown cases cannot spell: bytes, usage errors and runaway expressions."""

import json
import random

import pytest

from contractlint.core import expressions
from contractlint.core.errors import UsageError
from tests.support import assert_findings, findings_of

RUNAWAY = r"^(a|a)+\1$"


def config(**options):
    lines = "".join(f"    {key.rstrip('_')}: {json.dumps(value)}\n" for key, value in options.items())
    return {"contractlint.yaml": f"patterns:\n  p:\n{lines}"}


def match_config(expression):
    declaration = f"- at: a.txt\n        match: {json.dumps(expression)}"
    text = f"contracts:\n  c:\n    expect: {{enum: [a]}}\n    declarations:\n      {declaration}\n"
    return {"contractlint.yaml": text}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (config(reason="r", forbid="a("), r"yaml:4:.*not a valid regular expression: missing \)"),
        (config(require="((a{999}){999}){999}"), "yaml:3:.*repeats or nests too much"),
        (config(require="(check)?"), "yaml:3:.*tells nothing"),
        (config(from_="**"), "yaml:2:.*needs `forbid` or `require`"),
        (match_config("[a"), "yaml:6:.*not a valid regular expression"),
    ],
)
def test_a_bad_expression_is_a_usage_error_at_its_line(tmp_path, files, said):
    with pytest.raises(UsageError, match=said):
        findings_of(tmp_path, files | {"a.txt": "a"})


@pytest.mark.parametrize("files", [config(forbid=RUNAWAY), match_config(RUNAWAY)])
def test_a_runaway_expression_is_refused_once(tmp_path, monkeypatch, files):
    monkeypatch.setattr(expressions, "SECONDS_PER_SEARCH", 0.05)
    findings = findings_of(tmp_path, files | dict.fromkeys(("a.txt", "b.txt"), "a" * 60 + "!"))
    assert_findings(findings, ["unreadable contractlint.yaml 'runs away on a.txt'"])


def test_binary_files_are_passed_over_but_undecodable_text_is_not(tmp_path):
    files = {
        "logo.png": b"\x89PNG\r\n\0\0\xff legacy",
        "latin.ts": b"ok\ncaf\xe9\n",
        "wide.txt": "legacy".encode("utf-16"),
        "wide.sql": "legacy".encode("utf-16-le"),
        "windows.py": b"\xef\xbb\xbf# legacy\r\nlegacy\r\n",
    }
    expected = ["unreadable latin.ts:2", "unreadable wide.txt:1", "unreadable wide.sql:1"]
    assert_findings(
        findings_of(tmp_path, config(forbid="legacy$") | files), [*expected, "forbidden-code windows.py:2"]
    )


def test_a_glob_of_binary_files_checks_nothing(tmp_path):
    findings = findings_of(tmp_path, config(from_="*.png", forbid="a") | {"logo.png": b"\0"})
    assert_findings(findings, ["unresolved contractlint.yaml:3 'no text file'"])


def test_the_baseline_is_not_searched(tmp_path):
    baseline = '{"version": 1, "findings": []}'
    files = config(forbid="findings") | {"contractlint-baseline.json": baseline, "a.txt": "findings"}
    assert_findings(findings_of(tmp_path, files), ["forbidden-code a.txt:1"])


def test_a_suppression_in_a_file_without_matches_is_stale(tmp_path):
    files = config(forbid="legacy") | {"a.py": "modern()  # contractlint: ignore[forbidden-code] For now."}
    assert_findings(findings_of(tmp_path, files), ["stale-exception a.py:1"])


def test_no_text_with_a_match_is_passed_over():
    chance = random.Random(1)
    parts = [
        *"aabbcA# ()||?*+.^$]}",
        "(?:",
        "(?!",
        "(?<=",
        "(?i)",
        "[ab]",
        "[]|]",
        "{0,2}",
        "{}",
        r"\(",
        r"\s",
    ]
    parts += [r"\x61", "[[:alpha:]]", "{e<=1}", r"\b"]
    passed_over = 0
    for _ in range(4000):
        try:
            expression = expressions.compile_expression("".join(chance.choices(parts, k=5)), None)
        except UsageError:
            continue
        for _ in range(20):
            text = "".join(chance.choices("abcAB (]|#", k=chance.randrange(6)))
            is_plain_miss = not expression.search(text) and not expressions.heeds_spaces(expression)
            if is_plain_miss or not expressions.may_match(expression, text):
                passed_over += 1
                assert not expression.search(text) and not expression.search(text.replace("#", " "))
    assert passed_over > 1000


def test_many_files_give_the_same_findings_as_few(tmp_path):
    files = {f"f{n}.ts": "// run(x)\n" + "run(/* why */ x)" * (n % 40 == 0) for n in range(120)}
    expected = [f"forbidden-code f{n}.ts:2" for n in (0, 40, 80)]
    assert_findings(findings_of(tmp_path, config(forbid=r"run\(\s*x") | files), expected)
