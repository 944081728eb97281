"""Go's type syntax in the common form, with plain records for what that form has no place for."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Literal, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir.form import Annotation, Constant, Form, Member, Name
from contractlint.languages.go.tokens import Tag, json_tag, number_of
from contractlint.languages.syntax import SyntaxFile, child_of_type, children, text

TypeKind: TypeAlias = Literal[
    "named", "pointer", "slice", "array", "map", "struct", "any", "interface", "code", "invalid"
]
"""`any` is an interface with no methods, and `code` a function or a channel."""

_MAX_DEPTH = 70
_WRAPPERS = ("parenthesized_type", "parenthesized_expression", "type_elem")
_COMPOSITES: dict[str, tuple[TypeKind, tuple[str, ...]]] = {
    "slice_type": ("slice", ("element",)),
    "array_type": ("array", ("element",)),
    "implicit_length_array_type": ("array", ("element",)),
    "map_type": ("map", ("key", "value")),
    "channel_type": ("code", ()),
}
_COMMON_KINDS: dict[TypeKind, Literal["named", "list", "pointer"]] = {
    "named": "named",
    "pointer": "pointer",
    "slice": "list",
    "array": "list",
}


class StructField(Struct, eq=False):
    name: str
    span: Span
    """Of its name, or of its type if it is embedded."""
    extent: Span
    annotation: Annotation
    is_embedded: bool
    tag: Tag
    tag_span: Span
    """Of the whole field if it has no tag."""
    read_doc: Callable[[], str]


class TypeSyntax(Struct, eq=False, dict=True):
    """The `syntax` of each Go annotation. The arguments of a map are its key and value types,
    and those of a function its parameter and result types.
    """

    kind: TypeKind
    length: int | None = None
    list_fields: Callable[[], Iterator[StructField]] | None = None

    @cached_property
    def fields(self) -> list[StructField]:
        return list(self.list_fields()) if self.list_fields else []


def syntax_of(stated: Annotation) -> TypeSyntax:
    assert isinstance(stated.syntax, TypeSyntax)
    return stated.syntax


def parts_of(stated: Annotation) -> list[Annotation]:
    return [part for part in stated.arguments if isinstance(part, Annotation)]


def made_of(kind: TypeKind, span: Span, *parts: Annotation, name: Form | None = None) -> Annotation:
    return Annotation(span, _COMMON_KINDS.get(kind, "other"), TypeSyntax(kind), name, parts)


def named(name: str, span: Span) -> Annotation:
    return made_of("named", span, name=Name(span, name))


def name_of(stated: Annotation) -> tuple[str, str]:
    """The package qualifier, which may be empty, and the name."""
    match stated.name:
        case Member(target=Name(name=qualifier), key=Constant(value=name)):
            return qualifier, name
        case Name(name=name):
            return "", name
    return "", ""


def annotation(file: SyntaxFile, node: Node, depth: int = 0) -> Annotation:
    """It also takes a type that the grammar mistook for an expression, as in `decode[*User]()`."""
    while node.type in _WRAPPERS and (inner := children(node)):
        node = inner[0]
    span, part = file.span(node), node.child_by_field_name

    def lowered(*parts: Node | None) -> list[Annotation]:
        return [annotation(file, part, depth + 1) if part else made_of("invalid", span) for part in parts]

    if depth > _MAX_DEPTH:
        return made_of("invalid", span)
    if node.type in ("pointer_type", "unary_expression"):
        return made_of("pointer", span, *lowered(children(node)[-1]))
    if node.type in _COMPOSITES:
        kind, fields = _COMPOSITES[node.type]
        composite = made_of(kind, span, *lowered(*map(part, fields)))
        syntax_of(composite).length = _length(part("length"))
        return composite
    if node.type == "function_type":
        return made_of("code", span, *lowered(*_types_in(part("parameters")), *_types_in(part("result"))))
    if node.type == "struct_type":
        return Annotation(span, "other", TypeSyntax("struct", list_fields=partial(_fields, file, node)))
    if node.type == "interface_type":
        return made_of("interface" if children(node) else "any", span)
    if node.type == "index_expression":
        return made_of("named", span, *lowered(part("index")), name=_dotted(file, part("operand") or node))
    arguments = lowered(*children(part("type_arguments")))
    return made_of("named", span, *arguments, name=_dotted(file, part("type") or node))


def annotation_in(file: SyntaxFile, node: Node, field: str = "type") -> Annotation | None:
    stated = node.child_by_field_name(field)
    return annotation(file, stated) if stated else None


def declared_names(node: Node) -> list[Node]:
    """Those of `a, b T`. The grammar counts the commas between them as names."""
    return [name for name in node.children_by_field_name("name") if name.is_named]


def type_parameter_names(declaration: Node) -> list[Node]:
    groups = children(declaration.child_by_field_name("type_parameters"))
    return [name for group in groups for name in declared_names(group)]


def _types_in(listed: Node | None) -> list[Node | None]:
    """One for each parameter or result."""
    if listed and listed.type != "parameter_list":
        return [listed]
    return [
        group.child_by_field_name("type")
        for group in children(listed)
        for _ in declared_names(group) or [group]
    ]


def _length(size: Node | None) -> int | None:
    length = number_of(size) if size and size.type == "int_literal" else None
    return None if length is None else int(length)


def _dotted(file: SyntaxFile, node: Node) -> Form:
    span = file.span(node)
    qualifier, _, name = text(node).rpartition(".")
    if not qualifier:
        return Name(span, name)
    return Member(span, Name(span, qualifier.strip()), Constant(span, name.strip()))


def _fields(file: SyntaxFile, struct: Node) -> Iterator[StructField]:
    for node in children(child_of_type(struct, "field_declaration_list")):
        extent, literal = file.span(node), node.child_by_field_name("tag")
        stated = annotation_in(file, node)
        if stated is None:
            continue
        names = [(text(name), file.span(name)) for name in declared_names(node)]
        is_embedded = not names
        if is_embedded:
            names = [(name_of(stated)[1], stated.span)]
            stated = made_of("pointer", stated.span, stated) if child_of_type(node, "*") else stated
        tag, tag_span = json_tag(literal), file.span(literal or node)
        for name, span in names:
            yield StructField(
                name, span, extent, stated, is_embedded, tag, tag_span, partial(_doc, file, node)
            )


def _doc(file: SyntaxFile, field: Node) -> str:
    """The comment above a field, or else the one that ends its line."""
    after = field.next_named_sibling
    if after and after.type == "comment" and after.start_point.row == field.end_point.row:
        return file.doc(field) or text(after).strip("/* ")
    return file.doc(field)
