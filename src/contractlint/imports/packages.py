"""A path's package: the nearest folder with a manifest that names it or a workspace that lists it."""

from msgspec import Struct

from contractlint.languages.package_names import package_names
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import is_outside, parent


class Package(Struct, frozen=True):
    folder: str
    names: tuple[str, ...]


class Packages:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages: dict[str, Package | None] = {}

    def of_file(self, path: str) -> Package | None:
        return self.of_folder(parent(path))

    def of_target(self, target: Target) -> Package | None:
        return self.of_folder(target.folder) if target.path and not is_outside(target.path) else None

    def of_folder(self, folder: str) -> Package | None:
        if folder not in self._packages:
            names = package_names(self._project, folder)
            if names is not None:
                self._packages[folder] = Package(folder, names)
            else:
                self._packages[folder] = self.of_folder(parent(folder)) if folder else None
        return self._packages[folder]
