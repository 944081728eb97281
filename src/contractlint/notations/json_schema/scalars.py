"""The limits of JSON Schema's strings and numbers."""

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Content, Node, NotJson, Opaque
from contractlint.shapes.model import Number, String


def flag(node: Node, keyword: str) -> bool:
    return _known(node, keyword) is True


def _known(node: Node, keyword: str) -> Content:
    """In a literal in code, a keyword whose value cannot be evaluated must not pass for an absent one."""
    stated = node.entries.get(keyword)
    if stated and isinstance(stated.content, Opaque):
        raise Unreadable(stated.content.reason, stated.span)
    return stated.content if stated else None


def number(node: Node, keyword: str) -> float | None:
    match _known(node, keyword):
        case None | bool() | NotJson():
            return None
        case int(value) | float(value):
            return value
    raise Unreadable(f"`{keyword}` takes a number", node.entries[keyword].span)


def count(node: Node, keyword: str) -> int | None:
    value = number(node, keyword)
    return int(value) if value is not None and abs(value) < 2**63 else None


def string_shape(node: Node) -> String:
    pattern, name = node.entries.get("pattern"), _known(node, "format")
    return String(
        _limits_span(node, "minLength", "maxLength", "pattern"),
        count(node, "minLength") or 0,
        count(node, "maxLength"),
        (str(pattern.plain()),) if pattern else (),
        name if isinstance(name, str) and name else None,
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
