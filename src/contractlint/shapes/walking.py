"""Visits everything inside a shape."""

from collections import deque
from collections.abc import Iterator

from contractlint.shapes.model import Array, Object, Tuple
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import FieldPath, Items, Values
from contractlint.shapes.selection import Slot, slot_of


def walk(root: Slot) -> Iterator[tuple[FieldPath, Slot]]:
    """Each slot, nearest first. The inside of a shared or recursive shape is visited once."""
    pending: deque[tuple[FieldPath, Slot]] = deque([((), root)])
    seen: set[object] = set()
    while pending:
        path, slot = pending.popleft()
        yield path, slot
        pending += (((*path, *step), inner) for step, inner in _inside(normalize(slot.shape), seen))


def _inside(normal: Normal, seen: set[object]) -> Iterator[tuple[FieldPath, Slot]]:
    for shape in (option.shape for option in normal.open):
        if shape in seen:
            continue
        seen.add(shape)
        match shape:
            case Object(fields=fields, extra=extra):
                yield from (((name,), slot_of(field)) for name, field in fields.items())
                if extra:
                    yield (Values(),), Slot(extra, extra.span)
            case Array(items=items):
                yield (Items(),), Slot(items, items.span)
            case Tuple(items=places, rest=rest):
                for index, place in enumerate((*places, *filter(None, [rest]))):
                    yield (Items(index),), Slot(place, place.span)
