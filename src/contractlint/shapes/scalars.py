"""JSON values one at a time: their kind, their identity, and whether a limit refuses them."""

import json
import math
from collections.abc import Hashable
from typing import Literal

from contractlint.documents.nodes import Json
from contractlint.shapes import model
from contractlint.shapes.model import Const, Number, Shape, String
from contractlint.shapes.patterns import fits_format, matches
from contractlint.shapes.verdicts import Marker, Probe, Sized, Verdict

Kind = Literal["string", "number", "boolean", "null", "array", "object", "absent"]
JSON_KINDS: tuple[Kind, ...] = ("string", "number", "boolean", "array", "object", "null")

_KINDS: dict[object, Kind] = {
    **dict.fromkeys((str, String), "string"),
    **dict.fromkeys((int, float, Number), "number"),
    **dict.fromkeys((bool, model.Boolean), "boolean"),
    **dict.fromkeys((list, Sized, Marker.SOME_ARRAY, model.Array, model.Tuple), "array"),
    **dict.fromkeys((dict, Marker.SOME_OBJECT, model.Object), "object"),
    type(None): "null",
    Marker.ABSENT: "absent",
}


def kind_of(probe: Probe) -> Kind:
    return _KINDS[probe if type(probe) is Marker else type(probe)]


def shape_kind(shape: Shape) -> Kind | None:
    """None for shapes that are not of one kind, such as `Anything`."""
    return kind_of(shape.value) if isinstance(shape, Const) else _KINDS.get(type(shape))


def value_key(probe: Probe) -> Hashable:
    """Equal for values that JSON holds equal: 1 and 1.0, but not 1 and true."""
    match probe:
        case bool():
            return ("boolean", probe)
        case list():
            return ("array", *map(value_key, probe))
        case dict():
            return frozenset((key, value_key(value)) for key, value in probe.items())
    key: Hashable = probe
    return key


def spell(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def is_fraction(probe: Probe) -> bool:
    return isinstance(probe, float) and not probe.is_integer()


def judge_scalar(shape: Shape, value: Json) -> Verdict:
    """The value is already of the shape's kind."""
    if isinstance(shape, Number):
        if shape.integer and is_fraction(value):
            return Verdict("refused", shape.span)
        if not _within(shape, value):
            return Verdict("refused", shape.span, facet="limit")
        if shape.implied_range and not shape.implied_range[0] <= value <= shape.implied_range[1]:
            return Verdict("refused", shape.span, facet="range")
    elif isinstance(shape, String):
        if not within_length(len(value), shape.min_length, shape.max_length):
            return Verdict("refused", shape.span, facet="limit")
        for pattern in shape.patterns:
            matched = matches(pattern, value)
            if matched is None:
                return Verdict("undecided", shape.span, f"the pattern `{pattern}` is malformed or too slow")
            if not matched:
                return Verdict("refused", shape.span, facet="pattern")
        if shape.format and not fits_format(shape.format, value):
            return Verdict("refused", shape.span, facet="pattern")
    return Verdict("accepted", shape.span)


def within_length(length: int, least: int, most: int | None) -> bool:
    return least <= length and (most is None or length <= most)


def _within(shape: Number, value: float) -> bool:
    low, high, step = shape.minimum, shape.maximum, shape.multiple_of
    if low is not None and (value < low or (shape.exclusive_minimum and value == low)):
        return False
    if high is not None and (value > high or (shape.exclusive_maximum and value == high)):
        return False
    return not step or is_multiple(value, step)


def is_multiple(value: float, step: float) -> bool:
    """Numbers are taken as the decimals that they were written as, so 0.3 is a multiple of 0.1."""
    from fractions import Fraction

    is_finite = abs(value) < math.inf and abs(step) < math.inf
    return is_finite and Fraction(str(value)) % Fraction(str(step)) == 0
