"""Links the imports of scripts, sharing the answers among files to which a specifier means the same."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from contractlint.core.errors import InputError
from contractlint.languages.edges import Edge
from contractlint.languages.linker import Linker
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import DECLARATION_SUFFIXES
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.project.checkout import Project

if TYPE_CHECKING:
    from contractlint.languages.typescript.scanner.kinds import KindSettler

_View = tuple[Callable[[str, bool], Target], dict[object, tuple[Target, bool]]]
"""A resolver, and its answers so far, each with whether it is a declaration file."""


class ScriptLinker(Linker):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._resolver = project.service(TypeScriptResolver)
        self._views: dict[object, _View] = {}
        self._settler: KindSettler | None = None

    def link(self, path: str, scan: Scan) -> list[Edge]:
        viewpoint = self._resolver.viewpoint(path)
        if viewpoint not in self._views:
            self._views[viewpoint] = self._resolver.resolver_for(path), {}
        resolve, known = self._views[viewpoint]
        edges = []
        for found in scan.imports:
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
        return edges

    def problems(self, path: str) -> list[InputError]:
        return self._resolver.problems(path)

    def settle(self, doubtful: Mapping[str, Mapping[int, Edge]]) -> None:
        from contractlint.languages.typescript.scanner.kinds import KindSettler

        self._settler = self.project.service(KindSettler)
        self._settler.settle(doubtful)

    def save(self) -> None:
        if self._settler:
            self._settler.save()
