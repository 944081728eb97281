"""The `boundaries` section: allowlists, denylists and layers."""

from collections.abc import Iterator

from contractlint.config.options import BoundaryOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV
from contractlint.languages.suffixes import ASSET_SUFFIXES
from contractlint.project.checkout import Project
from contractlint.rules.boundary_chains import ChainSearch, Violation, details_of
from contractlint.rules.boundary_policy import Policy
from contractlint.rules.denied_paths import idle_paths
from contractlint.rules.import_scope import importers, importers_of_rule, kinds_of, numbered, unchecked
from contractlint.rules.scope import Scope


def check(project: Project, rule: Rule[BoundaryOptions]) -> Iterator[Finding]:
    options = rule.options
    if options.allow is None and not options.deny and len(options.layers) < 2:
        raise UsageError(
            f"`{rule.name}` forbids nothing: give it `allow`, `deny` or two `layers`", rule.span()
        )
    scope = _scope(project, rule)
    yield from scope.findings
    yield from idle_paths(project, rule)
    boundary = _Boundary(project, rule, scope.files)
    violations = boundary.direct() + (boundary.indirect() if options.transitive else [])
    yield from unchecked(project, boundary.imports, boundary.could_hide_a_violation)
    project.service(ImportGraph).save()
    yield from numbered(_findings(project, violations))


def _scope(project: Project, rule: Rule[BoundaryOptions]) -> Scope:
    """A rule that has only layers is about the files that are in one."""
    options, scope = rule.options, importers_of_rule(project, rule)
    if not options.layers:
        return scope
    globs = [
        (glob, rule.span("layers", layer, index))
        for layer, stated in enumerate(options.layers)
        for index, glob in enumerate(listed(stated))
    ]
    layered = importers(project, rule, "layers", globs)
    files, findings = scope.files, scope.findings + layered.findings
    if options.allow is None and not options.deny:
        files = sorted(set(files).intersection(layered.files))
        if not files and not findings:
            raise UsageError(f"no file of `from` is in a layer of `{rule.name}`", rule.span("from"))
    return Scope(files, findings)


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
    def __init__(self, project: Project, rule: Rule[BoundaryOptions], files: list[str]) -> None:
        self._project = project
        self._graph = project.service(ImportGraph)
        self._options = rule.options
        self._kinds = kinds_of(rule, ALL_BUT_DEV)
        self._policy = Policy(project, rule)
        self._files = files
        self.imports: dict[str, FileImports] = self._graph.imports_of(files)
        """The imports of every file that the rule has read."""

    def direct(self) -> list[Violation]:
        refused = {
            id(edge): (Link(path, edge), refusal)
            for path in self._files
            for edge, refusal in self._policy.refusals(path, self.imports[path].edges)
        }
        counted = self._graph.counted((link for link, _ in refused.values()), self._kinds)
        self._graph.settle(counted)
        return [Violation([link], refused[id(link.edge)][1], details_of(link)) for link in counted]

    def indirect(self) -> list[Violation]:
        """Chains that leave the rule's files and end in something refused."""
        by_layer: dict[int | None, list[str]] = {}
        for path in self._files:
            by_layer.setdefault(self._policy.layer_of(path), []).append(path)
        violations: list[Violation] = []
        for layer, files in by_layer.items():
            search = ChainSearch(self._project, self._policy, self._kinds)
            violations += search.violations(layer, files, set(self._files))
            self.imports |= search.imports
        return violations

    def could_hide_a_violation(self, link: Link) -> bool:
        target = link.edge.target
        if target.path.endswith(ASSET_SUFFIXES) or not self._graph.counted([link], self._kinds):
            return False
        if any(self._policy.refusals(link.importer, [link.edge])):
            return False  # It is reported as what it is.
        return self._options.transitive or not target.path or self._policy.restricts_first_party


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
