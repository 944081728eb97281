"""Gets valid TypeScript through a grammar that does not know all of it.

Each gap is respelled with as many bytes, the file is parsed again, and the text is put back: so the nodes
have the right structure, and the places and text of the real file.
"""

import re

from tree_sitter import Node, Parser

_NAME = rb"[\w$\x80-\xff]"
# In each pattern, group 1 is overwritten with the filler.
_GAPS = [
    (re.compile(pattern), filler)
    for pattern, filler in (
        (rb"\bexport\s+(type)\s*\*", b" "),
        (rb"\bfrom\s*[\"'][^\"'\n]*[\"'][ \t]*((?:with|assert)\s*\{[^{}]*\})", b" "),
        (rb"\bimport\s+(defer)\s*\*", b" "),
        (rb"[<,]\s*((?:in\s+out|in|out))\s+(?!extends\b)%s+\s*(?:[,>=]|extends\b)" % _NAME, b" "),
        (rb"\b(?:static|override|abstract|declare)\s+(accessor)\s+(?:#|%s)" % _NAME, b" "),
        (rb"\bkeyof\s+(readonly)\s", b" "),
        (rb"\bfor\s*\(\s*(using)\s+(?!of\b)%s" % _NAME, b"const"),
        # It becomes an identifier whose text is the whole call.
        (rb"\b(import\(\s*[\"'][^\"'\n]*[\"']\s*\))(?:\.(?!then\b|catch\b|finally\b)|>)", b"_"),
        # Members whose names the grammar takes for an operator or a modifier.
        (rb"\n[ \t]*(i)n(?:stanceof)?(?:[_$0-9]%s*)?\s*\??\s*[:(]" % _NAME, b"_"),
        (rb"\b(a)bstract\s*\??\s*:", b"_"),
    )
]


def reparse(parser: Parser, data: bytes, damaged: Node) -> Node:
    respelled = bytearray(data)
    for pattern, filler in _GAPS:
        position = 0
        while found := pattern.search(data, position):
            start, position = found.span(1)
            respelled[start:position] = (filler * (position - start))[: position - start]
    if respelled == data:
        return damaged
    root = parser.parse(respelled).root_node
    respelled[:] = data
    return root
