"""Finds the import cycles among some files, and what would break each."""

from collections.abc import Collection, Mapping
from itertools import pairwise

from msgspec import Struct

from contractlint.imports.digraphs import Pair, breaking_pairs, shortest_cycle, strong_groups, successors_in
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import Arcs, Level, Nodes, arcs_of, successors
from contractlint.project.checkout import Project


class Cycle(Struct):
    """A strongly connected group."""

    members: list[str]
    arcs: Arcs

    def shortest(self) -> list[Pair]:
        nodes = shortest_cycle(self.arcs)
        return list(pairwise([*nodes, nodes[0]]))

    def cuts(self) -> list[Pair]:
        """The arcs to remove so that no cycle is left, thinnest first."""
        return breaking_pairs({pair: len(links) for pair, links in self.arcs.items()})


def find_cycles(
    project: Project, imports: Mapping[str, FileImports], level: Level, kinds: Collection[str]
) -> list[Cycle]:
    """`imports` comes from `ImportGraph.imports_of`. Kinds are settled only inside what may be a cycle."""
    nodes = Nodes(project, level)
    group_of = _numbered(strong_groups(successors(nodes, imports, kinds)))
    suspects = []
    for path, file in imports.items():
        start = nodes.of_file(path)
        if start in group_of:
            for edge in file.edges:
                end = nodes.of_target(edge.target)
                if (
                    end != start
                    and group_of.get(end) == group_of[start]
                    and _can_close(edge.target.kind, level)
                ):
                    suspects.append(Link(path, edge))
    arcs = arcs_of(nodes, project.service(ImportGraph).counted(suspects, kinds))
    groups = strong_groups(successors_in(arcs))
    cycles, group_of = [Cycle(members, {}) for members in groups], _numbered(groups)
    for (start, end), links in sorted(arcs.items()):
        if start in group_of and group_of[start] == group_of.get(end):
            cycles[group_of[start]].arcs[start, end] = links
    return cycles


def _can_close(target_kind: str, level: Level) -> bool:
    """What is missing in another package is still a dependency on that package."""
    return target_kind != "missing" or level == "package"


def _numbered(groups: list[list[str]]) -> dict[str | None, int]:
    return {node: index for index, group in enumerate(groups) for node in group}
