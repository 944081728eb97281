"""The names that each file spells, which spare a search most of the files."""

import re
from collections import defaultdict
from collections.abc import Iterator

_BLANK_THE_REST = re.sub(rb"[^\w$]", b" ", bytes(range(256)))
_SHORTEST_PART = 4
"""A shorter one is in so many names that it narrows nothing."""


def names_in(data: bytes) -> set[bytes]:
    return set(data.translate(_BLANK_THE_REST).split())


class NameIndex:
    def __init__(self) -> None:
        self.paths: set[str] = set()
        self._by_name = defaultdict[bytes, list[str]](list)
        self._listed = b""
        """Each name between spaces. It is made again after a file is added."""

    def add(self, path: str, data: bytes) -> None:
        self.paths.add(path)
        self._listed = b""
        by_name = self._by_name
        for name in names_in(data):
            by_name[name].append(path)

    def naming(self, name: bytes) -> set[str]:
        return set(self._by_name.get(name, ()))

    def may_hold(self, text: bytes) -> set[str]:
        """All files that hold the text, and some others. What stands at its ends may be part of a name."""
        parts = text.translate(_BLANK_THE_REST).split(b" ")
        if whole := list(filter(None, parts[1:-1])):
            return set(min((self._by_name.get(name, ()) for name in whole), key=len))
        part = max((parts[0] + b" ", b" " + parts[-1]), key=len) if parts[1:] else text
        if len(part) < _SHORTEST_PART:
            return self.paths
        return set().union(*map(self._by_name.__getitem__, self._names_with(part)))

    def _names_with(self, part: bytes) -> Iterator[bytes]:
        """A space in `part` stands for an end of the name."""
        listed = self._listed = self._listed or b" %s " % b" ".join(self._by_name)
        at = listed.find(part)
        while at >= 0:
            end = listed.index(b" ", at + 1)
            yield listed[listed.rindex(b" ", 0, at + 1) + 1 : end]
            at = listed.find(part, end)
