"""Visits everything inside a shape."""

from collections import deque
from collections.abc import Iterator

from contractlint.documents.nodes import Json
from contractlint.shapes.model import Array, Object, Tuple
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import FieldPath, Items, Step, Values
from contractlint.shapes.selection import Slot, select, slot_of


def walk(root: Slot) -> Iterator[tuple[FieldPath, Slot]]:
    """Each slot, nearest first. The inside of a shared or recursive shape is visited once."""
    pending: deque[tuple[FieldPath, Slot]] = deque([((), root)])
    seen: set[object] = set()
    while pending:
        path, slot = pending.popleft()
        yield path, slot
        pending += (((*path, *step), inner) for step, inner in _inside(normalize(slot.shape), seen))


def is_deeper_than(root: Slot, depth: int) -> bool:
    """Whether some path has more steps than that, as every recursive shape has."""
    level = {normalize(root.shape)}
    for _ in range(depth + 1):
        seen: set[object] = set()
        level = {normalize(inner.shape) for normal in level for _, inner in _inside(normal, seen)}
    return bool(level)


def slots_holding(slot: Slot, value: Json, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Slot]]:
    """The slots that the parts of a value fall into."""
    yield path, slot
    parts: list[tuple[Step, Json]] = [*value.items()] if isinstance(value, dict) else []
    parts += [(Items(), item) for item in value] if isinstance(value, list) else []
    for step, part in parts:
        if isinstance(inner := select(slot, (step,)), Slot):
            yield from slots_holding(inner, part, (*path, step))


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
