"""What a model reads once the code that sees all of its fields has had its say."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from contractlint.documents.nodes import Json
from contractlint.languages.python.idioms import (
    Argument,
    arguments_of,
    name_in,
    parameter_names,
)
from contractlint.notations.python import coercions
from contractlint.notations.python.classes import Class
from contractlint.notations.python.custom_code import field_validators
from contractlint.notations.python.custom_code.field_validators import (
    is_plain_json,
    may_narrow,
    not_evaluated,
)
from contractlint.notations.python.custom_code.functions import Function, function_of
from contractlint.notations.python.custom_code.usage import (
    PASSES_INPUT_ON,
    Usage,
    attributes_used,
    keys_used,
    returns_only,
)
from contractlint.notations.python.evaluation import validator_for, validator_of_variable
from contractlint.notations.python.settings import Hook
from contractlint.notations.python.terms import Term, is_named, walk
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Field, Refined, Shape
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Marker, Probe, Validator, Verdict


class Attribute(Struct, frozen=True):
    """A field as the model's own code sees it."""

    read: Field
    term: Term
    when_absent: tuple[Json, ...]
    """Its value if its key is missing. Empty if that is computed."""


Attributes = Mapping[str, Attribute]
"""The fields of a model by their Python names."""


def usage_of(hook: Hook, model: Class) -> Usage:
    """Which fields a hook touches, if it runs after the fields are checked."""
    function = function_of(hook.function)
    if function is None:
        return Usage(reads_any=True)
    if hook.takes_dict:
        return keys_used(function, function.subject)
    return attributes_used(function, _instance_name(function, hook), model)


def validated(shape: Shape, hook: Hook, model: Class, attributes: Attributes) -> Shape:
    function = function_of(hook.function)
    if hook.mode == "wrap":
        return field_validators.wrapped(shape, hook)
    if function is None:
        return (
            may_narrow(shape, hook)
            if hook.mode == "after"
            else not_evaluated(shape, hook, "cannot be followed")
        )
    if hook.mode == "init":
        return _initialized(shape, hook, function, model, attributes)
    if hook.mode != "after":
        return _prepared(shape, hook, function)
    if not function.can_refuse(model):
        return shape
    touched = usage_of(hook, model)
    seen = {
        name: attributes[name] for name in attributes if touched.touched is None or name in touched.touched
    }
    if not attributes or (touched.touched is None and not hook.takes_dict):
        return may_narrow(shape, hook)
    return Refined(shape.span, shape, _AfterFields(hook, function, seen, touched))


def _instance_name(function: Function, hook: Hook) -> str:
    """Early versions of Pydantic 2 called a validator with the class, and then the instance."""
    is_classmethod = function.receiver in ("", "cls") and function.parameters
    return function.parameters[0] if is_classmethod else function.receiver


def _prepared(shape: Shape, hook: Hook, function: Function) -> Shape:
    subject = function.subject
    usage = keys_used(function, subject)
    is_followed = not usage.changes_any and returns_only(function, subject)
    if is_followed and not usage.changed:
        if not function.can_refuse():
            return shape
        return Refined(shape.span, shape, validator_for(hook.function, is_predicate=False))
    return field_validators.prepared(
        shape, hook, frozenset(usage.changed) if is_followed else None, is_model=True
    )


def _initialized(shape: Shape, hook: Hook, function: Function, model: Class, attributes: Attributes) -> Shape:
    """Applies an override of `__init__` or of a parsing method, which must pass its input on as it is."""
    is_init = hook.function.span.text == "__init__"
    subject = function.keyword_rest if is_init else function.subject
    usage = keys_used(function, subject)
    arguments = [given for call in function.super_calls(*PASSES_INPUT_ON) for given in arguments_of(call)]
    is_passed_on = any(name_in(argument.value) == subject for argument in arguments)
    if not subject or not is_passed_on or usage.changes_any:
        return not_evaluated(shape, hook, "may change what the model reads")
    changed = set(usage.changed)
    if is_init:
        changed |= _named_apart(function, arguments)
    if changed:
        changed |= {attributes[name].read.name for name in changed if name in attributes}
        shape = not_evaluated(shape, hook, "may change what the model reads", frozenset(changed))
    return may_narrow(shape, hook) if function.can_refuse(model) else shape


def _named_apart(init: Function, passed_on: list[Argument]) -> set[str]:
    """The fields that an `__init__` takes, or passes on, by name."""
    keywords = [argument.keyword for argument in passed_on if argument.keyword]
    names = (*init.parameters, *parameter_names(init.node, "keyword"), *keywords)
    return {name for name in names if not name.startswith("_")}


class _AfterFields:
    """Runs a validator on what the fields hold, by their Python names and with their defaults."""

    def __init__(self, hook: Hook, function: Function, attributes: Attributes, usage: Usage) -> None:
        self._hook, self._function = hook, function
        self._attributes, self._usage = attributes, usage
        self._names = {attribute.read.name: name for name, attribute in attributes.items()}

    @cached_property
    def _validator(self) -> Validator:
        function, hook = self._function, self._hook
        subject = function.subject if hook.takes_dict else _instance_name(function, hook)
        return validator_of_variable(hook.function, subject)

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        span = self._function.span
        if path or not isinstance(probe, dict):
            return Verdict("accepted", span)
        held = {name: self._held(name, attribute, probe) for name, attribute in self._attributes.items()}
        if unknown := [name for name, value in held.items() if value is Marker.ABSENT]:
            reason = f"this validator tests the Python value of `{unknown[0]}`, which is not its JSON value"
            return Verdict("undecided", span, reason)
        return self._validator.judge((), held)

    def hints(self, path: FieldPath) -> Hints:
        if not path:
            span = self._function.span
            places = self._validator.hints(()).fields
            return Hints(span, fields={wire: places.get(name, span) for wire, name in self._names.items()})
        name = self._names.get(path[0]) if isinstance(path[0], str) else None
        return self._validator.hints((name, *path[1:])) if name else Hints()

    def _held(self, name: str, attribute: Attribute, given: dict[str, Json]) -> Probe:
        """`ABSENT` if that is not known."""
        field = attribute.read
        key = next((key for key in (field.name, *field.aliases) if key in given), None)
        values = attribute.when_absent if key is None else (given[key],)
        if not values or (key is not None and judge(field.shape, given[key], coerce=False).refused):
            return Marker.ABSENT
        if values[0] is None or is_plain_json(attribute.term):
            return values[0]
        is_inspected = name in self._usage.inspected or self._usage.touched is None
        return Marker.ABSENT if is_inspected else _comparable(values[0], attribute.term)


def _comparable(value: Json, term: Term) -> Probe:
    """A stand-in for a model, an enum, a date or the like, that compares and counts as it does."""
    if isinstance(value, dict):
        return value if any(is_named(part, "builtins.dict") for part in walk(term)) else True
    if any(is_named(part, "datetime.timedelta", "datetime.time") for part in walk(term)):
        return Marker.ABSENT
    if isinstance(value, str) and any(is_named(part, "decimal.Decimal") for part in walk(term)):
        return coercions.to_number(value)
    moment = coercions.moment_in(value) if isinstance(value, str) and "-" in value[1:] else None
    return f"{moment.timestamp() + 1e11:020.6f}" if moment else value
