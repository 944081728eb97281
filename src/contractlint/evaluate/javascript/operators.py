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
from contractlint.evaluate.running import comparisons, containers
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
            parts = ["" if getattr(v, "value", 0) in NULLISH else text(v, depth + 1) for v in value.items]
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
    found = [v.value if isinstance(v, Scalar) else text(v) for v in site.arguments]
    is_known = all(
        isinstance(v, Scalar) or each is not None for v, each in zip(site.arguments, found, strict=True)
    )
    return found if is_known else None


def _order(symbol: str, m: Machine, site: Site) -> Value:
    both = _primitives(site)
    if both is None:
        return comparisons.order_of_unknown(m, symbol, site[0], site[1], site.span)
    is_sized = any(isinstance(each, str) for each in both) or all(each in NUMBER for each in both)
    if not all(isinstance(each, str) for each in both):
        both = [to_number(each) for each in both]
    return answer(
        site.span, comparisons.ORDERS[symbol](*both), *site.arguments, facet="limit" if is_sized else None
    )


def _loosely_equal(m: Machine, site: Site) -> Value:
    for one, other in (site.arguments, site.arguments[::-1]):
        if isinstance(one, Scalar) and one.value in NULLISH and not one.mark:
            return m.test(other, NULLISH, site.span, general=True)
    both = _primitives(site)
    if both is None or not any(isinstance(each, Scalar) for each in site.arguments):
        return comparisons.equal(m, site[0], site[1], site.span)
    if any(each in NULLISH for each in both):
        holds = all(each in NULLISH for each in both)
    else:
        holds = (
            both[0] == both[1] if type(both[0]) is type(both[1]) else to_number(both[0]) == to_number(both[1])
        )
    return answer(site.span, holds, *site.arguments)


def _arithmetic(compute: Callable[..., float], m: Machine, site: Site) -> Value:
    operands = _primitives(site)
    if operands is None:
        return unknown_from(site.span, *site.arguments, fact=NUMBER)
    try:
        result = tidy(compute(*(float(to_number(each)) for each in operands)))
    except (ArithmeticError, ValueError):
        return unknown_from(site.span, *site.arguments, fact=NUMBER)
    return computed(Scalar(site.span, result), *site.arguments, facet="limit")


def _add(m: Machine, site: Site) -> Value:
    if any(
        isinstance(v, Text | Sequence | Record) or isinstance(getattr(v, "value", 0), str)
        for v in site.arguments
    ):
        return template(m, site.span, list(site.arguments))
    if any(isinstance(each, Unknown) for each in site.arguments):
        return unknown_from(site.span, *site.arguments)
    return _arithmetic(lambda a, b: a + b, m, site)


def _divide(left: float, right: float) -> float:
    if right:
        return left / right
    return (
        math.copysign(math.inf, left) * math.copysign(1, right) if left and not math.isnan(left) else math.nan
    )


def _bits(compute: Callable[[int, int], int]) -> Builtin:
    def signed(number: float) -> int:
        return (int(number) + 2**31) % 2**32 - 2**31 if math.isfinite(number) else 0

    return partial(_arithmetic, lambda a, b: signed(compute(signed(a), signed(b))))


def _type_of(m: Machine, site: Site) -> Value:
    value, span = site[0], site.span
    if isinstance(value, Unknown):
        found = unknown_from(span, value, fact=kinds("string"))
        found.type_of = value
        return found
    name = (
        getattr(value, "kind", "")
        if isinstance(value, Exotic)
        else next(name for name, fact in TYPES.items() if m.sides(value, fact, span)[0])
    )
    is_near = value.mark and value.mark.role not in ("holder", "test", "control")
    return marked(Scalar(span, name), Mark("kind") if is_near else value.mark)


def _in(m: Machine, site: Site) -> Value | None:
    key, owner = site.arguments
    if isinstance(owner, Scalar):
        m.fail("TypeError", site.span, owner)
    if isinstance(owner, Sequence) and isinstance(key, Scalar):
        if isinstance(key.value, str) and not key.value.isdigit():
            return answer(site.span, key.value == "length", owner)
        return (
            comparisons.undecided(site.span, owner.gap)
            if owner.gap
            else answer(site.span, int(key.value) < len(owner.items), owner)
        )
    return containers.has(m, owner, key, site.span)


def _instance_of(m: Machine, site: Site) -> Value | None:
    value, cls, span = site[0], site[1], site.span
    name = cls.name if isinstance(cls, External) else ""
    if name == "Array":
        return containers.is_array(m, value, span)
    if name in ("Object", "Function"):
        return m.test(
            value, FUNCTION | (ARRAY | OBJECT if name == "Object" else FUNCTION), span, general=True
        )
    if isinstance(value, Record) and value.kind == "instance":
        return is_instance(value, cls, span)
    if isinstance(value, Unknown):
        m.notice("look", value, None, span)
        return comparisons.undecided(span, value)
    kind = "RegExp" if isinstance(value, Pattern) else getattr(value, "kind", "").title()
    return answer(span, kind == name and not isinstance(cls, Class) and bool(name), value, general=True)


def own_keys(m: Machine, site: Site) -> Value:
    owner, span = site[0], site.span
    if isinstance(owner, Scalar | Sequence):
        return indexed(m, owner, site, lambda key, _: key)
    return containers.keys(m, owner, span)


def indexed(
    m: Machine, owner: Scalar | Sequence, site: Site, pick: Callable[[Value, Value], Value]
) -> Sequence:
    """Lists the keys and values of what is not an object."""
    span = site.span
    if isinstance(owner, Scalar) and not isinstance(owner.value, str):
        return computed(Sequence(span, ()), owner)
    items = containers.elements(m, owner, span)
    picked = tuple(pick(computed(Scalar(span, str(i)), owner), v) for i, v in enumerate(items.items))
    return computed(Sequence(span, picked, gap=items.gap, size=items.size), owner)


OPERATORS: dict[str, Builtin] = {
    **{symbol: partial(_order, symbol) for symbol in comparisons.ORDERS},
    "loosely ==": _loosely_equal,
    "+": _add,
    "-": partial(_arithmetic, lambda a, b: a - b),
    "*": partial(_arithmetic, lambda a, b: a * b),
    "/": partial(_arithmetic, _divide),
    "%": partial(_arithmetic, lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan),
    "**": partial(_arithmetic, math.pow),
    "|": _bits(lambda a, b: a | b),
    "&": _bits(lambda a, b: a & b),
    "^": _bits(lambda a, b: a ^ b),
    "<<": _bits(lambda a, b: a << (b & 31)),
    ">>": _bits(lambda a, b: a >> (b & 31)),
    "unary -": partial(_arithmetic, lambda a: -a),
    "unary +": partial(_arithmetic, lambda a: a),
    "typeof": _type_of,
    "in": _in,
    "instanceof": _instance_of,
    "keys": own_keys,
}
