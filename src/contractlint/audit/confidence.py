"""How likely a true difference between two declarations is to be a bug, from 0 to 1.

It is the certainty that they state one contract, times the weight of that kind of difference.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from contractlint.audit.entries import Entry
from contractlint.audit.names import Likeness, concepts, fold
from contractlint.audit.pairing import Pair, certainty, measure
from contractlint.config.options import listed
from contractlint.rules.contracts.pairs import Conflict
from contractlint.rules.contracts.sides import Side
from contractlint.shapes.model import Anything, Const, Field, Foreign, Object, Probed
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Variant, format_path
from contractlint.shapes.probing import landmarks
from contractlint.shapes.scalars import Kind, is_fraction, spell
from contractlint.shapes.selection import Slot, select
from contractlint.source import Span

CONFIDENT = 0.5
_BLATANT = 0.95
_SECOND_BEST = 0.5
_COPY = 0.8
"""A copy in one notation is often trimmed or loosened for its own use."""
_DOUBTFUL = 0.25
_UNLIKELY = 0.1
_BOOKKEEPING = re.compile(r"_.*|additional_?[pP]roperties")
_SENTINEL = re.compile(r'"(?:\w*_)?(?:UNSPECIFIED|UNRECOGNIZED|UNKNOWN|unknown)"|"other"|-1')
"""What one side adds to an enum to mean that it is none of the values."""


def likelihoods(conflicts: list[Conflict], entries: list[Entry]) -> Iterator[float]:
    """One for each conflict of a group, whose entries are in the order of its sides."""
    counts = Counter(frozenset((each.writer.index, each.reader.index)) for each in conflicts)
    tags = {name for entry in entries for name in entry.tags}

    @cache
    def judged(first: int, second: int) -> tuple[Pair, float]:
        pair = measure(entries[first], entries[second])
        ways = ((pair.first, pair.second), (pair.second, pair.first))
        is_lookalike = not pair.is_linked and any(_is_lookalike(*way, entries) for way in ways)
        return pair, certainty(pair) * (_SECOND_BEST if is_lookalike else 1)

    @cache
    def is_namesake(index: int) -> bool:
        """Another in its notation fits the rest better, so this one is probably for some other use."""
        own = entries[index]
        rest = [at for at, other in enumerate(entries) if other.notation != own.notation]
        misfit = [sum(counts[frozenset((at, other))] for other in rest) for at in range(len(entries))]
        rivals = (at for at, other in enumerate(entries) if other.notation == own.notation)
        return own.language != "data" and any(misfit[at] < misfit[index] for at in rivals)

    for conflict in conflicts:
        difference, ends = conflict.difference, (conflict.writer.index, conflict.reader.index)
        pair, certain = judged(*ends)
        weight = _weight(conflict, pair)
        if difference.code == "field-drift" and fold(format_path(difference.path)) in tags:
            weight = _UNLIKELY  # The union around a member may be what writes its tag.
        if weight < _BLATANT and any(map(is_namesake, ends)):
            weight *= _SECOND_BEST
        elif weight < _BLATANT and pair.first.notation == pair.second.notation:
            weight *= _COPY
        yield certain * weight


def _is_lookalike(entry: Entry, other: Entry, entries: list[Entry]) -> bool:
    """Its name differs from the other's, while a declaration of its own sort has a name that does not."""
    wanted = set(map(concepts, other.names))
    named = [
        each for each in entries if each is not other and not wanted.isdisjoint(map(concepts, each.names))
    ]
    return entry not in named and any(
        each.notation == entry.notation or (entry.form == "enum" and each.language == entry.language)
        for each in named
    )


def _weight(conflict: Conflict, pair: Pair) -> float:
    writer, reader, difference = conflict.writer, conflict.reader, conflict.difference
    path, code = difference.path, difference.code
    if path and _BOOKKEEPING.fullmatch(str(path[-1])):
        return _UNLIKELY
    # An enum has only its values; whether a field of it may be null or absent is that field's affair.
    if pair.first.form == "enum" and code not in ("value-drift", "default-drift"):
        return _UNLIKELY
    # Where two objects on the way have little in common, one name holds two things.
    on_the_way = (path[:length] for length in range(1, len(path)) if isinstance(path[length], str))
    if any(_overlap(writer, reader, each) < 0.5 for each in on_the_way):
        return _UNLIKELY
    if code in ("field-drift", "required-drift") and _is_flattened(writer, reader, path[:-1]):
        return _DOUBTFUL
    if code == "field-drift":
        return _of_a_field(conflict, pair)
    written, read = select(writer.writes, path), select(reader.reads, path)
    if not (isinstance(written, Slot) and isinstance(read, Slot) and written.declared):
        return _DOUBTFUL
    match code:
        case "value-drift":
            return _of_a_value(conflict, written, read, pair)
        case "default-drift":
            return _of_a_default(written, read, pair)
        case "type-drift":
            return _of_a_type(conflict, written, read)
        case "limit-drift":
            return _of_a_limit(conflict, written, read)
    # Go writes null and leaves out keys for zero values, which says little about whether they occur.
    if writer.declaration.notation.name == "Go":
        return _DOUBTFUL
    return (_of_presence if code == "required-drift" else _of_null)(conflict, written, read)


