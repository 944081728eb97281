"""What the runs of one function have in common is worked out once.

The other fields are the same unknown values in every run. So a test that reads only those has the same
outcomes each time, and they are replayed, with what each outcome shows of the fields.
"""

from collections.abc import Hashable
from functools import partial

from msgspec import Struct

from contractlint.core.budget import Budget
from contractlint.core.source import Span
from contractlint.evaluate.facts import Fact
from contractlint.evaluate.paths import Path, alternatives, is_message
from contractlint.evaluate.running.containers import are_problems
from contractlint.evaluate.running.interpreter import Interpreter
from contractlint.evaluate.running.journal import Cell, Version, divergence, written
from contractlint.evaluate.running.machine import Dialect, NoPathLeft
from contractlint.evaluate.running.merging import PathEnd, with_exclusive_options
from contractlint.evaluate.taint import mentioned
from contractlint.evaluate.values import (
    Closure,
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
from contractlint.ir import form
from contractlint.ir.form import Form

_WORTH_REMEMBERING = frozenset({form.If, form.Logical, form.Call, form.Operation, form.Labelled})


class Outcomes(Struct, frozen=True):
    """All the ways in which some code ended when it was run from `start`."""

    start: Path
    exits: list[PathEnd]
    end: PathEnd | None


class SharedMemo:
    """What all the runs of one function share: their budget, and the outcomes that they have recorded."""

    def __init__(self, steps: int) -> None:
        self.budget = Budget(steps)
        self.outcomes: dict[Hashable, Outcomes] = {}
        self.has_effects: set[Form] = set()
        self.summaries: dict[Hashable, Fact] = {}
        self.abandoned_calls: set[Span] = set()
        self.questions: dict[Hashable, int] = {}
        """The variable that stands for each question about the environment."""
        self.doubts: list[Unknown] = []
        """For each variable, what to say if the outcome depends on it."""
        self._unknowns: dict[Hashable, Unknown] = {}

    def question(self, key: Hashable, doubt: Unknown) -> int:
        if key not in self.questions:
            self.questions[key] = len(self.doubts)
            self.doubts.append(doubt)
        return self.questions[key]

    def unknown(self, place: Hashable, value: Unknown) -> Unknown:
        """The first value that was offered for a place."""
        return self._unknowns.setdefault(place, value)


class MemoizingInterpreter(Interpreter):
    """An interpreter that replays code which cannot see the probe, in place of running it again."""

    watches_input = False
    """True if any change to the input is an effect. Such a run cannot use what the others recorded."""

    def __init__(self, dialect: Dialect, memo: SharedMemo) -> None:
        super().__init__(dialect)
        self.memo = memo
        self.summaries, self.abandoned_calls = memo.summaries, memo.abandoned_calls
        self.max_steps = min(self.max_steps, memo.budget.left)
        self._is_recording = False
        self._results: dict[tuple[object, ...], tuple[Version, Value]] = {}

    def call(self, callee: Value, site: Site) -> Value:
        """Gives the same result for a repeated call, as `if (problem(x)) return problem(x)` needs."""
        if not isinstance(callee, Closure) or site.keywords or site.others or self._is_recording:
            return super().call(callee, site)
        given = (
            (type(argument.value), argument.value, argument.mark)
            if isinstance(argument, Scalar)
            else argument
            for argument in site.arguments
        )
        key = (callee.function, callee.scope, callee.receiver, callee.bound, *given)
        if (said := self._results.get(key)) and self._is_unchanged(said[0]):
            return said[1]
        start, created = self.journal.now, tick()
        result = super().call(callee, site)
        if _may_be_message(result) and not any(
            _outlives(cell, created) for cell in written(divergence(self.journal.now, start)[1])
        ):
            self._results[key] = self.journal.now, with_exclusive_options(result)
        return result

    def _is_unchanged(self, since: Version) -> bool:
        """Whether every path here went through a version, and has since only declared new names."""
        _, later, elsewhere = divergence(self.journal.now, since)
        return not elsewhere and all(
            isinstance(version.cell[0], Scope) and version.old is None for version in later if version.cell
        )

    def run(self, node: Form, scope: Scope) -> Value:
        if type(node) in _WORTH_REMEMBERING and (replayed := self.replayed(node, scope)):
            return replayed
        return Interpreter.run(self, node, scope)

    def replayed(self, node: Form, scope: Scope) -> Value | None:
        """The recorded result of some code, or None if it may see the probe or change something."""
        memo = self.memo
        if self._is_recording or not self.path.has_input or node in memo.has_effects:
            return None
        if (inputs := self._inputs(node, scope)) is None:
            return None
        key, facts = inputs
        outcomes = memo.outcomes.get(key) or self._outcomes(node, scope, facts)
        if outcomes is None:
            memo.has_effects.add(node)
            return None
        memo.outcomes[key] = outcomes
        return self._replay(outcomes, node.span)

    def _inputs(self, node: Form, scope: Scope) -> tuple[Hashable, Path] | None:
        """A key for all that the outcomes of some code depend on, and what this path knows of that."""
        given: list[Hashable] = [node, bool(self.open_try_blocks), self.watches_input]
        read: list[Unknown | None] = []
        for value, keys in mentioned(node, scope):
            if isinstance(value, Record):
                if not (keys and value.gap and _are_other_fields(value, keys)):
                    return None
                given.append(value.gap)
                read += map(value.gap.fields.get, keys)
            elif (identity := _identity_across_runs(value)) is None:
                return None
            else:
                given.append(identity)
                if isinstance(value, Unknown):
                    read += (value, *map(value.fields.get, keys or ()))
        known = self.path.facts
        facts = {unknown: known[unknown] for unknown in read if unknown and unknown in known}
        return (*given, *facts.items()), Path(facts)

    def _outcomes(self, node: Form, scope: Scope, start: Path) -> Outcomes | None:
        path, version, since, created = self.path, self.journal.now, len(self.exits), tick()
        looks = self.probe_tests, self.effect_count
        self.journal.fork()
        self.path, self._is_recording = start, True
        try:
            ends = self.attempt(partial(Interpreter.run, self, node, scope))
        finally:
            self._is_recording = False
        exits = self.take_exits(since)
        changed = [cell for end in (*ends, *exits) for cell in written(divergence(end.version, version)[1])]
        self.journal.restore(version)
        self.path = path
        is_pure = (self.probe_tests, self.effect_count) == looks and not any(
            _outlives(cell, created) for cell in changed
        )
        if is_pure and _can_be_given_again(ends, exits, changed):
            return Outcomes(start, exits, ends[0] if ends else None)
        return None

    def _replay(self, outcomes: Outcomes, span: Span) -> Value:
        self.step(span)
        for end in outcomes.exits:
            if path := self._after(end, outcomes.start):
                self.may_leave(end.label, end.value, path)
        if not outcomes.end or not (path := self._after(outcomes.end, outcomes.start)):
            raise NoPathLeft
        self.path = path
        return outcomes.end.value

    def _after(self, end: PathEnd, start: Path) -> Path | None:
        return self.path if end.path is start else self.path.meet(end.path)


def _are_other_fields(holder: Record, keys: list[str]) -> bool:
    """Whether these keys of a record all lie in the unknown, valid rest of the input."""
    is_input = holder.gap is not None and holder.gap.origin == "input"
    return is_input and not holder.of and holder.entries.keys().isdisjoint(keys)


def _identity_across_runs(value: Value) -> Hashable | None:
    """None for a value that may be different in the next run."""
    if value.mark:
        return None
    if isinstance(value, Unknown):
        return None if value.origin == "probe" else value
    if isinstance(value, Scalar):
        return type(value), repr(value.value)
    is_top_level = isinstance(value, Closure) and not (value.scope.parent or value.receiver or value.bound)
    return value if is_top_level else None


def _can_be_given_again(ends: list[PathEnd], exits: list[PathEnd], undone: list[Cell]) -> bool:
    """An object may leave with an exit, unless a part of it is among the changes that were undone."""
    exit_values = [value for end in exits for value in alternatives(end.value)]
    are_whole = all(isinstance(owner, Scope) for owner, _ in undone) and Closure not in map(type, exit_values)
    results = [value for end in ends for value in alternatives(end.value)]
    if not are_whole:
        results += exit_values
    return all(isinstance(result, Scalar | Text | Unknown) for result in results)


def _may_be_message(value: Value) -> bool:
    if isinstance(value, Sequence):
        return are_problems(value)
    found = alternatives(value)
    return (
        len(found) > 1
        and any(map(is_message, found))
        and all(isinstance(option, Scalar | Text) for option in found)
    )


def _outlives(cell: Cell, created: int) -> bool:
    owner, key = cell
    return owner.created < created and not (isinstance(owner, Scope) and str(key).startswith("%"))
