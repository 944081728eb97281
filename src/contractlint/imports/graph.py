"""The import graph. Files are scanned when first asked for, in parallel, and remembered between runs."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property, partial

from msgspec import Struct, msgpack

from contractlint.config.import_settings import ImportSettings
from contractlint.core.errors import InputError, Unreadable
from contractlint.core.findings import Finding
from contractlint.core.source import Source
from contractlint.imports.edges import FileImports, Link
from contractlint.languages.edges import Edge
from contractlint.languages.linker import Linker
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import steers_imports
from contractlint.languages.table import import_language_of, load, with_imports
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.disk import UNSURE, digest

_FILES_PER_WORKER = 300
_FILES_PER_CHANGE = 200
"""While fewer than one file in this many has changed, scanning them again costs less than saving."""


class _Record(Struct, gc=False, array_like=True):
    """What the cache holds for one file. The parts stay encoded until a rule asks for the file."""

    stamp: int
    scan: bytes
    digest: bytes
    """The digest of the scan."""
    imports: bytes = b""
    """Empty once a manifest or a folder's content has changed."""


class ImportGraph:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._imports: dict[str, FileImports] = {}
        self._unsaved = 0
        self._linkers: dict[str, Linker] = {}

    @cached_property
    def files(self) -> set[str]:
        """The files that have imports, less those that the config excludes."""
        return set(with_imports(self._project.files))

    @cached_property
    def reachable_files(self) -> set[str]:
        """The files that a chain may pass through. Excluding a file does not stop it from being loaded."""
        project = self._project
        return set(with_imports(project.all_files)) if project.exclude else self.files

    @cached_property
    def _cache_name(self) -> str:
        """Two configs of one folder may send the same import to different places."""
        settings = self._project.service(ImportSettings).options
        return f"imports-{digest(msgpack.encode(settings)).hex()}"

    @cached_property
    def _records(self) -> dict[str, _Record]:
        entry = cache.load(self._project, self._cache_name, cache.Cached[dict[str, _Record]])
        if entry is None:
            return {}
        if cache.renew(self._project, entry.inputs) is not None:
            cache.adopt(self._project, entry.inputs)
            return entry.value
        return {
            path: _Record(old.stamp, old.scan, old.digest)
            for path, old in entry.value.items()
            if path in self.reachable_files
        }

    def imports_of(self, paths: Collection[str]) -> dict[str, FileImports]:
        """Asking for many files at once lets every core scan."""
        project, known = self._project, self._imports
        self._load([path for path in paths if path not in known])
        found = {path: known[path] for path in paths}
        if project.use_cache:
            records = self._records
            project.seen.scanned |= {path: (records[path].stamp, records[path].digest) for path in paths}
        project.count_once("files", dict.fromkeys(paths, 1))
        project.count_once("imports", {path: file.statements for path, file in found.items()})
        if computed := {path: file.computed for path, file in found.items() if file.computed}:
            project.count_once("computed_imports", computed)
        # A suppression is found, and found to be stale, only in the project's sources.
        for path in (path for path, file in found.items() if file.is_marked):
            with suppress(InputError):
                project.source(path)
        return found

    def problems(self) -> list[Finding]:
        """What could not be read, of the files asked for so far."""
        return list(
            {
                problem.subject: problem for file in self._imports.values() for problem in file.problems
            }.values()
        )

    def settle(self, links: Iterable[Link]) -> None:
        """Gives these edges their true kinds. It may parse their files, so ask only where it matters."""
        asked: dict[str, set[int]] = {}
        for link in links:
            if link.edge.or_kind:
                asked.setdefault(link.importer, set()).add(id(link.edge))
        by_linker: dict[Linker, dict[str, dict[int, Edge]]] = {}
        for path, identities in asked.items():
            edges = {
                index: edge for index, edge in enumerate(self._imports[path].edges) if id(edge) in identities
            }
            by_linker.setdefault(self._linker_of(path), {})[path] = edges
        for linker, doubtful in by_linker.items():
            linker.settle(doubtful)

    def counted(self, links: Iterable[Link], kinds: Collection[str]) -> list[Link]:
        """The links that are of one of the kinds."""
        links = [link for link in links if link.edge.kind in kinds or link.edge.or_kind in kinds]
        self.settle(link for link in links if link.edge.kind not in kinds or link.edge.or_kind not in kinds)
        return [link for link in links if link.edge.kind in kinds]

    def save(self) -> None:
        for linker in self._linkers.values() if self._project.use_cache else ():
            linker.save()
        if self._project.use_cache and self._unsaved * _FILES_PER_CHANGE > len(self._imports):
            inputs = cache.observed(self._project, steers_imports)
            cache.store(self._project, self._cache_name, cache.Cached(inputs, self._records))
            self._unsaved = 0

    def _load(self, paths: list[str]) -> None:
        if not self._project.use_cache:
            self._build(dict.fromkeys(paths))
            return
        stamp_of, records = self._project.disk.stamp, self._records
        decode = msgpack.Decoder(FileImports).decode
        stale: dict[str, bytes | None] = {}
        for path in paths:
            stamp, record = stamp_of(path), records.get(path)
            if record is None or record.stamp != stamp or stamp == UNSURE:
                stale[path] = None
            elif record.imports:
                self._imports[path] = decode(record.imports)
            else:
                stale[path] = record.scan
        self._build(stale)

    def _build(self, scans: dict[str, bytes | None]) -> None:
        """Links each file, after scanning those that have no scan yet."""
        if not scans:
            return
        from contractlint.imports.scanning import scan_files
        from contractlint.project.parallel import map_in_parallel

        project = self._project
        decode = msgpack.Decoder(Scan).decode
        unscanned = [path for path, scan in scans.items() if not scan]
        fresh = map_in_parallel(partial(scan_files, project.reader), unscanned, _FILES_PER_WORKER)
        for path, scan in scans.items():
            scan = scan or next(fresh)
            imports = self._imports[path] = self._link(path, decode(scan))
            if project.use_cache:
                self._records[path] = _Record(project.disk.stamp(path), scan, digest(scan), _encoded(imports))
        next(fresh, None)  # Lets the workers end.
        self._unsaved += len(scans)

    def _link(self, path: str, scan: Scan) -> FileImports:
        if scan.error:
            place = Source(path, "\n" * scan.error_line).line_span(scan.error_line)
            advice = "Save it as UTF-8" if "utf" in scan.error.lower() else "Mend it"
            error = Unreadable(scan.error, place, f"{advice}, or exclude it.")
            return FileImports([], problems=_findings([error]))
        linker = self._linker_of(path)
        edges, errors = linker.link(path, scan), linker.problems(path)
        # A manifest has no scanned statements, and not every Rust path is an import, so there edges count.
        statements = min(len(scan.imports), len(edges)) or len(edges)
        return FileImports(
            edges, statements, scan.computed, scan.is_marked, _findings(errors) if errors else ()
        )

    def _linker_of(self, path: str) -> Linker:
        language = import_language_of(path)
        part = language.linker if language else ""
        if part not in self._linkers:
            self._linkers[part] = self._project.service(load(part) if part else Linker)
        return self._linkers[part]


def _findings(errors: Iterable[InputError]) -> tuple[Finding, ...]:
    return tuple(error.finding(error.span, error.span.source.path) for error in errors if error.span)


def _encoded(imports: FileImports) -> bytes:
    try:
        return msgpack.encode(imports)
    except UnicodeEncodeError:  # A file's name need not be text.
        return b""
