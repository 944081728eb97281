"""Says what a difference can break. One that can break nothing, such as a looser type, has no effect."""

from enum import IntEnum

from msgspec import Struct

from contractlint.contracts.conflicts import Conflict
from contractlint.pairing.entries import Entry
from contractlint.pairing.pairs import MOST_IN_COMMON, Pair
from contractlint.shapes.differences import Difference
from contractlint.shapes.kinds import have_nothing_in_common, known_kinds
from contractlint.shapes.model import Const, Object, Probed, String, remembered
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Variant
from contractlint.shapes.selection import Missing, Slot, select

_PLACEHOLDERS = frozenset({"", "unknown", "unspecified", "undefined", "invalid", "none", "all", "other"})
"""Values that stand for no value or for any, which one side often has for its own use."""
_MOST_RENAMED = 2
_TIMES = ("date-time", "iso-date-time", "duration")
_TAGS = (("type",), ("kind",))


class Effect(IntEnum):
    """From the worst to the mildest."""

    CALL = 0
    """A call fails, or reads what it is never sent."""
    VALUE = 1
    """One side lists a value that the other refuses."""
    SPELLING = 2
    """A field goes by two names."""
    TYPE = 3
    """The two have no value in common."""
    DEFAULT = 4
    ABSENCE = 5
    NULL = 6
    FIELD = 7
    """One side lacks a field."""
    LIMIT = 8


class Case(Struct):
    """One difference of a pair. `holder` has the value or the field, and `lacker` refuses or lacks it."""

    effect: Effect
    pair: Pair
    holder: Entry
    lacker: Entry
    held: Slot
    difference: Difference
    is_recased: bool = False
    """Every value that the two share is spelled in another case, which suggests that code converts them."""
    is_renamed: bool = False
    """Each has a value or two that the other lacks, as after a rename."""
    is_sure: bool = False
    """It is known to do harm, which the assessment fills in."""

    @property
    def is_refused(self) -> bool:
        """A static type lets any value through, and so may lag, unless it copies a list of another language.

        Go's constants are no closed list at all.
        """
        holder, lacker = self.holder, self.lacker
        if lacker.kind != "type" or self.is_renamed:
            return True
        is_copy = lacker.home.language not in (holder.home.language, "go")
        return is_copy and not holder.is_erased

    @property
    def is_nested(self) -> bool:
        """It lies in objects that only their place pairs. Those of one name have a group of their own."""
        return sum(isinstance(step, str) for step in self.difference.path) > 1


def case_of(conflict: Conflict, pair: Pair, writer: Entry, reader: Entry) -> Case | None:
    difference, path = conflict.difference, conflict.difference.path
    writes, reads = conflict.writer.writes, conflict.reader.meant
    if not all(_is_one_thing(writes, reads, path[:depth]) for depth in range(1, len(path))):
        return None
    written, read = select(writes, path), select(reads, path)
    if isinstance(written, Slot) and isinstance(read, Slot) and difference.code != "field-drift":
        effect = _effect_on_a_value(difference, written, read)
        if effect is None:
            return None
        is_recased, is_renamed = _is_recased(written, read), _is_renamed(written, read)
        return Case(effect, pair, writer, reader, written, difference, is_recased, is_renamed)
    if difference.about == "writer lacks":
        if isinstance(select(conflict.reader.writes, path), Missing):
            return None  # The reader keeps this field out of what it writes, and the writer copies that.
        writer, reader, written, read = reader, writer, read, written
    if difference.code != "field-drift" or not isinstance(written, Slot) or not _is_data(written):
        return None
    if path[-1:] in _TAGS and normalize(written.shape).is_enumeration:
        return None  # The union that holds a record often writes its tag.
    if any(isinstance(step, Variant) for step in path):
        return None  # A flat record that stands for a union has the fields of all its variants.
    effect = Effect.SPELLING if isinstance(read, Missing) and read.in_other_case else Effect.FIELD
    return Case(effect, pair, writer, reader, written, difference)


def _effect_on_a_value(difference: Difference, written: Slot, read: Slot) -> Effect | None:
    match difference.code:
        case "value-drift" if _is_listed_and_refused(difference, written, read):
            return Effect.VALUE
        case "type-drift" if not difference.note and have_nothing_in_common(written, read):
            return None if _is_time(written) or _is_time(read) else Effect.TYPE
        case "default-drift" if _has_default(written) and _has_default(read):
            return Effect.DEFAULT
        case "required-drift" if not (written.default or read.default or _is_tag(read)):
            return Effect.ABSENCE
        case "nullable-drift" if difference.path and not read.default and known_kinds(written):
            return Effect.NULL
        case "limit-drift" if difference.probe != "" and not difference.by_refinement:
            return Effect.LIMIT
    return None


def _is_time(slot: Slot) -> bool:
    """Each language holds a time or a duration in its own way, and converts it as it reads."""
    return any(text.format in _TIMES for text in normalize(slot.shape).shapes(String))


def _has_default(slot: Slot) -> bool:
    """An empty string only stands for a value that was not given."""
    return slot.default is not None and slot.default.known and slot.default.value != ""


def _is_listed_and_refused(difference: Difference, written: Slot, read: Slot) -> bool:
    probe = difference.probe
    text = probe.casefold() if isinstance(probe, str) else "a value"
    if difference.about != "probe" or text in _PLACEHOLDERS or text.endswith(("_unspecified", "_unknown")):
        return False
    if any(other != probe and folded(other) == folded(text) for other in _spellings(written)):
        return False  # A second spelling of a value is converted to the first.
    ours, theirs = _values(written), _values(read)
    if normalize(read.shape).shapes(Probed) or len(ours) == len(theirs) == 1:
        return bool(ours)
    return len(ours & theirs) * 2 >= max(len(ours), len(theirs), 1)


def _is_recased(written: Slot, read: Slot) -> bool:
    ours, theirs = _spellings(written), _spellings(read)
    return ours.isdisjoint(theirs) and len(set(map(folded, ours)) & set(map(folded, theirs))) > 1


def _is_renamed(written: Slot, read: Slot) -> bool:
    ours, theirs = _spellings(written), _spellings(read)
    return all(0 < len(own) <= _MOST_RENAMED for own in (ours - theirs, theirs - ours))


def _spellings(slot: Slot) -> set[str]:
    return {const.value for const in normalize(slot.shape).shapes(Const) if isinstance(const.value, str)}


def _is_one_thing(first: Slot | Missing, second: Slot | Missing, path: FieldPath) -> bool:
    """Two fields of one name may hold different things, whose differences then mean nothing."""
    ours, theirs = (_field_names(select(slot, path)) for slot in (first, second))
    return not (ours and theirs) or len(ours & theirs) >= MOST_IN_COMMON * max(len(ours), len(theirs))


def _field_names(slot: Slot | Missing) -> set[str]:
    if not isinstance(slot, Slot):
        return set()
    normal = normalize(slot.shape)
    names = (name for shape in normal.shapes(Object) for name in shape.fields)
    return remembered(normal, "folded names", lambda: set(map(folded, names)))


def _values(slot: Slot) -> set[str]:
    return {
        folded(str(const.value)) for const in normalize(slot.shape).shapes(Const) if const.value is not None
    }


def _is_tag(slot: Slot) -> bool:
    normal = normalize(slot.shape)
    return len(normal.options) == 1 and not normal.open


def _is_data(slot: Slot) -> bool:
    return bool(known_kinds(slot)) and not _is_tag(slot)
