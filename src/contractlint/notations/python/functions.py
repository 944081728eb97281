"""The user's functions that a library calls, and what can be told of one without running it."""

import sys
from collections.abc import Iterator
from functools import cached_property

import libcst as cst

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.languages.python.expressions import Expression, decorators_of
from contractlint.languages.python.modules import Definition, Scope, Target
from contractlint.notations.python.classes import Class, try_class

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
Ancestry = tuple[cst.CSTNode, ...]


class Function:
    """A `def` or a lambda. Get one from `function_of`."""

    def __init__(self, scope: Scope, node: cst.FunctionDef | cst.Lambda, source: Definition | None) -> None:
        self.scope = scope
        self.node = node
        self.span: Span = source.span if source else scope.span(node)
        self.owner = try_class(scope.owner) if scope.owner and source else None
        decorators = [item.callee().library_name() for item in decorators_of(source)] if source else []
        self.is_wrapped = any(
            name not in _TRANSPARENT and not name.startswith("pydantic.") for name in decorators
        )
        """It has a decorator that may do anything with its arguments and its result."""
        names = [parameter.name.value for parameter in (*node.params.posonly_params, *node.params.params)]
        has_receiver = self.owner is not None and "builtins.staticmethod" not in decorators
        if (
            any(name.endswith("validator") for name in decorators)
            and "builtins.classmethod" not in decorators
        ):
            # Pydantic passes the class only to a validator that asks for it by name.
            has_receiver = has_receiver and names[:1] in (["cls"], ["self"])
        self.receiver = names[0] if has_receiver and names else ""
        self.parameters = names[1:] if has_receiver else names
        self.keyword_rest = node.params.star_kwarg.name.value if node.params.star_kwarg else ""

    def expression(self, node: cst.BaseExpression) -> Expression:
        """A part of its body. The names of a class are not visible there."""
        return Expression(self.scope.module, node)

    @cached_property
    def nodes(self) -> list[tuple[cst.CSTNode, Ancestry]]:
        """Each node of its body with those around it, the nearest first."""
        return list(_walk(self.node.body, (self.node,)))

    @cached_property
    def _local_names(self) -> set[str]:
        names = {self.receiver, self.keyword_rest, *self.parameters}
        for node, _ in self.nodes:
            if isinstance(node, cst.AssignTarget | cst.AnnAssign | cst.NamedExpr | cst.For | cst.CompFor):
                names.update(part.value for part, _ in _walk(node.target, ()) if isinstance(part, cst.Name))
        return names

    def uses(self, name: str) -> Iterator[tuple[cst.Name, Ancestry]]:
        """The places that mention a variable."""
        for node, around in self.nodes:
            if isinstance(node, cst.Name) and node.value == name:
                parent = around[0]
                is_label = getattr(parent, "attr", None) is node or getattr(parent, "keyword", None) is node
                if not is_label:
                    yield node, around

    def is_local(self, node: cst.BaseExpression) -> bool:
        """Whether the expression starts from a variable of the function, and not from a name of the file."""
        while isinstance(node, cst.Attribute):
            node = node.value
        return not isinstance(node, cst.Name) or node.value in self._local_names

    def library_name(self, node: cst.BaseExpression) -> str:
        return "" if self.is_local(node) else self.expression(node).library_name()

    def target(self, node: cst.BaseExpression, model: Class | None = None) -> Target | None:
        """What a name in its body stands for. `model` is the class of `self`, if that is a subclass."""
        match node:
            case cst.Attribute(value=cst.Name(value=self.receiver), attr=attribute) if self.owner:
                return (model or self.owner).find(attribute.value)
        try:
            return None if self.is_local(node) else self.expression(node).target()
        except InputError:
            return None

    def can_refuse(self, model: Class | None = None, seen: "set[Function] | None" = None) -> bool:
        """Whether it, or anything that it calls, may raise an error on purpose."""
        seen = {self} if seen is None else seen
        return self.is_wrapped or any(
            isinstance(node, cst.Raise | cst.Assert)
            or (isinstance(node, cst.Call) and self._call_can_refuse(node, model, seen))
            for node, _ in self.nodes
        )

    def _call_can_refuse(self, call: cst.Call, model: Class | None, seen: "set[Function]") -> bool:
        target = self.target(call.func, model)
        if isinstance(target, Definition) and (callee := function_of(target)):
            is_new = callee not in seen
            seen.add(callee)
            return is_new and callee.can_refuse(model if callee.owner else None, seen)
        method = call.func.attr.value if isinstance(call.func, cst.Attribute) else ""
        if self.is_local(call.func):
            return method in _MAY_REFUSE or method.lstrip("_").startswith(("validate", "check", "verify"))
        name = self.library_name(call.func)
        library, _, last = name.partition(".")
        if name.startswith(_NEVER_REFUSE) or (library in sys.stdlib_module_names and last in _CLOCKS_AND_IDS):
            return name in _PARSERS
        return method not in ("debug", "info", "warning", "error", "exception", "get", "items")


def function_of(source: Expression | Definition) -> Function | None:
    """None for what is not written out in the checkout: a library's function, a class, a call's result."""
    if isinstance(source, Expression):
        last = source.followed()
        if isinstance(last.node, cst.Lambda):
            return Function(last.scope, last.node, None)
        target = last.target()
        return function_of(target) if isinstance(target, Definition) else None
    memory: dict[str, Function] = source.__dict__
    if "function" not in memory and source.kind == "def" and isinstance(source.node, cst.FunctionDef):
        memory["function"] = Function(source.scope, source.node, source)
    return memory.get("function")


def string_in(node: cst.CSTNode | None) -> str | None:
    """The text of a string literal, or of the one in `[...]`."""
    if isinstance(node, cst.SubscriptElement) and isinstance(node.slice, cst.Index):
        node = node.slice.value
    text = node.evaluated_value if isinstance(node, cst.SimpleString) else None
    return text if isinstance(text, str) else None


def is_super_call(node: cst.CSTNode, *methods: str) -> bool:
    match node:
        case cst.Call(func=cst.Attribute(value=cst.Call(func=cst.Name(value="super")), attr=method)):
            return method.value in methods
    return False


def _walk(node: cst.CSTNode, around: Ancestry) -> Iterator[tuple[cst.CSTNode, Ancestry]]:
    pending = [(node, around)]
    while pending:
        node, around = pending.pop()
        yield node, around
        if not isinstance(node, cst.Name | cst.BaseParenthesizableWhitespace | cst.TrailingWhitespace):
            pending += [(child, (node, *around[:3])) for child in reversed(node.children)]
