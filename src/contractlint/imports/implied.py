"""The files that an import runs without naming them, such as the `__init__.py` above a Python module."""

from collections.abc import Collection, Iterable, Iterator

from contractlint.imports.edges import Edge, Link
from contractlint.languages.python.parents import ParentPackages
from contractlint.languages.suffixes import PYTHON_SUFFIXES
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project


def implied_files(project: Project, importer: str, edges: Iterable[Edge], kinds: Collection[str]) -> set[str]:
    """An import that only a type checker sees runs nothing."""
    if not importer.endswith(PYTHON_SUFFIXES):
        return set()
    targets = [edge.target for edge in edges if edge.kind != "type" and edge.kind in kinds]
    return project.service(ParentPackages).run_by(importer, targets)


def implied_links(project: Project, link: Link) -> Iterator[Link]:
    """One link to each such file, at the line of the import that runs it."""
    edge = link.edge
    for path in sorted(implied_files(project, link.importer, [edge], [edge.kind]), key=len, reverse=True):
        yield Link(link.importer, Edge(Target("file", path), edge.specifier, edge.line, edge.kind))
