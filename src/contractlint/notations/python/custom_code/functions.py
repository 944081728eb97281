"""The user's functions that a library calls, and what can be told of one without running it."""

import sys
from functools import cached_property

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import (
    Assign,
    Block,
    Call,
    Form,
    Leave,
    Name,
    Unsupported,
)
from contractlint.languages.python.idioms import (
    attribute_in,
    is_attribute,
    is_import,
    is_lambda,
    is_super_call,
    name_in,
    parameter_names,
)
from contractlint.languages.python.modules import Definition, Scope, Target
from contractlint.notations.python.classes import Class, try_class
from contractlint.notations.python.custom_code.places import Place, places_in
from contractlint.notations.python.expressions import Expression, decorators_of

_TRANSPARENT = ("builtins.classmethod", "builtins.staticmethod", "typing.override", "typing.no_type_check")
_NEVER_REFUSE = (
    "builtins.",
    "logging.",
    "loguru.",
    "structlog.",
    "warnings.",
    "typing.",
    "copy.",
    "math.",
    "fractions.",
)
_PARSERS = ("builtins.int", "builtins.float")
_MAY_REFUSE = ("fromisoformat", "strptime", "index", "encode", "decode", "loads")
_CLOCKS_AND_IDS = ("now", "utcnow", "today", "time", "timedelta", "uuid4", "sub", "match", "search")


class Function:
    """A `def` or a lambda. Get one from `function_of`."""

    def __init__(self, scope: Scope, node: form.Function, source: Definition | None) -> None:
        if isinstance(node.body, Unsupported):
            raise Unreadable(node.body.reason, node.body.span)
        self.scope = scope
        self.node = node
        self.span: Span = source.span if source else node.span
        self.owner = try_class(scope.owner) if scope.owner and source else None
        decorators = [item.callee().library_name() for item in decorators_of(source)] if source else []
        self.is_wrapped = any(
            name not in _TRANSPARENT and not name.startswith("pydantic.") for name in decorators
        )
        """It has a decorator that may do anything with its arguments and its result."""
        names = parameter_names(node, "plain")
        has_receiver = self.owner is not None and _takes_receiver(names, decorators)
        self.receiver = names[0] if has_receiver else ""
        self.parameters = names[1:] if has_receiver else names
        self.keyword_rest = next(iter(parameter_names(node, "keywords")), "")

    @property
    def subject(self) -> str:
        """The parameter that gets the value: the first one after `self` or `cls`."""
        return next(iter(self.parameters), "")

    def expression(self, node: Form) -> Expression:
        """A part of its body. The names of a class are not visible there."""
        return Expression(self.scope.module, node)

    @cached_property
    def places(self) -> list[Place]:
        return list(places_in(self.node.body, Place(self.node)))

    @cached_property
    def results(self) -> list[Form | None]:
        """What each `return` gives."""
        return [
            place.node.value for place in self.places if place.is_return and isinstance(place.node, Leave)
        ]

    @cached_property
    def _local_names(self) -> set[str]:
        names = {self.receiver, self.keyword_rest, *self.parameters}
        for node in (place.node for place in self.places):
            if isinstance(node, Assign) and not is_import(node) and not _is_nested_def(node.value):
                names.update(part.name for part in form.walk(node.target) if isinstance(part, Name))
        return names

    def uses(self, name: str) -> list[Place]:
        """The places that mention a variable."""
        return [place for place in self.places if name_in(place.node) == name]

    def super_calls(self, *methods: str) -> list[Call]:
        nodes = (place.node for place in self.places)
        return [node for node in nodes if is_super_call(node, *methods)]

    def is_local(self, node: Form) -> bool:
        """Whether the expression starts from a variable of the function, and not from a name of the file."""
        while is_attribute(node):
            node = node.target
        return not isinstance(node, Name) or node.name in self._local_names

    def library_name(self, node: Form) -> str:
        return "" if self.is_local(node) else self.expression(node).library_name()

    def target(self, node: Form, model: Class | None = None) -> Target | None:
        """What a name in its body stands for. `model` is the class of `self`, if that is a subclass."""
        if self.owner and is_attribute(node) and name_in(node.target) == self.receiver:
            return (model or self.owner).find(attribute_in(node))
        try:
            return None if self.is_local(node) else self.expression(node).target()
        except InputError:
            return None

    def can_refuse(self, model: Class | None = None, seen: "set[Function] | None" = None) -> bool:
        """Whether it, or anything that it calls, may raise an error on purpose."""
        seen = {self} if seen is None else seen
        return self.is_wrapped or any(
            _may_raise(place)
            or (isinstance(place.node, Call) and self._call_can_refuse(place.node, model, seen))
            for place in self.places
        )

    def _call_can_refuse(self, call: Call, model: Class | None, seen: "set[Function]") -> bool:
        target = self.target(call.callee, model)
        if isinstance(target, Definition) and (callee := function_of(target)):
            is_new = callee not in seen
            seen.add(callee)
            return is_new and callee.can_refuse(model if callee.owner else None, seen)
        method = attribute_in(call.callee)
        if self.is_local(call.callee):
            return method in _MAY_REFUSE or method.lstrip("_").startswith(("validate", "check", "verify"))
        name = self.library_name(call.callee)
        library, _, last = name.partition(".")
        if name.startswith(_NEVER_REFUSE) or (library in sys.stdlib_module_names and last in _CLOCKS_AND_IDS):
            return name in _PARSERS
        return method not in ("debug", "info", "warning", "error", "exception", "get", "items")


def function_of(source: Expression | Definition) -> Function | None:
    """None for what is not written out in the checkout: a library's function, a class, a call's result."""
    if isinstance(source, Expression):
        last = source.followed()
        if is_lambda(last.node):
            return Function(last.scope, last.node, None)
        target = last.target()
        return function_of(target) if isinstance(target, Definition) else None
    memory: dict[str, Function] = source.__dict__
    if "function" not in memory and source.kind == "def" and isinstance(source.form, form.Function):
        memory["function"] = Function(source.scope, source.form, source)
    return memory.get("function")


def _takes_receiver(names: list[str], decorators: list[str]) -> bool:
    if not names or "builtins.staticmethod" in decorators:
        return False
    # Pydantic passes the class or the model only to a hook that asks for it by name.
    is_hook = any(name.endswith(("validator", "field_serializer")) for name in decorators)
    return not is_hook or "builtins.classmethod" in decorators or names[0] in ("cls", "self")


def _is_nested_def(node: Form) -> bool:
    return isinstance(node, form.Function) and bool(node.name)


def _may_raise(place: Place) -> bool:
    """A `raise` or an `assert` may, and so may a statement that is not understood."""
    if isinstance(place.node, Unsupported):
        return isinstance(place.parent, Block)
    return isinstance(place.node, Leave) and place.node.label == "throw"
