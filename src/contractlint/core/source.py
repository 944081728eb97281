"""The text of a file, and places in it. Lines and columns are worked out only for what is reported."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from contractlint.core.findings import Location

SUPPRESSION_MARK = "contractlint:"
"""A file without this text has no suppression, and need not be lexed."""
_CONTINUATION_MARKS = b"0" * 0x80 + b"1" * 0x40 + b"0" * 0x40


class Source:
    """Decoded text with no BOM and `\\n` line ends."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def data(self) -> bytes:
        """The text as UTF-8, for parsers that count bytes."""
        return self.text.encode()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    @cached_property
    def _continuation_bytes(self) -> list[int]:
        """The offsets of the bytes that start no character."""
        marks = b"" if self.text.isascii() else self.data.translate(_CONTINUATION_MARKS)
        return [found.start() for found in re.finditer(b"1", marks)]

    def span(self, start: int = 0, end: int | None = None) -> "Span":
        return Span(self, start, start if end is None else end)

    def byte_span(self, start: int, end: int) -> "Span":
        extra = self._continuation_bytes
        return Span(self, start - bisect_left(extra, start), end - bisect_left(extra, end))

    def line_span(self, line: int, column: int = 1, width: int | None = None) -> "Span":
        """Lines and columns count from 1. Without a width, the span runs to the end of the line."""
        row = min(max(line, 1), len(self.lines)) - 1
        start = self._line_starts[row] + column - 1
        end = self._line_starts[row] + len(self.lines[row]) if width is None else start + width
        return Span(self, start, end)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1


class Span(Struct, frozen=True, gc=False):
    """A stretch of a source, in characters."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def holds(self, inner: "Span") -> bool:
        """Whether the other starts inside this one."""
        return inner.source is self.source and self.start <= inner.start < self.end

    def locate(self, label: str = "") -> Location:
        line, column = self.source.position(self.start)
        text = self.source.lines[line - 1]
        width = max(1, min(self.end - self.start, len(text) - column + 1))
        return Location(self.source.path, line, column, label, width, text)

    def __repr__(self) -> str:
        line, column = self.source.position(self.start)
        return f"{self.source.path}:{line}:{column}"


NOWHERE = Source("", "").span()
"""The place of a shape that no file spells out."""


def excerpt(span: Span) -> str:
    """The start of some code, to quote in a message."""
    text = " ".join(span.source.text[span.start : min(span.end, span.start + 200)].split())
    return f"`{text if len(text) <= 48 else text[:47] + '…'}`"
