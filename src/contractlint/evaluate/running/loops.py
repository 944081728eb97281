"""Loops, whose number of turns or whose items may be partly unknown."""

from collections.abc import Callable
from functools import partial

from contractlint.core.source import Span
from contractlint.evaluate.facts import NUMBER, STRING, kinds
from contractlint.evaluate.paths import Choice, Option, alternatives
from contractlint.evaluate.running.containers import append, elements, extend, some_extra, unknown_length
from contractlint.evaluate.running.journal import WHOLE, Contents, Version, divergence, read, written
from contractlint.evaluate.running.machine import Machine, NoPathLeft, Thunk
from contractlint.evaluate.running.merging import choice
from contractlint.evaluate.running.narrowing import joined
from contractlint.evaluate.taint import answer, computed, fingerprint_of, unknown_from
from contractlint.evaluate.values import Scalar, Scope, Sequence, Text, Unknown, Value, string_of, tick
from contractlint.ir.form import Constant, While

MAX_TURNS = 60_000
MAX_COUNTED_TURNS = 12
"""A gap that holds at most this many items gets one turn for each, so that counts stay exact."""


class _NoGlobals:
    def lookup(self, name: str, span: Span) -> Value:
        return Unknown(span, f"`{name}` is not known")


_NO_GLOBALS = _NoGlobals()


def for_each(
    machine: Machine, source: Sequence, span: Span, visit: Callable[[Value, Value], object]
) -> Value:
    """Calls `visit` with each item and its index. One item that may be there stands for the unknown ones."""
    done = machine.nothing(span)
    items, gap, looks = source.items, source.gap, machine.probe_tests
    for index, item in enumerate(items):
        machine.step(span)
        visit(item, Scalar(span, index))
    if gap:
        others = Unknown(span, "the index is not known", origin="input", fact=NUMBER, least=len(items))

        def visit_another() -> Value:
            visit(some_extra(machine, source, span), others)
            return done

        if machine.counts_exactly and gap.most is not None and gap.most <= MAX_COUNTED_TURNS:
            for _ in range(gap.most):
                maybe_repeat(machine, gap, span, visit_another, done, once=True)
        else:
            maybe_repeat(machine, gap, span, visit_another, done, saw_probe=machine.probe_tests != looks)
    return done


def indexes(count: Unknown, span: Span) -> Sequence:
    """The indexes of a list whose length is not known."""
    rest = Unknown(span, "the index is not known", origin="input", fact=NUMBER, least=count.least)
    return Sequence(
        span, tuple(Scalar(span, index) for index in range(count.least)), gap=rest, extras=(rest,)
    )


def maybe_repeat(
    machine: Machine,
    gap: Unknown,
    span: Span,
    run: Thunk,
    done: Value,
    *,
    once: bool = False,
    saw_probe: bool = False,
) -> None:
    """Runs something that may happen any number of times."""
    start, time, looks, untracked_items = (
        machine.journal.now,
        tick(),
        machine.probe_tests,
        len(machine.untracked_items),
    )
    turn = Unknown(
        gap.span, gap.reason, origin=gap.origin, fingerprint=fingerprint_of(gap), of_input=gap.of_input
    )

    def skip() -> Value:
        machine.path = machine.path.emptying(gap)
        return done

    machine.branch(turn, span, run, skip)
    if not once:
        widen(machine, start, time, gap, saw_probe=saw_probe)
    if gap.origin == "code" and machine.probe_tests != looks:
        machine.cast_doubt(gap)
    if machine.untracked_items[untracked_items:]:
        machine.cast_doubt(machine.untracked_items[-1])


def widen(machine: Machine, start: Version, time: int, gap: Unknown, *, saw_probe: bool = False) -> None:
    """Lets each number or string that one turn of a loop has changed be changed by any number of turns."""
    for owner, key in written(divergence(machine.journal.now, start)[1]):
        value = read(owner, key)
        if isinstance(owner, Sequence) and owner.created < time and owner.gap:
            owner.gap.most = None
        if isinstance(owner, Scope) and owner.created < time and isinstance(value, Choice):
            grown = [option for option in value.options if _can_grow(option.value)]
            if len(grown) > 1:
                later = unknown_from(value.span, gap, *(option.value for option in grown))
                later.fact = STRING if string_of(grown[0].value) is not None else None
                if least := _least_count([option.value for option in grown]):
                    later.least, later.fact, later.is_count = least, kinds("number"), True
                later.counts_probe = saw_probe
                machine.journal.write(
                    owner, key, Choice(value.span, (*value.options, Option(later, grown[0].path)))
                )


def _least_count(values: list[Value]) -> int:
    """The least that a rising count can be after another turn. Its values come latest first."""
    counts = [value.value for value in values if isinstance(value, Scalar) and type(value.value) is int]
    is_rising = len(counts) == len(values) and counts[0] > counts[-1] >= 0
    return min(counts) + 1 if is_rising else 0


def _can_grow(value: Value) -> bool:
    return isinstance(value, Text) or (isinstance(value, Scalar) and type(value.value) in (int, float, str))


