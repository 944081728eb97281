"""Reads, changes and lists the entries of records whose keys may be partly unknown."""

from collections.abc import Callable, Container, Hashable
from functools import partial

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import ABSENT, STRING
from contractlint.evaluate.paths import is_missing, is_surely_there
from contractlint.evaluate.running import comparisons
from contractlint.evaluate.running.journal import WHOLE
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.running.merging import with_exclusive_options
from contractlint.evaluate.running.narrowing import optional_keys
from contractlint.evaluate.taint import (
    answer,
    computed,
    holds_probe,
    is_marked,
    marked,
    part_of,
    unknown_from,
)
from contractlint.evaluate.values import (
    MISSING,
    Exotic,
    Native,
    Record,
    RecordEntry,
    Scalar,
    Sequence,
    Text,
    Unknown,
    Value,
)

MAX_KEYS_TRIED = 200
"""An unknown key is compared with each key of a record, up to this many."""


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
