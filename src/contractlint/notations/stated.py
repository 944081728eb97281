"""From a type that code states, on a parameter, a cast or a call, to a declaration."""

from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.evaluate.origins.types import substituted
from contractlint.evaluate.origins.values import Type
from contractlint.languages.table import load
from contractlint.notations.table import row_for
from contractlint.shapes.declarations import Declaration


def declaration_of(stated: Type) -> Declaration | None:
    """None if no notation can read it."""
    stated = substituted(stated)
    if "declaration" not in stated.__dict__:
        stated.__dict__["declaration"] = None  # A type argument may mention itself.
        row = row_for(stated.annotation.span.source.path)
        if row and row.types:
            with suppress(InputError):
                stated.__dict__["declaration"] = load(f"contractlint.notations.{row.types}:read_type")(stated)
    declaration: Declaration | None = stated.__dict__["declaration"]
    return declaration
