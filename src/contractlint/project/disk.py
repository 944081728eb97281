"""What is on disk, asked once in a run, and the marks by which a later run can tell that it is unchanged."""

import os
import stat
import time
from functools import cached_property
from hashlib import sha256
from typing import TypeAlias

from msgspec import Struct

from contractlint.project.paths import relative_to
from contractlint.project.repository import Repository

CACHE_FOLDER = ".contractlint_cache"
GIT = ".git"
"""As the last name of a marked path, it stands for all that the repository there says of its files."""
UNSURE = 0
"""The stamp of something whose next change might not show in its times."""
Mark: TypeAlias = tuple[int, bytes]
"""A stamp, and a digest of the content (or none) that decides when the stamp differs."""

_SECOND = 10**9
_CLOCK_TICK = _SECOND // 20


class Listing(Struct, gc=False):
    """The names in a folder. A symbolic link counts as what it leads to, unless that is outside the root."""

    files: set[str]
    folders: set[str]
    links: dict[str, str]
    """Each link's real path in the project."""
    stamp: int
    problem: str = ""
    """Why the folder could not be listed."""

    def digest(self) -> bytes:
        names = [
            *sorted(self.files),
            "/",
            *sorted(self.folders),
            repr(sorted(self.links.items())),
            self.problem,
        ]
        return digest("\0".join(names).encode(errors="surrogatepass"))


class Contents(Struct, array_like=True):
    """The result of walking a whole project."""

    files: list[str]
    closed: dict[str, str] = {}
    """The folders that could not be listed, each with the cause."""


class Observations(Struct):
    folders: dict[str, Listing] = {}
    unmarked: list[str] = []
    """Those of `folders` that have no mark yet. A mark takes time, and most are never needed twice."""
    folder_marks: dict[str, Mark] = {}
    files: dict[str, Mark] = {}
    revisions: dict[str, str] = {}
    scanned: dict[str, Mark] = {}
    """The files of which only a summary was asked for; see `cache.Inputs`."""


def digest(data: bytes) -> bytes:
    return sha256(data).digest()[:16]


def git_top(folder: str) -> str | None:
    """The top of the git checkout that a real, absolute path lies in."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


class Disk:
    def __init__(self, root: str, *, stamps: bool) -> None:
        self._takes_stamps = stamps
        self.prefix = os.path.join(root, "")
        self._started = time.time_ns()
        self._listings: dict[str, Listing] = {}
        self._stamps: dict[str, int] = {}
        self._repositories: dict[str, Repository] = {}

    @cached_property
    def way_from_top(self) -> list[str] | None:
        """The names that lead from the top of the git checkout to the root; None outside of one."""
        top = git_top(os.path.dirname(self.prefix))
        return None if top is None else self.prefix[len(os.path.join(top, "")) :].split(os.sep)[:-1]

    @cached_property
    def may_hold_cache(self) -> bool:
        """A cache that came with the checkout could say anything, so a tracked one is left alone."""
        way = self.way_from_top
        if os.path.islink(self.prefix + CACHE_FOLDER):
            return False
        if way is None:
            return True
        return not self.repository("../" * len(way) + GIT).tracks_in_any_case("/".join([*way, CACHE_FOLDER]))

    def repository(self, path: str) -> Repository:
        """`path` leads to its `.git`."""
        if path not in self._repositories:
            top = os.path.dirname(os.path.normpath(self.prefix + path))
            self._repositories[path] = Repository(top)
        return self._repositories[path]

    def repository_mark(self, path: str, known: Mark = (UNSURE, b"")) -> Mark:
        """Git rewrites its index all the time, but only the names in it matter."""
        repository = self.repository(path)
        files = filter(os.path.exists, (repository.index_file, repository.exclude_file))
        stamps = tuple(self.stamp(relative_to(file, self.prefix)) for file in files)
        stamp = UNSURE if UNSURE in stamps else hash(stamps)
        if stamp == known[0] != UNSURE:
            return known
        return stamp, digest(b"\0".join([*repository.tracked, b"", repository.excludes]))

    def stamp(self, path: str) -> int:
        """A number that any later change to the file or folder changes. Take it before reading."""
        stamp = self._stamps.get(path)
        if stamp is None:
            if not self._takes_stamps:
                return UNSURE
            try:
                status = os.stat(self.prefix + path)
            except (OSError, ValueError):
                return UNSURE
            modified, changed = status.st_mtime_ns, status.st_ctime_ns
            # A second edit within the resolution of the file system's clock would leave the same times.
            settled = self._started - (_CLOCK_TICK if modified % _SECOND else 2 * _SECOND)
            if modified > settled or changed > settled or (os.name == "nt" and stat.S_ISDIR(status.st_mode)):
                stamp = UNSURE
            else:
                stamp = hash((modified, changed, status.st_size, status.st_ino))
            self._stamps[path] = stamp
        return stamp

    def listing(self, folder: str) -> Listing:
        listing = self._listings.get(folder)
        if listing is None:
            listing = self._listings[folder] = Listing(set(), set(), {}, self.stamp(folder))
            try:
                entries = list(os.scandir(self.prefix + folder))
                listing.files = {entry.name for entry in entries if entry.is_file(follow_symlinks=False)}
                for entry in entries if len(entries) > len(listing.files) else ():
                    if entry.is_symlink():
                        self._add_link(listing, entry)
                    elif entry.is_dir() and entry.name != CACHE_FOLDER:
                        listing.folders.add(entry.name)
            except OSError as error:
                listing.problem, listing.stamp = error.strerror or "it cannot be opened", UNSURE
        return listing

    def _add_link(self, listing: Listing, entry: os.DirEntry[str]) -> None:
        listing.stamp = UNSURE  # What a link leads to can come and go with no change to this folder.
        real = os.path.realpath(entry.path)
        if os.path.join(real, "").startswith(self.prefix):
            listing.links[entry.name] = real[len(self.prefix) :].replace(os.sep, "/")
            if os.path.isfile(real):
                listing.files.add(entry.name)
            elif os.path.isdir(real):
                listing.folders.add(entry.name)
