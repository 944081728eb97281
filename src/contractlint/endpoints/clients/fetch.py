"""The standard `fetch`, and the packages that copy it."""

from contractlint.endpoints.clients.instances import unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import JSON, Position, Request, option
from contractlint.evaluate.origins.queries import call_of, is_from, is_from_under
from contractlint.evaluate.origins.values import Argument, Attribute, Origin, Site, Unknown, alternatives
from contractlint.ir import form

_NAMES = (
    *("fetch", "window.fetch", "globalThis.fetch", "self.fetch", "global.fetch", "undici.fetch"),
    *("node-fetch", "cross-fetch", "cross-fetch.fetch", "isomorphic-fetch", "isomorphic-unfetch", "unfetch"),
    *("@tauri-apps/plugin-http.fetch", "expo/fetch.fetch"),
)
_BOUND = tuple(f"{name}.bind()" for name in _NAMES)


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    url = site.argument(0) if is_from(callee, *_NAMES, *_BOUND) or _is_handed_in(callee) else None
    if url is None:
        return None
    options = site.argument(1)
    if made := call_of(url, "Request"):
        url, options = made.argument(0) or Unknown(url.span, "it has no URL"), options or made.argument(1)
    return Request(
        site=site,
        library="fetch",
        method=option(options, "method", site) or "GET",
        url=url,
        base=unknown_base(site.span) if _may_add_base(site, callee) else None,
        body=option(options, "body", site),
        reply=Position((JSON,)),
    )


def _may_add_base(site: Site, callee: Origin) -> bool:
    """The `fetch` of an object that is passed in may be anyone's, unless that is SvelteKit's event."""
    written = site.form.callee
    is_of_other = isinstance(written, form.Member) and not written.target.span.text.lower().endswith("event")
    return is_of_other and not is_from(callee, *_NAMES, *_BOUND)


def _is_handed_in(callee: Origin) -> bool:
    """SvelteKit gives its own `fetch` to a `load` function, which often passes it on."""
    for choice in alternatives(callee):
        if isinstance(choice, Argument) and choice.parameter.name == "fetch":
            return True
        if isinstance(choice, Attribute) and choice.name == "fetch":
            return _is_passed(choice.owner)
    return False


def _is_passed(client: Origin) -> bool:
    """As an argument, in the props, or through a React context."""
    return is_from_under(client, "react.useContext()", "react.use()") or any(
        isinstance(choice, Argument) or (isinstance(choice, Attribute) and _is_passed(choice.owner))
        for choice in alternatives(client)
    )
