"""What there is anywhere inside a schema that sets its views apart."""

from collections.abc import Callable
from enum import Flag, auto

from contractlint.notations.builders import schemas


class Trait(Flag):
    NONE = 0
    LAX = auto()
    """It reads values that it does not mean."""
    FILLS = auto()
    """Its output has keys or values that its input may lack."""
    CONVERTS = auto()
    """Its output is of another type than its input."""
    DEFERS = auto()
    """It may lead back to itself."""


def traits_of(start: schemas.Schema, own: Callable[[schemas.Schema], Trait]) -> Trait:
    """Each schema is visited once, however it is shared or tied in a loop."""
    if "traits" not in start.__dict__:
        found: dict[schemas.Schema, Trait] = {}
        holders: dict[schemas.Schema, list[schemas.Schema]] = {start: []}
        pending = [start]
        while pending:
            schema = pending.pop()
            if "traits" in schema.__dict__:
                found[schema] = schema.__dict__["traits"]
                continue
            found[schema] = own(schema)
            for part in schemas.parts_of(schema):
                if part not in holders:
                    pending.append(part)
                holders.setdefault(part, []).append(schema)
        pending = [schema for schema, traits in found.items() if traits]
        while pending:
            schema = pending.pop()
            for holder in holders[schema]:
                if found[schema] not in found[holder]:
                    found[holder] |= found[schema]
                    pending.append(holder)
        for schema, traits in found.items():
            schema.__dict__["traits"] = traits
    known: Trait = start.__dict__["traits"]
    return known
