"""Fiber: an application, its groups, and the applications that are mounted in it."""

from functools import partial

from contractlint.endpoints.model import ANY_METHOD, METHODS
from contractlint.endpoints.servers.go.setup import RouterLibrary, Setup, colon_pattern
from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import RouterCall


def _subrouter(setup: Setup, call: RouterCall) -> Router:
    return setup.group(call, call.site.argument(0))


def _fill(setup: Setup, call: RouterCall) -> None:
    setup.routing.run(call.site.argument(1), [_subrouter(setup, call)], call.site)


def _use(setup: Setup, call: RouterCall) -> None:
    """It takes middleware, or a prefix and an application."""
    inner = call.site.argument(1)
    if inner and (call.name == "Mount" or setup.routing.routers_of(inner)):
        setup.mount(call, call.site.argument(0), inner)
    else:
        setup.use(call)


def _spelled(pattern: str) -> str:
    """A parameter at the end that may be left out, as in `/:page?`, stands for the rest of the path."""
    start, _, last = pattern.rpartition("/")
    is_optional = last == "+" or (last.startswith(":") and last.endswith("?"))
    # Here a hyphen ends the name of a parameter.
    return colon_pattern(f"{start}/*{last.strip(':?+')}" if is_optional else pattern, r"\w+")


FIBER = RouterLibrary(
    "Fiber",
    "github.com/gofiber/fiber",
    makers=("New",),
    application_types=("App",),
    group_types=("Router", "Group"),
    spell=_spelled,
    registrations={
        **{method.title(): partial(Setup.verb, method=method) for method in METHODS},
        **dict.fromkeys(("Use", "Mount"), _use),
        "All": partial(Setup.verb, method=ANY_METHOD),
        "Add": Setup.listed_verbs,
        "Route": _fill,
        "Static": Setup.static,
    },
    derivations={
        **dict.fromkeys((*map(str.title, METHODS), "Use", "Name"), lambda _, call: call.router),
        "Group": Setup.prefixed,
        "Route": _subrouter,
    },
)
