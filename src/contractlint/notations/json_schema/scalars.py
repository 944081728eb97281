"""The limits of JSON Schema's strings and numbers."""

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Node, NotJson, Opaque
from contractlint.notations.json_schema.pointers import text_at
from contractlint.shapes.model import Number, String


def flag(node: Node, keyword: str) -> bool:
    return keyword in node.entries and node.entries[keyword].content is True


def number(node: Node, keyword: str) -> float | None:
    stated = node.entries.get(keyword)
    match stated and stated.content:
        case None | bool() | NotJson():
            return None
        case int(value) | float(value):
            return value
        case Opaque(reason):
            pass
        case _:
            reason = f"`{keyword}` takes a number"
    raise Unreadable(reason, (stated or node).span)


def count(node: Node, keyword: str) -> int | None:
    value = number(node, keyword)
    return int(value) if value is not None and abs(value) < 2**63 else None


def string_shape(node: Node) -> String:
    pattern = node.entries.get("pattern")
    return String(
        _limits_span(node, "minLength", "maxLength", "pattern"),
        count(node, "minLength") or 0,
        count(node, "maxLength"),
        (str(pattern.plain()),) if pattern else (),
        text_at(node, "format") or None,
    )


def number_shape(node: Node, *, integer: bool) -> Number:
    minimum, exclusive_minimum = _bound(node, "minimum", "exclusiveMinimum", 1)
    maximum, exclusive_maximum = _bound(node, "maximum", "exclusiveMaximum", -1)
    span = _limits_span(node, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
    return Number(
        span, integer, minimum, maximum, exclusive_minimum, exclusive_maximum, number(node, "multipleOf")
    )


def _bound(node: Node, inclusive: str, exclusive: str, direction: int) -> tuple[float | None, bool]:
    """Before draft 6 the exclusive keyword is a flag on the other; since then it is a bound of its own."""
    closed, open_ = number(node, inclusive), number(node, exclusive)
    if open_ is not None and (closed is None or direction * open_ >= direction * closed):
        return open_, True
    return closed, flag(node, exclusive)


def _limits_span(node: Node, *limits: str) -> Span:
    stated = [node.entries[keyword] for keyword in limits if keyword in node.entries]
    return stated[0].key_span if len(stated) == 1 else node.key_span
