"""Runs generated Go and Rust programs against the libraries that Debian packages, and compares verdicts."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge

GO_LIBRARIES = Path("/usr/share/gocode")
CRATES = Path("/usr/share/cargo/registry")


def needs(program, library, package):
    is_installed = shutil.which(program) and library
    return pytest.mark.skipif(
        not is_installed and not os.environ.get(f"CONTRACTLINT_REQUIRE_{program.upper()}"),
        reason=f"needs `{program}` and Debian's {package}; see .ci/toolchains",
    )


needs_go = needs(
    "go",
    (GO_LIBRARIES / "src/github.com/go-playground/validator/v10").is_dir(),
    "golang-github-go-playground-validator-v10-dev",
)
needs_cargo = needs(
    "cargo",
    all(any(CRATES.glob(f"{name}-[0-9]*")) for name in ("serde_derive", "serde_json", "chrono", "uuid")),
    "librust-*-dev for serde, chrono and uuid",
)


def run_trials(command, folder, samples, **environment):
    """For each type's values: `[written]` if the library reads the value, else `[]`."""
    done = subprocess.run(
        command,
        input=json.dumps([[json.dumps(value) for value in values] for values in samples]),
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def disagreements(folder, path, sources, samples, results, check_writing=lambda source: True):
    """The type of each source is named `T` and its number."""
    accepted = [bool(outcome) for outcomes in results for outcome in outcomes]
    assert 0.2 < sum(accepted) / len(accepted) < 0.8
    project = Project(str(folder))
    for number, (source, values, outcomes) in enumerate(zip(sources, samples, results, strict=True)):
        declaration = read(project, Reference(path, f"T{number}")).declaration
        for value, outcome in zip(values, outcomes, strict=True):
            verdict = judge(declaration.reads, value)
            if verdict.outcome != ("accepted" if outcome else "refused"):
                yield f"{source}\non {json.dumps(value)}: {verdict.outcome} ({verdict.message})"
                break
            if (
                outcome
                and check_writing(source)
                and not judge(declaration.writes, *outcome, coerce=False).accepted
            ):
                yield f"{source}\nwrites {json.dumps(outcome[0])}"
                break
