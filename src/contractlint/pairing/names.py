"""Pairs declarations by name, less the affixes that only say which notation a name belongs to.

`ITicket`, `TicketDto`, `ticketSchema` and `TICKET` are namesakes. `CreateTicket` is not one of them.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

T = TypeVar("T")

MAX_NAMESAKES = 40
"""A name that more declarations have, such as `Props`, is a convention and says nothing of its bearers."""

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")
_VERSION = re.compile(r"v\d+")
_PREFIXES = frozenset({"i", "t", "z", "zod"})
_SUFFIXES = frozenset({"schema", "dto", "interface", "json", "zod", "enum", "dict", "struct", "literal"})
_SPELLINGS = {"configuration": "config", "req": "request", "resp": "response", "parameter": "param"}


@cache
def name_words(name: str) -> tuple[str, ...]:
    """In lower case and singular, without affixes or a version. Of `api.Ticket` only `Ticket` counts."""
    own_name = re.split(r"\.|::", name)[-1]
    found = [_singular(word.casefold()) for word in _WORD.findall(own_name)]
    words = [_SPELLINGS.get(word, word) for word in found if not _VERSION.fullmatch(word)]
    while len(words) > 1 and words[0] in _PREFIXES:
        words.pop(0)
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    return tuple(words)


def stem(name: str) -> str:
    """Equal for namesakes."""
    return "".join(name_words(name))


def index_by_stem(items: Iterable[T], name_of: Callable[[T], str]) -> dict[str, list[T]]:
    """The items keep the order in which they came."""
    by_stem: dict[str, list[T]] = {}
    for item in items:
        by_stem.setdefault(stem(name_of(item)), []).append(item)
    return by_stem


def namesakes(items: Iterable[T], name_of: Callable[[T], str]) -> dict[str, list[T]]:
    """The items that share their stem with another, by stem."""
    return {key: found for key, found in index_by_stem(items, name_of).items() if key and len(found) > 1}


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "uses")):
        return word[:-2]
    is_plural = word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us", "is"))
    return word[:-1] if is_plural else word
