"""julienschmidt/httprouter: one router with a method for each verb, and no groups."""

from functools import partial

from contractlint.endpoints.model import METHODS
from contractlint.endpoints.servers.go.setup import RouterLibrary, Setup, colon_pattern

HTTPROUTER = RouterLibrary(
    "httprouter",
    "github.com/julienschmidt/httprouter",
    makers=("New",),
    application_types=(),
    group_types=("Router",),
    spell=colon_pattern,
    registrations={
        **{method: partial(Setup.verb, method=method) for method in METHODS},
        **dict.fromkeys(("Handle", "Handler", "HandlerFunc"), Setup.listed_verbs),
    },
)
