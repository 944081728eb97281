"""How often a kind of difference between two statements of one contract is worth mending, from 0 to 1.

`values`, `fields` and `facets` each weigh some codes, with the helpers of `slots`.
"""

import re
from collections.abc import Callable

from contractlint.audit import intent
from contractlint.audit.cases import DOUBTFUL, LOOSE, UNLIKELY, Case
from contractlint.audit.provenance import is_from_protobuf
from contractlint.audit.weights import facets, fields, values
from contractlint.audit.weights.slots import is_flattened, is_loosely_tagged, overlap
from contractlint.core.findings import Code
from contractlint.shapes.differences import unknown_parts
from contractlint.shapes.selection import Slot, select

_BOOKKEEPING = re.compile(r"_.*|additional_?[pP]roperties|deleted_?[aA]t|(?:mock|.*_mock|.*Mock).*")
_OF_VALUES = ("value-drift", "default-drift")
_BY_CODE: dict[Code, Callable[[Case, Slot, Slot], float]] = {
    "value-drift": values.of_a_value,
    "default-drift": values.of_a_default,
    "type-drift": facets.of_a_type,
    "limit-drift": facets.of_a_limit,
    "required-drift": facets.of_presence,
    "nullable-drift": facets.of_null,
}


def weight(case: Case) -> float:
    own = _of_its_kind(case)
    return own if own <= LOOSE or _seems_to_travel(case) else LOOSE


def _of_its_kind(case: Case) -> float:
    writer, reader, difference = case.writer.side, case.reader.side, case.difference
    path, code = difference.path, difference.code
    if path and _BOOKKEEPING.fullmatch(str(path[-1])):
        return UNLIKELY
    # An enum has only its values; whether a field of it may be null or absent is that field's affair.
    if case.pair.first.form == "enum" and code not in _OF_VALUES:
        return UNLIKELY
    # Where two objects on the way have little in common, one name holds two things.
    on_the_way = (path[:length] for length in range(1, len(path)) if isinstance(path[length], str))
    if any(overlap(case, each) < 0.5 for each in on_the_way):
        return UNLIKELY
    if not _may_meet(case) or is_loosely_tagged(case):
        return DOUBTFUL
    if code in ("field-drift", "required-drift") and is_flattened(case, path[:-1]):
        return DOUBTFUL
    if _only_reads_so(case):
        return DOUBTFUL
    if code == "field-drift":
        return fields.of_a_field(case)
    written, read = select(writer.writes, path), select(reader.reads, path)
    if not (isinstance(written, Slot) and isinstance(read, Slot) and written.declared and read.declared):
        return DOUBTFUL
    if path and any(intent.is_hidden(slot.span) for slot in (written, read)):
        return DOUBTFUL
    return _BY_CODE[code](case, written, read)


def _may_meet(case: Case) -> bool:
    """False if something shows that a value of one does not reach the other as it is."""
    # A document made from protobuf describes the generated types, and only a client copies those.
    is_protobuf = any(is_from_protobuf(end.side.declaration.span.source) for end in case.ends)
    if _are_of_two_apis(case) or (is_protobuf and not any(end.is_client for end in case.ends)):
        return False
    # Code that respells the fields can also fill in, drop and convert them. It seldom maps values.
    return case.difference.code in _OF_VALUES or not any(end.side.options.rename for end in case.ends)


def _seems_to_travel(case: Case) -> bool:
    if not any(end.entry.is_serialised for end in case.ends):
        is_listed = any(end.kind == "values" for end in case.ends)
        return is_listed or case.pair.is_linked or case.writer.entry.path == case.reader.entry.path
    # Outside TypeScript, what travels says so, and so a plain type or an enum in no message stays at home.
    plain = [
        end for end in case.ends if end.is_view and end.kind == "type" and end.entry.language != "typescript"
    ]
    if case.difference.code in _OF_VALUES:
        is_beside_a_script = any(end.entry.language == "typescript" for end in case.ends)
        return is_beside_a_script or all(end.entry.form == "record" for end in plain)
    return all(end.is_client for end in plain)


def _only_reads_so(case: Case) -> bool:
    """The reader writes this field under another name or by hand, and that is what the others copy."""
    if case.reader.kind == "validator":
        return False
    own = select(case.reader.side.writes, case.difference.path)
    if case.difference.about == "reader lacks":
        return isinstance(own, Slot) and own.declared
    return not isinstance(own, Slot) or bool(unknown_parts(own.shape))


def _are_of_two_apis(case: Case) -> bool:
    """A document is held to no other API's, nor to code that keeps to another API's."""
    titles = {end.title for end in case.group.ends if end.title}
    if len(titles) < 2:
        return False
    if all(end.title for end in case.ends):
        return case.writer.title != case.reader.title
    code = next(end for end in case.ends if not end.title)
    differing = {end.title for end in case.group.differing_from(code, case.difference)}
    return any(end.title for end in case.ends) and bool(titles - differing)
