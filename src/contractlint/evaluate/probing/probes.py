"""Runs a function with a probe in its input."""

import math
import re
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.dialect import Site, dialect_at
from contractlint.evaluate.facts import JSON, NUMBER, Path, kinds, one_of
from contractlint.evaluate.probing.memory import Memory, Remembering
from contractlint.evaluate.running.calling import is_error_class
from contractlint.evaluate.running.effects import CONTINUATION
from contractlint.evaluate.running.machine import Clue, Frame, is_missing
from contractlint.evaluate.taint import DERIVED, marked, reachable
from contractlint.evaluate.values import (
    MISSING,
    Closure,
    Entry,
    Mark,
    Record,
    Scalar,
    Scope,
    Sequence,
    Unknown,
    Value,
    record,
)
from contractlint.ir.form import Function, Name, Operation, Parameter, Special
from contractlint.shapes.paths import FieldPath, Items, Values, Variant
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized

PROBE, HOLDER = Mark("probe"), Mark("holder")
MAX_SPELLED_ITEMS = 3
STEPS_TO_START = 10
OVERRUN_WEIGHT = 3
"""Where one run has no end, few will, so its steps count several times."""
_CLIENT_ERROR = re.compile(
    r"(?:(?:[sS]tatus(?:Code|_code)?|writeHead|\bcode|abort)\s*[:=(]|[}\"'`],)\s*4(?:00|22)\b|BAD_REQUEST|UNPROCESSABLE"
)
ANY = object()
"""A probe that could be anything, so that every test of it is reached."""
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


def _input_with(path: FieldPath, probe: Value, memory: Memory, size: int | None, depth: int = 0) -> Value:
    """With a `size`, each list or map on the way has just so many items."""
    if depth == len(path):
        return probe
    span, step, inner = probe.span, path[depth], _input_with(path, probe, memory, size, depth + 1)
    rest = memory.unknown((path[:depth], type(step)), _other(span))
    others = [_other(span) for _ in range((size or 1) - 1)]
    if isinstance(step, Variant):
        if isinstance(inner, Record) and step.tag not in inner.entries:
            inner.entries[step.tag] = Entry(Scalar(span, step.tag), marked(Scalar(span, step.value), HOLDER))
        elif isinstance(inner, Unknown) and inner.mark:
            inner.fields[step.tag] = Unknown(span, "the tag", origin="input", fact=one_of(step.value))
        return inner
    if isinstance(step, Items):
        before = (_other(span) for _ in range(min(step.index or 0, 100)))
        is_closed = size is not None and step.index is None
        items = (*before, _present(inner), *(others if is_closed else ()))
        return marked(Sequence(span, items, gap=None if is_closed else rest), HOLDER)
    if not isinstance(step, Values):
        return marked(Record(span, {step: Entry(Scalar(span, step), inner)}, gap=rest), HOLDER)
    keys = (Unknown(span, "the key is not known", origin="input", fact=kinds("string")) for _ in count())
    entries = {key: Entry(key, value) for value, key in zip((inner, *others), keys, strict=False)}
    return marked(Record(span, entries, gap=None if size else rest), HOLDER)


def _other(span: Span) -> Unknown:
    return Unknown(span, "the rest of the value is not known", origin="input", fact=JSON)


def _present(value: Value) -> Value:
    return (
        marked(Scalar(value.span, dialect_at(value.span).nothing), value.mark) if is_missing(value) else value
    )


def _probe_value(probe: Probe, span: Span, mark: Mark) -> Value:
    made: Value
    if probe is ANY:
        made = Unknown(span, "the value is not known", origin="probe", fact=JSON)
    elif probe is Marker.SOME_OBJECT:
        made = Record(span, {}, gap=_other(span))
    elif probe is Marker.SOME_ARRAY:
        made = Sequence(span, (), gap=_other(span))
    elif isinstance(probe, Sized):
        items = tuple(_other(span) for _ in range(min(probe.length, MAX_SPELLED_ITEMS)))
        is_cut = probe.length > len(items)
        made = Sequence(
            span, items, gap=_other(span) if is_cut else None, size=probe.length if is_cut else None
        )
    elif isinstance(probe, dict):
        entries = ((key, _probe_value(value, span, DERIVED)) for key, value in probe.items())
        made = Record(span, {key: Entry(Scalar(span, key), value) for key, value in entries})
    elif isinstance(probe, list):
        made = Sequence(span, tuple(_probe_value(item, span, DERIVED) for item in probe))
    else:
        made = Scalar(span, MISSING if probe is Marker.ABSENT else probe)
    return marked(made, mark)


