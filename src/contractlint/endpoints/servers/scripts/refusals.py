"""What a handler insists on by refusing a request: `if (!name) return res.status(400).end()`."""

from collections.abc import Container, Iterator

from msgspec import Struct

from contractlint.endpoints.servers.limits import chain_of, denied, one_of, word_of
from contractlint.endpoints.servers.scripts.keys import RECOGNISERS, key_of
from contractlint.endpoints.servers.scripts.methods import is_decided
from contractlint.endpoints.servers.scripts.responses import reply_of
from contractlint.endpoints.servers.scripts.visits import Visit, is_body, is_own_url, is_query, request_names
from contractlint.endpoints.triggers import triggers, turns, untidied
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, only, string
from contractlint.evaluate.origins.values import (
    Attribute,
    Frame,
    Literal,
    Origin,
    Result,
    Site,
    Type,
    items_of,
)
from contractlint.evaluate.origins.values import one_of as either_of
from contractlint.ir import form
from contractlint.ir.form import Form, Operation
from contractlint.shapes.model import remembered

_MAX_HELPERS = 3


class Demand(Struct):
    value: Origin
    is_required: bool = True
    allowed: list[Literal] = []
    """Empty if any value will do."""


def demands(handler: Visit) -> list[Demand]:
    return remembered(handler, "demands", lambda: list(_demands(handler)))


def _demands(handler: Visit) -> Iterator[Demand]:
    for frame in handler.reach:
        for branch, loop in _branches_in_loops(handler, frame):
            found = [demand for turn in turns(loop, frame) for demand in _demands_of(branch.test, turn)]
            if found and _ends_in_refusal(branch, frame) and _always_runs(loop, frame, handler):
                yield from found
        for branch in _branches(handler, frame):
            found = list(_demands_of(branch.test, frame)) if _ends_in_refusal(branch, frame) else []
            if found and _always_runs(branch, frame, handler):
                yield from found
            if (choice := _dispatched(branch, frame)) and _always_runs(branch, frame, handler):
                yield choice


def _dispatched(branch: form.If, frame: Frame) -> Demand | None:
    """A `switch`, or a chain of `else if`, that tests one value for words and refuses all others."""
    chain = chain_of(branch)
    last = chain[-1]
    choice = _one_of([one.test for one in chain], frame) if last.otherwise else None
    return choice if choice and last.otherwise and _has_refusal(last.otherwise, frame, last, 0) else None


def _one_of(tests: list[Form], frame: Frame) -> Demand | None:
    if (limit := one_of(tests, frame)) is None:
        return None
    return Demand(frame.trace(limit.value), allowed=[Literal(word.span, word.value) for word in limit.words])


def is_always_stated(stated: Type, handler: Visit) -> bool:
    """Whether the cast or the annotation stands where each request that succeeds comes by."""
    frame, span = stated.frame, stated.annotation.span
    if frame not in handler.reach:
        return True
    is_inside = any(
        branch.test.span.end <= span.start < branch.span.end for branch in _branches(handler, frame)
    )
    return not is_inside and _is_always_called(frame, handler)


def _branches(handler: Visit, frame: Frame) -> list[form.If]:
    """Each `if` that stands in no other."""
    outermost = (_open_guards(node, frame, handler)[:1] for node in flow_of(frame.code).guards)
    return list({guard: None for guards in outermost for guard in guards if isinstance(guard, form.If)})


def _branches_in_loops(handler: Visit, frame: Frame) -> Iterator[tuple[form.If, form.ForEach]]:
    """Each `if` that leaves the function and stands only in a loop."""
    flow = flow_of(frame.code)
    for leave in (*flow.returns, *flow.throws):
        match _open_guards(leave, frame, handler):
            case [form.ForEach() as loop, form.If() as branch]:
                yield branch, loop


def _open_guards(node: Form, frame: Frame, handler: Visit) -> list[Form]:
    """The test of the method is passed by every request that matters here."""
    guards = flow_of(frame.code).guards.get(node, ()) if handler.runs(node, frame) else ()
    return [guard for guard in guards if not is_decided(guard, frame, handler.method)]


def _always_runs(node: Form, frame: Frame, handler: Visit) -> bool:
    """Whether each request that succeeds comes by here."""
    for leave in flow_of(frame.code).returns:
        if leave.span.end <= node.span.start and handler.runs(leave, frame):
            guards = _open_guards(leave, frame, handler)
            if not guards or (not _ends_in_refusal(guards[-1], frame) and _follows_data(leave, frame)):
                return False
    return _is_always_called(frame, handler)


