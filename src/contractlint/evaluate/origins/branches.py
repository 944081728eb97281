"""Which branches of a function run, given the arguments of one call."""

import re
from collections.abc import Iterator, Sequence

from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.conditions import assumed
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Closure,
    Computed,
    Frame,
    Items,
    Literal,
    Origin,
    Record,
    Site,
    Text,
    alternatives,
)
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form
from contractlint.ir.form import Form

_SOME_VALUE = object()
_RECASINGS = ("toLowerCase", "toUpperCase", "lower", "upper")
_EQUALITIES = ("==", "is", "loosely ==")
_MAX_STEPS = 8
RESPONSE_CLASSES = frozenset({"Response", "NextResponse"})


def is_dead(node: Form, frame: Frame) -> bool:
    """Whether a call, an assignment or a `return` cannot run with the frame's arguments."""
    if not _knows_its_case(frame):
        return False
    if False in _outcomes(node, frame):
        return True
    earlier = (leave for leave in flow_of(frame.code).returns if leave.span.end <= node.span.start)
    return any(_is_surely_chosen(leave, frame) for leave in earlier)


def _knows_its_case(frame: Frame) -> bool:
    """A callback runs with the arguments of the function that it is written in."""
    if frame.answers or isinstance(frame.arguments, Site):
        return True
    return frame.parent is not None and _knows_its_case(frame.parent)


def outcome_of(choice: form.If, frame: Frame) -> bool | None:
    """Whether the test of a conditional expression passes in this call; None if that is not known."""
    if not _knows_its_case(frame):
        return None
    match choice:
        case form.If(then=form.Constant(value=str()), otherwise=form.Constant(value=str())):
            return _truth(choice.test, frame)
        case form.If(test=form.Operation(operator="not", operands=[test]), then=form.Name(name=name)) if (
            _finds_blank(test, name) and _truth(test, frame) is False
        ):
            return True  # `data !== undefined ? data : fallback` gives the argument.
    return _truth(choice.test, frame, trusts_caller=False)


def open_comparisons(node: Form, frame: Frame) -> Iterator[tuple[Origin, str]]:
    """What a caller passes and is not known, with each word that it is compared to before `node` runs."""
    if not _knows_its_case(frame):
        return
    flow = flow_of(frame.code)
    earlier = (leave for leave in flow.returns if leave.span.end <= node.span.start)
    for guard in dict.fromkeys(guard for step in (node, *earlier) for guard in flow.guards.get(step, ())):
        for test in form.walk(guard.test) if isinstance(guard, form.If) else ():
            match test:
                case form.Operation(operands=[tested, form.Constant(value=str() as word)]) if (
                    test.operator in _EQUALITIES and _is_passed(tested, frame) and not _values(tested, frame)
                ):
                    yield frame.trace(tested), word


def hands_back_blank(leave: form.Leave, frame: Frame) -> bool:
    """As in `if (value == null) return value`, where the name holds nothing of its type."""
    return isinstance(leave.value, form.Name) and any(
        isinstance(guard, form.If)
        and _finds_blank(guard.test, leave.value.name)
        and _contains(guard.then, leave)
        for guard in flow_of(frame.code).guards.get(leave, ())
    )


def is_tested_for(name: str, node: Form, frame: Frame) -> bool:
    """Whether it runs only if this variable is true."""
    return any(
        isinstance(guard, form.If)
        and isinstance(guard.test, form.Name)
        and guard.test.name == name
        and _contains(guard.then, node)
        for guard in flow_of(frame.code).guards.get(node, ())
    )


def is_response(name: str, node: Form, frame: Frame) -> bool:
    """Whether it runs only if this variable is an instance of the web's `Response`."""
    for guard in flow_of(frame.code).guards.get(node, ()):
        match guard:
            case form.If(test=form.Operation(operator="instanceof", operands=[tested, named])):
                is_asked = tested.span.text == name and named.span.text in RESPONSE_CLASSES
                if is_asked and _contains(guard.then, node):
                    return True
    return False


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
    if len(binders) < 2 or not _knows_its_case(frame):
        return binders
    live = [binder for binder in binders if False not in _outcomes(binder, frame)]
    if all(isinstance(getattr(binder, "value", None), form.Unsupported) for binder in live):
        return binders  # What is left says nothing, as with a variable that is only declared.
    sure = [binder.span.start for binder in live if _is_surely_chosen(binder, frame)]
    return [binder for binder in live if binder.span.start >= max(sure, default=0)] or binders


