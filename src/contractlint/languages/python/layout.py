"""Which Python modules and packages the folders of the checkout hold."""

from collections.abc import Iterable

from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child

MODULE_SUFFIXES = (".py", ".pyi", ".pyx")
_NATIVE_SUFFIXES = (".c", ".cc", ".cpp", ".so", ".pyd")
_MAX_NAMESPACE_DEPTH = 6


class Layout:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules: dict[str, Target | None] = {}
        self._inits: dict[str, str | None] = {}
        self._names: dict[str, frozenset[str]] = {}

    def find(self, roots: Iterable[str], name: str) -> Target | None:
        """What a dotted name means under some roots. It is `missing` if only its package is there."""
        parts = name.split(".")
        fallback = None
        for root in roots:
            if parts[0] not in self.names_in(root):
                continue
            path = child(root, "/".join(parts))
            found = self.module_at(path)
            if found and found.kind == "file":
                return Target("file", found.path, name)
            prefixes = (child(root, "/".join(parts[:length])) for length in range(1, len(parts)))
            if found:
                fallback = fallback or Target("package", found.path, name)
            elif any(map(self.is_regular, prefixes)):
                fallback = fallback or Target("missing", path, name)
        return fallback

    def names_in(self, folder: str) -> frozenset[str]:
        """The names of a folder's files and folders, without their suffixes."""
        names = self._names.get(folder)
        if names is None:
            names = frozenset([name.partition(".")[0] for name in self._project.list_dir(folder)])
            self._names[folder] = names
        return names

    def is_regular(self, path: str) -> bool:
        """Whether a module or a package with an `__init__` is there, as opposed to a namespace package."""
        found = self.module_at(path)
        return found is not None and found.kind == "file"

    def module_at(self, path: str) -> Target | None:
        """The module or package at a path that has no suffix."""
        if path not in self._modules:
            project = self._project
            file = self.init_of(path) if project.is_dir(path) else None
            file = file or next(filter(project.is_file, map(path.__add__, MODULE_SUFFIXES)), None)
            if file:
                self._modules[path] = Target("file", project.real_path(file))
            elif self._holds_code(path, 0):
                self._modules[path] = self.package_at(path)
            else:
                native = next(filter(project.is_file, map(path.__add__, _NATIVE_SUFFIXES)), None)
                self._modules[path] = Target("package", native) if native else None
        return self._modules[path]

    def package_at(self, folder: str) -> Target | None:
        if init := self.init_of(folder):
            return Target("file", self._project.real_path(init))
        return Target("package", self._project.real_path(folder)) if self._project.is_dir(folder) else None

    def init_of(self, folder: str) -> str | None:
        if folder not in self._inits:
            files = (child(folder, f"__init__{suffix}") for suffix in MODULE_SUFFIXES)
            self._inits[folder] = next(filter(self._project.is_file, files), None)
        return self._inits[folder]

    def _holds_code(self, folder: str, depth: int) -> bool:
        """A folder of data or settings that shares a library's name is no namespace package."""
        names = self._project.list_dir(folder)
        if any(name.endswith(MODULE_SUFFIXES) for name in names):
            return True
        below = (child(folder, name) for name in names if name.isidentifier() and name != "node_modules")
        return depth < _MAX_NAMESPACE_DEPTH and any(self._holds_code(path, depth + 1) for path in below)
