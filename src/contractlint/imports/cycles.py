"""Finds the import cycles among some files, and what would break each."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from msgspec import Struct

from contractlint.imports.digraphs import Pair, breaking_pairs, shortest_cycle, strong_groups, successors_in
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.implied import implied_links, possibly_implied
from contractlint.imports.levels import Arcs, Level, Nodes, arcs_of, successors
from contractlint.project.checkout import Project


class Cycle(Struct):
    """A strongly connected group."""

    members: list[str]
    arcs: Arcs

    @property
    def links(self) -> list[Link]:
        return [link for links in self.arcs.values() for link in links]

    def shortest(self) -> list[Pair]:
        nodes = shortest_cycle(self.arcs)
        return list(pairwise([*nodes, nodes[0]]))

    def cuts(self) -> list[Pair]:
        """The arcs to remove so that no cycle is left, thinnest first."""
        return breaking_pairs({pair: len(links) for pair, links in self.arcs.items()})


def find_cycles(
    project: Project,
    imports: Mapping[str, FileImports],
    level: Level,
    kinds: Collection[str],
    between: Collection[str] | None = None,
) -> list[Cycle]:
    """`imports` comes from `ImportGraph.imports_of`. Kinds are settled only inside what may be a cycle."""
    nodes = Nodes(project, level, between)
    group_of = _numbered(strong_groups(_possible_successors(project, nodes, imports, kinds)))
    node_of = {path: node for path in imports if (node := nodes.of_file(path)) in group_of}
    suspects = {path: imports[path] for path in node_of}

    def stays_in_group(link: Link) -> bool:
        start, end = node_of[link.importer], nodes.of_target(link.edge.target)
        # What is missing in another component is still a dependency on that component.
        can_close = link.edge.target.kind != "missing" or nodes.are_components
        return end != start and group_of.get(end) == group_of[start] and can_close

    def inside_groups(links: Iterable[Link]) -> list[Link]:
        return project.service(ImportGraph).counted(filter(stays_in_group, links), kinds)

    stated = inside_groups(Link(path, edge) for path, file in suspects.items() for edge in file.edges)
    cycles = _cycles_of(arcs_of(nodes, stated))
    implied = inside_groups(
        link
        for path, file in suspects.items()
        if not nodes.are_components
        for link in implied_links(project, path, file.edges)
    )
    if not implied:
        return cycles
    # A group that the stated imports already close is shown by those alone.
    plain = {tuple(cycle.members): cycle for cycle in cycles}
    return [plain.get(tuple(cycle.members), cycle) for cycle in _cycles_of(arcs_of(nodes, stated + implied))]


def _possible_successors(
    project: Project, nodes: Nodes, imports: Mapping[str, FileImports], kinds: Collection[str]
) -> dict[str, set[str]]:
    possible = successors(nodes, imports, kinds)
    if nodes.level == "file":
        # A file that nothing imports is in no cycle, whatever it runs.
        for path, implied in possibly_implied(project, possible, set().union(*possible.values())):
            possible[path] |= implied
    elif not nodes.are_components:
        imported = successors(Nodes(project, "file"), imports, kinds)
        for path, implied in possibly_implied(project, imported, imported):
            if start := nodes.of_file(path):
                possible[start].update(filter(None, map(nodes.of_file, implied)))
    return possible


def _cycles_of(arcs: Arcs) -> list[Cycle]:
    groups = strong_groups(successors_in(arcs))
    cycles, group_of = [Cycle(members, {}) for members in groups], _numbered(groups)
    for (start, end), links in sorted(arcs.items()):
        if start in group_of and group_of[start] == group_of.get(end):
            cycles[group_of[start]].arcs[start, end] = links
    return cycles


def _numbered(groups: list[list[str]]) -> dict[str | None, int]:
    return {node: index for index, group in enumerate(groups) for node in group}
