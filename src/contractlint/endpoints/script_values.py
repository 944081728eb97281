"""The shapes of the values that JavaScript's own functions and the schema libraries make."""

from contractlint.endpoints.class_fields import CONVERTERS, converted
from contractlint.endpoints.clients.generated import encoder_result
from contractlint.endpoints.payloads import is_open, shape_of
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, library_names
from contractlint.evaluate.origins.values import (
    Attribute,
    Computed,
    Element,
    Given,
    Origin,
    Record,
    Result,
    Site,
    one_of,
)
from contractlint.ir import form
from contractlint.notations.databases.queries import rows_in_script
from contractlint.shapes.model import Anything, Array, Boolean, Number, Shape, String
from contractlint.shapes.normal import normalize

_SAME_ITEMS = frozenset({"filter", "slice", "sort", "toSorted", "reverse", "toReversed"})
_GIVE_TEXT = frozenset({"toISOString", "toLowerCase", "toUpperCase", "toFixed"})
_GIVE_NUMBERS = frozenset(
    {
        "Number",
        "parseInt",
        "parseFloat",
        "Date.now",
        "Math.ceil",
        "Math.floor",
        "Math.round",
        "Math.max",
        "Math.min",
    }
)


def shape_of_value(origin: Origin) -> Shape | None:
    if isinstance(origin, Computed) and origin.operator in ("not", "==", "loosely ==", "<", ">", "<=", ">="):
        return Boolean(origin.span)
    if isinstance(origin, Record) and (_is_state(origin) or _is_filled_elsewhere(origin)):
        return Anything(origin.span)
    if encoded := encoder_result(origin):
        return shape_of(encoded)
    if not isinstance(origin, Result):
        return None
    site = origin.site
    if is_from(site.callee, *CONVERTERS):
        return converted(site)
    if isinstance(site.callee, Attribute):
        return rows_in_script(origin, site) or _of_method(site.callee, site)
    return Number(origin.span) if library_names(site.callee) & _GIVE_NUMBERS else None


def _is_state(record: Record) -> bool:
    """What an object starts out with is changed later, so the literal does not say what is sent."""
    code = record.frame.code
    return record.frame.receiver is not None and getattr(code, "name", "constructor") == "constructor"


def _is_filled_elsewhere(record: Record) -> bool:
    """Whether a callback, or a function that a local is given to, adds to it."""
    frame = record.frame
    flow = flow_of(frame.code)
    names = {
        name
        for name, binders in flow.binders.items()
        if any(getattr(binder, "value", None) is record.form for binder in binders)
    }
    callbacks = (write for function in flow.functions for write in flow_of(function).writes)
    if names and any(not names.isdisjoint(write.target.mentions) for write in callbacks):
        return True
    for call in flow.calls if names else ():
        for place, argument in enumerate(call.arguments):
            if isinstance(argument, form.Name) and argument.name in names and _fills(frame.site(call), place):
                return True
    return False


def _fills(site: Site, place: int) -> bool:
    if is_from(site.callee, "Object.assign"):
        return place == 0
    return any(
        parameter.name in write.target.mentions
        for closure in closures(site.callee)
        for parameter in closure.form.parameters[place : place + 1]
        for write in flow_of(closure.form).writes
    )


def _of_method(method: Attribute, site: Site) -> Shape | None:
    name, span = method.name, site.span
    if name in _GIVE_TEXT:
        return String(span)
    if name in _SAME_ITEMS:
        owner = shape_of(method.owner)
        return owner if normalize(owner).shapes(Array) and not is_open(owner) else None
    if name in ("map", "then"):
        given = Element(span, method.owner) if name == "map" else method.owner
        results = [result_of(closure, Given([given]), site.frame) for closure in closures(site.argument(0))]
        shape = shape_of(one_of(span, results)) if results else None
        return Array(span, shape) if shape and name == "map" else shape
    if name in ("parse", "parseAsync"):
        from contractlint.notations.typescript.schema_values import parsed_by

        parsed = parsed_by(site)
        return parsed and (parsed[0].output or parsed[0].writes)
    return None
