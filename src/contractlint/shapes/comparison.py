"""Finds what one shape can write that another does not accept."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec import UNSET
from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference, not_understood, unknown_parts
from contractlint.shapes.fields import (
    map_beside_record,
    never_written,
    presence_and_default,
    unknown_to_reader,
)
from contractlint.shapes.judging import item_shape, judge
from contractlint.shapes.leaves import Leaves
from contractlint.shapes.model import (
    Anything,
    Array,
    Object,
    Probed,
    Shape,
    String,
    Tuple,
    Unchecked,
    Unknown,
)
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import Items, Step, Values, Variant
from contractlint.shapes.probing import code_place
from contractlint.shapes.selection import Missing, Slot, field_slot, merge
from contractlint.shapes.variants import (
    Member,
    NameIndex,
    TagIndex,
    arrays_of,
    can_hold,
    field_names,
    find_tag,
    members_of,
    narrowed_to,
    rest_of,
    tag_values,
)
from contractlint.shapes.witnesses import sample

MAX_PAIRS = 500_000
MAX_PATHS_TO_ONE_DIFFERENCE = 8
"""A shared type can be reached by more paths than could ever be listed."""

T = TypeVar("T", bound=Shape)
IsSettled = Callable[[Member, Member], bool]
"""Whether a pair of objects is compared elsewhere, and can be passed over."""


class Comparison:
    """One direction between two notations. Each pair of shapes is compared once, which ends recursion."""

    def __init__(
        self,
        writing: Notation,
        reading: Notation,
        *,
        reader_may_skip: bool = False,
        is_settled: IsSettled | None = None,
    ) -> None:
        self._writing, self._reading = writing, reading
        self._reader_may_skip = reader_may_skip
        self._is_settled = is_settled
        self._done: dict[tuple[Normal, Normal], list[Difference]] = {}
        self._entered: set[object] = set()
        self._assumptions = 0
        self._budget = MAX_PAIRS
        self.unchecked: set[Unchecked] = set()

    def slots(self, writer: Slot | Missing, reader: Slot | Missing) -> Iterator[Difference]:
        if isinstance(reader, Missing):
            if isinstance(writer, Slot) and writer.declared and (reader.strict or not self._reader_may_skip):
                yield from unknown_to_reader(writer, reader)
        elif isinstance(writer, Missing):
            yield from never_written(writer, reader)
        else:
            self.unchecked.update(writer.passed, reader.passed)
            yield from self.shapes(writer.shape, reader.shape)
            yield from presence_and_default(writer, reader, fills_in=self._reading.kind == "parser")

    def shapes(self, writer: Shape, reader: Shape) -> list[Difference]:
        written, read = normalize(writer), normalize(reader)
        self.unchecked.update(written.unchecked, read.unchecked)
        if written is read or any(isinstance(o.shape, Anything) and not o.checks for o in read.open):
            return []
        if written.plain_form is not None and written.plain_form == read.plain_form:
            return []
        leaves = Leaves(writer, reader, self._writing, self._reading)
        found = leaves.differences()
        if any(each.about == "anything" for each in found) or not (
            leaves.passes("object") or leaves.passes("array")
        ):
            return found
        if (written, read) in self._done:
            return found + self._done[written, read]
        place = (_place(written), _place(read))
        if place in self._entered:
            self._assumptions += 1
            return found
        self._budget -= 1
        if self._budget < 0:
            raise Unreadable(f"comparing this takes more than {MAX_PAIRS:,} steps", writer.span)
        self._entered.add(place)
        inner = [*self._arrays(written, reader)] if leaves.passes("array") else []
        inner += self._objects(written, reader) if leaves.passes("object") else []
        self._entered.remove(place)
        if inner and (unread := unknown_parts(reader)):
            # The alternative that could not be read may take what the others refuse.
            inner = unread
        self._done[written, read] = inner = _thinned(inner)
        return found + inner

    def _arrays(self, written: Normal, reader: Shape) -> Iterator[Difference]:
        readers = arrays_of(normalize(reader))
        for array in arrays_of(written):
            yield from self._best(array, readers, self._items, reader)

    def _items(self, writer: Array | Tuple, reader: Array | Tuple) -> Iterator[Difference]:
        fixed = max(len(shape.items) if isinstance(shape, Tuple) else 0 for shape in (writer, reader))
        for index in range(fixed + 1):
            written, read = item_shape(writer, index), item_shape(reader, index)
            is_reached = not isinstance(writer, Array) or writer.max_items is None or index < writer.max_items
            if written and read and is_reached:
                yield from _under(Items(index if fixed else None), writer, reader, self.shapes(written, read))

    def _objects(self, written: Normal, reader: Shape) -> Iterator[Difference]:
        writers, readers = members_of(written), members_of(normalize(reader))
        # A map among the writers has no tag, which does not stop the others from being paired by theirs.
        records = [member for member in writers if field_names(member)]
        if records and (tag := find_tag(records, readers)):
            yield from self._tagged(tag, records, readers, written, reader)
            writers = [member for member in writers if not field_names(member)]
            if not writers:
                return
        index = NameIndex(readers)
        for member in writers:
            if len(readers) > 1 and any(
                not self._attempt(member, same, self._fields) for same in index.same(member)
            ):
                continue
            rivals = index.nearest(member) if len(readers) + len(writers) > 2 else readers
            whole = [] if rivals else sample(member)
            if whole and (verdict := judge(reader, whole[0])).refused:
                read_at = normalize(reader).span if len(readers) > 1 else verdict.span
                yield Difference(code="value-drift", written_at=member.span, read_at=read_at, probe=whole[0])
            else:
                yield from self._best(member, rivals or readers[:1], self._fields, reader)

    def _tagged(
        self, tag: str, writers: list[Member], readers: list[Member], written: Normal, reader: Shape
    ) -> Iterator[Difference]:
        read = normalize(reader)
        own, other = TagIndex(writers, tag), TagIndex(readers, tag)
        written_tag = merge((field_slot(member, tag) for member in writers), written.span)
        read_tag = merge((field_slot(member, tag) for member in readers), read.span)
        assert written_tag and read_tag
        for difference in self.slots(written_tag, read_tag):
            holders = (difference.probe is not UNSET and own.members(difference.probe)) or writers
            holder = next((each for each in holders if can_hold(each, tag, difference.probe)), writers[0])
            yield difference.under(tag, holder, readers[0])
        anywhere = {name for member in readers for name in field_names(member)}
        tag_decides = other.is_closed and not (read.coercions or read.conjunctions or read.shapes(Anything))
        for member in writers:
            values = tag_values(member, tag)
            if values is None:
                values = [value for value in other.values if member in own.members(value)]
            groups = {tuple(other.members(value)): value for value in reversed(values)}
            groups.pop((), None)
            # One flat object that stands for several variants has the fields of all of them.
            spared = anywhere if len(groups) > 1 or isinstance(member, Probed) else set()
            for rivals, value in reversed(groups.items()):
                compare = partial(self._variant, Variant(tag, value), spared)
                if len(rivals) == 1 and tag_decides:
                    yield from compare(member, rivals[0])  # The tag rules out every other alternative.
                else:
                    yield from self._best(member, rivals, compare, reader)

    def _variant(
        self, variant: Variant, spared: set[str], writer: Member, reader: Member
    ) -> Iterator[Difference]:
        found = self._fields(narrowed_to(writer, variant), narrowed_to(reader, variant), variant.tag, spared)
        return _under(variant, writer, reader, found)

    def _fields(
        self, writer: Member, reader: Member, but: str | None = None, spared: Container[str] = ()
    ) -> Iterator[Difference]:
        if self._is_settled and self._is_settled(writer, reader):
            return
        own, other = dict.fromkeys(field_names(writer)), dict.fromkeys(field_names(reader))
        written_rest, read_rest = rest_of(writer), rest_of(reader)
        for rest in (written_rest, read_rest):
            if isinstance(rest, Unknown):
                yield not_understood(rest.span, rest.reason, rest.code)
        is_strict = isinstance(reader, Object) and reader.strict
        is_map = written_rest and not isinstance(written_rest, Unknown)
        if is_map and not own and (other or is_strict):
            yield from map_beside_record(writer, reader)
            return
        names = list(own | other)
        if isinstance(reader, Probed):
            # A validator has a budget of steps, which what is nested should not use up first.
            names.sort(key=lambda name: _is_nested(field_slot(writer, name)))
        for name in names:
            written = field_slot(writer, name) or Missing(writer.span, name)
            read = field_slot(reader, name) or Missing(reader.span, name, strict=is_strict)
            if name == but or (isinstance(read, Missing) and name in spared and _is_optional(written)):
                continue
            if name in own or not _reads_alias(reader, name, own):
                yield from _under(name, writer, reader, self.slots(written, read))
        if is_map and written_rest and read_rest:
            # Beside fields, "anything else" only tolerates other keys; nothing writes them.
            only_tolerates = bool(normalize(written_rest).shapes(Anything)) and bool(own)
            if not only_tolerates:
                yield from _under(Values(), writer, reader, self.shapes(written_rest, read_rest))
                yield from self._keys(writer, reader, written_rest)

    def _keys(self, writer: Member, reader: Member, values: Shape) -> Iterator[Difference]:
        """Only their limits count, since many notations cannot list the keys of a map."""
        if isinstance(writer, Object) and isinstance(reader, Object) and reader.keys:
            for each in self.shapes(writer.keys or String(writer.span), reader.keys):
                if each.code == "limit-drift" and isinstance(key := each.probe, str):
                    yield from (replace(each, probe={key: value}, shape=writer) for value in sample(values))

    def _best(
        self, member: T, rivals: Sequence[T], compare: Callable[[T, T], Iterable[Difference]], reader: Shape
    ) -> list[Difference]:
        """The differences from the rival that fits best, less those that another rival makes good."""
        if len(rivals) < 2:
            found = [each for rival in rivals for each in compare(member, rival)]
        else:
            attempts = []
            for rival in rivals:
                attempts.append(self._attempt(member, rival, compare))
                if not attempts[-1]:
                    return []
            found = min(attempts, key=lambda each: (sum(d.code == "field-drift" for d in each), len(each)))
        is_ambiguous = len(normalize(reader).open) > 1 or bool(normalize(reader).coercions)
        return [each for each in found if not (is_ambiguous and _is_made_good(each, reader))]

    def _attempt(
        self, member: T, rival: T, compare: Callable[[T, T], Iterable[Difference]]
    ) -> list[Difference]:
        known, assumptions = len(self._done), self._assumptions
        found = list(compare(member, rival))
        if found and self._assumptions > assumptions:
            # These pairs took this one's agreement for granted, and it may now be thrown away unreported.
            for _ in range(len(self._done) - known):
                self._done.popitem()
        return found


def _under(step: Step, writer: Shape, reader: Shape, found: Iterable[Difference]) -> Iterator[Difference]:
    return (difference.under(step, writer, reader) for difference in found)


def _thinned(found: list[Difference]) -> list[Difference]:
    paths: Counter[Difference] = Counter()
    kept = []
    for difference in found:
        origin = difference.origin or difference
        paths[origin] += 1
        if paths[origin] <= MAX_PATHS_TO_ONE_DIFFERENCE:
            kept.append(difference)
    return kept


def _place(normal: Normal) -> object:
    probed = normal.shapes(Probed)
    return code_place(probed[0]) if len(probed) == len(normal.options) == 1 else normal


def _is_made_good(difference: Difference, reader: Shape) -> bool:
    if difference.probe is UNSET or difference.about == "reader lacks":
        return False
    return judge(reader, difference.witness()).accepted


def _is_nested(slot: Slot | None) -> bool:
    return slot is not None and not normalize(slot.shape).kinds.isdisjoint(("object", "array"))


def _is_optional(slot: Slot | Missing) -> bool:
    return isinstance(slot, Slot) and bool(slot.optional)


def _reads_alias(reader: Member, name: str, written: Container[str]) -> bool:
    return isinstance(reader, Object) and any(alias in written for alias in reader.fields[name].aliases)
