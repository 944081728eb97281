"""chi: routers that are nested by `Route`, `Group` and `Mount`."""

from functools import partial

from contractlint.endpoints.model import METHODS
from contractlint.endpoints.servers.go.net_http import handle
from contractlint.endpoints.servers.go.setup import RouterLibrary, Setup, brace_pattern
from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import RouterCall


def _subrouter(setup: Setup, call: RouterCall) -> Router:
    return setup.group(call, call.site.argument(0) if call.name == "Route" else None)


def _fill(setup: Setup, call: RouterCall) -> None:
    """`Route` and `Group` hand the new router to a function."""
    setup.fill(_subrouter(setup, call), call.site)


def _mount(setup: Setup, call: RouterCall) -> None:
    for handler in call.site.positional[1:]:
        setup.mount(call, call.site.argument(0), handler)


CHI = RouterLibrary(
    "chi",
    "github.com/go-chi/chi",
    makers=("NewRouter", "NewMux"),
    application_types=(),
    group_types=("Router", "Mux"),
    spell=brace_pattern,
    registrations={
        **{method.title(): partial(Setup.verb, method=method) for method in METHODS},
        **dict.fromkeys(("Method", "MethodFunc"), Setup.listed_verbs),
        **dict.fromkeys(("Handle", "HandleFunc"), handle),
        **dict.fromkeys(("Route", "Group"), _fill),
        "Mount": _mount,
        "Use": Setup.use,
    },
    derivations={"With": Setup.use, "Route": _subrouter, "Group": _subrouter},
)
