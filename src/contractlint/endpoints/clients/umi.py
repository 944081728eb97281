"""The `request` of Umi and Ant Design Pro, and `umi-request`, whose options it shares."""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.endpoints.clients.instances import unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import BODY, Request, expects_json, first_type, option, present
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, match_name, string
from contractlint.evaluate.origins.search import call_sites, callee_name
from contractlint.evaluate.origins.values import Closure, Frame, Origin, Site, Unknown, items_of
from contractlint.ir import form

_CALL = re.compile(
    r"(?:(?:umi|@umijs/max)\.request|umi-request(?:\.default)?(?:\.extend\(\))?)(?:\.(get|post|put|patch|delete))?"
)
_LISTS = {"requestInterceptors": "request", "responseInterceptors": "response", "middlewares": "both"}
_SETS_UP = re.compile(rf"\b(?:{'|'.join(_LISTS)})\b|\.interceptors\b|\brequest\.use\(|\bgetResponse\b")
_NAMES_DATA = re.compile(r"\b(?:data|params|body)\b")
_ASSIGNS_DATA = re.compile(r"\.data\b[\w.]* *=[^=]")


class _Setup(Struct):
    """What the interceptors of the checkout do to every call."""

    changes_request: bool = False
    changes_reply: bool = False


def read(site: Site, callee: Origin, libraries: Libraries) -> Request | None:
    found = match_name(callee, _CALL)
    url = site.argument(0) if found else None
    if found is None or url is None:
        return None
    options, setup = site.argument(1), libraries.once(_find_setup)
    unknown = Unknown(site.span, "this is changed on its way")
    is_plain = expects_json(options, site) or not _states(options, "responseType")
    is_plain &= not setup.changes_reply and not _states(options, "getResponse")
    body = option(options, "data", site) or option(options, "body", site)
    return Request(
        site=site,
        library="umi",
        method=found[1] or option(options, "method", site) or "GET",
        url=url,
        base=unknown_base(callee.span),  # The application's settings may give it a prefix.
        query=[unknown] if setup.changes_request else present(option(options, "params", site)),
        body=unknown if setup.changes_request else body,
        is_form=string(option(options, "requestType", site)) == "form",
        reply=BODY if is_plain else None,
        reply_types=first_type(site) if is_plain else (),
    )


def _states(options: Origin | None, name: str) -> bool:
    return options is not None and name in options.span.text


def _find_setup(libraries: Libraries) -> _Setup:
    setup = _Setup()
    words = ("'umi", '"umi', "@umijs/", "requestInterceptors", "responseInterceptors")
    for frame in libraries.frames_matching(_SETS_UP, *words):
        setup.changes_reply |= "getResponse" in frame.code.span.text
        for kind, interceptor in _interceptors(frame):
            # A list gives the handler of a success and that of a failure.
            handlers = closures(interceptor) or closures(next(iter(items_of(interceptor)), None))
            if kind != "response":
                setup.changes_request |= not handlers or any(
                    _NAMES_DATA.search(handler.span.text) for handler in handlers
                )
            if kind != "request":
                setup.changes_reply |= kind == "both" or not handlers or not all(map(_hands_back, handlers))
    return setup


def _interceptors(frame: Frame) -> Iterator[tuple[str, Origin]]:
    for node in form.walk(frame.code):
        if isinstance(node, form.Property) and (kind := _LISTS.get(getattr(node.key, "value", ""))):
            yield from ((kind, item) for item in items_of(frame.trace(node.value)))
    for site in call_sites(frame, lambda call: callee_name(call) == "use"):
        stated = re.search(r"interceptors\.(request|response)", site.form.callee.span.text)
        if handler := site.argument(0):
            yield stated[1] if stated else "both", handler


def _hands_back(handler: Closure) -> bool:
    """It returns the response as it came, or rejects."""
    own = [parameter.name for parameter in handler.form.parameters[:1]]
    results = (leave.value.span.text for leave in flow_of(handler.form).returns if leave.value)
    is_same = all(text in own or text.startswith("Promise.reject(") for text in results)
    return is_same and not _ASSIGNS_DATA.search(handler.span.text)
