"""Validators, serializers and computed fields: the user's code that a value goes through."""

import re

import libcst as cst
from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.languages.python.expressions import Expression, decorators_of
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.annotations import term_of, unalias
from contractlint.notations.python.classes import Class, try_class
from contractlint.notations.python.coercions import Lax, lax
from contractlint.notations.python.scalars import SCALARS
from contractlint.notations.python.settings import Hook
from contractlint.notations.python.terms import Declared, Named, Term
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Coerced, Refined, Shape, Unchecked, Union
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.scalars import kind_of
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized, Validator, Verdict

_ON_FIELDS = ("pydantic.field_validator", "pydantic.validator", "pydantic.field_serializer")
_ON_MODELS = ("pydantic.model_validator", "pydantic.root_validator", "pydantic.model_serializer")
_AFTER_INIT = ("__post_init__", "model_post_init")
_TIDIERS = ("str.strip", "str.lstrip", "str.rstrip", "str.lower", "str.upper", "str.casefold", "str.title")
_CAN_REFUSE = re.compile(r"\b(?:raise|assert)\b")


class Hooks(Struct):
    on_fields: list[tuple[frozenset[str], Hook]] = []
    on_model: list[Hook] = []
    computed: list[Hook] = []

    def for_field(self, name: str) -> tuple[Hook, ...]:
        return tuple(hook for names, hook in self.on_fields if name in names or "*" in names)


def hooks_of(model: Class) -> Hooks:
    """Its own and inherited ones. A method that is overridden no longer runs."""
    methods: dict[str, Definition] = {}
    for ancestor in reversed(model.lineage):
        scope = ancestor.of.definition.members
        for binding in scope.bindings.in_order:
            is_setter = binding.name in methods and methods[binding.name].scope is scope
            if binding.kind == "def" and is_setter and _decorated_as_accessor(scope.define(binding)):
                continue
            if binding.kind == "def" or (
                binding.kind == "assignment" and "validator(" in scope.define(binding).whole_span.text
            ):
                methods[binding.name] = scope.define(binding)
    hooks = Hooks()
    for method in methods.values():
        if method.kind != "def":
            # As in `_check = validator("name")(function)`.
            call = Expression(method.scope, method.value) if method.value else None
            if call and isinstance(call.callee().node, cst.Call) and call.positional():
                _add(hooks, call.callee(), call.positional()[0])
        elif method.name in _AFTER_INIT and _CAN_REFUSE.search(method.whole_span.text):
            name = method.module.parser.reference(method.name, method.span)
            hooks.on_model.append(Hook("after", method, Expression(method.scope, name)))
        else:
            for decorator in decorators_of(method):
                _add(hooks, decorator, method)
    return hooks


def _decorated_as_accessor(method: Definition) -> bool:
    return method.whole_span.text.startswith(f"@{method.name}.")


def _add(hooks: Hooks, decorator: Expression, function: Expression | Definition) -> None:
    name = decorator.callee().library_name()
    if name == "pydantic.computed_field":
        hooks.computed.append(Hook("serializer", function, decorator))
    if name not in _ON_FIELDS + _ON_MODELS:
        return
    given = decorator.keywords()
    mode = given["mode"].text() if "mode" in given else "after"
    if name.endswith("serializer"):
        mode = "serializer"
    elif "pre" in given and given["pre"].constant():
        mode = "before"
    elif "each_item" in given and given["each_item"].constant():
        mode = "each"
    hook = Hook(mode, function, decorator)
    if name in _ON_MODELS:
        hooks.on_model.append(hook)
    else:
        hooks.on_fields.append((frozenset(field.text() for field in decorator.positional()), hook))


def _definition(hook: Hook) -> Definition | None:
    found = hook.function if isinstance(hook.function, Definition) else hook.function.target()
    return found if isinstance(found, Definition) else None


