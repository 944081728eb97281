"""What boundaries and cycles share: their files, and the findings for what could not be checked in them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from contractlint.config.options import BoundaryOptions, CycleOptions, ImportKind, ScopedOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import UsageError, suggestion
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.imports.edges import FileImports, Link
from contractlint.languages.suffixes import CARGO_MANIFEST, CODE_SUFFIXES, PYTHON_SUFFIXES, has_imports
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, parent
from contractlint.rules.scope import Scope, select

_SUGGESTIONS = 50


def importers(
    project: Project, rule: Rule[ScopedOptions], key: str, globs: Iterable[tuple[str, Span]]
) -> Scope:
    """A crate's imports are in its manifest, so a glob that names its root file stands for that."""

    def manifest_of(path: str) -> str | None:
        from contractlint.languages.rust.cargo import CargoWorkspace

        crate = project.service(CargoWorkspace).crate_of(path)
        return crate.manifest if crate and crate.root == path else None

    def is_wanted(path: str) -> object:
        if path.endswith(CODE_SUFFIXES):
            return True
        return path.endswith((".rs", CARGO_MANIFEST)) and (has_imports(path) or manifest_of(path))

    scope = select(
        project, rule, key, globs, is_wanted, f"TypeScript, JavaScript, Python or {CARGO_MANIFEST} file"
    )
    files = dict.fromkeys(manifest_of(path) or path if path.endswith(".rs") else path for path in scope.files)
    return Scope(sorted(files), scope.findings)


def importers_of_rule(project: Project, rule: Rule[ScopedOptions]) -> Scope:
    globs = [(glob, rule.span("from", index)) for index, glob in enumerate(listed(rule.options.from_))]
    return importers(project, rule, "from", globs)


def kinds_of(rule: Rule[BoundaryOptions | CycleOptions], default: tuple[str, ...]) -> tuple[str, ...]:
    stated = rule.options.kinds
    if stated == []:
        raise UsageError("`kinds` cannot be empty, or no import would count", rule.span("kinds"))
    return default if stated is None else (stated,) if isinstance(stated, str) else tuple(stated)


def unchecked(
    project: Project, imports: Mapping[str, FileImports], matters: Callable[[Link], bool]
) -> Iterator[Finding]:
    """Files and manifests that cannot be read, and imports that lead nowhere and could hide a violation."""
    yield from {problem.subject: problem for file in imports.values() for problem in file.problems}.values()
    missing = [
        Link(path, e) for path, file in imports.items() for e in file.edges if e.target.kind == "missing"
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
    name = path.rpartition("/")[2]
    if name.partition(".")[0] == "$types" or "/+types/" in f"/{path}":  # SvelteKit's and React Router's
        return True
    if ignores.is_ignored_folder(parent(path) if "." in name else path):
        return True
    # A rule for every `*.js` is about files compiled in place, and says nothing of one that has no source.
    if name.endswith((".js", ".jsx", ".mjs", ".cjs")):
        name, _, suffix = name.rpartition(".")
        endings = [f".{suffix}", ".ts", ".tsx"]
    elif link.importer.endswith(PYTHON_SUFFIXES):
        endings = [".py"]
    else:
        endings = ["", ".ts", ".js"]
    return any(
        ignores.is_ignored(child(parent(path), name + ending))
        and not (ending and ignores.is_ignored(child(parent(path), f"\0{ending}")))
        for ending in endings
    )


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
