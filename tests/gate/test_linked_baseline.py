"""contractlint 0.1.0 wrote the baseline in `released/linked-models`, and listed other paths than today's."""

import json
import shutil
from pathlib import Path

import pytest

from tests.gate.support import contractlint, reported


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parent / "released" / "linked-models", tmp_path / "copy")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def recorded_ids(folder):
    baseline = json.loads((folder / "contractlint-baseline.json").read_text(encoding="utf-8"))
    return {entry["id"] for entry in baseline["findings"]}


def test_it_hides_drift_that_now_has_other_paths(folder):
    assert reported(folder) == []
    old = recorded_ids(folder)
    contractlint(folder, "baseline")
    new = recorded_ids(folder)
    assert old - new, "no path is listed less, so this tests nothing"
    assert new - old, "no path is listed more, so this tests nothing"


def test_pruning_keeps_all_hidden(folder):
    contractlint(folder, "baseline", "--prune")
    assert reported(folder) == []


def test_the_same_drift_in_another_field_is_new(folder):
    edit(folder / "api.ts", "  target?: Folder;", "  target?: Folder;\n  id: string;")
    edit(folder / "web.ts", "  target?: Folder;", "  target?: Folder;\n  id: number;")
    assert reported(folder) == ["type-drift web.ts:8"]


def test_drift_that_grows_is_new(folder):
    edit(folder / "web.ts", "  id: number;", "  id: number | boolean;")
    assert reported(folder) == ["type-drift web.ts:13"]


def test_mended_drift_leaves_its_entries_stale(folder):
    edit(folder / "web.ts", "Stop34 { id: number }", "Stop34 { id: string }")
    assert [line.split()[0] for line in reported(folder)] == ["stale-exception"] * 2
