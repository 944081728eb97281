"""Describes what code accepts as a plain shape, for display. Comparison probes the code directly."""

from collections.abc import Iterator
from functools import partial

from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Field,
    Lazy,
    Number,
    Object,
    Probed,
    Shape,
    String,
    Union,
    Unknown,
    remembered,
)
from contractlint.shapes.paths import Items, Values, Variant
from contractlint.shapes.probe_values import Landmarks, code_place, hints_of, landmarks, probes
from contractlint.shapes.scalars import JSON_KINDS, Kind, is_fraction, value_key
from contractlint.shapes.selection import field_slot, inside
from contractlint.shapes.verdicts import Probe, Sized

_Ancestors = dict[object, Shape]


def infer(shape: Shape, ancestors: _Ancestors | None = None) -> Shape:
    if not isinstance(shape, Probed):
        return remembered(shape, "inferred", partial(_infer, shape, {})) if ancestors is None else shape
    ancestors = ancestors or {}
    place = code_place(shape)
    if place in ancestors:
        return ancestors[place]
    inferred: Shape = Lazy(shape.span, lambda: _infer(shape, {**ancestors, place: inferred}))
    return inferred


def _infer(shape: Shape, ancestors: _Ancestors) -> Shape:
    members: list[Shape] = []
    refuses = False
    for kind in JSON_KINDS:
        verdicts = [(probe, judge(shape, probe)) for probe in probes(kind, landmarks(shape), Landmarks())]
        if doubt := next((verdict for _, verdict in verdicts if verdict.outcome == "undecided"), None):
            return Unknown(doubt.span, doubt.message or "this cannot be evaluated")
        accepted = [probe for probe, verdict in verdicts if verdict.accepted]
        refused = [probe for probe, verdict in verdicts if verdict.refused]
        refuses |= bool(refused)
        members += _of_kind(shape, kind, accepted, refused, ancestors) if accepted else ()
    is_unlooked = not isinstance(shape, Probed) or not hints_of(shape).fields
    return Anything(shape.span) if is_unlooked and not refuses else Union(shape.span, tuple(members))


def _of_kind(
    shape: Shape, kind: Kind, accepted: list[Probe], refused: list[Probe], ancestors: _Ancestors
) -> Iterator[Shape]:
    span, marks = shape.span, landmarks(shape)
    stated = set(map(value_key, marks.values))
    if kind == "object" and isinstance(shape, Probed):
        yield from _objects(shape, ancestors)
    elif kind == "array" and isinstance(shape, Probed):
        yield _array(shape, accepted, refused, ancestors)
    elif kind == "boolean" and not refused:
        yield Boolean(span)
    elif kind in ("boolean", "null") or all(value_key(probe) in stated for probe in accepted):
        yield from (Const(span, probe) for probe in accepted)
    elif kind == "string":
        yield _string(shape, accepted, refused)
    else:
        yield _number(shape, accepted, refused)


def _array(shape: Probed, accepted: list[Probe], refused: list[Probe], ancestors: _Ancestors) -> Array:
    lengths = [[probe.length for probe in group if isinstance(probe, Sized)] for group in (accepted, refused)]
    least, most = _range(*lengths)
    items = infer(inside(shape, Items()), ancestors)
    return Array(shape.span, items, int(least or 0), None if most is None else int(most))


def _string(shape: Shape, accepted: list[str], refused: list[str]) -> String:
    marks = landmarks(shape)
    patterns = tuple(marks.patterns) if len(marks.patterns) == 1 and "other" in refused else ()
    if not marks.lengths:
        return String(shape.span, patterns=patterns)
    least, most = _range(list(map(len, accepted)), list(map(len, refused)))
    return String(shape.span, int(least or 0), int(most) if most else None, patterns)


def _number(shape: Shape, accepted: list[float], refused: list[float]) -> Number:
    is_integer = not any(map(is_fraction, accepted))
    low, high = _range(accepted, [number for number in refused if not (is_integer and is_fraction(number))])
    bounds = landmarks(shape).bounds
    # An exclusive bound is itself refused, and is the nearest one outside what was accepted.
    below = max((b for b in bounds if low is not None and b <= low), default=low)
    above = min((b for b in bounds if high is not None and b >= high), default=high)
    return Number(shape.span, is_integer, below, above, below != low, above != high)


def _range(
    accepted: list[float] | list[int], refused: list[float] | list[int]
) -> tuple[float | None, float | None]:
    if not accepted:
        return None, None
    low, high = min(accepted), max(accepted)
    is_bounded_below = any(number < low for number in refused)
    is_bounded_above = any(number > high for number in refused)
    return low if is_bounded_below else None, high if is_bounded_above else None


def _objects(shape: Probed, ancestors: _Ancestors) -> Iterator[Shape]:
    names = hints_of(shape).fields
    if not names:
        yield Object(shape.span, extra=infer(inside(shape, Values()), ancestors))
        return
    for tag in names:
        field = inside(shape, tag)
        values = [value for value in landmarks(field).values if judge(field, value).accepted]
        variants = [(value, inside(shape, Variant(tag, value))) for value in values]
        looked_at = {
            frozenset(hints_of(variant).fields) for _, variant in variants if isinstance(variant, Probed)
        }
        if len(looked_at) > 1 and judge(field, "other").refused:
            for value, variant in variants:
                assert isinstance(variant, Probed)
                fields = _fields(variant, ancestors) | {tag: Field(tag, field.span, Const(field.span, value))}
                yield Object(shape.span, fields)
            return
    yield Object(shape.span, _fields(shape, ancestors))


def _fields(shape: Probed, ancestors: _Ancestors) -> dict[str, Field]:
    slots = ((name, field_slot(shape, name)) for name in hints_of(shape).fields)
    return {
        name: Field(name, slot.span, infer(slot.shape, ancestors), slot.optional is not False)
        for name, slot in slots
        if slot
    }
