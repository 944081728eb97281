"""Replays `audit --since` the parent over consecutive commits, and prints each commit that it would stop.

    python benchmarks/replay.py path/to/repository --commits 100 [--last REV] [--only SHA ...]

It works in a clone of its own, and follows first parents, so a merge counts as one change. The cache is
kept, so each commit is audited once, and serves as the base of the next. Whether a stop is right is for a
reader to judge, against `git show`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from contractlint.project.disk import CACHE_FOLDER
from contractlint.project.git import Git, absent_files
from contractlint.project.staging import write_all_but

TIMEOUT_SECONDS = 600


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=True)
    return done.stdout.strip()


def move_to(clone: Path, commit: str) -> None:
    """Unlike `git checkout`, it does without the files whose content the repository lacks."""
    own = Git(str(clone))
    write_all_but(own, commit, absent_files(own, commit))
    git(clone, "update-ref", "--no-deref", "HEAD", commit)
    git(clone, "clean", "-ffdxq", "--exclude", CACHE_FOLDER)


def errors_of(clone: Path, commit: str) -> list[str]:
    """A run that fails stops the commit too, so it counts as an error."""
    move_to(clone, commit)
    command = [sys.executable, "-m", "contractlint", "audit", "--since", f"{commit}^", "--format", "json"]
    try:
        done = subprocess.run(command, cwd=clone, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return ["could not run: it timed out"]
    if done.returncode not in (0, 1) or not done.stdout:
        return [f"could not run: {done.stderr.strip()}"]
    return [describe(found) for found in json.loads(done.stdout)["findings"] if found["severity"] == "error"]


def describe(finding: dict) -> str:
    places = ", ".join(f"{place['path']}:{place['line']}" for place in finding["locations"][:3])
    return f"{finding['code']} {finding['rule']}: {finding['message']} ({places})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--last", default="HEAD", help="the newest commit to replay")
    parser.add_argument("--only", nargs="+", help="replay just these commits, as after mending a cause")
    options = parser.parse_args()
    listing = ("rev-list", "--first-parent", "--min-parents=1", "--reverse", f"--max-count={options.commits}")
    commits = options.only or git(options.repository, *listing, options.last).split()
    stopped = 0
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch) / "clone"
        git(
            Path(scratch),
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            str(options.repository.resolve()),
            "clone",
        )
        for commit in commits:
            start = time.monotonic()
            errors = errors_of(clone, commit)
            stopped += bool(errors)
            title = git(clone, "log", "-1", "--format=%h %s", commit) + f" ({time.monotonic() - start:.1f} s)"
            print("STOP" if errors else "pass", title, *(f"\n    {error}" for error in errors), flush=True)
    print(f"{stopped} of {len(commits)} commits were stopped.")


if __name__ == "__main__":
    main()
