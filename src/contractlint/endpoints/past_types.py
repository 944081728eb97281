"""What a script's handler may send beyond the type of its response, which nothing enforces."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from contractlint.endpoints.contents import shapes_at
from contractlint.endpoints.payloads import informative, is_open, shape_of
from contractlint.endpoints.script_values import callback_results
from contractlint.evaluate.origins.queries import is_from
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Element,
    Items,
    Origin,
    Record,
    Result,
    Site,
    Typed,
    alternatives,
    layers,
)
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize

Beyond: TypeAlias = Literal["added", "cast", "failure"]
"""The code puts the field there; the type is a cast of unknown data; only another reply has the field."""

_MAX_DEPTH = 6
_BEFORE_A_CAST = re.compile(r"(?:\bas\s+|(?<![\w>])<)$")


def beyond_type(sent: Iterable[Origin], others: Iterable[Origin], path: Sequence[object]) -> set[Beyond]:
    """`sent` is the data of the replies of success, and `others` that of failures and of middleware."""
    found = {how for data in sent for how in _ways(data, path, 0)}
    if any("added" in _ways(data, path, 0) for data in others):
        found.add("failure")
    return found


def _ways(value: Origin, path: Sequence[object], depth: int) -> Iterator[Beyond]:
    for layer in layers(value) if depth < _MAX_DEPTH else ():
        if _declares(layer, path):
            yield "added"
        elif _is_in_cast(layer, 0):
            yield "cast"
        elif isinstance(layer, Record):
            contents = contents_of(layer)
            for spread in contents.others:
                yield from _ways(spread, path, depth + 1)
            if path[1:] and isinstance(path[0], str) and (entry := contents.entries.get(path[0])):
                yield from _ways(entry.value, path[1:], depth + 1)
        elif path[1:] and not isinstance(path[0], str):
            for item in _items(layer):
                yield from _ways(item, path[1:], depth + 1)


def _items(value: Origin) -> Sequence[Origin]:
    match value:
        case Items():
            return value.items
        case Result(site=Site(callee=Attribute(name="map") as method)):
            return callback_results(method, value.site)
    return ()


def _is_in_cast(value: Origin, depth: int) -> bool:
    """Whether it is a cast of unknown data, or a field or an item of one."""
    match value:
        case Typed():
            return _is_cast_of_unknown(value)
        case Attribute(owner=whole) | Element(collection=whole) if depth < _MAX_DEPTH:
            return any(_is_in_cast(layer, depth + 1) for layer in layers(whole))
    return False


def _declares(value: Origin, path: Sequence[object]) -> bool:
    owners = shapes_at(shape_of(value), path[:-1])
    return any(path[-1] in record.fields for owner in owners for record in normalize(owner).shapes(Object))


def _is_cast_of_unknown(value: Typed) -> bool:
    """A stated type is no more than a cast where its value is parsed JSON."""
    span = value.type.annotation.span
    is_cast = _BEFORE_A_CAST.search(span.source.text[max(span.start - 20, 0) : span.start])
    if not is_cast and not any(map(_is_parsed, alternatives(value))):
        return False
    return informative(value.type) is not None and any(
        is_open(shape_of(option)) for option in alternatives(value)
    )


def _is_parsed(value: Origin) -> bool:
    if not isinstance(value, Result):
        return False
    return is_from(value.site.callee, "JSON.parse") or callee_name(value.site.form) == "json"
