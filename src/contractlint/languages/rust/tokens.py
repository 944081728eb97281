"""Rust's literals and paths, and the code inside macros and attribute strings."""

import re

from tree_sitter import Node

from contractlint.core.source import Source
from contractlint.languages.syntax import SyntaxFile, children, text

STRINGS = ("string_literal", "raw_string_literal")
_ESCAPE = re.compile(r"\\(?:x([0-7][0-9a-fA-F])|u\{([0-9a-fA-F_]{1,12})\}|\n\s*|(.))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
_INTEGER_SUFFIX = re.compile(r"[iu](8|16|32|64|128|size)$")
_BASES = {"0x": 16, "0o": 8, "0b": 2}


def string_of(node: Node) -> str:
    """The value of a string or character literal."""
    spelled = text(node)
    if node.type == "raw_string_literal":
        return spelled[spelled.find('"') + 1 : spelled.rfind('"')]
    return _ESCAPE.sub(_unescape, spelled.lstrip("bc")[1:-1])


def number_of(node: Node) -> int | float | None:
    spelled = _INTEGER_SUFFIX.sub("", text(node).replace("_", ""))
    try:
        if spelled[:2] in _BASES:
            return int(spelled[2:], _BASES[spelled[:2]])
        return int(spelled) if spelled.isdigit() else float(re.sub(r"f(32|64)$", "", spelled))
    except ValueError:
        return None


def name_of(node: Node | None) -> str:
    return text(node).removeprefix("r#")


def path_of(node: Node | None) -> tuple[str, ...]:
    """The names of a path, less its type arguments; a leading `::` gives an empty first name."""
    names: list[str] = []
    while node is not None:
        if node.type in ("scoped_identifier", "scoped_type_identifier"):
            names.append(name_of(node.child_by_field_name("name")))
            node = node.child_by_field_name("path")
        elif node.type in ("generic_type", "generic_type_with_turbofish", "generic_function"):
            node = node.child_by_field_name("type") or node.child_by_field_name("function")
        else:
            return (name_of(node), *reversed(names))
    return ("", *reversed(names)) if names else ()


def split_path(spelled: str) -> tuple[str, ...]:
    """A path that is written in an attribute's string."""
    bare = re.sub(r"(::)?<.*>", "", spelled)
    return tuple(name.strip().removeprefix("r#") for name in bare.split("::"))


def reparse(at: int, code: bytes, before: bytes = b"", after: bytes = b"") -> list[Node]:
    """The items that `code` makes between `before` and `after`, placed as if it stood at byte `at`."""
    padded = before.rjust(at) + code + after
    return parse_fragment(padded)


def parse_fragment(code: bytes) -> list[Node]:
    return children(SyntaxFile(Source("macro.rs", code.decode(errors="replace"))).root)


def quoted_type(literal: Node) -> Node | None:
    """The type that a string such as that of `from = "Vec<Id>"` spells."""
    items = reparse(literal.start_byte + 1, string_of(literal).encode(), b"type T=", b";")
    return items[0].child_by_field_name("type") if len(items) == 1 and not items[0].has_error else None


def expression_of(tokens: tuple[Node, ...]) -> Node | None:
    """The expression that some tokens of an attribute make, or that a lone string among them holds."""
    if not tokens:
        return None
    start = tokens[0].start_byte
    if len(tokens) == 1 and tokens[0].type in STRINGS:
        start, code = start + 1, string_of(tokens[0]).encode()
    else:
        code = b""
        for token in tokens:
            code = code.ljust(token.start_byte - start) + (token.text or b"")
    items = reparse(start, code, b"", b";")
    return items[0].named_child(0) if len(items) == 1 and not items[0].has_error else None


def _unescape(found: re.Match[str]) -> str:
    if digits := found[1] or found[2]:
        return chr(min(int(digits.replace("_", "") or "0", 16), 0x10FFFF))
    return _ESCAPED.get(found[3], found[3] or "")
