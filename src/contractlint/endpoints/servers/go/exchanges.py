"""From what a handler was seen to do, to the shapes of its query, its body and its response."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.go_values import decoded_type, sent_by_go
from contractlint.endpoints.model import ANY_METHOD, Encoding, Exchange
from contractlint.endpoints.payloads import inferred, nothing
from contractlint.endpoints.servers.go.handlers import read_handler
from contractlint.endpoints.servers.go.reading import Reading
from contractlint.endpoints.servers.go.requests import CONTEXTS
from contractlint.endpoints.servers.go.required import (
    preset_fields,
    required_keys,
    with_query_words,
    with_required_fields,
)
from contractlint.endpoints.servers.go.statuses import is_success
from contractlint.endpoints.servers.routers import Mount
from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.evaluate.origins.values import Closure, Origin, Site, Type
from contractlint.ir.form import Function
from contractlint.notations.go.forms import form_fields, has_tag, keys_tagged, unvalidated
from contractlint.notations.stated import declaration_of
from contractlint.notations.views import forced
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import Anything, Field, Object, Shape, union
from contractlint.shapes.normal import normalize

DECODER = Notation("Go", "parser")
"""A handler's types are enforced, since a request is decoded into them."""

_MAX_WRAPPERS = 4
_NO_CONTENT = 204
_WITHOUT_BODY = ("GET", "HEAD", "DELETE")
_TAGS_BESIDE_BODY = ("param", "params", "uri", "header", "reqHeader")
_WHOLE_REQUEST = frozenset(("request", *CONTEXTS))


class Exchanges:
    def __init__(self) -> None:
        self._middleware: dict[Site, int] = {}
        self._read_before: dict[tuple[Function, ...], Reading] = {}

    def add_middleware(self, site: Site, first: int) -> None:
        """It is in the arguments of a call, from the place `first` on."""
        self._middleware[site] = first

    def read(self, method: str, handlers: Sequence[Origin], path: str, mounts: Sequence[Mount]) -> Exchange:
        reading, span = read_handler(handlers[-1], method), handlers[-1].span
        earlier = [found for handler in handlers[:-1] for found in self._readings(handler)]
        for before in earlier:
            reading.targets += before.targets
        request = _Request(reading, method, span)
        for before in (*earlier, *self._shared_readings):
            request.allow(before.query_keys)
        if "{*" in path and len(reading.replies) > 1:
            # It may tell several paths apart by itself, so only a type that all of them send is known.
            response = _response(reading)
            return Exchange(response=response if response and response.name else None)
        status = next(filter(is_success, reading.statuses), None) or 200
        body = request.body()
        return Exchange(
            request.query(),
            body,
            _response(reading),
            "form" if request.is_form else "json",
            takes_only=request.only_encoding(),
            status=status,
            is_pooled=request.is_pooled,
            read_path_keys=lambda: reading.path_keys,
        )

    @cached_property
    def _shared_readings(self) -> list[Reading]:
        """Which middleware runs for a route is not worked out: a key that any of it reads counts as read."""
        distinct = {site.form: site.positional[first:] for site, first in self._middleware.items()}
        return [
            found
            for listed in distinct.values()
            for middleware in listed
            for found in self._readings(middleware)
        ]

    def _readings(self, middleware: Origin) -> Iterator[Reading]:
        """Middleware is a handler itself, or a function from the next handler to one."""
        for closure in closures(middleware):
            known = self._read_before.get(key := _functions_in(closure))
            if known is None or known.targets:  # What it decodes into may differ from route to route.
                handler = returned(enter(closure)) if "Handler" in closure.form.returns else closure
                known = self._read_before[key] = read_handler(handler, ANY_METHOD)
            yield known


