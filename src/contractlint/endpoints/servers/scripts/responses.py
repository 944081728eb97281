"""What a handler answers with when it succeeds."""

import re
from collections.abc import Iterator, Sequence
from http import HTTPStatus

from msgspec import Struct
from msgspec.structs import replace

from contractlint.endpoints.payloads import inferred, is_open, sent, shape_of
from contractlint.endpoints.servers.scripts.options import option
from contractlint.endpoints.servers.scripts.stated import Stated
from contractlint.endpoints.servers.scripts.visits import Visit, request_names
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import call_of, closures, is_from, library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Frame,
    Literal,
    OneOf,
    Origin,
    Result,
    Site,
    Text,
    alternatives,
)
from contractlint.ir import form
from contractlint.notations.typescript.schema_values import schema_of
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import union

_SENDS = re.compile(r"%response(?:\.\w+\(\))*\.(?:json|jsonp|send|end|sendStatus)")
_SENDING_NAMES = frozenset({"json", "jsonp", "send", "end", "sendStatus"})
_JSON_RESPONSES = (
    "Response.json",
    "next/server.NextResponse.json",
    "next/server.js.NextResponse.json",
    "@sveltejs/kit.json",
)
_RESPONSES = ("Response", "next/server.NextResponse")
_NO_DATA = re.compile(r".*\.(?:redirect|notFound|error|text|html)|%\.next")
_STATUS_SETTERS = ("status", "code")


class Reply(Struct):
    data: Origin | None
    """None if it has no body."""
    status: int | None = 200
    """None if it is known only at run time."""
    is_raw: bool = False
    """`data` is the text or the stream of the body, or a whole response."""

    @property
    def is_failure(self) -> bool:
        return self.status is not None and self.status >= 300


def replies_of(handler: Visit, returns: str) -> list[Reply]:
    """Those of success. In a `catch`, a status that is not known is taken for a failure."""
    return [
        reply
        for reply, site in every_reply(handler, returns)
        if not reply.is_failure and not (reply.status is None and site and _is_in_catch(site))
    ]


def every_reply(handler: Visit, returns: str) -> list[tuple[Reply, Site | None]]:
    """Each with the call that sends or makes it."""
    found: list[tuple[Reply | None, Site | None]] = [(_sent_by(site), site) for site in handler.sites]
    for leave, value in _returned(handler) if returns else ():
        if returns != "response":
            found.append((_as_data(value), None))
        elif _passes_refusal_on(leave, handler.frame):
            found += (made for made in _given_back(value) if made[0] and not made[0].is_raw)
        else:
            found += _given_back(value)
    return [
        (reply, site)
        for reply, site in found
        if reply and (site is None or handler.runs(site.form, site.frame))
    ]


def answer(replies: Sequence[Reply]) -> Declaration | None:
    """None if any reply is not known, since that one may hold any field."""
    data = [reply.data for reply in replies if reply.data and not _is_plain_text(reply)]
    if not data or any(reply.is_raw and reply.data in data for reply in replies):
        return None
    if len(data) == 1:
        return sent(data[0])
    shape = union(data[0].span, *map(shape_of, data))
    return None if is_open(shape) else inferred("", shape)


def stated_answer(stated: Stated) -> Declaration | None:
    schemas = [schema_of(schema, allows_literal=True) for schema in stated.responses.values()]
    known = [schema for schema in schemas if schema and not is_open(schema.writes)]
    if not known or len(known) < len(schemas):
        return None
    shape = union(known[0].span, *(schema.writes for schema in known))
    return replace(known[0], reads=shape, writes=shape, output=None)


def reply_of(site: Site) -> Reply | None:
    """What a call sends, or the response that it makes."""
    return _sent_by(site) or _response_made_by(site)


def _returned(handler: Visit) -> Iterator[tuple[form.Leave, Origin]]:
    frame = handler.frame
    function = frame.code
    assert isinstance(function, form.Function)
    for leave in flow_of(function).returns:
        if leave.value and handler.runs(leave, frame):
            value = frame.trace(leave.value)
            yield from ((leave, one) for one in (value.options if isinstance(value, OneOf) else [value]))


def _passes_refusal_on(leave: form.Leave, frame: Frame) -> bool:
    """As in `if (user instanceof Response) return user`, before the handler's own answer."""
    flow, given = flow_of(frame.code), leave.value
    while isinstance(given, form.Member):
        given = given.target
    if not isinstance(given, form.Name) or leave is flow.returns[-1]:
        return False
    tests = (guard.test for guard in flow.guards[leave] if isinstance(guard, form.If))
    return any(given.name in test.mentions for test in tests) and any(
        isinstance(later.value, form.Call) for later in flow.returns if later.span.start > leave.span.start
    )


