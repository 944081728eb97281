"""What other packages call to evaluate code. Nothing here raises: what goes wrong gives an `Unknown`."""

from contractlint.core.source import Span
from contractlint.evaluate.running.calling import lineage, settled
from contractlint.evaluate.running.interpreter import evaluate, run_alone
from contractlint.evaluate.running.machine import with_receiver
from contractlint.evaluate.values import Class, Closure, Record, Scalar, Unknown, Value

__all__ = ["evaluate", "function_in", "invoke", "member", "member_names", "settled"]


def invoke(function: Value, *arguments: Value, receiver: Value | None = None) -> Value:
    callee = with_receiver(function, receiver) if receiver else function
    return run_alone(function.span, lambda machine: machine.apply(callee, function.span, *arguments))


def member(owner: Value, name: str, span: Span) -> Value:
    return run_alone(
        span,
        lambda machine: machine.dialect.member(machine, owner, Scalar(span, name), span, _is_dict(owner)),
        owner,
    )


def member_names(owner: Value) -> list[str]:
    own = [str(key) for key in owner.entries] if isinstance(owner, Record) else []
    classes = lineage(owner.of if isinstance(owner, Record) else owner)
    return own + [name for cls in classes if isinstance(cls, Class) for name in cls.form.members]


def function_in(value: Value) -> Closure | None:
    """A function, or the last one that was handed to a wrapper which cannot be followed."""
    if isinstance(value, Closure):
        return value
    if not isinstance(value, Unknown):
        return None
    return next(filter(None, map(function_in, reversed(value.arguments))), None)


def _is_dict(owner: Value) -> bool:
    return isinstance(owner, Record) and owner.kind == "object"
