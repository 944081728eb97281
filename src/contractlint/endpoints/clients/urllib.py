"""Python's urllib, where a request is a `Request`, or a URL that is given straight to `urlopen`."""

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request, given
from contractlint.evaluate.origins.queries import call_of, is_from
from contractlint.evaluate.origins.values import (
    Attribute,
    Origin,
    Result,
    Site,
    Unknown,
    alternatives,
    one_of,
)

_REQUEST = "urllib.request.Request"


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    if not is_from(callee, _REQUEST, "urllib.request.urlopen"):
        return None
    url = site.argument(0, "url")
    if url is None or is_from(url, f"{_REQUEST}()"):
        return None
    data = given(site.argument(1, "data"))
    return Request(
        site=site,
        library="urllib",
        method=given(site.keyword("method")) or ("POST" if data else "GET"),
        url=url,
        body=data and one_of(data.span, map(_as_text, alternatives(data))),
    )


def _as_text(data: Origin) -> Origin:
    """A body is sent as bytes, and only the call that wrote its text says what it holds."""
    match data:
        case Result(site=Site(callee=Attribute(name="encode", owner=text))):
            data = text
    is_known = call_of(data, "json.dumps", "orjson.dumps", "urllib.parse.urlencode") or not given(data)
    return data if is_known else Unknown(data.span, "what these bytes hold is not known")
