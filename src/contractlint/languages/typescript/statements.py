"""Indexes the statements of a file or a namespace by the names that they declare, import and export."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from tree_sitter import Node

from contractlint.languages.syntax import child_of_type, children, text
from contractlint.languages.typescript.tokens import name_of, string_value

ASSIGNED = "export="
"""The export name of what `module.exports = x` or `export = x` puts in the module's place."""

DECLARATION_KINDS = {
    "variable_declarator": "variable",
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "type_alias_declaration": "alias",
    "internal_module": "namespace",
    "module": "namespace",
}


class Import(Struct, frozen=True):
    """Another module, or what `names` lead to inside it."""

    source: Node
    """The string that holds the specifier."""
    names: tuple[str, ...]
    node: Node
    is_require: bool = False


class Alias(Struct, frozen=True):
    """Another name of the same scope, perhaps dotted."""

    names: tuple[str, ...]
    node: Node


class Index:
    def __init__(self, statements: Iterable[Node]) -> None:
        self.declared: dict[str, list[Node]] = {}
        self.imported: dict[str, Import | Alias] = {}
        self.exported: dict[str, Import | Alias | Node] = {}
        """A node is an expression, or a method of the object that is assigned to `module.exports`."""
        self.stars: list[Node] = []
        """The specifiers of `export * from`."""
        self.globals: list[Node] = []
        """Each `declare global`."""
        self.modules: dict[str, None] = {}
        """The specifiers of `declare module`."""
        self.effects: list[Node] = []
        """The specifiers of imports that bind no name."""
        self.is_module = False
        pending = [(statement, False) for statement in statements][::-1]
        while pending:
            node, is_exported = pending.pop()
            pending.extend(reversed(list(self._add(node, is_exported))))

    def _add(self, node: Node, is_exported: bool) -> Iterator[tuple[Node, bool]]:
        """Yields the statements that this one wraps."""
        match node.type:
            case "export_statement":
                self.is_module = True
                yield from self._add_export(node)
            case "import_statement":
                self.is_module = True
                self._add_import(node)
            case "ambient_declaration" if child_of_type(node, "global"):
                self.globals.append(node)
            case "ambient_declaration" | "lexical_declaration" | "variable_declaration":
                yield from ((child, is_exported) for child in node.named_children)
            case "ERROR":
                yield from _line_starters(node)
            case "expression_statement":
                yield from ((child, False) for child in node.named_children)
            case "assignment_expression":
                self._add_assignment(node)
            case "import_alias":
                name, *target = children(node)
                self.imported[text(name)] = Alias(dotted_names(target[0]) if target else (), node)
                if is_exported:
                    self._export_names([name])
            case kind if kind in DECLARATION_KINDS:
                names = self._declare(node)
                if is_exported:
                    self._export_names(names)

    def _export_names(self, names: list[Node]) -> None:
        for name in names:
            self.exported[text(name)] = Alias((text(name),), name)

    def _declare(self, node: Node) -> list[Node]:
        name = node.child_by_field_name("name")
        if name is None:
            return []
        if name.type == "string":
            self.declared.setdefault(string_value(name), []).append(node)
            self.modules[string_value(name)] = None
            return []
        while outer := name.child_by_field_name("object"):
            name = outer
        required = (
            _required(node.child_by_field_name("value")) if node.type == "variable_declarator" else None
        )
        bound = list(pattern_names(name))
        for identifier, keys in bound:
            if required and keys is not None:
                source, names = required
                self.imported[text(identifier)] = Import(source, names + keys, identifier, is_require=True)
            else:
                self.declared.setdefault(text(identifier), []).append(node)
        return [identifier for identifier, _ in bound]

    def _add_import(self, node: Node) -> None:
        if clause := child_of_type(node, "import_require_clause"):
            name, source = children(clause)[0], clause.child_by_field_name("source")
            if source:
                self.imported[text(name)] = Import(source, (), name, is_require=True)
        elif source := node.child_by_field_name("source"):
            parts = children(child_of_type(node, "import_clause"))
            self.effects += [] if parts else [source]
            for part in parts:
                if part.type == "identifier":
                    self.imported[text(part)] = Import(source, ("default",), part)
                elif part.type == "namespace_import":
                    self.imported[text(child_of_type(part, "identifier"))] = Import(source, (), part)
                else:
                    for original, local, specifier in _specifiers(part):
                        self.imported[local] = Import(source, (original,), specifier)

    def _add_export(self, node: Node) -> Iterator[tuple[Node, bool]]:
        source = node.child_by_field_name("source")
        if declaration := node.child_by_field_name("declaration"):
            is_default = child_of_type(node, "default") is not None
            yield declaration, not is_default
            if is_default and (declared := declaration.child_by_field_name("name")):
                self.exported["default"] = Alias((text(declared),), declared)
        elif value := node.child_by_field_name("value"):
            self._export_value("default", value)
        elif clause := child_of_type(node, "export_clause"):
            for original, name, part in _specifiers(clause):
                self.exported[name] = (
                    Import(source, (original,), part) if source else Alias((original,), part)
                )
        elif source and (whole := child_of_type(node, "namespace_export")):
            self.exported[name_of(whole.children[-1])] = Import(source, (), whole)
        elif source:
            self.stars.append(source)
        elif child_of_type(node, "=") and (parts := children(node)):
            self.assign_exports(parts[0])

    def _add_assignment(self, node: Node) -> None:
        value: Node | None = node
        targets = []
        while value is not None and value.type == "assignment_expression":
            targets.append(dotted_names(value.child_by_field_name("left")))
            value = value.child_by_field_name("right")
        if value is None or text(value) == "void 0":
            return
        for target in targets:
            match target:
                case ("module", "exports"):
                    self.assign_exports(value)
                case ("module", "exports", name) | ("exports", name):
                    self._export_value(name, value)

    def assign_exports(self, value: Node) -> None:
        self._export_value(ASSIGNED, value)
        for member in children(value) if value.type == "object" else ():
            if member.type == "shorthand_property_identifier":
                self.exported[text(member)] = Alias((text(member),), member)
            elif member.type == "method_definition":
                self.exported[name_of(member.child_by_field_name("name"))] = member
            elif entry := member.child_by_field_name("value"):
                self._export_value(name_of(member.child_by_field_name("key")), entry)
            elif member.type == "spread_element" and (required := _required(member.named_children[-1])):
                self.stars += [] if required[1] else [required[0]]

    def _export_value(self, name: str, value: Node) -> None:
        if value.type == "identifier":
            self.exported[name] = Alias((text(value),), value)
        elif required := _required(value):
            self.exported[name] = Import(*required, value, is_require=True)
        else:
            self.exported[name] = value


