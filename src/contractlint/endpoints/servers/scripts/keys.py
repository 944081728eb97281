"""The keys of the query, the body and the path that a handler reads one by one."""

from collections.abc import Callable, Iterator, Sequence

from contractlint.core.source import Span
from contractlint.endpoints.clients.tolerance import has_default
from contractlint.endpoints.servers.scripts.stated import (
    Part,
)
from contractlint.endpoints.servers.scripts.visits import (
    Visit,
    is_body,
    is_own_url,
    is_query,
    is_request,
    request_names,
)
from contractlint.endpoints.usage import Usage, usage_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent, is_left_out
from contractlint.evaluate.origins.queries import closures, is_from, is_from_under, string
from contractlint.evaluate.origins.records import contents_of, key_name
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Attribute, Frame, Origin, Record, Result, Site, alternatives
from contractlint.ir import form

RECOGNISERS: dict[Part, Callable[[Origin], bool]] = {"query": is_query, "body": is_body}
FORMS = frozenset({"formData", "parseBody", "file", "files", "parts", "saveRequestFiles", "isMultipart"})
_PATH_PARAMETERS = frozenset({"%request.params", "%request.param()", "%route.params", "%event.params"})
_UNREAD: dict[Part, frozenset[str]] = {
    "query": frozenset({"originalUrl", "raw", "valid"}),
    "body": (FORMS - {"formData", "parseBody"})
    | {"raw", "rawBody", "text", "blob", "arrayBuffer", "pipe", "on", "valid"},
}
"""The members of a request through which a part is read in ways that are not followed."""


def usage_in(handler: Visit, part: Part) -> Usage:
    known: dict[Part, Usage] = handler.__dict__.setdefault("usages", {})
    if part not in known:
        usage = known[part] = usage_of(
            handler.reach, RECOGNISERS[part], is_understood=_only_looks, runs=handler.runs
        )
        usage.escapes |= handler.is_cut_short or ("[]",) in usage.keys or ("length",) in usage.keys
        for site in handler.sites if part == "query" else ():
            if key := _query_key(site):
                usage.keys.setdefault((key,), site.span)
        for site in handler.sites if part == "body" else ():
            if site.form.type_arguments and is_body(site.frame.trace(site.form)):
                usage.types += site.type_arguments[:1]
    return known[part]


def filled_in(handler: Visit, part: Part) -> set[str | None]:
    """The keys that the server puts there itself, as in `request.body.owner = user.id`."""
    return {
        key_name(frame.trace(write.target.key))
        for frame, held in handler.reach.items()
        for write in flow_of(frame.code).writes
        if isinstance(write.target, form.Member) and not held.isdisjoint(write.target.mentions)
        if RECOGNISERS[part](frame.trace(write.target.target))
        if write.target.span.text not in write.value.span.text
    }


def path_keys(handlers: Sequence[Visit], middleware: Sequence[Visit]) -> dict[str, Span]:
    """The parameters of the path that are read by name, but for those that the server puts there itself."""
    keys: dict[str | None, Span] = {}
    for handler in handlers:
        for frame, held in handler.reach.items():
            for read in flow_of(frame.code).reads:
                is_named = isinstance(read.key, form.Constant) and _is_of_path(read, frame, held)
                if is_named and not has_default(read, frame.code):
                    keys.setdefault(key_name(frame.trace(read.key)), read.span)
        for site in handler.sites:
            if callee_name(site.form) == "param" and "%request.param" in request_names(site.callee):
                keys.setdefault(string(site.argument(0)), site.span)
    written = {
        key_name(frame.trace(write.target.key))
        for handler in (middleware if keys else ())
        for frame, held in handler.reach.items()
        for write in flow_of(frame.code).writes
        if isinstance(write.target, form.Member) and _is_of_path(write.target, frame, held)
    }
    return {name: span for name, span in keys.items() if name and name not in written and not name.isdigit()}


