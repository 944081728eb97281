"""The methods and properties of a Zod schema."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.evaluate import calls
from contractlint.evaluate import values as v
from contractlint.notations.builders import operations
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.common import custom_code, steps
from contractlint.notations.builders.conversions import default_of, probe_value, problem
from contractlint.notations.builders.meaning.views import refuses
from contractlint.notations.builders.messages import says_of
from contractlint.notations.builders.natives import (
    Action,
    Built,
    Call,
    Library,
    Method,
    SchemaValue,
    entries_value,
)
from contractlint.notations.builders.parsing import PARSERS, Parser
from contractlint.notations.builders.zod.checks import CHECKS, ISO_FORMATS, STRING_FORMATS
from contractlint.shapes import model as m
from contractlint.shapes.verdicts import Marker


def member(library: Library, schema: s.Schema, name: str, span: Span) -> Built:
    try:
        found = _property(library, schema, name, span)
    except InputError as error:
        return v.failed(error, span)
    if found is not None:
        return found
    if name in PARSERS:
        return Parser(span, PARSERS[name], schema)
    if name in METHODS:
        return library.function(partial(METHODS[name], schema), name, span)
    return schema if s.is_opaque(schema) else library.not_known(name, span)


def _property(library: Library, schema: s.Schema, name: str, span: Span) -> Built | None:
    match name, schema:
        case "shape", _:
            return entries_value(library, operations.fields_of(schema, span), span)
        case "description", _:
            return v.Scalar(span, schema.doc or v.UNDEFINED)
        case "options" | "values", s.Choice(members=members):
            return v.Sequence(span, tuple(probe_value(*each) for each in members.values()))
        case "enum" | "Enum" | "Values", s.Choice(members=members):
            entries = {
                key: v.RecordEntry(v.Scalar(at, key), v.Scalar(at, x)) for key, (x, at) in members.items()
            }
            return v.Record(span, entries)
        case "value", s.Choice(members=members) if members:
            return probe_value(*next(iter(members.values())))
        case ("options", s.Either(members=parts)) | ("items", s.TupleOf(items=parts)):
            return v.Sequence(span, tuple(map(library.value, parts)))
        case (
            ("element", s.ListOf(item=part))
            | ("keyType" | "keySchema", s.MapOf(key=part))
            | ("valueType" | "valueSchema" | "element", s.MapOf(value=part))
            | ("in", s.Piped(inner=part) | s.Transformed(inner=part))
            | ("out", s.Piped(second=part) | s.Preprocessed(inner=part))
        ):
            return part
        case "schema", s.Deferred():
            return s.forced(schema)
        case "_def" | "def", _:
            return v.Namespace(span, partial(_definition, library, schema))
    return None


def _definition(library: Library, schema: s.Schema, name: str, span: Span) -> v.Value:
    """The parts of `_def` that code takes to get at a wrapped schema."""
    if name in ("schema", "innerType"):
        return library.value(_inner_type(schema, Call(library, span, span, ())))
    is_shared = name in ("options", "values", "description") or (
        name == "shape" and schema.dialect.version.at_least(4)
    )
    found = _property(library, schema, name, span) if is_shared else None
    if found is None:
        raise Unreadable(f"{excerpt(span)} looks inside Zod", span)
    return library.value(found)


def _wrapping(kind: type[s.Wrapped]) -> Method:
    return lambda schema, _: s.wrap(kind, schema)


def _default(schema: s.Schema, call: Call) -> s.Schema:
    return replace(_prefault(schema, call), parsed=not call.dialect.version.at_least(4))


def _prefault(schema: s.Schema, call: Call) -> s.Defaulted:
    default = default_of(call.given(0) or v.Scalar(call.at, v.UNDEFINED))
    return s.wrap(s.Defaulted, schema, default=default)


def _pipe(schema: s.Schema, call: Call) -> s.Schema:
    second = call.schema(0)
    if isinstance(second, s.Transformed) and _is_any(second.inner):
        return replace(second, inner=schema, doc=schema.doc)
    return s.wrap(s.Piped, schema, second=second)


def _is_any(schema: s.Schema) -> bool:
    return isinstance(schema, s.Leaf) and isinstance(schema.shape, m.Anything) and not schema.checks


def _check(schema: s.Schema, call: Call) -> Built:
    for step in call.arguments:
        if isinstance(step, Action):
            schema = call.library.schema(call.library.value(step.apply(schema)))
        elif isinstance(step, SchemaValue) and s.is_opaque(step.schema):
            return step.schema
        elif isinstance(step, SchemaValue):
            schema = s.checked(schema, *step.schema.checks)
        else:
            schema = s.checked(schema, custom_code.custom(step, "payload", call.at))
    return schema


def cloned(schema: s.Schema, call: Call) -> s.Schema:
    if call.given(0) is not None:
        raise Unreadable("a clone with another definition is not understood", call.at)
    return schema


def _unwrap(schema: s.Schema, call: Call) -> s.Schema:
    if isinstance(schema, s.Wrapped):
        return schema.inner
    if isinstance(schema, s.ListOf):
        return schema.item
    if isinstance(schema, s.Deferred) or s.is_opaque(schema):
        return s.forced(schema)
    raise Unreadable("this schema wraps no other", call.at)


def _inner_type(schema: s.Schema, call: Call) -> s.Schema:
    """Zod 3 wraps a schema for each refinement."""
    if schema.checks and isinstance(schema.checks[-1], s.Custom) and schema.checks[-1].counted:
        return replace(schema, checks=schema.checks[:-1])
    return _unwrap(schema, call)


def _source_type(schema: s.Schema, _: Call) -> s.Schema:
    while isinstance(schema, s.Transformed | s.Preprocessed):
        schema = schema.inner
    kept = (check for check in schema.checks if not (isinstance(check, s.Custom) and check.counted))
    return replace(schema, checks=tuple(kept))


def _of_object(change: Callable[[s.Fields, Call], s.Schema]) -> Method:
    return lambda schema, call: change(operations.fields_of(schema, call.at), call)


def _extend(fields: s.Fields, call: Call) -> s.Schema:
    given = call.value(0)
    is_schema = isinstance(given, SchemaValue)
    more = operations.fields_of(call.schema(0), call.at) if is_schema else call.fields(0)
    return operations.extended(fields, replace(more, span=call.span))


def _merge(fields: s.Fields, call: Call) -> s.Schema:
    other = operations.fields_of(call.schema(0), call.at)
    merged = operations.extended(fields, replace(other, span=call.span))
    return operations.with_rest(replace(merged, checks=other.checks), other.rest, strict=other.strict)


def _strict(fields: s.Fields, call: Call) -> s.Schema:
    # In Zod 3 a catchall outranks strictness, and only Zod 3 takes a message here.
    is_zod_4 = call.dialect.version.at_least(4)
    if not is_zod_4 and fields.rest is not None and not _is_any(fields.rest):
        return fields
    says = None if is_zod_4 else says_of(call.given(0))
    return replace(operations.with_rest(fields, None, strict=True), says_of_keys=says)


def _catchall(fields: s.Fields, call: Call) -> s.Schema:
    rest = call.schema(0)
    is_never = isinstance(rest, s.Leaf) and isinstance(rest.shape, m.Union) and not rest.shape.members
    return operations.with_rest(fields, None if is_never else rest, strict=is_never)


def _mask(call: Call) -> list[str] | None:
    return None if call.given(0) is None else call.names(0)


def _required(fields: s.Fields, call: Call) -> s.Schema:
    change = partial(s.wrap, s.Present) if call.dialect.version.at_least(4) else operations.unwrap_optional
    return operations.changed(fields, _mask(call), change)


def _partial(schema: s.Schema, call: Call) -> s.Schema:
    if isinstance(schema, s.TupleOf):
        return replace(schema, items=tuple(map(operations.optional, schema.items)))
    return operations.changed(operations.fields_of(schema, call.at), _mask(call), operations.optional)


def _subset(keeps: bool) -> Method:
    def apply(schema: s.Schema, call: Call) -> s.Schema:
        if not isinstance(schema, s.Choice):
            if s.is_opaque(schema):
                return schema
            raise Unreadable("this needs an enum schema", call.at)
        names = call.names(0)
        members = {name: member for name, member in schema.members.items() if (name in names) == keeps}
        return steps.spoken(replace(schema, span=call.span, members=members), call, 1)

    return apply


def _rest(schema: s.Schema, call: Call) -> s.Schema:
    if not isinstance(schema, s.TupleOf):
        raise Unreadable("this needs a tuple schema", call.at)
    return replace(schema, rest=call.schema(0))


def _of_function(schema: s.Schema, call: Call) -> s.Schema:
    if isinstance(schema, s.Leaf) and isinstance(schema.shape, m.Foreign | m.Unknown):
        return schema
    raise problem(call.library.value(schema), "a function schema")


OBJECT_METHODS: dict[str, Method] = {
    **dict.fromkeys(("extend", "safeExtend", "augment"), _of_object(_extend)),
    **dict.fromkeys(("partial", "exactPartial"), _partial),
    "merge": _of_object(_merge),
    "pick": _of_object(lambda fields, call: operations.picked(fields, call.names(0))),
    "omit": _of_object(lambda fields, call: operations.omitted(fields, call.names(0))),
    "required": _of_object(_required),
    "keyof": _of_object(lambda fields, call: operations.key_choice(fields, call.span)),
    "catchall": _of_object(_catchall),
    "deepPartial": lambda schema, _: operations.deeply_partial(schema),
}
WRAPPERS: dict[str, Method] = {
    **dict.fromkeys(("optional", "exactOptional"), _wrapping(s.Optional)),
    **dict.fromkeys(("default", "_default"), _default),
    "nullable": _wrapping(s.Nullable),
    "nullish": lambda schema, _: s.wrap(s.Optional, s.wrap(s.Nullable, schema)),
    "nonoptional": lambda schema, call: steps.spoken(s.wrap(s.Present, schema), call, 0),
    "readonly": _wrapping(s.Wrapped),
    "catch": _wrapping(s.Caught),
    "prefault": _prefault,
    "pipe": _pipe,
    "array": lambda item, call: steps.spoken(
        s.ListOf(span=call.span, dialect=call.dialect, item=item), call, 0
    ),
}
METHODS: dict[str, Method] = {
    **CHECKS,
    **STRING_FORMATS,
    **ISO_FORMATS,
    **OBJECT_METHODS,
    **WRAPPERS,
    **dict.fromkeys(("check", "with"), _check),
    **dict.fromkeys(("openapi", "register"), steps.annotated),
    **dict.fromkeys(("unwrap", "removeDefault", "removeCatch"), _unwrap),
    **dict.fromkeys(("args", "returns", "input", "output"), _of_function),
    **dict.fromkeys(
        ("passthrough", "loose", "nonstrict"),
        _of_object(lambda fields, call: operations.with_rest(fields, call.leaf(m.Anything))),
    ),
    "strict": _of_object(_strict),
    "strip": _of_object(lambda fields, _: operations.with_rest(fields, None)),
    "setKey": _of_object(
        lambda fields, call: replace(
            fields, entries=fields.entries | {call.text(0): s.Entry(call.value(0).span, call.schema(1))}
        )
    ),
    "brand": lambda schema, call: schema if call.dialect.version.at_least(4) else s.wrap(s.Wrapped, schema),
    "clone": cloned,
    "isOptional": lambda schema, call: v.Scalar(call.span, not refuses(schema, Marker.ABSENT)),
    "isNullable": lambda schema, call: v.Scalar(call.span, not refuses(schema, None, "reads")),
    "transform": custom_code.mapped,
    "innerType": _inner_type,
    "sourceType": _source_type,
    "extract": _subset(keeps=True),
    "exclude": _subset(keeps=False),
    "rest": _rest,
    "or": lambda one, call: s.Either(span=call.span, dialect=call.dialect, members=(one, call.schema(0))),
    "and": lambda one, call: operations.intersection((one, call.schema(0)), call.span, call.dialect),
    "promise": lambda _, call: call.leaf(partial(steps.foreign_shape, "Promise")),
    "apply": lambda schema, call: calls.invoke(
        call.value(0), call.library.value(schema), *call.arguments[1:]
    ),
}
