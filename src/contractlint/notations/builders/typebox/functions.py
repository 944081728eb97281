"""The builders of TypeBox, with the meaning of the JSON Schema that they give."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.evaluate import calls, values
from contractlint.notations.builders import operations, schemas
from contractlint.notations.builders.common import custom_code, measures, steps
from contractlint.notations.builders.common.steps import on_first_argument
from contractlint.notations.builders.conversions import default_of, error_for, probe_value, to_json
from contractlint.notations.builders.meaning.narrowing import Undecided, rule
from contractlint.notations.builders.natives import (
    Built,
    Call,
    Function,
    Library,
    Method,
    SchemaValue,
    entries_value,
)
from contractlint.project.checkout import Project
from contractlint.shapes import model as shapes
from contractlint.shapes.scalars import value_key


def member(library: Library, schema: schemas.Schema, name: str, span: Span) -> Built:
    schema = operations.unwrap_optional(schema)
    match name, schema:
        case "properties", _:
            try:
                return entries_value(library, operations.fields_of(schema, span), span)
            except InputError as error:
                return values.failed(error, span)
        case ("anyOf", schemas.UnionOf(members=parts)) | ("allOf", schemas.IntersectionOf(members=parts)):
            return values.Sequence(span, tuple(map(library.value, parts)))
        case "items", schemas.ListOf(item=item):
            return item
        case "const", schemas.Choice(members=members) if len(members) == 1:
            return probe_value(*next(iter(members.values())))
        case "description", _:
            return values.Scalar(span, schema.doc or values.UNDEFINED)
        case "static", _:
            return schema
        case "Decode", _:
            return library.function(partial(custom_code.mapped, schema), name, span)
        case "Encode", _:
            return library.function(partial(steps.same, schema), name, span)
    return schema if schemas.is_opaque(schema) else library.not_known(name, span)


def _other_keys(schema: schemas.Schema, call: Call) -> schemas.Schema:
    given = call.value(0)
    allowed = to_json(given) if isinstance(given, values.Scalar) else None
    if not isinstance(schema, schemas.Fields):
        if isinstance(schema, schemas.IntersectionOf) and allowed is False:
            return operations.with_rest(operations.fields_of(schema, call.at), None, strict=True)
        if isinstance(schema, schemas.MapOf) and allowed is False:
            return replace(schema, loose=False)
        return schema if allowed is True else steps.unchecked(schema, call)
    rest = call.schema(0) if allowed is None else call.leaf(shapes.Anything) if allowed else None
    return operations.with_rest(schema, rest, strict=allowed is False)


def _stated(kind: str) -> Method:
    def make(_: schemas.Schema, call: Call) -> list[schemas.Check]:
        given = call.value(0)
        value = given.inline if isinstance(given, values.Pattern) else to_json(given)
        if kind != "unique" and not isinstance(value, str):
            raise error_for(given, "a string")
        return [steps.limit(call, kind, value, 1)] if value else []

    return steps.check(make)


def _among(_: schemas.Schema, call: Call) -> list[schemas.Check]:
    return [schemas.OneOf(span=call.at, values=tuple(value for value, _ in call.choice(0).members.values()))]


def _identified(schema: schemas.Schema, call: Call) -> schemas.Schema:
    if name := values.string_of(call.given(0)):
        _register(call, name, schema)
    return schema


def _register(call: Call, name: str, schema: schemas.Schema) -> None:
    call.library.project.service(_named).setdefault(name, {})[call.span.source.path] = schema


def _named(_: Project) -> dict[str, dict[str, schemas.Schema]]:
    """The schemas that have an `$id`, by it and by their file."""
    return {}


def _reshaped(_: schemas.Schema, call: Call) -> schemas.Schema:
    raise Unreadable("a keyword that replaces what the builder states is not understood", call.at)


# With these, `_KEYWORDS` holds every assertion of JSON Schema and of Ajv. Any other keyword is an annotation.
_NOT_EVALUATED = (
    "contains not if allOf anyOf oneOf propertyNames dependencies dependentRequired dependentSchemas "
    "unevaluatedItems formatMinimum formatMaximum formatExclusiveMinimum formatExclusiveMaximum regexp range "
    "exclusiveRange allRequired anyRequired oneRequired patternRequired prohibited deepProperties "
    "deepRequired uniqueItemProperties type required properties items"
)
_RESHAPING = "$ref $dynamicRef patternProperties prefixItems additionalItems transform"
_KEYWORDS: dict[str, Method] = {
    **dict.fromkeys(("minimum", "minLength", "minItems"), steps.bound("min")),
    **dict.fromkeys(("maximum", "maxLength", "maxItems"), steps.bound("max")),
    **dict.fromkeys(("additionalProperties", "unevaluatedProperties"), _other_keys),
    **dict.fromkeys(("enum", "const"), steps.check(_among)),
    **dict.fromkeys(_NOT_EVALUATED.split(), steps.unchecked),
    **dict.fromkeys(_RESHAPING.split(), _reshaped),
    "minProperties": measures.counted(measures.entries, "min"),
    "maxProperties": measures.counted(measures.entries, "max"),
    "exclusiveMinimum": steps.bound("above"),
    "exclusiveMaximum": steps.bound("below"),
    "multipleOf": steps.bound("multiple"),
    "pattern": _stated("pattern"),
    "format": _stated("format"),
    "uniqueItems": _stated("unique"),
    "description": steps.described,
    "default": lambda schema, call: replace(schema, published_default=default_of(call.value(0))),
    "$id": _identified,
}


def _with_options(make: Function, index: int) -> Function:
    def build(call: Call) -> Built:
        schema, options = call.library.schema(call.library.value(make(call))), call.given(index)
        gap = options.gap if isinstance(options, values.Record) else options
        if gap is not None:
            error = error_for(gap, "an object of options")
            schema = schemas.checked(schema, rule(Undecided(gap.span, error.message)))
        for keyword, step in _KEYWORDS.items():
            if (value := call.option(index, keyword)) is not None:
                stepped = step(schema, replace(call, at=value.span, arguments=(value,)))
                schema = call.library.schema(call.library.value(stepped))
        return schema

    return build


def _on_objects(change: Callable[[schemas.Fields, Call], schemas.Schema]) -> Function:
    """These go into each member of a union or an intersection."""

    def apply(
        schema: schemas.Schema, call: Call, done: dict[schemas.Schema, schemas.Schema]
    ) -> schemas.Schema:
        schema = schemas.forced(operations.unwrap_optional(schema))
        if isinstance(schema, schemas.UnionOf | schemas.IntersectionOf):
            if schema not in done:
                done[schema] = replace(
                    schema, members=tuple(apply(part, call, done) for part in schema.members)
                )
            return done[schema]
        if isinstance(schema, schemas.MapOf) and (names := operations.listed_keys(schema.key)) is not None:
            entries = {name: schemas.FieldSchema(at, schema.value) for name, at in names.items()}
            schema = schemas.Fields(span=schema.span, dialect=schema.dialect, entries=entries)
        if isinstance(schema, schemas.MapOf | schemas.Choice | schemas.Leaf) and not schemas.is_opaque(
            schema
        ):
            return schema
        return change(operations.fields_of(schema, call.at), call)

    return on_first_argument(lambda schema, call: apply(schema, call, {}))


def _keys(call: Call) -> list[str]:
    given = call.value(0)
    if not isinstance(given, SchemaValue):
        return call.names(0)
    names = operations.listed_keys(given.schema)
    if names is None:
        raise Unreadable("these keys are not a list of literals", given.span)
    return list(names)


def _index(schema: schemas.Schema, call: Call) -> schemas.Schema:
    if isinstance(schema, schemas.ListOf):
        return schema.item
    chosen = operations.picked(operations.fields_of(schema, call.at), _keys(call))
    members = tuple(entry.schema for entry in chosen.entries.values())
    return (
        members[0]
        if len(members) == 1
        else schemas.UnionOf(span=call.span, dialect=call.dialect, members=members)
    )


def _subset(keeps: bool, schema: schemas.Schema, call: Call) -> schemas.Schema:
    listed, others = operations.listed_values(schema), operations.listed_values(call.schema(0))
    if listed is None or others is None:
        raise Unreadable("this is understood only for literals", call.at)
    keys = {value_key(value) for value, _ in others}
    members = {repr(value): (value, at) for value, at in listed if (value_key(value) in keys) == keeps}
    return schemas.Choice(span=call.span, dialect=call.dialect, members=members)


def _merged(call: Call, *more: schemas.Schema) -> schemas.Schema:
    both = schemas.IntersectionOf(span=call.span, dialect=call.dialect, members=(*call.schema_list(0), *more))
    return operations.fields_of(both, call.span)


def _recursive(call: Call) -> schemas.Schema:
    def build() -> schemas.Schema:
        return call.library.schema(calls.invoke(call.value(0), call.library.value(this)))

    this = schemas.Deferred(
        span=call.span, dialect=call.dialect, target=schemas.Target(build, call.span, call.dialect)
    )
    return this.target.force()


def _ref(call: Call) -> schemas.Schema:
    if isinstance(call.value(0), SchemaValue):
        return call.schema(0)
    name = call.text(0)

    def find() -> schemas.Schema:
        named = call.library.project.service(_named).get(name, {})
        if call.span.source.path not in named and len(named) != 1:
            raise Unreadable(f"no schema that this one is built from has the `$id` `{name}`", call.span)
        return named.get(call.span.source.path) or next(iter(named.values()))

    return schemas.Deferred(
        span=call.span, dialect=call.dialect, target=schemas.Target(find, call.span, call.dialect)
    )


def _module(call: Call) -> values.Value:
    definitions = call.fields(0)
    for name, entry in definitions.entries.items():
        _register(call, name, entry.schema)
    module = entries_value(call.library, definitions, call.span)
    imported = call.library.function(
        lambda it: calls.member(module, it.text(0), it.span), "Import", call.span
    )
    return values.Record(
        call.span, module.entries | values.record(call.span, Import=imported).entries, gap=module.gap
    )


def _record(call: Call) -> schemas.Schema:
    key, value = call.schema(0), call.schema(1)
    return schemas.MapOf(
        span=call.span, dialect=call.dialect, key=key, value=value, exhaustive=True, loose=True
    )


def _optional(schema: schemas.Schema, call: Call) -> schemas.Schema:
    is_off = (given := call.given(0)) is not None and to_json(given) is False
    return operations.unwrap_optional(schema) if is_off else operations.optional(schema)


def _choice(call: Call) -> schemas.Schema:
    return call.choice(0)


_FOREIGN = {"BigInt": "bigint", "Symbol": "symbol", "Function": "function", "Constructor": "function"}
_BY_PLACE_OF_OPTIONS: tuple[dict[str, Function], ...] = (
    {
        "String": steps.leaf(shapes.String),
        "Number": steps.leaf(shapes.Number),
        "Integer": steps.leaf(partial(shapes.Number, integer=True)),
        "Boolean": steps.leaf(shapes.Boolean),
        "Null": steps.null,
        "Never": steps.never,
        **dict.fromkeys(("Any", "Unknown"), steps.anything),
        **dict.fromkeys(("Undefined", "Void"), steps.undefined),
    },
    {
        **dict.fromkeys(("Literal", "Enum", "UnionEnum", "StringEnum"), _choice),
        "Object": lambda call: call.fields(0),
        "Array": lambda call: schemas.ListOf(span=call.span, dialect=call.dialect, item=call.schema(0)),
        "Tuple": lambda call: schemas.TupleOf(
            span=call.span, dialect=call.dialect, items=call.schema_list(0)
        ),
        "Union": lambda call: schemas.UnionOf(
            span=call.span, dialect=call.dialect, members=call.schema_list(0)
        ),
        "Intersect": lambda call: schemas.IntersectionOf(
            span=call.span, dialect=call.dialect, members=call.schema_list(0)
        ),
        "Composite": _merged,
        "Partial": _on_objects(lambda fields, _: operations.changed(fields, None, operations.optional)),
        "Required": _on_objects(
            lambda fields, _: operations.changed(fields, None, operations.unwrap_optional)
        ),
        "KeyOf": on_first_argument(
            lambda schema, call: operations.key_choice(operations.fields_of(schema, call.at), call.span)
        ),
        "RegExp": lambda call: _KEYWORDS["pattern"](
            call.leaf(shapes.String), replace(call, arguments=call.arguments[:1])
        ),
        "Nullable": on_first_argument(lambda schema, _: schemas.wrap(schemas.Nullable, schema)),
        "Recursive": _recursive,
        "Ref": _ref,
        **dict.fromkeys(("With", "Options", "Evaluate"), on_first_argument(steps.same)),
    },
    {
        "Record": _record,
        "Pick": _on_objects(lambda fields, call: operations.picked(fields, _keys(call))),
        "Omit": _on_objects(lambda fields, call: operations.omitted(fields, _keys(call))),
        "Index": on_first_argument(_index),
        "Extract": on_first_argument(partial(_subset, True)),
        "Exclude": on_first_argument(partial(_subset, False)),
        "Interface": lambda call: _merged(call, call.fields(1)),
        "Cyclic": lambda call: calls.member(_module(call), call.text(1), call.span),
    },
)
FUNCTIONS: dict[str, Function] = {
    **{
        name: _with_options(make, index)
        for index, table in enumerate(_BY_PLACE_OF_OPTIONS)
        for name, make in table.items()
    },
    **{name: steps.foreign(kind) for name, kind in _FOREIGN.items()},
    **{name: steps.foreign(name) for name in ("Date", "Promise", "Uint8Array", "Iterator", "File")},
    **dict.fromkeys(("Optional", "ReadonlyOptional"), on_first_argument(_optional)),
    **dict.fromkeys(
        ("Readonly", "Immutable", "Unsafe", "Strict", "Transform", "Codec"), on_first_argument(steps.same)
    ),
    "Decode": on_first_argument(custom_code.mapped),
    "NonNullable": on_first_argument(lambda schema, _: schemas.wrap(schemas.NotNull, schema)),
    "Refine": on_first_argument(custom_code.refining("predicate")),
    "Module": _module,
}
