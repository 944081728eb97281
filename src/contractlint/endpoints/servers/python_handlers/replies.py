"""The success response of a handler, from what it returns."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from msgspec import Struct

from contractlint.endpoints.model import Exchange
from contractlint.endpoints.payloads import inferred, informative, is_open, shape_of
from contractlint.evaluate.origins.calling import enter, result_of
from contractlint.evaluate.origins.classes import library_construction
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import call_of, closures, library_names
from contractlint.evaluate.origins.values import (
    Closure,
    Frame,
    Given,
    Instance,
    Literal,
    OneOf,
    Origin,
    Result,
    Site,
    Typed,
    alternatives,
)
from contractlint.ir.form import Call, Form
from contractlint.shapes.model import Array, Object, Shape, Tuple, union
from contractlint.shapes.normal import normalize

NO_CONTENT = 204
_FIRST_FAILURE = 300
_SUCCESSES = {
    "OK": 200,
    "CREATED": 201,
    "ACCEPTED": 202,
    "NO_CONTENT": NO_CONTENT,
    "PARTIAL_CONTENT": 206,
    "MULTI_STATUS": 207,
}
_REDIRECTS = ("redirect", "redirect_to_login", "RedirectResponse", "HttpResponseRedirect")
_MAX_DEPTH = 16


class Reply(Struct, eq=False):
    shape: Shape | None
    """None if it is not known, or is not JSON."""
    status: int | None = None

    @property
    def is_error(self) -> bool:
        return self.status is not None and self.status >= _FIRST_FAILURE


Unwrap: TypeAlias = Callable[[Origin], list[Reply] | None]
"""Reads a framework's own kinds of response. It gives None for a plain value."""


def replies_in(origin: Origin | None, unwrap: Unwrap, depth: int = 0) -> list[Reply]:
    if origin is None or depth > _MAX_DEPTH:
        return [Reply(None)]
    if isinstance(origin, OneOf):
        return [reply for option in origin.options for reply in replies_in(option, unwrap, depth + 1)]
    if isinstance(origin, Typed):
        return _typed_replies(origin, unwrap, depth)
    found = unwrap(origin)
    return [Reply(shape_of(origin))] if found is None else found


def says_little(shape: Shape) -> bool:
    """It names no field, as `dict[str, str]` and `list[dict]` do not."""
    normal = normalize(shape)
    inner = [record for array in normal.shapes(Array) for record in normalize(array.items).shapes(Object)]
    return any(not record.fields for record in (*normal.shapes(Object), *inner)) or any(
        is_open(array.items) for array in normal.shapes(Array)
    )


def _typed_replies(origin: Typed, unwrap: Unwrap, depth: int) -> list[Reply]:
    """A type such as `list[dict]` or `tuple[dict, int]` says less than the value does."""
    stated = shape_of(origin) if informative(origin.type) else None
    if stated is None or is_open(stated) or normalize(stated).shapes(Tuple):
        return replies_in(origin.value, unwrap, depth + 1)
    if says_little(stated):
        replies = replies_in(origin.value, unwrap, depth + 1)
        if all(reply.is_error or (reply.shape and not is_open(reply.shape)) for reply in replies):
            return replies
    return [Reply(stated)]


def returned_replies(frame: Frame, unwrap: Unwrap, unreached: set[Form] | None = None) -> Iterator[Reply]:
    for leave in flow_of(frame.code).returns:
        if leave.value and leave not in (unreached or ()) and not _turns_away(leave.value, frame):
            yield from replies_in(frame.trace(leave.value), unwrap)


def _turns_away(value: Form, frame: Frame) -> bool:
    """A decorator's redirect is a refusal, as to a login page. The handler's own may lead to more JSON."""
    is_wrapper = frame.parent is not None and isinstance(frame.parent.arguments, Given)
    return (
        is_wrapper and isinstance(value, Call) and last_word(library_names(frame.trace(value))) in _REDIRECTS
    )


def is_refusal(unwrap: Unwrap, origin: Origin) -> bool:
    return all(reply.is_error for reply in replies_in(origin, unwrap))


def answer(exchange: Exchange, replies: Iterator[Reply] | list[Reply]) -> Exchange:
    """Fills in the response. One success whose shape is not known leaves the whole of it open."""
    successes = [reply for reply in replies if not reply.is_error]
    exchange.status = min((reply.status or exchange.status for reply in successes), default=exchange.status)
    with_content = [reply.shape for reply in successes if reply.status != NO_CONTENT]
    shapes = list(dict.fromkeys(shape for shape in with_content if shape and not is_open(shape)))
    if shapes and all(shape in shapes for shape in with_content):
        exchange.response = inferred(getattr(shapes[0], "name", ""), union(shapes[0].span, *shapes))
    return exchange


def status_of(origin: Origin | None) -> int | None:
    """From a number, `status.HTTP_201_CREATED` or `HTTPStatus.CREATED`. Of a choice, the lowest."""
    found = [_status(option) for option in alternatives(origin)]
    return None if None in found else min(filter(None, found), default=None)


def _status(option: Origin) -> int | None:
    if isinstance(option, Literal):
        return option.value if type(option.value) is int else None
    for name in library_names(option):
        if number := re.search(r"\.HTTP_(\d{3})_", name):
            return int(number[1])
        if member := re.match(r"http\.HTTPStatus\.(\w+)", name):
            return _SUCCESSES.get(member[1], _FIRST_FAILURE)
    return None


def construction(origin: Origin) -> tuple[str, Site] | None:
    """The last word of the library's class or function that makes a value, and the call that reaches it."""
    site = library_construction(origin) if isinstance(origin, Instance) else None
    site = origin.site if isinstance(origin, Result) else site
    names = library_names(origin) if site else ()
    return (last_word(names), site) if site and names else None


def json_in(text: Origin | None) -> Shape | None:
    """The shape of what `json.dumps` has turned into the content of a response."""
    site = call_of(text, "json.dumps", "flask.json.dumps", "orjson.dumps", "simplejson.dumps")
    given = site.argument(0) if site and len(alternatives(text)) == 1 else None
    return shape_of(given) if given else None


def own_decorators(handler: Closure) -> list[Closure]:
    """Those that the checkout declares, from the bottom up."""
    return [closure for decorator in reversed(handler.decorators) for closure in closures(decorator)]


def outermost(handler: Closure) -> Frame:
    """The frame whose result is sent: that of the wrapper, if a decorator of the checkout makes one."""
    for decorator in own_decorators(handler):
        match closures(result_of(decorator, Given([handler]), handler.frame)):
            case [wrapper]:
                handler = wrapper
    return enter(handler)


def last_word(names: Iterable[str]) -> str:
    """`jsonify` for the library name `flask.jsonify()`. Of several, the first in the alphabet counts."""
    return min(names, default="").removesuffix("()").rpartition(".")[2]
