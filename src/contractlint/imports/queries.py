"""What `graph` and `why` show, as plain data."""

import os
from collections.abc import Callable, Collection

from msgspec import Struct

from contractlint.core.errors import UsageError, suggestion
from contractlint.core.findings import Location
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV, Level, Nodes
from contractlint.imports.naming import TargetPattern, names_of_targets
from contractlint.imports.packages import Packages
from contractlint.imports.walks import Walker
from contractlint.languages.edges import STRONGEST_FIRST
from contractlint.languages.table import with_manifests
from contractlint.project.checkout import Project
from contractlint.project.paths import join

_Group = tuple[str, str | None, list[Link]]
"""The node that some imports start in, the one they lead to, and the imports."""


class GraphEdge(Struct, kw_only=True, rename={"from_": "from"}):
    """Encoded as JSON, it is an item of `edges`."""

    from_: str
    to: str | None
    """A path, or a package's name where `external` is true; None where nothing resolves."""
    external: bool
    specifier: str
    line: int
    kind: str
    file: str
    """Where `specifier` and `line` are. Between folders or packages: an import of the strongest kind."""
    count: int = 1
    """How many imports it stands for."""


class Step(Struct, kw_only=True, rename={"from_": "from"}):
    """One import of a chain."""

    from_: str
    to: str
    external: bool
    specifier: str
    line: int
    kind: str
    location: Location


def graph_edges(project: Project, level: Level = "file") -> list[GraphEdge]:
    """One edge for each import, or for each pair of folders or packages. The root is `.`."""
    graph = project.service(ImportGraph)
    groups = _grouped(graph.imports_of(sorted(graph.files)), Nodes(project, level))
    undecided = (links for _, _, links in groups if not any(map(_surely_loads, links)))
    graph.settle(link for links in undecided for link in links)
    graph.save()
    return [_graph_edge(*group) for group in groups]


def _grouped(imports: dict[str, FileImports], nodes: Nodes) -> list[_Group]:
    groups: dict[object, _Group] = {}
    level = nodes.level
    for path, file in imports.items():
        start = path if level == "file" else nodes.of_file(path) or "."
        for edge in file.edges:
            target = edge.target
            end = None if target.kind == "missing" else target.package or nodes.of_target(target) or "."
            if level == "file" or end != start or target.external:
                key = len(groups) if level == "file" else (start, end or edge.specifier, target.external)
                groups.setdefault(key, (start, end, []))[2].append(Link(path, edge))
    return list(groups.values())


def _surely_loads(link: Link) -> bool:
    return link.edge.kind == "load" and not link.edge.or_kind


def _graph_edge(start: str, end: str | None, links: list[Link]) -> GraphEdge:
    link = min(links, key=lambda link: (bool(link.edge.or_kind), STRONGEST_FIRST.index(link.edge.kind)))
    edge = link.edge
    return GraphEdge(
        from_=start,
        to=end,
        external=edge.target.external,
        specifier=edge.specifier,
        line=edge.line,
        kind=edge.kind,
        file=link.importer,
        count=len(links),
    )


def shortest_chain(
    project: Project, start: str, end: str, kinds: Collection[str] = ALL_BUT_DEV
) -> list[Step]:
    """The fewest imports that lead from one thing to another; none if no chain does.

    Each is a path from the project's root, a glob, or the name of a package, crate or dotted module;
    `end` may be third-party. Raises `UsageError` for a name that means nothing here.
    """
    graph = project.service(ImportGraph)
    sources = _files_of(project, start)
    if not sources:
        raise _unknown(start, graph.files)
    is_end = _end_test(project, end)
    walker = Walker(project, kinds)
    way_to: dict[str, Link | None] = dict.fromkeys(sources)
    for links in walker.levels(walker.links_from(sources), set(sources).__contains__):
        if last := next(filter(is_end, links), None):
            chain = [last]
            while earlier := way_to[chain[-1].importer]:
                chain.append(earlier)
            graph.settle(chain)
            graph.save()
            return [_step(project, link) for link in reversed(chain)]
        for link in links:
            way_to.setdefault(link.edge.target.path, link)
    _require_known(project, end, is_end)
    graph.save()
    return []


def _require_known(project: Project, end: str, is_end: Callable[[Link], bool]) -> None:
    """That no chain leads to a misspelt name would be a misleading answer."""
    files, everything = project.service(ImportGraph).files, Walker(project, STRONGEST_FIRST)
    if not _files_of(project, end) and not any(map(is_end, everything.links_from(sorted(files)))):
        names = {edge.target.package for file in everything.imports.values() for edge in file.edges}
        raise _unknown(end, files | names)


def _unknown(name: str, known: Collection[str]) -> UsageError:
    return UsageError(
        f"`{name}` is no source file, folder, package or import here{suggestion(name, known, 0.8)}"
    )


def _files_of(project: Project, name: str) -> list[str]:
    files = project.service(ImportGraph).files
    path = join("", name.replace(os.sep, "/"))
    package_of = project.service(Packages).of_file
    if found := [file for file in project.files_matching(project.real_path(path)) if file in files]:
        return with_manifests(project, found)
    pattern = TargetPattern(name)
    modules = [file for file in files if pattern.modules_around(project, file)]
    return sorted(
        modules or (file for file in files if (package := package_of(file)) and name in package.names)
    )


def _end_test(project: Project, name: str) -> Callable[[Link], bool]:
    files = set(_files_of(project, name))
    patterns = TargetPattern(name), TargetPattern(f"./{name.removeprefix('./')}")

    def is_end(link: Link) -> bool:
        if link.edge.target.path in files:
            return link.importer not in files or len(files) == 1
        targets = names_of_targets(project, link.importer, link.edge)
        return any(pattern.matches(target) for pattern in patterns for target in targets)

    return is_end


def _step(project: Project, link: Link) -> Step:
    edge = link.edge
    return Step(
        from_=link.importer,
        to=link.destination,
        external=edge.target.external,
        specifier=edge.specifier,
        line=edge.line,
        kind=edge.kind,
        location=link.locate(project, f"imports {link.destination}"),
    )
