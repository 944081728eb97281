"""Keeps what is worked out from a piece of text alone, under the digest of that text, so it is never stale.

An edit to a file then costs only the pieces that it changes, wherever the others have moved.
"""

from itertools import islice

from contractlint.project import cache
from contractlint.project.folder import Folder

_NAME = "derived"
_MAX_UNUSED = 30_000
"""Of the entries that a run did not ask for, which other commands or branches may."""


class Derived:
    """A service of the project."""

    def __init__(self, project: Folder) -> None:
        self._project = project
        self._stored: dict[bytes, bytes] | None = None
        self._used: dict[bytes, bytes] = {}
        self._is_modified = False

    def get(self, key: bytes) -> bytes | None:
        if self._stored is None:
            self._stored = self._load()
        if key in self._stored:
            self._used[key] = self._stored[key]
        return self._used.get(key)

    def put(self, key: bytes, value: object) -> None:
        if encoded := cache.encode(value):
            self._used[key] = encoded
            self._is_modified = True

    def save(self) -> None:
        """It reads the entries again, since a job in another process may have added its own."""
        if self._is_modified:
            unused = (entry for entry in self._load().items() if entry[0] not in self._used)
            cache.store(self._project, _NAME, self._used | dict(islice(unused, _MAX_UNUSED)))
            self._is_modified = False

    def _load(self) -> dict[bytes, bytes]:
        return cache.load(self._project, _NAME, dict[bytes, bytes]) or {}
