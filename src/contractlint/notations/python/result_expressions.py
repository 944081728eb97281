"""The shape of one expression in a serializer. None stands for a shape that is not known."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import libcst as cst
from msgspec import Struct, structs

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.languages.python.modules import Definition
from contractlint.notations.python import dicts
from contractlint.notations.python.conversions import MOMENTS, converted, only_option
from contractlint.notations.python.functions import Function, function_of, string_in
from contractlint.notations.python.refusals import Undecided
from contractlint.shapes.model import (
    Array,
    Boolean,
    Const,
    Field,
    Lazy,
    Number,
    Object,
    Refined,
    Shape,
    String,
    Union,
)
from contractlint.shapes.normal import normalize

Variables: TypeAlias = dict[str, Shape | None]
_IS_OR_NOT = {cst.Is: True, cst.IsNot: False}


def _unknown(*_: object) -> None:
    return None


class Surroundings(Struct, frozen=True):
    """What the library and the model give to the code."""

    promised: Callable[[Function], Shape | None]
    """By the return annotation of a function."""
    attribute: Callable[[str], Shape | None] = _unknown
    """What `self.name` is written as."""
    library_call: Callable[[Function, cst.Call], Shape | None] = _unknown
    """What a call of the handler, or of the method that is overridden, gives."""
    value: Shape | None = None
    """The value that is serialized."""
    class_name: str = ""
    """The bare name of its class."""
    member_names: Shape | None = None
    """If that is an enum."""
    defaulted: frozenset[str] = frozenset()
    """The wire names of the fields that have a default."""


def either(shapes: Sequence[Shape | None]) -> Shape | None:
    known = list(dict.fromkeys(shape for shape in shapes if shape))
    if not known or None in shapes:
        return None
    objects = [shape for shape in known if isinstance(shape, Object)]
    if len(objects) > 1:
        known = [dicts.merged(objects), *(shape for shape in known if shape not in objects)]
    return known[0] if len(known) == 1 else Union(known[0].span, tuple(known))


class Expressions:
    def __init__(
        self,
        function: Function,
        surroundings: Surroundings,
        call: Callable[[Function, Variables], Shape | None],
    ) -> None:
        self._function = function
        self._around = surroundings
        self._call = call

    def shape(self, node: cst.BaseExpression, variables: Variables) -> Shape | None:
        span = self._function.scope.span(node)
        match node:
            case cst.Name(value=name) if name in variables:
                return variables[name]
            case cst.Attribute() if self._function.is_local(node):
                return self._attribute(node, variables)
            case cst.Call():
                return self._called(node, variables, span)
            case cst.IfExp():
                holds = self.holds(node.test, variables)
                parts = [node.body] * (holds is not False) + [node.orelse] * (holds is not True)
                return either([self.shape(part, variables) for part in parts])
            case cst.BooleanOperation(operator=cst.Or()):
                left = self.shape(node.left, variables)
                is_last = self.holds(node.left, variables)
                return (
                    left
                    if is_last
                    else either([left and dicts.not_null(left), self.shape(node.right, variables)])
                )
            case cst.BinaryOperation():
                return self._operation(node, variables, span)
            case cst.FormattedString():
                return String(span)
            case cst.Comparison() | cst.UnaryOperation(operator=cst.Not()):
                return Boolean(span)
        return self._collection(node, variables, span)

    def _collection(self, node: cst.BaseExpression, variables: Variables, span: Span) -> Shape | None:
        match node:
            case cst.Dict():
                return self._dict(node, variables, span)
            case cst.DictComp():
                return self._filtered(node, variables, span)
            case cst.ListComp(for_in=cst.CompFor(target=cst.Name(value=name), inner_for_in=None) as loop):
                source = only_option(self.shape(loop.iter, variables))
                item = self.shape(node.elt, variables | {name: getattr(source, "items", None)})
                return item and Array(span, item)
            case cst.Subscript(slice=[index]):
                return self._item(self.shape(node.value, variables), string_in(index))
        with suppress(InputError):
            if not self._function.is_local(node) or isinstance(node, cst.BaseString | cst.BaseNumber):
                return Const(span, self._function.expression(node).constant())
        return None

    def holds(self, test: cst.BaseExpression, variables: Variables) -> bool | None:
        """The answer to a test of whether a value is there, if its shape settles that."""
        match test:
            case cst.UnaryOperation(operator=cst.Not(), expression=inner):
                answer = self.holds(inner, variables)
                return None if answer is None else not answer
            case cst.Comparison(comparisons=[cst.ComparisonTarget(comparator=cst.Name(value="None")) as to]):
                shape = self.shape(test.left, variables)
                kinds = normalize(shape).kinds if shape else {None}
                if type(to.operator) in _IS_OR_NOT and (kinds == {"null"} or not kinds & {"null", None}):
                    return (kinds == {"null"}) == _IS_OR_NOT[type(to.operator)]
            case cst.Call(func=cst.Name(value="isinstance"), args=[value, kind]):
                shape = self.shape(value.value, variables)
                name = self._function.scope.span(kind.value).text.rpartition(".")[2]
                if shape and shape is self._around.value and name == self._around.class_name:
                    return True
                return False if _truth(shape) is False else None
            case cst.Name() | cst.Attribute():
                return _truth(self.shape(test, variables))
        return None

    def changed_dict(self, name: str, call: cst.Call, variables: Variables) -> Shape | None:
        """The dict after a statement such as `data.pop("key")`."""
        assert isinstance(call.func, cst.Attribute)
        method, holder = call.func.attr.value, variables[name]
        if method == "pop" and call.args:
            return dicts.without(holder, string_in(call.args[0].value))
        if method == "update" and len(call.args) == 1 and not call.args[0].keyword:
            return dicts.updated(holder, self.shape(call.args[0].value, variables))
        return None

    def _attribute(self, node: cst.Attribute, variables: Variables) -> Shape | None:
        name = node.attr.value
        if isinstance(node.value, cst.Name) and node.value.value == self._function.receiver:
            return self._around.attribute(name)
        owner = self.shape(node.value, variables)
        if name == "name" and owner is self._around.value:
            return self._around.member_names
        return converted(name, owner and dicts.not_null(owner), [], self._function.scope.span(node))

    def _item(self, holder: Shape | None, key: str | None) -> Shape | None:
        field = holder.fields.get(key or "") if isinstance(holder, Object) else None
        return field.shape if field else None

    def _called(self, node: cst.Call, variables: Variables, span: Span) -> Shape | None:
        if given := self._around.library_call(self._function, node):
            return given
        arguments = [self.shape(item.value, variables) for item in node.args if not item.keyword]
        target = self._function.target(node.func)
        if isinstance(target, Definition) and (callee := function_of(target)):
            named = dict.fromkeys(callee.parameters) | dict(zip(callee.parameters, arguments, strict=False))
            return self._call(callee, named) or self._around.promised(callee)
        if name := self._function.library_name(node.func):
            return converted(name, arguments[0], arguments[1:], span) if arguments else None
        if not isinstance(node.func, cst.Attribute):
            return None
        method, owner = node.func.attr.value, self.shape(node.func.value, variables)
        if isinstance(owner, Object) and method == "pop" and isinstance(node.func.value, cst.Name):
            key = string_in(node.args[0].value) if node.args else None
            variables[node.func.value.value] = dicts.without(owner, key)
            return self._item(owner, key)
        return converted(method, owner and dicts.not_null(owner), arguments, span)

    def _operation(self, node: cst.BinaryOperation, variables: Variables, span: Span) -> Shape | None:
        left, right = self.shape(node.left, variables), self.shape(node.right, variables)
        if isinstance(node.operator, cst.BitOr):
            return dicts.updated(left, right)
        if not left or not right:
            return None
        kinds = normalize(left).kinds | normalize(right).kinds
        if kinds == {"number"}:
            is_whole = _is_whole(left) and _is_whole(right) and not isinstance(node.operator, cst.Divide)
            return Number(span, integer=is_whole)
        if kinds != {"string"} or not isinstance(node.operator, cst.Add):
            return None
        if getattr(only_option(left), "format", None) in MOMENTS and string_in(node.right) == "Z":
            return String(span, format="date-time", implied=True)
        return String(span)

    def _dict(self, node: cst.Dict, variables: Variables, span: Span) -> Shape | None:
        made: Shape | None = Object(span)
        for element in node.elements:
            value = self.shape(element.value, variables)
            if isinstance(element, cst.DictElement):
                made = dicts.with_key(
                    made, string_in(element.key), value, self._function.scope.span(element.key)
                )
            else:
                made = dicts.updated(made, value)
        return made

    def _filtered(self, node: cst.DictComp, variables: Variables, span: Span) -> Shape | None:
        """Only `{k: v for k, v in data.items() if v is not None}`, perhaps with `or` and more."""
        match node.key, node.value, node.for_in:
            case cst.Name(value=key), cst.Name(value=value), cst.CompFor(
                target=cst.Tuple(elements=[first, second]),
                iter=cst.Call(func=cst.Attribute(value=source, attr=cst.Name(value="items"))),
                ifs=[condition],
                inner_for_in=None,
            ):
                text = [self._function.scope.span(part).text for part in (first.value, second.value)]
                test = " ".join(self._function.scope.span(condition.test).text.split())
                kept, _, others = test.partition(" or ")
                holder = self.shape(source, variables)
                if isinstance(holder, Object) and text == [key, value] and kept == f"{value} is not None":
                    return dicts.each_field(holder, partial(self._null_dropped, span, bool(others)))
        return None

    def _null_dropped(self, span: Span, is_in_doubt: bool, field: Field) -> Field:
        if not dicts.is_nullable(field.shape):
            return field
        shape: Shape = Lazy(field.shape.span, lambda: dicts.not_null(field.shape))
        if not is_in_doubt:
            return structs.replace(field, shape=shape, optional=True)
        doubt = Undecided(span, "whether this leaves out a field that is None is not understood")
        shape = Union(shape.span, (shape, Refined(span, Const(span, None), doubt)))
        return structs.replace(
            field, shape=shape, optional=field.optional or field.name in self._around.defaulted
        )


def _truth(shape: Shape | None) -> bool | None:
    """A date or another object is always true, but a string, a number or a list may be empty."""
    single = only_option(shape)
    if isinstance(single, Const):
        return bool(single.value)
    if shape and normalize(shape).is_enumeration and all(c.value for c in normalize(shape).shapes(Const)):
        return True
    return True if isinstance(single, String) and single.format not in (None, "duration") else None


def _is_whole(shape: Shape) -> bool:
    single = only_option(shape)
    return isinstance(single.value, int) if isinstance(single, Const) else getattr(single, "integer", False)
