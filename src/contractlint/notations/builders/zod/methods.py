"""The methods and properties of a Zod schema."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.evaluate import calls, values
from contractlint.notations.builders import operations, schemas
from contractlint.notations.builders.common import custom_code, steps
from contractlint.notations.builders.conversions import default_of, error_for, probe_value
from contractlint.notations.builders.meaning.views import refuses
from contractlint.notations.builders.messages import error_text_of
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
from contractlint.shapes import model as shapes
from contractlint.shapes.verdicts import Marker


def member(library: Library, schema: schemas.Schema, name: str, span: Span) -> Built:
    try:
        found = _property(library, schema, name, span)
    except InputError as error:
        return values.failed(error, span)
    if found is not None:
        return found
    if name in PARSERS:
        return Parser(span, PARSERS[name], schema)
    if name in METHODS:
        return library.function(partial(METHODS[name], schema), name, span)
    return schema if schemas.is_opaque(schema) else library.not_known(name, span)


def _property(library: Library, schema: schemas.Schema, name: str, span: Span) -> Built | None:
    match name, schema:
        case "shape", _:
            return entries_value(library, operations.fields_of(schema, span), span)
        case "description", _:
            return values.Scalar(span, schema.doc or values.UNDEFINED)
        case "options" | "values", schemas.Choice(members=members):
            return values.Sequence(span, tuple(probe_value(*listed) for listed in members.values()))
        case "enum" | "Enum" | "Values", schemas.Choice(members=members):
            entries = {
                key: values.RecordEntry(values.Scalar(at, key), values.Scalar(at, option))
                for key, (option, at) in members.items()
            }
            return values.Record(span, entries)
        case "value", schemas.Choice(members=members) if members:
            return probe_value(*next(iter(members.values())))
        case ("options", schemas.UnionOf(members=parts)) | ("items", schemas.TupleOf(items=parts)):
            return values.Sequence(span, tuple(map(library.value, parts)))
        case (
            ("element", schemas.ListOf(item=part))
            | ("keyType" | "keySchema", schemas.MapOf(key=part))
            | ("valueType" | "valueSchema" | "element", schemas.MapOf(value=part))
            | ("in", schemas.Piped(inner=part) | schemas.Transformed(inner=part))
            | ("out", schemas.Piped(second=part) | schemas.Preprocessed(inner=part))
        ):
            return part
        case "schema", schemas.Deferred():
            return schemas.forced(schema)
        case "_def" | "def", _:
            return values.Namespace(span, partial(_definition, library, schema))
    return None


def _definition(library: Library, schema: schemas.Schema, name: str, span: Span) -> values.Value:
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


def _wrapping(kind: type[schemas.Wrapped]) -> Method:
    return lambda schema, _: schemas.wrap(kind, schema)


def _default(schema: schemas.Schema, call: Call) -> schemas.Schema:
    return replace(_prefault(schema, call), parsed=not call.dialect.version.at_least(4))


def _prefault(schema: schemas.Schema, call: Call) -> schemas.Defaulted:
    default = default_of(call.given(0) or values.Scalar(call.at, values.UNDEFINED))
    return schemas.wrap(schemas.Defaulted, schema, default=default)


def _pipe(schema: schemas.Schema, call: Call) -> schemas.Schema:
    second = call.schema(0)
    if isinstance(second, schemas.Transformed) and _is_any(second.inner):
        return replace(second, inner=schema, doc=schema.doc)
    return schemas.wrap(schemas.Piped, schema, second=second)


def _is_any(schema: schemas.Schema) -> bool:
    return (
        isinstance(schema, schemas.Leaf) and isinstance(schema.shape, shapes.Anything) and not schema.checks
    )


def _check(schema: schemas.Schema, call: Call) -> Built:
    for step in call.arguments:
        if isinstance(step, Action):
            schema = call.library.schema(call.library.value(step.apply(schema)))
        elif isinstance(step, SchemaValue) and schemas.is_opaque(step.schema):
            return step.schema
        elif isinstance(step, SchemaValue):
            schema = schemas.checked(schema, *step.schema.checks)
        else:
            schema = schemas.checked(schema, custom_code.custom(step, "payload", call.at))
    return schema


def cloned(schema: schemas.Schema, call: Call) -> schemas.Schema:
    if call.given(0) is not None:
        raise Unreadable("a clone with another definition is not understood", call.at)
    return schema


def _unwrap(schema: schemas.Schema, call: Call) -> schemas.Schema:
    if isinstance(schema, schemas.Wrapped):
        return schema.inner
    if isinstance(schema, schemas.ListOf):
        return schema.item
    if isinstance(schema, schemas.Deferred) or schemas.is_opaque(schema):
        return schemas.forced(schema)
    raise Unreadable("this schema wraps no other", call.at)


def _inner_type(schema: schemas.Schema, call: Call) -> schemas.Schema:
    """Zod 3 wraps a schema for each refinement."""
    if schema.checks and isinstance(schema.checks[-1], schemas.Custom) and schema.checks[-1].counted:
        return replace(schema, checks=schema.checks[:-1])
    return _unwrap(schema, call)


def _source_type(schema: schemas.Schema, _: Call) -> schemas.Schema:
    while isinstance(schema, schemas.Transformed | schemas.Preprocessed):
        schema = schema.inner
    kept = (check for check in schema.checks if not (isinstance(check, schemas.Custom) and check.counted))
    return replace(schema, checks=tuple(kept))


def _of_object(change: Callable[[schemas.Fields, Call], schemas.Schema]) -> Method:
    return lambda schema, call: change(operations.fields_of(schema, call.at), call)


def _extend(fields: schemas.Fields, call: Call) -> schemas.Schema:
    given = call.value(0)
    is_schema = isinstance(given, SchemaValue)
    more = operations.fields_of(call.schema(0), call.at) if is_schema else call.fields(0)
    return operations.extended(fields, replace(more, span=call.span))


def _merge(fields: schemas.Fields, call: Call) -> schemas.Schema:
    other = operations.fields_of(call.schema(0), call.at)
    merged = operations.extended(fields, replace(other, span=call.span))
    return operations.with_rest(replace(merged, checks=other.checks), other.rest, strict=other.strict)


def _strict(fields: schemas.Fields, call: Call) -> schemas.Schema:
    # In Zod 3 a catchall outranks strictness, and only Zod 3 takes a message here.
    is_zod_4 = call.dialect.version.at_least(4)
    if not is_zod_4 and fields.rest is not None and not _is_any(fields.rest):
        return fields
    error_text = None if is_zod_4 else error_text_of(call.given(0))
    return replace(operations.with_rest(fields, None, strict=True), error_text_for_keys=error_text)


def _catchall(fields: schemas.Fields, call: Call) -> schemas.Schema:
    rest = call.schema(0)
    is_never = (
        isinstance(rest, schemas.Leaf) and isinstance(rest.shape, shapes.Union) and not rest.shape.members
    )
    return operations.with_rest(fields, None if is_never else rest, strict=is_never)


def _mask(call: Call) -> list[str] | None:
    return None if call.given(0) is None else call.names(0)


def _required(fields: schemas.Fields, call: Call) -> schemas.Schema:
    change = (
        partial(schemas.wrap, schemas.Present)
        if call.dialect.version.at_least(4)
        else operations.unwrap_optional
    )
    return operations.changed(fields, _mask(call), change)


def _partial(schema: schemas.Schema, call: Call) -> schemas.Schema:
    if isinstance(schema, schemas.TupleOf):
        return replace(schema, items=tuple(map(operations.optional, schema.items)))
    return operations.changed(operations.fields_of(schema, call.at), _mask(call), operations.optional)


def _subset(keeps: bool) -> Method:
    def apply(schema: schemas.Schema, call: Call) -> schemas.Schema:
        if not isinstance(schema, schemas.Choice):
            if schemas.is_opaque(schema):
                return schema
            raise Unreadable("this needs an enum schema", call.at)
        names = call.names(0)
        members = {name: member for name, member in schema.members.items() if (name in names) == keeps}
        return steps.with_error_text(replace(schema, span=call.span, members=members), call, 1)

    return apply


def _rest(schema: schemas.Schema, call: Call) -> schemas.Schema:
    if not isinstance(schema, schemas.TupleOf):
        raise Unreadable("this needs a tuple schema", call.at)
    return replace(schema, rest=call.schema(0))


def _of_function(schema: schemas.Schema, call: Call) -> schemas.Schema:
    if isinstance(schema, schemas.Leaf) and isinstance(schema.shape, shapes.Foreign | shapes.Unknown):
        return schema
    raise error_for(call.library.value(schema), "a function schema")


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
    **dict.fromkeys(("optional", "exactOptional"), _wrapping(schemas.Optional)),
    **dict.fromkeys(("default", "_default"), _default),
    "nullable": _wrapping(schemas.Nullable),
    "nullish": lambda schema, _: schemas.wrap(schemas.Optional, schemas.wrap(schemas.Nullable, schema)),
    "nonoptional": lambda schema, call: steps.with_error_text(schemas.wrap(schemas.Present, schema), call, 0),
    "readonly": _wrapping(schemas.Wrapped),
    "catch": _wrapping(schemas.WithFallback),
    "prefault": _prefault,
    "pipe": _pipe,
    "array": lambda item, call: steps.with_error_text(
        schemas.ListOf(span=call.span, dialect=call.dialect, item=item), call, 0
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
        _of_object(lambda fields, call: operations.with_rest(fields, call.leaf(shapes.Anything))),
    ),
    "strict": _of_object(_strict),
    "strip": _of_object(lambda fields, _: operations.with_rest(fields, None)),
    "setKey": _of_object(
        lambda fields, call: replace(
            fields,
            entries=fields.entries | {call.text(0): schemas.FieldSchema(call.value(0).span, call.schema(1))},
        )
    ),
    "brand": lambda schema, call: (
        schema if call.dialect.version.at_least(4) else schemas.wrap(schemas.Wrapped, schema)
    ),
    "clone": cloned,
    "isOptional": lambda schema, call: values.Scalar(call.span, not refuses(schema, Marker.ABSENT)),
    "isNullable": lambda schema, call: values.Scalar(call.span, not refuses(schema, None, "reads")),
    "transform": custom_code.mapped,
    "innerType": _inner_type,
    "sourceType": _source_type,
    "extract": _subset(keeps=True),
    "exclude": _subset(keeps=False),
    "rest": _rest,
    "or": lambda one, call: schemas.UnionOf(
        span=call.span, dialect=call.dialect, members=(one, call.schema(0))
    ),
    "and": lambda one, call: operations.intersection((one, call.schema(0)), call.span, call.dialect),
    "promise": lambda _, call: call.leaf(partial(steps.foreign_shape, "Promise")),
    "apply": lambda schema, call: calls.invoke(
        call.value(0), call.library.value(schema), *call.arguments[1:]
    ),
}
