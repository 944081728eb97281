"""Links the imports of scripts, sharing the answers among files to which a specifier means the same."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.languages.edges import Edge
from contractlint.languages.linker import Linker
from contractlint.languages.scans import Import, Scan
from contractlint.languages.suffixes import DECLARATION_SUFFIXES
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.entry_points import EntryPoints
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.languages.typescript.resolver.variants import on_every_platform
from contractlint.project.checkout import Project
from contractlint.project.paths import parent

if TYPE_CHECKING:
    from contractlint.languages.typescript.scanner.kinds import KindSettler

_View = tuple[Callable[[str, bool], Target], dict[object, tuple[Target, bool]], bool]
"""A resolver, its answers so far, each with whether it is a declaration file; whether platforms matter."""


class ScriptLinker(Linker):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._resolver = project.service(TypeScriptResolver)
        self._views: dict[object, _View] = {}
        self._settler: KindSettler | None = None

    def link(self, path: str, scan: Scan) -> list[Edge]:
        viewpoint = self._resolver.viewpoint(path)
        if viewpoint not in self._views:
            self._views[viewpoint] = (
                self._resolver.resolver_for(path),
                {},
                self._resolver.around(parent(path)).is_native,
            )
        resolve, known, is_native = self._views[viewpoint]
        edges = []
        for found in scan.imports:
            if found.names:
                edges += self._globbed(path, found)
                continue
            specifier = found.specifier
            key = (specifier,) if found.is_require else specifier
            if key not in known:
                target = resolve(specifier, found.is_require)
                if self._resolver.may_be_alias(path, specifier, target):
                    target = Target("missing", "", target.module)
                known[key] = target, target.path.endswith(DECLARATION_SUFFIXES)
            target, is_declaration = known[key]
            if is_declaration:
                edges.append(Edge(target, specifier, found.line, "type"))
            else:
                edges.append(Edge(target, specifier, found.line, found.kind, found.or_kind))
        return self._on_every_platform(path, edges) if is_native else edges

    def _globbed(self, path: str, found: Import) -> list[Edge]:
        from contractlint.languages.typescript.resolver.globbing import globbed

        targets = globbed(self.project, path, found.names.split("\n"))
        return [Edge(target, found.specifier, found.line, found.kind) for target in targets]

    def _on_every_platform(self, path: str, edges: list[Edge]) -> list[Edge]:
        """The further edges come last, so that each import's first edge keeps its place."""
        twins = []
        for index, edge in enumerate(edges):
            first, *others = on_every_platform(
                self.project.service(EntryPoints), path, edge.specifier, edge.target
            )
            edge.target = first
            twins += [replace(edge, target=other, twin_of=index) for other in others]
        return edges + twins

    def problems(self, path: str) -> list[InputError]:
        return self._resolver.problems(path)

    def settle(self, doubtful: Mapping[str, Mapping[int, Edge]]) -> None:
        from contractlint.languages.typescript.scanner.kinds import KindSettler

        self._settler = self.project.service(KindSettler)
        self._settler.settle(doubtful)

    def save(self) -> None:
        if self._settler:
            self._settler.save()
