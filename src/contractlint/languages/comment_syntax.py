"""How a language writes comments, and the regular expressions that many languages share for it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from contractlint.core.source import Source, Span

DOUBLE = r'(?<!\\)"(?:[^"\\\n]++|\\.)*+"'
SINGLE = r"(?<!\\)'(?:[^'\\\n]++|\\.)*+'"
LONG_DOUBLE = r'(?<!\\)"(?:[^"\\]++|\\.)*+"'
TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""' + r"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
LINE = r"//[^\n]*+"
BLOCK = r"/\*.*?(?:\*/|\Z)"
HASH = r"#[^\n]*+"
QUOTES = f"{DOUBLE}|{SINGLE}"
NESTING_BLOCK = r"/\*"
"""A block comment in which others may nest. Its end is found by counting."""
_NESTING = re.compile(r"/\*|\*/")


class CommentSyntax:
    """`comment` matches a comment, and `text` a stretch in which none can start, such as a string."""

    def __init__(self, comment: str, text: str) -> None:
        self._pattern = f"(?P<comment>{comment})|{text}"

    @cached_property
    def lexer(self) -> re.Pattern[str]:
        return re.compile(self._pattern, re.DOTALL | re.MULTILINE)

    def comments(self, source: Source) -> Iterable[Span]:
        return self.rough_comments(source)

    def rough_comments(self, source: Source) -> Iterator[Span]:
        """What the regular expressions find. In most languages that is exact."""
        lexer, text = self.lexer, source.text
        offset = 0
        while found := lexer.search(text, offset):
            offset = _nested_end(text, found.start()) if found["comment"] == "/*" else found.end()
            if found["comment"]:
                yield Span(source, found.start(), offset)
            elif found.lastgroup == "embedded":
                yield from self.embedded_comments(Span(source, *found.span("embedded")))

    def embedded_comments(self, code: Span) -> Iterable[Span]:
        """The comments of another language, in what `text` matched as the group `embedded`."""
        return ()

    def docstrings(self, source: Source, code: str) -> Iterable[Span]:
        """The strings that serve as comments. `code` is the text without comments."""
        return ()


def _nested_end(text: str, start: int) -> int:
    depth = 0
    for marker in _NESTING.finditer(text, start):
        depth += 1 if marker[0] == "/*" else -1
        if not depth:
            return marker.end()
    return len(text)
