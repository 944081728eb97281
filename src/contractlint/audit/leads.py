"""Picks the sketched declarations that may have a counterpart, which alone are worth reading.

It asks less of a pair than `pairing` does, so that it loses none that could give a confident finding.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, combinations

from msgspec import Struct

from contractlint.audit.entries import Entry
from contractlint.audit.names import concepts, words
from contractlint.audit.sketches import Sketch

_MAX_RELATIVES = 200
_MAX_NAMESAKES = 60


class _Lead(Struct, eq=False):
    """A sketch, with what it may get from the declarations that it mentions."""

    sketch: Sketch
    relatives: list[Sketch]
    members: set[str]
    is_wanted: bool = False


def worth_reading(sketches: list[Sketch], entries: list[Entry]) -> list[Sketch]:
    """`entries` are the declarations that have been read already."""
    named: defaultdict[str, list[Sketch]] = defaultdict(list)
    for sketch in sketches:
        named[sketch.name].append(sketch)
    leads = [_lead(sketch, named) for sketch in sketches if sketch.sort != "table"]
    for find in (_linked, _named_alike, _sharing_members):
        for lead in find(leads, entries):
            lead.is_wanted = True
    # What has no members of its own stands for its relatives.
    found = (lead.relatives if not lead.sketch.members else [lead.sketch] for lead in leads if lead.is_wanted)
    wanted = set(map(id, chain.from_iterable(found)))
    return [lead.sketch for lead in leads if id(lead.sketch) in wanted]


def _lead(sketch: Sketch, named: dict[str, list[Sketch]]) -> _Lead:
    relatives, seen = [sketch], {id(sketch)}
    for each in relatives:
        for name in each.mentions:
            namesakes = named.get(name, [])
            for other in [other for other in namesakes if other.path == each.path] or namesakes:
                if id(other) not in seen and len(relatives) < _MAX_RELATIVES:
                    seen.add(id(other))
                    relatives.append(other)
    return _Lead(sketch, relatives, {member for each in relatives for member in each.members})


def _linked(leads: list[_Lead], entries: list[Entry]) -> Iterator[_Lead]:
    linking = [lead for lead in leads if lead.sketch.links]
    names = {name for lead in linking for name in lead.sketch.links}
    names |= {link.partition("#")[2] for entry in entries for link in (*entry.links, f"#{entry.cited}")}
    yield from linking
    yield from (lead for lead in leads if lead.sketch.name in names)


def _named_alike(leads: list[_Lead], entries: list[Entry]) -> Iterator[_Lead]:
    names = (name for entry in entries for name in (*entry.names, entry.owner.partition("#")[2]))
    read = {key for name in names for key in _keys(words(name))}
    postings: defaultdict[Hashable, list[_Lead]] = defaultdict(list)
    for lead in leads:
        own = words(lead.sketch.name)
        # An interface's inherited enums go by the name of its base.
        holders = lead.relatives if lead.sketch.width is None else [lead.sketch]
        parts = (frozenset((*own, *words(part))) for each in holders for part in each.parts)
        for key in {*_keys(own), *parts}:
            postings[key].append(lead)
    for key, namesakes in postings.items():
        if key in read:
            yield from namesakes
        elif len(namesakes) <= _MAX_NAMESAKES:
            yield from chain.from_iterable(two for two in combinations(namesakes, 2) if _may_be_one(*two))


def _may_be_one(first: _Lead, second: _Lead) -> bool:
    """Plain types of one package could import each other, so namesakes among them are two things."""
    ours, theirs = first.sketch, second.sketch
    if "validator" in (ours.sort, theirs.sort):
        return ours.sort != theirs.sort and len(first.members & second.members) >= 2
    is_apart = ours.package != theirs.package and not (ours.is_private or theirs.is_private)
    is_restated = ours.path == theirs.path and ours.sort != theirs.sort
    return (is_apart or is_restated) and not first.members.isdisjoint(second.members)


def _sharing_members(leads: list[_Lead], entries: list[Entry]) -> Iterator[_Lead]:
    """Only with what has been read: two plain types are paired by name alone."""
    holders: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for member in entry.members:
            holders[member].append(entry)
    for lead in leads:
        if lead.is_wanted or lead.sketch.sort == "validator":
            continue
        shared = Counter(chain.from_iterable(holders.get(member, ()) for member in lead.members))
        if any(count >= 2 and _is_enough(count, lead, entry) for entry, count in shared.items()):
            yield lead


def _is_enough(shared: int, lead: _Lead, entry: Entry) -> bool:
    sketch, size = lead.sketch, len(entry.members)
    if shared * 2 < size:
        return False
    if sketch.width is not None and entry.form == "enum":
        shared = len(entry.members.keys() & sketch.members)  # An inherited enum counts as its base's.
    elif sketch.width is not None and shared * 2 < max(each.width or 0 for each in lead.relatives):
        return False
    is_most = shared >= (5 if entry.form == "record" else 3) and shared * 4 >= size * 3
    is_named_alike = any(not concepts(sketch.name).isdisjoint(concepts(name)) for name in entry.names)
    return is_most or (is_named_alike and shared >= 2)


def _keys(spelling: tuple[str, ...]) -> Iterable[Hashable]:
    """Two names are the same if either key is."""
    return frozenset(spelling), "".join(spelling)
