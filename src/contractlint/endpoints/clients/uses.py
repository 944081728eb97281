"""The places that read what one assignment or parameter binds."""

from collections.abc import Iterator

from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form

_DECODERS = ("json", "text", "blob", "arrayBuffer")


def uses_of(binder: Binder, name: str, frame: Frame) -> Iterator[tuple[form.Name, Frame]]:
    """A name that may also hold another value says nothing about this one."""
    flow = flow_of(frame.code)
    for use in flow.names:
        if use.name == name and _is_only(binder, flow.read_by(use)):
            yield use, frame
    for function in flow.functions:
        if name in function.span.text and _is_only(binder, flow.captured_by(function, name)):
            yield from _free_uses(function, name, frame)


def _is_only(binder: Binder, binders: tuple[Binder, ...]) -> bool:
    others = (getattr(other, "value", None) for other in binders if other is not binder)
    return binder in binders and all(
        isinstance(value, form.Constant)
        or (value and _source(value) == _source(getattr(binder, "value", binder)))
        for value in others
    )


def _source(value: form.Form) -> str:
    """A wrapper may decode one response in several ways, and only JSON has keys to read."""
    match value:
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
