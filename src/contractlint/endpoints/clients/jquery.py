"""jQuery's `ajax` and its shorthands."""

import re
from collections.abc import Iterator
from functools import partial

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import BODY, TEXT, Delivery, Position, Request, option, present
from contractlint.endpoints.clients.sent import ENCODERS
from contractlint.evaluate.origins.members import entry
from contractlint.evaluate.origins.queries import call_of, closures, match_name, records, string
from contractlint.evaluate.origins.values import Origin, Site, Unknown

_CALL = re.compile(r"(?:window\.)?(?:\$|jQuery|jquery)\.(ajax|getJSON|get|post)")


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    found = match_name(callee, _CALL)
    first = site.argument(0) if found else None
    if found is None or first is None:
        return None
    second = site.argument(1)
    settings = first if records(first) else second if found[1] == "ajax" else None
    data = option(settings, "data", site) if settings else None if closures(second) else second
    stated = option(settings, "method", site) or option(settings, "type", site)
    method = stated or ("POST" if found[1] == "post" else "GET")
    name = method if isinstance(method, str) else string(method)
    if data and name is None:
        data = Unknown(data.span, "the method decides where this goes")
    is_query = name is None or name.upper() in ("GET", "HEAD")
    rest = [] if settings or found[1] == "ajax" else site.positional[1 if closures(second) else 2 :]
    kind = option(settings, "dataType", site) if settings else next(filter(string, rest), None)
    reply = Position((TEXT,)) if string(kind) in ("text", "html", "xml", "script") else BODY
    callbacks = present(option(settings, "success", site), *(one for one in rest[:1] if one is not kind))
    is_filtered = any(entry(record, "dataFilter") for record in records(settings))
    return Request(
        site=site,
        library="jQuery",
        method=method,
        url=(option(first, "url", site) if settings is first else None) or first,
        query=present(data) if is_query else (),
        body=None if is_query and name else data,
        is_form=not call_of(data, *ENCODERS),
        reply=None if is_filtered else reply,
        deliveries=partial(_deliveries, site, settings, callbacks, None if is_filtered else reply),
    )


def _deliveries(
    site: Site, settings: Origin | None, callbacks: list[Origin], reply: Position | None
) -> Iterator[Delivery]:
    if reply is None:
        yield Unknown(site.span, "a filter changes this reply"), BODY
        return
    yield from ((callback, reply) for callback in callbacks)
    for callback in closures(option(settings, "complete", site)):
        yield callback, Position(("responseJSON",))
        yield callback, Position(("responseText", TEXT))
