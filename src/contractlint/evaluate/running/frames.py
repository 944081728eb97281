"""Calls of closures, and the bounds that keep them from running away."""

from collections.abc import Hashable
from copy import copy
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import JSON, Fact, kinds, one_of
from contractlint.evaluate.paths import Choice, Path, alternatives
from contractlint.evaluate.running import calling
from contractlint.evaluate.running.journal import Version, divergence, written
from contractlint.evaluate.running.machine import Dialect, Frame, Machine, OutOfSteps, Thunk
from contractlint.evaluate.running.parameters import bind
from contractlint.evaluate.taint import holds_probe, least_known, marked, part_of, reachable
from contractlint.evaluate.values import (
    Closure,
    Mark,
    Record,
    Scalar,
    Scope,
    Sequence,
    Site,
    Text,
    Unknown,
    Value,
    tick,
)
from contractlint.ir.form import Function

MAX_STEPS = 60_000
MAX_STEPS_IN_SIDE_CALL = 900
"""The limit for a helper that works only on other fields. They are valid, whatever it makes of them."""
MAX_CALL_DEPTH = 24
WORTH_A_SUMMARY = 30
"""A call that takes fewer steps is simply run again."""
STEPS_BETWEEN_CHECKS = 200
STEPS_FOR_A_CALL_GIVEN_UP = MAX_STEPS // 20
"""What it costs in the end, so that the rest of a constant can still be evaluated."""
SCHEMA_KEYS = frozenset({"type", "properties", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"})
_NEAR = ("probe", "holder", "derived", "length", "kind")


class _Checkpoint(Struct, frozen=True):
    """The state of a run just before a call."""

    version: Version
    path: Path
    exits: int
    open_try_blocks: int
    time: int


class CallingMachine(Machine):
    """Adds calls of closures to the machine, and gives up on those that take too long."""

    max_steps = MAX_STEPS
    _next_check = 0

    def __init__(self, dialect: Dialect) -> None:
        super().__init__(dialect)
        self.summaries: dict[Hashable, Fact] = {}
        """What a function can return for a part of the input that nothing is known of."""
        self.abandoned_calls: set[Span] = set()
        """Calls that ran out of steps without the probe, and are not tried again."""

    def allow_for_length(self, code: Span) -> None:
        """Raises the limit, since code that is merely long, such as a generated table, is no runaway."""
        self.max_steps += code.end - code.start

    def step(self, span: Span) -> None:
        self.steps += 1
        if self.steps > self._next_check:
            self._check_limits(span)

    def _check_limits(self, span: Span) -> None:
        self._next_check = self.steps + STEPS_BETWEEN_CHECKS
        for frame in self.frames if self.is_probing else ():
            if self.steps - frame.started > MAX_STEPS_IN_SIDE_CALL and _is_side_call(frame):
                raise OutOfSteps(span, frame)
        if self.steps > self.max_steps:
            raise OutOfSteps(span)

    def fork(self, span: Span, arms: list[tuple[Path, Thunk]]) -> Value:
        if len(arms) > 1 and not self.is_probing and self.frames and _wraps_schema(self.frames[0].site):
            # No one value can come of it, so the files that it leads on to need not be parsed.
            raise OutOfSteps(span)
        return super().fork(span, arms)

    def call(self, callee: Value, site: Site) -> Value:
        if isinstance(callee, Choice):
            return self.per_option(callee, lambda function: self.call(function, site))
        if not isinstance(callee, Closure):
            return calling.call_other(self, callee, site)
        field = self._only_other_field(callee, site)
        if field and (fact := self.summaries.get((callee.function, callee.bound))):
            summary = part_of(field, (callee.function, callee.bound), site.span)
            summary.fact = fact
            return summary
        frame = Frame(callee, site, self.steps)
        if stand_in := self._not_entered(frame):
            return stand_in
        before = _Checkpoint(self.journal.now, self.path, len(self.exits), self.open_try_blocks, tick())
        self.frames.append(frame)
        try:
            result = self.enter(callee, site)
        except (OutOfSteps, RecursionError) as error:
            culprit = error.frame if isinstance(error, OutOfSteps) else None
            if frame is not (culprit or (None if self.is_probing else self.frames[0])):
                raise
            self._take_back(frame, before, is_culprit=culprit is not None)
            return self._given_up(callee, site)
        finally:
            self.frames.pop()
        if field and self.steps - frame.started > WORTH_A_SUMMARY:
            self._summarise(callee, result, before)
        return self._for_caller(callee, site, result, before.path.cause)

    def _not_entered(self, frame: Frame) -> Value | None:
        """Stands for the result of a call that would have no end, or that was too long before."""
        callee, site = frame.closure, frame.site
        is_recursive = any(outer.closure.function is callee.function for outer in self.frames)
        if is_recursive and (deeper := _descends_into_unknown(site)):
            return Unknown(deeper.span, deeper.reason, origin=deeper.origin)
        if site.span in self.abandoned_calls and _is_side_call(frame):
            return self._given_up(callee, site)
        if len(self.frames) >= MAX_CALL_DEPTH or (is_recursive and _is_side_call(frame)):
            reason = f"the recursion in {excerpt(site.span)} has no known end"
            return calling.unfollowed(self, callee, site, reason)
        return None

    def _take_back(self, frame: Frame, before: _Checkpoint, *, is_culprit: bool) -> None:
        """Undoes a call that ran out of steps: its own, if it is the culprit, or else the whole run's."""
        self.path, self.open_try_blocks = before.path, before.open_try_blocks
        self.journal.restore(before.version)
        del self.exits[before.exits :]
        if is_culprit:
            self.abandoned_calls.add(frame.site.span)
        else:
            self.steps = frame.started + STEPS_FOR_A_CALL_GIVEN_UP
        self._next_check = self.steps

    def _given_up(self, callee: Closure, site: Site) -> Value:
        return calling.unfollowed(self, callee, site, f"{excerpt(site.span)} is too involved to follow")

    def _only_other_field(self, callee: Closure, site: Site) -> Unknown | None:
        """The argument of a top-level function that is given nothing but an untested part of the input."""
        if (
            not self.is_probing
            or callee.scope.parent
            or site.keywords
            or len(callee.function.parameters) != len(callee.bound) + 1
        ):
            return None
        part = site[0]
        if not isinstance(part, Unknown) or part.origin != "input":
            return None
        if any(member in self.path.facts for member in (part, *part.fields.values())):
            return None
        return None if part.fact != JSON or callee.receiver or holds_probe(callee) else part

    def _summarise(self, callee: Closure, result: Value, before: _Checkpoint) -> None:
        """Notes what a call without effects can return, or each probe would check every other field again."""
        if len(self.exits) != before.exits or self.path.environments is not before.path.environments:
            return
        results = alternatives(result)
        changes = written(divergence(self.journal.now, before.version)[1])
        has_effects = any(owner.created <= before.time for owner, _ in changes)
        if not has_effects and all(isinstance(value, Scalar | Text) for value in results):
            fact = one_of(*(value.value for value in results if isinstance(value, Scalar)))
            has_text = any(isinstance(value, Text) for value in results)
            self.summaries[callee.function, callee.bound] = fact | kinds("string") if has_text else fact

    def enter(self, closure: Closure, site: Site) -> Value:
        before = self.path.cause
        body = partial(self.run_body, closure.function, self.bind_parameters(closure, site), site)
        return self.explained(self.catching("return", site.span, body), before)

    def run_body(self, function: Function, scope: Scope, site: Site) -> Value:
        self.run(function.body, scope)
        return self.nothing(site.span)

    def bind_parameters(self, closure: Closure, site: Site) -> Scope:
        return bind(self, closure, site)

    def _for_caller(self, callee: Closure, site: Site, result: Value, before: Mark | None) -> Value:
        """Adds to a result what only the caller knows: the functions that it wraps, and the place to
        blame.
        """
        if isinstance(result, Closure):
            return replace(result, wraps=(*site.everything, *result.wraps))
        if not self.is_probing and not self.frames and isinstance(result, Choice | Unknown):
            result = calling.settled(result)
            if isinstance(result, Unknown) and result.code == "unreadable":
                given = tuple(map(calling.settled, site.everything))
                return Unknown(result.span, result.reason, arguments=given, maker=callee.function.name)
        return self._blamed_on(site, result, before)

    def _blamed_on(self, site: Site, result: Value, before: Mark | None) -> Value:
        """Moves the blame to the call, as `isString(x.name)` says more than a `typeof` in another file."""
        cause = self.path.cause
        if cause is None or cause is before or cause.span is None or not cause.general:
            return result
        if cause.span.source is site.span.source:
            return result
        self.path = replace(self.path, cause=replace(cause, span=site.span))
        is_verdict = isinstance(result, Scalar) and result.mark is cause
        return marked(copy(result), self.path.cause) if is_verdict else result


def _wraps_schema(site: Site) -> bool:
    first = site[0]
    is_alone = all(isinstance(argument, Scalar) for argument in site.everything[1:])
    return is_alone and isinstance(first, Record) and not SCHEMA_KEYS.isdisjoint(first.entries)


def _is_side_call(frame: Frame) -> bool:
    if frame.is_side_call is None:
        given = frame.site.everything
        has_unknown = any(isinstance(argument, Unknown | Choice) for argument in given)
        seen = reachable((frame.closure, *given))
        frame.is_side_call = has_unknown and not any(
            value.mark and value.mark.role in _NEAR for value in seen
        )
    return frame.is_side_call


def _descends_into_unknown(site: Site) -> Unknown | None:
    """The unknown part of the input that a recursive call goes into, unless it also takes the probe along."""
    given = [alternative for argument in site.everything for alternative in alternatives(argument)]
    for argument in given:
        role = argument.mark.role if argument.mark and not isinstance(argument, Unknown) else None
        if role == "probe" or (role in ("holder", "derived") and isinstance(argument, Record | Sequence)):
            return None
    return least_known(
        *(argument for argument in given if isinstance(argument, Unknown) and argument.origin != "code")
    )
