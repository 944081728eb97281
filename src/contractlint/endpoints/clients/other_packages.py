"""superagent, and packages such as a company's own `@company/request`, which have a method for each verb.

Their options and replies are not known. The method, the path and what is plainly a body are checked.
"""

import re

from contractlint.endpoints.clients.instances import unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.payloads import shape_of
from contractlint.evaluate.origins.queries import match_name
from contractlint.evaluate.origins.values import Origin, Site, Unknown
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize

_CALL = re.compile(
    r"(?:superagent|(?:@[\w.-]+/|[\w-]+-)request)(?:\.\w+)?(?:\(\))?\.(get|post|put|patch|delete)"
)
_WITH_BODY = ("post", "put", "patch")
_OPTIONS = frozenset(
    {"data", "body", "json", "form", "params", "query", "qs", "headers", "header", "timeout", "signal"}
)


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    found = match_name(callee, _CALL)
    url = site.argument(0) if found else None
    if found is None or url is None:
        return None
    unknown = Unknown(site.span, "the options of this library are not known")
    return Request(
        site=site,
        library="request",
        method=found[1],
        url=url,
        base=unknown_base(callee.span),
        query=[unknown],
        body=given if found[1] in _WITH_BODY and (given := site.argument(1)) and _is_data(given) else unknown,
    )


def _is_data(given: Origin) -> bool:
    """Some packages take the body second, and others an object of options."""
    records = normalize(shape_of(given)).shapes(Object)
    return bool(records) and all(record.fields and _OPTIONS.isdisjoint(record.fields) for record in records)
