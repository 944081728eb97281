"""Server-sent events and beacons, which are requests whose replies are not JSON."""

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request, option
from contractlint.evaluate.origins.queries import is_from
from contractlint.evaluate.origins.values import Origin, Site, Unknown

_SOURCES = ("EventSource", "window.EventSource", "eventsource", "eventsource.EventSource")
_BEACONS = ("navigator.sendBeacon", "window.navigator.sendBeacon")


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    method: str | Origin
    body: Origin | None
    if is_from(callee, *_SOURCES):
        library, method, body = "EventSource", "GET", None
    elif is_from(callee, *_BEACONS):
        library, method = "sendBeacon", "POST"
        body = site.argument(1) and Unknown(site.span, "what a beacon holds is not read")
    elif is_from(callee, "@microsoft/fetch-event-source.fetchEventSource"):
        library, method = "fetch", option(site.argument(1), "method", site) or "GET"
        body = option(site.argument(1), "body", site)
    else:
        return None
    url = site.argument(0)
    return Request(site=site, library=library, method=method, url=url, body=body) if url else None
