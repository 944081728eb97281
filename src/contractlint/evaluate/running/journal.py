"""Objects are changed in place, and each change is noted, so that any earlier state can be brought back."""

from collections.abc import Hashable
from typing import Any, TypeAlias

from msgspec import Struct

from contractlint.evaluate.values import Mark, Record, Scope, Sequence, Unknown, Value, tick

Owner: TypeAlias = Scope | Record | Sequence
Cell: TypeAlias = tuple[Owner, Hashable]
WHOLE = object()
"""The key of a sequence's contents, and of a record's gap."""


class Contents(Struct, frozen=True):
    """All that can change about a sequence, so that one write replaces it."""

    items: tuple[Value, ...]
    gap: Unknown | None = None
    extras: tuple[Value, ...] = ()
    mark: Mark | None = None
    size: int | None = None


class Version(Struct, eq=False):
    """One change. Versions form a tree, with a branch for each path."""

    parent: "Version | None"
    depth: int
    time: int
    cell: Cell | None = None
    """None where paths fork."""
    old: Any = None
    new: Any = None


def read(owner: Owner, key: Hashable) -> Any:
    """The current value of a cell, or None for a name or a key that is not there."""
    if isinstance(owner, Scope):
        return owner.names.get(key)  # type: ignore[call-overload]
    if isinstance(owner, Sequence):
        return Contents(owner.items, owner.gap, owner.extras, owner.mark, owner.size)
    return owner.gap if key is WHOLE else owner.entries.get(key)


def _put(owner: Owner, key: Hashable, new: Any) -> None:
    if isinstance(owner, Sequence):
        owner.items, owner.gap, owner.extras = new.items, new.gap, new.extras
        owner.mark, owner.size = new.mark, new.size
    elif isinstance(owner, Record) and key is WHOLE:
        owner.gap = new
    else:
        table: dict[Any, Any] = owner.names if isinstance(owner, Scope) else owner.entries
        if new is None:
            table.pop(key, None)
        else:
            table[key] = new


class Journal:
    def __init__(self) -> None:
        self.now = self.start = Version(None, 0, tick())

    def write(self, owner: Owner, key: Hashable, new: Any) -> None:
        self.now = Version(self.now, self.now.depth + 1, tick(), (owner, key), read(owner, key), new)
        if not isinstance(owner, Scope) and owner.is_constant:
            owner.is_constant = False
        _put(owner, key, new)

    def fork(self, time: int | None = None) -> None:
        self.now = Version(self.now, self.now.depth + 1, tick() if time is None else time)

    def restore(self, target: Version) -> None:
        """Undoes and redoes changes until every object is as it was at `target`."""
        _, undone, redone = divergence(self.now, target)
        for version in undone:
            if version.cell:
                _put(*version.cell, version.old)
        for version in reversed(redone):
            if version.cell:
                _put(*version.cell, version.new)
        self.now = target


def divergence(left: Version, right: Version) -> tuple[Version, list[Version], list[Version]]:
    """The last version that two have in common, and what each has done since, latest first."""
    lefts, rights = [], []
    while left is not right:
        if left.depth >= right.depth:
            lefts.append(left)
            left = left.parent or left
        else:
            rights.append(right)
            right = right.parent or right
    return left, lefts, rights


def written(versions: list[Version]) -> dict[Cell, Any]:
    """The last value that these versions gave to each cell."""
    return {version.cell: version.new for version in reversed(versions) if version.cell}
