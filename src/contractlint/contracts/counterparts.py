"""Tells which of several namesakes stand for each other."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from msgspec import Struct

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.sides import Side, read_side
from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.project.checkout import Project
from contractlint.shapes.model import Array, Const, Foreign, Object, Shape, Unknown
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot


class Profile(Struct, eq=False):
    """A declaration at a glance."""

    side: Side
    form: Literal["record", "values", "list", "scalar", "code", "unknown"]
    members: frozenset[str]
    """Its fields or values, in one spelling."""
    places: frozenset[Span] = frozenset()
    """Where those are written."""

    @property
    def name(self) -> str:
        return self.side.options.fragment

    @property
    def is_data(self) -> bool:
        return self.form not in ("code", "unknown")

    def is_derived_with(self, other: "Profile") -> bool:
        """One is made from the other, or both from a third, so they change together."""
        return len(self.places & other.places) * 2 > min(len(self.places), len(other.places))

    def count_shared(self, other: "Profile") -> int:
        return len(self.members & other.members)

    def overlap(self, other: "Profile") -> float:
        return self.count_shared(other) / (len(self.members | other.members) or 1)


def profile(side: Side) -> Profile:
    slot = side.meant
    return _profile(side, slot.shape) if isinstance(slot, Slot) else Profile(side, "scalar", frozenset())


def try_profile(project: Project, options: DeclarationOptions, *, index: int = 0) -> Profile | None:
    """None for a declaration that cannot be read."""
    try:
        return profile(read_side(project, options, index=index))
    except (InputError, RecursionError):
        return None


def _profile(side: Side, shape: Shape) -> Profile:
    normal = normalize(shape)
    if records := normal.shapes(Object):
        fields = [field for record in records for field in record.fields.values()]
        # What holds mostly functions is a service or a component's props, and never travels.
        functions = sum(bool(normalize(field.shape).shapes(Foreign)) for field in fields)
        names = frozenset(_folded(field.name) for field in fields)
        places = frozenset(field.span for field in fields)
        return Profile(side, "code" if functions * 2 > len(fields) else "record", names, places)
    if normal.shapes(Unknown):
        return Profile(side, "unknown", frozenset())
    if normal.shapes(Foreign):
        return Profile(side, "code", frozenset())
    values = frozenset(_folded(str(const.value)) for const in normal.shapes(Const) if const.value is not None)
    places = frozenset(const.span for const in normal.shapes(Const))
    return Profile(side, "values" if values else "list" if normal.shapes(Array) else "scalar", values, places)


def _folded(name: str) -> str:
    return name.replace("_", "").replace("-", "").casefold()


def counterparts(namesakes: Sequence[Profile]) -> Iterator[tuple[Profile, Profile]]:
    """Pairs whose sides differ in `index`. Where a side has several, each goes with the one most like it."""
    by_index: dict[int, list[Profile]] = {}
    for namesake in namesakes:
        by_index.setdefault(namesake.side.index, []).append(namesake)
    for lefts, rights in combinations(by_index.values(), 2):
        best = {one: _most_like(one, rights) for one in lefts} | {
            one: _most_like(one, lefts) for one in rights
        }
        for left in lefts:
            for right in rights:
                votes = (best[left] is right) + (best[right] is left)
                if votes == 2 or (votes and left.name == right.name and left.overlap(right) >= 0.5):
                    yield left, right


def _most_like(one: Profile, others: list[Profile]) -> Profile | None:
    fitting = [other for other in others if _may_pair(one, other)]
    return max(fitting, key=lambda other: one.overlap(other) + (one.name == other.name) / 2, default=None)


def _may_pair(first: Profile, second: Profile) -> bool:
    """`Tags` is mostly made of `Tag`, and a constant `USERS` is no `User`; but `ROLES` does list `Role`."""
    if first.name == second.name:
        return True
    if "values" in (first.form, second.form):
        has_list = "values" in (first.side.declaration.notation.kind, second.side.declaration.notation.kind)
        return first.form == second.form or not has_list
    return _is_plural(first.name) == _is_plural(second.name) or first.overlap(second) >= 0.5


def _is_plural(name: str) -> bool:
    return name.casefold().removesuffix("schema").removesuffix("dto").rstrip("_").endswith("s")
