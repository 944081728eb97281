"""What one Go file declares and imports."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.languages.go.tokens import string_of
from contractlint.languages.syntax import SyntaxFile, children, descendants, parse, text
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


class Symbol(Struct, eq=False):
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

    def require_intact(self) -> None:
        self.file.syntax.require_intact(self.node)


class GoFile:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self.path = path

    @property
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
    def symbols(self) -> dict[str, Symbol]:
        """A method is listed as `Type.method`."""
        found = (symbol for node in children(self.syntax.root) for symbol in self._declared(node))
        return {symbol.name: symbol for symbol in found if symbol.name != "_"}

    @cached_property
    def imports(self) -> list[tuple[str, str]]:
        """The stated name, if any, and the path of each."""
        statements = (node for node in children(self.syntax.root) if node.type == "import_declaration")
        specs = (node for each in statements for node in descendants(each) if node.type == "import_spec")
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
            names = [name for name in spec.children_by_field_name("name") if name.is_named]
            values = children(stated.child_by_field_name("value"))
            for index, name in enumerate(names):
                value = values[index] if len(values) == len(names) else None
                type_ = stated.child_by_field_name("type")
                yield Symbol(_receiver(spec) + text(name), kind, self, spec, name, type_, value, place)


def _receiver(declaration: Node) -> str:
    receiver = declaration.child_by_field_name("receiver")
    names = (node for node in descendants(receiver) if node.type == "type_identifier") if receiver else ()
    return next((f"{text(name)}." for name in names), "")
