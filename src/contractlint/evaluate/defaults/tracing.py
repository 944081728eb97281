"""Runs a function on one probe, and notes what each of its expressions gives."""

from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.defaults.relevance import Relevance, can_see_probe
from contractlint.evaluate.defaults.skipping import Place, PrunedRun
from contractlint.evaluate.facts import BOOLEAN, NULLISH, Fact
from contractlint.evaluate.paths import Option
from contractlint.evaluate.probing.inputs import PROBE
from contractlint.evaluate.probing.memo import SharedMemo
from contractlint.evaluate.probing.subjects import Subject
from contractlint.evaluate.running.machine import NoPathLeft, Thunk
from contractlint.evaluate.running.plain_data import NotPlain, plain
from contractlint.evaluate.values import Record, Scalar, Scope, Site, Unknown, Value, string_of
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Probe

OTHER, UNDECIDED, NOTHING = "other", "undecided", "nothing"
_WATCHED = (form.Operation, form.Logical, form.Call, form.Member, form.Name, form.RecordOf)


class Observation(Struct):
    """What one expression gave in one run."""

    span: Span
    results: set[Hashable] = set()
    is_bare: bool = False
    """It was the field's value itself."""
    reads: bool = False
    """The field's value was read in it."""
    acts: bool = False
    """Something was done in it, beside working out a result."""


class TracedRun(PrunedRun):
    """A run that records the results of its expressions, so that runs can be compared."""

    refuses_by_answering = False

    def __init__(
        self, subject: Subject, path: FieldPath, probe: Probe, memo: SharedMemo, relevance: Relevance
    ) -> None:
        super().__init__(subject, path, probe, memo, relevance)
        self.seen: dict[Place, Observation] = {}
        self.idle: dict[Span, bool] = {}
        """For the test of each `if` with one arm: the truth for which it does nothing."""
        self._reads = 0
        self._stored_at: Span | None = None
        self._given_the_field: set[Span] = set()

    def trace(self) -> None:
        try:
            with suppress(NoPathLeft):
                self.call_back(
                    (self._watched(self.subject.closure.function, self.span, self.start),), self.span
                )
                self._watched("end", self.span, lambda: self.input)
        finally:
            self.finish()

    def run_seeing(self, node: Form, scope: Scope) -> Value:
        if isinstance(node, form.Block) and self.is_inside(node.span):
            return self._block_regardless(node, scope)
        is_watched = isinstance(node, _WATCHED) or (isinstance(node, form.If) and node.is_expression)
        if is_watched:
            return self._watched(node, node.span, partial(super().run_seeing, node, scope))
        return super().run_seeing(node, scope)

    def _block_regardless(self, node: form.Block, scope: Scope) -> Value:
        """Each use counts on its own, so what follows an early exit is looked at too."""
        inner = Scope(scope.module, scope) if node.scoped else scope
        value: Value = self.nothing(node.span)
        for index, step in enumerate(node.steps):
            version, path = self.journal.now, self.path
            try:
                value = self.run(step, inner)
            except NoPathLeft:
                if isinstance(step, form.If | form.Call | form.Labelled):
                    self.journal.restore(version)
                    self.path = path
                    self.run_and_undo(
                        partial(self.run, form.Block(node.span, node.steps[index + 1 :]), inner)
                    )
                raise
        return value

    def _watched(self, node: Hashable, span: Span, run: Thunk) -> Value:
        outer, reads, acts = self.place, self._reads, self.acts
        self.place = place = (*outer, node)
        try:
            value = run()
        finally:
            self.place = outer
        if not self.path.has_input:
            return value
        results = [option.value for option in self.options(value)]
        for result in results:
            self._follow_field(node, place, span, result)
        seen = self._note(place, span, results)
        self._reads += seen.is_bare
        seen.reads |= self._reads != reads
        seen.acts |= self.acts != acts
        if seen.reads:
            self.relevance.reading.add(place)
        if self.acts == acts and place in self.relevance.reading:
            self.relevance.need(value)
        is_test = isinstance(node, form.Operation) and isinstance(value, Unknown) and value.fact == BOOLEAN
        if is_test and getattr(value, "origin", "") == "probe" and self._reads != reads:
            seen.results.add(UNDECIDED)
        return value

    def _follow_field(self, node: Hashable, place: Place, span: Span, result: Value) -> None:
        """Asks for the calls that a result depends on, and notes the field if the result holds it."""
        if isinstance(node, form.Operation | form.Member) and getattr(result, "origin", "") == "probe":
            self.relevance.need(result)
        if isinstance(result, Record) and (entry := result.entries.get(self.field)):
            self.relevance.need(result, entry.value)
            written_at = entry.value.span
            if not self.is_inside(written_at) or written_at == self.span:
                written_at = self._stored_at or span
            self._note((*place, "field"), written_at, [entry.value])

    def _note(self, place: Place, span: Span, values: list[Value]) -> Observation:
        seen = self.seen.setdefault(place, Observation(span))
        seen.results.update(map(_result, values))
        seen.is_bare |= any(value.mark is PROBE for value in values)
        seen.reads |= seen.is_bare
        return seen

    def split_by(
        self, value: Value, fact: Fact, span: Span, *, general: bool = False
    ) -> tuple[list[Option], list[Option]]:
        both = super().split_by(value, fact, span, general=general)
        if fact is self.dialect.truthy and self.path.has_input:
            seen = self.seen.setdefault((*self.place, span), Observation(span))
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
        self.acts += 1
        if string_of(key) == self.field and self.is_inside(span):
            self._stored_at = span
        return super().assign_member(owner, key, value, span)

    def note_unfollowed_call(self, site: Site) -> None:
        self.acts += 1
        if any(argument.mark is PROBE for argument in site.everything):
            self._given_the_field.add(site.span)
        if not self.path.has_input:
            return super().note_unfollowed_call(site)
        held = (
            entry.value
            for argument in site.everything
            if isinstance(argument, Record)
            for entry in argument.entries.values()
        )
        return self.call_closures((*site.everything, *held), site.span)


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
