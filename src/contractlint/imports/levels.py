"""The import graph seen between files, folders or packages."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Literal, TypeAlias

from contractlint.imports.edges import FileImports, Link
from contractlint.languages.suffixes import as_folder_file, names_folders
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import parent, upward

Level: TypeAlias = Literal["file", "folder", "package"]
Arcs: TypeAlias = dict[tuple[str, str], list[Link]]
"""The imports that lead from one node to another."""

ALL_BUT_DEV = ("load", "type", "lazy", "use")


def default_kinds(level: Level) -> tuple[str, ...]:
    """The kinds that make a cycle. Packages must be built in some order, but files need only load in one."""
    return ("load", "type", "lazy") if level == "package" else ("load",)


class Nodes:
    """Names the node that a path belongs to; the root is `.`. None for a file that is in no node.

    With `between`, the nodes are those folders, each with all that is in it.
    """

    def __init__(self, project: Project, level: Level, between: Collection[str] | None = None) -> None:
        self.level = level
        self.are_components = level == "package" or between is not None
        """Whether a node is a whole part of the project, which is built or owned as one."""
        self._project = project
        self._between = None if between is None else set(between)
        self._of_folder = cache(self._node_of)

    def of_file(self, path: str) -> str | None:
        """A Go package is one node even among files."""
        is_go = names_folders(path)
        if self.level == "file" and not is_go:
            return path
        return self._of_folder(parent(path if self._between is None else as_folder_file(path)), is_go)

    def of_target(self, target: Target) -> str | None:
        if not target.path or target.path.startswith("../"):
            return None
        if self.level == "file":
            return target.path
        if target.kind == "file":
            return self.of_file(target.path)
        return self._of_folder(target.folder, target.kind == "folder")

    def _node_of(self, folder: str, is_go: bool) -> str | None:
        if self._between is not None:
            return next((above or "." for above in upward(folder) if above in self._between), None)
        if self.level != "package":
            return folder or "."
        from contractlint.imports.packages import Packages

        package = self._project.service(Packages).of_folder(folder, is_go)
        return (package.folder or ".") if package else None


def successors(
    nodes: Nodes, imports: Mapping[str, FileImports], kinds: Collection[str]
) -> dict[str, set[str]]:
    """The nodes that each node may import, counting every edge that might be of one of the kinds."""
    if nodes.level == "file":
        ends: dict[str, set[str]] = {}
        for path, file in imports.items():
            found = {edge.target.path for edge in file.edges if edge.kind in kinds or edge.or_kind in kinds}
            if (node := nodes.of_file(path) or path) in ends:
                ends[node] |= found
            else:
                ends[node] = found
        return ends
    targets: dict[str | None, dict[str, Target]] = {}
    for path, file in imports.items():
        counted = {
            edge.target.path: edge.target
            for edge in file.edges
            if edge.kind in kinds or edge.or_kind in kinds
        }
        targets.setdefault(nodes.of_file(path), {}).update(counted)
    return {
        start: set(filter(None, map(nodes.of_target, ends.values())))
        for start, ends in targets.items()
        if start
    }


def arcs_of(nodes: Nodes, links: list[Link]) -> Arcs:
    arcs: Arcs = {}
    for link in links:
        start, end = nodes.of_file(link.importer), nodes.of_target(link.edge.target)
        if start and end and start != end:
            arcs.setdefault((start, end), []).append(link)
    return arcs
