"""Follows the probe into the values that are made from it, by passing marks from operands to results."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Literal, TypeVar

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.environments import EVERYWHERE
from contractlint.evaluate.facts import JSON, Fact
from contractlint.evaluate.paths import Choice
from contractlint.evaluate.values import (
    Closure,
    External,
    Mark,
    Record,
    Scalar,
    Scope,
    Sequence,
    Text,
    Unknown,
    UnknownOrigin,
    Value,
    external,
    string_of,
)
from contractlint.ir.form import SET, Form

V = TypeVar("V", bound=Value)
Facet = Literal["limit", "pattern"] | None
DERIVED = Mark("derived")
_MAX_PART_DEPTH = 2
"""How far into nested lists and records the cheap searches of this module look."""


def is_marked(value: Value) -> bool:
    return value.mark is not None and value.mark.role != "control"


def holds_probe(*values: Value) -> bool:
    """Whether code that is given these can learn anything about the probe."""
    return any(
        is_marked(value) or (isinstance(value, Unknown) and value.origin == "probe")
        for value in reachable(values)
    )


def reachable(values: Iterable[Value]) -> Iterator[Value]:
    """These values and all their parts, at any depth. Constants are not looked into."""
    pending = list(values)
    seen: set[Value] = set()
    while pending:
        value = pending.pop()
        if value not in seen:
            seen.add(value)
            yield value
            if not value.is_constant and type(value) is not Scalar:
                pending.extend(part for part in parts_of(value) if part is not None)


def as_constant(value: Value) -> Value:
    """Flags the lists and records in a value as constant, so that searches for the probe skip them."""
    if not isinstance(value, Record | Sequence):
        return value
    parts = list(reachable([value]))
    if not any(part.mark or (isinstance(part, Unknown) and part.origin == "probe") for part in parts):
        for part in parts:
            if isinstance(part, Record | Sequence):
                part.is_constant = True
    return value


def parts_of(value: Value) -> Iterable[Value | None]:
    match value:
        case Sequence():
            return (*value.items, *value.extras, value.gap)
        case Record():
            return (
                *(part for entry in value.entries.values() for part in (entry.key, entry.value)),
                value.gap,
            )
        case Text():
            return (value.unknown,)
        case Choice():
            return (part for option in value.options for part in (option.value, option.path.doubt))
        case Closure():
            captured = (
                (local(value.scope, name) for name in value.function.mentions) if value.scope.parent else ()
            )
            return (value.receiver, *value.bound, *value.keywords.values(), *captured)
    return ()


def local(scope: Scope | None, name: str) -> Value | None:
    """The value of a local variable, or None if no enclosing scope has set it."""
    while scope is not None:
        if name in scope.names:
            return scope.names[name]
        scope = scope.parent
    return None


def mentioned(code: Form, scope: Scope) -> Iterator[tuple[Value, list[str] | None]]:
    """The locals in some code, each with the keys that are read of it, if nothing else is done with it."""
    for name, keys in code.mentions.items():
        if (value := local(scope, name)) is not None:
            spelled = [key if isinstance(key, str) else _key_in(key.name, code, scope) for key in keys or ()]
            yield value, [key for key in spelled if key is not None] if keys and None not in spelled else None


def _key_in(name: str, code: Form, scope: Scope) -> str | None:
    return None if SET + name in code.mentions else string_of(local(scope, name))


def marked(value: V, mark: Mark | None) -> V:
    """Sets the mark in place, so use it only on a value that was just made."""
    if mark is not None:
        value.mark = mark
    return value


def with_cause(value: Value, mark: Mark | None) -> Value:
    """A copy of a string, number or boolean that remembers the test which led to it."""
    if mark is None or not isinstance(value, Scalar | Text) or is_marked(value):
        return value
    return marked(copy(value), mark)


def answer(span: Span, holds: object, *operands: Value, facet: Facet = None, general: bool = False) -> Scalar:
    """Makes the result of a test, marked if an operand has to do with the probe."""
    return marked(Scalar(span, holds), test_mark(span, operands, facet, general))


def test_mark(
    span: Span, operands: Iterable[Value], facet: Facet = None, general: bool = False
) -> Mark | None:
    """The mark for the result of a test of these operands, or None if none of them is marked."""
    marks = [value.mark for value in operands if value.mark]
    if not marks:
        return None
    mark = next((mark for mark in marks if mark.role not in ("control", "holder")), marks[0])
    if mark.role in ("test", "control"):
        return mark
    role: Literal["control", "test"] = "control" if mark.role == "holder" else "test"
    return Mark(role, span, facet or mark.facet, general or mark.role == "kind")


def computed(value: V, *operands: Value, facet: Facet = None) -> V:
    """Marks a value that was just made from others."""
    marks = [operand.mark for operand in operands if operand.mark]
    if not marks:
        return value
    mark = next((mark for mark in marks if mark.role != "control"), marks[0])
    if mark.role not in ("test", "control", "holder"):
        mark = Mark("derived", facet=facet or mark.facet)
    return marked(value, mark)


def unknown_from(span: Span, *operands: Value, fact: Fact | None = None, reason: str = "") -> Unknown:
    """The result of an operation that could not be worked out from its operands."""
    unknowns = [
        operand.unknown if isinstance(operand, Text) else operand
        for operand in operands
        if isinstance(operand, Text | Unknown)
    ]
    blamed = _most_to_blame(unknowns)
    result = Unknown(span, reason or f"{excerpt(span)} cannot be evaluated", fact=fact)
    if blamed and (not reason or blamed.origin == "probe" or blamed.code == "unresolved"):
        result.reason, result.code = blamed.reason, blamed.code
        result.span = span if isinstance(blamed, External) else blamed.span
    result.origin = _origin_of_result(operands, [] if blamed else unknowns)
    if result.origin == "code":
        result.fingerprint = hash((span.start, span.end, *map(fingerprint_of, operands)))
        result.of_input = any(map(_is_of_input, operands))
    return result


def _most_to_blame(unknowns: list[Unknown]) -> Unknown | None:
    """The unknown whose reason the user should see. It is None if all are valid parts of the input."""
    for origin in ("probe", "code"):
        for unknown in unknowns:
            if unknown.origin == origin:
                return unknown
    return None


def _origin_of_result(operands: tuple[Value, ...], other_fields: list[Unknown]) -> UnknownOrigin:
    """`other_fields` are the unknown operands, if each of them is a valid part of the input."""
    compound = (operand for operand in operands if not isinstance(operand, Scalar | Text | Unknown))
    if other_fields and not holds_probe(*compound):
        # A test of the probe against another field is one that a valid field passes.
        # But a valid input is not enough to empty a list that is filled under a flag.
        depends_on_flag = any(field.surely_empty_in is not EVERYWHERE for field in other_fields)
        return "probe" if depends_on_flag else "input"
    return "probe" if holds_probe(*operands) else "code"


def fingerprint_of(value: Value, depth: int = 0) -> int:
    """A hash that is the same for values that were made in the same way, in whichever run."""
    match value:
        case Scalar():
            return hash(repr(value.value))
        case External():
            return hash(value.name)
        case Unknown() if value.fingerprint:
            return value.fingerprint
        case Sequence() if depth < _MAX_PART_DEPTH and not value.is_constant:
            return hash(tuple(fingerprint_of(item, depth + 1) for item in value.items))
        case Record() if depth < _MAX_PART_DEPTH and not value.is_constant:
            return hash(tuple(fingerprint_of(entry.value, depth + 1) for entry in value.entries.values()))
    return hash((value.span.source.path, value.span.start, value.span.end))


def _is_of_input(value: Value, depth: int = 0) -> bool:
    if isinstance(value, Unknown):
        return value.origin == "input" or value.of_input
    if value.is_constant or depth > _MAX_PART_DEPTH:
        return False
    parts = value.items if isinstance(value, Sequence) else parts_of(value)
    return any(_is_of_input(part, depth + 1) for part in parts if part)


def least_known(*gaps: Unknown | None) -> Unknown | None:
    """The gap that casts the most doubt on a verdict."""
    return max(filter(None, gaps), key=lambda gap: ("input", "code", "probe").index(gap.origin), default=None)


def part_of(whole: Unknown, key: object, span: Span) -> Unknown:
    """A member of an unknown value. It is the same one for the same key, and a new one without a key."""
    if key in whole.fields:
        return whole.fields[key]
    if isinstance(whole, External) and isinstance(key, str):
        part: Unknown = external(f"{whole.name}.{key}", span)
    elif whole.origin == "input" or whole.mark:
        part = Unknown(span, f"{excerpt(span)} is not known", origin=whole.origin, fact=JSON)
    else:
        part = Unknown(whole.span, whole.reason, whole.code, origin=whole.origin, of_input=whole.of_input)
        part.fingerprint = hash(
            (fingerprint_of(whole), fingerprint_of(key) if isinstance(key, Value) else key)
        )
    if key is not None:
        whole.fields[key] = part
    return part
