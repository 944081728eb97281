"""What a field reads once its validators have had their say."""

from functools import cached_property

from msgspec import Struct, structs

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.ir.form import (
    Call,
)
from contractlint.languages.python.idioms import (
    arguments_of,
    name_in,
)
from contractlint.notations.python.annotations import unalias
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.coercions import Lax, lax
from contractlint.notations.python.custom_code.functions import function_of
from contractlint.notations.python.custom_code.usage import keys_used, may_return, only_tests, returns_only
from contractlint.notations.python.evaluation import result_of, validator_for
from contractlint.notations.python.scalars import SCALARS
from contractlint.notations.python.settings import Hook
from contractlint.notations.python.terms import Declared, Named, Term, walk
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Array, Coerced, Const, Lazy, Refined, Shape, Unchecked, Union
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.patterns import format_example
from contractlint.shapes.scalars import shape_kind
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized, Validator, Verdict

_TIDIERS = ("str.strip", "str.lstrip", "str.rstrip", "str.lower", "str.upper", "str.casefold", "str.title")
_TYPICAL: dict[str | None, Json] = {"string": "1", "number": 1, "boolean": True, "array": [], "object": {}}


def can_refuse(hook: Hook) -> bool:
    if hook.mode == "predicate":
        return True
    function = function_of(hook.function)
    return function.can_refuse() if function else hook.function.span.text not in _TIDIERS


def returns_its_argument(hook: Hook) -> bool:
    function = function_of(hook.function)
    if function is None or any(use.assigned_value for use in function.uses(function.subject)):
        return False
    return returns_only(function, function.subject)


def narrowed(shape: Shape, hook: Hook, term: Term) -> Shape:
    """Applies a validator that runs after the type's own checks."""
    is_plain = is_plain_json(term)
    if hook.function.span.text in _TIDIERS or not (is_plain or can_refuse(hook)):
        return shape
    validator = validator_for(hook.function, is_predicate=hook.mode == "predicate")
    function = function_of(hook.function)
    if not is_plain:
        is_shallow = function is not None and only_tests(function, function.subject)
        validator = _OnConverted(validator, function.span if function else hook.at.span)
        if not is_shallow and any(
            isinstance(part, Declared) and not _is_enum(part) for part in walk(unalias(term))
        ):
            return may_narrow(refined(shape, validator), hook)
    return _each_refined(shape, validator) if hook.mode == "each" else refined(shape, validator)


def prepared(
    shape: Shape, hook: Hook, changed: frozenset[str] | None = None, *, is_model: bool = False
) -> Shape:
    """Applies a validator of the raw value. It may mend one that the type refuses, or spoil one."""

    def build() -> Shape:
        preparation = _Preparation(shape, hook)
        problem = preparation.problem(_typical_values(shape))
        base = shape if problem else _without_coercion(refined(shape, preparation))
        reads = Coerced(shape.span, base, preparation.mends, changed or frozenset())
        if problem is None:
            return reads
        function = function_of(hook.function)
        # One that can leave a value alone is there for other values, and `mends` is in doubt about those.
        if not is_model and function and may_return(function, function.subject):
            return may_narrow(reads, hook)
        return not_evaluated(reads, hook, problem, changed)

    return Lazy(shape.span, build)


def wrapped(shape: Shape, hook: Hook) -> Shape:
    """Applies a validator that is handed the type's own checks, and calls them on the value as it is."""
    function = function_of(hook.function)
    if function is None or len(function.parameters) < 2:
        return not_evaluated(shape, hook, "cannot be followed")
    subject, handler = function.parameters[:2]
    calls = [use.parent for use in function.uses(handler)]
    usage = keys_used(function, subject, handler)
    passes_it_on = all(
        isinstance(call, Call) and [name_in(given.value) for given in arguments_of(call)] == [subject]
        for call in calls
    )
    if not calls or not passes_it_on or usage.changes_any or usage.changed:
        return not_evaluated(shape, hook, "may change the value before its type is checked")
    if len(function.results) > 1:
        doubt = Verdict(
            "undecided", function.span, f"{_subject(hook)} may take a value that the type refuses"
        )
        shape = Coerced(shape.span, shape, lambda _: doubt)
    return may_narrow(shape, hook) if function.can_refuse() else shape


def not_evaluated(shape: Shape, hook: Hook, problem: str, fields: frozenset[str] | None = None) -> Shape:
    return Unchecked(hook.function.span, shape, "before-validator", fields, f"{_subject(hook)} {problem}")


def may_narrow(shape: Shape, hook: Hook, fields: frozenset[str] | None = None) -> Shape:
    reason = f"{_subject(hook)} may refuse some values, and is not evaluated"
    return Unchecked(hook.function.span, shape, "refinement", fields, reason)


def refined(shape: Shape, validator: Validator) -> Shape:
    """The validator sees a value after it is coerced."""
    if isinstance(shape, Coerced) and isinstance(shape.also_reads, Lax):
        return lax(refined(shape.base, validator), shape.also_reads.convert)
    if isinstance(shape, Union) and any(isinstance(member, Coerced) for member in shape.members):
        return Union(shape.span, tuple(refined(member, validator) for member in shape.members))
    return Refined(shape.span, shape, validator)