def search(
    machine: Machine,
    source: Sequence,
    span: Span,
    test: Callable[[Value, Value], Value],
    *,
    wanted: bool,
    found: Callable[[Value, Value], Value],
    otherwise: Value,
) -> Value:
    """Stops at the first item whose test has the wanted truth."""
    label, before = f"found {tick()}", machine.path.cause

    def visit(item: Value, index: Value) -> None:
        stop, go_on = (lambda: machine.leave(label, found(item, index))), (lambda: otherwise)
        machine.branch(test(item, index), span, *((stop, go_on) if wanted else (go_on, stop)))

    def run() -> Value:
        for_each(machine, source, span, visit)
        return otherwise if source.items else _because_of(otherwise, source)

    return machine.explained(machine.catching(label, span, run), before)


def _because_of(value: Value, source: Value) -> Value:
    if not isinstance(value, Scalar) or not source.mark:
        return value
    return answer(value.span, value.value, source)


def any_holds(
    machine: Machine,
    source: Sequence,
    span: Span,
    test: Callable[[Value, Value], Value],
    *,
    wanted: bool = True,
) -> Value:
    """Tells whether the test holds for any item. With `wanted` false it tells whether it holds for all."""
    stop = Scalar(span, wanted)
    return search(
        machine, source, span, test, wanted=wanted, found=lambda *_: stop, otherwise=Scalar(span, not wanted)
    )


def mapped(
    machine: Machine, source: Sequence, span: Span, change: Callable[[Value, Value], Value]
) -> Sequence:
    result = Sequence(span, ())
    for_each(machine, source, span, lambda item, index: append(machine, result, change(item, index)))
    contents = read(result, WHOLE)
    mark = computed(Scalar(span, None), source).mark
    # Both lists are empty on the same paths, which sharing the gap tells.
    is_alike = source.extras and source.gap and contents.gap and source.gap.origin == contents.gap.origin
    gap = source.gap if is_alike else contents.gap
    machine.journal.write(result, WHOLE, Contents(contents.items, gap, contents.extras, mark, source.size))
    return result


def filtered(
    machine: Machine, source: Sequence, span: Span, test: Callable[[Value, Value], Value]
) -> Sequence:
    result = Sequence(span, ())

    def keep(item: Value) -> Value:
        append(machine, result, choice(span, machine.options(item)) if isinstance(item, Choice) else item)
        return result

    for_each(
        machine,
        source,
        span,
        lambda value, index: machine.branch(test(value, index), span, partial(keep, value), lambda: result),
    )
    if source.gap and result.gap and result.gap.origin == "input":
        kept = {alternative for item in (*result.items, *result.extras) for alternative in alternatives(item)}
        if any(kept.isdisjoint(alternatives(item)) for item in source.items):
            whole = unknown_length(machine, source, len(source.items), span)
            unknown_length(machine, result, len(result.items) or 1, span).below = whole
    return result


def folded(
    machine: Machine,
    source: Sequence,
    span: Span,
    start: Value | None,
    add: Callable[[Value, Value, Value], Value],
) -> Value | None:
    """Reduces a list. `add` takes the total, an item and its index. The default start is the first item."""
    if start is None and not source.items:
        return None
    state = Scope(_NO_GLOBALS, names={"total": start} if start else {})

    def visit(item: Value, index: Value) -> None:
        total = state.names.get("total")
        machine.journal.write(state, "total", add(total, item, index) if total else item)

    for_each(machine, source, span, visit)
    return state.names["total"]


def flattened(machine: Machine, source: Sequence, span: Span) -> Sequence:
    result = Sequence(span, ())
    for_each(
        machine,
        source,
        span,
        lambda item, _: machine.per_option(
            item, lambda option: extend(machine, result, elements(machine, option, span))
        ),
    )
    return result


def run_while(machine: Machine, node: While, scope: Scope) -> Value:
    done = machine.nothing(node.span)
    turn = partial(machine.run, node.body, scope)
    for _ in range(MAX_TURNS):
        facts, exits = machine.path.facts, len(machine.exits)
        start, time = machine.journal.now, tick()
        test = machine.run(node.test, scope)
        go_on, stop = machine.split_by(test, machine.dialect.truthy, node.test.span)
        if not go_on:
            machine.path = joined(stop)
            break
        if stop:
            maybe_repeat(machine, _bound_of(test, node.test.span), node.span, lambda: turn() and done, done)
            break
        machine.path = joined(go_on)
        turn()
        if isinstance(node.test, Constant) and len(machine.exits) > exits and machine.path.facts is not facts:
            # `while (true)` with an unknown way out: one more turn stands for all the rest.
            widen(machine, start, time, unknown_from(node.span))
            turn()
            raise NoPathLeft
    return done


def _bound_of(test: Value, span: Span) -> Unknown:
    """What decides how long a loop goes on."""
    if isinstance(test, Unknown):
        return test
    doubts = (option.path.doubt for option in test.options) if isinstance(test, Choice) else ()
    return next(filter(None, doubts), None) or Unknown(
        span, "the end of this loop is not known", origin="input"
    )