def _is_surely_chosen(node: Form, frame: Frame) -> bool:
    """It has guards, and each of them takes the arm that it stands in."""
    return bool(flow_of(frame.code).guards.get(node)) and all(_outcomes(node, frame))


def _outcomes(node: Form, frame: Frame) -> Iterator[bool | None]:
    """For each guard around it, whether its arm is the one that runs; None if that is not known.

    The innermost comes first. It often decides, and a case of a `switch` has a guard for each before it.
    """
    for guard in reversed(flow_of(frame.code).guards.get(node, ())):
        truth = _truth(guard.test, frame) if isinstance(guard, form.If) else None
        is_decided = truth is not None and isinstance(guard, form.If)
        yield truth == _contains(getattr(guard, "then", None), node) if is_decided else None


def _contains(arm: Form | None, node: Form) -> bool:
    if arm is None or arm is node or isinstance(arm, form.Function):
        return arm is node
    parts: set[Form] = compute_once_on(arm, "own parts", lambda: set(_own_parts(arm)), set)
    return node in parts


def _own_parts(arm: Form) -> Iterator[Form]:
    """It and what it holds, without the insides of functions."""
    pending = [arm]
    while pending:
        yield (part := pending.pop())
        pending += () if isinstance(part, form.Function) else form.children(part)


def _truth(test: Form, frame: Frame, *, trusts_caller: bool = True) -> bool | None:
    """With `trusts_caller`, an optional argument that is spelled out counts as having a value."""
    if (answer := assumed(test, frame)) is not None:
        return answer
    match test:
        case form.Operation(operator="not", operands=[inner]):
            truth = _truth(inner, frame, trusts_caller=trusts_caller)
            return None if truth is None else not truth
        case form.Operation(
            operator="==" | "loosely ==",
            operands=[form.Operation(operator="typeof", operands=[tested]), form.Constant(value=word)],
        ) if kinds := _kinds(tested, frame):
            return _agreed({kind == word for kind in kinds})
        case form.Operation(operands=[tested, other]) if test.operator in (*_EQUALITIES, "in"):
            return _compared(test.operator, _values(tested, frame, trusts_caller=trusts_caller), other, frame)
        case form.Call(
            callee=form.Member(target=form.ListOf() as listed, key=form.Constant(value="includes")),
            arguments=[tested],
        ):
            return _compared("in", _values(tested, frame), listed, frame)
        case form.Logical(operator="or" | "and" as operator):
            sides = {_truth(side, frame, trusts_caller=trusts_caller) for side in (test.left, test.right)}
            decisive = operator == "or"
            return decisive if decisive in sides else None if None in sides else not decisive
        case form.Call() if "with(" in test.span.text.lower() or ".test(" in test.span.text:
            result = frame.trace(test) if isinstance(frame.arguments, Site) else None
            return result.value if isinstance(result, Literal) and isinstance(result.value, bool) else None
    values = _values(test, frame, trusts_caller=trusts_caller)
    return _agreed({bool(value) and value is not UNDEFINED for value in values})


def _kinds(node: Form, frame: Frame) -> set[str]:
    """What `typeof` may say of a text or a function that the caller passes; nothing of any other value."""
    kinds = set()
    for option in alternatives(frame.trace(node)) if _is_passed(node, frame) else ():
        match option:
            case Closure():
                kinds.add("function")
            case Text() | Literal(value=str()) if _is_spelled_out(option, frame):
                kinds.add("string")
            case _:
                return set()
    return kinds


def _agreed(truths: set[bool | None]) -> bool | None:
    return truths.pop() if len(truths) == 1 else None


def _compared(operator: str, values: list[object], other: Form, frame: Frame) -> bool | None:
    if not values or (operator == "in" and not isinstance(other, form.ListOf)):
        return None
    nodes = other.items if operator == "in" and isinstance(other, form.ListOf) else [other]
    constants = []
    for node in nodes:
        match alternatives(frame.trace(node)):
            case [Literal(value=constant)] if isinstance(node, form.Constant) or isinstance(constant, str):
                constants.append(constant)
            case _:
                return None
    rows = ({_equals(value, one, is_loose=operator == "loosely ==") for one in constants} for value in values)
    return _agreed({True if True in row else None if None in row else False for row in rows})


def _equals(value: object, other: object, *, is_loose: bool) -> bool | None:
    is_blank = other is None or other is UNDEFINED
    if isinstance(value, Text):
        return None if not is_blank and re.fullmatch(_pattern(value), str(other)) else False
    if value is _SOME_VALUE and not is_blank:
        return None
    if is_loose and is_blank:
        return value is None or value is UNDEFINED
    return bool(value == other)


