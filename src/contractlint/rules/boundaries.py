"""The `boundaries` section: allowlists, denylists and layers."""

from collections.abc import Iterator

from contractlint.config.options import BoundaryOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV
from contractlint.imports.walks import Walker
from contractlint.languages.suffixes import ASSET_SUFFIXES
from contractlint.project.checkout import Project
from contractlint.rules.boundary_policy import Policy, Refusal
from contractlint.rules.import_scope import importers, importers_of_rule, kinds_of, numbered, unchecked

Violation = tuple[list[Link], Refusal]


def check(project: Project, rule: Rule[BoundaryOptions]) -> Iterator[Finding]:
    options = rule.options
    if options.allow is None and not options.deny and len(options.layers) < 2:
        raise UsageError(
            f"`{rule.name}` forbids nothing: give it `allow`, `deny` or two `layers`", rule.span()
        )
    scope = importers_of_rule(project, rule)
    yield from scope.findings
    files = scope.files
    if options.layers:
        globs = [
            (glob, rule.span("layers", layer, index))
            for layer, stated in enumerate(options.layers)
            for index, glob in enumerate(listed(stated))
        ]
        layered = importers(project, rule, "layers", globs)
        yield from layered.findings
        if options.allow is None and not options.deny:
            files = sorted(set(files).intersection(layered.files))
            if not files and not scope.findings and not layered.findings:
                raise UsageError(f"no file of `from` is in a layer of `{rule.name}`", rule.span("from"))
    boundary = _Boundary(project, rule, files)
    violations = boundary.direct() + (boundary.indirect() if options.transitive else [])
    yield from unchecked(project, boundary.imports, boundary.could_hide_a_violation)
    project.service(ImportGraph).save()
    # A Python statement has an edge for each module it takes, but is one thing to mend.
    by_statement: dict[tuple[str, int, str], list[Violation]] = {}
    for chain, refusal in violations:
        key = (chain[0].importer, chain[0].edge.line, chain[0].edge.specifier)
        by_statement.setdefault(key, []).append((chain, refusal))
    yield from numbered(_finding(project, by_statement[key]) for key in sorted(by_statement))


class _Boundary:
    def __init__(self, project: Project, rule: Rule[BoundaryOptions], files: list[str]) -> None:
        self._project = project
        self._graph = project.service(ImportGraph)
        self._options = rule.options
        self._kinds = kinds_of(rule, ALL_BUT_DEV)
        self._policy = Policy(project, rule)
        self._files = files
        self.imports: dict[str, FileImports] = self._graph.imports_of(files)
        """Of every file that the rule has read."""

    def direct(self) -> list[Violation]:
        refused = {
            id(edge): (Link(path, edge), refusal)
            for path in self._files
            for edge, refusal in self._policy.refusals(path, self.imports[path].edges)
        }
        counted = self._graph.counted((link for link, _ in refused.values()), self._kinds)
        return [([link], refused[id(link.edge)][1]) for link in counted]

    def indirect(self) -> list[Violation]:
        """Chains that leave the rule's files and end in something refused."""
        by_layer: dict[int | None, list[str]] = {}
        for path in self._files:
            by_layer.setdefault(self._policy.layer_of(path), []).append(path)
        return [violation for layer, files in by_layer.items() for violation in self._chains(layer, files)]

    def _chains(self, layer: int | None, files: list[str]) -> Iterator[Violation]:
        walker = Walker(self._project, self._kinds)
        first = walker.links_from(files)
        leading_to: dict[str, list[Link]] = {}
        ends: dict[Refusal, list[Link]] = {}
        # The rule's own files answer for their own imports, so no chain passes through one.
        for links in walker.levels(first, set(self._files).__contains__):
            onward = []
            for link in links:
                if refusal := self._policy.distant_refusal(layer, link):
                    ends.setdefault(refusal, []).append(link)
                else:
                    leading_to.setdefault(link.edge.target.path, []).append(link)
                    onward.append(link)
            links[:] = onward
        self.imports |= walker.imports
        own = set(files)
        for refusal, last_links in ends.items():
            met = list(last_links)
            onward_from: dict[str, Link] = {}
            is_last = set(map(id, last_links))
            for link in met:  # It grows as it is read: a search by breadth, from the far end.
                if link.importer in own:
                    chain = [link]
                    while id(chain[-1]) not in is_last:
                        chain.append(onward_from[chain[-1].edge.target.path])
                    yield chain, refusal
                elif link.importer not in onward_from:
                    onward_from[link.importer] = link
                    met += leading_to[link.importer]

    def could_hide_a_violation(self, link: Link) -> bool:
        target = link.edge.target
        if target.path.endswith(ASSET_SUFFIXES) or not self._graph.counted([link], self._kinds):
            return False
        if any(self._policy.refusals(link.importer, [link.edge])):
            return False  # It is reported as what it is.
        return self._options.transitive or not target.path or self._policy.restricts_first_party


def _finding(project: Project, violations: list[Violation]) -> Finding:
    chain, refusal = min(violations, key=lambda violation: len(violation[0]))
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
        facts=tuple(sorted({chain[-1].destination for chain, _ in violations})),
        help=refusal.help if len(chain) == 1 else "Remove one import of the chain.",
    )
