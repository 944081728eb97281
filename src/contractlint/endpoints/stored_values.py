"""The shapes of what a function puts in a table or a cache, and takes out again."""

import re
from collections.abc import Iterator

from contractlint.core.source import Span
from contractlint.endpoints.clients.parents import parent_of
from contractlint.endpoints.payloads import is_open, shape_of, with_added_keys
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import call_of, closures, is_from, only
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Element, Frame, Origin, Record, Result, Site
from contractlint.ir import form
from contractlint.notations.stated import declaration_of
from contractlint.shapes.model import Array, Object, Shape, union
from contractlint.shapes.normal import normalize

_PARSERS = ("JSON.parse", "json.loads")
_ENCODERS = ("JSON.stringify", "json.dumps")
_SETTERS = {"set": 1, "put": 1, "setex": 2, "setEx": 2}
"""Each with the place of the value among its arguments."""
_READERS = frozenset({"get", "has", "values", "keys", "items", "entries", "size", "delete", "len"})
_MERGERS = frozenset({"update", "setdefault", "assign", "pop"})


def stored_shape(site: Site) -> Shape | None:
    """Of a call that lists the values of a table, or that reads a cache."""
    name = callee_name(site.form)
    if name == "values" and isinstance(site.form.callee, form.Member):
        table = site.argument(0) if is_from(site.callee, "Object.values") else None
        item = _value_in(table or site.frame.trace(site.form.callee.target))
        return item and Array(site.span, item)
    if name in ("parse", "loads") and is_from(site.callee, *_PARSERS):
        text = only(site.argument(0))
        stored = _cached(text.site) if isinstance(text, Result) else None
        encoded = call_of(stored or text, *_ENCODERS)
        # A replacer or a reviver may change anything.
        is_plain = encoded and len(encoded.form.arguments) == len(site.form.arguments) == 1
        value = encoded.argument(0) if encoded and is_plain else None
    else:
        value = _cached(site)
    return _as_changed(shape_of(value), site.frame, None) if value else None


def _cached(read: Site) -> Origin | None:
    """What the same function stores under the key that it has looked up, when it finds nothing there."""
    match read.form:
        case form.Call(callee=form.Member(target=cache, key=form.Constant(value="get")), arguments=[key]):
            stored = [
                read.frame.site(call).argument(_SETTERS[method])
                for method, owner, call in flow_of(read.frame.code).method_calls
                if method in _SETTERS
                and owner.span.text == cache.span.text
                and call.span.start > read.span.end
                and [given.span.text for given in call.arguments[:1]] == [key.span.text]
            ]
            return stored[0] if len(stored) == 1 else None
    return None


def _value_in(table: Origin) -> Shape | None:
    """A stated type says it, or else the code that fills a table which starts out empty."""
    maps = normalize(shape_of(table)).shapes(Object)
    if len(maps) == 1 and not maps[0].fields and maps[0].extra and not is_open(maps[0].extra):
        return maps[0].extra
    match only(table):
        case Result(site=site) as made if is_from(site.callee, "Map"):
            stated = declaration_of(site.type_arguments[1]) if len(site.type_arguments) == 2 else None
            if stated and not is_open(stated.writes):
                return stated.writes
            return None if site.form.arguments else _filled_in(made, site.form, site.frame)
        case Record(form=form.RecordOf(parts=())) as made:
            return _filled_in(made, made.form, made.frame)
    return None


def _filled_in(table: Origin, literal: form.Form, home: Frame) -> Shape | None:
    holder = parent_of(literal, home.code)
    if not isinstance(holder, form.Assign) or not isinstance(holder.target, form.Name):
        return None
    values = [
        value
        for frame in _with_callbacks(home)
        for use in flow_of(frame.code).names
        if use.name == holder.target.name and use is not holder.target
        for value in _put_by(use, frame)
    ]
    if not values or None in values:
        return None
    shape = union(table.span, *(shape_of(value) for value in values if value))
    return _as_changed(shape, home, holder.target.name)


def _put_by(use: form.Name, frame: Frame) -> Iterator[Origin | None]:
    """What one use of a table puts in it. None stands for what is not known, as where it is handed on."""
    flow = flow_of(frame.code)
    for write in flow.writes:
        if isinstance(write.target, form.Member) and write.target.target is use:
            yield frame.trace(write.value)
            return
    parent = parent_of(use, frame.code)
    call = parent_of(parent, frame.code) if isinstance(parent, form.Member) else parent
    if isinstance(call, form.Call) and (call.callee is parent or call is parent):
        if call.callee is parent and callee_name(call) in ("set", "setdefault"):
            yield frame.site(call).argument(1)
        elif callee_name(call) not in _READERS:
            yield None
    elif not isinstance(parent, form.Member | form.Operation | form.If | form.ForEach):
        yield None


def _as_changed(shape: Shape, home: Frame, table: str | None) -> Shape | None:
    """A value can be reached under any name, so each key that the code nearby assigns may be one of its."""
    added: list[tuple[str | None, Span]] = []
    for frame in (inner for caller in home.callers() for inner in _with_callbacks(caller)):
        flow = flow_of(frame.code)
        if any(method in _MERGERS and owner.span.text != table for method, owner, _ in flow.method_calls):
            return None
        if re.search(r"\b(?:delete|del) \w+[.\[]", frame.code.span.text):
            return None
        if any(_hands_value_on(call, frame, table) for call in flow.calls):
            return None
        for write in flow.writes:
            if isinstance(write.target, form.Member) and write.target.target.span.text != table:
                key = write.target.key
                added.append((str(key.value) if isinstance(key, form.Constant) else None, key.span))
    return with_added_keys(shape, added)


def _hands_value_on(call: form.Call, frame: Frame, table: str | None) -> bool:
    """As in `for (const row of table.values()) enrich(row)`."""
    names = (given for given in call.arguments if call.discarded and isinstance(given, form.Name))
    items = (item for item in map(frame.trace, names) if isinstance(item, Element))
    return any(table in re.findall(r"\w+", item.collection.span.text) for item in items)


def _with_callbacks(frame: Frame) -> Iterator[Frame]:
    yield frame
    for function in flow_of(frame.code).functions:
        for closure in closures(frame.trace(function)):
            yield from _with_callbacks(enter(closure))
