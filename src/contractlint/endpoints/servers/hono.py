"""Hono: `route`, `basePath`, `on`, chains, and the routes that @hono/zod-openapi describes."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from contractlint.endpoints.model import Endpoint, Exchange, Gap
from contractlint.endpoints.servers.routers import Router, join
from contractlint.endpoints.servers.routing import RouterCall, Routing
from contractlint.endpoints.servers.scripts.frameworks import VERBS, ScriptFramework, chain_before
from contractlint.endpoints.servers.scripts.handlers import HONO, Handlers, read_handlers
from contractlint.endpoints.servers.scripts.options import entries, flattened, option
from contractlint.endpoints.servers.scripts.paths import Patterns, patterns_of
from contractlint.endpoints.servers.scripts.stated import Stated
from contractlint.endpoints.servers.scripts.visits import Visit, visit
from contractlint.evaluate.origins.queries import call_of, closures, library_names, match_name, strings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Closure,
    Instance,
    Library,
    Origin,
    Result,
    Site,
    Typed,
    alternatives,
)
from contractlint.project.checkout import Project

_CLASS = re.compile(r"(?:npm:|jsr:)?(?:@hono/)?(?:hono[^.]*|zod-openapi[^.]*)\.(?:OpenAPI)?Hono\(\)")
_FACTORY = re.compile(r".*hono/factory\.(?:createFactory|Factory)\(\)\.createApp\(\)")
_VALIDATOR = re.compile(r"(?:@hono/[\w-]+-validator|hono-openapi[^.]*)\.\w*[vV]alidator")
_TARGETS = {"json": "%request.body", "form": "%request.body", "query": "%request.query"}


class Hono(ScriptFramework):
    name = "Hono"
    imports = re.compile(r"""["'](?:npm:|jsr:)?(?:hono|@hono/hono|@hono/zod-openapi)(?:[/@][^"']*)?["']""")
    syntax = "hono"
    methods = frozenset({*VERBS, "use", "on", "route", "mount", "openapi"})
    makers = frozenset({"Hono", "OpenAPIHono"})
    chained = methods | {"basePath", "onError", "notFound", "doc", "doc31"}
    setup = re.compile(rf"Hono\b|createApp\(|\.\s*(?:{'|'.join(methods - {'query'})})\s*[(<]|\]\(")

    def made(self, origin: Origin) -> Router | None:
        if not isinstance(origin, Result | Instance | Typed):
            return None
        if not any(_CLASS.fullmatch(name) or _FACTORY.fullmatch(name) for name in library_names(origin)):
            return None
        if isinstance(origin, Typed):
            return Router(origin.type.frame, origin.span)
        return Router(origin.site.frame, origin.span, "", True, origin.site) if origin.site else None

    def register(self, call: RouterCall, routing: Routing) -> None:
        site = call.site
        if not site.form.arguments or self._comes_too_late(call):
            return
        if call.name == "use":
            self.middleware[call.router] += site.positional[_has_path(site) :]
        elif call.name in ("route", "mount"):
            self._mount(call, routing)
        elif call.name == "openapi":
            self._described(call, routing)
        elif call.name == "on":
            patterns = self._paths(call, site.argument(1), routing)
            methods = self._methods(call, site.argument(0), routing)
            self.add_routes(call, methods, patterns, partial(_read, site, 2, None), routing)
        else:
            patterns = self._paths(call, _latest_path(site), routing)
            self.add_routes(
                call, [VERBS[call.name]], patterns, partial(_read, site, _has_path(site), None), routing
            )

    def _comes_too_late(self, call: RouterCall) -> bool:
        """`route` copies the routes that there are, so one that is added further down is not served."""
        here = call.site
        mounts = [mount.site for mount in self.mounted_on if mount.router is call.router]
        return bool(mounts) and all(
            mount.span.source is here.span.source
            and mount.span.end <= here.span.start
            and (mount.frame is here.frame or not (mount.frame.parent or here.frame.parent))
            for mount in mounts
        )

    def _paths(self, call: RouterCall, given: Origin | None, routing: Routing) -> Patterns:
        patterns = self.paths(call, given, routing) if given else Patterns(["/"])
        for link in chain_before(call.site):
            if callee_name(link.form) == "basePath":
                base = self.paths(call, link.argument(0), routing)
                patterns = Patterns(
                    [join(start, rest) for start in base.known for rest in patterns.known],
                    after_base=[join(start, rest) for start in base.after_base for rest in patterns.known],
                )
        return patterns

    def _methods(self, call: RouterCall, given: Origin | None, routing: Routing) -> list[str]:
        named = [strings(method) for method in flattened(given)]
        if not named or None in named:
            self.add_gap(call, Gap(call.site.span, "the method of this route is not known"), routing)
        return [method.upper() for methods in named for method in methods or ()]

    def _mount(self, call: RouterCall, routing: Routing) -> None:
        given = call.site.argument(1)
        patterns = self._paths(call, call.site.argument(0), routing)
        routers = routing.routers_of(given)
        for router in routers:
            self.add_mounts(call, router, patterns, routing)
        if given and not routers:
            self.add_hidden(call, given, patterns, routing)

    def _described(self, call: RouterCall, routing: Routing) -> None:
        given = call.site.argument(0)
        made = call_of(given, "@hono/zod-openapi.createRoute")
        description = made.argument(0) if made else given
        path = option(description, "path")
        if path is None:
            self.add_gap(call, Gap(call.site.span, "the path of this route is not known"), routing)
            return
        patterns = self._paths(call, path, routing)
        patterns.known = [re.sub(r"/\{([^{}/]+)\}", r"/:\1", pattern) for pattern in patterns.known]
        methods = self._methods(call, option(description, "method"), routing)
        self.add_routes(call, methods, patterns, partial(_read, call.site, 1, description), routing)


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    return Hono().find(project, starts, paths)


def _has_path(site: Site) -> bool:
    first = site.argument(0)
    if patterns_of(first).known:
        return True
    is_function = any(isinstance(found, Closure | Result | Library) for found in alternatives(first))
    return len(site.form.arguments) > 1 and not is_function


def _latest_path(site: Site) -> Origin | None:
    """A call that gives only handlers goes on with the path of the call before it."""
    for link in (site, *chain_before(site)):
        name = callee_name(link.form)
        if name == "on":
            return next(reversed(flattened(link.argument(1))), None)
        if name == "basePath":
            break
        if (link is site or name in VERBS or name == "use") and _has_path(link):
            return link.argument(0)
    return None


def _read(
    site: Site, first: int, description: Origin | None, path: str, around: Sequence[Origin]
) -> Exchange:
    stated = _description(description)
    given = site.positional[first : first + 1] if description else site.positional[first:]
    functions = []
    validators: list[Visit] = []
    for function in _spread_out(given):
        if validator := _validator(function):
            for target in strings(validator.argument(0)) or ():
                stated.put(target, validator.argument(1))
        elif by_hand := call_of(function, "hono/validator.validator"):
            validators += _visits_of(by_hand)
            stated.is_form |= "form" in (strings(by_hand.argument(0)) or ())
        else:
            functions.append(function)
    return read_handlers(Handlers(HONO, path, functions, around, stated, validators=validators))


def _visits_of(validator: Site) -> Iterator[Visit]:
    """Hono's own `validator` hands one part of the request to a function."""
    for target in strings(validator.argument(0)) or ():
        for check in closures(validator.argument(1)) if target in _TARGETS else ():
            yield visit(check, (_TARGETS[target], "%context"))


