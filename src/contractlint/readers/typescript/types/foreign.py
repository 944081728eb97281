"""Types that come from outside the type syntax: evaluated values, schemas and third-party packages."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from contractlint.errors import Unreadable
from contractlint.readers.syntax import children
from contractlint.readers.typescript.modules import Declared, External, Scope
from contractlint.readers.typescript.types.algebra import PRIMITIVES, intersection_of, union_of
from contractlint.readers.typescript.types.mapping import Mapping
from contractlint.readers.typescript.types.model import (
    Builtin,
    Deferred,
    Members,
    Property,
    SchemaType,
    Undefined,
    as_error,
    head,
    known,
    members_of,
    quoted,
)
from contractlint.shapes import model as shapes
from contractlint.shapes.model import Const, Shape, String, Unknown, remembered
from contractlint.shapes.verdicts import Marker
from contractlint.source import Span

if TYPE_CHECKING:
    from contractlint.readers.code.values import Value

_ANY_SCHEMA = frozenset(("ZodType", "ZodSchema", "Schema", "ZodMiniType", "$ZodType"))
_LIVE_OBJECTS = {
    "react": r"React(Node|Element|Portal)|FC|\w*Component(Type|Class)?|\w*Ref(Object)?"
    r"|Dispatch|\w+Event(Handler)?",
    "rxjs": r"Observable|Observer|\w*Subject|Subscri(ption|ber)|OperatorFunction",
    "express": r"Request|Response|NextFunction|RequestHandler|Router|Express",
    "lit": r"LitElement|TemplateResult",
    "node:buffer": r"Buffer|Blob",
    "node:events": r"EventEmitter|default",
    "node:stream": r"Readable|Writable|Duplex|Transform|PassThrough",
    "node:http": r"Server|IncomingMessage|ServerResponse|Agent",
}
"""Types of well-known packages that are certainly not JSON."""
_BRANDS = frozenset(("BRAND", "$brand", "Brand"))


def third_party_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape:
    name = found.names[-1] if found.names else found.specifier
    if len(arguments) == 1 and (side := _inferring_side(found)):
        schemas = members_of(known(arguments[0]))
        sides = [s.output if side == "output" else s.input for s in schemas if isinstance(s, SchemaType)]
        if len(sides) != len(schemas):
            raise Unreadable(f"{quoted(arguments[0].span)} is not a schema that can be read", span)
        return union_of(span, sides)
    if "zod" in found.package and name in _ANY_SCHEMA and arguments:
        # Zod 3 has its definition between the output and the input.
        given = len(arguments) > 1 and not isinstance(head(arguments[-1]), Unknown)
        return SchemaType(span, "schema", input=arguments[-1 if given else 0], output=arguments[0])
    if found.package in _LIVE_OBJECTS and re.fullmatch(_LIVE_OBJECTS[found.package], name):
        return Builtin(span, name, arguments=tuple(arguments))
    if name in _BRANDS and found.package in ("zod", "valibot"):
        return Members(span)
    return Unknown(span, f"`{name}` comes from the package {found.package}, which is not read")


def evaluated(scope: Scope, expression: Node) -> Shape:
    """The type of a computed value. Only a schema's and a scalar's follow from the value."""
    from contractlint.readers.typescript.constants import evaluate

    return _computed(evaluate(scope, expression), scope.file.span(expression))


def declared_value(declared: Declared) -> Shape:
    return _computed(_value_of(declared), declared.span)


def returned_schema(scope: Scope, function: Node) -> Shape:
    """The result of a function that does not declare one. It is known only if it builds a schema."""
    from contractlint.readers.code import calls, values
    from contractlint.readers.typescript.constants import evaluate

    span = scope.file.span(function)
    parameters = function.child_by_field_name("parameters")
    places = [scope.file.span(p) for p in children(parameters)] if parameters else [span]
    arguments = (values.Unknown(place, f"the argument {quoted(place)} is not known") for place in places)
    result = _exact(calls.invoke(evaluate(scope, function), *arguments))
    return (
        result
        if isinstance(result, SchemaType)
        else Unknown(span, "this function does not declare its result")
    )


def enum_members(declared: Declared) -> Members:
    cases = head(_exact(_value_of(declared)))
    if isinstance(cases, Members) and cases.gap is None:
        return cases
    gap = cases.gap if isinstance(cases, Members) else cases
    raise (
        as_error(gap)
        if isinstance(gap, Unknown)
        else Unreadable("this enum is not understood", declared.span)
    )


def _inferring_side(found: External) -> str | None:
    from contractlint.readers.builders.inference import inferring_side

    return inferring_side(found.package, found.names)


def _value_of(declared: Declared) -> "Value":
    from contractlint.readers.typescript.constants import value_of

    return value_of(declared.scope.project, declared, declared.span)


def _computed(value: "Value", span: Span) -> Shape:
    type_ = _exact(value)
    if isinstance(type_, Const) and type_.value is not None:
        return PRIMITIVES[type(type_.value)](span)
    if isinstance(type_, SchemaType | Unknown):
        return type_
    return Unknown(span, f"the type of {quoted(span)} is not known: it is computed")


def _exact(value: "Value") -> Shape:
    """The type that a value would have if it were written out with `as const`."""
    from contractlint.readers.code import values

    span = value.span
    if isinstance(value, values.Native):
        if schema := _schema_type(value):
            return schema
        value = value.spread() or value
    match value:
        case values.Scalar(value=scalar) if scalar is not values.UNDEFINED:
            return Const(span, scalar)
        case values.Sequence(items=items, gap=None):
            return shapes.Tuple(span, tuple(map(_exact, items)), len(items))
        case values.Record(entries=entries, gap=gap):
            properties = {
                str(name): Property(str(name), entry.key.span, _exact(entry.value))
                for name, entry in entries.items()
            }
            return Members(span, properties, gap=Unknown(gap.span, gap.reason, gap.code) if gap else None)
        case values.Unknown(reason=reason, code=code):
            return Unknown(span, reason, code)
    return Unknown(span, f"the type of {quoted(span)} is not known")


def _schema_type(value: "Value") -> SchemaType | None:
    from contractlint.readers.builders.absence import may_come_out_absent
    from contractlint.readers.builders.inference import inferred
    from contractlint.readers.builders.natives import SchemaValue
    from contractlint.readers.builders.views import Side, refuses
    from contractlint.readers.code.calls import member

    if not isinstance(value, SchemaValue):
        return None
    span, schema = value.span, value.schema

    def side(name: Side) -> Shape:
        may_be_absent = (
            may_come_out_absent(schema) if name == "output" else not refuses(schema, Marker.ABSENT)
        )
        return union_of(span, [_static(inferred(value, name)), *[Undefined(span)] * may_be_absent])

    return SchemaType(
        span,
        "schema",
        input=Deferred(span, lambda: side("writes")),
        output=Deferred(span, lambda: side("output")),
        member=lambda name: _exact(member(value, name, span)),
    )


def _static(shape: Shape) -> Shape:
    """The type that a schema's shape gives: without limits, defaults and custom code."""
    if type(shape) in (Const, shapes.Boolean, shapes.Foreign, Unknown):
        return shape
    return remembered(shape, "static", lambda: Deferred(shape.span, lambda: _strip(shape)))


def _strip(shape: Shape) -> Shape:
    span = shape.span
    match shape:
        case shapes.Lazy():
            return _static(shape.force())
        case shapes.Wrapper(base=base):
            return _static(base)
        case shapes.Union(members=members):
            return union_of(span, map(_static, members))
        case shapes.Intersection(members=members):
            return intersection_of(span, map(_static, members))
        case String() | shapes.Number() | shapes.Anything():
            return type(shape)(span)
        case shapes.Array(items=items):
            return shapes.Array(span, _static(items))
        case shapes.Tuple(items=items, required=required, rest=rest):
            return shapes.Tuple(span, tuple(map(_static, items)), required, rest and _static(rest))
        case shapes.Object(fields=fields, extra=extra, keys=keys):
            if extra and keys and not fields:
                value = _static(extra)
                return Mapping(span, lambda _: value, optional=True).over_keys(_static(keys))
            properties = {
                name: Property(name, field.span, _static(field.shape), field.optional, field.doc)
                for name, field in fields.items()
            }
            if isinstance(extra, Unknown):
                return Members(span, properties, gap=extra)
            return Members(span, properties, ((String(span), _static(extra)),) if extra else ())
    return Unknown(span, f"the type that {quoted(span)} gives is not known")
