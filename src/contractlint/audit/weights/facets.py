"""The weight of a field's type, and of how loose it is: whether it may be absent, null or out of bounds.

Declarations differ in looseness all the time. It matters only where the loose one's data reaches the other.
"""

from contractlint.audit import intent
from contractlint.audit.cases import DOUBTFUL, LOOSE, Case
from contractlint.audit.weights.slots import (
    fields_at,
    is_tag,
    kinds,
    listed_values,
    never_travels,
    objects_at,
)
from contractlint.shapes.model import Anything, Probed
from contractlint.shapes.normal import normalize
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.scalars import is_fraction
from contractlint.shapes.selection import Slot


def of_a_type(case: Case, written: Slot, read: Slot) -> float:
    difference = case.difference
    if difference.note or is_fraction(difference.probe):
        return DOUBTFUL
    if any(end.side.options.at.endswith(" query") for end in case.ends):
        return DOUBTFUL  # A query is text, and its type is often what the text is parsed into.
    if normalize(written.shape).shapes(Anything) or '"true"' in listed_values(written) | listed_values(read):
        return DOUBTFUL
    if never_travels(written) or never_travels(read) or not kinds(read):
        return DOUBTFUL
    if kinds(written) | kinds(read) == {"string", "object"}:
        return DOUBTFUL  # One holds the other, encoded or as its name.
    if normalize(read.shape).shapes(Probed):
        is_about_size = difference.probe == []
        return 0.8 if len(kinds(written)) == 1 and not is_about_size else DOUBTFUL
    return 0.8 if kinds(written).isdisjoint(kinds(read)) and case.is_surely_one else 0.4


def of_a_limit(case: Case, written: Slot, read: Slot) -> float:
    if case.difference.probe == "" or any(end.output for end in case.ends) or case.reader.is_app:
        return DOUBTFUL
    ours, theirs = (
        len(marks.bounds + marks.lengths) for marks in map(landmarks, (written.shape, read.shape))
    )
    if ours >= theirs > 0 and case.is_surely_one and not case.writer.is_app:
        return 0.75
    # A published schema often leaves limits out, and a client leaves them to its server.
    return 0.55 if _are_peers(case) else DOUBTFUL


def of_presence(case: Case, written: Slot, read: Slot) -> float:
    writer, reader = case.writer, case.reader
    is_null_for_absent = writer.kind != "parser" and "null" in normalize(read.shape).kinds
    is_checked_whole = any(code.kind == "refinement" for code in written.passed)
    is_a_tag = is_tag(read) or len(objects_at(reader, case.difference.path[:-1])) > 1
    if written.default or read.default or is_a_tag or is_null_for_absent:
        return DOUBTFUL
    if _is_guarded(case):
        return 0.9
    if _are_peers(case) and not is_checked_whole:
        return 0.7
    if writer.entry.notation == "Zod" and not intent.is_marked_optional(written.span):
        return DOUBTFUL
    # A client that requires what its server does not either refuses answers or cannot ask.
    if _is_parsed_by_a_client(case) and not reader.is_app:
        return 0.6
    return DOUBTFUL if is_checked_whole else 0.6 if _is_exchanged(case) else _unless_harmless(case)


def of_null(case: Case, written: Slot, read: Slot) -> float:
    has_own_serialiser = any(code.kind == "transform" for code in written.passed)
    if has_own_serialiser or normalize(written.shape).shapes(Anything) or not case.difference.path:
        return DOUBTFUL
    if _is_guarded(case):
        return 0.6
    # An encoder may drop the null, as a client's does to leave the choice to the server.
    if read.default or (read.optional and case.is_to_a_server):
        return DOUBTFUL
    if case.writer.kind == "schema" and written.optional:
        return DOUBTFUL  # Some tools allow null wherever a field is optional.
    if read.optional:
        # A server that publishes a schema mostly drops its nulls on the way out.
        return (
            0.55
            if _are_peers(case) or (_is_parsed_by_a_client(case) and "request" not in case.roles)
            else DOUBTFUL
        )
    return 0.65 if _are_peers(case) or _is_exchanged(case) else _unless_harmless(case)


def _unless_harmless(case: Case) -> float:
    return LOOSE if _can_be_trusted(case) and not case.is_against_the_flow else DOUBTFUL


def _is_guarded(case: Case) -> bool:
    """A guard that looks at one field only tells the members of a union apart."""
    reader = case.reader
    return reader.kind == "validator" and len(reader.entry.members) > 1 and not case.writer.output


def _can_be_trusted(case: Case) -> bool:
    """Whether the writer is loose where it means to be, and not by habit or by a generator's rule."""
    writer = case.writer
    # Go writes null and leaves out keys for zero values, which says little about whether they occur.
    if writer.entry.notation == "Go" or any(end.output for end in case.ends) or not case.is_surely_one:
        return False
    around = fields_at(writer, case.difference.path[:-1])
    never_requires = all(field.optional for field in around) and (writer.kind == "schema" or len(around) > 3)
    return case.difference.code == "limit-drift" or not never_requires


def _are_parsers(case: Case) -> bool:
    return all(end.kind == "parser" and not end.is_view for end in case.ends) and _can_be_trusted(case)


def _are_peers(case: Case) -> bool:
    """Libraries for one protocol, in two languages. Two that only build a request never meet."""
    is_one_rank = case.writer.is_client == case.reader.is_client and not any(end.is_app for end in case.ends)
    return is_one_rank and not case.is_one_language and not case.roles and _are_parsers(case)


def _is_parsed_by_a_client(case: Case) -> bool:
    return case.is_to_a_client and _are_parsers(case)


def _is_exchanged(case: Case) -> bool:
    """A request on its way to a server, or a response on its way to a client, which parses it."""
    if case.reader.kind not in ("parser", "schema") or case.reader.is_view or not _can_be_trusted(case):
        return False
    if case.is_to_a_server:
        return case.roles == {"request"} and case.writer.is_message
    return case.roles == {"response"} and case.writer.kind == "parser" and not case.writer.is_client
