"""The keys that Python code adds to a dictionary after it is made, in its own function or in a caller."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.endpoints.payloads import shape_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import any_element
from contractlint.evaluate.origins.queries import call_of, closures, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Computed,
    Element,
    Frame,
    Origin,
    Record,
    alternatives,
    one_of,
)
from contractlint.ir import form
from contractlint.shapes.model import Anything, Array, Field, Object, Shape
from contractlint.shapes.normal import normalize

_MAX_DEPTH = 4


def with_later_keys(shape: Shape, made: Origin, home: Frame) -> Shape:
    """`shape` is that of `made` as it is written in the frame `home`."""
    taken = {key for frame in home.callers() for key in _taken_out(made, frame)}
    if None in taken:
        return Anything(shape.span)  # They are mostly put back under other names.
    added = [field for frame in home.callers() for field in _added(made, frame, frame is home)]
    if not added and not taken:
        return shape
    match [option.shape for option in normalize(shape).options]:
        case [Object() as record]:
            kept = {name: field for name, field in record.fields.items() if name not in taken}
            fields = kept | {field.name: field for field in added if field}
            is_open = bool(taken) or any(field is None for field in added)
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
        held = frame.trace(node)
        return (not is_counted and _may_be(held, made)) or _may_be(_looped_over(held), made)

    for write in flow.writes:
        if isinstance(write.target, form.Member) and write.target.subscript and holds(write.target.target):
            key, name = write.target.key, string(frame.trace(write.target.key))
            is_optional = bool(flow.guards[write])
            is_blank = write.value.span.text in ("{}", "dict()")  # It is filled later, through its holder.
            value = Anything(key.span) if is_optional or is_blank else shape_of(frame.trace(write.value))
            yield Field(name, key.span, value, is_optional) if name else None
    for call in flow.calls:
        if isinstance(call.callee, form.Member) and callee_name(call) in ("update", "setdefault"):
            yield from [None] if holds(call.callee.target) else ()
        elif call.discarded and any(_is_name_of(argument, frame, made) for argument in call.arguments):
            yield from (
                None for helper in closures(frame.trace(call.callee)) if _changes_something(helper.form)
            )


def _taken_out(made: Origin, frame: Frame) -> Iterator[str | None]:
    """The keys that are popped, with None for one that is not known. A literal keeps its own account."""
    for call in () if isinstance(made, Record) else flow_of(frame.code).calls:
        is_pop = callee_name(call) == "pop"
        if is_pop and isinstance(call.callee, form.Member) and _is_name_of(call.callee.target, frame, made):
            yield string(frame.site(call).argument(0))


def _is_name_of(node: form.Form, frame: Frame, made: Origin) -> bool:
    return isinstance(node, form.Name) and _may_be(frame.trace(node), made)


def _may_be(origin: Origin, made: Origin) -> bool:
    """It is the value, or an item of it."""
    return any(
        option is made or made in alternatives(getattr(option, "collection", None))
        for option in alternatives(origin)
    )


def _looped_over(origin: Origin, depth: int = 0) -> Origin:
    """The items that a loop's variable may be, where `enumerate`, `zip` or their kin stand between."""
    items: list[Origin] = []
    for option in alternatives(origin) if depth < _MAX_DEPTH else ():
        listed: Origin | None = None
        match option:
            case Element(collection=whole) if site := call_of(whole, "builtins.sorted", "builtins.reversed"):
                listed = site.argument(0)
            case Element(collection=Computed(operator="slice", operands=[listed, *_])):
                pass
            case Attribute(owner=Element(collection=whole), name=place) if place.isdigit():
                if site := call_of(whole, "builtins.zip"):
                    listed = site.argument(int(place))
                elif place == "1" and (site := call_of(whole, "builtins.enumerate")):
                    listed = site.argument(0)
        if listed:
            item = any_element(listed, option.span)
            items += (item, _looped_over(item, depth + 1))
    return one_of(origin.span, items)


def _changes_something(function: form.Function) -> bool:
    flow = flow_of(function)
    return bool(flow.writes) or any(callee_name(call) in ("update", "setdefault") for call in flow.calls)
