"""Where what one end of a call writes does not fit what the other reads.

A contract asks whether two declarations are equal. Here either end may be known only in part, so whatever is
open on either side fits, and a difference that may be only a looser type is marked as such.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from msgspec import UNSET, Struct
from msgspec.structs import replace

from contractlint.core.findings import NOT_CHECKED
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.endpoints.contents import shapes_at
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference
from contractlint.shapes.judging import field_named, judge
from contractlint.shapes.leaves import Leaves
from contractlint.shapes.model import (
    Anything,
    Array,
    Const,
    Field,
    Object,
    Probed,
    Shape,
    String,
    Unchecked,
    Unknown,
    remembered,
    union,
)
from contractlint.shapes.normal import Normal, is_null, normalize
from contractlint.shapes.paths import Items, Step, Values
from contractlint.shapes.renames import renamed_fields
from contractlint.shapes.rivals import with_fitting_tags
from contractlint.shapes.scalars import kind_of, value_key
from contractlint.shapes.variants import Member, NameIndex, tag_values
from contractlint.shapes.verdicts import Marker
from contractlint.shapes.witnesses import sample

_MAX_DEPTH = 12
_MAX_PER_PAIR = 400
_OF_A_FAILURE = frozenset({"error", "errors", "detail", "details"})


class Mismatch(Struct, eq=False):
    kind: Literal["lacking", "extra", "absence", "value", "default"]
    """A field is never written; the reader has no such field; it may be left out; its values differ."""
    difference: Difference
    written: Field | None = None
    read: Field | None = None
    """For an extra field, and `written` for a lacking one, is the field that it seems to be renamed to."""
    is_certain: bool = True
    """False where the writer's type only allows it, as `string` allows what an enum lacks."""
    is_refused: bool = False
    """The reader refuses the extra field, rather than dropping it."""
    is_apart: bool = False
    """The two objects have no field in common, so that all which one lacks has one cause."""

    def under(self, step: Step, writer: Shape, reader: Shape) -> "Mismatch":
        return replace(self, difference=self.difference.under(step, writer, reader))


def is_open(normal: Normal) -> bool:
    return any(isinstance(option.shape, Anything | Unknown) for option in normal.open)


