"""The shapes of scalars and arrays, with the limits that are set on them."""

import math
from functools import partial
from typing import Any

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.languages.python.expressions import Expression
from contractlint.notations.python import coercions
from contractlint.notations.python.coercions import lax
from contractlint.notations.python.context import Context
from contractlint.notations.python.pairs import same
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
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Probe, Verdict

_BOUNDS = ("gt", "ge", "lt", "le", "multiple_of")
_LENGTHS = ("min_length", "max_length")
PASSED_DOWN = LIMITS | {
    "strip_whitespace",
    "unique_items",
    "coerce_numbers_to_str",
    "max_digits",
    "decimal_places",
}
_DECIMAL = r"^\s*[-+]?(?:[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\s*$"


def is_lax(context: Context) -> bool:
    stated = dict(context.options).get("strict")
    return context.library == "pydantic" and not (stated.constant() if stated else context.config.strict)


def scalar_views(name: str, scalar: Scalar, span: Span, context: Context) -> Views:
    options = dict(context.options)
    span = _place(span, options)
    shape: Shape
    if scalar.kind == "decimal":
        shape = String(span, patterns=(_DECIMAL,))
        if context.library:
            number = _number(span, scalar, options)
            return Views(
                Union(span, (number, _unchecked(shape, options))), number if context.config.is_v1 else shape
            )
    elif scalar.kind == "boolean":
        shape = Boolean(span)
    elif scalar.kind != "string":
        shape = _number(span, scalar, options)
    elif scalar.is_native or not scalar.format:
        is_text = name in ("builtins.str", "pydantic.StrictStr")
        shape = _string(span, scalar, dict(context.config.string_limits if is_text else ()) | options)
    else:
        shape = String(span, format=scalar.format)
    if not context.library:
        return same(shape if scalar.is_native else Foreign(span, name.rpartition(".")[2], shape))
    conversions = _conversions(name, scalar, context)
    if coercions.stripped in conversions and isinstance(shape, String) and shape.min_length:
        shape = Refined(span, shape, _LongEnoughWhenStripped(span, shape.min_length))
    reads = _unchecked(shape, options) if scalar.format and not scalar.is_native else shape
    for convert in conversions:
        reads = lax(reads, convert)
    if scalar.longest:
        shape = String(span, max_length=scalar.longest, format=scalar.format)
    config = context.config
    is_a_number = (
        scalar.format in config.numeric_times or name.rpartition(".")[2] in config.encoded_as_numbers
    )
    return Views(reads, Number(span) if is_a_number and isinstance(shape, String) else shape)


class _LongEnoughWhenStripped(Struct, eq=False):
    span: Span
    least: int

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if isinstance(probe, str) and len(probe.strip()) < self.least:
            return Verdict("refused", self.span, facet="limit")
        return Verdict("accepted", self.span)

    def hints(self, path: FieldPath) -> Hints:
        return Hints(self.span, lengths=[self.least])


def _conversions(name: str, scalar: Scalar, context: Context) -> list[coercions.Conversion]:
    found = [scalar.always, scalar.lax if is_lax(context) else None]
    if context.library == "pydantic" and scalar.lax and scalar.format in ("date", "date-time"):
        found.append(partial(coercions.from_timestamp_text, scalar.lax))
    if name == "builtins.str":
        options, config = dict(context.options), context.config
        numbers, strips = options.get("coerce_numbers_to_str"), options.get("strip_whitespace")
        if is_lax(context) and (numbers.constant() if numbers else config.numbers_to_strings):
            found.append(coercions.number_to_string)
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
    stated = next((value for name, value in options.items() if name != "strict"), None)
    return Unchecked(stated.span, shape, "refinement") if stated else shape


def _place(span: Span, options: dict[str, Expression]) -> Span:
    """The type; but where limits are put on an alias, the limits, since the alias does not show them."""
    stated = next((value.span for name, value in options.items() if name != "strict"), span)
    is_beside = stated.source is span.source and 0 <= stated.start - span.start < 1000
    between = span.source.text[span.start : stated.start] if is_beside else ""
    return span if is_beside and "\n" not in between.rpartition("(")[0] else stated
