"""Puts a schema's checks on its shape."""

import math
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.notations.builders import schemas
from contractlint.shapes import model as shapes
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


def rule(test: Test | Undecided, error_text: schemas.ErrorText | None = None) -> schemas.Custom:
    return schemas.Custom(
        span=test.span, error_text=error_text, validator=lambda: test, counted=isinstance(test, Undecided)
    )


def narrowed(shape: shapes.Shape, check: schemas.Check) -> shapes.Shape:
    match check:
        case schemas.Limit():
            return _each_part(shape, lambda part: _limited(part, check))
        case schemas.OneOf():
            allowed = [value for value in check.values if not judge(shape, value).refused]
            return shapes.union(check.span, *(shapes.Const(check.span, value) for value in allowed))
        case schemas.Custom():
            return shapes.Refined(shape.span, shape, check.validator())
    return shape


def without_null(shape: shapes.Shape) -> shapes.Shape:
    def drop(part: shapes.Shape) -> shapes.Shape:
        match part:
            case shapes.Anything():
                return shapes.Refined(part.span, part, Test(part.span, lambda probe: probe is None, (None,)))
            case shapes.Coerced(also_reads=reads):
                return replace(part, also_reads=lambda probe: probe is not None and reads(probe))
            case shapes.Const(value=None):
                return shapes.Union(part.span, ())
        return part

    return _each_part(shape, drop)


def _each_part(shape: shapes.Shape, change: Callable[[shapes.Shape], shapes.Shape]) -> shapes.Shape:
    """Changes each alternative, and then each wrapper around it."""
    match shape:
        case shapes.Wrapper():
            return change(replace(shape, base=_each_part(shape.base, change)))
        case shapes.Union() | shapes.Intersection():
            return replace(shape, members=tuple(_each_part(member, change) for member in shape.members))
        case shapes.Lazy():
            return shapes.Lazy(shape.span, lambda: _each_part(shape.force(), change))
    return change(shape)


def _limited(shape: shapes.Shape, limit: schemas.Limit) -> shapes.Shape:
    is_date = isinstance(shape, shapes.Foreign) and shape.wire is not None
    if is_date or isinstance(shape, shapes.Object | shapes.Tuple | shapes.Anything):
        return shapes.Unchecked(
            limit.span, shape, "refinement", reason="this limit is not evaluated on such a value"
        )
    allowed = _allowed(shape_kind(shape), limit, shape.span)
    return shape if allowed is None else meet(shape, allowed) or shapes.Union(shape.span, ())


def _allowed(kind: Kind | None, limit: schemas.Limit, span: Span) -> shapes.Shape | None:
    """All values of a kind that pass the limit. None if it does not hold that kind."""
    value = limit.value
    match kind, limit.kind:
        case "number", "min" | "above":
            return shapes.Number(span, minimum=value, exclusive_minimum=limit.kind == "above")
        case "number", "max" | "below":
            return shapes.Number(span, maximum=value, exclusive_maximum=limit.kind == "below")
        case "number", "integer":
            return shapes.Number(span, integer=True)
        case "number", "multiple":
            return shapes.Number(span, multiple_of=abs(value))
        case "string", "min":
            return shapes.String(span, min_length=max(0, math.ceil(value)))
        case "string", "max":
            return shapes.String(span, max_length=math.floor(value))
        case "string", "pattern":
            return shapes.String(span, patterns=(value,))
        case "string", "format":
            return shapes.String(span, format=value)
        case "array", "min":
            return shapes.Array(span, shapes.Anything(span), min_items=math.ceil(value))
        case "array", "max":
            return shapes.Array(span, shapes.Anything(span), max_items=math.floor(value))
        case "array", "unique":
            return shapes.Array(span, shapes.Anything(span), unique=True)
    return None
