"""The objects and arrays among a shape's alternatives, and how those of two shapes are paired."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypeAlias

from msgspec import UNSET

from contractlint.documents.nodes import Json
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Array, Const, Object, Probed, Shape, Tuple
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import Items, Values, Variant
from contractlint.shapes.probe_values import hints_of, landmarks
from contractlint.shapes.scalars import value_key
from contractlint.shapes.selection import field_slot, inside
from contractlint.shapes.verdicts import Marker, Probe
from contractlint.shapes.wide_unions import FEW_MEMBERS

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
        self._names = {member: frozenset(field_names(member)) for member in members}
        self._same: dict[frozenset[str], list[Member]] = {}
        self._holders: dict[str, list[Member]] = {}
        for member, names in self._names.items():
            for name in names:
                self._holders.setdefault(name, []).append(member)
            self._same.setdefault(names, []).append(member)

    def same(self, member: Member) -> list[Member]:
        return self._same.get(frozenset(field_names(member)), [])

    def nearest(self, member: Member) -> list[Member]:
        """Members that share a field with it, or have none, likest first."""
        own = frozenset(field_names(member))
        related = [
            other
            for other in self._candidates(own)
            if self._names[other] & own or not (own and self._names[other])
        ]
        related.sort(key=lambda rival: -len(self._names[rival] & own) / (len(self._names[rival] | own) or 1))
        return related[:MAX_RIVALS]

    def _candidates(self, own: frozenset[str]) -> Iterable[Member]:
        """Among many members, the likest share the rarest fields."""
        if len(self._names) <= FEW_MEMBERS or not own:
            return self._names
        holders = sorted((self._holders.get(name, []) for name in sorted(own)), key=len)
        groups = (self._same.get(own, []), *holders, self._same.get(frozenset(), []))
        return dict.fromkeys(member for group in groups for member in group[:FEW_MEMBERS])
