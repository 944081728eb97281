"""The command line and the library, as a user meets them."""

import json
import os
import pty
import subprocess
import sys

import pytest
import yaml

import contractlint as library
from contractlint.cli import COMMANDS
from contractlint.core.version import VERSION
from contractlint.reports import FORMATS
from tests.gate.support import DRIFTED, ROLES, contractlint
from tests.support import REPOSITORY, write_files

COMMAND = [sys.executable, "-m", "contractlint"]


@pytest.fixture
def drifted(tmp_path):
    return write_files(tmp_path, DRIFTED)


@pytest.mark.parametrize("format_", FORMATS)
def test_the_exit_status_is_the_same_in_every_format(tmp_path, format_):
    warning = DRIFTED | {"contractlint.yaml": ROLES["contractlint.yaml"] + "    severity: warning\n"}
    for files, status in ((ROLES, 0), (DRIFTED, 1), (warning, 0), ({"contractlint.yaml": "x: 1"}, 2)):
        outcome = contractlint(write_files(tmp_path, files), "check", "--format", format_)
        assert (outcome.status, bool(outcome.err)) == (status, status == 2)


@pytest.mark.parametrize("format_", FORMATS)
def test_output_is_the_same_from_any_folder(tmp_path, format_):
    root = write_files(tmp_path / "project", DRIFTED | {"deep/file": ""})
    runs = [(root,), (root / "deep",), (tmp_path, "project"), (root / "deep", ".."), ("/", root)]
    assert len({contractlint(folder, "check", *rest, "--format", format_) for folder, *rest in runs}) == 1


def test_output_to_a_file(drifted):
    assert contractlint(drifted, "check", "--format", "json", "--output", "out/report.json") == (1, "", "")
    assert json.loads((drifted / "out/report.json").read_text())["findings"][0]["witness"] == "system"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("chek", "did you mean `check`?"),
        ("check missing", "does not exist"),
        ("check --rule role", "did you mean `roles`?"),
        ("check --config missing.yaml", "cannot read missing.yaml"),
        ("check --output api.ts/report", "cannot write api.ts/report"),
        ("compare api.ts#Role", "give two or more references"),
    ],
)
def test_a_mistake_is_status_2(drifted, arguments, said):
    status, out, err = contractlint(drifted, *arguments.split())
    assert (status, out) == (2, "")
    assert said in err


@pytest.mark.parametrize(
    ("error", "status", "lines"), [(ValueError("a\nb"), 2, 1), (KeyboardInterrupt(), 130, 0)]
)
def test_no_traceback(drifted, monkeypatch, error, status, lines):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("contractlint.checking.load_config", fail)
    outcome = contractlint(drifted, "check")
    assert (outcome.status, outcome.out, len(outcome.err.strip().splitlines())) == (status, "", lines)


def test_help_and_version(tmp_path):
    assert contractlint(tmp_path, "--version") == (0, f"contractlint {VERSION}\n", "")
    for name in COMMANDS:
        assert f"\n  {name} " in contractlint(tmp_path, "--help").out
        assert contractlint(tmp_path, name, "-h").out.startswith(f"Usage: contractlint {name} ")


def test_compare(drifted):
    status, out, _ = contractlint(drifted, "compare", "api.ts#Role", "role.json", "--format", "json")
    assert (status, [finding["code"] for finding in json.loads(out)["findings"]]) == (1, ["value-drift"])
    assert contractlint(write_files(drifted, ROLES), "compare", "api.ts#Role", "role.json").status == 0


def test_show(drifted):
    status, out, err = contractlint(drifted, "show", "api.ts#Role")
    assert (status, sorted(json.loads(out)["enum"]), err) == (0, ["system", "tool", "user"], "")
    status, _, err = contractlint(drifted, "show", "api.ts#Roles")
    assert (status, "error[unresolved]" in err) == (1, True)


def test_a_closed_pipe_ends_quietly_with_the_same_status(drifted):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check"], cwd=drifted, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(("no_color", "colored"), [("", True), ("1", False)])
def test_color_on_a_terminal(drifted, no_color, colored):
    reader, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([*COMMAND, "check"], cwd=drifted, stdout=terminal, env=environment)
    os.close(terminal)
    shown = os.read(reader, 4096)
    os.close(reader)
    assert (b"value-drift" in shown, b"\x1b[" in shown) == (True, colored)


def test_a_checked_file_never_stands_in_for_a_library(drifted):
    write_files(drifted, {"click.py": "raise SystemExit(9)", "yaml.py": "raise SystemExit(9)"})
    assert subprocess.run([*COMMAND, "check"], cwd=drifted, capture_output=True).returncode == 1


