"""Finds where in a function the value of a contract is."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.evaluate.calls import function_in
from contractlint.evaluate.probing.probes import Subject, free_parameters
from contractlint.evaluate.values import Closure, Unknown, Value
from contractlint.ir.form import Assign, Name, walk

SINK = re.compile(
    r"_*\w*?(?:err(?:or)?s|issues|problems|violations|failures|diagnostics|findings|reasons|out)", re.I
)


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
    for candidate in _layers(closure):
        parameters = [each.name for each in free_parameters(candidate)]
        sinks = tuple(each for each in parameters if SINK.fullmatch(each) and each != variable)
        receiver = {"self": [p.name for p in candidate.function.parameters[:1]], "this": ["this"]}
        own = receiver.get(candidate.function.receiver or "", []) if candidate.receiver else []
        given = [each for each in parameters if each not in sinks] or parameters or own
        if variable is None and given:
            return Subject(candidate, given[0], sinks=tuple(each for each in sinks if each != given[0]))
        if variable and variable in (*parameters, *own):
            return Subject(candidate, variable, sinks=sinks)
        assigned = _assigned(candidate)
        if variable and variable in assigned:
            return Subject(candidate, variable, is_local=True, sinks=sinks)
        known += [each for each in (*parameters, *assigned) if not each.startswith("%")]
    if variable is None:
        raise Unreadable(
            f"`{name}` takes no parameter", span, "Name the local that holds the value with `variable`."
        )
    raise Unresolved(f"`{name}` has no parameter or local `{variable}`{suggestion(variable, known)}", span)


def _layers(closure: Closure) -> Iterator[Closure]:
    """A function, then those that it wraps."""
    yield closure
    for wrapped in filter(None, map(function_in, reversed(closure.wraps))):
        yield from _layers(wrapped)


def _assigned(closure: Closure) -> list[str]:
    assignments = (each for each in walk(closure.function.body) if isinstance(each, Assign))
    return [each.target.name for each in assignments if isinstance(each.target, Name)]