class Mismatches:
    """One direction between two notations. Each pair of shapes is compared once, which ends recursion."""

    def __init__(
        self,
        writing: Notation,
        reading: Notation,
        *,
        extras: bool,
        defaults: bool = False,
        loose: bool = True,
    ) -> None:
        """`extras` also lists fields that the reader lacks, and `defaults` those whose defaults differ.

        Without `loose`, values that the writer's type only allows are not looked for, which is much quicker.
        """
        self._loose = loose
        self._defaults = defaults
        self._writing, self._reading, self._extras = writing, reading, extras
        self._known: dict[tuple[Normal, Normal], list[Mismatch]] = {}
        self._depth = 0
        self.supplied: set[Span] = set()
        """The places of the reader's fields that some writer does, or may, write."""
        self.carried: dict[Span, set[str]] = {}
        """For the place of each of the reader's objects, the keys that are written to it, declared or not."""
        self.sent_with: dict[Span, set[str]] = {}
        """For the place of each written field that a reader lacks, the reader's fields written beside it."""
        self.unread: dict[Span, str] = {}
        """The parts that were passed over since they are not understood, each with the reason."""

    def between(self, writer: Shape, reader: Shape) -> list[Mismatch]:
        pair = (normalize(writer), normalize(reader))
        if pair not in self._known and self._depth < _MAX_DEPTH:
            self._known[pair] = []
            self._depth += 1
            try:
                self._known[pair] = list(self._compare(writer, reader))[:_MAX_PER_PAIR]
            finally:
                self._depth -= 1
        return self._known.get(pair, [])

    def as_text(self, writer: Shape, reader: Shape) -> list[Mismatch]:
        """For a query or a form, whose values are all text and whose lists are repeated keys."""
        written, read = normalize(writer), normalize(reader)
        self._note_unread(writer, reader)
        if is_open(read) or len(readers := read.shapes(Object)) != 1:
            return []
        records = [_flattened(record, readers[0]) for record in written.shapes(Object)]
        return [found for record in records for found in self._fields(record, readers[0], as_text=True)]

    def _compare(self, writer: Shape, reader: Shape) -> Iterator[Mismatch]:
        written, read = normalize(writer), normalize(reader)
        if written is read:
            return
        self._note_unread(writer, reader)
        if is_open(read) or not read.options or is_transformed(written, read):
            return
        if is_open(written) or written.shapes(Probed):
            return
        if _may_be_parsed(written, reader):
            self.unread[written.span] = "this text is parsed when it arrives, and what it holds is not stated"
            return
        if written.plain_form is None or written.plain_form != read.plain_form:
            yield from self._leaves(writer, reader)
        if (arrays := written.shapes(Array)) and len(read_arrays := read.shapes(Array)) == 1:
            # Which of several lists is sent is not known, so a field that any of them has counts as sent.
            items = remembered(written, "items", lambda: union(written.span, *(one.items for one in arrays)))
            inner = self.between(items, read_arrays[0].items)
            yield from (found.under(Items(), arrays[0], read_arrays[0]) for found in inner)
        if (readers := read.shapes(Object)) and not read.shapes(Probed):
            for found in self._objects(written.shapes(Object), readers):
                is_filled = found.kind == "lacking" and found.difference.path[-1] in read.filled
                yield replace(found, is_certain=False) if is_filled else found

    def _note_unread(self, *shapes: Shape | None) -> None:
        for normal in map(normalize, filter(None, shapes)):
            self.unread.update((part.span, part.reason) for part in normal.shapes(Unknown))
            for code in _transforms(normal):
                self.unread[code.span] = code.reason or "this code may change the value, and is not evaluated"

    def _leaves(self, writer: Shape, reader: Shape) -> Iterator[Mismatch]:
        written, read = normalize(writer), normalize(reader)
        is_apart = (written.kinds - {"null"}).isdisjoint(
            read.kinds
        ) and None not in written.kinds | read.kinds
        listed = (
            const.value for const in written.shapes(Const) if const.value is not None or not written.open
        )
        if not (self._loose or is_apart or any(judge(reader, value).refused for value in listed)):
            return
        for difference in Leaves(writer, reader, self._writing, self._reading).differences():
            if difference.code in NOT_CHECKED or difference.probe is UNSET:
                continue
            if difference.code == "type-drift":
                is_certain = is_apart and not _takes_any_sample(written, reader)
            elif difference.code == "nullable-drift":
                is_certain = all(is_null(option.shape) for option in written.options)
            else:
                is_certain = _is_listed(written, difference.probe)
            yield Mismatch("value", difference, is_certain=is_certain)

    def _objects(self, writers: list[Object], readers: list[Object]) -> Iterator[Mismatch]:
        index = NameIndex([*readers]) if len(readers) > 1 else None
        chosen = []
        for writer in writers:
            rivals = fitting = with_fitting_tags(writer, [*readers]) if index else readers
            if index and len(rivals) == len(readers):
                rivals = index.nearest(writer) or readers[:1]
            outcomes = [list(self._fields(writer, rival)) for rival in rivals if isinstance(rival, Object)]
            if len(fitting) > 1 and _has_several_tags(writer, fitting):
                outcomes = [[one for one in own if not _is_taken(one, fitting)] for own in outcomes]
            chosen.append(min(outcomes, key=_weight))
        # A union that has a member which fits exactly may be only a wrapper's wider type.
        has_exact = len(readers) == 1 and not all(chosen)
        for writer, outcome in zip(writers, chosen, strict=True):
            for found in (found for found in outcome if not (has_exact and found.kind == "extra")):
                # What one branch lacks or gets wrong, another may write, and which of them runs is not known.
                others = (
                    (other, own) for other, own in zip(writers, chosen, strict=True) if other is not writer
                )
                if found.kind == "lacking" and any(_makes_up_for(found, *other) for other in others):
                    if found.read and _may_be_absent(found.read):
                        continue
                    found = replace(found, kind="absence", is_certain=False, written=None)
                elif found.difference.code == "type-drift" and any(
                    _makes_up_for(found, *other) for other in others
                ):
                    found = replace(found, is_certain=False)
                yield found

    def _fields(self, writer: Object, reader: Object, *, as_text: bool = False) -> Iterator[Mismatch]:
        self._note_unread(writer.extra, reader.extra)
        partners = {
            name: field_named(reader, name) for name, field in writer.fields.items() if _exists(field)
        }
        filled = {partner.name for partner in partners.values() if partner}
        unfilled = [field for name, field in reader.fields.items() if name not in filled and _exists(field)]
        unread = [writer.fields[name] for name, partner in partners.items() if partner is None]
        self.supplied.update(reader.fields[name].span for name in (reader.fields if writer.extra else filled))
        renames = renamed_fields(_without_failure(unfilled), unread, reader, writer)
        is_apart = not filled and len(unfilled) > 1 and not renames
        self.carried.setdefault(reader.span, set()).update(partners)
        for field in unread:
            self.sent_with.setdefault(field.span, set()).update(filled)
        for name, partner in partners.items():
            if partner:
                inner = self._field(writer.fields[name], partner, as_text)
                yield from (found.under(name, writer, reader) for found in inner)
        for field in unfilled if writer.extra is None else ():
            absence = Difference(
                code="field-drift", written_at=writer.span, read_at=field.span, probe=Marker.ABSENT
            )
            lacking = Mismatch(
                "lacking", absence, renames.get(field), field, not _may_be_absent(field), is_apart=is_apart
            )
            yield lacking.under(field.name, writer, reader)
        if self._extras and (reader.extra is None or reader.strict):
            former = {new: old for old, new in renames.items()}
            for field in unread:
                yield _extra(field, former.get(field), reader).under(field.name, writer, reader)
        if reader.extra and not reader.fields and not as_text:
            values = [field.shape for field in unread] + [writer.extra] * bool(writer.extra)
            inner = (found for shape in values if shape for found in self.between(shape, reader.extra))
            yield from (found.under(Values(), writer, reader) for found in inner)

    def _field(self, written: Field, read: Field, as_text: bool) -> Iterator[Mismatch]:
        if as_text:
            self._note_unread(written.shape, read.shape)
        inner = _as_text(written.shape, read.shape) if as_text else self.between(written.shape, read.shape)
        for found in inner:
            is_own = found.kind == "value" and found.read is None
            yield replace(found, written=written, read=read) if is_own else found
        if written.optional and not _may_be_absent(read):
            absence = Difference(
                code="required-drift", written_at=written.span, read_at=read.span, probe=Marker.ABSENT
            )
            yield Mismatch("absence", absence, written, read, is_certain=False)
        if self._defaults and len({value_key(value) for value in _stated_defaults(written, read)}) > 1:
            difference = Difference(code="default-drift", written_at=written.span, read_at=read.span)
            yield Mismatch("default", difference, written, read)


