"""Suppression comments: where they count, and when they are stale."""

import pytest

from tests.gate.support import DRIFTED, contractlint, reported
from tests.support import write_files

IGNORE = "contractlint: ignore[forbidden-code] it is needed"
CONFIG = "patterns:\n  no-bad: {from: 'a.*', forbid: BAD}\n"
IMPORTS = {
    "contractlint.yaml": "boundaries:\n  no-node: {from: src/**, deny: ['node:*']}\ncycles:\n  none: {}\n",
    "src/a.ts": '// contractlint: ignore[forbidden-import] only at build time\nimport "node:fs";\n',
}


@pytest.fixture
def check(tmp_path):
    return lambda name, text: reported(write_files(tmp_path, {"contractlint.yaml": CONFIG, name: text}))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ts", f"BAD; // {IGNORE}\n"),
        ("a.ts", f"\ufeff\t// {IGNORE}\r\n\tBAD;\r\n"),
        ("a.ts", f"/* {IGNORE} */ BAD;"),
        ("a.ts", f"/**\n * Says more.\n * {IGNORE}\n */\nBAD;\n"),
        ("a.ts", f"// {IGNORE},\n// and the reason goes on\n// eslint-disable-next-line\nBAD;\n"),
        ("a.tsx", f"<p>\n  {{/* {IGNORE} */}}\n  BAD\n</p>;\n"),
        ("a.py", f"BAD  # noqa: E501  # {IGNORE}\n"),
        ("a.py", f"# {IGNORE}\n@decorated(1)\ndef BAD(): ...\n"),
        ("a.py", "BAD  # contractlint:ignore[forbidden-code]: 必要\n"),
        ("a.rs", f'// {IGNORE}\n#[serde(rename = "x")]\nBAD,\n'),
        ("a.go", f"BAD // {IGNORE}\n"),
        ("a.yaml", f"key: BAD # {IGNORE}\n"),
        ("a.toml", f'# {IGNORE}\nkey = "BAD"\n'),
        ("a.jsonc", f'// {IGNORE}\n"BAD"\n'),
        ("a.sql", f"-- {IGNORE}\nBAD;\n"),
        ("a.md", f"<!-- {IGNORE} -->\nBAD\n"),
    ],
)
def test_a_comment_on_or_above_the_line_suppresses(check, name, text):
    assert check(name, text) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ts", f'BAD("// {IGNORE}");\n'),
        ("a.py", f'BAD = "# {IGNORE}"\n'),
        ("a.py", f"BAD  # You may write `{IGNORE}` here.\n"),
    ],
)
def test_a_string_or_a_mention_is_no_suppression(check, name, text):
    assert check(name, text) == [f"forbidden-code {name}:1"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"good; // {IGNORE}\nBAD;\n", 2),
        (f"// {IGNORE}\n\nBAD;\n", 3),
        (f"// {IGNORE}\ngood;\nBAD;\n", 3),
        ("BAD; // contractlint: ignore[missing-code] another code\n", 1),
    ],
)
def test_a_comment_for_something_else_is_stale(check, text, line):
    assert check("a.ts", text) == [f"forbidden-code a.ts:{line}", "stale-exception a.ts:1"]


@pytest.mark.parametrize(
    ("comment", "said"),
    [
        ("// contractlint: ignore[forbidden-code]", "it gives no reason"),
        ("/* contractlint: ignore[forbidden-code] */", "it gives no reason"),
        ("// contractlint: ignore it is needed", "it names no code"),
        ("// contractlint: ignore[forbiden-code] why", "did you mean `forbidden-code`?"),
        ("// contractlint: ignore[stale-exception] why", "cannot be suppressed"),
    ],
)
def test_a_malformed_comment_hides_nothing(check, tmp_path, comment, said):
    assert check("a.ts", f"BAD; {comment}\n") == ["forbidden-code a.ts:1", "stale-exception a.ts:1"]
    assert said in contractlint(tmp_path, "check").out


def test_each_code_of_a_comment_must_be_used(check):
    assert check("a.ts", "BAD; // contractlint: ignore[forbidden-code, missing-code] why\n") == [
        "stale-exception a.ts:1"
    ]


def test_any_side_of_a_drift_will_do(tmp_path):
    comment = "// contractlint: ignore[value-drift(system)] on its way out\n"
    write_files(tmp_path, DRIFTED | {"api.ts": comment + DRIFTED["api.ts"]})
    assert reported(tmp_path) == []
    assert "suppressed: 1" in contractlint(tmp_path, "check").out


def test_the_comments_of_a_rule_that_does_not_run_are_not_stale(tmp_path):
    write_files(tmp_path, IMPORTS)
    assert reported(tmp_path) == reported(tmp_path, "--rule", "none") == []
    write_files(tmp_path, {"src/a.ts": IMPORTS["src/a.ts"].replace("node:fs", "react")})
    assert reported(tmp_path, "--rule", "none") == []
    assert reported(tmp_path, "--rule", "no-node") == ["stale-exception src/a.ts:1"]


@pytest.mark.parametrize("options", [(), ("--no-cache",)])
def test_a_stale_comment_is_found_in_any_scanned_file_with_or_without_the_cache(tmp_path, options):
    unused = {
        "src/b.ts": "export const b = 1;\n\n// contractlint: ignore[import-cycle] no import is near\n",
        "src/c.py": "# contractlint: ignore[forbidden-import] gone\n",
    }
    write_files(tmp_path, IMPORTS | unused)
    stale = ["stale-exception src/b.ts:3", "stale-exception src/c.py:1"]
    assert reported(tmp_path, *options) == reported(tmp_path, *options) == stale
    write_files(tmp_path, {"src/c.py": "c = 1\n"})
    assert reported(tmp_path, *options) == stale[:1]


def test_a_warm_run_sees_the_comments_of_a_contract(tmp_path):
    comment = (
        "// contractlint: ignore[type-drift] long gone\n// contractlint: ignore[value-drift(system)] known\n"
    )
    write_files(tmp_path, DRIFTED | {"api.ts": comment + DRIFTED["api.ts"]})
    assert reported(tmp_path) == reported(tmp_path) == ["stale-exception api.ts:1"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/a.ts", '// {}\nimport {{\n  readFile,\n}} from "node:fs";\nreadFile();\n'),
        ("src/a.py", "# {}\nfrom requests import (\n    get,\n)\n"),
    ],
)
def test_an_import_of_several_lines(tmp_path, name, text):
    config = "boundaries:\n  pure: {from: src/**, deny: ['node:*', requests]}\n"
    comment = "contractlint: ignore[forbidden-import] only at build time"
    assert reported(write_files(tmp_path, {"contractlint.yaml": config, name: text.format(comment)})) == []
