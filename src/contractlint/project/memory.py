"""Remembers units of work between runs with what they rest on, so that an edit costs only those it affects.

A unit is a rule, or any part of one that is wrapped in `remember`. Units may nest.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Protocol, TypeVar

from msgspec import msgpack

from contractlint.core.source import SUPPRESSION_MARK
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.dependencies import Node
from contractlint.project.derived import Derived
from contractlint.project.disk import UNSURE, digest
from contractlint.project.ledger import Layer, Ledger, Record
from contractlint.project.search import WordSearch

K = TypeVar("K")
T = TypeVar("T")


class InexactRecall(Exception):
    """The recalled results hold, but it is unclear which files a fresh run would have read for them.

    Those files are counted and searched for suppressions, so the work must start again without recall.
    """


class SideReader(Protocol):
    """Reads files for the project by itself, as a job in `jobs` does."""

    def settle(self) -> None:
        """Notes in the project all that it has read."""

    def close(self) -> None: ...


def readers_of(project: Project) -> list[SideReader]:
    return project.service(_readers)


def _readers(_: Project) -> list[SideReader]:
    return []


def is_remembering(project: Project) -> bool:
    return bool(project.service(_open_memories))


def renew(project: Project, inputs: cache.Inputs) -> int | None:
    """As `cache.renew`, with the summaries of the work that is being remembered."""
    return cache.renew(project, inputs, project.service(_open_memories)[-1].summarize)


def remember(
    project: Project, key: str, kind: type[T], compute: Callable[[], T], *, paths: Iterable[str] = ()
) -> T:
    """The result of `compute`, or the one from an earlier run if nothing that it rests on has changed.

    `kind` is the type of the result, which must be plain data to msgspec. `paths` are the files that the work
    starts at. Whatever else `compute` takes from its caller must be spelled out in `key`. A caller that needs
    the result again calls this again: a copy kept in a service would hide what it rests on.
    """
    memory = project.service(_open_memories)
    return memory[-1].remember(key, kind, compute, paths) if memory else compute()


@contextmanager
def remembering(
    project: Project,
    name: str,
    statement: str = "",
    summarize: cache.Summarize | None = None,
    *,
    recall: bool = True,
) -> Iterator[None]:
    """Lets `remember` use the cache file of this name, and counts the files that the work rests on.

    `statement` is all that the results depend on besides the files. It may raise `InexactRecall` at the end.
    """
    memories, memory = project.service(_open_memories), None
    if project.use_cache:
        stated = digest(statement.encode(errors="surrogatepass"))
        stored = cache.load(project, name, Ledger) if recall else None
        ledger = stored if stored and stored.statement == stated else Ledger(stated)
        memories.append(memory := _Memory(project, ledger, summarize))
    try:
        yield
    finally:
        if memory:
            memories.pop()
        for reader in readers_of(project):
            reader.close()
    if memory:
        project.service(Derived).save()
        memory.finish(name)
    project.count_once("files", dict.fromkeys(project.sources, 1))


def _open_memories(_: Project) -> list["_Memory"]:
    return []


class _Memory:
    def __init__(self, project: Project, ledger: Ledger, summarize: cache.Summarize | None) -> None:
        self._project = project
        self._ledger = ledger
        self.summarize = summarize
        self._is_modified = ledger.drop_outdated(project, summarize) > 0
        self._layers = _LayerWriter(project, ledger)
        self._running = [Record()]
        """The records that are being made. The first stands for the whole run."""
        self._recalled: list[Record] = []

    def remember(self, key: str, kind: type[T], compute: Callable[[], T], paths: Iterable[str]) -> T:
        record = self._ledger.records.get(key)
        value = self._recall(record, kind) if record else self._compute(key, compute, paths)
        self._running[-1].parts.add(key)
        return value

    def finish(self, name: str) -> None:
        project, whole = self._project, self._running[0]
        if self._ledger.possible_sources(self._recalled) - whole.loaded - project.sources.keys():
            raise InexactRecall
        if self._is_modified:
            cache.store(project, name, self._ledger.only(whole.parts))
        project.count_once("files", dict.fromkeys(whole.loaded, 1))
        for path in sorted(whole.marked):
            project.source(path)

    def _recall(self, record: Record, kind: type[T]) -> T:
        self._recalled.append(record)
        self._running[-1].include(record)
        self._project.counts.update(record.counts)
        for counted, amounts in record.tallies:
            self._project.count_once(counted, amounts)
        return msgpack.decode(record.value, type=kind)

    def _compute(self, key: str, compute: Callable[[], T], paths: Iterable[str]) -> T:
        project, record = self._project, Record()
        counts, sources, tallies = project.counts.copy(), len(project.sources), len(project.tally_log)
        self._running.append(record)
        try:
            with project.dependencies.unit(paths) as reached:
                value = compute()
        finally:
            # A caller that handles an error from the work rests on what the work had recalled.
            self._running.pop()
            self._running[-1].include(record)
        for reader in readers_of(project):
            reader.settle()
        record.layers.add(self._layers.top())
        record.files |= self._mark(reached)
        for path, source in _added_after(sources, project.sources).items():
            record.loaded.add(path)
            if SUPPRESSION_MARK in source.text:
                record.marked.add(path)
        record.tallies = project.tally_log[tallies:]
        record.counts = {
            name: total - counts[name]
            for name, total in project.counts.items()
            if name not in project.tallies
        }
        if encoded := cache.encode(value):
            record.value = encoded
            self._ledger.records[key] = record
            self._is_modified = True
        return value

    def _mark(self, reached: set[Node]) -> set[str]:
        """Enters the files that were read, of those that a unit reached, in the ledger."""
        marks, seen = self._ledger.marks, self._project.seen.files
        paths = {node for node in reached if isinstance(node, str) and node in seen}
        for path in paths:
            # If it was edited during this run, then records rest on two versions of it, and none may hold.
            is_same = marks.setdefault(path, seen[path])[1] == seen[path][1]
            marks[path] = seen[path] if is_same else (UNSURE, b"")
        self._ledger.undecoded -= paths
        self._ledger.undecoded |= {path for path in paths if path not in self._project.sources}
        return paths


class _LayerWriter:
    """Cuts the shared inputs of this run into layers, so that no unit's record repeats those before it."""

    def __init__(self, project: Project, ledger: Ledger) -> None:
        self._project = project
        self._layers = ledger.layers
        self._next_number = max(ledger.layers, default=0) + 1
        self._top: int | None = None
        self._written: Counter[str] = Counter()
        self._unread: set[str] = set()
        """Shared files that nothing has read yet."""
        self._undecoded: set[str] = set()
        """Shared files that have been read, and may yet become sources."""

    def top(self) -> int:
        """The number of a layer that rests on all that is shared so far."""
        project = self._project
        seen, shared = cache.observed(project), project.dependencies.newly_shared
        self._unread.update(node for node in shared if isinstance(node, str))
        shared.clear()
        files = {path: seen.files[path] for path in self._unread if path in seen.files}
        self._unread -= files.keys()
        self._undecoded |= files.keys()
        sources = [path for path in self._undecoded if path in project.sources]
        self._undecoded.difference_update(sources)
        folders, scanned = self._unwritten("folders", seen.folders), self._unwritten("scanned", seen.scanned)
        revisions = self._unwritten("revisions", seen.revisions)
        searches = list(self._unwritten("searches", project.service(WordSearch).searches).values())
        if self._top is None or any((files, sources, folders, scanned, revisions, searches)):
            inputs = cache.Inputs(folders, files, revisions, scanned)
            self._layers[self._next_number] = Layer(self._top, inputs, searches, sources)
            self._top = self._next_number
            self._next_number += 1
        return self._top

    def _unwritten(self, name: str, table: dict[K, T]) -> dict[K, T]:
        written, self._written[name] = self._written[name], len(table)
        return _added_after(written, table)


def _added_after(count: int, table: dict[K, T]) -> dict[K, T]:
    """All but the first entries of a table that only grows at its end."""
    return dict(islice(reversed(table.items()), len(table) - count)) if count else table.copy()
