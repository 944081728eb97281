"""Code that writes a query by going through the keys of an object, as most helpers for one do."""

import re

from contractlint.endpoints.clients.parents import parent_of
from contractlint.evaluate.origins.queries import is_from, only, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Computed,
    Element,
    Entries,
    Origin,
    Result,
    Site,
)
from contractlint.ir import form

_ENCODERS = ("encodeURIComponent", "String")
_PAIR = re.compile(r"`\$\{(?:encodeURIComponent\()?([\w$]+)\)?\}=")


def object_with_key(key: Origin) -> Origin | None:
    """The object of which this is each key in turn."""
    match only(key):
        case Result(site=site) if is_from(site.callee, *_ENCODERS) and (inner := site.argument(0)):
            return object_with_key(inner)
        case Attribute(name="0", owner=pair):
            return _enumerated(_list_of(pair), "Object.entries")
    return _enumerated(_list_of(key), "Object.keys")


def object_joined_by(site: Site) -> Origin | None:
    """Of `Object.entries(params).map(([key, value]) => `${key}=${value}`).join("&")`."""
    if string(site.argument(0)) != "&":
        return None
    match site.callee:
        case Attribute(
            name="join", owner=Result(site=Site(callee=Attribute(name="map", owner=listed)) as mapping)
        ):
            callback = mapping.argument(0)
            pair = _PAIR.search(callback.span.text) if callback else None
            if callback and pair and re.match(rf"\(?\[?{re.escape(pair[1])}\b", callback.span.text):
                return _enumerated(listed, "Object.entries") or _enumerated(listed, "Object.keys")
    return None


def _list_of(item: Origin) -> Origin | None:
    """What a loop goes through, or what `forEach` is called on."""
    match only(item):
        case Element(collection=collection):
            return collection
        case Argument(position=0, frame=frame) if frame.parent and not frame.parent.owner:
            call = parent_of(frame.code, frame.parent.code)
            if isinstance(call, form.Call) and callee_name(call) == "forEach":
                return (
                    frame.parent.trace(call.callee.target) if isinstance(call.callee, form.Member) else None
                )
    return None


def _enumerated(listed: Origin | None, function: str) -> Origin | None:
    match only(listed):
        case Computed(operator="keys", operands=[whole]) if function == "Object.keys":
            return whole
        case Result(site=Site(callee=Attribute(name="filter" | "sort", owner=longer))):
            return _enumerated(longer, function)
        case Result(site=site) if is_from(site.callee, function):
            return site.argument(0)
        case Entries(of=whole):
            return whole
    return None
