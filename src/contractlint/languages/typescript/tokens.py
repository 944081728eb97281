"""The values of TypeScript's literal tokens and property names."""

import re

from tree_sitter import Node

from contractlint.languages.syntax import text

_ESCAPE = re.compile(
    r"\\(?:u\{(?P<wide>0*(?:10|[0-9a-fA-F])?[0-9a-fA-F]{1,4})\}|u(?P<unit>[0-9a-fA-F]{4})"
    r"|x(?P<byte>[0-9a-fA-F]{2})|(?P<other>.))",
    re.S,
)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": ""}


def unescape(raw: str) -> str:
    if "\\" not in raw:
        return raw
    units = _ESCAPE.sub(_escaped_character, raw)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def string_value(node: Node) -> str:
    return unescape(text(node)[1:-1])


def number_value(spelling: str) -> int | float | None:
    """None for what is no JSON number, such as `1n` or `1e999`."""
    digits = re.sub(r"[\s_]", "", spelling).lower()
    try:
        number = float(int(digits, 0) if re.match(r"[-+]?0[xob]", digits) else digits)
    except (ValueError, OverflowError):
        return None
    if number - number != 0:
        return None
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


def name_of(node: Node | None) -> str:
    """An identifier, or a name that is written as a string or a number."""
    if node is not None and node.type == "string":
        return string_value(node)
    if node is not None and node.type == "number":
        return str(number_value(text(node)))
    return unescape(text(node))


def _escaped_character(found: re.Match[str]) -> str:
    if found["other"]:
        return _ESCAPED.get(found["other"], found["other"])
    return chr(int(found["wide"] or found["unit"] or found["byte"], 16))
