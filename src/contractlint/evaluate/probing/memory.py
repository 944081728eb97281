"""What the runs of one function have in common is worked out once.

The other fields are the same unknown values in every run. So a test that reads only those has the same
outcomes each time, and they are replayed, with what each outcome shows of the fields.
"""

from collections.abc import Hashable
from functools import partial

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.facts import Fact
from contractlint.evaluate.paths import Path, alternatives, is_message
from contractlint.evaluate.running.containers import are_problems
from contractlint.evaluate.running.interpreter import Interpreter
from contractlint.evaluate.running.journal import Cell, Version, apart, written
from contractlint.evaluate.running.machine import Dialect, Stopped
from contractlint.evaluate.running.merging import End, told_apart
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
    start: Path
    exits: list[End]
    end: End | None


class Memory:
    """Shared by all the runs of one function."""

    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self.outcomes: dict[Hashable, Outcomes] = {}
        self.has_effects: set[Form] = set()
        self.summaries: dict[Hashable, Fact] = {}
        self.too_involved: set[Span] = set()
        self.questions: dict[Hashable, int] = {}
        """The variable that stands for each question about the world."""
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


class Remembering(Interpreter):
    def __init__(self, dialect: Dialect, memory: Memory) -> None:
        super().__init__(dialect)
        self.memory = memory
        self.summaries, self.too_involved = memory.summaries, memory.too_involved
        self.max_steps = min(self.max_steps, memory.steps_left)
        self._is_recording = False
        self._said: dict[tuple[object, ...], tuple[Version, Value]] = {}

    def call(self, callee: Value, site: Site) -> Value:
        """A helper says the same again, as in `if (problem(x)) return problem(x)`."""
        if not isinstance(callee, Closure) or site.keywords or site.others or self._is_recording:
            return super().call(callee, site)
        given = ((type(v.value), v.value, v.mark) if isinstance(v, Scalar) else v for v in site.arguments)
        key = (callee.function, callee.scope, callee.receiver, callee.bound, *given)
        if (said := self._said.get(key)) and self._is_unchanged(said[0]):
            return said[1]
        start, born = self.journal.now, tick()
        result = super().call(callee, site)
        if _may_be_message(result) and not any(
            _outlives(cell, born) for cell in written(apart(self.journal.now, start)[1])
        ):
            self._said[key] = self.journal.now, told_apart(result)
        return result

    def _is_unchanged(self, since: Version) -> bool:
        """Whether every path here went through a version, and has since only declared new names."""
        _, later, elsewhere = apart(self.journal.now, since)
        return not elsewhere and all(
            isinstance(each.cell[0], Scope) and each.old is None for each in later if each.cell
        )

    def run(self, node: Form, scope: Scope) -> Value:
        if type(node) in _WORTH_REMEMBERING and (replayed := self.replayed(node, scope)):
            return replayed
        return Interpreter.run(self, node, scope)

    def replayed(self, node: Form, scope: Scope) -> Value | None:
        """None if it has to be run, as it may see the probe or change something."""
        memory = self.memory
        if self._is_recording or not self.path.bound or node in memory.has_effects:
            return None
        if (inputs := self._inputs(node, scope)) is None:
            return None
        key, facts = inputs
        outcomes = memory.outcomes.get(key) or self._outcomes(node, scope, facts)
        if outcomes is None:
            memory.has_effects.add(node)
            return None
        memory.outcomes[key] = outcomes
        return self._replay(outcomes, node.span)

    def _inputs(self, node: Form, scope: Scope) -> tuple[Hashable, Path] | None:
        """A key for all that the outcomes of some code depend on, and what this path knows of that."""
        given: list[Hashable] = [node, bool(self.guards)]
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
        path, version, since, born = self.path, self.journal.now, len(self.exits), tick()
        looks = self.looks, self.losses
        self.journal.fork()
        self.path, self._is_recording = start, True
        try:
            ends = self.attempt(partial(Interpreter.run, self, node, scope))
        finally:
            self._is_recording = False
        exits = self.take(since)
        changed = [cell for end in (*ends, *exits) for cell in written(apart(end.version, version)[1])]
        self.journal.go(version)
        self.path = path
        is_pure = (self.looks, self.losses) == looks and not any(_outlives(cell, born) for cell in changed)
        if is_pure and _can_be_given_again(ends, exits, changed):
            return Outcomes(start, exits, ends[0] if ends else None)
        return None

    def _replay(self, outcomes: Outcomes, span: Span) -> Value:
        self.step(span)
        for end in outcomes.exits:
            if path := self._after(end, outcomes.start):
                self.may_leave(end.label, end.value, path)
        if not outcomes.end or not (path := self._after(outcomes.end, outcomes.start)):
            raise Stopped
        self.path = path
        return outcomes.end.value

    def _after(self, end: End, start: Path) -> Path | None:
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


def _can_be_given_again(ends: list[End], exits: list[End], undone: list[Cell]) -> bool:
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
    return len(found) > 1 and any(map(is_message, found)) and all(isinstance(v, Scalar | Text) for v in found)


def _outlives(cell: Cell, born: int) -> bool:
    owner, key = cell
    return owner.born < born and not (isinstance(owner, Scope) and str(key).startswith("%"))
