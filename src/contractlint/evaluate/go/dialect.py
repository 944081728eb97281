"""Go's operators and built-in functions. A constant keeps its type, which decides how it is encoded."""

import operator
from functools import partial

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.arithmetic import OPERATORS, calculate
from contractlint.evaluate.facts import kinds
from contractlint.evaluate.running.calling import native_member
from contractlint.evaluate.running.machine import Dialect, Machine
from contractlint.evaluate.values import Native, Scalar, Site, Unknown, Value, string_of
from contractlint.ir.form import Annotation

_MAX_TEXT = 100_000


class Typed(Native, eq=False):
    value: Value
    annotation: Annotation


class Joined(Native, eq=False):
    """The result of `append` and its like. Each part is a list or a single item, with a type of its own."""

    parts: tuple[Value, ...]


def untyped(value: Value) -> Value:
    return value.value if isinstance(value, Typed) else value


def typed(value: Value, annotation: Annotation | None) -> Value:
    return Typed(value.span, untyped(value), annotation) if annotation else value


def _compute(sign: str, machine: Machine, site: Site) -> Value:
    """The result keeps its type even where its value is not known."""
    deciding = site.arguments[:1] if sign in ("<<", ">>") else site.arguments
    annotation = next((operand.annotation for operand in deciding if isinstance(operand, Typed)), None)
    operands = [value.value if isinstance(value, Scalar) else None for value in map(untyped, site.arguments)]
    match operands:
        case [str(left), str(right)] if sign == "+" and len(left) <= _MAX_TEXT:
            return typed(Scalar(site.span, left + right), annotation)
    number = calculate(sign, operands)
    result = Unknown(site.span, "this cannot be computed") if number is None else Scalar(site.span, number)
    return typed(result, annotation)


def _member(machine: Machine, owner: Value, key: Value, span: Span, is_subscript: bool) -> Value:
    if isinstance(owner, Native) and not isinstance(owner, Typed) and not is_subscript:
        return native_member(owner, string_of(key) or "", span)
    return Unknown(span, f"{excerpt(span)} cannot be evaluated")


GO = Dialect(
    truthy=kinds("true"),
    nothing=None,
    same=operator.eq,
    text=string_of,
    member=_member,
    method=lambda receiver, name: None,
    functions={},
    operators={sign: partial(_compute, sign) for sign in (*OPERATORS, "%", "^", "&^")},
)
