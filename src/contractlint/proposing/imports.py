"""Proposes the rules on imports: no cycles, and boundaries between the project's own packages and folders.

No library is listed, since adding a declared dependency is no fault.
"""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from contractlint.endpoints.scope import Scope
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV, Nodes, successors
from contractlint.languages.suffixes import CARGO_MANIFEST, GO_SUFFIX, RUST_SUFFIX
from contractlint.languages.table import import_language_of
from contractlint.project.checkout import Project
from contractlint.project.globs import literal
from contractlint.project.paths import parent, upward
from contractlint.proposing.proposals import Proposal, gaps_of, rule_name
from contractlint.proposing.structure import propose_structure

_Arcs = dict[str, set[str]]
"""The packages that each package imports."""

_MAX_SINGLE_BOUNDARIES = 4
"""With more packages, one rule of layers is shorter than a rule for each."""
_MAX_EXCLUDED_FILES = 3


def propose_import_rules(project: Project) -> list[Proposal]:
    graph, scope = project.service(ImportGraph), project.service(Scope)
    imports = graph.imports_of(sorted(graph.files))
    graph.save()
    product = [path for path in imports if scope.is_product(path)]
    if not product:
        return []
    nodes = Nodes(project, "package")
    languages = {(nodes.of_file(path), import_language_of(path)) for path in product}
    packages = {package for package, _ in languages if package}
    found = successors(nodes, imports, ALL_BUT_DEV)
    arcs = {package: (found.get(package, set()) & packages) - {package} for package in sorted(packages)}
    peers = {
        package: {other for other, its in languages if other and (package, its) in languages}
        for package in arcs
    }
    proposals = list(_boundaries(arcs, peers))
    if len(packages) > 1:
        proposals.append(Proposal("cycles", "no-package-cycles", {"level": "package"}))
    # Go refuses cycles itself, and the modules of a crate may use each other.
    if any(
        imports[path].edges for path in product if not path.endswith((CARGO_MANIFEST, RUST_SUFFIX, GO_SUFFIX))
    ):
        proposals.append(Proposal("cycles", "no-file-cycles", {"level": "file"}))
    proposals = [proposal for proposal in proposals if _leave_out_unreadable(project, proposal, product)]
    return proposals + propose_structure(project, {path: imports[path] for path in product})


def _boundaries(arcs: _Arcs, peers: _Arcs) -> Iterator[Proposal]:
    """`peers` are the packages that share a language. One that holds others is their workspace."""
    leaves = [one for one in arcs if one != "." and not any(other.startswith(f"{one}/") for other in arcs)]
    leaves = [one for one in leaves if peers[one].intersection(leaves) - {one}]
    if len(leaves) > _MAX_SINGLE_BOUNDARIES:
        yield from _layers({one: arcs[one].intersection(leaves) for one in leaves})
        return
    for package in leaves:
        if denied := sorted(peers[package].intersection(leaves) - arcs[package] - {package}):
            options = {"from": f"{literal(package)}/**", "deny": [f"./{literal(one)}/**" for one in denied]}
            yield Proposal("boundaries", rule_name("imports-of", package), options)


def _layers(arcs: _Arcs) -> Iterator[Proposal]:
    """Each package lies just below the lowest that imports it, which leaves it the most to import."""
    importers = {package: {other for other in arcs if package in arcs[other]} for package in arcs}
    order = TopologicalSorter(importers)
    try:
        order.prepare()
    except CycleError:
        return  # The rule on cycles reports it.
    layers = []
    while ready := sorted(order.get_ready()):
        layers.append(_joined(ready))
        order.done(*ready)
    if len(layers) > 1:
        yield Proposal("boundaries", "packages-import-downward", {"layers": layers})


def _joined(folders: list[str]) -> str | list[str]:
    by_parent: dict[str, list[str]] = {}
    for folder in folders:
        above, slash, name = literal(folder).rpartition("/")
        by_parent.setdefault(above + slash, []).append(name)
    globs = [
        above + (names[0] if len(names) == 1 else f"{{{','.join(names)}}}")
        for above, names in by_parent.items()
    ]
    return globs if len(globs) > 1 else globs[0]


def _leave_out_unreadable(project: Project, proposal: Proposal, product: list[str]) -> bool:
    """Excludes the files that cannot be read, such as templates. False if that does not suffice."""
    unreadable = sorted({gap.locations[0].path for gap in gaps_of(project, proposal)})
    if not unreadable:
        return True
    sound = {folder for path in set(product) - set(unreadable) for folder in upward(parent(path))}
    if len(unreadable) > _MAX_EXCLUDED_FILES:
        unreadable = sorted({_widest_without(path, sound) for path in unreadable})
    proposal.options["exclude"] = list(map(literal, unreadable))
    proposal.comment = "What is excluded cannot be read."
    return not gaps_of(project, proposal)


def _widest_without(path: str, sound: set[str]) -> str:
    """The outermost folder around a file that holds no readable file of the product; else the file."""
    folders = [folder for folder in upward(parent(path)) if folder and folder not in sound]
    return f"{folders[-1]}/**" if folders else path
