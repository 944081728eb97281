"""Gets valid TypeScript through a grammar that does not know all of it, and keeps real errors local.

Each gap is respelled with as many bytes, the file is parsed again, and the text is put back: so the nodes
have the right structure, and the places and text of the real file.
"""

import re
from itertools import pairwise

from tree_sitter import Node, Parser

from contractlint.languages.grammars import ranges_of

_NAME = rb"[\w$\x80-\xff]"
# In each pattern, group 1 is overwritten with the filler. One that starts with a literal is the fastest.
_GAPS = [
    (re.compile(pattern, re.DOTALL), filler)
    for pattern, filler in (
        (rb"export\s+(type)\s*\*", b" "),
        (rb"from\s*[\"'][^\"'\n]*[\"'][ \t]*((?:with|assert)\s*\{[^{}]*\})", b" "),
        (rb"import\s+(defer)\s*\*", b" "),
        (rb"[<,]\s*((?:in\s+out|in|out))\s+(?!extends\b)%s+\s*(?:[,>=]|extends\b)" % _NAME, b" "),
        (rb"(accessor)(?<=(?:..static|override|abstract|.declare)\saccessor)\s+(?:#|%s)" % _NAME, b" "),
        (rb"keyof\s+(readonly)\s", b" "),
        (rb"for\s*\(\s*(using)\s+(?!of\b)%s" % _NAME, b"const"),
        (rb"(\x00)", b" "),
        # It becomes an identifier whose text is the whole call.
        (rb"(import(?<!\wimport)\(\s*[\"'][^\"'\n]*[\"']\s*\))(?:\.(?!then\b|catch\b|finally\b)|>)", b"_"),
        # Members whose names the grammar takes for an operator or a modifier.
        (rb"\n[ \t]*(i)n(?:stanceof)?(?:[_$0-9]%s*)?\s*\??\s*[:(]" % _NAME, b"_"),
        (rb"(a)bstract(?<!\wabstract)\s*\??\s*:", b"_"),
    )
]
_STATEMENT = re.compile(
    rb"^(?:export|import|declare|interface|type|enum|namespace"
    rb"|const|let|var|function|async|class|abstract)[ {*]"
    rb"|^(?:module\.)?exports\b",
    re.M,
)
_ESCAPE = re.compile(rb"\\[\\`$'\"/[\]]?")
"""A backslash, with the character after it if that would mean something without it."""
_PREAMBLE = (b"/*", b" *", b"*", b"//", b"@")


def reparse(parser: Parser, data: bytes, root: Node) -> tuple[Node, list[Node]]:
    """The root and the top-level statements of a file whose first parse had errors."""
    respelled = bytearray(data)
    for pattern, filler in _GAPS:
        position = 0
        while found := pattern.search(data, position):
            start, position = found.span(1)
            respelled[start:position] = (filler * (position - start))[: position - start]
    if respelled != data:
        root = parser.parse(respelled).root_node
    if root.has_error and (places := _ampersands_in_markup(parser, respelled)):
        for place in places:
            respelled[place] = ord("_")
        root = parser.parse(respelled).root_node
    if root.has_error and b"`" in data and b"\\" in data:
        # The grammar knows no escapes in a template literal type. Only a parse tells where those are.
        plain = bytearray(_ESCAPE.sub(lambda found: b"_" * len(found[0]), respelled))
        other = parser.parse(plain).root_node
        if _damage_in(other) < _damage_in(root):
            root, respelled = other, plain
    statements = _parse_apart(parser, respelled, root) if root.has_error else root.named_children
    respelled[:] = data
    return root, statements


def _ampersands_in_markup(parser: Parser, data: bytearray) -> list[int]:
    """The grammar takes each for the start of an entity. A bar is allowed wherever an ampersand is."""
    if b"&" not in data or not (b"</" in data or b"/>" in data):
        return []
    root = parser.parse(bytes(data).replace(b"&", b"|")).root_node

    def is_in_markup(place: int) -> bool:
        node = root.descendant_for_byte_range(place, place + 1)
        while node and node.type in ("string_fragment", "string"):
            node = node.parent
        return node is not None and node.type in ("jsx_text", "jsx_attribute")

    return [found.start() for found in re.finditer(rb"&", data) if is_in_markup(found.start())]


def _damage_in(root: Node) -> int:
    """How many nodes hold an error."""
    damaged = [root] if root.has_error else []
    for node in damaged:
        damaged += (child for child in node.children if child.has_error)
    return len(damaged)


def _parse_apart(parser: Parser, data: bytearray, root: Node) -> list[Node]:
    """An unclosed bracket swallows what follows, so from the first error on each is parsed alone."""
    nodes = [] if root.is_error else root.named_children
    sound = nodes[: next((place for place, node in enumerate(nodes) if node.has_error), len(nodes))]
    while sound and sound[-1].type == "comment":
        sound.pop()
    cuts = [sound[-1].end_byte if sound else 0]
    for found in _STATEMENT.finditer(data, cuts[0]):
        token = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if token is None or token.type not in ("comment", "string_fragment"):
            cuts.append(_preamble_start(data, found.start(), cuts[-1]))
    if len(set(cuts)) == 1 and not root.is_error:
        return nodes
    for stretch in ranges_of(data, pairwise([*dict.fromkeys(cuts), len(data)])):
        piece = Parser(parser.language, included_ranges=[stretch]).parse(data).root_node
        sound += [piece] if piece.is_error else piece.named_children
    return sound


def _preamble_start(data: bytearray, start: int, floor: int) -> int:
    """Where the comments and decorators above a statement begin."""
    opening = start
    while start > floor:
        start = max(data.rfind(b"\n", 0, start - 1) + 1, floor)
        if not data.startswith(_PREAMBLE, start):
            break
        if data.startswith((b"/", b"@"), start):
            opening = start
    return opening
