"""The functions and actions of Valibot."""

import re
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.evaluate import values as v
from contractlint.notations.builders import operations
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.libraries import formats, measures, steps
from contractlint.notations.builders.libraries.steps import bound, formatted, matching, spoken
from contractlint.notations.builders.meaning.coercion import can_coerce, coerced
from contractlint.notations.builders.meaning.narrowing import Test, Undecided, rule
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
from contractlint.notations.builders.probes import plain, probe_value, problem
from contractlint.shapes import model as m
from contractlint.shapes.scalars import value_key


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
    return s.wrap(s.Defaulted, schema, span=call.span, default=steps.default_of(default))


def _nullable(schema: s.Schema, call: Call) -> s.Schema:
    default = call.given(0)
    replaces = default is not None and not (isinstance(default, v.Scalar) and default.value is None)
    replacement = steps.default_of(call.value(0)) if replaces else None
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


def _among(_: s.Schema, call: Call) -> list[s.Check]:
    values = tuple(value for value, _ in call.choice(0).members.values())
    return [s.Among(span=call.at, says=says_of(call.given(1)), values=values)]


def _not_among(_: s.Schema, call: Call) -> list[s.Check]:
    values = tuple(value for value, _ in call.choice(0).members.values())
    keys = set(map(value_key, values))
    return [rule(Test(call.at, lambda probe: value_key(probe) in keys, values), says_of(call.given(1)))]


def _membership(wanted: bool, template: str) -> Method:
    def of_array(_: s.Schema, call: Call) -> list[s.Check]:
        item = plain(call.value(0))
        test = Test(
            call.at, lambda probe: isinstance(probe, list) and (item in probe) != wanted, facet="limit"
        )
        return [rule(test, says_of(call.given(1)))]

    of_text = steps.containing(template)
    return lambda schema, call: (steps.check(of_array) if isinstance(schema, s.ListOf) else of_text)(
        schema, call
    )


def _lazy(call: Call) -> s.Schema:
    getter = call.value(0)
    if isinstance(getter, v.Closure) and getter.function.parameters:
        raise Unreadable("a schema that is chosen by its input is not understood", call.at)
    return call.library.deferred(getter)


def _may_refuse(convert: Method) -> Method:
    """For a conversion that refuses some values, where which ones is not evaluated."""

    def apply(schema: s.Schema, call: Call) -> Built:
        built = convert(schema, call)
        doubt = rule(Undecided(call.at, f"which values {v.excerpt(call.at)} refuses is not evaluated"))
        return replace(built, guard=doubt) if isinstance(built, s.Transformed) else built

    return apply


def _to_number(schema: s.Schema, call: Call) -> s.Schema:
    number = m.Number(call.at)
    guard = rule(Test(call.at, lambda probe: not can_coerce(number, number, probe), ("7",), "pattern"))
    return s.wrap(
        s.Transformed, schema, span=call.at, result=number, change=partial(coerced, number), guard=guard
    )


def _forward(call: Call) -> v.Value:
    if not isinstance(call.value(0), Action):
        raise problem(call.value(0), "an action")
    return call.value(0)


def _message(schema: s.Schema, call: Call) -> s.Schema:
    says = says_of(call.given(0))
    checks = tuple(replace(check, says=check.says or says) for check in schema.checks)
    return replace(schema, says=schema.says or says, checks=checks)


