"""What a call sends, held to what its endpoint reads."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from contractlint.endpoints.breakages import Breakage, Part, part_of
from contractlint.endpoints.contents import field_names, is_nothing
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import resource, segments
from contractlint.endpoints.mismatches import Mismatch, Mismatches
from contractlint.endpoints.model import INVOKE, Endpoint
from contractlint.endpoints.payloads import INFERRED
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.responses import Responses
from contractlint.endpoints.survey import Survey
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Field, Object
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.renames import is_respelling
from contractlint.shapes.scalars import kind_of

_PARTS: tuple[Part, ...] = ("query", "body")
_FEW_FIELDS = 2
_CACHE_BUSTERS = frozenset({"_", "t", "_t", "ts", "v", "timestamp", "nocache", "cb"})


class Requests:
    def __init__(self, survey: Survey, responses: Responses, *, strict: bool) -> None:
        self._survey, self._responses = survey, responses
        self._uses = survey.project.service(FieldUses)
        self._comparison = cache(
            lambda writing, reading: Mismatches(writing, reading, extras=True, loose=strict)
        )
        self._sent_by = cache(_keys_in_response)

    def differences(self, link: Link) -> Iterator[Breakage]:
        sent = link.call.exchange
        found: list[Breakage] = []
        for part in _PARTS:
            writer = part_of(sent, part)
            for endpoint in self._survey.answering(link, part) if writer else ():
                reader = part_of(endpoint.exchange, part)
                if writer and reader and not _leaves_out_optional_body(writer, reader):
                    comparison = self._comparison(writer.notation, reader.notation)
                    is_text = part == "query" or "form" in (sent.encoding, endpoint.exchange.encoding)
                    compare = comparison.as_text if is_text else comparison.between
                    is_enforced = reader.notation.kind != "type"
                    mismatches = compare(writer.writes, reader.reads)
                    mismatches = mismatches if is_enforced else _that_a_cast_proves(mismatches, reader, part)
                    found += (Breakage(link, endpoint, part, one, is_enforced) for one in mismatches)
        return _with_causes_joined([one for one in found if not _is_given_elsewhere(one)])

    def breaks(self, found: Breakage) -> bool:
        mismatch = found.mismatch
        if mismatch.kind == "extra" and mismatch.written:
            return self._is_lost(found, mismatch.written)
        return mismatch.is_certain and not (mismatch.kind == "lacking" and self._is_carried_along(found))

    def _is_carried_along(self, found: Breakage) -> bool:
        """An update sends back what was fetched, with the keys that the client's type does not declare."""
        mismatch = found.mismatch
        is_update = found.link.call.method in ("PUT", "PATCH") and mismatch.written is None
        carried = self._responses.keys_sent_to(mismatch.difference.written_at)
        return is_update and mismatch.read is not None and mismatch.read.name in carried

    def _is_lost(self, found: Breakage, field: Field) -> bool:
        mismatch = found.mismatch
        if found.part == "query" and field.name in _CACHE_BUSTERS and not mismatch.is_refused:
            return False
        if found.is_guard and not mismatch.is_refused:
            return False  # The document only guards the handler, which may read more than it lists.
        is_misnamed = mismatch.read is not None and is_respelling(field, mismatch.read)
        if not (mismatch.is_refused or found.belongs_in or is_misnamed) and self._is_echo(found, field):
            return False
        sent = part_of(found.link.call.exchange, found.part)
        if mismatch.is_certain or (sent and sent.notation is INFERRED):
            return True
        # One type often serves several calls, so an optional field may never be sent in this one.
        has_effect = mismatch.read or mismatch.is_refused or found.belongs_in
        return bool(has_effect) and self._uses.is_set(field, found.link.call.span.source.path)

    def _is_echo(self, found: Breakage, field: Field) -> bool:
        """The key is in the path too, or the client got it from the server, or takes itself to have."""
        path = segments(found.endpoint.path)
        parameters = [folded(segment.strip("{}")) for segment in path if "{" in segment]
        if folded(field.name) in parameters or (field.name == "id" and parameters):
            return True
        if found.part == "query":
            return False
        if found.mismatch.read is None and field.span in self._responses.expected_fields:
            return True
        kin = (other for other in self._survey.endpoints if _are_kin(other, found.endpoint))
        return any(field.name in self._sent_by(endpoint) for endpoint in (found.endpoint, *kin))


