"""Tells a request on a client that was not found from other calls of `get` and `post`."""

import re

from contractlint.endpoints.clients.naming import names_a_client
from contractlint.endpoints.clients.request import VERBS
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Site
from contractlint.ir import form

_WRITTEN_PATH = re.compile(r"""f?["'`](?:\$?\{[^}]*\})?/[\w-]""")


def apparent_method(site: Site) -> str | None:
    """Of a call such as `api.post("/orders", order)`. One that registers a route gives nothing back."""
    call, verb = site.form, callee_name(site.form)
    if verb not in VERBS or not call.arguments or not _WRITTEN_PATH.match(call.arguments[0].span.text):
        return None
    if not isinstance(call.callee, form.Member) or not names_a_client(call.callee.target.span.text):
        return None
    is_awaited = call.span.source.text.endswith("await ", 0, call.span.start)
    if (call.discarded and not is_awaited) or any(map(closures, site.positional[1:])):
        return None
    return verb.upper()
