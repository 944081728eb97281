"""Loops over lists whose items may be partly unknown."""

from collections.abc import Callable
from functools import partial

from contractlint.core.source import Span
from contractlint.evaluate.facts import NUMBER, STRING, kinds
from contractlint.evaluate.paths import Choice, Option, alternatives
from contractlint.evaluate.running.containers import append, elements, extend, some_extra, unknown_length
from contractlint.evaluate.running.journal import WHOLE, Contents, Version, apart, read, written
from contractlint.evaluate.running.machine import Machine, Thunk
from contractlint.evaluate.running.merging import choice
from contractlint.evaluate.taint import answer, computed, recipe_of, unknown_from
from contractlint.evaluate.values import Scalar, Scope, Sequence, Text, Unknown, Value, string_of, tick

MAX_COUNTED_TURNS = 12


class _NoGlobals:
    def lookup(self, name: str, span: Span) -> Value:
        return Unknown(span, f"`{name}` is not known")


_NO_GLOBALS = _NoGlobals()


def for_each(m: Machine, source: Sequence, span: Span, visit: Callable[[Value, Value], object]) -> Value:
    """`visit` takes an item and its index. Unknown items are stood in for by one that may be there."""
    done = m.nothing(span)
    items, gap, looks = source.items, source.gap, m.looks
    for index, item in enumerate(items):
        m.step(span)
        visit(item, Scalar(span, index))
    if gap:
        others = Unknown(span, "the index is not known", origin="input", fact=NUMBER, least=len(items))

        def visit_another() -> Value:
            visit(some_extra(m, source, span), others)
            return done

        if m.counts_exactly and gap.most is not None and gap.most <= MAX_COUNTED_TURNS:
            for _ in range(gap.most):
                perhaps(m, gap, span, visit_another, done, once=True)
        else:
            perhaps(m, gap, span, visit_another, done, saw_probe=m.looks != looks)
    return done


def indexes(count: Unknown, span: Span) -> Sequence:
    """Those of a list whose length is not known."""
    rest = Unknown(span, "the index is not known", origin="input", fact=NUMBER, least=count.least)
    return Sequence(span, tuple(Scalar(span, i) for i in range(count.least)), gap=rest, extras=(rest,))


def perhaps(
    m: Machine,
    gap: Unknown,
    span: Span,
    run: Thunk,
    done: Value,
    *,
    once: bool = False,
    saw_probe: bool = False,
) -> None:
    """Runs something that may happen any number of times."""
    start, time, looks, strays = m.journal.now, tick(), m.looks, len(m.strays)
    turn = Unknown(gap.span, gap.reason, origin=gap.origin, recipe=recipe_of(gap), of_input=gap.of_input)

    def skip() -> Value:
        m.path = m.path.emptying(gap)
        return done

    m.branch(turn, span, run, skip)
    if not once:
        widen(m, start, time, gap, saw_probe=saw_probe)
    if gap.origin == "code" and m.looks != looks:
        m.lose(gap)
    if m.strays[strays:]:
        m.lose(m.strays[-1])


def widen(m: Machine, start: Version, time: int, gap: Unknown, *, saw_probe: bool = False) -> None:
    """A number or a string that one more turn of a loop has changed could be changed by any number more."""
    for owner, key in written(apart(m.journal.now, start)[1]):
        value = read(owner, key)
        if isinstance(owner, Sequence) and owner.born < time and owner.gap:
            owner.gap.most = None
        if isinstance(owner, Scope) and owner.born < time and isinstance(value, Choice):
            grown = [o for o in value.options if _can_grow(o.value)]
            if len(grown) > 1:
                later = unknown_from(value.span, gap, *(o.value for o in grown))
                later.fact = STRING if string_of(grown[0].value) is not None else None
                if least := _least_count([o.value for o in grown]):
                    later.least, later.fact, later.is_count = least, kinds("number"), True
                later.counts_probe = saw_probe
                m.journal.write(
                    owner, key, Choice(value.span, (*value.options, Option(later, grown[0].path)))
                )


