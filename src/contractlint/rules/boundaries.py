"""The `boundaries` section: allowlists, denylists, layers and entries."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TYPE_CHECKING

from msgspec.structs import replace

from contractlint.config.options import BoundaryOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV
from contractlint.imports.naming import TargetList, TargetPattern
from contractlint.languages.edges import Edge
from contractlint.languages.suffixes import ASSET_SUFFIXES
from contractlint.languages.table import conventions_of, with_kinds
from contractlint.project.checkout import Project
from contractlint.project.globs import exceptions_in, is_exception
from contractlint.rules.boundary_chains import ChainSearch, Violation, details_of
from contractlint.rules.boundary_policy import Policy, Refusal
from contractlint.rules.boundary_scope import Area, areas_of, layers_of
from contractlint.rules.denied_paths import idle_paths
from contractlint.rules.import_scope import folders_of, kinds_of, numbered, unchecked, uncounted_paths

if TYPE_CHECKING:
    from contractlint.rules.boundary_entries import Entries

_Refusals = Callable[[str, list[Edge]], Iterator[tuple[Edge, Refusal]]]


def check(project: Project, rule: Rule[BoundaryOptions]) -> Iterator[Finding]:
    _require_effect(rule)
    folders, problems = folders_of(project, rule, "each", rule.options.each)
    yield from problems
    if folders == []:
        return
    areas, problems = areas_of(project, rule, folders)
    yield from problems
    _require_uncancelled(project, rule, areas)
    yield from idle_paths(project, rule)
    yield from uncounted_paths(
        rule, kinds_of(rule, ALL_BUT_DEV), [path for area in areas for path in area.files]
    )
    boundary = _Boundary(project, rule)
    if _limits_importers(rule.options):
        boundary.check_areas(areas)
    if rule.options.entry is not None:
        from contractlint.rules.boundary_entries import Entries

        entries = Entries(project, rule, areas)
        yield from entries.idle_globs()
        boundary.check_entries(entries)
    yield from unchecked(project, boundary.imports, boundary.could_hide_a_violation)
    project.service(ImportGraph).save()
    yield from numbered(_findings(project, boundary.violations))


def _limits_importers(options: BoundaryOptions) -> bool:
    denies = not all(map(is_exception, listed(options.deny)))
    allowed = ["**"] if options.allow is None else listed(options.allow)
    allows_all = not {"*", "**"}.isdisjoint(allowed) and not any(map(is_exception, allowed))
    return not allows_all or denies or len(layers_of(options)) > 1


def _require_effect(rule: Rule[BoundaryOptions]) -> None:
    options = rule.options
    if options.entry is not None and options.each is None:
        raise UsageError("`entry` needs `each`, to name the folders that it leads into", rule.span("entry"))
    if options.entry is None and not _limits_importers(options):
        allow = "`allow`" if options.allow is None else "a narrower `allow`"
        message = f"`{rule.name}` forbids nothing: give it {allow}, `deny`, `entry` or two `layers`"
        raise UsageError(message, rule.span())


def _require_uncancelled(project: Project, rule: Rule[BoundaryOptions], areas: list[Area]) -> None:
    """An exception wins wherever it stands, so it can take back a whole entry."""
    stated = listed(rule.options.deny)
    exceptions = list(map(TargetPattern, exceptions_in(stated)))
    if not exceptions:
        return
    languages = {conventions_of(project, path) for area in areas for path in area.files}
    for (index, entry), exception in product(TargetList(stated).entries.items(), exceptions):
        if languages and all(exception.covers(entry, conventions) for conventions in languages):
            message = f"`{entry.text}` denies nothing, as `!{exception.text}` excepts all of it"
            raise UsageError(f"{message}: remove one of the two", rule.span("deny", index))


def _findings(project: Project, violations: list[Violation]) -> Iterator[Finding]:
    # A Python statement has an edge for each module it takes, but is one thing to mend.
    by_statement: dict[tuple[str, int, str], list[Violation]] = {}
    for violation in violations:
        first = violation.chain[0]
        if not violation.is_suppressed:
            by_statement.setdefault((first.importer, first.edge.line, first.edge.specifier), []).append(
                violation
            )
    yield from (_finding(project, by_statement[key]) for key in sorted(by_statement))
    # The suppressed ones come last, so that they take no number from a finding that is shown.
    yield from (_finding(project, [violation]) for violation in violations if violation.is_suppressed)


class _Boundary:
    def __init__(self, project: Project, rule: Rule[BoundaryOptions]) -> None:
        self._project = project
        self._graph = project.service(ImportGraph)
        self._options = rule.options
        self._kinds = kinds_of(rule, ALL_BUT_DEV)
        self._policies: dict[str, Policy] = {}
        """The policy that has looked at each file."""
        self._entries: Entries | None = None
        self.imports: dict[str, FileImports] = {}
        """The imports of every file that the rule has read."""
        self.violations: list[Violation] = []

    def check_areas(self, areas: list[Area]) -> None:
        areas = [replace(area, files=with_kinds(area.files, self._kinds)) for area in areas]
        self.imports |= self._graph.imports_of(dict.fromkeys(path for area in areas for path in area.files))
        for area in areas:
            policy = Policy(self._project, area)
            self._policies |= dict.fromkeys(area.files, policy)
            found = self._direct(area.files, policy.refusals)
            if self._options.transitive:
                found += self._indirect(area.files, policy)
            if found and "use" in self._kinds:
                from contractlint.rules.boundary_crates import once_per_dependency

                found = once_per_dependency(self._project, area, found)
            self.violations += found

    def check_entries(self, entries: "Entries") -> None:
        self._entries = entries
        files = with_kinds(entries.importers(), self._kinds)
        self.imports |= self._graph.imports_of(files)
        self.violations += self._direct(files, entries.refusals)

    def _direct(self, files: list[str], refusals: _Refusals) -> list[Violation]:
        refused = {
            id(edge): (Link(path, edge), refusal)
            for path in files
            for edge, refusal in refusals(path, self.imports[path].edges)
        }
        counted = self._graph.counted((link for link, _ in refused.values()), self._kinds)
        self._graph.settle(counted)
        return [Violation([link], refused[id(link.edge)][1], details_of(link)) for link in counted]

    def _indirect(self, files: list[str], policy: Policy) -> list[Violation]:
        """Chains that leave the files and end in something refused."""
        by_layer: dict[int | None, list[str]] = {}
        for path in files:
            by_layer.setdefault(policy.layer_of(path), []).append(path)
        violations: list[Violation] = []
        for layer, starts in by_layer.items():
            search = ChainSearch(self._project, policy, self._kinds)
            violations += search.violations(layer, starts, set(files))
            self.imports |= search.imports
            self._policies = dict.fromkeys(search.imports, policy) | self._policies
        return violations

    def could_hide_a_violation(self, link: Link) -> bool:
        target = link.edge.target
        if target.path.endswith(ASSET_SUFFIXES) or not self._graph.counted([link], self._kinds):
            return False
        policy = self._policies.get(link.importer)
        if policy and any(policy.refusals(link.importer, [link.edge])):
            return False  # It is reported as what it is.
        if self._entries and self._entries.could_refuse(link.importer, target):
            return True
        return policy is not None and (self._options.transitive or policy.could_refuse(target))


def _finding(project: Project, violations: list[Violation]) -> Finding:
    shortest = min(violations, key=lambda violation: len(violation.chain))
    chain, refusal = shortest.chain, shortest.refusal
    first, last = chain[0], chain[-1]
    if len(chain) == 1:
        where = f" ({last.destination})" if last.destination != last.edge.specifier else ""
        message = f"{first.importer} imports `{last.edge.specifier}`{where}, {refusal.clause}"
    else:
        way = " -> ".join([first.importer, *(link.destination for link in chain)])
        message = f"{first.importer} reaches `{last.destination}`, {refusal.clause}: {way}"
    return Finding(
        code="forbidden-import",
        message=message,
        locations=(
            *(link.locate(project, f"imports {link.destination}") for link in chain),
            refusal.location,
        ),
        subject=(first.importer, first.edge.specifier),
        facts=tuple(sorted({violation.chain[-1].destination for violation in violations})),
        details=tuple(sorted({detail for violation in violations for detail in violation.details})),
        help=refusal.help if len(chain) == 1 else "Remove one import of the chain.",
    )
