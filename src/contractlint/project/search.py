"""Finds the files that hold a word. A result rests on which files those are, and not on their other text."""

from collections.abc import Iterable

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.project.checkout import Project
from contractlint.project.disk import UNSURE, digest
from contractlint.project.reading import decode


class WordIndex(Struct, array_like=True):
    """What has been looked for in one list of files. It is kept between runs."""

    stamps: dict[str, int]
    holders: dict[str, set[str]]
    """The files that hold each word."""


class Search(Struct, array_like=True):
    """One question and its answer. `index` is the digest of the list of files."""

    index: bytes
    word: str
    holders: set[str]


def files_holding(project: Project, paths: Iterable[str], *words: str) -> list[str]:
    """Those of `paths` whose text has any of the words. A file that cannot be decoded has none."""
    paths = list(paths)
    holders = project.service(WordSearch).holders(paths, words)
    return [path for path in paths if path in holders] if holders else []


class WordSearch:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._texts: dict[str, str] = {}
        self._current: set[bytes] = set()
        """The indexes that are known to match the files on disk."""
        self.indexes: dict[bytes, WordIndex] = {}
        self.searches: dict[tuple[bytes, str], Search] = {}
        """All that was asked in this run."""
        self.renewed = 0
        """How many files have new stamps in `indexes`."""

    def holders(self, paths: list[str], words: Iterable[str]) -> set[str]:
        name = digest("\0".join(paths).encode(errors="surrogatepass"))
        if name not in self.indexes:
            self.indexes[name] = WordIndex({path: self._project.disk.stamp(path) for path in paths}, {})
        index = self._up_to_date(name)
        found: set[str] = set()
        for word in words:
            if word not in index.holders:
                index.holders[word] = {path for path in paths if word in self._text(path)}
            self.searches.setdefault((name, word), Search(name, word, index.holders[word]))
            found |= index.holders[word]
        return found

    def has_same_answer(self, search: Search) -> bool:
        """Whether the search of an earlier run would find the same files now."""
        return self._up_to_date(search.index).holders[search.word] == search.holders

    def _up_to_date(self, name: bytes) -> WordIndex:
        """Reads only the files that may have changed since the index was stored."""
        index = self.indexes[name]
        if name not in self._current:
            self._current.add(name)
            for path, old_stamp in index.stamps.items():
                stamp = self._project.disk.stamp(path)
                if stamp != old_stamp or stamp == UNSURE:
                    index.stamps[path] = stamp
                    self.renewed += stamp not in (old_stamp, UNSURE)
                    for word, holders in index.holders.items():
                        (holders.add if word in self._text(path) else holders.discard)(path)
        return index

    def _text(self, path: str) -> str:
        # It is not one of the project's sources, which are counted and searched for suppressions.
        if path not in self._texts:
            try:
                self._texts[path] = decode(path, self._project.read_unshared(path)).text
            except InputError:
                self._texts[path] = ""
        return self._texts[path]
