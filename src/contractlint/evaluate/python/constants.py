"""The values of Python names and expressions. What goes wrong gives an `Unknown`."""

from functools import partial
from typing import cast

import libcst as cst

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate import calls, values
from contractlint.evaluate.changes import may_change, unless_changed
from contractlint.evaluate.loading import Loader
from contractlint.evaluate.python.top_level import top_level_statements
from contractlint.evaluate.values import (
    Class,
    Closure,
    Entry,
    EnumMember,
    Namespace,
    Record,
    Scalar,
    Sequence,
    Unknown,
    Value,
)
from contractlint.ir.form import ClassOf, Form, Made
from contractlint.languages.python.lowering import Lowering
from contractlint.languages.python.lowering_expressions import BASES
from contractlint.languages.python.modules import Definition, External, Scope, Target, member
from contractlint.notations.python.classes import class_of
from contractlint.notations.python.enums import members_of
from contractlint.project.checkout import Project
from contractlint.shapes.model import Const


def value_of(target: Target, span: Span) -> Value:
    """The same object each time for a definition. `span` is where the name is used."""
    if isinstance(target, External):
        return values.external(target.name.replace("typing_extensions.", "typing."), span)
    if not isinstance(target, Definition):
        return Namespace(span, lambda name, at: value_of(member(target, name, at), at))
    known = target.module.project.service(_definitions)
    if target not in known:
        known[target] = Unknown(target.span, f"`{target.name}` is defined by itself")
        try:
            known[target] = _define(target)
            if target.kind == "assignment":
                known[target] = _changed(target, known[target])
        except InputError as error:
            known[target] = values.failed(error, target.span)
        except RecursionError:
            del known[target]
            raise
    return known[target]


def evaluate(scope: Scope, expression: cst.BaseExpression) -> Value:
    """An expression that stands at the top level of a file or in the body of a class."""
    return calls.evaluate(Lowering(scope.span).expression(expression), values.Scope(_Names(scope)))


class _Names:
    def __init__(self, scope: Scope, *, in_function: bool = False, owner: Definition | None = None) -> None:
        self._scope = scope
        self._in_function = in_function
        self._owner = owner

    def lookup(self, name: str, span: Span) -> Value:
        try:
            if name == BASES:
                owner = self._owner and value_of(self._owner, span)
                return Sequence(span, owner.bases if isinstance(owner, Class) else ())
            if name.startswith("%import "):
                return value_of(self._imported(*name.split()[1:], span=span), span)
            return value_of(self._scope.lookup(name, None if self._in_function else span), span)
        except InputError as error:
            return values.failed(error, span)

    def _imported(self, source: str, name: str = "", *, span: Span) -> Target:
        dotted = source.lstrip(".")
        package = self._scope.module.package(dotted, len(source) - len(dotted), span)
        return member(package, name, span) if name else package


def _define(definition: Definition) -> Value:
    scope, node = definition.scope, definition.node
    if isinstance(node, cst.ClassDef):
        return _class(definition, node)
    if isinstance(node, cst.FunctionDef):
        names = values.Scope(_Names(scope.module, in_function=True, owner=scope.owner))
        form = Lowering(scope.span).function(node, is_method=scope.owner is not None)
        function = calls.evaluate(form, names)
        if scope.owner and isinstance(function, Closure):
            function.receiver = value_of(scope.owner, definition.span)
        return function
    if definition.value is None:
        return Unknown(definition.span, f"`{definition.name}` is given no value here")
    return evaluate(scope, definition.value)


def _changed(definition: Definition, value: Value) -> Value:
    """Applies what the rest of the scope does to a name, as in `NAMES += ["x"]`."""
    if not isinstance(value, Scalar | Sequence | Record):
        return value
    name, scope = definition.name, definition.scope
    if scope.owner:
        value = unless_changed(scope.owner.name, name, value, definition.span)
    if isinstance(value, Unknown) or not may_change(name, definition.span):
        return value
    loaders = scope.module.project.service(_loaders)
    if scope not in loaders:
        loaders[scope] = Loader(_Names(scope), top_level_statements(scope))
    return loaders[scope].loaded(name, value, definition.span)


def _class(definition: Definition, node: cst.ClassDef) -> Class:
    scope = definition.scope
    named = (base.value.value if isinstance(base.value, cst.Subscript) else base.value for base in node.bases)
    bases = tuple(evaluate(scope, base) for base in named)
    inner = definition.members.definitions()
    members: dict[str, Form] = {
        each.name: Made(each.span, partial(value_of, each, each.span)) for each in inner
    }
    fields = tuple(each.name for each in inner if each.kind == "assignment")
    made = Class(
        definition.span,
        ClassOf(definition.span, definition.name, bases=(), members=members, fields=fields),
        values.Scope(_Names(scope)),
        bases,
    )
    if class_of(definition).family == "enum":
        made.cases = _cases(definition)
    return made


def _cases(enum: Definition) -> Record:
    entries: dict[str, Entry] = {}
    for name, shape in members_of(class_of(enum)).items():
        value: Value = Unknown(shape.span, getattr(shape, "reason", f"`{name}` is not a single value"))
        if isinstance(shape, Const) and not isinstance(shape.value, list | dict):
            value = EnumMember(shape.span, shape.value, name)
        elif isinstance(given := enum.members.own(name), Definition) and isinstance(shape, Const):
            value = value_of(given, shape.span)
        entries[name] = Entry(Scalar(shape.span, name), value)
    unlisted = entries.pop("", None)
    return Record(enum.span, entries, "enum", cast("Unknown", unlisted.value) if unlisted else None)


def _loaders(_: Project) -> dict[Scope, Loader]:
    return {}


def _definitions(_: Project) -> dict[Definition, Value]:
    return {}
