"""The schemas and methods of Valibot."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.evaluate import values as v
from contractlint.notations.builders import operations
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.common import steps
from contractlint.notations.builders.common.steps import spoken
from contractlint.notations.builders.conversions import default_of, probe_value, problem
from contractlint.notations.builders.messages import says_of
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
from contractlint.shapes import model as m


def member(library: Library, schema: s.Schema, name: str, span: Span) -> Built:
    match name, schema:
        case "entries", _:
            try:
                return entries_value(library, operations.fields_of(schema, span), span)
            except InputError as error:
                return v.failed(error, span)
        case "options", s.Choice(members=members):
            return v.Sequence(span, tuple(probe_value(*each) for each in members.values()))
        case "literal", s.Choice(members=members) if members:
            return probe_value(*next(iter(members.values())))
        case ("options", s.Either(members=parts) | s.Both(members=parts)) | ("items", s.TupleOf(items=parts)):
            return v.Sequence(span, tuple(map(library.value, parts)))
        case ("item", s.ListOf(item=part)) | ("key", s.MapOf(key=part)) | ("value", s.MapOf(value=part)):
            return part
        case "wrapped", s.Wrapped():
            return _unwrap(schema)
    return schema if s.is_opaque(schema) else library.not_known(name, span)


def _unwrap(schema: s.Schema) -> s.Schema:
    if not isinstance(schema, s.Wrapped):
        return schema
    # `nullish` is one wrapper in Valibot and two here, both made by one call.
    is_nullish = isinstance(schema.inner, s.Nullable) and schema.inner.span == schema.span
    return schema.inner.inner if is_nullish and isinstance(schema.inner, s.Wrapped) else schema.inner


def _optional(schema: s.Schema, call: Call) -> s.Schema:
    default = call.given(0)
    if default is None:
        return s.wrap(s.Optional, schema, span=call.span)
    return s.wrap(s.Defaulted, schema, span=call.span, default=default_of(default))


def _nullable(schema: s.Schema, call: Call) -> s.Schema:
    default = call.given(0)
    replaces = default is not None and not (isinstance(default, v.Scalar) and default.value is None)
    replacement = default_of(call.value(0)) if replaces else None
    return s.wrap(s.Nullable, schema, span=call.span, replacement=replacement)


def _wrapping(*kinds: type[s.Wrapped]) -> Method:
    def apply(schema: s.Schema, call: Call) -> s.Schema:
        for kind in kinds:
            schema = s.wrap(kind, schema, span=call.span)
        return schema

    return apply


def _pipe(call: Call) -> s.Schema:
    library, schema = call.library, call.schema(0)
    for step in call.arguments[1:]:
        if isinstance(step, Action):
            schema = library.schema(library.value(step.apply(schema)))
        elif s.is_opaque(second := library.schema(step)):
            schema = second
        else:
            schema = s.wrap(s.Piped, schema, second=second)
    return schema


def _object(
    call: Call, rest: s.Schema | None = None, *, strict: bool = False, message_at: int = 1
) -> s.Schema:
    return spoken(operations.with_rest(call.fields(0), rest, strict=strict), call, message_at)


def _tuple(call: Call, rest: s.Schema | None = None, *, drops_rest: bool = False) -> s.Schema:
    items = call.schemas(0)
    return s.TupleOf(span=call.span, dialect=call.dialect, items=items, rest=rest, drops_rest=drops_rest)


def _variant(call: Call) -> s.Schema:
    members = operations.tagged(call.text(0), call.schemas(1), says_of(call.given(2)))
    return spoken(s.Either(span=call.span, dialect=call.dialect, members=members, tag=call.text(0)), call, 2)


def _of_object(change: Callable[[s.Fields, Call], s.Schema]) -> Function:
    return lambda call: change(operations.fields_of(call.schema(0), call.at), call.shifted())


def _keys(call: Call) -> list[str] | None:
    return call.names(0) if isinstance(call.given(0), v.Sequence | v.Unknown) else None


def _entries_from_list(call: Call) -> Built:
    entries = {name: s.Entry(at, call.schema(1)) for name, (_, at) in call.choice(0).members.items()}
    return entries_value(
        call.library, s.Fields(span=call.span, dialect=call.dialect, entries=entries), call.span
    )


def _entries_from_objects(call: Call) -> Built:
    merged = s.Fields(span=call.span, dialect=call.dialect, entries={})
    for schema in call.schemas(0):
        merged = operations.extended(merged, operations.fields_of(schema, call.at))
    return entries_value(call.library, merged, call.span)


def _lazy(call: Call) -> s.Schema:
    getter = call.value(0)
    if isinstance(getter, v.Closure) and getter.function.parameters:
        raise Unreadable("a schema that is chosen by its input is not understood", call.at)
    return call.library.deferred(getter)


def _forward(call: Call) -> v.Value:
    if not isinstance(call.value(0), Action):
        raise problem(call.value(0), "an action")
    return call.value(0)


def _message(schema: s.Schema, call: Call) -> s.Schema:
    says = says_of(call.given(0))
    checks = tuple(replace(check, says=check.says or says) for check in schema.checks)
    return replace(schema, says=schema.says or says, checks=checks)


_METHODS: dict[str, Method] = {
    **dict.fromkeys(("optional", "exactOptional"), _optional),
    **dict.fromkeys(("config", "cache"), steps.same),
    "nullable": _nullable,
    "nullish": lambda schema, call: _optional(_nullable(schema, call), call),
    "undefinedable": lambda schema, call: s.wrap(s.Wrapped, _optional(schema, call)),
    "nonOptional": _wrapping(s.Present),
    "nonNullable": _wrapping(s.NotNull),
    "nonNullish": _wrapping(s.NotNull, s.Present),
    "fallback": _wrapping(s.Caught),
    "unwrap": lambda schema, _: _unwrap(schema),
    "message": _message,
    "array": lambda item, call: spoken(s.ListOf(span=call.span, dialect=call.dialect, item=item), call, 0),
    "record": lambda key, call: spoken(
        s.MapOf(span=call.span, dialect=call.dialect, key=key, value=call.schema(0)), call, 1
    ),
}
_FUNCTIONS: dict[str, Function] = {
    **{name: steps.action(step) for name, step in ACTIONS.items()},
    **{name: steps.on_first_argument(method) for name, method in _METHODS.items()},
    **{name: steps.foreign(name) for name in ("bigint", "symbol", "function")},
    **{name: steps.foreign(name.title()) for name in ("date", "map", "set", "promise", "file", "blob")},
    **dict.fromkeys(("any", "unknown"), steps.anything),
    **dict.fromkeys(("undefined", "void"), steps.undefined),
    **dict.fromkeys(("literal", "picklist", "enum"), lambda call: spoken(call.choice(0), call, 1)),
    "string": steps.leaf(m.String),
    "number": steps.leaf(m.Number),
    "boolean": steps.leaf(m.Boolean),
    "null": steps.null,
    "never": steps.never,
    "nan": steps.foreign("NaN"),
    "instance": steps.instance,
    "custom": lambda call: ACTIONS["check"](steps.claimed(call), call),
    "object": _object,
    "strictObject": partial(_object, strict=True),
    "looseObject": lambda call: _object(call, call.leaf(m.Anything)),
    "objectWithRest": lambda call: _object(call, call.schema(1), message_at=2),
    "tuple": partial(_tuple, drops_rest=True),
    "strictTuple": _tuple,
    "looseTuple": lambda call: _tuple(call, call.leaf(m.Anything)),
    "tupleWithRest": lambda call: _tuple(call, call.schema(1)),
    "union": lambda call: spoken(
        s.Either(span=call.span, dialect=call.dialect, members=call.schemas(0)), call, 1
    ),
    "variant": _variant,
    "intersect": lambda call: operations.intersection(call.schemas(0), call.span, call.dialect),
    "lazy": _lazy,
    "pipe": _pipe,
    "forward": _forward,
    "pick": _of_object(lambda fields, call: operations.picked(fields, call.names(0))),
    "omit": _of_object(lambda fields, call: operations.omitted(fields, call.names(0))),
    "partial": _of_object(lambda fields, call: operations.changed(fields, _keys(call), operations.optional)),
    "required": _of_object(
        lambda fields, call: operations.changed(fields, _keys(call), partial(s.wrap, s.Present))
    ),
    "keyof": _of_object(lambda fields, call: operations.key_choice(fields, call.span)),
    "entriesFromList": _entries_from_list,
    "entriesFromObjects": _entries_from_objects,
}
# Each has a twin that awaits, and those named like a keyword have one that can be imported by name.
FUNCTIONS = {
    name + ending: function for name, function in _FUNCTIONS.items() for ending in ("", "Async", "_")
}
