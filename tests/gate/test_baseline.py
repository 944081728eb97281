"""The baseline hides what it recorded, and nothing else."""

import itertools
import json
import os
import random
import signal
import sys

import pytest

from tests.gate.support import DRIFTED, ROLES, contractlint, reported
from tests.support import write_files

NAME = "contractlint-baseline.json"
PATTERNS = {
    "contractlint.yaml": "patterns:\n"
    "  no-print: {from: a.py, forbid: 'print[(]'}\n"
    "  no-eval: {from: b.py, forbid: 'eval[(]'}\n",
    "a.py": "print(1)\n",
    "b.py": "eval(x)\n",
}
CYCLE = {
    "contractlint.yaml": "cycles:\n  none: {level: file}\n",
    "a.ts": 'import "./b";\n',
    "b.ts": 'import "./a";\nimport "./c";\n',
    "c.ts": 'import "./b";\n',
}
VERSION_1 = """\
{
  "version": 1,
  "findings": [
    {
      "rule": "roles",
      "code": "value-drift",
      "subject": [
        ""
      ],
      "id": "ce97b0f0a2de9134",
      "facts": [
        "role.json refuses \\"system\\""
      ]
    }
  ]
}
"""


@pytest.fixture
def baselined(tmp_path):
    def baselined(files):
        assert contractlint(write_files(tmp_path, files), "baseline").status == 0
        assert reported(tmp_path) == []
        return tmp_path

    return baselined


def codes(folder, *options):
    return [line.split()[0] for line in reported(folder, *options)]


def entries(folder):
    return json.loads((folder / NAME).read_text(encoding="utf-8"))["findings"]


def test_a_baseline_is_read_with_a_byte_order_mark_and_windows_line_ends(tmp_path):
    folder = write_files(tmp_path, DRIFTED | {NAME: "\ufeff" + VERSION_1.replace("\n", "\r\n")})
    assert reported(folder) == []


def test_what_is_hidden_is_counted_and_can_be_shown(baselined):
    folder = baselined(DRIFTED)
    assert "baselined: 1" in contractlint(folder, "check").out
    assert codes(folder, "--no-baseline") == ["value-drift"]


def test_an_entry_survives_moved_lines_and_another_order(baselined):
    folder = baselined(DRIFTED)
    write_files(folder, {"api.ts": '// moved\n\nexport type Role =\n  | "system"\n  | "tool"\n  | "user";\n'})
    assert reported(folder) == []


def test_one_more_value_fails_and_is_named(baselined):
    folder = baselined(DRIFTED)
    write_files(folder, {"api.ts": 'export type Role = "user" | "tool" | "system" | "admin";\n'})
    assert codes(folder) == ["value-drift"]
    news = contractlint(folder, "check").out.partition("New since the baseline")[2]
    assert "admin" in news
    assert "system" not in news.partition(". ")[0]
    contractlint(folder, "baseline", "--prune")
    assert codes(folder) == ["value-drift"]


def test_a_mended_entry_is_stale_until_it_is_pruned(baselined):
    folder = write_files(baselined(DRIFTED), ROLES)
    (stale,) = reported(folder)
    code, line = stale.split(f" {NAME}:")
    assert code == "stale-exception"
    assert '"id"' in (folder / NAME).read_text().splitlines()[int(line) - 1]
    assert contractlint(folder, "baseline", "--prune").status == 0
    assert reported(folder) == entries(folder) == []


def test_pruning_narrows_an_entry_that_is_mended_in_part(baselined):
    two = {"api.ts": 'export type Role = "user" | "tool" | "system" | "admin";\n'}
    folder = write_files(baselined(ROLES | two), DRIFTED)
    assert reported(folder) == []
    contractlint(folder, "baseline", "--prune")
    assert codes(write_files(folder, two)) == ["value-drift"]


def test_pruning_records_nothing_new(baselined):
    folder = write_files(baselined(PATTERNS), {"a.py": "print(1)\nprint(2)\n"})
    contractlint(folder, "baseline", "--prune")
    assert reported(folder) == ["forbidden-code a.py:2"]


def test_one_more_import_in_a_cycle_fails(baselined):
    folder = write_files(baselined(CYCLE), {"a.ts": 'import "./b";\nimport "./c";\n'})
    assert codes(folder) == ["import-cycle"]


def test_a_cycle_that_gains_a_member_is_not_stale_as_well(baselined):
    grown = {"c.ts": 'import "./b";\nimport "./d";\n', "d.ts": 'import "./c";\n'}
    assert codes(write_files(baselined(CYCLE), grown)) == ["import-cycle"]


def test_a_cycle_that_loses_a_member_needs_only_pruning(baselined):
    folder = write_files(baselined(CYCLE), {"c.ts": ""})
    assert codes(folder) == ["stale-exception"]
    contractlint(folder, "baseline", "--prune")
    assert codes(folder) == []
    assert codes(write_files(folder, CYCLE)) == ["import-cycle"]


def test_a_rule_that_does_not_run_keeps_its_entries(baselined):
    folder = write_files(baselined(PATTERNS), {"b.py": "x = 1\n"})
    assert reported(folder, "--rule", "no-print") == []
    assert codes(folder, "--rule", "no-eval") == ["stale-exception"]
    contractlint(folder, "baseline", "--rule", "no-print")
    assert [entry["rule"] for entry in entries(folder)] == ["no-eval", "no-print"]


