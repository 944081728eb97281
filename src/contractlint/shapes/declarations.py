"""One statement of a contract, as a reader hands it over."""

from typing import Literal

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.shapes.model import Default, Shape
from contractlint.shapes.verdicts import DefaultApplier


class Notation(Struct, frozen=True):
    """What a way of declaring shapes can express. On the rest it abstains."""

    name: str
    kind: Literal["type", "schema", "parser", "validator", "values"]
    """A static type; a schema that only describes; a parser that fills in defaults; a function; a list."""
    has_limits: bool = False
    has_integers: bool = True
    has_messages: bool = False
    has_forms: bool = True
    """Where it has limits, a string without a pattern or format stands for any string."""
    is_stored: bool = False
    """It describes the rows of a database, which code converts before they travel."""


VALIDATOR = Notation("validator", "validator", has_limits=True, has_messages=True)
VALUE_LIST = Notation("values", "values")


class Declaration(Struct, eq=False):
    name: str
    span: Span
    notation: Notation
    reads: Shape
    writes: Shape
    """The same object as `reads`, unless the notation reads more than it writes."""
    output: Shape | None = None
    """What Zod and its kin give after parsing. A static type may match this instead."""
    role: Literal["producer", "consumer"] | None = None
    """Set if it can only be written or only be read, as a struct that derives just `Serialize`."""
    applier: DefaultApplier | None = None
    """Set for `as: default`; its shapes then mean nothing."""
    not_json: tuple[Span, ...] = ()
    """Values in a schema literal that do not survive JSON."""
    default: Default | None = None
    """A default that the whole declaration states. It is only held to the declaration itself."""
    caseless: bool = False
    """Its field names are those of HTTP headers, which have no case."""


def shape_declaration(name: str, shape: Shape, notation: Notation) -> Declaration:
    """One that reads and writes the same shape."""
    return Declaration(name, shape.span, notation, shape, shape)
