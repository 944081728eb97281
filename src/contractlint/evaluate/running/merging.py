"""Merges the values and the states of paths that meet again."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.environments import NOWHERE
from contractlint.evaluate.facts import JSON, one_of
from contractlint.evaluate.paths import Choice, Option, Path, is_message
from contractlint.evaluate.running.journal import (
    WHOLE,
    Cell,
    Contents,
    Journal,
    Version,
    divergence,
    read,
    written,
)
from contractlint.evaluate.taint import holds_probe, least_known, unknown_from
from contractlint.evaluate.values import (
    MISSING,
    Record,
    RecordEntry,
    Scalar,
    Scope,
    Text,
    Unknown,
    UnknownOrigin,
    Unset,
    Value,
)

MAX_OPTIONS = 24
"""Past this many options, the messages among them are merged into one."""
MAX_OPTIONS_AT_ALL = 4 * MAX_OPTIONS
"""Past this many, the value is unknown."""


class PathEnd(Struct, frozen=True):
    """The state in which some paths stopped."""

    version: Version
    path: Path
    value: Value
    label: str = ""


def options(value: Value, path: Path) -> Iterator[Option]:
    """The options of a value that are possible on this path."""
    if not isinstance(value, Choice):
        yield Option(value, path)
        return
    for option in value.options:
        if met := path.meet(option.path):
            yield Option(option.value, met)


def choice(span: Span, given: Iterable[Option]) -> Value:
    """Makes one value of several options. Equal ones are merged, and too many give an unknown."""
    distinct: dict[object, Option] = {}
    for option in given:
        value = option.value
        key = value if not isinstance(value, Scalar) else (type(value.value), value.value, _is_probe(value))
        if (known := distinct.get(key)) is not None:
            telling = known if known.path.weight > option.path.weight else option
            option = Option(telling.value, known.path.join(option.path))
        distinct[key] = option
    kept = list(distinct.values())
    if len(kept) > MAX_OPTIONS:
        kept = _with_messages_merged(kept)
    if len(kept) == 1 and not kept[0].path.direct:
        return kept[0].value
    if not 0 < len(kept) <= MAX_OPTIONS_AT_ALL:
        many = Choice(span, tuple(kept))
        origin: UnknownOrigin = "probe" if any(option.path.cause for option in kept) else _origin(many)
        return Unknown(span, f"{excerpt(span)} can have too many values", origin=origin)
    return Choice(span, tuple(kept))


def with_exclusive_options(value: Value) -> Value:
    """A choice that is read twice must be the same both times, as in `if (problem) return problem`.

    Merging can drop the facts that kept its options apart, so each is then given a number to go by.
    """
    if not isinstance(value, Choice):
        return value
    if not value.is_exclusive:
        value.is_exclusive, given = True, value.options
        if len(given) > 2 or any(left.path.meet(right.path) for left, right in combinations(given, 2)):
            which = Unknown(value.span, f"the value of {excerpt(value.span)} is not known", origin="input")
            value.options = tuple(
                Option(option.value, replace(option.path, facts={**option.path.facts, which: one_of(number)}))
                for number, option in enumerate(given, 1)
            )
    return value


def merge_states(journal: Journal, ends: list[PathEnd], *, tracks_unset: bool) -> Path:
    """Leaves the journal at a version that stands for all the ends, which come in the order they ran."""
    states = [(end.version, end.path) for end in ends]
    fork_times = [_fork_time(left.version, right.version) for left, right in pairwise(ends)]
    while fork_times:
        # The paths that parted last are merged first, so that each step has one fork behind it.
        index = max(range(len(fork_times)), key=fork_times.__getitem__)
        left, right = states[index], states.pop(index + 1)
        states[index] = _merged_pair(journal, left, right, fork_times.pop(index), tracks_unset)
    version, path = states[0]
    journal.restore(version)
    return path


def _fork_time(left: Version, right: Version) -> int:
    common, lefts, rights = divergence(left, right)
    return min((side[-1].time for side in (lefts, rights) if side), default=common.time)


def _merged_pair(
    journal: Journal, left: tuple[Version, Path], right: tuple[Version, Path], time: int, tracks_unset: bool
) -> tuple[Version, Path]:
    if left[1].has_input != right[1].has_input:
        return left if left[1].has_input else right
    common, lefts, rights = divergence(left[0], right[0])
    ours, theirs = written(lefts), written(rights)
    journal.restore(common)
    journal.fork(time)
    for cell in ours | theirs:
        before = read(*cell)
        if cell[0].created > time and (cell not in ours or cell not in theirs):
            # Made after the fork: the other side never saw it.
            journal.write(*cell, ours[cell] if cell in ours else theirs[cell])
        elif cell[1] is WHOLE and isinstance(cell[0], Record):
            journal.write(*cell, least_known(ours.get(cell, before), theirs.get(cell, before)))
        elif tracks_unset and before is None and _is_local(cell, journal):
            journal.write(*cell, _either_local(ours.get(cell), left[1], theirs.get(cell), right[1]))
        else:
            journal.write(*cell, _either(ours.get(cell, before), left[1], theirs.get(cell, before), right[1]))
    return journal.now, left[1].join(right[1])


def _is_local(cell: Cell, journal: Journal) -> bool:
    """Names that start with `%` were made by the lowering, which sets them before it reads them."""
    owner, name = cell
    return isinstance(owner, Scope) and owner.created > journal.start.time and not str(name).startswith("%")


def _either_local(ours: Value | None, our_path: Path, theirs: Value | None, their_path: Path) -> Any:
    """A local that only one path sets counts as set, if a valid input can surely take that path."""
    if ours and not theirs and not our_path.sure.covers(their_path.environments):
        theirs = Unset(ours.span)
    elif theirs and not ours and not their_path.sure.covers(our_path.environments):
        ours = Unset(theirs.span)
    return _either(ours, our_path, theirs, their_path)


def _either(ours: Any, our_path: Path, theirs: Any, their_path: Path) -> Any:
    if ours is theirs:
        return ours
    if isinstance(ours, Contents):
        return _either_contents(ours, our_path, theirs, their_path)
    if isinstance(ours, RecordEntry) or isinstance(theirs, RecordEntry):
        some: RecordEntry = ours or theirs
        left, right = (entry.value if entry else Scalar(some.key.span, MISSING) for entry in (ours, theirs))
        return RecordEntry(some.key, _either(left, our_path, right, their_path), some.doc)
    if ours is None or theirs is None:
        return ours or theirs
    return choice(theirs.span, [*options(ours, our_path), *options(theirs, their_path)])


def _either_contents(ours: Contents, our_path: Path, theirs: Contents, their_path: Path) -> Contents:
    """Merges two states of a list. The items that both have stay, and the others may be there."""
    shared = tuple(
        _either(left, our_path, right, their_path)
        for left, right in zip(ours.items, theirs.items, strict=False)
    )
    surplus = (*ours.items[len(shared) :], *theirs.items[len(shared) :])
    gap = ours.gap or theirs.gap
    if surplus or ours.gap is not theirs.gap or (gap and (our_path.doubt or their_path.doubt)):
        gap = _merged_gap(ours, our_path, theirs, their_path, (gap or surplus[0]).span)
    longer = ours if len(ours.items) > len(theirs.items) else theirs
    extras = _merged_extras(ours, theirs, surplus, gap)
    return Contents(shared, gap, extras, longer.mark or ours.mark or theirs.mark)


def _merged_gap(ours: Contents, our_path: Path, theirs: Contents, their_path: Path, span: Span) -> Unknown:
    """Stands for the items that a list has on only some paths."""
    shared = min(len(ours.items), len(theirs.items))
    shortest = [side for side in ((ours, our_path), (theirs, their_path)) if len(side[0].items) == shared]
    doubts = [_doubt(contents, path) for contents, path in shortest]
    if all(doubts) and (doubt := doubts[0]):
        return Unknown(doubt.span, doubt.reason, origin="probe")
    unread = next((side.gap for side in (ours, theirs) if side.gap and side.gap.origin == "code"), None)
    reason = f"whether {excerpt(span)} is added depends on something unknown"
    gap = unread or Unknown(span, reason, origin="input", fact=JSON, most=_most(shared, ours, theirs))
    return _emptied_on(shortest, gap, our_path.join(their_path))


def _merged_extras(
    ours: Contents, theirs: Contents, surplus: tuple[Value, ...], gap: Unknown | None
) -> tuple[Value, ...]:
    open_ended = [side.gap for side in (ours, theirs) if side.gap and not side.extras]
    extras = tuple(dict.fromkeys((*ours.extras, *theirs.extras, *surplus, *open_ended)))
    return (unknown_from(gap.span, gap, *extras),) if gap and len(extras) > MAX_OPTIONS else extras


def _most(shared: int, *sides: Contents) -> int | None:
    """How many items there can be beside the shared ones."""
    if any(side.gap and side.gap.most is None for side in sides):
        return None
    return max(len(side.items) - shared + (side.gap.most or 0 if side.gap else 0) for side in sides)


def _emptied_on(shorter: list[tuple[Contents, Path]], gap: Unknown, whole: Path) -> Unknown:
    """Adds to a gap the environments in which it is empty, if a flag has a say in that."""
    possible, sure = NOWHERE, NOWHERE
    for side, path in shorter:
        emptied = path.emptying(side.gap) if side.gap else path
        possible |= emptied.environments
        sure |= NOWHERE if _doubt(side, path) else emptied.sure
    return gap if sure.covers(whole.environments) else replace(gap, empty_in=possible, surely_empty_in=sure)


def _doubt(side: Contents, path: Path) -> Unknown | None:
    return path.doubt or (side.gap if side.gap and side.gap.origin == "probe" else None)


def _with_messages_merged(kept: list[Option]) -> list[Option]:
    """Merges the messages about other fields into one, since they need not be told apart."""
    messages = [option for option in kept if not option.path.direct and is_message(option.value)]
    if not messages:
        return kept
    path, span = messages[0].path, messages[0].value.span
    for message in messages:
        path = path.join(message.path)
    origin = _origin(Choice(span, tuple(messages)))
    some = Text(span, "…", Unknown(span, f"{excerpt(span)} can have too many values", origin=origin))
    return [
        Option(some, path),
        *(option for option in kept if option.path.direct or not is_message(option.value)),
    ]


def _origin(value: Value) -> UnknownOrigin:
    return "probe" if holds_probe(value) else "code"


def _is_probe(value: Value) -> bool:
    return value.mark is not None and value.mark.role == "probe"
