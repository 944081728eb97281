"""Angular's `HttpClient` and `httpResource`."""

import re

from contractlint.endpoints.clients.instances import unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import (
    BODY,
    VERBS,
    Position,
    Request,
    described,
    expects_json,
    first_type,
    given,
    named_after,
    option,
    present,
)
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.queries import closures, is_from, string
from contractlint.evaluate.origins.values import Origin, Site

_REWRITE = re.compile(r"\.clone\(\s*\{[^;]*?\burl\b")


def read(site: Site, callee: Origin, libraries: Libraries) -> Request | None:
    if is_from(callee, "@angular/common/http.httpResource") and (functions := closures(site.argument(0))):
        base = unknown_base(site.span) if libraries.once(_rewrites_urls) else None
        types = () if option(site.argument(1), "parse", site) else first_type(site)
        description = result_of(functions[0], None, site.frame)
        return described(site, "angular", description, base=base, reply_types=types)
    verb = (named_after(callee, "@angular/common/http.HttpClient()") or "")[1:]
    if verb not in (*VERBS, "request"):
        return None
    is_general, has_body = verb == "request", verb in ("post", "put", "patch")
    url, options = site.argument(int(is_general)), site.argument(1 + (is_general or has_body))
    if url is None:
        return None
    observed = string(option(options, "observe", site)) or "body"
    is_json = expects_json(options, site)
    return Request(
        site=site,
        library="angular",
        method=(site.argument(0) if is_general else None) or verb,
        url=url,
        base=unknown_base(site.span) if libraries.once(_rewrites_urls) else None,
        query=present(option(options, "params", site)),
        body=given(site.argument(1)) if has_body else option(options, "body", site),
        reply=(BODY if observed == "body" else Position(("body",))) if is_json else None,
        reply_types=first_type(site) if is_json else (),
    )


def _rewrites_urls(libraries: Libraries) -> bool:
    """An interceptor that gives requests another URL leaves their start open."""
    texts = libraries.texts
    return any(texts.matching(_REWRITE, texts.holding("HttpRequest", "HttpInterceptorFn")))
