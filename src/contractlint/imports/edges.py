"""The imports of a file, each with where it leads."""

from msgspec import Struct

from contractlint.config.options import ImportKind
from contractlint.core.findings import Finding, Location
from contractlint.imports.probes import Lines
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project

STRONGEST_FIRST: tuple[ImportKind, ...] = ("load", "lazy", "type", "dev")


class Edge(Struct, gc=False, array_like=True):
    target: Target
    specifier: str
    line: int
    kind: ImportKind
    or_kind: ImportKind | None = None
    """The kind it may have instead, until `ImportGraph.settle` has looked closer."""
    names: str = ""
    """What a Python `from` statement takes from a module that is not first-party."""


class FileImports(Struct, gc=False, array_like=True):
    edges: list[Edge]
    statements: int = 0
    computed: int = 0
    is_marked: bool = False
    """Whether it may hold a suppression comment."""
    problems: tuple[Finding, ...] = ()
    """Why its edges may be wrong: it, or a manifest that it depends on, cannot be read."""


class Link(Struct, gc=False):
    """An edge with the file it starts in."""

    importer: str
    edge: Edge

    @property
    def destination(self) -> str:
        target = self.edge.target
        return (target.module if target.external else target.path) or self.edge.specifier

    def locate(self, project: Project, label: str = "") -> Location:
        text = project.service(Lines).at(self.importer, self.edge.line)
        specifier = self.edge.specifier
        for spelling in (f'"{specifier}"', f"'{specifier}'", f" {specifier} ", f" {specifier}", specifier):
            if (column := text.find(spelling)) >= 0:
                column += spelling.startswith(" ")
                return Location(self.importer, self.edge.line, column + 1, label, len(spelling.strip()), text)
        indent = len(text) - len(text.lstrip())
        return Location(self.importer, self.edge.line, indent + 1, label, max(1, len(text.strip())), text)
