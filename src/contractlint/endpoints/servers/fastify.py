"""Fastify: plugins and their prefixes, `route`, schemas in a route's options, and @fastify/autoload."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeAlias

from contractlint.endpoints.model import Endpoint, Exchange, Gap
from contractlint.endpoints.servers.handovers import is_for_routes, possible_routes
from contractlint.endpoints.servers.routers import Router, join
from contractlint.endpoints.servers.routing import RouterCall, Routing
from contractlint.endpoints.servers.scripts.files import exported, folder_named, is_script
from contractlint.endpoints.servers.scripts.frameworks import VERBS, ScriptFramework, injected, is_of_library
from contractlint.endpoints.servers.scripts.handlers import FASTIFY, Handlers, read_handlers
from contractlint.endpoints.servers.scripts.options import entries, flattened, is_true, option
from contractlint.endpoints.servers.scripts.paths import Patterns, patterns_of
from contractlint.endpoints.servers.scripts.stated import Stated
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import (
    call_of,
    closures,
    is_from,
    records,
    string,
    strings,
)
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Argument, Imported, Origin, Result, Site, Typed, alternatives
from contractlint.project.checkout import Project

Shared: TypeAlias = dict[str | None, list[Origin]]
"""The schemas that `addSchema` is given, by their ids."""

_MAKERS = ("fastify", "fastify.default", "fastify.fastify", "fastify.Fastify")
_WRAPPERS = ("fastify-plugin", "fastify-plugin.fastifyPlugin")
_AUTOLOAD = ("@fastify/autoload", "@fastify/autoload.fastifyAutoload", "fastify-autoload")
_HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")


class Fastify(ScriptFramework):
    name = "Fastify"
    imports = re.compile(r"""["'](?:fastify(?:-plugin|-autoload)?|@fastify/autoload)["']""")
    methods = frozenset({*VERBS, "register", "route", "addHook", "addSchema"})
    makers = frozenset({"fastify", "Fastify"})
    chained = methods | {
        *("withTypeProvider", "decorate", "decorateRequest", "decorateReply", "after"),
        *("setErrorHandler", "setNotFoundHandler", "setValidatorCompiler", "setSerializerCompiler"),
    }
    setup = re.compile(rf"[fF]astify\(|\.\s*(?:{'|'.join(methods - {'query'})})\s*[(<]|\]\(")

    def __init__(self) -> None:
        super().__init__()
        self._shared: Shared = defaultdict(list)

    def made(self, origin: Origin) -> Router | None:
        if isinstance(origin, Result) and is_from(origin.site.callee, *_MAKERS):
            return Router(origin.site.frame, origin.span, "", True, origin.site)
        if isinstance(origin, Typed) and is_from(origin, "fastify.FastifyInstance()"):
            return Router(origin.type.frame, origin.span, "", _loads_folders(origin.value))
        if isinstance(origin, Argument) and _loads_folders(origin):
            return Router(origin.frame, origin.span, "", True)
        return None

    def register(self, call: RouterCall, routing: Routing) -> None:
        site = call.site
        if call.name == "register":
            self._plugin(call, site.argument(0), site.argument(1), routing)
        elif call.name == "addHook":
            self.middleware[call.router] += site.positional[1:] if string(site.argument(0)) in _HOOKS else ()
        elif call.name == "addSchema":
            for schema in alternatives(site.argument(0)):
                self._shared[_id_of(schema)].append(schema)
        elif call.name == "route":
            self._route(call, site.argument(0), routing)
        elif len(site.form.arguments) > 1:
            patterns = self.paths(call, site.argument(0), routing)
            read = partial(_read_shorthand, self._shared, site)
            self.add_routes(call, [VERBS[call.name]], patterns, read, routing)

    def _route(self, call: RouterCall, options: Origin | None, routing: Routing) -> None:
        for record in alternatives(options):
            path = option(record, "url") or option(record, "path")
            named = [strings(method) for method in flattened(option(record, "method"))]
            if path is None or not named or None in named:
                self.add_gap(
                    call, Gap(call.site.span, "the method or path of this route is not known"), routing
                )
                continue
            methods = [method.upper() for names in named for method in names or ()]
            read = partial(_read, self._shared, call.site, record, option(record, "handler"))
            self.add_routes(call, methods, self.paths(call, path, routing), read, routing)

    def _plugin(
        self, call: RouterCall, plugin: Origin | None, options: Origin | None, routing: Routing
    ) -> None:
        if plugin is None:
            return
        plugin, prefix = injected(plugin, routing), option(options, "prefix")
        if is_from(plugin, *_AUTOLOAD):
            self._autoload(call, options, routing)
        elif is_of_library(plugin) and not call_of(plugin, *_WRAPPERS):
            # Most plugins of libraries have routes only where they are told a place for them.
            place = prefix or option(options, "routePrefix")
            if place:
                self.add_hidden(call, plugin, patterns_of(place), routing)
            elif is_for_routes(plugin):
                routing.add(call, possible_routes(call.site.span))
        else:
            self._run(
                call,
                plugin,
                self.paths(call, prefix, routing) if prefix else Patterns([""]),
                options,
                routing,
            )

    def _run(
        self, call: RouterCall, plugin: Origin, patterns: Patterns, options: Origin | None, routing: Routing
    ) -> None:
        if isinstance(plugin, Imported):
            plugin = routing.tracer.member(plugin, "default")
        if wrapper := call_of(plugin, *_WRAPPERS):
            plugin = wrapper.argument(0) or plugin
            if not is_true(option(wrapper.argument(1), "encapsulate")):
                patterns = Patterns([""])  # It shares its parent's scope, where a prefix has no effect.
        inner = Router(call.site.frame, call.site.span)
        if routing.run(plugin, [inner], call.site, *filter(None, [options])):
            self.add_mounts(call, inner, patterns, routing)
        elif not closures(plugin) and not (is_of_library(plugin) and patterns.known == [""]):
            self.add_hidden(call, plugin, patterns, routing)

    def _autoload(self, call: RouterCall, options: Origin | None, routing: Routing) -> None:
        project, given = routing.tracer.project, option(options, "dir")
        prefix = string(option(options, "options", "prefix")) or ""
        folder = folder_named(project, given) if given else None
        if folder is None:
            self.add_gap(
                call, Gap(call.site.span, "the folder of these routes is not known", prefix), routing
            )
            return
        uses_folders = option(options, "dirNameRoutePrefix") is None or is_true(
            option(options, "dirNameRoutePrefix")
        )
        for path in _autoloaded(project, folder):
            plugin = exported(routing.tracer, path, "default")
            below = posixpath.dirname(path).removeprefix(folder) if uses_folders else ""
            if is_true(option(options, "routeParams")):
                below = re.sub(r"/_+", "/:", below)
            own = string(exported(routing.tracer, path, "autoPrefix"))
            whole = string(exported(routing.tracer, path, "prefixOverride")) or join(prefix, own or below)
            wrapper = call_of(plugin, *_WRAPPERS)
            if plugin and closures(wrapper.argument(0) if wrapper else plugin):
                self._run(call, plugin, Patterns([whole]), option(options, "options"), routing)


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    return Fastify().find(project, starts, paths)


def _loads_folders(parameter: Origin) -> bool:
    """The plugin that fastify-cli serves has no caller, and is known by its use of the autoloader."""
    if not isinstance(parameter, Argument) or parameter.position or parameter.frame.arguments is not None:
        return False
    frame = parameter.frame
    return any(
        callee_name(call) == "register"
        and parameter.parameter.name in call.callee.mentions
        and is_from(frame.site(call).argument(0), *_AUTOLOAD)
        for call in flow_of(frame.code).calls
    )


def _autoloaded(project: Project, folder: str) -> list[str]:
    """In a folder with an index file, that file stands for the others."""
    scripts = [path for path in project.files if path.startswith(f"{folder}/") and is_script(path)]
    indexed = {posixpath.dirname(path) for path in scripts if re.search(r"/index\.\w+$", path)}
    return [
        path
        for path in scripts
        if not re.search(r"/(?:\.|_?auto_?hooks\.)|\.(?:d|test|spec)\.\w+$", path, re.I)
        and (posixpath.dirname(path) not in indexed or re.search(r"/index\.\w+$", path))
    ]


def _id_of(schema: Origin) -> str | None:
    """A builder of TypeBox takes it among its options."""
    holder = schema.site.positional[-1:] if isinstance(schema, Result) else [schema]
    return next((string(option(one, "$id")) for one in holder), None)


def _resolved(schema: Origin, shared: Shared) -> Origin:
    """The schema that `addSchema` was given, for one that is only a reference to it."""
    keys = entries(schema)
    made = call_of(schema, "@sinclair/typebox.Type.Ref", "typebox.Type.Ref")
    name = string(made.argument(0) if made else keys.get("$ref") if len(keys) == 1 else None)
    # A plugin may be run several times, and adds the same schema each time.
    named = {one.span: one for one in shared.get(name.removesuffix("#"), ())} if name else {}
    return named.popitem()[1] if len(named) == 1 else schema


def _read_shorthand(shared: Shared, site: Site, path: str, around: Sequence[Origin]) -> Exchange:
    second = site.argument(1)
    has_options = len(site.form.arguments) > 2 or bool(records(second))
    handler = site.argument(2) or option(second, "handler") if has_options else second
    return _read(shared, site, second if has_options else None, handler, path, around)


def _read(
    shared: Shared,
    site: Site,
    options: Origin | None,
    handler: Origin | None,
    path: str,
    around: Sequence[Origin],
) -> Exchange:
    schemas = option(options, "schema")
    stated = Stated(generic=next(iter(site.type_arguments), None))
    for key, part in (("body", "json"), ("querystring", "query"), ("query", "query")):
        if schema := option(schemas, key):
            stated.put(part, _resolved(schema, shared))
    for status, schema in entries(option(schemas, "response")).items():
        content = option(schema, "content", "application/json", "schema") or schema
        stated.put_response(status, _resolved(content, shared))
    if (options and not records(options)) or (schemas and not records(schemas)):
        stated.put("json", None)
        stated.put("query", None)
    hooks = flattened(*(option(options, hook) for hook in _HOOKS))
    return read_handlers(Handlers(FASTIFY, path, [handler] if handler else [], [*around, *hooks], stated))
