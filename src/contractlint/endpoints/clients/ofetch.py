"""ofetch, and Nuxt's `$fetch` and `useFetch`, which are built on it."""

import re

from contractlint.endpoints.clients.instances import base_of
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import (
    BODY,
    Position,
    Request,
    expects_json,
    first_type,
    option,
    present,
)
from contractlint.evaluate.origins.queries import match_name
from contractlint.evaluate.origins.values import Origin, Site

_CALL = re.compile(
    r"(?:(?:ofetch|#app|#imports|nuxt/app|globalThis)\.)?"
    r"(?:(?:ofetch|\$fetch|\$Fetch\(\)|useRequestFetch\(\))(?:\.create\(\))*(\.raw)?|(use(?:Lazy)?Fetch))"
)


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    found = match_name(callee, _CALL)
    url = site.argument(0) if found else None
    if found is None or url is None:
        return None
    options = site.argument(1)
    reply = Position(("data", "value")) if found[2] else Position(("_data",)) if found[1] else BODY
    is_changed = found[2] and option(options, "transform", site)
    is_json = expects_json(options, site) and not is_changed
    client = (option(options, "$fetch", site) if found[2] else None) or callee
    return Request(
        site=site,
        library="ofetch",
        method=option(options, "method", site) or "GET",
        url=url,
        base=option(options, "baseURL", site) or base_of(client, "baseURL"),
        query=present(option(options, "query", site), option(options, "params", site)),
        body=option(options, "body", site),
        reply=reply if is_json else None,
        reply_types=first_type(site) if is_json else (),
    )