def _of_a_value(conflict: Conflict, written: Slot, read: Slot, pair: Pair) -> float:
    ours, theirs = _listed(written), _listed(read)
    if conflict.difference.about != "probe" or spell(conflict.difference.probe) not in ours or not theirs:
        return _DOUBTFUL
    if _SENTINEL.fullmatch(spell(conflict.difference.probe)):
        return _DOUBTFUL
    # Only serde makes wire values from names, so only there is another case a forgotten attribute.
    is_derived = pair.names == Likeness.SAME and "serde" in (pair.first.notation, pair.second.notation)
    is_respelled = is_derived and not set(map(fold, ours)).isdisjoint(map(fold, theirs))
    if not ours & theirs and not len(ours) == len(theirs) == 1:
        return 0.8 if is_respelled else _DOUBTFUL
    is_far = len(ours & theirs) < 0.6 * len(ours | theirs) and not (ours < theirs or theirs < ours)
    if is_far and len(ours | theirs) > 4 and pair.first.language == pair.second.language:
        return _DOUBTFUL
    if not _spans(written).isdisjoint(_spans(read)):
        return _DOUBTFUL  # One picks its values from the other.
    is_small = len(theirs) * 2 <= len(ours) and len(ours) > 2
    is_qualified = pair.first.form == "enum" and pair.names != Likeness.SAME and len(ours - theirs) > 2
    return 0.4 if theirs < ours and (is_small or is_qualified) else 1.0  # A subset may be chosen.


def _of_a_default(written: Slot, read: Slot, pair: Pair) -> float:
    if not written.default or not read.default:
        return _DOUBTFUL
    ours, theirs = (
        sorted(spell(item).strip('"') for item in listed(each.value))
        for each in (written.default, read.default)
    )
    # Two services often copy one settings type, each with its own defaults.
    is_copy = pair.first.notation == pair.second.notation and pair.first.language != "data"
    return _DOUBTFUL if ours == theirs or is_copy else _BLATANT


def _of_a_type(conflict: Conflict, written: Slot, read: Slot) -> float:
    difference = conflict.difference
    if difference.note or is_fraction(difference.probe):
        return _DOUBTFUL
    if any(side.options.at.endswith(" query") for side in (conflict.writer, conflict.reader)):
        return _DOUBTFUL  # A query is text, and its type is often what the text is parsed into.
    if normalize(written.shape).shapes(Anything) or '"true"' in _listed(written) | _listed(read):
        return _DOUBTFUL
    if _never_travels(written) or _never_travels(read) or not _kinds(read):
        return _DOUBTFUL
    if normalize(read.shape).shapes(Probed):
        return 0.8 if len(_kinds(written)) == 1 else _DOUBTFUL
    return 0.8 if _kinds(written).isdisjoint(_kinds(read)) else 0.4


def _of_a_limit(conflict: Conflict, written: Slot, read: Slot) -> float:
    ours, theirs = (
        len(marks.bounds + marks.lengths) for marks in map(landmarks, (written.shape, read.shape))
    )
    if ours >= theirs > 0:
        return 0.75
    # A published schema often leaves limits out; two parsers of one message should not.
    return 0.55 if _kind(conflict.writer) == _kind(conflict.reader) == "parser" else _DOUBTFUL


def _of_presence(conflict: Conflict, written: Slot, read: Slot) -> float:
    around = _fields(select(conflict.writer.writes, conflict.difference.path[:-1]))
    never_says = _kind(conflict.writer) == "schema" and len(around) > 1 and all(f.optional for f in around)
    is_null_for_absent = _kind(conflict.writer) != "parser" and "null" in normalize(read.shape).kinds
    if written.default or read.default or _is_tag(read) or never_says or is_null_for_absent:
        return _DOUBTFUL
    if _kind(conflict.writer) == "type" and _kind(conflict.reader) == "parser":
        return 0.55  # A client's type may be looser than what its server sends.
    return {"validator": 0.9, "parser": 0.7, "schema": 0.55}.get(_kind(conflict.reader), 0.45)


