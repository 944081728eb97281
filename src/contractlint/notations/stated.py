"""From a type that code states, on a parameter, a cast or a call, to a declaration."""

from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.evaluate.origins.types import substituted
from contractlint.evaluate.origins.values import Type
from contractlint.languages.table import language_of, load
from contractlint.shapes.declarations import Declaration

TYPE_READERS = {
    "typescript": "contractlint.notations.typescript.stated:read_type",
    "python": "contractlint.notations.python.stated:read_type",
    "go": "contractlint.notations.go.stated:read_type",
    "rust": "contractlint.notations.rust.stated:read_type",
}
"""For each language, a function from a `Type` to a `Declaration`."""


def declaration_of(stated: Type) -> Declaration | None:
    """None if no notation can read it."""
    stated = substituted(stated)
    if "declaration" not in stated.__dict__:
        stated.__dict__["declaration"] = None  # A type argument may mention itself.
        language = language_of(stated.annotation.span.source.path)
        if language and language.name in TYPE_READERS:
            with suppress(InputError):
                stated.__dict__["declaration"] = load(TYPE_READERS[language.name])(stated)
    declaration: Declaration | None = stated.__dict__["declaration"]
    return declaration
