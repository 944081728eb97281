"""How crates are named. A crate's manifest stands for all of it in the import graph."""

from collections.abc import Iterable

from contractlint.languages.linker import Conventions
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.project.paths import child, parent


class CrateConventions(Conventions):
    def spell(self, name: str) -> str:
        return name.replace("-", "_")

    def dependencies_of(self, folder: str) -> Iterable[str]:
        from contractlint.languages.rust.cargo import CargoWorkspace

        crate = self.project.service(CargoWorkspace).crate_of(child(folder, CARGO_MANIFEST))
        return [needed.package for needed in crate.dependencies if not needed.is_dev] if crate else ()

    def importer_for(self, path: str) -> str | None:
        """A glob that names a crate's root file means the crate; its other files have no edges."""
        if path.endswith(CARGO_MANIFEST):
            return path
        from contractlint.languages.rust.cargo import CargoWorkspace

        crate = self.project.service(CargoWorkspace).crate_of(path)
        return crate.manifest if crate and crate.root == path else None

    def stand_ins(self, path: str) -> tuple[str, ...]:
        if not path.endswith(CARGO_MANIFEST):
            return (path,)
        return path, child(parent(path), "src/lib.rs"), child(parent(path), "src/main.rs")
