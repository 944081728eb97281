"""Python's annotations in the common form."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import libcst as cst
from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.ir.form import Annotation, Form

Unquote: TypeAlias = Callable[[cst.SimpleString], cst.BaseExpression]
_MAX_DEPTH = 8
"""Deeper parts are left to the type reader, which has the syntax."""


class Annotations(Struct):
    span: Callable[[cst.CSTNode], Span]
    expression: Callable[[cst.CSTNode], Form]
    unquote: Unquote | None

    def lower(self, node: cst.BaseExpression, depth: int = 0) -> Annotation:
        span = self.span(node)
        match node:
            case _ if depth > _MAX_DEPTH:
                pass
            case cst.Name() | cst.Attribute():
                return Annotation(span, "named", node, self.expression(node))
            case cst.Subscript():
                return Annotation(
                    span, "named", node, self.expression(node.value), self._arguments(node, depth)
                )
            case cst.BinaryOperation(operator=cst.BitOr()):
                members = tuple(self.lower(member, depth + 1) for member in _union_members(node))
                return Annotation(span, "union", node, None, members)
            case cst.SimpleString() if self.unquote:
                with suppress(Unreadable):
                    return self.lower(self.unquote(node), depth + 1)
        return Annotation(span, "other", node)

    def _arguments(self, node: cst.Subscript, depth: int) -> tuple[Annotation | Form, ...]:
        """All that follows the first argument of `Annotated`, and all that `Literal` holds, are values."""
        given = [element.slice.value for element in node.slice if isinstance(element.slice, cst.Index)]
        name = self.span(node.value).text.rpartition(".")[2]
        types = {"Annotated": 1, "Literal": 0}.get(name, len(given))
        return (
            *(self.lower(part, depth + 1) for part in given[:types]),
            *map(self.expression, given[types:]),
        )


def _union_members(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    members = []
    while isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.BitOr):
        members.append(node.right)
        node = node.left
    return [node, *reversed(members)]
