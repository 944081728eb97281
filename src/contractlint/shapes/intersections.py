"""What two alternatives both allow."""

import math
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from msgspec.structs import replace

from contractlint.shapes.model import (
    Anything,
    Array,
    Const,
    Foreign,
    Intersection,
    Number,
    Object,
    Probed,
    Shape,
    String,
    Tuple,
    Union,
    Unknown,
    remembered,
)
from contractlint.shapes.scalars import judge_scalar, shape_kind

T = TypeVar("T")


def meet(a: Shape, b: Shape) -> Shape | None:
    """What both alternatives allow; None if nothing."""
    if a is b or isinstance(b, Anything):
        return a
    if isinstance(a, Anything):
        return b
    for one, other in ((a, b), (b, a)):
        if isinstance(one, Unknown) and isinstance(other, Object):
            # The known fields stay readable; only a contract that needs the rest depends on it.
            return remembered(other, one, partial(replace, other, extra=one))
        if isinstance(one, Unknown | Probed | Foreign):
            return one
    if shape_kind(a) != shape_kind(b):
        return None
    for one, other in ((a, b), (b, a)):
        if isinstance(one, Const):
            return None if judge_scalar(other, one.value).refused else one
    return remembered(a, b, lambda: _meet_same_kind(a, b))


def _meet_same_kind(a: Shape, b: Shape) -> Shape | None:
    match a, b:
        case Object(), Object():
            return _meet_objects(a, b)
        case String(), String():
            most = _tighter(min, a.max_length, b.max_length)
            formatted = max(b, a, key=lambda text: (bool(text.format), not text.implied))
            return String(
                b.span,
                max(a.min_length, b.min_length),
                most,
                a.patterns + b.patterns,
                formatted.format,
                formatted.implied,
            )
        case Number(), Number():
            low = max(
                a, b, key=lambda n: (-math.inf if n.minimum is None else n.minimum, n.exclusive_minimum)
            )
            high = min(
                a, b, key=lambda n: (math.inf if n.maximum is None else n.maximum, not n.exclusive_maximum)
            )
            return Number(
                b.span,
                a.integer or b.integer,
                low.minimum,
                high.maximum,
                low.exclusive_minimum,
                high.exclusive_maximum,
                _tighter(_common_multiple, a.multiple_of, b.multiple_of),
                a.implied_range or b.implied_range,
            )
        case Array(), Array():
            most = _tighter(min, a.max_items, b.max_items)
            return Array(
                a.span, _both(a.items, b.items), max(a.min_items, b.min_items), most, a.unique or b.unique
            )
        case Tuple(), Array() | Tuple():
            return _meet_tuple(a, b)
        case Array(), Tuple():
            return _meet_tuple(b, a)
    return a


def _meet_tuple(fixed: Tuple, other: Array | Tuple) -> Shape | None:
    if isinstance(other, Array):
        if other.unique or (fixed.rest and (other.max_items or 0) > len(fixed.items)):
            return Unknown(other.span, "these limits on a tuple are not understood")
        other = _as_tuple(other, len(fixed.items))
    items = []
    for first, second in zip_longest(fixed.items, other.items):
        first, second = first or fixed.rest, second or other.rest
        if not (first and second):
            break
        items.append(_both(first, second))
    rest = fixed.rest and other.rest and _both(fixed.rest, other.rest)
    required = max(fixed.required, other.required)
    return Tuple(fixed.span, tuple(items), required, rest) if rest or required <= len(items) else None


def _as_tuple(array: Array, most_places: int) -> Tuple:
    if array.max_items is None:
        return Tuple(array.span, (), array.min_items, array.items)
    return Tuple(array.span, (array.items,) * min(array.max_items, most_places), array.min_items)


def _meet_objects(a: Object, b: Object) -> Object:
    fields = {}
    for name in a.fields | b.fields:
        first, second = a.fields.get(name), b.fields.get(name)
        if first and second:
            fields[name] = replace(
                second,
                shape=_both(first.shape, second.shape),
                optional=first.optional and second.optional,
                default=second.default or first.default,
                doc=second.doc or first.doc,
            )
            continue
        field, other = (first, b) if first else (b.fields[name], a)
        if other.strict:
            field = replace(field, shape=Union(other.span, ()))
        elif other.extra and not isinstance(other.extra, Unknown):
            field = replace(field, shape=_both(field.shape, other.extra))
        fields[name] = field
    strict = a.strict or b.strict
    extra = None if strict else _tighter(_both, a.extra, b.extra)
    span = a.span if a.fields or not b.fields else b.span
    return Object(span, fields, extra, strict, _tighter(_both, a.keys, b.keys))


def _both(a: Shape, b: Shape) -> Shape:
    if a is b or isinstance(b, Anything):
        return a
    return b if isinstance(a, Anything) else remembered(a, ("both", b), lambda: Intersection(b.span, (a, b)))


def _tighter(choose: Callable[[T, T], T], a: T | None, b: T | None) -> T | None:
    return b if a is None else a if b is None else choose(a, b)


def _common_multiple(a: float, b: float) -> float:
    from fractions import Fraction

    first = Fraction(str(a))
    multiple = first * (first / Fraction(str(b))).denominator if b else first
    return int(multiple) if multiple.denominator == 1 else float(multiple)
