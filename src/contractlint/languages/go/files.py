"""What one Go file declares and imports."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir.form import Annotation
from contractlint.languages.go.lowering_types import annotation, declared_names, type_parameter_names
from contractlint.languages.go.tokens import string_of
from contractlint.languages.syntax import (
    SyntaxFile,
    child_of_type,
    children,
    descendants,
    first_error,
    parse,
    text,
)
from contractlint.project.checkout import Project

Kind: TypeAlias = Literal["type", "alias", "const", "var", "func"]
_KINDS: dict[str, Kind] = {
    "type_spec": "type",
    "type_alias": "alias",
    "const_spec": "const",
    "var_spec": "var",
    "function_declaration": "func",
    "method_declaration": "func",
}
_SYSTEM = re.compile(r"_(linux|windows|darwin|android|ios|js|wasip1|wasm|\w+bsd|amd64|arm|arm64|386)\.go$")
_INNER_TYPE = re.compile(rb"[\t ;{]type[ \t]+[\w(]")
_DECORATION = re.compile(r"^go-|[-.]go$|\.v[0-9]+$")
_MAJOR_VERSION = re.compile(r"/v[0-9]+(?=/|$)")


class Symbol(Struct, eq=False, dict=True):
    """One declared name. Only this package looks at its nodes."""

    name: str
    kind: Kind
    file: "GoFile"
    node: Node
    name_node: Node
    type: Node | None = None
    value: Node | None = None
    """A constant that states neither repeats the type and value of the one before it."""
    iota: int = 0

    @property
    def span(self) -> Span:
        return self.file.syntax.span(self.name_node)

    @property
    def extent(self) -> Span:
        return self.file.syntax.span(self.node)

    @cached_property
    def annotation(self) -> Annotation | None:
        """The type that it is defined as, or that is stated for its value."""
        return annotation(self.file.syntax, self.type) if self.type else None

    @property
    def type_parameters(self) -> dict[str, Span]:
        return {text(name): self.file.syntax.span(name) for name in type_parameter_names(self.node)}

    @property
    def type_text(self) -> str:
        return text(self.type)

    @property
    def value_text(self) -> str:
        return text(self.value)

    @property
    def operators(self) -> set[str]:
        """Those that its value is computed with."""
        parts = descendants(self.value) if self.value else ()
        return {text(part.child_by_field_name("operator")) for part in parts}

    @property
    def sole_result(self) -> Node | None:
        """What a function returns that takes no parameters and does nothing else."""
        body = self.node.child_by_field_name("body")
        statements = children(child_of_type(body, "statement_list")) if body else []
        if [statement.type for statement in statements] != ["return_statement"]:
            return None
        results = children(child_of_type(statements[0], "expression_list"))
        takes_nothing = not children(self.node.child_by_field_name("parameters"))
        return results[0] if len(results) == 1 and takes_nothing else None

    def require_intact(self) -> None:
        self.file.syntax.require_intact(self.node)


class GoFile:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self.path = path

    @cached_property
    def text(self) -> str:
        return self._project.source(self.path).text

    @cached_property
    def is_conditional(self) -> bool:
        """Whether only some builds include it."""
        return "//go:build " in self.text or "// +build " in self.text or bool(_SYSTEM.search(self.path))

    @cached_property
    def syntax(self) -> SyntaxFile:
        return parse(self._project, self.path)

    @cached_property
    def declarations(self) -> list[Symbol]:
        """In the order of the text. A method is named `Type.method`, and `init` and `_` may repeat."""
        return [symbol for node in children(self.syntax.root) for symbol in self._declared(node)]

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        return {symbol.name: symbol for symbol in self.declarations if symbol.name != "_"}

    def local_type(self, name: str, at: Span) -> Symbol | None:
        """The innermost type of this name that a function declares around a place."""
        for symbol, block_end in reversed(self._local_types):
            if symbol.name == name and symbol.span.start <= at.start < block_end:
                return symbol
        return None

    @cached_property
    def _local_types(self) -> list[tuple[Symbol, int]]:
        found = []
        for keyword in _INNER_TYPE.finditer(self.syntax.source.data):
            node = self.syntax.root.named_descendant_for_byte_range(keyword.start() + 1, keyword.start() + 2)
            if node and node.type == "type_declaration" and node.parent and node.parent != self.syntax.root:
                found += [(symbol, self.syntax.span(node.parent).end) for symbol in self._declared(node)]
        return found

    def damaged_constants(self, type_name: str) -> Iterator[Span]:
        """The syntax errors that may hide constants of a type."""
        name = re.compile(rf"\b{re.escape(type_name)}\b")
        for node in self.syntax.root.children if self.syntax.root.has_error else ():
            is_constant = node.type == "const_declaration" or (node.is_error and "const" in text(node))
            error = first_error(node) if is_constant and name.search(text(node)) else None
            # The grammar wants a line end before the `)` of a group, and Go does not.
            if error and (error != node or node.is_error):
                yield self.syntax.span(error)

    def imported_as(self, qualifier: str) -> str | None:
        """The path of the import that has this name, as far as the path itself tells."""
        return self._paths_by_name.get(qualifier)

    @cached_property
    def _paths_by_name(self) -> dict[str, str]:
        paths: dict[str, str] = {}
        for stated, path in self.imports:
            last = library_name(path).rpartition("/")[2]
            for name in [stated] if stated else [last, _DECORATION.sub("", last), path.rpartition("/")[2]]:
                paths.setdefault(name, path)
        return paths

    @cached_property
    def imports(self) -> list[tuple[str, str]]:
        """The stated name, if any, and the path of each."""
        statements = (node for node in children(self.syntax.root) if node.type == "import_declaration")
        specs = (
            node for statement in statements for node in descendants(statement) if node.type == "import_spec"
        )
        return [
            (text(spec.child_by_field_name("name")), string_of(path))
            for spec in specs
            if (path := spec.child_by_field_name("path"))
        ]

    def _declared(self, statement: Node) -> Iterator[Symbol]:
        specs = [statement] if statement.type in _KINDS else children(statement)
        if specs and specs[0].type == "var_spec_list":
            specs = children(specs[0])
        stated = None
        for place, spec in enumerate(spec for spec in specs if spec.type in _KINDS):
            kind = _KINDS[spec.type]
            if kind != "const" or stated is None or spec.child_by_field_name("value"):
                stated = spec
            names = declared_names(spec)
            values = children(stated.child_by_field_name("value"))
            for index, name in enumerate(names):
                value = values[index] if len(values) == len(names) else None
                type_ = stated.child_by_field_name("type")
                yield Symbol(_receiver(spec) + text(name), kind, self, spec, name, type_, value, place)


def is_test(path: str) -> bool:
    return path.endswith("_test.go")


def library_name(import_path: str) -> str:
    """An import path less its major version, so that all versions of a library go by one name."""
    return _MAJOR_VERSION.sub("", import_path)


def _receiver(declaration: Node) -> str:
    receiver = declaration.child_by_field_name("receiver")
    names = (node for node in descendants(receiver) if node.type == "type_identifier") if receiver else ()
    return next((f"{text(name)}." for name in names), "")
