"""Files that contractlint 0.1.0 wrote still open, and hide what they hid. Never write them anew.

In `released/initialized`, its `init` and `baseline` wrote the two files. In `released/every-rule`, its
`baseline` recorded a finding of each code that a baseline can hold.
"""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest

from contractlint.core.findings import Code
from tests.gate.support import contractlint, reported

RELEASED = Path(__file__).parent / "released"


def baseline_of(folder):
    return json.loads((folder / "contractlint-baseline.json").read_text(encoding="utf-8"))


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def every_rule(tmp_path):
    return shutil.copytree(RELEASED / "every-rule", tmp_path / "copy")


def test_every_code_is_recorded():
    codes = {entry["code"] for entry in baseline_of(RELEASED / "every-rule")["findings"]}
    never_recorded, newer = {"unreadable", "stale-exception"}, {"missing-endpoint"}
    assert set(get_args(Code)) - codes == never_recorded | newer


@pytest.mark.parametrize("name", ["initialized", "every-rule"])
def test_the_same_findings_are_hidden_under_the_same_ids(tmp_path, name):
    folder = shutil.copytree(RELEASED / name, tmp_path / name)
    old = baseline_of(folder)
    assert (old["version"], reported(folder)) == (1, [])
    found = json.loads(contractlint(folder, "check", "--no-baseline", "--format", "json").out)["findings"]
    assert sorted(finding["id"] for finding in found) == sorted(entry["id"] for entry in old["findings"])


def test_a_value_that_drifts_later_is_not_hidden(every_rule):
    replace_text(every_rule / "web/parcel.ts", '"overnight"', '"overnight" | "drone"')
    assert [line.split()[0] for line in reported(every_rule)] == ["value-drift"]


def test_pruning_adds_the_details(every_rule):
    assert "(0 added, 0 dropped)" in contractlint(every_rule, "baseline", "--prune").out
    assert (baseline_of(every_rule)["version"], reported(every_rule)) == (2, [])
    replace_text(every_rule / "server/main.ts", '"started"', "process.env")
    assert reported(every_rule) == ["forbidden-code server/main.ts:2"]


def test_recording_one_rule_leaves_the_entries_of_the_others_working(every_rule):
    assert contractlint(every_rule, "baseline", "--rule", "strict").status == 0
    assert reported(every_rule) == []
