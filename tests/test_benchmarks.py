"""The benchmarks run at a tiny size, and notice a command that fails. No time is asserted."""

import json
import shutil
import subprocess
import sys

import pytest

from benchmarks import replay
from benchmarks.workloads import WORKLOADS
from contractlint.cli import run
from tests.gate.test_git import committed, git
from tests.support import REPOSITORY, write_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks use wait4")


def benchmark(script, *arguments):
    command = [sys.executable, REPOSITORY / "benchmarks" / script, "--rounds", "0", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=REPOSITORY)
    rows = [line.strip("| ").split(" | ") for line in result.stdout.splitlines() if line.startswith("| ")]
    return result, rows[1:]


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_generated_input_gives_its_planted_findings(tmp_path, monkeypatch, capsys, name):
    files, jobs = WORKLOADS[name][0](10)
    monkeypatch.chdir(write_files(tmp_path, files))
    for job in jobs:
        run(job.arguments)
        assert job.read(json.loads(capsys.readouterr().out)) == job.expected


def test_growth_is_measured():
    result, rows = benchmark("scale.py", "tangle", "--fraction", "0")
    assert result.returncode == 0, result.stderr
    assert [row[:2] for row in rows] == [["100 files in one tangle", "`check`"]]


def test_calls_are_timed_cold_and_after_an_edit():
    result, rows = benchmark("calls.py", "--endpoints", "10", "--only", "rule", "--edit", "api/main.py")
    assert result.returncode == 0, result.stderr
    assert [row[0] for row in rows][::2] == ["rule, no cache", "rule, api/main.py edited"]


def test_commands_are_timed_on_the_fixture():
    result, rows = benchmark("commands.py", "--only", "why")
    assert result.returncode == 0, result.stderr
    assert [row[0] for row in rows] == ["`why`"]


def test_a_command_that_could_not_run_has_no_time(tmp_path):
    config = tmp_path / "rules.yaml"
    config.write_text("cycels: {}\n")
    result, rows = benchmark("speed.py", "fixtures/llm-boundary/agreeing", "--config", config)
    assert result.returncode == 1
    assert {row[1] for row in rows} == {"failed"}
    assert "cycels" in result.stderr


def test_a_replay_does_without_absent_files_and_audits_each_commit_once(tmp_path):
    origin = committed(tmp_path / "origin", {"film.mp4": "large", "a.ts": 'import "./b";', "b.ts": ""})
    for files in ({"notes.txt": "Nothing."}, {"b.ts": 'import "./a";'}):
        git(write_files(origin, files), "add", "-A")
        git(origin, "commit", "-qm", "more")
    blob = git(origin, "rev-parse", "HEAD:film.mp4").strip()
    (origin / ".git/objects" / blob[:2] / blob[2:]).unlink()
    git(tmp_path, "clone", "-q", "--shared", "--no-checkout", "origin", "clone")
    clone, (_, harmless, breaking) = tmp_path / "clone", git(origin, "rev-list", "--reverse", "HEAD").split()
    assert replay.errors_of(clone, harmless) == []
    shutil.rmtree(clone / ".git/contractlint")
    assert [error.split()[0] for error in replay.errors_of(clone, breaking)] == ["import-cycle"]
    assert not list(clone.glob(".git/contractlint/past/*/.contractlint_cache/*audit*"))
