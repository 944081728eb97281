"""Matches the entries of a version 1 baseline to drift that is now reported by another path.

Such an entry knows its drift only by a field path. In a recursive or deeply linked type there are more paths
to a field than can be listed, and which are listed has changed since that version.
"""

from collections.abc import Hashable

from msgspec import Struct

from contractlint.config.options import ContractOptions
from contractlint.config.rule import Rule
from contractlint.contracts.reading import read_sides
from contractlint.contracts.sides import Side, field_name
from contractlint.core.errors import Unresolved
from contractlint.project.checkout import Project
from contractlint.shapes.listing import MAX_LISTED_DEPTH
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Variant, parse_path
from contractlint.shapes.selection import Slot, select
from contractlint.shapes.walking import is_deeper_than


class _Target(Struct):
    """Where a path leads, whichever way it takes."""

    ending: FieldPath
    """From its last named field on."""
    owners: list[set[Hashable]]
    """For each side, the objects that hold that field, or that lack it."""


class FieldTargets:
    """Follows field paths through the declarations of one contract."""

    def __init__(self, project: Project, rule: Rule[ContractOptions]) -> None:
        sides = [side for side in read_sides(project, rule)[0] if not side.declaration.applier]
        self._outer = parse_path(rule.options.field) or field_name(sides)
        slots = [side.stated for side in sides if isinstance(side.stated, Slot)]
        is_endless = any(is_deeper_than(slot, MAX_LISTED_DEPTH) for slot in slots)
        self._sides = sides if is_endless else []
        self._targets: dict[str, _Target | None] = {}

    def are_same(self, first: str, second: str) -> bool:
        """Whether two paths lead to one field on every side. In a shallow type, each path counts apart."""
        own, other = self._target(first), self._target(second)
        if own is None or other is None or own.ending != other.ending:
            return False
        owners = [pair for pair in zip(own.owners, other.owners, strict=True) if any(pair)]
        return bool(owners) and all(ours & theirs for ours, theirs in owners)

    def _target(self, field: str) -> _Target | None:
        if field not in self._targets:
            self._targets[field] = self._follow(field) if self._sides else None
        return self._targets[field]

    def _follow(self, field: str) -> _Target | None:
        try:
            path = parse_path(field)[len(self._outer) :]
        except Unresolved:
            return None
        last = max((index for index, step in enumerate(path) if isinstance(step, str)), default=None)
        if last is None:
            return None
        ending = tuple(step for step in path[last:] if not isinstance(step, Variant))
        return _Target(ending, [_owners(side, path[:last], str(path[last])) for side in self._sides])


def _owners(side: Side, parent: FieldPath, name: str) -> set[Hashable]:
    slot = select(side.stated, parent)
    records = normalize(slot.shape).shapes(Object) if isinstance(slot, Slot) else []
    holding: set[Hashable] = {record.fields[name].span for record in records if name in record.fields}
    return holding or {record.span for record in records}
