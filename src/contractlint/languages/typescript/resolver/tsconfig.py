"""Finds the tsconfig that governs a file, with all that it extends."""

from collections.abc import Callable, Iterator
from functools import cached_property

from contractlint.core.errors import Unresolved
from contractlint.languages.manifests import Manifests, Table, table, text, texts
from contractlint.languages.typescript.resolver.specifiers import split_package
from contractlint.languages.typescript.resolver.workspaces import Workspaces
from contractlint.project.checkout import Project, decode
from contractlint.project.globs import glob_matcher
from contractlint.project.paths import child, is_outside, join, parent, upward

_OWN_FOLDER = "${configDir}"
_UNREAD: Table = {}
"""Stands for the content of a config that is not in the checkout."""
_FILE_LISTS = ("files", "include", "exclude")


class TsConfig:
    def __init__(self, path: str, layers: list[tuple[str, Table]]) -> None:
        """`layers` are the files it extends and then itself, each with its path."""
        self.has_unread_aliases = False
        """Whether its `paths` may come from a config that is installed or generated."""
        self.folder = parent(path)
        self.read_from = [layer for layer, _ in layers]
        self.references = layers[-1][1].get("references")
        self.options: Table = {}
        self._stated_in: dict[str, str] = {}
        for layer, data in layers:
            stated = table(data, "compilerOptions") | {key: data[key] for key in _FILE_LISTS if key in data}
            self.options |= stated
            self.has_unread_aliases = data is _UNREAD or (self.has_unread_aliases and "paths" not in stated)
            self._stated_in |= dict.fromkeys(stated, parent(layer))

    def places(self, key: str) -> list[str]:
        """The paths of an option, which are relative to the file that states it."""
        return [self._place(self._stated_in[key], path) for path in texts(self.options.get(key))]

    def _place(self, folder: str, path: str) -> str:
        if path.startswith(_OWN_FOLDER):
            return join(self.folder, path.replace(_OWN_FOLDER, "."))
        return join(folder, path)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        base = next(iter(self.places("baseUrl")), self._stated_in.get("paths", ""))
        return {
            pattern: [self._place(base, path) for path in texts(paths)]
            for pattern, paths in table(self.options, "paths").items()
        }

    @cached_property
    def surrounds(self) -> Callable[[str], object]:
        """Whether `include` names a file, be it excluded or not."""
        is_stated = "files" in self.options or "include" in self.options
        return glob_matcher(self.places("include") if is_stated else [self.folder])

    @cached_property
    def includes(self) -> Callable[[str], bool]:
        files, excluded = set(self.places("files")), glob_matcher(self.places("exclude"))
        return lambda path: path in files or bool(self.surrounds(path) and not excluded(path))


class TsConfigs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._loaded: dict[str, TsConfig] = {}
        self._candidates: dict[str, tuple[TsConfig | None, list[TsConfig]]] = {}

    def governing(self, path: str) -> TsConfig | None:
        """The nearest config, or else the one it refers to, or one above, that includes the file."""
        nearest, candidates = self._candidates_in(parent(path))
        if len(candidates) < 2:
            return nearest
        for config in candidates:
            if config.includes(path):
                return config
        # Tests are often excluded from the one config that has the aliases they use.
        around = (config for config in candidates if config.aliases and config.surrounds(path))
        return nearest if nearest and nearest.aliases else next(around, nearest)

    def _candidates_in(self, folder: str) -> tuple[TsConfig | None, list[TsConfig]]:
        if folder not in self._candidates:
            nearest, candidates = self._candidates_in(parent(folder)) if folder else (None, [])
            for name in ("tsconfig.json", "jsconfig.json"):
                if self._project.is_file(path := child(folder, name)):
                    nearest = self.load(path)
                    family = list(self._with_references(nearest, set()))
                    # A config that also refers to others leaves to them the files they include.
                    candidates = [*family[1:], nearest, *candidates]
                    if nearest.options.get("include") or nearest.options.get("files"):
                        candidates.insert(0, nearest)
                    break
            else:
                # Monorepo tools keep their aliases here, and may have no other config at the root.
                if nearest is None and self._project.is_file(path := child(folder, "tsconfig.base.json")):
                    nearest = self.load(path)
            self._candidates[folder] = nearest, candidates
        return self._candidates[folder]

    def _with_references(self, config: TsConfig, seen: set[TsConfig]) -> Iterator[TsConfig]:
        seen.add(config)
        yield config
        for reference in config.references if isinstance(config.references, list) else ():
            path = self._config_file(join(config.folder, text(table(reference).get("path"))))
            if path and self.load(path) not in seen:
                yield from self._with_references(self.load(path), seen)

    def in_folder(self, folder: str) -> list[TsConfig]:
        names = self._project.list_dir(folder)
        return [
            self.load(child(folder, name))
            for name in names
            if name.startswith("tsconfig") and name.endswith(".json")
        ]

    def load(self, path: str) -> TsConfig:
        if path not in self._loaded:
            self._loaded[path] = TsConfig(path, self._layers(path, set()))
        return self._loaded[path]

    def _layers(self, path: str, seen: set[str]) -> list[tuple[str, Table]]:
        seen.add(path)
        data = self._manifests.read(path)
        layers = []
        for name in texts(data.get("extends")):
            base = self._extended(parent(path), name)
            if not base and name.startswith(".") and not self._is_foreign(join(parent(path), name)):
                self._note_missing(path, name)
            elif not base:
                layers.append((path, _UNREAD))
            if base and base not in seen:
                layers += self._layers(base, seen)
        return [*layers, (path, data)]

    def _extended(self, folder: str, name: str) -> str | None:
        if name.startswith("."):
            return self._config_file(join(folder, name))
        package, subpath = split_package(name)
        workspaces = self._project.service(Workspaces)
        for above in upward(folder):
            for manifest in workspaces.member_manifests(above):
                if workspaces.name_in(manifest) == package:
                    data = self._manifests.read(manifest)
                    stated = table(data, "exports").get(subpath) or (subpath == "." and data.get("tsconfig"))
                    return self._config_file(join(parent(manifest), text(stated) or subpath))
        return None

    def _config_file(self, path: str) -> str | None:
        paths = () if self._is_foreign(path) else (path, f"{path}.json", child(path, "tsconfig.json"))
        return next(filter(self._project.is_file, paths), None)

    def _is_foreign(self, path: str) -> bool:
        """Installed and generated configs are never read, so that an install or a build changes nothing."""
        from contractlint.project.listing import Ignores

        return is_outside(path) or self._project.service(Ignores).is_ignored(path)

    def _note_missing(self, path: str, base: str) -> None:
        source = decode(path, self._project.read_bytes(path))
        self._manifests.problems[path] = Unresolved(
            f"{path} extends {base}, which is not there, so its aliases are unknown",
            source.span(max(0, source.text.find(base))),
            "Mend the path. If a build makes the file, list it in .gitignore.",
        )
