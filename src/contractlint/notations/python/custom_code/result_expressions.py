"""The shape of one expression in a serializer. None stands for a shape that is not known."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from msgspec import Struct, structs

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import (
    Call,
    Constant,
    Form,
    If,
    Logical,
    Name,
    Operation,
    Property,
    RecordOf,
    Spread,
    Template,
)
from contractlint.languages.python.idioms import (
    Comprehension,
    arguments_of,
    attribute_in,
    comprehension_in,
    is_attribute,
    is_comparison,
    is_f_string,
    is_subscript,
    name_in,
    string_in,
)
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.custom_code import dicts
from contractlint.notations.python.custom_code.conversions import MOMENTS, converted, only_option
from contractlint.notations.python.custom_code.functions import Function, function_of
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
_ARITHMETIC = frozenset({"+", "-", "*", "/", "//", "%", "**", "|", "&", "^", "<<"})


def _unknown(*_: object) -> None:
    return None


_JSON_CLASSES = ("str", "int", "float", "bool", "list", "dict")
_RICH_CLASSES = ("datetime", "date", "time", "timedelta", "Decimal", "UUID")
"""A value of the first kind is never one of these."""


class Surroundings(Struct, frozen=True):
    """What the library and the model give to the code."""

    promised: Callable[[Function], Shape | None]
    """What the return annotation of a function says it gives."""
    attribute: Callable[[str], Shape | None] = _unknown
    """What `self.name` is written as."""
    library_call: Callable[[Function, Call], Shape | None] = _unknown
    """What a call of the handler, or of the method that is overridden, gives."""
    value: Shape | None = None
    """The value that is serialized."""
    class_name: str = ""
    """The bare name of its class."""
    member_names: Shape | None = None
    """The names of that class's members, if it is an enum."""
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


