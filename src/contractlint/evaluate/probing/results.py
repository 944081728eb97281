"""Tells whether the value that a validator returns accepts or refuses."""

from functools import partial
from typing import Literal, TypeAlias

from contractlint.core.source import excerpt
from contractlint.evaluate.facts import BOOLEAN, NULLISH, kinds
from contractlint.evaluate.paths import alternatives, is_message
from contractlint.evaluate.running.calling import class_member
from contractlint.evaluate.running.machine import Machine, Thunk
from contractlint.evaluate.values import Record, Scalar, Sequence, Text, Unknown, Value, string_of

Style: TypeAlias = Literal[
    "predicate", "finder", "result", "true or message", "parser", "thrower", "handler", "silent", "unknown"
]
"""How a validator refuses a value.

    predicate         returns something false
    finder            returns a message, or a list of problems that is not empty
    result            returns `{ok: false}` or the like
    true or message   returns anything but true
    parser            returns null in place of the value
    thrower           throws
    handler           answers a request with the status 400 or 422
    silent            in none of these ways, so it may do so by changing its input
    unknown           it cannot be told
"""

_SUCCESS_KEYS = ("ok", "valid", "success", "isValid", "is_valid", "isOk", "passed")
_PROBLEM_KEYS = ("errors", "issues", "problems", "error")
MESSAGE_KEYS = ("message", "msg", "detail", "reason", *_PROBLEM_KEYS)


_NOT_EMPTY = kinds("string", "number", "array", "object", "function", "exotic")


def is_result(value: Value) -> bool:
    """Whether a value states a verdict, as `{ok: false}`, `{errors: []}` and `(False, "why")` do."""
    if isinstance(value, Sequence):
        is_pair = value.kind != "set" and len(value.items) == 2
        return is_pair and any(map(_is_boolean, alternatives(value.items[0])))
    if not isinstance(value, Record) or is_input(value):
        return False
    return any(key in value.entries for key in (*_SUCCESS_KEYS, *_PROBLEM_KEYS))


def states_verdict(key: Value, value: Value) -> bool:
    """Whether setting a key to a value looks like a report, as `input.error = "too long"` does."""
    is_verdict_key = string_of(key) in (*_SUCCESS_KEYS, *_PROBLEM_KEYS)
    return is_verdict_key or any(map(is_sentence, alternatives(value)))


def is_input(value: Value) -> bool:
    """Whether a value is the probe, or one of the lists and records around it."""
    return value.mark is not None and value.mark.role in ("probe", "holder")


def _is_boolean(value: Value) -> bool:
    if isinstance(value, Unknown):
        return value.fact == BOOLEAN
    return isinstance(value, Scalar) and isinstance(value.value, bool)


def conclude(machine: Machine, style: Style, value: Value) -> Value:
    """Ends each path with the label `accepted` or `refused`, by what the function has returned on it."""
    span = value.span
    accept, refuse = partial(machine.leave, "accepted", value), partial(machine.leave, "refused", value)
    if style not in ("thrower", "handler", "silent") and is_result(value):
        return _branch_on_result(machine, value, accept, refuse)
    match style:
        case "unknown":
            reason = f"whether {excerpt(span)} accepts or refuses cannot be told"
            machine.cast_doubt(Unknown(span, reason, origin="probe"))
        case "predicate":
            return machine.branch(value, span, accept, refuse)
        case "finder" if isinstance(value, Unknown) and value.arguments and is_message(value.arguments[0]):
            # A library makes a problem out of a message.
            return refuse()
        case "finder":
            return machine.branch(value, span, refuse, accept, _NOT_EMPTY)
        case "result":
            return machine.branch(value, span, refuse, accept, kinds("false", "string"))
        case "true or message":
            return machine.branch(value, span, accept, refuse, kinds("true"))
        case "parser" if value.mark is None or value.mark.role != "probe":
            return machine.branch(value, span, refuse, accept, NULLISH | kinds("false"))
    return accept()


def _branch_on_result(machine: Machine, result: Value, accept: Thunk, refuse: Thunk) -> Value:
    span = result.span
    if isinstance(result, Sequence):
        return machine.branch(result.items[0], span, accept, refuse)
    assert isinstance(result, Record)
    for key in _SUCCESS_KEYS:
        entry = result.entries.get(key)
        if success := entry.value if entry else class_member(machine, result.of, key, result, span):
            return machine.branch(success, span, accept, refuse)
    problems = next(result.entries[key].value for key in _PROBLEM_KEYS if key in result.entries)
    return machine.branch(problems, span, refuse, accept, _NOT_EMPTY)


def is_sentence(value: Value) -> bool:
    return bool(value.text) if isinstance(value, Text) else " " in (string_of(value) or "")
