"""Finds the files that hold a word. A result rests on which files those are, and not on their other text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import filterfalse

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.project.checkout import Project
from contractlint.project.disk import UNSURE, digest
from contractlint.project.names import NameIndex, names_in
from contractlint.project.reading import decode

_WHOLE = "\0"
"""Goes before a word that counts only as a whole name."""
_NAME = re.compile(r"[\w$]+", re.ASCII)
_FEW_WORDS = 32
"""Splitting a file into names costs as much as 40 searches. One that has had this many will have more."""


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


class Corpus:
    """Files that are searched many times. One that cannot be decoded holds no word."""

    def __init__(self, project: Project, paths: Iterable[str]) -> None:
        self._search = project.service(WordSearch)
        self._places = {path: place for place, path in enumerate(dict.fromkeys(paths))}
        self._name = digest(_encoded("\0".join(self._places)))

    def holding(self, *words: str) -> list[str]:
        """Those whose text has any of the words, in their order."""
        return sorted(self._search.holders(self._name, self._places, words), key=self._places.__getitem__)

    def naming(self, *names: str) -> list[str]:
        """Like `holding`, but a part of a longer name does not count, which is quicker for many names."""
        return self.holding(*(_WHOLE + name if _NAME.fullmatch(name) else name for name in names))

    def names(self) -> list[str]:
        """Every name in these files. A result that uses them rests on all their text."""
        return self._search.names(self._places)


def files_holding(project: Project, paths: Iterable[str], *words: str) -> list[str]:
    """Those of `paths` whose text has any of the words."""
    return Corpus(project, paths).holding(*words)


def undecodable(project: Project, paths: Sequence[str]) -> Iterator[tuple[str, InputError]]:
    """A search for words finds none in such a file, so what it holds would be missed in silence."""
    for path in sorted(set(paths).difference(files_holding(project, paths, "\n"))):
        try:
            project.source(path)
        except InputError as error:
            yield path, error


def files_ending(project: Project, suffixes: tuple[str, ...]) -> Corpus:
    corpora = project.service(_corpora)
    if suffixes not in corpora:
        corpora[suffixes] = Corpus(project, (path for path in project.files if path.endswith(suffixes)))
    return corpora[suffixes]


def _corpora(_: Project) -> dict[tuple[str, ...], Corpus]:
    return {}


class WordSearch:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._contents: dict[str, bytes] = {}
        self._current: set[bytes] = set()
        """The indexes that are known to match the files on disk."""
        self._names = NameIndex()
        """Of the files that are searched much."""
        self._times_searched = Counter[str]()
        self.indexes: dict[bytes, WordIndex] = {}
        self.searches: dict[tuple[bytes, str], Search] = {}
        """All that was asked in this run."""
        self.renewed = 0
        """How many files have new stamps in `indexes`."""

    def holders(self, name: bytes, paths: Iterable[str], words: Sequence[str]) -> set[str]:
        if name not in self.indexes:
            self.indexes[name] = WordIndex({path: self._project.disk.stamp(path) for path in paths}, {})
        index = self._up_to_date(name)
        if new := [word for word in dict.fromkeys(words) if word not in index.holders]:
            self._look_for(new, index)
        found: set[str] = set()
        for word in words:
            self.searches.setdefault((name, word), Search(name, word, index.holders[word]))
            found |= index.holders[word]
        return found

    def names(self, paths: Iterable[str]) -> list[str]:
        found: set[bytes] = set()
        for path in paths:
            with suppress(InputError):
                found |= names_in(_encoded(self._project.source(path).text))
        return sorted(map(bytes.decode, found))

    def has_same_answer(self, search: Search) -> bool:
        """Whether the search of an earlier run would find the same files now."""
        return self._up_to_date(search.index).holders.get(search.word) == search.holders

    def is_unchanged(self, index: WordIndex) -> bool:
        """Whether every search in the index of an earlier run would find the same files now."""
        return not self._update(index)

    def adopt(self, indexes: dict[bytes, WordIndex], owner: str) -> None:
        """Notes that results now rest on the searches of another, whose indexes are kept apart from ours."""
        for own_name, index in indexes.items():
            name = digest(owner.encode() + own_name)
            self.indexes[name] = index
            for word, holders in index.holders.items():
                self.searches.setdefault((name, word), Search(name, word, holders))

    def _look_for(self, words: list[str], index: WordIndex) -> None:
        unsplit = {}
        for path in filterfalse(self._names.paths.__contains__, index.stamps):
            self._times_searched[path] += len(words)
            if self._times_searched[path] > _FEW_WORDS:
                self._names.add(path, self._data(path))
            else:
                unsplit[path] = self._data(path)
        for word in words:
            holds, wanted = _test_for(word), _encoded(word.removeprefix(_WHOLE))
            found = {path for path, data in unsplit.items() if holds(data)}
            if word.startswith(_WHOLE):
                found |= index.stamps.keys() & self._names.naming(wanted)
            else:
                likely = index.stamps.keys() & self._names.may_hold(wanted)
                found |= {path for path in likely if holds(self._data(path))}
            index.holders[word] = found

    def _up_to_date(self, name: bytes) -> WordIndex:
        if name not in self._current:
            self._current.add(name)
            self._update(self.indexes[name])
        return self.indexes[name]

    def _update(self, index: WordIndex) -> bool:
        """Reads only the files that may have changed since it was stored. Tells whether an answer has."""
        is_changed = False
        for path, old_stamp in index.stamps.items():
            stamp = self._project.disk.stamp(path)
            if stamp != old_stamp or stamp == UNSURE:
                index.stamps[path] = stamp
                self.renewed += stamp not in (old_stamp, UNSURE)
                for word, holders in index.holders.items():
                    if _test_for(word)(self._data(path)) != (path in holders):
                        holders ^= {path}
                        is_changed = True
        return is_changed

    def _data(self, path: str) -> bytes:
        """Its text as UTF-8, which is smaller than a string and so is searched sooner.

        It is not one of the project's sources, which are counted and searched for suppressions.
        """
        if path not in self._contents:
            try:
                self._contents[path] = _encoded(decode(path, self._project.read_unshared(path)).text)
            except InputError:
                self._contents[path] = b""
        return self._contents[path]


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _test_for(word: str) -> Callable[[bytes], bool]:
    wanted = _encoded(word.removeprefix(_WHOLE))
    if not word.startswith(_WHOLE):
        return lambda data: wanted in data

    def holds_whole(data: bytes) -> bool:
        start = data.find(wanted)
        # Most files lack the word, and a plain search tells that before a pattern is even compiled.
        return start >= 0 and _whole(wanted).search(data, start) is not None

    return holds_whole


@cache
def _whole(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"%s(?<![\w$].{%d})(?![\w$])" % (re.escape(name), len(name)))


def holds_name(text: str, name: str) -> bool:
    """A part of a longer name does not count."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not (_NAME.match(text[start - 1 : start]) or _NAME.match(text[end : end + 1])):
            return True
        start = text.find(name, end)
    return False
