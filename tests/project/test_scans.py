"""A result that rests on a scan of a file is kept just as long as the scan gives the same answer."""

import pytest

from contractlint import running
from contractlint.checking import check
from tests.project.test_edit_sequences import edit
from tests.support import write_files

FILES = {
    "contractlint.yaml": "contracts:\n  kinds: {declarations: [kinds.ts#KINDS, kind.ts#Kind]}\n",
    "kinds.ts": 'export const KINDS = ["a", "b"];',
    "kind.ts": 'export type Kind = "a" | "b";',
    "user.ts": 'import { KINDS } from "./kinds";\nexport const count = KINDS.length;\n',
}


@pytest.fixture
def runs(monkeypatch):
    made, run = [], running.run_rule
    monkeypatch.setattr(running, "run_rule", lambda *given: made.append(given) or run(*given))
    return made


def test_an_importer_of_a_constant_matters_once_it_changes_the_constant(tmp_path, stamps, runs):
    before = check(str(write_files(tmp_path, FILES)))
    edit(tmp_path, "user.ts", FILES["user.ts"] + "show(KINDS[0]);", 1)
    assert (check(str(tmp_path)), before.findings, len(runs)) == (before, [], 1)
    edit(tmp_path, "user.ts", FILES["user.ts"] + 'KINDS.push("c");', 2)
    assert [found.code for found in check(str(tmp_path)).findings] == ["unreadable"]
    edit(tmp_path, "user.ts", FILES["user.ts"], 3)
    assert check(str(tmp_path)) == before


def test_a_bundle_that_changes_its_own_copy_of_a_constant_is_not_parsed(tmp_path):
    bundle = "var KINDS=[];KINDS.push(1);" + "function f(){};" * 500
    report = check(str(write_files(tmp_path, FILES | {"public/app.js": bundle})))
    assert (report.findings, report.summary["files"]) == ([], 2)
