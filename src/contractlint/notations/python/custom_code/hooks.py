"""Finds a class's validators, serializers and computed fields: the user's code that a value goes through."""

import re

from msgspec import Struct

from contractlint.ir import form
from contractlint.ir.form import (
    Call,
)
from contractlint.languages.python.lowering_types import written_as
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.annotations import term_of
from contractlint.notations.python.classes import Class, try_class
from contractlint.notations.python.expressions import Expression, decorators_of, reference_to
from contractlint.notations.python.scalars import SCALARS
from contractlint.notations.python.settings import Hook
from contractlint.notations.python.terms import Term

_ON_FIELDS = ("pydantic.field_validator", "pydantic.validator", "pydantic.field_serializer")
_ON_MODELS = ("pydantic.model_validator", "pydantic.root_validator", "pydantic.model_serializer")
_MAKES_A_HOOK = re.compile(
    r"\b(?:(?:field_|model_|root_)?validator|(?:field|model)_serializer|computed_field)\("
)


class Hooks(Struct):
    on_fields: list[tuple[frozenset[str], Hook]] = []
    on_model: list[Hook] = []
    computed: list[Hook] = []

    def for_field(self, name: str) -> tuple[Hook, ...]:
        return tuple(hook for names, hook in self.on_fields if name in names or "*" in names)


def hooks_of(model: Class) -> Hooks:
    """Its own and inherited ones. A method that is overridden no longer runs, unless the new one calls it."""
    hooks = Hooks()
    by_name = model.family.hook_methods
    for name, versions in _methods(model).items():
        if name in by_name:
            hooks.on_model += (Hook(by_name[name], method, name_of(method)) for method in _called(versions))
        elif versions[-1].kind == "def":
            for decorator in decorators_of(versions[-1]):
                _add(hooks, decorator, versions[-1])
        elif versions[-1].value:
            # As in `_check = validator("name")(function)`.
            call = Expression(versions[-1].scope, versions[-1].value)
            if isinstance(call.callee().node, Call) and call.positional():
                _add(hooks, call.callee(), call.positional()[0])
            elif _makes_a_hook(call):
                raise call.unreadable("makes a validator in a way that is not understood")
    return hooks


def overrides_dump(model: Class) -> bool:
    return any(
        binding.kind == "def"
        for ancestor in model.lineage
        for name, mode in model.family.hook_methods.items()
        if mode == "dump"
        for binding in ancestor.declared.definition.members.bindings.by_name.get(name, ())
    )


def _methods(model: Class) -> dict[str, list[Definition]]:
    """Each name with its definitions, from the most distant ancestor's to its own."""
    methods: dict[str, list[Definition]] = {}
    for ancestor in reversed(model.lineage):
        scope = ancestor.declared.definition.members
        for binding in scope.bindings.in_order:
            if binding.kind not in ("def", "assignment"):
                continue
            member = scope.define(binding)
            text = member.whole_span.text
            is_accessor = binding.name in methods and text.startswith(f"@{binding.name}.")
            is_call = re.match(r"\w+ *= *[\w.]+\(", text) and not text.startswith("model_config")
            if is_call or (binding.kind == "def" and not is_accessor):
                methods.setdefault(binding.name, []).append(member)
    return methods


def _called(versions: list[Definition]) -> list[Definition]:
    methods = [version for version in versions if version.kind == "def"]
    first = len(methods) - 1
    while first > 0 and f".{methods[first].name}(" in methods[first].whole_span.text:
        first -= 1
    return methods[max(first, 0) :]


def name_of(method: Definition) -> Expression:
    return reference_to(method, method.span)


def _add(hooks: Hooks, written: Expression, function: Expression | Definition) -> None:
    if _is_attrs_validator(written, function):
        field = written.span.text.partition(".")[0]
        hooks.on_fields.append((frozenset([field]), Hook("narrows", function, written)))
        return
    decorator = written.followed() if written.is_resolvable() else written
    name = decorator.callee().library_name()
    if name == "pydantic.computed_field":
        hooks.computed.append(Hook("serializer", function, decorator))
    elif name in _ON_MODELS:
        hooks.on_model.append(_hook(name, decorator, function))
    elif name in _ON_FIELDS:
        fields = frozenset(field.text() for field in decorator.positional())
        hooks.on_fields.append((fields, _hook(name, decorator, function)))
    elif _makes_a_hook(decorator):
        raise written.unreadable("makes a validator or a serializer in a way that is not understood")


def _hook(name: str, decorator: Expression, function: Expression | Definition) -> Hook:
    given = decorator.keywords()
    mode = given["mode"].text() if "mode" in given else "after"
    if name.endswith("serializer"):
        return Hook("serializer", function, decorator, is_wrap=mode == "wrap")
    flags = {flag for flag in ("pre", "each_item", "always") if flag in given and given[flag].constant()}
    if "pre" in flags:
        mode = "opaque" if "each_item" in flags else "before"
    elif "each_item" in flags:
        mode = "each"
    takes_dict = name == "pydantic.root_validator"
    return Hook(mode, function, decorator, takes_dict=takes_dict, sees_default="always" in flags)


def _is_attrs_validator(decorator: Expression, function: Expression | Definition) -> bool:
    owner, _, name = decorator.span.text.partition(".")
    return name == "validator" and owner in function.scope.bindings.by_name


def _makes_a_hook(call: Expression) -> bool:
    """Whether it is the project's own wrapper around one of the library's decorators."""
    callee = call.callee()
    if not callee.is_resolvable():
        return False
    last = callee.followed()
    if last.called_name() == "functools.partial":
        return any(part.library_name() in _ON_FIELDS + _ON_MODELS for part in last.positional())
    target = last.target()
    return (
        isinstance(target, Definition)
        and target.kind == "def"
        and bool(_MAKES_A_HOOK.search(target.whole_span.text))
    )


def returned_term(hook: Hook) -> Term | None:
    """The type that a serializer or computed field says it gives."""
    if stated := hook.at.keywords().get("return_type"):
        return term_of(stated, {})
    if isinstance(hook.function, Expression) and hook.function.library_name() in SCALARS:
        return term_of(hook.function, {})
    function = hook.function if isinstance(hook.function, Definition) else hook.function.target()
    node = function.form if isinstance(function, Definition) else None
    if not isinstance(function, Definition) or not isinstance(node, form.Function) or node.result is None:
        return None
    owner = try_class(function.scope.owner) if function.scope.owner else None
    return term_of(Expression(function.scope, written_as(node.result)), owner.parameters if owner else {})
