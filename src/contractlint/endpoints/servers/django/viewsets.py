"""The routers of REST framework, and the routes that a viewset implies."""

import re
from collections.abc import Iterator
from functools import partial

from contractlint.core.source import Span
from contractlint.endpoints.servers.django.exchange import View, read_exchange
from contractlint.endpoints.servers.django.regexes import paths_of
from contractlint.endpoints.servers.django.settings import Settings
from contractlint.endpoints.servers.django.views import DETAIL_ACTIONS, LIST_ACTIONS, allows, library_actions
from contractlint.endpoints.servers.python_handlers.paths import (
    from_converters,
    methods_answered,
    methods_in,
    path_texts,
    unknown_path,
    unknown_router,
)
from contractlint.endpoints.servers.python_handlers.routers import router_made, verbs_of
from contractlint.endpoints.servers.routers import Mount, Part, Route, Router
from contractlint.endpoints.servers.routing import Framework, RouterCall, Routing
from contractlint.evaluate.origins.classes import bound, find_member, member_of, own_classes
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import call_of, class_of, closures, library_names, string
from contractlint.evaluate.origins.values import Class, Instance, Origin, Site, alternatives
from contractlint.ir import form
from contractlint.notations.django.options import options_of

_ROUTERS = tuple(
    f"{module}.routers.{prefix}{kind}Router"
    for kind in ("Simple", "Default")
    for module, prefix in (
        ("rest_framework", ""),
        ("rest_framework_nested", ""),
        ("rest_framework_nested", "Nested"),
        ("rest_framework_extensions", "Extended"),
    )
)
_MAPPING = re.compile(r"(\w+)\.mapping\.(\w+)")


class RestRouters(Framework):
    name = "Django"
    methods = frozenset({"register"})
    setup = re.compile(r"Router\(|\.register\(")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def router(self, origin: Origin, routing: Routing) -> Router | None:
        router = router_made(origin, routing, _ROUTERS, ())
        if router is None or router.site is None:
            return router
        site = router.site
        if any(".Nested" in name for name in library_names(origin)):
            parents = routing.routers_of(site.argument(0, "parent_router"))
            under = paths_of(string(site.argument(1, "parent_prefix")) or "")[0]
            lookup = string(site.keyword("lookup")) or "nested"
            router.prefix = f"{parents[0].prefix if parents else ''}/{under}/{{{lookup}_pk}}"
        own = class_of(origin.of) if isinstance(origin, Instance) else None
        if own and find_member(own, "routes"):
            router.parts.append((router.made_in, unknown_router(None, origin.span, "")))
        for other in _merged_into(origin, routing):
            router.parts.append((router.made_in, Mount(other, "", site)))
        return router

    def register(self, call: RouterCall, routing: Routing) -> None:
        site = call.site
        texts, viewset = path_texts(site.argument(0, "prefix")), site.argument(1, "viewset")
        if texts is None:
            routing.add(call, unknown_path(site.span, "prefix"))
        for prefix in (path for text in texts or () for path in _paths(text)):
            named = class_of(viewset)
            parts = (
                self._routes(named, prefix, site.span)
                if named
                else [unknown_router(viewset, site.span, prefix)]
            )
            for part in parts:
                routing.add(call, part)

    def _routes(self, named: Class, prefix: str, span: Span) -> Iterator[Part]:
        keys = (string(member_of(named, name, span)) for name in ("lookup_url_kwarg", "lookup_field"))
        detail = f"{prefix}/{{{next(filter(None, keys), 'pk')}}}"
        implied = library_actions(named)
        for path, actions in ((prefix, LIST_ACTIONS), (detail, DETAIL_ACTIONS)):
            bound_to = {
                method: action
                for method, action in actions.items()
                if action in implied or find_member(named, action)
            }
            # Once a path has a view, Django sends each other method to the function of that name.
            by_name = {method: method.lower() for method in verbs_of(named)} if bound_to else {}
            for method, action in (by_name | bound_to).items():
                if allows(named, method):
                    view = View(named, self._settings, action)
                    yield Route(method, path, span, partial(read_exchange, view, method))
        for name, site, mapped in _extra_actions(named):
            is_detail = site.argument(1, "detail")
            above = detail if is_detail and truth_of(is_detail) else prefix
            texts = path_texts(site.keyword("url_path"))
            if texts is None:
                yield unknown_router(None, site.span, above)
            listed = methods_in(site.argument(0, "methods"))
            own = dict.fromkeys(methods_answered(listed), name)
            for method, action in (own | mapped).items():
                view = View(named, self._settings, action, options_of(site).given, is_shared=len(own) > 1)
                for path in (path for text in texts or () for path in _paths(text or name)):
                    yield Route(method, f"{above}/{path}", site.span, partial(read_exchange, view, method))
        if any(
            name.endswith("ViewSet") and not name.startswith("rest_framework")
            for name in library_names(named)
        ):
            yield unknown_router(named, span, prefix)


def _paths(text: str) -> list[str]:
    """A router takes regular expressions, unless it is told to take converters."""
    return [from_converters(text)] if "<" in text and "(" not in text else paths_of(text)


def _merged_into(origin: Origin, routing: Routing) -> Iterator[Router]:
    """The other routers in `router.registry.extend(other.registry)`."""
    module = routing.tracer.module_at(origin.span)
    for statement in module.outline():
        if statement.kind == "statement" and ".registry" in statement.extent.text:
            frame = routing.tracer.frame_of(statement)
            match statement.form:
                case form.Call(
                    callee=form.Member(target=form.Member(target=own)), arguments=[form.Member(target=other)]
                ):
                    if origin in alternatives(frame.trace(own)):
                        yield from routing.routers_of(frame.trace(other))


def _extra_actions(named: Class) -> Iterator[tuple[str, Site, dict[str, str]]]:
    """The name of each, its decorator, and the methods that `@name.mapping.delete` sends elsewhere."""
    methods = {
        definition.name: (owner, definition)
        for owner in reversed(own_classes(named))
        for definition in owner.form.definitions
    }
    headers = {
        name: definition.extent.source.text[definition.extent.start : definition.span.start]
        for name, (_, definition) in methods.items()
    }
    mappings = [
        (found[1], found[2].upper(), name)
        for name, text in headers.items()
        for found in _MAPPING.finditer(text)
    ]
    for name, (owner, definition) in methods.items():
        for function in closures(bound(owner, definition, owner)) if "action" in headers[name] else ():
            for decorator in function.decorators:
                if site := call_of(decorator, "rest_framework.decorators.action"):
                    yield name, site, {method: other for action, method, other in mappings if action == name}
