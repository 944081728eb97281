"""The benchmarks run at a tiny size, and notice a command that fails. No time is asserted."""

import subprocess
import sys

import pytest

from tests.support import REPOSITORY

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks use wait4")


def benchmark(script, *arguments):
    command = [sys.executable, REPOSITORY / "benchmarks" / script, "--rounds", "0", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=REPOSITORY)
    rows = [line.strip("| ").split(" | ") for line in result.stdout.splitlines() if line.startswith("| ")]
    return result, rows[1:]


def test_each_generated_input_gives_its_planted_findings():
    result, rows = benchmark("scale.py", "--fraction", "0")
    assert result.returncode == 0, result.stderr
    assert len({row[0] for row in rows}) == 7


def test_commands_are_timed_on_the_fixture():
    result, rows = benchmark("commands.py", "--only", "why", "--only", "patterns")
    assert result.returncode == 0, result.stderr
    assert [row[0] for row in rows] == ["`check`, patterns (4)", "`why`"]


def test_a_command_that_could_not_run_has_no_time(tmp_path):
    config = tmp_path / "rules.yaml"
    config.write_text("cycels: {}\n")
    result, rows = benchmark("speed.py", "fixtures/llm-boundary/agreeing", "--config", config)
    assert result.returncode == 1
    assert {row[1] for row in rows} == {"failed"}
    assert "cycels" in result.stderr
