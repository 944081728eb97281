"""The places that read what one assignment or parameter binds."""

from collections.abc import Iterator

from contractlint.endpoints.clients.parents import is_on_failure, parent_of
from contractlint.endpoints.clients.request import option
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.queries import closures, is_from, only, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Argument, Frame, Site, alternatives
from contractlint.ir import form

_DECODERS = ("json", "text", "blob", "arrayBuffer")


def uses_of(binder: Binder, name: str, frame: Frame) -> Iterator[tuple[form.Name, Frame]]:
    """A name that may also hold another value says nothing about this one."""
    flow = flow_of(frame.code)
    for use in flow.names:
        if use.name == name and _is_only(binder, flow.read_by(use), frame):
            yield use, frame
    for function in flow.functions:
        if name in function.span.text and _is_only(binder, flow.captured_by(function, name), frame):
            yield from _free_uses(function, name, frame)


def uses_of_function(function: form.Form, outer: Frame) -> Iterator[tuple[form.Name, Frame]]:
    """Of the local variable that holds it."""
    holder = parent_of(function, outer.code)
    if isinstance(holder, form.Call) and callee_name(holder) == "useCallback":
        holder = parent_of(holder, outer.code)
    if isinstance(holder, form.Assign) and isinstance(holder.target, form.Name):
        yield from uses_of(holder, holder.target.name, outer)


def calls_of_argument(site: Site, place: int) -> Iterator[tuple[form.Call, Frame]]:
    """Where a helper such as `withRetry` calls the function that it is given."""
    for helper in closures(site.callee):
        for parameter in helper.form.parameters[place : place + 1] if can_enter(helper, site.frame) else ():
            for use, frame in uses_of(parameter, parameter.name, enter(helper, site)):
                call = parent_of(use, frame.code)
                if isinstance(call, form.Call) and call.callee is use:
                    yield call, frame


def promise_resolved_by(site: Site) -> Site | None:
    """The `new Promise` whose `resolve` this calls."""
    callee = only(site.callee)
    if not isinstance(callee, Argument) or callee.position or not (outer := callee.frame.parent):
        return None
    made = None if outer.owner else parent_of(callee.frame.code, outer.code)
    is_promise = isinstance(made, form.Call) and made.new and is_from(outer.site(made).callee, "Promise")
    return outer.site(made) if isinstance(made, form.Call) and is_promise else None


def _is_only(binder: Binder, binders: tuple[Binder, ...], frame: Frame) -> bool:
    """What replaces it after a failure, such as the reply to a second try, leaves a success as it is."""
    others = (
        getattr(other, "value", None)
        for other in binders
        if other is not binder and not is_on_failure(other, frame.code)
    )
    return binder in binders and all(
        isinstance(value, form.Constant)
        or (value and _source(value, frame) == _source(getattr(binder, "value", binder), frame))
        for value in others
    )


def _source(value: form.Form, frame: Frame) -> object:
    """A wrapper may decode one response in several ways, and only JSON has keys to read.

    It may also fetch one URL in several branches, as with and without a header.
    """
    match value:
        case form.Call(callee=form.Name() as callee, arguments=[form.Name() as url, *_]) if is_from(
            frame.trace(callee), "fetch"
        ):
            site = frame.site(value)
            methods = alternatives(option(site.argument(1), "method", site))
            return frame.trace(url), {string(method) or method.span for method in methods}
        case form.Call(callee=form.Member(target=response, key=form.Constant(value=name))) if (
            name in _DECODERS
        ):
            return response.span.text + ".json()"
    return value.span.text


def _free_uses(function: form.Function, name: str, outer: Frame) -> Iterator[tuple[form.Name, Frame]]:
    flow = flow_of(function)
    for closure in closures(outer.trace(function)) if name not in flow.binders else ():
        frame = enter(closure)
        yield from ((use, frame) for use in flow.names if use.name == name)
        for inner in flow.functions:
            if name in inner.span.text:
                yield from _free_uses(inner, name, frame)
