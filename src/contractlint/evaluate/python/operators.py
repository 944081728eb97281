"""Python's operators, and its tests of type."""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import (
    BOOLEAN,
    NULLISH,
    NUMBER,
    OBJECT,
    STRING,
    one_of,
)
from contractlint.evaluate.python.types import class_name
from contractlint.evaluate.running import comparisons, containers, loops, records
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.running.operations import operate, template
from contractlint.evaluate.running.plain_data import NotPlain, from_plain, plain, pure
from contractlint.evaluate.taint import answer, is_marked, unknown_from
from contractlint.evaluate.values import (
    Class,
    Closure,
    EnumMember,
    Record,
    Scalar,
    Sequence,
    Site,
    Text,
    Unknown,
    Value,
    string_of,
)

_MAX_RESULT_SIZE = 10_000
"""A product or a power with more items or bits than this is left unknown."""


def text(value: Value, spell: Callable[[Any], str] = str) -> str | None:
    try:
        return None if getattr(value, "kind", "") == "set" else spell(plain(value))
    except NotPlain:
        if isinstance(value, Record) and value.kind == "instance" and len(value.arguments) == 1:
            return string_of(value.arguments[0])
        return None


def represented(machine: Machine, site: Site) -> Value:
    spelled = text(site[0], repr)
    return (
        unknown_from(site.span, site[0], fact=STRING)
        if spelled is None
        else from_plain(spelled, site.span, site[0])
    )


def _is(machine: Machine, site: Site) -> Value:
    left, right = site.arguments if isinstance(site[1], Scalar) else site.arguments[::-1]
    if isinstance(right, Scalar) and not isinstance(right, EnumMember) and right.value in NULLISH | BOOLEAN:
        if isinstance(left, Scalar):
            return answer(site.span, left.value is right.value, left, right, general=right.value is None)
        if not is_marked(right):
            machine.notice("value", left, right.value, site.span)
            return machine.test(left, NULLISH if right.value is None else one_of(right.value), site.span)
    if any(map(_is_sentinel, site.arguments)):
        return answer(site.span, left is right, left, right, general=True)
    return comparisons.equal(machine, left, right, site.span)


def _is_sentinel(value: Value) -> bool:
    """Whether it was made by `object()`, and so is equal to nothing else."""
    return isinstance(value, Unknown) and value.callee is not None and class_name(value.callee) == "object"


def _in(machine: Machine, site: Site) -> Value | None:
    item, owner, span = site[0], site[1], site.span
    is_hashed = isinstance(owner, Record) or getattr(owner, "kind", "") == "set"
    if is_hashed and getattr(item, "kind", "") in ("list", "object"):
        machine.fail("TypeError", span, item)
    if isinstance(owner, Sequence) or (isinstance(owner, Class) and owner.cases):
        return comparisons.contains(machine, containers.elements(machine, owner, span), item, span)
    if isinstance(owner, Scalar):
        return pure(operator.contains, "pattern", BOOLEAN)(machine, Site(span, (owner, item)))
    return records.has(machine, owner, item, span)


def _order(symbol: str, machine: Machine, site: Site) -> Value | None:
    left, right, span = site[0], site[1], site.span
    if is_set(left) or is_set(right):
        small, large = (left, right) if symbol[0] == "<" else (right, left)
        return is_subset(machine, small, large, span) if symbol in ("<=", ">=") else None
    if isinstance(left, Unknown | Text) or isinstance(right, Unknown | Text):
        return comparisons.order_of_unknown(machine, symbol, left, right, span)
    if isinstance(left, Scalar) != isinstance(right, Scalar):
        machine.fail("TypeError", span, left, right)
    return pure(comparisons.ORDERS[symbol], "limit", BOOLEAN)(machine, site)


def is_set(value: Value) -> bool:
    return isinstance(value, Sequence) and value.kind == "set"


def is_subset(machine: Machine, small: Value, large: Value, span: Span) -> Value:
    inner, outer = containers.elements(machine, small, span), containers.elements(machine, large, span)
    return loops.any_holds(
        machine, inner, span, lambda item, _: comparisons.contains(machine, outer, item, span), wanted=False
    )


def sifted(machine: Machine, site: Site, *, shared: bool) -> Value:
    """The intersection of two sets, or their difference."""
    span = site.span
    other = containers.elements(machine, site[1], span)

    def stays(item: Value, _: Value) -> Value:
        return machine.test(
            comparisons.contains(machine, other, item, span), machine.dialect.truthy, span, negated=not shared
        )

    return containers.collected(
        machine,
        span,
        [loops.filtered(machine, containers.elements(machine, site[0], span), span, stays)],
        "set",
    )


def united(machine: Machine, site: Site, kind: Any = "set") -> Value:
    return containers.collected(
        machine,
        site.span,
        [containers.elements(machine, argument, site.span) for argument in site.arguments],
        kind,
    )


def _add(machine: Machine, site: Site) -> Value | None:
    if isinstance(left := site[0], Sequence) and not isinstance(site[1], Scalar):
        return united(machine, site, left.kind)
    is_text = [isinstance(argument, Text) or string_of(argument) is not None for argument in site.arguments]
    if any(is_text) and all(
        known or isinstance(operand, Unknown) for known, operand in zip(is_text, site.arguments, strict=True)
    ):
        return template(machine, site.span, list(site.arguments))
    return pure(operator.add, "limit")(machine, site)


