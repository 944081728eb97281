"""What the product's files declare. Nothing is read as a shape until something asks for it."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import chain
from typing import Self, TypeVar

from msgspec import Struct

from contractlint.config.options import DeclarationOptions
from contractlint.core.errors import InputError
from contractlint.core.progress import Progress
from contractlint.core.source import Source
from contractlint.endpoints.scope import Scope
from contractlint.languages.bundles import is_bundle_at
from contractlint.languages.comments import find_comments
from contractlint.notations.table import has_reader, may_declare
from contractlint.pairing.entries import Entry, read_entry
from contractlint.pairing.homes import Home, package_home
from contractlint.pairing.listing import declared_names
from contractlint.pairing.names import index_by_stem, stem
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.project.memory import remember

T = TypeVar("T")

CONTAINED = (InputError, RecursionError) if os.environ.get("CONTRACTLINT_DEBUG") else (Exception,)
"""One odd declaration in a strange repository is counted as unreadable, and does not end the run."""
_is_a_copy = glob_matcher(["**/{migrations,alembic}/**", "**/specs/[01]??-*/**", "**/*.{backup,bak,old}.*"])
"""These state a contract as it once was, or as it was planned."""
_RELEASE = re.compile(
    r"(?<![A-Za-z\d.])(?:v?(\d+(?:\.\d+)+|\d\d?-\d\d?-\d\d?)(?:-(?:dev|alpha|beta|rc)\.?\d*)?|latest)(?!\w)"
)
_HEADER = 1_500
_GENERATED = re.compile(
    r"@generated|generated (?:by|from|with|via|code|file)|auto-?generated|do not (?:edit|modify)", re.I
)


class Symbol(Struct, frozen=True):
    path: str
    name: str
    home: Home

    @property
    def at(self) -> str:
        return f"{self.path}#{self.name}"


class Catalog:
    def __init__(
        self,
        project: Project,
        progress: Progress = lambda *_: None,
        home_of: Callable[[Project, str], Home] = package_home,
    ) -> None:
        self.project = project
        self._progress = progress
        self.home_of = partial(home_of, project)
        scope = project.service(Scope)
        # A file of ambient types has no calls or routes, and so is no part of the product to `Scope`.
        self.product = [path for path in project.files if scope.is_product(path.replace(".d.", "."))]
        """All files but tests and vendored code."""
        self.files = _newest_releases(
            path for path in self.product if has_reader(path) and not _is_a_copy(path)
        )
        """Those whose declarations count."""
        self.generated: set[str] = set()
        """Those of `declared` that say so."""
        self.counts: Counter[str] = Counter(unreadable=0)
        """For the summary."""
        self.unread: list[str] = []
        """The place and the cause of each file, or step of a migration, that could not be read."""
        self._entries: dict[tuple[str, bool], list[Entry | None]] = {}
        self._services: dict[object, object] = {}

    def service(self, make: Callable[[Self], T]) -> T:
        """What several callers share is made once."""
        if make not in self._services:
            self._services[make] = make(self)
        return self._services[make]  # type: ignore[return-value]

    @cached_property
    def declared(self) -> dict[str, list[Symbol]]:
        """By file."""
        declared = {}
        for done, path in enumerate(self.files):
            self._progress("Listing declarations", done, len(self.files))
            for names, is_generated in self._names_in(path):
                home = self.home_of(path)
                declared[path] = [Symbol(path, name, home) for name in names]
                self.generated.update([path] * is_generated)
        return declared

    def _names_in(self, path: str) -> list[tuple[list[str], bool]]:
        try:
            return self._recalled("names", path, list[tuple[list[str], bool]], _listed)
        except CONTAINED as error:
            self.note_failure(error, path)
            return []

    @cached_property
    def by_stem(self) -> dict[str, list[Symbol]]:
        return index_by_stem(chain.from_iterable(self.declared.values()), lambda symbol: symbol.name)

    def per_file(
        self, question: str, path: str, kind: type[list[T]], ask: Callable[[Project, str], list[T]]
    ) -> list[T]:
        """The answer is kept between runs until a file that it rests on changes."""
        try:
            return self._recalled(question, path, kind, ask)
        except CONTAINED:
            self.counts["unreadable"] += 1
            return []

    def _recalled(self, question: str, path: str, kind: type[T], ask: Callable[[Project, str], T]) -> T:
        compute = partial(ask, self.project, path)
        return remember(self.project, f"{question} {path}", kind, compute, paths=[path])

    def note_unread(self, note: str) -> None:
        if note not in self.unread:
            self.counts["unreadable"] += 1
            self.unread.append(note)

    def note_failure(self, error: Exception, path: str) -> None:
        """A file or folder goes unchecked as a whole, which is told first."""
        place = repr(error.span) if isinstance(error, InputError) and error.span else path
        note = f"{place}: {str(error).rstrip('.')} (so nothing in {path} is checked)"
        self.note_unread(note)
        self.unread.sort(key=note.__ne__)

    def entry(self, at: str, *, as_keys: bool = False) -> Entry | None:
        """None if it is not data, or cannot be read."""
        if (at, as_keys) not in self._entries:
            path = at.partition("#")[0]
            home = self.home_of(path)
            read = partial(_read, at, home, as_keys)
            self._entries[at, as_keys] = self.per_file(
                f"{at} {home} {as_keys}", path, list[Entry | None], read
            )
        return next(iter(self._entries[at, as_keys]), None)

    def count_unread_namesakes(self) -> int:
        """The declarations that could not be read, though another of their name is data."""
        read = [
            (stem(at.partition("#")[2]), found) for (at, keys), found in self._entries.items() if not keys
        ]
        of_data = {name for name, found in read if any(found)}
        return sum(found == [None] and name in of_data for name, found in read)


def _listed(project: Project, path: str) -> list[tuple[list[str], bool]]:
    """The names in a file, and whether it is generated. Protobuf's classes are unlike its JSON."""
    if not may_declare(project, path):
        return []
    text = project.linked_source(path).text
    if is_bundle_at(project, path):
        return []
    header = Source(path, text[:_HEADER])
    remarks = " ".join(comment.text for comment in find_comments(header, rough=True))
    is_generated = bool(_GENERATED.search(remarks))
    if is_generated and ("protoc" in remarks or "protobuf" in remarks):
        return []
    names = declared_names(project, path)
    if is_generated and "sqlc" in remarks:  # Its structs are database rows.
        names = [name for name in names if f"type {name} struct" not in text]
    return [(names, is_generated)] if names else []


def _read(at: str, home: Home, as_keys: bool, project: Project, _: str) -> list[Entry | None]:
    """Empty if it is not data. None stands for one that cannot be read."""
    options = DeclarationOptions(at=at.removesuffix("#"), as_="keys" if as_keys else None)
    try:
        entry = read_entry(project, options, home)
        if entry.form == "array":
            items = read_entry(project, DeclarationOptions(at=f"{at}[]"), home)
            return [items] if items.form in ("values", "union") else []
    except InputError:
        return [None]
    if entry.has_unknown:
        return [None]
    return [entry] if entry.form in ("record", "union", "values", "check") else []


def _newest_releases(paths: Iterable[str]) -> list[str]:
    """Of files that differ only by a release number, as `docs/v1.4/api.json` does, one is current."""
    newest: dict[str, tuple[list[float], str]] = {}
    for path in paths:
        release = _RELEASE.search(path)
        number = [float(part) for part in re.split("[.-]", release[1] or "inf")] if release else []
        family = path.replace(release[0], "\0") if release else path
        newest[family] = max(newest.get(family, (number, path)), (number, path))
    return sorted(path for _, path in newest.values())
