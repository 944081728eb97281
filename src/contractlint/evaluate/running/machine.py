"""Runs every path that unknown values leave open, and merges them as soon as they meet."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, Literal, NoReturn, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.facts import Fact
from contractlint.evaluate.paths import Choice, Option, Path
from contractlint.evaluate.running.journal import Contents, Journal
from contractlint.evaluate.running.merging import PathEnd, choice, merge_states, options
from contractlint.evaluate.running.narrowing import joined, narrowed_by_keys, possible_values
from contractlint.evaluate.taint import marked, test_mark, with_cause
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
    external,
)
from contractlint.ir.form import Form

# Merging paths and going through options take time too, more so the more facts the paths hold.
STEPS_PER_MERGED_PATH = 2
FACTS_MERGED_PER_STEP = 8
FACTS_READ_PER_STEP = 16
FACTS_PER_OPTION = 8
"""An option without any facts is as much work to read as this many facts."""

Thunk: TypeAlias = Callable[[], Value]
Progress: TypeAlias = tuple[Path, int, int]
"""A path, with the number of exits and of effects so far. A merge compares two of these."""
Clue: TypeAlias = Literal["look", "truth", "value", "bound", "pattern"]
"""What a value met: any use at all, a test of truth, an equal value, a bound, or a pattern."""


Builtin: TypeAlias = Callable[["Machine", Site], Value | None]
"""A built-in function. No argument is a `Choice`. It gives None for arguments that it does not understand."""


class Dialect(Struct, frozen=True):
    """What differs between the languages once they are in the common form."""

    truthy: Fact
    nothing: Any
    """The value that a function returns if it has no `return`."""
    same: Callable[[Any, Any], bool]
    """Tells whether two scalars are equal."""
    text: Callable[[Value], str | None]
    """Spells a value as a template would, or gives None if that is not known."""
    member: Callable[["Machine", Value, Value, Span, bool], Value]
    """Reads a member. It takes the owner, the key, the place, and whether it is a subscript."""
    method: Callable[[Value, str], Builtin | None]
    functions: dict[str, Builtin]
    operators: dict[str, Builtin]
    type_names: dict[str, Fact] = {}
    """The values for which a `typeof` operator gives each name."""
    translate_pattern: Callable[[str, str], str] = lambda source, flags: source
    """Respells a regular expression with these flags for the `regex` library."""

    @property
    def is_python(self) -> bool:
        return self.nothing is None


class NoPathLeft(Exception):
    """No path goes on from here: each has returned, thrown or jumped."""


class OutOfSteps(Exception):
    """A run, or one call in it, has taken too many steps."""

    def __init__(self, span: Span, frame: "Frame | None" = None) -> None:
        self.span = span
        self.frame = frame
        """The call to give up; None for all."""


class Frame(Struct, eq=False):
    """One call that is running."""

    closure: Closure
    site: Site
    started: int
    is_side_call: bool | None = None
    """True if the call works on unknown values and not on the probe. It is worked out when first needed."""


class Machine(ABC):
    """Keeps the current path, and the exits of the paths that have returned, thrown or jumped."""

    is_probing = False
    refuses_by_throwing = False
    tracks_unset_locals = False
    """True if reading a local that this path has not set throws, and that matters to the outcome."""
    counts_exactly = False
    """True if the lists of the input have known lengths, so it pays to bound those made from them."""
    question: Span | None = None
    """The call whose answer an `if` is waiting for."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.journal = Journal()
        self.path = Path()
        self.exits: list[PathEnd] = []
        self.frames: list[Frame] = []
        self.steps = 0
        self.open_try_blocks = 0
        """How many `try` blocks are open."""
        self.probe_tests = 0
        """How often the probe has been tested."""
        self.untracked_items: list[Unknown] = []
        """Items of a list that holds the probe, picked by an index that is not known."""
        self.count_doubt: Unknown | None = None
        """Set if a tally of the items around the probe met another unknown number. No path is then sure."""
        self.effect_count = 0
        """How often something has happened that a merge must not forget."""

    @abstractmethod
    def run(self, form: Form, scope: Scope) -> Value: ...

    @abstractmethod
    def call(self, callee: Value, site: Site) -> Value: ...

    @abstractmethod
    def constant(self, form: Form, scope: Scope) -> Value:
        """Evaluates code that no path of this run has a say in, such as a member of a class."""

    @abstractmethod
    def step(self, span: Span) -> None:
        """Counts work, and raises `OutOfSteps` when there has been too much."""

    @abstractmethod
    def assign_member(self, owner: Value, key: Value, value: Value, span: Span) -> Value: ...

    def notice(self, clue: Clue, subject: Value, about: object, span: Span) -> None:  # noqa: B027
        """Is told of each use of a value, and of what it is compared with. Probing takes hints from this."""

    def note_comparison(self, span: Span, distance: float, *operands: Value) -> None:  # noqa: B027
        """Is told of each test of known values, and of how far it was from going the other way."""

    def note_unfollowed_call(self, site: Site) -> None:  # noqa: B027
        """Is told of each call that cannot be followed."""

    def supposing(self, path: Path, subject: Unknown, fact: Fact, holds: bool) -> Path:
        """The part of a path on which a test of an unknown value has one outcome."""
        return path

    def may_check(self, site: Site) -> bool:
        """Whether a call that cannot be followed may be there to throw, though its result is used."""
        return False

    def note_effect(self, span: Span, *given: Value) -> None:  # noqa: B027
        """Is told of each effect on something that outlives the run."""

    def write(self, owner: Record | Sequence, key: Hashable, new: object) -> None:
        if self.is_probing and owner.created < self.journal.start.time:
            self.note_effect(owner.span, *(new.items[-1:] if isinstance(new, Contents) else ()))
        self.journal.write(owner, key, new)

    def apply(self, callee: Value, span: Span, *arguments: Value) -> Value:
        return self.call(callee, Site(span, arguments))

    def call_on(self, receiver: Value, function: Value, span: Span) -> Value:
        return self.apply(with_receiver(function, receiver), span)

    def explained_by(self, value: Value, key: Value, span: Span) -> Value:
        """Notes on a value that the probe, as `key`, has picked it from a table."""
        cause = test_mark(span, (key,))
        if cause and not isinstance(value, Scalar | Text):
            self.decided_by(cause)
        return with_cause(value, cause)

    def nothing(self, span: Span) -> Scalar:
        return Scalar(span, self.dialect.nothing)

    def fork(self, span: Span, arms: list[tuple[Path, Thunk]]) -> Value:
        """Runs each arm on its own path from the current state, and merges what they leave."""
        if len(arms) == 1:
            self.path = arms[0][0]
            return arms[0][1]()
        before, start = self.progress, self.journal.now
        ends = []
        for path, run in arms:
            self.journal.restore(start)
            self.journal.fork()
            self.path = path
            try:
                value = run()
                ends.append(PathEnd(self.journal.now, self.path, value))
            except NoPathLeft:
                pass
        return self.merge(span, ends, before)

    @property
    def progress(self) -> Progress:
        return self.path, len(self.exits), self.effect_count

    def cast_doubt(self, why: Unknown) -> None:
        """Notes that the probe has gone where it cannot be followed, so nothing that comes after is sure."""
        self.effect_count += 1
        self.path = self.path.doubting(why)

    def merge(self, span: Span, ends: list[PathEnd], before: Progress | None = None) -> Value:
        """Joins paths into the current one. If no path since `before` has left, its facts hold again."""
        if not ends:
            raise NoPathLeft
        if len(ends) == 1:
            self.journal.restore(ends[0].version)
            self.path = ends[0].path
            return ends[0].value
        self.steps += STEPS_PER_MERGED_PATH * len(ends) + _count_facts(ends) // FACTS_MERGED_PER_STEP
        merged = merge_states(self.journal, ends, tracks_unset=self.tracks_unset_locals)
        is_whole = (
            before is not None and before[1:] == self.progress[1:] and before[0].has_input == merged.has_input
        )
        self.path = before[0] if before and is_whole else merged
        ends = [end for end in ends if end.path.has_input == merged.has_input]
        if all(end.value is ends[0].value for end in ends) and not merged.direct:
            return ends[0].value
        return choice(span, (option for end in ends for option in options(end.value, end.path)))

    def leave(self, label: str, value: Value) -> NoReturn:
        """Ends the current path with a label, such as `return` or `throw`."""
        self.exits.append(PathEnd(self.journal.now, self.path, value, label))
        raise NoPathLeft

    def may_leave(self, label: str, value: Value, path: Path) -> None:
        """Adds an exit, and goes on with the current path as well."""
        self.journal.fork()
        self.exits.append(PathEnd(self.journal.now, path, value, label))
        self.journal.fork()

    def fail(self, error: str, span: Span, *culprits: Value) -> NoReturn:
        """Throws as the language itself would."""
        if cause := test_mark(span, culprits):
            self.decided_by(cause)
        name = f"builtins.{error}" if self.dialect.is_python else error
        self.leave("throw", Record(span, {}, "instance", Unknown(span, "the error"), external(name, span)))

    def decided_by(self, cause: Mark) -> None:
        self.probe_tests += 1
        self.path = self.path.because(cause)

    def attempt(self, run: Thunk) -> list[PathEnd]:
        """Runs some code and gives the state in which it ends, or nothing if every path has left."""
        try:
            value = run()
        except NoPathLeft:
            return []
        return [PathEnd(self.journal.now, self.path, value)]

    def take_exits(self, since: int, label: str | None = None) -> list[PathEnd]:
        """Removes and returns the exits from the index `since` on: those with a label, or else all."""
        recent = self.exits[since:]
        self.exits[since:] = [end for end in recent if label not in (None, end.label)]
        return [end for end in recent if label in (None, end.label)]

    def catching(self, label: str, span: Span, run: Thunk) -> Value:
        """Runs some code, and merges its exits that have this label with its normal end."""
        before, since = self.progress, len(self.exits)
        ends = self.attempt(run)
        ends = self.take_exits(since, label) + ends
        return self.merge(span, ends, before)

    def per_option(self, value: Value, run: Callable[[Value], Value]) -> Value:
        """Calls `run` with each value that a choice can be, on the path that gives it, and merges the
        results.
        """
        if not isinstance(value, Choice):
            return run(value)
        return self.fork(
            value.span, [(option.path, partial(run, option.value)) for option in self.options(value)]
        )

    def per_combination(self, values: tuple[Value, ...], run: Callable[[tuple[Value, ...]], Value]) -> Value:
        """Calls `run` with each combination of the options of several values."""
        if Choice not in map(type, values):
            return run(values)
        at = [*map(type, values)].index(Choice)
        self.step(values[at].span)
        return self.per_option(
            values[at], lambda option: self.per_combination((*values[:at], option, *values[at + 1 :]), run)
        )

    def options(self, value: Value) -> Iterable[Option]:
        if not isinstance(value, Choice):
            return (Option(value, self.path),)
        work = FACTS_PER_OPTION * len(value.options) + _count_facts(value.options)
        self.steps += work // FACTS_READ_PER_STEP
        return options(value, self.path)

    def split_by(
        self, value: Value, fact: Fact, span: Span, *, general: bool = False
    ) -> tuple[list[Option], list[Option]]:
        """Splits the options of a value into those that are within a fact and those that are not."""
        within: list[Option] = []
        without: list[Option] = []
        for option in self.options(value):
            tested, path = option.value, option.path
            if tested.mark:
                self.notice("truth" if fact is self.dialect.truthy else "look", tested, None, span)
            if isinstance(tested, Scalar):
                holds = tested.value in fact
            else:
                subject, possible = possible_values(tested, path)
                yes, no = possible & fact, possible & ~fact
                if subject and yes and no:
                    self.probe_tests += subject.origin == "probe"
                    within += self._narrowed(option, subject, fact, yes, holds=True)
                    without += self._narrowed(option, subject, fact, no, holds=False)
                    continue
                holds = bool(yes)
            if tested.mark:
                is_size = fact is self.dialect.truthy and not holds and _is_empty(tested)
                path = self._after_test(path, tested, span, is_size=is_size, general=general)
            (within if holds else without).append(Option(tested, path))
        return within, without

    def _narrowed(
        self, option: Option, subject: Unknown, fact: Fact, part: Fact, *, holds: bool
    ) -> list[Option]:
        """The option on those of its paths where `subject` is within `part`. There may be none."""
        supposed = self.supposing(option.path.assuming(subject, part), subject, fact, holds)
        if part.atoms == {"empty array"}:
            supposed = supposed.emptying(subject)
        narrowed = narrowed_by_keys(option.value, supposed, part)
        return [Option(option.value, narrowed)] if narrowed else []

    def _after_test(self, path: Path, tested: Value, span: Span, *, is_size: bool, general: bool) -> Path:
        """Notes on a path that a test of the probe was decided here."""
        cause = test_mark(span, (tested,), "limit" if is_size else None, general)
        if cause is None:
            return path
        self.probe_tests += 1
        self.note_comparison(span, math.inf, tested)
        return path.because(cause)

    def test(
        self, value: Value, fact: Fact, span: Span, *, general: bool = False, negated: bool = False
    ) -> Value:
        """A boolean, or a choice of both, that says whether a value is within a fact."""
        within, without = self.split_by(value, fact, span, general=general)
        found = [Option(Scalar(span, not negated), option.path) for option in within]
        found += [Option(Scalar(span, negated), option.path) for option in without]
        if len(found) == 1 and not isinstance(value, Choice):
            return marked(found[0].value, found[0].path.cause if value.mark else None)
        if not found:
            raise NoPathLeft
        return choice(span, found)

    def branch(
        self, value: Value, span: Span, then: Thunk, otherwise: Thunk, fact: Fact | None = None
    ) -> Value:
        """Runs `then` where a value is within a fact, and `otherwise` elsewhere.

        The default fact is truth.
        """
        before = self.path.cause
        sides = self.split_by(value, fact or self.dialect.truthy, span)
        arms = [(joined(side), run) for side, run in zip(sides, (then, otherwise), strict=True) if side]
        return self.explained(self.fork(span, arms), before)

    def explained(self, value: Value, before: Mark | None) -> Value:
        """Keeps with a value the test that has just led to it."""
        path = self.path
        return with_cause(value, path.cause) if path.direct and path.cause is not before else value


def with_receiver(function: Value, receiver: Value) -> Value:
    if not isinstance(function, Closure) or function.function.receiver is None:
        return function
    if function.function.receiver == "cls" and isinstance(receiver, Record) and receiver.of:
        receiver = receiver.of
    return replace(function, receiver=receiver)


def _count_facts(ways: Iterable[PathEnd | Option]) -> int:
    return sum(len(way.path.facts) for way in ways)


def _is_empty(value: Value) -> bool:
    return not isinstance(value, Scalar) or (value.value in ("", 0) and value.value is not False)
