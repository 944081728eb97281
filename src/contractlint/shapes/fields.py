"""Differences in a field itself, apart from its value: whether it is there, and its default."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from contractlint.documents.nodes import Json
from contractlint.shapes.differences import Difference, unknown_parts
from contractlint.shapes.judging import field_named, judge
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import Values
from contractlint.shapes.scalars import value_key
from contractlint.shapes.selection import Missing, Slot, field_slot, select
from contractlint.shapes.variants import Member, field_names, rest_of
from contractlint.shapes.verdicts import Marker
from contractlint.shapes.witnesses import Hop, build_witness, refused_sample, sample


def unknown_to_reader(writer: Slot, reader: Missing, spelling: str) -> Iterator[Difference]:
    if not normalize(writer.shape).options:
        return
    difference = Difference(
        code="field-drift",
        written_at=writer.span,
        read_at=reader.span,
        about="reader lacks",
        shape=writer.shape,
        note=spelling,
    )
    # A reader that ignores the field lets through what the writer's own notation would refuse.
    proof = sample(writer.shape) if reader.strict else refused_sample(writer.shape)
    yield replace(difference, probe=proof[0], slips_through=not reader.strict) if proof else difference


def unwritten_fields(writer: Member, reader: Member) -> list[str]:
    """The reader's fields that none of the writer's keys is read into."""
    written = set(field_names(writer))
    if isinstance(reader, Object):
        written |= {field.name for key in written if (field := field_named(reader, key))}
    return [name for name in field_names(reader) if name not in written]


def never_written(writer: Missing, reader: Slot) -> list[Difference]:
    if reader.optional:
        return []
    absence = Difference(
        code="field-drift",
        written_at=writer.span,
        read_at=reader.span,
        about="writer lacks",
        probe=Marker.ABSENT,
    )
    return unknown_parts(reader.shape) or [absence]


def presence_and_default(writer: Slot, reader: Slot, *, fills_in: bool) -> Iterator[Difference]:
    """`fills_in` says that the reader is a parser, which applies the defaults that it states."""
    # What is not understood may be optional or have a default.
    if any(slot.optional is None or unknown_parts(slot.shape) for slot in (writer, reader)):
        return
    between = partial(Difference, written_at=writer.span, read_at=reader.span)
    if writer.optional and not reader.optional:
        yield between(code="required-drift", probe=Marker.ABSENT)
    if _defaults_differ(writer, reader):
        yield between(code="default-drift")
    elif writer.default and writer.default.known and reader.default is None and fills_in and reader.optional:
        yield between(code="default-drift", about="reader lacks")


def _defaults_differ(writer: Slot, reader: Slot) -> bool:
    ours, theirs = writer.default, reader.default
    if not (theirs and theirs.known):
        return False
    if writer.omitted and not _same_default(writer.omitted.value, theirs.value):
        return True
    return bool(ours and ours.known and not _same_default(ours.value, theirs.value, writer, reader))


def map_beside_record(writer: Member, reader: Member) -> Iterator[Difference]:
    """A map can hold anything under any key, so this is one difference and not one for each field."""
    rest = rest_of(writer)
    assert rest
    trials: list[Json] = [
        {},
        *(build_witness([Hop(Values(), writer)], None, value) for value in sample(rest)),
    ]
    for name in field_names(reader):
        slot = field_slot(reader, name)
        trials += [{name: value} for value in refused_sample(slot.shape, rest)] if slot else []
    for trial in trials:
        if judge(reader, trial).refused and not judge(writer, trial).refused:
            yield Difference(
                code="type-drift", written_at=writer.span, read_at=reader.span, probe=trial, note="map"
            )
            return


def _same_default(first: Json, second: Json, *slots: Slot | Missing) -> bool:
    """`{}` equals an object of its fields' own defaults; those are compared at the fields."""
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return value_key(first) == value_key(second)
    for name in first | second:
        inner = [select(slot, (name,)) for slot in slots]
        if name in first and name in second:
            is_same = _same_default(first[name], second[name], *inner)
        else:
            stated = (slot.default for slot in inner if isinstance(slot, Slot) and slot.default)
            given = first.get(name, second.get(name))
            is_same = any(
                not default.known or _same_default(given, default.value, *inner) for default in stated
            )
        if not is_same:
            return False
    return True
