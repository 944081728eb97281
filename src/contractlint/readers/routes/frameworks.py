"""What the calls of Hono, Express, FastAPI and Flask do to a router."""

import re

from msgspec import Struct
from msgspec.structs import replace

from contractlint.readers.code.form import Call, ClassOf, Constant, Member
from contractlint.readers.routes.graph import Graph, Mount, joined
from contractlint.readers.routes.model import ANY_METHOD, METHODS, Route
from contractlint.readers.routes.things import Foreign, Handle, Item, Later, Routine, Thing, forced
from contractlint.shapes.model import Unknown
from contractlint.source import Span

CONSTRUCTORS = ("Hono", "OpenAPIHono", "express", "Router", "FastAPI", "APIRouter", "Flask", "Blueprint")
_VERBS = {method.lower(): method for method in (*METHODS, ANY_METHOD)}
_DECORATORS = (*_VERBS, "route", "api_route")
_MOUNTS = ("use", "route", "mount", "openapi", "include_router", "register_blueprint")
ROUTER_METHODS = frozenset(
    (*_DECORATORS, *_MOUNTS, "on", "basePath", "add_api_route", "add_route", "add_url_rule")
)
MAY_HAVE_ROUTES = re.compile(
    rf"\.\s*(?:{'|'.join(sorted(ROUTER_METHODS))})\s*[(<]|\]\(|\b(?:{'|'.join(CONSTRUCTORS)}|createRoute)\b"
)
NAMES_A_ROUTER = re.compile(
    r"(?:app|application|router?s?|server|hono|express|fastapi|flask|bp|blueprint)\d*\W*$", re.I
)


class Invocation(Struct):
    span: Span
    name: str
    arguments: list[Item]
    keywords: dict[str, Item]
    is_decorator: bool = False
    """What it returns is called in turn."""

    def argument(self, index: int | None, *keywords: str) -> Item | None:
        given = self.arguments[index : index + 1] if index is not None else []
        return next(iter([*given, *filter(None, map(self.keywords.get, keywords))]), None)

    @property
    def is_python(self) -> bool:
        return self.span.source.path.endswith((".py", ".pyi"))


def construct(graph: Graph, call: Invocation) -> Handle | None:
    if call.name == "createRoute" and call.arguments:
        return _described_route(graph, call.arguments[0])
    if call.name not in CONSTRUCTORS:
        return None
    options = forced(call.arguments[0].thing) if call.arguments and not call.is_python else None
    stated = (
        options.get("prefix") if isinstance(options, dict) else call.argument(None, "prefix", "url_prefix")
    )
    return Handle(graph.router(_prefix(stated)))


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
    return (_apply_python if call.is_python else _apply_javascript)(graph, handle, call)


def _apply_javascript(graph: Graph, handle: Handle, call: Invocation) -> Thing:
    name, arguments = call.name, call.arguments
    # In a chain after `route(path)`, `all` adds middleware to the methods that follow.
    if not arguments or (name == "all" and not handle.takes_paths):
        return handle
    first = arguments[0]
    if name in _VERBS:
        is_handler = len(arguments) == 1 or isinstance(first.thing, Routine) or isinstance(first.form, Call)
        if handle.last_path is not None and (not handle.takes_paths or (is_handler and not _is_text(first))):
            _add(graph, handle, [_VERBS[name]], [handle.last_path], first.form.span)
        elif len(arguments) > 1:
            paths = first.texts("path")
            _add(graph, handle, [_VERBS[name]], paths, first.form.span)
            return replace(handle, last_path=next(iter(paths), None))
        else:
            return None
    elif name == "on" and len(arguments) > 2:
        _add(graph, handle, first.texts("method"), arguments[1].texts("path"), arguments[1].form.span)
    elif name == "basePath":
        return Handle(handle.router, joined(handle.base, _prefix(first)))
    elif name == "route" and len(arguments) == 1:
        return replace(handle, last_path=_prefix(first), takes_paths=False)
    elif name == "route":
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
                _mount(graph, handle, each, prefixes, is_needed=False)
    return handle


def _apply_python(graph: Graph, handle: Handle, call: Invocation) -> Thing:
    name = call.name
    path = call.argument(0, "path", "rule")
    if path and (
        (name in _DECORATORS and call.is_decorator) or (name.startswith("add_") and name in ROUTER_METHODS)
    ):
        _add(graph, handle, _python_methods(call), path.texts("path"), path.form.span)
    elif name == "include_router" and (inner := call.argument(0, "router")):
        _mount(graph, handle, inner, [_prefix(call.argument(None, "prefix"))], is_needed=True)
    elif name == "register_blueprint" and (inner := call.argument(0, "blueprint")):
        stated = call.argument(None, "url_prefix")
        _mount(graph, handle, inner, [_prefix(stated)], is_needed=True, replaces=not _is_none(stated))
    elif name == "mount" and (inner := call.argument(1, "app")):
        _mount(graph, handle, inner, [_prefix(path)], is_needed=False)
    return None


def _python_methods(call: Invocation) -> list[str | Unknown]:
    if call.name in _VERBS:
        return [_VERBS[call.name]]
    if (stated := call.argument(None, "methods")) and not _is_none(stated):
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
) -> None:
    """Where middleware may stand instead of a router, only a name or a prefix tells of a missed router."""
    found, span = forced(inner.thing), inner.form.span
    error = inner.thing.error if isinstance(inner.thing, Later) else None
    if isinstance(found, Handle):
        for prefix in prefixes:
            graph.add(handle.router, Mount(found.router, joined(handle.base, prefix), replaces))
    elif error and (is_needed or prefixes != [""] or NAMES_A_ROUTER.search(span.text)):
        graph.add(
            handle.router, Unknown(span, f"these routes cannot be found: {error.message}", "unresolved")
        )
    elif not isinstance(found, Foreign) and (is_needed or (not found and NAMES_A_ROUTER.search(span.text))):
        graph.add(handle.router, Unknown(span, "the routes of this router cannot be found"))


def _prefix(item: Item | None) -> str | Unknown:
    return "" if item is None or _is_none(item) else next(iter(item.texts("path")), "")


def _is_none(item: Item | None) -> bool:
    return item is None or getattr(item.value(), "value", "") is None


def _is_text(item: Item) -> bool:
    return not isinstance(item.thing, Routine | Handle) and any(
        isinstance(t, str) for t in item.texts("path")
    )
