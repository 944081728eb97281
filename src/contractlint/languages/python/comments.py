"""The comments and docstrings of Python."""

import re
from collections.abc import Iterator

from contractlint.core.source import Source, Span
from contractlint.languages.comment_syntax import HASH, QUOTES, TRIPLE, CommentSyntax

_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
_BLOCK_HEAD = re.compile(r"\s*+(?:(?:async|def|class)\b.*|.*\)\s*+(?:->.*)?|\].*):")


class _PythonComments(CommentSyntax):
    def docstrings(self, source: Source, code: str) -> Iterator[Span]:
        for found in self.lexer.finditer(code):
            start = found.start()
            if found[0].startswith(('"""', "'''")) and _LINE_END.match(code, found.end()):
                before = code[max(start - 2000, 0) : start].rstrip("rRuU").rstrip()
                if not before or _BLOCK_HEAD.fullmatch(before.rpartition("\n")[2]):
                    yield Span(source, start, found.end())


SYNTAX = _PythonComments(HASH, f"{TRIPLE}|{QUOTES}")
