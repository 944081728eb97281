"""The cache never changes a result, whatever library a Markdown case uses and however it is edited.

A sample of the cases is tried. `CONTRACTLINT_SEEDS` makes the sample larger.
"""

import os
import random
import re

import pytest

from contractlint.audit.auditing import audit
from contractlint.checking import check
from contractlint.core.errors import UsageError
from contractlint.project import disk
from contractlint.project.checkout import Project
from tests.project.test_edit_sequences import edit
from tests.support import write_files
from tests.test_cases import CASES

SAMPLE = random.Random(0).sample(CASES, min(len(CASES), 10 * int(os.environ.get("CONTRACTLINT_SEEDS", 3))))
EDITS = 3


def damaged(text, rng):
    """Without a line, with another word in one place, empty or deleted. To undo that adds code or a file."""
    words = list(re.finditer(r"\w+", text))
    lines = list(re.finditer(r".+\n", text))
    kind = rng.choice(["word"] * 4 + ["line"] * 3 + ["empty", "deleted"])
    if kind == "deleted":
        return None
    if kind == "empty" or not (words and lines):
        return ""
    part, new = (rng.choice(words), rng.choice(words)[0]) if kind == "word" else (rng.choice(lines), "")
    return text[: part.start()] + new + text[part.end() :]


def results(root, *, cache):
    try:
        report = check(str(root), cache=cache)
    except UsageError as error:
        report = str(error)
    return report, audit(Project(str(root), use_cache=cache), everything=True)


@pytest.mark.parametrize("example", SAMPLE)
def test_an_edit_is_noticed_and_so_is_its_undoing(example, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "_CLOCK_TICK", -(10**12))
    rng = random.Random(example.title)
    before = results(write_files(tmp_path, example.files), cache=True)
    paths = [path for path in example.files if path != "contractlint.yaml"]
    for step, path in enumerate(rng.sample(paths, min(len(paths), EDITS)), 1):
        text = damaged(example.files[path], rng)
        edit(tmp_path, path, text, 2 * step)
        assert results(tmp_path, cache=True) == results(tmp_path, cache=False), (path, text)
        edit(tmp_path, path, example.files[path], 2 * step + 1)
        assert results(tmp_path, cache=True) == before, (path, text)
