"""What the calls of Hono, Express, FastAPI and Flask do to a router."""

import re

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.ir.form import Call, ClassOf, Constant, Member
from contractlint.notations.routes.graph import Graph, Mount, joined
from contractlint.notations.routes.model import ANY_METHOD, METHODS, Route, hidden_routes
from contractlint.notations.routes.things import (
    UNKNOWN_KEYS,
    Foreign,
    Handle,
    Item,
    Later,
    Routine,
    Thing,
    forced,
)
from contractlint.shapes.model import Unknown

CONSTRUCTORS = ("Hono", "OpenAPIHono", "express", "Router", "FastAPI", "APIRouter", "Flask", "Blueprint")
_RARE_VERBS = (
    "search",
    "purge",
    "copy",
    "move",
    "lock",
    "unlock",
    "propfind",
    "proppatch",
    "mkcol",
    "report",
)
"""Express has these too. Many other things have such methods, so they count only on a known router."""
_EVERY_PATH = re.compile(r"/?(?:\*\w*|\{\*\w+\}|\(\.\*\))")
_VERBS = {method.lower(): method for method in (*METHODS, ANY_METHOD)}
_DECORATORS = (*_VERBS, "route", "api_route")
_MOUNTS = ("use", "route", "mount", "openapi", "include_router", "register_blueprint")
ROUTER_METHODS = frozenset(
    (*_DECORATORS, *_MOUNTS, "on", "basePath", "add_api_route", "add_route", "add_url_rule", "websocket")
)
MAY_HAVE_ROUTES = re.compile(
    rf"\.\s*(?:{'|'.join(sorted(ROUTER_METHODS))})\s*[(<]|\]\(|\b(?:{'|'.join(CONSTRUCTORS)}|createRoute)\b"
)
NAMES_A_ROUTER = re.compile(
    r"(?:app|application|router?s?|server|hono|express|fastapi|flask|bp|blueprint)\d*\W*$", re.I
)
_SERVES_FILES = re.compile(r"static", re.I)


class Invocation(Struct):
    span: Span
    name: str
    arguments: list[Item]
    keywords: dict[str, Item]
    is_decorator: bool = False
    """What it returns is called in turn."""
    is_followed: bool = False
    """More calls are chained to it."""

    def argument(self, index: int | None, *keywords: str) -> Item | None:
        given = self.arguments[index : index + 1] if index is not None else []
        return next(iter([*given, *filter(None, map(self.keywords.get, keywords))]), None)

    def option(self, *keywords: str) -> Item | None:
        """One that may be left out, and so may hide in `**options`."""
        return self.argument(None, *keywords, UNKNOWN_KEYS)

    @property
    def is_python(self) -> bool:
        return self.span.source.path.endswith((".py", ".pyi"))


def construct(graph: Graph, call: Invocation) -> Handle | None:
    if call.name == "createRoute" and call.arguments:
        return _described_route(graph, call.arguments[0])
    if call.name not in CONSTRUCTORS:
        return None
    options = forced(call.arguments[0].thing) if call.arguments and not call.is_python else None
    stated = options.get("prefix") if isinstance(options, dict) else call.option("prefix", "url_prefix")
    return Handle(graph.router(_prefix(stated)))


def initialise(instance: Thing, call: Invocation) -> Thing:
    """A subclass of a router may give its base a prefix of its own."""
    if isinstance(instance, Handle) and (stated := call.argument(None, "prefix", "url_prefix")):
        instance.router.prefix = _prefix(stated)
    return None


def looks_like_registration(receiver: str, call: Invocation) -> bool:
    """For a receiver of unknown origin, such as a parameter. HTTP clients and maps have a `get` too."""
    first = call.argument(0, "path", "rule")

    def has_path() -> bool:
        return bool(first and any(str(text).startswith("/") for text in first.texts("path")))

    is_named = bool(NAMES_A_ROUTER.search(receiver))
    if call.is_python:
        is_known = "_" in call.name and call.name != "api_route"
        return is_known or (call.is_decorator and call.name in _DECORATORS and (is_named or has_path()))
    if call.name in ("use", "route", "openapi", "basePath"):
        return is_named or (call.name == "route" and has_path())
    if call.name not in _VERBS or len(call.arguments) < 2:
        return False
    return is_named or (isinstance(forced(call.arguments[-1].thing), Routine) and has_path())


