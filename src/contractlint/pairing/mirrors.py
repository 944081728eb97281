"""Finds two packages, folders or files that mirror each other, by the many namesakes that agree."""

import posixpath
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from contractlint.pairing.catalog import Catalog
from contractlint.pairing.entries import Entry
from contractlint.pairing.homes import Home
from contractlint.pairing.pairs import Pair, are_alike, namesake_pairs

P = TypeVar("P")

_LEVELS: list[tuple[Callable[[Entry], str], int]] = [
    (lambda entry: entry.home.folder, 8),
    (lambda entry: posixpath.dirname(entry.path), 5),
    (lambda entry: entry.path, 2),
]
"""From the widest place to the narrowest, each with the fewest namesakes that must agree there."""
_FEWEST_MEMBERS = 8
"""Among the namesakes that agree. A few small ones may agree by chance."""


def by_places(pairs: list[Pair], place_of: Callable[[Entry], P]) -> dict[tuple[P, P], list[Pair]]:
    """The first of each pair is in the first place."""
    grouped: dict[tuple[P, P], list[Pair]] = {}
    for pair in pairs:
        first, second = map(place_of, pair.entries)
        if first != second and (second, first) in grouped:
            grouped[second, first].append(Pair(pair.second, pair.first))
        else:
            grouped.setdefault((first, second), []).append(pair)
    return grouped


def mirrors_of(catalog: Catalog) -> list[list[Pair]]:
    """The namesakes of each two places that mirror each other."""
    found = []
    left = catalog.service(namesake_pairs)
    for place_of, fewest in _LEVELS:
        grouped, left = by_places(left, partial(_place, place_of)), []
        for (first, second), pairs in grouped.items():
            # One file may hold types and their schemas, but a whole package does not mirror itself.
            if (first != second or place_of(pairs[0].first) == pairs[0].first.path) and _mostly_agree(
                pairs, fewest
            ):
                found.append(pairs)
            else:
                left += pairs
    return found


def _place(place_of: Callable[[Entry], str], entry: Entry) -> tuple[Home, str]:
    return entry.home, place_of(entry)


def _mostly_agree(pairs: list[Pair], fewest: int) -> bool:
    sizes = [len(pair.first.members) for pair in pairs if pair.agrees and len(pair.first.members) > 1]
    alike = sum(are_alike(pair.first, pair.second) for pair in pairs)
    return len(sizes) >= fewest and sum(sizes) >= _FEWEST_MEMBERS and len(sizes) * 2 >= alike
