"""Pairs that share a declaration are one contract."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

P = TypeVar("P")


def clusters(
    pairs: Iterable[P], members_of: Callable[[P], Iterable[Hashable]], *, max_members: int | None = None
) -> list[list[P]]:
    """The pairs that are connected by their members. One that would overfill a cluster starts a new one."""
    found: dict[int, list[P]] = {}
    number_of: dict[Hashable, int] = {}
    for number, pair in enumerate(pairs):
        met = list(dict.fromkeys(number_of[member] for member in members_of(pair) if member in number_of))
        joined = [*(other for old in met for other in found[old]), pair]
        members = {member for other in joined for member in members_of(other)}
        if max_members is not None and len(members) > max_members:
            met, joined, members = [], [pair], set(members_of(pair))
        for old in met:
            del found[old]
        found[number] = joined
        for member in members:
            if member not in number_of or number_of[member] in met:
                number_of[member] = number
    return list(found.values())
