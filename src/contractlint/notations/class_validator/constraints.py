"""What each validation decorator of class-validator allows."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls, validators
from contractlint.evaluate import values as v
from contractlint.notations.builders.common import formats
from contractlint.notations.builders.conversions import plain, problem
from contractlint.notations.builders.meaning.narrowing import Test, Undecided
from contractlint.notations.class_validator import strings
from contractlint.notations.class_validator.decorators import Decorator
from contractlint.shapes import model as m
from contractlint.shapes.scalars import value_key
from contractlint.shapes.verdicts import Marker

Allows: TypeAlias = Callable[[Decorator], m.Shape]
_TAKE_ABSENCE = ("IsEmpty", "NotEquals", "IsNotIn")


class Constraint(Struct):
    shape: m.Shape
    takes_absence: bool
    message: str | None = None


def constraint_of(decorator: Decorator) -> Constraint:
    """One that is not understood can only narrow, so the rest of the field stays readable."""
    span = decorator.span
    try:
        options, allows = _rule_of(decorator)
        if decorator.hides_options(options) or any(
            decorator.is_on(options, name) for name in ("groups", "validateIf")
        ):
            raise Unreadable(f"when {excerpt(span)} applies is not known", span)
        shape = allows(decorator)
    except InputError as error:
        undecided = m.Refined(span, m.Anything(span), Undecided(error.span or span, error.message))
        return Constraint(undecided, takes_absence=True)
    takes_absence = decorator.name in _TAKE_ABSENCE
    if decorator.name == "ValidateBy" and isinstance(shape, m.Refined):
        takes_absence = not shape.validator.judge((), Marker.ABSENT).refused
    if decorator.is_on(options, "each"):
        single = m.union(span, m.Const(span, None), *_all_kinds(span)[1:])
        shape = m.union(span, m.Array(span, shape), m.Intersection(span, (single, shape)))
    message = v.string_of(decorator.option(options, "message"))
    return Constraint(shape, takes_absence, message and re.sub(r"\$[a-z]+\d*", "…", message))


def _rule_of(decorator: Decorator) -> tuple[int, Allows]:
    """The place of its validation options, and what it allows."""
    name = decorator.name
    if name == "Matches":
        return (2 if v.string_of(decorator.given(1)) is not None else 1), _matches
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
    return plain(given)


def _typed(decorator: Decorator, kinds: tuple[type, ...], expected: str, index: int = 0) -> Any:
    value = _value(decorator, index)
    if type(value) not in kinds:
        raise problem(decorator.arguments[index], expected)
    return value


def _number(decorator: Decorator, index: int = 0) -> Any:
    return _typed(decorator, (int, float), "a number", index)


def _text(decorator: Decorator) -> str:
    return re.escape(str(_typed(decorator, (str,), "a string")))


def _all_kinds(span: Span, least_length: int = 0) -> tuple[m.Shape, ...]:
    """All but null, with arrays first."""
    scalars = (m.String(span, least_length), m.Number(span), m.Boolean(span))
    return (_array(span), *scalars, _object(span))


def _array(span: Span, **limits: Any) -> m.Shape:
    return m.Array(span, m.Anything(span), **limits)


def _object(span: Span) -> m.Shape:
    return m.Object(span, extra=m.Anything(span))


def _among(decorator: Decorator) -> m.Shape:
    """The items of a list, or the values of an enum."""
    given = decorator.given(0)
    if not isinstance(given, v.Sequence | v.Record) or given.gap:
        raise problem(getattr(given, "gap", None) or given or v.record(decorator.span), "a list or an enum")
    items = given.items if isinstance(given, v.Sequence) else [e.value for e in given.entries.values()]
    consts = (m.Const(item.span, plain(item)) for item in items)
    return m.Union(decorator.span, tuple(const for const in consts if const.value is not Marker.ABSENT))


def _not_among(span: Span, values: list[Json]) -> m.Shape:
    keys = set(map(value_key, values))
    return m.Refined(span, m.Anything(span), Test(span, lambda probe: value_key(probe) in keys, (*values,)))


def _matches(decorator: Decorator) -> m.Shape:
    given = decorator.given(0)
    if not isinstance(given, v.Pattern):
        source = _typed(decorator, (str,), "a regular expression")
        given = v.Pattern(decorator.span, source, v.string_of(decorator.given(1)) or "")
    return m.String(decorator.span, patterns=(given.inline,))


def _is_number(decorator: Decorator) -> m.Shape:
    if decorator.hides_options(0):
        raise problem(decorator.arguments[0], "an object of options")
    places = decorator.option(0, "maxDecimalPlaces")
    most = None if places is None else plain(places)
    step = 10**-most if isinstance(most, int) and most else None
    return m.Number(decorator.span, integer=most == 0, multiple_of=step)


def _length(decorator: Decorator) -> m.Shape:
    most = _number(decorator, 1) if decorator.given(1) else None
    return m.String(decorator.span, _number(decorator), most)


def _holding(decorator: Decorator, wanted: bool) -> m.Shape:
    keys = set(map(value_key, _typed(decorator, (list,), "a list")))

    def refuses(probe: Json) -> bool:
        if not isinstance(probe, list):
            return False
        held = keys & set(map(value_key, probe))
        return held != keys if wanted else bool(held)

    return m.Refined(decorator.span, _array(decorator.span), Test(decorator.span, refuses, facet="limit"))


def _unique(decorator: Decorator) -> m.Shape:
    """It compares by identity, so objects are always unique."""
    if isinstance(decorator.given(0), v.Closure):
        raise Unreadable(f"{excerpt(decorator.span)} cannot be evaluated", decorator.span)
    return _array(decorator.span, unique=True)


def _not_empty_object(decorator: Decorator) -> m.Shape:
    span = decorator.span
    if decorator.given(0):
        raise Unreadable(f"the options of {excerpt(span)} are not evaluated", span)
    return m.Refined(span, _object(span), Test(span, lambda probe: probe == {}, facet="limit"))


def _custom(decorator: Decorator) -> m.Shape:
    span, owner = decorator.span, decorator.given(0)
    if owner is None:
        raise Unreadable(f"the validator of {excerpt(span)} is not known", span)
    function = calls.member(owner, "validate", span)
    return m.Refined(span, m.Anything(span), validators.validator(function, "predicate"))


_BY_PLACE_OF_OPTIONS: tuple[dict[str, Allows], ...] = (
    {
        "IsString": lambda it: m.String(it.span),
        "IsBoolean": lambda it: m.Boolean(it.span),
        "IsInt": lambda it: m.Number(it.span, integer=True),
        "IsArray": lambda it: _array(it.span),
        "IsObject": lambda it: _object(it.span),
        "IsDate": lambda it: formats.date_shape(it.span),
        "IsDefined": lambda it: m.union(it.span, *_all_kinds(it.span)),
        "IsNotEmpty": lambda it: m.union(it.span, *_all_kinds(it.span, least_length=1)),
        "IsEmpty": lambda it: m.union(it.span, m.Const(it.span, ""), m.Const(it.span, None)),
        "IsPositive": lambda it: m.Number(it.span, minimum=0, exclusive_minimum=True),
        "IsNegative": lambda it: m.Number(it.span, maximum=0, exclusive_maximum=True),
        "ArrayNotEmpty": lambda it: _array(it.span, min_items=1),
        "ArrayUnique": _unique,
    },
    {
        **dict.fromkeys(("IsIn", "IsEnum"), _among),
        "IsNumber": _is_number,
        "Equals": lambda it: m.Const(it.span, _value(it)),
        "NotEquals": lambda it: _not_among(it.span, [_value(it)]),
        "IsNotIn": lambda it: _not_among(it.span, _typed(it, (list,), "a list")),
        "Min": lambda it: m.Number(it.span, minimum=_number(it)),
        "Max": lambda it: m.Number(it.span, maximum=_number(it)),
        "IsDivisibleBy": lambda it: m.Number(it.span, multiple_of=abs(int(_number(it))) or None),
        "MinLength": lambda it: m.String(it.span, min_length=_number(it)),
        "MaxLength": lambda it: m.String(it.span, max_length=_number(it)),
        "Contains": lambda it: m.String(it.span, patterns=(_text(it),)),
        "NotContains": lambda it: m.String(it.span, patterns=(rf"^(?![\s\S]*{_text(it)})",)),
        "ArrayMinSize": lambda it: _array(it.span, min_items=_number(it)),
        "ArrayMaxSize": lambda it: _array(it.span, max_items=_number(it)),
        "ArrayContains": lambda it: _holding(it, wanted=True),
        "ArrayNotContains": lambda it: _holding(it, wanted=False),
        "IsNotEmptyObject": _not_empty_object,
        "ValidateBy": _custom,
    },
    {"Length": _length},
)
