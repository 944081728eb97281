"""The `cycles` section: one finding for each strongly connected group that is not known."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec.structs import replace

from contractlint.config.options import CycleOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import Unresolved, UsageError
from contractlint.core.findings import Finding
from contractlint.core.words import some_of
from contractlint.imports.cycles import Cycle, find_cycles
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV, Level, Nodes, default_kinds
from contractlint.imports.packages import Packages
from contractlint.languages.suffixes import ASSET_SUFFIXES, CARGO_MANIFEST, MDX_SUFFIX, names_folders
from contractlint.languages.table import with_kinds
from contractlint.project.checkout import Project
from contractlint.project.paths import join
from contractlint.rules.import_scope import (
    effects,
    folders_of,
    importers_of_rule,
    kinds_of,
    unchecked,
    uncounted_paths,
)

_NAMED_MEMBERS = 8
_NAMED_HOPS = 30
_NAMED_CUTS = 5


def check(project: Project, rule: Rule[CycleOptions]) -> Iterator[Finding]:
    between, problems = folders_of(project, rule, "between", rule.options.between)
    yield from problems
    if between == []:
        return
    nodes = Nodes(project, _level_of(rule), between)
    level, kinds = nodes.level, kinds_of(rule, ALL_BUT_DEV if between else default_kinds(nodes.level))
    scope = importers_of_rule(project, rule)
    yield from scope.findings
    graph = project.service(ImportGraph)
    files = list(filter(nodes.of_file, scope.files)) if between else scope.files
    imports = graph.imports_of(with_kinds(files, kinds))
    if scope.files and not any(map(nodes.of_file, files)):
        yield _no_nodes(rule)
    elif files and not scope.findings:
        yield from _nothing_to_see(rule, nodes, kinds, files, imports)

    def could_hide_a_cycle(link: Link) -> bool:
        target = link.edge.target
        # Between components, a missing file leaves no doubt as long as it is the importer's own.
        is_placed = nodes.are_components and nodes.of_target(target) == nodes.of_file(link.importer)
        is_asset = (target.path or link.edge.specifier).endswith(ASSET_SUFFIXES)
        # Pages are hardly ever imported back, and documentation tools resolve names in ways of their own.
        is_page = link.importer.endswith(MDX_SUFFIX)
        return not (is_placed or is_asset or is_page) and bool(graph.counted([link], kinds))

    yield from unchecked(project, imports, could_hide_a_cycle)
    cycles = find_cycles(project, imports, level, kinds, between)
    known = [
        frozenset(_member(project, level, name) for name in listed(entry.members))
        for entry in rule.options.known
    ]
    for cycle in cycles:
        group = frozenset(cycle.members)
        overlapping = [members for members in known if members & group]
        if not any(group <= members for members in overlapping):
            finding = cycle_finding(project, cycle, level, set().union(*overlapping))
            graph.settle(cycle.links)
            yield replace(finding, details=_details(cycle))
    graph.save()
    yield from _stale_entries(rule, known, cycles)


def _level_of(rule: Rule[CycleOptions]) -> Level:
    if rule.options.between is None:
        return rule.options.level
    if rule.node.find("level") and rule.options.level != "folder":
        raise UsageError("`between` makes folders the members of a cycle; remove `level`", rule.span("level"))
    return "folder"


def _no_nodes(rule: Rule[CycleOptions]) -> Finding:
    if rule.options.between is not None:
        problem = Unresolved(
            "none of this rule's files is in a folder of `between`, so nothing is checked",
            help="Mend `between` or `from`. Both start at the checked folder.",
        )
        return problem.finding(rule.span("between"), "between")
    problem = Unresolved(
        "none of this rule's files is in a package, so nothing is checked",
        help="A package is a folder whose manifest has a name. Use `level: folder` where there are none.",
    )
    return problem.finding(rule.span("level"), "level")


def _nothing_to_see(
    rule: Rule[CycleOptions],
    nodes: Nodes,
    kinds: Collection[str],
    files: list[str],
    imports: Mapping[str, FileImports],
) -> Iterator[Finding]:
    """It is an error if the rule is blind to its files' imports, and a warning if it just cannot fail yet."""
    # The libraries that a manifest lists say nothing of what its crate's modules do.
    has_imports = any(
        not (edge.target.external and path.endswith(CARGO_MANIFEST))
        for path, file in imports.items()
        for edge in file.edges
    )
    unscanned = [path for path in files if path not in imports]
    if unscanned[1:] and not has_imports and not nodes.are_components:
        yield from uncounted_paths(rule, kinds, unscanned)
        return
    members = set(filter(None, map(nodes.of_file, files))) if nodes.level != "file" else set()
    if len(members) == 1:
        cause = f"all its files are in one {nodes.level}, {members.pop()}"
        advice = "Name the parts that must not import each other with `between`, or choose another `level`."
    elif not has_imports and not any(file.problems for file in imports.values()):
        cause, advice = "its files have no import to look at", "Widen `from`, or remove the rule."
    else:
        return
    problem = Unresolved(f"this rule can find no cycle: {cause}", help=advice)
    yield replace(problem.finding(rule.span(), "no imports"), severity="warning")


