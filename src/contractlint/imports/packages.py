"""A path's package: the nearest folder with a manifest that names it or a workspace that lists it."""

import re
from contextlib import suppress

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.languages.manifests import Manifests, table, text
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.workspaces import PACKAGE_MANIFESTS, Workspaces
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, parent, upward

_NAME_TABLES = {
    **dict.fromkeys(PACKAGE_MANIFESTS, ((),)),
    "pyproject.toml": (("project",), ("tool", "poetry")),
    CARGO_MANIFEST: (("package",),),
}
_NAME_PATTERNS = {
    "setup.cfg": rb"(?m)^\[metadata\]\s*\n(?:(?!\[).*\n)*?name\s*[=:]\s*([\w.-]+)",
    "setup.py": rb"""(?s)\bsetup\s*\((?:.*?\bname\s*=\s*["']([\w.-]+)["'])?""",
}
_MANIFESTS = frozenset({*_NAME_TABLES, *_NAME_PATTERNS})


class Package(Struct, frozen=True):
    folder: str
    names: tuple[str, ...]


class Packages:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._packages: dict[str, Package | None] = {}

    def of_file(self, path: str) -> Package | None:
        return self.of_folder(parent(path))

    def of_target(self, target: Target) -> Package | None:
        return self.of_folder(target.folder) if target.path and not is_outside(target.path) else None

    def of_folder(self, folder: str) -> Package | None:
        if folder not in self._packages:
            self._packages[folder] = self._in(folder) or (self.of_folder(parent(folder)) if folder else None)
        return self._packages[folder]

    def _in(self, folder: str) -> Package | None:
        present = _MANIFESTS.intersection(self._project.list_dir(folder))
        if not present:
            return None
        names = []
        is_package = False
        for file in sorted(present):
            path = child(folder, file)
            for keys in _NAME_TABLES.get(file, ()):
                names.append(text(table(self._manifests.read(path), *keys).get("name")))
            if file in _NAME_PATTERNS and not self._project.is_file(child(folder, "__init__.py")):
                with suppress(InputError):
                    if found := re.search(_NAME_PATTERNS[file], self._project.read_bytes(path)):
                        names.append((found[1] or b"").decode())
                        is_package = True
            is_package = is_package or path in self._manifests.problems
        if is_package or any(names) or self._is_listed(folder):
            return Package(folder, tuple(filter(None, names)))
        return None

    def _is_listed(self, folder: str) -> bool:
        members = self._project.service(Workspaces).member_manifests
        return bool(folder) and any(
            parent(m) == folder for above in upward(parent(folder)) for m in members(above)
        )
