"""What a named type reads and what it writes: built on first use, and one object where the two are equal."""

from collections.abc import Callable
from functools import cache

from msgspec import Struct
from msgspec.structs import astuple

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.shapes.model import Anything, Coerced, Field, Lazy, Shape, unknown
from contractlint.shapes.verdicts import Probe


class Views(Struct, frozen=True):
    reads: Shape
    writes: Shape

    def side(self, writing: bool) -> Shape:
        return self.writes if writing else self.reads

    def forced(self) -> "Views":
        return Views(forced(self.reads), forced(self.writes))


def deferred_views(span: Span, name: str, build: Callable[[bool], Shape]) -> Views:
    """`build` is told whether it builds the view that writes."""

    def attempt(writing: bool) -> Shape:
        try:
            return build(writing)
        except InputError as error:
            return unknown(error, span)

    @cache
    def both() -> Views:
        reads, writes = attempt(False), attempt(True)
        return Views(reads, reads if _alike(reads, writes) else writes)

    return Views(Lazy(span, lambda: both().reads, name), Lazy(span, lambda: both().writes, name))


def forced(shape: Shape) -> Shape:
    seen: set[int] = set()
    while isinstance(shape, Lazy) and id(shape) not in seen:
        seen.add(id(shape))
        shape = shape.force()
    return shape


def reading_null(shape: Shape) -> Shape:
    """Also takes null, which it never writes."""
    return Coerced(shape.span, shape, _is_null)


def ignored(name: str, span: Span, is_renamed: bool, doc: str = "") -> Field:
    """How a field that is only written is read: it may be absent, or hold anything."""
    return Field(name, span, Anything(span), optional=True, doc=doc, named_explicitly=is_renamed)


def _is_null(probe: Probe) -> bool:
    return probe is None


def _alike(one: object, other: object) -> bool:
    """Other named types are not looked into, since that would parse files which no contract reaches."""
    if one is other:
        return True
    if type(one) is not type(other) or isinstance(one, Lazy):
        return False
    if isinstance(one, Shape | Field) and isinstance(other, Struct):
        return _alike(astuple(one), astuple(other))
    if isinstance(one, dict) and isinstance(other, dict):
        return _alike(tuple(one.items()), tuple(other.items()))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_alike, one, other))
    return one == other
