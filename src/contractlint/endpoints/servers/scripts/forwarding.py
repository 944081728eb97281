"""The parts of an exchange that a handler passes on to another server unchanged."""

import re
from collections.abc import Iterator, Sequence

from contractlint.core.source import Span
from contractlint.endpoints.clients.generated import is_generated
from contractlint.endpoints.clients.request import VERBS
from contractlint.endpoints.servers.scripts.options import option
from contractlint.endpoints.servers.scripts.responses import Reply
from contractlint.endpoints.servers.scripts.stated import Part
from contractlint.endpoints.servers.scripts.visits import Visit, is_body, is_own_url, is_query, request_names
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import call_of, library_names, spellings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Attribute, Origin, Result, Site, alternatives

_FETCH = re.compile(r"(?:globalThis\.|node-|undici\.|%\.event\.)?fetch")
_AXIOS = re.compile(r"axios(?:\.create\(\))?\.(get|delete|post|put|patch)")
_RAW_BODIES = {"%request.text()", "%request.arrayBuffer()", "%request.blob()"}
_CONTENTS = frozenset({"json", "text", "arrayBuffer", "blob", "body", "data"})


def forwarded(handlers: Sequence[Visit], replies: Sequence[Reply]) -> dict[Part, tuple[Span, ...]]:
    found: dict[Part, tuple[Span, ...]] = {}
    for site in (site for handler in handlers for site in handler.sites):
        for part in _passed_on(site):
            found.setdefault(part, _spans(site))
    sources = {source for reply in replies for source in _sources_of(reply)}
    if len(sources) == 1 and (source := sources.pop()):
        found["response"] = _spans(source)
    return found


def _passed_on(site: Site) -> Iterator[Part]:
    names = library_names(site.callee)
    verb = next((found[1] for found in map(_AXIOS.fullmatch, names) if found), None)
    if verb:
        has_body = verb not in ("get", "delete")
        body, query = site.argument(1) if has_body else None, option(site.argument(1 + has_body), "params")
    elif any(map(_FETCH.fullmatch, names)):
        body, query = option(site.argument(1), "body"), None
    else:
        return
    encoded = call_of(body, "JSON.stringify")
    body = encoded.argument(0) if encoded else body
    if body and (is_body(body) or request_names(body) & _RAW_BODIES):
        yield "body"
    address = site.argument(0)
    holes = [
        part for way in (spellings(address) if address else ()) for part in way if not isinstance(part, str)
    ]
    if (query and is_query(query)) or any(map(_is_query_text, holes)):
        yield "query"


def _is_query_text(hole: Origin) -> bool:
    for found in alternatives(hole):
        if isinstance(found, Attribute) and found.name == "search":
            return is_own_url(found.owner)
        if isinstance(found, Result) and isinstance(callee := found.site.callee, Attribute):
            return callee.name == "toString" and is_query(callee.owner)
    return is_query(hole)


def _sources_of(reply: Reply) -> set[Site | None]:
    """A generated client makes its result in many ways, all of which stand for the reply to its one call."""
    options = [data for data in alternatives(reply.data) if not is_absent(data)]
    made = [data.owner if isinstance(data, Attribute) and data.name == "data" else data for data in options]
    if not all(is_generated(data.span) for data in made):
        return set(map(_answered_by, options))
    frames = (frame for data in made if isinstance(data, Result) for frame in data.site.frame.callers())
    sites = (frame.arguments for frame in frames)
    calls = {
        site
        for site in sites
        if isinstance(site, Site) and is_generated(site.span) and callee_name(site.form) in VERBS
    }
    return {*calls} or set(map(_answered_by, options))


def _answered_by(data: Origin) -> Site | None:
    """The call whose reply, or the contents of whose reply, this is."""
    for _ in range(4):
        if isinstance(data, Result):
            if any(
                _FETCH.fullmatch(name) or _AXIOS.fullmatch(name) for name in library_names(data.site.callee)
            ):
                return data.site
            data = data.site.callee
        if (
            not isinstance(data, Attribute)
            or data.name not in _CONTENTS
            or len(alternatives(data.owner)) != 1
        ):
            break
        data = alternatives(data.owner)[0]
    return None


def _spans(site: Site) -> tuple[Span, ...]:
    callers = (frame.arguments for frame in site.frame.callers())
    return (site.span, *(caller.span for caller in callers if isinstance(caller, Site)))
