"""Type expressions with their names resolved, aliases expanded and parameters filled in."""

from typing import Literal, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.languages.go.files import GoFile, Symbol
from contractlint.languages.go.packages import Packages
from contractlint.languages.go.tokens import number_of
from contractlint.languages.syntax import children, text
from contractlint.notations.generics import MAX_TYPE_DEPTH, Growth
from contractlint.notations.go.library import BASIC, STRING_LISTS_BY_NAME
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unknown, unknown

Kind: TypeAlias = Literal[
    "basic",
    "named",
    "outside",
    "pointer",
    "slice",
    "array",
    "map",
    "struct",
    "any",
    "interface",
    "code",
    "unknown",
]
_COMPOSITES: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "slice_type": ("slice", ("element",)),
    "array_type": ("array", ("element",)),
    "implicit_length_array_type": ("array", ("element",)),
    "map_type": ("map", ("key", "value")),
    "function_type": ("code", ()),
    "channel_type": ("code", ()),
}


class Type(Struct, eq=False):
    """There is one object for each distinct type, which is what ties a recursive generic."""

    kind: Kind
    span: Span
    arguments: tuple["Type", ...] = ()
    name: str = ""
    """Of a basic type, or of one from outside the checkout, as in `time.Time`."""
    symbol: Symbol | None = None
    length: int | None = None
    body: "tuple[Node, GoFile, Bound] | None" = None
    """Of a struct."""
    problem: Unknown | None = None
    depth: int = 0


Bound: TypeAlias = dict[str, Type]


class Types:
    def __init__(self, project: Project) -> None:
        self.packages = project.service(Packages)
        self._types: dict[object, Type] = {}
        self._growth = Growth()
        self._definitions: dict[tuple[Symbol, tuple[Type, ...]], Type] = {}

    def of_node(self, node: Node | None, file: GoFile, bound: Bound, depth: int = 0) -> Type:
        span = file.syntax.span(node or file.syntax.root)
        try:
            if node is None or depth > MAX_TYPE_DEPTH:
                raise Unreadable("this type is nested too deeply, or defined by itself", span)
            return self._convert(node, file, bound, depth + 1)
        except InputError as error:
            return self._failed(error, span)

    def of_symbol(self, symbol: Symbol, arguments: tuple[Type, ...] = (), depth: int = 0) -> Type:
        if symbol.kind == "alias":
            return self._defined(symbol, arguments, depth)
        if symbol.kind != "type":
            raise Unreadable(f"`{symbol.name}` is not a type", symbol.span)
        return self._interned(Type("named", symbol.span, arguments, symbol=symbol))

    def underlying(self, type_: Type) -> Type:
        for _ in range(MAX_TYPE_DEPTH):
            if type_.symbol is None:
                return type_
            type_ = self._defined(type_.symbol, type_.arguments, 0)
        return self._failed(Unreadable("this type is defined by itself"), type_.span)

    def _defined(self, symbol: Symbol, arguments: tuple[Type, ...], depth: int) -> Type:
        if (symbol, arguments) not in self._definitions:
            try:
                symbol.require_intact()
                self.packages.require_one_definition(symbol)
                defined = self.of_node(symbol.type, symbol.file, self._bound(symbol, arguments), depth)
            except InputError as error:
                defined = self._failed(error, symbol.span)
            self._definitions[symbol, arguments] = defined
        return self._definitions[symbol, arguments]

    def _bound(self, symbol: Symbol, arguments: tuple[Type, ...]) -> Bound:
        groups = children(symbol.node.child_by_field_name("type_parameters"))
        names = [name for group in groups for name in group.children_by_field_name("name") if name.is_named]
        bound = dict(zip(map(text, names), arguments, strict=False))
        for name in names[len(arguments) :]:
            reason = f"`{text(name)}` is a type parameter; name a type or a field that fills it in"
            bound[text(name)] = self._failed(Unreadable(reason), symbol.file.syntax.span(name))
        return bound

    def _convert(self, node: Node, file: GoFile, bound: Bound, depth: int) -> Type:
        span, part = file.syntax.span(node), node.child_by_field_name

        def inner(*parts: Node | None) -> tuple[Type, ...]:
            return tuple(self.of_node(each, file, bound, depth) for each in parts)

        if node.type in ("parenthesized_type", "type_elem"):
            return inner(node.named_child(0))[0]
        if node.type == "pointer_type":
            return self.pointer_to(inner(children(node)[-1])[0], span)
        if node.type in _COMPOSITES:
            kind, names = _COMPOSITES[node.type]
            size = part("length")
            length = number_of(size) if size and size.type == "int_literal" else None
            parts = inner(*map(part, names))
            return self._interned(Type(kind, span, parts, length=None if length is None else int(length)))
        if node.type == "struct_type":
            # The arguments only tell the struct of one instance of a generic type from that of another.
            return self._interned(Type("struct", span, tuple(bound.values()), body=(node, file, bound)))
        if node.type == "interface_type":
            return self._interned(Type("interface" if children(node) else "any", span))
        arguments = inner(*children(part("type_arguments")))
        return self._named((part("type") or node) if arguments else node, arguments, file, bound, depth)

    def _named(self, node: Node, arguments: tuple[Type, ...], file: GoFile, bound: Bound, depth: int) -> Type:
        span, name = file.syntax.span(node), text(node)
        if name in bound:
            return bound[name]
        if name not in file.symbols:
            if name in BASIC:
                return self._interned(Type("basic", span, name=name))
            if name in ("any", "error"):
                return self._interned(Type("any" if name == "any" else "interface", span))
        qualifier, _, last = name.rpartition(".")
        if qualifier:
            target = self.packages.qualified(file, qualifier.strip(), last.strip(), span)
        else:
            target = self.packages.require(file, name, span)
        if target in STRING_LISTS_BY_NAME:
            string = self._interned(Type("basic", span, name="string"))
            return self._interned(Type("map", span, (string, self._interned(Type("slice", span, (string,))))))
        if isinstance(target, str):
            return self._interned(Type("outside", span, name=target))
        return self.of_symbol(target, arguments, depth)

    def pointer_to(self, target: Type, span: Span) -> Type:
        return self._interned(Type("pointer", span, (target,)))

    def _interned(self, type_: Type) -> Type:
        type_.depth = self._growth.depth_above((each.depth for each in type_.arguments), type_.span)
        return self._types.setdefault((type_.kind, type_.span, type_.arguments), type_)

    def _failed(self, error: InputError, span: Span) -> Type:
        return self._types.setdefault(
            (error.message, span), Type("unknown", span, problem=unknown(error, span))
        )
