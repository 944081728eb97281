"""The standard `fetch`, and the packages that copy it."""

import re

from contractlint.endpoints.clients.instances import unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import JSON, Position, Request, option
from contractlint.endpoints.clients.scans import scan
from contractlint.endpoints.clients.spelling import written
from contractlint.evaluate.origins.queries import call_of, is_from, is_from_under, spellings
from contractlint.evaluate.origins.types import unaliased
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Origin,
    Site,
    Typed,
    Unknown,
    alternatives,
)
from contractlint.ir import form

_NAMES = (
    *("fetch", "window.fetch", "globalThis.fetch", "self.fetch", "global.fetch", "undici.fetch"),
    *("node-fetch", "cross-fetch", "cross-fetch.fetch", "isomorphic-fetch", "isomorphic-unfetch", "unfetch"),
    *("@tauri-apps/plugin-http.fetch", "expo/fetch.fetch"),
)
_BOUND = tuple(f"{name}.bind()" for name in _NAMES)
_FETCH_TYPE = re.compile(
    r"typeof (?:\w+\.)?fetch\b|\([^()]*, *\s*\w+\??: RequestInit,?\s*\) => Promise<Response>"
)
_TYPED_AS_FETCH = re.compile(
    rf"\??: (?:{_FETCH_TYPE.pattern}|(?:Fetch(?:Like|Fn|Func\w*|Impl\w*|er|Type)?|Transport)\b)| = fetch\)"
)
_LAST_WORD = re.compile(r"[\w$]+$")


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    is_known = is_from(callee, *_NAMES, *_BOUND) or _is_handed_in(callee)
    url = site.argument(0) if is_known or _is_transport(callee) else None
    if url is None:
        return None
    options, earlier = site.argument(1), None
    if made := call_of(url, "Request"):
        url, earlier = made.argument(0) or Unknown(url.span, "it has no URL"), made.argument(1)
    is_open = _may_add_base(site, callee) if is_known else _starts_with_path(url)
    return Request(
        site=site,
        library="fetch",
        method=option(options, "method", site) or option(earlier, "method", site) or "GET",
        url=url,
        base=unknown_base(site.span) if is_open else None,
        body=option(options, "body", site) or option(earlier, "body", site),
        reply=Position((JSON,)),
    )


def transport_names(libraries: Libraries) -> set[str]:
    """Of the parameters that may take a `fetch`."""
    texts = libraries.texts
    paths = texts.holding(
        "typeof fetch", "typeof globalThis.fetch", "= fetch)", ": Fetch", "Promise<Response>"
    )
    return {name for path in paths for name in _transports(texts.project, path)}


@scan
def _transports(text: str) -> list[str]:
    ends = (found.start() for found in _TYPED_AS_FETCH.finditer(text))
    return [name[0] for end in ends if (name := _LAST_WORD.search(text, max(0, end - 40), end))]


def _is_transport(callee: Origin) -> bool:
    """A parameter that has the type of `fetch`, or has it as its default."""
    if isinstance(callee, Typed):
        parameters = getattr(callee.type.frame.code, "parameters", ())
        is_parameter = any(parameter.annotation is callee.type.annotation for parameter in parameters)
        return is_parameter and bool(_FETCH_TYPE.fullmatch(unaliased(callee.type).annotation.span.text))
    if isinstance(callee, Argument) and callee.parameter.default and callee.frame.parent:
        return is_from(callee.frame.parent.trace(callee.parameter.default), *_NAMES)
    return False


def _starts_with_path(url: Origin) -> bool:
    """A transport may put a base before it."""
    return all(written(way).startswith("/") for way in spellings(url))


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
