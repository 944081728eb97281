"""A crate states a dependency twice: in its manifest, and wherever it is used. A boundary reports it once."""

from contractlint.config.options import listed
from contractlint.imports.edges import Link
from contractlint.imports.graph import ImportGraph
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.languages.table import conventions_of
from contractlint.project.checkout import Project
from contractlint.project.globs import is_exception
from contractlint.rules.boundary_chains import Violation
from contractlint.rules.boundary_scope import Area, sources_of
from contractlint.rules.import_scope import ImporterFinder

_Dependency = tuple[str | None, str]
"""A manifest, and the name of a package."""


def once_per_dependency(project: Project, area: Area, violations: list[Violation]) -> list[Violation]:
    """The manifest's line is the one to remove, unless a file that the rule leaves out needs it."""
    manifests = {path for path in area.files if path.endswith(CARGO_MANIFEST)}
    if not manifests:
        return violations
    refused = {
        _dependency(project, found.chain[0]) for found in violations if found.chain[0].importer in manifests
    }
    needed = _needed_elsewhere(project, area, {manifest for manifest, _ in refused})
    allow = listed(area.rule.options.allow or [])
    names_standard = any(entry.partition("::")[0] in ("stdlib", "std") for entry in allow)

    def is_reported(violation: Violation) -> bool:
        link = violation.chain[0]
        dependency = _dependency(project, link)
        if link.importer in manifests:
            return dependency not in needed
        if dependency[0] not in manifests:
            return True
        if dependency in refused:
            return dependency in needed
        # An allowlist for a whole crate is one of dependencies, unless it speaks of the standard library.
        is_standard = link.edge.target.kind == "stdlib"
        return not (violation.refusal.is_unlisted and is_standard and not names_standard)

    return list(filter(is_reported, violations))


def _needed_elsewhere(project: Project, area: Area, manifests: set[str | None]) -> set[_Dependency]:
    finder, covered = project.service(ImporterFinder), set(area.files)
    globs = [glob for glob in sources_of(area.rule.options) if not is_exception(glob)]
    left_out = [
        path
        for path in sorted({path for glob in globs for path in finder.named_by(glob)} - covered)
        if conventions_of(project, path).manifest_of(path) in manifests
    ]
    imports = project.service(ImportGraph).imports_of(left_out)
    links = (Link(path, edge) for path, file in imports.items() for edge in file.edges if edge.kind == "use")
    return {_dependency(project, link) for link in links}


def _dependency(project: Project, link: Link) -> _Dependency:
    manifest = conventions_of(project, link.importer).manifest_of(link.importer)
    return manifest, link.edge.target.module.partition("::")[0]
