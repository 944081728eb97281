"""Decides which member of the reader's union each member of the writer's is compared with."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol, TypeVar

from msgspec import UNSET

from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.differences import Difference
from contractlint.shapes.graph import Choice, Link, Node, Part, Review, under
from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Anything,
    Probed,
    Shape,
)
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import Variant
from contractlint.shapes.rivals import is_made_good, with_fitting_tags, without_looser
from contractlint.shapes.selection import Slot, field_slot, merge
from contractlint.shapes.variants import (
    Member,
    NameIndex,
    TagIndex,
    can_hold,
    field_names,
    find_tag,
    members_of,
    narrowed_to,
    tag_values,
)
from contractlint.shapes.witnesses import sample

T = TypeVar("T", bound=Shape)


class CompareFields(Protocol):
    def __call__(
        self, writer: Member, reader: Member, but: str | None = None, spared: Container[str] = ()
    ) -> Iterator[Part]: ...


class MakeNode(Protocol):
    def __call__(self, parts: Callable[[], Iterable[Part]], review: Review | None = None) -> Node: ...


class Pairing:
    """The rivals of a member are the reader's members that might take it. The comparison lends its steps."""

    def __init__(
        self,
        slots: Callable[[Slot, Slot], Iterator[Part]],
        fields: CompareFields,
        node: MakeNode,
        *,
        reader_may_skip: bool,
    ) -> None:
        self._slots, self._fields, self._node = slots, fields, node
        self._reader_may_skip = reader_may_skip

    def objects(self, written: Normal, reader: Shape) -> Iterator[Part]:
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
            untagged = partial(self._untagged, member, index, readers, writers, reader)
            if len(readers) > 1 and (same := index.same(member)):
                # Most members have a twin, which spares the search for the nearest.
                twins = [
                    self._node(partial(self._fields, member, twin)) for twin in self._closest(member, same)
                ]
                nearest = self._node(untagged)
                yield Link(Choice([*twins, nearest], explained_by=nearest))
            else:
                yield from untagged()

    def _untagged(
        self, member: Member, index: NameIndex, readers: list[Member], writers: list[Member], reader: Shape
    ) -> Iterator[Part]:
        rivals = index.nearest(member) if len(readers) + len(writers) > 2 else readers
        whole = [] if rivals else sample(member)
        if whole and (verdict := judge(reader, whole[0])).refused:
            read_at = normalize(reader).span if len(readers) > 1 else verdict.span
            yield Difference(code="value-drift", written_at=member.span, read_at=read_at, probe=whole[0])
        else:
            yield from self.best(
                member, with_fitting_tags(member, rivals or readers[:1]), self._fields, reader
            )

    def _tagged(
        self, tag: str, writers: list[Member], readers: list[Member], written: Normal, reader: Shape
    ) -> Iterator[Part]:
        own, other = TagIndex(writers, tag), TagIndex(readers, tag)
        read = normalize(reader)
        yield from self._tags(tag, own, writers, readers, (written.span, read.span))
        anywhere = {name for member in readers for name in field_names(member)}
        tag_decides = other.is_closed and not (read.coercions or read.conjunctions or read.shapes(Anything))
        for member in writers:
            groups = _rivals_by_tag(member, tag, own, other)
            # One flat object that stands for several variants has the fields of all of them.
            spared = anywhere if len(groups) > 1 or isinstance(member, Probed) else set()
            for rivals, value in groups:
                compare = partial(self._variant, Variant(tag, value), spared)
                if len(rivals) == 1 and tag_decides:
                    yield from compare(member, rivals[0])  # The tag rules out every other alternative.
                else:
                    yield from self.best(member, with_fitting_tags(member, rivals), compare, reader)

    def _tags(
        self, tag: str, own: TagIndex, writers: list[Member], readers: list[Member], spans: tuple[Span, Span]
    ) -> Iterator[Part]:
        """Compares the tag itself, as one field of each whole union."""
        written_tag = merge((field_slot(member, tag) for member in writers), spans[0])
        read_tag = merge((field_slot(member, tag) for member in readers), spans[1])
        assert written_tag and read_tag
        for part in self._slots(written_tag, read_tag):
            probe = part.probe if isinstance(part, Difference) else UNSET
            holders = (probe is not UNSET and own.members(probe)) or writers
            holder = next((member for member in holders if can_hold(member, tag, probe)), writers[0])
            yield part.under(tag, holder, readers[0])

    def _variant(self, variant: Variant, spared: set[str], writer: Member, reader: Member) -> Iterator[Part]:
        found = self._fields(narrowed_to(writer, variant), narrowed_to(reader, variant), variant.tag, spared)
        return under(variant, writer, reader, found)

    def best(
        self, member: T, rivals: Sequence[T], compare: Callable[[T, T], Iterable[Part]], reader: Shape
    ) -> Iterator[Part]:
        """The differences from the rival that fits best, less those that another rival makes good."""
        read = normalize(reader)
        if len(read.open) < 2 and not read.coercions:
            yield from (part for rival in rivals for part in compare(member, rival))
        elif rivals:
            options = [
                self._node(partial(compare, member, rival), partial(_unless_made_good, rival, reader))
                for rival in self._closest(member, rivals)
            ]
            yield Link(Choice(options) if len(options) > 1 else options[0])

    def _closest(self, member: T, rivals: Sequence[T]) -> Sequence[T]:
        """A reader that may lack fields would always agree through its loosest member."""
        return without_looser(member, rivals) if self._reader_may_skip else rivals


def _rivals_by_tag(
    member: Member, tag: str, own: TagIndex, other: TagIndex
) -> list[tuple[tuple[Member, ...], Json]]:
    """Each set of the reader's members that a tag of this member selects, with the first such tag."""
    values = tag_values(member, tag)
    if values is None:
        values = [value for value in other.values if member in own.members(value)]
    groups = {tuple(other.members(value)): value for value in reversed(values)}
    groups.pop((), None)
    return list(reversed(groups.items()))


def _unless_made_good(rival: Shape, reader: Shape, difference: Difference) -> Difference | None:
    return None if is_made_good(difference, rival, reader) else difference
