"""Clients that Hey API, openapi-typescript-codegen and OpenAPI Generator write.

They copy their runtime into the checkout, so it has no package to be known by. The notice at the top of each
file stands for that. Their base is set where the application starts, and so it is open.
"""

import re
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.replies import Reader
from contractlint.endpoints.clients.request import BODY, VERBS, Request, option, present
from contractlint.endpoints.payloads import inferred, informative, is_open
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import spellings, string
from contractlint.evaluate.origins.search import call_sites, callee_name
from contractlint.evaluate.origins.values import Attribute, Library, Origin, Record, Site, Type, Typed
from contractlint.ir.form import Function
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Array, Field, Object, union
from contractlint.shapes.normal import normalize

_NOTICE = re.compile(r"(?i)generated (?:by|using) (?:@hey-api/|openapi-typescript-codegen|OpenAPI Generator)")
_HEAD = 1500


def is_generated(place: Span) -> bool:
    return _NOTICE.search(place.source.text, 0, _HEAD) is not None


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    name = callee_name(site.form)
    reader = _of_sdk if name in VERBS else _READERS.get(name)
    return reader(site) if reader and is_generated(site.span) else None


def repeats_request(site: Site) -> bool:
    """typescript-axios sends here what another of its functions has put together, and was read there."""
    is_sender = callee_name(site.form) == "createRequestFunction"
    return is_sender and is_generated(site.span)


def _request(site: Site, method: str | Origin | None, url: Origin | None) -> Request | None:
    """The runtime makes such calls too, with a path that it is given."""
    if method is None or url is None or not all(way and isinstance(way[0], str) for way in spellings(url)):
        return None
    base = Library(site.span, "the generated client's base")
    return Request(site=site, library="generated", method=method, url=url, base=base)


def _of_sdk(site: Site) -> Request | None:
    """Hey API: `client.get<Responses>({url, ...options})`, where the options are `Options<Data>`."""
    settings = site.argument(0)
    url = site.frame.tracer.entry(settings, "url") if isinstance(settings, Record) else None
    request = _request(site, callee_name(site.form), url)
    if request is None:
        return None
    stated = [
        known.annotation for known in getattr(site.frame.code, "parameters", ())[:1] if known.annotation
    ]
    data = [inner for outer in stated for inner in Type(outer, site.frame).arguments[:1]]
    if data:
        given = Typed(site.span, data[0], partial(Origin, site.span))
        request.query, request.body = (
            [Attribute(site.span, given, "query")],
            Attribute(site.span, given, "body"),
        )
    else:
        request.query, request.body = [Origin(site.span)], Origin(site.span)
    request.is_form = "BodySerializer" in site.span.text
    request.read_response = partial(_of_success, next(iter(site.type_arguments), None))
    return request


def _of_success(stated: Type | None) -> Declaration | None:
    """Later versions give an object of the responses by status."""
    declared = informative(stated) if stated else None
    records = normalize(declared.reads).shapes(Object) if declared else []
    if declared is None or len(records) != 1 or not all(map(str.isdigit, records[0].fields or ["map"])):
        return declared
    shape = union(declared.span, *(field.shape for field in records[0].fields.values()))
    return None if is_open(shape) else replace(declared, name="", reads=shape, writes=shape)


def _of_service(site: Site) -> Request | None:
    """`__request(OpenAPI, {method, url, query, body})`, in a function that gives `CancelablePromise<T>`."""
    settings = site.argument(1)
    request = _request(site, option(settings, "method", site), option(settings, "url", site))
    if request:
        fields, result = option(settings, "formData", site), getattr(site.frame.code, "result", None)
        request.query = present(option(settings, "query", site))
        request.body, request.is_form = fields or option(settings, "body", site), fields is not None
        request.reply_types = (
            [(stated, BODY) for stated in Type(result, site.frame).arguments] if result else []
        )
    return request


def _of_fetch_api(site: Site) -> Request | None:
    """OpenAPI Generator's typescript-fetch: `this.request({path, method, query, body})`."""
    settings = site.argument(0)
    request = _request(site, option(settings, "method", site), option(settings, "path", site))
    if request:
        request.query = present(option(settings, "query", site))
        body = option(settings, "body", site)
        request.body = body and (encoder_result(body) or body)
        request.read_response = partial(_decoded, site)
    return request


def encoder_result(value: Origin) -> Origin | None:
    """`LoanToJSON` is declared to give a `Loan`, though what it gives has the names of the wire."""
    if not isinstance(value, Typed):
        return None
    function = value.type.frame.code
    is_encoder = isinstance(function, Function) and function.name.endswith("ToJSON")
    return value.value if is_encoder and is_generated(function.span) else None


def _decoded(site: Site) -> Declaration | None:
    """Its types have other names than the wire. The decoder copies each key, whether or not it is there."""
    for response in call_sites(site.frame, lambda call: callee_name(call) == "JSONApiResponse"):
        reader = Reader()
        reader.results(response.argument(1), BODY)
        keys = {path[0]: span for path, span in reader.notes.keys.items() if len(path) == 1}
        items = {path[1]: span for path, span in reader.notes.keys.items() if path[:-1] == ("[]",)}
        if keys or items:
            return inferred("", Array(site.span, _copied(items, site)) if items else _copied(keys, site))
    return None


def _copied(keys: dict[str, Span], site: Site) -> Object:
    return Object(site.span, {name: Field(name, span, Anything(span), True) for name, span in keys.items()})


def _of_axios_api(site: Site) -> Request | None:
    """OpenAPI Generator's typescript-axios, which puts a request together in locals of fixed names."""
    frame = site.frame
    local = {
        name.name: frame.trace(name) for name in flow_of(frame.code).names if name.name.startswith("localVar")
    }
    options = local.get("localVarRequestOptions")
    method = string(frame.tracer.entry(options, "method")) if isinstance(options, Record) else None
    request = _request(site, method, local.get("localVarPath"))
    if request:
        encoders = call_sites(frame, lambda call: callee_name(call) == "serializeDataIfNeeded")
        request.query = present(local.get("localVarQueryParameter"))
        request.body = next((encoder.argument(0) for encoder in encoders), local.get("localVarFormParams"))
    return request


_READERS = {"__request": _of_service, "request": _of_fetch_api, "toPathString": _of_axios_api}