def is_bypassed(site: Site, handler: Visit) -> bool:
    """Whether a request with some key, such as `action: "test"`, succeeds without coming to this call."""
    frame = site.frame
    for leave in flow_of(frame.code).returns:
        guards = _open_guards(leave, frame, handler) if leave.span.end <= site.span.start else []
        if guards and _picks_by_key(guards[0], frame) and not _ends_in_refusal(guards[-1], frame):
            return True
    for guard in _open_guards(site.form, frame, handler):
        is_in_else = isinstance(guard, form.If) and guard.otherwise and guard.otherwise.span.holds(site.span)
        if is_in_else and _picks_by_key(guard, frame) and not _ends_in_refusal(guard, frame):
            return True
    is_helper = frame is not handler.frame
    return is_helper and isinstance(frame.arguments, Site) and is_bypassed(frame.arguments, handler)


def _picks_by_key(branch: Form, frame: Frame) -> bool:
    """It is taken by a request that has some key. One that is taken for want of a key is a refusal."""
    pending = [branch.test] if isinstance(branch, form.If) else []
    while pending:
        match pending.pop():
            case form.Logical(left=left, right=right):
                pending += (left, right)
            case Operation(operator="==", operands=[value, form.Constant(value=str() | True)]):
                pending.append(value)
            case form.Call(callee=callee, arguments=[value]) if is_from(frame.trace(callee), "Array.isArray"):
                pending.append(value)
            case value if any(key_of(frame.trace(value), part) for part in RECOGNISERS):
                return True
    return False


def is_failure_ignored(site: Site, handler: Visit) -> bool:
    """Whether the result of a `safeParse` is used if it is a success, and the code goes on either way."""
    flow = flow_of(site.frame.code)
    uses = {
        name
        for name in flow.names
        for binder in flow.read_by(name)
        if isinstance(binder, form.Assign) and binder.value.span.end == site.span.end
    }
    reads = [read for read in flow.reads if read.target in uses]
    tests = {read for read in reads if read.key.span.text == "success"}
    if not tests or len(reads) < len(uses):
        return False  # Whoever is handed the whole result may refuse.
    branches = [
        node for node in form.walk(site.frame.code) if isinstance(node, form.If) and _needs(node.test, tests)
    ]
    return len(branches) == len(tests) and all(_goes_on(branch, site.frame, handler) for branch in branches)


def _needs(test: Form, values: Container[Form]) -> bool:
    """Whether a test holds only if one of these values is true."""
    if isinstance(test, form.Logical) and test.operator == "and":
        return _needs(test.left, values) or _needs(test.right, values)
    return test in values


def _goes_on(branch: form.If, frame: Frame, handler: Visit) -> bool:
    """Whether the same code follows a branch, whichever way its test comes out."""
    if branch.is_expression and frame is not handler.frame:
        return False  # The caller of a helper may refuse the fallback.
    if branch.otherwise and any(isinstance(node, form.Call) for node in form.walk(branch.otherwise)):
        return False
    flow = flow_of(frame.code)
    return not any(flow.guards.get(leave, ())[-1:] == (branch,) for leave in (*flow.returns, *flow.throws))


def _follows_data(leave: Form, frame: Frame) -> bool:
    """A return before the data is looked at, as for want of a session, is no other way to send it."""
    flow = flow_of(frame.code)
    earlier = (node for node in (*flow.names, *flow.reads, *flow.calls) if node.span.start < leave.span.end)
    values = map(frame.trace, earlier)
    return any(is_body(value) or is_query(value) or is_own_url(value) for value in values)


def _is_always_called(frame: Frame, handler: Visit) -> bool:
    site = frame.arguments
    if not isinstance(site, Site):
        return frame is handler.frame or any(_is_always_called(run, handler) for run in _runs_of(frame))
    if len(closures(site.callee)) > 1:
        return False  # It is one entry of a table of handlers.
    if _is_wrapped(site):
        return _is_always_called(site.frame, handler)
    return not _open_guards(site.form, site.frame, handler) and _always_runs(site.form, site.frame, handler)


def _runs_of(callback: Frame) -> Iterator[Frame]:
    """Its calls by a helper whose result is returned, as in `return guarded(async () => …)`."""
    home, closure = callback.parent, callback.closure
    if home is None or closure is None:
        return
    flow = flow_of(home.code)
    for call in flow.calls:
        if callback.code not in call.arguments:
            continue
        site = home.site(call)
        is_returned = any(leave.value and leave.value.span.end == call.span.end for leave in flow.returns)
        for helper in closures(site.callee) if is_returned else ():
            if can_enter(helper, home):
                inner = enter(helper, site)
                for run in map(inner.site, flow_of(inner.code).calls):
                    if isinstance(run.form.callee, form.Name) and only(run.callee) is closure:
                        yield enter(closure, run)