def is_plain_json(term: Term, depth: int = 0) -> bool:
    """Whether a validator is handed the JSON value itself, and not a date, a model or the like."""
    term = unalias(term)
    if isinstance(term, Declared):
        declared = try_class(term.definition)
        return declared is not None and declared.family.is_plain_dict
    if isinstance(term, Named) and term.name in SCALARS:
        return SCALARS[term.name].is_native
    return depth > 5 or all(is_plain_json(inner, depth + 1) for inner in term.arguments)


def _is_enum(term: Declared) -> bool:
    declared = try_class(term.definition)
    return declared is not None and declared.is_enum


def _subject(hook: Hook) -> str:
    text = " ".join(hook.function.span.text.split())
    return f"`{text if len(text) <= 40 else text[:39] + '…'}`"


def _each_refined(shape: Shape, validator: Validator) -> Shape:
    if isinstance(shape, Array):
        return structs.replace(shape, items=_each_refined(shape.items, validator))
    if isinstance(shape, Union):
        return Union(shape.span, tuple(_each_refined(member, validator) for member in shape.members))
    return shape if isinstance(shape, Const) and shape.value is None else refined(shape, validator)


def _without_coercion(shape: Shape) -> Shape:
    """What is coerced is the validator's result, and no longer the raw value."""
    normal = normalize(shape)
    if not normal.coercions or normal.unchecked:
        return shape
    options = tuple(option.as_shape() for option in normal.options)
    return options[0] if len(options) == 1 else Union(normal.span, options)


def _typical_values(shape: Shape) -> list[Json]:
    """One for each kind of alternative. What is inside an object is left unbuilt, as it may be this field."""
    values: dict[str | None, Json] = {}
    for option in normalize(shape).options:
        inner, kind = option.shape, shape_kind(option.shape)
        example = format_example(getattr(inner, "format", None)) or _TYPICAL.get(kind)
        if fields := getattr(inner, "fields", None):
            example = dict.fromkeys(fields, "1")
        values.setdefault(kind, inner.value if isinstance(inner, Const) else example)
    return list(values.values())


class _Preparation:
    """Runs a validator on the raw value, and holds its result to the type."""

    def __init__(self, shape: Shape, hook: Hook) -> None:
        self._shape, self._hook = shape, hook
        self._span = hook.function.span
        self._verdicts: dict[str, Verdict] = {}

    @cached_property
    def _validator(self) -> Validator:
        return validator_for(self._hook.function, is_predicate=False)

    def problem(self, values: list[Json]) -> str | None:
        """Why it cannot be evaluated, going by some values of its own type."""
        verdicts = (self._verdict(value) for value in values)
        doubt = next(
            (verdict for verdict in verdicts if verdict.outcome == "undecided" and not verdict.in_refinement),
            None,
        )
        return f"could not be evaluated: {doubt.message}" if doubt else None

    def mends(self, probe: Probe) -> bool | Verdict:
        if isinstance(probe, Marker | Sized):
            return False
        verdict = self._verdict(probe)
        if verdict.outcome != "undecided":
            return verdict.accepted
        return (
            verdict
            if judge(self._shape, probe).refused
            else not judge(self._shape, probe, coerce=False).accepted
        )

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if path or isinstance(probe, Marker | Sized):
            return (
                self._validator.judge(path, probe)
                if can_refuse(self._hook)
                else Verdict("accepted", self._span)
            )
        return self._verdict(probe)

    def hints(self, path: FieldPath) -> Hints:
        return self._validator.hints(path)

    def _verdict(self, value: Json) -> Verdict:
        if (key := repr(value)) not in self._verdicts:
            self._verdicts[key] = self._run(value)
        return self._verdicts[key]

    def _run(self, value: Json) -> Verdict:
        try:
            result = result_of(self._hook.function, value)
        except InputError as error:
            verdict = self._validator.judge((), value)
            return (
                verdict if verdict.refused else Verdict("undecided", error.span or self._span, error.message)
            )
        if self._hook.mode == "plain":
            return Verdict("accepted", self._span)
        verdict = judge(self._shape, result)
        return structs.replace(verdict, in_refinement=True) if verdict.outcome == "undecided" else verdict


class _OnConverted(Struct, eq=False):
    """A validator of objects that Pydantic builds. Only null and a list's size are as they are in JSON."""

    validator: Validator
    span: Span

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        is_object = probe is Marker.SOME_OBJECT or isinstance(probe, dict)
        if not path and not is_object and (probe is None or isinstance(probe, Marker | Sized | list)):
            return self.validator.judge(path, Sized(len(probe)) if isinstance(probe, list) else probe)
        if path or probe is Marker.SOME_OBJECT:
            return Verdict(
                "accepted", self.span
            )  # An undecided one would keep the fields from being compared.
        return Verdict("undecided", self.span, "this validator tests a Python object, not the JSON value")

    def hints(self, path: FieldPath) -> Hints:
        return Hints() if path else Hints(self.span, lengths=self.validator.hints(path).lengths)
