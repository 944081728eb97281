"""The values that only Rust has."""

from typing import TypeGuard

from contractlint.core.source import Span
from contractlint.evaluate.values import (
    Invocation,
    Native,
    Record,
    RecordEntry,
    Scalar,
    Sequence,
    Unknown,
    Value,
    record,
)
from contractlint.languages.rust.items import Item

REST = ".."
"""Among the fields of an instance, it holds the `DefaultValue` that gives those which are not listed."""


class Map(Sequence, eq=False):
    """Its items are pairs, since a key keeps its type and may be unknown."""


class DefaultValue(Native, eq=False):
    """`Default::default()`, which means something only where its type is known."""

    def spread(self) -> Record:
        return record(self.span, **{REST: self})


class Constructor(Native, eq=False):
    """A struct or a variant. What it makes is a record whose `of` it is, with tuple fields named by place."""

    item: Item

    def call(self, call: Invocation) -> Record:
        fields = {**{str(place): value for place, value in enumerate(call.arguments)}, **call.keywords}
        entries = {name: RecordEntry(Scalar(value.span, name), value) for name, value in fields.items()}
        return Record(call.span, entries, "instance", of=self)


def item_of(value: Value) -> Item | None:
    """The struct or the variant that a value is an instance of."""
    return value.of.item if isinstance(value, Record) and isinstance(value.of, Constructor) else None


def is_pair(value: Value) -> TypeGuard[Sequence]:
    return isinstance(value, Sequence) and len(value.items) == 2


def as_map(value: Value) -> Value:
    """Of a list of pairs. Anything else stays as it is."""
    if isinstance(value, Sequence) and all(
        is_pair(item) or isinstance(item, Unknown) for item in value.items
    ):
        return Map(value.span, value.items, gap=value.gap)
    return value


def copied(value: Value, span: Span | None = None) -> Value:
    """What may then be changed on its own. With a span, a plain value is moved to that place."""
    match value:
        case Scalar():
            return Scalar(span or value.span, value.value)
        case Sequence():
            return type(value)(value.span, value.items, value.kind, value.gap)
        case Record():
            place = value.span if value.entries else span or value.span
            return Record(place, dict(value.entries), value.kind, value.gap, value.of)
    return value
