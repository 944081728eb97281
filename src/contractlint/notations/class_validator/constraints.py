"""What each validation decorator of class-validator allows."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls, validators, values
from contractlint.notations.builders.common import formats
from contractlint.notations.builders.conversions import error_for, to_json
from contractlint.notations.builders.meaning.narrowing import Test, Undecided
from contractlint.notations.class_validator import strings
from contractlint.notations.class_validator.decorators import Decorator
from contractlint.shapes import model as shapes
from contractlint.shapes.scalars import value_key
from contractlint.shapes.verdicts import Marker

Allows: TypeAlias = Callable[[Decorator], shapes.Shape]
_TAKE_ABSENCE = ("IsEmpty", "NotEquals", "IsNotIn")


class Constraint(Struct):
    shape: shapes.Shape
    takes_absence: bool
    message: str | None = None


def constraint_of(decorator: Decorator) -> Constraint:
    """A decorator that is not understood can only narrow, so the rest of the field stays readable."""
    span = decorator.span
    try:
        options, allows = _rule_of(decorator)
        if decorator.hides_options(options) or any(
            decorator.is_on(options, name) for name in ("groups", "validateIf")
        ):
            raise Unreadable(f"when {excerpt(span)} applies is not known", span)
        shape = allows(decorator)
    except InputError as error:
        undecided = shapes.Refined(span, shapes.Anything(span), Undecided(error.span or span, error.message))
        return Constraint(undecided, takes_absence=True)
    takes_absence = decorator.name in _TAKE_ABSENCE
    if decorator.name == "ValidateBy" and isinstance(shape, shapes.Refined):
        takes_absence = not shape.validator.judge((), Marker.ABSENT).refused
    if decorator.is_on(options, "each"):
        single = shapes.union(span, shapes.Const(span, None), *_all_kinds(span)[1:])
        shape = shapes.union(span, shapes.Array(span, shape), shapes.Intersection(span, (single, shape)))
    message = values.string_of(decorator.option(options, "message"))
    return Constraint(shape, takes_absence, message and re.sub(r"\$[a-z]+\d*", "…", message))


def _rule_of(decorator: Decorator) -> tuple[int, Allows]:
    """The place of its validation options, and what it allows."""
    name = decorator.name
    if name == "Matches":
        return (2 if values.string_of(decorator.given(1)) is not None else 1), _matches
    for place, table in enumerate(_BY_PLACE_OF_OPTIONS):
        if name in table:
            return place, table[name]
    if name in strings.FORMATS:
        place = strings.FORMATS[name].settings
        return place, lambda _: strings.shape_of(decorator)
    raise Unreadable(f"{excerpt(decorator.span)} cannot be evaluated", decorator.span)


def _value(decorator: Decorator, index: int = 0) -> Json:
    given = decorator.given(index)
    if given is None:
        raise Unreadable(f"{excerpt(decorator.span)} lacks an argument", decorator.span)
    return to_json(given)


def _typed(decorator: Decorator, kinds: tuple[type, ...], expected: str, index: int = 0) -> Any:
    value = _value(decorator, index)
    if type(value) not in kinds:
        raise error_for(decorator.arguments[index], expected)
    return value


def _number(decorator: Decorator, index: int = 0) -> Any:
    return _typed(decorator, (int, float), "a number", index)


def _text(decorator: Decorator) -> str:
    return re.escape(str(_typed(decorator, (str,), "a string")))


def _all_kinds(span: Span, least_length: int = 0) -> tuple[shapes.Shape, ...]:
    """Every kind of JSON value but null, with arrays first."""
    scalars = (shapes.String(span, least_length), shapes.Number(span), shapes.Boolean(span))
    return (_array(span), *scalars, _object(span))


def _array(span: Span, **limits: Any) -> shapes.Shape:
    return shapes.Array(span, shapes.Anything(span), **limits)


def _object(span: Span) -> shapes.Shape:
    return shapes.Object(span, extra=shapes.Anything(span))


def _among(decorator: Decorator) -> shapes.Shape:
    """The items of a list, or the values of an enum."""
    given = decorator.given(0)
    if not isinstance(given, values.Sequence | values.Record) or given.gap:
        raise error_for(
            getattr(given, "gap", None) or given or values.record(decorator.span), "a list or an enum"
        )
    items = (
        given.items
        if isinstance(given, values.Sequence)
        else [entry.value for entry in given.entries.values()]
    )
    consts = (shapes.Const(item.span, to_json(item)) for item in items)
    return shapes.Union(decorator.span, tuple(const for const in consts if const.value is not Marker.ABSENT))


def _not_among(span: Span, refused: list[Json]) -> shapes.Shape:
    keys = set(map(value_key, refused))
    return shapes.Refined(
        span, shapes.Anything(span), Test(span, lambda probe: value_key(probe) in keys, (*refused,))
    )


def _matches(decorator: Decorator) -> shapes.Shape:
    given = decorator.given(0)
    if not isinstance(given, values.Pattern):
        source = _typed(decorator, (str,), "a regular expression")
        given = values.Pattern(decorator.span, source, values.string_of(decorator.given(1)) or "")
    return shapes.String(decorator.span, patterns=(given.inline,))


def _is_number(decorator: Decorator) -> shapes.Shape:
    if decorator.hides_options(0):
        raise error_for(decorator.arguments[0], "an object of options")
    places = decorator.option(0, "maxDecimalPlaces")
    most = None if places is None else to_json(places)
    step = 10**-most if isinstance(most, int) and most else None
    return shapes.Number(decorator.span, integer=most == 0, multiple_of=step)


def _length(decorator: Decorator) -> shapes.Shape:
    most = _number(decorator, 1) if decorator.given(1) else None
    return shapes.String(decorator.span, _number(decorator), most)


def _holding(decorator: Decorator, wanted: bool) -> shapes.Shape:
    keys = set(map(value_key, _typed(decorator, (list,), "a list")))

    def refuses(probe: Json) -> bool:
        if not isinstance(probe, list):
            return False
        held = keys & set(map(value_key, probe))
        return held != keys if wanted else bool(held)

    return shapes.Refined(
        decorator.span, _array(decorator.span), Test(decorator.span, refuses, facet="limit")
    )


def _unique(decorator: Decorator) -> shapes.Shape:
    """It compares by identity, so objects are always unique."""
    if isinstance(decorator.given(0), values.Closure):
        raise Unreadable(f"{excerpt(decorator.span)} cannot be evaluated", decorator.span)
    return _array(decorator.span, unique=True)


def _not_empty_object(decorator: Decorator) -> shapes.Shape:
    span = decorator.span
    if decorator.given(0):
        raise Unreadable(f"the options of {excerpt(span)} are not evaluated", span)
    return shapes.Refined(span, _object(span), Test(span, lambda probe: probe == {}, facet="limit"))


def _custom(decorator: Decorator) -> shapes.Shape:
    span, owner = decorator.span, decorator.given(0)
    if owner is None:
        raise Unreadable(f"the validator of {excerpt(span)} is not known", span)
    function = calls.member(owner, "validate", span)
    return shapes.Refined(span, shapes.Anything(span), validators.validator(function, "predicate"))


_BY_PLACE_OF_OPTIONS: tuple[dict[str, Allows], ...] = (
    {
        "IsString": lambda decorator: shapes.String(decorator.span),
        "IsBoolean": lambda decorator: shapes.Boolean(decorator.span),
        "IsInt": lambda decorator: shapes.Number(decorator.span, integer=True),
        "IsArray": lambda decorator: _array(decorator.span),
        "IsObject": lambda decorator: _object(decorator.span),
        "IsDate": lambda decorator: formats.date_shape(decorator.span),
        "IsDefined": lambda decorator: shapes.union(decorator.span, *_all_kinds(decorator.span)),
        "IsNotEmpty": lambda decorator: shapes.union(
            decorator.span, *_all_kinds(decorator.span, least_length=1)
        ),
        "IsEmpty": lambda decorator: shapes.union(
            decorator.span, shapes.Const(decorator.span, ""), shapes.Const(decorator.span, None)
        ),
        "IsPositive": lambda decorator: shapes.Number(decorator.span, minimum=0, exclusive_minimum=True),
        "IsNegative": lambda decorator: shapes.Number(decorator.span, maximum=0, exclusive_maximum=True),
        "ArrayNotEmpty": lambda decorator: _array(decorator.span, min_items=1),
        "ArrayUnique": _unique,
    },
    {
        **dict.fromkeys(("IsIn", "IsEnum"), _among),
        "IsNumber": _is_number,
        "Equals": lambda decorator: shapes.Const(decorator.span, _value(decorator)),
        "NotEquals": lambda decorator: _not_among(decorator.span, [_value(decorator)]),
        "IsNotIn": lambda decorator: _not_among(decorator.span, _typed(decorator, (list,), "a list")),
        "Min": lambda decorator: shapes.Number(decorator.span, minimum=_number(decorator)),
        "Max": lambda decorator: shapes.Number(decorator.span, maximum=_number(decorator)),
        "IsDivisibleBy": lambda decorator: shapes.Number(
            decorator.span, multiple_of=abs(int(_number(decorator))) or None
        ),
        "MinLength": lambda decorator: shapes.String(decorator.span, min_length=_number(decorator)),
        "MaxLength": lambda decorator: shapes.String(decorator.span, max_length=_number(decorator)),
        "Contains": lambda decorator: shapes.String(decorator.span, patterns=(_text(decorator),)),
        "NotContains": lambda decorator: shapes.String(
            decorator.span, patterns=(rf"^(?![\s\S]*{_text(decorator)})",)
        ),
        "ArrayMinSize": lambda decorator: _array(decorator.span, min_items=_number(decorator)),
        "ArrayMaxSize": lambda decorator: _array(decorator.span, max_items=_number(decorator)),
        "ArrayContains": lambda decorator: _holding(decorator, wanted=True),
        "ArrayNotContains": lambda decorator: _holding(decorator, wanted=False),
        "IsNotEmptyObject": _not_empty_object,
        "ValidateBy": _custom,
    },
    {"Length": _length},
)
