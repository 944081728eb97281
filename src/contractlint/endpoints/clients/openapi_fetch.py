"""openapi-fetch, and the query hooks that are made from one of its clients."""

import re

from contractlint.endpoints.clients.instances import base_of, unknown_base, with_maker
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.mutations import triggers_in
from contractlint.endpoints.clients.request import Position, Request, named_after, option, present
from contractlint.evaluate.origins.values import Origin, Site, one_of

_CALL = re.compile(r"(?:\.Client)?\(\)\.(GET|POST|PUT|PATCH|DELETE|HEAD)")
_HOOK = re.compile(r"\(\)\.(?:use(?:Suspense)?Query|queryOptions|(useMutation))")


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    method: str | Origin | None
    if found := _CALL.fullmatch(named_after(callee, "openapi-fetch") or ""):
        method, url, options = found[1], site.argument(0), site.argument(1)
        base = base_of(with_maker(callee, site), "baseUrl")
    elif found := _HOOK.fullmatch(named_after(callee, "openapi-react-query") or ""):
        method, url, base = site.argument(0), site.argument(1), unknown_base(callee.span)
        options = _given_to_mutate(site) if found[1] else site.argument(2)
    else:
        return None
    if method is None or url is None:
        return None
    return Request(
        site=site,
        library="openapi-fetch",
        method=method,
        url=url,
        base=base,
        query=present(option(option(options, "params", site), "query", site)),
        body=option(options, "body", site),
        reply=Position(("data",)),
    )


def _given_to_mutate(hook: Site) -> Origin:
    """The options are not known where `mutate` is called only outside the function that has the hook."""
    given = present(*(site.argument(0) for site in triggers_in(hook.frame, hook)))
    return one_of(hook.span, given) if given else Origin(hook.span)
