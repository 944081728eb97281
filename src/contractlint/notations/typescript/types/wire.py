"""What a type means on the wire."""

from functools import partial

from contractlint.notations.typescript.keys import numeric_key
from contractlint.notations.typescript.types.algebra import identity
from contractlint.notations.typescript.types.model import (
    Deferred,
    ObjectType,
    Property,
    Signature,
    Undefined,
    head,
    is_never,
    members_of,
    quoted,
)
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Field,
    Foreign,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    Tuple,
    Union,
    Unknown,
    remembered,
    union,
)

_SAME_ON_WIRE = frozenset((Boolean, Number, String, Const, Anything, Unknown))
_WITH_PARTS = (ObjectType, Array, Tuple, Union, Unknown)


def wire_shape(type_: Shape) -> Shape:
    if isinstance(type_, Deferred):
        type_.on_wire = type_.on_wire or Lazy(type_.span, partial(_forced, type_), type_.name)
        return type_.on_wire
    if type(type_) in _SAME_ON_WIRE:
        return type_
    return remembered(type_, "wire", partial(_convert, type_))


def _forced(type_: Shape) -> Shape:
    try:
        return wire_shape(head(type_))
    except RecursionError:
        return Unknown(type_.span, f"{quoted(type_.span)} is nested too deeply")


def _nested(type_: Shape) -> Shape:
    """A part of an object or an array. It is converted later, since it may be that very object."""
    if isinstance(type_, _WITH_PARTS):
        return remembered(type_, "nested", lambda: Lazy(type_.span, partial(_forced, type_)))
    return wire_shape(type_)


def _convert(type_: Shape) -> Shape:
    span = type_.span
    match type_:
        case Const(value=value):
            return Const(span, value)
        case String():
            return String(span, patterns=type_.patterns)
        case Anything():
            return Anything(span)
        case Undefined():
            return Foreign(span, "undefined")
        case Foreign(name=name, wire=wire):
            return Foreign(span, "symbol" if name.startswith("[") else name, wire)
        case Union(members=members):
            return union(span, *(_nested(member) for member in members if not isinstance(member, Undefined)))
        case Array(items=items):
            return Array(span, _nested(items))
        case Tuple():
            return _tuple(type_)
        case ObjectType():
            return _instance(type_)
    return Unknown(span, f"{quoted(span)} is not understood here")


def _instance(type_: ObjectType) -> Shape:
    """An instance with methods is compared by its fields, but does not come back from JSON as it was."""
    hidden = (member.type for member in type_.properties.values() if not member.on_wire)
    live = type_.base or next((method for method in hidden if isinstance(method, Signature)), None)
    decorated = type_.decorated().shape(type_.span, "writes") if type_.decorated else None
    fields = decorated or _object(type_)
    return Foreign(live.span, live.name, fields) if live else fields


def _tuple(type_: Tuple) -> Shape:
    items, rest = type_.items, type_.rest
    if rest and _are_alike(*items, rest):
        return Array(type_.span, _nested(rest), min_items=type_.required, implied=True)
    return Tuple(type_.span, tuple(map(_nested, items)), type_.required, rest and _nested(rest))


def _are_alike(*types: Shape) -> bool:
    """As in `[T, ...T[]]`, which is how a type says that a list is not empty."""
    return len({frozenset(map(identity, members_of(type_))) for type_ in types}) == 1


def _object(type_: ObjectType) -> Shape:
    span = type_.span
    fields = {name: field for name, member in type_.properties.items() if (field := _field(member))}
    indexes = [(head(key), value) for key, value in type_.indexes if not isinstance(head(key), Foreign)]
    if type_.gap or not indexes:
        return Object(span, fields, type_.gap)
    for key, value in indexes:
        if type(key) is String:
            return (
                Object(span, fields, strict=True) if is_never(value) else Object(span, fields, _nested(value))
            )
    keys = [numeric_key(key.span) if isinstance(key, Number) else wire_shape(key) for key, _ in indexes]
    return Object(
        span, fields, union(span, *(_nested(value) for _, value in indexes)), keys=union(span, *keys)
    )


def _field(member: Property) -> Field | None:
    """None for a property that is never written, such as a `b?: never` that keeps variants apart."""
    if not member.on_wire:
        return None
    optional, type_ = member.optional, member.type
    is_settled = optional or type_.is_defined if isinstance(type_, Deferred) else type(type_) in _SAME_ON_WIRE
    if not is_settled:
        try:
            cases = members_of(member.type)
        except RecursionError:
            cases = (member.type,)
        optional |= any(isinstance(case, Undefined) for case in cases)
        if optional and all(isinstance(case, Undefined) for case in cases):
            return None
    return Field(member.name, member.span, _nested(member.type), optional, member.default, member.doc)