def apply(graph: Graph, handle: Handle, call: Invocation) -> Thing:
    """Gives what the call returns."""
    handle.router.is_used = True
    return (_apply_python if call.is_python else _apply_javascript)(graph, handle, call)


def _apply_javascript(graph: Graph, handle: Handle, call: Invocation) -> Thing:
    name, arguments = call.name, call.arguments
    # In a chain after `route(path)`, `all` adds middleware to the methods that follow.
    if not arguments or (name == "all" and not handle.takes_paths and call.is_followed):
        return handle
    first = arguments[0]
    if name in _VERBS or name in _RARE_VERBS:
        method = name.upper()
        is_handler = len(arguments) == 1 or isinstance(first.thing, Routine) or isinstance(first.form, Call)
        if handle.last_path is not None and (not handle.takes_paths or (is_handler and not _is_text(first))):
            _add(graph, handle, [method], [handle.last_path], first.form.span)
        elif len(arguments) > 1:
            paths = first.texts("path")
            _add(graph, handle, [method], paths, first.form.span)
            return replace(handle, last_path=next(iter(paths), None))
        elif is_handler and not _is_text(first) and isinstance(forced(first.thing), Routine):
            _add(graph, handle, [method], [""], first.form.span)
        else:
            return None
    elif name == "on" and len(arguments) > 2:
        _add(graph, handle, first.texts("method"), arguments[1].texts("path"), arguments[1].form.span)
        return replace(handle, last_path=next(reversed(arguments[1].texts("path")), None))
    elif name == "basePath":
        return Handle(handle.router, joined(handle.base, _prefix(first)))
    elif name == "route" and len(arguments) == 1:
        return replace(handle, last_path=_prefix(first), takes_paths=False)
    elif name == "route":
        _mount(graph, handle, arguments[1], first.texts("path"), is_needed=True, copies=True)
    elif name == "mount" and len(arguments) > 1:
        _mount(graph, handle, arguments[1], first.texts("path"), is_needed=True)
    elif name == "openapi":
        spec = forced(first.thing)
        described = _described_route(graph, first) if isinstance(spec, dict) else spec
        _mount(graph, handle, Item(first.form, first.names, described or first.thing), [""], is_needed=True)
    elif name == "use":
        has_path = len(arguments) > 1 and (_is_text(first) or not forced(first.thing))
        for argument in arguments[has_path:]:
            for each in argument.thing if isinstance(argument.thing, list) else [argument]:
                prefixes = first.texts("path") if has_path else [_prefix(None)]
                is_last = has_path and each is arguments[-1] and "*" not in first.form.span.text
                _mount(graph, handle, each, prefixes, is_needed=_may_be_router(each, is_last))
        return replace(handle, last_path=_prefix(first)) if has_path else handle
    return handle


def _apply_python(graph: Graph, handle: Handle, call: Invocation) -> Thing:
    name = call.name
    path = call.argument(0, "path", "rule")
    if path and (
        (name in _DECORATORS and call.is_decorator) or (name.startswith("add_") and name in ROUTER_METHODS)
    ):
        _add(graph, handle, _python_methods(call), path.texts("path"), path.form.span)
    elif name == "include_router" and (inner := call.argument(0, "router")):
        _mount(graph, handle, inner, [_prefix(call.option("prefix"))], is_needed=True)
    elif name == "register_blueprint" and (inner := call.argument(0, "blueprint")):
        stated = call.option("url_prefix")
        _mount(graph, handle, inner, [_prefix(stated)], is_needed=True, replaces=not _is_none(stated))
    elif name == "mount" and (inner := call.argument(1, "app")):
        _mount(
            graph, handle, inner, [_prefix(path)], is_needed=not _SERVES_FILES.search(inner.form.span.text)
        )
    return None


