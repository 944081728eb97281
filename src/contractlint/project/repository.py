"""What a git checkout says of its files: which are tracked, and what `info/exclude` names.

The index is read here, as gitformat-index(5) describes it. Every run needs it, starting git would slow a warm
one down, and in a container git is often absent or refuses a checkout that another user owns.
"""

import os
import re
from bisect import bisect_left
from functools import cached_property

from contractlint.core.errors import UsageError

_HEADER_BYTES = 12
_STAT_BYTES = 40
_EXTENDED_FLAG = 0x40
_COMPRESSED = 4
"""The version of the index in which a name is written as a change to the one before."""


class Repository:
    """Paths start at `top`, the folder that holds `.git`."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.git_dir = os.path.join(top, ".git")
        if link := _read(self.git_dir).partition(b"gitdir:")[2].strip():
            self.git_dir = os.path.realpath(os.path.join(top, os.fsdecode(link)))
        shared = os.fsdecode(_read(os.path.join(self.git_dir, "commondir")).strip())
        self.common_dir = os.path.normpath(os.path.join(self.git_dir, shared))
        """What linked work trees share."""
        self.index_file = self.index_of_hook() or os.path.join(self.git_dir, "index")
        self.exclude_file = os.path.join(self.common_dir, "info", "exclude")

    def index_of_hook(self) -> str | None:
        """Git names the index that it is about to commit, to the hooks of that commit only."""
        named = os.environ.get("GIT_INDEX_FILE")
        if not named:
            return None
        path = os.path.realpath(os.path.join(self.top, named))
        return path if os.path.dirname(path) == os.path.realpath(self.git_dir) else None

    @cached_property
    def excludes(self) -> bytes:
        return _read(self.exclude_file)

    def tracks(self, path: str) -> bool:
        """A path that ends in `/` is a folder, which is tracked if it is a submodule or holds such a file."""
        name = os.fsencode(path.removesuffix("/"))
        return self._first_from(name) == name or self._first_from(name + b"/").startswith(name + b"/")

    def tracked_below(self, folder: str) -> list[bytes]:
        name = os.fsencode(folder)
        return self.tracked[bisect_left(self.tracked, name + b"/") : bisect_left(self.tracked, name + b"0")]

    def tracks_in_any_case(self, path: str) -> bool:
        """Whether git tracks this ASCII path in any letter case, which some file systems ignore."""
        wanted = os.fsencode(path).lower()
        is_plain = self._version != _COMPRESSED and not self._is_split
        if is_plain and wanted not in self._index.lower():
            return False
        return any((name.lower() + b"/").startswith(wanted + b"/") for name in self.tracked)

    def _first_from(self, name: bytes) -> bytes:
        place = bisect_left(self.tracked, name)
        return self.tracked[place] if place < len(self.tracked) else b""

    @cached_property
    def tracked(self) -> list[bytes]:
        """Sorted."""
        if self._is_split:
            from contractlint.project.git import Git

            return Git(self.top, self.git_dir, self.index_file).require("ls-files", "-z").split(b"\0")[:-1]
        try:
            return self._parse_names() if self._index else []
        except (ValueError, IndexError):
            raise UsageError(f"git's index {self.index_file} is damaged, or of an unknown version") from None

    @cached_property
    def _index(self) -> bytes:
        return _read(self.index_file)

    @property
    def _version(self) -> int:
        return int.from_bytes(self._index[4:8])

    @cached_property
    def _is_split(self) -> bool:
        """Such an index holds only the changes to another, and git has to put the two together."""
        return bool(self._index) and any(name.startswith("sharedindex.") for name in os.listdir(self.git_dir))

    def _parse_names(self) -> list[bytes]:
        data, version = self._index, self._version
        if not data.startswith(b"DIRC") or version not in (2, 3, _COMPRESSED):
            raise ValueError(version)
        config = _read(os.path.join(self.common_dir, "config"))
        flags_offset = _STAT_BYTES + (32 if re.search(rb"(?i)objectformat\s*=\s*sha256", config) else 20)
        names = []
        name, entry = b"", _HEADER_BYTES
        for _ in range(int.from_bytes(data[8:_HEADER_BYTES])):
            start = entry + flags_offset + (4 if data[entry + flags_offset] & _EXTENDED_FLAG else 2)
            if version == _COMPRESSED:
                dropped, start = _varint(data, start)
                end = data.index(0, start)
                name = name[: len(name) - dropped] + data[start:end]
                entry = end + 1
            else:
                end = data.index(0, start)
                name = data[start:end]
                entry += (end - entry) // 8 * 8 + 8  # NULs pad it to a multiple of eight bytes.
            names.append(name)
        return names


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """The number at an offset, and the offset after it."""
    number = data[offset] & 0x7F
    while data[offset] & 0x80:
        offset += 1
        number = (number + 1) << 7 | data[offset] & 0x7F
    return number, offset + 1


def _read(path: str) -> bytes:
    """Empty where there is no such file."""
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
