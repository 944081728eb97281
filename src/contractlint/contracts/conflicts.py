"""Holds each side to every other: whatever one can write, the rest must accept."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from msgspec import Struct
from msgspec.structs import replace

from contractlint.contracts.sides import Side
from contractlint.shapes.comparison import Comparison, IsSettled
from contractlint.shapes.differences import Difference
from contractlint.shapes.graph import IsIgnored
from contractlint.shapes.model import Unchecked
from contractlint.shapes.paths import FieldPath


class Conflict(Struct, frozen=True):
    writer: Side
    reader: Side
    difference: Difference


def can_meet(writer: Side, reader: Side) -> bool:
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
) -> Iterator[Conflict]:
    """Custom code that was passed over is added to `unchecked`."""
    for first, second in combinations(sides, 2):
        is_ignored = partial(ignores, (first, second)) if ignores else None
        found = _between(first, second, unchecked, is_settled, is_ignored)
        for schema, other in ((first, second), (second, first)):
            # What a producer sends is the schema's input, so matching its output does not help.
            may_be_output = other.declaration.notation.kind == "type" and other.options.side != "producer"
            if found and schema.output and may_be_output:
                parsed = replace(schema, reads=schema.output, writes=schema.output)
                found = list(
                    _in_both_views(found, _between(parsed, other, unchecked, is_settled, is_ignored))
                )
        yield from found


def _between(
    first: Side,
    second: Side,
    unchecked: set[Unchecked],
    is_settled: IsSettled | None,
    is_ignored: IsIgnored | None,
) -> list[Conflict]:
    found = []
    for writer, reader in ((first, second), (second, first)):
        if can_meet(writer, reader):
            # Stored data still loads when a field has since been dropped.
            may_skip = reader.role == "consumer" or (writer.role == "producer" and bool(writer.options.rev))
            comparison = Comparison(
                writer.declaration.notation,
                reader.declaration.notation,
                reader_may_skip=may_skip,
                is_settled=is_settled,
            )
            differences = comparison.differences(writer.writes, reader.reads, is_ignored)
            found += [Conflict(writer, reader, difference) for difference in differences]
            unchecked |= comparison.unchecked
    return found


def _in_both_views(of_input: list[Conflict], of_output: list[Conflict]) -> Iterator[Conflict]:
    """A static type may match a schema's input or its output, so only what fails both ways is drift."""
    output_at: dict[FieldPath, list[Difference]] = {}
    # The type of a schema's output knows nothing of its refinements.
    for conflict in (
        each for each in of_output if not (each.difference.by_refinement or each.difference.skips)
    ):
        output_at.setdefault(conflict.difference.path, []).append(conflict.difference)
    around = {path[:length] for path in output_at for length in range(len(path))}
    shared = {
        c.difference.path for c in of_input if _has_code(output_at.get(c.difference.path, []), c.difference)
    }
    for conflict in of_input:
        difference = conflict.difference
        path = difference.path
        here = output_at.get(path, [])
        above = (each for length in range(len(path) + 1) for each in output_at.get(path[:length], ()))
        unknown_output = next((each for each in above if each.code == "unreadable"), None)
        if difference.code in ("default-drift", "unreadable", "unresolved") or _has_code(here, difference):
            yield conflict
        elif unknown_output:
            yield replace(conflict, difference=replace(unknown_output, about="custom code"))
        elif path not in shared and (here or (path in around and difference.code == "type-drift")):
            yield conflict


def _has_code(differences: list[Difference], like: Difference) -> bool:
    return any(each.code == like.code for each in differences)
