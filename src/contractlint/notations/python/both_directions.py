"""Builds what a type reads and what it writes side by side, since one pass over a class gives both."""

from collections.abc import Callable
from functools import cache

from contractlint.core.source import Span
from contractlint.notations.views import Views, deferred_views
from contractlint.shapes.model import Shape


def same(shape: Shape) -> Views:
    return Views(shape, shape)


def combine(build: Callable[..., Shape], *parts: Views) -> Views:
    """`build` takes one shape for each part, and is called for each view unless all parts have just one."""
    reads = build(*(part.reads for part in parts))
    if all(part.reads is part.writes for part in parts):
        return same(reads)
    return Views(reads, build(*(part.writes for part in parts)))


def deferred(span: Span, name: str, build: Callable[[], Views]) -> Views:
    built = cache(build)
    return deferred_views(span, name, lambda writing: built().side(writing))
