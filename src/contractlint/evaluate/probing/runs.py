"""Runs a function with a probe in its input."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from contractlint.core.source import Span
from contractlint.evaluate.dialects import dialect_at
from contractlint.evaluate.facts import NUMBER
from contractlint.evaluate.paths import Path
from contractlint.evaluate.probing.inputs import PROBE, as_present, input_with, other_part, probe_as_value
from contractlint.evaluate.probing.memo import MemoizingInterpreter, SharedMemo
from contractlint.evaluate.probing.replies import answers_with_client_error, hands_on_error
from contractlint.evaluate.probing.subjects import Subject, free_parameters
from contractlint.evaluate.running.machine import Clue, Frame
from contractlint.evaluate.taint import reachable
from contractlint.evaluate.values import (
    Closure,
    Record,
    Scalar,
    Scope,
    Sequence,
    Site,
    Unknown,
    Value,
    record,
)
from contractlint.ir.form import Function, Name, Operation, Parameter, Special
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Marker, Probe

STEPS_TO_START = 10
OVERRUN_WEIGHT = 3
"""If one run has no end, the next will hardly have one, so its steps count several times."""


class ProbeRun(MemoizingInterpreter):
    """One run of a function on one probe. It gathers hints about which other values are worth trying."""

    is_probing = True
    refuses_by_answering = True

    def __init__(
        self, subject: Subject, path: FieldPath, probe: Probe, memo: SharedMemo, size: int | None = None
    ) -> None:
        self.span = subject.closure.span
        super().__init__(dialect_at(self.span), memo)
        self.subject = subject
        self.counts_exactly = size is not None
        self.probe = probe_as_value(probe, self.span, PROBE)
        if probe is Marker.SOME_OBJECT and isinstance(self.probe, Record):
            self.probe.gap = memo.unknown((path, str), other_part(self.span))
        self.input = as_present(input_with(path, self.probe, memo, size))
        self.is_absent = not path and probe is Marker.ABSENT
        self.path = Path(has_input=not subject.is_local)
        self.sinks: list[Sequence] = []
        self.hints = Hints()
        self.closest: tuple[float, Span] | None = None
        """The test that the probe passed most narrowly, in the function that first looks at it."""
        self._first_user = self.span
        self._scope: Scope | None = None

    def start(self) -> Value:
        return self.enter(self.subject.closure, self._first_call())

    def run_to_each_return(self, then: Callable[[Value], Value]) -> None:
        """Calls `then` with each returned value on its own path, since merging them would blur them."""
        closure, site = self.subject.closure, self._first_call()
        last = self.attempt(
            lambda: self.run_body(closure.function, self.bind_parameters(closure, site), site)
        )
        for end in self.take_exits(0, "return") + last:
            self.merge(self.span, [end])
            self.journal.fork()
            self.attempt(partial(self.per_option, end.value, then))

    def _first_call(self) -> Site:
        self.frames.append(Frame(self.subject.closure, Site(self.span, ()), 0, is_side_call=False))
        return self.frames[0].site

    def finish(self) -> None:
        """Undoes what the run did to the module's own objects, and charges its steps to the budget."""
        self.journal.restore(self.journal.start)
        weight = OVERRUN_WEIGHT if self.steps > self.max_steps else 1
        self.memo.budget.try_spend(STEPS_TO_START + weight * self.steps)

    def bind_parameters(self, closure: Closure, site: Site) -> Scope:
        scope = super().bind_parameters(closure, site)
        if self._scope is None:
            self._scope = scope
            for index, parameter in enumerate(free_parameters(closure)):
                scope.names[parameter.name] = self._argument(index, parameter, scope.names[parameter.name])
            if not self.subject.is_local and self.subject.variable not in (
                parameter.name for parameter in free_parameters(closure)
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
        return usual if is_optional else self.memo.unknown(parameter, _unknown_argument(parameter))

    def _context(self, span: Span) -> Value:
        issues = Sequence(span, ())
        self.sinks.append(issues)
        add = Closure(span, _adder(span), Scope(self.subject.closure.scope.module), bound=(issues,))
        context = record(span, value=self.input, issues=issues, addIssue=add)
        context.gap = Unknown(span, "this part of the context is not known")
        return context

    def assigned(self, name: str, value: Value, home: Scope, span: Span) -> Value:
        if self.path.has_input or name != self.subject.variable or isinstance(value, Scalar):
            return value
        if not self.is_inside(span):
            return value
        self.path = Path(self.path.facts)
        return self.input

    def is_inside(self, span: Span) -> bool:
        return is_within(span, self.span)

    def note_unfollowed_call(self, site: Site) -> None:
        if self.refuses_by_answering and (answers_with_client_error(site) or hands_on_error(site)):
            self.leave("refused", Sequence(site.span, site.everything))
        if not self.hints.span and any(value.mark is PROBE for value in reachable(site.everything)):
            self.hints.span = site.span
        if not self.path.has_input:
            self.call_back(site.everything, site.span)

    def call_back(self, values: tuple[Value, ...], span: Span) -> None:
        """Runs the functions that are handed out, as whoever gets them may."""
        for value in values:
            if isinstance(value, Closure) and self.subject.variable in value.function.mentions:
                self.call_unseen(value, span)

    def call_unseen(self, function: Closure, span: Span) -> Value:
        return self.apply(function, span, *map(_unknown_argument, function.function.parameters))

    def note_comparison(self, span: Span, distance: float, *operands: Value) -> None:
        if self.closest and self.closest[0] <= distance:
            return
        roles = {operand.mark.role for operand in operands if operand.mark}
        if roles.isdisjoint(("probe", "derived", "kind")) or not is_within(span, self._first_user):
            return
        is_type_test = "kind" in roles
        if not (is_type_test and self.closest):
            place = span if distance else self._case_label(span, operands)
            self.closest = math.inf if is_type_test else distance, place

    def _case_label(self, test: Span, operands: tuple[Value, ...]) -> Span:
        """The label of a `case` says more than the head of its `switch`. Any other test stands for itself."""
        for operand in operands:
            if (
                not operand.mark
                and operand.span.start >= test.end
                and is_within(operand.span, self._first_user)
            ):
                return operand.span
        return test

    def notice(self, clue: Clue, subject: Value, about: object, span: Span) -> None:
        mark, hints = subject.mark, self.hints
        if mark is None or mark.role not in ("probe", "derived", "length"):
            return
        if not hints.span:
            hints.span, self._first_user = span, self.frames[-1].closure.span if self.frames else self.span
        if clue == "truth":
            # Zero is the one number that such a test tells from the others.
            clue, about = ("bound", 0) if mark.role == "probe" else ("look", None)
        found = _hints_for(hints, clue, about, is_length=mark.role == "length")
        if found is not None and not any(hint == about and type(hint) is type(about) for hint in found):
            found.append(about)


def _hints_for(hints: Hints, clue: Clue, about: Any, *, is_length: bool) -> list[Any] | None:
    """The list of hints in which a clue belongs, or None if it suggests no value to try."""
    if clue == "look":
        return None
    is_finite = about in NUMBER and abs(about) < math.inf
    if is_length:
        return hints.lengths if is_finite and isinstance(about, int) else None
    if clue == "value":
        is_json = not isinstance(about, Special) and (is_finite or about not in NUMBER)
        return hints.values if is_json else None
    if clue == "bound":
        return hints.bounds if is_finite else None
    return hints.patterns


def is_within(inner: Span, outer: Span) -> bool:
    return inner.source is outer.source and outer.start <= inner.start and inner.end <= outer.end


def _unknown_argument(parameter: Parameter) -> Unknown:
    return Unknown(parameter.span, f"the parameter `{parameter.name}` is not known")


def _adder(span: Span) -> Function:
    body = Operation(span, "append", (Name(span, "issues"), Name(span, "issue")))
    return Function(span, "addIssue", (Parameter(span, "issues"), Parameter(span, "issue")), lambda: body)
