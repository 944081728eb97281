"""A unit of work runs again when, and only when, something that it rests on has changed."""

import os
from itertools import count

import pytest

from contractlint.project import disk
from contractlint.project.checkout import Project
from contractlint.project.memory import InexactRecall, remember, remembering
from contractlint.project.reading import FileReader
from contractlint.project.search import files_holding
from tests.support import write_files

pytestmark = pytest.mark.usefixtures("stamps")
_times = count(1)


def edit(root, path, text):
    (root / path).write_text(text)
    os.utime(root / path, ns=(0, next(_times)))  # The clock may not have moved since the last edit.


class Expander:
    """A tiny language, in which a word that names a file stands for the words of that file."""

    def __init__(self, project):
        self.project, self.expanded = project, {}

    def expand(self, path):
        self.project.dependencies.use(path)
        if path not in self.expanded:
            words = self.project.linked_source(path).text.split()
            self.expanded[path] = " ".join(self._follow(path, word) for word in words)
        return self.expanded[path]

    def _follow(self, path, word):
        if not self.project.is_file(word):
            return word
        self.project.dependencies.link(path, word)
        return self.expand(word)


def expand(project, path):
    return project.service(Expander).expand(path)


def run(root, work, paths="ab"):
    """The result for each path, and the paths for which the work was done afresh."""
    project, done = Project(str(root), use_cache=True), []

    def unit(path):
        return remember(project, path, str, lambda: done.append(path) or work(project, path), paths=[path])

    with remembering(project, "test"):
        return [unit(path) for path in paths], "".join(done)


def test_an_edit_costs_only_the_units_that_reach_it(tmp_path):
    write_files(tmp_path, {"a": "x", "b": "y", "c": "x", "x": "1", "y": "2"})
    assert run(tmp_path, expand, "abc") == (["1", "2", "1"], "abc")
    edit(tmp_path, "y", "3")
    assert run(tmp_path, expand, "abc") == (["1", "3", "1"], "b")
    edit(tmp_path, "x", "4")
    assert run(tmp_path, expand, "abc") == (["4", "3", "4"], "ac")
    assert run(tmp_path, expand, "abc") == (["4", "3", "4"], "")


def test_a_unit_rests_on_what_another_read_for_a_memo_that_it_uses(tmp_path):
    write_files(tmp_path, {"a": "x", "b": "x", "x": "y", "y": "1"})
    run(tmp_path, expand)
    edit(tmp_path, "y", "2")
    assert run(tmp_path, expand) == (["2", "2"], "ab")


@pytest.mark.parametrize(
    "read", [lambda project: project.source("x").text, lambda project: expand(project, "x")]
)
def test_a_file_that_no_link_leads_to_is_shared_by_all_later_units(tmp_path, read):
    write_files(tmp_path, {"a": "", "b": "", "x": "1"})
    run(tmp_path, lambda project, _: project.service(read))
    edit(tmp_path, "x", "2")
    assert run(tmp_path, lambda project, _: project.service(read)) == (["2", "2"], "ab")


def test_a_memo_across_files_passes_on_what_it_reached(tmp_path):
    def work(project, path):
        def compute():
            project.dependencies.start_at("x")
            return expand(project, "x")

        return "" if path == "c" else project.dependencies.compute_once(("x",), compute, str)

    write_files(tmp_path, {"x": "1"})
    run(tmp_path, work, "abc")
    edit(tmp_path, "x", "2")
    assert run(tmp_path, work, "abc") == (["2", "2", ""], "ab")


def test_a_unit_rests_on_the_parts_that_it_recalled(tmp_path):
    parts = []

    def whole(project, _):
        def part(path):
            return remember(
                project, path, str, lambda: parts.append(path) or expand(project, path), paths=path
            )

        return part("x") + part("y")

    write_files(tmp_path, {"x": "1", "y": "2"})
    run(tmp_path, whole, "a")
    for path, text, expected in [("x", "3", "32"), ("y", "4", "34"), ("x", "5", "54")]:
        parts.clear()
        edit(tmp_path, path, text)
        assert (run(tmp_path, whole, "a"), parts) == (([expected], "a"), [path])
        assert run(tmp_path, whole, "a") == ([expected], "")


def test_recall_is_given_up_where_the_files_that_were_read_are_in_doubt(tmp_path):
    def work(project, path):
        if path == "b":
            project.dependencies.start_at("x")
            return project.linked_source("x").text
        return expand(project, path)

    write_files(tmp_path, {"a": "x", "x": "y", "y": "1"})
    run(tmp_path, work)
    edit(tmp_path, "a", "nothing")
    with pytest.raises(InexactRecall):
        run(tmp_path, work)


def search(project, _):
    return " ".join(files_holding(project, project.files, "needle"))


def test_a_search_rests_only_on_which_files_hold_the_word(tmp_path):
    write_files(tmp_path, {"x": "needle", "y": "hay"})
    assert run(tmp_path, search, "a") == (["x"], "a")
    edit(tmp_path, "y", "more hay")
    assert run(tmp_path, search, "a") == (["x"], "")
    edit(tmp_path, "y", "a needle")
    assert run(tmp_path, search, "a") == (["x y"], "a")
    edit(tmp_path, "x", "hay")
    assert run(tmp_path, search, "a") == (["y"], "a")


def test_a_repeated_search_reads_only_the_files_that_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "_CLOCK_TICK", -(10**12))
    run(write_files(tmp_path, {"x": "needle", "y": "hay", "z": "hay"}), search, "a")
    edit(tmp_path, "y", "needle")
    read, read_file = [], FileReader.read
    monkeypatch.setattr(FileReader, "read", lambda self, path: read.append(path) or read_file(self, path))
    assert (run(tmp_path, search, "a"), read) == ((["x y"], "a"), ["y"])
