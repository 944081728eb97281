"""A file that says it is generated, and the one party whose declarations it mirrors best."""

from collections.abc import Iterator

from contractlint.audit.effects import Case, Effect
from contractlint.audit.inventory import Inventory
from contractlint.pairing.homes import Home
from contractlint.pairing.mirrors import mirrors_of
from contractlint.pairing.pairs import Pair, are_alike


def find(inventory: Inventory) -> Iterator[Pair]:
    sources: dict[Home, dict[Home, list[Pair]]] = {}
    for pairs in inventory.service(mirrors_of):
        for pair in pairs:
            made = [entry for entry in pair.entries if entry.path in inventory.generated]
            if len(made) == 1:
                source = pair.second if made[0] is pair.first else pair.first
                why = f"{made[0].path} is generated, and mirrors {source.path}"
                sources.setdefault(made[0].home, {}).setdefault(source.home, []).append(
                    Pair(made[0], source, why)
                )
    for candidates in sources.values():
        best = max(candidates.values(), key=lambda pairs: sum(pair.agrees for pair in pairs))
        yield from (pair for pair in best if are_alike(pair.first, pair.second))


def breaks(case: Case) -> bool:
    """Generators have their own rules for null, absence and limits. Anything else shows a stale file.

    A stale TypeScript type that only lacks something new leaves the code that uses it working.
    """
    if case.lacker.is_erased and not case.is_renamed and case.lacker is case.pair.first:
        return case.effect is Effect.TYPE
    return case.effect in (Effect.TYPE, Effect.VALUE) or (case.effect is Effect.FIELD and not case.is_nested)
