"""What the methods of a serializer do to the fields that it declares."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import bound, own_classes
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, strings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Frame,
    Origin,
    Result,
    alternatives,
)
from contractlint.ir import form

_FIELD_METHODS = ("get_fields", "get_field_names", "get_extra_kwargs", "fields")


class Changes(Struct, eq=False):
    """To a dictionary of fields, or to one of their values."""

    put: dict[str, Span] = {}
    touched: set[str] = set()
    """The keys that may be taken out, or whose fields may be given other options."""
    is_open: bool = False
    """Keys that are not known may be put in."""
    may_loosen_all: bool = False
    is_replaced: bool = False
    """What is returned is not the library's own result."""


def field_changes(named: Class) -> Changes:
    changes = Changes()
    for frame in _frames(named, lambda name, text: name in _FIELD_METHODS or "self.fields" in text):
        _note(changes, frame, _is_field_table)
        if isinstance(frame.code, form.Function) and frame.code.name in _FIELD_METHODS[1:]:
            changes.is_open = changes.may_loosen_all = True
    return changes


def written_changes(named: Class) -> Changes:
    changes = Changes()
    for frame in _frames(named, lambda name, _: name == "to_representation"):
        _note(changes, frame, _is_representation)
        returned = (frame.trace(leave.value) for leave in flow_of(frame.code).returns if leave.value)
        changes.is_replaced |= not all(map(_is_representation, returned))
    return changes


def prepared_keys(named: Class) -> set[str] | None:
    """Those that `to_internal_value` may change before it calls the library's; None if they may be any."""
    keys: set[str] = set()
    for frame in _frames(named, lambda name, _: name == "to_internal_value"):
        flow = flow_of(frame.code)
        handed_on = [call for call in flow.calls if isinstance(call.callee, form.Operation)]
        given = [
            option for call in handed_on for option in alternatives(frame.site(call).argument(0, "data"))
        ]
        if not given or not all(
            isinstance(option, Argument) or _is_result_of(option, "copy") for option in given
        ):
            return None
        written = (write.target.key for write in flow.writes if isinstance(write.target, form.Member))
        if any(not isinstance(key, form.Constant) for key in written) or any(
            call.discarded and call not in handed_on and callee_name(call) not in ("pop", "setdefault")
            for call in flow.calls
        ):
            return None
        keys.update(node.value for node in form.walk(frame.code) if isinstance(node, form.Constant))
    return keys


def _frames(named: Class, is_wanted: Callable[[str, str], bool]) -> Iterator[Frame]:
    for owner in own_classes(named):
        for definition in owner.form.definitions:
            if definition.kind == "function" and is_wanted(definition.name, definition.extent.text):
                yield from map(enter, closures(bound(owner, definition, instance_of(named))))


def _is_result_of(origin: Origin, method: str) -> bool:
    callees = alternatives(origin.site.callee) if isinstance(origin, Result) else []
    return any(isinstance(callee, Attribute) and callee.name == method for callee in callees)


def _is_field_table(origin: Origin) -> bool:
    return any(
        (isinstance(option, Attribute) and option.name == "fields") or _is_result_of(option, "get_fields")
        for option in alternatives(origin)
    )


def _is_representation(origin: Origin) -> bool:
    return all(_is_result_of(option, "to_representation") for option in alternatives(origin))


def _note(changes: Changes, frame: Frame, is_table: Callable[[Origin], bool]) -> None:
    flow = flow_of(frame.code)
    for write in flow.writes:
        match write.target:
            case form.Member(target=table, key=key, subscript=True) if is_table(frame.trace(table)):
                names = strings(frame.trace(key))
                changes.put |= dict.fromkeys(names or (), key.span)
                changes.is_open |= names is None
            case form.Member(key=form.Constant(value="required" | "read_only" | "allow_null"), target=field):
                names = strings(frame.trace(field.key)) if isinstance(field, form.Member) else None
                changes.touched.update(names or ())
                changes.may_loosen_all |= names is None
    for removal in flow.operations:
        if removal.operator == "delete" and is_table(frame.trace(removal.operands[0])):
            changes.touched.update(strings(frame.trace(removal.operands[1])) or ())
    for call in flow.calls:
        _note_call(changes, call, frame, is_table)


def _note_call(changes: Changes, call: form.Call, frame: Frame, is_table: Callable[[Origin], bool]) -> None:
    match call.callee:
        case form.Member(target=table, key=form.Constant(value=method)) if is_table(frame.trace(table)):
            if method == "pop":
                changes.touched.update(strings(frame.site(call).argument(0)) or ())
            changes.is_open |= method in ("update", "setdefault")
        case _ if call.discarded:
            changes.is_open |= any(is_table(frame.trace(argument)) for argument in call.arguments)
