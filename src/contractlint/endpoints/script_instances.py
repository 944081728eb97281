"""The JSON of an object that a script makes with `new`, such as a project's own envelope for replies."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from contractlint.endpoints.payloads import shape_of
from contractlint.evaluate.origins.classes import (
    constructor_frames,
    find_member,
    member_of,
    outside_bases,
    own_classes,
)
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.values import Class, Frame, Instance, alternatives
from contractlint.ir import form
from contractlint.shapes.model import Anything, Field, Object, Shape

_HANDS_ITSELF_ON = re.compile(r"\bthis\b(?!\s*[.;}])|\.bind\(")
_CHANGE = re.compile(r"\bthis\.(\w+)(?:[.\[][^\s;]*)?(?: *[-+?|]*=[^=]|\.(?:push|set|add|unshift)\()")


def instance_shape(instance: Instance) -> Shape | None:
    """None unless its constructor shows which keys it has. Decorators may rename or hide any."""
    named, site = instance.of, instance.site
    if not isinstance(named, Class) or site is None or site.frame.closure is None:
        return None
    classes, constructors = own_classes(named), constructor_frames(instance)
    if not constructors or outside_bases(named) or find_member(named, "toJSON"):
        return None
    if any(_is_opaque(one) for one in classes):
        return None
    fields = _declared(classes) | _set_in(constructors, instance)
    changed = _changed_by_methods(classes) | _set_in(site.frame.callers(), instance)
    for name, field in fields.items():
        value = None if name in changed else member_of(instance, name, field.span)
        fields[name] = replace(field, shape=shape_of(value)) if value else field
    return Object(instance.span, changed | fields) if fields else None


def _is_opaque(named: Class) -> bool:
    """It may get keys that are not spelled out, as from `Object.assign(this, data)`."""
    text = named.span.text
    return bool(named.form.decorators or re.search(r"^\s*@", text, re.M) or _HANDS_ITSELF_ON.search(text))


def _declared(classes: list[Class]) -> dict[str, Field]:
    """Other code may fill in a field that the class declares, so each may be there."""
    return {
        member.name: Field(member.name, member.span, Anything(member.span), optional=True)
        for named in classes
        for member in named.form.definitions
        if member.kind == "variable" and not re.search(r"\bstatic\b|^\s*#|=>", member.extent.text)
    }


def _set_in(frames: Iterable[Frame], instance: Instance) -> dict[str, Field]:
    fields = {}
    for frame in frames:
        flow = flow_of(frame.code)
        for write in flow.writes:
            match write.target:
                case form.Member(target=form.Name() as owner, key=form.Constant(value=str(name)) as key):
                    if not name.startswith("#") and instance in alternatives(frame.trace(owner)):
                        fields[name] = Field(name, key.span, Anything(key.span), bool(flow.guards[write]))
    return fields


def _changed_by_methods(classes: list[Class]) -> dict[str, Field]:
    return {
        found[1]: Field(found[1], method.span, Anything(method.span), optional=True)
        for named in classes
        for method in named.form.definitions
        if method.name != "constructor"
        for found in _CHANGE.finditer(method.extent.text)
    }
