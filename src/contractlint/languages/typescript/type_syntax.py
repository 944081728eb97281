"""What the grammar makes of TypeScript's types, for the type checker, which works on syntax."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.languages.syntax import child_of_type, children, text
from contractlint.languages.typescript.files import ScriptFile

_NEVER_UNDEFINED = ("array_type", "tuple_type", "function_type", "template_literal_type")
_TRANSPARENT = frozenset(
    (
        # The grammar lets `readonly` take in the rest of a union, so it must add no grouping of its own.
        "readonly_type",
        "parenthesized_type",
        "constraint",
        "default_type",
        "template_type",
        "type_annotation",
        "opting_type_annotation",
        "adding_type_annotation",
        "omitting_type_annotation",
        "type_predicate_annotation",
        "asserts_annotation",
    )
)
_THIS = re.compile(rb"this\b(?!\.| (?!is |extends |as )[a-z])")


def unwrap(node: Node) -> Node:
    """The type inside parentheses, annotations and other syntax that adds nothing to it."""
    while node.type in _TRANSPARENT and (inner := children(node)):
        node = inner[0]
    return node


def is_never_undefined(node: Node) -> bool:
    """Whether its syntax alone rules out `undefined`. A mapped type leaves a primitive as it is."""
    return node.type in _NEVER_UNDEFINED or (node.type == "object_type" and not mapped_clause(node))


def operand_groups(node: Node) -> list[list[Node]]:
    """A union of intersections, regrouped from its tokens. Long unions nest too deeply for recursion."""
    groups: list[list[Node]] = [[]]
    for token in _tokens(node):
        if token.type == "|":
            groups.append([])
        elif token.is_named and not token.is_extra:
            groups[-1].append(token)
    return [group for group in groups if group]


def _tokens(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        current = pending.pop()
        if current.type in ("union_type", "intersection_type", "readonly_type"):
            pending.extend(reversed(current.children))
        else:
            yield current


def mapped_clause(node: Node) -> Node | None:
    first = next((part for part in node.named_children if not part.is_extra), None)
    return child_of_type(first, "mapped_type_clause") if first and first.type == "index_signature" else None


def keyof_operand(node: Node) -> Node | None:
    return children(node)[0] if node.type == "index_type_query" else None


def require_intact_type(file: ScriptFile, declaration: Node) -> None:
    """Raises `Unreadable` if a syntax error may have changed the type that is declared."""
    body = declaration.child_by_field_name("body")
    if body is not None and body.type == "class_body":
        # The code of a method is no part of the type.
        for part in (*declaration.children, *body.children):
            if part != body and part.type != "method_definition":
                file.require_intact(part)
        return
    statement = declaration.parent if file.outline.has_error or declaration.has_error else None
    file.require_intact(statement if statement and statement.type == "export_statement" else declaration)


def call_at(file: ScriptFile, at: Span) -> Node | None:
    """The innermost call that holds the start of a span."""
    offset = len(at.source.text[: at.start].encode())
    statement = file.outline.first_named_child_for_byte(offset)
    call = statement and file.filled(statement).descendant_for_byte_range(offset, offset + 1)
    while call is not None and call.type != "call_expression":
        call = call.parent
    return call


def cast_parts(cast: Node) -> tuple[Node, Node | None]:
    """The value and the type of `value as T` or `<T>value`. The type is None for `as const`."""
    parts = children(cast)
    value, asserted = (
        (parts[1], children(parts[0])) if cast.type == "type_assertion" else (parts[0], parts[1:])
    )
    return value, asserted[0] if asserted and text(asserted[0]) != "const" else None


def mentions_this(declaration: Node) -> bool:
    """Whether a class or an interface may use `this` as a type."""
    return _THIS.search(declaration.text or b"") is not None


def tag_above(file: ScriptFile, member: Node, tag: str, written: str) -> Span:
    """The span of `written`, which starts at the last `tag` in the comments before a member."""
    start = max(file.source.data.rfind(tag.encode(), 0, member.start_byte), 0)
    return file.source.byte_span(start, start + len(written.encode()))


def marks_of(member: Node) -> list[str]:
    """The kinds of a member's children, with keywords and punctuation such as `get` and `?`."""
    return [child.type for child in member.children]


def is_this_parameter(parameter: Node) -> bool:
    """A first parameter named `this` only gives a type to the receiver, and takes no argument."""
    return text(parameter.child(0)) == "this"