class _Request:
    """Sorts what a handler reads into the query and the body."""

    def __init__(self, reading: Reading, method: str, span: Span) -> None:
        self._reading = reading
        self._span = span
        self._lost: set[str] = set(reading.lost)
        self._query = with_query_words(_keys(reading.query_keys, required_keys(reading)), reading)
        self._form = _keys(reading.form_keys | reading.body_keys, set())
        self._decoded: list[tuple[Type, Origin]] = []
        self._is_query_stated = bool(self._query)
        self.is_pooled = False
        for effect, target in reading.targets:
            self._add_target(effect, target, method)
        self.allow(reading.form_keys)  # `FormValue` looks in the query too.
        self._is_query_stated |= bool(reading.form_keys) and method in _WITHOUT_BODY
        self.is_form = bool(self._form) and not self._decoded and method not in _WITHOUT_BODY

    def allow(self, keys: dict[str, Span]) -> None:
        self._query = _keys(keys, set()) | self._query

    def query(self) -> Declaration | None:
        is_open = not self._lost.isdisjoint({*_WHOLE_REQUEST, "url", "query", "form"})
        if not self._is_query_stated and (is_open or not self._decoded):
            return None
        return self._declared(self._query, is_open)

    def body(self) -> Declaration | None:
        is_open = not self._lost.isdisjoint({*_WHOLE_REQUEST, "form"})
        if self.is_form:
            return self._declared(self._form, is_open or "body" in self._lost)
        if self._reading.body_keys:
            return None  # The decoded type is only a part of the form, or one of two kinds of body.
        declarations = {
            forced(found.reads).span: found
            for stated, _ in self._decoded
            if (found := declaration_of(stated))
        }
        if len(declarations) == 1 and "decoder" not in self._lost:
            (declaration,) = declarations.values()
            stated, target = self._decoded[0]
            shape = unvalidated(stated) if self._skips_rules(stated) else declaration.reads
            reads = with_required_fields(shape, stated, target, self._reading)
            return replace(
                declaration, notation=DECODER, reads=_without_need(reads, self._bound_elsewhere(stated))
            )
        reads_none = not (is_open or self._decoded or self._form or self._lost & {"body", "decoder"})
        # Echo binds a body whatever the method is.
        reads_none &= not any(effect == "bind_echo" for effect, _ in self._reading.targets)
        return nothing(self._span) if reads_none and self._is_query_stated else None

    def _bound_elsewhere(self, stated: Type) -> set[str]:
        """The keys of the fields that a binder fills from the path or a header, or Echo from the query."""
        is_echo = any(effect == "bind_echo" for effect, _ in self._reading.targets)
        return keys_tagged(stated, (*_TAGS_BESIDE_BODY, "query") if is_echo else _TAGS_BESIDE_BODY)

    def only_encoding(self) -> Encoding | None:
        reading = self._reading
        if reading.lost:
            return None
        if self.is_form:
            return None if reading.targets else "form"
        is_json = all(effect in ("decode", "bind_json") for effect, _ in reading.targets)
        return "json" if self._decoded and is_json and not self._form else None

    def _skips_rules(self, stated: Type) -> bool:
        """Only gin applies `binding` tags. `validate` tags count in a project that has a validator."""
        is_bound_by_gin = any(effect in ("bind", "bind_json") for effect, _ in self._reading.targets)
        return not is_bound_by_gin and not (has_tag(stated, "validate") and _has_validator(stated))

    def _add_target(self, effect: str, target: Origin, method: str) -> None:
        stated = decoded_type(target)
        tag = {"bind_echo": "query", "bind_fiber_query": "query", "bind_form": "schema"}.get(effect, "form")
        is_bound = effect in ("bind", "bind_echo")
        # For all but GET, gin goes by the request's content type.
        takes_json = (effect, method) == ("bind", "DELETE") and stated and not has_tag(stated, tag)
        from_query = effect in ("bind_query", "bind_fiber_query", "bind_form") or (
            is_bound and method in _WITHOUT_BODY and not takes_json
        )
        if stated is None:
            self._lost.add("query" if from_query else "decoder")
            return
        if from_query or (is_bound and has_tag(stated, tag)):
            fields = form_fields(stated, tag, preset_fields(target), is_tag_needed=effect == "bind_echo")
            self._lost |= {"query"} if fields is None else set()
            self._add_query_fields(fields or {}, is_only_source=from_query and effect != "bind_form")
        if is_bound and not from_query and has_tag(stated, "form") and not has_tag(stated, "json"):
            self._form |= form_fields(stated, "form", preset_fields(target)) or {}
        elif not from_query or (method == "DELETE" and is_bound):
            self._decoded.append((stated, target))
            self.is_pooled |= from_query and has_tag(stated, tag)
        self._lost |= {"form"} if effect == "bind_form" else set()

    def _add_query_fields(self, fields: dict[str, Field], *, is_only_source: bool) -> None:
        self._is_query_stated |= is_only_source
        self._query |= (
            fields if is_only_source else _keys({name: field.span for name, field in fields.items()}, set())
        )

    def _declared(self, fields: dict[str, Field], is_open: bool) -> Declaration:
        # A client that nests its parameters sends `page[size]` as a key of `page`.
        nested = {name.partition("[")[0]: field.span for name, field in fields.items() if "[" in name}
        span = next((field.span for field in fields.values()), self._span)
        shape = Object(span, _keys(nested, set()) | fields, Anything(span) if is_open else None)
        return Declaration("", span, DECODER, shape, shape)


