"""Keeps what is worked out from a piece of text alone, under the digest of that text, so it is never stale.

An edit to a file then costs only the pieces that it changes, wherever the others have moved.
"""

from contractlint.project import cache
from contractlint.project.disk import digest
from contractlint.project.folder import Folder

_NAME = "derived"
_MAX_UNUSED_BYTES = 2**23
"""Of the entries that a run did not ask for, which other commands or branches may."""


class Derived:
    """A service of the project."""

    def __init__(self, project: Folder) -> None:
        self._project = project
        self._stored: dict[bytes, bytes] | None = None
        self._used: dict[bytes, bytes] = {}
        self._is_modified = False

    def get(self, text: str) -> bytes | None:
        """`text` must also say what is worked out from it."""
        key = _key(text)
        if self._stored is None:
            self._stored = self._load()
        if key in self._stored:
            self._used[key] = self._stored[key]
        return self._used.get(key)

    def put(self, text: str, value: object) -> None:
        if encoded := cache.encode(value):
            self._used[_key(text)] = encoded
            self._is_modified = True

    def save(self) -> None:
        """The latest come first. It reads them again, since a job in another process may have added some."""
        if self._is_modified:
            kept, room = dict(self._used), _MAX_UNUSED_BYTES
            for key, value in self._load().items():
                if key not in kept and (room := room - len(key) - len(value)) >= 0:
                    kept[key] = value
            cache.store(self._project, _NAME, kept)
            self._is_modified = False

    def _load(self) -> dict[bytes, bytes]:
        return cache.load(self._project, _NAME, dict[bytes, bytes]) or {}


def _key(text: str) -> bytes:
    return digest(text.encode(errors="surrogatepass"))
