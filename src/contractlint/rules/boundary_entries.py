"""`entry`: the only files of a folder that may be imported from outside it."""

from collections.abc import Iterator

from contractlint.config.options import BoundaryOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import Unresolved
from contractlint.core.findings import Finding
from contractlint.imports.graph import ImportGraph
from contractlint.imports.naming import paths_of, stand_ins
from contractlint.languages.edges import Edge
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher, is_exception, starting_at
from contractlint.project.paths import is_within, parent, upward
from contractlint.rules.boundary_policy import Refusal
from contractlint.rules.boundary_scope import Area
from contractlint.rules.import_scope import ImporterFinder


class Entries:
    def __init__(self, project: Project, rule: Rule[BoundaryOptions], areas: list[Area]) -> None:
        self._project = project
        self._rule = rule
        self._areas = areas
        self._folders = {area.folder for area in areas if area.folder is not None}
        self._globs = listed(rule.options.entry or [])
        self._is_entry = glob_matcher(self._globs)
        self._hiding: dict[Target, list[str]] = {}

    def idle_globs(self) -> Iterator[Finding]:
        for index, glob in enumerate(self._globs):
            places = [starting_at(folder, glob) for folder in self._folders]
            finders = self._project.files_matching, self._project.service(ImporterFinder).named_by
            if not is_exception(glob) and not any(find(place) for find in finders for place in places):
                problem = Unresolved(
                    f"`entry` names no file in any folder of `each`: {glob}",
                    help="Mend the glob, or remove it. It starts at each folder.",
                )
                yield problem.finding(self._rule.span("entry", index), "entry", glob)

    def importers(self) -> list[str]:
        """Any file may be an outsider, unless the rule says whose imports are checked."""
        options = self._rule.options
        inside = {path for area in self._areas for path in area.files}
        if listed(options.from_) != ["**"]:
            return sorted(inside)
        is_excluded = glob_matcher(listed(options.exclude))
        outside = (
            path
            for path in self._project.service(ImportGraph).files
            if self._folders.isdisjoint(upward(parent(path)))
        )
        return sorted(path for path in inside.union(outside) if not is_excluded(path))

    def refusals(self, importer: str, edges: list[Edge]) -> Iterator[tuple[Edge, Refusal]]:
        for edge in edges:
            if edge.target not in self._hiding:
                self._hiding[edge.target] = self._folders_hiding(edge.target)
            for folder in self._hiding[edge.target]:
                if not any(is_within(path, folder) for path in stand_ins(self._project, importer)):
                    yield edge, self._refusal(folder)
                    break

    def could_refuse(self, importer: str, target: Target) -> bool:
        """Whether an import that leads nowhere may be meant for the inside of another folder."""
        around = self._folders.intersection(upward(target.path))
        return not target.path or any(not is_within(importer, folder) for folder in around)

    def _folders_hiding(self, target: Target) -> list[str]:
        """A package or crate as a whole is reached through what its manifest makes public."""
        if not target.path or target.kind in ("package", "missing") or target.path.endswith(CARGO_MANIFEST):
            return []
        paths = paths_of(self._project, target)
        around = self._folders.intersection(above for path in paths for above in upward(parent(path)))
        return [folder for folder in sorted(around) if not any(self._enters(folder, path) for path in paths)]

    def _enters(self, folder: str, path: str) -> bool:
        return is_within(path, folder) and bool(self._is_entry(path[len(folder) :].lstrip("/")))

    def _refusal(self, folder: str) -> Refusal:
        return Refusal(
            f"which is inside {folder} and not its entry",
            self._rule.span("entry").locate("all that an outsider may import"),
            f"Import it through {' or '.join(starting_at(folder, glob) for glob in self._globs[:3])}."
            if self._globs
            else "Remove the import, or add the file to `entry`.",
        )
