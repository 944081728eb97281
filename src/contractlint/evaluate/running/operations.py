"""The operators that mean the same in every language, and the way to those that do not."""

import math

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import NULLISH, NUMBER, STRING, kinds
from contractlint.evaluate.paths import Choice
from contractlint.evaluate.running import comparisons, containers, loops, records
from contractlint.evaluate.running.calling import class_member, settled
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.running.plain_data import MAX_TEXT, plain
from contractlint.evaluate.taint import computed, unknown_from
from contractlint.evaluate.values import (
    Record,
    Scalar,
    Sequence,
    Site,
    Text,
    Unknown,
    Value,
    string_of,
)

MAX_COUNT = 5000
"""The longest range of numbers that is spelled out."""
_MAX_DISTANCE = 1e300
"""The difference of two numbers below this still fits in a float."""


def operate(machine: Machine, operator: str, site: Site) -> Value:
    span = site.span
    if operator == "not":
        return machine.test(site[0], machine.dialect.truthy, span, negated=True)
    if operator == "nullish":
        return machine.test(site[0], NULLISH, span, general=True)
    if operator == "append" and isinstance(owner := settled(site[0]), Sequence):
        containers.append(machine, owner, site[1])
        return owner
    builtin = machine.dialect.operators.get(operator) or _SHARED.get(operator)

    def run(operands: tuple[Value, ...]) -> Value:
        if operator == "is":
            machine.note_comparison(span, math.inf, *operands)
        elif operator in comparisons.ORDERS:
            numbers = [
                operand.value
                for operand in operands
                if isinstance(operand, Scalar) and operand.value in NUMBER
            ]
            if len(numbers) == 2 and max(map(abs, numbers)) < _MAX_DISTANCE:
                machine.note_comparison(span, 1 + abs(numbers[0] - numbers[1]), *operands)
        result = (builtin and builtin(machine, Site(span, operands))) or unknown_from(span, *operands)
        if isinstance(result, Unknown):
            _follow_counts(machine, operator, operands, result)
        return result

    return machine.per_combination(site.arguments, run)


def _follow_counts(machine: Machine, operator: str, operands: tuple[Value, ...], result: Unknown) -> None:
    """A sum of counts is at least what its parts are. How two of them compare is not known."""
    least = [_least(operand) for operand in operands]
    if operator in ("+", "+=") and None not in least:
        result.is_count, result.least = True, sum(filter(None, least))
        result.fact = kinds("number") if result.least else NUMBER
        result.counts_probe = any(getattr(operand, "counts_probe", False) for operand in operands)
    elif all(isinstance(operand, Unknown) for operand in operands) and any(
        getattr(operand, "counts_probe", False) for operand in operands
    ):
        machine.count_doubt = Unknown(
            result.span, f"how the counts in {excerpt(result.span)} compare is not known"
        )


def _least(value: Value) -> int | None:
    if isinstance(value, Unknown):
        return value.least if value.is_count else None
    return (
        value.value if isinstance(value, Scalar) and type(value.value) is int and value.value >= 0 else None
    )


def template(machine: Machine, span: Span, parts: list[Value]) -> Value:
    """Joins parts into a string. A choice is followed only if it is the only one, as several multiply."""
    choices = [index for index, part in enumerate(parts) if isinstance(part, Choice)]
    if len(choices) == 1:
        at = choices[0]
        return machine.per_option(
            parts[at], lambda option: template(machine, span, [*parts[:at], option, *parts[at + 1 :]])
        )
    parts = [settled(part) for part in parts]
    texts = [machine.dialect.text(part) for part in parts]
    shown = (
        getattr(part, "text", "…") if text is None else text for part, text in zip(parts, texts, strict=True)
    )
    whole = "".join(shown)
    if len(whole) > MAX_TEXT:
        return unknown_from(span, *parts, fact=STRING)
    if None not in texts:
        return computed(Scalar(span, whole), *parts)
    unknown = unknown_from(span, *parts, fact=STRING)
    return (
        Text(span, whole, unknown) if any(texts) or any(isinstance(part, Text) for part in parts) else unknown
    )


def join(machine: Machine, items: Sequence, separator: Value, site: Site) -> Value:
    if items.gap and containers.are_messages(items):
        some = Text(site.span, "…", unknown_from(site.span, items.gap, *items.extras, fact=STRING))
        return machine.branch(items, site.span, lambda: some, lambda: Scalar(site.span, ""), kinds("array"))
    parts = [part for item in items.items for part in (separator, item)][1:]
    if items.gap:
        parts.append(unknown_from(site.span, items.gap, *map(settled, items.extras)))
    joined = template(machine, site.span, parts)
    return computed(joined, items) if isinstance(joined, Scalar) and not joined.mark else joined


def change_unknown(machine: Machine, site: Site) -> Value:
    why = unknown_from(site.span, *site.arguments)
    if isinstance(owner := site[0], Sequence | Record):
        containers.lose_track(machine, owner, why)
    return why


