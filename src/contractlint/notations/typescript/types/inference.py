"""The static types of a Zod, Valibot or TypeBox schema: its shapes less limits, defaults and code."""

from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.languages.syntax import children
from contractlint.languages.typescript.modules import module
from contractlint.notations.builders import schemas
from contractlint.notations.builders.meaning.absence import may_come_out_absent
from contractlint.notations.builders.meaning.views import Side, refuses, view
from contractlint.notations.typescript.types.algebra import intersection_of, union_of
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.mapping import Mapping
from contractlint.notations.typescript.types.model import (
    Deferred,
    Members,
    Property,
    Undefined,
    head,
    members_of,
    quoted,
    settled,
)
from contractlint.notations.typescript.types.program import Programs
from contractlint.notations.typescript.types.wire import wire_shape
from contractlint.project.checkout import Project
from contractlint.shapes import model as shapes
from contractlint.shapes.model import Shape, Unknown
from contractlint.shapes.verdicts import Marker

_MAPPINGS = ("transform", "transformAsync", "Decode")
"""The calls whose function takes the value and gives the next one."""


def inferred_type(context: Context, schema: schemas.Schema, side: Side) -> Shape:
    def build() -> Shape:
        is_output = side == "output"
        may_be_absent = may_come_out_absent(schema) if is_output else not refuses(schema, Marker.ABSENT)
        absent = [Undefined(schema.span)] * may_be_absent
        return union_of(schema.span, [_static(context, view(schema, side)), *absent])

    return context.remember((schema, side), lambda: Deferred(schema.span, build))


def transform_result(project: Project, at: Span, inner: schemas.Schema) -> schemas.Typed:
    """`at` is the name of the call that takes the function."""

    def result(context: Context, call: Node) -> Shape | None:
        arguments = children(call.child_by_field_name("arguments"))
        given = inferred_type(context, inner, "output")
        is_mapping = at.text in _MAPPINGS and len(arguments) == 1
        return context.result_of(arguments[0], [given]) if is_mapping else None

    return _typed(
        project, at, result, "what this transform gives is not known; pipe it into a schema to say so"
    )


def type_argument(project: Project, at: Span) -> schemas.Typed:
    def first(context: Context, call: Node) -> Shape | None:
        return next(map(context.type, children(call.child_by_field_name("type_arguments"))), None)

    return _typed(project, at, first, "the type that this is given is not known")


def _typed(
    project: Project, at: Span, find: Callable[[Context, Node], Shape | None], why: str
) -> schemas.Typed:
    def build() -> Shape:
        scope = module(project, at.source.path)
        offset = len(at.source.text[: at.start].encode())
        statement = scope.file.outline.first_named_child_for_byte(offset)
        call = statement and scope.file.filled(statement).descendant_for_byte_range(offset, offset + 1)
        while call is not None and call.type != "call_expression":
            call = call.parent
        context = Context(scope, project.service(Programs).of(scope))
        found = head(Deferred(at, lambda: (call and find(context, call)) or Unknown(at, why)))
        return Unknown(at, why) if isinstance(found, Unknown) else found

    def is_known() -> bool:
        top = settled(type_)
        return not _is_vague(top) and not any(map(_has_vague_field, members_of(top)))

    def may_be_undefined() -> bool:
        return _is_vague(settled(type_)) or any(isinstance(member, Undefined) for member in members_of(type_))

    type_ = Deferred(at, build)
    return schemas.Typed(
        at, lambda: wire_shape(type_), type=type_, is_known=is_known, may_be_undefined=may_be_undefined
    )


def _is_vague(type_: Shape) -> bool:
    return isinstance(type_, Deferred) or any(
        isinstance(m, Unknown | shapes.Anything) for m in members_of(type_)
    )


def _has_vague_field(type_: Shape) -> bool:
    if not isinstance(type_, Members):
        return False
    tops = (settled(member.type) for member in type_.properties.values())
    cases = (case for top in tops if not isinstance(top, Deferred) for case in members_of(top))
    return type_.gap is not None or any(isinstance(case, Unknown) for case in cases)


def _static(context: Context, shape: Shape) -> Shape:
    if type(shape) in (shapes.Const, shapes.Boolean, shapes.Foreign):
        return shape
    return context.remember(shape, lambda: Deferred(shape.span, lambda: _strip(context, shape)))


def _strip(context: Context, shape: Shape) -> Shape:
    span, static = shape.span, partial(_static, context)
    match shape:
        case schemas.Typed():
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
        return Members(span, properties, gap=extra)
    return Members(span, properties, ((shapes.String(span), static(extra)),) if extra else ())
