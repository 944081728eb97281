"""The values of TypeScript and JavaScript names and expressions. What goes wrong gives an `Unknown`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate import calls, values
from contractlint.evaluate.values import Entry, Namespace, Record, Scalar, Sequence, Unknown, Value
from contractlint.languages.typescript.lowering import Lowering
from contractlint.languages.typescript.modules import Binding, Declared, External, Scope
from contractlint.notations.builders.packages import package_named
from contractlint.project.checkout import Project

_CHANGE = re.compile(
    rb"\.(?:push|unshift|splice|pop|shift|add|set|delete|clear)\("
    rb"|(?:\.[\w$]+|\[[^\]\n]*\])*\s*(?:\+\+|--|(?:[-+*]|\?\?|\|\|)?=(?![=>]))"
)
_NAME_PART = re.compile(rb"[\w$.]")
_RUN_AT_LOAD = ("expression_statement", "for_statement", "for_in_statement", "if_statement", "try_statement")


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
        if binding not in self._declared:
            self._declared[binding] = Unknown(binding.span, f"`{binding.name}` is defined by itself")
            try:
                self._declared[binding] = self._evaluate(binding)
            except InputError as error:
                self._declared[binding] = values.failed(error, binding.span)
            except RecursionError:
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
        file = self._scope.file
        declaration = binding.node.parent
        is_constant = declaration is not None and declaration.children[0].type == "const"
        if is_constant and isinstance(value, Scalar | values.Native):
            return value
        scope = values.Scope(self, names={binding.name: value})
        done = 0
        for start, end in _changes(binding.name.encode(), file.source.data):
            statement = file.outline.first_named_child_for_byte(start)
            if statement is None or start < max(done, statement.start_byte):
                continue
            done = statement.end_byte
            if statement.start_byte <= binding.node.start_byte < done:
                continue
            if statement.type in _RUN_AT_LOAD:
                calls.evaluate(self.lowering.statement(statement), scope)
            elif not is_constant or _is_empty(value):
                place = file.source.byte_span(start, end)
                return Unknown(place, f"`{binding.name}` is changed while the program runs")
        self._looked_up.pop(binding.name, None)
        return calls.settled(scope.names[binding.name])


def _changes(name: bytes, data: bytes) -> Iterator[tuple[int, int]]:
    """Where the text may change a variable."""
    end = 0
    while (start := data.find(name, end)) >= 0:
        end = start + len(name)
        if start and _NAME_PART.match(data, start - 1):
            continue
        if found := _CHANGE.match(data, end):
            yield start, found.end()
        elif (
            data[max(start - 80, 0) : start].rstrip().endswith(b"Object.assign(")
            and not data[end : end + 1].isalnum()
        ):
            yield start, end


def _is_empty(value: Value) -> bool:
    return not (value.items if isinstance(value, Sequence) else isinstance(value, Record) and value.entries)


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
