"""Tells when two field names are one name, spelled in another case or with a slip."""

import re
from collections.abc import Iterable
from functools import lru_cache

_SHORTEST_WITH_SLIP = 5
_SHORTEST_WITH_WRONG_LETTER = 7
"""Short words that differ in one letter are mostly different words, as `state` and `stage` are."""


@lru_cache(maxsize=65_536)
def folded(name: str) -> str:
    return re.sub(r"(?<=[^_-])[_-]+", "", name).casefold()


class Spellings:
    """Finds the name that another is a respelling of, without trying each."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[str, list[str]] = {}
        for name in names:
            for key in _keys(name):
                self._by_key.setdefault(key, []).append(name)

    def like(self, name: str) -> str | None:
        if not self._by_key:
            return None
        near = (other for key in _keys(name) for other in self._by_key.get(key, ()))
        return next((other for other in near if _is_respelling(name, other)), None)


def _keys(name: str) -> list[str]:
    """Names that are one slip apart share one of these. A digit is never a slip."""
    text = folded(name)
    return [text, *(text[:at] + text[at + 1 :] for at, letter in enumerate(text) if not letter.isdigit())]


def _is_respelling(first: str, second: str) -> bool:
    shorter, longer = sorted((folded(first), folded(second)), key=len)
    if shorter == longer:
        return True
    if len(longer) < _SHORTEST_WITH_SLIP or _lone_letters(first) != _lone_letters(second):
        return False
    if len(shorter) < len(longer):
        return True
    wrong = [at for at, letter in enumerate(shorter) if letter != longer[at]]
    if len(wrong) == 1:
        return len(longer) >= _SHORTEST_WITH_WRONG_LETTER
    return len(wrong) == 2 and wrong[1] == wrong[0] + 1 and sorted(shorter) == sorted(longer)


def _lone_letters(name: str) -> list[str]:
    """A letter that is a word of its own tells names apart on purpose, as in `offsetX` and `offsetY`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name) if len(word) == 1]
