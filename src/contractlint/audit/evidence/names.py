"""Namesakes with some members in common. That is no evidence, so their differences are only doubts."""

from collections.abc import Iterator

from contractlint.audit.effects import Case
from contractlint.audit.inventory import Inventory
from contractlint.pairing.entries import overlap
from contractlint.pairing.pairs import Pair, namesake_pairs


def find(inventory: Inventory) -> Iterator[Pair]:
    for pair in inventory.service(namesake_pairs):
        if overlap(pair.first, pair.second) >= 0.5:
            yield Pair(pair.first, pair.second, "they share a name, and nothing else ties them")


def breaks(_: Case) -> bool:
    return False
