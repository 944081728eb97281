"""Reads, changes and goes through lists whose items may be partly unknown, and turns values into lists."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import ABSENT, ARRAY, JSON, NUMBER, kinds
from contractlint.evaluate.paths import Option, alternatives, is_message
from contractlint.evaluate.running.journal import WHOLE, Contents
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.running.merging import choice
from contractlint.evaluate.running.records import keys, listing, pair, store
from contractlint.evaluate.taint import (
    computed,
    least_known,
    part_of,
    unknown_from,
)
from contractlint.evaluate.values import (
    Class,
    Mark,
    Native,
    Record,
    Scalar,
    Sequence,
    Unknown,
    Value,
)
from contractlint.ir.form import SequenceKind

ITEMS_COPIED_PER_STEP = 64


def elements(machine: Machine, value: Value, span: Span) -> Sequence:
    """The items that a loop over a value goes through."""
    machine.notice("look", value, None, span)
    if isinstance(value, Native):
        value = value.spread() or value
    match value:
        case Sequence():
            return value
        case Scalar(value=str(text)):
            return computed(
                Sequence(span, tuple(computed(Scalar(span, letter), value) for letter in text)), value
            )
        case Class(cases=Record() as cases):
            return listing(machine, cases, span, lambda _, case: case)
        case Record(kind="map"):
            return listing(machine, value, span, partial(pair, span))
        case Record(kind="object" | "enum") if machine.dialect.is_python:
            return keys(machine, value, span)
        case Scalar() | Record(kind="object"):
            machine.fail("TypeError", span, value)
        case Unknown():
            return Sequence(span, (), gap=part_of(value, ("items",), span))
    return Sequence(span, (), gap=unknown_from(span, value))


def length(machine: Machine, value: Sequence | Unknown, span: Span) -> Value:
    if isinstance(value, Sequence) and (value.size is not None or not value.gap):
        size = Scalar(span, len(value.items) if value.size is None else value.size)
        return computed(size, value, facet="limit")
    if (
        isinstance(value, Sequence)
        and not value.items
        and value.gap
        and value.gap.origin == "input"
        and value.extras
    ):
        # A test of the length must agree with a later test of the list itself.
        some = partial(unknown_length, machine, value, 1, span)
        return machine.branch(
            value.listed or value, span, some, partial(Scalar, span, 0), kinds("array", "object")
        )
    return unknown_length(machine, value, 0 if isinstance(value, Unknown) else len(value.items), span)


def unknown_length(machine: Machine, value: Sequence | Unknown, least: int, span: Span) -> Unknown:
    whole = value if isinstance(value, Unknown) else value.gap
    assert whole is not None
    found = part_of(whole, ("length", least), span)
    found.least, found.fact = least, kinds("number") if least else NUMBER
    if isinstance(value, Unknown):
        found.fact = NUMBER if machine.dialect.is_python else NUMBER | ABSENT
        found.mark = value.mark and Mark("length")
    elif value.mark and value.mark.problem:
        found = Unknown(found.span, found.reason, origin=found.origin, fact=found.fact, least=least)
        found.mark = value.mark if least else None
    found.is_count = True
    if isinstance(value, Sequence) and machine.counts_exactly and whole.most is not None:
        found.most = len(value.items) + whole.most
    return found


def item_at(machine: Machine, owner: Sequence, key: Value, span: Span) -> Value | None:
    """The item at an index, or None if that is out of range."""
    if owner.is_shuffled and owner.items[1:]:
        return _some_item(owner, key, span)
    if not isinstance(key, Scalar) or not isinstance(key.value, int):
        return _item_at_unknown_index(machine, owner, key, span)
    if owner.gap:
        return _item_of_open_list(machine, owner, owner.gap, key.value, span)
    return owner.items[key.value] if -len(owner.items) <= key.value < len(owner.items) else None


def _some_item(owner: Sequence, key: Value, span: Span) -> Unknown:
    return unknown_from(span, key, owner, reason=f"which item {excerpt(span)} is cannot be told")


def _item_at_unknown_index(machine: Machine, owner: Sequence, key: Value, span: Span) -> Value:
    is_past_known_items = isinstance(key, Unknown) and key.origin == "input" and key.least
    if is_past_known_items and owner.gap:
        return some_extra(machine, owner, span)
    picked = _some_item(owner, key, span)
    if owner.mark and owner.mark.role == "holder" and getattr(key, "fact", None) != JSON:
        machine.untracked_items.append(picked)
    return picked


def _item_of_open_list(
    machine: Machine, owner: Sequence, gap: Unknown, index: int, span: Span
) -> Value | None:
    if owner.size is not None and not -owner.size <= index < owner.size:
        return None
    if 0 <= index < len(owner.items) or (index < 0 and owner.mark and owner.items):
        return owner.items[max(index, 0)]
    if index in (0, -1) and are_problems(owner):
        some_problem = partial(some_extra, machine, owner, span)
        return machine.branch(owner, span, some_problem, partial(machine.nothing, span), kinds("array"))
    return unknown_from(span, gap, *owner.extras) if owner.extras else part_of(gap, index, span)


def are_messages(owner: Sequence) -> bool:
    """Whether a list may be empty, and can hold nothing but messages."""
    return not owner.items and bool(owner.gap and owner.extras) and all(map(is_message, owner.extras))


def are_problems(owner: Sequence) -> bool:
    """Whether a list may be empty, and can hold nothing but messages or objects that the code has made."""
    made = (
        isinstance(alternative, Record) or is_message(alternative)
        for unknown in owner.extras
        for alternative in alternatives(unknown)
    )
    return not owner.items and bool(owner.gap and owner.extras) and all(made)


def some_extra(machine: Machine, owner: Sequence, span: Span) -> Value:
    """Stands for any one of the items in the gap of a list."""
    assert owner.gap
    if not owner.extras:
        return part_of(owner.gap, None, span)
    extras = (part_of(owner.gap, None, span) if extra is owner.gap else extra for extra in owner.extras)
    path = machine.path
    flat = [option for extra in extras for option in machine.options(extra)]
    return choice(span, flat or [Option(owner.gap, path)])


def append(machine: Machine, owner: Sequence, *items: Value) -> None:
    if owner.kind == "set":
        present = {(type(item.value), item.value) for item in owner.items if isinstance(item, Scalar)}
        fresh = {
            (type(item.value), item.value) if isinstance(item, Scalar) else item: item
            for item in reversed(items)
        }
        items = tuple(item for key, item in reversed(fresh.items()) if key not in present)
    mark, cause = owner.mark, machine.path.cause
    if items and not owner.items and machine.path.direct and cause and (not mark or mark.problem):
        mark = Mark(cause.role, cause.span, cause.facet, cause.general, items[0])
    machine.steps += len(owner.items) // ITEMS_COPIED_PER_STEP
    machine.write(owner, WHOLE, Contents((*owner.items, *items), owner.gap, owner.extras, mark))


def extend(machine: Machine, owner: Sequence, more: Sequence) -> Sequence:
    mark = more.mark if more.mark and not (owner.items and owner.mark) else owner.mark
    if mark and mark.role == "probe":
        mark = Mark("derived")
    size = more.size if not owner.items and not owner.gap else None
    owner.is_shuffled |= more.is_shuffled
    append(machine, owner, *more.items)
    gap = least_known(owner.gap, more.gap)
    if gap and owner.gap and more.gap:
        gap = _both_gaps(gap, owner.gap, more.gap)
    extras = (*owner.extras, *more.extras)
    if extras:
        extras += tuple(side.gap for side in (owner, more) if side.gap and not side.extras)
    machine.write(owner, WHOLE, Contents(owner.items, gap, extras, mark, size))
    return owner


def _both_gaps(gap: Unknown, ours: Unknown, theirs: Unknown) -> Unknown:
    """Makes `gap` stand for two gaps together, which are empty only where both are."""
    gap.most = None
    sure = ours.surely_empty_in & theirs.surely_empty_in
    if sure is gap.surely_empty_in:
        return gap
    return replace(gap, empty_in=ours.empty_in & theirs.empty_in, surely_empty_in=sure)


def collected(
    machine: Machine, span: Span, parts: Iterable[Sequence], kind: SequenceKind = "list"
) -> Sequence:
    result = Sequence(span, (), kind)
    for part in parts:
        extend(machine, result, part)
    return result


def remove(machine: Machine, owner: Sequence, index: int) -> Value:
    items = list(owner.items)
    removed = items.pop(index)
    machine.write(owner, WHOLE, Contents(tuple(items), owner.gap, owner.extras, owner.mark))
    return removed


def lose_track(machine: Machine, owner: Sequence | Record, why: Unknown) -> None:
    """Makes the contents of a container unknown, after a change that could not be followed."""
    if isinstance(owner, Record):
        machine.write(owner, WHOLE, why)
    else:
        machine.write(owner, WHOLE, Contents((), why, (*owner.items, *owner.extras, why), owner.mark))


def from_pairs(machine: Machine, target: Record, source: Sequence, span: Span) -> Value:
    def set_to(value: Value, key: Value) -> Value:
        store(machine, target, key, value)
        return target

    def add(item: Value) -> Value:
        if isinstance(item, Sequence) and len(item.items) == 2:
            machine.per_option(item.items[0], partial(set_to, item.items[1]))
        else:
            lose_track(machine, target, unknown_from(span, item))
        return target

    for item in source.items:
        machine.per_option(item, add)
    extras = [alternative for extra in source.extras for alternative in alternatives(extra)]
    if source.gap and machine.is_probing and extras and all(map(_has_known_key, extras)):
        for extra in extras:
            is_there = Unknown(span, source.gap.reason, origin=source.gap.origin)
            machine.branch(
                source,
                span,
                partial(machine.branch, is_there, span, partial(add, extra), lambda: target),
                lambda: target,
                kinds("array"),
            )
    elif source.gap:
        lose_track(machine, target, unknown_from(span, source.gap, *source.extras))
    return computed(target, source)


def _has_known_key(item: Value) -> bool:
    return isinstance(item, Sequence) and len(item.items) == 2 and isinstance(item.items[0], Scalar)


def is_array(machine: Machine, value: Value, span: Span) -> Value:
    if isinstance(value, Sequence) and value.kind == "set":
        return Scalar(span, False)
    return machine.test(value, ARRAY, span, general=True)
