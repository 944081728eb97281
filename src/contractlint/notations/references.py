"""References such as `src/api.ts#Request.messages[].role`, and what a reader answers to one."""

import posixpath

from msgspec import Struct

from contractlint.config.options import DeclarationOptions, Reading
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.paths import FieldPath


class Reference(Struct, frozen=True):
    path: str
    fragment: str
    """What follows `#`. Each reader parses it; for code it is a field path that starts with a symbol."""
    as_: Reading | None = None
    variable: str | None = None
    prefix: str = ""
    match: str | None = None


class Found(Struct, frozen=True):
    declaration: Declaration
    rest: FieldPath = ()
    """The steps of the fragment that lead into the declaration's shape."""


def parse_reference(options: DeclarationOptions) -> Reference:
    path, _, fragment = options.at.partition("#")
    path = posixpath.normpath(path.strip().replace("\\", "/"))
    return Reference(path, fragment.strip(), options.as_, options.variable, options.prefix, options.match)
