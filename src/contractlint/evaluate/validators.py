"""Functions as declarations. A function is run on each probe, and is not matched against patterns."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial, reduce
from operator import or_
from typing import Literal

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.environments import EVERYWHERE, NOWHERE, Environments
from contractlint.evaluate.paths import Choice, Path
from contractlint.evaluate.probing.inputs import ANY
from contractlint.evaluate.probing.judging import VerdictRun
from contractlint.evaluate.probing.memo import SharedMemo
from contractlint.evaluate.probing.messages import message_in
from contractlint.evaluate.probing.results import Style
from contractlint.evaluate.probing.runs import OVERRUN_WEIGHT, ProbeRun
from contractlint.evaluate.probing.styles import declared_style, has_throw, is_silent, observed_style
from contractlint.evaluate.probing.subjects import Subject, free_parameters, subject_of
from contractlint.evaluate.running.machine import OutOfSteps
from contractlint.evaluate.running.merging import PathEnd
from contractlint.evaluate.values import Closure, Value
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import VALIDATOR, Declaration
from contractlint.shapes.model import Anything, Probed
from contractlint.shapes.paths import FieldPath, Items, Values
from contractlint.shapes.verdicts import Hints, Probe, Validator, Verdict

MAX_TOTAL_STEPS = 500_000
MAX_LIST_SIZE = 12
_TOO_LONG = "this function takes too many steps to follow"


class StepBudget:
    """The number of steps that each function of a project gets for all of its probes together."""

    def __init__(self, _: Project) -> None:
        self.steps = MAX_TOTAL_STEPS


def function_declaration(
    project: Project, name: str, span: Span, function: Value, variable: str | None, *, as_default: bool
) -> Declaration:
    """Declares the values that a function accepts in `variable`, or else the defaults that it applies."""
    subject = subject_of(function, variable, name, span)
    steps = project.service(StepBudget).steps
    if not as_default:
        wrapper = subject.wrapper
        shape = Probed(span, _Unfollowed(wrapper) if wrapper else FunctionValidator(subject, steps=steps))
        return Declaration(name, span, VALIDATOR, shape, shape)
    from contractlint.evaluate.defaults.uses import FunctionDefaults

    unused = Anything(span)
    return Declaration(name, span, VALIDATOR, unused, unused, applier=FunctionDefaults(subject, steps))


def validator(function: Value, style: Literal["predicate", "thrower", "context", "payload"]) -> Validator:
    """Wraps a refinement or a field validator, whose library says how it refuses.

    With `context` the function reports to its second parameter, as with `ctx.addIssue`. With `payload` its
    first parameter holds both the value and the issues.
    """
    if not isinstance(closure := function, Closure):
        return _Unfollowed(function)
    first = next((parameter.name for parameter in free_parameters(closure)), "%value")
    if style in ("context", "payload"):
        return FunctionValidator(Subject(closure, first, convention=style), "thrower")
    return FunctionValidator(Subject(closure, first), style)


class FunctionValidator:
    """Judges probes by running one function on them. It remembers each verdict."""

    def __init__(self, subject: Subject, style: Style | None = None, steps: int = MAX_TOTAL_STEPS) -> None:
        self._subject = subject
        self._given_style = style
        self._span = subject.closure.span
        self._verdicts: dict[tuple[FieldPath, str], Verdict] = {}
        self._memo = SharedMemo(steps)
        self._hints: dict[FieldPath, Hints] = {}
        self._open: dict[tuple[FieldPath, int | None], Environments] = {}

    @cached_property
    def _style(self) -> Style:
        if self._given_style:
            return self._given_style
        function = self._subject.closure.function
        style = declared_style(function)
        if style == "predicate" or (style and has_throw(function)):
            return style
        with self._explored(()) as run:
            ends = [end for end in run.exits if end.path.has_input]
            style = style or observed_style(function, ends)
            is_without_output = style == "thrower" and not self._subject.sinks and is_silent(function, ends)
            return "silent" if is_without_output else style

    @contextmanager
    def _explored(self, path: FieldPath) -> Iterator[ProbeRun]:
        """Runs the function on a value that could be anything, so that every test of it is reached."""
        run = VerdictRun(self._subject, path, ANY, self._memo, "predicate")
        try:
            try:
                run.run_to_each_return(partial(run.leave, "returned"))
            except (OutOfSteps, RecursionError):
                run.hints.span = run.hints.span or self._span
            yield run
        finally:
            run.finish()

    def hints(self, path: FieldPath) -> Hints:
        if path not in self._hints:
            with self._explored(path) as run:
                read = getattr(run.probe, "fields", {})
                run.hints.fields = {key: part.span for key, part in read.items() if isinstance(key, str)}
                self._hints[path] = run.hints
        return self._hints[path]

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        key = path, repr(probe)
        if key not in self._verdicts and self._memo.budget.left <= 0:
            return Verdict("undecided", self._span, _TOO_LONG)
        if key not in self._verdicts:
            verdict = self._verdict(path, probe)
            if not verdict.refused and any(isinstance(step, Items | Values) for step in path):
                verdict = self._confirmed(path, probe, verdict)
            self._verdicts[key] = verdict
        return self._verdicts[key]

    def _confirmed(self, path: FieldPath, probe: Probe, verdict: Verdict) -> Verdict:
        """Checks a verdict from lists of unknown length against lists of known lengths.

        Counts and sums are exact only in those, so the probe must be accepted in at least one of them.
        """
        alone = self._verdict(path, probe, 1)
        if alone.accepted:
            return verdict if verdict.accepted else alone
        by_size = {1: alone}
        for size in self._sizes_to_try(path):
            by_size[size] = self._verdict(path, probe, size)
            if by_size[size].accepted:
                return verdict
        possible = [by_size[size] for size in by_size if self._open_environments(path, size) is not NOWHERE]
        undecided = [sized for sized in possible if not sized.refused]
        return (undecided or possible or [verdict])[0]

    def _sizes_to_try(self, path: FieldPath) -> list[int]:
        """Two short lengths, and those at and just past each length that the function tests for."""
        lists = (path[:depth] for depth, step in enumerate(path) if isinstance(step, Items | Values))
        tested = {length + more for place in lists for length in self.hints(place).lengths for more in (0, 1)}
        return sorted({2, 3, *(size for size in tested if 1 < size <= MAX_LIST_SIZE)})

    def _verdict(self, path: FieldPath, probe: Probe, size: int | None = None) -> Verdict:
        run = VerdictRun(self._subject, path, probe, self._memo, self._style, size)
        try:
            ends = run.ends()
            accepting = [end.path for end in ends if end.label == "accepted"]
            if all(way.doubt for way in accepting):
                return self._not_accepted(run, ends, accepting)
        except OutOfSteps as overrun:
            is_spent = OVERRUN_WEIGHT * run.steps >= self._memo.budget.left
            return Verdict("undecided", self._span if is_spent else overrun.span, _TOO_LONG)
        except RecursionError:
            return Verdict("undecided", self._span, "this function is nested too deeply")
        finally:
            run.finish()
        sure = reduce(or_, (way.sure for way in accepting))
        if sure is not EVERYWHERE and not sure.covers(wider := self._open_environments(path, size)):
            question = sure.open_question(wider)
            if question is None:
                return Verdict("undecided", self._span, "the outcome depends on more than the value")
            doubt = self._memo.doubts[int(question)]
            return Verdict("undecided", doubt.span, doubt.reason)
        return Verdict("accepted", run.closest[1] if run.closest else run.hints.span or self._span)

    def _open_environments(self, path: FieldPath, size: int | None) -> Environments:
        """The environments in which some value is accepted.

        What all values need, such as a login, is assumed.
        """
        if (path, size) not in self._open:
            run = VerdictRun(self._subject, path, ANY, self._memo, self._style, size)
            try:
                accepting = (end.path.environments for end in run.ends() if end.label == "accepted")
                self._open[path, size] = reduce(or_, accepting, NOWHERE)
            except (OutOfSteps, RecursionError):
                self._open[path, size] = EVERYWHERE
            finally:
                run.finish()
        return self._open[path, size]

    def _not_accepted(self, run: VerdictRun, ends: list[PathEnd], accepting: list[Path]) -> Verdict:
        """The verdict when no path surely accepts: undecided, or refused by the most telling path."""
        if doubt := next((path.doubt for path in accepting), None):
            return Verdict("undecided", doubt.span, doubt.reason)
        if not ends:
            return Verdict(
                "undecided",
                self._span,
                f"no path gives `{self._subject.variable}` a value that comes from outside",
            )
        end = max(reversed(ends), key=lambda way: (way.path.doubt is None, way.path.weight))
        run.journal.restore(end.version)
        value, cause = end.value, end.path.cause
        if isinstance(value, Choice):
            option = max(reversed(value.options), key=lambda way: way.path.weight)
            value, cause = option.value, option.path.cause or cause
        message = message_in(cause.problem if cause and cause.problem and not message_in(value) else value)
        return Verdict(
            "refused", (cause and cause.span) or value.span, message, cause.facet if cause else None
        )


class _Unfollowed:
    """Stands for a function that cannot be followed, and leaves every probe undecided."""

    def __init__(self, function: Value) -> None:
        self._function = function

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        span = self._function.span
        return Verdict(
            "undecided", span, getattr(self._function, "reason", f"{excerpt(span)} cannot be followed")
        )

    def hints(self, path: FieldPath) -> Hints:
        return Hints(self._function.span)
