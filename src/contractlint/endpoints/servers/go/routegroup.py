"""go-pkgz/routegroup: bundles that add prefixes and middleware to the patterns of a `ServeMux`."""

from contractlint.endpoints.servers.go.net_http import NET_HTTP, handle
from contractlint.endpoints.servers.go.setup import GoRouter, RouterLibrary, Setup, methods_in
from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import RouterCall
from contractlint.evaluate.origins.values import Site

PACKAGE = "github.com/go-pkgz/routegroup"
MAKERS = (f"{PACKAGE}.New", f"{PACKAGE}.Mount")


def bundle_made(setup: Setup, site: Site) -> Router:
    """`New(mux)` or `Mount(mux, prefix)`. It is served wherever that `ServeMux` is."""
    muxes = setup.routing.routers_of(site.argument(0))
    mux = muxes[0] if muxes else GoRouter(site.frame, site.span, library=NET_HTTP)
    if not muxes:
        setup.routing.adopt(mux)
    bundle = setup.group(RouterCall(mux, "Mount", site), site.argument(1))
    bundle.library = ROUTEGROUP
    bundle.is_application = mux.is_application and len(site.form.arguments) == 1
    return bundle


def _configure(setup: Setup, call: RouterCall) -> None:
    setup.fill(call.router, call.site)


def _handle_root(setup: Setup, call: RouterCall) -> None:
    setup.route_at(call, methods_in([call.site.argument(0)]), "", call.site.positional[1:])


ROUTEGROUP = RouterLibrary(
    "routegroup",
    PACKAGE,
    makers=(),
    application_types=(),
    group_types=("Bundle",),
    spell=NET_HTTP.spell,
    registrations={
        **dict.fromkeys(("Handle", "HandleFunc"), handle),
        "HandleRoot": _handle_root,
        "HandleFiles": Setup.static,
        "Route": _configure,
        "Use": Setup.use,
    },
    derivations={"Mount": Setup.prefixed, "Group": lambda _, call: call.router, "With": Setup.use},
)
