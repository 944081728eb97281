"""The query and the body that a handler's extractors read."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Literal, TypeAlias

from msgspec.structs import replace

from contractlint.endpoints.model import Exchange
from contractlint.endpoints.payloads import is_open
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.queries import closures, library_names
from contractlint.evaluate.origins.search import call_sites
from contractlint.evaluate.origins.types import instances_of, library_type, unaliased
from contractlint.evaluate.origins.values import Class, Frame, Instance, Type
from contractlint.ir import form
from contractlint.notations.rust.flattening import flatten
from contractlint.notations.stated import declaration_of
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything

Part: TypeAlias = Literal["json", "form", "query"]
Extracted: TypeAlias = tuple[Part, Type | None]
"""A part of the request, and the type that it is read into, if that is known."""

_CRATES = ("axum", "axum_extra", "axum_valid", "axum_garde", "axum_serde", "serde_qs", "aide")
_PARTS: dict[str, Part] = {"Json": "json", "Form": "form", "Query": "query", "OptionalQuery": "query"}
_PARTS |= {"QsQuery": "query", "QsForm": "form"}
_WRAPPERS = ("Option", "Result", "WithRejection", "Valid", "Garde", "Validated", "WithValidation", "Cached")
_RAW_QUERY = ("Request", "RawQuery", "Uri", "OriginalUri", "Parts")
_DECODERS: dict[str, Part] = {"serde_json.from_slice": "json", "serde_json.from_str": "json"}
_MENTIONS_QUERY = re.compile(r"\b(?:\w*Query|query)\b")
_MAX_WRAPPERS = 8


def read_request(frame: Frame) -> Exchange:
    """Without an extractor, nothing is said of a part: a layer may read it."""
    assert isinstance(frame.code, form.Function)
    stated = (parameter.annotation for parameter in frame.code.parameters)
    found = [item for annotation in stated if annotation for item in _extracted(Type(annotation, frame), 0)]
    exchange = Exchange(query=_query([type_ for part, type_ in found if part == "query"]))
    for part, type_ in found:
        if part != "query":
            exchange.body, exchange.encoding = _readable(type_), part
            exchange.takes_only = part
    return exchange


def _readable(stated: Type | None) -> Declaration | None:
    """None for a type such as `Value`, which says nothing of the fields."""
    declaration = declaration_of(stated) if stated else None
    return None if declaration is None or is_open(declaration.reads) else declaration


def _query(types: list[Type | None]) -> Declaration | None:
    """Each extractor reads its own keys of the one query."""
    declarations = [_readable(type_) for type_ in types]
    known = [declaration for declaration in declarations if declaration]
    if len(declarations) < 2 or not known:
        return next(iter(known), None)
    span = known[0].span
    shapes = [declaration.reads for declaration in known]
    shapes += [Anything(span)] if len(known) < len(declarations) else []
    whole = reduce(lambda left, right: flatten(left, right, span, is_writing=False), shapes)
    return replace(known[0], reads=whole, writes=whole)


def _extracted(stated: Type, depth: int) -> Iterator[Extracted]:
    if depth > _MAX_WRAPPERS:
        return
    stated = unaliased(stated)
    library, inner = library_type(stated), next(iter(stated.arguments), None)
    if library is None:
        for instance in instances_of(stated):
            yield from _own_extractor(instance, stated, depth)
    elif part := _part_of(library):
        yield part, inner
    elif library.rpartition(".")[2] in _WRAPPERS and inner:
        yield from _extracted(inner, depth + 1)
    elif library.rpartition(".")[2] in _RAW_QUERY:
        yield "query", None


def _part_of(library: str) -> Part | None:
    names = library.split(".")
    return _PARTS.get(names[-1]) if names[0] in _CRATES else None


def _own_extractor(instance: Instance, stated: Type, depth: int) -> Iterator[Extracted]:
    """One that wraps a type, such as `ValidatedJson<T>`, reads it as the extractor that it calls does."""
    if not isinstance(instance.of, Class):
        return
    argument = next(iter(stated.arguments), None)
    if derived := _derived_part(instance.of):
        yield derived, argument or stated
    for name in ("from_request", "from_request_parts"):
        for closure in closures(member_of(instance, name, instance.span)):
            parts = set(_parts_read(enter(closure)))
            if argument and len(parts) == 1:
                yield parts.pop(), argument
            elif argument and not parts and (wrapped := list(_extracted(argument, depth + 1))):
                yield from wrapped
            elif _MENTIONS_QUERY.search(closure.span.text):
                yield "query", None


def _derived_part(extractor: Class) -> Part | None:
    """Of `#[from_request(via(axum::Json))]`."""
    for decorator in extractor.form.decorators:
        match decorator:
            case form.Call(callee=form.Name(name="from_request")):
                names = (node for node in form.walk(decorator) if isinstance(node, form.Name))
                found = (
                    _part_of(name) for node in names for name in library_names(extractor.frame.trace(node))
                )
                return next(filter(None, found), None)
    return None


def _parts_read(frame: Frame) -> Iterator[Part]:
    for site in call_sites(frame):
        for stated in site.type_arguments:
            if part := _part_of(library_type(stated) or ""):
                yield part
        for name in library_names(site.callee) if isinstance(site.form.callee, form.Name) else ():
            if part := _DECODERS.get(name) or _part_of(name.rpartition(".")[0]):
                yield part
