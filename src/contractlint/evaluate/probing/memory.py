"""What the runs of one function have in common is worked out once.

The other fields are the same unknown values in every run. So a test that reads only those has the same
outcomes each time, and they are replayed, with what each outcome shows of the fields.
"""

from collections.abc import Hashable
from functools import partial

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.dialect import Dialect, Site
from contractlint.evaluate.facts import Fact, Path
from contractlint.evaluate.running.containers import are_problems
from contractlint.evaluate.running.interpreter import Interpreter
from contractlint.evaluate.running.journal import Cell, Version, apart, written
from contractlint.evaluate.running.machine import Stopped
from contractlint.evaluate.running.merging import End, told_apart
from contractlint.evaluate.taint import mentioned
from contractlint.evaluate.values import (
    Closure,
    Record,
    Scalar,
    Scope,
    Sequence,
    Text,
    Unknown,
    Value,
    alternatives,
    is_message,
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
        """All that the outcomes depend on, and what is known of it."""
        given: list[Hashable] = [node, bool(self.guards)]
        read: list[Unknown | None] = []
        for value, keys in mentioned(node, scope):
            if isinstance(value, Record):
                gap = value.gap
                if (
                    not (keys and gap and gap.origin == "input" and value.entries.keys().isdisjoint(keys))
                    or value.of
                ):
                    return None
                given.append(gap)
                read += map(gap.fields.get, keys)
            elif value.mark:
                return None
            elif isinstance(value, Unknown) and value.origin != "probe":
                given.append(value)
                read += (value, *map(value.fields.get, keys or ()))
            elif isinstance(value, Scalar):
                given.append((type(value), repr(value.value)))
            elif isinstance(value, Closure) and not (value.scope.parent or value.receiver or value.bound):
                given.append(value)
            else:
                return None
        known = self.path.facts
        facts = {each: known[each] for each in read if each and each in known}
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
        # An object may leave with an exit, unless part of it is in the changes that were just undone.
        is_whole = all(isinstance(owner, Scope) for owner, _ in changed) and not any(
            isinstance(each, Closure) for end in exits for each in alternatives(end.value)
        )
        results = (each for end in (ends if is_whole else ends + exits) for each in alternatives(end.value))
        if is_pure and all(isinstance(each, Scalar | Text | Unknown) for each in results):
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


def _may_be_message(value: Value) -> bool:
    if isinstance(value, Sequence):
        return are_problems(value)
    found = alternatives(value)
    return len(found) > 1 and any(map(is_message, found)) and all(isinstance(v, Scalar | Text) for v in found)


def _outlives(cell: Cell, born: int) -> bool:
    owner, key = cell
    return owner.born < born and not (isinstance(owner, Scope) and str(key).startswith("%"))
