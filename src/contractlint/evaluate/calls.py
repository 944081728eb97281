"""Evaluates code from outside the evaluator. Nothing here raises: what goes wrong gives an `Unknown`."""

from collections.abc import Callable

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.dialect import dialect_at
from contractlint.evaluate.running.calling import lineage, settled
from contractlint.evaluate.running.interpreter import Interpreter
from contractlint.evaluate.running.machine import Overrun, Stopped, with_receiver
from contractlint.evaluate.taint import as_constant
from contractlint.evaluate.values import Class, Closure, Record, Scalar, Scope, Unknown, Value
from contractlint.ir.form import Form

__all__ = ["evaluate", "function_in", "invoke", "member", "member_names", "settled"]


def evaluate(form: Form, scope: Scope) -> Value:
    return as_constant(_finished(form.span, lambda m: m.run(form, scope)))


def invoke(function: Value, *arguments: Value, receiver: Value | None = None) -> Value:
    callee = with_receiver(function, receiver) if receiver else function
    return _finished(function.span, lambda m: m.apply(callee, function.span, *arguments))


def member(owner: Value, name: str, span: Span) -> Value:
    return _finished(
        span, lambda m: m.dialect.member(m, owner, Scalar(span, name), span, _is_dict(owner)), owner
    )


def member_names(owner: Value) -> list[str]:
    own = [str(key) for key in owner.entries] if isinstance(owner, Record) else []
    classes = lineage(owner.of if isinstance(owner, Record) else owner)
    return own + [name for each in classes if isinstance(each, Class) for name in each.form.members]


def function_in(value: Value) -> Closure | None:
    """A function, or the last one that was handed to a wrapper which cannot be followed."""
    if isinstance(value, Closure):
        return value
    if not isinstance(value, Unknown):
        return None
    return next(filter(None, map(function_in, reversed(value.arguments))), None)


def _is_dict(owner: Value) -> bool:
    return isinstance(owner, Record) and owner.kind == "object"


def _finished(span: Span, run: Callable[[Interpreter], Value], like: Value | None = None) -> Value:
    m = Interpreter(dialect_at(span if span.source.path or like is None else like.span))
    m.max_steps += span.end - span.start  # What is merely long, such as a generated schema, is no runaway.
    try:
        return settled(run(m))
    except Stopped:
        place = m.exits[-1].value.span if m.exits else span
        return Unknown(place, f"{excerpt(span)} throws, or could not be evaluated")
    except Overrun as overrun:
        return Unknown(overrun.span, f"{excerpt(span)} takes too many steps to evaluate")
    except RecursionError:
        return Unknown(span, f"{excerpt(span)} is nested too deeply to evaluate")
