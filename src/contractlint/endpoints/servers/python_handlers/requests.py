"""The query and the body that a handler reads from its request, key by key or through a parser."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain

from msgspec import Struct
from msgspec.structs import astuple, replace

from contractlint.core.source import Span
from contractlint.endpoints.model import ANY_METHOD, Exchange
from contractlint.endpoints.payloads import INFERRED, inferred
from contractlint.endpoints.python_values import PARSERS, model_of
from contractlint.endpoints.servers.limits import Limit
from contractlint.endpoints.servers.refusals import Refusals, narrowed
from contractlint.endpoints.usage import Reach, Usage, key_read, reach_of, usage_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import is_from, is_from_under, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Attribute, Frame, Library, Origin, Result, Site, alternatives
from contractlint.ir.form import Block, Form, Function, Member, Property, Spread, Unsupported
from contractlint.notations.django.instances import serializer_made
from contractlint.notations.marshmallow import used_schema
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Object
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize

READS_A_REQUEST = re.compile(
    r"\.(?:args|values|query_params|GET|POST|FILES|data|json|get_json|form|files|body)\b"
)
_DECODERS = ("json.loads", "orjson.loads", "ujson.loads", "simplejson.loads", "flask.json.loads")
_DECODED = "%json"
_SAME_VALUE = re.compile(r"\.(?:to_dict|dict|copy|decode)\(\)$")
_READ_NO_KEYS = (
    *("builtins.isinstance", "builtins.hasattr", "builtins.print", "builtins.len", "builtins.bool"),
    *("logging.", "loguru."),
    *("django.shortcuts.", "django.contrib.messages.", "django.contrib.auth.log", "rest_framework.reverse."),
)


class Accessors(Struct, frozen=True):
    """How the parts of one framework's request are reached, as in `.args` or `.get_json()`."""

    query: tuple[str, ...]
    json: tuple[str, ...]
    form: tuple[str, ...]
    raw_query: tuple[str, ...]
    raw_body: tuple[str, ...]
    either: tuple[str, ...] = ()
    """Those among `json` that parse a form too."""


class RequestReader(Struct, eq=False, dict=True):
    is_request: Callable[[Origin], bool]
    accessors: Accessors
    span: Span
    is_refusal: Callable[[Origin], bool] = lambda _: False
    is_followed: Callable[[Site], bool] = lambda _: False
    """Says which calls that get the whole request are accounted for."""
    unreached: set[Form] = set()
    reach: Reach = {}
    _accesses: dict[Origin, str | None] = {}

    def follow(self, frame: Frame, names: Iterable[str]) -> "RequestReader":
        """Takes in a frame in which these names hold the request, and the functions that it is passed to."""
        for reached, held in reach_of(frame, names, self._gets_a_part).items():
            self.reach[reached] = held | self.reach.get(reached, set())
        return self

    def _gets_a_part(self, site: Site) -> bool:
        """A call that gets only something like `request.user` is not worth reading."""
        parts = {"", _DECODED, *chain.from_iterable(astuple(self.accessors))}
        keywords = (part.value for part in site.keywords.form.parts if isinstance(part, Property))
        return any(
            self._access(site.frame.trace(node)) in parts for node in (*site.form.arguments, *keywords)
        )

    def read(self) -> Exchange:
        accessors = self.accessors
        query = self._part(accessors.query, accessors.raw_query)
        form = self._part(accessors.form, ())
        body = self._part((*accessors.json, _DECODED), accessors.raw_body)
        if has_keys(form) and not has_keys(body) and not self._usage((*accessors.json, _DECODED)).escapes:
            return Exchange(query, form, encoding="form", takes_only="form" if is_empty(body) else None)
        if has_keys(form):
            return Exchange(query, merged(loosened(body), loosened(form)))
        if not is_empty(form):
            return Exchange(query, opened(body))
        is_json = has_keys(body) and is_empty(self._part(accessors.either, accessors.raw_body))
        return Exchange(query, body, takes_only="json" if is_json else None)

    def _part(self, accesses: tuple[str, ...], raw_accesses: tuple[str, ...]) -> Declaration | None:
        usage, raw = self._usage(accesses), self._usage(raw_accesses)
        sites = dict.fromkeys(site for site, _ in (*usage.passed_to, *raw.passed_to))
        parsers = [
            parser for site in sites if site.form not in self.unreached and (parser := _parser_of(site))
        ]
        usage.escapes |= raw.escapes or self._is_given_away
        if usage.keys.pop(("[]",), None):
            usage.escapes = True
        found: Declaration | None = usage.keys_read("", self.span)
        for parser in parsers:
            found = merged(parser if len(parsers) == 1 else loosened(parser), found)
        filled = self._filled(accesses) if has_keys(found) else set()
        if filled != set():
            return loosened(found, filled)
        words = {
            key: limit.words
            for limit in (self._limits if has_keys(found) and not parsers else ())
            if limit.source
            if (key := key_read(limit.frame.trace(limit.source), lambda one: self._access(one) in accesses))
        }
        return narrowed(found, words)

    @cached_property
    def _limits(self) -> list[Limit]:
        return list(Refusals(self.reach, self.is_refusal, self.unreached).limits())

    def _filled(self, accesses: tuple[str, ...]) -> set[str] | None:
        """The keys that the handler puts in before it parses the data; None if they may be any."""
        filled: set[str | None] = set()
        for frame in self.reach:
            flow = flow_of(frame.code)
            for target in (write.target for write in flow.writes):
                if isinstance(target, Member) and self._access(frame.trace(target.target)) in accesses:
                    filled.add(string(frame.trace(target.key)))
            for call in (call for call in flow.calls if callee_name(call) in ("update", "setdefault")):
                if (
                    isinstance(call.callee, Member)
                    and self._access(frame.trace(call.callee.target)) in accesses
                ):
                    filled.add(None)
        return None if None in filled else set(filter(None, filled))

    def _usage(self, accesses: tuple[str, ...]) -> Usage:
        words = {access.strip(".()") for access in accesses} | ({"loads"} if _DECODED in accesses else set())
        if not any(word in frame.code.span.text for frame in self.reach for word in words):
            return Usage()
        return usage_of(
            self.reach,
            lambda origin: self._access(origin) in accesses,
            is_understood=lambda site: (
                is_from(site.callee, *_DECODERS) or _is_harmless(site) or bool(_parser_of(site))
            ),
            is_refusal=self.is_refusal,
        )

    @cached_property
    def _is_given_away(self) -> bool:
        if any(_is_unreadable(frame.code) for frame in self.reach):
            return True
        passed = usage_of(self.reach, self.is_request).passed_to
        return not all(_is_harmless(site) or self.is_followed(site) for site, _ in passed)

    def _access(self, origin: Origin | None) -> str | None:
        """How a value is reached from the request, as in `.args`."""
        if origin is not None and origin not in self._accesses:
            self._accesses[origin] = None  # A value may lead back to itself.
            found = (self._last_step(option) for option in alternatives(origin))
            self._accesses[origin] = next((access for access in found if access is not None), None)
        return self._accesses[origin] if origin else None

    def _last_step(self, option: Origin) -> str | None:
        if self.is_request(option):
            return ""
        match option:
            case Library() if "." in option.name:
                owner, _, name = option.name.rpartition(".")
                above, step = self._last_step(Library(option.span, owner)), f".{name}"
            case Attribute():
                above, step = self._access(option.owner), f".{option.name}"
            case Result(site=site) if callee_name(site.form) == "loads" and is_from(site.callee, *_DECODERS):
                return _DECODED if self._access(site.argument(0)) in self.accessors.raw_body else None
            case Result(site=site):
                above, step = self._access(site.callee), "()"
            case _:
                return None
        return None if above is None else _SAME_VALUE.sub("", above + step)


