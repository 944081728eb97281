"""Runs a function on a probe, and passes over all that cannot see it."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import TypeAlias, TypeVar

from msgspec.structs import replace

from contractlint.readers.code import form
from contractlint.readers.code.defaults.relevance import (
    Relevance,
    call_behind,
    can_see_probe,
    leads_elsewhere,
    may_fill,
    passed_over,
)
from contractlint.readers.code.dialect import Site
from contractlint.readers.code.form import Form
from contractlint.readers.code.probing.memory import Memory
from contractlint.readers.code.probing.probes import PROBE, Probing, Subject
from contractlint.readers.code.running.machine import Clue, Thunk
from contractlint.readers.code.taint import local, reachable
from contractlint.readers.code.values import (
    Closure,
    External,
    Scope,
    Unknown,
    Value,
    string_of,
)
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Probe
from contractlint.source import Span

T = TypeVar("T")
Place: TypeAlias = tuple[Hashable, ...]
"""The expressions and calls that enclose an expression, and then the expression."""
WORTH_A_NEW_START = 500
_STATEMENTS = (form.If, form.Assign, form.Labelled, form.Try)


class Skipping(Probing):
    def __init__(
        self, subject: Subject, path: FieldPath, probe: Probe, memory: Memory, relevance: Relevance
    ) -> None:
        super().__init__(subject, path, probe, memory)
        self.relevance = relevance
        self.field = path[-1] if path else None
        self.place: Place = ()
        self.is_blind = False
        self.acts = self._touches = 0

    def run(self, node: Form, scope: Scope) -> Value:
        if isinstance(node, form.Call) and self._can_pass_over(node, scope):
            return self._pass_over(node.span, acts=node.discarded)
        if self.is_blind:
            is_global = isinstance(node, form.Name) and not local(scope, node.name)
            if is_global and not self._is_needed(node.span):
                return passed_over(node.span)
            return super().run(node, scope)
        if isinstance(node, _STATEMENTS) and self.path.bound and not self.relevance.can_see(node, scope):
            return self._blindly(node, scope)
        return self.run_seeing(node, scope)

    def run_seeing(self, node: Form, scope: Scope) -> Value:
        return super().run(node, scope)

    def assign_member(self, owner: Value, key: Value, value: Value, span: Span) -> Value:
        if string_of(key) == self.field or can_see_probe(value):
            self._touches += 1
            self.relevance.need(owner)
        return super().assign_member(owner, key, value, span)

    def _blindly(self, node: Form, scope: Scope) -> Value:
        """There is no use of the field in it, so nothing is noted."""
        self.is_blind = True
        try:
            return super().run(node, scope)
        finally:
            self.is_blind = False

    def replayed(self, node: Form, scope: Scope) -> None:
        """What is noted of an expression cannot be replayed."""

    def _can_pass_over(self, call: form.Call, scope: Scope) -> bool:
        may_bind = not self.path.bound and self.subject.variable in call.mentions
        if may_bind or not leads_elsewhere(call, scope) or may_fill(call, scope):
            return False
        return not self._is_needed(call.span) and not self.relevance.can_see(call, scope)

    def _is_needed(self, span: Span) -> bool:
        return self.relevance.is_needed([span, *(frame.site.span for frame in self.frames[1:])])

    def run_body(self, function: form.Function, scope: Scope, site: Site) -> Value:
        """A helper that is given the whole object often reads only its other fields."""
        run = partial(super().run_body, function, scope, site)
        if len(self.frames) == 1 or not self.path.bound or self._is_needed(site.span):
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
                    self.relevance.idle.add(place)

    def _pass_over(self, span: Span, *, acts: bool) -> Value:
        self.acts += acts
        if self.guards:
            self.may_throw(Unknown(span, "the error is not known"), replace(self.path, direct=False))
        return passed_over(span)

    def notice(self, clue: Clue, subject: Value, about: object, span: Span) -> None:
        self._touches += subject.mark is PROBE

    def aside(self, run: Thunk) -> None:
        """Runs something for what it shows, and takes back what it does."""
        version, path, exits = self.journal.now, self.path, len(self.exits)
        self.journal.fork()
        self.attempt(run)
        del self.exits[exits:]
        self.journal.go(version)
        self.path = path

    def call_closures(self, values: Iterable[Value], span: Span) -> None:
        running = [frame.closure.function for frame in self.frames]
        for each in list(values):
            if isinstance(each, Closure) and each.function not in running and can_see_probe(each):
                self.aside(partial(self.call_unseen, each, span))
