"""Type expressions with their names resolved, aliases expanded and parameters filled in."""

from typing import Protocol, TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.ir.form import Annotation, Constant
from contractlint.languages.rust.attributes import Direction
from contractlint.languages.rust.items import Item, RustModule
from contractlint.languages.rust.lowering_types import TUPLE, path_in, types_in
from contractlint.languages.rust.resolver import Target
from contractlint.languages.rust.standard import POINTERS, PRIMITIVES, key_of
from contractlint.notations.generics import MAX_TYPE_DEPTH, Growth
from contractlint.notations.rust.library import SerdeResolver
from contractlint.project.checkout import Project
from contractlint.shapes.model import Shape, Unknown, unknown

ARRAY = "[]"
OPTION = "std::Option"


class Type(Struct, eq=False):
    """There is one object for each distinct type, which is what ties a recursive generic."""

    head: Item | str | Unknown
    """A struct or enum; `TUPLE`, `ARRAY` or a key of the library's tables; or why it is not known."""
    arguments: tuple["Type", ...]
    span: Span
    length: int | None = None
    depth: int = 0


Bound: TypeAlias = dict[str, Type]
"""Type parameters, and `Self`."""


class Types:
    def __init__(self, project: Project) -> None:
        self.resolver = project.service(SerdeResolver)
        self._types: dict[object, Type] = {}
        self._fields: dict[tuple[Item, Type], Type] = {}
        self._growth = Growth()
        self._aliases: dict[tuple[Item, tuple[Type, ...]], Type] = {}

    def of_annotation(self, stated: Annotation, module: RustModule, bound: Bound, depth: int = 0) -> Type:
        span = stated.span
        try:
            if depth > MAX_TYPE_DEPTH:
                raise Unreadable("this type is nested too deeply, or defined by itself", span)
            return self._convert(stated, module, bound, depth + 1)
        except InputError as error:
            return self._failed(error, span)

    def of_item(self, item: Item, arguments: tuple[Type, ...] = (), depth: int = 0) -> Type:
        if item.kind in ("struct", "enum"):
            return self.make(item, arguments, item.span)
        if item.kind != "alias":
            raise Unreadable(f"`{item.name}` is not a struct, an enum or a type alias", item.span)
        if (item, arguments) not in self._aliases:
            item.require_intact()
            bound = self._parameters(item, arguments)
            self._aliases[item, arguments] = self.of_annotation(item.annotation, item.module, bound, depth)
        return self._aliases[item, arguments]

    def of_field(self, field: Item, holder: Type) -> Type:
        if (field, holder) not in self._fields:
            assert isinstance(holder.head, Item)
            bound = self.bound(holder.head, holder)
            self._fields[field, holder] = self.of_annotation(field.annotation, field.module, bound)
        return self._fields[field, holder]

    def bound(self, item: Item, holder: Type) -> Bound:
        return {**self._parameters(item, holder.arguments), "Self": holder}

    def _parameters(self, item: Item, arguments: tuple[Type, ...]) -> Bound:
        bound: Bound = {}
        for place, parameter in enumerate(item.type_parameters):
            name = parameter.name
            if place < len(arguments):
                bound[name] = arguments[place]
            elif parameter.default:
                bound[name] = self.of_annotation(parameter.default, item.module, bound)
            else:
                reason = f"`{name}` is a type parameter; name an alias or a field that fills it in"
                bound[name] = self._failed(Unreadable(reason), item.type_parameter_span(name))
        return bound

    def _convert(self, stated: Annotation, module: RustModule, bound: Bound, depth: int) -> Type:
        span = stated.span
        if stated.kind in ("other", "union"):
            raise Unreadable(f"the type `{span.text[:60]}` has no shape that can be read from here", span)
        arguments = tuple(self.of_annotation(inner, module, bound, depth) for inner in types_in(stated))
        if stated.kind == "pointer" and arguments:
            return arguments[0]
        if stated.kind == "list":
            last = stated.arguments[-1]
            return self.make(ARRAY, arguments, span, last.value if isinstance(last, Constant) else None)
        path = path_in(stated) or ("",)
        if path == (TUPLE,):
            return self.make(TUPLE, arguments, span)
        if len(path) == 1 and path[0] in bound:
            return bound[path[0]]
        if path[0] in bound or path[0].startswith("<"):
            raise Unreadable(f"`{span.text}` is an associated type, which is not followed", span)
        return self._named(self.resolver.resolve(module, path, "type", span), arguments, span, depth)

    def _named(self, target: Target, arguments: tuple[Type, ...], span: Span, depth: int) -> Type:
        if isinstance(target, Item):
            return self.of_item(target, arguments, depth)
        if isinstance(target, RustModule):
            if span.text not in PRIMITIVES:
                raise Unreadable(f"`{span.text}` is a module, not a type", span)
            target = ("std", span.text)
        return self._of_library(key_of(target), arguments, span)

    def _of_library(self, key: str, arguments: tuple[Type, ...], span: Span) -> Type:
        if arguments and key in POINTERS:
            return arguments[0]
        if arguments and key in ("smallvec::SmallVec", "tinyvec::TinyVec") and arguments[0].head == ARRAY:
            return self.make("std::Vec", arguments[0].arguments, span)
        return self.make(key, arguments, span)

    def make(
        self, head: Item | str, arguments: tuple[Type, ...], span: Span, length: int | None = None
    ) -> Type:
        key = (head, arguments, span, length)
        if key not in self._types:
            depth = self._growth.depth_above((argument.depth for argument in arguments), span)
            self._types[key] = Type(head, arguments, span, length, depth)
        return self._types[key]

    def _failed(self, error: InputError, span: Span) -> Type:
        return self._types.setdefault((error.message, span), Type(unknown(error, span), (), span))


class TypeShapes(Protocol):
    """What the parts of a type need of `Shapes`, which is built on them."""

    types: Types

    def of(self, type_: Type, direction: Direction, is_validated: bool = False) -> Shape: ...

    def may_be_absent(self, type_: Type) -> bool: ...
