"""What a name means in a TypeScript or JavaScript file. Imports are followed only when a name needs them.

    module(project, path).lookup("x", "value")     a name as the file's own code sees it
    scope.member("x", "value")                     what a module or a namespace exports
    scope.follow(("a", "b", "c"), "value")         a dotted name, as far as modules and namespaces lead

Each gives None for a name that is not there, such as a global, and raises Unresolved for a broken import.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NoReturn, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.recursion import compute_once
from contractlint.core.source import Span
from contractlint.languages.suffixes import DECLARATION_SUFFIXES
from contractlint.languages.syntax import child_of_type, children, first_error, text
from contractlint.languages.targets import Target
from contractlint.languages.typescript.files import ScriptFile
from contractlint.languages.typescript.pages import AnyIndex
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.languages.typescript.single_file import scripts_of
from contractlint.languages.typescript.stars import Stars
from contractlint.languages.typescript.statements import (
    ASSIGNED,
    DECLARATION_KINDS,
    Alias,
    Import,
    Index,
    dotted_names,
)
from contractlint.languages.typescript.tokens import string_value
from contractlint.project.checkout import Project

Space: TypeAlias = Literal["value", "type", "namespace"]
"""One name can mean a value, a type, and what stands before the dot of a type's name."""

_KINDS: dict[Space, tuple[str, ...]] = {
    "value": ("variable", "function", "class", "enum"),
    "type": ("alias", "interface", "class", "enum"),
    "namespace": ("enum",),
}
_DECLARES = re.compile(r"\b(?:type|interface|enum|class|namespace|function|const|let|var)\s+(?=([\w$]+))")
_TYPEDEF = re.compile(r"@(?:typedef|callback)\s+(?:\{[^@]*?\}[\s*]*)?([\w$]+)[ \t]*(?:$|\*/|[-@])", re.M)


class Declared(Struct, frozen=True):
    """A name that the checkout declares. Equal for the same declaration, however it was reached."""

    name: str
    kind: str
    """`variable`, `function`, `class`, `enum`, `interface`, `alias`, or an exported `expression`."""
    scope: "Scope"
    """Where the names inside it are looked up."""
    node: Node
    """A declarator (whose name may be a pattern), a declaration, an expression or an object's method."""
    merged: tuple[Node, ...] = ()
    """Every declaration that is part of it: interfaces, enums, overloads."""
    keys: tuple[str, ...] = ()
    """The properties to take from an expression, for a name imported from `module.exports = f()`."""

    @property
    def span(self) -> Span:
        return self.scope.file.span(self.node.child_by_field_name("name") or self.node)

    @property
    def is_constant(self) -> bool:
        statement = self.node.parent
        return statement is not None and statement.children[0].type == "const"


class External(Struct, frozen=True):
    """A third-party module, or what `names` lead to inside it. A default import is `("default",)`."""

    package: str
    specifier: str
    names: tuple[str, ...]
    importer: str
    """The file that imports it, whose manifest decides the version."""
    written: str = ""
    """The specifier before aliases were undone, which may name a version."""