def _line_starters(error: Node) -> Iterator[tuple[Node, bool]]:
    """In a syntax error, only what starts a line can be at the top level. The rest may be locals."""
    return ((child, False) for child in error.named_children if not child.start_point.column)


def dotted_names(node: Node | None) -> tuple[str, ...]:
    """The parts of `a.b.c`, as a value or as a type; none if it is anything else."""
    head, names = split_dotted(node)
    is_name = head is not None and head.type in ("identifier", "type_identifier")
    return (text(head), *names) if is_name else ()


def split_dotted(node: Node | None) -> tuple[Node | None, tuple[str, ...]]:
    """What `x.a.b` starts with, and the names that follow."""
    names = []
    while node is not None and node.type in (
        "member_expression",
        "nested_identifier",
        "nested_type_identifier",
    ):
        names.append(text(node.named_children[-1]))
        node = node.named_children[0]
    return node, tuple(reversed(names))


def _required(value: Node | None) -> tuple[Node, tuple[str, ...]] | None:
    """The specifier and the names of `require("x").a.b`."""
    call, names = split_dotted(value)
    if call is None or call.type != "call_expression":
        return None
    function = call.child_by_field_name("function")
    if function is None or function.type != "identifier" or text(function) != "require":
        return None
    arguments = children(call.child_by_field_name("arguments"))
    return (arguments[0], names) if len(arguments) == 1 and arguments[0].type == "string" else None


def _specifiers(clause: Node) -> Iterator[tuple[str, str, Node]]:
    """Each `a as b` of a list in braces."""
    for specifier in children(clause):
        if original := specifier.child_by_field_name("name"):
            yield name_of(original), name_of(specifier.child_by_field_name("alias") or original), specifier


def pattern_names(pattern: Node) -> Iterator[tuple[Node, tuple[str, ...] | None]]:
    """Each name that a pattern binds, with the keys that lead to it if they alone decide its value."""
    pending: list[tuple[Node | None, tuple[str, ...] | None]] = [(pattern, ())]
    while pending:
        node, keys = pending.pop()
        if node is None:
            continue
        match node.type:
            case "identifier" | "type_identifier":
                yield node, keys
            case "shorthand_property_identifier_pattern":
                yield node, None if keys is None else (*keys, text(node))
            case "pair_pattern":
                key = name_of(node.child_by_field_name("key"))
                is_plain = keys is not None and len(keys) < 20
                pending.append(
                    (node.child_by_field_name("value"), (*(keys or ()), key) if is_plain else None)
                )
            case "assignment_pattern" | "object_assignment_pattern":
                pending.append((node.child_by_field_name("left"), None))
            case "object_pattern":
                pending += [(child, keys) for child in children(node)]
            case "array_pattern" | "rest_pattern":
                pending += [(child, None) for child in children(node)]
