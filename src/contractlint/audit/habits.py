"""What a finding may have in common with others, so that one edit mends them all and they are one entry."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain

from msgspec import Struct

from contractlint.audit.cases import Case
from contractlint.audit.intent import is_marked_optional
from contractlint.audit.weights.slots import kinds
from contractlint.contracts.field_drift import IN_OTHER_CASES
from contractlint.core.findings import Finding
from contractlint.shapes.selection import Slot, select


class Bond(IntEnum):
    """Findings are joined by the first of these that they share with any other."""

    STALE = 0
    """One generated or published file has fallen behind."""
    STYLE = 1
    """A way of writing, which a config accepts as a whole, and not a list of mistakes."""
    CAUSE = 2
    """One field or value, in several places."""
    PAIR = 3
    """One kind of difference between the same declarations."""


class Habit(Struct, frozen=True):
    bond: Bond
    key: tuple[str, ...]
    text: str = ""
    """What to call findings that all have it. Without one, the first speaks for the rest."""


def habits_of(group: str, finding: Finding, cases: list[Case], doubted: list[Case]) -> Iterator[Habit]:
    """`cases` are those that make the finding confident, heaviest first; `doubted` are its others."""
    # A field in two spellings is two findings, which must stay together.
    if finding.habit != IN_OTHER_CASES:
        yield from (Habit(Bond.STALE, (each,), each) for each in _stale_outputs(cases))
    yield from _styles(cases[0])
    if finding.code == "required-drift" and all(map(_is_optional_by_accident, (*cases, *doubted))):
        yield Habit(Bond.CAUSE, (finding.code,), "Zod lets a field that takes anything be absent")
    if finding.habit == IN_OTHER_CASES:
        yield Habit(Bond.CAUSE, (group, finding.habit), finding.habit)
        return
    for case in cases:
        yield from _causes(case)
    if finding.habit:
        yield Habit(Bond.PAIR, (group, finding.habit), finding.habit)


def _stale_outputs(cases: list[Case]) -> Iterator[str]:
    """The generated files that differ from what they may be made from, if nothing else differs."""
    outputs = [list(_outputs(case)) for case in cases]
    beside_code = [(case, own) for case, own in zip(cases, outputs, strict=True) if len(own) == 1]
    has_source = any(_may_hold_a_source(case) for case, _ in beside_code)
    if all(outputs) and (has_source or not beside_code):
        yield from chain.from_iterable([own for _, own in beside_code] or outputs)


def _outputs(case: Case) -> Iterator[str]:
    """The fields that a published document lacks are added in one sitting too."""
    is_a_field = case.difference.code == "field-drift"
    for end in case.ends:
        if end.output or (is_a_field and end.entry.language == "data" and end not in case.holders()):
            yield end.output or end.entry.path


def _may_hold_a_source(case: Case) -> bool:
    by_hand = (end for end in case.ends if not end.output)
    return all(not end.is_view and not (case.is_one_language and end.is_client) for end in by_hand)


def _styles(worst: Case) -> Iterator[Habit]:
    code, (writer, reader) = worst.difference.code, (end.entry.notation for end in worst.ends)
    text = ""
    if code == "nullable-drift" and _reads_absence(worst):
        text = f"{writer} can write null where {reader} only allows absence"
    elif code == "limit-drift" and writer != reader:
        text = f"{reader} has limits that {writer} does not keep"
    if text:
        yield Habit(Bond.STYLE, (text,), text)


def _causes(case: Case) -> Iterator[Habit]:
    difference = case.difference
    code, places = difference.code, (difference.written_at, difference.read_at)
    name = next((step for step in reversed(difference.path) if isinstance(step, str)), "")
    if code == "value-drift":
        yield Habit(Bond.CAUSE, (difference.read_at.source.path, code, repr(difference.probe)))
    elif code == "field-drift":
        held, gap = places if difference.about == "reader lacks" else reversed(places)
        text = f"the field `{name}` is missing in several places"
        yield from (Habit(Bond.CAUSE, (at, code, name), text) for at in (repr(held), gap.source.path))
    elif name:
        facet = "presence" if code in ("required-drift", "nullable-drift") else code
        yield Habit(Bond.CAUSE, (*sorted(end.entry.package for end in case.ends), facet, name))
        yield from (Habit(Bond.CAUSE, (repr(place), facet, name)) for place in places)
        if code == "type-drift" and case.writer.entry.language == "data":
            yield Habit(Bond.CAUSE, (case.writer.entry.path, code, _kinds_at(case)))


def _kinds_at(case: Case) -> str:
    """A tool that writes a document gets every field of one type wrong in the same way."""
    slots = (select(end.side.meant, case.difference.path) for end in case.ends)
    return repr([sorted(map(str, kinds(slot))) for slot in slots if isinstance(slot, Slot)])


def _reads_absence(case: Case) -> bool:
    slot = select(case.reader.side.reads, case.difference.path)
    return isinstance(slot, Slot) and bool(slot.optional)


def _is_optional_by_accident(case: Case) -> bool:
    return case.writer.entry.notation == "Zod" and not is_marked_optional(case.difference.written_at)
