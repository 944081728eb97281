"""Tells which field that has gone is which new one."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import eq

from contractlint.shapes.model import Field, Object
from contractlint.shapes.names import Spellings, folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.rewriting import snake_case

_MAX_FIELDS = 60
_FAMILY = 2


def renamed_fields(
    unfilled: Sequence[Field], unread: Sequence[Field], reader: Object, writer: Object
) -> dict[Field, Field]:
    """Pairs fields that a reader misses with those that it is given and does not know."""
    pairs: dict[Field, Field] = {}
    if not unfilled or not unread or len(unfilled) > _MAX_FIELDS:
        return pairs
    free = {field.name: field for field in unread}
    spellings = Spellings(free)
    for field in unfilled:
        if (name := spellings.like(field.name)) in free:
            pairs[field] = free.pop(name)
    left = [field for field in unfilled if field not in pairs]
    left = [field for field in left if not field.optional] or left
    for field in left if len(free) <= _MAX_FIELDS else ():
        is_last = len(left) == len(free) == 1
        if found := _likeliest(field, list(free.values()), reader, writer, is_last=is_last):
            pairs[field] = free.pop(found.name)
    return pairs


def _likeliest(
    field: Field, unread: list[Field], reader: Object, writer: Object, *, is_last: bool
) -> Field | None:
    """The only field of its kind that stands in its place, or shares a word with it, or is left at all."""
    fitting = [other for other in unread if _holds_the_same(field, other)]
    # A writer whose keys are not all known may write the field as well, so it takes more to stand for it.
    is_whole, place = writer.extra is None, _neighbours(field, reader)
    in_place = [
        other for other in fitting if _neighbours(other, writer) == place and (is_whole or any(place))
    ]
    # A word that several of the fields which both ends have share marks a family, and not one field.
    kept = Counter(word for name in reader.fields.keys() & writer.fields.keys() for word in _words(name))
    own = {word for word in _words(field.name) if kept[word] < _FAMILY}
    related = [other for other in fitting if own & _words(other.name)]
    near = [
        other
        for other in fitting
        if _words(field.name) & _words(other.name) and any(map(eq, _neighbours(other, writer), place))
    ]
    last = fitting if is_last and is_whole else []
    return next((found[0] for found in (in_place, related, near, last) if len(found) == 1), None)


def is_respelling(first: Field, second: Field) -> bool:
    return folded(first.name) == folded(second.name) or bool(Spellings([first.name]).like(second.name))


def are_named_alike(first: Field, second: Field) -> bool:
    return is_respelling(first, second) or bool(_words(first.name) & _words(second.name))


def _neighbours(field: Field, record: Object) -> tuple[str, str]:
    """The names before and after it, since the two ends mostly list their fields in one order."""
    names = ["", *record.fields, ""]
    place = names.index(field.name, 1)
    return names[place - 1], names[place + 1]


def _holds_the_same(first: Field, second: Field) -> bool:
    kinds = [normalize(field.shape).kinds - {"null"} for field in (first, second)]
    return None in kinds[0] | kinds[1] or not kinds[0].isdisjoint(kinds[1])


def _words(name: str) -> set[str]:
    """Without those that many unrelated names share."""
    words = {word.removesuffix("s") for word in re.split(r"[\W_]+", snake_case(name))}
    return words - {"", "id", "at", "i", "ha", "by", "of"}
