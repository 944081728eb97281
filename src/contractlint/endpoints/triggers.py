"""Takes apart the test by which a handler refuses a request, also where it goes through a list of keys."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, only, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.tracer import turn_of
from contractlint.evaluate.origins.values import (
    Closure,
    Frame,
    Given,
    Items,
    Literal,
    Origin,
    Result,
    Site,
    Text,
    alternatives,
)
from contractlint.ir import form
from contractlint.ir.form import Call, Constant, Form, Member, Operation

Trigger: TypeAlias = tuple[Form, Frame]
_TIDY_TEXT = ("trim", "toLowerCase", "toUpperCase", "strip", "lower", "upper")
_MAX_STEPS = 4
_MAX_LISTS = 2


def triggers(test: Form, frame: Frame, depth: int = 0) -> Iterator[Trigger]:
    """The simple tests of which any one makes this one true, each with the frame to read it in."""
    parts = _parts(test, frame) if depth < _MAX_LISTS else []
    for part, inner in parts:
        # A callback may lead back to itself, so each step out of the test's own text counts.
        is_own = inner is frame and test.span.holds(part.span)
        yield from triggers(part, inner, depth + (not is_own))
    if not parts:
        yield test, frame


def turns(loop: form.ForEach, frame: Frame) -> list[Frame]:
    """A frame for each key of a loop over a list of keys. Empty if it may skip any."""
    leaves = (node for node in form.walk(loop.body) if isinstance(node, form.Leave))
    if any(leave.label not in ("return", "throw") for leave in leaves):
        return []
    return [turn_of(frame, loop, key) for key in _keys(frame.trace(loop.source))]


def untidied(value: Origin, steps: int = 0) -> Iterator[Origin]:
    """What a text that is not blank is made from: `body.name` for `String(body.name ?? "").trim()`."""
    for option in alternatives(value):
        match option:
            case Literal(value="" | 0 | None) | Text(parts=[]):
                pass
            case Text(parts=[inner]) if steps < _MAX_STEPS:
                yield from untidied(inner, steps + 1)
            case Result(site=Site(form=Call(callee=Member(target=text)) as call, frame=frame)) if (
                callee_name(call) in _TIDY_TEXT and steps < _MAX_STEPS
            ):
                yield from untidied(frame.trace(text), steps + 1)
            case _:
                yield option


def _parts(test: Form, frame: Frame) -> list[Trigger]:
    match test:
        case form.Logical(operator="or"):
            return [(test.left, frame), (test.right, frame)]
        case Operation(operator="not", operands=[Operation(operator="not", operands=[inner])]):
            return [(inner, frame)]
        case Operation(operator="not", operands=[form.Logical(operator="and") as both]):
            return [(_negated(both.left), frame), (_negated(both.right), frame)]
        case Operation(operator="not", operands=[Call() as call]):
            return [(_negated(value), turn) for value, turn in _over(call, frame, "all", "every")]
        case Call():
            return _over(test, frame, "any", "some")
    return _filling(_list_tested(test), frame)


def _negated(test: Form) -> Form:
    return Operation(test.span, "not", (test,))


def _keys(listed: Origin) -> Sequence[Origin]:
    """Those that a list spells out. One that is added later may be added only sometimes."""
    found = only(listed)
    if not isinstance(found, Items):
        return []
    return [item for item in found.items if string(item) and found.span.holds(item.span)]


def _over(call: Call, frame: Frame, builtin: str, method: str) -> list[Trigger]:
    """The values that Python's `all` or `any` is given, or that the callback of a script's method gives."""
    match call:
        case Call(callee=Member()) if callee_name(call) == method:
            return _called_back(call, frame)
        case Call(arguments=[form.ListOf(items=items)]):
            is_builtin = is_from(frame.trace(call.callee), f"builtins.{builtin}")
            return [(item, frame) for item in items] if is_builtin else []
        case Call(callee=form.Function(name="") as function) if call.span.text.startswith(f"{builtin}("):
            return [trigger for inner in closures(frame.trace(function)) for trigger in _generated(inner)]
    return []


def _generated(quantifier: Closure) -> list[Trigger]:
    """`all` or `any` of a generator is lowered to a function whose loop stops at the first deciding item."""
    match form.children(quantifier.form.body):
        case [form.ForEach(body=form.Block(steps=[_, form.If() as step])) as loop, _]:
            is_unfiltered = isinstance(step.then or step.otherwise, form.Leave)
            return [(step.test, turn) for turn in turns(loop, enter(quantifier))] if is_unfiltered else []
    return []


def _called_back(call: Call, frame: Frame) -> list[Trigger]:
    callback = only(frame.site(call).argument(0))
    if not (isinstance(callback, Closure) and isinstance(call.callee, Member)):
        return []
    match flow_of(callback.form).returns:
        case [form.Leave(value=Form() as value)]:
            return [(value, enter(callback, Given([key]))) for key in _keys(frame.trace(call.callee.target))]
    return []


def _list_tested(test: Form) -> Form:
    """The list of which a test asks whether it has any item."""
    match test:
        case Operation(operator=">", operands=[size, Constant(value=0)]):
            return _list_tested(size)
        case Member(target=listed, key=Constant(value="length")):
            return listed
        case Call(callee=form.Name(name="len"), arguments=[listed]):
            return listed
    return test


def _filling(listed: Form, frame: Frame) -> list[Trigger]:
    """The tests of which any one puts an item in a local list, such as that of the missing keys."""
    flow = flow_of(frame.code)
    match flow.read_by(listed) if isinstance(listed, form.Name) else ():
        case [form.Assign(value=Call() as call)] if callee_name(call) == "filter":
            return _called_back(call, frame)
        case [form.Assign(value=form.ListOf(items=[]))]:
            additions = (
                call
                for method, owner, call in flow.method_calls
                if method in ("push", "append") and owner.span.text == listed.span.text
                if call.span.end <= listed.span.start
            )
            return [trigger for call in additions for trigger in _leading_to(call, frame)]
        case [form.Assign(value=form.Block(steps=[_, form.ForEach() as loop, _]))]:
            # This is what a comprehension is lowered to.
            match loop.body:
                case form.Block(steps=[_, form.If(test=test, then=Operation(operator="append"))]):
                    return [(test, turn) for turn in turns(loop, frame)]
    return []


def _leading_to(call: Call, frame: Frame) -> list[Trigger]:
    match flow_of(frame.code).guards.get(call):
        case [form.If(test=test, then=Form() as then)] if then.span.holds(call.span):
            return [(test, frame)]
        case [form.ForEach() as loop, form.If(test=test, then=Form() as then)] if then.span.holds(call.span):
            return [(test, turn) for turn in turns(loop, frame)]
    return []