def _that_a_cast_proves(mismatches: list[Mismatch], reader: Declaration, part: Part) -> list[Mismatch]:
    """Nothing holds a handler to the type that it casts a request to, so that type is often loosely kept.

    It may be borrowed from a stored row, call a flag required, or call a number a string.
    """
    lacking = [one for one in mismatches if one.kind == "lacking" and one.is_certain and not one.written]
    if reader.notation is INFERRED and not any(one.extra for one in normalize(reader.reads).shapes(Object)):
        lacking = []  # All that the handler does with it was seen, so it does count on these.
    is_borrowed = len(lacking) > _FEW_FIELDS or part == "query"
    doubtful = [one for one in lacking if is_borrowed or (one.read and _is_filled_in(one.read))]
    doubtful += (one for one in mismatches if one.difference.code == "type-drift" and _is_scalar(one))
    return [replace(one, is_certain=False) if one in doubtful else one for one in mismatches]


def _is_filled_in(field: Field) -> bool:
    return field.name == "id" or normalize(field.shape).kinds == {"boolean"}


def _is_scalar(mismatch: Mismatch) -> bool:
    wanted = normalize(mismatch.read.shape).kinds if mismatch.read else {"object"}
    return kind_of(mismatch.difference.probe) in ("number", "boolean") and "object" not in wanted


def _keys_in_response(endpoint: Endpoint) -> set[str]:
    response = endpoint.exchange.response
    return field_names(response.writes) if response else set()


def _are_kin(first: Endpoint, second: Endpoint) -> bool:
    """They deal in the same thing."""
    if first.span.source is second.span.source:
        return True
    return first.method != INVOKE and resource(segments(first.path)) == resource(segments(second.path))


def _leaves_out_optional_body(writer: Declaration, reader: Declaration) -> bool:
    return is_nothing(writer) and normalize(reader.reads).kinds != {"object"}


def _is_given_elsewhere(found: Breakage) -> bool:
    """A key that lacks in one part of the request may be in the other, where the endpoint looks too."""
    if not found.endpoint.exchange.is_pooled or found.mismatch.kind != "lacking":
        return False
    other = part_of(found.link.call.exchange, "query" if found.part == "body" else "body")
    records = normalize(other.writes).shapes(Object) if other else []
    key = found.mismatch.difference.path[0]
    return not records or any(record.extra or key in record.fields for record in records)


def _with_causes_joined(found: Sequence[Breakage]) -> Iterator[Breakage]:
    """A rename, or a key in the wrong place, shows both as a field that lacks and as an extra one."""
    lacking = {
        one.mismatch.read for one in found if one.mismatch.kind == "lacking" and one.mismatch.is_certain
    }
    misplaced = {one: place for one in found if (place := _place_of(one))}
    paths = {one.mismatch.difference.path for one in misplaced}
    for one in found:
        mismatch = one.mismatch
        if one in misplaced:
            yield replace(one, belongs_in=misplaced[one])
        elif mismatch.kind == "lacking":
            if mismatch.is_certain and mismatch.difference.path not in paths:
                yield one
        elif mismatch.kind != "extra" or mismatch.read not in lacking:
            yield one


def _place_of(found: Breakage) -> Part | None:
    """The other part of the request, if the endpoint reads the key there and is not given it there."""
    path = found.mismatch.difference.path
    if found.mismatch.kind != "extra" or len(path) != 1:
        return None
    other: Part = "query" if found.part == "body" else "body"
    reader, writer = part_of(found.endpoint.exchange, other), part_of(found.link.call.exchange, other)
    is_read = reader is not None and path[0] in field_names(reader.reads, depth=1)
    return other if is_read and not (writer and path[0] in field_names(writer.writes, depth=1)) else None
