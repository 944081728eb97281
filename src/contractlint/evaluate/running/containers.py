"""Reading, changing and going through lists and records whose contents may be partly unknown."""

from collections.abc import Callable, Container, Hashable, Iterable
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import ABSENT, ARRAY, JSON, NUMBER, STRING, kinds
from contractlint.evaluate.paths import Option, alternatives, is_message, is_missing, is_surely_there
from contractlint.evaluate.running import comparisons
from contractlint.evaluate.running.journal import WHOLE, Contents
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.running.merging import choice, with_exclusive_options
from contractlint.evaluate.running.narrowing import optional_keys
from contractlint.evaluate.taint import (
    answer,
    computed,
    holds_probe,
    is_marked,
    least_known,
    marked,
    part_of,
    unknown_from,
)
from contractlint.evaluate.values import (
    MISSING,
    Class,
    Exotic,
    Mark,
    Native,
    Record,
    RecordEntry,
    Scalar,
    Sequence,
    Text,
    Unknown,
    Value,
)
from contractlint.ir.form import SequenceKind

MAX_KEYS_TRIED = 200
"""An unknown key is compared with each key of a record, up to this many."""
ITEMS_COPIED_PER_STEP = 64


def key_of(machine: Machine, owner: Record, key: Value) -> Hashable:
    """The key under which a record stores a value. An unknown key stands for itself."""
    if owner.kind == "map" and isinstance(key, Scalar) and isinstance(key.value, bool):
        return (key.value,)  # To a `Map`, true is not 1.
    if machine.dialect.is_python or owner.kind == "map":
        found: Hashable = key.value if isinstance(key, Scalar) else key
        return found
    text = machine.dialect.text(key)
    return key if text is None else text


def lookup(machine: Machine, owner: Record, key: Value, span: Span) -> Value:
    """The value of a key, or `MISSING` on the paths where it is not there."""
    slot = key_of(machine, owner, key)
    if (entry := owner.entries.get(slot)) is not None:
        machine.notice("look", entry.value, None, span)
        if entry.getter:
            return machine.call_on(owner, entry.value, span)
        return (
            with_exclusive_options(entry.value)
            if not key.mark
            else machine.explained_by(entry.value, key, span)
        )
    if isinstance(slot, Unknown | Text):
        return _lookup_unknown_key(machine, owner, slot, span)
    if owner.gap is None or (owner.mark and isinstance(key, Exotic)):
        return answer(span, MISSING, key, owner)
    if key.mark and owner.gap.origin != "input":
        return unknown_from(span, owner.gap, key)
    return part_of(owner.gap, slot, span)


def _lookup_unknown_key(machine: Machine, owner: Record, key: Unknown | Text, span: Span) -> Value:
    if owner.mark and isinstance(key, Unknown) and key.origin == "input" and owner.gap:
        return part_of(owner.gap, key, span)
    if owner.gap or len(owner.entries) > MAX_KEYS_TRIED or holds_probe(owner):
        return unknown_from(span, key, owner)

    def try_keys() -> Value:
        for entry in list(owner.entries.values()):
            hit = partial(machine.leave, "found", entry.value)
            machine.branch(comparisons.equal(machine, key, entry.key, span), span, hit, lambda: key)
        return Scalar(span, MISSING)

    return machine.catching("found", span, try_keys)


def get(machine: Machine, owner: Record, key: Value, span: Span, fallback: Callable[[Value], Value]) -> Value:
    found = lookup(machine, owner, key, span)
    if is_surely_there(found):
        return found
    return machine.per_option(found, lambda option: fallback(option) if is_missing(option) else option)


def get_or_nothing(machine: Machine, owner: Record, key: Value, span: Span) -> Value:
    return get(machine, owner, key, span, lambda missing: marked(machine.nothing(span), missing.mark))


def member_of_unknown(machine: Machine, owner: Unknown, key: Value, span: Span) -> Unknown:
    machine.notice("look", owner, None, span)
    if isinstance(key, Scalar) and not (is_marked(key) and owner.origin != "input"):
        return part_of(owner, key.value, span)
    return unknown_from(span, owner, key)


