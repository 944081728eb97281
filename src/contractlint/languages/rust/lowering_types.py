"""Lowers Rust's types to annotations.

A path is one `Name`, spelled with `::`, since only the resolver can tell its modules from its types.
"""

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir.form import Annotation, Constant, Form, Name, TypeParameter
from contractlint.languages.rust.attributes import Meta
from contractlint.languages.rust.tokens import name_of, number_of, path_of, quoted_type
from contractlint.languages.syntax import SyntaxFile, children

TUPLE = "()"
"""The name of every tuple type. Its items are its arguments."""
_PATHS = (
    "type_identifier",
    "primitive_type",
    "scoped_type_identifier",
    "generic_type",
    "generic_type_with_turbofish",
)
_MAX_DEPTH = 100


class TypeLowering:
    def __init__(self, file: SyntaxFile, shift: int = 0) -> None:
        """`shift` is where the nodes' own text starts in the file, if they were parsed out of a macro."""
        self.file = file
        self.shift = shift

    def span(self, node: Node) -> Span:
        return self.file.source.byte_span(node.start_byte + self.shift, node.end_byte + self.shift)

    def path(self, node: Node) -> Name:
        return Name(self.span(node), "::".join(path_of(node)))

    def stated(self, holder: Node, field: str) -> Annotation | None:
        node = holder.child_by_field_name(field)
        return self.annotation(node) if node else None

    def annotation(self, node: Node, depth: int = 0) -> Annotation:
        span, part = self.span(node), node.child_by_field_name
        if depth > _MAX_DEPTH:
            return Annotation(span, "other", node)
        if node.type in _PATHS:
            return Annotation(span, "named", node, self.path(node), self.type_arguments(node, depth))
        if node.type == "reference_type":
            return Annotation(span, "pointer", node, None, self._all([part("type")], depth))
        if node.type in ("tuple_type", "unit_type"):
            items = self._all([*children(node)], depth)
            is_grouping = len(items) == 1 and all(child.type != "," for child in node.children)
            return items[0] if is_grouping else Annotation(span, "named", node, Name(span, TUPLE), items)
        if node.type == "array_type":
            element = self._all([part("element")], depth)
            return Annotation(span, "list", node, None, (*element, *self._length(part("length"))))
        return self._bounded(node, depth)

    def _bounded(self, node: Node, depth: int) -> Annotation:
        """`dyn Trait` and `impl Trait` may be any of the types that have the trait's methods."""
        if node.type in ("dynamic_type", "abstract_type"):
            traits = self._all([node.child_by_field_name("trait")], depth)
        else:
            traits = self._all([*children(node)[:1]], depth) if node.type == "bounded_type" else ()
        return Annotation(self.span(node), "union" if traits else "other", node, None, traits)

    def type_arguments(self, holder: Node, depth: int = 0) -> tuple[Annotation, ...]:
        return self._all([*children(holder.child_by_field_name("type_arguments"))], depth)

    def type_parameters(self, item: Node) -> tuple[TypeParameter, ...]:
        return tuple(
            TypeParameter(name_of(node.child_by_field_name("name")), self.stated(node, "default_type"))
            for node in children(item.child_by_field_name("type_parameters"))
            if node.type in ("type_parameter", "const_parameter")
        )

    def _all(self, nodes: list[Node | None], depth: int) -> tuple[Annotation, ...]:
        return tuple(self.annotation(node, depth + 1) for node in nodes if node and node.type != "lifetime")

    def _length(self, node: Node | None) -> tuple[Form, ...]:
        if node is None or node.type != "integer_literal":
            return ()
        return (Constant(self.span(node), number_of(node)),)


def quoted_annotation(option: Meta) -> Annotation | None:
    """The type that an option such as `from = "Vec<Id>"` spells."""
    node = quoted_type(option.value) if option.value and option.is_string else None
    return TypeLowering(option.file).annotation(node) if node else None


def path_in(annotation: Annotation) -> tuple[str, ...]:
    """The names of a named type; none for any other."""
    return tuple(annotation.name.name.split("::")) if isinstance(annotation.name, Name) else ()


def types_in(annotation: Annotation) -> list[Annotation]:
    return [argument for argument in annotation.arguments if isinstance(argument, Annotation)]
