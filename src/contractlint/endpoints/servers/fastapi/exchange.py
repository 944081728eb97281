"""The query, body and response of one operation."""

import re
from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.model import Exchange
from contractlint.endpoints.payloads import is_open
from contractlint.endpoints.python_values import model_of
from contractlint.endpoints.servers.fastapi.parameters import Inputs, Parameter, is_structured
from contractlint.endpoints.servers.fastapi.responses import unwrap, with_response
from contractlint.endpoints.servers.python_handlers.replies import (
    answer,
    is_refusal,
    outermost,
    returned_replies,
)
from contractlint.endpoints.servers.python_handlers.requests import (
    Accessors,
    RequestReader,
    as_object,
    is_empty,
    loosened,
    merged,
    opened,
    without_blank_body,
)
from contractlint.endpoints.servers.refusals import Refusals, narrowed, requiring
from contractlint.endpoints.servers.routers import Mount, Router, parameter_names
from contractlint.evaluate.origins.calling import enter, parameter_value
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import class_of, closures
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Class, Closure, Instance, Origin, Site, alternatives
from contractlint.ir import form
from contractlint.notations.python.stated import parsed_notation
from contractlint.shapes.declarations import Declaration, shape_declaration
from contractlint.shapes.model import Field, Object, Shape, Unknown, nullable
from contractlint.shapes.normal import normalize

_ACCESSORS = Accessors(
    (".query_params",), (".json()",), (".form()",), (".url.query",), (".body()", ".stream()")
)
_DICTIONARY = Accessors((), ("",), (), (), ())
_MAY_LIMIT = re.compile(r"""\bif not | is None|\bnot in\b|\b(?:elif|and) [\w.]+ [=!]= ["']""")
_SAYS_NOTHING = r"\.(?:user|auth|state|app|client|headers|cookies|session|method|path_params|base_url)\b"


class Operation(Struct, eq=False):
    handler: Origin | None
    site: Site
    """The call that registers it, whose keywords say more about it."""
    router: Router
    is_plain: bool
    """Starlette's handlers take only the request."""


def read_exchange(operation: Operation, method: str, path: str, mounts: Sequence[Mount]) -> Exchange:
    view = class_of(operation.handler)
    found = closures(member_of(instance_of(view), method.lower(), view.span) if view else operation.handler)
    if len(found) != 1:
        return Exchange()
    handler = found[0]
    if operation.is_plain:
        names = [parameter.name for parameter in handler.form.parameters[bool(handler.form.receiver) :]]
        exchange = _read_by_hand(handler, names[0]) if names else Exchange()
        return answer(exchange, returned_replies(outermost(handler), unwrap))
    sites = [
        operation.site,
        operation.router.site,
        *(site for mount in mounts for site in (mount.site, mount.router.site)),
    ]
    inputs = Inputs()
    inputs.add_callable(handler)
    if isinstance(handler.receiver, Instance) and isinstance(handler.receiver.of, Class):
        inputs.add_controller(handler.receiver.of)
    for site in sites:
        inputs.add_listed(site)
    exchange = request_of(inputs, parameter_names(path), operation.site.span)
    exchange.incidental = _only_in_dependencies(inputs, handler, parameter_names(path))
    in_path = (
        given for given in inputs.parameters if given.name in parameter_names(path) and not given.marker
    )
    exchange.segments = {given.name: given.field for given in in_path}
    _add_limits(exchange, inputs, handler)
    return with_response(exchange, handler, operation.site, sites)


def _add_limits(exchange: Exchange, inputs: Inputs, handler: Closure) -> None:
    """The handler may refuse more than a parameter or a field declares: other words, or its absence."""
    if not _MAY_LIMIT.search(handler.span.text):
        return
    own = {given.name: given for given in inputs.parameters if given.owner is handler}
    bodies = [given.name for given in inputs.parameters if given.place == "body"]
    frame = enter(handler)
    flow = flow_of(frame.code)
    written = {write.target.span.text for write in flow.writes}

    def key_of(value: form.Form | None) -> tuple[str, str]:
        """With the part of the request that holds it."""
        match value:
            case form.Name(name=name) if name in own:
                is_as_given = all(isinstance(binder, form.Parameter) for binder in flow.read_by(value))
                return own[name].field.name, own[name].place if is_as_given else ""
            case form.Member(target=form.Name(name=name), key=form.Constant(value=str(key))):
                return key, "body" if bodies == [name] and value.span.text not in written else ""
        return "", ""

    refusals = Refusals([frame], partial(is_refusal, unwrap))
    limits = [(limit.source, limit.words) for limit in refusals.limits()]
    for value, words in (*limits, *((needed, None) for needed in refusals.needs())):
        key, place = key_of(value)
        declared = exchange.query if place == "query" else exchange.body
        declared = narrowed(declared, {key: words}) if words else requiring(declared, key)
        if place == "query":
            exchange.query = declared
        elif place in ("body", "form"):
            exchange.body = declared


