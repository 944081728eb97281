"""Enums or lists of values that have one name and most members in common."""

from collections.abc import Iterator

from contractlint.audit.effects import Case, Effect
from contractlint.audit.inventory import Inventory
from contractlint.pairing.entries import overlap
from contractlint.pairing.names import name_words
from contractlint.pairing.pairs import Pair, are_alike, namesake_pairs

_NEARLY_ALL = 0.66


def find(inventory: Inventory) -> Iterator[Pair]:
    for pair in inventory.service(namesake_pairs):
        first, second = pair.first, pair.second
        if (
            first.form == "values"
            and are_alike(first, second)
            and len(pair.shared_texts) >= _fewest_shared(pair)
        ):
            yield Pair(first, second, "they have one name, and most values in common")


def breaks(case: Case) -> bool:
    """A name is little evidence that a value travels. So the two are all but equal, and one is a type."""
    first, second = case.pair.entries
    is_of_product = "protobuf" not in (first.notation.name, second.notation.name)
    if not is_of_product or first.kind == second.kind == "values" or overlap(first, second) < _NEARLY_ALL:
        return False
    # The compiler holds two TypeScript types to each other wherever they meet.
    return refuses(case) and not (first.is_erased and second.is_erased)


def refuses(case: Case) -> bool:
    """A value that one side has on purpose is no fault, and a renamed value is never on purpose."""
    holder, lacker = case.holder, case.lacker
    held, allowed = set(holder.members.values()), set(lacker.members.values())
    if not case.is_refused:
        return False
    if case.effect is not Effect.VALUE or held.isdisjoint(allowed):
        return False  # Where every value is spelled in another case, something converts them.
    if holder.home.language == lacker.home.language and (
        lacker.kind == "values" or lacker.home.language == "go"
    ):
        return False  # Such a list refuses nothing, and its code could have imported the other.
    # A type that is erased may have states of its own, and a list may offer only some values of a type.
    is_own_state = holder.is_erased and not lacker.is_erased
    is_selection = lacker.kind == "values" and holder.kind != "values"
    return not allowed <= held or not (is_own_state or is_selection)


def _fewest_shared(pair: Pair) -> int:
    """Many things are called `Status`. And code that could import the other's list may have meant not to."""
    if pair.first.home.language == pair.second.home.language:
        return 5
    return 3 if len(name_words(pair.first.name)) == 1 else 2
