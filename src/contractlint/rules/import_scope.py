"""What boundaries and cycles share: their files, and the findings for what could not be checked in them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from msgspec.structs import replace

from contractlint.config.options import (
    BoundaryOptions,
    CycleOptions,
    ImportKind,
    ScopedOptions,
    Strings,
    listed,
)
from contractlint.config.rule import Rule
from contractlint.core.errors import Unresolved, UsageError, suggestion
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.imports.edges import FileImports, Link
from contractlint.languages.manifests import text_of
from contractlint.languages.suffixes import CARGO_MANIFEST, RUST_SUFFIX, as_folder_file
from contractlint.languages.table import conventions_of, with_imports, with_kinds, with_manifests
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.project.paths import child, is_outside, is_within, parent
from contractlint.rules.scope import Finder, Scope, select

_SUGGESTIONS = 50


class ImporterFinder(Finder):
    """A glob of a Rust module's folder also names the module's file beside it."""

    what = f"TypeScript, JavaScript, Python, Go, Rust or {CARGO_MANIFEST} file"

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._beside = {as_folder_file(path): path for path in project.files if path.endswith(RUST_SUFFIX)}

    def named_by(self, glob: str) -> list[str]:
        named = with_imports(super().named_by(glob))
        if not self._beside:
            return named
        return sorted({*named, *(self._beside[path] for path in filter(glob_matcher([glob]), self._beside))})

    def without(self, paths: list[str], globs: list[str]) -> list[str]:
        kept = super().without(paths, globs)
        if not self._beside or not globs:
            return kept
        is_named = glob_matcher(globs)
        return [path for path in kept if not is_named(as_folder_file(path))]


def importers(
    project: Project, rule: Rule[ScopedOptions], key: str, globs: Iterable[tuple[str, Span]]
) -> Scope:
    """The files with imports that some globs name. A crate's root file brings its manifest along."""
    scope = select(project, rule, key, globs, project.service(ImporterFinder))
    return Scope(with_manifests(project, scope.files), scope.findings)


def importers_of_rule(project: Project, rule: Rule[ScopedOptions]) -> Scope:
    globs = [(glob, rule.span("from", index)) for index, glob in enumerate(listed(rule.options.from_))]
    return importers(project, rule, "from", globs)


def folders_of(
    project: Project, rule: Rule[ScopedOptions], key: str, stated: Strings | None
) -> tuple[list[str] | None, list[Finding]]:
    """The folders of `each` or `between`, if the rule has that key, and a finding for each idle glob."""
    if stated is None:
        return None, []
    from contractlint.imports.folders import folders_named

    globs = listed(stated)
    named = folders_named(project, globs)
    folders = sorted(set().union(*named.values()))
    advice = "Mend the glob, or remove it. It must name folders, as `src/features/*` does."
    findings = [
        Unresolved(f"`{key}` names no folder: {glob}", help=advice).finding(
            rule.span(key, globs.index(glob)), key, glob
        )
        for glob, found in named.items()
        if not found
    ]
    if not named:
        findings.append(Unresolved(f"`{key}` names no folder", help=advice).finding(rule.span(key), key))
    return folders, [replace(finding, voids_rule=not folders) for finding in findings]


def kinds_of(rule: Rule[BoundaryOptions | CycleOptions], default: tuple[str, ...]) -> tuple[str, ...]:
    stated = rule.options.kinds
    if stated == []:
        raise UsageError("`kinds` cannot be empty, or no import would count", rule.span("kinds"))
    return default if stated is None else (stated,) if isinstance(stated, str) else tuple(stated)


def uncounted_paths(rule: Rule[ScopedOptions], kinds: Collection[str], files: list[str]) -> Iterator[Finding]:
    """A rule about Rust sources alone checks nothing unless it counts their paths."""
    if files and not with_kinds(files, kinds):
        problem = Unresolved(
            "this rule has no import to look at: its files are Rust modules, and `kinds` lacks `use`",
            help="Add `kinds: use`. Modules may use each other, so `between: src/*` is often a better rule.",
        )
        yield replace(problem.finding(rule.span("kinds"), "kinds"), voids_rule=True)


def unchecked(
    project: Project, imports: Mapping[str, FileImports], matters: Callable[[Link], bool]
) -> Iterator[Finding]:
    """Files and manifests that cannot be read, and imports that lead nowhere and could hide a violation."""
    yield from {problem.subject: problem for file in imports.values() for problem in file.problems}.values()
    missing = [
        Link(path, edge)
        for path, file in imports.items()
        for edge in file.edges
        if edge.target.kind == "missing"
    ]
    hiding = [link for link in missing if not _names_build_product(project, link) and matters(link)]
    yield from numbered(_unresolved(project, link, index < _SUGGESTIONS) for index, link in enumerate(hiding))


def effects(kind: ImportKind) -> tuple[str, ...]:
    """What an import does. A stronger kind does more, so a baseline notices when it gets stronger."""
    return {"load": ("imports", "runs", "loads"), "lazy": ("imports", "runs")}.get(kind, ("imports",))


def numbered(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Tells apart the findings about one file's repeated imports of one thing."""
    seen: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        seen[finding.subject] += 1
        count = seen[finding.subject]
        yield finding if count == 1 else replace(finding, subject=(*finding.subject, str(count)))


def _names_build_product(project: Project, link: Link) -> bool:
    from contractlint.project.listing import Ignores

    path, ignores = link.edge.target.path, project.service(Ignores)
    if not path or is_outside(path):
        return False
    if any(is_within(path, folder) for folder in project.service(_absent_submodules)):
        return True
    generated = conventions_of(project, link.importer).generated_as(path)
    if generated is None or ignores.is_ignored_folder(
        parent(path) if "." in path.rpartition("/")[2] else path
    ):
        return True
    stem, suffixes = generated
    # A rule for a whole suffix is about files compiled in place, and says nothing of one that has no source.
    return any(
        ignores.is_ignored(stem + suffix)
        and not (suffix and ignores.is_ignored(child(parent(path), f"\0{suffix}")))
        for suffix in suffixes
    )


def _absent_submodules(project: Project) -> list[str]:
    """Like a library that is not installed, one that is not checked out is no fault of an import."""
    folders = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", text_of(project, ".gitmodules"))
    return [folder for folder in folders if not project.list_dir(folder)]


def _unresolved(project: Project, link: Link, suggests: bool) -> Finding:
    path, specifier = link.edge.target.path, link.edge.specifier
    advice = "Mend the import. If a build makes the file, list it in .gitignore."
    if is_outside(path):
        why = "it leads out of the checked folder"
    elif path:
        name = path.rpartition("/")[2]
        others = [other for other in project.list_dir(parent(path)) if other != name and suggests]
        why = f"nothing is at {path}{suggestion(name, others, 0.75)}"
    else:
        why = "no manifest or alias says where it is"
        advice = "Declare the library in a manifest, or say where it is under `imports` in the config."
    return Finding(
        code="unresolved",
        message=f"the import of `{specifier}` cannot be checked: {why}",
        locations=(link.locate(project, "leads nowhere"),),
        subject=(link.importer, specifier),
        help=advice,
    )
