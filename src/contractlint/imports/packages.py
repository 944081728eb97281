"""A path's package: the nearest folder with a manifest that names it or a workspace that lists it."""

from msgspec import Struct

from contractlint.languages.package_names import go_module_names, package_names
from contractlint.languages.suffixes import names_folders
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import is_outside, parent


class Package(Struct, frozen=True):
    folder: str
    names: tuple[str, ...]


class Packages:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages: dict[tuple[str, bool], Package | None] = {}

    def of_file(self, path: str) -> Package | None:
        return self.of_folder(parent(path), names_folders(path))

    def of_target(self, target: Target) -> Package | None:
        if not target.path or is_outside(target.path):
            return None
        return self.of_folder(target.folder, target.kind == "folder")

    def of_folder(self, folder: str, for_go: bool = False) -> Package | None:
        key = folder, for_go
        if key not in self._packages:
            names = (go_module_names if for_go else package_names)(self._project, folder)
            if names is not None:
                self._packages[key] = Package(folder, names)
            else:
                self._packages[key] = self.of_folder(parent(folder), for_go) if folder else None
        return self._packages[key]
