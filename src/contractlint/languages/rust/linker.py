"""Links a crate to the dependencies that its manifest lists, and a source file to what its paths name."""

from contractlint.core.errors import InputError
from contractlint.core.source import Source
from contractlint.documents.toml_nodes import parse_toml
from contractlint.languages.edges import Edge
from contractlint.languages.linker import Linker
from contractlint.languages.manifests import Manifests
from contractlint.languages.rust.cargo import CargoWorkspace, Dependency
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project, decode
from contractlint.project.paths import child, is_outside, parent, upward


class CrateLinker(Linker):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._cargo = project.service(CargoWorkspace)
        self._broken = project.service(Manifests).problems
        self._failures: dict[str, InputError] = {}

    def link(self, path: str, scan: Scan) -> list[Edge]:
        if path.endswith(CARGO_MANIFEST):
            return self._dependencies(path)
        try:
            return self._paths(path, scan)
        except InputError as error:
            error.span = error.span or Source(path, "").span()
            self._failures[path] = error
            return []

    def _paths(self, path: str, scan: Scan) -> list[Edge]:
        from contractlint.languages.rust.paths import PathResolver

        resolver = self.project.service(PathResolver)
        is_for_development = bool(scan.imports) and resolver.is_for_development(path)
        crate = self._cargo.crate_of(path)
        needed = crate.dependencies if crate else ()
        # What only tests can build with is used only by them, or by the code that a macro writes.
        only_for_tests = {one.package for one in needed} - {one.package for one in needed if not one.is_dev}
        edges: dict[object, Edge] = {}
        for found in scan.imports:
            start = found.specifier.split("::")
            for names in [[*start, name] for name in found.names.split()] or [start]:
                target, used = resolver.resolve(path, names) or (None, 0)
                if target and target.path != path:
                    is_dev = is_for_development or target.module.partition("::")[0] in only_for_tests
                    kind = "dev" if is_dev else found.kind
                    taken = found.names if target.external else ""
                    edge = Edge(target, "::".join(names[:used]), found.line, kind, None, taken)
                    edges.setdefault((target, found.line, kind), edge)
        return list(edges.values())

    def _dependencies(self, path: str) -> list[Edge]:
        crate = self._cargo.crate_in(parent(path))
        if crate is None:
            return []
        document = parse_toml(decode(path, self.project.read_bytes(path)))
        edges = []
        for dependency in crate.dependencies:
            line = (document.find(*dependency.keys) or document).key_span.locate().line
            edges.append(
                Edge(self._target(dependency), dependency.key, line, "dev" if dependency.is_dev else "load")
            )
        return sorted(edges, key=lambda edge: edge.line)

    def problems(self, path: str) -> list[InputError]:
        if path in self._failures:
            return [self._failures[path]]
        homes = (
            above for above in upward(parent(path)) if self.project.is_file(child(above, CARGO_MANIFEST))
        )
        home = next(homes, "")
        crate = self._cargo.crate_in(home)
        folders = [home, self._cargo.workspace_of(home) or ""]
        folders += [
            other.folder for other in (crate.dependencies if crate else ()) if other.folder is not None
        ]
        manifests = (child(folder, CARGO_MANIFEST) for folder in folders)
        return [self._broken[manifest] for manifest in manifests if manifest in self._broken]

    def _target(self, dependency: Dependency) -> Target:
        name, folder = dependency.package, dependency.folder
        if not dependency.is_stated:
            return Target("missing", "", name)
        if folder is None or is_outside(folder):
            return Target("third-party", "", name, name)
        manifest = child(folder, CARGO_MANIFEST)
        is_there = self._cargo.crate_in(folder) or manifest in self._broken
        return Target("file" if is_there else "missing", manifest, name)
