"""Two packages, folders or files that mirror each other, as sibling SDKs or types and their schemas do."""

import posixpath
from collections.abc import Callable, Iterator

from contractlint.audit.effects import Case, Effect
from contractlint.audit.entries import Entry
from contractlint.audit.evidence import values
from contractlint.audit.inventory import Inventory
from contractlint.audit.pairs import Pair, are_alike, namesake_pairs

_LEVELS: list[tuple[Callable[[Entry], str], int]] = [
    (lambda entry: entry.home.folder, 8),
    (lambda entry: posixpath.dirname(entry.path), 5),
    (lambda entry: entry.path, 2),
]
"""From the widest place to the narrowest, each with the fewest namesakes that must agree there."""
_FEWEST_MEMBERS = 8
"""Among the namesakes that agree. A few small ones may agree by chance."""
_EXACT_SHARE, _FEWEST_EXACT = 0.75, 5
"""With this many that agree, the two are kept alike field for field."""


def mirrors_of(inventory: Inventory) -> list[list[Pair]]:
    """The namesakes of each two places that mirror each other."""
    found = []
    left = inventory.service(namesake_pairs)
    for place_of, fewest in _LEVELS:
        by_places: dict[tuple[object, ...], list[Pair]] = {}
        for pair in left:
            places = [(entry.home, place_of(entry)) for entry in pair.entries]
            by_places.setdefault(tuple(places), []).append(pair)
        left = []
        for (first, second), pairs in by_places.items():
            # One file may hold types and their schemas, but a whole package does not mirror itself.
            if (first != second or place_of(pairs[0].first) == pairs[0].first.path) and _mostly_agree(
                pairs, fewest
            ):
                found.append(pairs)
            else:
                left += pairs
    return found


def find(inventory: Inventory) -> Iterator[Pair]:
    for pairs in inventory.service(mirrors_of):
        first = posixpath.commonpath([pair.first.path for pair in pairs]) or "."
        second = posixpath.commonpath([pair.second.path for pair in pairs]) or "."
        agreeing = sum(pair.agrees for pair in pairs)
        why = f"{first} and {second} mirror each other: {agreeing} of {len(pairs)} namesakes match"
        is_exact = agreeing >= max(_EXACT_SHARE * len(pairs), _FEWEST_EXACT)
        alike = (pair for pair in pairs if are_alike(pair.first, pair.second))
        yield from (Pair(pair.first, pair.second, why, is_exact=is_exact) for pair in alike)


def breaks(case: Case) -> bool:
    """Nothing says which way the data goes, so only what does harm either way counts."""
    holder, lacker = case.holder, case.lacker
    match case.effect:
        case Effect.VALUE:
            is_its_schema = holder.home.language == lacker.home.language and not lacker.is_erased
            return values.breaks(case) if holder.form == "values" else not holder.is_erased or is_its_schema
        case Effect.SPELLING | Effect.TYPE | Effect.DEFAULT:
            # A document may describe what a server makes of its types, unless nearly all of them match.
            return case.pair.is_exact or case.pair.is_in_code
        case Effect.FIELD:
            return case.pair.is_exact and not (holder.is_erased or lacker.is_erased)
    parsers_meet = holder.kind == lacker.kind == "parser" and holder.home.language != lacker.home.language
    return case.pair.is_exact and parsers_meet


def _mostly_agree(pairs: list[Pair], fewest: int) -> bool:
    sizes = [len(pair.first.members) for pair in pairs if pair.agrees and len(pair.first.members) > 1]
    alike = sum(are_alike(pair.first, pair.second) for pair in pairs)
    return len(sizes) >= fewest and sum(sizes) >= _FEWEST_MEMBERS and len(sizes) * 2 >= alike
