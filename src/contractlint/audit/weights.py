"""How often a kind of difference between two statements of one contract is worth mending."""

import re
from collections.abc import Callable

from contractlint.audit import intent
from contractlint.audit.cases import Case, End
from contractlint.audit.names import Likeness, fold
from contractlint.config.options import listed
from contractlint.findings import Code
from contractlint.rules.contracts.sides import Side
from contractlint.shapes.model import Anything, Const, Field, Foreign, Object, Probed
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Variant
from contractlint.shapes.probing import landmarks
from contractlint.shapes.scalars import Kind, is_fraction, spell
from contractlint.shapes.selection import Slot, select
from contractlint.source import Span

BLATANT = 0.95
DOUBTFUL = 0.25
UNLIKELY = 0.1
_BOOKKEEPING = re.compile(r"_.*|additional_?[pP]roperties|.*(?:\b[mM]ock|_mock|Mock).*")
_FEWEST_SHARED_VALUES = 5
"""Under unlike names, fewer values in common than this may be chance."""
_SENTINEL = re.compile(r'(?i)"(?:(?:\w*_)?(?:unspecified|unrecognized|unknown)|other|test|unset)"|-1')
"""What one side adds to an enum to mean that it is none of the values."""


def weight(case: Case) -> float:
    writer, reader, difference = case.writer.side, case.reader.side, case.difference
    path, code = difference.path, difference.code
    if path and _BOOKKEEPING.fullmatch(str(path[-1])):
        return UNLIKELY
    # An enum has only its values; whether a field of it may be null or absent is that field's affair.
    if case.pair.first.form == "enum" and code not in ("value-drift", "default-drift"):
        return UNLIKELY
    # Where two objects on the way have little in common, one name holds two things.
    on_the_way = (path[:length] for length in range(1, len(path)) if isinstance(path[length], str))
    if any(_overlap(writer, reader, each) < 0.5 for each in on_the_way):
        return UNLIKELY
    if not _may_meet(case):
        return DOUBTFUL
    if code in ("field-drift", "required-drift") and _is_flattened(writer, reader, path[:-1]):
        return DOUBTFUL
    if code == "field-drift":
        return _of_a_field(case)
    written, read = select(writer.writes, path), select(reader.reads, path)
    if not (isinstance(written, Slot) and isinstance(read, Slot) and written.declared):
        return DOUBTFUL
    # Go writes null and leaves out keys for zero values, which says little about whether they occur.
    if code in ("required-drift", "nullable-drift") and case.writer.entry.notation == "Go":
        return DOUBTFUL
    return _BY_CODE[code](case, written, read)


def _may_meet(case: Case) -> bool:
    """Whether a value of one is likely to reach the other as it is."""
    if not any(end.entry.is_serialised for end in case.ends):
        is_listed = any(end.kind == "values" for end in case.ends)
        return is_listed or case.pair.is_linked or case.writer.entry.path == case.reader.entry.path
    # Code that respells the fields can also fill in, drop and convert them. It seldom maps values.
    is_respelled = any(end.side.options.rename for end in case.ends)
    return not is_respelled or case.difference.code in ("value-drift", "default-drift")


def _of_a_value(case: Case, written: Slot, read: Slot) -> float:
    pair, difference = case.pair, case.difference
    ours, theirs, value = _listed(written), _listed(read), spell(difference.probe)
    if case.is_chosen or (case.is_against_the_flow and ours > theirs):
        return DOUBTFUL
    if pair.first.form == "enum" and not case.is_surely_one and len(ours & theirs) < _FEWEST_SHARED_VALUES:
        return DOUBTFUL
    if difference.about != "probe" or value not in ours or not theirs or _SENTINEL.fullmatch(value):
        return DOUBTFUL
    # Only serde makes wire values from names, so only there is another case a forgotten attribute.
    is_derived = pair.names == Likeness.SAME and "serde" in (pair.first.notation, pair.second.notation)
    is_respelled = is_derived and not set(map(fold, ours)).isdisjoint(map(fold, theirs))
    if not ours & theirs and not len(ours) == len(theirs) == 1:
        return 0.8 if is_respelled and not _is_converted(case, written, read) else DOUBTFUL
    is_far = len(ours & theirs) < 0.6 * len(ours | theirs) and not (ours < theirs or theirs < ours)
    if is_far and len(ours | theirs) > 4 and case.is_one_language:
        return DOUBTFUL
    if not _spans(written).isdisjoint(_spans(read)):
        return DOUBTFUL  # One picks its values from the other.
    if fold(value) in map(fold, ours & theirs) or intent.is_set_apart(difference.written_at):
        return DOUBTFUL
    if not theirs < ours:
        return 1.0
    is_small = len(theirs) * 2 <= len(ours) and (len(ours) > 2 or case.reader.entry.language != "data")
    is_qualified = pair.first.form == "enum" and pair.names != Likeness.SAME and len(ours - theirs) > 2
    return 0.4 if is_small or is_qualified else 1.0  # A subset may be chosen.


