"""Finds the lists of values that two parties spell out alike, though under different names."""

from collections.abc import Iterator
from itertools import combinations

from contractlint.audit.results import Audit
from contractlint.pairing.catalog import Catalog
from contractlint.pairing.entries import Entry
from contractlint.pairing.homes import joined_homes, package_home
from contractlint.pairing.names import MAX_NAMESAKES, name_words
from contractlint.pairing.pairs import Pair, may_meet

_TELLING_SIZE = 4
"""Shorter lists, such as `asc` and `desc`, are often equal by chance, so their names must be related too."""


def equal_lists(catalog: Catalog, audit: Audit) -> Iterator[Pair]:
    """The two parties have different languages, or one calls the other."""
    project = catalog.project
    joined = joined_homes(project, (ends for route in audit.routes for ends in route.ends))
    languages = {symbols[0].home.language for symbols in catalog.declared.values()} - {""}
    by_values: dict[frozenset[str], dict[frozenset[int], Entry]] = {}
    for entry in _lists(catalog) if joined or len(languages) > 1 else ():
        if sum(value.startswith('"') for value in entry.members) > 1:
            by_values.setdefault(frozenset(entry.members.values()), {}).setdefault(entry.sources, entry)
    for equals in by_values.values():
        for first, second in combinations(equals.values(), 2) if len(equals) <= MAX_NAMESAKES else ():
            parties = frozenset(package_home(project, entry.path) for entry in (first, second))
            do_meet = first.home.language != second.home.language or parties in joined
            if (
                do_meet
                and first.home != second.home
                and may_meet(first, second)
                and _are_related(first, second)
            ):
                yield Pair(first, second)


def _lists(catalog: Catalog) -> Iterator[Entry]:
    """Those that have a name come before the fields, so that a field which only uses one is passed over."""
    symbols = (symbol for found in catalog.declared.values() for symbol in found if symbol.home.language)
    entries = list(filter(None, (catalog.entry(symbol.at) for symbol in symbols)))
    yield from sorted((one for one in entries if one.form == "values"), key=lambda one: one.kind == "values")
    for entry in entries:
        for name in sorted(entry.lists):
            if found := catalog.entry(entry.field_at(name)):
                yield found


def _are_related(first: Entry, second: Entry) -> bool:
    ours, theirs = (
        {word for part in one.name.split(".") for word in name_words(part)} for one in (first, second)
    )
    return len(first.members) + len(ours & theirs) >= _TELLING_SIZE