def _has_several_tags(writer: Object, readers: Sequence[Member]) -> bool:
    """Then one object stands for several members of the reader's union. An open tag may be any of them."""
    tags = (name for name in writer.fields if all(tag_values(reader, name) for reader in readers))
    return any(len(tag_values(writer, tag) or ()) != 1 for tag in tags)


def _is_taken(found: Mismatch, readers: Sequence[Member]) -> bool:
    """Whether some member has the key, or allows the value, that one of them does not."""
    path, probe = found.difference.path, found.difference.probe
    places = [shape for reader in readers for shape in shapes_at(reader, path)]
    if found.kind == "value" and probe is not UNSET:
        return any(not judge(shape, probe).refused for shape in places)
    return found.kind == "extra" and bool(places)


def _without_failure(unfilled: list[Field]) -> list[Field]:
    """A type that also serves failures always has these left over, and they would hide a rename."""
    return [field for field in unfilled if not (field.optional and field.name in _OF_A_FAILURE)] or unfilled


def _stated_defaults(*fields: Field) -> list[Json]:
    defaults = [field.default for field in fields if field.default]
    return [one.value for one in defaults if one.known and not one.implied and one.value is not None]


def _extra(field: Field, former: Field | None, reader: Object) -> Mismatch:
    values = sample(field.shape)
    difference = Difference(
        code="field-drift",
        written_at=field.span,
        read_at=reader.span,
        probe=values[0] if values else UNSET,
        shape=field.shape,
    )
    return Mismatch("extra", difference, field, former, not field.optional, reader.strict)


def _weight(found: Sequence[Mismatch]) -> tuple[int, int]:
    return sum(one.is_certain and (one.kind != "extra" or one.is_refused) for one in found), len(found)


def _exists(field: Field) -> bool:
    """TypeScript rules a field out with `?: never`."""
    return not field.optional or bool(normalize(field.shape).options)


def _may_be_absent(field: Field) -> bool:
    """What is not understood may be optional."""
    return field.optional or bool(normalize(field.shape).shapes(Unknown))


def _makes_up_for(found: Mismatch, writer: Object, outcome: Sequence[Mismatch]) -> bool:
    """Whether another member of a union may have the place, and has no fault there or on the way."""
    path = found.difference.path
    faults = (
        one.difference.path for one in outcome if one.kind == "lacking" or one.difference.code == "type-drift"
    )
    there = [shape for shape in shapes_at(writer, path) if found.kind == "lacking" or not _is_empty(shape)]
    return not any(path[: len(fault)] == fault for fault in faults) and bool(there)


