"""Finds what one shape can write that another does not accept."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from contractlint.core.budget import Budget
from contractlint.shapes.condition_drift import condition_differences, conditions_of
from contractlint.shapes.condition_witnesses import if_possible
from contractlint.shapes.custom_code import unevaluated_against, unevaluated_around
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference, not_understood, unknown_parts
from contractlint.shapes.fields import (
    map_beside_record,
    never_written,
    presence_and_default,
    unknown_to_reader,
    unwritten_fields,
)
from contractlint.shapes.graph import Link, Node, Part, Review, under
from contractlint.shapes.judging import item_shape
from contractlint.shapes.leaves import Leaves
from contractlint.shapes.listing import IsIgnored, differences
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
    remembered,
)
from contractlint.shapes.names import Spellings
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.object_code import refused_by_object_code
from contractlint.shapes.pairing import Pairing
from contractlint.shapes.paths import Items, Values
from contractlint.shapes.probe_values import code_place
from contractlint.shapes.scalars import Kind
from contractlint.shapes.selection import Missing, Slot, field_slot
from contractlint.shapes.variants import (
    Member,
    arrays_of,
    field_names,
    rest_of,
)
from contractlint.shapes.witnesses import sample

MAX_PAIRS = 500_000
_NESTING_KINDS: tuple[Kind, ...] = ("array", "object")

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
        self._pairs: dict[tuple[Normal, Normal], Node] = {}
        self._records: dict[tuple[Object, Object, str | None], list[Part]] = {}
        self._budget = Budget(MAX_PAIRS, f"comparing this takes more than {MAX_PAIRS:,} steps")
        self._code_above: frozenset[object] = frozenset()
        self._pairing = Pairing(self._slots, self._fields, self._node, reader_may_skip=reader_may_skip)
        self.unchecked: set[Unchecked] = set()

    def differences(
        self,
        writer: Slot | Missing,
        reader: Slot | Missing,
        is_ignored: IsIgnored | None = None,
        *,
        nearest_first: bool = False,
    ) -> Iterator[Difference]:
        """They come lazily, as `listing.differences` describes. `unchecked` fills up along the way."""
        spelling = reader.in_other_case if isinstance(reader, Missing) else None
        root = Node(partial(self._slots, writer, reader, spelling))
        return differences(root, is_ignored, nearest_first=nearest_first)

    def _slots(
        self, writer: Slot | Missing, reader: Slot | Missing, spelling: str | None = None
    ) -> Iterator[Part]:
        """`spelling` is what a reader that lacks the field seems to call it."""
        if isinstance(reader, Missing):
            is_missed = reader.strict or spelling or not self._reader_may_skip
            if isinstance(writer, Slot) and writer.declared and is_missed:
                yield from unknown_to_reader(writer, reader, spelling or "")
        elif isinstance(writer, Missing):
            yield from never_written(writer, reader)
        else:
            if passed := (*writer.passed, *reader.passed):
                self.unchecked.update(passed)
                yield from unevaluated_around(passed)
            yield from self._shapes(writer.shape, reader.shape)
            yield from presence_and_default(writer, reader, fills_in=self._reading.kind == "parser")

    def _shapes(self, writer: Shape, reader: Shape) -> Iterator[Part]:
        written, read = normalize(writer), normalize(reader)
        self.unchecked.update(written.unchecked, read.unchecked)
        if written is read:
            return
        yield from unevaluated_against(reader, writer) if read.unchecked else ()
        if any(isinstance(option.shape, Anything) and not option.checks for option in read.open):
            return
        yield from unevaluated_against(writer, reader) if written.unchecked else ()
        if written.plain_form is not None and written.plain_form == read.plain_form:
            return
        # Many contracts reach the same pair, so the result is kept with the shapes.
        key = ("leaves", reader, self._writing, self._reading)
        found, kinds = remembered(writer, key, partial(self._leaves, writer, reader))
        # Each place gets differences of its own, since the paths to one difference are limited.
        yield from map(replace, found)
        if kinds:
            yield from self._link(writer, reader, kinds)

    def _leaves(self, writer: Shape, reader: Shape) -> tuple[list[Difference], list[Kind]]:
        """The differences at this place, and the kinds of container whose inside is still to compare."""
        leaves = Leaves(writer, reader, self._writing, self._reading)
        found = leaves.differences()
        if any(difference.about == "anything" for difference in found):
            return found, []
        return found, [kind for kind in _NESTING_KINDS if leaves.passes(kind)]

    def _link(self, writer: Shape, reader: Shape, kinds: list[Kind]) -> Iterator[Link]:
        pair = (normalize(writer), normalize(reader))
        if pair not in self._pairs:
            place = (_place(pair[0]), _place(pair[1]))
            if place in self._code_above:
                return
            self._budget.spend(1, writer.span)
            inside = partial(self._inside, writer, reader, kinds)
            review = partial(_reviewed, writer, reader)
            needs_review = bool(unknown_parts(reader) or conditions_of(writer))
            self._pairs[pair] = self._node(
                inside, review if needs_review else None, place if place != pair else None
            )
        yield Link(self._pairs[pair])

    def _node(
        self, parts: Callable[[], Iterable[Part]], review: Review | None = None, place: object = None
    ) -> Node:
        """A node is unfolded later, and must then know which places in a validator's code lie above it."""
        code_above = self._code_above | {place} if place else self._code_above

        def unfold() -> Iterable[Part]:
            self._code_above = code_above
            return parts()

        return Node(unfold, review)

    def _inside(self, writer: Shape, reader: Shape, kinds: list[Kind]) -> Iterator[Part]:
        written = normalize(writer)
        if "array" in kinds:
            readers = arrays_of(normalize(reader))
            for array in arrays_of(written):
                yield from self._pairing.best(array, readers, self._items, reader)
        if "object" in kinds:
            yield from self._pairing.objects(written, reader)
            yield from refused_by_object_code(writer, reader, self._writing)
        yield from condition_differences(writer, reader, self._writing, self._reading)

    def _items(self, writer: Array | Tuple, reader: Array | Tuple) -> Iterator[Part]:
        fixed = max(len(shape.items) if isinstance(shape, Tuple) else 0 for shape in (writer, reader))
        for index in range(fixed + 1):
            written, read = item_shape(writer, index), item_shape(reader, index)
            is_reached = not isinstance(writer, Array) or writer.max_items is None or index < writer.max_items
            if written and read and is_reached:
                yield from under(Items(index if fixed else None), writer, reader, self._shapes(written, read))

    def _fields(
        self, writer: Member, reader: Member, but: str | None = None, spared: Container[str] = ()
    ) -> Iterator[Part]:
        if self._is_settled and self._is_settled(writer, reader):
            return iter(())
        if spared or isinstance(writer, Probed) or isinstance(reader, Probed):
            return self._members(writer, reader, but, spared)
        # One model is a member of many unions, such as of each "an id or the whole object".
        key = (writer, reader, but)
        if key not in self._records:
            self._records[key] = list(self._members(writer, reader, but, spared))
        return iter(self._records[key])

    def _members(
        self, writer: Member, reader: Member, but: str | None, spared: Container[str]
    ) -> Iterator[Part]:
        written_rest, read_rest = rest_of(writer), rest_of(reader)
        for rest in (written_rest, read_rest):
            if isinstance(rest, Unknown):
                yield not_understood(rest.span, rest.reason, rest.code)
        is_map = written_rest and not isinstance(written_rest, Unknown)
        if is_map and not field_names(writer) and (field_names(reader) or _is_strict(reader)):
            yield from map_beside_record(writer, reader)
            return
        yield from self._named(writer, reader, but, spared)
        if is_map and written_rest and read_rest:
            # Beside fields, "anything else" only tolerates other keys; nothing writes them.
            only_tolerates = bool(normalize(written_rest).shapes(Anything)) and bool(field_names(writer))
            if not only_tolerates:
                yield from under(Values(), writer, reader, self._shapes(written_rest, read_rest))
                yield from self._keys(writer, reader, written_rest)

    def _named(
        self, writer: Member, reader: Member, but: str | None, spared: Container[str]
    ) -> Iterator[Part]:
        unwritten = unwritten_fields(writer, reader)
        # A respelled field that the reader requires is drift already.
        spellings = Spellings(
            name for name in unwritten if self._reader_may_skip and _is_optional(field_slot(reader, name))
        )
        for name in (*field_names(writer), *unwritten):
            written = field_slot(writer, name) or Missing(writer.span, name)
            read = field_slot(reader, name) or Missing(reader.span, name, strict=_is_strict(reader))
            if name == but or (isinstance(read, Missing) and name in spared and _is_optional(written)):
                continue
            spelling = spellings.like(name) if isinstance(read, Missing) or not read.declared else None
            if spelling and (respelled := field_slot(reader, spelling)):
                read = Missing(respelled.span, name, strict=_is_strict(reader))
            yield from under(name, writer, reader, self._slots(written, read, spelling))

    def _keys(self, writer: Member, reader: Member, values: Shape) -> Iterator[Difference]:
        """Only their limits count, since many notations cannot list the keys of a map."""
        if isinstance(writer, Object) and isinstance(reader, Object) and reader.keys:
            for part in self._shapes(writer.keys or String(writer.span), reader.keys):
                if (
                    isinstance(part, Difference)
                    and part.code == "limit-drift"
                    and isinstance(part.probe, str)
                ):
                    yield from (replace(part, probe={part.probe: v}, shape=writer) for v in sample(values))


def _reviewed(writer: Shape, reader: Shape, difference: Difference) -> Difference | None:
    # The alternative that could not be read may take what the others refuse.
    return next(iter(unknown_parts(reader)), None) or if_possible(difference, writer, reader)


def _place(normal: Normal) -> object:
    probed = normal.shapes(Probed)
    return code_place(probed[0]) if len(probed) == len(normal.options) == 1 else normal


def _is_strict(member: Member) -> bool:
    return isinstance(member, Object) and member.strict


def _is_optional(slot: Slot | Missing | None) -> bool:
    return isinstance(slot, Slot) and bool(slot.optional)
