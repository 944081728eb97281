"""The query and the body that a request sends."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.clients.enumerating import object_joined_by, object_with_key
from contractlint.endpoints.clients.request import Request, option
from contractlint.endpoints.clients.spelling import HOLE, is_blank, written
from contractlint.endpoints.model import NODE_HTTP
from contractlint.endpoints.narrowing import narrowed
from contractlint.endpoints.payloads import INFERRED, inferred, is_open, nothing, sent, shape_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import (
    Spelling,
    call_of,
    holes,
    is_from,
    library_names,
    string,
    strings,
)
from contractlint.evaluate.origins.search import call_sites, callee_name, with_inner_frames
from contractlint.evaluate.origins.values import Attribute, Origin, Result, Site, Typed, alternatives, one_of
from contractlint.ir import form
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Const, Field, Object, Shape, union
from contractlint.shapes.normal import normalize

ENCODERS = ("JSON.stringify", "json.dumps", "orjson.dumps")
_SEND_AS_IS = ("fetch", "XMLHttpRequest", NODE_HTTP)
_QUERY_ENCODERS = (
    "qs.stringify",
    "query-string.stringify",
    "querystring.stringify",
    "urllib.parse.urlencode",
)
_HTTP_PARAMS = "@angular/common/http.HttpParams"
_COLLECTIONS = ("URLSearchParams", "url.URLSearchParams", "FormData", "form-data", "URL", _HTTP_PARAMS)
_DELETED = re.compile(r"""\bdel(?:ete)? [^;\n]*?(?:\.|\[["'])(\w+)(?:["']\])?\s*(?:[;}\n]|$)""")
_ADDS = re.compile(r"\.(?:append|set|appendAll)\(")


def body_of(request: Request) -> tuple[Declaration | None, bool]:
    """Also tells whether it is sent as a form."""
    span = request.site.span
    choices = [choice for choice in alternatives(request.body) if not is_blank(choice)]
    if request.body is None or not choices:
        return nothing(span), False
    encoded = _encoded(request)
    if encoded:
        values = [value for value in encoded if value and not is_blank(value)]
        if not values:
            return nothing(span), False
        return (_sent(one_of(span, values), request) if len(encoded) == len(choices) else None), False
    if _is_collection(request.body):
        return _declared(_keys_of(request.body)), True
    if request.library in _SEND_AS_IS:
        return None, False  # It sends text as it is, and what that holds is not known.
    # These libraries too send text as it is, so an empty string is no body.
    values = [choice for choice in choices if string(choice) != ""]
    if not values:
        return nothing(span), False
    body = _sent(request.body if len(values) == len(choices) else one_of(span, values), request)
    return (None if body and normalize(body.writes).kinds == {"string"} else body), request.is_form


def with_one_encoding(request: Request) -> Request:
    """In `data instanceof FormData ? data : JSON.stringify(data)`, what is passed decides the arm."""
    choices = alternatives(request.body)
    encoders = {choice: call_of(choice, *ENCODERS) for choice in choices}
    given = {choice: alternatives(site.argument(0)) for choice, site in encoders.items() if site}
    raw = [choice for choice in choices if any(choice in values for values in given.values())]
    raw = [choice for choice in raw if not is_blank(choice)]
    # Only its type shows that a parameter is a form.
    if not raw or any(
        _is_collection(value) and not call_of(value, *_COLLECTIONS) for value in _encoded(request)
    ):
        return request
    is_ready = [bool(encoders[choice]) or _is_collection(choice) for choice in raw]
    if all(is_ready):
        kept = [choice for choice in choices if set(raw).isdisjoint(given.get(choice, ()))]
    else:
        kept = [choice for choice in choices if any(is_ready) or choice not in raw]
    return replace(request, body=one_of(request.site.span, kept))


def _is_collection(value: Origin | None) -> bool:
    return any(name.startswith((*_COLLECTIONS, *_QUERY_ENCODERS)) for name in library_names(value))


def encoded_value(request: Request) -> Origin | None:
    """The value that becomes the body, if that is JSON."""
    if encoded := _encoded(request):
        values = [value for value in encoded if value]
        return one_of(request.site.span, values) if values else None
    return None if request.library in _SEND_AS_IS else request.body


def _encoded(request: Request) -> list[Origin | None]:
    """What is given to an encoder, in each choice of the body that is made by one."""
    encoders = (call_of(choice, *ENCODERS) for choice in alternatives(request.body))
    return [encoder.argument(0) for encoder in encoders if encoder]


def as_sent(passed: Shape | None, request: Request) -> Shape | None:
    records = normalize(passed).shapes(Object) if passed else []
    known = [found.writes for record in records if (found := _settled(inferred("", record), request))]
    return union(known[0].span, *known) if known else None


def _sent(value: Origin, request: Request) -> Declaration | None:
    return _settled(_as_passed(value), request)


def _settled(declared: Declaration | None, request: Request) -> Declaration | None:
    """A blank that a field or a variable starts out with says nothing of what it holds by now."""
    texts = (frame.code.span.text for frame in request.site.frame.callers() if frame.parent)
    deleted = {name for text in texts for name in _DELETED.findall(text)}
    if declared and any(
        deleted & record.fields.keys() for record in normalize(declared.writes).shapes(Object)
    ):
        return None
    records = normalize(declared.writes).shapes(Object) if declared and declared.notation is INFERRED else []
    if declared is None or len(records) != 1:
        return declared
    record = records[0]
    if not record.fields and record.extra is None and not _is_near(record.span, request):
        return None
    fields = {
        name: replace(field, shape=Anything(field.span)) if _is_initial(field, request) else field
        for name, field in record.fields.items()
    }
    return inferred("", replace(record, fields=fields))


def _as_passed(value: Origin) -> Declaration | None:
    """What a caller passes says more than the type of the wrapper's parameter that takes it."""
    if isinstance(value, Typed) and isinstance(value.type.frame.arguments, Site):
        function = value.type.frame.code
        if any(known.annotation is value.type.annotation for known in getattr(function, "parameters", ())):
            return _as_passed(value.value) or sent(value)
    return sent(value)


def _is_initial(field: Field, request: Request) -> bool:
    shapes = [choice.shape for choice in normalize(field.shape).options]
    return all(_is_empty(shape) and not _is_near(shape.span, request) for shape in shapes)


def _is_empty(shape: Shape) -> bool:
    if isinstance(shape, Object):
        return not shape.fields and shape.extra is None
    return isinstance(shape, Const) and not shape.value


def _is_near(span: Span, request: Request) -> bool:
    """Whether it is written in one of the functions on the way to the request."""
    codes = (frame.code.span for frame in request.site.frame.callers())
    return any(code.source is span.source and code.start <= span.start < code.end for code in codes)


def query_of(request: Request, spelled: Sequence[Spelling]) -> Declaration | None:
    span = request.site.span
    written_out = _either([_parsed(way, span) for way in spelled], span)
    if len(request.query) == 1 and not written_out.fields and written_out.extra is None:
        is_plain = not library_names(request.query[0])
        if is_plain and (stated := sent(request.query[0])) and stated.name:
            return stated
    return _declared(_all([written_out, *map(_keys_of, request.query)], span))


def _declared(keys: Object) -> Declaration | None:
    return None if is_open(keys) else inferred("", keys)


def _open(span: Span) -> Object:
    return Object(span, {}, Anything(span))


def _all(parts: Sequence[Object], span: Span) -> Object:
    fields = {name: field for part in parts for name, field in part.fields.items()}
    return Object(span, fields, next((part.extra for part in parts if part.extra), None))


def _either(choices: Sequence[Object], span: Span) -> Object:
    merged = _all(choices, span)
    for name, field in merged.fields.items():
        found = [choice.fields[name] for choice in choices if name in choice.fields]
        is_optional = len(found) < len(choices) or any(known.optional for known in found)
        shape = union(field.span, *(known.shape for known in found))
        merged.fields[name] = replace(field, shape=shape, optional=is_optional)
    return merged


def _parsed(query: Spelling, span: Span) -> Object:
    """Of `a=1&b=${b}&${rest}`."""
    parts, values = [], holes(query)
    for pair in filter(None, re.split("[&?]", written(query))):
        name, _, value = pair.partition("=")
        own, values = values[: pair.count(HOLE)], values[pair.count(HOLE) :]
        if HOLE in name:
            whole = object_with_key(own[0]) if name == HOLE and pair != HOLE else None
            parts.append(_keys_of(own[0]) if pair == HOLE else _some_keys_of(whole, span, 0))
            continue
        shape: Shape = Anything(span) if own else Const(span, value)
        if value == HOLE and not is_blank(own[0]):
            shape = shape_of(own[0])
        parts.append(Object(span, {name: Field(name, span, shape)}))
        if own and value != HOLE:
            parts.append(_open(span))  # What is glued to a value may be more pairs.
    return _all(parts, span)


def _keys_of(origin: Origin, depth: int = 0) -> Object:
    """Of an object, or of a collection such as `URLSearchParams`."""
    span = origin.span
    if is_blank(origin):
        return Object(span)
    calls = [choice.site for choice in alternatives(origin) if isinstance(choice, Result)]
    if calls and len(calls) == len(alternatives(origin)) and depth < 8:
        return _either([_made_by(site, depth + 1) for site in calls], span)
    shape = shape_of(origin)
    records = normalize(shape).shapes(Object)
    return _either(list(records), span) if records and not is_open(shape) else _open(span)


def _some_keys_of(whole: Origin | None, span: Span, depth: int) -> Object:
    """Code that copies the keys of an object may skip some, and may convert their values."""
    if whole is None:
        return _open(span)
    keys = _keys_of(whole, depth + 1)
    fields = {
        name: Field(name, field.span, Anything(field.span), True) for name, field in keys.fields.items()
    }
    return replace(keys, fields=fields)


def _made_by(site: Site, depth: int) -> Object:
    callee, first = site.callee, site.argument(0)
    if is_from(callee, *_COLLECTIONS):
        if is_from(callee, _HTTP_PARAMS) and first:
            first = option(first, "fromObject", site) or site.callee
        start = [_keys_of(first, depth)] if first and not is_from(callee, "URL") else []
        return _all([*start, *_additions(site, depth)], site.span)
    if is_from(callee, *_QUERY_ENCODERS) and first:
        return _keys_of(first, depth)
    for method in alternatives(callee):
        if isinstance(method, Attribute) and method.name in ("toString", "set", "append", "appendAll"):
            return _keys_of(method.owner, depth)
    return _some_keys_of(object_joined_by(site), site.span, depth)


def _additions(made: Site, depth: int) -> Iterator[Object]:
    """What the function that makes a collection puts in it. A helper that gets it may add anything."""
    if made.frame.parent is None or made.frame.code.__class__ is not form.Function:
        yield _open(made.span)
    for frame in with_inner_frames(made.frame, _ADDS):
        flow = flow_of(frame.code)
        for site in call_sites(frame):
            callee = site.form.callee
            if isinstance(callee, form.Member) and callee_name(site.form) in ("append", "set", "appendAll"):
                if _is_from_call(frame.trace(callee.target), made):
                    is_sure = frame is made.frame and flow.guards.get(site.form) == flow.guards.get(made.form)
                    yield _added(site, depth, is_optional=not is_sure)
            elif _may_fill(site, made):
                yield _open(site.span)


def _may_fill(site: Site, made: Site) -> bool:
    names = [argument for argument in site.form.arguments if isinstance(argument, form.Name)]
    if not site.form.discarded or not any(_is_from_call(site.frame.trace(name), made) for name in names):
        return False
    return not library_names(site.callee) and callee_name(site.form) not in ("post", "put", "patch")


def _added(site: Site, depth: int, *, is_optional: bool) -> Object:
    key, value = site.argument(0), site.argument(1)
    if key and value is None:
        return _keys_of(key, depth)
    names = strings(key)
    if names is None or value is None:
        return _some_keys_of(object_with_key(key) if key else None, site.span, depth)
    is_optional |= len(names) > 1
    # Of several keys, it is not known which goes with which value.
    shape = shape_of(value) if len(names) == 1 else Anything(value.span)
    shape = narrowed(shape, site.form.arguments[-1], site.frame)
    return Object(site.span, {name: Field(name, site.span, shape, is_optional) for name in names})


def _is_from_call(origin: Origin, made: Site) -> bool:
    """Angular's `set` gives a new collection, and a URL has its own as `searchParams`."""
    pending, seen = alternatives(origin), set()
    while pending:
        if (choice := pending.pop()) in seen:
            continue
        seen.add(choice)
        if isinstance(choice, Result) and choice.site is made:
            return True
        if isinstance(choice, Result):
            pending += alternatives(choice.site.callee)
        elif isinstance(choice, Attribute) and choice.name in ("searchParams", "set", "append", "appendAll"):
            pending += alternatives(choice.owner)
    return False
