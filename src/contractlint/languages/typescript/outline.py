"""A TypeScript or JavaScript file as a `Module`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from msgspec.structs import replace
from tree_sitter import Node

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Definition, DefinitionKind, Form
from contractlint.ir.modules import External, Module, Namespace, Target
from contractlint.languages.syntax import child_of_type, children, first_error, text
from contractlint.languages.table import open_module
from contractlint.languages.typescript import modules
from contractlint.languages.typescript.lowering import Lowering
from contractlint.languages.typescript.lowering_types import annotation_in, base_types, type_parameters
from contractlint.languages.typescript.modules import Binding, Declared, Scope
from contractlint.languages.typescript.single_file import auto_import_files, declared_auto_import
from contractlint.languages.typescript.statements import ASSIGNED, DECLARATION_KINDS, Alias, dotted_names
from contractlint.project.checkout import Project

_KINDS: dict[str, DefinitionKind] = {
    "variable": "variable",
    "expression": "variable",
    "function": "function",
    "class": "class",
    "enum": "enum",
    "interface": "type",
    "alias": "type",
    "namespace": "namespace",
}
_CODE = frozenset(
    {"expression_statement", "if_statement", "for_statement", "for_in_statement", "try_statement"}
    | {"statement_block", "switch_statement", "while_statement"}
)


class ScriptModule(Module):
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._scope = modules.module(project, path)
        self._file = self._scope.file
        self.source = self._file.source
        self._lowering = Lowering(self._file, self._required)
        self._definitions: dict[tuple[str, int, tuple[str, ...]], Definition] = {}

    def outline(self) -> Sequence[Definition]:
        return self._outline

    def lookup(self, name: str, at: Span, *, is_type: bool = False) -> Target | None:
        scope = self._scope_at(at)
        found = scope.lookup(name, "type" if is_type else "value")
        if found is None and is_type:
            found = scope.lookup(name, "namespace")
        return to_target(self._project, found) if found else self._auto_imported(name) or External(name)

    def require_valid_syntax(self) -> None:
        self._file.require_all_intact()

    def syntax_error_over(self, offset: int) -> Span | None:
        at = len(self.source.text[:offset].encode())
        if not self._file.may_have_error_at(at - 1):
            return None
        node = self._file.root.descendant_for_byte_range(at - 1, at)
        while node and not node.has_error:
            node = node.parent
        damage = first_error(node) if node else None
        return self._file.span(damage) if damage else None

    def imports(self, name: str) -> bool:
        return name in self._scope.index.imported

    def lower_embedded(self, code: Span) -> Form:
        """An expression, or a list of statements, that stands in the markup of a component."""
        before = b" " * (len(self.source.text[: code.start].encode()) - 1)
        for opening, closing in ("()", "{}"):
            root = self._file.parser.parse(before + f"{opening}{code.text}\n{closing}".encode()).root_node
            if not root.has_error:
                return self._lowering.statement(children(root)[0])
        raise Unreadable("this is a syntax error, or syntax that is not supported", code)

    def _auto_imported(self, name: str) -> Target | None:
        if listed := declared_auto_import(self._project, self.source.path, name):
            listing, specifier, export = listed
            target = modules.module(self._project, listing).resolve(specifier, "value")
            if target.file is None:
                return External(specifier if export == "default" else f"{specifier}.{export}")
            return to_target(
                self._project, modules.module(self._project, target.file).member(export, "value")
            )
        for path, export in auto_import_files(self._project, self.source.path, name):
            if found := modules.module(self._project, path).member(export, "value"):
                return to_target(self._project, found)
        return None

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        return _ScopeNamespace(self._project, self._scope).member(name, is_type=is_type)

    def define(self, name: str, kind: str, node: Node, keys: tuple[str, ...] = ()) -> Definition:
        """`node` may have its body skipped, and may have been parsed twice, so its place identifies it."""
        key = (name, node.start_byte, keys)
        if key not in self._definitions:
            has_decorators = kind == "class" and node.parent and node.parent.type == "export_statement"
            self._definitions[key] = Definition(
                name,
                _KINDS[kind],
                self._file.span(node.child_by_field_name("name") or node),
                self._file.span(node.parent if has_decorators and node.parent else node),
                partial(self._guarded, node, partial(self._lower, name, kind, keys)),
                kind == "expression" or name in self._exported_names,
                _derives_from(node),
            )
        return self._definitions[key]

    @cached_property
    def _exported_names(self) -> set[str]:
        aliases = (link for link in self._scope.index.exported.values() if isinstance(link, Alias))
        return {alias.names[0] for alias in aliases if alias.names}

    @cached_property
    def _outline(self) -> list[Definition]:
        index = self._scope.index
        found = [
            self.define(name, DECLARATION_KINDS[node.type], node)
            for name, nodes in index.declared.items()
            for node in nodes
            if node.type != "function_signature" or len(nodes) == 1
        ]
        exported = [(name, node) for name, node in index.exported.items() if isinstance(node, Node)]
        found += (self.define(name, "expression", node) for name, node in exported)
        found += self._statements([node for _, node in exported])
        return sorted(found, key=lambda definition: definition.extent.start)

    def _statements(self, exported: list[Node]) -> Iterator[Definition]:
        """An assignment to `exports` is in the outline already, under the name that it exports."""
        ends = {node.end_byte for node in exported}
        for node in self._file.outlined_statements:
            if node.type in _CODE and not any(part.end_byte in ends for part in children(node)[:1]):
                span = self._file.span(node)
                lower = partial(self._guarded, node, self._lowering.statement)
                yield Definition("", "statement", span, span, lower, is_exported=False)

    @cached_property
    def _namespaces(self) -> list[tuple[Span, str]]:
        return [
            (self._file.span(node), name)
            for name, nodes in self._scope.index.declared.items()
            for node in nodes
            if DECLARATION_KINDS[node.type] == "namespace"
        ]

    def _scope_at(self, at: Span) -> Scope:
        for extent, name in self._namespaces:
            if extent.start <= at.start < extent.end:
                return self._scope.namespace(name) or self._scope
        return self._scope

    def _required(self, specifier: Node) -> Target | None:
        return to_target(self._project, self._scope.required(specifier))

    def _guarded(self, node: Node, lower: Callable[[Node], Form]) -> Form:
        try:
            return lower(self._file.filled(node))
        except InputError as error:
            return form.Unsupported(error.span or self._file.span(node), error.message)

    def _results_of_overloads(self, name: str) -> set[str]:
        signatures = (
            node for node in self._scope.index.declared.get(name, ()) if node.type == "function_signature"
        )
        results = (self._file.filled(node).child_by_field_name("return_type") for node in signatures)
        return {self._file.span(result).text for result in results if result}

    def _lower(self, name: str, kind: str, keys: tuple[str, ...], node: Node) -> Form:
        file, span = self._file, self._file.span(node)
        if kind in ("function", "class"):
            lowered = self._lowering.expression(node)
            if isinstance(lowered, form.Function):
                lowered.has_several_results = len(self._results_of_overloads(name)) > 1
            return lowered
        if kind == "interface":
            return form.ClassOf(
                span,
                name,
                (),
                {},
                base_types=base_types(file, node),
                type_parameters=type_parameters(file, node),
                list_definitions=partial(self._lowering.members, node),
            )
        if kind == "alias":
            aliased = annotation_in(file, node, "value")
            return form.Variable(span, type_parameters=type_parameters(file, node), annotation=aliased)
        if kind == "namespace" or (kind == "variable" and not node.child_by_field_name("value")):
            return form.Variable(span, annotation=annotation_in(file, node, "type"))
        value = self._lowering.declaration(Declared(name, kind, self._scope, node))
        for key in keys:
            value = form.Member(span, value, form.Constant(span, key))
        is_whole = text(node.child_by_field_name("name")) == name
        return form.Variable(span, value, annotation=annotation_in(file, node, "type") if is_whole else None)


class _ScopeNamespace(Namespace):
    def __init__(self, project: Project, scope: Scope) -> None:
        self._project = project
        self._scope = scope

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        found = self._scope.member(name, "type" if is_type else "value")
        if found is None and is_type:
            found = self._scope.member(name, "namespace")
        if found is None and not is_type and (whole := self._scope.member(ASSIGNED, "value")):
            found = replace(whole, keys=(*whole.keys, name)) if isinstance(whole, Declared) else None
        return to_target(self._project, found)


def to_target(project: Project, binding: Binding | None) -> Target | None:
    if isinstance(binding, modules.External):
        names = (name for name in binding.names if name != "default")
        return External(".".join((binding.specifier.removeprefix("node:"), *names)))
    if isinstance(binding, Scope):
        return _ScopeNamespace(project, binding)
    if binding is None:
        return None
    path = binding.scope.file.path
    owner = project.service(_data_modules).get(path) if path.endswith(".json") else open_module(project, path)
    if owner is None:
        owner = project.service(_data_modules)[path] = ScriptModule(project, path)
    assert isinstance(owner, ScriptModule)
    return owner.define(binding.name, binding.kind, binding.node, binding.keys)


def _data_modules(_: Project) -> dict[str, Module]:
    """A script can import a JSON file, which belongs to no language."""
    return {}


def _derives_from(node: Node) -> tuple[str, ...]:
    heritage = child_of_type(node, "class_heritage") or node
    if clause := child_of_type(heritage, "extends_clause", "extends_type_clause"):
        return tuple(
            text(base.child_by_field_name("name") or base)
            for base in children(clause)
            if base.type != "type_arguments"
        )
    value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
    callee = None
    # In `z.object(…).strict()` it is the first call that tells what is made.
    while value is not None and value.type in ("call_expression", "new_expression", "member_expression"):
        if value.type != "member_expression":
            callee = value.child_by_field_name("function") or value.child_by_field_name("constructor")
        value = children(value)[0]
    return (".".join(names),) if (names := dotted_names(callee)) else ()
