"""A bound for Rust and Go, where a generic type can hold ever larger instances of itself."""

from collections.abc import Iterable

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span

MAX_TYPE_DEPTH = 64
_USUAL_DEPTH = 8
_MAX_UNUSUAL = 2_000


class Growth:
    """A few types may nest deeply, but not thousands."""

    def __init__(self) -> None:
        self._unusual = 0

    def depth_above(self, arguments: Iterable[int], span: Span) -> int:
        """Of a new type, from the depths of its arguments."""
        depth = 1 + max(arguments, default=0)
        self._unusual += depth > _USUAL_DEPTH
        if depth > (MAX_TYPE_DEPTH if self._unusual < _MAX_UNUSUAL else _USUAL_DEPTH):
            raise Unreadable("this type's arguments grow without end", span)
        return depth
