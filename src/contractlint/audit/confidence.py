"""How likely a true difference between two declarations is to be a bug, from 0 to 1.

It is the certainty that they state one contract, times the weight of that kind of difference.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from contractlint.audit.cases import BLATANT, LOOSE, UNLIKELY, Case, Setting
from contractlint.audit.certainty import certainty, is_outdone
from contractlint.audit.entries import Entry
from contractlint.audit.names import concepts, fold
from contractlint.audit.pairing import Pair, measure
from contractlint.audit.weights import weight
from contractlint.shapes.paths import format_path

_SECOND_BEST = 0.5
_SURE = 0.7
_COPY = 0.7
"""A copy in one notation is often trimmed or loosened for its own use."""


def cases_of(group: Setting) -> Iterator[Case]:
    """One for each conflict of a group, whose ends are in the order of its sides."""
    entries = [end.entry for end in group.ends]
    counts = Counter(frozenset((each.writer.index, each.reader.index)) for each in group.conflicts)
    tags = {name for entry in entries for name in entry.tags}

    @cache
    def judged(first: int, second: int) -> tuple[Pair, float]:
        pair = measure(entries[first], entries[second])
        ways = ((pair.first, pair.second), (pair.second, pair.first))
        is_lookalike = not pair.is_linked and any(_is_lookalike(*way, entries) for way in ways)
        return pair, certainty(pair) * (_SECOND_BEST if is_lookalike else 1)

    @cache
    def is_namesake(index: int) -> bool:
        """Another in its notation fits the rest better, so this one is probably for some other use."""
        own = entries[index]
        rest = [at for at, other in enumerate(entries) if other.notation != own.notation]
        misfit = [sum(counts[frozenset((at, other))] for other in rest) for at in range(len(entries))]
        rivals = (at for at, other in enumerate(entries) if other.notation == own.notation)
        return own.language != "data" and any(misfit[at] < misfit[index] for at in rivals)

    for conflict in group.conflicts:
        difference, both = conflict.difference, (conflict.writer.index, conflict.reader.index)
        pair, certain = judged(*both)
        case = Case(conflict, group.ends[both[0]], group.ends[both[1]], pair, group)
        own = weight(case)
        if difference.code == "field-drift" and fold(format_path(difference.path)) in tags:
            own = UNLIKELY  # The union around a member may be what writes its tag.
        is_open_to_doubt = own < BLATANT or (difference.code == "value-drift" and not case.is_surely_one)
        if (own < BLATANT and any(map(is_namesake, both))) or (is_open_to_doubt and is_outdone(pair)):
            own *= _SECOND_BEST
        is_copy = own < BLATANT and pair.first.notation == pair.second.notation
        case.likelihood = certain * own * (_COPY if is_copy else 1)
        is_plain = not any(end.output or end.is_in_a_component for end in case.ends)
        case.is_loose = own >= LOOSE and certain >= _SURE and case.is_surely_one and is_plain
        yield case


def _is_lookalike(entry: Entry, other: Entry, entries: list[Entry]) -> bool:
    """Its name differs from the other's, while a declaration of its own sort has a name that does not."""
    wanted = set(map(concepts, other.names))
    named = [
        each for each in entries if each is not other and not wanted.isdisjoint(map(concepts, each.names))
    ]
    return entry not in named and any(
        each.notation == entry.notation or (entry.form == "enum" and each.language == entry.language)
        for each in named
    )
