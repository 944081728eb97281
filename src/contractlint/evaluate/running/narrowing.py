"""What a value can be on a path, and which paths are left once a test of it has gone one way."""

from contractlint.evaluate.facts import ARRAY, FUNCTION, OBJECT, Fact, kinds
from contractlint.evaluate.paths import Choice, Option, Path, is_missing, is_surely_there
from contractlint.evaluate.running.merging import options, with_exclusive_options
from contractlint.evaluate.values import Class, Closure, Exotic, Record, Sequence, Text, Unknown, Value


def joined(side: list[Option]) -> Path:
    """One path that stands for the paths of all these options."""
    path = side[0].path
    for option in side[1:]:
        path = path.join(option.path)
    return path


def possible_values(value: Value, path: Path) -> tuple[Unknown | None, Fact]:
    """The unknown that decides what a value is, if there is one, and all that the value can be."""
    match value:
        case Unknown():
            return value, path.about(value)
        case Text():
            return None, kinds("string")
        case Sequence():
            return _possible_lists(value, path)
        case Record():
            return _possible_records(value, path)
        case Closure() | Class():
            return None, FUNCTION
        case Exotic():
            return None, kinds("exotic")
    return None, kinds("object")


def _possible_lists(value: Sequence, path: Path) -> tuple[Unknown | None, Fact]:
    if value.items or value.size:
        return None, kinds("array")
    return (
        (value.gap, (path.about(value.gap) & ARRAY) or ARRAY) if value.gap else (None, kinds("empty array"))
    )


def _possible_records(value: Record, path: Path) -> tuple[Unknown | None, Fact]:
    if value.kind == "instance" or any(is_surely_there(entry.value) for entry in value.entries.values()):
        return None, kinds("object")
    is_open = any(isinstance(entry.value, Choice) for entry in value.entries.values())
    if gap := value.gap or (is_open and optional_keys(value)):
        return gap, (path.about(gap) & OBJECT) or OBJECT
    return None, kinds("empty object")


def narrowed_by_keys(value: Value, path: Path, fact: Fact) -> Path | None:
    """Narrows a path by whether a record is empty, which it is just where none of its keys was set."""
    if not isinstance(value, Record):
        return path
    held = [with_exclusive_options(entry.value) for entry in value.entries.values()]
    if fact.atoms == {"empty object"}:
        for member in held:
            if not (unset := [option for option in options(member, path) if is_missing(option.value)]):
                return None
            path = joined(unset)
    elif not value.gap:
        there = [
            option for member in held for option in options(member, path) if not is_missing(option.value)
        ]
        return joined(there) if there else None
    return path


def optional_keys(value: Record) -> Unknown:
    """Stands for the keys that are set on only some paths."""
    for entry in value.entries.values():
        ways = entry.value.options if isinstance(entry.value, Choice) else ()
        if doubt := next((way.path.doubt for way in ways if is_missing(way.value)), None):
            return Unknown(doubt.span, doubt.reason, origin="probe")
    held = tuple(entry.value for entry in value.entries.values())
    if not value.optional or value.optional[0] != held:
        value.optional = (
            held,
            Unknown(value.span, "what this holds depends on something unknown", origin="input"),
        )
    return value.optional[1]
