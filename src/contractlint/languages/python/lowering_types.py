"""Python's annotations in the common form. A type is an expression, and that is its `syntax`."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from contractlint.core.errors import Unreadable
from contractlint.ir.form import Annotation, Constant, Form, ListOf, Member, Name, Operation

Unquote: TypeAlias = Callable[[Constant], Form]
_MAX_DEPTH = 8
"""Deeper parts are left to the type reader, which has the syntax."""


def as_annotation(written: Form, unquote: Unquote | None, depth: int = 0) -> Annotation:
    """`unquote` parses a forward reference; without it, a type in quotes has no structure."""
    match written:
        case _ if depth > _MAX_DEPTH:
            pass
        case Name() | Member(subscript=False) | Constant(value=None | bool()):
            return Annotation(written.span, "named", written, written)
        case Member():
            arguments = _arguments(written, unquote, depth)
            return Annotation(written.span, "named", written, written.target, arguments)
        case Operation(operator="|"):
            members = tuple(as_annotation(member, unquote, depth + 1) for member in union_members(written))
            return Annotation(written.span, "union", written, None, members)
        case Constant(value=str()) if unquote:
            with suppress(Unreadable):
                return as_annotation(unquote(written), unquote, depth + 1)
    return Annotation(written.span, "other", written)


def written_as(annotation: Annotation) -> Form:
    """The expression that an annotation was made from."""
    assert isinstance(annotation.syntax, Form)
    return annotation.syntax


def subscripts(node: Member) -> tuple[Form, ...]:
    """What stands between the brackets of `A[B, C]`."""
    is_several = isinstance(node.key, ListOf) and node.key.kind == "tuple"
    return node.key.items if isinstance(node.key, ListOf) and is_several else (node.key,)


def union_members(node: Form) -> list[Form]:
    members = []
    while isinstance(node, Operation) and node.operator == "|":
        node, last = node.operands
        members.append(last)
    return [node, *reversed(members)]


def _arguments(node: Member, unquote: Unquote | None, depth: int) -> tuple[Annotation | Form, ...]:
    """All that follows the first argument of `Annotated`, and all that `Literal` holds, are values."""
    given = subscripts(node)
    name = node.target.span.text.rpartition(".")[2]
    types = {"Annotated": 1, "Literal": 0}.get(name, len(given))
    return (*(as_annotation(part, unquote, depth + 1) for part in given[:types]), *given[types:])
