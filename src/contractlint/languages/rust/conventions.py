"""How crates and modules are named. A crate's manifest stands for all of it in the import graph."""

from collections.abc import Iterable

from contractlint.languages.edges import Edge
from contractlint.languages.linker import Conventions
from contractlint.languages.rust.cargo import CargoWorkspace, Crate
from contractlint.languages.suffixes import CARGO_MANIFEST, as_folder_file
from contractlint.project.paths import child, parent


class CrateConventions(Conventions):
    def spell(self, name: str) -> str:
        return name.replace("-", "_").replace("::", "/")

    def is_relative(self, edge: Edge) -> bool:
        return edge.target.module.partition("::")[0] == "crate"

    def dependencies_of(self, folder: str) -> Iterable[str]:
        crate = self._crate_of(child(folder, CARGO_MANIFEST))
        return [needed.package for needed in crate.dependencies if not needed.is_dev] if crate else ()

    def manifest_of(self, path: str) -> str | None:
        crate = self._crate_of(path)
        return crate.manifest if crate else None

    def is_root(self, path: str) -> bool:
        crate = self._crate_of(path)
        return crate is not None and crate.root == path

    def stand_ins(self, path: str) -> tuple[str, ...]:
        if not path.endswith(CARGO_MANIFEST):
            return path, as_folder_file(path)
        return path, child(parent(path), "src/lib.rs"), child(parent(path), "src/main.rs")

    def _crate_of(self, path: str) -> Crate | None:
        return self.project.service(CargoWorkspace).crate_of(path)