def take_out(machine: Machine, site: Site, *, first: bool = False) -> Value:
    """`pop` and `shift`. The order of a list with a gap is not known, so any item will do."""
    owner = site[0]
    if not isinstance(owner, Sequence) or owner.is_shuffled or not _are_scalars(site.arguments[1:]):
        return change_unknown(machine, site)
    if not owner.items:
        return _take_from_gap(machine, owner, site.span)
    if site.arguments[1:] and plain(site[1]) not in (0, -1):
        return change_unknown(machine, site)
    return containers.remove(machine, owner, 0 if first or plain(site[1]) == 0 else -1)


def _take_from_gap(machine: Machine, owner: Sequence, span: Span) -> Value:
    if containers.are_problems(owner) and not machine.dialect.is_python:
        return containers.item_at(machine, owner, Scalar(span, 0), span) or machine.nothing(span)
    if owner.gap:
        return containers.some_extra(machine, owner, span)
    return machine.fail("IndexError", span, owner) if machine.dialect.is_python else machine.nothing(span)


def _are_scalars(values: tuple[Value, ...]) -> bool:
    return all(isinstance(value, Scalar) for value in values)


def discard(machine: Machine, site: Site) -> Value:
    owner, item = site[0], site[1]
    if isinstance(owner, Sequence):
        for index, member in enumerate(owner.items):
            if member is item or (
                isinstance(member, Scalar) and member.value == getattr(item, "value", item)
            ):
                containers.remove(machine, owner, index)
                return Scalar(site.span, True)
        if not owner.gap and not any(
            isinstance(member, Unknown | Choice | Text) for member in (item, *owner.items)
        ):
            return Scalar(site.span, False)
    return change_unknown(machine, site)


def _omit(machine: Machine, site: Site) -> Value | None:
    rest = Record(site.span, {})
    records.spread_into(machine, rest, site[0], site.span)
    for key in site.arguments[1:]:
        records.store(machine, rest, key, None)
    return rest


def _delete(machine: Machine, site: Site) -> Value | None:
    owner = site[0]
    if isinstance(owner, Record):
        records.store(machine, owner, site[1], None)
    elif isinstance(owner, Sequence):
        containers.lose_track(machine, owner, unknown_from(site.span, owner))
    elif getattr(owner, "origin", "code") == "code":
        machine.note_effect(site.span, site[1])
    return Scalar(site.span, True)


def cut(machine: Machine, site: Site) -> Value | None:
    """A slice of a list or a string."""
    owner, span = site[0], site.span
    if (part := _slice_of(site)) is None:
        return None
    if isinstance(owner, Scalar) and isinstance(owner.value, str):
        return computed(Scalar(span, owner.value[part]), *site.arguments, facet="pattern")
    if not isinstance(owner, Sequence) or (owner.is_shuffled and owner.items[1:]):
        return None
    if not owner.gap:
        return computed(Sequence(span, owner.items[part], owner.kind), *site.arguments)
    return containers.collected(machine, span, [owner]) if _stands_for_slice(owner, part) else None


def _slice_of(site: Site) -> slice | None:
    """The start, stop and step that follow the receiver, if they are known and valid."""
    if not _are_scalars(site.arguments[1:]):
        return None
    start, stop, step = (None if (bound := plain(site[index])) in NULLISH else bound for index in (1, 2, 3))
    is_valid = step != 0 and all(bound is None or isinstance(bound, int) for bound in (start, stop, step))
    return slice(start, stop, step) if is_valid else None


def _stands_for_slice(owner: Sequence, part: slice) -> bool:
    """Whether a copy of a list with a gap says all that is known about this slice of it."""
    keeps_first = containers.are_problems(owner) and not part.start and (part.stop or 0) > 0
    keeps_all = not (part.start or part.stop or part.step)
    return owner.size is None and bool(owner.mark or keeps_first or keeps_all)


def _countdown(machine: Machine, site: Site) -> Value | None:
    """The indexes below a length, last first."""
    count, span = site[0], site.span
    if isinstance(count, Unknown) and count.origin == "input":
        found = loops.indexes(count, span)
        found.items = found.items[::-1]
        return found
    if isinstance(count, Scalar) and count.value in NULLISH:
        return Sequence(span, ())
    if isinstance(count, Scalar) and isinstance(count.value, int) and count.value <= MAX_COUNT:
        return Sequence(span, tuple(Scalar(span, index) for index in reversed(range(count.value))))
    return None


def _inherited(machine: Machine, site: Site) -> Value:
    """Reads a member through `super`. It takes the object, the name, and the bases of the class."""
    receiver, name, span = site[0], string_of(site[1]) or "", site.span
    for base in containers.elements(machine, site[2], span).items:
        if found := class_member(machine, base, name, receiver, span):
            return found
    return Unknown(span, f"{excerpt(span)} is not defined in this repository")


_SHARED: dict[str, Builtin] = {
    "super": _inherited,
    "==": lambda machine, site: comparisons.equal(machine, site[0], site[1], site.span),
    "countdown": _countdown,
    "omit": _omit,
    "delete": _delete,
    "slice": cut,
    "elements": lambda machine, site: containers.elements(machine, site[0], site.span),
}
