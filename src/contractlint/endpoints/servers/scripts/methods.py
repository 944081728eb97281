"""Which code runs for which method, in a handler that tells them apart by `request.method`."""

from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import is_from, string
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form


def may_run(node: form.Form, frame: Frame, method: str) -> bool:
    for guard in flow_of(frame.code).guards.get(node, ()):
        if isinstance(guard, form.If):
            truth = _truth(guard.test, frame, method)
            if truth is not None and truth != (guard.then is not None and node in form.walk(guard.then)):
                return False
    return not _has_left_before(node, frame, method)


def is_decided(guard: form.Form, frame: Frame, method: str) -> bool:
    return bool(method) and isinstance(guard, form.If) and _truth(guard.test, frame, method) is not None


def methods_tested(frame: Frame) -> list[str]:
    tests = (_compared(test, frame) for test in flow_of(frame.code).operations)
    return list(dict.fromkeys(filter(None, tests)))


def _has_left_before(node: form.Form, frame: Frame, method: str) -> bool:
    """As it has after `if (request.method !== "POST") return`."""
    flow = flow_of(frame.code)
    for leave in (*flow.returns, *flow.throws):
        match flow.guards[leave]:
            case [form.If(test=test, then=form.Form() as then)] if then.span.end <= node.span.start:
                if _truth(test, frame, method) and leave in form.walk(then):
                    return True
    return False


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
            if is_from(frame.trace(left), "%.request.method", "%.request.method.toUpperCase()"):
                return string(frame.trace(right))
    return None
