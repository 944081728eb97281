"""Traces an expression back to its origin, through variables, parameters, fields, calls and imports."""

import sys
from collections.abc import Iterable
from functools import partial
from itertools import takewhile

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once, defined_by_itself
from contractlint.core.source import Span
from contractlint.evaluate.origins import members, operators
from contractlint.evaluate.origins.branches import live_binders
from contractlint.evaluate.origins.calling import enter, parameter_value, result_of
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.records import key_name, list_of
from contractlint.evaluate.origins.settings import local_setting, variable_setting
from contractlint.evaluate.origins.state import svelte_variable
from contractlint.evaluate.origins.summaries import summarize
from contractlint.evaluate.origins.types import applied, class_in
from contractlint.evaluate.origins.values import (
    Class,
    Closure,
    Frame,
    Imported,
    Instance,
    Library,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    Text,
    Type,
    Typed,
    Unknown,
    alternatives,
    one_of,
)
from contractlint.ir import form
from contractlint.ir.form import Definition, Form
from contractlint.ir.modules import External, Module, Namespace, Target
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project

_MAX_NESTING = 120
_CALLS_PER_LEVEL = 20
"""How much of Python's stack one level of nesting may take."""
_MAX_STEPS = 600
"""After so many for one question, no more functions are entered: their calls can multiply at each level."""


