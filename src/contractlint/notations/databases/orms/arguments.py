"""What the calls that declare columns are given: options, lists of values, defaults and constraints."""

import re
from collections.abc import Iterator

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.origins.queries import only
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Items,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
)
from contractlint.notations.databases.rows import Table, computed_default
from contractlint.notations.django.options import Options, options_in
from contractlint.shapes.model import Const, Default, Shape, Union, Unknown


def options_among(site: Site) -> Options:
    """The object of options, which is the last argument if there is one."""
    last = only(site.positional[-1]) if site.positional else Literal(site.span, None)
    if isinstance(last, Record):
        return options_in(last, site.span)
    return Options(site.span, is_complete=isinstance(last, Literal | Items))


def known_entries(origin: Origin | None) -> dict[str, Origin] | None:
    """Empty for what is absent or `true`, and None for what is not known in full."""
    given = only(origin)
    if origin is None or isinstance(given, Literal):
        return {}
    if not isinstance(given, Record) or contents_of(given).others:
        return None
    return {name: entry.value for name, entry in contents_of(given).entries.items()}


def method_chain(origin: Origin | None) -> Iterator[tuple[str, Site]]:
    """The calls of `a().b().c()` from the last to the first, each with its method's name, if it has one."""
    seen: set[Origin] = set()
    # In `self.query = self.query.filter(…)`, the chain leads back to itself.
    while isinstance(made := only(origin), Result) and made not in seen:
        seen.add(made)
        callee = only(made.site.callee)
        yield callee.name if isinstance(callee, Attribute) else "", made.site
        origin = callee.owner if isinstance(callee, Attribute) else None


def listed_values(origin: Origin) -> Shape:
    """Of a list of constants, or of an enum or an object that holds them."""
    match only(origin):
        case Items(items=items):
            return Union(origin.span, tuple(map(_constant, items)))
        case Record() as record if not contents_of(record).others:
            entries = contents_of(record).entries.values()
            return Union(origin.span, tuple(_constant(entry.value) for entry in entries))
    return not_known(origin.span, "the list of values")


def stated_default(origin: Origin | None) -> Default | None:
    match alternatives(origin):
        case [] | [Literal(value=None)]:
            return None
        case [Literal(value=str() | int() | float() as value) as literal]:
            return Default(value, literal.span)
    assert origin
    return computed_default(origin.span)


def constrain(table: Table, condition: str, span: Span) -> None:
    """Narrows the columns by the SQL of a `CHECK` constraint."""
    from contractlint.notations.databases.sql.shapes import apply_condition

    apply_condition(table, condition, span)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def not_known(span: Span, what: str) -> Unknown:
    return Unknown(span, f"{what} {excerpt(span)} is not known")


def _constant(origin: Origin) -> Shape:
    match only(origin):
        case Literal(value=str() | int() | float() as value) as literal:
            return Const(literal.span, value)
    return not_known(origin.span, "the value")
