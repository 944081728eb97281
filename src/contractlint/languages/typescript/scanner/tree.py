"""The questions about a script that take a real parser."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from contractlint.languages.grammars import TSX, TYPESCRIPT, parser_of
from contractlint.languages.typescript.scanner.excerpt import excerpt

_TEXT = frozenset(
    {"comment", "string", "string_fragment", "template_string", "regex", "regex_pattern", "jsx_text"}
    | {"escape_sequence", "hash_bang_line", "html_comment", "template_literal_type"}
)
_FUNCTIONS = frozenset(
    {"function_declaration", "function_expression", "arrow_function", "method_definition"}
    | {"generator_function", "generator_function_declaration"}
)
_TYPES = frozenset(
    {"type_annotation", "type_arguments", "type_parameters", "type_query", "type_alias_declaration"}
    | {"interface_declaration", "implements_clause", "ambient_declaration", "function_signature"}
    | {"type_predicate_annotation", "asserts_annotation", "nested_type_identifier", "index_signature"}
    | {"abstract_method_signature", "method_signature"}
)
_CASTS = ("as_expression", "satisfies_expression")
_VALUE_NAMES = ("identifier", "shorthand_property_identifier")
_PARAMETERS = ("required_parameter", "optional_parameter")


class ScriptTree:
    def __init__(self, data: bytes, has_jsx: bool, offsets: Sequence[int] | None = None) -> None:
        """The tree can be asked only about `offsets`, if they are given."""
        parser = parser_of(*(TSX if has_jsx else TYPESCRIPT))
        self._moved: dict[int, int] = {}
        if offsets is not None:
            text, moved = excerpt(data, offsets)
            self._root = parser.parse(text).root_node
            if len(text) == len(data) or not self._root.has_error:
                self._moved = moved
                return
        self._root = parser.parse(data).root_node

    def _path_to(self, offset: int) -> list[Node]:
        """The nodes that hold an offset, outermost first."""
        offset = self._moved.get(offset, offset)
        leaf = self._root.descendant_for_byte_range(offset, offset + 1) or self._root
        path = [self._root]
        while path[-1] != leaf and (below := path[-1].child_with_descendant(leaf)):
            path.append(below)
        return path

    def starts_comment(self, offset: int) -> bool:
        node = self._root.descendant_for_byte_range(offset, offset + 1)
        return node is not None and node.type == "comment" and node.start_byte == offset

    def is_code(self, offset: int) -> bool:
        leaf = self._root.descendant_for_byte_range(offset, offset + 1)
        return leaf is not None and (leaf.type not in _TEXT or not leaf.is_named)

    def is_in_type(self, offset: int) -> bool:
        return _is_in_type(self._path_to(offset))

    def is_deferred(self, offset: int) -> bool:
        """Whether the code runs only when something calls it, and not as the module loads."""
        path = self._path_to(offset)
        for index, node in enumerate(path):
            if node.type in _FUNCTIONS and not _is_called_at_once(path[:index], node):
                return True
            if node.type == "public_field_definition" and all(
                part.type != "static" for part in node.children
            ):
                return True
        return False

    def use_at(self, offset: int, name: bytes, *, metadata: bool) -> str | None:
        """How the module's own binding of a name is used here: as a `value`, as `either`, or not at run time.

        An export list passes on either a value or a type.
        With `metadata`, decorated classes keep the types of their members at run time.
        """
        *above, leaf = self._path_to(offset)
        if leaf.text != name or not above or any(node.type == "import_statement" for node in above):
            return None
        if leaf.type == "type_identifier":
            return "either" if metadata and _is_decorated_member(above) else None
        holder = above[-1]
        if leaf.type not in _VALUE_NAMES or _is_in_type([*above, leaf]):
            return None
        if holder.type == "export_specifier":
            return "either" if _is_passed_on(leaf, holder, above[-3]) else None
        if holder.type == "export_statement":
            return "either"
        return None if any(name in _declared_in(scope) for scope in above[1:]) else "value"


def _is_passed_on(name: Node, specifier: Node, statement: Node) -> bool:
    """Whether an export list passes on the module's own binding of a name, and not only as a type."""
    if any(part.type == "type" for part in (*specifier.children, *statement.children)):
        return False
    return not statement.child_by_field_name("source") and name == specifier.child_by_field_name("name")


def _is_in_type(path: list[Node]) -> bool:
    for node, below in pairwise(path):
        if node.type in _TYPES or (node.type in _CASTS and below != node.children[0]):
            return True
    return False


def _is_called_at_once(above: list[Node], function: Node) -> bool:
    for node in reversed(above):
        if node.type == "member_expression":
            method = node.child_by_field_name("property")
            if not method or method.text not in (b"call", b"apply"):
                return False
        elif node.type != "parenthesized_expression":
            return node.type == "call_expression" and node.child_by_field_name("function") == function
        function = node
    return False


def _is_decorated_member(above: list[Node]) -> bool:
    kinds = [node.type for node in above]
    if kinds[-1] != "type_annotation" and kinds[-2:] != ["type_annotation", "generic_type"]:
        return False
    if "class_body" not in kinds or "statement_block" in kinds[kinds.index("class_body") :]:
        return False
    body = kinds.index("class_body")
    member = above[body + 1]
    name = member.child_by_field_name("name")
    holders = [
        member,
        *above[body + 2 :],
        *(above[body - 2 : body] if name and name.text == b"constructor" else ()),
    ]
    neighbours = [member.prev_named_sibling, *(part for node in holders for part in node.children)]
    return any(node and node.type == "decorator" for node in neighbours)


def _declared_in(scope: Node) -> Iterator[bytes | None]:
    if scope.type in _FUNCTIONS:
        yield from _bound_by(
            scope.child_by_field_name("parameters") or scope.child_by_field_name("parameter")
        )
    elif scope.type == "catch_clause":
        yield from _bound_by(scope.child_by_field_name("parameter"))
    elif scope.type == "for_in_statement" and scope.child_by_field_name("kind"):
        yield from _bound_by(scope.child_by_field_name("left"))
    elif scope.type in ("statement_block", "for_statement"):
        for statement in scope.named_children:
            if statement.type in ("lexical_declaration", "variable_declaration"):
                for declarator in statement.named_children:
                    yield from _bound_by(declarator.child_by_field_name("name"))
            elif statement.type in ("function_declaration", "class_declaration"):
                yield from _bound_by(statement.child_by_field_name("name"))


def _bound_by(pattern: Node | None) -> Iterator[bytes | None]:
    if pattern is None:
        return
    if pattern.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        yield pattern.text
    elif pattern.type in (*_PARAMETERS, "pair_pattern", "assignment_pattern", "object_assignment_pattern"):
        parts = map(pattern.child_by_field_name, ("pattern", "left", "value"))
        yield from _bound_by(next(filter(None, parts), None))
    else:
        for part in pattern.named_children:
            yield from _bound_by(part)