class Tracer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._frames: dict[Definition, Frame] = {}
        self._defined: dict[Definition, Origin] = {}
        self._nesting = 0
        self._steps = 0

    def trace(self, node: Form, frame: Frame) -> Origin:
        if isinstance(known := frame.traced.get(node), Origin):
            return known
        if type(node) is form.Constant and node.annotation is None:
            return Literal(node.span, node.value)
        if node.annotation and node not in frame.traced:
            stated = Type(node.annotation, frame)
            frame.traced[node] = Typed(node.span, stated, partial(self._bounded, node, frame))
        origin: Origin = compute_once(
            frame.traced,
            node,
            partial(self._bounded, node, frame),
            lambda: Unknown(node.span, defined_by_itself()),
        )
        return origin

    def entry(self, record: Record, name: str) -> Origin | None:
        return members.entry(record, name)

    def member(self, owner: Origin, name: str) -> Origin:
        return members.member(self, owner, name, owner.span)

    def module_at(self, span: Span) -> Module:
        return open_module(self.project, span.source.path)

    def target_of(self, name: Form, *, is_type: bool = False) -> Target | None:
        """What a name or a dotted name at the top level declares or imports; None if that is broken."""
        try:
            if isinstance(name, form.Name):
                return self.module_at(name.span).lookup(name.name, name.span, is_type=is_type)
            if isinstance(name, form.Member) and isinstance(name.key, form.Constant):
                owner = self.target_of(name.target, is_type=is_type)
                if isinstance(owner, External):
                    return External(f"{owner.name}.{name.key.value}")
                return owner.member(name.key.value, is_type=is_type) if isinstance(owner, Namespace) else None
        except InputError:
            pass
        return None

    def origin_of(self, target: Target, span: Span) -> Origin:
        """`span` is where it is named."""
        if isinstance(target, External):
            return Library(span, target.name)
        if isinstance(target, Namespace):
            return Imported(span, target)
        circular = partial(Unknown, target.span, defined_by_itself(target.name))
        return compute_once(self._defined, target, lambda: self._define_afresh(target), circular)

    def frame_of(self, definition: Definition) -> Frame:
        """The frame in which an entry of an outline runs as its file is loaded."""
        if definition not in self._frames:
            node = definition.form
            # Making a function runs none of it.
            is_declared = isinstance(node, form.Function) and definition.kind == "function"
            code = form.Block(node.span, getattr(node, "decorators", ()) if is_declared else (node,))
            self._frames[definition] = Frame(tracer=self, code=code, definition=definition)
        return self._frames[definition]

    def neighbours(self, definition: Definition) -> Iterable[Frame]:
        """The later top-level statements of its file that mention a name, and so may change its value."""
        if definition.kind != "variable":
            return ()
        return [
            self.frame_of(other)
            for other in self._outline_around(definition)
            if other.kind == "statement" and other.extent.start > definition.extent.start
        ]

    def later_code(self, definition: Definition) -> list[Frame]:
        """The later top-level statements and variables that mention it, until its name is bound again."""
        later = (
            one for one in self._outline_around(definition) if one.extent.start > definition.extent.start
        )
        own = takewhile(lambda one: one.name != definition.name, later)
        return [self.frame_of(one) for one in own if one.kind in ("statement", "variable")]

    def _outline_around(self, definition: Definition) -> list[Definition]:
        try:
            outline = self.module_at(definition.span).outline()
        except InputError:
            return []
        return [
            other for other in outline if other is not definition and definition.name in other.extent.text
        ]

    def _define_afresh(self, definition: Definition) -> Origin:
        """Its value is kept for all, so it must not depend on how much the first to ask had left to spend."""
        spent, self._steps = self._steps, 0
        try:
            return self._define(definition)
        finally:
            self._steps = spent

    def _define(self, definition: Definition) -> Origin:
        node, frame = definition.form, self.frame_of(definition)
        if not isinstance(node, form.Variable):
            return frame.trace(node)
        value = partial(self._variable, definition, node, frame)
        return Typed(definition.span, Type(node.annotation, frame), value) if node.annotation else value()

    def _variable(self, definition: Definition, node: form.Variable, frame: Frame) -> Origin:
        """One that starts out empty holds what the functions of its file assign to it."""
        initial = frame.trace(svelte_variable(definition, node.value)) if node.value else None
        if initial and not members.is_absent(initial):
            return variable_setting(definition, self._extended(definition, initial))
        values = [initial] if initial else []
        for other in self._outline_around(definition):
            origin = self.origin_of(other, other.span) if other.kind == "function" else None
            inner = enter(origin) if isinstance(origin, Closure) else self.frame_of(other)
            for binder in flow_of(inner.code).binders.get(definition.name, ()):
                if isinstance(binder, form.Assign) and binder.binding == "existing":
                    values.append(inner.trace(binder.value))
        return variable_setting(definition, one_of(definition.span, values))

    def _extended(self, definition: Definition, initial: Origin) -> Origin:
        """With what later statements add to a list by `+=`."""
        if f"{definition.name} +=" not in definition.span.source.text:
            return initial
        added = [
            frame.trace(binder.value.operands[1])
            for frame in self.neighbours(definition)
            for binder in flow_of(frame.code).binders.get(definition.name, ())
            if isinstance(binder, form.Assign)
            and isinstance(binder.value, form.Operation)
            and binder.value.operator == "+="
        ]
        return operators.sum_of(definition.span, (initial, *added)) if added else initial

    def _bounded(self, node: Form, frame: Frame) -> Origin:
        if self._nesting >= _MAX_NESTING:
            return Unknown(node.span, "this is too far from where its value is made")
        stack_limit = sys.getrecursionlimit()
        sys.setrecursionlimit(stack_limit + _CALLS_PER_LEVEL)
        self._steps = self._steps + 1 if self._nesting else 0
        self._nesting += 1
        try:
            return self._trace(node, frame)
        except InputError as error:
            return Unknown(error.span or node.span, error.message)
        finally:
            self._nesting -= 1
            sys.setrecursionlimit(stack_limit)

    def _trace(self, node: Form, frame: Frame) -> Origin:
        match node:
            case form.Name():
                return self._name(node, frame)
            case form.Member():
                owner, name = frame.trace(node.target), key_name(frame.trace(node.key))
                return (
                    members.any_element(owner, node.span)
                    if name is None
                    else members.member(self, owner, name, node.span)
                )
            case form.Call():
                _trace_receivers(node, frame)
                site = frame.site(node)
                return one_of(node.span, (self._call(callee, site) for callee in alternatives(site.callee)))
            case form.Operation():
                return operators.operation(node, frame)
            case form.Logical():
                return operators.logical(node, frame)
            case form.If():
                return operators.conditional(node, frame)
            case form.Assign():
                return frame.trace(node.value)
            case form.Block(steps=[*_, last]):
                return frame.trace(last)
        return self._made(node, frame)

    def _made(self, node: Form, frame: Frame) -> Origin:
        match node:
            case form.Constant():
                return Literal(node.span, node.value)
            case form.Template():
                return Text(node.span, tuple(map(frame.trace, node.parts)))
            case form.RecordOf():
                return Record(node.span, node, frame)
            case form.ListOf():
                return list_of(node, frame)
            case form.Function():
                return Closure(node.span, node, frame)
            case form.ClassOf():
                return class_in(node, frame)
            case form.Made() if isinstance(target := node.make(), Definition | Namespace | External):
                return self.origin_of(target, node.span)
        return Unknown(node.span, getattr(node, "reason", "this is not followed"))

    def _call(self, callee: Origin, site: Site) -> Origin:
        if isinstance(callee, Closure) and self._steps > _MAX_STEPS:
            return Unknown(site.span, "too many calls lead to this value")
        if isinstance(callee, Closure):
            return result_of(callee, site, site.frame)
        if isinstance(callee, Class):
            return Instance(site.span, applied(callee, site.type_arguments), site)
        result: Result = site.__dict__.setdefault("result", Result(site.span, site))
        return summarize(callee, site) or result

    def _name(self, node: form.Name, frame: Frame) -> Origin:
        inner: Frame | None = None
        for outer in frame.outward():
            if node.name == "this" and outer.receiver:
                return outer.receiver
            flow = flow_of(outer.code)
            function = inner.code if inner and isinstance(inner.code, form.Function) else None
            if binders := flow.captured_by(function, node.name) if inner else flow.read_by(node):
                live = binders if inner else live_binders(binders, outer)
                value = one_of(node.span, (self._bound_by(binder, outer) for binder in live))
                return local_setting(node.name, live, outer.code, value)
            inner = outer
        try:
            target = self.module_at(node.span).lookup(node.name, node.span)
        except InputError as error:
            return self._rivals(node, error)
        return (
            self.origin_of(target, node.span) if target else Unknown(node.span, f"`{node.name}` is not known")
        )

    def _rivals(self, node: form.Name, error: InputError) -> Origin:
        """A name that the top level binds under a condition may have any of its values."""
        outline = self.module_at(error.span).outline() if error.span else ()
        rivals = [found for found in outline if found.name == node.name and found.kind == "variable"]
        if len(rivals) < 2:
            raise error
        is_near = rivals[0].span.source is node.span.source
        earlier = [found for found in rivals if is_near and found.extent.end <= node.span.start]
        return one_of(node.span, (self.origin_of(found, node.span) for found in earlier or rivals))

    def _bound_by(self, binder: Binder, frame: Frame) -> Origin:
        # What is bound outside a loop is the same in each of its turns.
        while frame.turn:
            loop, item, outside = frame.turn
            if binder is loop:
                return item
            if loop in flow_of(frame.code).guards.get(binder, ()):
                break
            frame = outside
        if isinstance(binder, form.Parameter):
            return parameter_value(binder, frame)
        if isinstance(binder, form.ForEach):
            return members.any_in_loop(frame.trace(binder.source), binder.span)
        if isinstance(binder, form.Assign):
            return frame.trace(binder.value)
        return Unknown(binder.span, "this is an error that was caught")


def _trace_receivers(call: form.Call, frame: Frame) -> None:
    """Goes through a chain of method calls from its start, so that no step of it has far to look back."""
    receivers: list[form.Call] = []
    while isinstance(call.callee, form.Member) and isinstance(call.callee.target, form.Call):
        call = call.callee.target
        if call in frame.traced:
            break
        receivers.append(call)
    for receiver in reversed(receivers):
        frame.trace(receiver)


def turn_of(frame: Frame, loop: form.ForEach, item: Origin) -> Frame:
    """The frame of one turn of a loop over a list that is known."""
    key = (loop, item)
    if key not in frame.traced:
        frame.traced[key] = replace(frame, turn=(loop, item, frame), traced={})
    turn: Frame = frame.traced[key]
    return turn
