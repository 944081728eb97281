"""What a view reads from Flask's global request, and what it returns."""

import re
from collections.abc import Sequence
from functools import partial

from contractlint.core.source import Span
from contractlint.endpoints.contents import field_names
from contractlint.endpoints.model import Exchange
from contractlint.endpoints.payloads import inferred, shape_of
from contractlint.endpoints.python_values import model_of
from contractlint.endpoints.servers.flask.decorators import add_decorated_request, decorated_replies
from contractlint.endpoints.servers.flask.restx import add_parsed, marshalled, own_name
from contractlint.endpoints.servers.python_handlers.replies import (
    Reply,
    answer,
    construction,
    is_refusal,
    json_in,
    outermost,
    own_decorators,
    replies_in,
    returned_replies,
    status_of,
)
from contractlint.endpoints.servers.python_handlers.requests import (
    READS_A_REQUEST,
    Accessors,
    RequestReader,
    for_one_method,
    merged,
    open_request,
    without_blank_body,
)
from contractlint.endpoints.servers.routers import Mount
from contractlint.evaluate.origins.assumptions import unreached
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from
from contractlint.evaluate.origins.search import call_sites, callee_name, mentions
from contractlint.evaluate.origins.types import instance_of, instances_of
from contractlint.evaluate.origins.values import (
    Class,
    Closure,
    Frame,
    Items,
    Library,
    Literal,
    Origin,
    Type,
)
from contractlint.shapes.model import Anything, Field, Object, String
from contractlint.shapes.normal import normalize

_ACCESSORS = Accessors(
    query=(".args", ".values"),
    json=(".json", ".get_json()"),
    form=(".form", ".files", ".values"),
    raw_query=(".query_string", ".full_path"),
    raw_body=(".data", ".get_data()", ".stream"),
)
_REQUESTS = ("flask.request", "flask.globals.request", "quart.request")
_USES_THE_REQUEST = re.compile(r"\brequest\b|parse_args|\.payload\b|Form\(")
_PARSES_OUT_OF_SIGHT = re.compile(r"\.payload\b|Form\(|parser\.parse\(")
"""These libraries reach for the global request themselves."""
_MAX_HELPER_DEPTH = 3


def read_exchange(
    view: Origin | None, method: str, is_shared: bool, path: str, mounts: Sequence[Mount]
) -> Exchange:
    """`is_shared` says that the same function answers other methods too."""
    if isinstance(view, Class):
        instance = instance_of(view)
        own = member_of(instance, method.lower(), view.span)
        view, is_shared = own or member_of(instance, "dispatch_request", view.span), own is None
    found = closures(view)
    if len(found) != 1:
        return Exchange()
    handler, frame = found[0], enter(found[0])
    dead = unreached(frame, partial(_with_method, method))
    reader = RequestReader(
        _is_request, _ACCESSORS, handler.span, partial(is_refusal, _unwrap), unreached=dead
    )
    _follow(reader, frame, 0)
    exchange = reader.read()
    for reached in reader.reach:
        for parse in call_sites(reached, lambda call: callee_name(call) == "parse_args" and call not in dead):
            add_parsed(exchange, parse, method)
        for paging in call_sites(reached, lambda call: callee_name(call) == "paginate"):
            _add_page_keys(exchange, paging.span)
    add_decorated_request(exchange, handler)
    if any(mentions(decorator.span, READS_A_REQUEST) for decorator in own_decorators(handler)) or any(
        mentions(reached.code.span, _PARSES_OUT_OF_SIGHT) for reached in reader.reach
    ):
        open_request(exchange)
    exchange = without_blank_body(exchange)
    _add_injected(exchange, handler)
    if is_shared:
        for_one_method(exchange, method)
    return answer(exchange, decorated_replies(handler) or returned_replies(outermost(handler), _unwrap, dead))


def _add_page_keys(exchange: Exchange, span: Span) -> None:
    """Flask-SQLAlchemy takes these from the query, unless it is given them."""
    own = field_names(exchange.query.reads, depth=1) if exchange.query else set()
    exchange.incidental |= {"page", "per_page"} - own
    fields = {name: Field(name, span, Anything(span), optional=True) for name in sorted(exchange.incidental)}
    exchange.query = merged(exchange.query, inferred("", Object(span, fields)))


def _is_request(origin: Origin) -> bool:
    return isinstance(origin, Library) and origin.name in _REQUESTS


def _with_method(method: str, origin: Origin) -> Origin:
    return (
        Literal(origin.span, method) if is_from(origin, *(f"{name}.method" for name in _REQUESTS)) else origin
    )


def _follow(reader: RequestReader, frame: Frame, depth: int) -> None:
    """Any function that the view calls may use the request, with no need to be given it."""
    held = {
        "request",
        "flask",
        "quart",
        *re.findall(r"request(?<!\wrequest) as (\w+)", frame.code.span.source.text),
    }
    for call in flow_of(frame.code).calls if depth < _MAX_HELPER_DEPTH else ():
        for helper in closures(frame.trace(call.callee)):
            if mentions(helper.span, _USES_THE_REQUEST) and can_enter(helper, frame):
                _follow(reader, enter(helper, frame.site(call)), depth + 1)
                held |= call.callee.mentions.keys()
    reader.follow(frame, held)


def _add_injected(exchange: Exchange, handler: Closure) -> None:
    """Flask-Pydantic and flask-openapi3 fill the parameters that have these names."""
    for parameter in handler.form.parameters:
        if parameter.name in ("query", "body", "form") and parameter.annotation:
            instances = instances_of(Type(parameter.annotation, handler.frame))
            model = model_of(instances[0].of) if len(instances) == 1 else None
            if model and parameter.name == "query":
                exchange.query = model
            elif model:
                exchange.body, exchange.encoding = model, "form" if parameter.name == "form" else "json"


def _unwrap(origin: Origin) -> list[Reply] | None:
    if isinstance(origin, Items) and not origin.span.text.endswith("]") and len(origin.items) in (2, 3):
        return _with_status(origin.items[0], origin.items[1])
    name, site = construction(origin) or ("", None)
    if site and name == "jsonify":
        given = site.argument(0) if site.form.arguments else site.keywords
        return [Reply(shape_of(given) if given and len(site.form.arguments) < 2 else None)]
    if site and name == "marshal" and own_name(origin):
        return [Reply(marshalled(site.argument(1, "fields"), site))]
    if site and name == "make_response":
        first = int(is_from(site.callee, "flask.Flask.make_response"))  # It is then given the application.
        return _with_status(site.argument(first), site.argument(first + 1))
    if site and name in ("Response", "response_class"):
        return [Reply(json_in(site.argument(0, "response")), status_of(site.argument(1, "status")))]
    if name == "abort":
        return [Reply(None, 400)]
    is_page = isinstance(getattr(origin, "value", None), str) or normalize(shape_of(origin)).shapes(String)
    return [Reply(None)] if is_page else None


def _with_status(content: Origin | None, status: Origin | None) -> list[Reply]:
    return [Reply(reply.shape, status_of(status) or reply.status) for reply in replies_in(content, _unwrap)]
