"""The checked folder. Every read goes through it, so none leaves it, and a past revision looks the same."""

import io
import os
import posixpath
import tokenize
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import filterfalse
from typing import Any, TypeVar, cast

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.core.source import Source, Span
from contractlint.project.dependencies import Dependencies
from contractlint.project.disk import GIT, Disk, Listing, Observations, digest
from contractlint.project.globs import fixed_start, glob_matcher
from contractlint.project.paths import parent, upward
from contractlint.project.repository import Repository

T = TypeVar("T")
MAX_FILE_BYTES = 64 * 2**20
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_NOTHING = Listing(set(), set(), {}, 0)


class Contents(Struct, array_like=True):
    files: list[str]
    closed: dict[str, str] = {}
    """The folders that could not be listed, each with the cause."""


class Project:
    """Paths are relative to `root`, normalised, and use `/`; the root itself is the empty path."""

    def __init__(self, root: str, exclude: Iterable[str] = (), *, use_cache: bool = False) -> None:
        self.root = os.path.realpath(root)
        self.exclude = tuple(exclude)
        self.use_cache = use_cache
        self.present: Project = self
        """The checkout as it is now, where this is a past revision of it."""
        self.counts: Counter[str] = Counter()
        """What was checked, for the summary."""
        self.tallies: dict[str, dict[str, int]] = {}
        self.tally_log: list[tuple[str, dict[str, int]]] = []
        """The arguments of each call of `count_once`, for the cache to repeat."""
        self.sources: dict[str, Source] = {}
        self.disk = Disk(self.root, stamps=use_cache)
        self.seen = Observations()
        """Everything that was asked of the disk, which is all that a result can depend on."""
        self.dependencies = Dependencies()
        self._services: dict[Callable[[Project], Any], Any] = {}
        self._real_folders: dict[str, str] = {"": ""}

    def service(self, factory: Callable[["Project"], T]) -> T:
        """The one `factory(self)` of this project: where readers and resolvers keep what they have parsed."""
        if factory not in self._services:
            self._services[factory] = factory(self)
        return cast("T", self._services[factory])

    def count_once(self, name: str, amounts: dict[str, int]) -> None:
        """Adds to `counts` the amount of each key, such as a path, that no rule has counted yet."""
        self.tally_log.append((name, amounts))
        tally = self.tallies.setdefault(name, {})
        new = {key: amount for key, amount in amounts.items() if key not in tally} if tally else amounts
        tally.update(new)
        self.counts[name] += sum(new.values())

    @cached_property
    def contents(self) -> Contents:
        """It walks the whole folder."""
        from contractlint.project import cache

        if entry := cache.recall(self, "files", Contents):
            cache.adopt(self, entry.inputs)
            return entry.value
        from contractlint.project.listing import list_files

        contents = list_files(self)
        if self.use_cache:
            inputs = cache.observed(self, lambda path: path.endswith((".gitignore", GIT)))
            cache.store(self, "files", cache.Entry(inputs, contents))
        return contents

    @property
    def all_files(self) -> list[str]:
        """Every file that is not git-ignored, sorted. It walks the whole folder."""
        return self.contents.files

    @cached_property
    def files(self) -> list[str]:
        """Every file that is neither git-ignored nor excluded, sorted. It walks the whole folder."""
        return (
            list(filterfalse(glob_matcher(self.exclude), self.all_files)) if self.exclude else self.all_files
        )

    def files_matching(self, glob: str) -> list[str]:
        """Those of `files` that a glob names."""
        if glob == "**":
            return self.files
        start = fixed_start(glob)
        candidates = self.files[
            bisect_left(self.files, start) : bisect_left(self.files, f"{start}\U0010ffff")
        ]
        return list(filter(glob_matcher([glob]), candidates))

    def files_named(self, names: tuple[str, ...]) -> list[str]:
        """The files with one of these names, excluded or not."""
        return [path for path in self.all_files if path.endswith(names) and path.rpartition("/")[2] in names]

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
        """For a caller that tells the cache in some other way what rests on the file."""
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
        data = read_file(self.disk.prefix, path)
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
        data = read_if_there(self.disk.prefix, path)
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

    def at(self, revision: str) -> "Project":
        """The same folder as it was at a git revision."""
        from contractlint.project.revisions import Revisions

        if self.use_cache and revision not in self.seen.revisions:
            self.seen.revisions[revision] = self.commit_of(revision)
        return self.service(Revisions).open(revision)

    def commit_of(self, revision: str) -> str:
        """The commit that a revision names now, or else why it names none."""
        from contractlint.project.revisions import commit_of

        try:
            return commit_of(self.root, revision)
        except InputError as error:
            return error.message


def closed_folder(folder: str, cause: str) -> Unreadable:
    return Unreadable(
        f"the folder {folder or '.'} cannot be read: {cause}", help="Make it readable, or exclude it."
    )


def read_file(prefix: str, path: str) -> bytes:
    """Unrecorded, so only for a caller that has put the file's stamp in `Project.seen`."""
    try:
        file = os.open(prefix + path, _READING)  # A third faster than `open`, over thousands of files.
        try:
            size = os.fstat(file).st_size
            if size > MAX_FILE_BYTES:
                raise Unreadable(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB", _top_of(path))
            data = os.read(file, size)
            while len(data) < size and (more := os.read(file, size - len(data))):
                data += more
            return data
        finally:
            os.close(file)
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}", _top_of(path)) from None


def read_if_there(prefix: str, path: str) -> bytes:
    try:
        return read_file(prefix, path) if os.path.isfile(prefix + path) else b""
    except Unreadable:
        return b""


def decode(path: str, data: bytes) -> Source:
    try:
        is_python = path.endswith((".py", ".pyi"))
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0] if is_python else "utf-8-sig"
        return Source(path, io.TextIOWrapper(io.BytesIO(data), encoding).read())
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        place = Source(path, "\n" * line).line_span(line)
        raise Unreadable(f"{path} is not valid {error.encoding}", place, "Save it as UTF-8.") from None
    except (SyntaxError, LookupError) as error:
        raise Unreadable(f"{path} cannot be decoded: {error}", _top_of(path), "Save it as UTF-8.") from None


def _top_of(path: str) -> Span:
    return Source(path, "").span()
