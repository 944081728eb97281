"""The static types of a Zod, Valibot or TypeBox schema: its shapes less limits, defaults and code."""

from collections.abc import Callable
from functools import partial

from contractlint.notations.builders import schemas
from contractlint.notations.builders.meaning.absence import may_come_out_absent
from contractlint.notations.builders.meaning.views import Side, refuses, view
from contractlint.notations.typescript.types.algebra import intersection_of, union_of
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.mapping import Mapping
from contractlint.notations.typescript.types.model import (
    Deferred,
    ObjectType,
    Property,
    Undefined,
    quoted,
)
from contractlint.shapes import model as shapes
from contractlint.shapes.model import Shape, Unknown
from contractlint.shapes.verdicts import Marker


def inferred_type(context: Context, schema: schemas.Schema, side: Side) -> Shape:
    def build() -> Shape:
        is_output = side == "output"
        may_be_absent = may_come_out_absent(schema) if is_output else not refuses(schema, Marker.ABSENT)
        absent = [Undefined(schema.span)] * may_be_absent
        return union_of(schema.span, [static_type(context, view(schema, side)), *absent])

    return context.remember((schema, side), lambda: Deferred(schema.span, build))


def static_type(context: Context, shape: Shape) -> Shape:
    if type(shape) in (shapes.Const, shapes.Boolean, shapes.Foreign):
        return shape
    return context.remember(shape, lambda: Deferred(shape.span, lambda: _strip(context, shape)))


def _strip(context: Context, shape: Shape) -> Shape:
    span, static = shape.span, partial(static_type, context)
    match shape:
        case schemas.StaticallyTyped():
            return shape.type
        case shapes.Lazy():
            return static(shape.force())
        case shapes.Wrapper(base=base):
            return static(base)
        case shapes.Union(members=members):
            return union_of(span, map(static, members))
        case shapes.Intersection(members=members):
            return intersection_of(span, map(static, members))
        case shapes.String() | shapes.Number() | shapes.Anything():
            return type(shape)(span)
        case shapes.Array(items=items):
            return shapes.Array(span, static(items))
        case shapes.Tuple(items=items, required=required, rest=rest):
            return shapes.Tuple(span, tuple(map(static, items)), required, rest and static(rest))
        case shapes.Object():
            return _object(shape, static)
        case Unknown():
            return shape
    return Unknown(span, f"the type that {quoted(span)} gives is not known")


def _object(shape: shapes.Object, static: Callable[[Shape], Shape]) -> Shape:
    span, extra = shape.span, shape.extra
    if extra and shape.keys and not shape.fields:
        value = static(extra)
        return Mapping(span, lambda _: value, optional=True).over_keys(static(shape.keys))
    properties = {
        name: Property(name, field.span, static(field.shape), field.optional, field.doc)
        for name, field in shape.fields.items()
    }
    if isinstance(extra, Unknown):
        return ObjectType(span, properties, gap=extra)
    return ObjectType(span, properties, ((shapes.String(span), static(extra)),) if extra else ())