def _stale_entries(
    rule: Rule[CycleOptions], known: list[frozenset[str]], cycles: list[Cycle]
) -> Iterator[Finding]:
    groups = [frozenset(cycle.members) for cycle in cycles]
    group_of = {member: group for group in groups for member in group}
    earlier = set()
    for index, members in enumerate(known):
        met = {group_of[member] for member in members if member in group_of}
        # A group that grew is reported as a cycle, and one that shrank as an entry to narrow; never as both.
        if members in earlier:
            yield _stale(rule, index, members, [])
        elif members not in met and all(group < members for group in met):
            yield _stale(rule, index, members, sorted(map(sorted, met)))
        earlier.add(members)


def _details(cycle: Cycle) -> tuple[str, ...]:
    return _with_repeats_numbered(
        f"{link.importer} {effect} {link.destination}"
        for link in cycle.links
        for effect in effects(link.edge.kind)
    )


def _with_repeats_numbered(facts: Iterable[str]) -> tuple[str, ...]:
    numbered = (
        fact if number == 1 else f"{fact} ({number})"
        for fact, count in Counter(facts).items()
        for number in range(1, count + 1)
    )
    return tuple(sorted(numbered))


def cycle_finding(project: Project, cycle: Cycle, level: Level, known: set[str] | None = None) -> Finding:
    """`known` holds the members of the known cycles that it overlaps."""
    hops, cuts = cycle.shortest(), cycle.cuts()
    to_cut = set(cuts)
    # The hop to mend comes first.
    first = min(hops, key=lambda hop: (hop not in to_cut, len(cycle.arcs[hop])))
    hops = hops[hops.index(first) :] + hops[: hops.index(first)]
    way = f"{some_of([start for start, _ in hops], _NAMED_HOPS, ' -> ')} -> {first[0]}"
    noun = "folder" if level == "file" and names_folders(cycle.links[0].importer) else level
    message = f"{len(cycle.members)} {noun}s import each other: {way}"
    if others := sorted(set(cycle.members).difference(start for start, _ in hops)):
        message += f" (the group also holds {some_of(others, _NAMED_MEMBERS)})"
    if known and (added := sorted(set(cycle.members) - known)):
        message += f"; a known cycle has grown by {some_of(added, _NAMED_MEMBERS)}"
    return Finding(
        code="import-cycle",
        message=message,
        locations=tuple(cycle.arcs[hop][0].locate(project, f"imports {hop[1]}") for hop in hops),
        subject=tuple(cycle.members),
        facts=_with_repeats_numbered(f"{link.importer} -> {link.destination}" for link in cycle.links),
        members=tuple(cycle.members),
        help=_advice(cycle, cuts, level),
    )


def _advice(cycle: Cycle, cuts: list[tuple[str, str]], level: Level) -> str:
    described = []
    for start, end in cuts:
        places = list(dict.fromkeys(f"{link.importer}:{link.edge.line}" for link in cycle.arcs[start, end]))
        described.append(
            some_of(places, 3) if level == "file" else f"{start} -> {end} ({some_of(places, 3)})"
        )
    total = sum(len(cycle.arcs[cut]) for cut in cuts)
    return f"Removing {total} import{'s' * (total > 1)} breaks it: {some_of(described, _NAMED_CUTS, '; ')}."


def _member(project: Project, level: Level, name: str) -> str:
    """A package may go by its name as well as by its folder."""
    path = join("", name)
    if level == "package" and not project.is_dir(path):
        packages = map(project.service(Packages).of_file, sorted(project.service(ImportGraph).files))
        path = next((package.folder for package in packages if package and name in package.names), path)
    return path or "."


def _stale(
    rule: Rule[CycleOptions], index: int, members: frozenset[str], smaller: list[list[str]]
) -> Finding:
    listing = ", ".join(sorted(members))
    remains = " and ".join(f"[{', '.join(group)}]" for group in smaller)
    return Finding(
        code="stale-exception",
        message=f"the known cycle of {listing} {'has shrunk' if smaller else 'hides nothing'}",
        locations=(rule.span("known", index).locate(),),
        subject=("known", *sorted(members)),
        facts=tuple(member for group in smaller for member in group),
        help=f"Change its members to {remains}." if smaller else "Remove it from `known`.",
    )
