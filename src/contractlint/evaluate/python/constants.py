"""The values of Python names and expressions. What goes wrong gives an `Unknown`."""

from functools import partial
from typing import cast

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.core.recursion import compute_once, defined_by_itself
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls, values
from contractlint.evaluate.changes import may_change, unless_changed
from contractlint.evaluate.importers import unless_changed_by_importer
from contractlint.evaluate.loading import Loader
from contractlint.evaluate.nodes import ValueNode
from contractlint.evaluate.python.enums import Evaluation, enum_class, member_value
from contractlint.evaluate.python.top_level import top_level_statements
from contractlint.evaluate.running.plain_data import from_plain
from contractlint.evaluate.values import (
    Class,
    Closure,
    EnumMember,
    Namespace,
    Record,
    RecordEntry,
    Scalar,
    Sequence,
    Unknown,
    Value,
)
from contractlint.ir.form import ClassOf, Form, Function, Made
from contractlint.languages.python.bindings import BASES
from contractlint.languages.python.idioms import attribute_in, is_attribute
from contractlint.languages.python.modules import Definition, External, Scope, Target, member, unsubscripted
from contractlint.languages.python.scoped import ScopedForm
from contractlint.project.checkout import Project
from contractlint.shapes.model import Const


def value_of(target: Target, span: Span) -> Value:
    """The same object attribute time for a definition. `span` is where the name is used."""
    if isinstance(target, External):
        return values.external(target.name.replace("typing_extensions.", "typing."), span)
    if not isinstance(target, Definition):
        return Namespace(span, lambda name, at: value_of(member(target, name, at), at))
    known = target.module.project.service(_definitions)
    return compute_once(
        known,
        target,
        partial(_loaded, target, known),
        lambda: Unknown(target.span, defined_by_itself(target.name)),
    )


def value_at(source: ScopedForm | Definition) -> Value:
    return (
        value_of(source, source.span)
        if isinstance(source, Definition)
        else evaluate(source.scope, source.node)
    )


def constant_of(expression: ScopedForm) -> Json:
    """Its value as JSON, in which an enum's member is its value. Raises if that is not known."""
    # What follows an enum's member is no declaration, so `State.OPEN.value` cannot be followed as a whole.
    last = expression if attribute_in(expression.node) == "value" else expression.followed()
    if is_attribute(last.node):
        target = (last.part(last.node.target) if attribute_in(last.node) == "value" else last).target()
        if isinstance(target, Definition) and (case := member_value(target, _EVALUATION)):
            return case.value
    return _as_json(value_at(expression))


def result_of(function: ScopedForm | Definition, *arguments: Json) -> Json:
    """What a function gives, as JSON. Raises if that is not known."""
    given = (from_plain(argument, function.span) for argument in arguments)
    return _as_json(calls.invoke(value_at(function), *given))


_EVALUATION = Evaluation(constant_of, result_of)


def _as_json(value: Value) -> Json:
    if isinstance(value, Unknown):
        raise (Unresolved if value.code == "unresolved" else Unreadable)(value.reason, value.span)
    if isinstance(value, Record) and value.kind == "instance":
        raise Unreadable("this is an object, not plain data", value.span)
    if isinstance(value, Sequence) and not value.gap:
        return [_as_json(item) for item in value.items]
    if isinstance(value, Record) and not value.gap:
        return {str(key): _as_json(calls.settled(entry.value)) for key, entry in value.entries.items()}
    return ValueNode(value).plain()


def evaluate(scope: Scope, expression: Form) -> Value:
    """An expression that stands at the top level of a file or in the body of a class."""
    return calls.evaluate(expression, values.Scope(_Names(scope)))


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
                return value_of(self._scope.module.imported(name, span), span)
            return value_of(self._scope.lookup(name, None if self._in_function else span), span)
        except InputError as error:
            return values.failed(error, span)


def _loaded(definition: Definition, known: dict[Definition, Value]) -> Value:
    try:
        # The statements that change the value look it up, and must find it as it starts.
        value = known[definition] = _define(definition)
        if definition.kind != "assignment":
            return value
        value = _changed(definition, value)
        return unless_changed_by_importer(definition.module.project, definition.name, value, definition.span)
    except InputError as error:
        return values.failed(error, definition.span)


def _define(definition: Definition) -> Value:
    scope, node = definition.scope, definition.form
    if isinstance(node, ClassOf):
        return _class(definition, node)
    if isinstance(node, Function):
        names = values.Scope(_Names(scope.module, in_function=True, owner=scope.owner))
        function = calls.evaluate(node, names)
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


def _class(definition: Definition, node: ClassOf) -> Class:
    scope = definition.scope
    bases = tuple(evaluate(scope, unsubscripted(base)) for base in node.bases)
    inner = definition.members.definitions()
    members: dict[str, Form] = {
        attribute.name: Made(attribute.span, partial(value_of, attribute, attribute.span))
        for attribute in inner
    }
    fields = tuple(attribute.name for attribute in inner if attribute.kind == "assignment")
    made = Class(
        definition.span,
        ClassOf(definition.span, definition.name, bases=(), members=members, fields=fields),
        values.Scope(_Names(scope)),
        bases,
    )
    if enum_class(definition, _EVALUATION).is_enum:
        made.cases = _cases(definition)
    return made


def _cases(enum: Definition) -> Record:
    entries: dict[str, RecordEntry] = {}
    for name, shape in enum_class(enum, _EVALUATION).members().items():
        value: Value = Unknown(shape.span, getattr(shape, "reason", f"`{name}` is not a single value"))
        if isinstance(shape, Const) and not isinstance(shape.value, list | dict):
            value = EnumMember(shape.span, shape.value, name)
        elif isinstance(given := enum.members.own(name), Definition) and isinstance(shape, Const):
            value = value_of(given, shape.span)
        entries[name] = RecordEntry(Scalar(shape.span, name), value)
    unlisted = entries.pop("", None)
    return Record(enum.span, entries, "enum", cast("Unknown", unlisted.value) if unlisted else None)


def _loaders(_: Project) -> dict[Scope, Loader]:
    return {}


def _definitions(_: Project) -> dict[Definition, Value]:
    return {}
