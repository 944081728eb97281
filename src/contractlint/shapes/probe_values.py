"""The probes for a pair of shapes: the few values that are enough to tell them apart.

These are the literals, each bound with its neighbours, and a fresh value of each kind.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec import Struct

from contractlint.documents.nodes import Json
from contractlint.shapes.model import Array, Const, Number, Probed, Shape, String, Tuple, remembered
from contractlint.shapes.normal import checks_of, normalize
from contractlint.shapes.patterns import format_example, pattern_examples
from contractlint.shapes.scalars import Kind, kind_of, value_key
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized

MAX_PROBE_LENGTH = 1_000_001


class Landmarks(Struct):
    """Everything that a shape holds a value against."""

    values: list[Json] = []
    bounds: list[float] = []
    ranges: list[float] = []
    """The bounds that integer types imply."""
    steps: list[float] = []
    lengths: list[int] = []
    patterns: list[str] = []
    formats: list[str] = []
    """An example of each."""
    runs_code: bool = False

    @property
    def states_form(self) -> bool:
        return bool(self.patterns or self.formats)


def hints_of(shape: Probed) -> Hints:
    return remembered(shape, "hints", lambda: shape.validator.hints(shape.path))


def code_place(shape: Probed) -> object:
    """A recursive validator has endless paths, but comes back to the same code."""
    hints = hints_of(shape)
    return (shape.validator, hints.span, *hints.fields.values())


def landmarks(shape: Shape) -> Landmarks:
    return remembered(normalize(shape), "landmarks", lambda: _gather(shape))


def _gather(shape: Shape) -> Landmarks:
    marks = Landmarks()
    options = normalize(shape).options
    code = [check.hints(()) for check in checks_of(options)]
    for option in options:
        if isinstance(option.shape, Probed):
            code.append(hints_of(option.shape))
        else:
            _note_alternative(marks, option.shape)
    marks.runs_code = bool(code)
    for hints in code:
        marks.values += hints.values
        marks.bounds += hints.bounds
        marks.lengths += hints.lengths
        marks.patterns += hints.patterns
    marks.bounds = [bound for bound in marks.bounds if abs(bound) < 1e300]
    return marks


def _note_alternative(marks: Landmarks, shape: Shape) -> None:
    match shape:
        case Const(value=value):
            marks.values.append(value)
        case Number(minimum=low, maximum=high, multiple_of=step, implied_range=width):
            marks.ranges += width or ()
            marks.bounds += [bound for bound in (low, high) if bound is not None]
            marks.steps += [step] if step else []
        case String(min_length=least, max_length=most, patterns=patterns, format=name):
            marks.lengths += _stated(least, most)
            marks.patterns += patterns
            marks.formats += filter(None, [format_example(name)])
        case Array(min_items=least, max_items=most):
            marks.lengths += _stated(least, most)
        case Tuple(items=items, required=required):
            marks.lengths += (required, len(items))


def landmarks_of_hints(hints: Hints) -> Landmarks:
    return Landmarks(
        [*hints.values], [*hints.bounds], lengths=[*hints.lengths], patterns=[*hints.patterns], runs_code=True
    )


def _stated(least: int, most: int | None) -> list[int]:
    return [least] * (least > 0) + ([] if most is None else [most])


def probes(kind: Kind, own: Landmarks, other: Landmarks) -> list[Probe]:
    """Plain values come first, because the first that proves a point becomes the witness."""
    stated = [value for value in (*own.values, *other.values) if kind_of(value) == kind]
    taken = set(map(value_key, stated))
    near = {n + d for n in (*own.lengths, *other.lengths) for d in (-1, 0, 1)}
    # `if not value` sets a least length without naming one.
    lengths = sorted(near | {0} if other.runs_code else near)
    lengths = [length for length in lengths if 0 <= length <= MAX_PROBE_LENGTH]
    fresh: Iterable[Probe]
    match kind:
        case "string":
            fresh = _strings(taken, lengths, own, other)
        case "number":
            bounds = {*own.bounds, *other.bounds, *(other.ranges if own.bounds else ())}
            fresh = _numbers(taken, sorted(bounds), [*own.steps, *other.steps])
        case "array":
            fresh = [Marker.SOME_ARRAY, *map(Sized, lengths)]
        case "object":
            fresh = [Marker.SOME_OBJECT]
        case "boolean":
            fresh = [True, False]
        case _:
            fresh = [None]
    return list({value_key(probe): probe for probe in (*fresh, *stated)}.values())


def _strings(
    taken: set[object] | set[Probe], lengths: list[int], own: Landmarks, other: Landmarks
) -> Iterator[str]:
    fresh = "other"
    while fresh in taken:
        fresh += "-x"
    yield fresh
    yield from own.formats
    yield from other.formats
    formed = [text for pattern in (*own.patterns, *other.patterns) for text in pattern_examples(pattern)]
    if len(own.patterns) > 1:
        firsts = [text for pattern in own.patterns for text in pattern_examples(pattern)[:1]]
        formed[:0] = ["".join(firsts), "".join(reversed(firsts))]
    yield from formed
    yield from (text.swapcase() for text in formed[:1])
    for length in lengths:
        yield "x" * length
        if own.states_form:
            yield from (letter * length for letter in "1A")
            yield from (
                text[-1:].join([text] + [""] * (length - len(text))) for text in own.formats + formed[:2]
            )


def _numbers(taken: set[Probe], bounds: list[float], steps: list[float]) -> Iterator[float]:
    yield next(number for number in range(7, 10**9, 6) if number not in taken)
    near = _multiples_near([0, *bounds], steps) + _around(map(math.floor, bounds), (-1, 0, 1, 2))
    near += [*bounds, *((low + high) / 2 for low, high in pairwise(bounds))]
    near += _around((number for number in sorted(taken) if abs(number) < 1e300), (-1, 1))
    near += [0.5, *_around(bounds, (0.5, -0.5))]
    near += [number for step in steps for number in _around(near[:8], (step / 2, 1))]
    yield from (int(number) if number == int(number) else round(number, 12) for number in near)


def _multiples_near(numbers: list[float], steps: list[float]) -> list[float]:
    return [
        step * (math.floor(number / step) + offset)
        for step in steps
        for number in numbers
        for offset in (1, 2, 0, -1)
    ]


def _around(numbers: Iterable[float], offsets: tuple[float, ...]) -> list[float]:
    return [number + offset for number in numbers for offset in offsets]
