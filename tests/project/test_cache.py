"""The cache never changes a result."""

import os
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from contractlint.checking import check
from contractlint.project import cache, disk
from contractlint.project.checkout import Project
from contractlint.rules import cycles
from tests.support import write_files

CONFIG = """
contracts:
  roles: {declarations: [app/role.ts#Role, role.json]}
boundaries:
  no-db: {from: app/**, deny: [db, requests], transitive: true}
cycles:
  files: {}
  packages: {level: package}
"""
FILES = {
    "contractlint.yaml": CONFIG,
    "package.json": '{"workspaces": ["app", "lib"]}',
    "app/package.json": '{"name": "app"}',
    "app/tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"]}}}',
    "app/a.ts": 'import { B } from "@/b";\nimport "lib";\nlet b: B;\nexport { T } from "./c";\n',
    "app/b.ts": 'import "./a";\nexport class B {}\n',
    "app/c.ts": 'import "./a";\nexport type  T = 1;\n',
    "app/role.ts": 'export type { Role } from "lib";\n',
    "app/job.py": "import os\n",
    "lib/package.json": '{"name": "lib", "main": "one.ts"}',
    "lib/one.ts": 'export type Role = "a" | "b";\n',
    "lib/two.ts": 'import "db";\nexport type Role = "a";\n',
    "role.json": '{"enum": ["a", "b"]}',
}
EDITS = {
    "an import of the same length": ("app/job.py", "import db\n"),
    "a use that keeps an import": ("app/a.ts", FILES["app/a.ts"].replace("let b: B;", "new B();")),
    "a type becomes a value elsewhere": ("app/c.ts", FILES["app/c.ts"].replace("type ", "const")),
    "a manifest": ("lib/package.json", '{"name": "lib", "main": "two.ts"}'),
    "a broken manifest": ("lib/package.json", "{"),
    "a tsconfig": ("app/tsconfig.json", "{}"),
    "a new file": ("app/new.ts", 'import "db";'),
    "a file that takes another's place": ("lib/deno.json", '{"name": "lib", "exports": "./two.ts"}'),
    "a deleted file": ("app/b.ts", None),
    "an ignore rule": (".gitignore", "job.py"),
    "a declaration behind a re-export": ("lib/one.ts", 'export type Role = "a" | "c";\n'),
    "a suppression": ("app/job.py", "import os  # contractlint: ignore[no-db] Not needed.\n"),
    "the config": ("contractlint.yaml", CONFIG.replace("requests", "os")),
}


def assert_as_without_cache(root, only=()):
    expected = check(str(root), only=only, cache=False)
    assert [check(str(root), only=only) for _ in range(2)] == [expected, expected]
    return expected


@pytest.mark.parametrize(("path", "text"), EDITS.values(), ids=EDITS)
def test_an_edit_is_noticed(tmp_path, stamps, path, text):
    before = assert_as_without_cache(write_files(tmp_path, FILES))
    assert not before.findings
    file = tmp_path / path
    old = file.stat() if file.exists() else None
    file.unlink() if text is None else file.write_text(text)
    if old and text:
        os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert assert_as_without_cache(tmp_path) != before


def test_counts_do_not_depend_on_which_rules_ran_before(tmp_path, stamps):
    write_files(tmp_path, FILES)
    for only in ((), ("packages",), ("no-db", "packages"), ("roles",), ()):
        assert_as_without_cache(tmp_path, only)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-3], lambda data: data.replace(b"db", b"xy"), lambda _: b""]
)
def test_damage_is_survived(tmp_path, stamps, damage):
    assert_as_without_cache(write_files(tmp_path, FILES | {"app/job.py": "import db"}))
    for entry in (tmp_path / disk.CACHE_FOLDER).iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert assert_as_without_cache(tmp_path).findings


def test_a_cache_that_cannot_be_written_is_skipped(tmp_path):
    assert_as_without_cache(write_files(tmp_path, FILES | {disk.CACHE_FOLDER: "a file, not a folder"}))


def test_no_cache_writes_nothing_and_a_cache_ignores_itself(tmp_path):
    check(str(write_files(tmp_path, FILES)), cache=False)
    assert not (tmp_path / disk.CACHE_FOLDER).exists()
    check(str(tmp_path))
    assert (tmp_path / disk.CACHE_FOLDER / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("folder, edited", [("checkout", "rules/a.py"), ("libraries", "__init__.py")])
def test_an_edited_checkout_or_a_new_install_is_another_installation(tmp_path, monkeypatch, folder, edited):
    package = tmp_path / folder / "contractlint"
    write_files(package, {"__init__.py": "", "rules/a.py": ""})
    write_files(tmp_path, {"libraries/msgspec/__init__.py": ""})
    monkeypatch.setattr(cache, "__file__", str(package / "project" / "cache.py"))
    monkeypatch.setattr(cache.msgspec, "__file__", str(tmp_path / "libraries" / "msgspec" / "__init__.py"))
    fingerprint = cache._installation.__wrapped__
    before = fingerprint()
    assert fingerprint() == before
    (package / edited).write_text("changed = True")
    assert fingerprint() != before


def test_entries_of_another_installation_are_not_used(tmp_path, monkeypatch):
    project = Project(str(tmp_path), use_cache=True)
    cache.store(project, "entry", 1)
    assert cache.load(project, "entry", int) == 1
    monkeypatch.setattr(cache, "_installation", lambda: b"an upgrade")
    assert cache.load(project, "entry", int) is None


def test_a_moved_revision_is_noticed(tmp_path, stamps):
    def commit():
        for arguments in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m."],
        ):
            subprocess.run(["git", "-C", tmp_path, *arguments], check=True, capture_output=True)

    config = "contracts:\n  stored: {declarations: [role.json, {at: role.json, rev: HEAD}]}"
    write_files(tmp_path, {"contractlint.yaml": config, "role.json": '{"enum": ["a"]}'})
    commit()
    write_files(tmp_path, {"role.json": '{"enum": ["b"]}'})
    assert assert_as_without_cache(tmp_path).findings
    commit()
    assert not assert_as_without_cache(tmp_path).findings


