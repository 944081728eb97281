"""The decorators by which Flask's extensions parse a request for a view, or serialise what it returns."""

from collections.abc import Iterator

from contractlint.endpoints.model import Exchange
from contractlint.endpoints.payloads import is_open
from contractlint.endpoints.servers.flask.restx import RESTX, marshalled, model_shape, own_name
from contractlint.endpoints.servers.python_handlers.replies import Reply, last_word, status_of
from contractlint.endpoints.servers.python_handlers.requests import merged, open_request
from contractlint.evaluate.origins.queries import is_from_under, library_names, string
from contractlint.evaluate.origins.values import Closure, Result, Site, alternatives
from contractlint.notations.django.options import options_of
from contractlint.notations.marshmallow import schema_of
from contractlint.shapes.declarations import shape_declaration

_PARSING = ("use_args", "use_kwargs", "arguments", "input")
_READING = (*_PARSING, "expect", "validate", "paginate", "accepts")
_MARSHALLING = ("marshal_with", "marshal_list_with")
_ELSEWHERE = ("headers", "cookies", "path", "view_args")


def add_decorated_request(exchange: Exchange, handler: Closure) -> None:
    for name, site in _decorators(handler):
        if name in _READING and not (site and _add_stated(exchange, name, site)):
            open_request(exchange)


def decorated_replies(handler: Closure) -> list[Reply] | None:
    """None if no decorator changes what the view returns."""
    replies = [reply for name, site in _decorators(handler) if (reply := _reply(name, site))]
    return replies if any(not reply.is_error for reply in replies) else None


def _decorators(handler: Closure) -> Iterator[tuple[str, Site | None]]:
    """The last word of each that comes from a library, and its call."""
    for option in (option for decorator in handler.decorators for option in alternatives(decorator)):
        if names := library_names(option):
            yield last_word(names), option.site if isinstance(option, Result) else None


def _add_stated(exchange: Exchange, name: str, site: Site) -> bool:
    """Returns whether all that the decorator reads is known."""
    given = site.argument(0)
    if name == "expect":
        # Without validation it only documents, as it always does for a parser.
        shape = model_shape(given, site.span, reading=True)
        if options_of(site).flag("validate") and not is_open(shape):
            exchange.body = shape_declaration("", shape, RESTX)
            return True
        return own_name(given) in ("RequestParser", "parser")
    schema = schema_of(given) if name in _PARSING else None
    stated = site.keyword("location")
    place = string(stated) if stated else "json"
    if schema is None or site.keyword("locations"):
        return False
    if place in ("query", "querystring"):
        exchange.query = merged(schema, exchange.query)
    elif place in ("json", "form", "files"):
        exchange.body = merged(schema, exchange.body)
        exchange.encoding = "json" if place == "json" else "form"
    return place in ("query", "querystring", "json", "form", "files", *_ELSEWHERE)


def _reply(name: str, site: Site | None) -> Reply | None:
    if site is None:
        return None
    if name in _MARSHALLING and own_name(site.callee):
        is_list = name == "marshal_list_with" or bool(options_of(site).flag("as_list"))
        return Reply(
            marshalled(site.argument(0, "fields"), site, is_list=is_list), status_of(site.keyword("code"))
        )
    if name == "response" and is_from_under(site.callee, "flask_smorest."):
        given, status = site.argument(1, "schema"), site.argument(0, "status_code")
    elif name in (*_MARSHALLING, "output"):
        given, status = site.argument(0, "schema"), site.keyword("status_code") or site.keyword("code")
    else:
        return Reply(None) if name == "responds" else None
    schema = schema_of(given)
    return Reply(schema.writes if schema else None, status_of(status))
