"""`XMLHttpRequest` and Node's `http`, where one call opens a request and a later one gives it a body."""

from functools import partial

from contractlint.endpoints.clients.instances import unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request, option
from contractlint.endpoints.clients.xhr_replies import deliveries_of, frames_beside
from contractlint.endpoints.model import NODE_HTTP
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import is_from, records, string
from contractlint.evaluate.origins.values import Attribute, Literal, Origin, Site, Unknown, alternatives

_OPEN = ("XMLHttpRequest().open", "window.XMLHttpRequest().open")
_NODE = tuple(
    f"{scheme}{module}.{name}"
    for scheme in ("", "node:")
    for module in ("http", "https")
    for name in ("request", "get")
)


def read_xhr(site: Site, callee: Origin, _: Libraries) -> Request | None:
    if not isinstance(callee, Attribute) or not is_from(callee, *_OPEN):
        return None
    method, url = site.argument(0), site.argument(1)
    if method is None or url is None:
        return None
    return Request(
        site=site,
        library="XMLHttpRequest",
        method=method,
        url=url,
        body=_body(site, callee.owner, "send"),
        deliveries=partial(deliveries_of, site, callee.owner),
    )


def read_node(site: Site, callee: Origin, _: Libraries) -> Request | None:
    first = site.argument(0) if is_from(callee, *_NODE) else None
    if first is None:
        return None
    options = first if records(first) else site.argument(1) if len(site.form.arguments) > 2 else None
    options = options or next(iter(records(site.argument(1))), None)
    url = option(first, "path", site) if options is first else first
    if url is None:
        return None
    return Request(
        site=site,
        library=NODE_HTTP,
        method=option(options, "method", site) or "GET",
        url=url,
        base=_host(first, site) if options is first else None,
        body=_body(site, site.frame.trace(site.form), "write", "end"),
    )


def _host(options: Origin, site: Site) -> Origin:
    host = string(option(options, "hostname", site) or option(options, "host", site))
    return Literal(site.span, f"http://{host}") if host else unknown_base(site.span)


def _body(opening: Site, request: Origin, *senders: str) -> Origin | None:
    """It is known only if the function that opens the request sends it too, and in one piece."""
    sites = [
        frame.site(call)
        for frame in frames_beside(opening, request)
        for method, owner, call in flow_of(frame.code).method_calls
        if method in senders and not set(alternatives(frame.trace(owner))).isdisjoint(alternatives(request))
    ]
    pieces = [piece for site in sites if (piece := site.argument(0))]
    if not sites or len(pieces) > 1:
        return Unknown(opening.span, "what this request is given to send was not found")
    return next(iter(pieces), None)
