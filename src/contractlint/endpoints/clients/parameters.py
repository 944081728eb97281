"""The keys of a query or a form: in the text of a URL, in an object, or in a collection."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.clients.edited import as_edited
from contractlint.endpoints.clients.edits import ADDING, Edit, edits_of
from contractlint.endpoints.clients.enumerating import object_joined_by, object_with_key
from contractlint.endpoints.clients.request import Request, option
from contractlint.endpoints.clients.spelling import HOLE, is_blank, written
from contractlint.endpoints.narrowing import narrowed
from contractlint.endpoints.payloads import inferred, is_open, sent, shape_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import (
    Spelling,
    holes,
    is_from,
    library_names,
    string,
    strings,
)
from contractlint.evaluate.origins.search import frames_around
from contractlint.evaluate.origins.values import Attribute, Origin, Result, Site, alternatives
from contractlint.ir import form
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Const, Field, Object, Shape, union
from contractlint.shapes.normal import normalize

_QUERY_ENCODERS = (
    "qs.stringify",
    "query-string.stringify",
    "querystring.stringify",
    "urllib.parse.urlencode",
)
_HTTP_PARAMS = "@angular/common/http.HttpParams"
COLLECTIONS = ("URLSearchParams", "url.URLSearchParams", "FormData", "form-data", "URL", _HTTP_PARAMS)
_MAX_DEPTH = 8


def is_collection(value: Origin | None) -> bool:
    return any(name.startswith((*COLLECTIONS, *_QUERY_ENCODERS)) for name in library_names(value))


def query_of(request: Request, spelled: Sequence[Spelling]) -> Declaration | None:
    span = request.site.span
    keys = _Keys(request.site)
    written_out = _either([keys.parsed(way) for way in spelled], span)
    if len(request.query) == 1 and not written_out.fields and written_out.extra is None:
        is_plain = not library_names(request.query[0])
        if is_plain and (stated := sent(request.query[0])) and stated.name:
            return stated
    return _declared(_all([written_out, *map(keys.of, request.query)], span))


def form_of(collection: Origin, request: Request) -> Declaration | None:
    return _declared(_Keys(request.site).of(collection))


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


class _Keys:
    def __init__(self, request: Site) -> None:
        self._request = request

    def parsed(self, query: Spelling) -> Object:
        """Of `a=1&b=${b}&${rest}`."""
        span, parts, values = self._request.span, [], holes(query)
        for pair in filter(None, re.split("[&?]", written(query))):
            name, _, value = pair.partition("=")
            own, values = values[: pair.count(HOLE)], values[pair.count(HOLE) :]
            if HOLE in name:
                whole = object_with_key(own[0]) if name == HOLE and pair != HOLE else None
                parts.append(self.of(own[0]) if pair == HOLE else self._some_of(whole, span, 0))
                continue
            shape: Shape = Anything(span) if own else Const(span, value)
            if value == HOLE and not is_blank(own[0]):
                shape = shape_of(own[0])
            parts.append(Object(span, {name: Field(name, span, shape)}))
            if own and value != HOLE:
                parts.append(_open(span))  # What is glued to a value may be more pairs.
        return _all(parts, span)

    def of(self, origin: Origin, depth: int = 0) -> Object:
        """Of an object, or of a collection such as `URLSearchParams`."""
        span = origin.span
        if is_blank(origin):
            return Object(span)
        calls = [choice.site for choice in alternatives(origin) if isinstance(choice, Result)]
        if calls and len(calls) == len(alternatives(origin)) and depth < _MAX_DEPTH:
            return _either([self._made_by(site, depth + 1) for site in calls], span)
        shape = as_edited(shape_of(origin), origin, self._request)
        records = normalize(shape).shapes(Object)
        return _either(list(records), span) if records and not is_open(shape) else _open(span)

    def _some_of(self, whole: Origin | None, span: Span, depth: int) -> Object:
        """Code that copies the keys of an object may skip some, and may convert their values."""
        if whole is None:
            return _open(span)
        keys = self.of(whole, depth + 1)
        fields = {
            name: Field(name, field.span, Anything(field.span), True) for name, field in keys.fields.items()
        }
        return replace(keys, fields=fields)

    def _made_by(self, site: Site, depth: int) -> Object:
        callee, first = site.callee, site.argument(0)
        if is_from(callee, *COLLECTIONS):
            if is_from(callee, _HTTP_PARAMS) and first:
                first = option(first, "fromObject", site) or site.callee
            start = [self.of(first, depth)] if first and not is_from(callee, "URL") else []
            return self._filled(start, site, depth)
        if is_from(callee, *_QUERY_ENCODERS) and first:
            return self.of(first, depth)
        for method in alternatives(callee):
            if isinstance(method, Attribute) and method.name in ("toString", *ADDING):
                return self.of(method.owner, depth)
        return self._some_of(object_joined_by(site), site.span, depth)

    def _filled(self, start: list[Object], made: Site, depth: int) -> Object:
        """Any file may add to a collection that is not made in a function."""
        is_shared = made.frame.parent is None or not isinstance(made.frame.code, form.Function)
        parts, deleted = [*start, *[_open(made.span)] * is_shared], set()
        edits = edits_of(made.form, made.frame, self._request)
        for edit in sorted(edits, key=lambda edit: edit.node.span.start):
            if isinstance(edit.node, form.Call) and edit.name in ADDING:
                is_optional = not _always_follows(edit, made)
                turns = frames_around(edit.frame, edit.node)
                parts += (self._added(turn.site(edit.node), depth, is_optional=is_optional) for turn in turns)
            elif isinstance(edit.node, form.Call) and edit.name == "delete":
                deleted.add(string(edit.frame.site(edit.node).argument(0)))
            else:
                parts.append(_open(edit.node.span))
        keys = _all(parts, made.span)
        if deleted:
            kept = {name: field for name, field in keys.fields.items() if name not in deleted}
            return Object(made.span, kept, Anything(made.span))
        return keys

    def _added(self, site: Site, depth: int, *, is_optional: bool) -> Object:
        key, value = site.argument(0), site.argument(1)
        if key and value is None:
            return self.of(key, depth)
        names = strings(key)
        if names is None or value is None:
            return self._some_of(object_with_key(key) if key else None, site.span, depth)
        is_optional |= len(names) > 1
        # Of several keys, it is not known which goes with which value.
        shape = shape_of(value) if len(names) == 1 else Anything(value.span)
        shape = narrowed(shape, site.form.arguments[-1], site.frame)
        return Object(site.span, {name: Field(name, site.span, shape, is_optional) for name in names})


def _always_follows(edit: Edit, made: Site) -> bool:
    guards = flow_of(made.frame.code).guards
    return edit.frame is made.frame and guards.get(edit.node) == guards.get(made.form)
