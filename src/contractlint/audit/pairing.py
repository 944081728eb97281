"""Finds the pairs of declarations that may state one contract, through an inverted index."""

from collections import Counter
from collections.abc import Hashable, Iterator

from msgspec import Struct

from contractlint.audit.entries import Counterpart, Entry
from contractlint.audit.names import (
    Likeness,
    concepts,
    is_generic,
    is_named_after,
    is_response_of,
    likeness,
    words,
)

_COMMON = 8
_MAX_POSTINGS = 60
"""A member or name that more declarations share than this is no lead."""


class Pair(Struct, eq=False):
    first: Entry
    second: Entry
    names: Likeness
    is_linked: bool
    shared: int
    overlap: float
    """Shared members over all members."""

    @property
    def score(self) -> float:
        return 2 * self.is_linked + 0.45 * self.names + self.overlap + min(self.shared, 10) / 100

    @property
    def why(self) -> str:
        first, second = self.first.title, self.second.title
        total = round(self.shared / self.overlap) if self.overlap else 0
        members = f"{self.shared} of {total} {'fields' if self.first.form == 'record' else 'values'}"
        if self.is_linked:
            return f"the code links {first} and {second}, which share {members}"
        relation = {Likeness.SAME: "the same name and ", Likeness.SIMILAR: "like names and "}.get(
            self.names, ""
        )
        return f"{first} and {second} have {relation}{members} in common"

    @property
    def is_independent(self) -> bool:
        """Two declarations in one notation and package usually differ because they are meant to."""
        first, second = self.first, self.second
        return (first.notation, first.package) != (second.notation, second.package)


def measure(first: Entry, second: Entry) -> Pair:
    shared = len(first.members.keys() & second.members.keys())
    total = len(first.members) + len(second.members) - shared
    for validator, other in ((first, second), (second, first)):
        if validator.kind == "validator" and other.form == "record":
            total = len(validator.members)  # It need not look at every field.
    names = max(likeness(ours, theirs) for ours in first.names for theirs in second.names)
    is_linked = _links_to(first, second, names) or _links_to(second, first, names)
    if shared >= 0.7 * total > 0 and (_is_the_answer_to(first, second) or _is_the_answer_to(second, first)):
        names = Likeness.SAME
    return Pair(first, second, names, is_linked, shared, shared / total if total else 0)


def _is_the_answer_to(sent: Entry, received: Entry) -> bool:
    """What a server sends as `RunResponse`, its client in TypeScript calls `Run`."""
    is_across = received.notation == "TypeScript" and sent.language != "typescript" and sent.is_serialised
    return is_across and sent.form == "record" and is_response_of(sent.names[0], received.names[0])


def _links_to(entry: Entry, other: Entry, names: Likeness) -> bool:
    if entry.cited in other.names and entry.kind != other.kind and other.part == "whole":
        return entry.language == other.language and names >= Likeness.TOUCHING
    if all(link != other.at and link not in other.aliases for link in entry.links):
        return False
    return entry.kind != "validator" or any(is_named_after(entry.names[0], name) for name in other.names)


def can_be_one(pair: Pair) -> bool:
    """False if something shows that the two are different on purpose."""
    first, second = pair.first, pair.second
    # In code, what has no version is the present form of what has one.
    is_one_sort = first.notation == second.notation and first.language != "data"
    is_dated = first.is_superseded or second.is_superseded or (first.version and second.version)
    if first.version != second.version and (is_dated or is_one_sort):
        return False
    if (first.form == "record" or first.part == second.part) and not first.sources.isdisjoint(second.sources):
        return False  # One is derived from the other, or both from a third.
    if pair.is_linked:
        return True
    is_named_alike = pair.names == Likeness.SAME
    tags = (first.tags.keys() | second.tags.keys()) & first.members.keys() & second.members.keys()
    if any(first.tags.get(tag) != second.tags.get(tag) for tag in tags):
        are_variants = any(
            first.tags[tag] != second.tags[tag] for tag in first.tags.keys() & second.tags.keys()
        )
        if not is_named_alike or (are_variants and "variant" in (first.part, second.part)):
            return False
    is_copy = is_named_alike and first.path != second.path
    return pair.names != Likeness.OPPOSED and (pair.is_independent or first.part != second.part or is_copy)


