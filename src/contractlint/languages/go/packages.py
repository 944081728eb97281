"""Finds a name among the files of a package, and a package by its import path."""

import re
from collections.abc import Iterator

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.ir.form import Annotation
from contractlint.languages.go.files import GoFile, Symbol, is_test, library_name
from contractlint.languages.go.lowering_types import made_of, name_of, parts_of, syntax_of
from contractlint.languages.go.modules import GoModules
from contractlint.languages.go.scanner import IGNORE_TAG
from contractlint.languages.go.tokens import PREDECLARED
from contractlint.languages.syntax import first_error, text
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent

_CLAUSE = re.compile(r"/\*.*?\*/|//[^\n]*|\bpackage\s+(\w+)", re.S)
_MAX_DEFINITIONS = 64


class Package:
    """A file is parsed only if its text holds what is looked for."""

    def __init__(self, files: list[GoFile]) -> None:
        self.files = files
        self._symbols: dict[str, Symbol | None] = {}
        self._holders: dict[str, list[GoFile]] = {}

    def mentioning(self, word: str, *others: str) -> Iterator[GoFile]:
        """The files that hold the first word are remembered, so it should be the one that recurs."""
        if word not in self._holders:
            self._holders[word] = [file for file in self.files if word in file.text]
        return (file for file in self._holders[word] if all(map(file.text.__contains__, others)))

    def find(self, name: str) -> Symbol | None:
        """A method is named `Type.method`."""
        if name not in self._symbols:
            files = list(self.mentioning(*reversed(name.split("."))))
            if len(files) > 1:
                start = re.compile(rf"\n(?:type|const|var|func) {re.escape(name)}\b")
                files.sort(key=lambda file: not start.search(file.text))
            self._symbols[name] = next((file.symbols[name] for file in files if name in file.symbols), None)
        return self._symbols[name]

    def methods_of(self, type_name: str) -> list[Symbol]:
        receiver = re.compile(rf"func(?<!\wfunc)\s*\([^()]*\b{re.escape(type_name)}\b")
        files = (file for file in self.mentioning(type_name) if receiver.search(file.text))
        symbols = (symbol for file in files for symbol in file.symbols.values())
        return [symbol for symbol in symbols if symbol.name.startswith(f"{type_name}.")]

    def change_of(self, variable: Symbol) -> Span | None:
        """The first place that assigns to a variable, or to one of its keys, after it is declared."""
        name = re.escape(variable.name)
        change = re.compile(rf"(?:^|[{{;])[ \t]*({name}(?:\[.*\])?\s*=(?!=)|delete\({name},)", re.M)
        for file in self.mentioning(variable.name):
            for found in change.finditer(file.text):
                offset = len(file.text[: found.start(1)].encode())
                node = file.syntax.root.descendant_for_byte_range(offset, offset + 1)
                if node and node.type == "identifier" and node != variable.name_node:
                    return file.syntax.source.span(*found.span(1))
        return None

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

    def file(self, path: str) -> GoFile:
        if path not in self._files:
            self._files[path] = GoFile(self._project, path)
        return self._files[path]

    def of(self, file: GoFile) -> Package:
        if file not in self._homes:
            self._homes[file] = self._package(parent(file.path), _name_of(file), is_test(file.path))
        return self._homes[file]

    def find(self, file: GoFile, name: str, at: Span | None = None) -> Symbol | None:
        """What a bare name means in a file. With a place, it may be a type that a function declares."""
        if symbol := (at and file.local_type(name, at)) or file.symbols.get(name) or self.of(file).find(name):
            return symbol
        dotted = (self.imported(file, path) for stated, path in file.imports if stated == ".")
        return next((symbol for package in dotted if package and (symbol := package.find(name))), None)

    def require(self, file: GoFile, name: str, span: Span | None) -> Symbol:
        if symbol := self.find(file, name, span):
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
        package = self.imported(file, path)
        if package is None:
            return f"{library_name(path)}.{name}"
        if not package.files:
            raise Unresolved(f"the package {path} has no files in the checked folder", span)
        if symbol := package.find(name):
            return symbol
        raise package.missing(name, span)

    def named_by(self, stated: Annotation) -> Symbol | str:
        """What a named type refers to. A string is the name of one that the checkout does not declare."""
        file, (qualifier, name) = self.file(stated.span.source.path), name_of(stated)
        span = stated.name.span if stated.name else stated.span
        if qualifier:
            return self.qualified(file, qualifier, name, span)
        return name if name in PREDECLARED and name not in file.symbols else self.require(file, name, span)

    def underlying(self, stated: Annotation) -> Annotation:
        """What a type is defined as, as far as the checkout says. Only its direct parts are filled in."""
        for _ in range(_MAX_DEFINITIONS):
            try:
                target = self.named_by(stated) if stated.kind == "named" else ""
            except InputError:
                break
            if isinstance(target, str) or target.annotation is None:
                break
            given = dict(zip(target.type_parameters, parts_of(stated), strict=False))
            stated = target.annotation
            if given and stated.arguments:
                parts = (given.get(part.span.text, part) for part in parts_of(stated))
                stated = made_of(syntax_of(stated).kind, stated.span, *parts, name=stated.name)
        return stated

    def import_path(self, file: GoFile, qualifier: str) -> str | None:
        if path := file.imported_as(qualifier):
            return path
        # A package need not be named after its folder.
        for stated, path in file.imports:
            package = None if stated else self.imported(file, path)
            if package and package.files and _name_of(package.files[0]) == qualifier:
                return path
        return None

    def imported(self, file: GoFile, path: str) -> Package | None:
        return self.imported_from(parent(file.path), path)

    def imported_from(self, home: str, path: str) -> Package | None:
        """None for a package from outside the checkout."""
        folder = self._project.service(GoModules).folder_of(home, path)
        return None if folder is None else self._package(folder, None, False)

    def _package(self, folder: str, name: str | None, with_tests: bool) -> Package:
        key = (folder, name, with_tests)
        if key not in self._packages:
            entries = self._project.list_dir(folder)
            sources = (entry for entry in entries if entry.endswith(".go") and entry[0] not in "._")
            kept = (source for source in sources if with_tests or not is_test(source))
            files = (self.file(child(folder, source)) for source in kept)
            self._packages[key] = Package([file for file in files if _belongs(file, name)])
        return self._packages[key]


def _name_of(file: GoFile) -> str:
    return next((found[1] for found in _CLAUSE.finditer(file.text) if found[1]), "")


def _belongs(file: GoFile, package: str | None) -> bool:
    name = _name_of(file)
    is_built = not re.search(IGNORE_TAG, file.text[: max(file.text.find("\npackage "), 0)])
    return is_built and (name == package if package is not None else name != "main")
