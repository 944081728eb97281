"""The values of TypeScript and JavaScript names and expressions. What goes wrong gives an `Unknown`."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate import calls, values
from contractlint.evaluate.changes import may_change
from contractlint.evaluate.loading import Loader, Statement
from contractlint.evaluate.postponing import Chain
from contractlint.evaluate.values import Entry, Namespace, Record, Scalar, Sequence, Unknown, Value
from contractlint.languages.syntax import children, text
from contractlint.languages.typescript.lowering import Lowering
from contractlint.languages.typescript.modules import Binding, Declared, External, Scope
from contractlint.notations.builders.packages import package_named
from contractlint.project.checkout import Project

_RUN_AT_LOAD = (
    *("expression_statement", "for_statement", "for_in_statement", "while_statement", "do_statement"),
    *("if_statement", "switch_statement", "try_statement", "statement_block", "labeled_statement"),
)
_FUNCTIONS = (
    "function_declaration",
    "generator_function_declaration",
    "arrow_function",
    "function_expression",
)
_CLASSES = ("class_declaration", "abstract_class_declaration")


def value_of(project: Project, binding: Binding, span: Span) -> Value:
    """The same object each time for a declaration. `span` is where the name is used."""
    if isinstance(binding, Declared):
        return _names(binding.scope).declared(binding)
    if isinstance(binding, Scope):
        return _names(binding).namespace
    return _imported(project, binding, span)


def evaluate(scope: Scope, expression: Node) -> Value:
    """An expression that stands at the top level of a file or a namespace."""
    return calls.evaluate(_names(scope).lowering.expression(expression), values.Scope(_names(scope)))


class _Exports(Namespace, eq=False):
    scope: Scope

    def spread(self) -> Record:
        found = ((name, self.get(name, self.span)) for name in self.scope.exported_names())
        entries = {name: Entry(Scalar(value.span, name), value) for name, value in found}
        return Record(self.span, {n: e for n, e in entries.items() if self.scope.member(n, "value")})


class _Names:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._looked_up: dict[str, Value] = {}
        self._declared: dict[Declared, Value] = {}
        self._loaders: dict[int | None, Loader] = {}
        self.namespace = _Exports(scope.span, self._export, scope)
        self.lowering = Lowering(scope.file, self._require)

    def lookup(self, name: str, span: Span) -> Value:
        if name in self._looked_up:
            return self._looked_up[name]
        try:
            binding = self._scope.lookup(name, "value")
        except InputError as error:
            return values.failed(error, span)
        if binding is None:
            return values.external(name, span)
        value = value_of(self._scope.project, binding, span)
        if not isinstance(value, Unknown):
            self._looked_up[name] = value
        return value

    def declared(self, binding: Declared) -> Value:
        if binding in self._declared:
            return self._declared[binding]
        return self._scope.project.service(Chain).evaluate(binding, partial(self._define, binding))

    def _define(self, binding: Declared) -> Value:
        if binding not in self._declared:
            self._declared[binding] = Unknown(binding.span, f"`{binding.name}` is defined by itself")
            try:
                self._declared[binding] = self._evaluate(binding)
            except InputError as error:
                self._declared[binding] = values.failed(error, binding.span)
            except BaseException:
                del self._declared[binding]
                raise
        return self._declared[binding]

    def _require(self, specifier: Node) -> Value:
        span = self._scope.file.span(specifier)
        try:
            binding = self._scope.required(specifier)
        except InputError as error:
            return values.failed(error, span)
        return (
            value_of(self._scope.project, binding, span) if binding else Unknown(span, "nothing is exported")
        )

    def _export(self, name: str, span: Span) -> Value:
        binding = self._scope.member(name, "value")
        if binding is None:
            return Unknown(span, f"{self._scope.file.path} does not export `{name}`", "unresolved")
        return value_of(self._scope.project, binding, span)

    def _evaluate(self, binding: Declared) -> Value:
        value = calls.evaluate(self.lowering.declaration(binding), values.Scope(self))
        for key in binding.keys:
            value = calls.member(value, key, binding.span)
        if binding.kind == "variable" and isinstance(value, Scalar | Sequence | Record | values.Native):
            self._declared[binding] = value
            return self._changed(binding, value)
        return value

    def _changed(self, binding: Declared, value: Value) -> Value:
        """Applies what the rest of the file does to a variable, as in `NAMES.push("x")`."""
        declaration = binding.node.parent
        is_constant = declaration is not None and declaration.children[0].type == "const"
        if is_constant and isinstance(value, Scalar | values.Native):
            return value
        if not may_change(binding.name, binding.span):
            return value
        with self._scope.project.service(Chain).uninterrupted():
            loaded = self._loader(binding.node).loaded(binding.name, value, binding.span)
        self._looked_up.pop(binding.name, None)
        return loaded

    def _loader(self, declaration: Node) -> Loader:
        """That of the file, or of the part of a namespace in which the declaration stands."""
        block = declaration.parent if self._scope.parent else None
        while block and block.type != "statement_block":
            block = block.parent
        key = block.start_byte if block else None
        if key not in self._loaders:
            nodes = children(block) if block else self._scope.file.outlined_statements
            self._loaders[key] = Loader(self, (found for node in nodes for found in self._statements(node)))
        return self._loaders[key]

    def _statements(self, node: Node) -> Iterator[Statement]:
        file, lowering = self._scope.file, self.lowering
        span, name = file.span(node), text(node.child_by_field_name("name"))
        if node.type in _RUN_AT_LOAD:
            yield Statement(span, (), lambda: lowering.statement(file.filled(node)))
        elif node.type in (*_FUNCTIONS, *_CLASSES):
            yield Statement(
                span, (name,) if name else (), lambda: lowering.expression(file.filled(node)), True
            )
        elif node.type in ("export_statement", "lexical_declaration", "variable_declaration"):
            yield from (statement for part in children(node) for statement in self._statements(part))
        elif node.type in ("variable_declarator", "decorator", "call_expression"):
            value = node.child_by_field_name("value") or node
            is_deferred = value.type in _FUNCTIONS
            yield Statement(
                span, (name,) if name else (), lambda: lowering.expression(file.filled(value)), is_deferred
            )
        for decorator in children(node) if node.type in _CLASSES else ():
            if decorator.type == "decorator":
                yield from self._statements(decorator)


def _imported(project: Project, binding: External, span: Span) -> Value:
    if not package_named(binding.package):
        names = (name for name in binding.names if name != "default")
        return values.external(".".join((binding.specifier.removeprefix("node:"), *names)), span)
    from contractlint.notations.builders.loading import load

    try:
        value = load(project, binding.importer, binding.written, span)
    except InputError as error:
        return values.failed(error, span)
    for name in binding.names:
        value = calls.member(value, name, span)
    return value


def _names(scope: Scope) -> _Names:
    known = scope.project.service(_names_by_scope)
    if scope not in known:
        known[scope] = _Names(scope)
    return known[scope]


def _names_by_scope(_: Project) -> dict[Scope, _Names]:
    return {}