def _is_empty(shape: Shape) -> bool:
    """A branch that answers `[]` has nothing to tell, and so does not stand in for the one that has."""
    normal = normalize(shape)
    lists = normal.shapes(Array) if normal.kinds == {"array"} else []
    return bool(lists) and all(one.span.text == "[]" or not normalize(one.items).options for one in lists)


def is_transformed(*normals: Normal) -> bool:
    """Custom code that was not evaluated may change the wire form."""
    return any(map(_transforms, normals))


def _transforms(normal: Normal) -> list[Unchecked]:
    return [code for code in normal.unchecked if code.kind != "refinement" and code.fields is None]


def _may_be_parsed(written: Normal, reader: Shape) -> bool:
    """Any text may be sent, and the reader makes its object or its list from a text that holds JSON."""
    read = normalize(reader)
    if not read.coercions or not written.shapes(String) or read.kinds.isdisjoint(("object", "array")):
        return False
    values = sample(union(read.span, *read.shapes(Object), *read.shapes(Array)))
    return "string" not in read.kinds and not (values and judge(reader, json.dumps(values[0])).refused)


def _is_listed(written: Normal, probe: Json) -> bool:
    """Beside other values, an empty string mostly means that nothing is chosen yet, and is not sent."""
    if isinstance(probe, bool) or probe == "":
        return len(written.options) == 1 and value_key(probe) in written.literals
    return value_key(probe) in written.literals


def _takes_any_sample(written: Normal, reader: Shape) -> bool:
    """A lax reader turns some text into a number, and some numbers into a date."""
    probes = [probe for probe in ("1", "true", "2020-01-01T00:00:00Z", 1) if kind_of(probe) in written.kinds]
    return bool(written.open) and any(not judge(reader, probe).refused for probe in probes)


def _flattened(record: Object, reader: Object) -> Object:
    """`ids[]` is the key `ids`, and a key with an object under it stands for keys such as `sort[by]`."""
    fields, extra = {}, record.extra
    for name, field in record.fields.items():
        stem = name if name in reader.fields else name.partition("[")[0]
        if stem not in reader.fields and any(
            key.startswith((f"{stem}[", f"{stem}.")) for key in reader.fields
        ):
            extra = Anything(field.span)
        else:
            fields[stem] = field if stem == name else replace(field, name=stem)
    return Object(record.span, fields, extra)


def _as_text(writer: Shape, reader: Shape) -> Iterator[Mismatch]:
    written, read = normalize(writer), normalize(reader)
    writers = [written, *(normalize(array.items) for array in written.shapes(Array))]
    readers = [reader, *(array.items for array in read.shapes(Array))]
    if is_transformed(read):
        return
    for normal in writers:
        for const in normal.shapes(Const):
            if const.value in (None, "") or (read.shapes(Array) and "," in str(const.value)):
                continue
            verdicts = [judge(shape, value) for shape in readers for value in _readings(const.value)]
            if all(verdict.refused for verdict in verdicts):
                difference = Difference(
                    code="value-drift",
                    written_at=const.span,
                    read_at=normalize(readers[-1]).span,
                    probe=const.value,
                    shape=writer,
                )
                yield Mismatch("value", difference)


def vanishes_as_text(mismatch: Mismatch, writer: Shape, reader: Shape, *, by_code: bool) -> bool:
    """Whether the two sides only spell differently what a query carries as the same text."""
    difference, probe = mismatch.difference, mismatch.difference.probe
    if mismatch.kind == "default" and mismatch.written and mismatch.read:
        first, second = _stated_defaults(mismatch.written, mismatch.read)
        return not set(map(value_key, _readings(first))).isdisjoint(map(value_key, _readings(second)))
    if mismatch.kind != "value" or not isinstance(probe, str | int | float):
        return False
    values: list[Json] = [probe]
    if difference.code == "type-drift":
        written = shapes_at(writer, difference.path)
        if by_code and isinstance(probe, str) and any(normalize(shape).open for shape in written):
            return True  # A handler that takes any text parses it itself.
        values += (value for shape in written for value in sample(shape) if kind_of(value) == kind_of(probe))
    readers = shapes_at(reader, difference.path)
    return all(
        any(not judge(shape, reading).refused for shape in readers for reading in _readings(value))
        for value in values
    )


def _readings(value: Json) -> list[Json]:
    """What a server may make of a value once it has travelled as text."""
    text = value if isinstance(value, str) else json.dumps(value)
    readings = [value, text, *([text in ("1", "on")] if text in ("0", "1", "on", "off") else ())]
    with suppress(ValueError, RecursionError):
        readings.append(json.loads(text.lower() if text in ("True", "False") else text))
    return readings
