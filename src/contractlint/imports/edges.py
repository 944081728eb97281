"""The imports of a file, each with where it leads."""

from msgspec import Struct

from contractlint.core.findings import Finding, Location
from contractlint.imports.quoting import QuotedLines
from contractlint.languages.edges import Edge
from contractlint.project.checkout import Project


class FileImports(Struct, gc=False, array_like=True):
    edges: list[Edge]
    statements: int = 0
    computed: int = 0
    is_marked: bool = False
    """Whether the file may hold a suppression comment."""
    problems: tuple[Finding, ...] = ()
    """Why the edges may be wrong: the file, or a manifest that it depends on, cannot be read."""


class Link(Struct, gc=False):
    """An edge with the file it starts in."""

    importer: str
    edge: Edge

    @property
    def destination(self) -> str:
        target = self.edge.target
        return (target.module if target.external else target.path) or self.edge.specifier

    def locate(self, project: Project, label: str = "") -> Location:
        text = project.service(QuotedLines).at(self.importer, self.edge.line)
        specifier = self.edge.specifier
        for spelling in (f'"{specifier}"', f"'{specifier}'", f" {specifier} ", f" {specifier}", specifier):
            if (column := text.find(spelling)) >= 0:
                column += spelling.startswith(" ")
                return Location(self.importer, self.edge.line, column + 1, label, len(spelling.strip()), text)
        indent = len(text) - len(text.lstrip())
        return Location(self.importer, self.edge.line, indent + 1, label, max(1, len(text.strip())), text)