def _without_need(shape: Shape, keys: set[str]) -> Shape:
    records = normalize(shape).shapes(Object) if keys else []
    if len(records) != 1:
        return shape
    fields = records[0].fields
    return replace(
        records[0],
        fields=fields | {key: replace(fields[key], optional=True) for key in fields if key in keys},
    )


def _has_validator(stated: Type) -> bool:
    """Tools that write documents read these tags too. A module with no dependencies shows nothing."""
    project = stated.frame.tracer.project
    modules = [path for path in project.files if path.rpartition("/")[2] == "go.mod"]
    if not any(paths_mentioning(project, modules, "require")):
        return True
    return any(
        paths_mentioning(project, (path for path in project.files if path.endswith(".go")), "/validat")
    )


def _keys(places: dict[str, Span], required: set[str]) -> dict[str, Field]:
    return {name: Field(name, span, Anything(span), name not in required) for name, span in places.items()}


def _functions_in(closure: Closure, depth: int = 0) -> tuple[Function, ...]:
    """Its own code, and that of the functions which its maker was given."""
    given = closure.frame.arguments.positional if closure.frame.arguments and depth < _MAX_WRAPPERS else ()
    inner = (
        found
        for argument in given
        for wrapped in closures(argument)
        for found in _functions_in(wrapped, depth + 1)
    )
    return (closure.form, *inner)


def _response(reading: Reading) -> Declaration | None:
    """A reply whose status is worked out at run time is taken for an error."""
    replies = [reply for reply in reading.replies if is_success(reply.status) and reply.status != _NO_CONTENT]
    if not replies or not reading.lost.isdisjoint({"writer", "encoder"}):
        return None
    sent = [sent_by_go(reply.value, reading.frames) if reply.value else None for reply in replies]
    known = {declaration.writes: declaration for declaration in sent if declaration}
    if None in sent:
        return None
    first, *others = known.values()
    return inferred("", union(first.span, *_without_blanks(list(known)))) if others else first


def _without_blanks(shapes: list[Shape]) -> list[Shape]:
    """An envelope that reports a failure with status 200 has no data, which says nothing of the others'."""
    fields = [field for shape in shapes if isinstance(shape, Object) for field in shape.fields.values()]
    blank = {field for field in fields if normalize(field.shape).kinds == {"null"}}
    filled = {field.name for field in fields if field not in blank}
    dropped = {field for field in blank if field.name in filled}
    return [
        replace(shape, fields={name: field for name, field in shape.fields.items() if field not in dropped})
        if isinstance(shape, Object) and not dropped.isdisjoint(shape.fields.values())
        else shape
        for shape in shapes
    ]
