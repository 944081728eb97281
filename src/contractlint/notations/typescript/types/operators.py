"""`keyof`, indexed access, tuples with spreads, and template literals."""

import json
from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.notations.typescript.types.algebra import alternatives, intersection_of, read_type, union_of
from contractlint.notations.typescript.types.budget import require_size, spend
from contractlint.notations.typescript.types.model import (
    AnyType,
    Deferred,
    InferVariable,
    ObjectType,
    Property,
    SchemaType,
    Signature,
    Spread,
    Template,
    Undefined,
    as_error,
    head,
    is_nullish,
    key_name,
    known,
    members_of,
    never,
    quoted,
)
from contractlint.notations.typescript.types.templates import fits_template, template
from contractlint.shapes.model import Anything, Array, Const, Foreign, Number, Shape, String, Tuple

_SCHEMA_SIDES = {"_input": "input", "_output": "output", "_type": "output", "static": "output"}


def key_of(member: Property) -> Shape:
    return member.key or Const(member.span, member.name)


def keys_of(span: Span, type_: Shape) -> Shape:
    """`keyof`: the keys that every member of a union has."""
    key_sets = [_own_keys(span, member) for member in members_of(known(type_))]
    return intersection_of(span, key_sets) if key_sets else _own_keys(span, AnyType(span))


def _own_keys(span: Span, type_: Shape) -> Shape:
    if isinstance(type_, AnyType):
        return union_of(span, (String(span), Number(span)))
    if isinstance(type_, Anything) or is_nullish(type_):
        return never(span)
    if not isinstance(type_, ObjectType):
        raise Unreadable(f"{quoted(span)} takes the keys of a built-in type, which are not known", span)
    if type_.gap:
        raise as_error(type_.gap)
    keys = [*map(key_of, type_.properties.values()), *(key for key, _ in type_.indexes)]
    spend(len(keys), span)
    return union_of(span, keys)


def indexed(span: Span, type_: Shape, index: Shape) -> Shape:
    """`type_[index]`."""
    keys = members_of(known(index))
    spend(len(keys) * len(members_of(type_)), span)
    found = [_lookup(span, member, key) for member in members_of(type_) for key in keys]
    return found[0] if len(found) == 1 else union_of(span, found)


def property_at(type_: Shape, keys: Sequence[str], span: Span) -> Shape:
    for key in keys:
        type_ = indexed(span, type_, Const(span, key))
    return type_


def side_of_schema(span: Span, schema: Shape, side: str) -> Shape:
    """The `input` or the `output` of a schema's type, as `z.infer` takes it."""
    cases = members_of(known(schema))
    sides = [
        case.output if side == "output" else case.input for case in cases if isinstance(case, SchemaType)
    ]
    if len(sides) != len(cases):
        raise Unreadable(f"{quoted(schema.span)} is not a schema that can be read", span)
    return union_of(span, sides)


def index_value(type_: ObjectType, key: Shape) -> Shape | None:
    """The value of the index signature that covers a key."""
    for pattern, value in sorted(type_.indexes, key=lambda index: type(head(index[0])) is String):
        top = head(pattern)
        is_number = isinstance(key, Number) or (key_name(key) or "").isdecimal()
        if type(top) is String or top is key or (isinstance(top, Number) and is_number):
            return value
        if isinstance(top, Template) and fits_template(key_name(key), top):
            return value
    return None


def items_of(type_: Array | Tuple) -> Shape:
    if isinstance(type_, Array):
        return type_.items
    return Deferred(type_.span, lambda: union_of(type_.span, (*type_.items, type_.rest or never(type_.span))))


def _lookup(span: Span, type_: Shape, key: Shape) -> Shape:
    name = key.name if isinstance(key, Foreign) else key_name(key)
    found = None
    match known(type_):
        case AnyType():
            return type_
        case ObjectType() as members:
            found = _object_member(span, members, key, name)
        case Signature(statics=Shape() as statics):
            return _lookup(span, head(statics), key)
        case Tuple() as sequence if name is not None:
            found = _tuple_member(span, sequence, name)
        case Array() | String() if name == "length":
            return Number(span)
        case Array() | Tuple() as sequence if isinstance(key, Number) or (name or "").isdecimal():
            return items_of(sequence)
        case SchemaType() as schema:
            found = _schema_member(schema, name)
    if found is None:
        raise Unreadable(f"the indexed access {quoted(span)} is not understood", span)
    return found


