"""gin: an engine, its groups, and a method for each verb. The handler comes after its middleware."""

from functools import partial

from contractlint.endpoints.model import ANY_METHOD, METHODS
from contractlint.endpoints.servers.go.setup import RouterLibrary, Setup, colon_pattern, methods_in
from contractlint.endpoints.servers.routing import RouterCall


def _verb(method: str, setup: Setup, call: RouterCall) -> None:
    setup.route(call, [method], call.site.argument(0), call.site.positional[1:])


def _with_methods(setup: Setup, call: RouterCall) -> None:
    site = call.site
    setup.route(call, methods_in([site.argument(0)]), site.argument(1), site.positional[2:])


GIN = RouterLibrary(
    "gin",
    "github.com/gin-gonic/gin",
    makers=("New", "Default"),
    application_types=("Engine",),
    group_types=("RouterGroup", "IRouter", "IRoutes"),
    spell=colon_pattern,
    registrations={
        **{method: partial(_verb, method) for method in METHODS},
        **dict.fromkeys(("Handle", "Match"), _with_methods),
        **dict.fromkeys(("Static", "StaticFS", "StaticFile"), Setup.static),
        "Any": partial(_verb, ANY_METHOD),
        "Use": Setup.use,
    },
    derivations={
        "Group": Setup.prefixed,
        **dict.fromkeys((*METHODS, "Use", "Any"), lambda _, call: call.router),
    },
)
