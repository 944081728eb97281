"""The files that an import runs without naming them, such as the parent packages of a Python module."""

from collections.abc import Container, Iterable, Iterator, Mapping

from contractlint.imports.edges import Link
from contractlint.languages.edges import Edge
from contractlint.languages.package_names import files_of_folder
from contractlint.languages.table import by_language, conventions_of
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project


def possibly_implied(
    project: Project, imported: Mapping[str, set[str]], wanted: Container[str]
) -> Iterator[tuple[str, set[str]]]:
    """At least the files that `implied_links` names, for the importers that are wanted or can be implied.

    `imported` holds the paths that each file imports.
    """
    for importers in by_language(imported):
        conventions = conventions_of(project, importers[0])
        for importer in importers if conventions.implied_names else ():
            if importer in wanted or importer.endswith(conventions.implied_names):
                yield importer, conventions.possibly_implied(importer, imported[importer])


def member_links(project: Project, link: Link) -> list[Link]:
    """One link to each file of an imported folder, since a chain goes on from there."""
    edge = link.edge
    return [
        Link(
            link.importer,
            Edge(Target("file", path, edge.target.module), edge.specifier, edge.line, edge.kind),
        )
        for path in files_of_folder(project, edge.target.folder)
    ]


def implied_links(project: Project, importer: str, edges: Iterable[Edge]) -> list[Link]:
    """One link to each such file, innermost first, at the line of the import that runs it.

    An import that only a type checker sees runs nothing.
    """
    conventions = conventions_of(project, importer)
    return [
        Link(importer, Edge(Target("file", path), edge.specifier, edge.line, edge.kind))
        for edge in (edges if conventions.implied_names else ())
        if edge.kind != "type"
        for path in sorted(conventions.implied_files(importer, edge.target), key=len, reverse=True)
    ]
