"""Puts a schema's checks on its shape."""

import math
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.notations.builders import schemas as s
from contractlint.shapes import model as m
from contractlint.shapes.intersections import meet
from contractlint.shapes.judging import judge
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.scalars import Kind, shape_kind
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized, Verdict


class Test(Struct, eq=False):
    """A validator for a rule of the library that no shape can state."""

    span: Span
    refuses: Callable[[Probe], bool]
    values: tuple[Probe, ...] = ()
    """Those that the rule names."""
    facet: Literal["limit", "pattern"] | None = None
    lengths: tuple[int, ...] = ()

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if path or isinstance(probe, Marker | Sized) or not self.refuses(probe):
            return Verdict("accepted", self.span)
        return Verdict("refused", self.span, facet=self.facet)

    def hints(self, path: FieldPath) -> Hints:
        if path or not (self.values or self.lengths):
            return Hints()
        return Hints(self.span, list(self.values), lengths=list(self.lengths))


class Undecided(Struct, eq=False):
    """A validator for a check that was not understood."""

    span: Span
    reason: str

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        return Verdict("accepted", self.span) if path else Verdict("undecided", self.span, self.reason)

    def hints(self, path: FieldPath) -> Hints:
        return Hints() if path else Hints(self.span)


def rule(test: Test | Undecided, says: s.Says | None = None) -> s.Custom:
    return s.Custom(span=test.span, says=says, validator=lambda: test, counted=isinstance(test, Undecided))


def narrowed(shape: m.Shape, check: s.Check) -> m.Shape:
    match check:
        case s.Limit():
            return _each_part(shape, lambda part: _limited(part, check))
        case s.Among():
            allowed = [value for value in check.values if not judge(shape, value).refused]
            return m.union(check.span, *(m.Const(check.span, value) for value in allowed))
        case s.Custom():
            return m.Refined(shape.span, shape, check.validator())
    return shape


def without_null(shape: m.Shape) -> m.Shape:
    def drop(part: m.Shape) -> m.Shape:
        match part:
            case m.Anything():
                return m.Refined(part.span, part, Test(part.span, lambda probe: probe is None, (None,)))
            case m.Coerced(also_reads=reads):
                return replace(part, also_reads=lambda probe: probe is not None and reads(probe))
            case m.Const(value=None):
                return m.Union(part.span, ())
        return part

    return _each_part(shape, drop)


def _each_part(shape: m.Shape, change: Callable[[m.Shape], m.Shape]) -> m.Shape:
    """Changes each alternative, and then each wrapper around it."""
    match shape:
        case m.Wrapper():
            return change(replace(shape, base=_each_part(shape.base, change)))
        case m.Union() | m.Intersection():
            return replace(shape, members=tuple(_each_part(member, change) for member in shape.members))
        case m.Lazy():
            return m.Lazy(shape.span, lambda: _each_part(shape.force(), change))
    return change(shape)


def _limited(shape: m.Shape, limit: s.Limit) -> m.Shape:
    is_date = isinstance(shape, m.Foreign) and shape.wire is not None
    if is_date or isinstance(shape, m.Object | m.Tuple | m.Anything):
        return m.Unchecked(
            limit.span, shape, "refinement", reason="this limit is not evaluated on such a value"
        )
    allowed = _allowed(shape_kind(shape), limit, shape.span)
    return shape if allowed is None else meet(shape, allowed) or m.Union(shape.span, ())


def _allowed(kind: Kind | None, limit: s.Limit, span: Span) -> m.Shape | None:
    """All values of a kind that pass the limit. None if it does not hold that kind."""
    value = limit.value
    match kind, limit.kind:
        case "number", "min" | "above":
            return m.Number(span, minimum=value, exclusive_minimum=limit.kind == "above")
        case "number", "max" | "below":
            return m.Number(span, maximum=value, exclusive_maximum=limit.kind == "below")
        case "number", "integer":
            return m.Number(span, integer=True)
        case "number", "multiple":
            return m.Number(span, multiple_of=abs(value))
        case "string", "min":
            return m.String(span, min_length=max(0, math.ceil(value)))
        case "string", "max":
            return m.String(span, max_length=math.floor(value))
        case "string", "pattern":
            return m.String(span, patterns=(value,))
        case "string", "format":
            return m.String(span, format=value)
        case "array", "min":
            return m.Array(span, m.Anything(span), min_items=math.ceil(value))
        case "array", "max":
            return m.Array(span, m.Anything(span), max_items=math.floor(value))
        case "array", "unique":
            return m.Array(span, m.Anything(span), unique=True)
    return None
