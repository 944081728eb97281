"""ky and its instances."""

import re

from contractlint.endpoints.clients.instances import base_of, with_maker
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import (
    JSON,
    Position,
    Request,
    first_type,
    named_after,
    option,
    present,
)
from contractlint.evaluate.origins.values import Origin, Site

_CALL = re.compile(r"(?:\.(?:create|extend|KyInstance)\(\))*(?:\.(get|post|put|patch|delete|head))?")


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    rest = named_after(callee, "ky", "ky-universal")
    found = None if rest is None else _CALL.fullmatch(rest)
    url = site.argument(0) if found else None
    if found is None or url is None:
        return None
    options = site.argument(1)
    return Request(
        site=site,
        library="ky",
        method=found[1] or option(options, "method", site) or "GET",
        url=url,
        base=base_of(with_maker(callee, site), "prefixUrl", "prefix", "baseUrl"),
        query=present(option(options, "searchParams", site)),
        body=option(options, "json", site) or option(options, "body", site),
        reply=Position((JSON,)),
        reply_types=first_type(site),
    )
