"""The success response of an operation: its model, or else what its handler returns."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.endpoints.model import Exchange
from contractlint.endpoints.payloads import is_open, shape_of
from contractlint.endpoints.python_values import dumped
from contractlint.endpoints.servers.fastapi.pages import library_page
from contractlint.endpoints.servers.python_handlers.replies import (
    NO_CONTENT,
    Reply,
    answer,
    construction,
    json_in,
    outermost,
    returned_replies,
    says_little,
    status_of,
)
from contractlint.endpoints.servers.python_handlers.requests import (
    opened,
)
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import class_of, library_names
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import Closure, Origin, Site, Type
from contractlint.notations.python.stated import as_type, read_parsed
from contractlint.shapes.model import Unknown
from contractlint.shapes.normal import normalize

_JSON_RESPONSES = ("JSONResponse", "ORJSONResponse", "UJSONResponse")


def with_response(exchange: Exchange, handler: Closure, site: Site, sites: list[Site | None]) -> Exchange:
    """`sites` are the calls that register the handler and its routers, from the inside out."""
    exchange.status = status_of(site.keyword("status_code")) or exchange.status
    if exchange.status == NO_CONTENT or any(map(_is_not_json, _response_classes(sites))):
        return exchange
    stated = _response_model(handler, site)
    model = (library_page(stated) or read_parsed(stated)) if stated else None
    is_foreign = model is not None and bool(normalize(model.writes).shapes(Unknown))
    if stated and "[" in stated.annotation.span.text and (is_foreign or library_page(stated)):
        # A library's page of results brings parameters of its own.
        exchange.query = opened(exchange.query)
    raw, is_model_used = _raw_successes(handler) if stated else ([], True)
    if not is_model_used:
        exchange.response = answer(Exchange(), raw).response
        return exchange
    if is_foreign and site.keyword("response_model"):
        return exchange
    if model and not is_open(model.writes):
        exchange.response = replace(
            model, writes=dumped(model.writes, site, by_alias=True, prefix="response_model_")
        )
        if known := [reply for reply in raw if reply.shape and not is_open(reply.shape)]:
            exchange.response = answer(Exchange(), [Reply(exchange.response.writes), *known]).response
    if exchange.response is None or says_little(exchange.response.writes):
        returned = answer(Exchange(), returned_replies(outermost(handler), unwrap)).response
        exchange.response = returned or exchange.response
    return exchange


def _raw_successes(handler: Closure) -> tuple[list[Reply], bool]:
    """FastAPI sends a `Response` as it is. Gives those, and whether any success goes through the model."""
    raw: list[Reply] = []

    def set_aside(origin: Origin) -> list[Reply]:
        replies = unwrap(origin)
        raw.extend(reply for reply in replies or () if not reply.is_error)
        return [] if replies else [Reply(None)]

    plain = list(returned_replies(outermost(handler), set_aside))
    return raw, bool(plain) or not raw


def _response_model(handler: Closure, site: Site) -> Type | None:
    entry = contents_of(site.keywords).entries.get("response_model")
    if entry:
        node, frame = entry.sources[-1]
        return None if node.span.text == "None" else as_type(node, frame)
    result = handler.form.result
    return Type(result, handler.frame) if result and result.span.text != "None" else None


def _response_classes(sites: list[Site | None]) -> Iterator[Origin]:
    """Only the nearest counts."""
    given = (
        site.keyword("response_class") or site.keyword("default_response_class") for site in sites if site
    )
    yield from [found for found in given if found and not is_absent(found)][:1]


def _is_not_json(response_class: Origin) -> bool:
    """A class of the checkout may put an envelope around the content."""
    names = library_names(response_class)
    return class_of(response_class) is not None or not any(name.endswith(_JSON_RESPONSES) for name in names)


def unwrap(origin: Origin) -> list[Reply] | None:
    name, site = construction(origin) or ("", None)
    if site is None or not name.endswith(("Response", "HTTPException")):
        return None
    if name == "RedirectResponse":
        return [Reply(None)]
    content = site.argument(0, "content")
    shape = shape_of(content) if content and name in _JSON_RESPONSES else json_in(content)
    return [Reply(shape, status_of(site.argument(1, "status_code")))]
