"""Turns what a scanner found into edges."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.findings import Finding
from contractlint.core.source import Source
from contractlint.imports.edges import Edge, FileImports
from contractlint.languages.manifests import Manifests
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import CARGO_MANIFEST, DECLARATION_SUFFIXES, PYTHON_SUFFIXES
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project, decode
from contractlint.project.paths import child, is_outside, parent
from contractlint.suppressions import SUPPRESSION_MARK

if TYPE_CHECKING:
    from contractlint.languages.python.resolver import PythonResolver
    from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver

_Linked = tuple[list[Edge], tuple[Finding, ...]]
_View = tuple[Callable[[str, bool], Target], dict[object, tuple[Target, bool]], tuple[Finding, ...]]
"""What scripts with one viewpoint share: a resolver, its answers so far, and their manifests' errors."""


class Linker:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._views: dict[object, _View] = {}
        self._python_targets: dict[object, dict[object, list[Target]]] = {}

    @cached_property
    def _python(self) -> "PythonResolver":
        from contractlint.languages.python.resolver import PythonResolver

        return self._project.service(PythonResolver)

    @cached_property
    def _typescript(self) -> "TypeScriptResolver":
        from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver

        return self._project.service(TypeScriptResolver)

    def link(self, path: str, scan: Scan) -> FileImports:
        if scan.error:
            place = Source(path, "\n" * scan.error_line).line_span(scan.error_line)
            error = Unreadable(scan.error, place, "Save it as UTF-8, or exclude it.")
            return FileImports([], problems=_findings([error]))
        link = self._link_python if path.endswith(PYTHON_SUFFIXES) else self._link_javascript
        edges, problems = link(path, scan)
        return FileImports(edges, len(scan.imports), scan.computed, scan.is_marked, problems)

    def _link_javascript(self, path: str, scan: Scan) -> _Linked:
        viewpoint = self._typescript.viewpoint(path)
        if viewpoint not in self._views:
            problems = _findings(self._typescript.problems(path))
            self._views[viewpoint] = self._typescript.resolver_for(path), {}, problems
        resolve, known, problems = self._views[viewpoint]
        edges = []
        for found in scan.imports:
            specifier = found.specifier
            key = (specifier,) if found.is_require else specifier
            if key not in known:
                target = resolve(specifier, found.is_require)
                if self._typescript.may_be_alias(path, specifier, target):
                    target = Target("missing", "", target.module)
                known[key] = target, target.path.endswith(DECLARATION_SUFFIXES)
            target, is_declaration = known[key]
            if is_declaration:
                edges.append(Edge(target, specifier, found.line, "type"))
            else:
                edges.append(Edge(target, specifier, found.line, found.kind, found.or_kind))
        return edges, problems

    def _link_python(self, path: str, scan: Scan) -> _Linked:
        python = self._python
        shared = self._python_targets.setdefault(python.viewpoint(path), {})
        local = self._python_targets.setdefault(parent(path), {})
        edges = []
        for found in scan.imports:
            specifier, names = found.specifier, found.names
            known = local if specifier[0] == "." else shared
            # What a plain module means does not depend on the names taken from it.
            targets = known.get(specifier) or known.get((specifier, names))
            if targets is None:
                module = python.module_of(path, specifier)
                targets = python.resolve_names(path, module, names.split())
                known[(specifier, names) if python.depends_on_names(module) else specifier] = targets
            for target in targets:
                edges.append(
                    Edge(target, specifier, found.line, found.kind, None, "" if target.path else names)
                )
        errors = python.problems(path)
        return edges, _findings(errors) if errors else ()

    def link_crate(self, manifest: str) -> FileImports:
        from contractlint.documents.toml_nodes import parse_toml
        from contractlint.languages.rust.cargo import CargoWorkspace

        cargo, broken = self._project.service(CargoWorkspace), self._project.service(Manifests).problems
        crate = cargo.crate_in(parent(manifest))
        needed = [manifest, child(cargo.workspace_of(parent(manifest)) or "", CARGO_MANIFEST)]
        edges = []
        source = decode(manifest, self._project.read_bytes(manifest)) if crate else Source(manifest, "")
        document = parse_toml(source)
        for dependency in crate.dependencies if crate else ():
            name, folder = dependency.package, dependency.folder
            if folder is None or is_outside(folder):
                target = Target("third-party", "", name, name)
            else:
                needed.append(path := child(folder, CARGO_MANIFEST))
                target = Target("file" if cargo.crate_in(folder) or path in broken else "missing", path, name)
            if not dependency.is_stated:
                target = Target("missing", "", name)
            line = (document.find(*dependency.keys) or document).key_span.locate().line
            edges.append(Edge(target, dependency.key, line, "dev" if dependency.is_dev else "load"))
        edges.sort(key=lambda edge: edge.line)
        problems = _findings(broken[path] for path in needed if path in broken)
        return FileImports(edges, len(edges), 0, SUPPRESSION_MARK in source.text, problems)


def _findings(errors: Iterable[InputError]) -> tuple[Finding, ...]:
    return tuple(error.finding(error.span, error.span.source.path) for error in errors if error.span)
