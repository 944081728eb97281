"""Records that restate the variants of another party's union, as `WaitAction` and `TapAction` do `Action`."""

from collections.abc import Iterator
from itertools import permutations

from contractlint.audit.effects import Case, Effect
from contractlint.audit.evidence import mirrors
from contractlint.audit.inventory import Inventory
from contractlint.pairing.catalog import Symbol
from contractlint.pairing.names import name_words
from contractlint.pairing.pairs import Pair, are_alike, may_meet, namesake_pairs

_FEWEST_VARIANTS = 3


def find(inventory: Inventory) -> Iterator[Pair]:
    namesakes = inventory.service(namesake_pairs)
    paired = {(one.at, other.home) for pair in namesakes for one, other in permutations(pair.entries)}
    for symbols in inventory.declared.values():
        families: dict[str, list[Symbol]] = {}
        for symbol in symbols:
            for last_word in name_words(symbol.name)[1:][-1:]:
                families.setdefault(last_word, []).append(symbol)
        for last_word, family in families.items():
            for union in inventory.by_stem.get(last_word, ()) if len(family) >= _FEWEST_VARIANTS else ():
                if union.home.language != family[0].home.language and may_meet(union, family[0]):
                    unpaired = [symbol for symbol in family if (symbol.at, union.home) not in paired]
                    yield from _restated(inventory, union, unpaired)


def breaks(case: Case) -> bool:
    """A union is often a request, whose writer leaves nulls out and whose reader sets the limits."""
    return case.effect not in (Effect.NULL, Effect.LIMIT) and mirrors.breaks(case)


def _restated(inventory: Inventory, symbol: Symbol, family: list[Symbol]) -> list[Pair]:
    union, pairs = inventory.entry(symbol.at), []
    if union is None or union.form != "union":
        return []
    for member in family:
        value = union.members.get(f'"{"".join(name_words(member.name)[:-1])}"', "").strip('"')
        variant = inventory.entry(f"{union.at}[{union.tag}={value}]") if value else None
        if variant and (record := inventory.entry(member.at)) and are_alike(record, variant):
            why = f"{member.path} restates the variants of {symbol.name}"
            pairs.append(Pair(record, variant, why, is_exact=True))
    return pairs if sum(pair.agrees for pair in pairs) >= _FEWEST_VARIANTS else []
