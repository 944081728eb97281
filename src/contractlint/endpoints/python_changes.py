"""The keys that Python code adds to a dictionary after it is made, in its own function or in a caller."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.endpoints.payloads import shape_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Frame, Origin, Record, alternatives
from contractlint.ir import form
from contractlint.shapes.model import Anything, Array, Field, Object, Shape
from contractlint.shapes.normal import normalize


def with_later_keys(shape: Shape, made: Origin, home: Frame) -> Shape:
    """`shape` is that of `made` as it is written in the frame `home`."""
    if not isinstance(made, Record) and any(_takes_keys_out(made, frame) for frame in home.callers()):
        return Anything(shape.span)
    added = [field for frame in home.callers() for field in _added(made, frame, frame is home)]
    if not added:
        return shape
    match [option.shape for option in normalize(shape).options]:
        case [Object() as record]:
            fields = record.fields | {field.name: field for field in added if field}
            is_open = any(field is None for field in added)
            return replace(record, fields=fields, extra=Anything(shape.span) if is_open else record.extra)
        case [Array()]:
            return Array(shape.span, Anything(shape.span))
    return Anything(shape.span)


def _added(made: Origin, frame: Frame, is_home: bool) -> Iterator[Field | None]:
    """None stands for keys that are not known."""
    flow = flow_of(frame.code)

    def holds(node: form.Form) -> bool:
        # What is done to a literal under its own name is already among its contents.
        is_counted = is_home and isinstance(made, Record) and isinstance(node, form.Name)
        return not is_counted and _may_be(frame.trace(node), made)

    for write in flow.writes:
        if isinstance(write.target, form.Member) and write.target.subscript and holds(write.target.target):
            key, name = write.target.key, string(frame.trace(write.target.key))
            is_optional = bool(flow.guards[write])
            value = Anything(key.span) if is_optional else shape_of(frame.trace(write.value))
            yield Field(name, key.span, value, is_optional) if name else None
    for call in flow.calls:
        if isinstance(call.callee, form.Member) and callee_name(call) in ("update", "setdefault"):
            yield from [None] if holds(call.callee.target) else ()
        elif call.discarded and any(_is_name_of(argument, frame, made) for argument in call.arguments):
            yield from (
                None for helper in closures(frame.trace(call.callee)) if _changes_something(helper.form)
            )


def _takes_keys_out(made: Origin, frame: Frame) -> bool:
    """What is taken out of a dump is mostly put back under another name."""
    takers = (call.callee for call in flow_of(frame.code).calls if callee_name(call) == "pop")
    return any(isinstance(taker, form.Member) and _is_name_of(taker.target, frame, made) for taker in takers)


def _is_name_of(node: form.Form, frame: Frame, made: Origin) -> bool:
    return isinstance(node, form.Name) and _may_be(frame.trace(node), made)


def _may_be(origin: Origin, made: Origin) -> bool:
    """It is the value, or an item of it."""
    return any(
        option is made or made in alternatives(getattr(option, "collection", None))
        for option in alternatives(origin)
    )


def _changes_something(function: form.Function) -> bool:
    flow = flow_of(function)
    return bool(flow.writes) or any(callee_name(call) in ("update", "setdefault") for call in flow.calls)
