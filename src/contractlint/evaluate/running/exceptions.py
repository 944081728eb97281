"""`try`, and which handler takes which error."""

import builtins
from functools import partial

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.running import comparisons
from contractlint.evaluate.running.calling import lineage
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.running.merging import End
from contractlint.evaluate.values import Class, External, Record, Scalar, Scope, Sequence, Unknown, Value
from contractlint.ir.form import Form, Handler, Try

_ROOTS = ("builtins.Exception", "builtins.BaseException")


def run_try(m: Machine, node: Try, scope: Scope) -> Value:
    before, since, done = m.standing, len(m.exits), m.nothing(node.span)
    m.guards += bool(node.handlers)
    ends = m.attempt(lambda: m.run(node.body, scope) and done)
    m.guards -= bool(node.handlers)
    thrown = m.take(since, "throw") if node.handlers else []
    if ends and (otherwise := node.otherwise):
        ends = m.attempt(lambda: m.run(otherwise, scope) and done)
    if thrown:
        error = m.merge(node.span, thrown)
        m.journal.fork()
        ends = m.attempt(lambda: m.each(error, partial(_handle, m, node.handlers, scope)) and done) + ends
    if final := node.final:
        for end in m.take(since):
            m.merge(node.span, [end])
            m.journal.fork()
            m.exits += [
                End(after.version, after.path, end.value, end.label)
                for after in m.attempt(partial(m.run, final, scope))
            ]
    m.merge(node.span, ends, before)
    return m.run(node.final, scope) if node.final else done


def run_promised(m: Machine, node: Form, scope: Scope) -> Value:
    """Runs what `then` or `catch` is called on. An error there is a rejection, which is not followed."""
    since = len(m.exits)
    ends = m.attempt(partial(m.run, node, scope))
    why = Unknown(node.span, f"the promise of {excerpt(node.span)} cannot be followed", origin="probe")
    rejected = [End(end.version, end.path.doubting(why), why) for end in m.take(since, "throw")]
    settled = m.merge(node.span, rejected + ends)
    # An async function is run to its end, so what stands here is the value and not its promise.
    return m.each(settled, lambda value: why if isinstance(value, Scalar | Sequence) else value)


def _handle(m: Machine, handlers: tuple[Handler, ...], scope: Scope, error: Value) -> Value:
    if not handlers:
        m.leave("throw", error)
    handler = handlers[0]
    run = partial(m.run, handler.body, Scope(scope.module, scope, {handler.name: error, "%error": error}))
    if handler.catches is None:
        return run()
    wanted = m.run(handler.catches, scope)
    classes = wanted.items if isinstance(wanted, Sequence) else (wanted,)
    answers = [is_instance(error, each, handler.span) for each in classes]
    unsure = next((each for each in answers if not isinstance(each, Scalar)), Scalar(handler.span, False))
    caught = next((each for each in answers if isinstance(each, Scalar) and each.value), unsure)
    return m.branch(caught, handler.span, run, partial(_handle, m, handlers[1:], scope, error))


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
