"""Literal types, and when they widen to `string`, `number` or `boolean`."""

from collections.abc import Callable

from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, children, text
from contractlint.languages.typescript.tokens import number_value, string_value, unescape
from contractlint.notations.typescript.types.algebra import PRIMITIVES, union_of
from contractlint.notations.typescript.types.model import FreshLiteral, is_nullish, members_of, quoted
from contractlint.shapes.model import Boolean, Const, Foreign, Shape, Unknown


def literal(span: Span, node: SyntaxNode) -> Shape:
    if node.type == "string":
        return Const(span, string_value(node))
    if node.type in ("true", "false"):
        return Const(span, node.type == "true")
    number = number_value(text(node))
    if number is not None:
        return Const(span, number)
    return (
        Foreign(span, "bigint")
        if text(node).endswith("n")
        else Unknown(span, f"{quoted(span)} is no JSON number")
    )


def template_parts(node: SyntaxNode, type_of_part: Callable[[SyntaxNode], Shape]) -> list[str | Shape]:
    return [
        type_of_part(children(part)[0])
        if part.type in ("template_type", "template_substitution")
        else unescape(text(part))
        for part in children(node)
    ]


def settle(type_: Shape) -> Shape:
    """The type with its literals fixed, so that they no longer widen."""
    return _refreshed(type_, lambda member: Const(member.span, member.value))


def widen(type_: Shape, expected: Shape | None = None) -> Shape:
    """The type of a value in a place that can change. It stays literal where `satisfies` expects that."""
    if expected and any(
        isinstance(member, Const | Boolean) and not is_nullish(member) for member in members_of(expected)
    ):
        return settle(type_)
    return _refreshed(type_, lambda member: member.wide)


def fresh(type_: Shape, wide: Shape | None = None) -> Shape:
    if not isinstance(type_, Const):
        return type_
    return FreshLiteral(type_.span, type_.value, wide=wide or PRIMITIVES[type(type_.value)](type_.span))


def _refreshed(type_: Shape, change: Callable[[FreshLiteral], Shape]) -> Shape:
    if not any(isinstance(member, FreshLiteral) for member in members_of(type_)):
        return type_
    return union_of(
        type_.span,
        (change(member) if isinstance(member, FreshLiteral) else member for member in members_of(type_)),
    )
