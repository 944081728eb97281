"""The entries of an options object."""

from contractlint.evaluate.origins.members import entry, is_absent
from contractlint.evaluate.origins.queries import records
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Items,
    Literal,
    Origin,
    alternatives,
    items_of,
    one_of,
)


def option(options: Origin | None, *keys: str) -> Origin | None:
    """The value under a path of keys; None if it is not known to be there."""
    for key in keys:
        values = [value for record in records(options) if (value := entry(record, key))]
        options = one_of(values[0].span, values) if values else None
    return None if all(map(is_absent, alternatives(options))) else options


def entries(origin: Origin | None) -> dict[str, Origin]:
    return {
        name: found.value for record in records(origin) for name, found in contents_of(record).entries.items()
    }


def is_true(origin: Origin | None) -> bool:
    return [isinstance(found, Literal) and found.value for found in alternatives(origin)] == [True]


def flattened(*given: Origin | None, depth: int = 0) -> list[Origin]:
    """Where a library takes one value or a list of them, however nested."""
    values: list[Origin] = []
    for origin in filter(None, given):
        if depth < 8 and any(isinstance(found, Items) for found in alternatives(origin)):
            values += flattened(*items_of(origin), depth=depth + 1)
        else:
            values.append(origin)
    return values
