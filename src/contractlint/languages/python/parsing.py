"""Parses pieces of a file with Python's own parser, and tells the place of a node in the whole file."""

import ast
import sys
import warnings
from bisect import bisect_left
from itertools import accumulate
from operator import attrgetter
from typing import Any

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.languages.python.masking import FormattedString, Masked
from contractlint.languages.python.statements import Statement

MAX_BRACKET_DEPTH = 100
_MAX_TREE_DEPTH = 2000
"""Each Python has its own limit, and a newer one takes trees that are too deep to be lowered."""
_LONG_CODE = 3 * _MAX_TREE_DEPTH
_STACK_FOR_CHAINS = 1000
"""The parser recurses over `A | B | C`, which may have hundreds of members."""
_BYTES_PER_CHARACTER = 30


class Piece:
    """Some code that is parsed by itself. It raises `Unreadable` if that is not valid Python."""

    def __init__(self, code: str, offset: int, place: Span, depth: int = 0) -> None:
        """`code` would start at `offset` in the file. Errors point at `place`; `depth` counts brackets."""
        self.code, self.offset, self.place = code, offset, place
        limit = sys.getrecursionlimit()
        try:
            if depth > MAX_BRACKET_DEPTH:
                raise RecursionError
            self.masked = Masked(code)
            sys.setrecursionlimit(limit + _STACK_FOR_CHAINS)
            with warnings.catch_warnings(action="ignore"):
                self.statements: list[Any] = ast.parse(self.masked.code).body
            if len(code) > _LONG_CODE and _is_too_deep(self.statements):
                raise RecursionError
        except (SyntaxError, ValueError):
            raise Unreadable("this is not valid Python", place) from None
        except (RecursionError, MemoryError):
            raise Unreadable("this is nested too deeply to be read", place) from None
        finally:
            sys.setrecursionlimit(limit)
        place.source.tree_bytes += len(code) * _BYTES_PER_CHARACTER
        self._lines = self.masked.code.split("\n")
        self._line_starts = [
            0,
            offset,
            *(offset + end for end in accumulate(len(line) + 1 for line in self._lines)),
        ]
        """By the number of the line."""
        self._is_ascii = self.masked.code.isascii()

    def span(self, node: Any) -> Span:
        start, end = node.col_offset, node.end_col_offset
        if not self._is_ascii:
            start, end = self._column(node.lineno, start), self._column(node.end_lineno, end)
        return Span(
            self.place.source,
            self._line_starts[node.lineno] + start,
            self._line_starts[node.end_lineno] + end,
        )

    def strings_in(self, span: Span) -> list[FormattedString]:
        strings, start_of = self.masked.strings, attrgetter("start")
        first, last = (bisect_left(strings, at - self.offset, key=start_of) for at in (span.start, span.end))
        return strings[first:last]

    def expression(self, start: int, end: int) -> tuple["Piece", ast.expr]:
        """A part of its code that was masked."""
        return parse_expression(self.code[start:end], self.offset + start, self.place)

    def _column(self, line: int, byte: int) -> int:
        text = self._lines[line - 1]
        return byte if text.isascii() else len(text.encode()[:byte].decode())


def parse_statement(source: Source, statement: Statement) -> tuple[Piece, ast.stmt]:
    """A whole statement, simple or compound."""
    text, start = source.text, statement.whole_start
    margin = text[text.rfind("\n", 0, start) + 1 : start]
    opening = f"if 1:\n{margin}" if margin.isspace() and statement.keyword else ""
    code = f"{opening}{text[start : statement.whole_end]}\n"
    piece = Piece(code, start - len(opening), _line_of(source, statement), _deepest(statement))
    if not piece.statements:
        raise Unreadable("this is not valid Python", piece.place)
    return piece, piece.statements[0].body[0] if opening else piece.statements[0]


def parse_header(source: Source, statement: Statement) -> tuple[Piece, ast.stmt]:
    """A `def` or a `class` without its decorators, and with `pass` for its body."""
    line = _line_of(source, statement)
    piece = Piece(f"{line.text} pass\n", line.start, line, statement.depth)
    return piece, piece.statements[0]


def parse_body(source: Source, statement: Statement) -> tuple[Piece, list[ast.stmt]]:
    """What follows the colon of a compound statement."""
    opening = "if 1:"
    code = f"{opening}{source.text[statement.end : statement.whole_end]}\n"
    piece = Piece(code, statement.end - len(opening), _line_of(source, statement), _deepest(statement))
    return piece, piece.statements[0].body


def parse_expression(text: str, start: int, place: Span, depth: int = 0) -> tuple[Piece, ast.expr]:
    """`text` stands at the offset `start`."""
    piece = Piece(f"({text}\n)\n".replace("\r", " "), start - 1, place, depth)
    match piece.statements:
        case [ast.Expr(value=value)]:
            return piece, value
    raise Unreadable("this is not valid Python", place)


def parse_type_parameters(owner: Piece) -> tuple[Piece, ast.arguments] | None:
    """Those of the class or alias that a piece declares. They are spelled as a function's parameters are."""
    if owner.masked.type_parameters is None:
        return None
    opening, (start, listed) = "def _(", owner.masked.type_parameters
    piece = Piece(f"{opening}{listed}\n): pass\n", owner.offset + start - len(opening), owner.place)
    return piece, piece.statements[0].args


def _is_too_deep(level: list[Any]) -> bool:
    for _ in range(_MAX_TREE_DEPTH):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return False
    return True


def _line_of(source: Source, statement: Statement) -> Span:
    return source.span(statement.start, statement.end)


def _deepest(statement: Statement) -> int:
    pending = [statement, *statement.decorators]
    depth = 0
    while pending:
        inner = pending.pop()
        depth = max(depth, inner.depth)
        pending += inner.body
    return depth
