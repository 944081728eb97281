"""Which code runs for which method, in a handler that tells them apart by `request.method`."""

from functools import partial

from contractlint.endpoints.model import METHODS
from contractlint.endpoints.servers.branches import skipped, truth_by
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import is_from, string
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form
from contractlint.shapes.model import remembered


def may_run(node: form.Form, frame: Frame, method: str) -> bool:
    left_out, end = remembered(frame, method, lambda: skipped(frame, partial(_holds, frame, method)))
    return node not in left_out and node.span.start < end


def is_decided(guard: form.Form, frame: Frame, method: str) -> bool:
    if not method or not isinstance(guard, form.If):
        return False
    decide = partial(_holds, frame, method)
    return remembered(frame, (guard, method), lambda: truth_by(guard.test, decide)) is not None


def methods_tested(frame: Frame) -> list[str]:
    tests = (_compared(test, frame) for test in flow_of(frame.code).operations)
    return list(dict.fromkeys(filter(None, tests)))


def _holds(frame: Frame, method: str, test: form.Form) -> bool | None:
    compared = _compared(test, frame)
    return None if compared is None else compared == method


def _compared(test: form.Form, frame: Frame) -> str | None:
    match test:
        case form.Operation(
            operator="==" | "loosely ==", operands=[left, form.Constant() | form.Member() as right]
        ):
            is_verb = right.span.text.strip("\"'`").rpartition(".")[2].upper() in METHODS
            named = string(frame.trace(right)) if is_verb else None
            if named in METHODS and is_from(
                frame.trace(left), "%.request.method", "%.request.method.toUpperCase()"
            ):
                return named
    return None
