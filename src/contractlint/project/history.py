"""An earlier commit as a folder on disk, and what has changed since.

A whole check runs on such a copy as it does on any checkout, with workers and a cache of its own. To read
only a few files of a revision, `revisions` is cheaper.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from contractlint.core.errors import InputError, UsageError
from contractlint.project.disk import git_top
from contractlint.project.git import Git, absent_files, commit_of
from contractlint.project.repository import Repository
from contractlint.project.staging import check_out, spare_index

_ABANDONED_SECONDS = 900
_PARTIAL_CLONE_KEYS = r"^(remote\..*\.promisor|extensions\.partialclone)$"
_DEEPEN = "`git fetch --unshallow` (`fetch-depth: 0` on GitHub Actions, `GIT_DEPTH: 0` on GitLab)"


class Changes(Struct):
    """Paths are relative to the checked folder."""

    edited: list[str] = []
    """The files that are new or have other content, by their present names."""
    renamed: dict[str, str] = {}
    """From the former path to the present one."""


def named_commit(root: str, revision: str) -> str:
    try:
        return commit_of(root, revision)
    except InputError as error:
        raise UsageError(error.message) from None


def merge_base(root: str, revision: str) -> str:
    git = Git(root)
    if found := git.ask("merge-base", named_commit(root, revision), named_commit(root, "HEAD")):
        return found.decode().strip()
    if (git.ask("rev-parse", "--is-shallow-repository") or b"").strip() == b"true":
        raise UsageError(
            f"this shallow clone lacks the commit where HEAD left `{revision}`; get it with {_DEEPEN}"
        )
    raise UsageError(f"`{revision}` and HEAD have no commit in common")


def clean_head(root: str) -> str | None:
    """The commit that is checked out, if the files on disk are just those of that commit."""
    git = Git(root)
    # A file that git was told not to look at, or to leave out, has a tag other than `H`.
    tags = {row[:1] for row in git.require("ls-files", "-v", "-z").split(b"\0") if row}
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
    status = git.ask("--no-optional-locks", "status", *options)
    if tags != {b"H"} or status is None:
        return None
    head, rows = named_commit(root, "HEAD"), os.fsdecode(status).split("\0")[:-1]
    if any(row[:2].strip() != "D" for row in rows):
        return None
    # A file whose content the clone lacks is in no copy of the commit either.
    return head if not rows or {row[3:] for row in rows} <= set(absent_files(git, head)) else None


def changes_since(root: str, commit: str) -> Changes:
    """Files that git does not track yet count too, so a file that was moved by hand is seen as renamed."""
    repository = _repository_of(root)
    with tempfile.TemporaryDirectory() as folder, spare_index(repository, folder) as git:
        git.ask("-c", "core.splitIndex=false", "add", "--intent-to-add", "--ignore-errors", ".")
        diff = ("diff", "--name-status", "-z", "--find-renames", "-l0", commit, "--")
        listing = git.ask(*diff)
        if listing is None:
            absent = (f":(exclude,literal){path}" for path in absent_files(git, commit))
            listing = git.require(*diff, *absent)
    way = os.path.relpath(os.path.realpath(root), repository.top).replace(os.sep, "/")
    prefix = "" if way == "." else f"{way}/"
    changes = Changes()
    cells = iter(os.fsdecode(listing).split("\0")[:-1])
    for status in cells:
        former = next(cells)
        path = next(cells) if status[0] in "RC" else former
        if status != "D" and path.startswith(prefix):
            changes.edited.append(path.removeprefix(prefix))
            if status[0] == "R" and former.startswith(prefix):
                changes.renamed[former.removeprefix(prefix)] = path.removeprefix(prefix)
    return changes


@contextmanager
def copy_at(root: str, commit: str, *, keep: bool, is_needed: Callable[[str], object]) -> Iterator[str]:
    """The checked folder as it was. With `keep`, the next copy rewrites only the files that differ.

    It does without a file whose content cannot be had, unless that is needed and is in the folder today.
    """
    repository = _repository_of(root)
    with _workplace(repository, keep) as place:
        top = os.path.join(place, os.path.basename(repository.top))
        for path in _check_out_what_is_there(repository, commit, top, os.path.join(place, ".index")):
            present = os.path.join(repository.top, path)
            is_inside = present.startswith(os.path.join(os.path.realpath(root), ""))
            if is_inside and is_needed(path) and os.path.isfile(present):
                raise UsageError(
                    f"this partial clone lacks {path} as it was at {commit[:12]}, and git could not fetch "
                    "it; let git reach the remote, or clone without `--filter`"
                )
        folder = os.path.normpath(os.path.join(top, os.path.relpath(os.path.realpath(root), repository.top)))
        os.makedirs(folder, exist_ok=True)  # The change may have added it.
        yield folder


def _check_out_what_is_there(repository: Repository, commit: str, folder: str, index_file: str) -> list[str]:
    """Gives the files that it left out. A partial clone first gets the chance to fetch them."""
    git = Git(repository.top, repository.git_dir)
    absent = absent_files(git, commit)
    if absent and git.ask("config", "--get-regexp", _PARTIAL_CLONE_KEYS):
        with suppress(UsageError):
            check_out(repository, commit, folder, index_file)
            return []
        absent = absent_files(git, commit)
    check_out(repository, commit, folder, index_file, absent)
    return absent


def _repository_of(root: str) -> Repository:
    top = git_top(os.path.realpath(root))
    if top is None:
        raise UsageError("the checked folder is not in a git repository")
    return Repository(top)


@contextmanager
def _workplace(repository: Repository, keep: bool) -> Iterator[str]:
    """The kept one serves one run at a time. Any other run gets a temporary folder."""
    place = os.path.join(repository.git_dir, "contractlint", "past")
    lock = f"{place}.lock"
    if keep and _acquire(lock):
        try:
            yield place
        finally:
            with suppress(OSError):
                os.rmdir(lock)
    else:
        with tempfile.TemporaryDirectory(prefix="contractlint-", ignore_cleanup_errors=True) as temporary:
            yield os.path.realpath(temporary)


def _acquire(lock: str) -> bool:
    with suppress(OSError):
        if os.stat(lock).st_mtime < time.time() - _ABANDONED_SECONDS:
            os.rmdir(lock)
    try:
        os.makedirs(lock)
    except OSError:
        return False
    return True
