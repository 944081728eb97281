"""Reading, changing and going through lists and records whose contents may be partly unknown."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import ABSENT, ARRAY, JSON, NUMBER, STRING, kinds
from contractlint.evaluate.running import comparisons
from contractlint.evaluate.running.journal import WHOLE, Contents
from contractlint.evaluate.running.machine import Machine, is_missing, is_surely_there, optional_keys
from contractlint.evaluate.running.merging import choice, told_apart
from contractlint.evaluate.taint import (
    answer,
    computed,
    holds_probe,
    least_known,
    marked,
    part_of,
    unknown_from,
)
from contractlint.evaluate.values import (
    MISSING,
    Class,
    Entry,
    Exotic,
    Mark,
    Native,
    Option,
    Record,
    Scalar,
    Sequence,
    Text,
    Unknown,
    Value,
    alternatives,
    is_message,
)
from contractlint.ir.form import SequenceKind

MAX_KEYS_TRIED = 200


def key_of(m: Machine, owner: Record, key: Value) -> Hashable:
    """An unknown key stands for itself."""
    if owner.kind == "map" and isinstance(key, Scalar) and isinstance(key.value, bool):
        return (key.value,)  # To a `Map`, true is not 1.
    if m.dialect.is_python or owner.kind == "map":
        found: Hashable = key.value if isinstance(key, Scalar) else key
        return found
    text = m.dialect.text(key)
    return key if text is None else text


def lookup(m: Machine, owner: Record, key: Value, span: Span) -> Value:
    """Gives `MISSING` where the key is not there."""
    slot = key_of(m, owner, key)
    if (entry := owner.entries.get(slot)) is not None:
        m.notice("look", entry.value, None, span)
        if entry.getter:
            return m.call_on(owner, entry.value, span)
        return told_apart(entry.value) if not key.mark else m.explained_by(entry.value, key, span)
    if not isinstance(slot, Unknown | Text):
        if owner.gap is None or (owner.mark and isinstance(key, Exotic)):
            return answer(span, MISSING, key, owner)
        if key.mark and owner.gap.origin != "input":
            return unknown_from(span, owner.gap, key)
        return part_of(owner.gap, slot, span)
    if owner.mark and isinstance(slot, Unknown) and slot.origin == "input" and owner.gap:
        return part_of(owner.gap, slot, span)
    if owner.gap or len(owner.entries) > MAX_KEYS_TRIED or holds_probe(owner):
        return unknown_from(span, key, owner)

    def try_keys() -> Value:
        for each in list(owner.entries.values()):
            hit = partial(m.leave, "found", each.value)
            m.branch(comparisons.equal(m, key, each.key, span), span, hit, lambda: key)
        return Scalar(span, MISSING)

    return m.catching("found", span, try_keys)


def get(m: Machine, owner: Record, key: Value, span: Span, fallback: Callable[[Value], Value]) -> Value:
    found = lookup(m, owner, key, span)
    if is_surely_there(found):
        return found
    return m.each(found, lambda one: fallback(one) if is_missing(one) else one)


def get_or_nothing(m: Machine, owner: Record, key: Value, span: Span) -> Value:
    return get(m, owner, key, span, lambda missing: marked(m.nothing(span), missing.mark))


def has(m: Machine, owner: Value, key: Value, span: Span) -> Value:
    if isinstance(owner, Unknown) and isinstance(key, Scalar) and not key.mark:
        m.notice("look", owner, None, span)
        return m.test(part_of(owner, key.value, span), ~ABSENT, span)
    if not isinstance(owner, Record):
        return comparisons.undecided(span, owner, key)

    def is_there(found: Value) -> Value:
        if isinstance(found, Unknown) and (found.mark or key_of(m, owner, key) not in owner.entries):
            return m.test(found, ~ABSENT, span)
        return answer(span, not is_missing(found), found, key)

    return m.each(lookup(m, owner, key, span), is_there)


def store(m: Machine, owner: Record, key: Value, value: Value | None) -> None:
    """Without a value, it removes the key."""
    slot = key_of(m, owner, key)
    if isinstance(slot, Unknown | Text) and not owner.gap:
        m.write(owner, WHOLE, unknown_from(key.span, key))
    if value is None and owner.gap:
        value = Scalar(key.span, MISSING)
    m.write(owner, slot, value and Entry(key, value))


def spread_into(m: Machine, target: Record, source: Value, span: Span) -> Value:
    if isinstance(source, Native):
        source = source.spread() or Unknown(span, f"{excerpt(span)} cannot be spread")
    if isinstance(source, Record):
        target.mark = target.mark or (source.mark and computed(Scalar(span, None), source).mark)
        for slot, entry in source.entries.items():
            old = target.entries.get(slot)
            if old and not is_surely_there(entry.value):
                kept = m.each(entry.value, lambda one, old=old: old.value if is_missing(one) else one)  # type: ignore[misc]
                entry = Entry(entry.key, kept, entry.doc)
            m.write(target, slot, entry)
    elif isinstance(source, Scalar):
        return target
    gap = source.gap if isinstance(source, Record) else unknown_from(span, source)
    if isinstance(source, Unknown) and source.mark:
        gap = source
    if gap and gap.origin == "probe":
        for slot, entry in list(target.entries.items()):
            if not isinstance(source, Record) or slot not in source.entries:
                m.write(target, slot, Entry(entry.key, part_of(gap, slot, span)))
    if gap and (not target.gap or gap.origin == "probe"):
        m.write(target, WHOLE, gap)
    return target


def listing(m: Machine, owner: Value, span: Span, pick: Callable[[Value, Value], Value]) -> Sequence:
    """One item for each key and value of a record."""
    if isinstance(owner, Native):
        owner = owner.spread() or owner
    if not isinstance(owner, Record):
        return Sequence(span, (), gap=unknown_from(span, owner))
    items, extras = [], []
    for entry in list(owner.entries.values()):
        m.notice("look", entry.value, None, span)
        key = entry.key if not (entry.value.mark or owner.mark) else _marked_key(entry, owner)
        if is_surely_there(entry.value):
            items.append(pick(key, m.call_on(owner, entry.value, span) if entry.getter else entry.value))
        else:
            extras += [pick(key, o.value) for o in m.options(entry.value) if not is_missing(o.value)]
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


def _marked_key(entry: Entry, owner: Record) -> Value:
    if not isinstance(entry.key, Scalar):
        return entry.key
    return computed(Scalar(entry.key.span, entry.key.value), entry.value, owner)


def keys(m: Machine, owner: Value, span: Span) -> Sequence:
    return listing(m, owner, span, lambda key, _: key)


def pair(span: Span, *items: Value) -> Sequence:
    return Sequence(span, items, "tuple")


def elements(m: Machine, value: Value, span: Span) -> Sequence:
    """What a loop goes through."""
    m.notice("look", value, None, span)
    if isinstance(value, Native):
        value = value.spread() or value
    match value:
        case Sequence():
            return value
        case Scalar(value=str(text)):
            return computed(Sequence(span, tuple(computed(Scalar(span, c), value) for c in text)), value)
        case Class(cases=Record() as cases):
            return listing(m, cases, span, lambda _, case: case)
        case Record(kind="map"):
            return listing(m, value, span, partial(pair, span))
        case Record(kind="object" | "enum") if m.dialect.is_python:
            return keys(m, value, span)
        case Scalar() | Record(kind="object"):
            m.fail("TypeError", span, value)
        case Unknown():
            return Sequence(span, (), gap=part_of(value, ("items",), span))
    return Sequence(span, (), gap=unknown_from(span, value))


def length(m: Machine, value: Sequence | Unknown, span: Span) -> Value:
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
        some = partial(unknown_length, m, value, 1, span)
        return m.branch(value.listed or value, span, some, partial(Scalar, span, 0), kinds("array", "object"))
    return unknown_length(m, value, 0 if isinstance(value, Unknown) else len(value.items), span)


def unknown_length(m: Machine, value: Sequence | Unknown, least: int, span: Span) -> Unknown:
    whole = value if isinstance(value, Unknown) else value.gap
    assert whole is not None
    found = part_of(whole, ("length", least), span)
    found.least, found.fact = least, kinds("number") if least else NUMBER
    if isinstance(value, Unknown):
        found.fact = NUMBER if m.dialect.is_python else NUMBER | ABSENT
        found.mark = value.mark and Mark("length")
    elif value.mark and value.mark.said:
        found = Unknown(found.span, found.reason, origin=found.origin, fact=found.fact, least=least)
        found.mark = value.mark if least else None
    found.is_count = True
    if isinstance(value, Sequence) and m.counts_exactly and whole.most is not None:
        found.most = len(value.items) + whole.most
    return found


def item_at(m: Machine, owner: Sequence, key: Value, span: Span) -> Value | None:
    """None if it is out of range."""
    if owner.is_shuffled and owner.items[1:]:
        return unknown_from(span, key, owner, reason=f"which item {excerpt(span)} is cannot be told")
    if not isinstance(key, Scalar) or not isinstance(key.value, int):
        is_other = isinstance(key, Unknown) and key.origin == "input" and key.least and owner.gap
        if is_other:
            return some_extra(m, owner, span)
        picked = unknown_from(span, key, owner, reason=f"which item {excerpt(span)} is cannot be told")
        m.strays += (
            [picked]
            if owner.mark and owner.mark.role == "holder" and getattr(key, "fact", None) != JSON
            else []
        )
        return picked
    if not owner.gap:
        return owner.items[key.value] if -len(owner.items) <= key.value < len(owner.items) else None
    if owner.size is not None and not -owner.size <= key.value < owner.size:
        return None
    if 0 <= key.value < len(owner.items) or (key.value < 0 and owner.mark and owner.items):
        return owner.items[max(key.value, 0)]
    if key.value in (0, -1) and are_problems(owner):
        return m.branch(
            owner, span, partial(some_extra, m, owner, span), partial(m.nothing, span), kinds("array")
        )
    return (
        unknown_from(span, owner.gap, *owner.extras) if owner.extras else part_of(owner.gap, key.value, span)
    )


def are_messages(owner: Sequence) -> bool:
    """It may be empty, and all that it may hold are messages."""
    return not owner.items and bool(owner.gap and owner.extras) and all(map(is_message, owner.extras))


def are_problems(owner: Sequence) -> bool:
    """It may be empty, and all that it may hold are messages or objects that the code has made."""
    made = (isinstance(one, Record) or is_message(one) for each in owner.extras for one in alternatives(each))
    return not owner.items and bool(owner.gap and owner.extras) and all(made)


def some_extra(m: Machine, owner: Sequence, span: Span) -> Value:
    assert owner.gap
    if not owner.extras:
        return part_of(owner.gap, None, span)
    extras = (part_of(owner.gap, None, span) if extra is owner.gap else extra for extra in owner.extras)
    path = m.path
    flat = [option for extra in extras for option in m.options(extra)]
    return choice(span, flat or [Option(owner.gap, path)])


def append(m: Machine, owner: Sequence, *items: Value) -> None:
    if owner.kind == "set":
        present = {(type(v.value), v.value) for v in owner.items if isinstance(v, Scalar)}
        fresh = {(type(v.value), v.value) if isinstance(v, Scalar) else v: v for v in reversed(items)}
        items = tuple(v for key, v in reversed(fresh.items()) if key not in present)
    mark, cause = owner.mark, m.path.cause
    if items and not owner.items and m.path.direct and cause and (not mark or mark.said):
        mark = Mark(cause.role, cause.span, cause.facet, cause.general, items[0])
    m.steps += len(owner.items) >> 6
    m.write(owner, WHOLE, Contents((*owner.items, *items), owner.gap, owner.extras, mark))


def extend(m: Machine, owner: Sequence, more: Sequence) -> Sequence:
    mark = more.mark if more.mark and not (owner.items and owner.mark) else owner.mark
    if mark and mark.role == "probe":
        mark = Mark("derived")
    size = more.size if not owner.items and not owner.gap else None
    owner.is_shuffled |= more.is_shuffled
    append(m, owner, *more.items)
    gap = least_known(owner.gap, more.gap)
    if gap and owner.gap and more.gap:
        gap.most = None
        ours, theirs = owner.gap, more.gap
        if (sure := ours.surely_empty_in & theirs.surely_empty_in) is not gap.surely_empty_in:
            gap = replace(gap, empty_in=ours.empty_in & theirs.empty_in, surely_empty_in=sure)
    extras = (*owner.extras, *more.extras)
    if extras:
        extras += tuple(side.gap for side in (owner, more) if side.gap and not side.extras)
    m.write(owner, WHOLE, Contents(owner.items, gap, extras, mark, size))
    return owner


def collected(m: Machine, span: Span, parts: Iterable[Sequence], kind: SequenceKind = "list") -> Sequence:
    result = Sequence(span, (), kind)
    for part in parts:
        extend(m, result, part)
    return result


def remove(m: Machine, owner: Sequence, index: int) -> Value:
    items = list(owner.items)
    removed = items.pop(index)
    m.write(owner, WHOLE, Contents(tuple(items), owner.gap, owner.extras, owner.mark))
    return removed


def lose_track(m: Machine, owner: Sequence | Record, why: Unknown) -> None:
    """After a change that could not be followed."""
    if isinstance(owner, Record):
        m.write(owner, WHOLE, why)
    else:
        m.write(owner, WHOLE, Contents((), why, (*owner.items, *owner.extras, why), owner.mark))


def from_pairs(m: Machine, target: Record, source: Sequence, span: Span) -> Value:
    def add(item: Value) -> Value:
        if isinstance(item, Sequence) and len(item.items) == 2:
            m.each(item.items[0], lambda key: store(m, target, key, item.items[1]) or target)  # type: ignore[func-returns-value]
        else:
            lose_track(m, target, unknown_from(span, item))
        return target

    for item in source.items:
        m.each(item, add)
    extras = [one for extra in source.extras for one in alternatives(extra)]
    if source.gap and m.is_probing and extras and all(map(_has_known_key, extras)):
        for extra in extras:
            is_there = Unknown(span, source.gap.reason, origin=source.gap.origin)
            m.branch(
                source,
                span,
                partial(m.branch, is_there, span, partial(add, extra), lambda: target),
                lambda: target,
                kinds("array"),
            )
    elif source.gap:
        lose_track(m, target, unknown_from(span, source.gap, *source.extras))
    return computed(target, source)


def _has_known_key(item: Value) -> bool:
    return isinstance(item, Sequence) and len(item.items) == 2 and isinstance(item.items[0], Scalar)


def is_array(m: Machine, value: Value, span: Span) -> Value:
    if isinstance(value, Sequence) and value.kind == "set":
        return Scalar(span, False)
    return m.test(value, ARRAY, span, general=True)
