"""The values of TypeScript and JavaScript names and expressions. What goes wrong gives an `Unknown`."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from contractlint.core.errors import InputError
from contractlint.core.recursion import defined_by_itself
from contractlint.core.source import Span
from contractlint.evaluate import calls, values
from contractlint.evaluate.changes import may_change
from contractlint.evaluate.importers import unless_changed_by_importer
from contractlint.evaluate.loading import Loader, Statement
from contractlint.evaluate.postponing import Chain
from contractlint.evaluate.values import Namespace, Record, RecordEntry, Scalar, Sequence, Unknown, Value
from contractlint.ir.form import Form
from contractlint.languages.syntax import SyntaxNode
from contractlint.languages.typescript import top_level
from contractlint.languages.typescript.lowering import Lowering
from contractlint.languages.typescript.modules import Binding, Declared, External, Scope

LibraryModules: TypeAlias = Callable[[External, Span], Value | None]
"""Gives the module that a third-party import names, or None for a package that is not understood."""


class Constants:
    """The values at the top level of a project's scripts. Whoever makes it supplies the libraries."""

    def __init__(self, library_modules: LibraryModules) -> None:
        self._library_modules = library_modules
        self._names_by_scope: dict[Scope, _Names] = {}

    def value_of(self, binding: Binding, span: Span) -> Value:
        """The same object each time for a declaration. `span` is where the name is used."""
        if isinstance(binding, Declared):
            return self._names(binding.scope).declared(binding)
        if isinstance(binding, Scope):
            return self._names(binding).namespace
        return self._imported(binding, span)

    def lowering(self, scope: Scope) -> Lowering:
        """Lowers the code of a file so that `require` in it gives values."""
        return self._names(scope).lowering

    def evaluate(self, scope: Scope, expression: Form) -> Value:
        """The value of an expression that stands at the top level of a file or a namespace."""
        return calls.evaluate(expression, values.Scope(self._names(scope)))

    def _imported(self, binding: External, span: Span) -> Value:
        try:
            value = self._library_modules(binding, span)
        except InputError as error:
            return values.failed(error, span)
        if value is None:
            names = (name for name in binding.names if name != "default")
            return values.external(".".join((binding.specifier.removeprefix("node:"), *names)), span)
        for name in binding.names:
            value = calls.member(value, name, span)
        return value

    def _names(self, scope: Scope) -> "_Names":
        if scope not in self._names_by_scope:
            self._names_by_scope[scope] = _Names(self, scope)
        return self._names_by_scope[scope]


class _Exports(Namespace, eq=False):
    scope: Scope

    def spread(self) -> Record:
        found = ((name, self.get(name, self.span)) for name in self.scope.exported_names())
        entries = {name: RecordEntry(Scalar(value.span, name), value) for name, value in found}
        return Record(
            self.span, {name: entry for name, entry in entries.items() if self.scope.member(name, "value")}
        )


class _Names:
    """Evaluates the names of one file or namespace, each when it is first needed."""

    def __init__(self, constants: Constants, scope: Scope) -> None:
        self._constants = constants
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
        value = self._constants.value_of(binding, span)
        if not isinstance(value, Unknown):
            self._looked_up[name] = value
        return value

    def declared(self, binding: Declared) -> Value:
        if binding in self._declared:
            return self._declared[binding]
        return self._scope.project.service(Chain).evaluate(binding, partial(self._define, binding))

    def _define(self, binding: Declared) -> Value:
        if binding not in self._declared:
            self._declared[binding] = Unknown(binding.span, defined_by_itself(binding.name))
            try:
                self._declared[binding] = self._evaluate(binding)
            except InputError as error:
                self._declared[binding] = values.failed(error, binding.span)
            except BaseException:
                del self._declared[binding]
                raise
        return self._declared[binding]

    def _require(self, specifier: SyntaxNode) -> Value:
        span = self._scope.file.span(specifier)
        try:
            binding = self._scope.required(specifier)
        except InputError as error:
            return values.failed(error, span)
        return self._constants.value_of(binding, span) if binding else Unknown(span, "nothing is exported")

    def _export(self, name: str, span: Span) -> Value:
        binding = self._scope.member(name, "value")
        if binding is None:
            return Unknown(span, f"{self._scope.file.path} does not export `{name}`", "unresolved")
        return self._constants.value_of(binding, span)

    def _evaluate(self, binding: Declared) -> Value:
        value = calls.evaluate(self.lowering.declaration(binding), values.Scope(self))
        for key in binding.keys:
            value = calls.member(value, key, binding.span)
        if binding.kind == "variable" and isinstance(value, Scalar | Sequence | Record | values.Native):
            self._declared[binding] = value
            value = self._changed(binding, value)
            return unless_changed_by_importer(self._scope.project, binding.name, value, binding.span)
        return value

    def _changed(self, binding: Declared, value: Value) -> Value:
        """Applies what the rest of the file does to a variable, as in `NAMES.push("x")`."""
        if isinstance(value, Scalar | values.Native) and binding.is_constant:
            return value
        if not may_change(binding.name, binding.span):
            return value
        with self._scope.project.service(Chain).uninterrupted():
            loaded = self._loader(binding).loaded(binding.name, value, binding.span)
        self._looked_up.pop(binding.name, None)
        return loaded

    def _loader(self, binding: Declared) -> Loader:
        """The loader of the file, or of the block of a namespace, in which the declaration stands."""
        key = top_level.block_start(binding)
        if key not in self._loaders:
            statements = (Statement(*code) for code in top_level.code_around(binding, self.lowering))
            self._loaders[key] = Loader(self, statements)
        return self._loaders[key]
