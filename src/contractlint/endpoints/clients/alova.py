"""alova. Its replies go through the instance's own `responded` hook and its state hooks, and are not read."""

import re

from contractlint.endpoints.clients.instances import base_of
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request, given, option, present
from contractlint.evaluate.origins.queries import match_name
from contractlint.evaluate.origins.values import Origin, Site

_CALL = re.compile(r"alova\.createAlova\(\)\.(Get|Post|Put|Patch|Delete)")


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    found = match_name(callee, _CALL)
    url = site.argument(0) if found else None
    if found is None or url is None:
        return None
    has_body = found[1] != "Get"
    return Request(
        site=site,
        library="alova",
        method=found[1],
        url=url,
        base=base_of(callee, "baseURL"),
        query=present(option(site.argument(2 if has_body else 1), "params", site)),
        body=given(site.argument(1)) if has_body else None,
    )
