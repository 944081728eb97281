"""Turns forms into plain data and back, at any place in any source. A form that stands twice stays one.

Every value has a number: the fixed ones come first, then the scalars, temporaries, spans and rows.
"""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from contractlint.core.source import Source, Span
from contractlint.ir import form
from contractlint.ir.form import Form

_STRUCTS = [kind for kind in vars(form).values() if isinstance(kind, type) and issubclass(kind, Struct)]
_MAKERS: list[Callable[..., Any]] = [lambda *items: items, dict, lambda body: lambda: body, *_STRUCTS]
_TUPLE, _EMPTY_DICT, _BODY = range(3)
_TAGS = {kind: _MAKERS.index(kind) for kind in _STRUCTS}
_FIXED = [tuple]
"""The default of a field that lists something on demand."""
_SCALARS = (type(None), bool, int, float, str)
_TEMPORARY = re.compile(r"%\d+t")
"""The names that `form.temporary` gives."""
_IN_FIXED, _IN_SCALARS, _IN_TEMPORARIES, _IN_SPANS, _IN_ROWS = range(5)
_Place = tuple[int, int]
"""The table that holds a value, and its position there."""


class Flat(Struct, array_like=True, gc=False):
    scalars: list[bool | int | float | str | None]
    temporaries: int
    spans: list[tuple[int, int]]
    rows: list[tuple[int, list[int]]]
    """The tag of each, and the numbers of its parts. The last is the whole."""
    annotations: list[tuple[int, int]]


class NotFlat(Exception):
    """A form holds something that only this run has, or is too deep."""


def flatten(root: Form, offset: int) -> Flat:
    """Its spans count from `offset`. The bodies of the functions in it are lowered."""
    try:
        return _Flattener(offset).flat(root)
    except RecursionError:
        raise NotFlat from None


def restore(flat: Flat, source: Source, offset: int) -> Form:
    values: list[Any] = [*_FIXED, *flat.scalars]
    values += [form.temporary(source.span()).name for _ in range(flat.temporaries)]
    values += [Span(source, offset + start, offset + end) for start, end in flat.spans]
    value_of = values.__getitem__
    for tag, parts in flat.rows:
        values.append(_MAKERS[tag](*map(value_of, parts)))
    for annotated, annotation in flat.annotations:
        values[annotated].annotation = values[annotation]
    root: Form = values[-1]
    return root


class _Flattener:
    def __init__(self, offset: int) -> None:
        self._offset = offset
        self._scalars: dict[tuple[type, Any], int] = {}
        self._temporaries: dict[str, int] = {}
        self._spans: dict[Span, int] = {}
        self._rows: list[tuple[int, list[_Place]]] = []
        self._structs: dict[Struct, _Place] = {}
        self._annotations: list[tuple[_Place, _Place]] = []

    def flat(self, root: Form) -> Flat:
        self._place(root)
        starts = [0]
        for table in (_FIXED, self._scalars, self._temporaries, self._spans):
            starts.append(starts[-1] + len(table))
        return Flat(
            [value for _, value in self._scalars],
            len(self._temporaries),
            [(span.start - self._offset, span.end - self._offset) for span in self._spans],
            [(tag, [starts[table] + index for table, index in parts]) for tag, parts in self._rows],
            [
                (starts[-1] + annotated, starts[-1] + given)
                for (_, annotated), (_, given) in self._annotations
            ],
        )

    def _place(self, value: Any) -> _Place:
        kind = type(value)
        if kind in _SCALARS:
            return _IN_SCALARS, self._scalars.setdefault((kind, value), len(self._scalars))
        if kind is Span:
            return _IN_SPANS, self._spans.setdefault(value, len(self._spans))
        if kind in _TAGS:
            if value not in self._structs:
                self._structs[value] = self._struct(value)
            return self._structs[value]
        if kind is tuple:
            return self._row(_TUPLE, list(map(self._place, value)))
        if value == {}:
            return self._row(_EMPTY_DICT, [])
        if value in _FIXED:
            return _IN_FIXED, _FIXED.index(value)
        raise NotFlat

    def _struct(self, value: Any) -> _Place:
        parts, annotation = [], None
        for name in value.__struct_fields__:
            part = getattr(value, name)
            if name == "annotation":
                annotation = part and self._place(part)
            elif name == "lower" and isinstance(value, form.Function):
                parts.append(self._row(_BODY, [self._place(value.body)]))
            elif name == "list_names":
                parts.append(self._row(_BODY, [self._place(tuple(value.names))]))
            elif name == "name" and isinstance(part, str) and _TEMPORARY.fullmatch(part):
                parts.append((_IN_TEMPORARIES, self._temporaries.setdefault(part, len(self._temporaries))))
            else:
                parts.append(self._place(part))
        place = self._row(_TAGS[type(value)], parts)
        if annotation:
            self._annotations.append((place, annotation))
        return place

    def _row(self, tag: int, parts: list[_Place]) -> _Place:
        self._rows.append((tag, parts))
        return _IN_ROWS, len(self._rows) - 1
