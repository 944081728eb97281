"""The fields inside a shape, at any depth."""

from collections.abc import Iterator, Sequence

from contractlint.core.source import Span
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Array, Field, Object, Shape, Unknown
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.selection import Slot
from contractlint.shapes.walking import walk

_DEPTH = 4


def field_names(shape: Shape, depth: int = _DEPTH) -> set[str]:
    return {field.name for field in _fields(shape, depth, set())}


def field_spans(shape: Shape) -> set[Span]:
    return {field.span for field in _fields(shape, _DEPTH, set())}


def common_fields(first: Shape, second: Shape) -> list[Field]:
    """The fields of each shape that have a namesake in the other."""
    names = field_names(first) & field_names(second)
    return [
        field for shape in (first, second) for field in _fields(shape, _DEPTH, set()) if field.name in names
    ]


def _fields(shape: Shape, depth: int, seen: set[Shape]) -> Iterator[Field]:
    for option in normalize(shape).open if depth else ():
        inner = option.shape
        if inner in seen:
            continue
        seen.add(inner)
        if isinstance(inner, Array):
            yield from _fields(inner.items, depth - 1, seen)
        for field in inner.fields.values() if isinstance(inner, Object) else ():
            yield field
            yield from _fields(field.shape, depth - 1, seen)


def shapes_at(shape: Shape, path: Sequence[object]) -> list[Shape]:
    """What may be under a path, whose steps are keys or lead into lists. What is open may hold anything."""
    if not path:
        return [shape]
    inner: list[Shape | None] = []
    for option in normalize(shape).open:
        match option.shape:
            case Anything() | Unknown():
                inner.append(option.shape)
            case Array(items=items) if not isinstance(path[0], str):
                inner.append(items)
            case Object(fields=fields, extra=extra):
                inner.append(
                    fields[path[0]].shape if isinstance(path[0], str) and path[0] in fields else extra
                )
    return [found for below in inner if below for found in shapes_at(below, path[1:])]


def fields_at(shape: Shape, path: Sequence[object]) -> dict[str, Field]:
    records = (record for part in shapes_at(shape, path) for record in normalize(part).shapes(Object))
    return {name: field for record in records for name, field in record.fields.items()}


def unknowns_in(shape: Shape) -> dict[FieldPath, Unknown]:
    """The parts that were not understood, by their paths."""
    slots = walk(Slot(shape, shape.span))
    return {path: unknown for path, slot in slots for unknown in normalize(slot.shape).shapes(Unknown)}


def is_nothing(declaration: Declaration) -> bool:
    """It says that there is no key at all."""
    normal = normalize(declaration.writes)
    return normal.kinds == {"object"} and not any(one.fields or one.extra for one in normal.shapes(Object))
