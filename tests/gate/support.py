"""Runs the command line, and a small repository for it to check."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import NamedTuple

from contractlint.cli import run

ROLES = {
    "contractlint.yaml": "contracts:\n  roles:\n    declarations: [api.ts#Role, role.json]\n",
    "api.ts": 'export type Role = "user" | "tool";\n',
    "role.json": '{"enum": ["user", "tool"]}\n',
}
DRIFTED = ROLES | {"api.ts": 'export type Role = "user" | "tool" | "system";\n'}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def contractlint(folder, *arguments):
    out, err = io.StringIO(), io.StringIO()
    with chdir(folder), redirect_stdout(out), redirect_stderr(err):
        status = run([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def reported(folder, *options):
    """Each finding of `check` as `CODE PATH:LINE`."""
    status, out, err = contractlint(folder, "check", "--format", "json", *options)
    assert not err
    findings = json.loads(out)["findings"]
    assert status == any(finding["severity"] == "error" for finding in findings)
    return ["{} {path}:{line}".format(finding["code"], **finding["locations"][0]) for finding in findings]