def test_runs_at_once_agree_and_a_warm_one_imports_no_rule(tmp_path):
    write_files(tmp_path, FILES)
    script = (
        "import sys, contractlint.checking as c, contractlint.project.disk as d; d._CLOCK_TICK = -10**12;"
        "print(c.check('.').summary, any('.rules' in m or 'tree_sitter' in m for m in sys.modules))"
    )

    def start():
        return subprocess.Popen(
            [sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE, text=True
        )

    summary = check(str(tmp_path), cache=False).summary
    assert all(run.communicate()[0].startswith(str(summary)) for run in [start() for _ in range(3)])
    assert start().communicate()[0] == f"{summary} False\n"


@pytest.mark.parametrize("seed", range(6))
def test_cached_runs_agree_after_any_sequence_of_edits(tmp_path, stamps, seed):
    rng = random.Random(seed)
    write_files(tmp_path, FILES)
    edits = [*EDITS.values(), *FILES.items(), *((path, None) for path in FILES if "/" in path)]
    edits += [("app/vite.config.js", f'x = {{alias: {{db: "./{name}"}}}}') for name in ("b.ts", "gone")]
    for step in range(1, 21):
        for path, text in rng.sample(edits, rng.randint(1, 3)):
            file = tmp_path / path
            file.unlink(missing_ok=True) if text is None else file.write_text(text)
            for touched in filter(Path.exists, (file, file.parent)):
                os.utime(touched, ns=(step, step))  # The clock may not have moved since the last edit.
        only = rng.choice([(), (), ("files",), ("no-db", "packages")])
        assert check(str(tmp_path), only=only) == check(str(tmp_path), only=only, cache=False), step


class Killed(BaseException):
    pass


@pytest.mark.parametrize("writes", range(6))
def test_a_run_killed_at_any_write_leaves_the_cache_usable(tmp_path, stamps, monkeypatch, writes):
    """Only a rename changes what another run sees, so these are all the moments that differ."""
    check(str(write_files(tmp_path, FILES)))
    write_files(tmp_path, dict([EDITS["a new file"], EDITS["a use that keeps an import"]]))
    left, replace = iter(range(writes)), os.replace

    def replace_or_die(draft, path):
        if next(left, None) is None:
            os.truncate(draft, os.path.getsize(draft) // 2)
            raise Killed
        replace(draft, path)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(os, "replace", replace_or_die)
        patch.setattr(os, "unlink", lambda _: None)
        check(str(tmp_path))
    assert assert_as_without_cache(tmp_path).findings


def test_old_entries_and_abandoned_drafts_are_removed(tmp_path):
    project, folder = Project(str(tmp_path), use_cache=True), tmp_path / disk.CACHE_FOLDER
    write_files(folder, {"files.0.draft": ""})
    os.utime(folder / "files.0.draft", (1, 1))
    cache.store(project, "first", 0)
    assert not list(folder.glob("*.draft"))
    for number in range(3 * cache.MAX_ENTRIES):
        cache.store(project, f"entry-{number}", number)
    assert len(list(folder.glob("[ef]*"))) == cache.MAX_ENTRIES
    assert (folder / ".gitignore").exists()


def test_the_cache_grows_no_faster_than_the_rules(tmp_path):
    def size(rules):
        config = "".join(f"  r{n}: {{declarations: [{n}/a.json, {n}/b.json]}}\n" for n in range(rules))
        files = {f"{n}/{name}.json": '{"enum": [1]}' for n in range(rules) for name in "ab"}
        root = write_files(tmp_path / str(rules), files | {"contractlint.yaml": f"contracts:\n{config}"})
        assert not check(str(root)).findings
        return sum(entry.stat().st_size for entry in (root / disk.CACHE_FOLDER).iterdir())

    assert size(100) < 15 * size(10)


@pytest.mark.parametrize(
    ("path", "old", "new", "runs_again"),
    [
        ("a.ts", "1", "22", False),
        ("c.ts", "1", "22", False),
        ("a.ts", "new B(1)", "1 as B", True),
        ("a.ts", '"./b";', '"./b"; // Quoted in the finding.', True),
        ("c.ts", "type", "const", True),
    ],
)
def test_only_what_was_learned_from_a_file_in_a_cycle_matters(
    tmp_path, stamps, monkeypatch, path, old, new, runs_again
):
    files = {
        "contractlint.yaml": "cycles: {files: {}}",
        "a.ts": 'import { B } from "./b";\nexport { T } from "./c";\nnew B(1);',
        "b.ts": 'import "./a";',
        "c.ts": 'import "./a";\nexport type T = 1;',
    }
    check(str(write_files(tmp_path, files)))
    write_files(tmp_path, {path: files[path].replace(old, new)})
    expected = check(str(tmp_path), cache=False)
    runs, run = [], cycles.check
    monkeypatch.setattr(cycles, "check", lambda *given: runs.append(1) or run(*given))
    assert check(str(tmp_path)) == expected
    assert bool(runs) == runs_again
