"""The decorators and initial values of a class in the common form, for the libraries that act on them."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir.form import Form
from contractlint.languages.syntax import child_of_type, children
from contractlint.languages.typescript.classes import NAMED_MEMBERS, decorator_nodes, instance_members
from contractlint.languages.typescript.lowering import Lowering


class Expression(Struct, frozen=True):
    span: Span
    """All of its text, with a decorator's `@` and any parentheses or casts that lowering drops."""
    form: Form


class InstanceMember(Struct, frozen=True):
    """Unlike a class's `definitions`, these include setters and the fields that a constructor declares."""

    syntax: Node
    """What the type checker works out its name and type from."""
    decorators: tuple[Expression, ...]
    initial: Expression | None
    is_method: bool


def class_decorators(lowering: Lowering, declaration: Node) -> tuple[Expression, ...]:
    return _decorators(lowering, decorator_nodes(declaration))


def class_members(lowering: Lowering, declaration: Node) -> Iterator[InstanceMember]:
    for member, decorators in _declarations(declaration):
        value = member.child_by_field_name("value")
        initial = Expression(lowering.span(value), lowering.expression(value)) if value else None
        yield InstanceMember(member, _decorators(lowering, decorators), initial, _is_method(member))


def _decorators(lowering: Lowering, nodes: Iterable[Node]) -> tuple[Expression, ...]:
    return tuple(Expression(lowering.span(node), lowering.expression(children(node)[0])) for node in nodes)


def _declarations(node: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each member of an instance with its decorators. Those of a method stand before it in the body."""
    before: list[Node] = []
    for part in children(node.child_by_field_name("body")):
        if part.type == "decorator":
            before.append(part)
            continue
        for member in instance_members([part]):
            if member.type in NAMED_MEMBERS:
                yield member, [*before, *member.children_by_field_name("decorator")]
        before = []


def _is_method(node: Node) -> bool:
    return node.type == "method_definition" and not child_of_type(node, "get", "set")
