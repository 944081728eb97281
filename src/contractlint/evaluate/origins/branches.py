"""Which branches of a function run, given the arguments of one call."""

from collections.abc import Sequence

from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.values import (
    Argument,
    Computed,
    Frame,
    Literal,
    Origin,
    Site,
    alternatives,
)
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form
from contractlint.ir.form import Form

_SOME_VALUE = object()


def is_dead(node: Form, frame: Frame) -> bool:
    """Whether a call, an assignment or a `return` cannot run with the frame's arguments."""
    if not isinstance(frame.arguments, Site):
        return False
    if False in _outcomes(node, frame):
        return True
    earlier = (leave for leave in flow_of(frame.code).returns if leave.span.end <= node.span.start)
    return any((outcomes := _outcomes(leave, frame)) and all(outcomes) for leave in earlier)


def takes_argument(choice: form.If, frame: Frame) -> bool:
    """Whether `data !== undefined ? data : fallback` gives the argument of this call."""
    match choice:
        case form.If(test=form.Operation(operator="not", operands=[test]), then=form.Name(name=name)):
            return _finds_blank(test, name) and _truth(test, frame) is False
    return False


def hands_back_blank(leave: form.Leave, frame: Frame) -> bool:
    """As in `if (value == null) return value`, where the name holds nothing of its type."""
    return isinstance(leave.value, form.Name) and any(
        isinstance(guard, form.If)
        and _finds_blank(guard.test, leave.value.name)
        and _contains(guard.then, leave)
        for guard in flow_of(frame.code).guards.get(leave, ())
    )


def _finds_blank(test: Form, name: str) -> bool:
    match test:
        case form.Operation(
            operator="==" | "is" | "loosely ==", operands=[form.Name() as tested, form.Constant(value=other)]
        ):
            return tested.name == name and (other is None or other is UNDEFINED)
        case form.Logical(operator="or"):
            return _finds_blank(test.left, name) and _finds_blank(test.right, name)
    return False


def live_binders(binders: Sequence[Binder], frame: Frame) -> Sequence[Binder]:
    """Without those that do not run, or that a later one is sure to replace."""
    if len(binders) < 2 or not isinstance(frame.arguments, Site):
        return binders
    live = [binder for binder in binders if False not in _outcomes(binder, frame)]
    if all(isinstance(getattr(binder, "value", None), form.Unsupported) for binder in live):
        return binders  # What is left says nothing, as with a variable that is only declared.
    sure = [binder.span.start for binder in live if (found := _outcomes(binder, frame)) and all(found)]
    return [binder for binder in live if binder.span.start >= max(sure, default=0)] or binders


def _outcomes(node: Form, frame: Frame) -> list[bool | None]:
    """For each guard around it, whether its arm is the one that runs; None if that is not known."""
    outcomes: list[bool | None] = []
    for guard in flow_of(frame.code).guards.get(node, ()):
        truth = _truth(guard.test, frame) if isinstance(guard, form.If) else None
        is_decided = truth is not None and isinstance(guard, form.If)
        outcomes.append(truth == _contains(getattr(guard, "then", None), node) if is_decided else None)
    return outcomes


def _contains(arm: Form | None, node: Form) -> bool:
    if arm is None or arm is node or isinstance(arm, form.Function):
        return arm is node
    return any(_contains(child, node) for child in form.children(arm))


def _truth(test: Form, frame: Frame) -> bool | None:
    match test:
        case form.Operation(operator="not", operands=[inner]):
            truth = _truth(inner, frame)
            return None if truth is None else not truth
        case form.Operation(
            operator="==" | "is" | "loosely ==" as operator,
            operands=[form.Name() as name, form.Constant(value=other)],
        ):
            return _equals(name, other, frame, is_loose=operator == "loosely ==")
        case form.Logical(operator="or" | "and" as operator):
            sides, decisive = {_truth(test.left, frame), _truth(test.right, frame)}, operator == "or"
            return decisive if decisive in sides else None if None in sides else not decisive
        case form.Call() if "with(" in test.span.text.lower() or ".test(" in test.span.text:
            answer = frame.trace(test)
            return answer.value if isinstance(answer, Literal) and isinstance(answer.value, bool) else None
        case form.Name() if (passed := _passed(test.name, frame)) is not None:
            return bool(passed.value) and passed.value is not UNDEFINED
    return None


def _equals(name: form.Name, other: object, frame: Frame, *, is_loose: bool) -> bool | None:
    passed, is_blank = _passed(name.name, frame), other is None or other is UNDEFINED
    if passed is None or (passed.value is _SOME_VALUE and not is_blank):
        return None
    if is_loose and is_blank:
        return passed.value is None or passed.value is UNDEFINED
    return bool(passed.value == other)


def _passed(name: str, frame: Frame) -> Literal | None:
    """What a parameter holds, if it is never assigned and that is plain from the call.

    A caller that spells out an argument which it could have left out is taken to have a value for it.
    """
    site, function = frame.arguments, frame.code
    binders = flow_of(function).binders.get(name, ())
    if not binders or not isinstance(site, Site) or not isinstance(function, form.Function):
        return None
    parameter, *later = binders
    if not later and isinstance(parameter, form.Assign) and isinstance(parameter.value, form.Name):
        return (
            _passed(parameter.value.name, frame) if name.startswith("%") else None
        )  # As a `switch` holds it.
    if not isinstance(parameter, form.Parameter) or parameter.kind not in ("plain", "keyword"):
        return None
    if len(later) > bool(parameter.default) or any(
        getattr(getattr(binder, "value", None), "operator", "") != "default" for binder in later
    ):
        return None
    if any(
        isinstance(argument, form.Spread) for argument in (*site.form.arguments, *site.keywords.form.parts)
    ):
        return None
    position = function.parameters.index(parameter) - bool(
        function.receiver in ("self", "cls") and frame.receiver
    )
    given = site.argument(position, name) if position >= 0 else None
    if given is None:
        default = parameter.default or form.Constant(parameter.span, UNDEFINED)
        return Literal(default.span, default.value) if isinstance(default, form.Constant) else None
    match alternatives(given):
        case [Literal() as known]:
            return None if later and known.value is UNDEFINED else known
        case [only] if (parameter.is_optional or _is_blank(parameter.default)) and not _may_be_left_out(only):
            return Literal(given.span, _SOME_VALUE)
    return None


def _is_blank(default: Form | None) -> bool:
    return isinstance(default, form.Constant) and default.value in (None, "")


def _may_be_left_out(value: Origin) -> bool:
    if isinstance(value, Argument):
        return value.parameter.is_optional or value.parameter.default is not None
    return isinstance(value, Computed)
