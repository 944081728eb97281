"""Unions and intersections, reduced as the compiler reduces them."""

from collections.abc import Iterable
from functools import reduce

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.notations.typescript.types.budget import require_size, spend
from contractlint.notations.typescript.types.model import (
    AnyType,
    Deferred,
    InferVariable,
    ObjectType,
    Property,
    Template,
    Undefined,
    head,
    is_never,
    is_nullish,
    members_of,
    never,
    quoted,
    settled,
)
from contractlint.notations.typescript.types.templates import fits_template
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Foreign,
    Number,
    Shape,
    String,
    Tuple,
    Union,
    Unknown,
)

PRIMITIVES: dict[type, type[Shape]] = {str: String, int: Number, float: Number, bool: Boolean}


def union_of(span: Span, types: Iterable[Shape]) -> Shape:
    distinct: dict[object, Shape] = {}
    for type_ in types:
        cases = members_of(type_)
        for member in cases:
            distinct.setdefault(identity(member), member)
        if len(cases) > 1:
            spend(len(cases), span)
        require_size(len(distinct), span)
    if tops := [member for member in distinct.values() if isinstance(member, Anything)]:
        return max(tops, key=lambda top: isinstance(top, AnyType))
    if (True, True) in distinct and (True, False) in distinct:
        distinct.setdefault(Boolean, Boolean(distinct[True, True].span))
    members = [
        member
        for member in distinct.values()
        if not (isinstance(member, Const) and PRIMITIVES.get(type(member.value)) in distinct)
    ]
    return members[0] if len(members) == 1 else Union(span, tuple(members))


def alternatives(type_: Shape) -> list[Shape]:
    """The members of a union, where `boolean` counts as `true | false`."""
    return [
        case
        for member in members_of(type_)
        for case in (
            [Const(member.span, truth) for truth in (True, False)]
            if isinstance(member, Boolean)
            else [member]
        )
    ]


def without_undefined(type_: Shape) -> Shape:
    def build() -> Shape:
        kept = [member for member in members_of(type_) if not isinstance(member, Undefined)]
        return type_ if len(kept) == len(members_of(type_)) else union_of(type_.span, kept)

    return Deferred(type_.span, build)


def read_type(member: Property) -> Shape:
    """What reading the property gives."""
    return (
        union_of(member.type.span, (member.type, Undefined(member.span))) if member.optional else member.type
    )


def intersection_of(span: Span, types: Iterable[Shape]) -> Shape:
    def meet_unions(left: Shape, right: Shape) -> Shape:
        if head(left) is head(right):
            return left
        lefts, rights = members_of(left), members_of(right)
        if all(isinstance(member, Const) for member in (*lefts, *rights)):
            shared = set(map(identity, rights))
            return union_of(span, (member for member in lefts if identity(member) in shared))
        spend(len(lefts) * len(rights) * 2, span)
        return union_of(span, (_meet(span, one, other) for one in lefts for other in rights))

    return head(reduce(meet_unions, types))


def identity(member: Shape) -> object:
    if isinstance(member, Const) and not isinstance(member.value, list | dict):
        return isinstance(member.value, bool), member.value
    return type(member) if type(member) in (String, Number, Boolean, Undefined) else member


def _meet(span: Span, left: Shape, right: Shape) -> Shape:
    if identity(left) == identity(right):
        return left
    for one, other in ((left, right), (right, left)):
        if isinstance(one, AnyType):
            return one
        if type(one) is Anything:
            return other
    if isinstance(left, ObjectType) and isinstance(right, ObjectType):
        return _merge(span, left, right)
    for meet in (_meet_unknown, _meet_narrower):
        if met := meet(span, left, right) or meet(span, right, left):
            return met
    return _meet_alike(span, left, right)


def _meet_unknown(span: Span, one: Shape, other: Shape) -> Shape | None:
    """The intersection, if `one` is not known."""
    if isinstance(one, Unknown):
        if isinstance(other, ObjectType) and not other.is_empty:
            return replace(other, gap=other.gap or one, origin=None)
        return one
    if isinstance(one, InferVariable):
        return Unknown(span, f"what {quoted(one.span)} stands for in an intersection is not known")
    return None


def _meet_narrower(span: Span, one: Shape, other: Shape) -> Shape | None:
    """The intersection, if `one` is a special case of `other` or a brand on it."""
    if isinstance(one, ObjectType):
        # What is joined to a primitive, an array or a function is a brand: it is not on the wire.
        return never(span) if is_nullish(other) else other
    if isinstance(one, Const) and isinstance(other, Template):
        return one if fits_template(one.value, other) else never(span)
    if isinstance(one, Const) and type(other) is PRIMITIVES.get(type(one.value)):
        return one
    if isinstance(one, Template) and type(other) is String:
        return one
    if isinstance(one, Tuple) and isinstance(other, Array):
        items = tuple(_both(item, other.items) for item in one.items)
        return Tuple(span, items, one.required, one.rest and _both(one.rest, other.items))
    return None


def _meet_alike(span: Span, left: Shape, right: Shape) -> Shape:
    """The intersection of two types of one kind. Types of different kinds have nothing in common."""
    if isinstance(left, Array) and isinstance(right, Array):
        return Array(span, _both(left.items, right.items))
    if isinstance(left, Foreign) and isinstance(right, Foreign):
        return left
    if type(left) is type(right) and isinstance(left, Tuple | Template):
        return Unknown(span, f"the intersection {quoted(span)} is not understood")
    return never(span)


def _both(left: Shape, right: Shape) -> Shape:
    return left if left is right else Deferred(right.span, lambda: intersection_of(right.span, (left, right)))


def _merge(span: Span, left: ObjectType, right: ObjectType) -> Shape:
    if left.is_empty or right.is_empty:
        return right if left.is_empty else left
    properties = left.properties | right.properties
    spend(len(properties) // 8, span)
    for name in left.properties.keys() & right.properties.keys():
        one, other = left.properties[name], right.properties[name]
        if one is other:
            continue
        spend(4, span)
        type_ = _both(one.type, other.type)
        optional = one.optional and other.optional
        if not optional and (_is_tag(one.type) or _is_tag(other.type)) and is_never(settled(type_)):
            return never(span)
        properties[name] = replace(
            other,
            type=type_,
            optional=optional,
            doc=other.doc or one.doc,
            default=other.default or one.default,
        )
    return ObjectType(
        span, properties, _merged_indexes(left, right), left.gap or right.gap, base=left.base or right.base
    )


def _merged_indexes(left: ObjectType, right: ObjectType) -> tuple[tuple[Shape, Shape], ...]:
    indexes = {identity(head(key)): (key, value) for key, value in left.indexes}
    for key, value in right.indexes:
        earlier = indexes.get(identity(head(key)))
        indexes[identity(head(key))] = (key, _both(earlier[1], value) if earlier else value)
    return tuple(indexes.values())


def _is_tag(type_: Shape) -> bool:
    top = settled(type_)
    return not isinstance(top, Deferred) and any(
        isinstance(member, Const | Undefined) for member in members_of(top)
    )
