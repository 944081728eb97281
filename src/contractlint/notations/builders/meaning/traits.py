"""What there is anywhere inside a schema that sets its views apart."""

from enum import Flag, auto

from contractlint.notations.builders import schemas
from contractlint.notations.builders.dialects import Behaviour
from contractlint.notations.builders.meaning.absence import may_come_out_absent
from contractlint.notations.builders.meaning.rewriting import (
    checks_rewritten_text,
    rewrites_of,
)
from contractlint.shapes import model as shapes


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


def traits_of(start: schemas.Schema) -> Trait:
    """The traits of a schema and its parts. Each is visited once, even if it is shared or in a loop."""
    if "traits" not in start.__dict__:
        found: dict[schemas.Schema, Trait] = {}
        holders: dict[schemas.Schema, list[schemas.Schema]] = {start: []}
        pending = [start]
        while pending:
            schema = pending.pop()
            if "traits" in schema.__dict__:
                found[schema] = schema.__dict__["traits"]
                continue
            found[schema] = _own_traits(schema)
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


def converts(schema: schemas.Schema) -> bool:
    """Whether any part of its output is of another type than its input."""
    return Trait.CONVERTS in traits_of(schema)


def _own_traits(schema: schemas.Schema) -> Trait:
    match schema:
        case (
            schemas.WithFallback()
            | schemas.Preprocessed()
            | schemas.Leaf(coerces=True)
            | schemas.TupleOf(drops_rest=True)
        ):
            return Trait.LAX
        case schemas.Transformed():
            return Trait.CONVERTS
        case schemas.Deferred():
            return Trait.DEFERS
        case schemas.Leaf(stated=shapes.Shape()):
            return Trait.FILLS | Trait.LAX
        case schemas.Defaulted() | schemas.Nullable(replacement=shapes.Default()):
            return Trait.FILLS
        case schemas.Piped():
            return Trait.FILLS | (Trait.LAX if rewrites_of(schema.inner) else Trait.NONE)
        case schemas.Fields() if any(
            _gains_presence(entry.schema, schema) for entry in schema.entries.values()
        ):
            return Trait.FILLS
    return Trait.LAX if checks_rewritten_text(schema) else Trait.NONE


def _gains_presence(schema: schemas.Schema, owner: schemas.Fields) -> bool:
    """Zod 4 infers `z.any()` as a required key even in the versions that let it be absent."""
    while isinstance(schema, schemas.Wrapped) and not isinstance(schema, schemas.Optional):
        schema = schema.inner
    is_suspect = isinstance(schema, schemas.UnionOf | schemas.IntersectionOf | schemas.Deferred) or getattr(
        schema, "takes_undefined", False
    )
    dialect = owner.dialect
    return (
        is_suspect
        and not may_come_out_absent(schema)
        and dialect.has(Behaviour.OUTPUT_PRESENCE_BY_WRAPPERS)
        and marks_undefined_as_valid(schema)
    )


def marks_undefined_as_valid(schema: schemas.Schema) -> bool:
    return any(
        isinstance(part, schemas.Optional) or (isinstance(part, schemas.Leaf) and part.takes_undefined)
        for part in schemas.reachable(schema, schemas.SAME_PLACE)
    )
