"""The weight of a value that one side refuses, and of two defaults."""

import re

from contractlint.audit import intent
from contractlint.audit.cases import BLATANT, DOUBTFUL, LOOSE, Case
from contractlint.audit.names import Likeness, fold
from contractlint.audit.weights.slots import listed_values
from contractlint.config.options import listed
from contractlint.core.source import Span
from contractlint.shapes.model import Const
from contractlint.shapes.normal import normalize
from contractlint.shapes.scalars import spell
from contractlint.shapes.selection import Slot

_SENTINEL = re.compile(
    r'(?i)"(?:(?:\w*_)?(?:unspecified|unrecognized|unknown)|unknown_\w*type|other|none|default|test|unset|)"|-1'
)
"""What one side adds to an enum to mean that it is none of the values."""
_FEWEST_SHARED = 5
"""Under unlike names, fewer values in common than this may be chance."""
_MOST_FORGOTTEN = 5
"""An application that lacks more values than this has picked the ones that it needs."""


def of_a_value(case: Case, written: Slot, read: Slot) -> float:
    pair, difference = case.pair, case.difference
    ours, theirs, value = listed_values(written), listed_values(read), spell(difference.probe)
    if difference.about != "probe" or value not in ours or not theirs:
        return DOUBTFUL
    is_a_zero = value == "0" and case.writer.entry.language == "go"
    if (is_a_zero or _SENTINEL.fullmatch(value)) and fold(value) not in map(fold, theirs):
        return DOUBTFUL
    if not ours & theirs and not len(ours) == len(theirs) == 1:
        return 0.8 if _is_respelled_by_serde(case, written, read) else DOUBTFUL
    if _may_be_two_enums(case, ours, theirs) or not _spans(written).isdisjoint(_spans(read)):
        return DOUBTFUL
    is_alias = fold(value) in map(fold, ours & theirs)
    is_explained = intent.is_narrowed(read.span) or any(intent.is_explained(at, value) for at in _spans(read))
    if is_alias or is_explained or intent.is_set_apart(difference.written_at):
        return DOUBTFUL
    theirs -= _set_apart(read) - ours
    if not theirs < ours:
        return DOUBTFUL if case.is_chosen else 1.0
    is_small = len(theirs) * 2 <= len(ours) and (len(ours) > 2 or case.reader.entry.language != "data")
    is_qualified = pair.first.form == "enum" and pair.names != Likeness.SAME and len(ours - theirs) > 2
    is_a_selection = (case.reader.is_app and len(ours - theirs) > _MOST_FORGOTTEN) or (
        case.reader.kind == "values" and intent.is_typed_as_a_list(case.reader.side.declaration.span)
    )
    if is_small or is_qualified or is_a_selection or case.is_chosen or case.is_against_the_flow:
        return 0.4  # A subset may be chosen.
    # Go takes any string for an enum, so a client that knows of more values loses nothing.
    if case.reader.entry.language == "go" and case.writer.is_app:
        return LOOSE
    # An application has states of its own, which it handles before anything is sent.
    return 0.4 if case.writer.is_app and not case.reader.is_app and case.is_used_by_its_writer() else 1.0


def of_a_default(case: Case, written: Slot, read: Slot) -> float:
    if not written.default or not read.default:
        return DOUBTFUL
    ours, theirs = (
        sorted(spell(item).strip('"').casefold() for item in listed(each.value))
        for each in (written.default, read.default)
    )
    # Two services often copy one settings type, each with its own defaults.
    is_copy = (
        case.writer.entry.notation == case.reader.entry.notation and case.writer.entry.language != "data"
    )
    # What an application falls back on is not what its server does.
    is_fallback = case.writer.is_app != case.reader.is_app and "request" not in case.roles
    is_known = any(intent.publishes_own_default(slot.span) for slot in (written, read))
    return DOUBTFUL if ours == theirs or is_known else LOOSE if is_copy or is_fallback else BLATANT


def _may_be_two_enums(case: Case, ours: set[str], theirs: set[str]) -> bool:
    shared, total = len(ours & theirs), len(ours | theirs)
    if any(end.is_in_a_component and end.entry.is_private for end in case.ends):
        return True
    if case.pair.first.form == "enum" and not case.is_surely_one and shared < _FEWEST_SHARED:
        return True
    is_far = shared < 0.6 * total and not (ours < theirs or theirs < ours)
    return is_far and total > 4 and case.is_one_language


def _is_respelled_by_serde(case: Case, written: Slot, read: Slot) -> bool:
    """Only serde makes wire values from names, so only there is another case a forgotten attribute."""
    own, other = (written, read) if case.writer.entry.notation == "serde" else (read, written)
    if case.pair.names != Likeness.SAME or all(end.entry.notation != "serde" for end in case.ends):
        return False
    is_mapped_by_hand = all(value in own.span.source.text for value in listed_values(other))
    return not is_mapped_by_hand and not {*map(fold, listed_values(own))}.isdisjoint(
        map(fold, listed_values(other))
    )


def _set_apart(slot: Slot) -> set[str]:
    consts = normalize(slot.shape).shapes(Const)
    return {spell(const.value) for const in consts if intent.is_set_apart(const.span)}


def _spans(slot: Slot) -> set[Span]:
    """Two enums share some if one picks its values from the other."""
    return {const.span for const in normalize(slot.shape).shapes(Const)}
