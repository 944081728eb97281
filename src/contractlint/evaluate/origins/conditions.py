"""Tells when two tests in a function ask the same question, so that one answer can be assumed for both."""

from collections.abc import Hashable
from functools import partial

from msgspec.structs import replace

from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form
from contractlint.ir.form import Form

_MAX_ALIASES = 6


def question_of(test: Form, code: Form) -> tuple[Hashable, bool]:
    """What a test asks, and the answer for which it passes. `!id` and `isNew = !id` both ask about `id`."""
    return compute_once_on(test, "question", partial(_question_of, test, code, 0), lambda: (test, True))


def _question_of(test: Form, code: Form, depth: int) -> tuple[Hashable, bool]:
    match test:
        case form.Operation(operator="not", operands=[inner]):
            question, answer = _question_of(inner, code, depth)
            return question, not answer
        case form.Call(callee=form.Name(name="Boolean" | "bool"), arguments=[inner]):
            return _question_of(inner, code, depth)
        case form.Name() if depth < _MAX_ALIASES:
            match flow_of(code).read_by(test):
                case [form.Assign(value=value)] if not isinstance(value, form.Constant | form.Unsupported):
                    return _question_of(value, code, depth + 1)
    return _key(test, code), True


def _key(node: Form, code: Form) -> Hashable:
    match node:
        case form.Name():
            return node.name, flow_of(code).read_by(node)
        case form.Constant():
            return repr(node.value)
        case form.Member() | form.Operation() | form.Logical() | form.Call():
            return (
                type(node),
                getattr(node, "operator", ""),
                *(_key(one, code) for one in form.children(node)),
            )
    return node


def assuming(frame: Frame, answers: dict[Hashable, bool]) -> Frame:
    """The same run of a function, in the case that some of its questions have these answers."""
    return replace(frame, answers=frame.answers | answers, traced={})


def assumed(test: Form, frame: Frame) -> bool | None:
    """Whether a test passes; None if the frame assumes nothing of it."""
    if not frame.answers:
        return None
    question, answer = question_of(test, frame.code)
    return frame.answers[question] == answer if question in frame.answers else None