def _is_unreadable(function: Form) -> bool:
    body = function.body if isinstance(function, Function) else function
    return any(isinstance(step, Unsupported) for step in (body.steps if isinstance(body, Block) else (body,)))


def _is_harmless(site: Site) -> bool:
    return is_from_under(site.callee, *_READ_NO_KEYS)


def _parser_of(site: Site) -> Declaration | None:
    """The serializer or the model that a call gives the data to."""
    if serializer := serializer_made(site.frame.trace(site.form)):
        return serializer
    match alternatives(site.callee):
        case [Attribute(owner=owner)] if callee_name(site.form) in PARSERS:
            return model_of(owner)
        case [Attribute(owner=owner, name="load" | "loads")]:
            return used_schema(owner, site)
    if site.form.arguments or not any(isinstance(part, Spread) for part in site.keywords.form.parts):
        return None
    model = model_of(site.callee)
    return loosened(model) if len(site.keywords.form.parts) > 1 else model


def as_object(declaration: Declaration | None) -> Object | None:
    options = normalize(declaration.reads).options if declaration else []
    return options[0].shape if len(options) == 1 and isinstance(options[0].shape, Object) else None


def has_keys(declaration: Declaration | None) -> bool:
    record = as_object(declaration)
    return bool(record.fields) if record else declaration is not None


def is_empty(declaration: Declaration | None) -> bool:
    record = as_object(declaration)
    return record is not None and not record.fields and record.extra is None


def merged(first: Declaration | None, second: Declaration | None) -> Declaration | None:
    """What is read by either. The first has the say on a key that both read."""
    if is_empty(second):
        return first
    if is_empty(first):
        return second
    mine, others = as_object(first), as_object(second)
    if first is None or mine is None or others is None:
        return None
    shape = replace(mine, fields=others.fields | mine.fields, extra=mine.extra or others.extra)
    return replace(first, reads=shape)


def opened(declaration: Declaration | None) -> Declaration | None:
    """It may read other keys too."""
    span = declaration.span if declaration else None
    return merged(declaration, inferred("", Object(span, extra=Anything(span)))) if span else None


def open_request(exchange: Exchange) -> None:
    """Notes that code which is not followed may read more of the query and the body."""
    exchange.query, exchange.body = opened(exchange.query), opened(exchange.body)
    exchange.takes_only = None


def loosened(declaration: Declaration | None, names: set[str] | None = None) -> Declaration | None:
    """It does not require these keys, or else any key."""
    record = as_object(declaration)
    if declaration is None or record is None:
        return None
    # A model may take a field by its own name as well as by an alias in another case.
    given = set(map(folded, record.fields if names is None else names))
    fields = {
        name: replace(field, optional=True) if folded(name) in given else field
        for name, field in record.fields.items()
    }
    return replace(declaration, reads=replace(record, fields=fields))


def for_one_method(exchange: Exchange, method: str) -> None:
    """A function that answers several methods may need a key for only some of them."""
    exchange.query = loosened(exchange.query)
    if method not in ("POST", "PUT", "PATCH", ANY_METHOD):
        exchange.body, exchange.takes_only = None, None
    elif exchange.body and (
        method == ANY_METHOD or (exchange.body.notation is INFERRED and method != "POST")
    ):
        exchange.body = loosened(exchange.body)


def without_blank_body(exchange: Exchange) -> Exchange:
    """A body of which no key is known, and which is not left unread, may as well be a list or a file."""
    return exchange if is_empty(exchange.body) or has_keys(exchange.body) else replace(exchange, body=None)
