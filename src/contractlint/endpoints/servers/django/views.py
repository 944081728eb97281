"""The methods that a view answers: a function with its decorators, or a class with its bases."""

import re
from collections.abc import Iterator
from functools import partial

from contractlint.core.source import Span
from contractlint.endpoints.model import ANY_METHOD
from contractlint.endpoints.servers.django.exchange import View, read_exchange
from contractlint.endpoints.servers.django.settings import Settings
from contractlint.endpoints.servers.python_handlers.paths import methods_answered, methods_in
from contractlint.endpoints.servers.python_handlers.routers import verbs_of, view_class
from contractlint.endpoints.servers.routers import Route
from contractlint.evaluate.origins.classes import find_member, member_of
from contractlint.evaluate.origins.queries import library_names, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Class,
    Closure,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
)
from contractlint.notations.django.options import options_of

LIST_ACTIONS = {"GET": "list", "POST": "create"}
DETAIL_ACTIONS = {"GET": "retrieve", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"}
_PLAIN_BASES = re.compile(
    r"rest_framework\.|django\.views\.(?:generic\.)?(?:base\.)?View$|.*Mixin$|typing\.|abc\."
)
_REQUIRED_METHODS = {"require_GET": ["GET"], "require_POST": ["POST"], "require_safe": ["GET", "HEAD"]}
_MAX_WRAPPERS = 6


def routes_of_view(view: Origin, path: str, span: Span, settings: Settings) -> Iterator[Route]:
    for method, found in _handlers(view, settings, 0).items():
        yield Route(method, path, span, partial(read_exchange, found, method))


def library_actions(named: Class) -> set[str]:
    """What the mixins and generic views of REST framework give a class, by the words in their names."""
    found: set[str] = set()
    for name in library_names(named):
        last = name.rpartition(".")[2]
        if last.endswith("ModelViewSet"):
            last = "ListRetrieve" if "ReadOnly" in last else "ListCreateRetrieveUpdateDestroy"
        elif not last.endswith(("ModelMixin", "APIView")):
            continue
        found.update(map(str.lower, re.findall("List|Create|Retrieve|Update|Destroy", last)))
    return found | {"partial_update"} if "update" in found else found


def allows(named: Class, method: str, given: Origin | None = None) -> bool:
    allowed = methods_in(given or member_of(named, "http_method_names", named.span))
    return not allowed or method in allowed


def _handlers(origin: Origin | None, settings: Settings, depth: int) -> dict[str, View]:
    match alternatives(origin) if depth < _MAX_WRAPPERS else []:
        case [Closure() as function]:
            methods = _decorated_methods(function)
            return dict.fromkeys(
                methods, View(function, settings, is_shared=len(methods) > 1 or ANY_METHOD in methods)
            )
        case [Result(site=site)]:
            if named := view_class(site):
                return _of_class(named, site, settings)
            # A library's decorator, such as `csrf_exempt`, is called on the view.
            return _handlers(site.argument(0), settings, depth + 1)
    return {ANY_METHOD: View(None, settings)}


def _decorated_methods(function: Closure) -> list[str]:
    for decorator in function.decorators:
        for name in (name.rpartition(".")[2] for name in library_names(decorator)):
            if name in _REQUIRED_METHODS:
                return _REQUIRED_METHODS[name]
            if name in ("api_view()", "require_http_methods()") and isinstance(decorator, Result):
                listed = decorator.site.argument(0, "http_method_names") or decorator.site.keyword(
                    "request_method_list"
                )
                methods = methods_in(listed)
                return methods_answered(methods)
    return [ANY_METHOD]


def _of_class(named: Class, site: Site, settings: Settings) -> dict[str, View]:
    given = options_of(site).given
    match alternatives(site.argument(0, "actions")):
        case [Record() as actions]:
            entries = contents_of(actions).entries.items()
            return {
                verb.upper(): View(named, settings, string(entry.value) or "", given)
                for verb, entry in entries
            }
    implied = library_actions(named) if any(name.endswith("APIView") for name in library_names(named)) else ()
    views = {
        method: View(named, settings, action, given, is_viewset=False)
        for method, action in (*DETAIL_ACTIONS.items(), *LIST_ACTIONS.items())
        if action in implied
    }
    views |= {
        method: View(named, settings, method.lower(), given, is_viewset=False) for method in verbs_of(named)
    }
    views = {
        method: view
        for method, view in views.items()
        if allows(named, method, given.get("http_method_names"))
    }
    has_more = any(not _PLAIN_BASES.match(name) or ".authtoken." in name for name in library_names(named))
    if has_more or (not views and find_member(named, "dispatch")):
        views[ANY_METHOD] = View(None, settings)
    return views
