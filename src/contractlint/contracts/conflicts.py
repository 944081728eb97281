"""Holds each side to every other: whatever one can write, the rest must accept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from msgspec import Struct
from msgspec.structs import replace

from contractlint.contracts.sides import Side
from contractlint.shapes.comparison import Comparison, IsSettled
from contractlint.shapes.differences import Difference
from contractlint.shapes.listing import IsIgnored
from contractlint.shapes.model import Unchecked
from contractlint.shapes.paths import FieldPath


class Conflict(Struct, frozen=True):
    """Something that one side can write and another does not accept."""

    writer: Side
    reader: Side
    difference: Difference


def can_meet(writer: Side, reader: Side) -> bool:
    """Whether data may flow from the one to the other."""
    return writer is not reader and writer.role != "consumer" and reader.role != "producer"


def settle_roles(sides: list[Side]) -> None:
    """Types that can all only write, or only read, are held equal."""
    declared = [side for side in sides if not side.is_expectation]
    if not any(can_meet(*pair) for pair in permutations(declared, 2)) and len(declared) > 1:
        for side in declared:
            side.role = side.options.side


def conflicts(
    sides: list[Side],
    unchecked: set[Unchecked],
    is_settled: IsSettled | None = None,
    ignores: Callable[[Sequence[Side], FieldPath], bool] | None = None,
    *,
    nearest_first: bool = False,
) -> Iterator[Conflict]:
    """They come lazily, pair by pair. Custom code that was passed over is added to `unchecked`."""

    def between(
        first: Side, second: Side, is_ignored: IsIgnored | None, *, briefly: bool
    ) -> Iterator[Conflict]:
        for writer, reader in ((first, second), (second, first)):
            if can_meet(writer, reader):
                comparison = _comparison(writer, reader, is_settled)
                found = comparison.differences(writer.writes, reader.reads, is_ignored, nearest_first=briefly)
                yield from (Conflict(writer, reader, difference) for difference in found)
                unchecked.update(comparison.unchecked)

    for first, second in combinations(sides, 2):
        is_ignored = partial(ignores, (first, second)) if ignores else None
        outputs = list(_output_views(first, second))
        # The two views of a schema are matched by path, so both must list all of theirs.
        found = between(first, second, is_ignored, briefly=nearest_first and not outputs)
        for parsed, other in outputs:
            if of_input := list(found):
                found = _in_both_views(of_input, _Output(between(parsed, other, is_ignored, briefly=False)))
        yield from found


def _comparison(writer: Side, reader: Side, is_settled: IsSettled | None) -> Comparison:
    # Stored data still loads when a field has since been dropped.
    may_skip = reader.role == "consumer" or (writer.role == "producer" and bool(writer.options.rev))
    writing, reading = writer.declaration.notation, reader.declaration.notation
    return Comparison(writing, reading, reader_may_skip=may_skip, is_settled=is_settled)


def _output_views(first: Side, second: Side) -> Iterator[tuple[Side, Side]]:
    """A schema as what it gives after parsing, beside a static type that may describe that."""
    for schema, other in ((first, second), (second, first)):
        # What a producer sends is the schema's input, so matching its output does not help.
        if schema.output and other.declaration.notation.kind == "type" and other.options.side != "producer":
            yield replace(schema, reads=schema.output, writes=schema.output), other


class _Output:
    """How a static type differs from a schema's output."""

    def __init__(self, conflicts: Iterable[Conflict]) -> None:
        self.by_path: dict[FieldPath, list[Difference]] = {}
        for difference in (conflict.difference for conflict in conflicts):
            # The type of a schema's output knows nothing of its refinements.
            if not (difference.by_refinement or difference.skips):
                self.by_path.setdefault(difference.path, []).append(difference)
        self.enclosing = {path[:length] for path in self.by_path for length in range(len(path))}
        """The paths that have a difference further in."""

    def has(self, like: Difference) -> bool:
        return any(difference.code == like.code for difference in self.by_path.get(like.path, ()))

    def unread_above(self, path: FieldPath) -> Difference | None:
        above = (found for length in range(len(path) + 1) for found in self.by_path.get(path[:length], ()))
        return next((difference for difference in above if difference.code == "unreadable"), None)


def _in_both_views(of_input: list[Conflict], output: _Output) -> Iterator[Conflict]:
    """A static type may match a schema's input or its output, so only what fails both ways is drift."""
    reported = {conflict.difference.path for conflict in of_input if output.has(conflict.difference)}
    for conflict in of_input:
        difference, path = conflict.difference, conflict.difference.path
        differs_inside = path in output.enclosing and difference.code == "type-drift"
        if difference.code in ("default-drift", "unreadable", "unresolved") or output.has(difference):
            yield conflict
        elif unread := output.unread_above(path):
            yield replace(conflict, difference=replace(unread, about="custom code"))
        elif path not in reported and (path in output.by_path or differs_inside):
            yield conflict
