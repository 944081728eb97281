"""From a request whose wrappers have been followed to the calls that it makes."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import product

from msgspec.structs import replace

from contractlint.core.source import excerpt
from contractlint.endpoints.clients.callers import Callers
from contractlint.endpoints.clients.expected import expected
from contractlint.endpoints.clients.parameters import query_of
from contractlint.endpoints.clients.parents import parent_of
from contractlint.endpoints.clients.passed import Passing, compared_in, values_leading_to
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.clients.sent import as_sent, body_of, encoded_value, with_one_encoding
from contractlint.endpoints.clients.spelling import is_blank
from contractlint.endpoints.clients.urls import Target, methods_of, targets_of
from contractlint.endpoints.model import INVOKE, METHODS, Call, Exchange, Passed
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import Spelling
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Instance, Origin, Site, alternatives
from contractlint.ir import form
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES, PAGE_SUFFIXES

_KEY = re.compile(r"(?:^|&)([\w-]+)=$")
_NOT_FOUND = re.compile(r"===?\s*40[45]\b")


def calls_of(request: Request, head: Site, receiver: Instance | None, callers: Callers) -> Iterator[Call]:
    """`head` is the outermost call on the way. `receiver` gives the path to a method that others share."""
    methods, unknown = methods_of(request)
    rare = [method for method in methods if method.isalpha() and method not in (*METHODS, INVOKE)]
    methods = [method for method in methods if method in (*METHODS, INVOKE)]
    if rare and not methods:
        yield Call(None, None, head.span, request.library, why_unknown=f"its method, {rare[0]}, is not read")
        return
    targets = targets_of(request)
    # One condition may choose both the target and what is sent to it.
    is_wrapped = _is_method_chosen_by_wrapper(request, head)
    is_one = len(methods) == len(targets) == 1 or not _has_several_bodies(request)
    is_one &= len(methods) == 1 or not (is_wrapped or "GET" in methods)
    is_guessed = len(targets) > 1 or is_wrapped
    for method, target in _pairs([] if unknown else methods, targets):
        if method == INVOKE and (target.path or "").startswith("plugin:"):
            continue
        if (target.path or "").startswith(("/data:", "/blob:")):
            continue  # Such a URL holds its own contents.
        cause = ""
        if "/../" in (target.path or ""):
            target, cause = replace(target, path=None), "its path is relative to the page"
        elif target.path is None:
            what = "command" if method == INVOKE else "path"
            source = f", from {excerpt(target.wanted[-1].span)}" if target.wanted else ""
            cause = f"its {what} is known only at run time{source}"
        elif method is None:
            cause = "its method is known only at run time"
        yield Call(
            method=method,
            path=target.path,
            span=receiver.span if receiver else head.span,
            library=request.library,
            host=target.host,
            has_open_base=target.has_open_base,
            base_name=target.base_name,
            why_unknown=cause,
            is_only_inherited=receiver is not None and not callers.is_called_on(head.frame, receiver),
            longer_paths=_longer_paths(target, targets) if len(alternatives(request.url)) == 1 else (),
            other_methods=tuple(other for other in methods if other != method) if is_guessed else (),
            is_fallback=request.may_be_rewritten or _is_fallback(head),
            read_exchange=partial(_exchange, request, target, callers, is_one=is_one),
        )


def _longer_paths(target: Target, targets: list[Target]) -> tuple[str, ...]:
    """Those with more segments after its first, as `/api/users/me` has beside `/api/me`."""
    first, _, rest = (target.path or "").removeprefix("/").partition("/")
    others = (other.path for other in targets if other.path and other.path != target.path)
    return tuple(path for path in others if path.startswith(f"/{first}/") and path.endswith(f"/{rest}"))


def _is_method_chosen_by_wrapper(request: Request, head: Site) -> bool:
    """A wrapper picks among its methods by what it is given, so one call may always get the same."""
    choices = () if isinstance(request.method, str) else alternatives(request.method)
    own = head.frame.code.span
    return request.site is not head and not any(own.holds(choice.span) for choice in choices)


def _has_several_bodies(request: Request) -> bool:
    """The choice may be made before the body is encoded, or after."""
    bodies = [body for body in alternatives(request.body) if not is_blank(body)]
    return len(bodies) > 1 or len(alternatives(encoded_value(request))) > 1


def _pairs(methods: list[str], targets: list[Target]) -> Iterator[tuple[str | None, Target]]:
    """If a condition chooses both it is the same one, as in "update if there is an id, else create"."""
    if len(methods) == 1 or (methods and len(targets) == 1):
        yield from product(methods, targets)
    elif len(methods) == len(targets):
        if "POST" in methods and len({(target.path or "").count("{}") for target in targets}) > 1:
            methods = sorted(methods, key=lambda method: method != "POST")
            targets = sorted(targets, key=lambda target: (target.path or "").count("{}"))
        yield from zip(methods, targets, strict=True)
    else:
        yield from ((None, target) for target in targets)


def _exchange(request: Request, target: Target, callers: Callers, *, is_one: bool) -> Exchange:
    request = with_one_encoding(request)
    body, is_form = body_of(request)
    return replace(
        expected(request, callers.by_name),
        query=None if request.method == INVOKE else query_of(request, target.queries),
        body=body if is_one or (body and body.name) else None,
        encoding="form" if is_form else "json",
        read_passed=cache(partial(_passed, request, target, callers)) if is_one else Passed,
    )


def _passed(request: Request, target: Target, callers: Callers) -> Passed:
    if not request.site.span.source.path.endswith((*JAVASCRIPT_SUFFIXES, *PAGE_SUFFIXES)):
        tested = compared_in(request.site.frame.callers())
        return Passed(tested=tested - set(values_leading_to(request.site)))
    passing = Passing(callers, request.site)
    body, query = encoded_value(request), request.query[0] if len(request.query) == 1 else None
    return Passed(
        as_sent(passing.whole(query), request) if query else None,
        as_sent(passing.whole(body), request) if body else None,
        passing.tested_values(),
        {key for part in (query, body) if part for key in passing.keys_left_out(part)},
        {key: passing.of_part(value) for way in target.queries for key, value in _filled_keys(way)},
    )


def _filled_keys(query: Spelling) -> Iterator[tuple[str, Origin]]:
    """The keys whose whole value is one that is not known."""
    for before, value, after in zip(query, query[1:], (*query[2:], "&"), strict=False):
        key = _KEY.search(before) if isinstance(before, str) else None
        if key and isinstance(value, Origin) and isinstance(after, str) and after.startswith("&"):
            yield key[1], value


def _is_fallback(head: Site) -> bool:
    node: form.Form = head.form
    for frame in head.frame.outward():
        if frame.owner:
            break
        for guard in flow_of(frame.code).guards.get(node, ()):
            if isinstance(guard, form.Handler) or (
                isinstance(guard, form.If) and _NOT_FOUND.search(guard.test.span.text)
            ):
                return True
        holder = parent_of(node, frame.code) if isinstance(node, form.Function) else None
        if isinstance(holder, form.Call) and callee_name(holder) in ("catch", "catchError"):
            return True
        node = frame.code
    return False