def _python_methods(call: Invocation) -> list[str | Unknown]:
    if call.name in _VERBS:
        return [_VERBS[call.name]]
    if (stated := call.option("methods")) and not _is_none(stated):
        return stated.texts("method")
    view = call.argument(2, "view_func")
    if not view or not isinstance(view.form, Call) or not isinstance(view.form.callee, Member):
        return ["GET"]
    owner = forced(view.thing)
    if isinstance(owner, Routine) and isinstance(owner.form, ClassOf):
        return [_VERBS[name] for name in owner.form.members if name in _VERBS] or ["GET"]
    return [Unknown(view.form.span, "the methods of this view cannot be read")]


def _described_route(graph: Graph, description: Item) -> Handle:
    """`createRoute` gives a router of one route, which `openapi` mounts."""
    handle, span = Handle(graph.router()), description.form.span
    method, path = (
        Item(Member(span, description.form, Constant(span, key)), description.names)
        for key in ("method", "path")
    )
    stated = forced(description.thing)
    place = stated["path"].form.span if isinstance(stated, dict) and "path" in stated else span
    _add(graph, handle, method.texts("method"), path.texts("path"), place)
    return handle


def _add(
    graph: Graph, handle: Handle, methods: list[str | Unknown], paths: list[str | Unknown], span: Span
) -> None:
    for path in (joined(handle.base, each) for each in paths):
        for method in methods:
            if isinstance(path, str) and _EVERY_PATH.fullmatch(path) and method in (ANY_METHOD, "OPTIONS"):
                continue  # The answer for an unknown path or a preflight request is not a route.
            if isinstance(path, str) and isinstance(method, str):
                graph.add(handle.router, Route(method, path, span))
            else:
                graph.add(handle.router, next(each for each in (path, method) if isinstance(each, Unknown)))


def _mount(
    graph: Graph,
    handle: Handle,
    inner: Item,
    prefixes: list[str | Unknown],
    *,
    is_needed: bool,
    replaces: bool = False,
    copies: bool = False,
) -> None:
    """`is_needed` says that this is a router, even if it cannot be followed; otherwise it is middleware."""
    found, span = forced(inner.thing), inner.form.span
    error = inner.thing.error if isinstance(inner.thing, Later) else None
    if isinstance(found, Handle):
        router = found.router
    elif error and (is_needed or prefixes != [""]):
        router = graph.router()
        graph.add(router, Unknown(span, f"these routes cannot be found: {error.message}", "unresolved"))
    elif is_needed:
        router = graph.router()
        graph.add(router, hidden_routes(span, is_third_party=isinstance(found, Foreign)))
    else:
        return
    copied = (graph.origin, len(router.parts)) if copies else None
    for prefix in prefixes:
        graph.add(handle.router, Mount(router, joined(handle.base, prefix), replaces, copied, span))


def _may_be_router(item: Item, is_last_under_path: bool) -> bool:
    """`use` takes middleware too, so only its name or its place tells of a router that cannot be followed."""
    found = forced(item.thing)
    named = item.form.callee if isinstance(item.form, Call) else item.form
    is_named = bool(NAMES_A_ROUTER.search(named.span.text))
    is_imported = not isinstance(item.form, Call) or named.span.text == "require"
    if isinstance(found, Foreign):
        return is_named
    return found is None and (is_named or (is_last_under_path and is_imported))


def _prefix(item: Item | None) -> str | Unknown:
    return "" if item is None or _is_none(item) else next(iter(item.texts("path")), "")


def _is_none(item: Item | None) -> bool:
    return item is None or getattr(item.value(), "value", "") is None


def _is_text(item: Item) -> bool:
    return not isinstance(item.thing, Routine | Handle) and any(
        isinstance(t, str) for t in item.texts("path")
    )
