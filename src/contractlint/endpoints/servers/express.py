"""Express: applications and routers, `use`, `route` and a method for each verb."""

import re
from collections.abc import Iterator, Sequence

from contractlint.endpoints.model import ANY_METHOD, METHODS, Endpoint, Exchange, Gap
from contractlint.endpoints.servers.routers import Mount, Route, Router
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.evaluate.origins.queries import is_from, strings
from contractlint.evaluate.origins.values import Origin, Result, Typed, items_of
from contractlint.project.checkout import Project

_VERBS = {method.lower(): method for method in METHODS} | {"all": ANY_METHOD}


class Express(Framework):
    name = "Express"
    methods = frozenset({*_VERBS, "use"})
    setup = re.compile(r"\b(?:express|Router)\(|\.(?:use|get|post|put|patch|delete|all|route)\b")

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        if isinstance(origin, Result) and is_from(origin.site.callee, "express", "express.Router"):
            is_application = is_from(origin.site.callee, "express")
            return Router(origin.site.frame, origin.span, "", is_application, origin.site)
        if isinstance(origin, Typed) and is_from(origin, "express.Express()", "express.Router()"):
            return Router(origin.type.frame, origin.span)
        return None

    def register(self, call: RouterCall, routing: Routing) -> None:
        site = call.site
        first = site.argument(0)
        paths = strings(first) or [
            path for item in (items_of(first) if first else ()) for path in strings(item) or ()
        ]
        if call.name == "use":
            for router in (router for argument in site.positional for router in routing.routers_of(argument)):
                for prefix in paths or [""]:
                    routing.add(call, Mount(router, _spelled(prefix), site))
        elif len(site.form.arguments) > 1:
            for path in paths:
                routing.add(call, Route(_VERBS[call.name], _spelled(path), site.span, lambda *_: Exchange()))
            if not paths:
                routing.add(call, Gap(site.span, "the path of this route is not known"))


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    return Routing(project, Express(), paths).endpoints(starts)


def _spelled(path: str) -> str:
    return re.sub(r":(\w+)", r"{\1}", path)