def _object_member(span: Span, type_: ObjectType, key: Shape, name: str | None) -> Shape | None:
    if name in type_.properties:
        return read_type(type_.properties[name])
    if type_.hidden and name and (private := type_.hidden(name)):
        return private
    found = type_.gap or index_value(type_, key)
    if found is None and name is not None:
        hint = suggestion(name, type_.properties)
        raise Unresolved(f"{quoted(span)} takes `{name}`, which that type does not have{hint}", span)
    return found


def _tuple_member(span: Span, type_: Tuple, name: str) -> Shape | None:
    if name == "length":
        sizes = [Const(span, size) for size in range(type_.required, len(type_.items) + 1)]
        return Number(span) if type_.rest else union_of(span, sizes)
    if not name.isdecimal():
        return None
    place = int(name)
    if place >= len(type_.items):
        return type_.rest or Undefined(span)
    item = type_.items[place]
    return item if place < type_.required else union_of(span, (item, Undefined(span)))


def _schema_member(schema: SchemaType, name: str | None) -> Shape | None:
    if name in _SCHEMA_SIDES:
        return schema.input if _SCHEMA_SIDES[name] == "input" else schema.output
    return schema.member(name) if schema.member and name else None


def tuple_of(span: Span, elements: Iterable[tuple[Shape, str]]) -> Shape:
    """Each element comes with its mark: none, `?` or `...`."""
    items: list[Shape] = []
    required = 0
    rest: list[Shape] = []
    for type_, mark in elements:
        part = known(type_) if mark == "..." else Tuple(span, (type_,), 0 if mark else 1)
        if not isinstance(part, Array | Tuple | AnyType | InferVariable):
            raise Unreadable(f"the spread of {quoted(type_.span)} is not understood", type_.span)
        if rest:
            raise Unreadable("a tuple with elements after its spread is not understood", type_.span)
        if isinstance(part, Tuple):
            required = len(items) + part.required if part.required else required
            items += part.items
            rest += [part.rest] if part.rest else []
            require_size(len(items), span)
            spend(len(part.items) // 8, span)
        else:
            tail = Spread(part.span, part) if isinstance(part, InferVariable) else part
            rest.append(part.items if isinstance(part, Array) else tail)
    if rest and not items:
        return Array(span, rest[0])
    return Tuple(span, tuple(items), required, rest[0] if rest else None)


def template_of(span: Span, parts: Sequence[str | Shape]) -> Shape:
    choices: list[Sequence[str | Shape]] = [
        [part] if isinstance(part, str) else alternatives(known(part)) for part in parts
    ]
    require_size(prod(map(len, choices)), span)
    results: list[Shape] = []
    for choice in product(*choices):
        pieces = [piece for part in choice for piece in _pieces(part)]
        spend(sum(1 + len(piece) // 16 if isinstance(piece, str) else 4 for piece in pieces), span)
        # A value is shown where it is spelled, which is at the one part that varies.
        places = [part.span for part in choice if isinstance(part, Const)]
        if all(isinstance(piece, str) for piece in pieces):
            results.append(
                Const(places[0] if len(parts) == len(places) == 1 else span, "".join(map(str, pieces)))
            )
        else:
            results.append(template(span, pieces))
    return union_of(span, results)


def _pieces(part: str | Shape) -> Sequence[str | Shape]:
    match part:
        case Const(value=value):
            return [value if isinstance(value, str) else json.dumps(value)]
        case Undefined():
            return ["undefined"]
        case Template(parts=parts):
            return parts
        case AnyType():
            return [String(part.span)]
        case str() | String() | Number() | InferVariable() | Foreign(name="bigint"):
            return [part]
    raise Unreadable(f"{quoted(part.span)} cannot be part of a template literal type", part.span)
