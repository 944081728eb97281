"""Mapped types: the one mechanism behind `{[K in T]: V}`, `Partial`, `Pick` and `Record`."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.notations.typescript.types.algebra import union_of, without_undefined
from contractlint.notations.typescript.types.budget import spend
from contractlint.notations.typescript.types.model import (
    AnyType,
    Deferred,
    InferVariable,
    NonPrimitive,
    ObjectType,
    Property,
    head,
    key_name,
    known,
    members_of,
    quoted,
)
from contractlint.notations.typescript.types.operators import key_of
from contractlint.shapes.model import Anything, Array, Const, Foreign, Number, Shape, String, Tuple, Unknown


class Mapping(Struct, frozen=True):
    span: Span
    value: Callable[[Shape], Shape]
    """The type under a key. It must not force anything."""
    optional: bool | None = None
    """True for `?`, False for `-?`, None to keep what the source says."""
    rename: Callable[[Shape], Shape] | None = None

    def over_type(self, source: Shape) -> Shape:
        """`[K in keyof T]` for a `T` that is no union. Arrays stay arrays; primitives do not change."""
        source = head(source)
        if isinstance(source, NonPrimitive):
            return source
        if isinstance(source, ObjectType):
            keys = [*map(key_of, source.properties.values()), *(key for key, _ in source.indexes)]
            mapped = self._build([member for key in keys for member in members_of(key)], source)
            return replace(mapped, gap=source.gap)
        if isinstance(source, Anything):
            return self._build([String(self.span)] if isinstance(source, AnyType) else [], None)
        if isinstance(source, Array | Tuple) and self.rename:
            raise Unreadable(f"{quoted(self.span)} renames the keys of an array", self.span)
        if isinstance(source, Array):
            return Array(self.span, self._value(Number(self.span)))
        if isinstance(source, Tuple):
            return self._over_tuple(source)
        return source

    def _over_tuple(self, source: Tuple) -> Shape:
        size = len(source.items)
        items = tuple(self._value(Const(self.span, str(place))) for place in range(size))
        required = {None: source.required, True: 0, False: size}[self.optional]
        return Tuple(self.span, items, required, source.rest and self._value(Const(self.span, str(size))))

    def over_keys(self, keys: Shape, source: Shape | None = None) -> Shape:
        """`[K in Keys]`. The properties of `source`, if given, pass on their place, doc and optionality."""
        if isinstance(head(keys), AnyType):
            keys = String(keys.span)
        members = members_of(keys)
        gap = next((key for key in members if isinstance(key, Unknown)), None)
        mapped = self._build(
            [key for key in members if not isinstance(key, Unknown)],
            _common_properties(source) if source else None,
        )
        # A method of a class that is picked by name is a member like any other.
        picked = {
            name: replace(member, on_wire=not isinstance(member.key, Foreign))
            for name, member in mapped.properties.items()
        }
        return replace(mapped, properties=picked, gap=gap)

    def _value(self, key: Shape, was_optional: bool = True) -> Shape:
        is_now_required = self.optional is False and was_optional
        return without_undefined(self.value(key)) if is_now_required else self.value(key)

    def _build(self, keys: list[Shape], source: ObjectType | None) -> ObjectType:
        properties: dict[str, Property] = {}
        indexes = []
        spend(len(keys) * 4, self.span)
        for key in keys:
            original = source.properties.get(_name(key) or "") if source else None
            for new_key in members_of(known(self.rename(key))) if self.rename else (key,):
                name = _name(new_key)
                if name is None:
                    if isinstance(new_key, String | Number | InferVariable):
                        indexes.append((new_key, self._value(key)))
                    elif not isinstance(new_key, Foreign):
                        raise Unreadable(f"{quoted(new_key.span)} cannot be a key", new_key.span)
                    continue
                value = self._value(key, original is not None and original.optional)
                if name in properties:
                    value = self._either(properties[name].type, value)
                base = original or Property(
                    name, new_key.span, value, on_wire=not isinstance(new_key, Foreign)
                )
                optional = base.optional if self.optional is None else self.optional
                properties[name] = replace(base, name=name, type=value, optional=optional, key=new_key)
        return ObjectType(self.span, properties, tuple(indexes))

    def _either(self, one: Shape, other: Shape) -> Shape:
        return Deferred(self.span, lambda: union_of(self.span, (one, other)))


def _common_properties(type_: Shape) -> ObjectType:
    """The properties that every member of a union has. One is optional if it is so in any member."""
    objects = [case if isinstance(case, ObjectType) else ObjectType(case.span) for case in members_of(type_)]
    first, *others = objects or [ObjectType(type_.span)]
    properties = {
        name: replace(member, optional=any(case.properties[name].optional for case in (first, *others)))
        for name, member in first.properties.items()
        if all(name in other.properties for other in others)
    }
    return ObjectType(first.span, properties) if others else first


def _name(key: Shape) -> str | None:
    is_unique_symbol = isinstance(key, Foreign) and key.name.startswith("[")
    return key.name if is_unique_symbol and isinstance(key, Foreign) else key_name(key)
