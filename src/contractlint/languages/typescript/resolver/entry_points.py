"""From a path or a package's manifest to a source file, the same before and after a build."""

from collections.abc import Iterator
from functools import cache
from posixpath import splitext

from contractlint.languages.manifests import Manifests, Table, table, texts
from contractlint.languages.suffixes import DECLARATION_SUFFIXES
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.specifiers import best_pattern, external, without_query
from contractlint.languages.typescript.resolver.tsconfig import TsConfigs
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, is_within, join, parent

_ADDED = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".json", ".vue", ".svelte")
_REPLACED = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".ts", ".jsx", ".d.ts"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_TRIED = {**_REPLACED, ".ts": (".ts", ".d.ts")}
_ENTRY_FIELDS = ("source", "module", "main", "browser", "types", "typings")
_OUTPUT_FOLDERS = frozenset({"dist", "build", "out", "lib", "esm", "cjs", "es", "umd", "types", "commonjs"})
_FORMAT_MARKS = (".esm", ".cjs", ".es", ".umd", ".min", ".modern", ".module")


def mapped(entries: Table, name: str, conditions: frozenset[str]) -> list[str] | None:
    """What `exports` or `imports` offers for a name, best first; None if it does not list the name."""
    found = best_pattern(entries, name)
    if found:
        return [choice.replace("*", found[1]) for choice in _choices(entries[found[0]], conditions)]
    folder = max((key for key in entries if key.endswith("/") and name.startswith(key)), key=len, default="")
    return [path + name[len(folder) :] for path in _choices(entries[folder], conditions)] if folder else None


def _choices(value: object, conditions: frozenset[str]) -> Iterator[str]:
    """Conditions that do not hold come last, not never: they may be all that leads to the source."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _choices(item, conditions)
    elif isinstance(value, dict):
        for key in sorted(value, key=lambda key: key not in conditions):
            yield from _choices(value[key], conditions)


class EntryPoints:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._files: dict[str, str | None] = {}
        self.in_package = cache(self._in_package)

    def target_at(self, folder: str, relative: str) -> Target:
        """What a relative specifier means in a folder."""
        path = join(folder, relative)
        if "node_modules/" in path:
            return external(path.rpartition("node_modules/")[2])
        names_folder = relative.endswith(("/", "/.", "/..")) or relative in (".", "..")
        found = self.file_at(child(path, "index")) if names_folder else None
        found = found or self.file_at(path)
        if not found:
            path = join(folder, without_query(relative))
            found = self.file_at(path)
        return Target("file", found) if found else Target("missing", path)

    def file_at(self, path: str) -> str | None:
        """The file that a path names, with its suffix left out or changed, or as a folder."""
        if path not in self._files:
            self._files[path] = None  # A `main` may name its own folder.
            found = None if is_outside(path) else self._with_suffix(path) or self.index_of(path)
            self._files[path] = found and self._project.real_path(found)
        return self._files[path]

    def _with_suffix(self, path: str) -> str | None:
        is_file = self._project.is_file
        stem, dot, suffix = path.rpartition(".")
        for replacement in _TRIED.get(dot + suffix, ()):
            if is_file(stem + replacement):
                return stem + replacement
        if is_file(path):
            return path
        return next((path + added for added in _ADDED if is_file(path + added)), None) if path else None

    def index_of(self, folder: str) -> str | None:
        if not self._project.is_dir(folder):
            return None
        manifest = self._manifests.read(child(folder, "package.json"))
        stated = [path for field in _ENTRY_FIELDS for path in texts(manifest.get(field))]
        return self.first_source(folder, stated) or self._with_suffix(child(folder, "index"))

    def _in_package(self, manifest: str, subpath: str, conditions: frozenset[str], module: str) -> Target:
        """What `subpath`, which is `.` or starts with `./`, means in a first-party package."""
        folder, data = parent(manifest), self._manifests.read(manifest)
        exports = data.get("exports")
        if exports is not None:
            has_subpaths = any(key.startswith(".") for key in table(exports))
            stated = mapped(exports if has_subpaths else {".": exports}, subpath, conditions)
            if not stated:
                return Target("missing", join(folder, subpath), module)
        elif subpath == ".":
            stated = [path for field in _ENTRY_FIELDS for path in texts(data.get(field))] + ["index"]
        else:
            stated = [subpath]
        if found := self.first_source(folder, stated):
            return Target("file", found, module)
        is_built = any(self._is_output(folder, join(folder, path)) for path in stated)
        # A bundler names its output freely, but the source mostly follows the public name.
        if (is_built or exports is None) and (found := self.file_at(join(child(folder, "src"), subpath))):
            return Target("file", found, module)
        if is_built or stated == ["index"]:
            return Target("package", manifest, module)
        return Target("missing", join(folder, stated[0]), module)

    def first_source(self, folder: str, stated: list[str]) -> str | None:
        """The first of a package's paths that is, or is built from, code; failing that, declarations."""
        declarations = None
        for relative in stated:
            path = join(folder, relative)
            found = next(filter(None, map(self.file_at, self._sources_of(folder, path))), None)
            if not found and (found := self.file_at(path)) and self._is_ignored_output(found):
                continue
            if found and not found.endswith(DECLARATION_SUFFIXES):
                return found
            declarations = declarations or found
        return declarations

    def _sources_of(self, folder: str, path: str) -> Iterator[str]:
        """Where the source of a built file may be."""
        if is_outside(path) or (path.endswith((".ts", ".tsx")) and not path.endswith(DECLARATION_SUFFIXES)):
            return
        stem = path.rpartition(".d.")[0] if path.endswith(DECLARATION_SUFFIXES) else path
        if splitext(stem)[1] in _REPLACED:
            stem = splitext(stem)[0]
        if stem.endswith(_FORMAT_MARKS):
            stem = splitext(stem)[0]
        for output, roots in self._outputs(folder):
            if is_within(stem, output):
                yield from (join(root, f".{stem[len(output) :]}") for root in roots)
        parts = stem[len(folder) :].lstrip("/").split("/")
        while len(parts) > 1 and parts[0] in _OUTPUT_FOLDERS:
            output, *parts = parts
            yield join(folder, "/".join(["src", *parts]))
            if output in ("dist", "build", "out"):
                yield from (join(folder, "/".join([root, *parts])) for root in ("source", "lib", "."))

    def _outputs(self, folder: str) -> Iterator[tuple[str, list[str]]]:
        for config in self._project.service(TsConfigs).in_folder(folder):
            included = [glob.partition("*")[0] for glob in config.places("include")]
            roots = config.places("rootDir") or [*included, child(folder, "src"), folder]
            for output in config.places("outDir") + config.places("declarationDir"):
                if output != folder:
                    yield output, roots

    def _is_output(self, folder: str, path: str) -> bool:
        top = path[len(folder) :].lstrip("/").partition("/")[0]
        is_configured = any(is_within(path, output) for output, _ in self._outputs(folder))
        return top in _OUTPUT_FOLDERS or is_configured or self._is_ignored(path)

    def _is_ignored_output(self, path: str) -> bool:
        is_compiled = path.endswith((*_REPLACED, *DECLARATION_SUFFIXES))
        return is_compiled and self._is_ignored(path)

    def _is_ignored(self, path: str) -> bool:
        from contractlint.project.listing import Ignores

        return not is_outside(path) and self._project.service(Ignores).is_ignored(path)
