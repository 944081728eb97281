"""Reads a call once for each outcome of a condition that chooses more than one of its parts.

In `fetch(id ? one : all, { method: id ? "PUT" : "POST" })` there are two requests, and not four.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import TypeAlias

from contractlint.endpoints.clients.ordering import has_run
from contractlint.endpoints.clients.parents import parent_of, parents_in
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.clients.urls import methods_of, targets_of
from contractlint.evaluate.origins.conditions import assuming, question_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.operators import always_leaves
from contractlint.evaluate.origins.values import Frame, Site
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.shapes.model import remembered

Found: TypeAlias = list[tuple[Site, Request]]
_MAX_QUESTIONS = 4


def in_each_case(frame: Frame, call: Form, read: Callable[[Frame], Found]) -> Found:
    """`read` gives the requests that `call` makes in a frame."""
    if edits := dict(_edits_decided(call, frame.code)):
        frame = assuming(frame, edits)
    found = read(frame)
    if len(_routes(found)) < 2:
        return found
    if answers := dict(_answers_on_the_way(call, frame.code)):
        frame = assuming(frame, answers)
        found = read(frame) or found
    return _split(frame, call, read, found)


def _edits_decided(call: Form, code: Form) -> Iterator[tuple[Hashable, bool]]:
    """Of a local literal: those that cannot have run by this call, and those in a branch that must have."""
    flow = flow_of(code)
    edits: list[tuple[Form, Form]] = [
        (write, getattr(write.target, "target", write)) for write in flow.writes
    ]
    edits += ((update, owner) for method, owner, update in flow.method_calls if method == "update")
    for edit, owner in edits if isinstance(call, form.Call) else ():
        binders = flow.read_by(owner) if isinstance(owner, form.Name) else ()
        is_literal = any(isinstance(getattr(binder, "value", None), form.RecordOf) for binder in binders)
        if is_literal and (outcome := has_run(edit, call, code)) is not None:
            yield from [(edit, outcome)] if not outcome or flow.guards.get(edit) else ()


def _split(frame: Frame, call: Form, read: Callable[[Frame], Found], found: Found, depth: int = 0) -> Found:
    """Within each outcome of one condition, another may choose again."""
    is_open = len(_routes(found)) > 1 and depth < _MAX_QUESTIONS
    for question in _shared_questions(call, frame) if is_open else ():
        cases = [assuming(frame, {question: answer}) for answer in (False, True)]
        no, yes = map(read, cases)
        if (yes or no) and _routes(yes).isdisjoint(_routes(no)):
            return _split(cases[0], call, read, no, depth + 1) + _split(cases[1], call, read, yes, depth + 1)
    return found


def _routes(found: Found) -> set[tuple[str, str | None]]:
    return {
        (method, target.path)
        for _, request in found
        for method in methods_of(request)[0]
        for target in targets_of(request)
    }


def _answers_on_the_way(node: Form, code: Form) -> Iterator[tuple[Hashable, bool]]:
    """Those of the branches that it stands in, and of the earlier ones that would have left the function."""
    while parent := parent_of(node, code):
        if isinstance(parent, form.If) and node is not parent.test:
            question, answer = question_of(parent.test, code)
            yield question, answer is (node is parent.then)
        for step in parent.steps[: parent.steps.index(node)] if isinstance(parent, form.Block) else ():
            if isinstance(step, form.If) and always_leaves(step.then):
                question, answer = question_of(step.test, code)
                yield question, not answer
        node = parent


def _shared_questions(call: Form, frame: Frame) -> list[Hashable]:
    """Those that choose several values before the call is made, the nearest first."""
    choices = remembered(frame.code, "choices", partial(_choices, frame.code))
    counts = Counter(question for start, question in choices if start < call.span.end)
    shared = [question for question, count in counts.items() if count > 1 and question not in frame.answers]
    return shared[:_MAX_QUESTIONS]


def _choices(code: Form) -> list[tuple[int, Hashable]]:
    """For each value that a condition chooses, where that starts and what it asks; the last first."""
    flow = flow_of(code)
    choices = [node for node in parents_in(code) if isinstance(node, form.If) and node.is_expression]
    binders = (binder for named in flow.binders.values() for binder in named)
    choices += (
        guard
        for assignment in (*binders, *flow.writes)
        for guard in flow.guards.get(assignment, ())
        if isinstance(guard, form.If) and not guard.is_expression
    )
    choices.sort(key=lambda choice: -choice.span.start)
    return [(choice.span.start, question_of(choice.test, code)[0]) for choice in choices]
