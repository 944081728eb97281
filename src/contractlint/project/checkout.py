"""The checked folder. Every read goes through it, so none leaves it, and a past revision looks the same."""

import io
import os
import tokenize
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar, cast

from contractlint.errors import Unreadable, Unresolved
from contractlint.project.globs import glob_matcher
from contractlint.source import Source, Span

T = TypeVar("T")
MAX_FILE_BYTES = 64 * 2**20


class Project:
    """Paths are relative to `root`, normalised, and use `/`; the root itself is the empty path."""

    def __init__(self, root: str, exclude: Iterable[str] = (), *, use_cache: bool = False) -> None:
        self.root = os.path.realpath(root)
        self.exclude = tuple(exclude)
        self.use_cache = use_cache
        self.counts: Counter[str] = Counter()
        """What was checked, for the summary."""
        self.sources: dict[str, Source] = {}
        self._services: dict[Callable[[Project], Any], Any] = {}

    def service(self, factory: Callable[["Project"], T]) -> T:
        """The one `factory(self)` of this project: where readers and resolvers keep what they have parsed."""
        if factory not in self._services:
            self._services[factory] = factory(self)
        return cast("T", self._services[factory])

    @cached_property
    def files(self) -> list[str]:
        """Every file that is neither git-ignored nor excluded, sorted. It walks the whole folder."""
        from contractlint.project.listing import list_files

        excluded = glob_matcher(self.exclude)
        return [path for path in list_files(self.root) if not excluded(path)]

    def is_file(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self.root, path))

    def is_dir(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self.root, path))

    def list_dir(self, path: str) -> list[str]:
        """The sorted names in a folder; none if it is not one."""
        try:
            return sorted(os.listdir(os.path.join(self.root, path)))
        except OSError:
            return []

    def read_bytes(self, path: str) -> bytes:
        real = os.path.realpath(os.path.join(self.root, path))
        if not real.startswith(os.path.join(self.root, "")):
            raise Unresolved(f"{path} is outside the checked folder")
        if not os.path.isfile(real):
            raise Unresolved(f"there is no file {path}")
        try:
            with open(real, "rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                    raise Unreadable(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB", _top_of(path))
                return file.read()
        except OSError as error:
            raise Unreadable(f"{path} cannot be read: {error.strerror}", _top_of(path)) from None

    def source(self, path: str) -> Source:
        if path not in self.sources:
            self.sources[path] = decode(path, self.read_bytes(path))
        return self.sources[path]

    def at(self, revision: str) -> "Project":
        """The same folder as it was at a git revision."""
        from contractlint.project.revisions import Revisions

        return self.service(Revisions).open(revision)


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
