"""The import graph. Files are scanned when first asked for, in parallel, and remembered between runs."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec import Struct, msgpack

from contractlint.config.import_settings import ImportSettings
from contractlint.core.errors import InputError
from contractlint.core.findings import Finding
from contractlint.imports.edges import FileImports, Link
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import CARGO_MANIFEST, has_imports, steers_imports
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.disk import UNSURE, digest

if TYPE_CHECKING:
    from contractlint.imports.kinds import KindSettler

_FILES_PER_WORKER = 300
_RARELY = 200
"""While fewer than one file in this many has changed, scanning them again costs less than saving."""


class _Record(Struct, gc=False, array_like=True):
    """Its parts stay encoded until a rule asks for the file."""

    stamp: int
    scan: bytes
    digest: bytes
    """Of the scan."""
    imports: bytes = b""
    """Empty once a manifest or a folder's content has changed."""


class ImportGraph:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._imports: dict[str, FileImports] = {}
        self._unsaved = 0
        self._settler: KindSettler | None = None

    @cached_property
    def files(self) -> set[str]:
        """The files that have imports, less those that the config excludes."""
        return set(filter(has_imports, self._project.files))

    @cached_property
    def reachable_files(self) -> set[str]:
        """The files that a chain may pass through. Excluding a file does not stop it from being loaded."""
        project = self._project
        return set(filter(has_imports, project.all_files)) if project.exclude else self.files

    @cached_property
    def _cache_name(self) -> str:
        """Two configs of one folder may send the same import to different places."""
        settings = self._project.service(ImportSettings).options
        return f"imports-{digest(msgpack.encode(settings)).hex()}"

    @cached_property
    def _records(self) -> dict[str, _Record]:
        entry = cache.load(self._project, self._cache_name, cache.Entry[dict[str, _Record]])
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
            scanned = (path for path in paths if records[path].scan)  # A crate's manifest is simply read.
            project.seen.scanned |= {path: (records[path].stamp, records[path].digest) for path in scanned}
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
        if doubtful := [link for link in links if link.edge.or_kind]:
            from contractlint.imports.kinds import KindSettler

            self._settler = self._project.service(KindSettler)
            self._settler.settle(doubtful, self._imports)

    def counted(self, links: Iterable[Link], kinds: Collection[str]) -> list[Link]:
        """Those that are of one of the kinds."""
        links = [link for link in links if link.edge.kind in kinds or link.edge.or_kind in kinds]
        self.settle(link for link in links if link.edge.kind not in kinds or link.edge.or_kind not in kinds)
        return [link for link in links if link.edge.kind in kinds]

    def save(self) -> None:
        if self._project.use_cache and self._settler:
            self._settler.save()
        if self._project.use_cache and self._unsaved * _RARELY > len(self._imports):
            inputs = cache.observed(self._project, steers_imports)
            cache.store(self._project, self._cache_name, cache.Entry(inputs, self._records))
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
        from contractlint.imports.linking import Linker
        from contractlint.imports.scanning import scan_files
        from contractlint.project.parallel import map_in_parallel

        project = self._project
        linker, decode = project.service(Linker), msgpack.Decoder(Scan).decode
        unscanned = [path for path, scan in scans.items() if not scan and not path.endswith(CARGO_MANIFEST)]
        fresh = map_in_parallel(partial(scan_files, project.disk.prefix), unscanned, _FILES_PER_WORKER)
        for path, scan in scans.items():
            if path.endswith(CARGO_MANIFEST):
                imports = linker.link_crate(path)
            else:
                scan = scan or next(fresh)
                imports = linker.link(path, decode(scan))
            self._imports[path] = imports
            if project.use_cache:
                stamp, scan = project.disk.stamp(path), scan or b""
                self._records[path] = _Record(stamp, scan, digest(scan), _encoded(imports))
        next(fresh, None)  # Lets the workers end.
        self._unsaved += len(scans)


def _encoded(imports: FileImports) -> bytes:
    try:
        return msgpack.encode(imports)
    except UnicodeEncodeError:  # A file's name need not be text.
        return b""
