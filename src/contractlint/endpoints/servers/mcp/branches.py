"""Finds the tools that a low-level server lists and never runs.

The handler is followed with one name in mind. The tool has no branch if no test picks that name, and each
way ends in a refusal. Dispatch that is not understood leaves a way to an answer, and so proves nothing.
"""

import re
from typing import TypeAlias

from contractlint.endpoints.servers.mcp.requests import Request, names_in
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import only
from contractlint.evaluate.origins.values import Closure, Frame
from contractlint.ir import form
from contractlint.ir.form import Form

_Ends: TypeAlias = set[str]
"""The ways in which some code can end: these four, and the labels of `break` and the like."""
_GOES_ON, _THROWS, _REFUSES, _ANSWERS = "goes on", "throw", "refuses", "answers"
_REFUSAL = re.compile(r"unknown|unrecognized|unsupported|invalid|no such|not (?:found|supported)|error", re.I)
_MAX_CALLS = 50


def has_no_branch(request: Request, name: str) -> bool:
    run = _Run(request, name)
    ends = run.function(request.frame)
    return run.was_passed_over and not run.was_chosen and _ANSWERS not in ends


class _Run:
    def __init__(self, request: Request, name: str) -> None:
        self._request, self._name = request, name
        self._calls = 0
        self.was_chosen = self.was_passed_over = False

    def function(self, frame: Frame) -> _Ends:
        assert isinstance(frame.code, form.Function)
        return {_REFUSES if end == _GOES_ON else end for end in self._run(frame.code.body, frame)}

    def _run(self, node: Form | None, frame: Frame) -> _Ends:
        match node:
            case form.Block():
                ends = {_GOES_ON}
                for step in node.steps:
                    ends = ends - {_GOES_ON} | self._run(step, frame) if _GOES_ON in ends else ends
                return ends
            case form.If():
                return self._choice(node, frame)
            case form.Labelled():
                return {_GOES_ON if end == node.label else end for end in self._run(node.body, frame)}
            case form.While() | form.ForEach():
                return self._run(node.body, frame) | {_GOES_ON}
            case form.Try():
                return self._tried(node, frame)
            case form.Leave(label="return", value=value):
                return self._called(value, frame) or {
                    _REFUSES if self._is_refusal(value, frame) else _ANSWERS
                }
            case form.Leave():
                return {node.label}
            case form.Unsupported():
                return {_ANSWERS}
        value = node.value if isinstance(node, form.Assign) else node
        return {_THROWS} if self._called(value, frame) == {_THROWS} else {_GOES_ON}

    def _choice(self, first: form.If, frame: Frame) -> _Ends:
        """A chain of arms may be hundreds long, so it is not recursed into."""
        ends: _Ends = set()
        rest: Form | None = first
        while isinstance(rest, form.If):
            holds = self._holds(rest.test, frame)
            ends |= set() if holds is False else self._run(rest.then, frame)
            if holds:
                return ends
            rest = rest.otherwise
        return ends | self._run(rest, frame)

    def _tried(self, node: form.Try, frame: Frame) -> _Ends:
        """What a handler returns is the error, unless it tries the arguments in another way."""
        ends = self._run(form.Block(node.span, (node.body, *filter(None, [node.otherwise]))), frame)
        for handler in node.handlers:
            calls = (call for call in flow_of(handler.body).calls if not call.discarded)
            retries = any(self._is_given(call, frame, "arguments") for call in calls)
            caught = self._run(handler.body, frame)
            ends |= {_REFUSES if end == _ANSWERS and not retries else end for end in caught}
        return ends | self._run(node.final, frame) - {_GOES_ON}

    def _holds(self, test: Form, frame: Frame) -> bool | None:
        if (chosen := self._request.chosen_by(test, frame, surely=True)) is not None:
            return self._is_among(chosen)
        match test:
            case form.Operation(operator="not", operands=[inner]):
                return None if (holds := self._holds(inner, frame)) is None else not holds
            case form.Operation(
                operator="is" | "==" | "loosely ==", operands=[inner, form.Constant(value=None)]
            ):
                return self._is_missing(inner, frame) or None
            case form.Logical(operator="and" | "or"):
                sides = {self._holds(side, frame) for side in (test.left, test.right)}
                decisive = test.operator == "or"
                return decisive if decisive in sides else None if None in sides else not decisive
        return False if self._is_missing(test, frame) else None

    def _is_among(self, names: frozenset[str]) -> bool:
        self.was_chosen |= self._name in names
        self.was_passed_over |= self._name not in names
        return self._name in names

    def _is_missing(self, node: Form, frame: Frame) -> bool:
        """Whether it looks the tool up in a table that lacks it."""
        match node:
            case form.Block(steps=[inner]):
                return self._is_missing(inner, frame)
            case form.Name() if len(binders := flow_of(frame.code).read_by(node)) == 1:
                return isinstance(binders[0], form.Assign) and self._is_missing(binders[0].value, frame)
            case (
                form.Member(target=table, key=key)
                | form.Call(callee=form.Member(target=table, key=form.Constant(value="get")), arguments=[key])
            ) if self._request.is_name(frame.trace(key)):
                names = names_in(frame.trace(table))
                return names is not None and not self._is_among(names)
        return False

    def _called(self, node: Form | None, frame: Frame) -> _Ends:
        """How a call ends that goes on with the dispatch. It is empty for any other expression."""
        match node:
            case form.Block(steps=[inner]):
                return self._called(inner, frame)
            case form.Call() if self._is_missing(node.callee, frame):
                return {_THROWS}
            case form.Call() if self._is_given(node, frame, "name") and self._calls < _MAX_CALLS:
                site = frame.site(node)
                if isinstance(callee := only(site.callee), Closure) and can_enter(callee, frame):
                    self._calls += 1
                    ends = self.function(enter(callee, site))
                    return set() if _ANSWERS in ends else ends
        return set()

    def _is_given(self, call: form.Call, frame: Frame, part: str) -> bool:
        values = [frame.trace(argument) for argument in call.arguments]
        return any(
            self._request.may_be(value, held) for value in values for held in (part, "params", "request")
        )

    def _is_refusal(self, value: Form | None, frame: Frame) -> bool:
        """It is flagged as an error, or it is a fixed complaint about the name."""
        parts = list(form.walk(value)) if value else []
        if any(isinstance(part, form.If | form.Logical | form.Function) for part in parts):
            return False
        for part in parts:
            match part:
                case form.Property(key=form.Constant(value="isError"), value=form.Constant(value=True)):
                    return True
        inside = {part.target for part in parts if isinstance(part, form.Member)}
        uses = [part for part in parts if isinstance(part, form.Name | form.Member) and part not in inside]
        callees = {part.callee for part in parts if isinstance(part, form.Call)}
        if not all(use in callees or self._request.is_name(frame.trace(use)) for use in uses):
            return False
        keys = {part.key for part in parts if isinstance(part, form.Property | form.Member)}
        texts = (str(part.value) for part in parts if isinstance(part, form.Constant) and part not in keys)
        return value is None or any(map(_REFUSAL.search, texts))
