"""What the manifests at and above a script say about its imports."""

import re
from functools import cached_property

from contractlint.languages.manifests import Manifests, Table, table, text, text_of
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.bundlers import (
    aliases_of,
    has_unread_aliases,
    is_provided,
    provided_by,
)
from contractlint.languages.typescript.resolver.entry_points import EntryPoints
from contractlint.languages.typescript.resolver.tsconfig import TsConfig
from contractlint.languages.typescript.resolver.workspaces import (
    DENO_MANIFESTS,
    WORKSPACE_MANIFESTS,
    Workspaces,
)
from contractlint.project.checkout import Project
from contractlint.project.paths import child, join, parent

_DEPENDENCY_TABLES = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_ALIAS_PLUGINS = frozenset({"babel-plugin-module-resolver", "babel-plugin-root-import", "module-alias"})
_LOCKFILES = ("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock")
_LOCKED_NAME = r"""(?m)(?:node_modules/|^ {0,2}["']?/?|: \[")((?:@[\w.-]++/)?[\w.-]++)(?:@|": \{)"""
_ALIAS_FIELDS = frozenset({"alias", "_moduleAliases"})


class Surroundings:
    """The manifests at and above a folder. Folders that have none of their own share their parent's."""

    def __init__(self, project: Project, folder: str, outer: "Surroundings | None") -> None:
        self._workspaces = project.service(Workspaces)
        self._project = project
        self.folder = folder
        self.manifests = self._workspaces.manifests_in(folder, WORKSPACE_MANIFESTS)
        self.chain: list[Surroundings] = [self, *(outer.chain if outer else ())]
        self.answers: dict[tuple[TsConfig | None, str, bool], Target] = {}
        read = project.service(Manifests).read
        self.package = read(child(folder, "package.json"))
        self.deno = next(filter(None, (read(child(folder, name)) for name in DENO_MANIFESTS)), {})
        self.import_map, self.import_map_folder = self.deno, folder
        if "imports" not in self.deno and (path := text(self.deno.get("importMap"))):
            self.manifests.append(path := join(folder, path))
            self.import_map, self.import_map_folder = read(path), parent(path)
        self.has_scopes: bool = any("scopes" in level.import_map for level in self.chain)

    @cached_property
    def dependencies(self) -> Table:
        return {
            name: wanted for key in _DEPENDENCY_TABLES for name, wanted in table(self.package, key).items()
        }

    @cached_property
    def known_manifests(self) -> list[str]:
        return [*self._workspaces.member_manifests(self.folder), *self.manifests]

    @cached_property
    def local_packages(self) -> dict[str, str]:
        """The manifest of its own package and of each member, by name."""
        packages: dict[str, str] = {}
        for path in self.known_manifests:
            name = self._workspaces.name_in(path)
            if name not in packages or "exports" in self._project.service(Manifests).read(path):
                packages[name] = path
        return packages

    @cached_property
    def declared(self) -> set[str]:
        """The dependencies of every level."""
        return {name for level in self.chain for name in level.dependencies}

    @cached_property
    def is_native(self) -> bool:
        """Whether React Native builds the files here, and so chooses among them by platform."""
        return "react-native" in self.declared or "expo" in self.declared

    @cached_property
    def needed_to_run(self) -> set[str]:
        """What the nearest package lists for run time, and what its framework brings along.

        A Deno member inherits the import map of its workspace, while a hoisted library is not declared.
        """
        # A package.json that only sets `type` belongs to the package around it.
        nearest = next((level for level in self.chain if level.package.keys() - {"type"} or level.deno), self)
        tables = (table(nearest.package, key) for key in _DEPENDENCY_TABLES if key != "devDependencies")
        names = {name for listed in tables for name in listed}
        typed = (name.removeprefix("@types/") for name in names if name.startswith("@types/"))
        mapped = (key.rstrip("/") for level in self.chain for key in table(level.import_map, "imports"))
        described = [f"@{name.replace('__', '/')}" if "__" in name else name for name in typed]
        return names.union(described, mapped, provided_by(self.declared))

    @cached_property
    def has_unread_aliases(self) -> bool:
        """Whether a build tool at this level or above has aliases that cannot be read."""
        return (
            not _ALIAS_PLUGINS.isdisjoint(self.dependencies)
            or not _ALIAS_FIELDS.isdisjoint(self.package)
            or "module-resolver" in str(self.package.get("babel"))
            or has_unread_aliases(self._project, self.folder)
            or any(level.has_unread_aliases for level in self.chain[1:2])
        )

    def knows_library(self, specifier: str, package: str) -> bool:
        """Whether a manifest of the workspace declares the package or its types, or a lockfile has it."""
        types = "@types/" + package.removeprefix("@").replace("/", "__")
        if package in self.declared or types in self.declared or is_provided(specifier, self.declared):
            return True
        read = self._project.service(Manifests).read
        manifests = (read(path) for level in self.chain for path in level.known_manifests)
        if any(package in table(manifest, key) for manifest in manifests for key in _DEPENDENCY_TABLES):
            return True
        # Lockfiles hold names such as `config` and `utils`, which are just as likely to be our own folders.
        places = (child(self.folder, package), child(self.folder, f"src/{package}"))
        if any(map(self._project.service(EntryPoints).file_at, places)) or any(
            map(self._project.is_dir, places)
        ):
            return False
        return any(package in level.locked for level in self.chain)

    @cached_property
    def locked(self) -> set[str]:
        """The packages that a lockfile at this level installs."""
        lockfiles = (text_of(self._project, child(self.folder, name)) for name in _LOCKFILES)
        return {name for lockfile in lockfiles for name in re.findall(_LOCKED_NAME, lockfile)}

    @cached_property
    def bundler_aliases(self) -> dict[str, list[str]]:
        nearest = next((level for level in self.chain if level.package), self.chain[-1])
        return (
            aliases_of(self._project, self.folder, self.declared)
            if nearest is self
            else nearest.bundler_aliases
        )