def test_the_entries_of_a_deleted_rule_are_stale_but_not_for_a_second_config(baselined):
    one_rule = PATTERNS["contractlint.yaml"].partition("  no-eval")[0]
    folder = write_files(baselined(PATTERNS), {"other.yaml": one_rule})
    assert reported(folder, "--config", "other.yaml") == []
    assert codes(write_files(folder, {"contractlint.yaml": one_rule})) == ["stale-exception"]


def test_what_was_not_checked_is_neither_recorded_nor_pruned(baselined):
    folder = baselined(DRIFTED)
    before = entries(folder)
    (folder / "api.ts").unlink()
    assert codes(folder) == ["unresolved"]
    status, out, _ = contractlint(folder, "baseline")
    assert (status, "error[unresolved]" in out) == (1, True)
    contractlint(folder, "baseline", "--prune")
    assert entries(folder) == before
    assert codes(folder) == ["unresolved"]


def test_a_broken_import_can_be_recorded(baselined):
    folder = baselined({"contractlint.yaml": CYCLE["contractlint.yaml"], "a.ts": 'import "./gone";\n'})
    assert [entry["code"] for entry in entries(folder)] == ["unresolved"]


def test_a_stale_exception_is_never_recorded(tmp_path):
    write_files(tmp_path, PATTERNS | {"a.py": "x = 1  # contractlint: ignore[forbidden-code] gone\n"})
    assert contractlint(tmp_path, "baseline").status == 1
    assert reported(tmp_path) == ["stale-exception a.py:1"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n<<<<<<< HEAD\n"version": 1}', f"{NAME}:2:1: the baseline is damaged"),
        ("", "damaged"),
        ("[]", "damaged"),
        ("[" * 100_000, "damaged"),
        (b"\xff\xfe", "damaged"),
        ('{"version": 1, "findings": [{"id": 3}]}', "damaged"),
        ('{"version": 3, "entries": {}}', "has version 3, and this contractlint reads 2"),
    ],
    ids=["conflict", "empty", "list", "deep", "binary", "entry", "newer"],
)
@pytest.mark.parametrize("command", ["check", "baseline"])
def test_a_baseline_that_cannot_be_read_stops_the_run(tmp_path, command, text, said):
    before = (write_files(tmp_path, PATTERNS | {NAME: text}) / NAME).read_bytes()
    status, out, err = contractlint(tmp_path, command)
    assert (status, out) == (2, "")
    assert said in err
    assert (tmp_path / NAME).read_bytes() == before


def test_an_interrupted_write_leaves_the_old_file(baselined, monkeypatch):
    folder = write_files(baselined(PATTERNS), {"a.py": ""})
    before = (folder / NAME).read_bytes(), set(os.listdir(folder))

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert contractlint(folder, "baseline", "--no-cache").status == 130
    assert ((folder / NAME).read_bytes(), set(os.listdir(folder))) == before


def traced_baseline(folder, on_line):
    """Runs `baseline`, and calls `on_line` with the function's name before each line of the command's own."""

    def trace(frame, event, _):
        if not frame.f_code.co_filename.endswith(("baseline.py", "checking.py", "cache.py")):
            return None
        if event == "line":
            on_line(frame.f_code.co_name)
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        contractlint(folder, "baseline")
    finally:
        sys.settrace(earlier)


def kill_baseline(folder, moment):
    lines = itertools.count()
    if not (child := os.fork()):
        try:
            traced_baseline(folder, lambda _: next(lines) == moment and os.kill(os.getpid(), signal.SIGKILL))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_run_killed_at_any_moment_leaves_the_old_baseline_or_the_new(tmp_path):
    files = {"contractlint.yaml": "patterns:\n  no-bad: {forbid: BAD}\n", "a.py": "BAD\n"}
    contractlint(write_files(tmp_path / "old", files), "baseline", "--no-cache")
    old = (tmp_path / "old" / NAME).read_bytes()
    files |= {NAME: old, "b.py": "BAD\n"}
    functions = []
    traced_baseline(write_files(tmp_path / "new", files), functions.append)
    new = (tmp_path / "new" / NAME).read_bytes()
    writing = [moment for moment, name in enumerate(functions) if name == "write"]
    left = set()
    for moment in {*writing, *random.Random(1).sample(range(writing[0]), 10)}:
        folder = write_files(tmp_path / str(moment), files)
        kill_baseline(folder, moment)
        left.add(found := (folder / NAME).read_bytes())
        assert reported(folder) == {old: ["forbidden-code b.py:1"], new: []}[found]
        assert contractlint(folder, "baseline", "--no-cache").status == 0
        assert [path.read_bytes() for path in folder.glob(f"{NAME}*")] == [new]
    assert left == {old, new}


def test_a_pattern_does_not_find_itself_in_the_baseline(baselined):
    folder = baselined({"contractlint.yaml": "patterns:\n  no-bad: {forbid: BAD}\n", "a.py": "BAD\n"})
    assert len(entries(folder)) == 1


def test_an_accepted_fault_of_a_call_does_not_hide_another_at_the_same_endpoint(tmp_path):
    server = (
        "from fastapi import FastAPI\napp = FastAPI()\n"
        '@app.get("/pets")\ndef pets(%s: int, kind: str = ""): ...\n'
    )
    files = {
        "contractlint.yaml": "calls: {c: {}}",
        "api.py": server % "page",
        "web.ts": 'fetch("/pets?page=1&kind=cat&theme=dark");',
    }
    contractlint(write_files(tmp_path, files), "baseline")
    write_files(tmp_path, {"api.py": server % "pageNumber"})
    shown = contractlint(tmp_path, "check").out
    assert "`pageNumber` is required" in shown and "`theme`" not in shown