def test_a_warm_check_imports_no_heavy_library(tmp_path):
    contractlint(write_files(tmp_path, ROLES), "check")
    program = "import sys; from contractlint.cli import run; run(['check']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "No findings" in done.stdout
    heavy = {"libcst", "jsonschema", "rich", "regex", "tree_sitter", "yaml"}
    assert not heavy & set(done.stdout.split())


def test_a_recalled_config_has_the_values_and_places_of_a_parsed_one(tmp_path):
    config = (
        "contracts:\n  rôles: &roles\n    declarations: [api.ts#Role, role.json]\n"
        "    refuses: [1, 1.5, true, null, {a: [no]}, user]\n    ignore-values: gone\n  again: *roles\n"
    )
    write_files(tmp_path, ROLES | {"contractlint.yaml": config})
    contractlint(tmp_path, "check")
    for edit in (
        DRIFTED | {"contractlint.yaml": config},
        {"contractlint.yaml": config.replace("gone", "lost")},
    ):
        write_files(tmp_path, edit)
        outcome = contractlint(tmp_path, "check")
        assert "contractlint.yaml:5:20" in outcome.out
        assert outcome == contractlint(tmp_path, "check", "--no-cache")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("che", "check"),
        ("check --rule r", "roles"),
        ("check --format sa", "sarif"),
        ("explain not", "not-json"),
    ],
)
def test_completion(drifted, line, offered):
    words = {"COMP_WORDS": f"contractlint {line}", "COMP_CWORD": str(len(line.split()))}
    environment = os.environ | words | {"_CONTRACTLINT_COMPLETE": "bash_complete"}
    done = subprocess.run(COMMAND, cwd=drifted, env=environment, capture_output=True, text=True)
    assert done.stdout.split() == [f"plain,{offered}"]
    assert "_CONTRACTLINT_COMPLETE=zsh_complete" in contractlint(drifted, "completion", "zsh").out


def test_the_action_passes_its_inputs_as_data(tmp_path):
    folder, rule = "-a b;$(touch ran)", "ro les $(touch ran)"
    config = ROLES["contractlint.yaml"].replace("roles", rule)
    write_files(tmp_path / folder, DRIFTED | {"contractlint.yaml": config})
    steps = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    command = os.path.join(os.path.dirname(sys.executable), "contractlint")
    inputs = {
        "COMMAND": command,
        "SUBCOMMAND": "",
        "SINCE": "",
        "DIRECTORY": folder,
        "CONFIG": "",
        "RULES": rule,
        "FORMAT": "github",
        "OUTPUT": "",
    }
    assert set(inputs) == set(steps[-1]["env"])
    script = ["bash", "-eo", "pipefail", "-c", steps[-1]["run"]]
    done = subprocess.run(script, cwd=tmp_path, env=os.environ | inputs, capture_output=True, text=True)
    assert (done.returncode, done.stdout[:8], os.listdir(tmp_path)) == (1, "::error ", [folder])


@pytest.mark.parametrize(("files", "expected"), [({}, "audit"), (ROLES, "check")])
def test_the_action_audits_since_a_revision_where_there_is_no_config(tmp_path, files, expected):
    step = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]
    inputs = dict.fromkeys(step["env"], "") | {"COMMAND": "echo", "SINCE": "origin/main", "DIRECTORY": "."}
    script = ["bash", "-eo", "pipefail", "-c", step["run"]]
    write_files(tmp_path, files)
    done = subprocess.run(script, cwd=tmp_path, env=os.environ | inputs, capture_output=True, text=True)
    words = done.stdout.split()
    assert (words[0], "--since=origin/main" in words) == (expected, True)


def test_library(drifted):
    report = library.check(drifted)
    (finding,) = report.findings
    assert isinstance(finding, library.Finding)
    assert (report.failed, finding.code, finding.witness) == (True, "value-drift", "system")
    assert library.format_report(report) == contractlint(drifted, "check").out
    assert library.compare("api.ts#Role", "role.json", folder=drifted).findings[0].code == "value-drift"
    with pytest.raises(library.UsageError, match="no rule `other`"):
        library.check(drifted, rules=["other"])
    assert all(hasattr(library, name) for name in library.__all__)


def test_compare_gives_paths_from_the_working_directory_but_ci_gets_them_from_the_top(tmp_path):
    write_files(tmp_path, {".git/HEAD": "", **{f"sub/{name}": text for name, text in DRIFTED.items()}})
    arguments = ("compare", "role.json", "api.ts#Role", "--format")
    assert contractlint(tmp_path / "sub", *arguments, "concise").out.startswith("api.ts:1:")
    assert "file=sub/api.ts," in contractlint(tmp_path / "sub", *arguments, "github").out