def _as_data(value: Origin) -> Reply | None:
    is_reply = any(name.startswith("%response") for name in request_names(value))
    return None if is_reply or all(map(is_absent, alternatives(value))) else Reply(value)


def _given_back(value: Origin) -> Iterator[tuple[Reply | None, Site | None]]:
    for found in alternatives(value):
        if not isinstance(found, Result):
            yield None if is_absent(found) else Reply(found, is_raw=True), None
        elif closures(found.site.callee) and any(map(is_absent, alternatives(found.site.callee))):
            continue  # This stands for calling `undefined`, where a function is set only sometimes.
        elif reply := _response_made_by(found.site):
            yield reply, found.site
        elif not any(map(_NO_DATA.fullmatch, library_names(found.site.callee))):
            yield Reply(found, None, is_raw=True), found.site


def _sent_by(site: Site) -> Reply | None:
    """For a call on the response that Express, Fastify and the pages of Next.js pass to a handler."""
    name = callee_name(site.form)
    if name not in _SENDING_NAMES or not any(map(_SENDS.fullmatch, request_names(site.callee))):
        return None
    if name == "sendStatus":
        return Reply(None, _status(site.argument(0)))
    status = _status_before(site)
    return _of_text(site.argument(0), status, is_raw=name == "end")


def _response_made_by(site: Site) -> Reply | None:
    names = request_names(site.callee)
    if is_from(site.callee, *_JSON_RESPONSES) or "%context.json" in names:
        return Reply(site.argument(0), _status_in(site))
    if is_from(site.callee, *_RESPONSES) or names & {"%context.body", "%context.newResponse"}:
        return _of_text(site.argument(0), _status_in(site), is_raw=True)
    return Reply(None, _status_in(site)) if "%context.text" in names else None


def _of_text(given: Origin | None, status: int | None, *, is_raw: bool) -> Reply:
    if encoded := call_of(given, "JSON.stringify"):
        return Reply(encoded.argument(0), status)
    return Reply(None if given is None or is_absent(given) else given, status, is_raw)


def _is_plain_text(reply: Reply) -> bool:
    options = alternatives(reply.data)
    return all(isinstance(found, Text) or isinstance(getattr(found, "value", None), str) for found in options)


def _status_in(site: Site) -> int | None:
    """The second argument is the status, or options that may hold it."""
    given = site.argument(1)
    if given is None:
        return _status_before(site)
    if all(isinstance(getattr(found, "form", None), form.RecordOf) for found in alternatives(given)):
        stated = option(given, "status")
        return _status(stated) if stated else 200
    return _status(given)


def _status_before(site: Site) -> int | None:
    """It is set earlier in the chain, or by a statement that has run whenever this call does."""
    link: Origin | None = site.callee
    while isinstance(link, Attribute) and (made := alternatives(link.owner)) and isinstance(made[0], Result):
        if callee_name(made[0].site.form) in _STATUS_SETTERS:
            return _status(made[0].site.argument(0))
        link = made[0].site.callee
    flow = flow_of(site.frame.code)
    guards = flow.guards.get(site.form, ())
    for call in reversed(flow.calls):
        is_earlier = (
            call.discarded and call.span.end <= site.span.start and flow.guards.get(call, ()) == guards
        )
        if (
            is_earlier
            and callee_name(call) in _STATUS_SETTERS
            and request_names(site.frame.trace(call.callee))
        ):
            return _status(site.frame.site(call).argument(0))
    return 200


def _status(given: Origin | None) -> int | None:
    """A library's constant is known by its name, as in `StatusCodes.CREATED`."""
    codes: list[int | None] = []
    for found in alternatives(given):
        if isinstance(found, Literal) and isinstance(found.value, int | float):
            codes.append(int(found.value))
        else:
            codes.append(HTTPStatus.__members__.get(getattr(found, "name", "").rpartition(".")[2]))
    known = [int(code) for code in codes if code]
    # In `error.status ?? 500`, the fallback says what kind of status the other is.
    return min(known) if known else None


def _is_in_catch(site: Site) -> bool:
    current: object = site
    while isinstance(current, Site):
        if any(
            isinstance(guard, form.Handler)
            for guard in flow_of(current.frame.code).guards.get(current.form, ())
        ):
            return True
        current = current.frame.arguments
    return False