def _spread_out(given: Sequence[Origin]) -> Iterator[Origin]:
    """A factory's `createHandlers` gives its arguments back as a list."""
    for function in given:
        listed = getattr(function, "collection", None)
        if isinstance(listed, Result) and callee_name(listed.site.form) == "createHandlers":
            yield from listed.site.positional
        else:
            yield function


def _validator(function: Origin) -> Site | None:
    for found in alternatives(function):
        if isinstance(found, Result) and match_name(found.site.callee, _VALIDATOR):
            return found.site
    return None


def _description(description: Origin | None) -> Stated:
    stated = Stated()
    if query := option(description, "request", "query"):
        stated.put("query", query)
    if body := option(description, "request", "body"):
        is_form = any("form" in kind for kind in entries(option(body, "content")))
        stated.put("form" if is_form else "json", _content_schema(body))
    for status, response in entries(option(description, "responses")).items():
        stated.put_response(status, _content_schema(response))
    return stated


def _content_schema(described: Origin) -> Origin | None:
    helper = next((found for found in alternatives(described) if isinstance(found, Result)), None)
    if helper and any(
        re.fullmatch(r"stoker/.*jsonContent(?:Required)?\(\)", name) for name in library_names(helper)
    ):
        return helper.site.argument(0)
    contents = entries(option(described, "content"))
    return next(
        (option(media, "schema") for kind, media in contents.items() if re.search("json|form", kind)), None
    )