def _pattern(text: Text) -> str:
    """It matches all that a template may come to."""
    parts = [getattr(part, "value", None) if isinstance(part, Literal) else None for part in text.parts]
    return "(?s)" + "".join(re.escape(part) if isinstance(part, str) else ".*" for part in parts)


def _values(node: Form, frame: Frame, *, trusts_caller: bool = True) -> list[object]:
    """Each constant or template that it may be in this call; none if that is not known."""
    passed = _passed(node.name, frame) if isinstance(node, form.Name) else None
    if passed and passed.value is not _SOME_VALUE:
        return [passed.value]
    options = alternatives(frame.trace(node)) if _is_passed(node, frame) else []
    values = [value for option in options for value in _as_value(option, frame)]
    if values and len(values) == len(options):
        return values
    return [_SOME_VALUE] if passed and trusts_caller else []


def _as_value(option: Origin, frame: Frame) -> list[object]:
    """A flag or an object that is not spelled out in a call may be state, which other code changes."""
    match option:
        case Text(parts=parts) if any(isinstance(part, Literal) and part.value for part in parts):
            return [option]
        case Literal(value=value) if (value and isinstance(value, str)) or _is_spelled_out(option, frame):
            return [value]
        case Literal(value=value) if _is_default(option, frame):
            return [value]
        case Attribute(owner=Record() as options) if _is_spelled_out(options, frame) or _is_default(
            options, frame
        ):
            return [UNDEFINED]
        case Record() | Items() | Closure() if _is_spelled_out(option, frame):
            # What is empty is false in Python.
            is_true = option.span.text.strip("{}[]() ") or not option.span.source.path.endswith(".py")
            return [_SOME_VALUE] if is_true else []
    return []


def _is_default(value: Origin, frame: Frame) -> bool:
    """It is written among the parameters of the function, as in `({ admin = false } = {})`."""
    function = frame.code
    return isinstance(function, form.Function) and any(
        parameter.span.holds(value.span) for parameter in function.parameters
    )


def _is_spelled_out(value: Origin, frame: Frame) -> bool:
    """It is written among the arguments of a call on the way here."""
    sites = (caller.arguments for outer in frame.outward() for caller in outer.callers())
    return any(
        isinstance(site, Site)
        and site.span.source is value.span.source
        and site.form.callee.span.end <= value.span.start < site.span.end
        for site in sites
    )


def _is_passed(node: Form, frame: Frame, steps: int = 0) -> bool:
    """It is a parameter or a part of one, which the function at most recases or gives a default."""
    if steps > _MAX_STEPS:
        return False
    match node:
        case form.Name():
            flow = flow_of(frame.code)
            if not (binders := flow.read_by(node)):
                return frame.parent is not None and _is_passed(node, frame.parent, steps + 1)
            if node.name in flow.changed:
                return False
            return all(_binds_passed(binder, frame, steps + 1) for binder in binders)
        case (
            form.Member(target=inner, key=form.Constant())
            | form.Logical(operator="default" | "??" | "or", left=inner)
        ):
            return _is_passed(inner, frame, steps + 1)
        case form.Call(callee=form.Member(target=inner, key=form.Constant(value=name))):
            return name in _RECASINGS and _is_passed(inner, frame, steps + 1)
    return False


def _binds_passed(binder: Binder, frame: Frame, steps: int) -> bool:
    if isinstance(binder, form.Parameter):
        is_receiver = binder.name in ("self", "cls")
        return isinstance(frame.arguments, Site) and not is_receiver
    return isinstance(binder, form.Assign) and _is_passed(binder.value, frame, steps)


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
        case options if parameter.is_optional or _is_blank(parameter.default):
            # A function that gives null for "nothing" has had its result tested before it is passed on.
            kept = [one for one in options if not _is_null_from_elsewhere(one, site)]
            is_several = len(kept) > 1 and any(isinstance(one, Literal) for one in kept)
            if kept and not is_several and not any(map(_may_be_left_out, kept)):
                return Literal(given.span, _SOME_VALUE)
    return None


def _is_null_from_elsewhere(value: Origin, site: Site) -> bool:
    return isinstance(value, Literal) and value.value is None and not site.frame.code.span.holds(value.span)


def _is_blank(default: Form | None) -> bool:
    return isinstance(default, form.Constant) and default.value in (None, "")


def _may_be_left_out(value: Origin) -> bool:
    if isinstance(value, Argument):
        return value.parameter.is_optional or value.parameter.default is not None
    return isinstance(value, Computed)