class Scope:
    """The top level of a file, or a namespace. As a binding it is `import * as x`, or that namespace."""

    def __init__(
        self,
        project: Project,
        file: ScriptFile,
        parent: "Scope | None" = None,
        blocks: Sequence[tuple[tuple[str, ...], Node]] = (),
    ) -> None:
        self.project = project
        self.file = file
        self.parent = parent
        self._blocks = blocks
        """A namespace's declarations, each with what is left of its name, as in `namespace A.B.C`."""
        self._declarations: dict[tuple[str, Space], Declared | None] = {}
        self._namespaces: dict[str, Scope | None] = {}
        self._followed: dict[tuple[object, Space], Binding | None] = {}

    @property
    def span(self) -> Span:
        return self.file.span(self._blocks[0][1]) if self._blocks else self.file.source.span()

    @property
    def is_global(self) -> bool:
        return self is (self.parent or self).globals()

    @cached_property
    def index(self) -> AnyIndex:
        if self.file.path.endswith(".json"):
            index = Index(())
            for document in children(self.file.root)[:1]:
                index.assign_exports((children(document) or [document])[0])
            return index
        if self.parent is None:
            return self.file.index
        bodies = (child_of_type(node, "statement_block") for rest, node in self._blocks if not rest)
        return Index(statement for body in bodies for statement in children(body))

    def names(self) -> list[str]:
        """All that it declares, imports or exports by name."""
        inner = (rest[0] for rest, _ in self._blocks if rest)
        found = [*self.index.declared, *inner, *self.index.exported, *self.index.imported]
        return [name for name in dict.fromkeys(found) if name != ASSIGNED]

    def exported_names(self) -> list[str]:
        """Those that come through `export *` too, so this parses every file behind it."""
        names: dict[str, None] = {}
        pending, seen = [self], {self}
        while pending:
            scope = pending.pop(0)
            own = scope.names() if scope.parent and not scope.index.is_module else scope.index.exported
            names |= {name: None for name in own if name != ASSIGNED and (scope is self or name != "default")}
            for star in scope.index.stars:
                target = scope.open(string_value(star), star)
                if isinstance(target, Scope) and target not in seen:
                    seen.add(target)
                    pending.append(target)
        return list(names)

    def lookup(self, name: str, space: Space) -> "Binding | None":
        if found := self.own(name, space):
            return found
        if self.parent is not None:
            return self.parent.lookup(name, space)
        return self._declare_global.own(name, space) if self.index.globals else None

    def own(self, name: str, space: Space) -> "Binding | None":
        """What this very scope declares or imports."""
        link = self.index.imported.get(name)
        if link and name in self.index.modules:
            return self._follow_link(link, space)  # `declare module "axios"` does not hide `axios`.
        if name in self.index.declared and (found := self._declared(name, space)):
            return found
        if space != "type" and (inner := self.namespace(name)):
            return inner
        return self._follow_link(link, space) if link else None

    def member(self, name: str, space: Space) -> "Binding | None":
        if (found := self._export(name, space)) or not self.index.stars or name in self.index.exported:
            return found
        third_party: list[External] = []
        for scope in self._behind_stars(name, space, third_party):
            if found := scope._export(name, space):
                return found
        return third_party[0] if third_party else None

    def follow(self, names: Sequence[str], space: Space) -> "tuple[Binding | None, tuple[str, ...]]":
        """Also gives the names that are left: an enum's member, or the properties of a value."""
        inner: Space = "value" if space == "value" else "namespace"
        found = self.lookup(names[0], inner if names[1:] else space)
        if space == "value" and names[1:] and (merged := self.merged_member(names[0], names[1])):
            return descend(merged, names[2:], space)
        return descend(found, names[1:], space)

    def merged_member(self, name: str, member: str) -> "Binding | None":
        """A value of the namespace that shares its name with a class, a function or an enum."""
        namespace = self.lookup(name, "namespace")
        return namespace.member(member, "value") if isinstance(namespace, Scope) else None

    def why_hidden(self, name: str) -> Unreadable | None:
        """For a name that was not found, though the file seems to declare it."""
        for statement in self.file.statements if self.file.has_error else ():
            if (damage := first_error(statement)) and name in _DECLARES.findall(
                self.file.span(statement).text
            ):
                return Unreadable(f"a syntax error hides `{name}`", self.file.span(damage))
        for found in _TYPEDEF.finditer(self.file.source.text):
            if found[1] == name:
                message = f"`{name}` is declared in a JSDoc comment, which is not read"
                return Unreadable(
                    message, self.file.source.span(*found.span(1)), "Declare it in a .d.ts file."
                )
        return None

    def open(self, specifier: str, at: Node, space: Space = "value") -> "Scope | External":
        """The module that this file means by a specifier."""
        target = self.resolve(specifier, space)
        if target.external:
            return External(target.package, target.module, (), self.file.path, specifier)
        if target.file is None and {"generated", "prisma"} <= set(specifier.split("/")):
            # Prisma writes its client to a folder that is not checked in.
            return External("@prisma/client", "@prisma/client", (), self.file.path, specifier)
        if target.file is None:
            cause = "is a package whose source was not found" if target.kind == "package" else "leads nowhere"
            raise Unresolved(f"the import `{specifier}` {cause}", self.file.span(at))
        try:
            return module(self.project, target.file)
        except InputError as error:
            raise type(error)(error.message, self.file.span(at), error.help) from None

    def required(self, specifier: Node) -> "Binding | None":
        """What `require` or `import()` gives inside an expression."""
        return self._imported(Import(specifier, (), specifier, is_require=True), "value")

    def resolve(self, specifier: str, space: Space) -> Target:
        target = self.project.service(TypeScriptResolver).resolve(
            self.file.path, specifier, types=space != "value"
        )
        if target.file:
            self.project.dependencies.link(self.file.path, target.file)
        return target

    def globals(self) -> "Scope":
        """What a declaration file makes visible everywhere."""
        return self._declare_global if self.index.is_module else self

    @cached_property
    def _declare_global(self) -> "Scope":
        return Scope(self.project, self.file, self, [((), block) for block in self.index.globals])

    def _declared(self, name: str, space: Space) -> Declared | None:
        if (name, space) not in self._declarations:
            kinds, found = _KINDS[space], None
            nodes = [node for node in self.index.declared[name] if DECLARATION_KINDS[node.type] in kinds]
            nodes = list(map(self.file.filled, nodes))
            if nodes and not (space == "namespace" and self.namespace(name)):
                main = next((node for node in nodes if node.type != "function_signature"), nodes[0])
                found = Declared(name, DECLARATION_KINDS[main.type], self, main, tuple(nodes))
            self._declarations[name, space] = found
        return self._declarations[name, space]

    def namespace(self, name: str) -> "Scope | None":
        """The namespace that this very scope declares, merged from all its blocks."""
        if name not in self._namespaces:
            blocks = [(rest[1:], node) for rest, node in self._blocks if rest[:1] == (name,)]
            for node in self.index.declared.get(name, ()):
                if DECLARATION_KINDS[node.type] == "namespace":
                    blocks.append((dotted_names(node.child_by_field_name("name"))[1:], node))
            self._namespaces[name] = Scope(self.project, self.file, self, blocks) if blocks else None
        return self._namespaces[name]

    def _export(self, name: str, space: Space) -> "Binding | None":
        entry = self.index.exported.get(name)
        if entry is None and name == "default":
            entry = self.index.exported.get(ASSIGNED)
        if isinstance(entry, Import | Alias):
            return self._follow_link(entry, space)
        if entry is not None:
            return Declared(name, "expression", self, self.file.filled(entry)) if space == "value" else None
        if self.parent is not None or self.file.path.endswith(DECLARATION_SUFFIXES):
            # What is ambient is exported without saying so.
            return self.own(name, space)
        return None

    def _behind_stars(self, name: str, space: Space, third_party: list[External]) -> "Iterator[Scope]":
        """The modules behind its `export *` whose text has the name. No other file is parsed."""
        stars = self.project.service(Stars)
        pending, seen = [self], {self.file.path}
        while pending and name not in ("default", ASSIGNED):
            scope = pending.pop()
            for specifier, target in stars.leading_to(
                name, scope.file.path, scope.index.stars, space != "value"
            ):
                if target.external:
                    third_party.append(
                        External(target.package, target.module, (name,), scope.file.path, specifier)
                    )
                elif target.file and target.file not in seen:
                    seen.add(target.file)
                    pending.append(module(self.project, target.file))
                    yield pending[-1]

    def _follow_link(self, link: Import | Alias, space: Space) -> "Binding | None":
        def follow() -> "Binding | None":
            if isinstance(link, Import):
                return self._imported(link, space)
            return _with_keys(*self.follow(link.names, space)) if link.names else None

        def circular() -> NoReturn:
            raise Unresolved(f"`{text(link.node)}` leads back to itself", self.file.span(link.node))

        return compute_once(self._followed, (link, space), follow, circular)

    def _imported(self, link: Import, space: Space) -> "Binding | None":
        target = self.open(string_value(link.source), link.source, space)
        if isinstance(target, External):
            return descend(target, link.names, space)[0]
        if found := target._take(link.names, space):
            return found
        if not link.names or any(target._take(link.names, other) for other in _KINDS if other != space):
            return None
        if hidden := target.why_hidden(link.names[0]):
            raise hidden
        for star in target.index.stars:
            # A broken `export *` is the likelier cause, and raises its own error.
            target.open(string_value(star), star)
        hint = suggestion(link.names[0], target.exported_names())
        raise Unresolved(
            f"{target.file.path} does not export `{link.names[0]}`{hint}", self.file.span(link.node)
        )

    def _take(self, names: tuple[str, ...], space: Space) -> "Binding | None":
        """What an import of these names gets, from an ES module or from CommonJS."""
        if names and (found := _with_keys(*descend(self, names, space))):
            return found
        if names[:1] == ("default",) and (ASSIGNED in self.index.exported or not self.index.is_module):
            names = names[1:]
        if ASSIGNED in self.index.exported and (
            found := _with_keys(*descend(self, (ASSIGNED, *names), space))
        ):
            return found
        return self if not names and space != "type" else None