_TIME = r"([01]\d|2[0-3]):[0-5]\d"
_DAY = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"
_NAMED_ONLY = "bic domain hash imei isbn isoWeek isrc jwsCompact mac48 mac64"
_NOT_EVALUATED = (
    "graphemes maxGraphemes minGraphemes notGraphemes words maxWords minWords notWords notSize rawCheck"
)
_TRANSFORMS = (
    "mapItems filterItems findItem reduceItems sortItems toCamelCase toKebabCase toPascalCase toSnakeCase "
    "toMinValue toMaxValue"
)
_EMAIL = re.compile(r"(?i)[\w+-]+(\.[\w+-]+)*@[\da-z]+([.-][\da-z]+)*\.[a-z]{2,}", re.ASCII)
_COUNTS = {"Bytes": measures.utf8_bytes, "Entries": measures.entries}
_ACTIONS: dict[str, Method] = {
    **steps.TEXT_STEPS,
    **{name: steps.named_only(name) for name in _NAMED_ONLY.split()},
    **dict.fromkeys(_NOT_EVALUATED.split(), steps.unchecked),
    **dict.fromkeys(_TRANSFORMS.split(), steps.transformed),
    **{
        relation + unit if relation else unit.lower(): measures.counted(measure, relation)
        for unit, measure in _COUNTS.items()
        for relation in ("min", "max", "not", "")
    },
    **dict.fromkeys(("notLength", "notCodePoints"), measures.counted(measures.length, "not")),
    **dict.fromkeys(("everyItem", "checkItems"), measures.on_items(needs_all=True)),
    "someItem": measures.on_items(needs_all=False),
    "partialCheck": lambda schema, call: steps.refining("predicate")(schema, call.shifted()),
    "transform": steps.mapped,
    **dict.fromkeys(("rawTransform", "parseJson"), _may_refuse(steps.transformed)),
    **dict.fromkeys(("readonly", "brand", "flavor", "title", "examples", "finite", "mimeType"), steps.same),
    **dict.fromkeys(("args", "returns", "await"), steps.same),
    **dict.fromkeys(("minLength", "minValue", "minSize", "minCodePoints"), bound("min")),
    **dict.fromkeys(("maxLength", "maxValue", "maxSize"), bound("max")),
    **dict.fromkeys(("length", "size"), bound("min", "max")),
    **dict.fromkeys(("value", "values"), steps.check(_among)),
    **dict.fromkeys(("notValue", "notValues"), steps.check(_not_among)),
    **dict.fromkeys(("check", "guard"), steps.refining("predicate")),
    "toBoolean": steps.converting(m.Boolean),
    "parseBoolean": _may_refuse(steps.converting(m.Boolean)),
    **dict.fromkeys(("toString", "stringifyJson"), steps.converting(m.String)),
    "maxCodePoints": steps.check(lambda _, call: [steps.limit(call, "max", call.number(0), 1)]),
    "toNumber": _to_number,
    "toDate": _may_refuse(steps.converting(partial(steps.foreign_shape, "Date"))),
    "toBigint": _may_refuse(steps.converting(partial(steps.foreign_shape, "bigint"))),
    "gtValue": bound("above"),
    "ltValue": bound("below"),
    "multipleOf": bound("multiple"),
    "nonEmpty": bound("min", at=1),
    "empty": bound("max", at=0),
    "integer": steps.integer(lambda _: False),
    "safeInteger": steps.integer(lambda _: True),
    "includes": _membership(True, "{}"),
    "excludes": _membership(False, r"^(?![\s\S]*{})"),
    "trimStart": steps.rewriting(str.lstrip),
    "trimEnd": steps.rewriting(str.rstrip),
    "uuid": steps.fitting("uuid", formats.ANY_UUID.fullmatch),
    "email": steps.fitting("email", _EMAIL.fullmatch),
    "rfcEmail": formatted("email"),
    "isoDate": formatted("date"),
    "isoTimestamp": formatted("date-time"),
    "isoTimeSecond": formatted("time-local"),
    "isoTime": matching(f"^{_TIME}$"),
    "isoDateTime": matching(f"^{_DAY}[T ]{_TIME}$"),
    "isoDateTimeSecond": matching(rf"^{_DAY}[T ]{_TIME}:[0-5]\d$"),
    "digits": matching(r"^\d+$"),
    "decimal": matching(r"^[+-]?(\d*\.)?\d+$"),
    "octal": matching("^(0o)?[0-7]+$"),
    "hexadecimal": matching("^(0[hx])?[0-9a-fA-F]+$"),
    "hexColor": matching("^#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$"),
    "nanoid": matching("^[A-Za-z0-9_-]+$"),
    "slug": matching("^[0-9a-z]+([-_][0-9a-z]+)*$"),
    "trimmed": matching(r"^(\S([\s\S]*\S)?)?$"),
    "description": steps.described,
    "metadata": steps.annotated,
}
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
    **{name: steps.action(step) for name, step in _ACTIONS.items()},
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
    "custom": lambda call: _ACTIONS["check"](steps.claimed(call), call),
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
