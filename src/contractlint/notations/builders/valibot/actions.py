"""The actions that Valibot's `pipe` takes."""

import re
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import excerpt
from contractlint.notations.builders import schemas
from contractlint.notations.builders.common import custom_code, formats, measures, steps
from contractlint.notations.builders.common.steps import bound, formatted, matching
from contractlint.notations.builders.conversions import to_json
from contractlint.notations.builders.meaning.coercion import can_coerce, coerced
from contractlint.notations.builders.meaning.narrowing import Test, Undecided, rule
from contractlint.notations.builders.messages import error_text_of
from contractlint.notations.builders.natives import (
    Built,
    Call,
    Method,
)
from contractlint.shapes import model as shapes
from contractlint.shapes.scalars import value_key


def _among(_: schemas.Schema, call: Call) -> list[schemas.Check]:
    values = tuple(value for value, _ in call.choice(0).members.values())
    return [schemas.OneOf(span=call.at, error_text=error_text_of(call.given(1)), values=values)]


def _not_among(_: schemas.Schema, call: Call) -> list[schemas.Check]:
    values = tuple(value for value, _ in call.choice(0).members.values())
    keys = set(map(value_key, values))
    return [rule(Test(call.at, lambda probe: value_key(probe) in keys, values), error_text_of(call.given(1)))]


def _membership(wanted: bool, template: str) -> Method:
    def of_array(_: schemas.Schema, call: Call) -> list[schemas.Check]:
        item = to_json(call.value(0))
        test = Test(
            call.at, lambda probe: isinstance(probe, list) and (item in probe) != wanted, facet="limit"
        )
        return [rule(test, error_text_of(call.given(1)))]

    of_text = steps.containing(template)
    return lambda schema, call: (steps.check(of_array) if isinstance(schema, schemas.ListOf) else of_text)(
        schema, call
    )


def _may_refuse(convert: Method) -> Method:
    """For a conversion that refuses some values, where which ones is not evaluated."""

    def apply(schema: schemas.Schema, call: Call) -> Built:
        built = convert(schema, call)
        doubt = rule(Undecided(call.at, f"which values {excerpt(call.at)} refuses is not evaluated"))
        return replace(built, guard=doubt) if isinstance(built, schemas.Transformed) else built

    return apply


def _to_number(schema: schemas.Schema, call: Call) -> schemas.Schema:
    number = shapes.Number(call.at)
    guard = rule(Test(call.at, lambda probe: not can_coerce(number, number, probe), ("7",), "pattern"))
    return schemas.wrap(
        schemas.Transformed, schema, span=call.at, result=number, change=partial(coerced, number), guard=guard
    )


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
ACTIONS: dict[str, Method] = {
    **steps.TEXT_STEPS,
    **{name: steps.named_only(name) for name in _NAMED_ONLY.split()},
    **dict.fromkeys(_NOT_EVALUATED.split(), steps.unchecked),
    **dict.fromkeys(_TRANSFORMS.split(), custom_code.transformed),
    **{
        relation + unit if relation else unit.lower(): measures.counted(measure, relation)
        for unit, measure in _COUNTS.items()
        for relation in ("min", "max", "not", "")
    },
    **dict.fromkeys(("notLength", "notCodePoints"), measures.counted(measures.length, "not")),
    **dict.fromkeys(("everyItem", "checkItems"), measures.on_items(needs_all=True)),
    "someItem": measures.on_items(needs_all=False),
    "partialCheck": lambda schema, call: custom_code.refining("predicate")(schema, call.shifted()),
    "transform": custom_code.mapped,
    **dict.fromkeys(("rawTransform", "parseJson"), _may_refuse(custom_code.transformed)),
    **dict.fromkeys(("readonly", "brand", "flavor", "title", "examples", "finite", "mimeType"), steps.same),
    **dict.fromkeys(("args", "returns", "await"), steps.same),
    **dict.fromkeys(("minLength", "minValue", "minSize", "minCodePoints"), bound("min")),
    **dict.fromkeys(("maxLength", "maxValue", "maxSize"), bound("max")),
    **dict.fromkeys(("length", "size"), bound("min", "max")),
    **dict.fromkeys(("value", "values"), steps.check(_among)),
    **dict.fromkeys(("notValue", "notValues"), steps.check(_not_among)),
    **dict.fromkeys(("check", "guard"), custom_code.refining("predicate")),
    "toBoolean": steps.converting(shapes.Boolean),
    "parseBoolean": _may_refuse(steps.converting(shapes.Boolean)),
    **dict.fromkeys(("toString", "stringifyJson"), steps.converting(shapes.String)),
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
