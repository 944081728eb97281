"""superagent, and packages such as a company's own `@company/request`, which have a method for each verb.

Where each takes its data is not known, so only the method and the path are checked.
"""

import re

from contractlint.endpoints.clients.instances import unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request
from contractlint.evaluate.origins.queries import match_name
from contractlint.evaluate.origins.values import Origin, Site, Unknown

_CALL = re.compile(
    r"(?:superagent|(?:@[\w.-]+/|[\w-]+-)request)(?:\.\w+)?(?:\(\))?\.(get|post|put|patch|delete)"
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
        body=unknown,
    )
