"""Joins the pairs that share a declaration into groups, each of which is one contract."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from contractlint.pairing.clusters import clusters
from contractlint.pairing.entries import Entry
from contractlint.pairing.names import name_words
from contractlint.pairing.pairs import Pair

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
    groups = clusters(pairs, lambda pair: pair.entries, max_members=_MOST_DECLARATIONS)
    return sorted(groups, key=lambda group: min(entry.at for entry in _entries_of(group)))


def _entries_of(pairs: list[Pair]) -> list[Entry]:
    return list(dict.fromkeys(entry for pair in pairs for entry in pair.entries))
