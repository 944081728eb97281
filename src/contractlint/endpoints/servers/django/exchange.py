"""What a view reads and sends for one method, whether its own code or REST framework's handles it."""

import re
from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.endpoints.model import ANY_METHOD, Exchange
from contractlint.endpoints.payloads import nothing, shape_of
from contractlint.endpoints.servers.django.pagination import (
    library_page,
    may_skip_paging,
    page_replies,
    paginator_of,
)
from contractlint.endpoints.servers.django.settings import Settings
from contractlint.endpoints.servers.python_handlers.replies import (
    Reply,
    answer,
    construction,
    is_refusal,
    json_in,
    own_decorators,
    returned_replies,
    status_of,
)
from contractlint.endpoints.servers.python_handlers.requests import (
    READS_A_REQUEST,
    Accessors,
    RequestReader,
    for_one_method,
    loosened,
    merged,
    open_request,
    opened,
    without_blank_body,
)
from contractlint.endpoints.servers.routers import Mount
from contractlint.endpoints.usage import sites_in
from contractlint.evaluate.origins.assumptions import instance_with, unreached
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import member_of, own_classes
from contractlint.evaluate.origins.queries import closures, library_names
from contractlint.evaluate.origins.search import mentions
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Frame,
    Given,
    Library,
    Literal,
    Origin,
    Result,
    Site,
    alternatives,
    items_of,
)
from contractlint.ir.form import Constant, Form, Member
from contractlint.notations.django.instances import serializer_made, serializer_of_view
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Array, Shape
from contractlint.shapes.rewriting import camel_case, renamed

_ACCESSORS = Accessors(
    (".query_params", ".GET"), (".data",), (".POST", ".FILES"), (), (".body", ".stream"), either=(".data",)
)
_WRITING_ACTIONS = ("create", "update", "partial_update")
_ACTIONS = ("list", "retrieve", "destroy", *_WRITING_ACTIONS)
_READS_THE_QUERY = re.compile(r"\.(?:query_params|GET)\b")
_READS_THE_BODY = re.compile(r"\bself\.request\.(?:data|POST|FILES|body)\b|\.initial_data\b")
_CHANGES_THE_DATA = re.compile(
    r"\b(?!request\b|self\b)\w+\.data(?:\[[^\]]*\])* *=(?!=)|\b(?!request\b|self\b)\w+\.data\.update\("
)
_CHANGES_THE_REQUEST = re.compile(
    r"request\.data(?:\[[^\]]*\] *=(?!=)|\.update\(|\.setdefault\()|\._full_data"
)
_PLAIN_RENDERERS = ("rest_framework.renderers.", "drf_orjson_renderer.", "drf_ujson.")
_ERROR_RESPONSES = re.compile(r"HttpResponse(?:BadRequest|Forbidden|NotFound|NotAllowed|Gone|ServerError)")


class View(Struct, eq=False):
    code: Class | Closure | None
    settings: Settings
    action: str = ""
    """The name of the method that handles the request."""
    options: dict[str, Origin] = {}
    """What `as_view` or `@action` sets on the instance."""
    is_viewset: bool = True
    is_shared: bool = False
    """The same code answers other methods too."""


def read_exchange(view: View, method: str, path: str, mounts: Sequence[Mount]) -> Exchange:
    return _ViewReader(view, view.code, method).read() if view.code else Exchange()


