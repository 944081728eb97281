"""Joins the pairs that share a declaration into groups, each of which is one contract."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from contractlint.audit.entries import Entry
from contractlint.audit.pairs import Pair
from contractlint.contracts.namesakes import name_words

_MOST_DECLARATIONS = 10


class Candidate(Struct):
    """A group that has not been compared yet. Only its pairs are, and not every two of its entries."""

    name: str
    entries: list[Entry]
    pairs: list[Pair]


def form_groups(*tiers: Iterable[Pair]) -> list[Candidate]:
    """The pairs of one tier never join those of another. Names are unique over all of them."""
    taken: Counter[str] = Counter()
    candidates = []
    for pairs in (pairs for tier in tiers for pairs in _connected(tier)):
        entries = sorted(_entries_of(pairs), key=lambda entry: entry.at)
        named = [entry for entry in entries if entry.form != "check" and "=" not in entry.at] or entries
        names = Counter("-".join(name_words(entry.name)) for entry in named)
        name = names.most_common(1)[0][0] or "contract"
        taken[name] += 1
        candidates.append(Candidate(name if taken[name] == 1 else f"{name}-{taken[name]}", entries, pairs))
    return candidates


def _connected(pairs: Iterable[Pair]) -> list[list[Pair]]:
    group_of: dict[Entry, list[Pair]] = {}
    groups: dict[int, list[Pair]] = {}
    for pair in pairs:
        met = {id(group): group for entry in (pair.first, pair.second) if (group := group_of.get(entry))}
        joined = [*(other for group in met.values() for other in group), pair]
        if len(_entries_of(joined)) > _MOST_DECLARATIONS:
            met, joined = {}, [pair]
        for key in met:
            groups.pop(key, None)
        groups[id(joined)] = joined
        for entry in _entries_of(joined):
            if entry not in group_of or id(group_of[entry]) in met:
                group_of[entry] = joined
    return sorted(groups.values(), key=lambda group: min(entry.at for entry in _entries_of(group)))


def _entries_of(pairs: list[Pair]) -> list[Entry]:
    return list(dict.fromkeys(entry for pair in pairs for entry in (pair.first, pair.second)))