def _is_wrapped(site: Site) -> bool:
    """It calls the only function that a wrapper was given, which each request that is let in gets to.

    Of several such calls the last is the usual one. The others are for special users, with other arguments.
    """
    callee, maker = site.form.callee, site.frame.parent
    if not (isinstance(callee, form.Name) and maker and isinstance(maker.arguments, Site)):
        return False
    calls = [call for call in flow_of(site.frame.code).calls if call.callee.span.text == callee.name]
    if any(call.span.start > site.span.start for call in calls):
        return False
    is_given = any(
        isinstance(one, form.Parameter) for one in flow_of(maker.code).binders.get(callee.name, ())
    )
    return is_given and sum(bool(closures(given)) for given in maker.arguments.positional) == 1


def _ends_in_refusal(branch: Form, frame: Frame) -> bool:
    body = branch.then if isinstance(branch, form.If) else getattr(branch, "body", None)
    return body is not None and remembered(frame, branch, lambda: _has_refusal(body, frame, branch, 0))


def _has_refusal(body: Form, frame: Frame, branch: Form | None, depth: int) -> bool:
    """One that stands in `branch` itself, under no further condition."""
    flow, inside = flow_of(frame.code), set(form.walk(body))
    for node in (*flow.throws, *flow.calls):
        is_direct = node in inside and (None, *flow.guards.get(node, ()))[-1] is branch
        if is_direct and (not isinstance(node, form.Call) or _refuses(frame.site(node), depth)):
            return True
    return False


def _refuses(site: Site, depth: int) -> bool:
    if "%next" in request_names(site.callee):
        return bool(site.form.arguments) and not isinstance(site.argument(0), Literal)
    if reply := reply_of(site):
        return (reply.status or 0) >= 400
    helpers = [
        found for found in closures(site.callee) if depth < _MAX_HELPERS and can_enter(found, site.frame)
    ]
    return is_from(site.callee, "@sveltejs/kit.error") or any(
        _has_refusal(helper.form.body, enter(helper, site), None, depth + 1) for helper in helpers
    )


def _demands_of(test: Form, frame: Frame) -> Iterator[Demand]:
    """What must hold for a test to be false."""
    for simple, inner in triggers(test, frame):
        yield from _demands_of_simple(simple, inner)


def _demands_of_simple(test: Form, frame: Frame) -> Iterator[Demand]:
    match test:
        case form.Logical(operator="and") if choice := _one_of(list(denied(test)), frame):
            yield choice
        case form.Logical(operator="and", left=form.Name() | form.Member() as given):
            limits = (found for found in _demands_of(test.right, frame) if found.allowed)
            yield from (
                Demand(found.value, False, found.allowed)
                for found in limits
                if given.span.text in test.right.span.text
            )
        case Operation(operator="not", operands=[inner]):
            yield from _demands_for(inner, frame)
        case Operation(
            operator="==" | "loosely ==",
            operands=[Operation(operator="typeof", operands=[value]), form.Constant(value="undefined")],
        ):
            yield Demand(frame.trace(value))
        case Operation(operator="==" | "loosely ==", operands=[value, form.Constant() as other]):
            # A getter, as that of `URLSearchParams`, gives null for a key that is not there.
            is_null_absent = test.operator != "==" or isinstance(only(frame.trace(value)), Result)
            if other.span.text == "undefined" or (other.value is None and is_null_absent):
                yield Demand(frame.trace(value))


def _demands_for(test: Form, frame: Frame) -> Iterator[Demand]:
    """What must hold for a test to be true."""
    match test:
        case (
            Operation(operator="in", operands=[key, owner])
            | form.Call(callee=form.Member(target=owner, key=form.Constant(value="has")), arguments=[key])
        ):
            if name := string(frame.trace(key)):
                yield Demand(Attribute(test.span, frame.trace(owner), name))
        case Operation(operands=[Operation(operator="typeof", operands=[value]), form.Constant(value=kind)]):
            if kind != "undefined":
                yield Demand(frame.trace(value))
        case form.Call(
            callee=form.Member(key=form.Constant(value="includes"), target=listed), arguments=[value]
        ):
            items = items_of(frame.trace(listed))
            if items and all(word_of(item) is not None for item in items):
                yield Demand(
                    frame.trace(value), allowed=[Literal(item.span, word_of(item)) for item in items]
                )
        case form.Call(callee=callee, arguments=[value]) if is_from(frame.trace(callee), "Array.isArray"):
            yield Demand(frame.trace(value))
        case _:
            given = list(untidied(frame.trace(test)))
            yield Demand(either_of(test.span, given) if given else frame.trace(test))
