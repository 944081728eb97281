"""Links a crate to the dependencies that its manifest lists."""

from contractlint.core.errors import InputError
from contractlint.documents.toml_nodes import parse_toml
from contractlint.languages.edges import Edge
from contractlint.languages.linker import Linker
from contractlint.languages.manifests import Manifests
from contractlint.languages.rust.cargo import CargoWorkspace, Dependency
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project, decode
from contractlint.project.paths import child, is_outside, parent


class CrateLinker(Linker):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._cargo = project.service(CargoWorkspace)
        self._broken = project.service(Manifests).problems

    def link(self, path: str, scan: Scan) -> list[Edge]:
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
        crate = self._cargo.crate_in(parent(path))
        folders = [parent(path), self._cargo.workspace_of(parent(path)) or ""]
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
