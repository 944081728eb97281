"""Applies a function's decorators. One that cannot be followed leaves the function unknown."""

from msgspec.structs import replace

from contractlint.core.source import excerpt
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.values import Closure, External, Scope, Unknown, Value
from contractlint.ir.form import Call, Form, Function, Member

_TRANSPARENT = (
    *("builtins.staticmethod", "builtins.classmethod", "builtins.property", "abc.", "typing."),
    *("functools.wraps", "functools.cache", "functools.lru_cache", "functools.cached_property"),
    *("pydantic.field_", "pydantic.model_", "pydantic.validator", "pydantic.root_validator"),
    *("pydantic.computed_field", "pydantic.functional_", "pydantic.class_validators."),
    *("pydantic.v1.validator", "pydantic.v1.root_validator", "marshmallow.validates"),
)
"""The starts of the names of those that change neither what a function is given nor what it gives."""
_REGISTRATIONS = frozenset({"get", "post", "put", "patch", "delete", "route", "api_route", "tool"})
"""The methods by which a framework's application takes note of a handler."""


def decorated(machine: Machine, node: Function, scope: Scope) -> Value:
    active = [decorator for decorator in node.decorators if not _is_transparent(machine, decorator, scope)]
    if not active:
        return Closure(node.span, node, scope)
    if not machine.dialect.is_python:
        return _unfollowed(active[0], Closure(node.span, node, scope))
    # A decorator gets a plain function. It is what comes out that becomes the method.
    value: Value = Closure(node.span, replace(node, receiver=None), scope)
    for decorator in reversed(active):
        value = machine.apply(machine.run(decorator, scope), decorator.span, value)
        if not isinstance(value, Closure):
            callee = value.callee if isinstance(value, Unknown) else None
            return replace(_unfollowed(decorator, Closure(node.span, node, scope)), callee=callee)
    assert isinstance(value, Closure)
    method = replace(value.function, name=node.name, receiver=node.receiver, getter=node.getter)
    return replace(value, function=method)


def _unfollowed(decorator: Form, function: Closure) -> Unknown:
    reason = f"the decorator {excerpt(decorator.span)} cannot be followed"
    return Unknown(decorator.span, reason, arguments=(function,))


def _is_transparent(machine: Machine, decorator: Form, scope: Scope) -> bool:
    head = decorator.callee if isinstance(decorator, Call) else decorator
    found = machine.run(head, scope)
    if isinstance(found, External):
        return found.name.startswith(_TRANSPARENT)
    is_method = isinstance(found, Unknown) and isinstance(head, Member)
    return is_method and head.span.text.rpartition(".")[2] in _REGISTRATIONS
