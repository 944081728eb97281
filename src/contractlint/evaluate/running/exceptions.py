"""`try`, and which handler takes which error."""

import builtins
from functools import partial

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.running import comparisons
from contractlint.evaluate.running.calling import lineage
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.running.merging import PathEnd
from contractlint.evaluate.values import Class, External, Record, Scalar, Scope, Sequence, Unknown, Value
from contractlint.ir.form import Form, Handler, Try

_ROOTS = ("builtins.Exception", "builtins.BaseException")


def run_try(machine: Machine, node: Try, scope: Scope) -> Value:
    before, since, done = machine.progress, len(machine.exits), machine.nothing(node.span)
    machine.open_try_blocks += bool(node.handlers)
    ends = machine.attempt(lambda: machine.run(node.body, scope) and done)
    machine.open_try_blocks -= bool(node.handlers)
    thrown = machine.take_exits(since, "throw") if node.handlers else []
    if ends and (otherwise := node.otherwise):
        ends = machine.attempt(lambda: machine.run(otherwise, scope) and done)
    if thrown:
        error = machine.merge(node.span, thrown)
        machine.journal.fork()
        ends = (
            machine.attempt(
                lambda: machine.per_option(error, partial(_handle, machine, node.handlers, scope)) and done
            )
            + ends
        )
    if final := node.final:
        for end in machine.take_exits(since):
            machine.merge(node.span, [end])
            machine.journal.fork()
            machine.exits += [
                PathEnd(after.version, after.path, end.value, end.label)
                for after in machine.attempt(partial(machine.run, final, scope))
            ]
    machine.merge(node.span, ends, before)
    return machine.run(node.final, scope) if node.final else done


def run_promised(machine: Machine, node: Form, scope: Scope) -> Value:
    """Runs what `then` or `catch` is called on. An error there is a rejection, which is not followed."""
    since = len(machine.exits)
    ends = machine.attempt(partial(machine.run, node, scope))
    why = Unknown(node.span, f"the promise of {excerpt(node.span)} cannot be followed", origin="probe")
    rejected = [
        PathEnd(end.version, end.path.doubting(why), why) for end in machine.take_exits(since, "throw")
    ]
    settled = machine.merge(node.span, rejected + ends)
    # An async function is run to its end, so what stands here is the value and not its promise.
    return machine.per_option(settled, lambda value: why if isinstance(value, Scalar | Sequence) else value)


def _handle(machine: Machine, handlers: tuple[Handler, ...], scope: Scope, error: Value) -> Value:
    if not handlers:
        machine.leave("throw", error)
    handler = handlers[0]
    run = partial(
        machine.run, handler.body, Scope(scope.module, scope, {handler.name: error, "%error": error})
    )
    if handler.catches is None:
        return run()
    wanted = machine.run(handler.catches, scope)
    classes = wanted.items if isinstance(wanted, Sequence) else (wanted,)
    answers = [is_instance(error, cls, handler.span) for cls in classes]
    unsure = next(
        (result for result in answers if not isinstance(result, Scalar)), Scalar(handler.span, False)
    )
    caught = next((result for result in answers if isinstance(result, Scalar) and result.value), unsure)
    return machine.branch(caught, handler.span, run, partial(_handle, machine, handlers[1:], scope, error))


def is_instance(value: Value, cls: Value, span: Span) -> Value:
    """Tests the class of an error, or of an instance of one of the repository's classes."""
    if getattr(cls, "name", None) in _ROOTS:
        return Scalar(span, True)
    of = value.of if isinstance(value, Record) else value if isinstance(value, Class | External) else None
    if of is None:
        return comparisons.undecided(span, value)
    ancestors = list(lineage(of))
    if any(_counts_as(ancestor, cls) for ancestor in ancestors):
        return Scalar(span, True)
    # A library's class may have any base, except one of the repository's own.
    is_known = isinstance(cls, Class) or not any(map(_is_from_library, ancestors))
    return Scalar(span, False) if is_known else comparisons.undecided(span, cls)


def _counts_as(ancestor: Value, cls: Value) -> bool:
    name = getattr(cls, "name", None)
    if ancestor is cls or (name and getattr(ancestor, "name", None) == name):
        return True
    if isinstance(ancestor, Class):
        return False
    ours, theirs = _builtin(ancestor), _builtin(cls)
    return name == "Error" or bool(ours and theirs and issubclass(ours, theirs))


def _is_from_library(cls: Value) -> bool:
    return not isinstance(cls, Class) and not _builtin(cls) and "." in getattr(cls, "name", ".")


def _builtin(cls: Value) -> type | None:
    module, _, name = getattr(cls, "name", "").partition(".")
    found = getattr(builtins, name, None) if module == "builtins" else None
    return found if isinstance(found, type) else None
