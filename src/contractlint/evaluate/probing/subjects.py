"""Finds where in a function the value of a contract is."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.evaluate.calls import function_in
from contractlint.evaluate.values import Closure, Unknown, Value
from contractlint.ir.form import Assign, Name, Parameter, walk

SINK = re.compile(
    r"_*\w*?(?:err(?:or)?s|issues|problems|violations|failures|diagnostics|findings|reasons|out)", re.I
)


Convention: TypeAlias = Literal["plain", "context", "payload"]


class Subject(Struct, frozen=True):
    """A function, and where in it the value is."""

    closure: Closure
    variable: str
    is_local: bool = False
    sinks: tuple[str, ...] = ()
    """Parameters that are lists to add problems to."""
    wrapper: Unknown | None = None
    """Code that sees the value before the function does, and that is not followed."""
    convention: Convention = "plain"
    """`context`: the second parameter takes issues. `payload`: the first holds the value and the issues."""


def free_parameters(closure: Closure) -> tuple[Parameter, ...]:
    """The parameters that a caller gives, without the receiver and those that are already bound."""
    function = closure.function
    taken = len(closure.bound) + (function.receiver in ("self", "cls"))
    free = (
        parameter
        for at, parameter in enumerate(function.parameters)
        if at >= taken or parameter.kind == "rest"
    )
    return tuple(parameter for parameter in free if parameter.name not in closure.keywords)


def subject_of(value: Value, variable: str | None, name: str, span: Span) -> Subject:
    """`value` is a function, or the result of handing one to a wrapper that cannot be followed."""
    closure = function_in(value)
    assert closure
    subject = _subject_in(closure, variable, name, span)
    if subject.is_local:
        return subject
    if isinstance(value, Unknown):
        return replace(subject, wrapper=value)
    if subject.closure is closure:
        return subject
    if free_parameters(closure) and free_parameters(subject.closure)[0].name == subject.variable:
        return _subject_in(closure, None, name, span)
    reason = f"what the wrapper of `{name}` does with `{subject.variable}` cannot be followed"
    return replace(subject, wrapper=Unknown(span, reason))


def _subject_in(closure: Closure, variable: str | None, name: str, span: Span) -> Subject:
    known: list[str] = []
    for layer in _layers(closure):
        if subject := _named_subject(layer, variable) if variable else _first_subject(layer):
            return subject
        known += [local for local in (*_parameters(layer), *_assigned(layer)) if not local.startswith("%")]
    if variable is None:
        raise Unreadable(
            f"`{name}` takes no parameter", span, "Name the local that holds the value with `variable`."
        )
    raise Unresolved(f"`{name}` has no parameter or local `{variable}`{suggestion(variable, known)}", span)


def _first_subject(closure: Closure) -> Subject | None:
    """The first parameter that is not a list of problems, or else the method's receiver."""
    parameters = _parameters(closure)
    candidates = [name for name in parameters if not SINK.fullmatch(name)] or parameters or _receiver(closure)
    return _named_subject(closure, candidates[0]) if candidates else None


def _named_subject(closure: Closure, variable: str) -> Subject | None:
    parameters = _parameters(closure)
    sinks = tuple(name for name in parameters if SINK.fullmatch(name) and name != variable)
    if variable in (*parameters, *_receiver(closure)):
        return Subject(closure, variable, sinks=sinks)
    return Subject(closure, variable, is_local=True, sinks=sinks) if variable in _assigned(closure) else None


def _parameters(closure: Closure) -> list[str]:
    return [parameter.name for parameter in free_parameters(closure)]


def _receiver(closure: Closure) -> list[str]:
    """The name by which a method knows its object, if it has one."""
    function = closure.function
    if closure.receiver and function.receiver == "self":
        return [parameter.name for parameter in function.parameters[:1]]
    return ["this"] if closure.receiver and function.receiver == "this" else []


def _layers(closure: Closure) -> Iterator[Closure]:
    """A function, then those that it wraps."""
    yield closure
    for wrapped in filter(None, map(function_in, reversed(closure.wraps))):
        yield from _layers(wrapped)


def _assigned(closure: Closure) -> list[str]:
    assignments = (part for part in walk(closure.function.body) if isinstance(part, Assign))
    return [assignment.target.name for assignment in assignments if isinstance(assignment.target, Name)]
