"""The schemas and methods of Valibot."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.evaluate import values
from contractlint.notations.builders import operations, schemas
from contractlint.notations.builders.common import steps
from contractlint.notations.builders.common.steps import with_error_text
from contractlint.notations.builders.conversions import default_of, error_for, probe_value
from contractlint.notations.builders.messages import error_text_of
from contractlint.notations.builders.natives import (
    Action,
    Built,
    Call,
    Function,
    Library,
    Method,
    entries_value,
)
from contractlint.notations.builders.valibot.actions import ACTIONS
from contractlint.shapes import model as shapes


def member(library: Library, schema: schemas.Schema, name: str, span: Span) -> Built:
    match name, schema:
        case "entries", _:
            try:
                return entries_value(library, operations.fields_of(schema, span), span)
            except InputError as error:
                return values.failed(error, span)
        case "options", schemas.Choice(members=members):
            return values.Sequence(span, tuple(probe_value(*listed) for listed in members.values()))
        case "literal", schemas.Choice(members=members) if members:
            return probe_value(*next(iter(members.values())))
        case ("options", schemas.UnionOf(members=parts) | schemas.IntersectionOf(members=parts)) | (
            "items",
            schemas.TupleOf(items=parts),
        ):
            return values.Sequence(span, tuple(map(library.value, parts)))
        case (
            ("item", schemas.ListOf(item=part))
            | ("key", schemas.MapOf(key=part))
            | ("value", schemas.MapOf(value=part))
        ):
            return part
        case "wrapped", schemas.Wrapped():
            return _unwrap(schema)
    return schema if schemas.is_opaque(schema) else library.not_known(name, span)


def _unwrap(schema: schemas.Schema) -> schemas.Schema:
    if not isinstance(schema, schemas.Wrapped):
        return schema
    # `nullish` is one wrapper in Valibot and two here, both made by one call.
    is_nullish = isinstance(schema.inner, schemas.Nullable) and schema.inner.span == schema.span
    return schema.inner.inner if is_nullish and isinstance(schema.inner, schemas.Wrapped) else schema.inner


def _optional(schema: schemas.Schema, call: Call) -> schemas.Schema:
    default = call.given(0)
    if default is None:
        return schemas.wrap(schemas.Optional, schema, span=call.span)
    return schemas.wrap(schemas.Defaulted, schema, span=call.span, default=default_of(default))


def _nullable(schema: schemas.Schema, call: Call) -> schemas.Schema:
    default = call.given(0)
    replaces = default is not None and not (isinstance(default, values.Scalar) and default.value is None)
    replacement = default_of(call.value(0)) if replaces else None
    return schemas.wrap(schemas.Nullable, schema, span=call.span, replacement=replacement)


def _wrapping(*kinds: type[schemas.Wrapped]) -> Method:
    def apply(schema: schemas.Schema, call: Call) -> schemas.Schema:
        for kind in kinds:
            schema = schemas.wrap(kind, schema, span=call.span)
        return schema

    return apply


def _pipe(call: Call) -> schemas.Schema:
    library, schema = call.library, call.schema(0)
    for step in call.arguments[1:]:
        if isinstance(step, Action):
            schema = library.schema(library.value(step.apply(schema)))
        elif schemas.is_opaque(second := library.schema(step)):
            schema = second
        else:
            schema = schemas.wrap(schemas.Piped, schema, second=second)
    return schema


def _object(
    call: Call, rest: schemas.Schema | None = None, *, strict: bool = False, message_at: int = 1
) -> schemas.Schema:
    return with_error_text(operations.with_rest(call.fields(0), rest, strict=strict), call, message_at)


def _tuple(call: Call, rest: schemas.Schema | None = None, *, drops_rest: bool = False) -> schemas.Schema:
    items = call.schema_list(0)
    return schemas.TupleOf(
        span=call.span, dialect=call.dialect, items=items, rest=rest, drops_rest=drops_rest
    )


def _variant(call: Call) -> schemas.Schema:
    members = operations.tagged(call.text(0), call.schema_list(1), error_text_of(call.given(2)))
    return with_error_text(
        schemas.UnionOf(span=call.span, dialect=call.dialect, members=members, tag=call.text(0)), call, 2
    )


def _of_object(change: Callable[[schemas.Fields, Call], schemas.Schema]) -> Function:
    return lambda call: change(operations.fields_of(call.schema(0), call.at), call.shifted())


def _keys(call: Call) -> list[str] | None:
    return call.names(0) if isinstance(call.given(0), values.Sequence | values.Unknown) else None


def _entries_from_list(call: Call) -> Built:
    entries = {
        name: schemas.FieldSchema(at, call.schema(1)) for name, (_, at) in call.choice(0).members.items()
    }
    return entries_value(
        call.library, schemas.Fields(span=call.span, dialect=call.dialect, entries=entries), call.span
    )


def _entries_from_objects(call: Call) -> Built:
    merged = schemas.Fields(span=call.span, dialect=call.dialect, entries={})
    for schema in call.schema_list(0):
        merged = operations.extended(merged, operations.fields_of(schema, call.at))
    return entries_value(call.library, merged, call.span)


def _lazy(call: Call) -> schemas.Schema:
    getter = call.value(0)
    if isinstance(getter, values.Closure) and getter.function.parameters:
        raise Unreadable("a schema that is chosen by its input is not understood", call.at)
    return call.library.deferred(getter)


def _forward(call: Call) -> values.Value:
    if not isinstance(call.value(0), Action):
        raise error_for(call.value(0), "an action")
    return call.value(0)


def _message(schema: schemas.Schema, call: Call) -> schemas.Schema:
    error_text = error_text_of(call.given(0))
    checks = tuple(replace(check, error_text=check.error_text or error_text) for check in schema.checks)
    return replace(schema, error_text=schema.error_text or error_text, checks=checks)


_METHODS: dict[str, Method] = {
    **dict.fromkeys(("optional", "exactOptional"), _optional),
    **dict.fromkeys(("config", "cache"), steps.same),
    "nullable": _nullable,
    "nullish": lambda schema, call: _optional(_nullable(schema, call), call),
    "undefinedable": lambda schema, call: schemas.wrap(schemas.Wrapped, _optional(schema, call)),
    "nonOptional": _wrapping(schemas.Present),
    "nonNullable": _wrapping(schemas.NotNull),
    "nonNullish": _wrapping(schemas.NotNull, schemas.Present),
    "fallback": _wrapping(schemas.WithFallback),
    "unwrap": lambda schema, _: _unwrap(schema),
    "message": _message,
    "array": lambda item, call: with_error_text(
        schemas.ListOf(span=call.span, dialect=call.dialect, item=item), call, 0
    ),
    "record": lambda key, call: with_error_text(
        schemas.MapOf(span=call.span, dialect=call.dialect, key=key, value=call.schema(0)), call, 1
    ),
}
_FUNCTIONS: dict[str, Function] = {
    **{name: steps.action(step) for name, step in ACTIONS.items()},
    **{name: steps.on_first_argument(method) for name, method in _METHODS.items()},
    **{name: steps.foreign(name) for name in ("bigint", "symbol", "function")},
    **{name: steps.foreign(name.title()) for name in ("date", "map", "set", "promise", "file", "blob")},
    **dict.fromkeys(("any", "unknown"), steps.anything),
    **dict.fromkeys(("undefined", "void"), steps.undefined),
    **dict.fromkeys(("literal", "picklist", "enum"), lambda call: with_error_text(call.choice(0), call, 1)),
    "string": steps.leaf(shapes.String),
    "number": steps.leaf(shapes.Number),
    "boolean": steps.leaf(shapes.Boolean),
    "null": steps.null,
    "never": steps.never,
    "nan": steps.foreign("NaN"),
    "instance": steps.instance,
    "custom": lambda call: ACTIONS["check"](steps.with_type_argument(call), call),
    "object": _object,
    "strictObject": partial(_object, strict=True),
    "looseObject": lambda call: _object(call, call.leaf(shapes.Anything)),
    "objectWithRest": lambda call: _object(call, call.schema(1), message_at=2),
    "tuple": partial(_tuple, drops_rest=True),
    "strictTuple": _tuple,
    "looseTuple": lambda call: _tuple(call, call.leaf(shapes.Anything)),
    "tupleWithRest": lambda call: _tuple(call, call.schema(1)),
    "union": lambda call: with_error_text(
        schemas.UnionOf(span=call.span, dialect=call.dialect, members=call.schema_list(0)), call, 1
    ),
    "variant": _variant,
    "intersect": lambda call: operations.intersection(call.schema_list(0), call.span, call.dialect),
    "lazy": _lazy,
    "pipe": _pipe,
    "forward": _forward,
    "pick": _of_object(lambda fields, call: operations.picked(fields, call.names(0))),
    "omit": _of_object(lambda fields, call: operations.omitted(fields, call.names(0))),
    "partial": _of_object(lambda fields, call: operations.changed(fields, _keys(call), operations.optional)),
    "required": _of_object(
        lambda fields, call: operations.changed(fields, _keys(call), partial(schemas.wrap, schemas.Present))
    ),
    "keyof": _of_object(lambda fields, call: operations.key_choice(fields, call.span)),
    "entriesFromList": _entries_from_list,
    "entriesFromObjects": _entries_from_objects,
}
# Each has a twin that awaits, and those named like a keyword have one that can be imported by name.
FUNCTIONS = {
    name + ending: function for name, function in _FUNCTIONS.items() for ending in ("", "Async", "_")
}