def returned_term(hook: Hook) -> Term | None:
    """The type that a serializer or computed field says it gives."""
    if stated := hook.at.keywords().get("return_type"):
        return term_of(stated, {})
    if isinstance(hook.function, Expression) and hook.function.library_name() in SCALARS:
        return term_of(hook.function, {})
    function = _definition(hook)
    node = function.node if function else None
    if function is None or not isinstance(node, cst.FunctionDef) or node.returns is None:
        return None
    owner = try_class(function.scope.owner) if function.scope.owner else None
    return term_of(Expression(function.scope, node.returns.annotation), owner.parameters if owner else {})


def only_tidies(hook: Hook) -> bool:
    """As `AfterValidator(str.strip)` does, which refuses nothing."""
    return hook.mode == "after" and hook.function.span.text in _TIDIERS


def field_validator(hook: Hook, term: Term) -> Validator:
    from contractlint.notations.python.bridge import validator_for

    validator = validator_for(hook.function, is_predicate=hook.mode == "predicate")
    if _is_plain_json(term):
        return validator
    function = _definition(hook)
    can_refuse = function is None or bool(_CAN_REFUSE.search(function.whole_span.text))
    return _OnConverted(validator, function.span if function else hook.at.span, can_refuse)


def converting(shape: Shape, hook: Hook) -> Shape:
    """A function that gets the raw value may turn one that the type refuses into one that it takes."""

    def is_converted(probe: Probe) -> bool:
        from contractlint.notations.python.bridge import result_of, validator_for

        if isinstance(probe, Marker | Sized):
            return False
        try:
            result = result_of(hook.function, probe)
        except InputError:
            # Nothing proves that a value of another type is refused, unless the function itself refuses it.
            is_foreign = probe is not None and kind_of(probe) not in normalize(shape).kinds
            return (
                is_foreign and not validator_for(hook.function, is_predicate=False).judge((), probe).refused
            )
        return hook.mode == "plain" or not judge(shape, result).refused

    is_raw = hook.mode in ("before", "plain") and hook.function != hook.at
    reads = Coerced(shape.span, shape, is_converted) if is_raw else shape
    return Unchecked(hook.at.span, reads, "before-validator")


def refined(shape: Shape, validator: Validator) -> Shape:
    """The validator sees a value after it is coerced."""
    if isinstance(shape, Coerced) and isinstance(shape.also_reads, Lax):
        return lax(refined(shape.base, validator), shape.also_reads.convert)
    if isinstance(shape, Union) and any(isinstance(member, Coerced) for member in shape.members):
        return Union(shape.span, tuple(refined(member, validator) for member in shape.members))
    return Refined(shape.span, shape, validator)


def _is_plain_json(term: Term, depth: int = 0) -> bool:
    """Whether a validator is handed the JSON value itself, and not a date, a model or the like."""
    term = unalias(term)
    if isinstance(term, Declared):
        declared = try_class(term.definition)
        return declared is not None and declared.family == "typed-dict"
    if isinstance(term, Named) and term.name in SCALARS:
        return SCALARS[term.name].is_native
    return depth > 5 or all(_is_plain_json(inner, depth + 1) for inner in term.arguments)


class _OnConverted(Struct, eq=False):
    """A validator of objects that Pydantic builds. Only null and a list's size are as they are in JSON."""

    validator: Validator
    span: Span
    can_refuse: bool

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if not self.can_refuse or path or probe is Marker.SOME_OBJECT or isinstance(probe, dict):
            return Verdict("accepted", self.span)
        if probe is None or isinstance(probe, Marker | Sized | list):
            return self.validator.judge(path, Sized(len(probe)) if isinstance(probe, list) else probe)
        return Verdict("undecided", self.span, "this validator tests a Python object, not the JSON value")

    def hints(self, path: FieldPath) -> Hints:
        return (
            Hints()
            if path or not self.can_refuse
            else Hints(self.span, lengths=self.validator.hints(path).lengths)
        )
