"""Enums, lists of values or tagged unions that have one name and most members in common."""

from collections.abc import Iterator

from contractlint.audit.effects import Case, Effect
from contractlint.audit.inventory import Inventory
from contractlint.audit.pairs import Pair, are_alike, namesake_pairs

_FEWEST_SHARED = 2


def find(inventory: Inventory) -> Iterator[Pair]:
    for pair in inventory.service(namesake_pairs):
        first, second = pair.first, pair.second
        shared = [value for value in first.members.keys() & second.members if value.startswith('"')]
        if first.form != "record" and are_alike(first, second) and len(shared) >= _FEWEST_SHARED:
            yield Pair(first, second, "they have one name, and most values in common")


def breaks(case: Case) -> bool:
    """A type that is erased may list states that only its own code has, unless the other is erased too."""
    is_own_state = case.holder.is_erased and not case.lacker.is_erased and not _is_renamed(case)
    return case.effect is Effect.VALUE and not is_own_state


def _is_renamed(case: Case) -> bool:
    return not set(case.lacker.members.values()) <= set(case.holder.members.values())
