"""echo: an instance, its groups, and a method for each verb. The handler comes before its middleware."""

from functools import partial

from contractlint.endpoints.model import ANY_METHOD, METHODS
from contractlint.endpoints.servers.go.setup import RouterLibrary, Setup, colon_pattern, methods_in
from contractlint.endpoints.servers.routing import RouterCall


def _verb(method: str, setup: Setup, call: RouterCall) -> None:
    setup.route(call, [method], call.site.argument(0), call.site.positional[1:][::-1])


def _with_methods(setup: Setup, call: RouterCall) -> None:
    site = call.site
    setup.route(call, methods_in([site.argument(0)]), site.argument(1), site.positional[2:][::-1])


ECHO = RouterLibrary(
    "echo",
    "github.com/labstack/echo",
    makers=("New",),
    application_types=("Echo",),
    group_types=("Group",),
    spell=colon_pattern,
    registrations={
        **{method: partial(_verb, method) for method in METHODS},
        **dict.fromkeys(("Add", "Match"), _with_methods),
        **dict.fromkeys(("Static", "StaticFS", "File"), Setup.static),
        **dict.fromkeys(("Use", "Pre"), Setup.use),
        "Any": partial(_verb, ANY_METHOD),
    },
    derivations={"Group": Setup.prefixed},
)
