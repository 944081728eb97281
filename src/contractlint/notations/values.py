"""Value lists: a set of values that stands alone, from code or data."""

from collections.abc import Iterable, Iterator

from contractlint.config.options import Reading
from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Node, NotJson, Opaque
from contractlint.shapes.declarations import VALUE_LIST, Declaration
from contractlint.shapes.model import Const, Shape, Union, Unknown


def value_list(name: str, span: Span, members: Iterable[Shape]) -> Declaration:
    """Each member is a `Const`, or an `Unknown` for one that cannot be read."""
    shape = Union(span, tuple(members))
    return Declaration(name, span, VALUE_LIST, shape, shape)


def values_of(name: str, node: Node, as_: Reading | None) -> Declaration:
    """The keys of a map, or else the members of a list or map; a lone value is a list of one."""
    return value_list(name, node.key_span, members_of(node, as_))


def members_of(node: Node, as_: Reading | None) -> Iterator[Shape]:
    content = node.content
    if as_ == "keys" and not isinstance(content, Opaque):
        if not isinstance(content, dict):
            raise Unreadable("`as: keys` needs a map, and this is not one", node.span)
        return (Const(child.key_span, key) for key, child in content.items())
    children = (
        content.values() if isinstance(content, dict) else content if isinstance(content, list) else [node]
    )
    return (literal(item, scalar=True) for child in children for item in _flattened(child))


def _flattened(node: Node) -> list[Node]:
    return node.items if isinstance(node.content, list) else [node]


def literal(node: Node, *, scalar: bool = False) -> Shape:
    """The one value that a node spells."""
    match node.content:
        case Opaque(reason):
            return Unknown(node.span, reason)
        case NotJson(spelling):
            return Unknown(node.span, f"`{spelling}` is not a JSON value")
        case dict() | list() if scalar:
            return Unknown(node.span, "a value list holds plain values; point at one field of each item")
    try:
        return Const(node.span, node.plain())
    except Unreadable as error:
        return Unknown(error.span or node.span, error.message)