class ExpressionShapes:
    def __init__(
        self,
        function: Function,
        surroundings: Surroundings,
        call: Callable[[Function, Variables], Shape | None],
    ) -> None:
        self._function = function
        self._around = surroundings
        self._call = call

    def shape(self, node: Form, variables: Variables) -> Shape | None:
        match node:
            case Name(name=name) if name in variables:
                return variables[name]
            case form.Member(subscript=False) if self._function.is_local(node):
                return self._attribute(node, variables)
            case Call():
                return self._called(node, variables, node.span)
            case If(test=test, then=Form() as then, otherwise=Form() as otherwise):
                holds = self.holds(test, variables)
                parts = [then] * (holds is not False) + [otherwise] * (holds is not True)
                return either([self.shape(part, variables) for part in parts])
            case Logical(operator="or"):
                return self._first_true(node, variables)
            case Operation(operator=operator) if operator in _ARITHMETIC:
                return self._operation(node, variables, node.span)
        if _is_a_test(node):
            return Boolean(node.span)
        return String(node.span) if is_f_string(node) else self._collection(node, variables, node.span)

    def _first_true(self, node: Logical, variables: Variables) -> Shape | None:
        left = self.shape(node.left, variables)
        if self.holds(node.left, variables):
            return left
        return either([left and dicts.not_null(left), self.shape(node.right, variables)])

    def _collection(self, node: Form, variables: Variables, span: Span) -> Shape | None:
        if isinstance(node, RecordOf):
            return self._dict(node, variables, span)
        if is_subscript(node):
            return self._item(self.shape(node.target, variables), string_in(node.key))
        if loop := comprehension_in(node):
            return (self._filtered if loop.key else self._mapped)(loop, variables, span)
        with suppress(InputError):
            if not self._function.is_local(node) or isinstance(node, Constant | Template):
                return Const(span, self._function.expression(node).constant())
        return None

    def _mapped(self, loop: Comprehension, variables: Variables, span: Span) -> Shape | None:
        """The shape of a list comprehension that has one loop variable."""
        if len(loop.variables) != 1 or not span.text.startswith("["):
            return None
        source = only_option(self.shape(loop.source, variables))
        item = self.shape(loop.item, variables | {loop.variables[0]: getattr(source, "items", None)})
        return item and Array(span, item)

    def holds(self, test: Form, variables: Variables) -> bool | None:
        """The answer to a test of whether a value is there, if its shape settles that."""
        match test:
            case Operation(operator="not", operands=(inner,)):
                answer = self.holds(inner, variables)
                return None if answer is None else not answer
            case Operation(operator="is", operands=(value, Constant(value=None))):
                return _is_null(self.shape(value, variables))
            case Call(callee=Name(name="isinstance"), arguments=(value, kind)):
                shape = self.shape(value, variables)
                name = kind.span.text.rpartition(".")[2]
                if shape and shape is self._around.value and name == self._around.class_name:
                    return True
                if (
                    shape is self._around.value
                    and self._around.class_name in _JSON_CLASSES
                    and name in _RICH_CLASSES
                ):
                    return False
                return False if _truth(shape) is False else None
            case Name() | form.Member(subscript=False) | Constant(value=None | bool()):
                return _truth(self.shape(test, variables))
        return None

    def changed_dict(self, name: str, call: Call, variables: Variables) -> Shape | None:
        """The dict after a statement such as `data.pop("key")`."""
        method, holder = attribute_in(call.callee), variables[name]
        if method == "pop" and call.arguments:
            return dicts.without(holder, string_in(call.arguments[0]))
        given = arguments_of(call)
        if method == "update" and len(given) == 1 and not given[0].keyword:
            return dicts.updated(holder, self.shape(given[0].value, variables))
        return None

    def _attribute(self, node: form.Member, variables: Variables) -> Shape | None:
        name = attribute_in(node)
        if name_in(node.target) == self._function.receiver:
            return self._around.attribute(name)
        owner = self.shape(node.target, variables)
        if name == "name" and owner is self._around.value:
            return self._around.member_names
        return converted(name, owner and dicts.not_null(owner), [], node.span)

    def _item(self, holder: Shape | None, key: str | None) -> Shape | None:
        field = holder.fields.get(key or "") if isinstance(holder, Object) else None
        return field.shape if field else None

    def _called(self, node: Call, variables: Variables, span: Span) -> Shape | None:
        if given := self._around.library_call(self._function, node):
            return given
        arguments = [self.shape(item.value, variables) for item in arguments_of(node) if not item.keyword]
        target = self._function.target(node.callee)
        if isinstance(target, Definition) and (callee := function_of(target)):
            named = dict.fromkeys(callee.parameters) | dict(zip(callee.parameters, arguments, strict=False))
            return self._call(callee, named) or self._around.promised(callee)
        if name := self._function.library_name(node.callee):
            return converted(name, arguments[0], arguments[1:], span) if arguments else None
        return (
            self._method_result(node, node.callee, arguments, variables)
            if is_attribute(node.callee)
            else None
        )

    def _method_result(
        self, call: Call, callee: form.Member, arguments: list[Shape | None], variables: Variables
    ) -> Shape | None:
        method, owner = attribute_in(callee), self.shape(callee.target, variables)
        if isinstance(owner, Object) and method == "pop" and isinstance(callee.target, Name):
            key = string_in(call.arguments[0]) if call.arguments else None
            variables[callee.target.name] = dicts.without(owner, key)
            return self._item(owner, key)
        return converted(method, owner and dicts.not_null(owner), arguments, call.span)

    def _operation(self, node: Operation, variables: Variables, span: Span) -> Shape | None:
        left, right = (self.shape(operand, variables) for operand in node.operands)
        if node.operator == "|":
            return dicts.updated(left, right)
        if not left or not right:
            return None
        kinds = normalize(left).kinds | normalize(right).kinds
        if kinds == {"number"}:
            is_whole = _is_whole(left) and _is_whole(right) and node.operator != "/"
            return Number(span, integer=is_whole)
        if kinds != {"string"} or node.operator != "+":
            return None
        if getattr(only_option(left), "format", None) in MOMENTS and string_in(node.operands[1]) == "Z":
            return String(span, format="date-time", implied=True)
        return String(span)

    def _dict(self, node: RecordOf, variables: Variables, span: Span) -> Shape | None:
        made: Shape | None = Object(span)
        for element in node.parts:
            assert isinstance(element, Property | Spread)
            value = self.shape(element.value, variables)
            if isinstance(element, Property):
                made = dicts.with_key(made, string_in(element.key), value, element.key.span)
            else:
                made = dicts.updated(made, value)
        return made

    def _filtered(self, loop: Comprehension, variables: Variables, span: Span) -> Shape | None:
        """Understands only `{k: v for k, v in data.items() if v is not None}`, perhaps with `or` and more."""
        match loop:
            case Comprehension(
                key=Name(name=key),
                item=Name(name=value),
                source=Call(callee=form.Member(target=source, key=Constant(value="items"))),
                conditions=(condition,),
            ):
                test = " ".join(condition.span.text.split())
                kept, _, others = test.partition(" or ")
                holder = self.shape(source, variables)
                if (
                    isinstance(holder, Object)
                    and loop.variables == (key, value)
                    and kept == f"{value} is not None"
                ):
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


def _is_a_test(node: Form) -> bool:
    """A chain of comparisons is lowered to `and`."""
    if isinstance(node, Logical):
        return _is_a_test(node.left) and _is_a_test(node.right)
    return is_comparison(node) or (isinstance(node, Operation) and node.operator == "not")


def _is_null(shape: Shape | None) -> bool | None:
    kinds = normalize(shape).kinds if shape else {None}
    if kinds == {"null"}:
        return True
    return None if kinds & {"null", None} else False


def _truth(shape: Shape | None) -> bool | None:
    """A date or another object is always true, but a string, a number or a list may be empty."""
    single = only_option(shape)
    if isinstance(single, Const):
        return bool(single.value)
    if (
        shape
        and normalize(shape).is_enumeration
        and all(member.value for member in normalize(shape).shapes(Const))
    ):
        return True
    return True if isinstance(single, String) and single.format not in (None, "duration") else None


def _is_whole(shape: Shape) -> bool:
    single = only_option(shape)
    return isinstance(single.value, int) if isinstance(single, Const) else getattr(single, "integer", False)
