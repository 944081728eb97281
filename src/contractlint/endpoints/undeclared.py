"""The keys that code needs of a reply though its type lacks them, since many builds never check types."""

import re

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.links import Link
from contractlint.notations.typescript.declarations import TYPESCRIPT
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Array, Field, Object, Shape
from contractlint.shapes.normal import normalize


def with_needed_keys(reader: Declaration, link: Link) -> Declaration:
    exchange, shape = link.call.exchange, reader.reads
    for path, span in exchange.replies_read.items() if reader.notation == TYPESCRIPT else ():
        if path in exchange.replies_needed and not _is_of_cast(span, path[-1]):
            shape = _with_key(shape, path, span)
    return reader if shape is reader.reads else replace(reader, reads=shape)


def _with_key(shape: Shape, path: tuple[str, ...], span: Span) -> Shape:
    """The shape itself, if it has the key already or is not plainly one object there."""
    key, rest = path[0], path[1:]
    match [option.shape for option in normalize(shape).open]:
        case [Array() as array] if key == "[]" and rest:
            items = _with_key(array.items, rest, span)
            return shape if items is array.items else Array(array.span, items)
        case [Object(extra=None) as record] if key in record.fields and rest:
            field = record.fields[key]
            if (inner := _with_key(field.shape, rest, span)) is not field.shape:
                return Object(record.span, record.fields | {key: replace(field, shape=inner)})
        case [Object(extra=None) as record] if key not in record.fields and key != "[]" and not rest:
            return Object(record.span, record.fields | {key: Field(key, span, Anything(span))})
    return shape


def _is_of_cast(read: Span, key: str) -> bool:
    """In `(item as Pending).since`, the code has found the value to be of another kind."""
    line = read.source.text[read.source.text.rfind("\n", 0, read.start) + 1 : read.end]
    return bool(re.search(rf"\bas [^()]+\)!?\.{re.escape(key)}$", line))
