"""The rows of a table of routes that a callback is run on."""

from contractlint.evaluate.origins.queries import is_from, records
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Literal,
    Origin,
    Result,
    Site,
    alternatives,
    items_of,
)


def rows_of(table: Origin) -> list[Origin]:
    """Also those that a filter may drop, and the known keys of an object that has others too."""
    match alternatives(table):
        case [Result(site=Site(callee=Attribute(name="filter" | "sort" | "toSorted", owner=whole)))]:
            return rows_of(whole)
        case [Result(site=site)] if is_from(site.callee, "Object.keys"):
            entries = (
                one for record in records(site.argument(0)) for one in contents_of(record).entries.items()
            )
            return [*(Literal(entry.span, name) for name, entry in entries), *items_of(table)]
    return items_of(table)
