"""What two alternatives both allow."""

import math
from collections.abc import Callable
from functools import partial, reduce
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
from contractlint.shapes.patterns import matches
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
        case (Tuple(), Array()) | (Array(), Tuple()):
            fixed, array = (a, b) if isinstance(a, Tuple) else (b, a)
            assert isinstance(fixed, Tuple) and isinstance(array, Array)
            items = tuple(_both(item, array.items) for item in fixed.items)
            return Tuple(
                a.span,
                items,
                max(fixed.required, array.min_items),
                fixed.rest and _both(fixed.rest, array.items),
            )
        case Tuple(), Tuple():
            return Unknown(b.span, "an intersection of two tuples is not understood")
    return a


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
        if places := [values for pattern, values in other.patterned.items() if matches(pattern, name)]:
            field = replace(field, shape=reduce(_both, places, field.shape))
        elif other.strict:
            field = replace(field, shape=Union(other.span, ()))
        elif other.extra and not isinstance(other.extra, Unknown):
            field = replace(field, shape=_both(field.shape, other.extra))
        fields[name] = field
    strict = a.strict or b.strict
    extra = None if strict else _tighter(_both, a.extra, b.extra)
    patterned = a.patterned | {
        pattern: _both(a.patterned.get(pattern, values), values) for pattern, values in b.patterned.items()
    }
    span = a.span if a.fields or not b.fields else b.span
    return Object(span, fields, extra, strict, a.keys or b.keys, patterned)


def _both(a: Shape, b: Shape) -> Shape:
    if a is b or isinstance(b, Anything):
        return a
    return b if isinstance(a, Anything) else remembered(a, ("both", b), lambda: Intersection(b.span, (a, b)))


def _tighter(choose: Callable[[T, T], T], a: T | None, b: T | None) -> T | None:
    return b if a is None else a if b is None else choose(a, b)


def _common_multiple(a: float, b: float) -> float:
    return math.lcm(int(a), int(b)) if a == int(a) and b == int(b) else max(a, b)
