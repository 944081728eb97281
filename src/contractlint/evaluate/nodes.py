"""An evaluated value as a data tree, so that literals in code go to the same readers as data files."""

import math
import re

from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Content, Node, NotJson, Opaque
from contractlint.evaluate import calls
from contractlint.evaluate.paths import Choice, is_surely_there
from contractlint.evaluate.running.frames import SCHEMA_KEYS
from contractlint.evaluate.values import (
    UNDEFINED,
    Class,
    Closure,
    Exotic,
    External,
    Native,
    Pattern,
    Record,
    RecordEntry,
    Scalar,
    Sequence,
    Text,
    Unknown,
    Value,
)

_KEEPS = re.compile(r"freeze|frozen|immutable|read_?only|intern|seal|clone|copy|^define", re.I)
"""The names of functions that give back the contents of what they are given."""


class ValueNode(Node):
    def __init__(self, value: Value, key_span: Span | None = None, doc: str = "") -> None:
        self.value = unwrapped(value)
        self.doc = doc
        super().__init__(_obstacle(self.value).span, key_span)

    @property
    def identity(self) -> object:
        return self.value

    def _expand(self) -> Content:
        match _obstacle(self.value):
            case Unknown(callee=External(name="Date")):
                return NotJson("a date")
            case Unknown(reason=reason):
                return Opaque(reason)
            case Scalar(value=value):
                return _scalar(value)
            case Sequence(items=items):
                return [ValueNode(item) for item in items]
            case Record(entries=entries) | Class(cases=Record(entries=entries)):
                held = ((key, entry, _held(entry, self.value)) for key, entry in entries.items())
                return {
                    str(key): ValueNode(value, entry.key.span, entry.doc)
                    for key, entry, value in held
                    if not (isinstance(value, Scalar) and value.value is UNDEFINED)
                }
            case Closure() | Class():
                return NotJson("a function")
            case Exotic() | Pattern():
                return NotJson(self.span.text)
        return Opaque(f"{excerpt(self.span)} is not plain data")


def unwrapped(value: Value) -> Value:
    """What a call that cannot be followed was given, if that is a schema or the call only freezes it."""
    while isinstance(value, Unknown) and value.arguments and value.code == "unreadable":
        first, *rest = map(unwrapped, value.arguments)
        if not isinstance(first, Record | Sequence) or not all(map(_is_flag, rest)):
            break
        if isinstance(value.callee, Record | Sequence | Native) or (rest and isinstance(first, Sequence)):
            break
        is_schema = isinstance(first, Record) and not SCHEMA_KEYS.isdisjoint(first.entries)
        return first if is_schema or _KEEPS.search(value.maker) else value
    return value


def _is_flag(value: Value) -> bool:
    """A string may well name a part to take or to leave out."""
    return isinstance(value, Scalar) and not isinstance(value.value, str)


def _obstacle(value: Value) -> Value:
    """The unknown part that keeps a value from being listed, or else the value."""
    match value:
        case Text(unknown=unknown) | Sequence(gap=Unknown() as unknown) | Record(gap=Unknown() as unknown):
            return unknown
        case Record(entries=entries):
            for entry in entries.values():
                if isinstance(entry.value, Choice) and not is_surely_there(entry.value):
                    span = entry.key.span
                    return Unknown(span, f"whether {excerpt(span)} is set depends on something unknown")
    return value


def _held(entry: RecordEntry, owner: Value) -> Value:
    return calls.invoke(entry.value, receiver=owner) if entry.getter else calls.settled(entry.value)


def _scalar(value: object) -> Content:
    if value is UNDEFINED:
        return NotJson("undefined")
    if isinstance(value, float):
        if math.isnan(value):
            return NotJson("NaN")
        if math.isinf(value):
            return NotJson("Infinity" if value > 0 else "-Infinity")
        if value == 0 and math.copysign(1, value) < 0:
            return NotJson("-0")
    assert value is None or isinstance(value, str | int | float)
    return value
