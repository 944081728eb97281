"""A TypeScript or JavaScript file whose long functions, classes and constants are parsed only when needed.

Their bodies are most of a file, and a contract needs few of them. The text suggests where the bodies are, the
parser skips them, and its tree must then confirm each. If it does not, the whole file is parsed.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node, Parser

from contractlint.core.source import Source
from contractlint.languages.grammars import ranges_of
from contractlint.languages.syntax import SyntaxFile, first_error
from contractlint.languages.typescript.pages import AnyIndex, Pages
from contractlint.languages.typescript.statements import Index

_MARGIN = re.compile(rb"\n[^\s/].*+")
"""A line that is not indented."""
_SKIPPABLE = re.compile(
    rb"\n(?:export )?+(?:(?:async )?+function\b|(?:abstract )?+class |const [\w$]|default )"
)
_CONTINUATION = (b"\n)", b"\n}", b"\n]", b"\n>")
_BODIES = ("statement_block", "class_body", "object", "object_type", "object_pattern", "array")
_CLOSERS = {b"{": b"}", b"[": b"]"}
_ALL_BUT = {pair: bytes(set(range(256)) - set(pair)) for pair in (b"{}", b"[]")}
_MAX_NESTING = 24
_SHORTEST_SKIPPED = 300
"""A shorter body costs more to skip than to parse."""
MOST_PARSED_AT_ONCE = 1 << 21

TYPESCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
AMBIENT_SUFFIX = ".d.ts"
"""Of the declaration files whose globals are seen without an import."""

Stretch = tuple[int, int]


class ScriptFile(SyntaxFile):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._skipped = list(_bodies(source.data))
        self._alone: dict[int, Node] = {}
        self.outline: Node | Pages = self._pages() or self._outline()
        """The root, less the skipped bodies."""

    @cached_property
    def index(self) -> AnyIndex:
        return self.outline.index if isinstance(self.outline, Pages) else Index(self.outlined_statements)

    @property
    def has_error(self) -> bool:
        return not isinstance(self.outline, Pages) and self.root.has_error

    def _pages(self) -> Pages | None:
        data = self.source.data
        unskipped = len(data) - sum(end - start for start, end in self._skipped)
        if unskipped <= MOST_PARSED_AT_ONCE or self.path.endswith(".json"):
            return None
        pages = Pages.of(data, lambda start, end: self._parse_only([(start, end)]))
        self._skipped = [] if pages else self._skipped
        return pages

    def _outline(self) -> Node:
        outline = self._parse_only(_around(self._skipped, len(self.source.data))) if self._skipped else None
        if (
            outline is None
            or outline.has_error
            or not all(_is_a_body(outline, *body) for body in self._skipped)
        ):
            outline, self._skipped = self.root, []
        return outline

    @cached_property
    def outlined_statements(self) -> list[Node]:
        return (
            self.outline.named_children
            if self._skipped and isinstance(self.outline, Node)
            else self.statements
        )

    def filled(self, node: Node) -> Node:
        """A statement of the outline or a part of one, with nothing skipped."""
        start, end = node.byte_range
        at = bisect_left(self._skipped, (start, 0))
        if at == len(self._skipped) or self._skipped[at][0] >= end:
            return node
        if (statement := self.outline.first_named_child_for_byte(start)) is None:
            return node
        alone = self._parse_alone(statement)
        roots = self.statements if alone.has_error else [alone]
        holder = next((root for root in roots if root.end_byte > start), None)
        found = holder and holder.descendant_for_byte_range(start, min(end, holder.end_byte))
        while found is not None and found.type != node.type:
            found = found.parent
        if found is None:
            raise self.damaged_at(first_error(self.root) or node)
        return found

    def may_have_error_at(self, byte: int) -> bool:
        """A statement of a sound outline is sound if it parses alone, so the rest need not be parsed."""
        statement = self.outline.first_named_child_for_byte(byte) if self._skipped else None
        return (statement is None or self._parse_alone(statement).has_error) and self.has_error

    def _parse_alone(self, statement: Node) -> Node:
        start, end = statement.byte_range
        if start not in self._alone:
            self._alone[start] = self._parse_only([(_end_of_previous(statement), end)])
        return self._alone[start]

    def _parse_only(self, stretches: Iterable[Stretch]) -> Node:
        data = self.source.data
        parser = Parser(self.parser.language, included_ranges=list(ranges_of(data, stretches)))
        return parser.parse(data).root_node


def _bodies(data: bytes) -> Iterator[Stretch]:
    """The indented lines between braces or brackets at the margin, in statements that may be skipped."""
    is_skippable, opened, pair = False, 0, b"{}"
    for found in _MARGIN.finditer(b"\n" + data):
        line, start = found[0], found.start()
        if opened and line[1:2] == pair[1:] and start - opened > _SHORTEST_SKIPPED:
            yield from [(opened, start)] if _is_whole(data[opened:start], pair) else ()
        is_skippable = is_skippable if line.startswith(_CONTINUATION) else bool(_SKIPPABLE.match(line))
        opener = line[-1:]
        opened = found.end() if is_skippable and opener in _CLOSERS else 0
        pair = opener + _CLOSERS[opener] if opened else pair


def _is_whole(body: bytes, pair: bytes) -> bool:
    """Whether all that it opens it also closes. A brace in a string may make this false, which is safe."""
    if body.count(b"`") % 2 or body.rfind(b"/*") > body.rfind(b"*/") or body.count(b"/*") < body.count(b"*/"):
        return False
    braces = body.translate(None, _ALL_BUT[pair])
    for _ in range(_MAX_NESTING):
        braces = braces.replace(pair, b"")
    return not braces


def _around(skipped: list[Stretch], length: int) -> Iterator[Stretch]:
    return zip([0, *(end for _, end in skipped)], [*(start for start, _ in skipped), length], strict=True)


def _is_a_body(outline: Node, start: int, end: int) -> bool:
    """Whether the braces around a stretch are a pair, and not part of a string or a comment."""
    holder = outline.descendant_for_byte_range(start - 2, end + 1)
    statement = outline.first_named_child_for_byte(start)
    # Only the statement that starts a line was seen to be one that is filled on demand.
    if holder is None or statement is None or statement.start_point.column:
        return False
    return holder.byte_range == (start - 2, end + 1) and holder.type in _BODIES


def _end_of_previous(statement: Node) -> int:
    """The comments above a statement go with it."""
    previous = statement.prev_sibling
    while previous is not None and previous.type == "comment":
        previous = previous.prev_sibling
    return previous.end_byte if previous else 0
