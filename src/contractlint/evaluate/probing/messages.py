"""Finds the message in what a validator returns or throws."""

from collections.abc import Iterable, Iterator

from contractlint.evaluate.facts import STRING
from contractlint.evaluate.paths import Choice, is_surely_there
from contractlint.evaluate.probing.results import MESSAGE_KEYS, is_input
from contractlint.evaluate.values import Record, Scalar, Sequence, Text, Unknown, Value

_MAX_DEPTH = 5


def message_in(value: Value) -> str | None:
    messages = list(dict.fromkeys(_messages(value, 0)))
    return "; ".join(messages) if messages else None


def _messages(value: Value, depth: int) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        return
    if value.mark and value.mark.problem and value.mark.problem is not value:
        yield from _messages(value.mark.problem, depth + 1)
    match value:
        case Scalar(value=str(text)) | Text(text=text) if text:
            yield text
        case Unknown(arguments=()) if depth == 0 and value.fact is not None and value.fact & STRING:
            yield "…"
    for part in _parts_with_messages(value):
        yield from _messages(part, depth + 1)


def _parts_with_messages(value: Value) -> Iterable[Value]:
    match value:
        case Choice():
            most = max(option.path.weight for option in value.options)
            return [option.value for option in value.options if option.path.weight == most]
        case Sequence():
            return value.items
        case Record() if not is_input(value):
            return _fields_with_messages(value)
        case Unknown():
            return value.arguments
    return ()


def _fields_with_messages(problem: Record) -> Iterable[Value]:
    named = [problem.entries[key].value for key in MESSAGE_KEYS if key in problem.entries]
    if named or problem.arguments:
        return (*named, *problem.arguments)
    return [entry.value for entry in problem.entries.values() if is_surely_there(entry.value)]
