"""The fields inside a shape, and the shape that the reads of an untyped reply imply."""

from collections.abc import Iterator, Mapping

from contractlint.core.source import Span
from contractlint.endpoints.payloads import inferred
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Array, Boolean, Field, Number, Object, Shape, String, union
from contractlint.shapes.normal import normalize

_DEPTH = 4


def as_expected(reads: Mapping[tuple[str, ...], Span]) -> Declaration | None:
    """None if nothing is read."""
    paths = {path: span for path, span in reads.items() if path}
    return inferred("", _holding(paths, next(iter(paths.values())))) if paths else None


def _holding(paths: Mapping[tuple[str, ...], Span], span: Span) -> Shape:
    """Any value will do but an object without these keys, since `length` may be read off a list or a text."""
    groups: dict[str, dict[tuple[str, ...], Span]] = {}
    for path, place in paths.items():
        if path:
            groups.setdefault(path[0], {})[path[1:]] = place
    if not groups:
        return Anything(span)
    places = {name: inner.get(()) or next(iter(inner.values())) for name, inner in groups.items()}
    items = _holding(groups.pop("[]", {}), span)
    fields = {
        name: Field(name, places[name], _holding(inner, places[name]), optional=True)
        for name, inner in groups.items()
    }
    return union(span, Object(span, fields), Array(span, items), String(span), Number(span), Boolean(span))


def field_names(shape: Shape, depth: int = _DEPTH) -> set[str]:
    return {field.name for field in _fields(shape, depth, set())}


def field_spans(shape: Shape) -> set[Span]:
    return {field.span for field in _fields(shape, _DEPTH, set())}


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


def is_nothing(declaration: Declaration) -> bool:
    """It says that there is no key at all."""
    normal = normalize(declaration.writes)
    return normal.kinds == {"object"} and not any(one.fields or one.extra for one in normal.shapes(Object))
