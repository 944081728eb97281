"""The checked folder at a git revision, read from the object store without touching the work tree."""

import posixpath
import subprocess
import weakref
from contextlib import suppress
from functools import cached_property

from contractlint.core.errors import Unreadable, Unresolved
from contractlint.project.checkout import Project
from contractlint.project.disk import Contents
from contractlint.project.git import Git, commit_of
from contractlint.project.reading import MAX_FILE_BYTES, FileReader

_TREE, _LINK = "040000", "120000"
_MAX_LINKS = 40


def at_revision(project: Project, revision: str) -> Project:
    """The same folder as it was at a git revision."""
    if project.use_cache and revision not in project.seen.revisions:
        project.seen.revisions[revision] = project.commit_of(revision)
    opened = project.service(_opened)
    if revision not in opened:
        opened[revision] = PastProject(project, revision, commit_of(project.root, revision))
    return opened[revision]


def _opened(_: Project) -> dict[str, Project]:
    return {}


class _PastReader(FileReader):
    """Runs git for each file, since workers cannot share one process of it."""

    def __init__(self, root: str, commit: str) -> None:
        super().__init__(root)
        self._commit = commit

    def read(self, path: str) -> bytes:
        data = Git(self._prefix).ask("cat-file", "blob", f"{self._commit}:./{path}")
        if data is None:
            raise Unreadable(f"{path} cannot be read at {self._commit}")
        return data

    def _is_file(self, path: str) -> bool:
        return True  # Reading tells.


class _Objects:
    """Reads any number of objects through one git process."""

    def __init__(self, root: str) -> None:
        self._git = Git(root)
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str) -> bytes | None:
        """None if it is missing or too large."""
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                [*self._git.command, "cat-file", "--batch"],
                stdin=pipe,
                stdout=pipe,
                stderr=subprocess.DEVNULL,
                env=self._git.environment,
            )
            weakref.finalize(self, _stop, self._process)
        process = self._process
        assert process.stdin
        assert process.stdout
        with suppress(OSError, ValueError):
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
            size = int(process.stdout.readline().rpartition(b" ")[2])
            if size <= MAX_FILE_BYTES and len(data := process.stdout.read(size + 1)) > size:
                return data[:size]
        _stop(process)  # What is left of its answer would be taken for the next.
        self._process = None
        return None


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


class PastProject(Project):
    def __init__(self, project: Project, revision: str, commit: str) -> None:
        super().__init__(project.root, project.exclude)
        self.present = project
        self.revision = revision
        self.reader = _PastReader(project.root, commit)
        self._commit = commit
        self._objects = _Objects(project.root)

    @cached_property
    def _entries(self) -> dict[str, tuple[str, str]]:
        """The mode and object name of each file and folder."""
        listing = Git(self.root).ask("ls-tree", "-r", "-t", "-z", self._commit) or b""
        rows = (row.split("\t", 1) for row in listing.decode(errors="surrogateescape").split("\0") if row)
        return {path: (about[:6], about.rpartition(" ")[2]) for about, path in rows} | {"": (_TREE, "")}

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in sorted(self._entries):
            folder, name = posixpath.split(path)
            folders.setdefault(folder, []).extend([name] if name not in ("", "..") else [])
        return folders

    @cached_property
    def contents(self) -> Contents:
        return Contents(sorted(path for path, (mode, _) in self._entries.items() if mode.startswith("100")))

    def _follow(self, path: str) -> str | None:
        """The path with its symbolic links replaced; None if nothing is there."""
        left, reached = posixpath.normpath(path).split("/"), ""
        links = 0
        while left and links < _MAX_LINKS:
            reached = posixpath.normpath(posixpath.join(reached, left.pop(0)))
            reached = "" if reached == "." else reached
            if reached not in self._entries:
                return None
            mode, name = self._entries[reached]
            if mode == _LINK:
                links += 1
                left[:0] = self._blob(name, reached).decode(errors="replace").split("/")
                reached = posixpath.dirname(reached)
        return None if left else reached

    def _mode(self, path: str) -> str:
        real = self._follow(path)
        return "" if real is None else self._entries[real][0]

    def _blob(self, name: str, path: str) -> bytes:
        data = self._objects.read(name)
        if data is None:
            raise Unreadable(f"{path} at `{self.revision}` is too large, or this clone lacks its content")
        return data

    def is_file(self, path: str) -> bool:
        return self._mode(path).startswith("100")

    def is_dir(self, path: str) -> bool:
        return self._mode(path) == _TREE

    def list_dir(self, path: str) -> list[str]:
        real = self._follow(path)
        return [] if real is None else self._folders.get(real, [])

    def real_path(self, path: str) -> str:
        return self._follow(path) or path

    def require_open(self, folder: str) -> None:
        """Git can list every folder."""

    def read_unshared(self, path: str) -> bytes:
        if not self.is_file(path):
            raise Unresolved(f"there is no file {path}")
        return self._blob(self._entries[self._follow(path) or path][1], path)
