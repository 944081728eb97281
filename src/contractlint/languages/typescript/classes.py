"""The members and decorators of classes, interfaces and object literals."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from contractlint.languages.syntax import child_of_type, children, text
from contractlint.languages.typescript.statements import dotted_names
from contractlint.languages.typescript.tokens import name_of

_PARAMETERS = ("required_parameter", "optional_parameter")
FIELDS = ("property_signature", "public_field_definition", *_PARAMETERS)
METHODS = ("method_signature", "method_definition", "abstract_method_signature")
NAMED_MEMBERS = (*FIELDS, *METHODS)
_FUNCTIONS = ("arrow_function", "function_expression")
_WRAPPERS = ("as_expression", "satisfies_expression", "parenthesized_expression")


def instance_members(body: Sequence[Node]) -> Iterator[Node]:
    """The members that an instance has, with those that the constructor declares."""
    for node in body:
        if is_constructor(node):
            parameters = children(node.child_by_field_name("parameters"))
            yield from (
                parameter
                for parameter in parameters
                if child_of_type(parameter, "accessibility_modifier", "readonly")
            )
        elif not child_of_type(node, "static", "private_property_identifier"):
            yield node


def is_constructor(node: Node) -> bool:
    return node.type in METHODS and text(node.child_by_field_name("name")) == "constructor"


def members_by_name(node: Node) -> dict[str, Node]:
    """The members of a class, an interface, an enum or an object literal."""
    body = node.child_by_field_name("value") or node.child_by_field_name("body") or node
    while body.type in _WRAPPERS or (
        body.type == "call_expression" and text(body).startswith("Object.freeze(")
    ):
        body = children(body.child_by_field_name("arguments") or body)[0]
    if body.type == "class":
        body = body.child_by_field_name("body") or body
    if body.type not in ("object", "class_body", "interface_body", "object_type", "enum_body"):
        return {}
    return {
        name_of(member.child_by_field_name("name") or member.child_by_field_name("key") or member): member
        for member in children(body)
    }


def is_code(member: Node) -> bool:
    """Whether a member is a function or a static value, and so no field of the type."""
    value = member.child_by_field_name("value")
    is_function = member.type in ("method_definition", "abstract_method_signature") or (
        value is not None and value.type in _FUNCTIONS
    )
    return is_function or child_of_type(member, "static") is not None


def decorator_nodes(declaration: Node) -> list[Node]:
    """The decorators on a class itself, before or after `export`."""
    statement = declaration.parent
    is_exported = statement is not None and statement.type == "export_statement"
    outer = statement.children_by_field_name("decorator") if statement and is_exported else []
    return [*outer, *declaration.children_by_field_name("decorator")]


def _has_decorated_member(node: Node) -> bool:
    members = children(node.child_by_field_name("body"))
    parameters = (part for member in members for part in children(member.child_by_field_name("parameters")))
    return any(
        part.type == "decorator" or child_of_type(part, "decorator") for part in (*members, *parameters)
    )


def has_decorators(declaration: Node) -> bool:
    """Whether a class, one of its members or one of their parameters has a decorator."""
    return bool(decorator_nodes(declaration)) or _has_decorated_member(declaration)


def decorator_names(declaration: Node) -> Iterator[tuple[str, ...]]:
    """The dotted name of each decorator on a class itself."""
    for decorator in decorator_nodes(declaration):
        for expression in children(decorator)[:1]:
            if names := dotted_names(expression.child_by_field_name("function") or expression):
                yield names