class Probing(Remembering):
    is_probing = True
    refuses_by_answering = True

    def __init__(
        self, subject: Subject, path: FieldPath, probe: Probe, memory: Memory, size: int | None = None
    ) -> None:
        self.span = subject.closure.span
        super().__init__(dialect_at(self.span), memory)
        self.subject = subject
        self.counts_exactly = size is not None
        self.probe = _probe_value(probe, self.span, PROBE)
        if probe is Marker.SOME_OBJECT and isinstance(self.probe, Record):
            self.probe.gap = memory.unknown((path, str), _other(self.span))
        self.input = _present(_input_with(path, self.probe, memory, size))
        self.is_absent = not path and probe is Marker.ABSENT
        self.path = Path(bound=not subject.is_local)
        self.sinks: list[Sequence] = []
        self.hints = Hints()
        self.closest: tuple[float, Span] | None = None
        """The test that the probe passed most narrowly, in the function that first looks at it."""
        self._looker = self.span
        self._scope: Scope | None = None

    def start(self) -> Value:
        return self.enter(self.subject.closure, self._first_call())

    def run_to_each_return(self, then: Callable[[Value], Value]) -> None:
        """The ways out are not merged, since that would blur what each of them returns."""
        closure, site = self.subject.closure, self._first_call()
        last = self.attempt(lambda: self.run_body(closure.function, self.bound(closure, site), site))
        for end in self.take(0, "return") + last:
            self.merge(self.span, [end])
            self.journal.fork()
            self.attempt(partial(self.each, end.value, then))

    def _first_call(self) -> Site:
        self.frames.append(Frame(self.subject.closure, Site(self.span, ()), 0, is_aside=False))
        return self.frames[0].site

    def finish(self) -> None:
        """Undoes what it did to the module's own objects."""
        self.journal.go(self.journal.start)
        self.memory.steps_left -= STEPS_TO_START + self.steps * (
            OVERRUN_WEIGHT if self.steps > self.max_steps else 1
        )

    def bound(self, closure: Closure, site: Site) -> Scope:
        scope = super().bound(closure, site)
        if self._scope is None:
            self._scope = scope
            for index, parameter in enumerate(free_parameters(closure)):
                scope.names[parameter.name] = self._argument(index, parameter, scope.names[parameter.name])
            if not self.subject.is_local and self.subject.variable not in (
                p.name for p in free_parameters(closure)
            ):
                self._become_receiver(closure, scope)
        return scope

    def _become_receiver(self, closure: Closure, scope: Scope) -> None:
        scope.names[self.subject.variable] = self.input
        if isinstance(self.input, Record):
            self.input.of = closure.receiver

    def _argument(self, index: int, parameter: Parameter, usual: Value) -> Value:
        subject, span = self.subject, parameter.span
        if subject.convention != "plain" and index == (subject.convention == "context"):
            return self._context(span)
        if parameter.name == subject.variable:
            if parameter.kind == "rest":
                return Sequence(span, (*getattr(usual, "items", ()), self.input))
            is_absent = self.dialect.is_python and self.is_absent and parameter.default
            return usual if is_absent else self.input
        if parameter.name in subject.sinks:
            self.sinks.append(Sequence(span, ()))
            return self.sinks[-1]
        is_handed_on = subject.closure.wraps and parameter.kind in ("rest", "keywords")
        is_optional = parameter.default or is_handed_on
        return usual if is_optional else self.memory.unknown(parameter, _unknown_argument(parameter))

    def _context(self, span: Span) -> Value:
        issues = Sequence(span, ())
        self.sinks.append(issues)
        add = Closure(span, _adder(span), Scope(self.subject.closure.scope.module), bound=(issues,))
        context = record(span, value=self.input, issues=issues, addIssue=add)
        context.gap = Unknown(span, "this part of the context is not known")
        return context

    def assigned(self, name: str, value: Value, home: Scope, span: Span) -> Value:
        if self.path.bound or name != self.subject.variable or isinstance(value, Scalar):
            return value
        if not self.is_inside(span):
            return value
        self.path = Path(self.path.facts)
        return self.input

    def is_inside(self, span: Span) -> bool:
        return is_within(span, self.span)

    def pass_on(self, site: Site) -> None:
        if self.refuses_by_answering and (_answers_with_client_error(site) or _hands_on_error(site)):
            self.leave("refused", Sequence(site.span, site.everything))
        if not self.hints.span and any(v.mark is PROBE for v in reachable(site.everything)):
            self.hints.span = site.span
        if not self.path.bound:
            self.call_back(site.everything, site.span)

    def call_back(self, values: tuple[Value, ...], span: Span) -> None:
        """Runs the functions that are handed out, as whoever gets them may."""
        for each in values:
            if isinstance(each, Closure) and self.subject.variable in each.function.mentions:
                self.call_unseen(each, span)

    def call_unseen(self, function: Closure, span: Span) -> Value:
        return self.apply(function, span, *map(_unknown_argument, function.function.parameters))

    def held_against(self, span: Span, distance: float, *operands: Value) -> None:
        if self.closest and self.closest[0] <= distance:
            return
        if any(each.mark and each.mark.role in ("probe", "derived", "kind") for each in operands):
            is_type_test = any(each.mark and each.mark.role == "kind" for each in operands)
            if is_within(span, self._looker) and not (is_type_test and self.closest):
                # The label of a `case` says more than the head of its `switch`.
                apart = (each.span for each in operands if not each.mark and each.span.start >= span.end)
                place = next((at for at in apart if not distance and is_within(at, self._looker)), span)
                self.closest = math.inf if is_type_test else distance, place

    def notice(self, clue: Clue, subject: Value, about: object, span: Span) -> None:
        mark, hints = subject.mark, self.hints
        if mark is None or mark.role not in ("probe", "derived", "length"):
            return
        if not hints.span:
            hints.span, self._looker = span, self.frames[-1].closure.span if self.frames else self.span
        if clue == "truth":
            # Zero is the one number that such a test tells from the others.
            clue, about = ("bound", 0) if mark.role == "probe" else ("look", None)
        is_number = about in NUMBER and abs(about) < float("inf") if clue != "look" else False  # type: ignore[arg-type]
        found: list[Any] | None = None
        if mark.role == "length":
            found = hints.lengths if is_number and isinstance(about, int) else None
        elif clue == "value" and not isinstance(about, Special) and (is_number or about not in NUMBER):
            found = hints.values
        elif clue == "bound" and is_number:
            found = hints.bounds
        elif clue == "pattern":
            found = hints.patterns
        if found is not None and not any(each == about and type(each) is type(about) for each in found):
            found.append(about)


