"""Which code runs for which method, in a handler that tells them apart by `request.method`."""

from contractlint.endpoints.model import METHODS
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import is_from, string
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form
from contractlint.shapes.model import remembered


def may_run(node: form.Form, frame: Frame, method: str) -> bool:
    skipped, end = remembered(frame, method, lambda: _skipped(frame, method))
    return node not in skipped and node.span.start < end


def is_decided(guard: form.Form, frame: Frame, method: str) -> bool:
    if not method or not isinstance(guard, form.If):
        return False
    return remembered(frame, (guard, method), lambda: _truth(guard.test, frame, method)) is not None


def methods_tested(frame: Frame) -> list[str]:
    tests = (_compared(test, frame) for test in flow_of(frame.code).operations)
    return list(dict.fromkeys(filter(None, tests)))


def _skipped(frame: Frame, method: str) -> tuple[set[form.Form], int]:
    """The code in the branches that are not taken, and the place by which the function has returned."""
    flow = flow_of(frame.code)
    branches = {guard for guards in flow.guards.values() for guard in guards if isinstance(guard, form.If)}
    truths = {branch: _truth(branch.test, frame, method) for branch in branches}
    skipped: set[form.Form] = set()
    for branch, truth in truths.items():
        if truth is not None:
            taken, other = (branch.then, branch.otherwise) if truth else (branch.otherwise, branch.then)
            # The cases of a `switch` that run on into each other share their code.
            skipped |= _forms_in(other) - _forms_in(taken)
    ends = [
        guards[0].span.end
        for leave in (*flow.returns, *flow.throws)
        if leave not in skipped and (guards := flow.guards[leave])
        if all(isinstance(guard, form.If) and truths[guard] is not None for guard in guards)
    ]
    return skipped, min(ends, default=frame.code.span.end)


def _forms_in(branch: form.Form | None) -> set[form.Form]:
    if branch is None:
        return set()
    return remembered(branch, "forms", lambda: set(form.walk(branch)))


def _truth(test: form.Form, frame: Frame, method: str) -> bool | None:
    match test:
        case form.Operation(operator="not", operands=[inner]):
            truth = _truth(inner, frame, method)
            return None if truth is None else not truth
        case form.Logical(operator="and" | "or"):
            sides = {_truth(test.left, frame, method), _truth(test.right, frame, method)}
            deciding = test.operator == "or"
            return deciding if deciding in sides else None if None in sides else not deciding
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
