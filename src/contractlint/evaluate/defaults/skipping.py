"""Runs a function on a probe, and passes over all that cannot see it."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import TypeAlias, TypeVar

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.defaults.relevance import (
    Relevance,
    call_behind,
    can_see_probe,
    changed_by,
    leads_elsewhere,
    may_fill,
    passed_over,
)
from contractlint.evaluate.probing.inputs import PROBE
from contractlint.evaluate.probing.memo import SharedMemo
from contractlint.evaluate.probing.runs import ProbeRun
from contractlint.evaluate.probing.subjects import Subject
from contractlint.evaluate.running.containers import lose_track
from contractlint.evaluate.running.machine import Clue, Thunk
from contractlint.evaluate.taint import local, reachable
from contractlint.evaluate.values import (
    Closure,
    External,
    Record,
    Scope,
    Sequence,
    Site,
    Unknown,
    Value,
    string_of,
)
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Probe

T = TypeVar("T")
Place: TypeAlias = tuple[Hashable, ...]
"""The expressions and calls that enclose an expression, and then the expression."""
WORTH_A_NEW_START = 500
_JUMP = re.compile(r"\b(?:break|continue)\b")
_STATEMENTS = (form.If, form.Assign, form.Labelled, form.Try)


class PrunedRun(ProbeRun):
    """A run that leaves out the statements and calls which cannot see the field."""

    def __init__(
        self, subject: Subject, path: FieldPath, probe: Probe, memo: SharedMemo, relevance: Relevance
    ) -> None:
        super().__init__(subject, path, probe, memo)
        self.relevance = relevance
        self.field = path[-1] if path else None
        self.place: Place = ()
        self.acts = self._field_uses = 0

    def run(self, node: Form, scope: Scope) -> Value:
        if isinstance(node, form.Call) and self._can_pass_over(node, scope):
            return self._pass_over(node.span, acts=node.discarded)
        if isinstance(node, _STATEMENTS) and self._can_skip(node, scope):
            return self._skip(node, scope)
        return self.run_seeing(node, scope)

    def run_seeing(self, node: Form, scope: Scope) -> Value:
        return super().run(node, scope)

    def assign_member(self, owner: Value, key: Value, value: Value, span: Span) -> Value:
        if string_of(key) == self.field or can_see_probe(value):
            self._field_uses += 1
            self.relevance.need(owner)
        return super().assign_member(owner, key, value, span)

    def _can_skip(self, node: Form, scope: Scope) -> bool:
        if not self.path.has_input or isinstance(getattr(node, "value", None), form.Constant):
            return False
        text = node.span.text
        if str(self.field) in text or (not isinstance(node, form.Labelled) and _JUMP.search(text)):
            return False
        if self._is_needed(node.span) or self.relevance.can_see(node, scope):
            return False
        return not can_see_probe(*filter(None, (local(scope, name) for name in changed_by(node, scope))))

    def _skip(self, node: Form, scope: Scope) -> Value:
        """Puts a stand-in wherever a statement may write.

        If that meets the field, the next run follows it.
        """
        stand_in = self._pass_over(node.span, acts=False)
        made = form.Made(node.span, lambda: stand_in)
        declared = (
            {node.target.name: node.binding}
            if isinstance(node, form.Assign) and isinstance(node.target, form.Name)
            else {}
        )
        for name in list(changed_by(node, scope)):
            old = local(scope, name)
            if isinstance(old, Record | Sequence) and name not in declared:
                lose_track(self, old, stand_in)
            binding = declared.get(name, "existing" if old else "function")
            super().run(form.Assign(node.span, form.Name(node.span, name), made, binding), scope)
        if not isinstance(node, form.Assign) and "return" in node.span.text:
            self.may_leave("return", stand_in, replace(self.path, direct=False))
        return stand_in

    def replayed(self, node: Form, scope: Scope) -> None:
        """What is noted of an expression cannot be replayed."""

    def _can_pass_over(self, call: form.Call, scope: Scope) -> bool:
        may_bind = not self.path.has_input and self.subject.variable in call.mentions
        if may_bind or not leads_elsewhere(call, scope) or may_fill(call, scope):
            return False
        return not self._is_needed(call.span) and not self.relevance.can_see(call, scope)

    def _is_needed(self, span: Span) -> bool:
        return self.relevance.is_needed([span, *(frame.site.span for frame in self.frames[1:])])

    def run_body(self, function: form.Function, scope: Scope, site: Site) -> Value:
        """Skips a helper that is given the whole object, but reads only its other fields."""
        run = partial(super().run_body, function, scope, site)
        if len(self.frames) == 1 or not self.path.has_input or self._is_needed(site.span):
            return run()
        if self.is_inside(function.span):
            is_given_it = self.relevance.can_see(function, Scope(scope.module, names=scope.names))
            return run() if is_given_it else self._on_its_own(run)
        if not can_see_probe(*site.everything):
            return run()
        if (place := (*self.place, function)) in self.relevance.idle:
            self._on_its_own(partial(self.call_closures, reachable(site.everything), site.span))
        elif self.relevance.can_see(function.body, scope):
            return self._measured(place, site, run)
        return self._pass_over(site.span, acts=site.discarded)

    def call(self, callee: Value, site: Site) -> Value:
        """`service.handle(payload)` and `Object.assign(options, payload)` need what made the object."""
        is_built_in = isinstance(callee, External) and callee.name in self.dialect.functions
        made = site[0] if is_built_in else callee
        if call_behind(made) and can_see_probe(*site.everything):
            self.relevance.need(made)
        return super().call(callee, site)

    def _on_its_own(self, run: Callable[[], T]) -> T:
        """What a callback does with the field is not the doing of the helper that calls it."""
        touches = self._field_uses
        try:
            return run()
        finally:
            self._field_uses = touches

    def _measured(self, place: Place, site: Site, run: Thunk) -> Value:
        touches, steps, since = self._field_uses, self.steps, len(self.exits)
        try:
            return run()
        finally:
            may_store = site.discarded and len(site.everything) > 1
            if self.steps - steps > WORTH_A_NEW_START and self._field_uses == touches and not may_store:
                returned = (end.value for end in self.exits[since:] if end.label == "return")
                if not can_see_probe(*returned):
                    self.relevance.idle.add(place)

    def _pass_over(self, span: Span, *, acts: bool) -> Unknown:
        self.acts += acts
        if self.open_try_blocks:
            self.may_leave("throw", Unknown(span, "the error is not known"), replace(self.path, direct=False))
        return passed_over(span)

    def notice(self, clue: Clue, subject: Value, about: object, span: Span) -> None:
        self._field_uses += subject.mark is PROBE

    def run_and_undo(self, run: Thunk) -> None:
        """Runs something for what it shows, and takes back what it does."""
        version, path, exits = self.journal.now, self.path, len(self.exits)
        self.journal.fork()
        self.attempt(run)
        del self.exits[exits:]
        self.journal.restore(version)
        self.path = path

    def call_closures(self, values: Iterable[Value], span: Span) -> None:
        running = [frame.closure.function for frame in self.frames]
        for value in list(values):
            if isinstance(value, Closure) and value.function not in running and can_see_probe(value):
                self.run_and_undo(partial(self.call_unseen, value, span))
