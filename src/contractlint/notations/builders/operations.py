"""Schemas that are made from other schemas. Each raises `Unreadable` where it does not apply."""

from collections.abc import Callable, Collection, Iterator, Sequence

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.shapes.model import remembered


def fields_of(schema: schemas.Schema, span: Span) -> schemas.Fields:
    """A schema that is not understood counts as an object whose keys are all unknown."""
    schema = schemas.forced(schema)
    if isinstance(schema, schemas.Fields):
        return schema
    if schemas.is_opaque(schema):
        return schemas.Fields(span=span, dialect=schema.dialect, entries={}, rest=schema)
    if isinstance(schema, schemas.IntersectionOf):
        parts = [fields_of(member, span) for member in schema.members]
        gaps = [part.rest for part in parts if has_gap(part)]
        entries = _combined(parts)
        return schemas.Fields(
            span=span, dialect=schema.dialect, entries=entries, rest=gaps[0] if gaps else None
        )
    if type(schema) is schemas.Wrapped or (
        isinstance(schema, schemas.Wrapped) and schema.dialect.has(Behaviour.WRAPPERS_KEEP_FIELDS)
    ):
        return fields_of(schema.inner, span)
    raise Unreadable("this needs an object schema", span)


def has_gap(fields: schemas.Fields) -> bool:
    """Whether it may have keys that are not known."""
    return fields.rest is not None and schemas.is_opaque(fields.rest)


def with_rest(fields: schemas.Fields, rest: schemas.Schema | None, *, strict: bool = False) -> schemas.Fields:
    return fields if has_gap(fields) else replace(fields, rest=rest, strict=strict, error_text_for_keys=None)


def extended(base: schemas.Fields, more: schemas.Fields) -> schemas.Fields:
    merged = replace(base, span=more.span, entries=base.entries | more.entries, doc="")
    return replace(merged, rest=more.rest, strict=False) if has_gap(more) else merged


def picked(fields: schemas.Fields, names: Collection[str]) -> schemas.Fields:
    entries = {name: entry for name, entry in fields.entries.items() if name in names}
    if fields.rest is not None and has_gap(fields):
        entries |= {
            name: schemas.FieldSchema(fields.rest.span, fields.rest) for name in names if name not in entries
        }
        fields = replace(fields, rest=None)
    return replace(fields, entries=entries, checks=(), doc="")


def omitted(fields: schemas.Fields, names: Collection[str]) -> schemas.Fields:
    entries = {name: entry for name, entry in fields.entries.items() if name not in names}
    return replace(fields, entries=entries, checks=(), doc="")


def changed(
    fields: schemas.Fields, names: Collection[str] | None, change: Callable[[schemas.Schema], schemas.Schema]
) -> schemas.Fields:
    """Changes the named fields, or all."""
    entries = {
        name: replace(entry, schema=change(entry.schema)) if names is None or name in names else entry
        for name, entry in fields.entries.items()
    }
    return replace(fields, entries=entries, checks=(), doc="")


def optional(schema: schemas.Schema) -> schemas.Schema:
    return schemas.wrap(schemas.Optional, schema)


def unwrap_optional(schema: schemas.Schema) -> schemas.Schema:
    while isinstance(schema, schemas.Optional) and not schema.checks:
        schema = replace(schema.inner, doc=schema.doc) if schema.doc != schema.inner.doc else schema.inner
    return schema


def deeply_partial(schema: schemas.Schema) -> schemas.Schema:
    return remembered(schema, "partial", lambda: _deeply_partial(schema))


def _deeply_partial(schema: schemas.Schema) -> schemas.Schema:
    match schema:
        case schemas.Fields():
            return changed(schema, None, lambda field: optional(deeply_partial(field)))
        case schemas.ListOf():
            return replace(schema, item=deeply_partial(schema.item))
        case schemas.TupleOf():
            return replace(schema, items=tuple(map(deeply_partial, schema.items)))
        case schemas.Optional() | schemas.Nullable():
            return replace(schema, inner=deeply_partial(schema.inner))
    return schema


def key_choice(fields: schemas.Fields, span: Span) -> schemas.Schema:
    if fields.rest is not None and has_gap(fields):
        return fields.rest
    members = {name: (name, entry.span) for name, entry in fields.entries.items()}
    return schemas.Choice(span=span, dialect=fields.dialect, members=members)


def intersection(members: Sequence[schemas.Schema], span: Span, dialect: Dialect) -> schemas.Schema:
    """The schema of the values that fit all members."""
    strict = [member for member in members if isinstance(member, schemas.Fields) and member.strict]
    if strict and dialect.has(Behaviour.INTERSECTION_SHARES_KEYS):
        if len(strict) == len(members):
            checks = tuple(check for member in strict for check in member.checks)
            return replace(strict[0], span=span, entries=_combined(strict), checks=checks)
        opened: dict[schemas.Schema, schemas.Schema] = {member: with_rest(member, None) for member in strict}
        members = [opened.get(member, member) for member in members]
    return schemas.IntersectionOf(span=span, dialect=dialect, members=tuple(members))


def tagged(
    tag: str, members: Sequence[schemas.Schema], error_text: schemas.ErrorText | None
) -> tuple[schemas.Schema, ...]:
    """The members of a discriminated union, whose error text is about their tag."""

    def marked(member: schemas.Schema) -> schemas.Schema:
        if isinstance(member, schemas.UnionOf):
            return replace(member, members=tagged(tag, member.members, error_text))
        entry = member.entries.get(tag) if isinstance(member, schemas.Fields) else None
        if (
            not isinstance(member, schemas.Fields)
            or not entry
            or (isinstance(entry.schema, schemas.Choice) and not error_text)
        ):
            return member
        schema = (
            schemas.wrap(schemas.Wrapped, entry.schema)
            if error_text and entry.schema.error_text
            else entry.schema
        )
        schema = replace(schema, error_text=error_text) if error_text else schema
        entry = replace(entry, schema=schema, is_tag=member.dialect.has(Behaviour.READS_TAG_FIRST))
        return replace(member, entries=member.entries | {tag: entry})

    return tuple(map(marked, members))


def listed_values(schema: schemas.Schema) -> list[tuple[Json, Span]] | None:
    """None unless the schema is made of literals alone."""
    values: list[tuple[Json, Span]] = []
    for alternative in _alternatives(schema):
        if not isinstance(alternative, schemas.Choice):
            return None
        values += alternative.members.values()
    return values


def listed_keys(schema: schemas.Schema) -> dict[str, Span] | None:
    values = listed_values(schema)
    return None if values is None else {str(value): span for value, span in values}


def holds_fields(schema: schemas.Schema) -> bool:
    """Whether custom code on it is about a whole object."""
    return any(isinstance(member, schemas.Fields | schemas.MapOf) for member in _alternatives(schema))


def _alternatives(schema: schemas.Schema) -> Iterator[schemas.Schema]:
    return (
        part
        for part in schemas.reachable(schema, schemas.SAME_PLACE)
        if not isinstance(part, schemas.SAME_PLACE)
    )


def _combined(parts: Sequence[schemas.Fields]) -> dict[str, schemas.FieldSchema]:
    entries: dict[str, schemas.FieldSchema] = {}
    for part in parts:
        for name, entry in part.entries.items():
            if earlier := entries.get(name):
                both = [earlier.schema, entry.schema]
                is_optional = all(isinstance(schema, schemas.Optional) for schema in both)
                schema = intersection(both, entry.schema.span, part.dialect)
                entry = replace(entry, schema=optional(schema) if is_optional else schema)
            entries[name] = entry
    return entries
