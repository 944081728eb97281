"""Resolves the name of a package to a member of the workspace, or else to a library."""

from contractlint.languages.manifests import Manifests, table, text
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.entry_points import EntryPoints, mapped
from contractlint.languages.typescript.resolver.ranges import rules_out
from contractlint.languages.typescript.resolver.specifiers import (
    NODE_MODULES,
    external,
    is_relative,
    split_package,
)
from contractlint.languages.typescript.resolver.surroundings import Surroundings
from contractlint.languages.typescript.resolver.workspaces import Workspaces
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, join, nearness, parent

CONDITIONS = frozenset({"source", "types", "node", "deno", "default"})


class PackageResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._entries = project.service(EntryPoints)

    def named(self, around: Surroundings, specifier: str, conditions: frozenset[str]) -> Target:
        if ":" in specifier or specifier in NODE_MODULES:
            return self.external_or_member(around, specifier)
        name, subpath = split_package(specifier)
        level = next((level for level in around.chain if name in level.dependencies), None)
        wanted = text(level.dependencies[name]) if level else "*"
        protocol, _, rest = wanted.partition(":")
        if protocol == "npm":
            return external(f"npm:{split_package(rest)[0]}{subpath[1:]}")
        if protocol == "workspace" and "@" in rest[1:] and not is_relative(rest):
            name = split_package(rest)[0]
        if manifest := (level and self._linked(level.folder, wanted)) or self._local(around, name, wanted):
            return self._entries.in_package(manifest, subpath, conditions, name + subpath[1:])
        return Target("missing", "", specifier) if protocol == "workspace" else external(specifier)

    def _linked(self, folder: str, wanted: str) -> str | None:
        """The manifest of a dependency that is given as a path."""
        protocol, _, rest = wanted.partition(":")
        if is_relative(wanted) or protocol in ("file", "link", "portal") or is_relative(rest):
            linked = join(folder, rest or wanted)
            if not is_outside(linked) and self._project.is_dir(linked):
                return child(linked, "package.json")
        return None

    def _local(self, around: Surroundings, name: str, wanted: str) -> str | None:
        """The manifest of the checkout's own package of this name, unless another release is wanted."""
        if manifest := self.member(around, name):
            return (
                None if rules_out(wanted, text(self._manifests.read(manifest).get("version"))) else manifest
            )
        if wanted != "*" and wanted.partition(":")[0] != "workspace":
            return None
        anywhere = self._project.service(Workspaces).by_name.get(name, [])
        # A package that is named after the library it shows off does not import itself.
        others = (path for path in anywhere if parent(path) != around.folder)
        return max(others, key=lambda path: nearness(path, around.folder), default=None)

    def private(self, around: Surroundings, specifier: str, conditions: frozenset[str]) -> Target | None:
        """Resolves a `#name` through the `imports` of the nearest package.json."""
        level = next((level for level in around.chain if level.package), around)
        stated = mapped(table(level.package, "imports"), specifier, conditions)
        if not stated:
            return None
        if not is_relative(stated[0]):
            return self.named(around, stated[0], conditions)
        found = self._entries.first_source(level.folder, list(filter(is_relative, stated)))
        return Target("file", found) if found else Target("missing", join(level.folder, stated[0]))

    def external_or_member(self, around: Surroundings, specifier: str) -> Target:
        """In a Deno workspace, a member stands in for its release."""
        target = external(specifier)
        if manifest := specifier.startswith("jsr:") and self.member(around, target.package):
            return self._entries.in_package(
                manifest, split_package(target.module)[1], CONDITIONS, target.module
            )
        return target

    def member(self, around: Surroundings, name: str) -> str | None:
        for level in around.chain:
            manifest = level.local_packages.get(name) if name else None
            is_own = manifest in level.manifests
            if manifest and (not is_own or "exports" in self._manifests.read(manifest)):
                return manifest
        return None