def add_in_place(machine: Machine, site: Site) -> Value | None:
    if isinstance(owner := site[0], Sequence) and owner.kind != "tuple":
        return containers.extend(machine, owner, containers.elements(machine, site[1], site.span))
    return _add(machine, site)


def _either(machine: Machine, site: Site) -> Value | None:
    span = site.span
    if any(map(is_set, site.arguments)):
        return united(machine, site)
    if isinstance(site[0], Record):
        result = Record(span, {})
        for argument in site.arguments:
            records.spread_into(machine, result, argument, span)
        return result
    if all(class_name(argument) or isinstance(argument, Class | Sequence) for argument in site.arguments):
        return Sequence(span, site.arguments, "tuple")
    return pure(operator.or_)(machine, site)


def _either_in_place(machine: Machine, site: Site) -> Value | None:
    if isinstance(owner := site[0], Record):
        return records.spread_into(machine, owner, site[1], site.span)
    return add_in_place(machine, site) if is_set(owner) else _either(machine, site)


def _swallows(machine: Machine, site: Site) -> Value:
    """Whether a context manager ends an error. One of the repository's own may do anything."""
    manager = site[0]
    maker = manager.callee if isinstance(manager, Unknown) else None
    if isinstance(maker, Class) or (isinstance(maker, Unknown) and Closure in map(type, maker.arguments)):
        reason = f"what {excerpt(site.span)} does at the end of its block cannot be followed"
        return Unknown(site.span, reason, origin="probe", fact=BOOLEAN)
    return Scalar(site.span, False)


def _unpacked(machine: Machine, site: Site) -> Value:
    """Takes a value, how many names it is unpacked into, and whether a starred one takes the rest."""
    span = site.span
    items = containers.elements(machine, site[0], span)
    if items.gap and items.gap.origin == "code":
        return items
    fits = operate(
        machine,
        ">=" if plain(site[2]) else "==",
        Site(span, (containers.length(machine, items, span), site[1])),
    )
    return machine.branch(fits, span, lambda: items, lambda: machine.fail("ValueError", span))


def _remainder(machine: Machine, site: Site) -> Value | None:
    pattern, given = string_of(site[0]), site[1]
    if pattern is None or (site[0].mark and "%" not in pattern):
        return pure(operator.mod, "limit")(machine, site)
    if isinstance(given, Record) or site[0].mark:
        return unknown_from(site.span, *site.arguments, fact=STRING)
    values = iter(given.items if isinstance(given, Sequence) and given.kind == "tuple" else (given,))
    parts: list[Value] = []
    for index, piece in enumerate(re.split(r"(%[-+#0-9. ]*[a-zA-Z%])", pattern)):
        if index % 2 == 0 or piece == "%%":
            parts.append(Scalar(site.span, piece[index % 2 :]))
        elif piece == "%r":
            parts.append(represented(machine, Site(site.span, (next(values, given),))))
        else:
            value = next(values, given)
            parts.append(value if piece in ("%s", "%d") else unknown_from(site.span, value))
    return template(machine, site.span, parts)


def _times(left: Any, right: Any) -> Any:
    for repeated, count in ((left, right), (right, left)):
        if (
            isinstance(repeated, str | list | tuple)
            and isinstance(count, int)
            and count * len(repeated) > _MAX_RESULT_SIZE
        ):
            raise NotPlain
    if (
        isinstance(left, int)
        and isinstance(right, int)
        and left.bit_length() + right.bit_length() > _MAX_RESULT_SIZE
    ):
        raise NotPlain
    return left * right


def _growing(compute: Callable[[Any, Any], Any]) -> Builtin:
    def bounded(left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int) and left.bit_length() * right > _MAX_RESULT_SIZE:
            raise NotPlain
        return compute(left, right)

    return pure(bounded, "limit", NUMBER)


def _on_sets(otherwise: Callable[[Any, Any], Any], *, shared: bool) -> Builtin:
    def builtin(machine: Machine, site: Site) -> Value | None:
        if isinstance(site[0], Sequence) and any(map(is_set, site.arguments)):
            return sifted(machine, site, shared=shared)
        return pure(otherwise, "limit")(machine, site)

    return builtin


OPERATORS: dict[str, Builtin] = {
    **{symbol: partial(_order, symbol) for symbol in comparisons.ORDERS},
    "is": _is,
    "in": _in,
    "is mapping": lambda machine, site: machine.test(site[0], OBJECT, site.span, general=True),
    "is sequence": lambda machine, site: containers.is_array(machine, site[0], site.span),
    "+": _add,
    "+=": add_in_place,
    "|": _either,
    "|=": _either_in_place,
    "unpack": _unpacked,
    "swallows": _swallows,
    "-": _on_sets(operator.sub, shared=False),
    "&": _on_sets(operator.and_, shared=True),
    "%": _remainder,
    "*": pure(_times, "limit"),
    "**": _growing(operator.pow),
    "<<": _growing(operator.lshift),
    "/": pure(operator.truediv, "limit", NUMBER),
    "//": pure(operator.floordiv, "limit", NUMBER),
    "unary -": pure(operator.neg, gives=NUMBER),
    "unary +": pure(operator.pos, gives=NUMBER),
}
