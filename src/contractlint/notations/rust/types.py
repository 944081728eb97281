"""Type expressions with their names resolved, aliases expanded and parameters filled in."""

from typing import TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.languages.rust.items import Member, Module
from contractlint.languages.rust.modules import Resolver
from contractlint.languages.rust.tokens import name_of, number_of, path_of
from contractlint.languages.syntax import children, text
from contractlint.notations.generics import MAX_TYPE_DEPTH, Growth
from contractlint.notations.rust.library import POINTERS, key_of
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unknown, unknown

TUPLE = "()"
ARRAY = "[]"
OPTION = "std::Option"
_PATHS = ("type_identifier", "primitive_type", "scoped_type_identifier", "generic_type")


class Type(Struct, eq=False):
    """There is one object for each distinct type, which is what ties a recursive generic."""

    head: Member | str | Unknown
    """A struct or enum; `TUPLE`, `ARRAY` or a key of the library's tables; or why it is not known."""
    arguments: tuple["Type", ...]
    span: Span
    length: int | None = None
    depth: int = 0


Bound: TypeAlias = dict[str, Type]
"""Type parameters, and `Self`."""


class Types:
    def __init__(self, project: Project) -> None:
        self.resolver = project.service(Resolver)
        self._types: dict[object, Type] = {}
        self._fields: dict[tuple[Member, Type], Type] = {}
        self._growth = Growth()
        self._aliases: dict[tuple[Member, tuple[Type, ...]], Type] = {}

    def of_node(self, node: Node, module: Module, bound: Bound, depth: int = 0) -> Type:
        span = module.file.span(node)
        try:
            if depth > MAX_TYPE_DEPTH:
                raise Unreadable("this type is nested too deeply, or defined by itself", span)
            return self._convert(node, module, bound, depth + 1)
        except InputError as error:
            return self._failed(error, span)

    def of_item(self, item: Member, arguments: tuple[Type, ...] = (), depth: int = 0) -> Type:
        if item.node.type in ("struct_item", "enum_item"):
            return self._make(item, arguments, item.span)
        aliased = item.node.child_by_field_name("type")
        if item.node.type != "type_item" or aliased is None:
            raise Unreadable(f"`{item.name}` is not a struct, an enum or a type alias", item.span)
        if (item, arguments) not in self._aliases:
            item.require_intact()
            bound = self._parameters(item, arguments)
            self._aliases[item, arguments] = self.of_node(aliased, item.module, bound, depth)
        return self._aliases[item, arguments]

    def of_field(self, field: Member, holder: Type) -> Type:
        if (field, holder) not in self._fields:
            assert isinstance(holder.head, Member)
            bound = self.bound(holder.head, holder)
            self._fields[field, holder] = self.of_node(field.type_node, field.module, bound)
        return self._fields[field, holder]

    def bound(self, item: Member, holder: Type) -> Bound:
        return {**self._parameters(item, holder.arguments), "Self": holder}

    def _parameters(self, item: Member, arguments: tuple[Type, ...]) -> Bound:
        declared = children(item.node.child_by_field_name("type_parameters"))
        parameters = [node for node in declared if node.type in ("type_parameter", "const_parameter")]
        bound: Bound = {}
        for place, parameter in enumerate(parameters):
            name = name_of(parameter.child_by_field_name("name"))
            if place < len(arguments):
                bound[name] = arguments[place]
            elif default := parameter.child_by_field_name("default_type"):
                bound[name] = self.of_node(default, item.module, bound)
            else:
                reason = f"`{name}` is a type parameter; name an alias or a field that fills it in"
                bound[name] = self._failed(Unreadable(reason), item.module.file.span(parameter))
        return bound

    def _convert(self, node: Node, module: Module, bound: Bound, depth: int) -> Type:
        span = module.file.span(node)

        def inner(parts: list[Node]) -> tuple[Type, ...]:
            kept = (part for part in parts if part.type != "lifetime")
            return tuple(self.of_node(part, module, bound, depth) for part in kept)

        if node.type == "reference_type":
            return inner(node.children_by_field_name("type"))[0]
        if node.type in ("tuple_type", "unit_type"):
            items = inner(children(node))
            is_grouping = len(items) == 1 and all(child.type != "," for child in node.children)
            return items[0] if is_grouping else self._make(TUPLE, items, span)
        if node.type == "array_type":
            size = node.child_by_field_name("length")
            length = number_of(size) if size and size.type == "integer_literal" else None
            element = inner(node.children_by_field_name("element"))
            return self._make(ARRAY, element, span, None if length is None else int(length))
        if node.type not in _PATHS:
            raise Unreadable(f"the type `{text(node)[:60]}` has no shape that can be read from here", span)
        path = path_of(node)
        if len(path) == 1 and path[0] in bound:
            return bound[path[0]]
        if path[0] in bound or path[0].startswith("<"):
            raise Unreadable(f"`{text(node)}` is an associated type, which is not followed", span)
        target = self.resolver.resolve(module, path, "type", span)
        arguments = inner(children(node.child_by_field_name("type_arguments")))
        if isinstance(target, Member):
            return self.of_item(target, arguments, depth)
        if isinstance(target, Module):
            if node.type != "primitive_type":
                raise Unreadable(f"`{text(node)}` is a module, not a type", span)
            target = ("std", *path)
        return self._of_library(key_of(target), arguments, span)

    def _of_library(self, key: str, arguments: tuple[Type, ...], span: Span) -> Type:
        if arguments and key in POINTERS:
            return arguments[0]
        if arguments and key in ("smallvec::SmallVec", "tinyvec::TinyVec") and arguments[0].head == ARRAY:
            return self._make("std::Vec", arguments[0].arguments, span)
        return self._make(key, arguments, span)

    def _make(
        self, head: Member | str, arguments: tuple[Type, ...], span: Span, length: int | None = None
    ) -> Type:
        key = (head, arguments, span, length)
        if key not in self._types:
            depth = self._growth.depth_above((argument.depth for argument in arguments), span)
            self._types[key] = Type(head, arguments, span, length, depth)
        return self._types[key]

    def _failed(self, error: InputError, span: Span) -> Type:
        return self._types.setdefault((error.message, span), Type(unknown(error, span), (), span))
