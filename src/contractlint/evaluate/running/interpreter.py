"""Gives the common form its meaning."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.dialects import dialect_at
from contractlint.evaluate.facts import ABSENT, NULLISH
from contractlint.evaluate.paths import Choice, alternatives
from contractlint.evaluate.running import calling, containers, exceptions, loops, records
from contractlint.evaluate.running.decorators import decorated
from contractlint.evaluate.running.frames import CallingMachine
from contractlint.evaluate.running.journal import WHOLE, Contents
from contractlint.evaluate.running.machine import NoPathLeft, OutOfSteps, with_receiver
from contractlint.evaluate.running.merging import choice, with_exclusive_options
from contractlint.evaluate.running.narrowing import joined
from contractlint.evaluate.running.operations import operate, template
from contractlint.evaluate.taint import as_constant, is_marked, local, reachable, unknown_from, with_cause
from contractlint.evaluate.values import (
    Class,
    Closure,
    Exotic,
    External,
    Pattern,
    Record,
    RecordEntry,
    Scalar,
    Scope,
    Sequence,
    Site,
    Unknown,
    Unset,
    Value,
    external,
    string_of,
)
from contractlint.ir import form
from contractlint.ir.form import Form

_SEE_ALL_LOCALS = ("arguments", "eval", "builtins.eval", "builtins.exec", "builtins.locals")


class Interpreter(CallingMachine):
    """Runs forms. It has one method for each kind of form, and `_MEANINGS` lists them."""

    def run(self, node: Form, scope: Scope) -> Value:
        self.step(node.span)
        return _MEANINGS[type(node)](self, node, scope)

    def constant(self, node: Form, scope: Scope) -> Value:
        return evaluate(node, scope)

    def _literal(self, node: form.Constant, scope: Scope) -> Value:
        return Scalar(node.span, node.value)

    def _made(self, node: form.Made, scope: Scope) -> Value:
        made: Value = node.make()
        return made

    def _name(self, node: form.Name, scope: Scope) -> Value:
        value = local(scope, node.name) or scope.module.lookup(node.name, node.span)
        if self.is_probing and isinstance(value, External) and value.name in _SEE_ALL_LOCALS:
            value = Unknown(node.span, f"`{node.name}` cannot be followed", origin="probe")
            self.cast_doubt(value)
        elif isinstance(value, Unknown) and value.code == "unresolved" and self.dialect.is_python:
            self.note_effect(node.span)  # It may be a local that this path has not set.
        elif isinstance(value, Choice) and Unset in map(type, alternatives(value)):
            return self.per_option(with_exclusive_options(value), partial(self._unless_unset, node.span))
        return with_exclusive_options(value)

    def _unless_unset(self, span: Span, value: Value) -> Value:
        return self.fail("UnboundLocalError", span) if isinstance(value, Unset) else value

    def _template(self, node: form.Template, scope: Scope) -> Value:
        return template(self, node.span, [self.run(part, scope) for part in node.parts])

    def _list(self, node: form.ListOf, scope: Scope) -> Sequence:
        if node.kind != "set" and not any(isinstance(item, form.Spread) for item in node.items):
            return Sequence(node.span, tuple(self.run(item, scope) for item in node.items), node.kind)
        result = Sequence(node.span, (), node.kind)
        for item in node.items:
            if isinstance(item, form.Spread):
                self.per_option(self.run(item.value, scope), partial(self._spread, result, item.span))
            else:
                containers.extend(self, result, Sequence(item.span, (self.run(item, scope),)))
        return result

    def _spread(self, target: Sequence, span: Span, source: Value) -> Value:
        return containers.extend(self, target, containers.elements(self, source, span))

    def _record(self, node: form.RecordOf, scope: Scope) -> Record:
        result, has_spread = Record(node.span, {}), False
        for part in node.parts:
            if isinstance(part, form.Property):
                key = calling.settled(self.run(part.key, scope))
                slot = records.key_of(self, result, key)
                if isinstance(slot, Value):
                    containers.lose_track(self, result, unknown_from(part.key.span, key))
                elif key.span is not part.key.span and not key.mark:
                    key = Scalar(part.key.span, slot)
                entry = RecordEntry(key, self.run(part.value, scope), part.doc, part.getter)
                if has_spread:
                    self.journal.write(result, slot, entry)
                else:
                    result.entries[slot] = entry
            else:
                has_spread = True
                source = self.run(part.value if isinstance(part, form.Spread) else part, scope)
                self.per_option(source, partial(records.spread_into, self, result, span=part.span))
        return result

    def _member(self, node: form.Member, scope: Scope) -> Value:
        both = self.run(node.target, scope), self.run(node.key, scope)
        return self.per_combination(
            both, lambda pair: self.dialect.member(self, pair[0], pair[1], node.span, node.subscript)
        )

    def _call(self, node: form.Call, scope: Scope) -> Value:
        callee = node.callee
        if not isinstance(callee, form.Member) or callee.subscript:
            function = self.run(callee, scope)
            result = self._with_site(node, scope, partial(self.call, function))
        else:
            is_promise = self.is_probing and getattr(callee.key, "value", "") in ("then", "catch")
            run_target = partial(exceptions.run_promised, self) if is_promise else self.run
            both = run_target(callee.target, scope), self.run(callee.key, scope)
            send = partial(self._call_method, callee.span)
            result = self._with_site(
                node, scope, lambda site: self.per_combination(both, partial(send, site)), both
            )
        return calling.constructed(result) if node.new else result

    def _with_site(
        self, node: form.Call, scope: Scope, run: Callable[[Site], Value], method: tuple[Value, ...] = ()
    ) -> Value:
        if not node.keywords and form.Spread not in map(type, node.arguments):
            arguments = tuple([self.run(argument, scope) for argument in node.arguments])
            return run(Site(node.span, arguments, discarded=node.discarded))
        given = self._list(form.ListOf(node.span, node.arguments), scope)
        named = self._record(node.keywords, scope) if node.keywords else Record(node.span, {})
        keywords = {str(key): entry.value for key, entry in named.entries.items()}
        others = named.gap if named.mark and named.gap and named.gap.origin == "input" else None
        if why := given.gap or (None if others else named.gap):
            site = Site(node.span, (given, named), discarded=node.discarded)
            return self.per_combination(method, partial(calling.with_unknown_arguments, self, why, site))
        return run(Site(node.span, given.items, keywords, node.discarded, others))

    def _call_method(self, span: Span, site: Site, both: tuple[Value, ...]) -> Value:
        """Calls a method. `both` holds the receiver and the name of the method."""
        receiver, key = both
        if self.records_problem(receiver, span, site):
            return self.nothing(span)
        if builtin := self.dialect.method(receiver, string_of(key) or ""):
            return calling.call_builtin(
                self, builtin, replace(site, arguments=(receiver, *site.arguments)), receiver
            )
        function = self.dialect.member(self, receiver, key, span, False)
        is_data = isinstance(receiver, Sequence) or (isinstance(receiver, Record) and receiver.mark)
        if isinstance(function, Unknown) and is_data:
            site = (
                replace(site, arguments=(*site.arguments, receiver))
                if isinstance(receiver, Sequence)
                else site
            )
            return calling.unfollowed(self, receiver, site)
        if isinstance(function, Closure) and function.function.receiver == "this":
            function = with_receiver(function, receiver)
        return self.call(function, site)

    def records_problem(self, receiver: Value, method: Span, site: Site) -> bool:
        """Takes over a call that adds to a list of problems which outlives the run."""
        return False

    def _operation(self, node: form.Operation, scope: Scope) -> Value:
        return operate(
            self, node.operator, Site(node.span, tuple(self.run(operand, scope) for operand in node.operands))
        )

    def _logical(self, node: form.Logical, scope: Scope) -> Value:
        before = self.path.cause
        fact = {"??": NULLISH, "default": ABSENT}.get(node.operator, self.dialect.truthy)
        go_on, stop = self.split_by(self.run(node.left, scope), fact, node.left.span)
        if node.operator == "or":
            go_on, stop = stop, go_on
        arms: list[Any] = []
        if stop:
            arms.append(
                (joined(stop), partial(choice, node.span, stop) if stop[1:] else lambda: stop[0].value)
            )
        if go_on:
            arms.append((joined(go_on), partial(self.run, node.right, scope)))
        return self.explained(self.fork(node.span, arms), before)

    def _if(self, node: form.If, scope: Scope) -> Value:
        self.question = node.test.span
        return self.decide(node, self.run(node.test, scope), scope)

    def decide(self, node: form.If, test: Value, scope: Scope) -> Value:
        done = self.nothing(node.span)

        def arm(body: Form | None) -> Value:
            value = self.run(body, scope) if body else done
            return value if node.is_expression else done

        return self.branch(test, node.test.span, partial(arm, node.then), partial(arm, node.otherwise))

    def _assign(self, node: form.Assign, scope: Scope) -> Value:
        value, target = self.run(node.value, scope), node.target
        if isinstance(target, form.Member):
            site = Site(node.span, (self.run(target.target, scope), self.run(target.key, scope)))
            return self.per_combination(
                site.arguments, lambda both: self.assign_member(both[0], both[1], value, node.span)
            )
        home: Scope = scope
        while node.binding != "block" and home.parent:
            if home.is_function if node.binding == "function" else target.name in home.names:
                break
            home = home.parent
        if node.only_declares and target.name in home.names:
            return value
        value = self.assigned(target.name, value, home, node.span)
        cause = self.path.cause
        if cause and self.path.direct and target.name in home.names and isinstance(node.value, form.Constant):
            value = with_cause(value, cause)
        if home.created < self.journal.start.time:
            self.note_effect(node.span, value)
        self.journal.write(home, target.name, value)
        return value

    def assigned(self, name: str, value: Value, home: Scope, span: Span) -> Value:
        """The value that an assignment stores. Probing puts its input here, in place of that of the code."""
        return value

    def assign_member(self, owner: Value, key: Value, value: Value, span: Span) -> Value:
        if isinstance(owner, Record) and (setter := _setter(owner, key)):
            self.apply(with_receiver(setter, owner), span, value)
        elif isinstance(owner, Record):
            records.store(self, owner, key, value)
            if owner.created < self.journal.start.time:
                self.note_effect(owner.span, value)
        elif isinstance(owner, Sequence) and string_of(key) == "length" and getattr(value, "value", 1) == 0:
            self.write(owner, WHOLE, Contents(()))
        elif isinstance(owner, Sequence):
            containers.lose_track(self, owner, unknown_from(span, owner, key, value))
        elif isinstance(owner, Unknown) and self.is_probing and any(map(is_marked, reachable([value]))):
            # It could be read back from there.
            self.cast_doubt(unknown_from(span, value, reason=f"{excerpt(span)} cannot be followed"))
        elif getattr(owner, "origin", "code") == "code":
            self.note_effect(span, key, value)
        return value

    def _block(self, node: form.Block, scope: Scope) -> Value:
        inner = Scope(scope.module, scope) if node.scoped else scope
        value: Value = self.nothing(node.span)
        for step in node.steps:
            value = self.run(step, inner)
        return value

    def _labelled(self, node: form.Labelled, scope: Scope) -> Value:
        done = self.nothing(node.span)
        self.catching(node.label, node.span, lambda: self.run(node.body, scope) and done)
        return done

    def _leave(self, node: form.Leave, scope: Scope) -> Value:
        self.leave(node.label, self.run(node.value, scope) if node.value else self.nothing(node.span))

    def _for_each(self, node: form.ForEach, scope: Scope) -> Value:
        def visit(item: Value, _: Value) -> None:
            self.run(node.body, Scope(scope.module, scope, {node.name: item}))

        def go_through(source: Value) -> Value:
            return loops.for_each(self, containers.elements(self, source, node.source.span), node.span, visit)

        return self.per_option(self.run(node.source, scope), go_through)

    def _function(self, node: form.Function, scope: Scope) -> Value:
        return decorated(self, node, scope) if node.decorators else Closure(node.span, node, scope)

    def _class(self, node: form.ClassOf, scope: Scope) -> Value:
        return Class(node.span, node, scope, tuple(self.run(base, scope) for base in node.bases))

    def _unsupported(self, node: form.Unsupported, scope: Scope) -> Value:
        seen = tuple(value for name in node.names if (value := local(scope, name.name)))
        result = unknown_from(node.span, Sequence(node.span, seen), reason=node.reason)
        if result.origin == "probe":
            self.cast_doubt(result)
        else:
            self.note_effect(node.span)
        return result


def evaluate(node: Form, scope: Scope) -> Value:
    """The value of code that stands at the top level of a file or a class."""
    return as_constant(run_alone(node.span, lambda machine: machine.run(node, scope)))


def run_alone(span: Span, work: Callable[[Interpreter], Value], like: Value | None = None) -> Value:
    """Does some work on a new interpreter. If `span` lies in no file, `like` says which language it is."""
    machine = Interpreter(dialect_at(span if span.source.path or like is None else like.span))
    machine.allow_for_length(span)
    try:
        return calling.settled(work(machine))
    except NoPathLeft:
        place = machine.exits[-1].value.span if machine.exits else span
        return Unknown(place, f"{excerpt(span)} throws, or could not be evaluated")
    except OutOfSteps as overrun:
        return Unknown(overrun.span, f"{excerpt(span)} takes too many steps to evaluate")
    except RecursionError:
        return Unknown(span, f"{excerpt(span)} is nested too deeply to evaluate")


def _setter(owner: Record, key: Value) -> Closure | None:
    entry = owner.entries.get(string_of(key))
    function = entry.value if entry else None
    is_setter = isinstance(function, Closure) and function.span.text.startswith("set ")
    return function if is_setter else None  # type: ignore[return-value]


_MEANINGS: dict[type, Callable[[Interpreter, Any, Scope], Value]] = {
    form.Constant: Interpreter._literal,
    form.Made: Interpreter._made,
    form.Builtin: lambda _, node, scope: external(node.name, node.span),
    form.Regex: lambda _, node, scope: Pattern(node.span, node.source, node.flags),
    form.NonJson: lambda _, node, scope: Exotic(node.span, node.kind),
    form.Name: Interpreter._name,
    form.Template: Interpreter._template,
    form.ListOf: Interpreter._list,
    form.RecordOf: Interpreter._record,
    form.Member: Interpreter._member,
    form.Call: Interpreter._call,
    form.Operation: Interpreter._operation,
    form.Logical: Interpreter._logical,
    form.If: Interpreter._if,
    form.Assign: Interpreter._assign,
    form.Block: Interpreter._block,
    form.Labelled: Interpreter._labelled,
    form.Leave: Interpreter._leave,
    form.While: loops.run_while,
    form.ForEach: Interpreter._for_each,
    form.Try: exceptions.run_try,
    form.Function: Interpreter._function,
    form.ClassOf: Interpreter._class,
    form.Unsupported: Interpreter._unsupported,
}
