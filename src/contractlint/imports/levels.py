"""The import graph seen between files, folders or packages."""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Literal, TypeAlias

from contractlint.imports.edges import FileImports, Link
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import parent, upward

Level: TypeAlias = Literal["file", "folder", "package"]
Arcs: TypeAlias = dict[tuple[str, str], list[Link]]
"""The imports that lead from one node to another."""

ALL_BUT_DEV = ("load", "type", "lazy")


def default_kinds(level: Level) -> tuple[str, ...]:
    """The kinds that make a cycle. Packages must be built in some order, but files need only load in one."""
    return ALL_BUT_DEV if level == "package" else ("load",)


class Nodes:
    """Names the node that a path belongs to; the root is `.`. None for a file that is in no node.

    With `between`, the nodes are those folders, each with all that is in it.
    """

    def __init__(self, project: Project, level: Level, between: Collection[str] | None = None) -> None:
        self.level = level
        self.are_components = level == "package" or between is not None
        """Whether a node is a whole part of the project, which is built or owned as one."""
        self._of_folder: Callable[[str], str | None] = lambda folder: folder or "."
        if between is not None:
            folders = set(between)
            self._of_folder = cache(
                lambda folder: next((above or "." for above in upward(folder) if above in folders), None)
            )
        elif level == "package":
            from contractlint.imports.packages import Packages

            package_of = project.service(Packages).of_folder
            self._of_folder = cache(
                lambda folder: (found.folder or ".") if (found := package_of(folder)) else None
            )

    def of_file(self, path: str) -> str | None:
        return path if self.level == "file" else self._of_folder(parent(path))

    def of_target(self, target: Target) -> str | None:
        if not target.path or target.path.startswith("../"):
            return None
        return target.path if self.level == "file" else self._of_folder(target.folder)


def successors(
    nodes: Nodes, imports: Mapping[str, FileImports], kinds: Collection[str]
) -> dict[str, set[str]]:
    """The nodes that each node may import, counting every edge that might be of one of the kinds."""
    if nodes.level == "file":
        return {
            path: {edge.target.path for edge in file.edges if edge.kind in kinds or edge.or_kind in kinds}
            for path, file in imports.items()
        }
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
