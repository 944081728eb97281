"""Runs a function on one probe, and notes what each of its expressions gives."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from contractlint.readers.code import form
from contractlint.readers.code.dialect import Site
from contractlint.readers.code.facts import BOOLEAN, NULLISH, Fact
from contractlint.readers.code.form import Form
from contractlint.readers.code.machine import Clue, Stopped, Thunk
from contractlint.readers.code.memory import Memory
from contractlint.readers.code.operations import NotPlain, plain
from contractlint.readers.code.probes import PROBE, Probing, Subject
from contractlint.readers.code.relevance import (
    Relevance,
    call_behind,
    can_see_probe,
    leads_elsewhere,
    may_fill,
    passed_over,
)
from contractlint.readers.code.taint import local, reachable
from contractlint.readers.code.values import (
    Closure,
    External,
    Option,
    Record,
    Scalar,
    Scope,
    Unknown,
    Value,
    string_of,
)
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Probe
from contractlint.source import Span

T = TypeVar("T")
WORTH_A_NEW_START = 500
Place: TypeAlias = tuple[Hashable, ...]
"""The expressions and calls that enclose an expression, and then the expression."""
OTHER, UNDECIDED, NOTHING = "other", "undecided", "nothing"
_STATEMENTS = (form.If, form.Assign, form.Labelled, form.Try)
_WATCHED = (form.Operation, form.Logical, form.Call, form.Member, form.Name, form.RecordOf)


class Seen(Struct):
    """What one expression gave in one run."""

    span: Span
    results: set[Hashable] = set()
    is_bare: bool = False
    """It was the field's value itself."""
    reads: bool = False
    """The field's value was read in it."""
    acts: bool = False
    """Something was done in it, beside working out a result."""