def _least_count(values: list[Value]) -> int:
    """The least that a rising count can be after another turn. Its values come latest first."""
    counts = [each.value for each in values if isinstance(each, Scalar) and type(each.value) is int]
    is_rising = len(counts) == len(values) and counts[0] > counts[-1] >= 0
    return min(counts) + 1 if is_rising else 0


def _can_grow(value: Value) -> bool:
    return isinstance(value, Text) or (isinstance(value, Scalar) and type(value.value) in (int, float, str))


def search(
    m: Machine,
    source: Sequence,
    span: Span,
    test: Callable[[Value, Value], Value],
    *,
    wanted: bool,
    found: Callable[[Value, Value], Value],
    otherwise: Value,
) -> Value:
    """Stops at the first item whose test has the wanted truth."""
    label, before = f"found {tick()}", m.path.cause

    def visit(item: Value, index: Value) -> None:
        stop, go_on = (lambda: m.leave(label, found(item, index))), (lambda: otherwise)
        m.branch(test(item, index), span, *((stop, go_on) if wanted else (go_on, stop)))

    def run() -> Value:
        for_each(m, source, span, visit)
        return otherwise if source.items else _because_of(otherwise, source)

    return m.explained(m.catching(label, span, run), before)


def _because_of(value: Value, source: Value) -> Value:
    if not isinstance(value, Scalar) or not source.mark:
        return value
    return answer(value.span, value.value, source)


def any_holds(
    m: Machine, source: Sequence, span: Span, test: Callable[[Value, Value], Value], *, wanted: bool = True
) -> Value:
    """With `wanted` false it tells whether all hold."""
    stop = Scalar(span, wanted)
    return search(
        m, source, span, test, wanted=wanted, found=lambda *_: stop, otherwise=Scalar(span, not wanted)
    )


def mapped(m: Machine, source: Sequence, span: Span, change: Callable[[Value, Value], Value]) -> Sequence:
    result = Sequence(span, ())
    for_each(m, source, span, lambda item, index: append(m, result, change(item, index)))
    contents = read(result, WHOLE)
    mark = computed(Scalar(span, None), source).mark
    # Both lists are empty on the same paths, which sharing the gap tells.
    is_alike = source.extras and source.gap and contents.gap and source.gap.origin == contents.gap.origin
    gap = source.gap if is_alike else contents.gap
    m.journal.write(result, WHOLE, Contents(contents.items, gap, contents.extras, mark, source.size))
    return result


def filtered(m: Machine, source: Sequence, span: Span, test: Callable[[Value, Value], Value]) -> Sequence:
    result = Sequence(span, ())

    def keep(item: Value) -> Value:
        append(m, result, choice(span, m.options(item)) if isinstance(item, Choice) else item)
        return result

    for_each(m, source, span, lambda v, i: m.branch(test(v, i), span, partial(keep, v), lambda: result))
    if source.gap and result.gap and result.gap.origin == "input":
        kept = {one for each in (*result.items, *result.extras) for one in alternatives(each)}
        if any(kept.isdisjoint(alternatives(item)) for item in source.items):
            whole = unknown_length(m, source, len(source.items), span)
            unknown_length(m, result, len(result.items) or 1, span).below = whole
    return result


def folded(
    m: Machine, source: Sequence, span: Span, start: Value | None, add: Callable[[Value, Value, Value], Value]
) -> Value | None:
    """`add` takes the total, an item and its index. Without a start, the first item is the total."""
    if start is None and not source.items:
        return None
    state = Scope(_NO_GLOBALS, names={"total": start} if start else {})

    def visit(item: Value, index: Value) -> None:
        total = state.names.get("total")
        m.journal.write(state, "total", add(total, item, index) if total else item)

    for_each(m, source, span, visit)
    return state.names["total"]


def flattened(m: Machine, source: Sequence, span: Span) -> Sequence:
    result = Sequence(span, ())
    for_each(
        m, source, span, lambda item, _: m.each(item, lambda one: extend(m, result, elements(m, one, span)))
    )
    return result
