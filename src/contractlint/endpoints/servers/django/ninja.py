"""Django Ninja, whose routers and signatures are much like those of FastAPI."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.endpoints.model import ANY_METHOD, Exchange
from contractlint.endpoints.payloads import is_open
from contractlint.endpoints.python_values import dumped
from contractlint.endpoints.servers.django.settings import Settings
from contractlint.endpoints.servers.fastapi.exchange import request_of
from contractlint.endpoints.servers.fastapi.parameters import Inputs, Parameter, Place
from contractlint.endpoints.servers.python_handlers.decorators import registered_at
from contractlint.endpoints.servers.python_handlers.paths import (
    methods_in,
    mounts_at,
    path_texts,
    unknown_path,
    unknown_router,
)
from contractlint.endpoints.servers.python_handlers.replies import answer, returned_replies
from contractlint.endpoints.servers.python_handlers.requests import READS_A_REQUEST, opened
from contractlint.endpoints.servers.python_handlers.routers import (
    VERBS,
    decorated_by,
    decorator_pattern,
    router_made,
)
from contractlint.endpoints.servers.routers import Mount, Part, Route, Router, parameter_names
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.queries import closures, is_from
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import mentions
from contractlint.evaluate.origins.types import library_type
from contractlint.evaluate.origins.values import Closure, Origin, Record, Site, alternatives
from contractlint.notations.python.stated import as_type, read_parsed
from contractlint.shapes.declarations import Declaration

_ROUTERS = ("ninja.NinjaAPI", "ninja.Router", "ninja.pagination.RouterPaginated", "ninja_extra.NinjaExtraAPI")
_DECORATORS = (*VERBS[:5], "api_operation")
_CONTROLLERS = ("register_controllers", "auto_discover_controllers")
_PLACES: dict[str, Place] = {
    "ninja.Query": "query",
    **dict.fromkeys(("ninja.Form", "ninja.File"), "form"),
    **dict.fromkeys(("ninja.Body", "ninja.PatchDict"), "unknown"),
    **dict.fromkeys(("ninja.Path", "ninja.Header", "ninja.Cookie", "django.http.HttpResponse"), "elsewhere"),
}


class Ninja(Framework):
    name = "Django"
    methods = frozenset({*_DECORATORS, *_CONTROLLERS, "add_router"})
    setup = re.compile(r"(?:API|Router\w*)\(|\.add_router\(" + decorator_pattern(_DECORATORS))

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        return router_made(origin, routing, _ROUTERS, ())

    def register(self, call: RouterCall, routing: Routing) -> None:
        if call.name in _CONTROLLERS:
            routing.add(call, unknown_router(None, call.site.span, ""))
            return
        for part in self._mounts(call.site, routing) if call.name == "add_router" else _routes(call):
            routing.add(call, part)

    def _mounts(self, site: Site, routing: Routing) -> Iterator[Part]:
        given, prefixes = site.argument(1, "router"), path_texts(site.argument(0, "prefix"))
        routers = routing.routers_of(self._settings.named_class(given))
        if prefixes is None:
            yield unknown_path(site.span, "prefix")
        yield from mounts_at(site, map(_spelled, prefixes or ()), given, routers)


def _routes(call: RouterCall) -> Iterator[Part]:
    site, is_general = call.site, call.name == "api_operation"
    methods = methods_in(site.argument(0, "methods")) if is_general else [call.name.upper()]
    paths = path_texts(site.argument(int(is_general), "path"))
    if paths is None:
        yield unknown_path(site.span)
    read = partial(_exchange, call, decorated_by(call))
    for path in paths or ():
        yield from (
            Route(method, _spelled(path), registered_at(call), read) for method in methods or [ANY_METHOD]
        )


def _exchange(call: RouterCall, view: Origin | None, path: str, mounts: Sequence[Mount]) -> Exchange:
    handler = next(iter(closures(view)), None)
    if handler is None:
        return Exchange()
    inputs = Inputs()
    inputs.add_callable(handler)
    inputs.parameters = list(map(_unmarked, inputs.parameters[1:]))  # The first is the request.
    inputs.has_unknown |= mentions(handler.span, READS_A_REQUEST)
    exchange = request_of(inputs, parameter_names(path), call.site.span)
    if _is_paged(handler, call.router):
        return replace(exchange, query=opened(exchange.query))
    if call.site.keyword("response"):
        return replace(exchange, response=_stated_response(call.site))
    return answer(exchange, returned_replies(enter(handler), lambda _: None))


def _unmarked(parameter: Parameter) -> Parameter:
    """`Query[Filters]` gives both the place and the type."""
    place = _PLACES.get(library_type(parameter.stated) or "") if parameter.stated else None
    if place and parameter.stated:
        parameter = replace(parameter, stated=next(iter(parameter.stated.arguments), None))
        parameter.place = place
    return parameter


def _is_paged(handler: Closure, router: Router) -> bool:
    names = ("ninja.pagination.paginate", "ninja.pagination.paginate()")
    is_decorated = any(is_from(decorator, *names) for decorator in handler.decorators)
    return is_decorated or bool(
        router.site and is_from(router.site.callee, "ninja.pagination.RouterPaginated")
    )


def _stated_response(site: Site) -> Declaration | None:
    """A type, or a table of types by status."""
    entry = contents_of(site.keywords).entries["response"]
    match alternatives(entry.value):
        case [Record() as table]:
            successes = [
                found for status, found in contents_of(table).entries.items() if status in ("200", "201")
            ]
            if len(successes) != 1:
                return None
            entry = successes[0]
    model = read_parsed(as_type(*entry.sources[-1]))
    return (
        None if is_open(model.writes) else replace(model, writes=dumped(model.writes, site, by_alias=False))
    )


def _spelled(path: str) -> str:
    return re.sub(r"\{(\w+):(\w+)\}", lambda found: f"{{{'*' * (found[1] == 'path')}{found[2]}}}", path)
