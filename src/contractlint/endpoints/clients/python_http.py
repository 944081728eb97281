"""Python's requests, httpx and aiohttp, which are called alike."""

import re

from contractlint.endpoints.clients.instances import base_of, makers, with_maker
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import JSON, Position, Request, option, present
from contractlint.endpoints.clients.spelling import is_blank
from contractlint.evaluate.origins.queries import is_from, match_name, spellings
from contractlint.evaluate.origins.values import Origin, Site, Unknown

_CALL = re.compile(
    r"(requests|httpx|aiohttp)(?:(?:\.sessions)?\.(?:[Ss]ession|Client|AsyncClient|ClientSession)\(\))?"
    r"\.(get|post|put|patch|delete|head|options|request|stream)"
)


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    found = match_name(callee, _CALL)
    if found is None:
        return None
    library, verb = found.groups()
    is_general = verb in ("request", "stream")
    url = site.argument(int(is_general), "url")
    if url is None:
        return None
    query, json, data, files, content = (
        _keyword(site, name) for name in ("params", "json", "data", "files", "content")
    )
    if not is_general and (second := site.argument(1)):
        query, data = (second, data) if verb == "get" else (query, second)
    # Looking for where a client is made is slow, and of no use if nothing is known of the URL.
    has_path = any(isinstance(part, str) for way in spellings(url) for part in way)
    base = None
    if library != "requests":
        base = _base_of(with_maker(callee, site) if has_path else callee)
    bodies = present(json, data, files, content)
    return Request(
        site=site,
        library=library,
        method=(site.argument(0, "method") if is_general else None) or verb,
        url=url,
        base=base,
        query=present(query, *(made.keyword("params") for made in makers(callee))),
        body=Unknown(site.span, "it has several bodies") if len(bodies) > 1 else next(iter(bodies), None),
        is_form=not json and bool(data or files),
        reply=Position((JSON,)),
    )


def _keyword(site: Site, name: str) -> Origin | None:
    """A wrapper hands on each of its own keywords, also those that its caller left as None."""
    value = option(site.keywords, name, site)
    return None if value is None or is_blank(value) else value


def _base_of(client: Origin) -> Origin | None:
    """aiohttp also takes it as the first argument."""
    given = (site.argument(0) for site in makers(client) if is_from(site.callee, "aiohttp.ClientSession"))
    return next(filter(None, given), None) or base_of(client, "base_url")
