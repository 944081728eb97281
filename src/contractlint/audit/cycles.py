"""The import cycles among the product's files and packages."""

import posixpath

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.findings import Finding
from contractlint.endpoints.scope import Scope
from contractlint.imports.cycles import Cycle, find_cycles
from contractlint.imports.digraphs import strong_groups, successors_in
from contractlint.imports.edges import Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV, Level, Nodes, arcs_of, default_kinds
from contractlint.languages.table import with_kinds
from contractlint.project.checkout import Project
from contractlint.rules.cycles import cycle_finding

_LEVELS: tuple[Level, ...] = ("package", "file")


class Imports(Struct):
    cycles: list[Finding]
    package_arcs: list[tuple[str, str, int]]


def follow_imports(project: Project) -> Imports:
    graph = project.service(ImportGraph)
    files = with_kinds(graph.files, default_kinds("package"))
    imports = graph.imports_of(sorted(filter(project.service(Scope).is_product, files)))
    findings = []
    for level in _LEVELS:
        cycles = find_cycles(project, imports, level, default_kinds(level))
        for cycle in sorted(cycles, key=lambda cycle: (_needs_a_package_file(cycle), -len(cycle.members))):
            findings.append(replace(cycle_finding(project, cycle, level), rule=f"no-{level}-cycles"))
    graph.save()
    links = [
        Link(path, edge) for path, file in imports.items() for edge in file.edges if edge.kind in ALL_BUT_DEV
    ]
    arcs = arcs_of(Nodes(project, "package"), links)
    return Imports(findings, [(start, end, len(found)) for (start, end), found in sorted(arcs.items())])


def _needs_a_package_file(cycle: Cycle) -> bool:
    """A cycle that closes only through a re-exporting `__init__` is usual, and seldom fails."""
    arcs = {
        ends: links
        for ends, links in cycle.arcs.items()
        if not posixpath.basename(ends[0]).startswith("__init__.")
    }
    return not strong_groups(successors_in(arcs))
