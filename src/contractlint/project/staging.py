"""A copy of what is being committed, so that a hook is not swayed by files or edits that are left out of it.

The copy lies in the git folder, and git rewrites only the files that differ from the last time. So it keeps a
cache of its own, and a hook's run is as warm as any other.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from contractlint.core.errors import UsageError
from contractlint.project.disk import CACHE_FOLDER, digest, git_top
from contractlint.project.git import Git
from contractlint.project.paths import is_outside, relative_to
from contractlint.project.repository import Repository

_SUBMODULE = b"160000 "
_LOCK_SECONDS = 60


class StagedCopy:
    def __init__(self, repository: Repository, tree: str) -> None:
        self._top = repository.top
        self._folder = os.path.join(repository.git_dir, "contractlint", "staged")
        check_out(repository, tree, self._folder, os.path.join(repository.git_dir, "contractlint", "index"))

    def locate(self, path: str) -> str:
        """The copy of a file or folder. One outside the checkout stands for itself."""
        folder, name = os.path.split(os.path.abspath(path))
        real = os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)
        relative = relative_to(real, self._top)
        if is_outside(relative) or os.path.isabs(relative):
            return path
        copy = os.path.normpath(os.path.join(self._folder, relative))
        if not os.path.exists(copy):
            raise UsageError(
                f"{relative} is not in the commit; `git add` it, or check the files on disk with --no-staged"
            )
        return copy


def staged_copy(root: str, *, is_required: bool) -> StagedCopy | None:
    """Unless it is required, None where no hook of this checkout is running."""
    top = git_top(os.path.realpath(root))
    if top is None:
        if is_required:
            raise UsageError("--staged needs a git repository, and the checked folder is in none")
        return None
    repository = Repository(top)
    if is_required or repository.index_of_hook():
        tree = _write_tree(repository, with_edits=False)
    elif os.environ.get("PRE_COMMIT") and _runs_in(repository):
        # The pre-commit framework names what is pushed. Run by hand, it is about the tracked files on disk.
        tree = os.environ.get("PRE_COMMIT_TO_REF") or _write_tree(repository, with_edits=True)
    else:
        return None
    return StagedCopy(repository, tree)


def _runs_in(repository: Repository) -> bool:
    """A hook may also run tests, which check repositories of their own."""
    return os.path.isfile(os.path.join(repository.top, ".pre-commit-config.yaml"))


def _write_tree(repository: Repository, *, with_edits: bool) -> str:
    with spare_index(repository, repository.git_dir) as git:
        if with_edits:
            git.require("-c", "core.splitIndex=false", "add", "--update")
        return git.require("-c", "core.splitIndex=false", "write-tree").decode().strip()


@contextmanager
def spare_index(repository: Repository, folder: str) -> Iterator[Git]:
    """Git on a copy of the index in this folder, so that the real one is neither locked nor changed."""
    index_file = os.path.join(folder, f"contractlint-index-{os.urandom(6).hex()}")
    try:
        with suppress(FileNotFoundError):
            _copy_with_time(repository.index_file, index_file)
        yield Git(repository.top, repository.git_dir, index_file)
    finally:
        with suppress(FileNotFoundError):
            os.remove(index_file)


def _copy_with_time(source: str, target: str) -> None:
    """By the time of an index, git tells which of its entries are too recent to trust."""
    with open(source, "rb") as original, open(target, "xb") as copy:
        status = os.fstat(original.fileno())
        copy.write(original.read())
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def check_out(
    repository: Repository, tree: str, folder: str, index_file: str, without: Sequence[str] = ()
) -> None:
    """Makes the folder a copy of a tree or commit. The index remembers what the folder holds."""
    os.makedirs(os.path.dirname(index_file), exist_ok=True)
    os.makedirs(folder, exist_ok=True)
    # It makes the copy a checkout of the same repository, with its revisions and its tracked files.
    _write_if_changed(os.path.join(folder, ".git"), b"gitdir: " + os.fsencode(repository.git_dir) + b"\n")
    git = Git(folder, repository.git_dir, index_file)
    if without:
        write_all_but(git, tree, without)
    else:
        _read_tree(git, tree, f"{index_file}.lock")
    git.require("clean", "-ffdxq", "--exclude", CACHE_FOLDER)  # What a killed run or a submodule left.
    if not os.path.isfile(os.path.join(folder, ".gitmodules")):
        return
    for row in git.require("ls-files", "--stage", "-z").split(b"\0"):
        if row.startswith(_SUBMODULE):
            about, _, path = os.fsdecode(row).partition("\t")
            source, copy = os.path.join(repository.top, path), os.path.join(folder, path)
            own_index = f"{index_file}-{digest(os.fsencode(path)).hex()}"
            _check_out_submodule(source, about.split()[1], copy, own_index)


def write_all_but(git: Git, tree: str, paths: Sequence[str]) -> None:
    """Writes the files that differ, and leaves those that the tree lacks for `git clean`."""
    options = ("-c", "core.splitIndex=false")
    git.require(*options, "read-tree", "--reset", "--no-recurse-submodules", tree)
    listing = b"".join(os.fsencode(path) + b"\0" for path in paths)
    git.require(*options, "update-index", "--force-remove", "-z", "--stdin", given=listing)
    git.require(*options, "checkout-index", "--all", "--force", "--index")


def _check_out_submodule(source: str, commit: str, folder: str, index_file: str) -> None:
    """One whose commit was never fetched is empty, as in a fresh clone."""
    if os.path.exists(os.path.join(source, ".git")) and Git(source).ask("cat-file", "-e", commit) is not None:
        check_out(Repository(source), commit, folder, index_file)
    else:
        from shutil import rmtree

        with suppress(FileNotFoundError):
            rmtree(folder)


def _read_tree(git: Git, tree: str, lock_file: str) -> None:
    """Hooks for several folders may run at once. They want the same tree, so each only waits its turn."""
    deadline = time.monotonic() + _LOCK_SECONDS
    arguments = ("-c", "core.splitIndex=false", "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
    while True:
        try:
            git.require(*arguments)
            return
        except UsageError as error:
            if f"{os.path.basename(lock_file)}'" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def _write_if_changed(path: str, content: bytes) -> None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        if file.read() == content:
            return
    with open(path, "wb") as output:
        output.write(content)
