"""JavaScript's operators and conversions."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from contractlint.evaluate.facts import (
    ABSENT,
    ARRAY,
    BOOLEAN,
    FUNCTION,
    NULLISH,
    NUMBER,
    OBJECT,
    STRING,
    kinds,
)
from contractlint.evaluate.running import comparisons, containers, records
from contractlint.evaluate.running.exceptions import is_instance
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.running.operations import template
from contractlint.evaluate.taint import answer, computed, marked, unknown_from
from contractlint.evaluate.values import (
    Class,
    Exotic,
    External,
    Mark,
    Pattern,
    Record,
    Scalar,
    Sequence,
    Site,
    Text,
    Unknown,
    Value,
)
from contractlint.ir.form import Special

TYPES = {
    "undefined": ABSENT,
    "boolean": BOOLEAN,
    "number": NUMBER,
    "string": STRING,
    "function": FUNCTION,
    "object": ARRAY | OBJECT | kinds("null"),
}
_DECIMAL = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|Infinity)")


def same(left: Any, right: Any) -> bool:
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def tidy(number: float) -> int | float:
    is_whole = isinstance(number, float) and number.is_integer() and abs(number) < 1e21
    return int(number) if is_whole and (number or math.copysign(1, number) > 0) else number


def spelled(scalar: Any) -> str:
    if isinstance(scalar, str):
        return scalar
    if scalar in NULLISH or isinstance(scalar, bool):
        return {None: "null", True: "true", False: "false"}.get(scalar, "undefined")
    if isinstance(scalar, float) and not math.isfinite(scalar):
        return "NaN" if math.isnan(scalar) else "Infinity" if scalar > 0 else "-Infinity"
    return re.sub(r"e([-+])0", r"e\1", repr(tidy(scalar) or 0))


def text(value: Value, depth: int = 0) -> str | None:
    match value:
        case Scalar(value=scalar):
            return spelled(scalar)
        case Record(kind="object") if not value.gap or value.mark:
            return "[object Object]"
        case Sequence(gap=None, kind="list" | "tuple") if depth < 8:
            parts = [
                "" if getattr(item, "value", 0) in NULLISH else text(item, depth + 1) for item in value.items
            ]
            return None if None in parts else ",".join(map(str, parts))
    return None


def to_number(scalar: Any) -> int | float:
    if isinstance(scalar, Special | dict):
        return math.nan
    if isinstance(scalar, list | tuple):
        only = next(iter(scalar), None)
        return math.nan if len(scalar) > 1 or isinstance(only, bool) else to_number(only)
    if not isinstance(scalar, str):
        return scalar + 0 if scalar is not None else 0
    digits = scalar.strip()
    if re.fullmatch(r"0(?:[xX][0-9a-fA-F]+|[bB][01]+|[oO][0-7]+)", digits):
        return int(digits, 0)
    return tidy(float(digits)) if _DECIMAL.fullmatch(digits) else math.nan if digits else 0


def leading_number(scalar: Any, pattern: re.Pattern[str] = _DECIMAL) -> int | float:
    found = pattern.match(spelled(scalar).strip())
    return to_number(found[0]) if found else math.nan


def _primitives(site: Site) -> list[Any] | None:
    found = [
        argument.value if isinstance(argument, Scalar) else text(argument) for argument in site.arguments
    ]
    is_known = all(
        isinstance(operand, Scalar) or converted is not None
        for operand, converted in zip(site.arguments, found, strict=True)
    )
    return found if is_known else None


def _order(symbol: str, machine: Machine, site: Site) -> Value:
    both = _primitives(site)
    if both is None:
        return comparisons.order_of_unknown(machine, symbol, site[0], site[1], site.span)
    is_sized = any(isinstance(operand, str) for operand in both) or all(operand in NUMBER for operand in both)
    if not all(isinstance(operand, str) for operand in both):
        both = [to_number(operand) for operand in both]
    return answer(
        site.span, comparisons.ORDERS[symbol](*both), *site.arguments, facet="limit" if is_sized else None
    )


def _loosely_equal(machine: Machine, site: Site) -> Value:
    for pair, other in (site.arguments, site.arguments[::-1]):
        if isinstance(pair, Scalar) and pair.value in NULLISH and not pair.mark:
            return machine.test(other, NULLISH, site.span, general=True)
    both = _primitives(site)
    if both is None or not any(isinstance(argument, Scalar) for argument in site.arguments):
        return comparisons.equal(machine, site[0], site[1], site.span)
    if any(operand in NULLISH for operand in both):
        holds = all(operand in NULLISH for operand in both)
    else:
        holds = (
            both[0] == both[1] if type(both[0]) is type(both[1]) else to_number(both[0]) == to_number(both[1])
        )
    return answer(site.span, holds, *site.arguments)


def _arithmetic(compute: Callable[..., float], machine: Machine, site: Site) -> Value:
    operands = _primitives(site)
    if operands is None:
        return unknown_from(site.span, *site.arguments, fact=NUMBER)
    try:
        result = tidy(compute(*(float(to_number(operand)) for operand in operands)))
    except (ArithmeticError, ValueError):
        return unknown_from(site.span, *site.arguments, fact=NUMBER)
    return computed(Scalar(site.span, result), *site.arguments, facet="limit")


def _add(machine: Machine, site: Site) -> Value:
    if any(
        isinstance(argument, Text | Sequence | Record) or isinstance(getattr(argument, "value", 0), str)
        for argument in site.arguments
    ):
        return template(machine, site.span, list(site.arguments))
    if any(isinstance(argument, Unknown) for argument in site.arguments):
        return unknown_from(site.span, *site.arguments)
    return _arithmetic(lambda left, right: left + right, machine, site)


def _divide(left: float, right: float) -> float:
    if right:
        return left / right
    return (
        math.copysign(math.inf, left) * math.copysign(1, right) if left and not math.isnan(left) else math.nan
    )


def _bits(compute: Callable[[int, int], int]) -> Builtin:
    def signed(number: float) -> int:
        return (int(number) + 2**31) % 2**32 - 2**31 if math.isfinite(number) else 0

    return partial(_arithmetic, lambda left, right: signed(compute(signed(left), signed(right))))


def _type_of(machine: Machine, site: Site) -> Value:
    value, span = site[0], site.span
    if isinstance(value, Unknown):
        found = unknown_from(span, value, fact=kinds("string"))
        found.type_of = value
        return found
    name = (
        getattr(value, "kind", "")
        if isinstance(value, Exotic)
        else next(name for name, fact in TYPES.items() if machine.split_by(value, fact, span)[0])
    )
    is_near = value.mark and value.mark.role not in ("holder", "test", "control")
    return marked(Scalar(span, name), Mark("kind") if is_near else value.mark)


def _in(machine: Machine, site: Site) -> Value | None:
    key, owner = site.arguments
    if isinstance(owner, Scalar):
        machine.fail("TypeError", site.span, owner)
    if isinstance(owner, Sequence) and isinstance(key, Scalar):
        if isinstance(key.value, str) and not key.value.isdigit():
            return answer(site.span, key.value == "length", owner)
        return (
            comparisons.undecided(site.span, owner.gap)
            if owner.gap
            else answer(site.span, int(key.value) < len(owner.items), owner)
        )
    return records.has(machine, owner, key, site.span)


def _instance_of(machine: Machine, site: Site) -> Value | None:
    value, cls, span = site[0], site[1], site.span
    name = cls.name if isinstance(cls, External) else ""
    if name == "Array":
        return containers.is_array(machine, value, span)
    if name in ("Object", "Function"):
        return machine.test(
            value, FUNCTION | (ARRAY | OBJECT if name == "Object" else FUNCTION), span, general=True
        )
    if isinstance(value, Record) and value.kind == "instance":
        return is_instance(value, cls, span)
    if isinstance(value, Unknown):
        machine.notice("look", value, None, span)
        return comparisons.undecided(span, value)
    kind = "RegExp" if isinstance(value, Pattern) else getattr(value, "kind", "").title()
    return answer(span, kind == name and not isinstance(cls, Class) and bool(name), value, general=True)


def own_keys(machine: Machine, site: Site) -> Value:
    owner, span = site[0], site.span
    if isinstance(owner, Scalar | Sequence):
        return indexed(machine, owner, site, lambda key, _: key)
    return records.keys(machine, owner, span)


def indexed(
    machine: Machine, owner: Scalar | Sequence, site: Site, pick: Callable[[Value, Value], Value]
) -> Sequence:
    """Lists the keys and values of what is not an object."""
    span = site.span
    if isinstance(owner, Scalar) and not isinstance(owner.value, str):
        return computed(Sequence(span, ()), owner)
    items = containers.elements(machine, owner, span)
    picked = tuple(
        pick(computed(Scalar(span, str(index)), owner), item) for index, item in enumerate(items.items)
    )
    return computed(Sequence(span, picked, gap=items.gap, size=items.size), owner)


OPERATORS: dict[str, Builtin] = {
    **{symbol: partial(_order, symbol) for symbol in comparisons.ORDERS},
    "loosely ==": _loosely_equal,
    "+": _add,
    "-": partial(_arithmetic, lambda left, right: left - right),
    "*": partial(_arithmetic, lambda left, right: left * right),
    "/": partial(_arithmetic, _divide),
    "%": partial(
        _arithmetic, lambda left, right: math.fmod(left, right) if right and math.isfinite(left) else math.nan
    ),
    "**": partial(_arithmetic, math.pow),
    "|": _bits(lambda left, right: left | right),
    "&": _bits(lambda left, right: left & right),
    "^": _bits(lambda left, right: left ^ right),
    "<<": _bits(lambda left, right: left << (right & 31)),
    ">>": _bits(lambda left, right: left >> (right & 31)),
    "unary -": partial(_arithmetic, lambda left: -left),
    "unary +": partial(_arithmetic, lambda left: left),
    "typeof": _type_of,
    "in": _in,
    "instanceof": _instance_of,
    "keys": own_keys,
}
