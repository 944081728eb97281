"""A folder on disk, which notes all that is asked of it. No read leaves it."""

import os
import posixpath
from collections.abc import Callable
from copy import copy
from typing import Any, Self, TypeVar

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.core.source import Source
from contractlint.project.dependencies import Dependencies
from contractlint.project.disk import Disk, Listing, Observations, digest
from contractlint.project.paths import parent, upward
from contractlint.project.reading import FileReader, decode
from contractlint.project.repository import Repository

T = TypeVar("T")
_NOTHING = Listing(set(), set(), {}, 0)


class Folder:
    """Paths are relative to `root`, normalised, and use `/`; the root itself is the empty path."""

    def __init__(self, root: str, *, use_cache: bool = False) -> None:
        self.root = os.path.realpath(root)
        self.use_cache = use_cache
        self.disk = Disk(self.root, stamps=use_cache)
        self.reader = FileReader(self.disk.prefix)
        self._start_afresh()

    def twin(self) -> Self:
        """The same files, of which nothing has been read yet."""
        twin = copy(self)
        twin._start_afresh()
        return twin

    def _start_afresh(self) -> None:
        self.sources: dict[str, Source] = {}
        self.seen = Observations()
        """Everything that was asked of the disk, which is all that a result can depend on."""
        self.dependencies = Dependencies()
        self._services: dict[Callable[[Any], Any], Any] = {}
        self._real_folders: dict[str, str] = {"": ""}

    def service(self, factory: Callable[[Self], T]) -> T:
        """The one `factory(self)` of this project: where readers and resolvers keep what they have parsed."""
        if factory not in self._services:
            self._services[factory] = factory(self)
        made: T = self._services[factory]
        return made

    def listing(self, folder: str) -> Listing:
        """Empty for what is not a folder of the project."""
        listing = self.seen.folders.get(folder)
        if listing is None:
            if not self.is_dir(folder):
                return _NOTHING
            listing = self.seen.folders[folder] = self.disk.listing(folder)
            self.seen.unmarked.append(folder)
        return listing

    def is_file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self.listing(folder).files and path[0] != "/"

    def is_dir(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return not path or (name in self.listing(folder).folders and path[0] != "/")

    def list_dir(self, path: str) -> list[str]:
        """The sorted names in a folder; none if it is not one."""
        listing = self.listing(path)
        return sorted(listing.files | listing.folders)

    def real_path(self, path: str) -> str:
        """The one name of a file or folder that symbolic links may give several."""
        folder, _, name = path.rpartition("/")
        if folder not in self._real_folders:
            self._real_folders[folder] = self.real_path(folder)
        folder = self._real_folders[folder]
        return self.listing(folder).links.get(name, f"{folder}/{name}" if folder else name)

    def read_bytes(self, path: str) -> bytes:
        self.dependencies.share(posixpath.normpath(path))
        return self.read_unshared(path)

    def read_unshared(self, path: str) -> bytes:
        """Reads a file for a caller that tells the cache in some other way what rests on it."""
        path = posixpath.normpath(path)
        if not self.is_file(path):
            real = os.path.realpath(os.path.join(self.root, path.replace("\0", "")))
            if not os.path.join(real, "").startswith(self.disk.prefix):
                raise Unresolved(f"{path} is outside the checked folder")
            self.require_open(parent(path))
            raise Unresolved(f"there is no file {path}")
        stamp = self.disk.stamp(path)
        is_first = path not in self.seen.files
        self.seen.files.setdefault(path, (stamp, b""))
        data = self.reader.read(path)
        if self.use_cache and is_first:
            self.seen.files[path] = (stamp, digest(data))
        return data

    def require_open(self, folder: str) -> None:
        """Raises if it, or a folder above it, cannot be listed, so that nothing is known of its files."""
        for above in upward(folder):
            if cause := self.listing(above).problem:
                raise closed_folder(above, cause)

    def read_above(self, path: str) -> bytes:
        """A `.gitignore` of the repository around the root; empty if there is none."""
        stamp = self.disk.stamp(path)
        data = self.reader.read_if_there(path)
        self.seen.files[path] = (stamp, digest(data))
        self.dependencies.share(path)
        return data

    def repository(self, path: str) -> Repository:
        """The git checkout whose `.git` is at this path, which may lie above the root."""
        if self.use_cache and path not in self.seen.files:
            self.seen.files[path] = self.disk.repository_mark(path)
            self.dependencies.share(path)
        return self.disk.repository(path)

    def source(self, path: str) -> Source:
        self.dependencies.share(posixpath.normpath(path))
        return self._decoded(path)

    def linked_source(self, path: str) -> Source:
        """Like `source`, for a caller that records how it came to the file; see `dependencies`."""
        self.dependencies.use(path)
        if path not in self.sources and path != posixpath.normpath(path):
            return self.source(path)
        return self._decoded(path)

    def _decoded(self, path: str) -> Source:
        if path not in self.sources:
            self.sources[path] = decode(path, self.read_unshared(path))
        return self.sources[path]

    def commit_of(self, revision: str) -> str:
        """The commit that a revision names now, or else why it names none."""
        from contractlint.project.git import commit_of

        try:
            return commit_of(self.root, revision)
        except InputError as error:
            return error.message


def closed_folder(folder: str, cause: str) -> Unreadable:
    return Unreadable(
        f"the folder {folder or '.'} cannot be read: {cause}", help="Make it readable, or exclude it."
    )
