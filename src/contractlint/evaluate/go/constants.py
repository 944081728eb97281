"""The values of Go's names. What goes wrong gives an `Unknown`."""

import re
from functools import partial

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.recursion import compute_once, defined_by_itself
from contractlint.core.source import Span
from contractlint.evaluate.go.dialect import GO, Joined, Typed, typed, untyped
from contractlint.evaluate.running.interpreter import Interpreter
from contractlint.evaluate.running.machine import NoPathLeft, OutOfSteps
from contractlint.evaluate.values import (
    Invocation,
    Namespace,
    NativeFunction,
    Scalar,
    Scope,
    Unknown,
    Value,
    failed,
)
from contractlint.ir import form
from contractlint.ir.form import Annotation, Form
from contractlint.languages.go.files import GoFile, Symbol
from contractlint.languages.go.lowering import Lowering
from contractlint.languages.go.lowering_types import named
from contractlint.languages.go.packages import Packages
from contractlint.languages.go.tokens import cannot_evaluate
from contractlint.project.checkout import Project

_JOINERS = re.compile(r"^slices\.Concat$|(/sets\.New(String|Int)?|/golang-set\.New\w*Set)$")
_MAX_NESTING = 80


class Constants:
    def __init__(self, project: Project) -> None:
        self._packages = project.service(Packages)
        self._values: dict[Symbol, Value] = {}
        self._nesting = 0

    def value_of(self, symbol: Symbol) -> Value:
        """Of a constant or variable, or what a function returns that does nothing else."""
        circular = partial(Unknown, symbol.span, defined_by_itself(symbol.name))
        return compute_once(self._values, symbol, partial(self._evaluate, symbol), circular)

    def _evaluate(self, symbol: Symbol) -> Value:
        self._nesting += 1
        try:
            interpreter = Interpreter(GO)
            interpreter.allow_for_length(symbol.extent)
            value = interpreter.run(self._lowered(symbol), Scope(_Names(self, symbol.file)))
        except InputError as error:
            value = failed(error, symbol.span)
        except (OutOfSteps, NoPathLeft):
            value = Unknown(symbol.span, f"`{symbol.name}` cannot be evaluated")
        finally:
            self._nesting -= 1
        return typed(value, symbol.annotation)

    def lookup(self, file: GoFile, name: str, span: Span) -> Value:
        if name == "append":
            return NativeFunction(span, _joined)
        if not self._packages.find(file, name) and self._packages.import_path(file, name):
            return Namespace(
                span, lambda key, at: self._named(self._packages.qualified(file, name, key, at), at)
            )
        return self._named(self._packages.require(file, name, span), span)

    def _named(self, target: Symbol | str, span: Span) -> Value:
        if isinstance(target, str):
            return NativeFunction(span, _joined if _JOINERS.search(target) else _not_evaluated)
        if target.kind == "func":
            return NativeFunction(span, lambda _: self.value_of(target))
        if target.kind in ("type", "alias"):  # A generic one, or one of a package that is named oddly.
            return NativeFunction(span, partial(_converted, self._packages, named(target.name, target.span)))
        return _used_at(self.value_of(target), span)

    def _lowered(self, symbol: Symbol) -> Form:
        if self._nesting > _MAX_NESTING:
            raise Unreadable("this is too deep to evaluate", symbol.span)
        symbol.require_intact()
        self._packages.require_one_definition(symbol)
        if symbol.kind == "var" and (change := self._packages.of(symbol.file).change_of(symbol)):
            raise Unreadable(f"`{symbol.name}` is changed here, after it is declared", change)
        if (expression := symbol.value or symbol.sole_result) is None:
            raise Unreadable(f"`{symbol.name}` has no value that can be read without running it", symbol.span)
        return _TypedLowering(self._packages, symbol.file, symbol.iota).expression(expression)


class _Names:
    def __init__(self, constants: Constants, file: GoFile) -> None:
        self._constants = constants
        self._file = file

    def lookup(self, name: str, span: Span) -> Value:
        try:
            return self._constants.lookup(self._file, name, span)
        except InputError as error:
            return failed(error, span)


class _TypedLowering(Lowering):
    """The interpreter passes over annotations, so here each stated type becomes a conversion."""

    def converted(self, value: Form, stated: Annotation, span: Span) -> Form:
        convert = NativeFunction(span, partial(_converted, self.packages, stated))
        return form.Call(span, form.Made(span, lambda: convert), (value,))

    def typed(self, value: Form, stated: Annotation | None) -> Form:
        return self.converted(value, stated, value.span) if stated else value

    def sequence(self, span: Span, items: list[Form], stated: Annotation) -> Form:
        return self.typed(form.ListOf(span, tuple(items)), stated)

    def mapping(self, span: Span, entries: list[form.Property], stated: Annotation) -> Form:
        """It becomes a list of pairs, in which each key keeps its type and may be unknown."""
        return self.sequence(
            span, [form.ListOf(pair.span, (pair.key, pair.value)) for pair in entries], stated
        )

    def struct(self, span: Span, fields: list[form.Property], stated: Annotation) -> Form:
        return self.typed(form.RecordOf(span, tuple(fields)), stated)

    def foreign(self, span: Span, body: object, stated: Annotation) -> Form:
        return form.Unsupported(span, cannot_evaluate(span))

    def spread(self, span: Span, value: Form) -> Form:
        return value  # `Joined` takes a list as it is.

    def builtin(self, name: str, listed: object, span: Span) -> Form | None:
        return None


def _converted(packages: Packages, annotation: Annotation, call: Invocation) -> Value:
    if len(call.arguments) != 1:
        return _not_evaluated(call)
    value = untyped(call.arguments[0])
    is_number = isinstance(value, Scalar) and isinstance(value.value, int)
    if is_number and packages.underlying(annotation).span.text == "string":
        return _not_evaluated(call)  # It gives a character, not the digits.
    return typed(value, annotation)


def _joined(call: Invocation) -> Value:
    return Joined(call.span, call.arguments)


def _not_evaluated(call: Invocation) -> Value:
    return Unknown(call.span, cannot_evaluate(call.span))


def _used_at(value: Value, span: Span) -> Value:
    """A plain value is reported where it is used, which is where a list would be mended."""
    plain = untyped(value)
    if not isinstance(plain, Scalar):
        return value
    return typed(Scalar(span, plain.value), value.annotation if isinstance(value, Typed) else None)
