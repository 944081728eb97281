"""Applies a reference's `as` to a table or an enum."""

from contractlint.core.errors import Unreadable
from contractlint.notations.references import Found, Reference
from contractlint.notations.values import value_list
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Const, Object, Shape, Unknown
from contractlint.shapes.paths import FieldPath


def found_in(reference: Reference, declaration: Declaration, rest: FieldPath) -> Found:
    """`as: keys` gives the names of a table's columns."""
    name, row = declaration.name, declaration.writes
    if reference.as_ == "keys" and isinstance(row, Object) and not rest:
        keys: list[Shape] = [Const(field.span, field.name) for field in row.fields.values()]
        gaps = [row.extra] if isinstance(row.extra, Unknown) else []
        return Found(value_list(name, declaration.span, (*keys, *gaps)))
    if reference.as_ not in (None, "values") or reference.variable:
        option = "`variable`" if reference.variable else f"`as: {reference.as_}`"
        raise Unreadable(f"{option} does not fit `{reference.fragment}`", declaration.span)
    return Found(declaration, rest)
