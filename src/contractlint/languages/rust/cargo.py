"""The crates of a checkout and what each depends on, from `Cargo.toml` alone."""

from collections.abc import Iterator

from msgspec import Struct

from contractlint.languages.manifests import Manifests, Table, table, text
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.project.checkout import Project
from contractlint.project.paths import child, join, parent, upward

_TABLES = ("dependencies", "build-dependencies", "build_dependencies", "dev-dependencies", "dev_dependencies")


class Dependency(Struct, frozen=True):
    key: str
    """Its name in the manifest."""
    package: str
    """The name of the package it means, which differs after a rename."""
    folder: str | None
    """Where a path dependency lies; None for a third-party one."""
    is_dev: bool
    is_renamed: bool
    is_stated: bool
    """False if it is inherited from a workspace that does not have it."""
    keys: tuple[str, ...]
    """The way to it in the manifest."""


class Crate(Struct, frozen=True):
    name: str
    folder: str
    manifest: str
    code_name: str
    """The name that code uses for its library."""
    root: str | None
    """The file of its library, or else of its main program."""
    dependencies: tuple[Dependency, ...]


class CargoWorkspace:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._crates: dict[str, Crate | None] = {}

    def crate_of(self, path: str) -> Crate | None:
        """The crate that a file belongs to."""
        return next(filter(None, map(self.crate_in, upward(parent(path)))), None)

    def crate_in(self, folder: str) -> Crate | None:
        if folder not in self._crates:
            self._crates[folder] = self._load(folder)
        return self._crates[folder]

    def resolve(self, path: str, code_name: str) -> Crate | str | None:
        """What a path in the file means by its first name: a first-party crate, or a third-party package."""
        crate = self.crate_of(path)
        if crate is None:
            return None
        for dependency in crate.dependencies:
            local = None if dependency.folder is None else self.crate_in(dependency.folder)
            name = (
                local.code_name if local and not dependency.is_renamed else dependency.key.replace("-", "_")
            )
            if name == code_name:
                return local or dependency.package
        return crate if code_name == crate.code_name else None

    def workspace_of(self, folder: str) -> str | None:
        """The folder of the workspace that a crate inherits from. A broken manifest may be that of one."""
        if stated := text(table(self._read(folder), "package").get("workspace")):
            return join(folder, stated)
        for above in upward(folder):
            if "workspace" in self._read(above) or child(above, CARGO_MANIFEST) in self._manifests.problems:
                return above
        return None

    def _read(self, folder: str) -> Table:
        return self._manifests.read(child(folder, CARGO_MANIFEST))

    def _load(self, folder: str) -> Crate | None:
        data = self._read(folder)
        name = text(table(data, "package").get("name"))
        if not name:
            return None
        library = table(data, "lib")
        roots = (join(folder, path) for path in (text(library.get("path")) or "src/lib.rs", "src/main.rs"))
        return Crate(
            name=name,
            folder=folder,
            manifest=child(folder, CARGO_MANIFEST),
            code_name=(text(library.get("name")) or name).replace("-", "_"),
            root=next(filter(self._project.is_file, roots), None),
            dependencies=tuple(self._dependencies(folder, data)),
        )

    def _dependencies(self, folder: str, data: Table) -> Iterator[Dependency]:
        root = self.workspace_of(folder)
        root = folder if root is None else root
        workspace = self._read(root)
        patches = {
            name: entry
            for source in table(workspace, "patch").values()
            for name, entry in table(source).items()
        }
        places = [(), *(("target", platform) for platform in table(data, "target"))]
        for keys in ((*place, name) for place in places for name in _TABLES):
            for key, stated in table(data, *keys).items():
                entry, base = table(stated), folder
                is_stated = True
                if entry.get("workspace") is True:
                    is_stated = key in table(workspace, "workspace", "dependencies")
                    entry, base = table(workspace, "workspace", "dependencies", key), root
                package = text(entry.get("package")) or key
                is_renamed = "package" in entry
                if "path" not in entry:
                    entry, base = table(patches, package), root
                local = join(base, text(entry["path"])) if "path" in entry else None
                is_dev = keys[-1].startswith("dev")
                yield Dependency(key, package, local, is_dev, is_renamed, is_stated, (*keys, key))
