"""Functions as declarations: they are run on probes, not matched against patterns."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Literal

from contractlint.core.source import Span
from contractlint.evaluate.facts import STRING, kinds
from contractlint.evaluate.probing.memory import Memory
from contractlint.evaluate.probing.probes import ANY, OVERRUN_WEIGHT, Probing, Subject, free_parameters
from contractlint.evaluate.probing.results import Style, conclude, declared_style, message_in, style_of
from contractlint.evaluate.probing.subjects import subject_of
from contractlint.evaluate.running.machine import Overrun
from contractlint.evaluate.running.merging import End
from contractlint.evaluate.values import Choice, Closure, Record, Unknown, Value, excerpt
from contractlint.ir.form import Leave, walk
from contractlint.notations.references import Reference
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import VALIDATOR, Declaration
from contractlint.shapes.model import Anything, Probed
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Probe, Validator, Verdict

MAX_TOTAL_STEPS = 500_000
_TOO_LONG = "this function takes too many steps to follow"


class StepBudget:
    """A service of the project: the steps that each function gets for all of its probes together."""

    def __init__(self, _: Project) -> None:
        self.steps = MAX_TOTAL_STEPS


def function_declaration(
    project: Project, name: str, span: Span, function: Closure, reference: Reference
) -> Declaration:
    subject = subject_of(function, reference.variable, name, span)
    steps = project.service(StepBudget).steps
    if reference.as_ != "default":
        shape = Probed(span, FunctionValidator(subject, steps=steps))
        return Declaration(name, span, VALIDATOR, shape, shape)
    from contractlint.evaluate.defaults.uses import FunctionDefaults

    unused = Anything(span)
    return Declaration(name, span, VALIDATOR, unused, unused, applier=FunctionDefaults(subject, steps))


def validator(function: Value, style: Literal["predicate", "thrower", "context", "payload"]) -> Validator:
    """A refinement or a field validator, whose library says how it refuses."""
    if not isinstance(closure := function, Closure):
        return _Unfollowed(function)
    first = next((each.name for each in free_parameters(closure)), "%value")
    if style in ("context", "payload"):
        return FunctionValidator(Subject(closure, first, convention=style), "thrower")
    return FunctionValidator(Subject(closure, first), style)


class FunctionValidator:
    def __init__(self, subject: Subject, style: Style | None = None, steps: int = MAX_TOTAL_STEPS) -> None:
        self._subject = subject
        self._given_style = style
        self._span = subject.closure.span
        self._verdicts: dict[tuple[FieldPath, str], Verdict] = {}
        self._memory = Memory(steps)
        self._hints: dict[FieldPath, Hints] = {}

    @cached_property
    def _style(self) -> Style:
        if self._given_style:
            return self._given_style
        function = self._subject.closure.function
        if style := declared_style(function):
            return style
        with self._explored(()) as m:
            ends = [end for end in m.exits if end.path.bound]
            if any(end.label == "refused" for end in ends):
                return "handler"
            raised = (
                getattr(end.value, "arguments", ())
                for end in ends
                if end.label == "throw" and isinstance(end.value, Record)
            )
            is_written = any(
                isinstance(each, Leave) and each.label == "throw" for each in walk(function.body)
            )
            returned = [end.value for end in ends if end.label == "returned"]
            return style_of(function, returned, throws=is_written or any(raised))

    @contextmanager
    def _explored(self, path: FieldPath) -> Iterator[Probing]:
        """Runs it on a value that could be anything."""
        m = Probing(self._subject, path, ANY, self._memory)
        try:
            try:
                m.run_to_each_return(partial(m.leave, "returned"))
            except (Overrun, RecursionError):
                m.hints.span = m.hints.span or self._span
            yield m
        finally:
            m.finish()

    def hints(self, path: FieldPath) -> Hints:
        if path not in self._hints:
            with self._explored(path) as m:
                read = getattr(m.probe, "fields", {})
                m.hints.fields = {key: part.span for key, part in read.items() if isinstance(key, str)}
                self._hints[path] = m.hints
        return self._hints[path]

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        key = path, repr(probe)
        if key not in self._verdicts and self._memory.steps_left <= 0:
            return Verdict("undecided", self._span, _TOO_LONG)
        if key not in self._verdicts:
            style = self._style
            m = Probing(self._subject, path, probe, self._memory)
            m.refuses_by_throwing = style in ("thrower", "parser")
            try:
                self._verdicts[key] = self._judge(m, style)
            except Overrun as overrun:
                is_spent = OVERRUN_WEIGHT * m.steps >= self._memory.steps_left
                self._verdicts[key] = Verdict(
                    "undecided", self._span if is_spent else overrun.span, _TOO_LONG
                )
            except RecursionError:
                self._verdicts[key] = Verdict("undecided", self._span, "this function is nested too deeply")
            finally:
                m.finish()
        return self._verdicts[key]

    def _judge(self, m: Probing, style: Style) -> Verdict:
        def judged(result: Value) -> Value:
            for sink in m.sinks:
                m.branch(sink, self._span, partial(m.leave, "refused", sink), lambda: result, kinds("array"))
            return conclude(m, style, result)

        m.run_to_each_return(judged)
        ends = [end for end in m.exits if end.path.bound]
        ends = _without_other_problems(ends) if style == "finder" else ends
        accepting = [end.path for end in ends if end.label == "accepted"]
        if any(path.doubt is None for path in accepting):
            return Verdict("accepted", m.closest[1] if m.closest else m.hints.span or self._span)
        if doubt := next((path.doubt for path in accepting), None):
            return Verdict("undecided", doubt.span, doubt.reason)
        if not ends:
            return Verdict(
                "undecided",
                self._span,
                f"no path gives `{self._subject.variable}` a value that comes from outside",
            )
        end = max(reversed(ends), key=lambda each: (each.path.doubt is None, each.path.weight))
        m.journal.go(end.version)
        value, cause = end.value, end.path.cause
        if isinstance(value, Choice):
            option = max(reversed(value.options), key=lambda each: each.path.weight)
            value, cause = option.value, option.path.cause or cause
        message = message_in(cause.said if cause and cause.said and not message_in(value) else value)
        return Verdict(
            "refused", (cause and cause.span) or value.span, message, cause.facet if cause else None
        )


def _without_other_problems(ends: list[End]) -> list[End]:
    """What is returned before the probe is tested, as `error.message`, is a problem with another field."""
    at = next((index for index, end in enumerate(ends) if end.label == "refused" and end.path.cause), 0)
    return [end for end in ends[:at] if end.path.cause or not _is_unknown_text(end.value)] + ends[at:]


def _is_unknown_text(value: Value) -> bool:
    if not isinstance(value, Unknown) or value.origin == "probe":
        return False
    return value.fact == STRING or value.callee is None


class _Unfollowed:
    def __init__(self, function: Value) -> None:
        self._function = function

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        span = self._function.span
        return Verdict(
            "undecided", span, getattr(self._function, "reason", f"{excerpt(span)} cannot be followed")
        )

    def hints(self, path: FieldPath) -> Hints:
        return Hints(self._function.span)
