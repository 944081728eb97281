"""The `Exchange` of a route, from what its registration states and what its functions do."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.model import Exchange
from contractlint.endpoints.past_types import Beyond, beyond_type
from contractlint.endpoints.servers.routers import parameter_names
from contractlint.endpoints.servers.scripts.chained import checked_fields, is_check
from contractlint.endpoints.servers.scripts.forwarding import forwarded
from contractlint.endpoints.servers.scripts.keys import path_keys, usage_in
from contractlint.endpoints.servers.scripts.requests import RequestReader
from contractlint.endpoints.servers.scripts.responses import (
    Reply,
    answer,
    every_reply,
    replies_of,
    stated_answer,
)
from contractlint.endpoints.servers.scripts.stated import Stated, only_object
from contractlint.endpoints.servers.scripts.uploads import takes_files, with_files
from contractlint.endpoints.servers.scripts.visits import Visit, first_alike, handler_functions, visit
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.types import stated_types
from contractlint.evaluate.origins.values import Origin, Type
from contractlint.shapes.declarations import Declaration


class Convention(Struct, frozen=True):
    """How a framework calls a handler."""

    parameters: tuple[str, ...]
    returns: str = ""
    """What a handler gives back: a `response`, the `data` to send, or nothing that counts."""


NODE = Convention(("%request", "%response", "%next"))
FASTIFY = Convention(("%request", "%response"), "data")
HONO = Convention(("%context", "%next"), "response")
WEB = Convention(("%request", "%route"), "response")
EVENT = Convention(("%event",), "response")


class Handlers(Struct):
    convention: Convention
    path: str
    functions: Sequence[Origin]
    """The route's own middleware, and last its handler."""
    around: Sequence[Origin]
    """Middleware that may run for it, and so may read more keys, but requires none."""
    stated: Stated
    method: str = ""
    """Set where a function may answer several methods, and tell them apart by `request.method`."""
    validators: Sequence[Visit] = ()
    """The functions that are given just the query or the body, before the others run."""


def read_handlers(handlers: Handlers) -> Exchange:
    parameters, stated = handlers.convention.parameters, handlers.stated
    found = [handler_functions(function) for function in handlers.functions if not is_check(function)]
    stated.checks = {part: list(checked_fields(handlers.functions, part)) for part in ("query", "body")}
    found[:-1] = (list(map(first_alike, middleware)) for middleware in found[:-1])
    own = [visit(closure, parameters, handlers.method) for functions in found for closure in functions]
    last = own[len(own) - len(found[-1]) :] if found else []
    around = [
        visit(first_alike(closure), parameters)
        for function in handlers.around
        for closure in closures(function)
    ]
    for stated_type in (*stated_types(handlers.functions[-1] if found else None), *_parameter_types(last)):
        stated.add_type(stated_type)
    is_complete = bool(found) and all(found)
    own = [*handlers.validators, *own]
    reader = RequestReader(own, around, stated, parameter_names(handlers.path), is_complete=is_complete)
    replies = [reply for handler in last for reply in replies_of(handler, handlers.convention.returns)]
    exchange = Exchange(
        reader.read("query"), reader.read("body"), encoding="form" if reader.is_form else "json"
    )
    if exchange.body and any(map(takes_files, handlers.functions)):
        exchange.body = with_files(exchange.body, handlers.functions)
    exchange.read_path_keys = partial(path_keys, last, [*own, *around])
    exchange.takes_only = reader.only_encoding
    _add_response(exchange, replies, stated)
    exchange.incidental = _incidental(exchange.query, own, around)
    if not stated.responses:
        exchange.beyond_type = partial(_beyond_type, replies, [*own, *around], handlers.convention)
    exchange.forwards = forwarded(last, replies)
    for part in exchange.forwards:
        if part != "response" and not reader.is_enforced(part):
            setattr(exchange, part, None)
    return exchange


def _query_keys(visits: Sequence[Visit]) -> dict[str, Span]:
    return {path[0]: span for handler in visits for path, span in usage_in(handler, "query").keys.items()}


def _incidental(query: Declaration | None, own: Sequence[Visit], around: Sequence[Visit]) -> frozenset[str]:
    """Those whose field comes from middleware, and not from the route's own code or schema."""
    record = only_object(query.reads) if query else None
    shared = {span for name, span in _query_keys(around).items() if name not in _query_keys(own)}
    return frozenset(
        name for name, field in (record.fields if record else {}).items() if field.span in shared
    )


def _beyond_type(
    replies: Sequence[Reply], visits: Sequence[Visit], convention: Convention, path: Sequence[object]
) -> set[Beyond]:
    others = (reply.data for handler in visits for reply, _ in every_reply(handler, convention.returns))
    return beyond_type(filter(None, (reply.data for reply in replies)), filter(None, others), path)


def _add_response(exchange: Exchange, replies: Sequence[Reply], stated: Stated) -> None:
    exchange.response = stated_answer(stated) or answer(replies) or stated.type_of("response")
    statuses = stated.responses.keys() or {reply.status or 200 for reply in replies}
    exchange.status = min(statuses, default=200)


def _parameter_types(visits: Sequence[Visit]) -> list[Type]:
    """A wrapper may come first, so those of every function that the request reaches."""
    return [
        Type(parameter.annotation, frame)
        for handler in visits
        for frame in handler.reach
        for parameter in getattr(frame.code, "parameters", ())[:2]
        if parameter.annotation and frame.arguments is not None
    ]
