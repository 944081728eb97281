"""Angular's `HttpClient`."""

import re

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import (
    BODY,
    VERBS,
    Position,
    Request,
    first_type,
    given,
    named_after,
    option,
    present,
)
from contractlint.evaluate.origins.queries import string
from contractlint.evaluate.origins.values import Origin, Site, Unknown

_REWRITE = re.compile(r"\.clone\(\s*\{[^;]*?\burl\b")


def read(site: Site, callee: Origin, libraries: Libraries) -> Request | None:
    verb = (named_after(callee, "@angular/common/http.HttpClient()") or "")[1:]
    if verb not in (*VERBS, "request"):
        return None
    is_general, has_body = verb == "request", verb in ("post", "put", "patch")
    url, options = site.argument(int(is_general)), site.argument(1 + (is_general or has_body))
    if url is None:
        return None
    observed = string(option(options, "observe", site)) or "body"
    is_json = string(option(options, "responseType", site)) in (None, "json")
    return Request(
        site=site,
        library="angular",
        method=(site.argument(0) if is_general else None) or verb,
        url=url,
        base=_base(site, libraries),
        query=present(option(options, "params", site)),
        body=given(site.argument(1)) if has_body else option(options, "body", site),
        reply=(BODY if observed == "body" else Position(("body",))) if is_json else None,
        reply_types=first_type(site) if is_json else (),
    )


def _base(site: Site, libraries: Libraries) -> Origin | None:
    """An interceptor that gives requests another URL leaves their start open."""
    if "angular" not in libraries.__dict__:
        sources = map(site.frame.tracer.project.source, libraries.files_of(__name__))
        libraries.__dict__["angular"] = any(_REWRITE.search(source.text) for source in sources)
    return Unknown(site.span, "an interceptor changes the URL") if libraries.__dict__["angular"] else None