def has(machine: Machine, owner: Value, key: Value, span: Span) -> Value:
    if isinstance(owner, Unknown) and isinstance(key, Scalar) and not key.mark:
        machine.notice("look", owner, None, span)
        return machine.test(part_of(owner, key.value, span), ~ABSENT, span)
    if not isinstance(owner, Record):
        return comparisons.undecided(span, owner, key)

    def is_there(found: Value) -> Value:
        if isinstance(found, Unknown) and (found.mark or key_of(machine, owner, key) not in owner.entries):
            return machine.test(found, ~ABSENT, span)
        return answer(span, not is_missing(found), found, key)

    return machine.per_option(lookup(machine, owner, key, span), is_there)


def store(machine: Machine, owner: Record, key: Value, value: Value | None) -> None:
    """Sets a key, or removes it if there is no value."""
    slot = key_of(machine, owner, key)
    if isinstance(slot, Unknown | Text) and not owner.gap:
        machine.write(owner, WHOLE, unknown_from(key.span, key))
    if value is None and owner.gap:
        value = Scalar(key.span, MISSING)
    machine.write(owner, slot, value and RecordEntry(key, value))


def spread_into(machine: Machine, target: Record, source: Value, span: Span) -> Value:
    """Copies the entries of `source`, as `{...source}` and `{**source}` do."""
    if isinstance(source, Native):
        source = source.spread() or Unknown(span, f"{excerpt(span)} cannot be spread")
    if isinstance(source, Record):
        _copy_entries(machine, target, source, span)
        if source.gap:
            _spread_gap(machine, target, source.gap, source.entries, span)
    elif isinstance(source, Unknown) and source.mark:
        _spread_gap(machine, target, source, (), span)
    elif not isinstance(source, Scalar):
        _spread_gap(machine, target, unknown_from(span, source), (), span)
    return target


def _copy_entries(machine: Machine, target: Record, source: Record, span: Span) -> None:
    target.mark = target.mark or (source.mark and computed(Scalar(span, None), source).mark)
    for slot, entry in source.entries.items():
        old = target.entries.get(slot)
        if old and not is_surely_there(entry.value):
            entry = RecordEntry(
                entry.key, machine.per_option(entry.value, partial(_unless_missing, old.value)), entry.doc
            )
        machine.write(target, slot, entry)


def _unless_missing(fallback: Value, value: Value) -> Value:
    return fallback if is_missing(value) else value


def _spread_gap(
    machine: Machine, target: Record, gap: Unknown, copied: Container[Hashable], span: Span
) -> None:
    """Unknown keys that depend on the probe may overwrite any key but those that were just copied."""
    if gap.origin == "probe":
        for slot, entry in list(target.entries.items()):
            if slot not in copied:
                machine.write(target, slot, RecordEntry(entry.key, part_of(gap, slot, span)))
    if not target.gap or gap.origin == "probe":
        machine.write(target, WHOLE, gap)


def listing(machine: Machine, owner: Value, span: Span, pick: Callable[[Value, Value], Value]) -> Sequence:
    """Makes a list with one item for each entry of a record. `pick` takes the key and the value."""
    if isinstance(owner, Native):
        owner = owner.spread() or owner
    if not isinstance(owner, Record):
        return Sequence(span, (), gap=unknown_from(span, owner))
    items, extras = [], []
    for entry in list(owner.entries.values()):
        machine.notice("look", entry.value, None, span)
        key = _marked_key(entry, owner)
        if is_surely_there(entry.value):
            items.append(
                pick(key, machine.call_on(owner, entry.value, span) if entry.getter else entry.value)
            )
        else:
            extras += [
                pick(key, option.value)
                for option in machine.options(entry.value)
                if not is_missing(option.value)
            ]
    gap = owner.gap and part_of(owner.gap, ("keys",), span)
    if owner.gap:
        name = part_of(owner.gap, None, span)
        name.fact = STRING & ~comparisons.among(entry.key for entry in owner.entries.values())
        extras.append(pick(name, part_of(owner.gap, name, span)))
    elif extras:
        gap = optional_keys(owner)
    return computed(
        Sequence(span, tuple(items), gap=gap, extras=tuple(extras), listed=None if owner.mark else owner),
        owner,
    )


def _marked_key(entry: RecordEntry, owner: Record) -> Value:
    if not isinstance(entry.key, Scalar) or not (entry.value.mark or owner.mark):
        return entry.key
    return computed(Scalar(entry.key.span, entry.key.value), entry.value, owner)


def keys(machine: Machine, owner: Value, span: Span) -> Sequence:
    return listing(machine, owner, span, lambda key, _: key)


def pair(span: Span, *items: Value) -> Sequence:
    return Sequence(span, items, "tuple")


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