def _only_in_dependencies(inputs: Inputs, handler: Closure, in_path: set[str]) -> frozenset[str]:
    """The keys of the query that a dependency looks for in the request, and that nothing declares."""
    own = {given.field.name for given in inputs.parameters if given.place == "query"} - in_path
    looked_for: set[str] = set()
    for given in inputs.parameters:
        if given.place == "request" and given.owner:
            record = as_object(_read_by_hand(given.owner, given.name).query)
            (own if given.owner is handler else looked_for).update(record.fields if record else ())
    return frozenset(looked_for - own)


def request_of(inputs: Inputs, in_path: set[str], span: Span) -> Exchange:
    parameters = [given for given in inputs.parameters if given.marker or given.name not in in_path]
    by_place = {
        place: [given for given in parameters if given.place == place]
        for place in ("query", "body", "form", "request", "unknown")
    }
    query = _keys(by_place["query"], span)
    is_form = bool(by_place["form"] or inputs.form_fields)
    body = _keys(by_place["form"] + by_place["body"], span) if is_form else _json_body(by_place["body"], span)
    body = merged(body, _parsed(Object(span, {field.name: field for field in inputs.form_fields})))
    exchange = Exchange(query, body, encoding="form" if is_form else "json")
    # A handler whose fields are all optional may read JSON from the request in their place.
    is_required = any(not given.field.optional for given in by_place["form"])
    if is_required or (is_form and not (by_place["request"] or inputs.has_unknown)):
        exchange.takes_only = "form"
    elif not is_form and any(
        normalize(given.shape).kinds - {"null"} == {"object"} for given in by_place["body"]
    ):
        exchange.takes_only = "json"
    for model in inputs.models:
        _add_model(exchange, model_of(model), in_path)
    for given in by_place["request"]:
        _add_read(exchange, _read_by_hand(given.owner, given.name) if given.owner else Exchange())
    if inputs.has_unknown or by_place["unknown"]:
        exchange.query = opened(exchange.query)
        exchange.body = None if is_empty(exchange.body) else exchange.body
    return exchange


def _parsed(shape: Shape, name: str = "") -> Declaration:
    return shape_declaration(name, shape, parsed_notation())


def _keys(parameters: list[Parameter], span: Span) -> Declaration | None:
    """Of a query or a form, in which a model stands for its fields."""
    fields: dict[str, Field] = {}
    for given in parameters:
        if normalize(given.shape).shapes(Object) and len({other.name for other in parameters}) == 1:
            return _parsed(given.shape, given.stated.annotation.span.text if given.stated else "")
        if given.field.name not in fields or not given.field.optional:
            fields[given.field.name] = given.field
    models = [field for field in fields.values() if normalize(field.shape).shapes(Object)]
    found = _parsed(Object(span, fields))
    return opened(loosened(found)) if models else found


def _json_body(parameters: list[Parameter], span: Span) -> Declaration | None:
    """A lone parameter is the whole body, unless it asks to be embedded."""
    embeds = (given.marker.keyword("embed") for given in parameters if given.marker)
    fields = {given.field.name: given.field for given in parameters}
    if len(fields) != 1 or any(embed and truth_of(embed) for embed in embeds):
        return _parsed(Object(span, fields))
    given = parameters[0]
    if normalize(given.shape).shapes(Unknown):
        return None
    if given.stated is None or is_open(given.shape):
        return _read_by_hand(given.owner, given.name, _DICTIONARY).body if given.owner else None
    found = _parsed(given.shape, given.stated.annotation.span.text)
    return replace(found, reads=nullable(given.shape)) if given.field.optional else found


def _add_model(exchange: Exchange, model: Declaration | None, in_path: set[str]) -> None:
    record = as_object(model)
    if model is None or record is None:
        exchange.query = opened(exchange.query)
        return
    fields = {name: field for name, field in record.fields.items() if name not in in_path}
    structured = {
        name: replace(field, optional=True) for name, field in fields.items() if is_structured(field.shape)
    }
    exchange.query = merged(exchange.query, _parsed(Object(record.span, fields | structured)))
    if structured:
        exchange.body = None


def _add_read(exchange: Exchange, read: Exchange) -> None:
    exchange.query = merged(exchange.query, read.query) or opened(exchange.query)
    if is_empty(exchange.body):
        exchange.body, exchange.encoding = read.body, read.encoding
        exchange.takes_only = read.takes_only
    elif (record := as_object(read.body)) and record.fields:
        exchange.body = merged(exchange.body, read.body)


def _read_by_hand(function: Closure, name: str, accessors: Accessors = _ACCESSORS) -> Exchange:
    """What a function reads from a parameter that holds the request, or an untyped body."""
    known: dict[str, Exchange] = function.__dict__.setdefault("read_by_hand", {})
    if name not in known:
        frame = enter(function)
        parameter = next(node for node in function.form.parameters if node.name == name)
        request = alternatives(parameter_value(parameter, frame))
        reader = RequestReader(request.__contains__, accessors, parameter.span, partial(is_refusal, unwrap))
        # A body that only asks the request for its user or its headers need not be parsed.
        uses = re.findall(rf"\b{name}\b(?!{_SAYS_NOTHING})", function.span.text)
        known[name] = (reader.follow(frame, [name]) if len(uses) > 1 else reader).read()
    return without_blank_body(replace(known[name]))