def is_within(inner: Span, outer: Span) -> bool:
    return inner.source is outer.source and outer.start <= inner.start and inner.end <= outer.end


def free_parameters(closure: Closure) -> tuple[Parameter, ...]:
    """Those that a caller gives."""
    function = closure.function
    taken = len(closure.bound) + (function.receiver in ("self", "cls"))
    free = (each for at, each in enumerate(function.parameters) if at >= taken or each.kind == "rest")
    return tuple(each for each in free if each.name not in closure.keywords)


def _answers_with_client_error(site: Site) -> bool:
    """As a handler does with `reply.json(problem, 400)` or `reply.status(400).send(problem)`."""
    span = site.span
    is_last_link = not span.source.text[span.end : span.end + 40].lstrip().startswith(".")
    has_callback = any(isinstance(each, Closure) for each in site.everything)
    return is_last_link and not has_callback and bool(_CLIENT_ERROR.search(span.text))


def _hands_on_error(site: Site) -> bool:
    """As `next(new Error("why"))` does."""
    is_error = isinstance(site[0], Record) and site[0].kind == "instance" and is_error_class(site[0].of)
    return is_error and bool(CONTINUATION.match(site.span.text))


def _unknown_argument(parameter: Parameter) -> Unknown:
    return Unknown(parameter.span, f"the parameter `{parameter.name}` is not known")


def _adder(span: Span) -> Function:
    body = Operation(span, "append", (Name(span, "issues"), Name(span, "issue")))
    return Function(span, "addIssue", (Parameter(span, "issues"), Parameter(span, "issue")), lambda: body)
