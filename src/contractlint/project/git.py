"""Runs git on one checkout, whichever one a hook's environment points at."""

import os
import re
import subprocess

from contractlint.core.errors import Unreadable, Unresolved, UsageError

_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_RUN_NOTHING_ELSE = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")


class Git:
    """With `git_dir`, the folder is the top of the work tree. Without, git looks for the repository."""

    def __init__(self, folder: str, git_dir: str | None = None, index_file: str | None = None) -> None:
        self.command = ["git", "-C", folder, *_RUN_NOTHING_ELSE]
        # A hook in a linked work tree gets GIT_DIR, under which git takes any folder for the top.
        self.environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
        self.environment["GIT_LFS_SKIP_SMUDGE"] = "1"
        if git_dir:
            self.environment |= {"GIT_DIR": git_dir, "GIT_WORK_TREE": folder}
        if index_file:
            self.environment["GIT_INDEX_FILE"] = index_file

    def ask(self, *arguments: str) -> bytes | None:
        """None if git says no."""
        done = self._run(arguments)
        return None if done.returncode else done.stdout

    def require(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self._run(arguments, given)
        if done.returncode:
            raise UsageError(f"git failed: {' '.join(done.stderr.decode(errors='replace').split())}")
        return done.stdout

    def _run(self, arguments: tuple[str, ...], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                [*self.command, *arguments],
                capture_output=True,
                input=given,
                env=self.environment,
            )
        except OSError as error:
            raise Unreadable(f"reading from the repository needs git: {error.strerror}") from None


def commit_of(root: str, revision: str) -> str:
    found = Git(root).ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if found is not None:
        return found.decode().strip()
    shallow = Git(root).ask("rev-parse", "--is-shallow-repository")
    if shallow is None:
        raise Unresolved(
            f"the revision `{revision}` cannot be read: the checked folder is not in a git repository"
        )
    wanted = _remote_branch(root, revision) or "--tags"
    if shallow.strip() == b"true":
        fetch = (
            f"`git fetch --unshallow {wanted}` (`fetch-depth: 0` on GitHub Actions, `GIT_DEPTH: 0` on GitLab)"
        )
        raise Unresolved(f"this shallow clone lacks the revision `{revision}`; get it with {fetch}")
    raise Unresolved(
        f"there is no revision `{revision}`; if it is only on a remote, `git fetch {wanted}` gets it"
    )


def absent_files(git: Git, commit: str) -> list[str]:
    """Those whose content a partial clone lacks, from the top of the repository. Asking fetches none."""
    objects = git.ask("rev-list", "--objects", "--missing=print", "--no-walk", commit) or b""
    absent = {row[1:] for row in objects.splitlines() if row.startswith(b"?")}
    listing = git.require("ls-tree", "-r", "-z", "--full-tree", commit) if absent else b""
    rows = (row.partition(b"\t") for row in listing.split(b"\0") if row)
    return [os.fsdecode(path) for about, _, path in rows if about.split()[2] in absent]


def _remote_branch(root: str, revision: str) -> str:
    """What `git fetch` needs for `origin/main`. A clone of one branch fetches no other by itself."""
    named = re.fullmatch(r"([\w.-]+)/([\w./-]+)", revision)
    if named and os.fsencode(named[1]) in (Git(root).ask("remote") or b"").split():
        return f"{named[1]} {named[2]}:refs/remotes/{revision}"
    return ""