Binding: TypeAlias = Declared | External | Scope


def module(project: Project, path: str) -> Scope:
    project.dependencies.use(path)
    modules = project.service(_modules)
    if path not in modules:
        modules[path] = Scope(project, ScriptFile(scripts_of(project.linked_source(path))))
    return modules[path]


def descend(
    found: "Binding | None", names: Sequence[str], space: Space
) -> "tuple[Binding | None, tuple[str, ...]]":
    """Steps into modules and namespaces, and gives the names that are left."""
    rest = tuple(names)
    while rest and isinstance(found, Scope):
        name, rest = rest[0], rest[1:]
        inner = found.member(name, "namespace") if rest else None
        if space == "value" and not (isinstance(inner, Scope) and inner.member(rest[0], "value")):
            inner = None
        found = inner or found.member(name, space if not rest or space == "value" else "namespace")
    if isinstance(found, External):
        return External(found.package, found.specifier, found.names + rest, found.importer, found.written), ()
    return found, rest


def _with_keys(found: "Binding | None", rest: tuple[str, ...]) -> "Binding | None":
    if isinstance(found, Declared) and rest:
        return Declared(found.name, found.kind, found.scope, found.node, found.merged, found.keys + rest)
    return found


def _modules(_: Project) -> dict[str, Scope]:
    return {}
