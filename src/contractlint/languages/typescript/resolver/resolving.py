"""Resolves the specifiers of TypeScript and JavaScript as Node, Deno, the compiler and bundlers do."""

from collections.abc import Callable

from contractlint.core.errors import InputError
from contractlint.languages.manifests import Manifests, Table, table, texts
from contractlint.languages.suffixes import DECLARATION_SUFFIXES
from contractlint.languages.targets import MAX_PARTS, Target
from contractlint.languages.typescript.resolver.aliases import Aliases
from contractlint.languages.typescript.resolver.entry_points import EntryPoints
from contractlint.languages.typescript.resolver.packages import CONDITIONS, PackageResolver
from contractlint.languages.typescript.resolver.specifiers import (
    external,
    is_relative,
    keys_for,
    split_package,
    without_query,
)
from contractlint.languages.typescript.resolver.surroundings import Surroundings
from contractlint.languages.typescript.resolver.tsconfig import TsConfig, TsConfigs
from contractlint.languages.typescript.resolver.variants import PLATFORMS, variants_of
from contractlint.languages.typescript.resolver.workspaces import WORKSPACE_MANIFESTS, Workspaces
from contractlint.project.checkout import Project
from contractlint.project.paths import is_within, join, parent

_DECLARED_IN = {".js": ".d.ts", ".jsx": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts"}
_NO_PACKAGE = ("", "@", "@@", "~", "~~", "$lib")


class TypeScriptResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._entries = project.service(EntryPoints)
        self._configs = project.service(TsConfigs)
        self._aliases = project.service(Aliases)
        self._packages = project.service(PackageResolver)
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
        aliased = config and self._aliases.of_tsconfig(self.around(parent(importer)), config, specifier)
        if aliased and aliased.file and target.file and aliased.path.endswith(DECLARATION_SUFFIXES):
            return aliased
        return target

    def viewpoint(self, importer: str) -> object:
        """Equal for files to which every specifier means the same, and whose manifests are the same."""
        folder = parent(importer)
        return importer if self.around(folder).has_scopes else (folder, self._configs.governing(importer))

    def resolver_for(self, importer: str) -> Callable[[str, bool], Target]:
        """For many imports: a function of the specifier, and of whether `require` takes it."""
        folder = parent(importer)
        around, config = self.around(folder), self._configs.governing(importer)

        def resolve(specifier: str, require: bool) -> Target:
            if "!" in specifier:  # Webpack's loaders
                specifier = specifier.rpartition("!")[2]
            if specifier.count("/") > MAX_PARTS:
                return (
                    external(specifier) if specifier.startswith("data:") else Target("missing", "", specifier)
                )
            if specifier[:1] == "." and is_relative(specifier):
                target = self._entries.target_at(folder, specifier)
                return self._in_root_dirs(importer, target) if target.kind == "missing" else target
            key = config, specifier, require
            if key not in around.answers:
                around.answers[key] = self._bare(around, config, specifier, require)
            return (
                around.has_scopes and self._aliases.of_scope(around, importer, specifier)
            ) or around.answers[key]

        suffixes = texts(config.options.get("moduleSuffixes")) if config else []
        suffixes += ["", *PLATFORMS] if around.is_native else []

        def resolve_variant(specifier: str, require: bool) -> Target:
            target = resolve(specifier, require)
            return next(iter(variants_of(self._entries, target, suffixes)), target)

        return resolve_variant if suffixes else resolve

    def may_be_alias(self, importer: str, specifier: str, target: Target) -> bool:
        """Whether what looks like a library may be our own code, under an alias that cannot be read."""
        if target.kind != "third-party" or ":" in specifier or not specifier.startswith(target.package):
            return False
        around, config = self.around(parent(importer)), self._configs.governing(importer)
        if target.package in around.declared or specifier.startswith("#"):
            return False
        if any(
            key in table(level.import_map, "imports") for level in around.chain for key in keys_for(specifier)
        ):
            return False
        has_unread_aliases = (config and config.has_unread_aliases) or around.has_unread_aliases
        return has_unread_aliases and not around.knows_library(specifier, target.package)

    def compiler_options(self, importer: str) -> Table:
        config = self._configs.governing(importer)
        if config:
            return config.options
        levels = reversed(self.around(parent(importer)).chain)
        return {key: value for level in levels for key, value in table(level.deno, "compilerOptions").items()}

    def problems(self, importer: str) -> list[InputError]:
        """The errors of the manifests that decide where a file's imports lead."""
        key = around, config = self.around(parent(importer)), self._configs.governing(importer)
        if key not in self._problems:
            paths = [path for level in around.chain for path in level.known_manifests]
            for path in paths:
                self._manifests.read(path)
            paths += config.read_from if config else ()
            self._problems[key] = list(filter(None, map(self._manifests.problems.get, dict.fromkeys(paths))))
        return self._problems[key]

    def around(self, folder: str) -> Surroundings:
        around = self._surroundings.get(folder)
        if around is None:
            around = self.around(parent(folder)) if folder else None
            if around is None or self._project.service(Workspaces).manifests_in(folder, WORKSPACE_MANIFESTS):
                around = Surroundings(self._project, folder, around)
            self._surroundings[folder] = around
        return around

    def _in_root_dirs(self, importer: str, missing: Target) -> Target:
        config = self._configs.governing(importer)
        roots = config.places("rootDirs") if config else []
        for own in roots:
            for other in roots if is_within(missing.path, own) else ():
                if found := self._entries.file_at(join(other, missing.path[len(own) :].lstrip("/"))):
                    return Target("file", found)
        return missing

    def _bare(self, around: Surroundings, config: TsConfig | None, specifier: str, require: bool) -> Target:
        if "://" not in specifier:
            specifier = without_query(specifier)
        if target := self._aliases.of_settings(specifier) or self._aliases.of_import_maps(around, specifier):
            return target
        aliased = self._aliases.of_tsconfig(around, config, specifier) if config else None
        # An alias may give a library nothing but its types.
        if aliased and aliased.kind != "missing" and not aliased.path.endswith(DECLARATION_SUFFIXES):
            return aliased
        custom = texts(config.options.get("customConditions")) if config else []
        conditions = CONDITIONS.union(custom, ["require" if require else "import"])
        if specifier.startswith("#"):
            return self._private(around, specifier, conditions, aliased)
        if specifier.partition("/")[0] in _NO_PACKAGE:
            return self._alias_only(around, specifier, aliased)
        return self._package_or_alias(around, specifier, conditions, aliased)

    def _private(
        self, around: Surroundings, specifier: str, conditions: frozenset[str], aliased: Target | None
    ) -> Target:
        found = (
            self._packages.private(around, specifier, conditions)
            or aliased
            or self._aliases.of_bundler(around, specifier)
        )
        # Nuxt and its modules generate whatever else starts with `#`.
        return found or (
            external(specifier) if "nuxt" in around.declared else Target("missing", "", specifier)
        )

    def _alias_only(self, around: Surroundings, specifier: str, aliased: Target | None) -> Target:
        """Resolves a name such as `@/a`, which no package can have."""
        if aliased and aliased.file:
            return aliased
        bundled = self._aliases.of_bundler(around, specifier)
        if bundled and bundled.file:
            return bundled
        return aliased or bundled or Target("missing", "", specifier)

    def _package_or_alias(
        self, around: Surroundings, specifier: str, conditions: frozenset[str], aliased: Target | None
    ) -> Target:
        """`aliased` is what the tsconfig gave: nothing, something missing, or only declarations."""
        target = self._packages.named(around, specifier, conditions)
        if target.kind != "third-party":
            has_source = target.file and not target.path.endswith(DECLARATION_SUFFIXES)
            return aliased if aliased and aliased.file and not has_source else target
        if split_package(specifier)[0] in around.declared:
            return target
        return aliased or self._aliases.of_bundler(around, specifier) or target