class _ViewReader:
    def __init__(self, view: View, code: Class | Closure, method: str) -> None:
        span = code.span
        self._view, self._code, self._method = view, code, method
        known: dict[str, Origin] = {} if method == ANY_METHOD else {"method": Literal(span, method)}
        self._request = instance_with(Library(span, "django.http.HttpRequest"), known)
        members = view.options | {"request": self._request}
        members |= {"action": Literal(span, view.action)} if view.is_viewset else {}
        self._instance = instance_with(code, members) if isinstance(code, Class) else None

    def read(self) -> Exchange:
        action, handler = self._view.action, self._handler()
        if handler:
            exchange = self._of_handler(handler)
        elif action in _ACTIONS:
            exchange = answer(
                Exchange(nothing(self._code.span), self._generic_body(action)), self._generic(action)
            )
        else:
            return Exchange()
        if self._view.is_shared:
            for_one_method(exchange, self._method)
        if action == "partial_update":
            exchange.body = loosened(exchange.body)
        if isinstance(self._code, Class):
            self._allow_for_hooks(exchange, self._code, handler)
        return without_blank_body(self._rendered(exchange))

    def _member(self, name: str) -> Origin | None:
        return member_of(self._instance, name, self._code.span) if self._instance else None

    def _handler(self) -> Closure | None:
        if isinstance(self._code, Closure):
            return self._code
        action = self._view.action
        found = self._member(action) or (self._member("update") if action == "partial_update" else None)
        return next(iter(closures(found)), None)

    def _of_handler(self, handler: Closure) -> Exchange:
        frame = enter(handler, Given([self._request]))
        dead = unreached(frame)
        # `self.request` is the same request, so the instance is followed too.
        names = [parameter.name for parameter in handler.form.parameters[: 2 if self._instance else 1]]
        reader = RequestReader(
            lambda origin: origin is self._request,
            _ACCESSORS,
            handler.span,
            partial(is_refusal, self._unwrap),
            lambda site: self._inherited(site) in (*_ACTIONS, "check_object_permissions"),
            dead,
        )
        exchange = reader.follow(frame, names).read()
        inherited = {self._inherited(site) for site in sites_in(reader.reach) if site.form not in dead}
        for action in inherited.intersection(_WRITING_ACTIONS):
            # The handler may have changed the data before it calls the library's own action.
            generic = self._generic_body(action)
            is_changed = mentions(handler.span, _CHANGES_THE_REQUEST)
            exchange.body = merged(loosened(generic) if is_changed else generic, exchange.body)
        if any(mentions(decorator.span, READS_A_REQUEST) for decorator in own_decorators(handler)):
            open_request(exchange)
        return answer(exchange, self._replies(frame, dead))

    def _replies(self, frame: Frame, dead: set[Form] | None = None) -> list[Reply]:
        if mentions(frame.code.span, _CHANGES_THE_DATA):
            return [Reply(None)]
        return list(returned_replies(frame, self._unwrap, dead))

    def _inherited(self, site: Site) -> str:
        """The name of the library's method that a call on the view reaches."""
        match alternatives(site.callee):
            case [Attribute(owner=owner, name=name)] if self._instance in alternatives(owner):
                return name
        return ""

    def _unwrap(self, origin: Origin) -> list[Reply] | None:
        if isinstance(origin, Result) and (action := self._inherited(origin.site)) in _ACTIONS:
            return self._generic(action)
        name, site = construction(origin) or ("", None)
        if site is None:
            return [Reply(None)]
        data = _content(site)
        if name == "get_paginated_response" and data:
            return self._paged(site, shape_of(data))
        status = status_of(site.argument(1, "status") if name == "Response" else site.keyword("status"))
        if name in ("Response", "JsonResponse"):
            return [Reply(shape_of(data) if data else None, status)]
        content = json_in(site.argument(0, "content")) if name == "HttpResponse" else None
        return [Reply(content, 400 if _ERROR_RESPONSES.fullmatch(name) else status)]

    def _paged(self, site: Site, results: Shape) -> list[Reply]:
        if self._instance and self._inherited(site):
            paginator = paginator_of(self._instance, self._view.settings)
            return page_replies(paginator, results, self._replies) if paginator else []
        owners = [callee.owner for callee in alternatives(site.callee) if isinstance(callee, Attribute)]
        return [Reply(library_page(owners[0], results) if owners else None)]

    def _serializer(self, *, is_partial: bool = False) -> Declaration | None:
        override = self._member("get_serializer")
        if override and not re.search(r"super\(.*\)\.get_serializer\(|serializer_class", override.span.text):
            return None
        return serializer_of_view(self._instance, is_partial=is_partial) if self._instance else None

    def _generic_body(self, action: str) -> Declaration | None:
        if action not in _WRITING_ACTIONS:
            return nothing(self._code.span)
        override = self._member("get_serializer")
        is_partial = self._method == "PATCH" or "partial" in "".join(
            found.span.text for found in (override, self._handler()) if found
        )
        return None if override and "many" in override.span.text else self._serializer(is_partial=is_partial)

    def _generic(self, action: str) -> list[Reply]:
        """What the mixins of REST framework send."""
        if action == "destroy":
            return [Reply(None, 204)]
        serializer = self._serializer()
        if serializer is None or self._instance is None:
            return [Reply(None, 201 if action == "create" else None)]
        if action != "list":
            return [Reply(serializer.writes, 201 if action == "create" else None)]
        results = Array(serializer.span, serializer.writes)
        paginator = paginator_of(self._instance, self._view.settings)
        if self._member("get_paginated_response") or self._member("paginator"):
            return [Reply(None)]
        if paginator is None:
            return [Reply(results)]
        bare = [Reply(results)] if may_skip_paging(paginator, self._instance, self._view.settings) else []
        return page_replies(paginator, results, self._replies) + bare

    def _allow_for_hooks(self, exchange: Exchange, named: Class, handler: Closure | None) -> None:
        """Filters, paginators and the other methods of the class may read the request too."""
        others = [
            definition.extent
            for owner in own_classes(named)
            for definition in owner.form.definitions
            if definition.name not in ("get", "post", "put", "patch", "delete", *_ACTIONS, self._view.action)
        ]
        is_plain = all(
            name.endswith((".View", ".APIView", ".ViewSet", "Mixin", ".Generic"))
            for name in library_names(named)
        )
        if not is_plain or any(mentions(extent, _READS_THE_QUERY) for extent in others):
            exchange.query = opened(exchange.query)
        if any(mentions(extent, _READS_THE_BODY) for extent in others):
            exchange.body = opened(exchange.body)
        if self._member("finalize_response"):
            exchange.response = None

    def _rendered(self, exchange: Exchange) -> Exchange:
        """A renderer or a parser other than the library's own changes every body."""
        settings, span = self._view.settings, self._code.span
        listed = self._member("renderer_classes") or settings.of_rest_framework(
            "DEFAULT_RENDERER_CLASSES", span
        )
        first = settings.named_class(next(iter(items_of(listed)), None)) if listed else None
        if first is None or (isinstance(first, Library) and first.name.startswith(_PLAIN_RENDERERS)):
            return exchange
        if any("CamelCase" in name for name in library_names(first)):
            # A subclass may put the data in an envelope.
            sent = exchange.response if isinstance(first, Library) else None
            body, response = _in_camel_case(exchange.body), _in_camel_case(sent)
            return replace(exchange, query=None, body=opened(body), response=response)
        if "json_api" in first.span.text:
            return replace(exchange, response=None, body=None)
        return replace(exchange, response=None, payload=exchange.response)


def _content(response: Site) -> Origin | None:
    """`serializer.data` is what it writes, even if one of its fields is named `data`."""
    match response.form.arguments[:1]:
        case [Member(target=target, key=Constant(value="data"), subscript=False) as node]:
            owner = response.frame.trace(target)
            if not isinstance(response.frame.trace(node), Attribute) and serializer_made(owner):
                return Attribute(node.span, owner, "data")
    return response.argument(0, "data")


def _in_camel_case(declaration: Declaration | None) -> Declaration | None:
    if declaration is None:
        return None
    reads, writes = renamed(declaration.reads, camel_case), renamed(declaration.writes, camel_case)
    return replace(declaration, reads=reads, writes=writes)
