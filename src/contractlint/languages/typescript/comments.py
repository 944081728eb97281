"""The comments of JavaScript and TypeScript."""

import posixpath
import re
from collections.abc import Iterator

from contractlint.core.source import Source, Span
from contractlint.languages.comment_syntax import BLOCK, LINE, QUOTES, CommentSyntax

_OPENING = re.compile(rb"/[/*]")


class _ScriptComments(CommentSyntax):
    def comments(self, source: Source) -> Iterator[Span]:
        return script_comments(source.span(0, len(source.text)), posixpath.splitext(source.path)[1].lower())


# All that lies between two comments is one match, which is several times quicker.
SYNTAX = _ScriptComments(
    f"{LINE}|{BLOCK}", rf"(?:[^/\\`'\"]++|`(?:[^`\\]++|\\.)*+`|{QUOTES}|\\.|/(?![/*]))++"
)


def script_comments(code: Span, suffix: str = ".ts") -> Iterator[Span]:
    """Only a parser can tell a regular expression from a division, or JSX text from code."""
    from contractlint.languages.syntax import SyntaxFile

    script = SyntaxFile(Source(f"script{suffix}", code.text))
    offset = 0
    while opening := _OPENING.search(script.source.data, offset):
        offset = opening.start() + 1
        node = script.root.descendant_for_byte_range(opening.start(), offset)
        if node and node.type == "comment":
            offset = node.end_byte
            inside = script.span(node)
            yield Span(code.source, code.start + inside.start, code.start + inside.end)
