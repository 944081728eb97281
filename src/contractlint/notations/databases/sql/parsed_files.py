"""Keeps what each migration was parsed into between runs, so that a new one costs only itself."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

from msgspec import msgpack

from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.disk import digest

T = TypeVar("T")
_Entries: TypeAlias = dict[str, dict[bytes, bytes]]
"""For each folder, the results by the digest of their input."""
_NAME = "migrations"


class ParsedFiles:
    """For one folder. A result rests on its text alone, so neither a file's name nor its age matters."""

    def __init__(self, project: Project, folder: str) -> None:
        self._project, self._folder = project, folder
        self._earlier = project.service(_entries).get(folder, {})
        self._used: dict[bytes, bytes] = {}

    def result(self, question: str, text: str, kind: type[T], compute: Callable[[], T]) -> T:
        if not self._project.use_cache:
            return compute()
        key = digest(f"{question}\0{text}".encode(errors="surrogatepass"))
        if key in self._earlier:
            self._used[key] = self._earlier[key]
            return msgpack.decode(self._earlier[key], type=kind)
        value = compute()
        if encoded := cache.encode(value):
            self._used[key] = encoded
        return value

    def store(self) -> None:
        if self._used.keys() != self._earlier.keys():
            entries = self._project.service(_entries)
            entries[self._folder] = self._used
            cache.store(self._project, _NAME, entries)


def _entries(project: Project) -> _Entries:
    return cache.load(project, _NAME, _Entries) or {}
