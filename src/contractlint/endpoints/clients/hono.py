"""Hono's client, which spells a route as members: `client.books[":id"].$get({ param: { id } })`."""

import re
from collections.abc import Iterator

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import JSON, VERBS, Position, Request, option, present
from contractlint.evaluate.origins.queries import call_of
from contractlint.evaluate.origins.values import Attribute, Literal, Origin, Site, alternatives, one_of

_MAX_SEGMENTS = 16


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    if not isinstance(callee, Attribute) or callee.name not in (f"${verb}" for verb in VERBS):
        return None
    routes = list(_routes(callee.owner, ()))
    if not routes:
        return None
    data = site.argument(0)
    fields = option(data, "form", site)
    json = option(data, "json", site)
    return Request(
        site=site,
        library="hono",
        method=callee.name.removeprefix("$"),
        url=one_of(site.span, (Literal(site.span, _path(segments)) for _, segments in routes)),
        base=routes[0][0].argument(0),
        query=present(option(data, "query", site)),
        body=json or fields,
        is_form=fields is not None and json is None,
        reply=Position((JSON,)),
    )


def _routes(owner: Origin, segments: tuple[str, ...]) -> Iterator[tuple[Site, tuple[str, ...]]]:
    """The call that made the client, and the members that lead from it."""
    if made := call_of(owner, "hono/client.hc"):
        yield made, segments
    for choice in alternatives(owner) if len(segments) < _MAX_SEGMENTS else ():
        if isinstance(choice, Attribute):
            yield from _routes(choice.owner, (choice.name, *segments))


def _path(segments: tuple[str, ...]) -> str:
    """A parameter may have a pattern after its name, and `index` stands for the route of its parent."""
    named = segments[:-1] if segments[-1:] == ("index",) else segments
    return "/" + "/".join(re.sub(r"^(:\w+).*", r"\1", segment) for segment in named)
