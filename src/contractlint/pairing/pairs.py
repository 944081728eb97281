"""Pairs of declarations, and the namesakes that may be copies of each other."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product

from msgspec import Struct

from contractlint.pairing.catalog import Catalog, Symbol
from contractlint.pairing.entries import Entry, overlap
from contractlint.pairing.homes import Home, are_neighbours
from contractlint.pairing.names import MAX_NAMESAKES, stem
from contractlint.project.checkout import Project

MOST_IN_COMMON = 0.6
_VERSION = re.compile(r"(?<![A-Za-z\d])[vV](\d+)(?![a-z\d])|(?<=[a-z])V(\d+)(?![a-z\d])|^V(\d+)(?=[A-Z])")
_SENT_FORMS = ("response", "out", "read", "public")
"""Beside `User`, a `UserResponse` is what the user is converted to before it travels."""


class Pair(Struct, eq=False):
    first: Entry
    second: Entry
    why: str = ""
    """Completes "compared because"."""
    evidence: str = ""
    """The name of the row that found it, which the audit fills in."""
    is_exact: bool = False
    """The two are kept alike field for field, so that one which is left out is a slip."""
    is_close: bool = False
    """Nearly all of their neighbours agree too."""

    @property
    def entries(self) -> tuple[Entry, Entry]:
        return self.first, self.second

    @property
    def references(self) -> tuple[str, str]:
        return self.first.at, self.second.at

    @property
    def size(self) -> int:
        """How many members both have."""
        return len(self.first.members.keys() & self.second.members)

    @property
    def agrees(self) -> bool:
        """Whether they have the same members. Only a comparison can tell more."""
        return self.first.members.keys() == self.second.members.keys()

    @property
    def shared_texts(self) -> list[str]:
        """The strings that both list. Numbers are too often equal by chance."""
        return [value for value in self.first.members.keys() & self.second.members if value.startswith('"')]

    @property
    def is_in_code(self) -> bool:
        return bool(self.first.home.language and self.second.home.language)


def namesake_pairs(catalog: Catalog) -> list[Pair]:
    """Declarations of one name and form that two parties, or two notations, wrote on their own.

    Where a party has several, only the closest counts: the others are converted to it or from it.
    """
    found: list[Pair] = []
    for symbols in catalog.by_stem.values():
        if not 1 < len(symbols) <= MAX_NAMESAKES:
            continue
        worth_reading = [symbol for symbol in symbols if any(may_meet(symbol, other) for other in symbols)]
        entries = list(filter(None, (catalog.entry(symbol.at) for symbol in worth_reading)))
        twos = (two for two in combinations(_without_aliases(entries), 2) if _are_independent(*two))
        pairs = [pair for first, second in twos if (pair := best_view(catalog, first.at, second.at))]
        # Two generated files differ by the habits of their generators.
        pairs = [pair for pair in pairs if not {pair.first.path, pair.second.path} <= catalog.generated]
        found += closest([pair for pair in pairs if not _is_converted(catalog, pair)])
    return found


def best_view(catalog: Catalog, first: str, second: str) -> Pair | None:
    """A constant map stands for its values or for its keys, whichever the other has more of."""
    views = []
    for at in (first, second):
        plain = catalog.entry(at.removesuffix("[]"))
        keys = catalog.entry(at, as_keys=True) if plain is None or plain.kind == "values" else None
        views.append(list(filter(None, (plain, keys))))
    pairs = [Pair(ours, theirs) for ours, theirs in product(*views) if ours.form == theirs.form]
    return max(
        pairs, key=lambda pair: (len(pair.shared_texts), overlap(pair.first, pair.second)), default=None
    )


def are_alike(first: Entry, second: Entry) -> bool:
    """Whether they have one form and most members in common, and neither is derived from the other."""
    is_derived = not first.sources.isdisjoint(second.sources)
    return first.form == second.form and overlap(first, second) >= MOST_IN_COMMON and not is_derived


def may_be_copies(project: Project, first: Entry, second: Entry) -> bool:
    """Neighbours in one notation, such as the props of two components, are often equal by chance.

    Where they do meet, their compiler compares them.
    """
    return first.notation.name != second.notation.name or not are_neighbours(project, first.path, second.path)


def may_meet(first: Symbol | Entry, second: Symbol | Entry) -> bool:
    if first.home == second.home:
        # Within one party, only a type and its schema are kept alike, and those differ by an affix.
        return bool(first.home.language) and first.name.casefold() != second.name.casefold()
    return bool(first.home.language or second.home.language) and _is_one_version(first.at, second.at)


def _without_aliases(entries: list[Entry]) -> list[Entry]:
    """Of a schema and the type that is inferred from it, the schema stays."""
    by_origin: dict[object, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.kind == "type"):
        by_origin.setdefault(entry.sources, entry)
    return sorted(by_origin.values(), key=lambda entry: (entry.home, entry.at))


def _are_independent(first: Entry, second: Entry) -> bool:
    if first.form != second.form or first.form == "check" or not first.sources.isdisjoint(second.sources):
        return False
    if first.form != "values" and (first.notation.is_stored or second.notation.is_stored):
        return False
    if first.home == second.home:
        return "type" in (first.kind, second.kind) and first.kind != second.kind and first.form != "values"
    return may_meet(first, second)


def _is_converted(catalog: Catalog, pair: Pair) -> bool:
    """One side has a further type for the wire, and the other does not know that type; or it is a Go row."""
    homes = {pair.first.home, pair.second.home}
    are_both_go = all(home.language == "go" for home in homes)
    if are_both_go and pair.first.is_go_row != pair.second.is_go_row:
        return True
    for suffix in _SENT_FORMS if pair.first.form == "record" and not pair.agrees else ():
        owners = [
            symbol
            for symbol in catalog.by_stem.get(stem(pair.first.name) + suffix, ())
            if symbol.home in homes
        ]
        if len({symbol.home for symbol in owners}) == 1:
            sent = catalog.entry(owners[0].at)
            other = pair.second if owners[0].home == pair.first.home else pair.first
            if sent and overlap(sent, other) >= MOST_IN_COMMON:
                return True
    return False


def closest(pairs: list[Pair]) -> Iterator[Pair]:
    """Gives each declaration at most one counterpart in each other home, the likest first."""
    taken: set[tuple[Entry, Home]] = set()
    for pair in sorted(pairs, key=distance):
        claims = {(pair.first, pair.second.home), (pair.second, pair.first.home)}
        if taken.isdisjoint(claims):
            taken |= claims
            yield pair


def distance(pair: Pair) -> tuple[float, int, bool]:
    first, second = pair.entries
    spelled_alike = set(first.members.values()) & set(second.members.values())
    # A document may put the package before a name, as in `handler.Login`.
    names = {entry.name.rpartition(".")[2] for entry in pair.entries}
    return -overlap(first, second), -len(spelled_alike), len(names) > 1


def _is_one_version(first: str, second: str) -> bool:
    if ("/legacy/" in f"/{first}") != ("/legacy/" in f"/{second}"):
        return False
    return len({_version_of(first), _version_of(second)} - {""}) < 2


@cache
def _version_of(at: str) -> str:
    """The last API version that a path or a name mentions; empty if none."""
    found = [version for part in at.split("#") for version in _VERSION.findall(part)]
    return "".join(found[-1]) if found else ""