def is_evident(pair: Pair) -> bool:
    """Names alone are not enough, and neither are members alone unless there are many."""
    first, second = pair.first, pair.second
    if not can_be_one(pair) or not first.sources.isdisjoint(second.sources):
        return False
    shared, overlap = pair.shared, pair.overlap
    fewest = min(len(first.members), len(second.members))
    contained = shared / fewest if fewest else 1
    if pair.is_linked:
        return contained >= 0.5
    if "validator" in (first.kind, second.kind):
        validator = first if first.kind == "validator" else second
        is_local = first.package == second.package or (overlap == 1 and not is_generic(validator.names[0]))
        return (
            pair.names == Likeness.SAME
            and is_local
            and shared >= 2
            and overlap >= 0.7
            and not validator.links
        )
    if first.language == second.language == "data" and (shared < 2 or overlap < 0.75):
        return False
    is_telling = not (is_generic(first.names[0]) and is_generic(second.names[0]))
    if pair.names == Likeness.SAME and is_telling:
        return (
            overlap == 1
            or (contained >= 0.6 and overlap >= 0.34 and shared >= 2)
            or (contained >= 0.8 and shared >= 5)
            or (first.form == "enum" and overlap >= 0.3)
        )
    # Values that a repository uses everywhere come in many subsets, each for its own purpose.
    is_vocabulary = (
        first.form == "enum" and overlap < 1 and max(first.commonness, second.commonness) > _COMMON
    )
    if not pair.is_independent or is_vocabulary:
        return False
    if pair.names >= Likeness.SIMILAR:
        return (shared >= 3 and overlap >= 0.5 and contained >= 0.7) or (
            shared >= 2 and contained == 1 and overlap > 0.6 and is_telling
        )
    least = 3 if pair.names == Likeness.TOUCHING and first.form == "enum" else 5
    return shared >= least and overlap >= 0.75


def evident_pairs(entries: list[Entry]) -> Iterator[Pair]:
    postings: dict[Hashable, list[int]] = {}
    keys = [list(_keys(entry)) for entry in entries]
    for index, own in enumerate(keys):
        for key, _ in own:
            postings.setdefault(key, []).append(index)
    for entry in entries:
        entry.commonness = min((len(postings[entry.form, member]) for member in entry.members), default=0)
    for index, entry in enumerate(entries):
        leads: Counter[int] = Counter()
        for key, weight in keys[index]:
            if len(others := postings[key]) <= _MAX_POSTINGS:
                leads.update(dict.fromkeys(others, weight))
        for other, weight in leads.items():
            if other > index and weight >= 2:
                pair = measure(entry, entries[other])
                _note_overlap(pair)
                if is_evident(pair):
                    yield pair


def _note_overlap(pair: Pair) -> None:
    first, second = pair.first, pair.second
    if (
        first.form != "record"
        or "validator" in (first.kind, second.kind)
        or first.language == second.language
    ):
        return
    is_related = pair.names > Likeness.TOUCHING or any(
        concepts(ours) <= concepts(theirs) or concepts(theirs) <= concepts(ours)
        for ours in first.names
        for theirs in second.names
    )
    if is_related and (first.version == second.version or not (first.version and second.version)):
        for entry, other in ((first, second), (second, first)):
            is_qualified = pair.names == Likeness.SIMILAR and concepts(other.names[0]) > concepts(
                entry.names[0]
            )
            found = Counterpart(other.at, (other.language, other.package), pair.overlap, is_qualified)
            entry.counterparts = [*entry.counterparts, found]


def _keys(entry: Entry) -> Iterator[tuple[Hashable, int]]:
    """One shared name is a lead, and so are two shared members."""
    linked = (link.partition("#")[2] for link in entry.links)
    named = {frozenset(words(name)) for name in (*entry.names, *linked, entry.cited) if name}
    yield from (((entry.form, name), 2) for name in named)
    yield (entry.form, "all", frozenset(entry.members)), 2
    yield from (((entry.form, member), 1) for member in entry.members)
