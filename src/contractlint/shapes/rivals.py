"""A union accepts a key only through a member that declares it, so a loose member hides no drift."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeVar

from msgspec import UNSET

from contractlint.shapes.differences import Difference
from contractlint.shapes.judging import judge, judge_option
from contractlint.shapes.model import Object, Shape
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Variant
from contractlint.shapes.selection import Slot, select
from contractlint.shapes.variants import Member, can_hold, field_names, tag_values
from contractlint.shapes.verdicts import Marker
from contractlint.shapes.walking import walk
from contractlint.shapes.wide_unions import possible_takers

_MAX_NESTED_PATHS = 64

T = TypeVar("T", bound=Shape)


def with_fitting_tags(writer: Member, rivals: Sequence[Member]) -> Sequence[Member]:
    """Leaves out those that list only other values for a field, where another rival lists the writer's."""
    for name in field_names(writer) if len(rivals) > 1 else ():
        if values := tag_values(writer, name):
            listing = [rival for rival in rivals if tag_values(rival, name)]
            wrong = [rival for rival in listing if not any(can_hold(rival, name, value) for value in values)]
            rivals = [rival for rival in rivals if rival not in wrong] if wrong != listing else rivals
    return rivals


def without_looser(writer: T, rivals: Sequence[T]) -> Sequence[T]:
    """Leaves out those that declare only a part of what another declares of the writer's keys."""
    if len(rivals) < 2:
        return rivals
    most = _MAX_NESTED_PATHS + (len(writer.fields) if isinstance(writer, Object) else 0)
    paths = [path for path, _ in islice(walk(Slot(writer, writer.span)), most)]
    declared = {rival: _declared(rival, paths) for rival in rivals}
    distinct = set(declared.values())
    return [rival for rival in rivals if not any(declared[rival] < more for more in distinct)]


def is_made_good(difference: Difference, rival: Shape, reader: Shape) -> bool:
    """Whether another alternative of the reader takes what `rival` refuses, without passing over its keys."""
    value = UNSET if difference.about == "reader lacks" else difference.witness()
    if value is UNSET or not judge(reader, value).accepted:
        return False
    path = tuple(step for step in difference.path if not isinstance(step, Variant))
    paths = [path[:-1] if difference.probe is Marker.ABSENT else path]
    options = normalize(reader).options
    if isinstance(value, dict):
        paths += [(key,) for key in value]
        options = possible_takers(normalize(reader), value)
    needed = _declared(rival, paths)
    takers = [option.shape for option in options if judge_option(option, value).accepted]
    # With no taker, it is a coercion that reads the value.
    return not takers or any(_declared(taker, needed) == needed for taker in takers)


def _declared(shape: Shape, paths: Iterable[FieldPath]) -> frozenset[FieldPath]:
    """A map counts as declaring every key."""
    return frozenset(path for path in paths if isinstance(select(Slot(shape, shape.span), path), Slot))
