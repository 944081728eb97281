"""gorilla/mux: a route is a chain of matchers, which may stand before or after its handler."""

from collections.abc import Iterator

from contractlint.endpoints.servers.go.setup import (
    REST,
    GoRouter,
    RouterLibrary,
    Setup,
    brace_pattern,
    methods_in,
)
from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import RouterCall
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Site
from contractlint.ir import form

_OTHER_MATCHERS = ("NewRoute", "Subrouter", "Name", "Host", "Schemes", "Headers", "Queries", "StrictSlash")


def _handle(setup: Setup, call: RouterCall) -> None:
    assert isinstance(call.router, GoRouter)
    site, later = call.site, {callee_name(after.form): after for after in _chained_after(call.site)}
    methods = methods_in(later["Methods"].positional) if "Methods" in later else call.router.methods
    if call.name in ("Handle", "HandleFunc"):
        setup.route(call, methods, site.argument(0), site.positional[1:])
    elif "Path" in later:
        setup.route(call, methods, later["Path"].argument(0), site.positional)
    else:
        is_prefix = isinstance(site.form.callee, form.Member) and _has_matcher(
            site.form.callee.target, "PathPrefix"
        )
        setup.route_at(call, methods, REST if is_prefix else "", site.positional)


def _chained_after(site: Site) -> Iterator[Site]:
    last = site.form
    for call in flow_of(site.frame.code).calls:
        if isinstance(call.callee, form.Member) and call.callee.target is last:
            last = call
            yield site.frame.site(call)


def _has_matcher(chain: form.Form, name: str) -> bool:
    while isinstance(chain, form.Call) and isinstance(chain.callee, form.Member):
        if callee_name(chain) in (name, "Path", "Subrouter"):
            return callee_name(chain) == name
        chain = chain.callee.target
    return False


def _limited(setup: Setup, call: RouterCall) -> Router:
    group = setup.group(call, None)
    group.methods = tuple(methods_in(call.site.positional) or ())
    return group


GORILLA = RouterLibrary(
    "gorilla/mux",
    "github.com/gorilla/mux",
    makers=("NewRouter",),
    application_types=(),
    group_types=("Router",),
    spell=brace_pattern,
    registrations={
        **dict.fromkeys(("Handle", "HandleFunc", "Handler", "HandlerFunc"), _handle),
        "Use": Setup.use,
    },
    derivations={
        **dict.fromkeys(_OTHER_MATCHERS, lambda _, call: call.router),
        **dict.fromkeys(("Path", "PathPrefix"), Setup.prefixed),
        "Methods": _limited,
    },
)
