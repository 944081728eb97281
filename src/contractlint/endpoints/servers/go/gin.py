"""gin: an engine, its groups, and a method for each verb. The handler comes after its middleware."""

from functools import partial

from contractlint.endpoints.model import ANY_METHOD, METHODS
from contractlint.endpoints.servers.go.setup import RouterLibrary, Setup, colon_pattern

GIN = RouterLibrary(
    "gin",
    "github.com/gin-gonic/gin",
    makers=("New", "Default"),
    application_types=("Engine",),
    group_types=("RouterGroup", "IRouter", "IRoutes"),
    spell=colon_pattern,
    registrations={
        **{method: partial(Setup.verb, method=method) for method in METHODS},
        **dict.fromkeys(("Handle", "Match"), Setup.listed_verbs),
        **dict.fromkeys(("Static", "StaticFS", "StaticFile"), Setup.static),
        "Any": partial(Setup.verb, method=ANY_METHOD),
        "Use": Setup.use,
    },
    derivations={
        "Group": Setup.prefixed,
        **dict.fromkeys((*METHODS, "Use", "Any"), lambda _, call: call.router),
    },
)
