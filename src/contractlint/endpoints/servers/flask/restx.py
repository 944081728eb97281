"""The models and request parsers of Flask-RESTful and Flask-RESTX."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.model import Exchange
from contractlint.endpoints.servers.python_handlers.replies import last_word
from contractlint.endpoints.servers.python_handlers.requests import merged, open_request
from contractlint.evaluate.origins.classes import field_frame
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import constant_strings, library_names, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import call_sites, callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Frame,
    Instance,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
)
from contractlint.notations.django.choices import choices_of
from contractlint.notations.django.options import options_of
from contractlint.shapes.declarations import Notation, shape_declaration
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Field,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    nullable,
    union,
)

RESTX = Notation("Flask-RESTX", "parser")
_PACKAGES = ("flask_restful.", "flask_restx.", "flask_restplus.")
_CHANGES = ("add_argument", "replace_argument", "remove_argument")
_MODEL_MAKERS = ("model", "Model", "clone", "inherit")
_DEFAULT_PLACES = ["json", "values"]
_MAX_DEPTH = 8


def own_name(origin: Origin | None) -> str:
    """The last word of a name of these libraries, or of a call of one. Empty for any other value."""
    return last_word(name for name in library_names(origin) if name.startswith(_PACKAGES))


def marshalled(model: Origin | None, site: Site, *, is_list: bool = False) -> Shape:
    """What `marshal` and its decorators make, which is a list if they are given one."""
    span, record = site.span, model_shape(model, site.span)
    shape = Array(span, record) if is_list else union(span, record, Array(span, record))
    envelope = site.keyword("envelope")
    if envelope is None or is_absent(envelope):
        return shape
    key = string(envelope)
    return Object(span, {key: Field(key, envelope.span, shape)}) if key else Anything(span)


def model_shape(model: Origin | None, span: Span, *, reading: bool = False, depth: int = 0) -> Shape:
    """Of a dictionary of fields, or of what `model`, `clone` or `inherit` makes of some."""
    fields: dict[str, Field] = {}
    for part in _dictionaries(model, 0) if depth < _MAX_DEPTH else [None]:
        if part is None or contents_of(part).others:
            return Anything(span)
        span = part.span
        for name, entry in contents_of(part).entries.items():
            shape = Lazy(entry.span, partial(_value, entry.value, reading, depth))
            made = _made_by(entry.value)
            is_required = made is not None and options_of(made).flag("required")
            fields[name] = Field(name, entry.span, shape, reading and not is_required)
    return Object(span, fields, Anything(span) if reading else None)


def _dictionaries(model: Origin | None, depth: int) -> Iterator[Record | None]:
    match alternatives(model) if depth < _MAX_DEPTH else []:
        case [Record() as record]:
            yield record
        case [Result(site=site) as made] if own_name(made) in _MODEL_MAKERS:
            parts: list[Origin | None] = [*site.positional[1:]] or [site.keyword("model")]
            if isinstance(site.callee, Attribute) and own_name(site.callee.owner) in _MODEL_MAKERS:
                parts.insert(0, site.callee.owner)
            yield from (record for part in parts for record in _dictionaries(part, depth + 1))
        case _:
            yield None


def _made_by(field: Origin) -> Site | None:
    match alternatives(field):
        case [Result(site=site)]:
            return site
    return None


def _value(field: Origin, reading: bool, depth: int) -> Shape:
    span, site = field.span, _made_by(field)
    kind = "" if isinstance(field, Instance | Class) else own_name(field)
    first = site.argument(0) if site else None
    if site and kind == "Nested":
        record = model_shape(first, span, reading=reading, depth=depth + 1)
        return record if reading and not site.keyword("as_list") else union(span, record, Array(span, record))
    if first and kind == "List":
        return Array(span, _value(first, reading, depth))
    if reading:
        return (choices_of(site.keyword("enum")) if site else None) or Anything(span)
    plain = {
        "String": String(span),
        "Integer": Number(span, True),
        "Float": Number(span),
        "Boolean": Boolean(span),
    }
    return plain.get(kind) or Anything(span)


class _Argument(Struct):
    field: Field
    places: list[str]


def add_parsed(exchange: Exchange, parse: Site, method: str) -> None:
    """Takes in the arguments of the parser whose `parse_args` is called."""
    parser = parse.callee.owner if isinstance(parse.callee, Attribute) else None
    arguments = _arguments(parser, 0)
    if arguments is None:
        open_request(exchange)
        return
    is_sure = parse.form not in flow_of(parse.frame.code).guards and parse.frame.arguments is None
    query, body = {}, {}
    for name, argument in arguments.items():
        field, places = argument.field, set(argument.places)
        in_query, in_body = places & {"args", "values"}, places & {"json", "values", "form", "files"}
        is_required = is_sure and not field.optional and places == in_query | in_body
        needs_query = is_required and (method == "GET" or not in_body)
        if in_query:
            query[name] = Field(name, field.span, field.shape, not needs_query)
        if in_body:
            body[name] = Field(name, field.span, field.shape, needs_query or not is_required)
        exchange.is_pooled |= bool(in_query and in_body)
    exchange.query = merged(shape_declaration("", Object(parse.span, query), RESTX), exchange.query)
    exchange.body = merged(shape_declaration("", Object(parse.span, body), RESTX), exchange.body)


def _arguments(parser: Origin | None, depth: int) -> dict[str, _Argument] | None:
    """None unless all are known."""
    made = _made_by(parser) if parser and depth < _MAX_DEPTH else None
    if parser is None or made is None:
        return None
    found: dict[str, _Argument] | None = {}
    changes = [made] * (callee_name(made.form) in _CHANGES) + list(_changes(made))
    if callee_name(made.form) in ("copy", *_CHANGES) and isinstance(made.callee, Attribute):
        found = _arguments(made.callee.owner, depth + (callee_name(made.form) == "copy"))
    elif own_name(parser) not in ("RequestParser", "parser") or not changes:
        return None
    for site in changes:
        name = string(site.argument(0, "name"))
        options = options_of(site)
        given = options.given.get("location")
        places = (
            _DEFAULT_PLACES if given is None else [one] if (one := string(given)) else constant_strings(given)
        )
        if found is None or name is None or places is None or not options.is_complete:
            return None
        if callee_name(site.form) == "remove_argument":
            found.pop(name, None)
            continue
        is_plain = options.given.keys().isdisjoint({"action", "case_sensitive"}) and (
            "type" not in options.given or "builtins.str" in library_names(options.given["type"])
        )
        allowed = choices_of(options.given.get("choices")) if is_plain else None
        shape = nullable(allowed) if allowed else Anything(site.span)
        found[name] = _Argument(Field(name, site.span, shape, not options.flag("required")), places)
    return found


def _changes(made: Site) -> Iterator[Site]:
    """The calls on a parser in the function, class or file that makes it."""
    for frame in _frames_beside(made.frame):
        for site in call_sites(frame, lambda call: callee_name(call) in _CHANGES):
            if isinstance(site.callee, Attribute) and any(
                isinstance(owner, Result) and owner.site.form is made.form
                for owner in alternatives(site.callee.owner)
            ):
                yield site


def _frames_beside(home: Frame) -> Iterator[Frame]:
    yield home
    owner = home.parent.owner if home.parent and not home.closure else None
    if owner:
        yield from (field_frame(owner, statement, owner) for statement in owner.form.list_statements())
    elif home.parent is None and home.definition:
        yield from home.tracer.neighbours(home.definition)
