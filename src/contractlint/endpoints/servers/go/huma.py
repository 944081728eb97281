"""Huma: operations that are registered on another library's router, with a struct for each half."""

from functools import partial

from contractlint.endpoints.model import METHODS, Exchange
from contractlint.endpoints.servers.go.exchanges import DECODER
from contractlint.endpoints.servers.go.setup import RouterLibrary, Setup, brace_pattern, methods_in
from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import RouterCall
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.queries import closures, library_names
from contractlint.evaluate.origins.values import Instance, Origin, Result, Site, Type, alternatives
from contractlint.notations.go.huma import body_of, query_of
from contractlint.shapes.declarations import Declaration, shape_declaration
from contractlint.shapes.model import Shape

PACKAGE = "github.com/danielgtaylor/huma"
MAKERS = ("New", "NewWithGroup", "NewWithPrefix", "NewGroup")


def api_made(setup: Setup, site: Site) -> Router | None:
    """An adapter serves its operations on the router that it is given, and a group below a prefix."""
    name = next((name for name in library_names(site.callee) if name.startswith(PACKAGE)), "")
    maker = name.rpartition(".")[2]
    hosts = setup.routing.routers_of(site.argument(int(maker == "NewWithGroup"))) if maker in MAKERS else []
    if not hosts:
        return None
    prefix = site.argument(1) if maker in ("NewWithPrefix", "NewGroup") else None
    group = setup.group(RouterCall(hosts[0], maker, site), prefix)
    group.library = HUMA
    return group


def _register(setup: Setup, call: RouterCall) -> None:
    """These are functions of the package, which take the API first."""
    site = call.site
    path, methods = site.argument(1), [call.name.upper()]
    if path and call.name == "Register":
        operation = next(
            (made.site for made in alternatives(path) if isinstance(made, Instance | Result)), None
        )
        methods = methods_in([operation.keyword("Method") if operation else None]) or []
        path = (operation.keyword("Path") if operation else None) or path
    for api in setup.routing.routers_of(site.argument(0)):
        setup.typed_route(
            RouterCall(api, call.name, site), methods, path, partial(_exchange, site.argument(2))
        )


def _exchange(handler: Origin | None) -> Exchange:
    match closures(handler):
        case [closure] if closure.form.result and (given := closure.form.parameters[-1].annotation):
            frame = enter(closure)
            request, response = Type(given, frame), Type(closure.form.result, frame)
            shapes = query_of(request), body_of(request, writing=False), body_of(response, writing=True)
            query, body, reply = map(_declared, shapes)
            return Exchange(query, body, reply)
    return Exchange()


def _declared(shape: Shape | None) -> Declaration | None:
    return shape_declaration("", shape, DECODER) if shape else None


HUMA = RouterLibrary(
    "Huma",
    PACKAGE,
    makers=(),
    application_types=(),
    group_types=("API", "Group"),
    spell=brace_pattern,
    registrations=dict.fromkeys(("Register", *map(str.title, METHODS)), _register),
)
