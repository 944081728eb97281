"""Follows imports from file to file."""

from collections.abc import Callable, Collection, Iterable, Iterator

from contractlint.imports.edges import Edge, FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.languages.suffixes import PYTHON_SUFFIXES
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_within, parent, upward


class Walker:
    def __init__(self, project: Project, kinds: Collection[str]) -> None:
        self._graph = project.service(ImportGraph)
        self._kinds = kinds
        self.imports: dict[str, FileImports] = {}
        """Of every file met so far."""

    def links_from(self, paths: Collection[str], *, implied: bool = True) -> list[Link]:
        """With `implied`, also the packages that Python runs on the way to a module."""
        imports = self._graph.imports_of(paths)
        self.imports |= imports
        stated = (Link(path, edge) for path, file in imports.items() for edge in file.edges)
        links = self._graph.counted(stated, self._kinds)
        return [*links, *(other for link in links for other in self._implied_by(link))] if implied else links

    def levels(self, links: list[Link], stops_at: Callable[[str], object]) -> Iterator[list[Link]]:
        """The links, then those of the files they lead to, and so on. No file is entered twice."""
        seen: set[str] = set()
        while links:
            yield links
            reached = ({link.edge.target.path for link in links} & self._graph.files) - seen
            seen |= reached
            onward = self.links_from(sorted(path for path in reached if not stops_at(path)))
            # What a crate needs only for its own tests is not built for its dependents.
            links = [link for link in onward if link.edge.kind != "dev"]

    def _implied_by(self, link: Link) -> Iterable[Link]:
        edge = link.edge
        if not link.importer.endswith(PYTHON_SUFFIXES) or edge.target.kind not in ("file", "package"):
            return
        folders = list(upward(parent(edge.target.path.removesuffix("/__init__.py"))))
        for folder in folders[: edge.target.module.count(".")] if edge.target.module else folders:
            # The importer's own packages have been run before it, not by it.
            if (
                not is_within(link.importer, folder)
                and (init := child(folder, "__init__.py")) in self._graph.files
            ):
                yield Link(link.importer, Edge(Target("file", init), edge.specifier, edge.line, edge.kind))
