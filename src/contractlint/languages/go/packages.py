"""Finds a name among the files of a package, and a package by its import path."""

import re
from collections.abc import Iterator
from functools import cached_property

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.languages.go.files import GoFile, Symbol
from contractlint.languages.syntax import first_error, text
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, join, parent, upward

_CLAUSE = re.compile(r"/\*.*?\*/|//[^\n]*|\bpackage\s+(\w+)", re.S)
_NEVER_BUILT = re.compile(r"^//(?:go:build| \+build) ignore\b", re.M)
_MODULE = re.compile(r'^\s*module\s*\(?\s*"?([^\s"]+)', re.M)
_REPLACED = re.compile(r'^\s*(?:replace\s+)?"?([^\s"]+)"?(?:\s+v\S+)?\s*=>\s*"?(\.[^\s"]*)', re.M)
_USED = re.compile(r'^\s*(?:use\s+)?"?([\w.][^\s"()]*)"?[ \t]*(?://.*)?$', re.M)
_DECORATION = re.compile(r"^go-|[-.]go$|\.v[0-9]+$")


class Package:
    """A file is parsed only if its text holds what is looked for."""

    def __init__(self, files: list[GoFile]) -> None:
        self.files = files
        self._symbols: dict[str, Symbol | None] = {}

    def mentioning(self, *words: str) -> Iterator[GoFile]:
        return (file for file in self.files if all(word in file.text for word in words))

    def find(self, name: str) -> Symbol | None:
        """A method is named `Type.method`."""
        if name not in self._symbols:
            files = list(self.mentioning(*name.split(".")))
            if len(files) > 1:
                start = re.compile(rf"\n(?:type|const|var|func) {re.escape(name)}\b")
                files.sort(key=lambda file: not start.search(file.text))
            self._symbols[name] = next((file.symbols[name] for file in files if name in file.symbols), None)
        return self._symbols[name]

    def missing(self, name: str, span: Span | None) -> InputError:
        for file in self.mentioning(name):
            for node in file.syntax.root.children:
                if (damage := first_error(node)) and re.search(rf"\b{re.escape(name)}\b", text(node)):
                    reason = f"`{name}` seems to be declared by code with a syntax error"
                    return Unreadable(reason, file.syntax.span(damage))
        folder = parent(self.files[0].path) if self.files else ""
        hint = suggestion(name, (known for file in self.files for known in file.symbols))
        return Unresolved(f"the package in {folder or 'the checked folder'} has no `{name}`{hint}", span)


class Packages:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, GoFile] = {}
        self._packages: dict[tuple[str, str | None, bool], Package] = {}
        self._homes: dict[GoFile, Package] = {}
        self._roots: dict[str, dict[str, str]] = {}

    def file(self, path: str) -> GoFile:
        return self._files.setdefault(path, GoFile(self._project, path))

    def of(self, file: GoFile) -> Package:
        if file not in self._homes:
            self._homes[file] = self._package(
                parent(file.path), _name_of(file), file.path.endswith("_test.go")
            )
        return self._homes[file]

    def find(self, file: GoFile, name: str) -> Symbol | None:
        """What a bare name means in a file."""
        if symbol := file.symbols.get(name) or self.of(file).find(name):
            return symbol
        dotted = (self._imported(file, path) for stated, path in file.imports if stated == ".")
        return next((symbol for package in dotted if package and (symbol := package.find(name))), None)

    def require(self, file: GoFile, name: str, span: Span | None) -> Symbol:
        if symbol := self.find(file, name):
            return symbol
        raise self.of(file).missing(name, span)

    def require_one_definition(self, symbol: Symbol) -> None:
        """Files for different systems or build tags may each declare the name."""
        if not symbol.file.is_conditional:
            return
        for file in self.of(symbol.file).mentioning(symbol.name):
            twin = file.symbols.get(symbol.name) if file.is_conditional else None
            if twin and text(twin.node).split() != text(symbol.node).split():
                reason = f"`{symbol.name}` is declared otherwise in {file.path}, and the build decides"
                raise Unreadable(reason, symbol.span)

    def qualified(self, file: GoFile, qualifier: str, name: str, span: Span) -> Symbol | str:
        """A first-party symbol, or else the import path and the name, as in `encoding/json.Number`."""
        path = self.import_path(file, qualifier)
        if path is None:
            raise Unresolved(f"no import of this file is named `{qualifier}`", span)
        package = self._imported(file, path)
        if package is None:
            return f"{re.sub(r'/v[0-9]+$', '', path)}.{name}"
        if not package.files:
            raise Unresolved(f"the package {path} has no files in the checked folder", span)
        if symbol := package.find(name):
            return symbol
        raise package.missing(name, span)

    def import_path(self, file: GoFile, qualifier: str) -> str | None:
        for stated, path in file.imports:
            last = re.sub(r"/v[0-9]+$", "", path).rpartition("/")[2]
            if qualifier in (
                (stated,) if stated else (last, _DECORATION.sub("", last), path.rpartition("/")[2])
            ):
                return path
        # A package need not be named after its folder.
        for stated, path in file.imports:
            package = None if stated else self._imported(file, path)
            if package and package.files and _name_of(package.files[0]) == qualifier:
                return path
        return None

    def _imported(self, file: GoFile, path: str) -> Package | None:
        roots = self._roots_for(parent(file.path))
        module = max((each for each in roots if f"{path}/".startswith(f"{each}/")), key=len, default=None)
        if module is None:
            return None
        folder = join(roots[module], f".{path[len(module) :]}")
        return None if is_outside(folder) else self._package(folder, None, False)

    def _package(self, folder: str, name: str | None, with_tests: bool) -> Package:
        key = (folder, name, with_tests)
        if key not in self._packages:
            names = (each for each in self._project.list_dir(folder) if each.endswith(".go"))
            kept = (each for each in names if each[0] not in "._" and (with_tests or each[-8:] != "_test.go"))
            files = (self.file(child(folder, each)) for each in kept)
            self._packages[key] = Package([file for file in files if _belongs(file, name)])
        return self._packages[key]

    def _roots_for(self, folder: str) -> dict[str, str]:
        """The folder of each module that code in a folder can import from the checkout."""
        if folder not in self._roots:
            self._roots[folder] = roots = dict(self._other_modules)
            for name in ("go.mod", "go.work"):
                home = next((up for up in upward(folder) if self._project.is_file(child(up, name))), None)
                if home is not None:
                    spelled = self._text(child(home, name))
                    used = (
                        [join(home, each) for each in _USED.findall(spelled)] if name == "go.work" else [home]
                    )
                    roots.update(self._modules_in(used))
                    roots.update((path, join(home, place)) for path, place in _REPLACED.findall(spelled))
        return self._roots[folder]

    @cached_property
    def _other_modules(self) -> dict[str, str]:
        """A nested module may import the one at the top without a `replace`."""
        return dict(self._modules_in([""]))

    def _modules_in(self, folders: list[str]) -> Iterator[tuple[str, str]]:
        for folder in folders:
            if found := _MODULE.search(self._text(child(folder, "go.mod"))):
                yield found[1], folder

    def _text(self, path: str) -> str:
        try:
            return self._project.source(path).text
        except Unresolved:
            return ""


def _name_of(file: GoFile) -> str:
    return next((found[1] for found in _CLAUSE.finditer(file.text) if found[1]), "")


def _belongs(file: GoFile, package: str | None) -> bool:
    name = _name_of(file)
    is_built = not _NEVER_BUILT.search(file.text, 0, max(file.text.find("\npackage "), 0))
    return is_built and (name == package if package is not None else name != "main")
