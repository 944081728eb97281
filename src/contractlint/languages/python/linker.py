"""Links the imports of Python files, sharing the answers among files to which a name means the same."""

from contractlint.core.errors import InputError
from contractlint.languages.edges import Edge
from contractlint.languages.linker import Linker
from contractlint.languages.python.resolver import PythonResolver
from contractlint.languages.scans import Scan
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import parent


class PythonLinker(Linker):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._resolver = project.service(PythonResolver)
        self._targets: dict[object, dict[object, list[Target]]] = {}

    def link(self, path: str, scan: Scan) -> list[Edge]:
        resolver = self._resolver
        absolute = self._targets.setdefault(resolver.viewpoint(path), {})
        relative = self._targets.setdefault(parent(path), {})
        edges = []
        for found in scan.imports:
            specifier, names = found.specifier, found.names
            known = relative if specifier[0] == "." else absolute
            # What a plain module means does not depend on the names taken from it.
            targets = known.get(specifier) or known.get((specifier, names))
            if targets is None:
                module = resolver.module_of(path, specifier)
                targets = resolver.resolve_names(path, module, names.split())
                known[(specifier, names) if resolver.depends_on_names(module) else specifier] = targets
            for target in targets:
                edges.append(
                    Edge(target, specifier, found.line, found.kind, None, "" if target.path else names)
                )
        return edges

    def problems(self, path: str) -> list[InputError]:
        return self._resolver.problems(path)
