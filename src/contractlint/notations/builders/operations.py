"""Schemas that are made from other schemas. Each raises `Unreadable` where it does not apply."""

from collections.abc import Callable, Collection, Iterator, Sequence

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.shapes.model import remembered


def fields_of(schema: s.Schema, span: Span) -> s.Fields:
    """A schema that is not understood counts as an object whose keys are all unknown."""
    schema = s.forced(schema)
    if isinstance(schema, s.Fields):
        return schema
    if s.is_opaque(schema):
        return s.Fields(span=span, dialect=schema.dialect, entries={}, rest=schema)
    if isinstance(schema, s.Both):
        parts = [fields_of(member, span) for member in schema.members]
        gaps = [part.rest for part in parts if has_gap(part)]
        entries = _combined(parts)
        return s.Fields(span=span, dialect=schema.dialect, entries=entries, rest=gaps[0] if gaps else None)
    if type(schema) is s.Wrapped or (
        isinstance(schema, s.Wrapped) and schema.dialect.has(Behaviour.WRAPPERS_KEEP_FIELDS)
    ):
        return fields_of(schema.inner, span)
    raise Unreadable("this needs an object schema", span)


def has_gap(fields: s.Fields) -> bool:
    """Whether it may have keys that are not known."""
    return fields.rest is not None and s.is_opaque(fields.rest)


def with_rest(fields: s.Fields, rest: s.Schema | None, *, strict: bool = False) -> s.Fields:
    return fields if has_gap(fields) else replace(fields, rest=rest, strict=strict, says_of_keys=None)


def extended(base: s.Fields, more: s.Fields) -> s.Fields:
    merged = replace(base, span=more.span, entries=base.entries | more.entries, doc="")
    return replace(merged, rest=more.rest, strict=False) if has_gap(more) else merged


def picked(fields: s.Fields, names: Collection[str]) -> s.Fields:
    entries = {name: entry for name, entry in fields.entries.items() if name in names}
    if fields.rest is not None and has_gap(fields):
        entries |= {name: s.Entry(fields.rest.span, fields.rest) for name in names if name not in entries}
        fields = replace(fields, rest=None)
    return replace(fields, entries=entries, checks=(), doc="")


def omitted(fields: s.Fields, names: Collection[str]) -> s.Fields:
    entries = {name: entry for name, entry in fields.entries.items() if name not in names}
    return replace(fields, entries=entries, checks=(), doc="")


def changed(
    fields: s.Fields, names: Collection[str] | None, change: Callable[[s.Schema], s.Schema]
) -> s.Fields:
    """Changes the named fields, or all."""
    entries = {
        name: replace(entry, schema=change(entry.schema)) if names is None or name in names else entry
        for name, entry in fields.entries.items()
    }
    return replace(fields, entries=entries, checks=(), doc="")


def optional(schema: s.Schema) -> s.Schema:
    return s.wrap(s.Optional, schema)


def unwrap_optional(schema: s.Schema) -> s.Schema:
    while isinstance(schema, s.Optional) and not schema.checks:
        schema = replace(schema.inner, doc=schema.doc) if schema.doc != schema.inner.doc else schema.inner
    return schema


def deeply_partial(schema: s.Schema) -> s.Schema:
    return remembered(schema, "partial", lambda: _deeply_partial(schema))


def _deeply_partial(schema: s.Schema) -> s.Schema:
    match schema:
        case s.Fields():
            return changed(schema, None, lambda field: optional(deeply_partial(field)))
        case s.ListOf():
            return replace(schema, item=deeply_partial(schema.item))
        case s.TupleOf():
            return replace(schema, items=tuple(map(deeply_partial, schema.items)))
        case s.Optional() | s.Nullable():
            return replace(schema, inner=deeply_partial(schema.inner))
    return schema


def key_choice(fields: s.Fields, span: Span) -> s.Schema:
    if fields.rest is not None and has_gap(fields):
        return fields.rest
    members = {name: (name, entry.span) for name, entry in fields.entries.items()}
    return s.Choice(span=span, dialect=fields.dialect, members=members)


def intersection(members: Sequence[s.Schema], span: Span, dialect: Dialect) -> s.Schema:
    """The schema of the values that fit all members."""
    strict = [member for member in members if isinstance(member, s.Fields) and member.strict]
    if strict and dialect.has(Behaviour.INTERSECTION_SHARES_KEYS):
        if len(strict) == len(members):
            checks = tuple(check for member in strict for check in member.checks)
            return replace(strict[0], span=span, entries=_combined(strict), checks=checks)
        opened: dict[s.Schema, s.Schema] = {member: with_rest(member, None) for member in strict}
        members = [opened.get(member, member) for member in members]
    return s.Both(span=span, dialect=dialect, members=tuple(members))


def tagged(tag: str, members: Sequence[s.Schema], says: s.Says | None) -> tuple[s.Schema, ...]:
    """The members of a discriminated union, whose error text is about their tag."""

    def marked(member: s.Schema) -> s.Schema:
        if isinstance(member, s.Either):
            return replace(member, members=tagged(tag, member.members, says))
        entry = member.entries.get(tag) if isinstance(member, s.Fields) else None
        if not isinstance(member, s.Fields) or not entry or (isinstance(entry.schema, s.Choice) and not says):
            return member
        schema = s.wrap(s.Wrapped, entry.schema) if says and entry.schema.says else entry.schema
        schema = replace(schema, says=says) if says else schema
        entry = replace(entry, schema=schema, is_tag=member.dialect.has(Behaviour.READS_TAG_FIRST))
        return replace(member, entries=member.entries | {tag: entry})

    return tuple(map(marked, members))


def listed_values(schema: s.Schema) -> list[tuple[Json, Span]] | None:
    """None unless the schema is made of literals alone."""
    values: list[tuple[Json, Span]] = []
    for alternative in _alternatives(schema):
        if not isinstance(alternative, s.Choice):
            return None
        values += alternative.members.values()
    return values


def listed_keys(schema: s.Schema) -> dict[str, Span] | None:
    values = listed_values(schema)
    return None if values is None else {str(value): span for value, span in values}


def holds_fields(schema: s.Schema) -> bool:
    """Whether custom code on it is about a whole object."""
    return any(isinstance(each, s.Fields | s.MapOf) for each in _alternatives(schema))


def _alternatives(schema: s.Schema) -> Iterator[s.Schema]:
    return (part for part in s.reachable(schema, s.SAME_PLACE) if not isinstance(part, s.SAME_PLACE))


def _combined(parts: Sequence[s.Fields]) -> dict[str, s.Entry]:
    entries: dict[str, s.Entry] = {}
    for part in parts:
        for name, entry in part.entries.items():
            if earlier := entries.get(name):
                both = [earlier.schema, entry.schema]
                is_optional = all(isinstance(schema, s.Optional) for schema in both)
                schema = intersection(both, entry.schema.span, part.dialect)
                entry = replace(entry, schema=optional(schema) if is_optional else schema)
            entries[name] = entry
    return entries
