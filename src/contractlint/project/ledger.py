"""The stored form of remembered work, and the test of which of it still holds."""

from collections.abc import Iterable

from msgspec import Struct

from contractlint.project.cache import Inputs, Summarize, file_mark, renew
from contractlint.project.checkout import Project
from contractlint.project.disk import UNSURE, Mark
from contractlint.project.search import Search, WordIndex, WordSearch


class Layer(Struct, array_like=True):
    """The shared inputs that a run added since its previous layer. What rests on one rests on those below."""

    below: int | None
    inputs: Inputs
    searches: list[Search]
    sources: list[str]
    """Those of the files that were decoded."""


class Record(Struct, array_like=True):
    """One unit of work: its result, what that rests on, and what it added to the summary of the run."""

    value: bytes = b""
    layers: set[int] = set()
    files: set[str] = set()
    """The files that it reached through links."""
    loaded: set[str] = set()
    """The sources that it was the first to read, and so certainly needs."""
    marked: set[str] = set()
    """Those of `loaded` that may hold a suppression."""
    counts: dict[str, int] = {}
    tallies: list[tuple[str, dict[str, int]]] = []
    parts: set[str] = set()
    """The keys of the units inside it."""

    def include(self, part: "Record") -> None:
        self.layers |= part.layers
        self.files |= part.files
        self.loaded |= part.loaded
        self.marked |= part.marked
        self.parts |= part.parts


class Ledger(Struct, array_like=True):
    statement: bytes
    """The digest of all else that the results depend on, such as the config."""
    records: dict[str, Record] = {}
    layers: dict[int, Layer] = {}
    """A layer comes after the one below it."""
    marks: dict[str, Mark] = {}
    """The mark of each file that a record reached."""
    undecoded: set[str] = set()
    """Those of `marks` that are not sources."""
    indexes: dict[bytes, WordIndex] = {}

    def drop_outdated(self, project: Project, summarize: Summarize | None) -> int:
        """Forgets what rests on a changed input. Returns how many inputs were touched without a change."""
        search = project.service(WordSearch)
        search.indexes = self.indexes = self.indexes | search.indexes
        renewed = 0
        for number, layer in list(self.layers.items()):
            stands = layer.below is None or layer.below in self.layers
            touched = renew(project, layer.inputs, summarize) if stands else None
            if touched is None or not all(map(search.has_same_answer, layer.searches)):
                del self.layers[number]
            renewed += touched or 0
        renewed += self._renew_marks(project)
        self.records = {
            key: record
            for key, record in self.records.items()
            if record.layers <= self.layers.keys() and record.files <= self.marks.keys()
        }
        return renewed + search.renewed

    def _renew_marks(self, project: Project) -> int:
        """Drops the marks of files that have changed. Returns how many others got a new stamp."""
        renewed = 0
        for path, old in list(self.marks.items()):
            if project.disk.stamp(path) == old[0] != UNSURE:
                continue
            if new := file_mark(project, path, old):
                self.marks[path] = new
                renewed += new[0] not in (old[0], UNSURE)
            else:
                del self.marks[path]
                self.undecoded.discard(path)
        return renewed

    def possible_sources(self, records: list[Record]) -> set[str]:
        """Every source that one of these records may have used."""
        reached = {path for record in records for path in record.files} - self.undecoded
        return reached.union(*(layer.sources for layer in self._layers_under(records).values()))

    def only(self, keys: set[str]) -> "Ledger":
        """A ledger with these records, and without what only the others needed."""
        records = {key: record for key, record in self.records.items() if key in keys}
        layers = self._layers_under(records.values())
        files = {path for record in records.values() for path in record.files}
        searched = {search.index for layer in layers.values() for search in layer.searches}
        return Ledger(
            self.statement,
            records,
            layers,
            {path: self.marks[path] for path in files},
            self.undecoded & files,
            {name: self.indexes[name] for name in searched},
        )

    def _layers_under(self, records: Iterable[Record]) -> dict[int, Layer]:
        wanted: set[int | None] = {number for record in records for number in record.layers}
        for number, layer in reversed(self.layers.items()):
            if number in wanted:
                wanted.add(layer.below)
        return {number: layer for number, layer in self.layers.items() if number in wanted}
