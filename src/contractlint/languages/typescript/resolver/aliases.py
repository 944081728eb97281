"""Resolves the names that a config, an import map, a tsconfig or a bundler gives to paths."""

from contractlint.config.import_settings import ImportSettings
from contractlint.languages.manifests import Table, table, text
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.entry_points import EntryPoints
from contractlint.languages.typescript.resolver.packages import PackageResolver
from contractlint.languages.typescript.resolver.specifiers import (
    NODE_MODULES,
    best_pattern,
    external,
    is_relative,
    keys_for,
    split_package,
)
from contractlint.languages.typescript.resolver.surroundings import Surroundings
from contractlint.languages.typescript.resolver.tsconfig import TsConfig
from contractlint.project.checkout import Project
from contractlint.project.paths import is_within, join, parent


class Aliases:
    """Each method gives None for a name that its source of aliases does not know."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._entries = project.service(EntryPoints)
        self._packages = project.service(PackageResolver)
        self._settings = project.service(ImportSettings)

    def of_import_maps(self, around: Surroundings, specifier: str) -> Target | None:
        for level in around.chain:
            if target := self._through_map(around, level, table(level.import_map, "imports"), specifier):
                return target
        return None

    def of_scope(self, around: Surroundings, importer: str, specifier: str) -> Target | None:
        for level in around.chain:
            scopes = level.import_map.get("scopes")
            for scope in sorted(scopes, key=len, reverse=True) if isinstance(scopes, dict) else ():
                if is_within(importer, join(level.import_map_folder, scope)) and (
                    target := self._through_map(around, level, table(scopes, scope), specifier)
                ):
                    return target
        return None

    def of_settings(self, specifier: str) -> Target | None:
        """The aliases of contractlint's own config come before all others."""
        aliases = self._settings.aliases
        found = best_pattern(aliases, specifier)
        if not found:
            return None
        pattern, star = found
        targets = [self._entries.target_at("", place.replace("*", star) or ".") for place in aliases[pattern]]
        missing = None if pattern.startswith("*") else Target("missing", targets[0].path, specifier)
        return next((target for target in targets if target.kind != "missing"), missing)

    def _through_map(
        self, around: Surroundings, level: Surroundings, names: Table, name: str
    ) -> Target | None:
        for key in filter(names.__contains__, keys_for(name)) if names else ():
            stated = text(names[key])
            full = stated + name[len(key) :]
            if stated.startswith(("npm:", "jsr:")):
                return self._packages.external_or_member(around, full)
            if key == name or key.endswith("/"):
                return (
                    self._entries.target_at(level.import_map_folder, full)
                    if is_relative(full)
                    else external(full)
                )
        return None

    def of_bundler(self, around: Surroundings, specifier: str) -> Target | None:
        aliases = around.bundler_aliases
        name = next(filter(aliases.__contains__, keys_for(specifier)), None) if specifier else None
        if name is None:
            return None
        targets = [
            self._entries.target_at(place, f".{specifier[len(name) :]}".rstrip("/"))
            for place in aliases[name]
        ]
        missing = Target("missing", targets[0].path if name and len(targets) == 1 else "", specifier)
        return next((target for target in targets if target.file), missing)

    def of_tsconfig(self, around: Surroundings, config: TsConfig, specifier: str) -> Target | None:
        aliased = self._through_paths(around, config, specifier)
        if (aliased and aliased.kind != "missing") or specifier in NODE_MODULES:
            return aliased
        based = self._under_base_url(config, specifier)
        return based if based and based.file else aliased or based

    def _through_paths(self, around: Surroundings, config: TsConfig, specifier: str) -> Target | None:
        found = best_pattern(config.aliases, specifier)
        if not found:
            return None
        pattern, star = found
        missing = None
        for place in config.aliases[pattern]:
            target = self._entries.target_at("", place.replace("*", star) or ".")
            if manifest := target.external and self._packages.member(around, target.package):
                # An install would put a link to the member there.
                target = self._entries.target_at(parent(manifest), split_package(target.module)[1])
            if target.kind == "file" or (target.external and pattern != "*"):
                return target if target.kind == "file" or "@types/" not in place else external(specifier)
            if not pattern.startswith("*"):
                missing = missing or Target("missing", target.path, specifier)
        return missing

    def _under_base_url(self, config: TsConfig, specifier: str) -> Target | None:
        missing = None
        for base in config.places("baseUrl"):
            path = join(base, specifier)
            if file := self._entries.file_at(path):
                # `import "prettier"` does not mean a `prettier.json`, which the compiler would never try.
                if not file.endswith(".json") or specifier.endswith(".json"):
                    return Target("file", file)
            elif "/" in specifier and self._project.is_dir(join(base, specifier.partition("/")[0])):
                missing = missing or Target("missing", path, specifier)
        return missing