def _of_a_default(case: Case, written: Slot, read: Slot) -> float:
    if not written.default or not read.default:
        return DOUBTFUL
    ours, theirs = (
        sorted(spell(item).strip('"').casefold() for item in listed(each.value))
        for each in (written.default, read.default)
    )
    # Two services often copy one settings type, each with its own defaults.
    pair = case.pair
    is_copy = pair.first.notation == pair.second.notation and pair.first.language != "data"
    is_known = any(intent.publishes_own_default(slot.span) for slot in (written, read))
    return DOUBTFUL if ours == theirs or is_copy or is_known else BLATANT


def _of_a_type(case: Case, written: Slot, read: Slot) -> float:
    difference = case.difference
    if difference.note or is_fraction(difference.probe):
        return DOUBTFUL
    if any(end.side.options.at.endswith(" query") for end in case.ends):
        return DOUBTFUL  # A query is text, and its type is often what the text is parsed into.
    if normalize(written.shape).shapes(Anything) or '"true"' in _listed(written) | _listed(read):
        return DOUBTFUL
    if _never_travels(written) or _never_travels(read) or not _kinds(read):
        return DOUBTFUL
    if _kinds(written) | _kinds(read) == {"string", "object"}:
        return DOUBTFUL  # One holds the other, encoded or as its name.
    if normalize(read.shape).shapes(Probed):
        return 0.8 if len(_kinds(written)) == 1 else DOUBTFUL
    return 0.8 if _kinds(written).isdisjoint(_kinds(read)) and case.is_surely_one else 0.4


def _of_a_limit(case: Case, written: Slot, read: Slot) -> float:
    ours, theirs = (
        len(marks.bounds + marks.lengths) for marks in map(landmarks, (written.shape, read.shape))
    )
    if ours >= theirs > 0:
        return 0.75
    # A published schema often leaves limits out, a client leaves them to its server, and a form adds its own.
    are_peers = case.writer.is_client == case.reader.is_client and not case.reader.is_view
    return 0.55 if are_peers and case.writer.kind == case.reader.kind == "parser" else DOUBTFUL


def _of_presence(case: Case, written: Slot, read: Slot) -> float:
    writer, reader = case.writer, case.reader
    is_null_for_absent = writer.kind != "parser" and "null" in normalize(read.shape).kinds
    if written.default or read.default or _is_tag(read) or _never_requires(case) or is_null_for_absent:
        return DOUBTFUL
    if reader.kind == "validator":
        return 0.9
    is_checked_whole = any(code.kind == "refinement" for code in written.passed)
    if is_checked_whole or case.is_against_the_flow or not case.is_surely_one:
        return DOUBTFUL
    if writer.is_view:
        return 0.55 if reader.kind == "parser" and not reader.is_view else DOUBTFUL
    return {"parser": 0.7, "schema": 0.55}.get(reader.kind, 0.45)


def _of_null(case: Case, written: Slot, read: Slot) -> float:
    writer, reader = case.writer, case.reader
    has_own_serialiser = any(code.kind == "transform" for code in written.passed)
    if has_own_serialiser or normalize(written.shape).shapes(Anything) or not case.is_surely_one:
        return DOUBTFUL
    if not case.difference.path or case.is_against_the_flow:
        return DOUBTFUL
    if reader.kind == "validator":
        return 0.6
    # Some generators of schemas allow null wherever a field is optional.
    if (writer.is_view and "request" not in writer.roles) or (
        written.optional and (writer.kind == "schema" or _never_requires(case))
    ):
        return DOUBTFUL
    if read.optional and writer.kind == "parser":
        # Its encoder may drop the null, as a client's does to leave the choice to the server.
        return 0.55 if reader.kind == "parser" and not (read.default or case.is_to_a_server) else DOUBTFUL
    tolerated = select(writer.side.reads, case.difference.path)
    if writer.kind == "parser" and isinstance(tolerated, Slot) and tolerated.optional:
        return 0.45  # Clients often make every field optional, to read whatever comes.
    return {"parser": 0.65, "schema": 0.55}.get(reader.kind, 0.45)


