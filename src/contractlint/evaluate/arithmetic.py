"""Arithmetic on constants as Go and Rust define it: a quotient of integers is rounded toward zero."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

_MAX_BITS = 256


def _divide(dividend: float, divisor: float) -> float:
    if float in (type(dividend), type(divisor)):
        return dividend / divisor
    return abs(dividend) // abs(divisor) * (1 if dividend * divisor >= 0 else -1)


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "|": operator.or_,
    "&": operator.and_,
    "<<": lambda number, bits: number << min(bits, _MAX_BITS + 1),
    ">>": operator.rshift,
}


def calculate(sign: str, operands: Sequence[object]) -> int | float | None:
    """Applies an operator to one number or two. Gives None for other operands, or too large a result."""
    numbers = [0, *operands][-2:]
    if sign not in OPERATORS or not {*map(type, numbers)} <= {int, float}:
        return None
    try:
        result: int | float = OPERATORS[sign](*numbers)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return result if abs(result) <= 2**_MAX_BITS else None
