"""Resolves the specifiers of TypeScript and JavaScript as Node, Deno, the compiler and bundlers do."""

import re
from collections.abc import Callable, Iterator

from contractlint.config.import_settings import ImportSettings
from contractlint.core.errors import InputError
from contractlint.languages.manifests import Manifests, Table, table, text, texts
from contractlint.languages.suffixes import DECLARATION_SUFFIXES
from contractlint.languages.targets import MAX_PARTS, Target
from contractlint.languages.typescript.resolver.entry_points import EntryPoints, mapped
from contractlint.languages.typescript.resolver.ranges import rules_out
from contractlint.languages.typescript.resolver.specifiers import (
    NODE_MODULES,
    best_pattern,
    external,
    is_relative,
    split_package,
)
from contractlint.languages.typescript.resolver.surroundings import Surroundings
from contractlint.languages.typescript.resolver.tsconfig import TsConfig, TsConfigs
from contractlint.languages.typescript.resolver.workspaces import WORKSPACE_MANIFESTS, Workspaces
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, is_within, join, nearness, parent

_CONDITIONS = frozenset({"source", "types", "node", "deno", "default"})
_DECLARED_IN = {".js": ".d.ts", ".jsx": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts"}
_NO_PACKAGE = ("", "@", "@@", "~", "~~", "$lib")
_QUERY = re.compile(r"(?<=[^/])[?#].*")


class TypeScriptResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._entries = project.service(EntryPoints)
        self._configs = project.service(TsConfigs)
        self._settings = project.service(ImportSettings)
        self._surroundings: dict[str, Surroundings] = {}
        self._problems: dict[tuple[Surroundings, TsConfig | None], list[InputError]] = {}

    def resolve(self, importer: str, specifier: str, *, types: bool = False, require: bool = False) -> Target:
        """With `types`, a declaration file is preferred to the JavaScript beside it."""
        target = self.resolver_for(importer)(specifier, require)
        if types and target.kind == "file":
            stem, dot, suffix = target.path.rpartition(".")
            if dot + suffix in _DECLARED_IN and self._project.is_file(
                path := stem + _DECLARED_IN[dot + suffix]
            ):
                return Target("file", path, target.module)
        config = self._configs.governing(importer) if types and not is_relative(specifier) else None
        aliased = config and self._through_config(self._around(parent(importer)), config, specifier)
        if aliased and aliased.file and target.file and aliased.path.endswith(DECLARATION_SUFFIXES):
            return aliased
        return target

    def viewpoint(self, importer: str) -> object:
        """Equal for files to which every specifier means the same, and whose manifests are the same."""
        folder = parent(importer)
        return importer if self._around(folder).has_scopes else (folder, self._configs.governing(importer))

    def resolver_for(self, importer: str) -> Callable[[str, bool], Target]:
        """For many imports: a function of the specifier, and of whether `require` takes it."""
        folder = parent(importer)
        around, config = self._around(folder), self._configs.governing(importer)

        def resolve(specifier: str, require: bool) -> Target:
            if "!" in specifier:  # Webpack's loaders
                specifier = specifier.rpartition("!")[2]
            if specifier.count("/") > MAX_PARTS:
                return (
                    external(specifier) if specifier.startswith("data:") else Target("missing", "", specifier)
                )
            if specifier[:1] == "." and is_relative(specifier):
                target = self._at(folder, specifier)
                return self._in_root_dirs(importer, target) if target.kind == "missing" else target
            key = config, specifier, require
            if key not in around.answers:
                around.answers[key] = self._bare(around, config, specifier, require)
            return (around.has_scopes and self._scoped(around, importer, specifier)) or around.answers[key]

        return resolve

    def may_be_alias(self, importer: str, specifier: str, target: Target) -> bool:
        """Whether what looks like a library may be our own code, under an alias that cannot be read."""
        if target.kind != "third-party" or ":" in specifier or not specifier.startswith(target.package):
            return False
        around, config = self._around(parent(importer)), self._configs.governing(importer)
        if target.package in around.declared or specifier.startswith("#"):
            return False
        if any(
            key in table(level.import_map, "imports")
            for level in around.chain
            for key in _keys_for(specifier)
        ):
            return False
        has_unread_aliases = (config and config.has_unread_aliases) or around.has_unread_aliases
        return has_unread_aliases and not around.knows_library(specifier, target.package)

    def compiler_options(self, importer: str) -> Table:
        config = self._configs.governing(importer)
        if config:
            return config.options
        levels = reversed(self._around(parent(importer)).chain)
        return {key: value for level in levels for key, value in table(level.deno, "compilerOptions").items()}

    def problems(self, importer: str) -> list[InputError]:
        """The errors of the manifests that decide where a file's imports lead."""
        key = around, config = self._around(parent(importer)), self._configs.governing(importer)
        if key not in self._problems:
            paths = [path for level in around.chain for path in level.known_manifests]
            for path in paths:
                self._manifests.read(path)
            paths += config.read_from if config else ()
            self._problems[key] = list(filter(None, map(self._manifests.problems.get, dict.fromkeys(paths))))
        return self._problems[key]

    def _around(self, folder: str) -> Surroundings:
        around = self._surroundings.get(folder)
        if around is None:
            around = self._around(parent(folder)) if folder else None
            if around is None or self._project.service(Workspaces).manifests_in(folder, WORKSPACE_MANIFESTS):
                around = Surroundings(self._project, folder, around)
            self._surroundings[folder] = around
        return around

    def _at(self, folder: str, relative: str) -> Target:
        path = join(folder, relative)
        if "node_modules/" in path:
            return external(path.rpartition("node_modules/")[2])
        names_folder = relative.endswith(("/", "/.", "/..")) or relative in (".", "..")
        found = self._entries.file_at(child(path, "index")) if names_folder else None
        found = found or self._entries.file_at(path)
        if not found:
            path = join(folder, _QUERY.sub("", relative))
            found = self._entries.file_at(path)
        return Target("file", found) if found else Target("missing", path)

    def _in_root_dirs(self, importer: str, missing: Target) -> Target:
        config = self._configs.governing(importer)
        roots = config.places("rootDirs") if config else []
        for own in roots:
            for other in roots if is_within(missing.path, own) else ():
                if found := self._entries.file_at(join(other, missing.path[len(own) :].lstrip("/"))):
                    return Target("file", found)
        return missing

    def _scoped(self, around: Surroundings, importer: str, specifier: str) -> Target | None:
        for level in around.chain:
            scopes = level.import_map.get("scopes")
            for scope in sorted(scopes, key=len, reverse=True) if isinstance(scopes, dict) else ():
                if is_within(importer, join(level.import_map_folder, scope)) and (
                    target := self._through_map(around, level, table(scopes, scope), specifier)
                ):
                    return target
        return None

    def _bare(self, around: Surroundings, config: TsConfig | None, specifier: str, require: bool) -> Target:
        if "://" not in specifier:
            specifier = _QUERY.sub("", specifier)
        if target := self._through_settings(specifier):
            return target
        for level in around.chain:
            if target := self._through_map(around, level, table(level.import_map, "imports"), specifier):
                return target
        aliased = self._through_config(around, config, specifier) if config else None
        # An alias may give a library nothing but its types.
        if aliased and aliased.kind != "missing" and not aliased.path.endswith(DECLARATION_SUFFIXES):
            return aliased
        custom = texts(config.options.get("customConditions")) if config else []
        conditions = _CONDITIONS.union(custom, ["require" if require else "import"])
        if specifier.startswith("#"):
            found = (
                self._private(around, specifier, conditions) or aliased or self._bundled(around, specifier)
            )
            # Nuxt and its modules generate whatever else starts with `#`.
            return found or (
                external(specifier) if "nuxt" in around.declared else Target("missing", "", specifier)
            )
        if specifier.partition("/")[0] in _NO_PACKAGE:
            bundled = None if aliased and aliased.file else self._bundled(around, specifier)
            return (bundled if bundled and bundled.file else aliased or bundled) or Target(
                "missing", "", specifier
            )
        target = self._named(around, specifier, conditions)
        if target.kind != "third-party":
            has_source = target.file and not target.path.endswith(DECLARATION_SUFFIXES)
            return aliased if aliased and aliased.file and not has_source else target
        if split_package(specifier)[0] in around.declared:
            return target
        return aliased or self._bundled(around, specifier) or target

    def _through_settings(self, specifier: str) -> Target | None:
        """The aliases of contractlint's own config come before all others."""
        aliases = self._settings.aliases
        found = best_pattern(aliases, specifier)
        if not found:
            return None
        pattern, star = found
        targets = [self._at("", place.replace("*", star) or ".") for place in aliases[pattern]]
        missing = None if pattern.startswith("*") else Target("missing", targets[0].path, specifier)
        return next((target for target in targets if target.kind != "missing"), missing)

    def _through_map(
        self, around: Surroundings, level: Surroundings, names: Table, name: str
    ) -> Target | None:
        for key in filter(names.__contains__, _keys_for(name)) if names else ():
            stated = text(names[key])
            full = stated + name[len(key) :]
            if stated.startswith(("npm:", "jsr:")):
                return self._external_or_member(around, full)
            if key == name or key.endswith("/"):
                return self._at(level.import_map_folder, full) if is_relative(full) else external(full)
        return None

    def _through_config(self, around: Surroundings, config: TsConfig, specifier: str) -> Target | None:
        missing = None
        if found := best_pattern(config.aliases, specifier):
            pattern, star = found
            for place in config.aliases[pattern]:
                target = self._at("", place.replace("*", star) or ".")
                if manifest := target.external and self._member(around, target.package):
                    # An install would put a link to the member there.
                    target = self._at(parent(manifest), split_package(target.module)[1])
                if target.kind == "file" or (target.external and pattern != "*"):
                    return target if target.kind == "file" or "@types/" not in place else external(specifier)
                if not pattern.startswith("*"):
                    missing = missing or Target("missing", target.path, specifier)
        for base in config.places("baseUrl") if specifier not in NODE_MODULES else ():
            path = join(base, specifier)
            if file := self._entries.file_at(path):
                # `import "prettier"` does not mean a `prettier.json`, which the compiler would never try.
                if not file.endswith(".json") or specifier.endswith(".json"):
                    return Target("file", file)
            elif "/" in specifier and self._project.is_dir(join(base, specifier.partition("/")[0])):
                missing = missing or Target("missing", path, specifier)
        return missing

    def _private(self, around: Surroundings, specifier: str, conditions: frozenset[str]) -> Target | None:
        level = next((level for level in around.chain if level.package), around)
        stated = mapped(table(level.package, "imports"), specifier, conditions)
        if not stated:
            return None
        if not is_relative(stated[0]):
            return self._named(around, stated[0], conditions)
        found = self._entries.first_source(level.folder, list(filter(is_relative, stated)))
        return Target("file", found) if found else Target("missing", join(level.folder, stated[0]))

    def _bundled(self, around: Surroundings, specifier: str) -> Target | None:
        aliases = around.bundler_aliases
        name = next(filter(aliases.__contains__, _keys_for(specifier)), None) if specifier else None
        if name is None:
            return None
        targets = [self._at(place, f".{specifier[len(name) :]}".rstrip("/")) for place in aliases[name]]
        missing = Target("missing", targets[0].path if name and len(targets) == 1 else "", specifier)
        return next((target for target in targets if target.file), missing)

    def _named(self, around: Surroundings, specifier: str, conditions: frozenset[str]) -> Target:
        if ":" in specifier or specifier in NODE_MODULES:
            return self._external_or_member(around, specifier)
        name, subpath = split_package(specifier)
        level = next((level for level in around.chain if name in level.dependencies), None)
        wanted = text(level.dependencies[name]) if level else "*"
        protocol, _, rest = wanted.partition(":")
        if protocol == "npm":
            return external(f"npm:{split_package(rest)[0]}{subpath[1:]}")
        manifest = None
        if level and (is_relative(wanted) or protocol in ("file", "link", "portal") or is_relative(rest)):
            folder = join(level.folder, rest or wanted)
            if not is_outside(folder) and self._project.is_dir(folder):
                manifest = child(folder, "package.json")
        elif protocol == "workspace" and "@" in rest[1:]:
            name = split_package(rest)[0]
        manifest = manifest or self._member(around, name)
        if manifest and rules_out(wanted, text(self._manifests.read(manifest).get("version"))):
            manifest = None
        if not manifest and (wanted == "*" or protocol == "workspace"):
            anywhere = self._project.service(Workspaces).by_name.get(name, [])
            # A package that is named after the library it shows off does not import itself.
            others = (path for path in anywhere if parent(path) != around.folder)
            manifest = max(others, key=lambda path: nearness(path, around.folder), default=None)
        if manifest:
            return self._entries.in_package(manifest, subpath, conditions, name + subpath[1:])
        return Target("missing", "", specifier) if protocol == "workspace" else external(specifier)

    def _external_or_member(self, around: Surroundings, specifier: str) -> Target:
        """In a Deno workspace, a member stands in for its release."""
        target = external(specifier)
        if manifest := specifier.startswith("jsr:") and self._member(around, target.package):
            return self._entries.in_package(
                manifest, split_package(target.module)[1], _CONDITIONS, target.module
            )
        return target

    def _member(self, around: Surroundings, name: str) -> str | None:
        for level in around.chain:
            manifest = level.local_packages.get(name) if name else None
            is_own = manifest in level.manifests
            if manifest and (not is_own or "exports" in self._manifests.read(manifest)):
                return manifest
        return None


def _keys_for(name: str) -> Iterator[str]:
    """The keys of an import map that fit a name, longest first."""
    yield name
    while "/" in name:
        name = name.rpartition("/")[0]
        yield from (f"{name}/", name)
