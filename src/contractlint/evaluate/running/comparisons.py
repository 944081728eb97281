"""Equality, order, membership and regular expressions."""

import math
import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import ARRAY, BOOLEAN, NULLISH, NUMBER, OBJECT, STRING, Fact, one_of
from contractlint.evaluate.running.machine import Machine, Thunk
from contractlint.evaluate.taint import answer, is_marked, unknown_from
from contractlint.evaluate.values import (
    Class,
    External,
    Pattern,
    Record,
    Scalar,
    Sequence,
    Text,
    Unknown,
    Value,
)

ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
PATTERN_SECONDS = 0.25


def undecided(span: Span, *operands: Value) -> Unknown:
    return unknown_from(span, *operands, fact=BOOLEAN)


def among(values: Iterable[Value]) -> Fact:
    return one_of(*(value.value for value in values if isinstance(value, Scalar)))


def equal(machine: Machine, left: Value, right: Value, span: Span) -> Value:
    return machine.per_combination((left, right), lambda both: _equal(machine, both[0], both[1], span))


def _equal(machine: Machine, left: Value, right: Value, span: Span) -> Value:
    if isinstance(left, Scalar):
        if isinstance(right, Scalar):
            return _equal_scalars(machine, left, right, span)
        left, right = right, left
    if isinstance(right, Scalar):
        return _equals_scalar(machine, left, right, span)
    if left is right:
        return answer(span, True, left)
    if isinstance(left, External | Class) and isinstance(right, External | Class):
        is_same = getattr(left, "name", left) == getattr(right, "name", right)
        return answer(span, is_same, left, right, general=True)
    if _is_below(left, right) or _is_below(right, left):
        return answer(span, False, left, right)
    if isinstance(left, Unknown | Text) or isinstance(right, Unknown | Text):
        return undecided(span, left, right)
    return (
        _equal_contents(machine, left, right, span)
        if machine.dialect.is_python
        else answer(span, False, left, right)
    )


def _equal_scalars(machine: Machine, left: Scalar, right: Scalar, span: Span) -> Value:
    same = machine.dialect.same(left.value, right.value)
    machine.note_comparison(span, 0 if same else math.inf, left, right)
    is_size = same and left.value == ""
    general = left.value in NULLISH or right.value in NULLISH
    return answer(span, same, left, right, facet="limit" if is_size else None, general=general)


def _equal_contents(machine: Machine, left: Value, right: Value, span: Span) -> Value:
    """Python compares lists and dicts by what they hold."""
    if isinstance(left, Sequence) and isinstance(right, Sequence):
        return _equal_items(machine, left, right, span)
    if not (isinstance(left, Record) and isinstance(right, Record)):
        return answer(span, False, left, right)
    if any(not side.entries and not side.gap for side in (left, right)):
        return machine.test(
            left if left.entries or left.gap else right, machine.dialect.truthy, span, negated=True
        )
    return undecided(span, left, right)


def _is_below(left: Value, right: Value) -> bool:
    return isinstance(left, Unknown) and left.below is right


def _equal_items(machine: Machine, left: Sequence, right: Sequence, span: Span) -> Value:
    if left.kind != right.kind:
        return answer(span, False, left, right)
    if any(not side.items and not side.gap for side in (left, right)):
        return machine.test(
            left if left.items or left.gap else right, machine.dialect.truthy, span, negated=True
        )
    if left.gap or right.gap:
        return undecided(span, *(side.gap or side for side in (left, right)))
    if len(left.items) != len(right.items):
        return answer(span, False, left, right)
    if left.kind == "set":
        return _first(
            machine,
            span,
            (partial(contains, machine, right, item, span) for item in left.items),
            wanted=False,
        )
    pairs = zip(left.items, right.items, strict=True)
    return _first(
        machine, span, (partial(equal, machine, ours, theirs, span) for ours, theirs in pairs), wanted=False
    )


def _equals_scalar(machine: Machine, value: Value, scalar: Scalar, span: Span) -> Value:
    literal = scalar.value
    if isinstance(value, Text):
        is_possible = isinstance(literal, str) and literal
        return undecided(span, value, scalar) if is_possible else answer(span, False, value, scalar)
    if not isinstance(value, Unknown):
        return answer(span, False, value, scalar, general=True)
    if is_marked(scalar) and value.origin != "input":
        return undecided(span, value, scalar)
    if value.type_of and isinstance(literal, str):
        types = machine.dialect.type_names
        return (
            machine.test(value.type_of, types[literal], span) if literal in types else undecided(span, value)
        )
    machine.notice("value", value, literal, span)
    if literal in NUMBER and _is_out_of_range(literal, value):
        return answer(span, False, value)
    return machine.test(value, _spelled(machine, literal), span)


def _is_out_of_range(number: float, count: Unknown) -> bool:
    return (count.most is not None and number > count.most) or (bool(count.least) and number < count.least)