def _of_null(conflict: Conflict, written: Slot, read: Slot) -> float:
    has_own_serialiser = any(code.kind == "transform" for code in written.passed)
    if has_own_serialiser or normalize(written.shape).shapes(Anything):
        return _DOUBTFUL
    writing = conflict.writer.declaration.notation
    if read.optional and writing.name == "Python":
        return _DOUBTFUL  # A dataclass has no encoder of its own, and None is how it spells absence.
    if read.optional and writing.kind == "parser":
        # Its encoder may drop the null; where a default waits, None leaves that to the server.
        return 0.55 if _kind(conflict.reader) == "parser" and not read.default else _DOUBTFUL
    tolerated = select(conflict.writer.reads, conflict.difference.path)
    if writing.kind == "parser" and isinstance(tolerated, Slot) and tolerated.optional:
        return 0.45  # Clients often make every field optional, to read whatever comes.
    return {"validator": 0.6, "parser": 0.65, "schema": 0.55}.get(_kind(conflict.reader), 0.45)


def _of_a_field(conflict: Conflict, pair: Pair) -> float:
    difference = conflict.difference
    name, around = str(difference.path[-1]), difference.path[:-1]
    is_demanded = difference.about == "writer lacks"
    holder, lacker = (conflict.reader, conflict.writer) if is_demanded else (conflict.writer, conflict.reader)
    ours, theirs = (_fields(select(side.stated, around)) for side in (holder, lacker))
    if any(field.name != name and fold(field.name) == fold(name) for field in theirs):
        return 0.85 if any(field.named_explicitly for field in (*ours, *theirs)) else _DOUBTFUL
    if f"{{{name}}}" in lacker.options.at:
        return _UNLIKELY  # It travels in the operation's path.
    held = select(holder.stated, difference.path)
    if (
        not isinstance(held, Slot)
        or _is_tag(held)
        or _never_travels(held)
        or _overlap(holder, lacker, around) < 0.7
    ):
        return _DOUBTFUL
    if normalize(held.shape).shapes(Anything) and pair.first.language == pair.second.language:
        return _DOUBTFUL
    if not held.optional and not around and pair.names != Likeness.SAME and not pair.is_linked:
        return _DOUBTFUL  # `SearchOptions` beside `SearchRequest`: the subject is passed on its own.
    return 0.72 if is_demanded and _kind(holder) != "type" else 0.58


def _kind(side: Side) -> str:
    return side.declaration.notation.kind


def _fields(slot: object) -> list[Field]:
    objects = normalize(slot.shape).shapes(Object) if isinstance(slot, Slot) else []
    return [field for shape in objects for field in shape.fields.values()]


def _overlap(first: Side, second: Side, path: FieldPath) -> float:
    ours, theirs = (
        {fold(field.name) for field in _fields(select(side.stated, path))} for side in (first, second)
    )
    return len(ours & theirs) / len(ours | theirs) if ours and theirs else 1.0


def _listed(slot: Slot) -> set[str]:
    values = landmarks(slot.shape).values
    return {spell(value) for value in values if value is not None and not isinstance(value, bool)}


def _spans(slot: Slot) -> set[Span]:
    return {const.span for const in normalize(slot.shape).shapes(Const)}


def _kinds(slot: Slot) -> set[Kind | None]:
    return normalize(slot.shape).kinds - {"null"}


def _is_flattened(first: Side, second: Side, around: FieldPath) -> bool:
    """One side has a single loose record where the other has a union of exact ones."""
    path = around[:-1] if around and isinstance(around[-1], Variant) else around
    slots = (select(side.stated, path) for side in (first, second))
    fewer, more = sorted(
        len(normalize(each.shape).shapes(Object)) if isinstance(each, Slot) else 0 for each in slots
    )
    return fewer == 1 < more


def _is_tag(slot: Slot) -> bool:
    normal = normalize(slot.shape)
    return len(normal.options) == 1 and bool(normal.shapes(Const))


def _never_travels(slot: Slot) -> bool:
    """A date, a function, or a handle that holds functions, which stands in for data."""
    return bool(normalize(slot.shape).foreign) or any(
        normalize(f.shape).shapes(Foreign) for f in _fields(slot)
    )
