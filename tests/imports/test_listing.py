"""Which files are the project's own."""

import random
import subprocess

import pytest

from contractlint.project.checkout import Project
from tests.support import write_files

NAMES = ["a", "b", "ab", "a.js", "b.c.js", "#c", "d e", "[x]"]
PIECES = [
    "a",
    "b",
    "*",
    "**",
    "*.js",
    "a*",
    "?",
    "[ab]",
    "[!a]*",
    "*.*.js",
    "\\#c",
    "d e",
    "\\[x]",
    "[a-c]?",
    "[",
]


def git(root, *arguments):
    command = ["git", "-C", root, "-c", "core.excludesFile=", "-c", "core.ignoreCase=false", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def pattern(rng):
    body = "/".join(rng.choices(PIECES, k=rng.choice([1, 1, 2, 3])))
    return rng.choice(["", "", "", "!"]) + rng.choice(["", "", "/"]) + body + rng.choice(["", "", "/", " "])


@pytest.mark.parametrize("seed", range(4))
def test_ignore_rules_are_those_of_git(tmp_path, seed):
    rng = random.Random(seed)
    files = {}
    for case in range(40):
        paths = {"/".join(rng.choices(NAMES, k=rng.randint(1, 3))) for _ in range(14)}
        files |= {f"{case}/{path}": "" for path in paths if not any(p.startswith(f"{path}/") for p in paths)}
        for folder in ("", rng.choice([path for path in paths if "/" in path]).split("/")[0] + "/"):
            files[f"{case}/{folder}.gitignore"] = "\n".join(pattern(rng) for _ in range(3))
    plain = Project(str(write_files(tmp_path, files))).files
    git(tmp_path, "init", "-q")
    assert plain == sorted(git(tmp_path, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1])
    assert Project(str(tmp_path)).files == plain


def test_what_is_installed_is_never_listed(tmp_path):
    installed = ["node_modules/a/a.js", "env/pyvenv.cfg", "env/lib/a.py", "c/conda-meta/x", "c/a.py"]
    others = [".contractlint_cache/files", "submodule/.git", "submodule/a.py", ".git", "venv/mine.py"]
    write_files(tmp_path, dict.fromkeys(installed + others, ""))
    assert Project(str(tmp_path)).files == ["submodule/a.py", "venv/mine.py"]


def test_a_folder_of_a_repository_follows_its_rules_unless_it_is_ignored_itself(tmp_path):
    files = ["web/app/dist/a.js", "web/app/gen.ts", "web/app/a.ts", "tmp/dist/a.js", ".git/HEAD"]
    write_files(tmp_path, dict.fromkeys(files, "") | {".gitignore": "dist/\n/web/app/gen.ts\ntmp"})
    assert Project(str(tmp_path / "web/app")).files == ["a.ts"]
    assert Project(str(tmp_path / "tmp")).files == ["dist/a.js"]