class Tracing(Probing):
    refuses_by_answering = False

    def __init__(
        self, subject: Subject, path: FieldPath, probe: Probe, memory: Memory, relevance: Relevance
    ) -> None:
        super().__init__(subject, path, probe, memory)
        self._relevance = relevance
        self.seen: dict[Place, Seen] = {}
        self.idle: dict[Span, bool] = {}
        """For the test of each `if` with one arm: the truth for which it does nothing."""
        self._field = path[-1] if path else None
        self._place: Place = ()
        self._is_blind = False
        self._reads = self._acts = self._touches = 0
        self._given_the_field: set[Span] = set()

    def trace(self) -> None:
        try:
            with suppress(Stopped):
                self.call_back(
                    (self._watched(self.subject.closure.function, self.span, self.start),), self.span
                )
                self._watched("end", self.span, lambda: self.input)
        finally:
            self.finish()

    def run(self, node: Form, scope: Scope) -> Value:
        if isinstance(node, form.Call) and self._can_pass_over(node, scope):
            return self._pass_over(node.span, acts=node.discarded)
        if self._is_blind:
            is_global = isinstance(node, form.Name) and not local(scope, node.name)
            return (
                passed_over(node.span)
                if is_global and not self._is_needed(node.span)
                else super().run(node, scope)
            )
        if isinstance(node, _STATEMENTS) and self.path.bound and not self._relevance.can_see(node, scope):
            return self._blindly(node, scope)
        if isinstance(node, form.Block) and self.is_inside(node.span):
            return self._block_regardless(node, scope)
        is_watched = isinstance(node, _WATCHED) or (isinstance(node, form.If) and node.is_expression)
        if is_watched:
            return self._watched(node, node.span, partial(super().run, node, scope))
        return super().run(node, scope)

    def _blindly(self, node: Form, scope: Scope) -> Value:
        """There is no use of the field in it, so nothing is noted."""
        self._is_blind = True
        try:
            return super().run(node, scope)
        finally:
            self._is_blind = False

    def replayed(self, node: Form, scope: Scope) -> None:
        """What is noted of an expression cannot be replayed."""

    def _can_pass_over(self, call: form.Call, scope: Scope) -> bool:
        may_bind = not self.path.bound and self.subject.variable in call.mentions
        if may_bind or not leads_elsewhere(call, scope) or may_fill(call, scope):
            return False
        return not self._is_needed(call.span) and not self._relevance.can_see(call, scope)

    def _is_needed(self, span: Span) -> bool:
        return self._relevance.is_needed([span, *(frame.site.span for frame in self.frames[1:])])

    def run_body(self, function: form.Function, scope: Scope, site: Site) -> Value:
        """A helper that is given the whole object often reads only its other fields."""
        run = partial(super().run_body, function, scope, site)
        if len(self.frames) == 1 or not self.path.bound or self._is_needed(site.span):
            return run()
        if self.is_inside(function.span):
            is_given_it = self._relevance.can_see(function, Scope(scope.module, names=scope.names))
            return run() if is_given_it else self._on_its_own(run)
        if not can_see_probe(*site.everything):
            return run()
        if (place := (*self._place, function)) in self._relevance.idle:
            self._on_its_own(partial(self._call_closures, reachable(site.everything), site.span))
        elif self._relevance.can_see(function.body, scope):
            return self._measured(place, site, run)
        return self._pass_over(site.span, acts=site.discarded)

    def call(self, callee: Value, site: Site) -> Value:
        """`service.handle(payload)` and `Object.assign(options, payload)` need what made the object."""
        is_built_in = isinstance(callee, External) and callee.name in self.dialect.functions
        made = site[0] if is_built_in else callee
        if call_behind(made) and can_see_probe(*site.everything):
            self._relevance.need(made)
        return super().call(callee, site)

    def _on_its_own(self, run: Callable[[], T]) -> T:
        """What a callback does with the field is not the doing of the helper that calls it."""
        touches = self._touches
        try:
            return run()
        finally:
            self._touches = touches

    def _measured(self, place: Place, site: Site, run: Thunk) -> Value:
        touches, steps, since = self._touches, self.steps, len(self.exits)
        try:
            return run()
        finally:
            may_store = site.discarded and len(site.everything) > 1
            if self.steps - steps > WORTH_A_NEW_START and self._touches == touches and not may_store:
                returned = (end.value for end in self.exits[since:] if end.label == "return")
                if not can_see_probe(*returned):
                    self._relevance.idle.add(place)

    def _pass_over(self, span: Span, *, acts: bool) -> Value:
        self._acts += acts
        if self.guards:
            self.may_throw(Unknown(span, "the error is not known"), replace(self.path, direct=False))
        return passed_over(span)

    def notice(self, clue: Clue, subject: Value, about: object, span: Span) -> None:
        self._touches += subject.mark is PROBE

    def _block_regardless(self, node: form.Block, scope: Scope) -> Value:
        """Each use counts on its own, so what follows an early exit is looked at too."""
        inner = Scope(scope.module, scope) if node.scoped else scope
        value: Value = self.nothing(node.span)
        for index, step in enumerate(node.steps):
            version, path = self.journal.now, self.path
            try:
                value = self.run(step, inner)
            except Stopped:
                if isinstance(step, form.If | form.Call | form.Labelled):
                    self.journal.go(version)
                    self.path = path
                    self.aside(partial(self.run, form.Block(node.span, node.steps[index + 1 :]), inner))
                raise
        return value

    def aside(self, run: Thunk) -> None:
        """Runs something for what it shows, and takes back what it does."""
        version, path, exits = self.journal.now, self.path, len(self.exits)
        self.journal.fork()
        self.attempt(run)
        del self.exits[exits:]
        self.journal.go(version)
        self.path = path

    def _watched(self, node: Hashable, span: Span, run: Thunk) -> Value:
        outer, reads, acts = self._place, self._reads, self._acts
        self._place = place = (*outer, node)
        try:
            value = run()
        finally:
            self._place = outer
        if not self.path.bound:
            return value
        results = [option.value for option in self.options(value)]
        for each in results:
            if isinstance(node, form.Operation | form.Member) and getattr(each, "origin", "") == "probe":
                self._relevance.need(each)
            if isinstance(each, Record) and (entry := each.entries.get(self._field)):
                self._relevance.need(each, entry.value)
                at = entry.value.span
                self._note(
                    (*place, "field"), at if self.is_inside(at) and at != self.span else span, [entry.value]
                )
        seen = self._note(place, span, results)
        self._reads += seen.is_bare
        seen.reads |= self._reads != reads
        seen.acts |= self._acts != acts
        if seen.reads:
            self._relevance.reading.add(place)
        if self._acts == acts and place in self._relevance.reading:
            self._relevance.need(value)
        is_test = isinstance(node, form.Operation) and isinstance(value, Unknown) and value.fact == BOOLEAN
        if is_test and getattr(value, "origin", "") == "probe" and self._reads != reads:
            seen.results.add(UNDECIDED)
        return value

    def _note(self, place: Place, span: Span, values: list[Value]) -> Seen:
        seen = self.seen.setdefault(place, Seen(span))
        seen.results.update(map(_result, values))
        seen.is_bare |= any(each.mark is PROBE for each in values)
        seen.reads |= seen.is_bare
        return seen

    def sides(
        self, value: Value, fact: Fact, span: Span, *, general: bool = False
    ) -> tuple[list[Option], list[Option]]:
        both = super().sides(value, fact, span, general=general)
        if fact is self.dialect.truthy and self.path.bound and not self._is_blind:
            seen = self.seen.setdefault((*self._place, span), Seen(span))
            seen.results.update(
                _result(Scalar(span, truth)) for truth, side in zip((True, False), both, strict=True) if side
            )
            seen.reads |= any(option.value.mark is PROBE for side in both for option in side)
            if isinstance(value, Unknown) and value.span in self._given_the_field:
                seen.results.add(UNDECIDED)
                seen.reads = True
        return both

    def decide(self, node: form.If, test: Value, scope: Scope) -> Value:
        if not node.then or not node.otherwise:
            self.idle[node.test.span] = not node.then
        return super().decide(node, test, scope)

    def assign_member(self, owner: Value, key: Value, value: Value, span: Span) -> Value:
        self._acts += 1
        if string_of(key) == self._field or can_see_probe(value):
            self._touches += 1
            self._relevance.need(owner)
        return super().assign_member(owner, key, value, span)

    def pass_on(self, site: Site) -> None:
        self._acts += 1
        if any(each.mark is PROBE for each in site.everything):
            self._given_the_field.add(site.span)
        if not self.path.bound:
            return super().pass_on(site)
        held = (
            entry.value
            for each in site.everything
            if isinstance(each, Record)
            for entry in each.entries.values()
        )
        return self._call_closures((*site.everything, *held), site.span)

    def _call_closures(self, values: Iterable[Value], span: Span) -> None:
        running = [frame.closure.function for frame in self.frames]
        for each in list(values):
            if isinstance(each, Closure) and each.function not in running and can_see_probe(each):
                self.aside(partial(self.call_unseen, each, span))


def _result(value: Value) -> Hashable:
    if isinstance(value, Scalar) and value.value in NULLISH:
        return NOTHING
    if value.mark is not PROBE and can_see_probe(value):
        return OTHER
    try:
        data = plain(value)
    except NotPlain:
        return OTHER
    return repr(int(data) if isinstance(data, float) and data.is_integer() else data), bool(data)
