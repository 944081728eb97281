"""TypeScript's type syntax in the common form."""

from functools import partial

from tree_sitter import Node

from contractlint.ir.form import Annotation, Constant, Form, Member, Name, TypeParameter
from contractlint.languages.syntax import SyntaxFile, child_of_type, children, text
from contractlint.languages.typescript.statements import dotted_names

_WRAPPERS = ("type_annotation", "parenthesized_type", "readonly_type", "default_type")
_MAX_DEPTH = 8
"""Deeper parts are left to the type reader, which has the syntax."""


def annotation(file: SyntaxFile, node: Node, depth: int = 0) -> Annotation:
    while node.type in _WRAPPERS and (inner := children(node)):
        node = inner[0]
    span = file.span(node)
    if depth > _MAX_DEPTH:
        return Annotation(span, "other", node)
    if node.type in ("union_type", "array_type"):
        parts = _union_members(node) if node.type == "union_type" else children(node)
        lowered = tuple(annotation(file, part, depth + 1) for part in parts)
        return Annotation(span, "union" if node.type == "union_type" else "list", node, None, lowered)
    if node.type == "object_type":
        return Annotation(span, "other", node, field_type=partial(_field_type, file, node))
    is_generic = node.type == "generic_type"
    name = _dotted(file, node.child_by_field_name("name") if is_generic else node)
    arguments = (
        type_arguments(file, node.child_by_field_name("type_arguments"), depth + 1) if is_generic else ()
    )
    return Annotation(span, "named" if name else "other", node, name, arguments)


def annotation_in(file: SyntaxFile, node: Node, field: str) -> Annotation | None:
    stated = node.child_by_field_name(field)
    return annotation(file, stated) if stated else None


def type_arguments(file: SyntaxFile, listed: Node | None, depth: int = 0) -> tuple[Annotation, ...]:
    return tuple(annotation(file, argument, depth) for argument in children(listed)) if listed else ()


def type_parameters(file: SyntaxFile, owner: Node) -> tuple[TypeParameter, ...]:
    return tuple(
        TypeParameter(text(node.child_by_field_name("name")), annotation_in(file, node, "value"))
        for node in children(owner.child_by_field_name("type_parameters"))
    )


def base_types(file: SyntaxFile, owner: Node) -> tuple[Annotation, ...]:
    """What a class or an interface extends."""
    if listed := child_of_type(owner, "extends_type_clause"):
        return type_arguments(file, listed)
    heritage = child_of_type(owner, "class_heritage")
    extends = heritage and child_of_type(heritage, "extends_clause")
    if extends is None:
        return ()
    name = _dotted(file, extends.child_by_field_name("value"))
    arguments = type_arguments(file, extends.child_by_field_name("type_arguments"))
    return (Annotation(file.span(extends), "named" if name else "other", extends, name, arguments),)


def _field_type(file: SyntaxFile, owner: Node, name: str) -> Annotation | None:
    fields = (node for node in children(owner) if node.type == "property_signature")
    found = next((node for node in fields if text(node.child_by_field_name("name")) == name), None)
    return found and annotation_in(file, found, "type")


def _dotted(file: SyntaxFile, node: Node | None) -> Form | None:
    names = dotted_names(node)
    if node is None or not names:
        return None
    span = file.span(node)
    name: Form = Name(span, names[0])
    for member in names[1:]:
        name = Member(span, name, Constant(span, member))
    return name


def _union_members(union: Node) -> list[Node]:
    """The grammar nests a union as deeply as it is long."""
    members, pending = [], [union]
    while pending:
        node = pending.pop()
        if node.type == "union_type":
            pending += reversed(children(node))
        else:
            members.append(node)
    return members