def _of_a_field(case: Case) -> float:
    difference = case.difference
    name, around = str(difference.path[-1]), difference.path[:-1]
    is_demanded = difference.about == "writer lacks"
    holder, lacker = (case.reader, case.writer) if is_demanded else (case.writer, case.reader)
    ours, theirs = (_fields(select(end.side.stated, around)) for end in (holder, lacker))
    if any(field.name != name and fold(field.name) == fold(name) for field in theirs):
        spellings = (field for field in (*ours, *theirs) if fold(field.name) == fold(name))
        return 0.85 if case.is_surely_one and any(field.named_explicitly for field in spellings) else DOUBTFUL
    if f"{{{name}}}" in lacker.side.options.at or (name == "error" and lacker.kind == "schema"):
        return UNLIKELY  # It travels in the operation's path, or in another of its responses.
    held = select(holder.side.stated, difference.path)
    if not isinstance(held, Slot) or _is_tag(held) or _never_travels(held) or not _kinds(held):
        return DOUBTFUL
    gap = difference.written_at if is_demanded else difference.read_at
    if intent.is_set_apart(held.span) or intent.is_known_to(gap, name):
        return DOUBTFUL
    if _overlap(holder.side, lacker.side, around) < 0.7 or _takes_any_field(lacker, around):
        return DOUBTFUL
    # A client declares the fields that it uses, and those that it adds for itself.
    is_its_own = held.optional or holder.entry.is_private or "request" in holder.roles
    is_sent_without = is_demanded and holder.kind == "parser" and "request" in lacker.roles
    if (lacker.is_view and not is_sent_without) or (
        holder.is_view and is_its_own and not case.pair.is_linked
    ):
        return DOUBTFUL
    if case.is_one_language and normalize(held.shape).shapes(Anything):
        return DOUBTFUL
    # `SearchOptions` beside `SearchRequest`: the subject is passed on its own.
    if not case.is_surely_one and (case.is_one_language or not (held.optional or around)):
        return DOUBTFUL
    return 0.72 if is_demanded and holder.kind != "type" else 0.58


_BY_CODE: dict[Code, Callable[[Case, Slot, Slot], float]] = {
    "value-drift": _of_a_value,
    "default-drift": _of_a_default,
    "type-drift": _of_a_type,
    "limit-drift": _of_a_limit,
    "required-drift": _of_presence,
    "nullable-drift": _of_null,
}


def _never_requires(case: Case) -> bool:
    """The writer makes every field optional, which then says nothing about any."""
    around = _fields(select(case.writer.side.writes, case.difference.path[:-1]))
    return all(field.optional for field in around) and (case.writer.kind == "schema" or len(around) > 3)


def _is_converted(case: Case, written: Slot, read: Slot) -> bool:
    """The Rust file spells the other side's values itself, in an `as_str` or the like."""
    own, other = (written, read) if case.writer.entry.notation == "serde" else (read, written)
    return all(value in span.source.text for value in _listed(other) for span in _spans(own))


def _takes_any_field(end: End, around: FieldPath) -> bool:
    slot = select(end.side.stated, around)
    return isinstance(slot, Slot) and any(each.extra for each in normalize(slot.shape).shapes(Object))


def _fields(slot: object) -> list[Field]:
    objects = normalize(slot.shape).shapes(Object) if isinstance(slot, Slot) else []
    return [field for shape in objects for field in shape.fields.values()]


def _overlap(first: Side, second: Side, path: FieldPath) -> float:
    ours, theirs = (
        {fold(field.name) for field in _fields(select(side.meant, path))} for side in (first, second)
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
    slots = (select(side.meant, path) for side in (first, second))
    fewer, more = sorted(
        len(normalize(each.shape).shapes(Object)) if isinstance(each, Slot) else 0 for each in slots
    )
    return fewer == 1 < more


def _is_tag(slot: Slot) -> bool:
    normal = normalize(slot.shape)
    return len(normal.options) == 1 and bool(normal.shapes(Const))


def _never_travels(slot: Slot) -> bool:
    """A date, a function, a handle that holds functions, or a generator's wrapper for a union."""
    return bool(normalize(slot.shape).foreign) or any(
        field.name == "actual_instance" or normalize(field.shape).shapes(Foreign) for field in _fields(slot)
    )
