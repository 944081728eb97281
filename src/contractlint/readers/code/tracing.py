"""Runs a function on one probe, and notes what each of its expressions gives."""

from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from contractlint.readers.code import form
from contractlint.readers.code.dialect import Site
from contractlint.readers.code.facts import BOOLEAN, NULLISH, Fact
from contractlint.readers.code.form import Form
from contractlint.readers.code.machine import Stopped, Thunk
from contractlint.readers.code.operations import NotPlain, plain
from contractlint.readers.code.probes import PROBE, Probing, Subject
from contractlint.readers.code.values import Closure, Option, Record, Scalar, Scope, Unknown, Value
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Probe
from contractlint.source import Span

Place: TypeAlias = tuple[Hashable, ...]
"""The expressions and calls that enclose an expression, and then the expression."""
OTHER, UNDECIDED, NOTHING = "other", "undecided", "nothing"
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

    def __init__(self, subject: Subject, path: FieldPath, probe: Probe) -> None:
        super().__init__(subject, path, probe)
        self.seen: dict[Place, Seen] = {}
        self.idle: dict[Span, bool] = {}
        """For the test of each `if` with one arm: the truth for which it does nothing."""
        self._field = path[-1] if path else None
        self._place: Place = ()
        self._reads = self._acts = 0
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
        if isinstance(node, form.Block) and self.is_inside(node.span):
            return self._block_regardless(node, scope)
        if isinstance(node, _WATCHED) or (isinstance(node, form.If) and node.is_expression):
            return self._watched(node, node.span, partial(super().run, node, scope))
        return super().run(node, scope)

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
            if isinstance(each, Record) and (entry := each.entries.get(self._field)):
                at = entry.value.span
                self._note(
                    (*place, "field"), at if self.is_inside(at) and at != self.span else span, [entry.value]
                )
        seen = self._note(place, span, results)
        self._reads += seen.is_bare
        seen.reads |= self._reads != reads
        seen.acts |= self._acts != acts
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
        if fact is self.dialect.truthy and self.path.bound:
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
        for each in (*site.everything, *held):
            if isinstance(each, Closure) and not any(
                frame.closure.function is each.function for frame in self.frames
            ):
                self.aside(partial(self.call_unseen, each, site.span))
        return None


def _result(value: Value) -> Hashable:
    if isinstance(value, Scalar) and value.value in NULLISH:
        return NOTHING
    try:
        data = plain(value)
    except NotPlain:
        return OTHER
    return repr(int(data) if isinstance(data, float) and data.is_integer() else data), bool(data)