def _is_of_path(member: form.Member, frame: Frame, held: set[str]) -> bool:
    if held.isdisjoint(member.target.mentions):
        return False
    owner = frame.trace(member.target)
    # `param()` gives them all, and `param("id")` the text of one.
    is_one = any(isinstance(made, Result) and made.site.form.arguments for made in alternatives(owner))
    return not is_one and not _PATH_PARAMETERS.isdisjoint(request_names(owner))


def has_fallback(value: Origin) -> bool:
    """As in `body.name ?? query.name`. The `undefined` that `body?.name` may give is none."""
    return sum(not is_absent(found) for found in alternatives(value) if not is_left_out(found)) > 1


def _only_looks(site: Site) -> bool:
    return is_from(
        site.callee, "Object.fromEntries", "JSON.parse", "express-validator.validationResult"
    ) or is_from_under(site.callee, "console.")


def _query_key(site: Site) -> str | None:
    """Hono reads one key by `query("page")`."""
    if callee_name(site.form) not in ("query", "queries"):
        return None
    is_getter = request_names(site.callee) & {"%request.query", "%request.queries"}
    return string(site.argument(0)) if is_getter else None


def key_of(origin: Origin, part: Part) -> str | None:
    """The key whose value this is."""
    for option in alternatives(origin):
        if isinstance(option, Attribute) and RECOGNISERS[part](option.owner):
            return option.name
        if isinstance(option, Result) and isinstance(callee := option.site.callee, Attribute):
            if callee.name == "get" and RECOGNISERS[part](callee.owner):
                return string(option.site.argument(0))
            if part == "query":
                return _query_key(option.site)
    return None


def hides(handler: Visit, part: Part) -> bool:
    """Whether the request, or a raw form of this part, goes where it is not followed."""
    if handler.names_read & _UNREAD[part]:
        return True
    if part == "query" and handler.names_read & {"url", "nextUrl"} and not usage_in(handler, part).keys:
        return True
    for site in handler.sites:
        if not closures(site.callee) and not _only_looks(site) and not is_from(site.callee, "URL", "url.URL"):
            given = [inner for argument in site.positional for inner in (argument, *_inside(argument))]
            if any(is_request(value) or (part == "query" and is_own_url(value)) for value in given):
                return True
        if part == "query" and callee_name(site.form) in ("query", "queries"):
            is_getter = request_names(site.callee) & {"%request.query", "%request.queries"}
            if is_getter and not _query_key(site) and not is_query(site.frame.trace(site.form)):
                return True
    return False


def _inside(origin: Origin) -> list[Origin]:
    if not isinstance(origin, Record):
        return []
    contents = contents_of(origin)
    return [*contents.others, *(entry.value for entry in contents.entries.values())]


def tolerated(handler: Visit, part: Part) -> set[str | None]:
    """The keys that a handler tests or gives a fallback, and so may do without."""
    found: set[str | None] = set()
    for frame, held in handler.reach.items():
        for node in _own_forms(frame.code):
            test = _condition_of(node)
            for value in _tested(test) if test and not held.isdisjoint(test.mentions) else ():
                found.add(key_of(frame.trace(value), part))
    return found


def _condition_of(node: form.Form) -> form.Form | None:
    if isinstance(node, form.If):
        return node.test
    return node.left if isinstance(node, form.Logical) else None


def _own_forms(function: form.Form) -> Iterator[form.Form]:
    """Those of its inner functions belong to other frames."""
    pending = form.children(function)
    while pending:
        yield (node := pending.pop())
        pending += () if isinstance(node, form.Function) else form.children(node)


def _tested(test: form.Form) -> Iterator[form.Form]:
    is_comparison = isinstance(test, form.Operation) and any(
        isinstance(getattr(operand, "value", None), str) for operand in test.operands
    )
    if isinstance(test, form.Logical | form.Operation | form.Assign) and not is_comparison:
        for operand in form.children(test):
            yield from _tested(operand)
    elif isinstance(test, form.Name | form.Member):
        yield test
