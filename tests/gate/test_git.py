"""The files that count are git's, and a hook judges the commit."""

import ntpath
import os
import shlex
import subprocess
import sys

import pytest

from contractlint.project import cache, disk, paths
from contractlint.project.checkout import Project
from contractlint.project.repository import Repository
from tests.gate.support import DRIFTED, ROLES, contractlint, reported
from tests.support import write_files

NO_BAD = {"contractlint.yaml": "patterns:\n  no-bad: {from: '**/*.py', forbid: BAD}\n", "a.py": ""}
SETTINGS = ("user.name=test", "user.email=test@example.com", "protocol.file.allow=always")


def run_git(folder, *arguments):
    settings = [word for setting in SETTINGS for word in ("-c", setting)]
    return subprocess.run(["git", *settings, *arguments], cwd=folder, capture_output=True, text=True)


def git(folder, *arguments):
    done = run_git(folder, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def committed(folder, files, *init_options):
    git(write_files(folder, files), "init", "-q", *init_options)
    git(folder, "add", "-Af")
    git(folder, "commit", "-qm", "first")
    return folder


def hooked(folder, *arguments):
    command = shlex.join([sys.executable, "-m", "contractlint", "check", *arguments])
    write_files(folder, {".git/hooks/pre-commit": f"#!/bin/sh\nexec {command}\n"})
    (folder / ".git/hooks/pre-commit").chmod(0o755)
    return folder


def refusal(folder, *arguments):
    done = run_git(folder, "commit", "--allow-empty", "-m", "next", *arguments)
    return done.stderr if done.returncode else ""


@pytest.fixture(autouse=True)
def trusted_stamps(monkeypatch):
    monkeypatch.setattr(disk, "_CLOCK_TICK", -(10**12))


@pytest.mark.parametrize("root", [".", "service"])
@pytest.mark.parametrize("rule", ["lib/", "b.py", "**/lib/*"])
def test_a_tracked_file_is_checked_although_it_is_ignored(tmp_path, root, rule):
    files = {f"{root}/{name}": text for name, text in (NO_BAD | {"lib/deep/b.py": "BAD\n"}).items()}
    folder = committed(tmp_path, files | {".gitignore": rule}) / root
    write_files(folder, {"lib/built/b.py": "BAD\n"})
    assert reported(folder) == reported(folder, "--no-cache") == ["forbidden-code lib/deep/b.py:1"]


def test_a_warm_run_follows_what_git_tracks_and_excludes(tmp_path):
    write_files(committed(tmp_path, NO_BAD), {"b.py": "BAD\n"})
    assert reported(tmp_path) == reported(tmp_path) == ["forbidden-code b.py:1"]
    write_files(tmp_path, {".git/info/exclude": "b.py\n"})
    assert reported(tmp_path) == []
    git(tmp_path, "add", "-f", "b.py")
    assert reported(tmp_path) == ["forbidden-code b.py:1"]


def test_staging_an_edit_leaves_the_listing_cached(tmp_path):
    assert Project(str(committed(tmp_path, NO_BAD)), use_cache=True).all_files
    git(write_files(tmp_path, {"a.py": "x = 1\n"}), "add", "a.py")
    assert cache.recall(Project(str(tmp_path), use_cache=True), "files", object)


def test_excludes_count_in_a_linked_work_tree_and_yield_to_gitignore(tmp_path):
    main = committed(tmp_path / "main", NO_BAD | {".gitignore": "!kept.py\n"})
    write_files(main, {".git/info/exclude": "*.py\n"})
    git(main, "worktree", "add", "-q", "../linked")
    linked = write_files(tmp_path / "linked", {"scratch.py": "BAD\n", "kept.py": "BAD\n"})
    assert reported(linked) == ["forbidden-code kept.py:1"]


def test_a_broken_import_among_tracked_files_is_no_build_product(tmp_path):
    files = {"contractlint.yaml": "cycles:\n  none: {}\n", ".gitignore": "lib/\nmade/\n", "made/.gitkeep": ""}
    committed(tmp_path, files | {"lib/a.ts": 'import "./gone";\nimport "../made/client";\n'})
    assert reported(tmp_path) == ["unresolved lib/a.ts:1"]


INDEX_FORMS = {
    "plain": ((), ("update-index", "--index-version", "2")),
    "extended flags": ((), ("update-index", "--skip-worktree", "a.py")),
    "compressed": ((), ("update-index", "--index-version", "4")),
    "split": ((), ("update-index", "--split-index")),
    "sha256": (("--object-format=sha256",), ("status",)),
}


@pytest.mark.parametrize(("init_options", "command"), INDEX_FORMS.values(), ids=INDEX_FORMS)
def test_the_index_is_read_as_git_reads_it(tmp_path, init_options, command):
    names = [
        "a.py",
        "a/b c.py",
        f"a/{'long' * 40}/x",
        "b",
        "日本/語.ts",
        *("n" * size for size in range(1, 10)),
    ]
    git(committed(tmp_path, dict.fromkeys(names, ""), *init_options), *command)
    assert Repository(str(tmp_path)).tracked == sorted(map(os.fsencode, names))


@pytest.mark.parametrize(("init_options", "command"), INDEX_FORMS.values(), ids=INDEX_FORMS)
def test_a_tracked_cache_is_neither_read_nor_written(tmp_path, init_options, command):
    folder = committed(tmp_path, NO_BAD | {"sub/.contractlint.txt": ""}, *init_options) / "sub"
    cache.store(Project(str(folder), use_cache=True), "entry", "first")
    assert cache.load(Project(str(folder), use_cache=True), "entry", str) == "first"
    git(folder, "add", "-f", ".contractlint_cache/entry")
    git(tmp_path, *command)
    cache.store(Project(str(folder), use_cache=True), "entry", "second")
    assert cache.load(Project(str(folder), use_cache=True), "entry", str) is None
    assert git(folder, "diff", "--name-only") == ""


def test_a_cache_behind_a_link_is_not_read(tmp_path):
    cache.store(Project(str(tmp_path), use_cache=True), "entry", "first")
    (tmp_path / ".contractlint_cache").rename(tmp_path / "elsewhere")
    (tmp_path / ".contractlint_cache").symlink_to("elsewhere")
    assert cache.load(Project(str(tmp_path), use_cache=True), "entry", str) is None


def test_a_damaged_index_stops_the_run(tmp_path):
    write_files(committed(tmp_path, NO_BAD), {".git/index": "DIRC"})
    status, _, err = contractlint(tmp_path, "check")
    assert (status, "index" in err, "damaged" in err) == (2, True, True)


def test_a_hook_does_not_see_an_untracked_file(tmp_path):
    hooked(committed(tmp_path, ROLES))
    git(tmp_path, "rm", "-q", "--cached", "role.json")
    assert "there is no file role.json" in refusal(tmp_path)


def test_a_hook_does_not_see_an_untracked_baseline(tmp_path):
    contractlint(hooked(committed(tmp_path, DRIFTED)), "baseline")
    assert "value-drift" in refusal(tmp_path)
    git(tmp_path, "add", "-A")
    assert refusal(tmp_path) == ""


def test_a_hook_judges_what_is_staged(tmp_path):
    write_files(hooked(committed(tmp_path, ROLES)), DRIFTED)
    assert refusal(tmp_path) == ""
    assert "value-drift" in refusal(tmp_path, "-a")
    assert "value-drift" in refusal(tmp_path, "api.ts")
    git(tmp_path, "add", "-A")
    write_files(tmp_path, ROLES)
    assert "value-drift" in refusal(tmp_path)
    assert reported(tmp_path) == []
    assert reported(tmp_path, "--staged") == ["value-drift role.json:1"]
    assert git(tmp_path, "status", "--porcelain") == "MM api.ts\n"


def test_a_config_that_is_not_in_the_commit_stops_the_hook(tmp_path):
    git(hooked(committed(tmp_path, ROLES)), "rm", "-q", "--cached", "contractlint.yaml")
    assert "contractlint.yaml is not in the commit" in refusal(tmp_path)


@pytest.mark.parametrize("option", [(), ("--no-staged",)])
def test_a_revision_is_read_from_a_hook_in_a_linked_work_tree(tmp_path, option):
    config = (
        "contracts:\n  old: {declarations: [api.ts#Role, {at: api.ts#Role, rev: HEAD, side: producer}]}\n"
    )
    files = {"sub/contractlint.yaml": config, "sub/api.ts": DRIFTED["api.ts"], "api.ts": ROLES["api.ts"]}
    git(hooked(committed(tmp_path / "main", files), "sub", *option), "worktree", "add", "-q", "../linked")
    assert refusal(tmp_path / "linked") == ""
    assert "value-drift" in refusal(write_files(tmp_path / "linked", {"sub/api.ts": ROLES["api.ts"]}), "-a")


def test_a_hook_sees_a_submodule_at_its_staged_commit(tmp_path):
    shared = committed(tmp_path / "shared", {"role.json": ROLES["role.json"]})
    config = ROLES["contractlint.yaml"].replace("role.json", "shared/role.json")
    main = hooked(committed(tmp_path / "main", ROLES | {"contractlint.yaml": config}))
    git(main, "submodule", "add", "-q", str(shared), "shared")
    git(write_files(main / "shared", {"role.json": '{"enum": ["user"]}'}), "commit", "-qam", "narrow")
    assert refusal(main) == ""
    assert "value-drift" in refusal(main, "-a")
    git(main, "update-index", "--cacheinfo", f"160000,{'1' * 40},shared")
    assert "there is no file shared/role.json" in refusal(main)
    git(main, "reset", "-q")
    assert refusal(main) == ""


def test_under_the_pre_commit_framework_only_tracked_files_count(tmp_path, monkeypatch):
    committed(tmp_path, NO_BAD | {".pre-commit-config.yaml": ""})
    write_files(tmp_path, {"a.py": "BAD\n", "untracked.py": "BAD\n"})
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert reported(tmp_path) == ["forbidden-code a.py:1"]
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert reported(tmp_path) == []


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", "\\")
        found = [paths.relative_to(path, "C:\\app") for path in ("D:\\rules\\a.yaml", "C:\\rules\\a.yaml")]
    assert found == ["D:/rules/a.yaml", "../rules/a.yaml"]
