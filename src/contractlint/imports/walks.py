"""Follows imports from file to file."""

from collections.abc import Callable, Collection, Iterator
from itertools import groupby

from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.implied import implied_links, member_links
from contractlint.project.checkout import Project


class Walker:
    def __init__(self, project: Project, kinds: Collection[str]) -> None:
        self._graph = project.service(ImportGraph)
        self._project = project
        self._kinds = kinds
        self.imports: dict[str, FileImports] = {}
        """The imports of every file met so far."""

    def links_from(self, paths: Collection[str]) -> list[Link]:
        """The imports of some files that are of the kinds, and those that they imply."""
        imports = self._graph.imports_of(paths)
        self.imports |= imports
        stated = (Link(path, edge) for path, file in imports.items() for edge in file.edges)
        links = self._graph.counted(stated, self._kinds)
        for path, own_links in groupby(links[:], key=lambda link: link.importer):
            links += implied_links(self._project, path, (link.edge for link in own_links))
        folders = [link for link in links if link.edge.target.kind == "folder"]
        return links + [member for link in folders for member in member_links(self._project, link)]

    def levels(self, links: list[Link], stops_at: Callable[[str], object]) -> Iterator[list[Link]]:
        """The links, then those of the files they lead to, and so on. No file is entered twice."""
        seen: set[str] = set()
        while links:
            yield links
            reached = ({link.edge.target.path for link in links} & self._graph.reachable_files) - seen
            seen |= reached
            onward = self.links_from(sorted(path for path in reached if not stops_at(path)))
            # What a crate needs only for its own tests is not built for its dependents.
            links = [link for link in onward if link.edge.kind != "dev"]
