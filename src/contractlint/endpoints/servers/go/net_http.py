"""net/http: a `ServeMux`, whose patterns are `[METHOD ][HOST]/path`."""

import re

from contractlint.endpoints.servers.go.setup import REST, RouterLibrary, Setup
from contractlint.endpoints.servers.routing import RouterCall


def handle(setup: Setup, call: RouterCall) -> None:
    """chi takes a method before the path too."""
    setup.route(call, None, call.site.argument(0), call.site.positional[1:])


def _spelled(pattern: str) -> str:
    """A pattern that ends in a slash takes all that is below it, unless `{$}` follows."""
    path = re.sub(r"^[\w-]+(?:\.[\w-]+)+(?=/)", "", pattern)
    if path.endswith("/"):
        return path + REST
    return re.sub(r"\{(\w+)\.\.\.\}", r"{*\1}", path.removesuffix("{$}"))


NET_HTTP = RouterLibrary(
    "net/http",
    "net/http",
    makers=("NewServeMux", "ServeMux"),
    application_types=(),
    group_types=("ServeMux",),
    spell=_spelled,
    registrations=dict.fromkeys(("Handle", "HandleFunc"), handle),
)