def _spelled(machine: Machine, *literals: object) -> Fact:
    """The fact that a value is one of these literals. In Python a key that is not there reads as None."""
    fact = one_of(*literals)
    return fact | NULLISH if machine.dialect.is_python and None in literals else fact


def order_of_unknown(machine: Machine, symbol: str, left: Value, right: Value, span: Span) -> Value:
    """The result of `<`, `<=`, `>` or `>=` where an operand is not known."""
    if _is_below(left, right) or _is_below(right, left):
        return answer(span, symbol.startswith("<") == _is_below(left, right), left, right)
    if isinstance(right, Unknown) and not isinstance(left, Unknown):
        symbol, left, right = _MIRRORED[symbol], right, left
    if isinstance(left, Unknown) and isinstance(right, Scalar) and right.value in NUMBER:
        return _against_bound(machine, symbol, left, right, span)
    return undecided(span, left, right)


def _against_bound(machine: Machine, symbol: str, number: Unknown, bound: Scalar, span: Span) -> Value:
    machine.notice("bound", number, bound.value, span)
    holds = ORDERS[symbol]
    most = math.inf if number.most is None else number.most
    if number.least and holds(number.least, bound.value) == holds(most, bound.value):
        return answer(span, holds(number.least, bound.value), number, bound, facet="limit")
    is_length = number.fact is not None and not number.fact & STRING
    if is_length and not is_marked(bound) and number.origin == "input" and (symbol, bound.value) == (">", 0):
        return machine.test(number, ~one_of(0) & NUMBER, span)
    return undecided(span, number, bound)


def contains(machine: Machine, owner: Sequence, item: Value, span: Span) -> Value:
    return machine.per_option(item, lambda option: _contains(machine, owner, option, span))


def _contains(machine: Machine, owner: Sequence, item: Value, span: Span) -> Value:
    if found := _among_scalars(machine, owner, item, span):
        return found
    tests: list[Thunk] = [partial(equal, machine, item, member, span) for member in owner.items]
    gap = owner.gap
    if gap and owner.extras and all(_differs(machine, item, extra) for extra in owner.extras):
        tests.append(partial(answer, span, False, item, owner))
    elif gap:
        tests.append(lambda: undecided(span, gap, item, *filter(is_marked, owner.extras)))
    return _first(machine, span, tests, wanted=True)


def _among_scalars(machine: Machine, owner: Sequence, item: Value, span: Span) -> Value | None:
    """Tests membership in a list of known scalars at once. None means that each item needs its own test."""
    literals = [member.value for member in owner.items if isinstance(member, Scalar)]
    if len(literals) != len(owner.items) or owner.gap:
        return None
    if isinstance(item, Scalar):
        is_among = any(machine.dialect.same(item.value, literal) for literal in literals)
        machine.note_comparison(span, 0 if is_among else math.inf, item)
        return answer(span, is_among, item, *owner.items, owner)
    if not isinstance(item, Unknown) or item.type_of or any(map(is_marked, owner.items)):
        return None
    for literal in literals:
        machine.notice("value", item, literal, span)
    return machine.test(item, _spelled(machine, *literals), span) if literals else Scalar(span, False)


def _differs(machine: Machine, item: Value, other: Value) -> bool:
    return (
        isinstance(item, Scalar)
        and isinstance(other, Unknown)
        and item.value not in machine.path.about(other)
    )


def _first(machine: Machine, span: Span, tests: Iterable[Callable[[], Value]], *, wanted: bool) -> Value:
    """Runs tests in turn until one has the wanted truth, as `any` and `all` do."""
    before, passed = machine.path.cause, Scalar(span, not wanted)

    def run() -> Value:
        arms = (partial(machine.leave, "decided", Scalar(span, wanted)), lambda: passed)
        for test in tests:
            machine.step(span)
            machine.branch(test(), span, arms[not wanted], arms[wanted])
        return passed

    return machine.explained(machine.catching("decided", span, run), before)


def search_pattern(machine: Machine, pattern: Pattern, subject: Value, span: Span, anchor: str = "") -> Any:
    """The match, None for none, or an `Unknown`. `anchor` is `start` or `both`."""
    source = {"": "{}", "start": "^(?:{})", "both": r"^(?:{})\Z"}[anchor].format(pattern.source)
    hinted = source[:-2] + "$" if anchor == "both" else source
    machine.notice("pattern", subject, Pattern(span, hinted, pattern.flags).inline, span)
    if not isinstance(subject, Scalar) or not isinstance(subject.value, str):
        return unknown_from(span, subject, fact=NULLISH | OBJECT | ARRAY)
    import regex

    try:
        source = machine.dialect.translate_pattern(source, pattern.flags)
        return regex.search(
            Pattern(span, source, pattern.flags).inline, subject.value, timeout=PATTERN_SECONDS
        )
    except (regex.error, TimeoutError, RecursionError, OverflowError):
        return unknown_from(span, subject, reason=f"the pattern in {excerpt(span)} cannot be run")
