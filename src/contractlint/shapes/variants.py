"""The objects and arrays among a shape's alternatives, and how those of two shapes are paired."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

from msgspec import UNSET

from contractlint.documents.nodes import Json
from contractlint.shapes.differences import Difference
from contractlint.shapes.judging import judge, judge_option
from contractlint.shapes.model import Anything, Array, Const, Object, Probed, Shape, Tuple
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import Items, Values, Variant
from contractlint.shapes.probing import hints_of, landmarks
from contractlint.shapes.scalars import value_key
from contractlint.shapes.selection import field_slot, inside
from contractlint.shapes.verdicts import Marker, Probe

Member: TypeAlias = Object | Probed
MAX_RIVALS = 8


def members_of(normal: Normal) -> list[Member]:
    maps = [Object(shape.span, extra=shape) for shape in normal.shapes(Anything)]
    return [*normal.shapes(Object), *normal.shapes(Probed), *maps]


def rest_of(member: Member) -> Shape | None:
    if isinstance(member, Object):
        return member.extra
    return None if hints_of(member).fields else inside(member, Values())


def narrowed_to(member: Member, variant: Variant) -> Member:
    narrowed = inside(member, variant) if isinstance(member, Probed) else member
    assert isinstance(narrowed, Object | Probed)
    return narrowed


def arrays_of(normal: Normal) -> list[Array | Tuple]:
    arrays: list[Array | Tuple] = [*normal.shapes(Array), *normal.shapes(Tuple)]
    arrays += [Array(shape.span, shape) for shape in normal.shapes(Anything)]
    return arrays + [Array(shape.span, inside(shape, Items())) for shape in normal.shapes(Probed)]


def can_hold(member: Member, name: str, probe: Probe) -> bool:
    slot = field_slot(member, name)
    if slot is None or probe is UNSET:
        return False
    return bool(slot.optional) if probe is Marker.ABSENT else judge(slot.shape, probe).accepted


def field_names(member: Member) -> Iterable[str]:
    return member.fields if isinstance(member, Object) else hints_of(member).fields


def tag_values(member: Member, tag: str) -> list[Json] | None:
    """None if the field is not limited to listed values."""
    slot = field_slot(member, tag)
    if slot is None or normalize(slot.shape).open:
        return None
    return [const.value for const in normalize(slot.shape).shapes(Const)]


def find_tag(writers: list[Member], readers: list[Member]) -> str | None:
    """The field, declared by every member of both sides, whose values best tell the members apart."""
    if not readers or (len(writers) < 2 and len(readers) < 2):
        return None
    members = [*writers, *readers]
    counts = Counter(name for member in members for name in field_names(member))
    best, most = None, 1
    for name in sorted(name for name, count in counts.items() if count == len(members)):
        for side in (writers, readers):
            listed = (tag_values(member, name) for member in side)
            distinct = len({frozenset(map(value_key, values)) for values in listed if values})
            if distinct > most:
                best, most = name, distinct
    return best


def fitting_rivals(writer: Member, rivals: Sequence[Member], *, may_skip: bool) -> Sequence[Member]:
    """A union accepts a key only through a member that declares it, so a loose member is no rival."""
    for name in field_names(writer) if len(rivals) > 1 else ():
        if values := tag_values(writer, name):
            listing = [rival for rival in rivals if tag_values(rival, name)]
            wrong = [rival for rival in listing if not any(can_hold(rival, name, value) for value in values)]
            rivals = [rival for rival in rivals if rival not in wrong] if wrong != listing else rivals
    if not may_skip or len(rivals) < 2:
        return rivals
    keys = {
        rival: frozenset(key for key in field_names(writer) if field_slot(rival, key)) for rival in rivals
    }
    distinct = set(keys.values())
    return [rival for rival in rivals if not any(keys[rival] < more for more in distinct)]


def is_made_good(difference: Difference, rival: Shape, reader: Shape) -> bool:
    """Whether another alternative of the reader takes what `rival` refuses, without passing over its keys."""
    value = UNSET if difference.about == "reader lacks" else difference.witness()
    if value is UNSET or not judge(reader, value).accepted:
        return False
    if not isinstance(value, dict) or not isinstance(rival, Object | Probed):
        return True
    keys = [key for key in field_names(rival) if key in value]
    takers = [option.shape for option in normalize(reader).options if judge_option(option, value).accepted]
    return not takers or any(
        not isinstance(taker, Object) or all(field_slot(taker, key) for key in keys) for taker in takers
    )


class TagIndex:
    """Finds the members that take a tag value, without trying each."""

    def __init__(self, members: list[Member], tag: str) -> None:
        self._tag = tag
        self._listed: dict[Hashable, list[Member]] = {}
        self._open: list[Member] = []
        self.values: list[Json] = []
        for member in members:
            values = tag_values(member, tag)
            if values is None:
                self._open.append(member)
                slot = field_slot(member, tag)
                self.values += landmarks(slot.shape).values if slot else []
            for value in values or ():
                self._listed.setdefault(value_key(value), []).append(member)
                self.values.append(value)

    @property
    def is_closed(self) -> bool:
        """Every member lists the values of its tag."""
        return not self._open

    def members(self, value: Json) -> list[Member]:
        return self._listed.get(value_key(value)) or [
            member
            for member in self._open
            if (slot := field_slot(member, self._tag)) and judge(slot.shape, value).accepted
        ]


class NameIndex:
    """Finds the members whose field names are most like another's, without trying each."""

    def __init__(self, members: list[Member]) -> None:
        self._members = members
        self._names = {member: frozenset(field_names(member)) for member in members}
        self._same: dict[frozenset[str], list[Member]] = {}
        for member, names in self._names.items():
            self._same.setdefault(names, []).append(member)

    def same(self, member: Member) -> list[Member]:
        return self._same.get(frozenset(field_names(member)), [])

    def nearest(self, member: Member) -> list[Member]:
        """Members that share a field with it, or have none, likest first."""
        own = frozenset(field_names(member))
        related = [each for each, names in self._names.items() if names & own or not names or not own]
        related.sort(key=lambda each: -len(self._names[each] & own) / (len(self._names[each] | own) or 1))
        return related[:MAX_RIVALS]
