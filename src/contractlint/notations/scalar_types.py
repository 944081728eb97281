"""Scalars that Go and Rust share, whose range or format comes with their type or from a rule."""

from collections.abc import Callable

from contractlint.core.source import Span
from contractlint.shapes.model import (
    Anything,
    Array,
    Coerced,
    Intersection,
    Number,
    Shape,
    String,
    Unchecked,
    Union,
)
from contractlint.shapes.scalars import kind_of

Maker = Callable[[Span], Shape]


def integer(bits: int = 64, signed: bool = True) -> Maker:
    least = -(2 ** (bits - 1)) if signed else 0
    return lambda span: Number(span, integer=True, implied_range=(least, least + 2**bits - 1))


def implied(format: str) -> Maker:
    return lambda span: String(span, format=format, implied=True)


def integer_text(span: Span) -> Shape:
    """An integer in quotes, as the key of a map is."""
    return String(span, patterns=("^-?[0-9]+$",), implied=True)


def decimal(span: Span) -> Shape:
    """It is written as a string, and read from a number too."""
    return Coerced(span, String(span), _is_number)


def matching(pattern: str) -> Maker:
    return lambda span: String(span, patterns=(pattern,))


def formatted(*formats: str) -> Maker:
    if len(formats) == 1:
        return lambda span: String(span, format=formats[0])
    return lambda span: Union(span, tuple(String(span, format=format) for format in formats))


def sized(span: Span, is_text: bool, least: int = 0, most: int | None = None) -> Shape:
    return String(span, least, most) if is_text else Array(span, Anything(span), least, most)


def limited(shape: Shape, limits: list[Shape]) -> Shape:
    return Intersection(limits[-1].span, (shape, *limits)) if limits else shape


def not_evaluated(span: Span, shape: Shape, what: str) -> Shape:
    """A validation rule can only refuse more, so the shape around it is still compared."""
    return Unchecked(span, shape, "refinement", reason=f"{what} is not evaluated")


def _is_number(probe: object) -> bool:
    return kind_of(probe) == "number"
