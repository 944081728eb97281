"""The shapes of scalars and arrays, with the limits that are set on them."""

import math
from functools import partial
from typing import Any

from contractlint.core.source import Span
from contractlint.notations.python import coercions
from contractlint.notations.python.both_directions import same
from contractlint.notations.python.coercions import lax
from contractlint.notations.python.context import Context
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.refusals import TextLimit
from contractlint.notations.python.scalars import Scalar
from contractlint.notations.python.settings import LIMITS
from contractlint.notations.views import Views
from contractlint.shapes.model import (
    Array,
    Boolean,
    Foreign,
    Number,
    Refined,
    Shape,
    String,
    Unchecked,
    Union,
)

_BOUNDS = ("gt", "ge", "lt", "le", "multiple_of")
_LENGTHS = ("min_length", "max_length")
PASSED_DOWN = LIMITS | {
    "strip_whitespace",
    "unique_items",
    "coerce_numbers_to_str",
    "max_digits",
    "decimal_places",
    "tz",
    "allowed_schemes",
    "host_required",
}
_ZONED = {"iso-date-time": ("date-time-local", "date-time"), "time": ("time-local", "time")}
"""The format of a type where msgspec is told to forbid a time zone, and where to require one."""
_DECIMAL = r"^\s*[-+]?(?:[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\s*$"


def is_lax(context: Context) -> bool:
    stated = dict(context.options).get("strict")
    return context.coerces and not (stated.constant() if stated else context.config.strict)


def scalar_views(name: str, scalar: Scalar, span: Span, context: Context) -> Views:
    options, config = dict(context.options), context.config
    span = _place(span, options)
    if scalar.kind == "decimal" and context.library:
        number, text = _number(span, scalar, options), String(span, patterns=(_DECIMAL,))
        either = Union(span, (number, _unchecked(text, options)))
        return Views(either, number if config.dialect.writes_decimal_as_number else text)
    shape = _declared(name, scalar, span, context)
    if not context.library:
        return same(shape if scalar.is_native else Foreign(span, name.rpartition(".")[2], shape))
    conversions = _conversions(name, scalar, context)
    if coercions.stripped in conversions and isinstance(shape, String) and (least := shape.min_length):
        shape = Refined(span, shape, TextLimit(span, lambda text: len(text.strip()) >= least, (least,)))
    reads = _further_checks(shape, name, scalar, options)
    for convert in conversions:
        reads = lax(reads, convert)
    if scalar.longest:
        shape = String(span, max_length=scalar.longest, format=scalar.format)
    is_a_number = (scalar.format or "").removeprefix("iso-").removesuffix("-local") in config.numeric_times
    return Views(reads, Number(span) if is_a_number else shape)


def _declared(name: str, scalar: Scalar, span: Span, context: Context) -> Shape:
    options = dict(context.options)
    if scalar.kind == "decimal":
        return String(span, patterns=(_DECIMAL,))
    if scalar.kind == "boolean":
        return Boolean(span)
    if scalar.kind != "string":
        return _number(span, scalar, options)
    if scalar.is_native or not scalar.format:
        is_text = name in ("builtins.str", "pydantic.StrictStr")
        return _string(span, scalar, dict(context.config.string_limits if is_text else ()) | options)
    form = (
        _ZONED[scalar.format][bool(options["tz"].constant())]
        if "tz" in options and scalar.format in _ZONED
        else scalar.format
    )
    return String(span, format=form, implied=form != "uri")


def _further_checks(shape: Shape, name: str, scalar: Scalar, options: dict[str, Expression]) -> Shape:
    if version := scalar.uuid_version:
        shape = Refined(
            shape.span, shape, TextLimit(shape.span, lambda text: text.replace("-", "")[-20:-19] == version)
        )
    if scalar.narrows:
        reason = f"`{name.partition('.')[2]}` refuses some strings by a test that is not evaluated"
        shape = Unchecked(shape.span, shape, "refinement", reason=reason)
    return _unchecked(shape, options) if scalar.format and not scalar.is_native else shape


def _conversions(name: str, scalar: Scalar, context: Context) -> list[coercions.Conversion]:
    found = [scalar.always, scalar.lax if is_lax(context) else None]
    if context.coerces and scalar.lax and scalar.format in ("date", "date-time", "iso-date-time"):
        found.append(partial(coercions.from_timestamp_text, scalar.lax))
    if "tz" in dict(context.options):
        return []
    if name == "builtins.str":
        options, config = dict(context.options), context.config
        numbers, strips = options.get("coerce_numbers_to_str"), options.get("strip_whitespace")
        if is_lax(context) and (numbers.constant() if numbers else config.numbers_to_strings):
            found.append(config.dialect.to_text)
        if strips.constant() if strips else config.strips_whitespace:
            found.append(coercions.stripped)
    return [convert for convert in found if convert]


def array_of(span: Span, items: Shape, context: Context, *, unique: bool = False) -> Array:
    options = dict(context.options)
    least, most = _lengths(options)
    unique = unique or ("unique_items" in options and bool(options["unique_items"].constant()))
    return Array(_place(span, options), items, least, most, unique)


def _lengths(options: dict[str, Expression]) -> tuple[int, int | None]:
    least, most = (options[name].number() if name in options else None for name in _LENGTHS)
    return int(least or 0), int(most) if most is not None and math.isfinite(most) else None


def _number(span: Span, scalar: Scalar, options: dict[str, Expression]) -> Number:
    bounds: dict[str, Any] = scalar.limits | {
        name: options[name].number() for name in _BOUNDS if name in options
    }
    lower = max(((bounds[name], name == "gt") for name in ("gt", "ge") if name in bounds), default=None)
    upper = min(((bounds[name], name == "le") for name in ("lt", "le") if name in bounds), default=None)
    return Number(
        span,
        integer=scalar.kind == "integer",
        minimum=lower and lower[0],
        maximum=upper and upper[0],
        exclusive_minimum=bool(lower and lower[1]),
        exclusive_maximum=bool(upper and not upper[1]),
        multiple_of=bounds.get("multiple_of") or None,
    )


def _string(span: Span, scalar: Scalar, options: dict[str, Expression]) -> String:
    patterns = [options["pattern"].pattern()] if "pattern" in options else []
    if "regex" in options:  # Pydantic 1 matches from the start.
        pattern = options["regex"].pattern()
        patterns.append(pattern if pattern.startswith("^") and "|" not in pattern else f"^(?:{pattern})")
    return String(span, *_lengths(options), tuple(patterns), scalar.format)


def _unchecked(shape: Shape, options: dict[str, Expression]) -> Shape:
    """Bounds on a date or on the digits of a decimal have no place in a string's shape."""
    stated = next((value for name, value in options.items() if name not in ("strict", "tz")), None)
    reason = "this limit is not evaluated on a value that is sent as a string"
    return Unchecked(stated.span, shape, "refinement", reason=reason) if stated else shape


def _place(span: Span, options: dict[str, Expression]) -> Span:
    """The type; but where limits are put on an alias, the limits, since the alias does not show them."""
    stated = next((value.span for name, value in options.items() if name != "strict"), span)
    is_beside = stated.source is span.source and 0 <= stated.start - span.start < 1000
    between = span.source.text[span.start : stated.start] if is_beside else ""
    return span if is_beside and "\n" not in between.rpartition("(")[0] else stated
