"""The shapes of the values that JavaScript's own functions and the schema libraries make."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.class_fields import CONVERTERS, converted
from contractlint.endpoints.clients.generated import encoder_result
from contractlint.endpoints.mongoose_statics import static_result
from contractlint.endpoints.narrowing import filtered
from contractlint.endpoints.payloads import (
    informative,
    is_open,
    record_shape,
    same_list,
    shape_of,
    with_added_keys,
)
from contractlint.endpoints.script_instances import instance_shape
from contractlint.endpoints.selected_rows import selected_in_script
from contractlint.endpoints.stored_values import stored_shape
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import call_of, closures, is_from, library_names
from contractlint.evaluate.origins.records import key_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Computed,
    Element,
    Frame,
    Given,
    Instance,
    Origin,
    Record,
    Result,
    Site,
    Typed,
    alternatives,
    one_of,
)
from contractlint.ir import form
from contractlint.notations.databases.queries import rows_in_script, with_later_changes
from contractlint.shapes.model import Anything, Array, Boolean, Number, Shape, String, union
from contractlint.shapes.normal import normalize

_SQL_DRIVER = re.compile(
    r"(?:pg|postgres|mysql2?|mariadb|mssql|(?:better-)?sqlite3?|(?:bun|node):sqlite|duckdb)[./(]"
    r"|@(?:clickhouse|libsql|neondatabase|planetscale|duckdb)/|.*\.\$queryRaw"
)
_SAME_ITEMS = frozenset({"filter", "slice", "sort", "toSorted", "reverse", "toReversed"})
_GIVE_TEXT = frozenset({"toISOString", "toLowerCase", "toUpperCase", "toFixed", "trim"})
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
    if _depends_on_overload(origin) or _is_cast_of_raw_rows(origin):
        return Anything(origin.span)
    if isinstance(origin, Record) and (added := list(_keys_added_by_callers(origin))):
        return with_added_keys(record_shape(origin), added)
    if isinstance(origin, Typed) and _may_convert_list(origin) and (stated := informative(origin.type)):
        return union(origin.span, stated.writes, Array(origin.span, stated.writes))
    if isinstance(origin, Instance):
        return instance_shape(origin)
    if encoded := encoder_result(origin):
        return shape_of(encoded)
    if selected := selected_in_script(origin):
        return with_later_changes(selected[0], selected[1].frame)
    match origin:
        case Attribute(name="data", owner=Result(site=Site(callee=Attribute(name="safeParse")) as parsing)):
            return _parsed(parsing)
    if not isinstance(origin, Result):
        return None
    site = origin.site
    if is_from(site.callee, *CONVERTERS):
        return converted(site)
    if given := static_result(site):
        return shape_of(given)
    if rows := rows_in_script(origin, site):
        return rows
    if stored := stored_shape(site):
        return stored
    if isinstance(site.callee, Attribute):
        return _of_method(site.callee, site)
    if is_from(site.callee, "crypto.randomUUID"):
        return String(origin.span)
    return Number(origin.span) if library_names(site.callee) & _GIVE_NUMBERS else None


def _is_state(record: Record) -> bool:
    """What an object starts out with is changed later, so the literal does not say what is sent."""
    code = record.frame.code
    return record.frame.receiver is not None and getattr(code, "name", "constructor") == "constructor"


def _depends_on_overload(origin: Origin) -> bool:
    """It is a result of a function whose overloads each promise only some of its results."""
    if isinstance(origin, Typed):
        code = origin.type.frame.code
        is_result = isinstance(code, form.Function) and code.result is origin.type.annotation
        return is_result and _has_several_results(origin.type.frame)
    return (
        isinstance(origin, Record)
        and any(map(_has_several_results, origin.frame.outward()))
        and any(leave.value is origin.form for leave in flow_of(origin.frame.code).returns)
    )


def _may_convert_list(result: Typed) -> bool:
    """A function that hands `any` to `plainToInstance` gives a list for a list, whatever its type says."""
    frame = result.type.frame
    if (
        getattr(frame.code, "result", None) is not result.type.annotation
        or "plainTo" not in frame.code.span.text
    ):
        return False
    site = call_of(result, *CONVERTERS)
    given = site.argument(1) if site else None
    if given is None or "[]" in result.type.annotation.span.text:
        return False
    return is_open(shape_of(given)) or bool(normalize(shape_of(given)).shapes(Array))


def _has_several_results(frame: Frame) -> bool:
    return isinstance(frame.code, form.Function) and frame.code.has_several_results


def _is_cast_of_raw_rows(origin: Origin) -> bool:
    """The SQL decides which columns there are, and nothing holds it to the type argument of `query<Row>`."""
    if not isinstance(origin, Typed) or not origin.type.frame.type_arguments:
        return False
    names = (name for option in alternatives(origin) for name in library_names(_whole_of(option)))
    return any(map(_SQL_DRIVER.match, names))


def _whole_of(origin: Origin) -> Origin:
    return origin.collection if isinstance(origin, Element) else origin


def _keys_added_by_callers(record: Record) -> Iterator[tuple[str | None, Span]]:
    """What is assigned to an object after a helper has returned it. None is a key that is not known."""
    for frame in record.frame.callers():
        for write in flow_of(frame.code).writes if frame is not record.frame else ():
            match write.target:
                case form.Member(target=form.Name() as owner, key=key):
                    if record in alternatives(frame.trace(owner)):
                        yield key_name(frame.trace(key)), key.span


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


def callback_results(method: Attribute, site: Site) -> list[Origin]:
    """What the function that `map` or `then` is given makes of an item, or of the promised value."""
    given = Element(site.span, method.owner) if method.name != "then" else method.owner
    return [result_of(closure, Given([given]), site.frame) for closure in closures(site.argument(0))]


def _of_method(method: Attribute, site: Site) -> Shape | None:
    name, span = method.name, site.span
    if name in _GIVE_TEXT:
        return String(span)
    if name == "toString" and normalize(shape_of(method.owner)).kinds == {"number"}:
        return String(span)
    if name in ("find", "findLast", "at") and normalize(shape_of(method.owner)).kinds == {"array"}:
        return shape_of(Element(span, method.owner))  # As with a row, one that is not found is not sent.
    if name in _SAME_ITEMS:
        owner = same_list(method.owner)
        lists = normalize(owner).shapes(Array) if owner else []
        if name == "filter" and len(lists) == 1:
            return replace(lists[0], items=filtered(lists[0].items, site))
        return owner
    if name == "concat" and same_list(method.owner):
        parts = map(shape_of, (method.owner, *site.positional))
        return Array(span, union(span, *map(_flattened, parts)))
    if name == "flat" and not site.form.arguments and (owner := same_list(method.owner)):
        return Array(span, _flattened(_flattened(owner)))
    if name == "catch" and (
        results := [result_of(one, None, site.frame) for one in closures(site.argument(0))]
    ):
        return shape_of(one_of(span, [method.owner, *results]))
    if name == "flatMap" and (results := callback_results(method, site)):
        return _list_of(_flattened(shape_of(one_of(span, results))), site)
    if name in ("map", "then"):
        results = callback_results(method, site)
        shape = shape_of(one_of(span, results)) if results else None
        return _list_of(shape, site) if shape and name == "map" else shape
    return _parsed(site) if name in ("parse", "parseAsync") else None


def _list_of(item: Shape, site: Site) -> Shape:
    """A later loop may add keys to the items."""
    added = [key for frame in site.frame.callers() for key in _keys_set_in_loops(frame)]
    return Array(site.span, with_added_keys(item, added))


def _keys_set_in_loops(frame: Frame) -> Iterator[tuple[str | None, Span]]:
    """On an item of any list, or on the first parameter of any callback."""
    flow = flow_of(frame.code)
    for code in (frame.code, *flow.functions):
        first = [] if code is frame.code else [one.name for one in getattr(code, "parameters", ())[:1]]
        for write in flow_of(code).writes:
            match write.target:
                case form.Member(target=form.Name() as owner, key=key):
                    held = alternatives(frame.trace(owner)) if code is frame.code else []
                    is_item = owner.name in first or any(isinstance(one, Element) for one in held)
                    if is_item and isinstance(key, form.Constant):
                        yield str(key.value), key.span


def _flattened(shape: Shape) -> Shape:
    options = (option.shape for option in normalize(shape).options)
    return union(shape.span, *(one.items if isinstance(one, Array) else one for one in options))


def _parsed(site: Site) -> Shape | None:
    from contractlint.notations.typescript.schema_values import parsed_by

    parsed = parsed_by(site)
    return parsed and (parsed[0].output or parsed[0].writes)
