"""Two packages, folders or files that mirror each other, as sibling SDKs or types and their schemas do."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from contractlint.audit.effects import Case, Effect
from contractlint.audit.evidence import values
from contractlint.audit.inventory import Inventory
from contractlint.pairing.entries import Entry
from contractlint.pairing.mirrors import mirrors_of
from contractlint.pairing.pairs import Pair, are_alike

_EXACT_SHARE, _FEWEST_EXACT = 0.75, 5
"""With this many that agree, the two are kept alike field for field."""
_MOST_RESPELLED = 2
"""More fields in another case would have been noticed at once, so they are converted or never meet."""


def find(inventory: Inventory) -> Iterator[Pair]:
    for pairs in inventory.service(mirrors_of):
        first = posixpath.commonpath([pair.first.path for pair in pairs]) or "."
        second = posixpath.commonpath([pair.second.path for pair in pairs]) or "."
        agreeing = sum(pair.agrees for pair in pairs)
        is_close = agreeing >= _EXACT_SHARE * len(pairs)
        why = f"{first} and {second} mirror each other: {agreeing} of {len(pairs)} namesakes match"
        # A few schemas among a mirror's types check something else, such as a form.
        copies = Counter(_notations(pair) for pair in pairs if pair.agrees and pair.first.form == "record")
        for pair in pairs:
            is_exact = is_close and copies[_notations(pair)] >= _FEWEST_EXACT
            if are_alike(pair.first, pair.second):
                yield Pair(pair.first, pair.second, why, is_exact=is_exact, is_close=is_close)


def breaks(case: Case) -> bool:
    """Nothing says which way the data goes, so only what does harm either way counts."""
    holder, lacker = case.holder, case.lacker
    is_one_language = holder.home.language == lacker.home.language
    if case.is_recased or (not case.is_refused if case.effect is Effect.VALUE else case.is_nested):
        return False
    match case.effect:
        case Effect.SPELLING if _count_respelled(holder, lacker) > _MOST_RESPELLED:
            return False
        case Effect.SPELLING if {holder.home.language, lacker.home.language} == {"go", ""}:
            return False  # A generator recases a field without a tag, and Go reads it in any case.
        case Effect.VALUE if not (case.pair.is_close or case.pair.is_exact):
            return holder.form == "values" and values.breaks(case)
        case Effect.VALUE:
            is_its_schema = is_one_language and not lacker.is_erased
            return values.refuses(case) if holder.form == "values" else not holder.is_erased or is_its_schema
        case Effect.SPELLING | Effect.TYPE | Effect.DEFAULT:
            # Unless nearly all of them match, one side is mostly what code makes of the other.
            return case.pair.is_exact or (case.pair.is_close and case.pair.is_in_code)
        case Effect.FIELD:
            # A copy in the same language takes the fields that it needs, unless a comment promises more.
            is_selection = is_one_language and case.pair.evidence == "mirrors"
            return case.pair.is_exact and not (holder.is_erased or lacker.is_erased or is_selection)
    return case.pair.is_exact and holder.kind == lacker.kind == "parser" and not is_one_language


def _notations(pair: Pair) -> tuple[str, str]:
    return pair.first.notation.name, pair.second.notation.name


def _count_respelled(first: Entry, second: Entry) -> int:
    return sum(second.members.get(key, spelling) != spelling for key, spelling in first.members.items())
