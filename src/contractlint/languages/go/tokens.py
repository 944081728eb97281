"""Go's literals and struct tags."""

import re

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.languages.syntax import text

STRINGS = ("interpreted_string_literal", "raw_string_literal")
BASIC_TYPES = frozenset(
    {f"{kind}{bits}" for kind in ("int", "uint") for bits in ("", 8, 16, 32, 64)}
    | {"byte", "rune", "uintptr", "float32", "float64", "complex64", "complex128", "string", "bool"}
)
PREDECLARED = BASIC_TYPES | {"any", "error", "append", "delete", "len", "make", "new", "panic"}
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))")
_ESCAPED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_TAG_ENTRY = re.compile(r' *([^\x00-\x20:"\x7f]+):"((?:[^"\\]|\\.)*)"')
_WIRE_NAME = re.compile(r"[\w!#$%&()*+\-./:;<=>?@\[\]^{|}~ ]+")


class Tag(Struct, frozen=True):
    name: str = ""
    options: tuple[str, ...] = ()
    is_hidden: bool = False
    entries: dict[str, str] = {}
    """The whole tag by key, with those of other libraries."""
    text: str = ""


def json_tag(literal: Node | None) -> Tag:
    """Like the library, it stops at the first malformed entry and disregards a name with odd characters."""
    spelled, offset = string_of(literal) if literal else "", 0
    entries: dict[str, str] = {}
    while entry := _TAG_ENTRY.match(spelled, offset):
        entries.setdefault(entry[1], _unescape(entry[2]))
        offset = entry.end()
    name, *options = entries.get("json", "").split(",")
    is_hidden = entries.get("json") == "-"
    return Tag(name if _WIRE_NAME.fullmatch(name) else "", tuple(options), is_hidden, entries, spelled)


def string_of(node: Node) -> str:
    inside = text(node)[1:-1]
    return inside if node.type == "raw_string_literal" else _unescape(inside)


def number_of(node: Node) -> int | float | None:
    spelled = text(node).replace("_", "").lower()
    try:
        if node.type == "rune_literal":
            return ord(string_of(node))
        if node.type == "float_literal":
            return float.fromhex(spelled) if spelled.startswith("0x") else float(spelled)
        return int(spelled, 8 if spelled.startswith("0") and spelled.isdigit() else 0)
    except (ValueError, TypeError, OverflowError):
        return None


def cannot_evaluate(span: Span) -> str:
    first_line = span.text.partition("\n")[0]
    return f"`{first_line[:60]}` cannot be evaluated"


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def _unescape(spelled: str) -> str:
    def replacement(found: re.Match[bytes]) -> bytes:
        if found[1] or found[2]:
            return bytes([int(found[1], 8) if found[1] else int(found[2], 16)])
        if digits := found[3] or found[4]:
            return chr(min(int(digits, 16), 0x10FFFF)).encode(errors="replace")
        return bytes([_ESCAPED.get(found[5][0], found[5][0])])

    return _ESCAPE.sub(replacement, spelled.encode()).decode(errors="replace")
