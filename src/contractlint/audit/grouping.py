"""Joins pairs into groups, strongest evidence first, and never through a chain of weak likenesses."""

import re
from collections import Counter
from itertools import product

from msgspec import Struct

from contractlint.audit.certainty import certainty
from contractlint.audit.entries import Entry
from contractlint.audit.names import Likeness, words
from contractlint.audit.pairing import Pair, can_be_one, evident_pairs, measure
from contractlint.audit.scope import superseded
from contractlint.shapes.rewriting import snake_case

_MAX_GROUP = 10
_SURE = 0.5


class Candidate(Struct, eq=False):
    entries: list[Entry]
    pairs: list[Pair] = []
    """The evidence that joined them."""
    name: str = ""


class Home(Struct, frozen=True):
    group: str
    packages: frozenset[str]


Homes = dict[int, Home]
"""The group of each record by its fingerprint, and of each enum by the place of any of its values."""


def homes_of(groups: list[Candidate]) -> Homes:
    homes: Homes = {}
    for group in groups:
        home = Home(group.name, frozenset(entry.package for entry in group.entries))
        for entry in group.entries:
            homes |= dict.fromkeys(entry.sources if entry.form == "enum" else [hash(entry.sources)], home)
    return homes


def form_groups(entries: list[Entry], *, unsure_too: bool) -> list[Candidate]:
    held = frozenset().union(*(entry.holds for entry in entries))
    entries = _without_aliases(entries)
    old = superseded({entry.path for entry in entries if entry.language == "data"})
    for entry in entries:
        entry.is_superseded = entry.path in old
        entry.is_serialised |= entry.form == "enum" and not held.isdisjoint(entry.sources)
    group_of = {entry.at: Candidate([entry]) for entry in entries}
    # Records go first: where both owners have found their groups, their fields' enums need none.
    pairs = [(certainty(pair) < _SURE, pair) for pair in evident_pairs(entries)]
    for is_unsure, pair in sorted(
        pairs, key=lambda each: (each[1].first.form == "enum", each[0], -each[1].score)
    ):
        first, second = group_of[pair.first.at], group_of[pair.second.at]
        owners = [group_of.get(entry.owner) for entry in (pair.first, pair.second)]
        is_covered = all(owner and owner.pairs for owner in owners) or any(
            part.part == "field" and owner and _has_counterpart(owner, part, other)
            for owner, part, other in zip(
                owners, (pair.first, pair.second), (pair.second, pair.first), strict=True
            )
        )
        # A doubtful likeness may start a group, but never spoils one.
        is_spoiling = is_unsure and bool(first.pairs or second.pairs or not unsure_too)
        if first is not second and not is_covered and not is_spoiling and _can_join(first, second):
            first.entries += second.entries
            first.pairs += [*second.pairs, pair]
            group_of |= dict.fromkeys((entry.at for entry in second.entries), first)
    groups = [group for group in dict.fromkeys(group_of.values()) if group.pairs]
    taken: Counter[str] = Counter()
    for group in groups:
        group.entries.sort(key=lambda entry: (entry.language != "data", entry.kind == "validator", entry.at))
        name = _name(group.entries)
        taken[name] += 1
        group.name = name if taken[name] == 1 else f"{name}-{taken[name]}"
    return groups


def _has_counterpart(owners: Candidate, part: Entry, other: Entry) -> bool:
    """The record that holds a field's enum is compared already with one in the other enum's language."""
    return part.language != other.language and any(each.language == other.language for each in owners.entries)


def _name(entries: list[Entry]) -> str:
    """The plainest spelling of the name that most of them have."""
    counts = Counter(words(entry.names[0]) for entry in entries)
    name = min(
        (entry.names[0] for entry in entries if entry.kind != "validator"),
        default="",
        key=lambda each: (-counts[words(each)], len(each), each),
    )
    return "-".join(re.findall(r"[^\W_]+", snake_case(name))).removesuffix("-schema") or "contract"


def _without_aliases(entries: list[Entry]) -> list[Entry]:
    """An alias, a `z.infer` or a re-export is the declaration itself under one more name."""
    originals: dict[tuple[str, int], Entry] = {}
    for entry in sorted(entries, key=lambda each: each.is_alias):
        original = originals.setdefault((entry.form, entry.origin), entry)
        if original is not entry:
            original.aliases.append(entry.at)
            original.is_private &= entry.is_private
            original.names = list(dict.fromkeys((*original.names, *entry.names)))[:6]
    return sorted(originals.values(), key=lambda entry: entry.at)


def _can_join(first: Candidate, second: Candidate) -> bool:
    if len(first.entries) + len(second.entries) > _MAX_GROUP:
        return False
    across = [measure(*two) for two in product(first.entries, second.entries)]
    is_close = (pair.is_linked or pair.overlap >= 0.5 or pair.names == Likeness.SAME for pair in across)
    return all(map(can_be_one, across)) and sum(is_close) * 2 >= len(across)
