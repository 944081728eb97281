"""What a call sends, held to what its endpoint reads."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.breakages import Breakage, Keys, Part, part_of
from contractlint.endpoints.contents import field_names, is_nothing, shapes_at
from contractlint.endpoints.encodings import wrong_encoding
from contractlint.endpoints.links import Link
from contractlint.endpoints.loose_requests import LooseRequests, refused_segments
from contractlint.endpoints.matching import resource, segments
from contractlint.endpoints.mismatches import Mismatch, Mismatches
from contractlint.endpoints.model import INVOKE, Endpoint
from contractlint.endpoints.payloads import INFERRED, inferred
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.responses import Responses
from contractlint.endpoints.servers.go.open_strings import FAR_MORE, may_take
from contractlint.endpoints.servers.middleware import is_read_by_middleware
from contractlint.endpoints.survey import Survey
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Array, Const, Field, Object, Shape
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.renames import are_named_alike, is_respelling
from contractlint.shapes.rewriting import snake_case
from contractlint.shapes.scalars import kind_of

_PARTS: tuple[Part, ...] = ("query", "body")
_CONFIRMATION = re.compile(r"(?i)(?:confirm|repeat).*password|password.*(?:confirm|repeat)")
"""A form asks for this only to check it itself."""
_FEW_FIELDS = 2
_CACHE_BUSTERS = frozenset({"_", "t", "_t", "ts", "v", "timestamp", "nocache", "cb"})
_CSRF_TOKENS = ("csrf_token", "csrfmiddlewaretoken", "_csrf", "_csrf_token", "_xsrf", "nonce")


class Requests:
    def __init__(self, survey: Survey, responses: Responses, *, strict: bool) -> None:
        self._survey, self._responses, self._strict = survey, responses, strict
        self._uses = survey.project.service(FieldUses)
        self._comparison = cache(
            lambda writing, reading: Mismatches(writing, reading, extras=True, loose=strict)
        )
        self._supplied: set[Span] = set()
        """The places of the endpoints' fields that some call sends."""
        self._loose = LooseRequests(survey)
        self._sent_by = cache(_keys_in_response)

    def differences(self, link: Link) -> Iterator[Breakage]:
        found = list(refused_segments(link))
        for part in _PARTS:
            for endpoint in self._survey.answering(link, part):
                stated = self._of_part(link, endpoint, part)
                places = {one.mismatch.difference.path for one in stated if one.mismatch.is_certain}
                loose = self._loose.differences(link, endpoint, part)
                found += [*stated, *(one for one in loose if one.mismatch.difference.path not in places)]
        return _with_causes_joined([one for one in found if not _is_given_elsewhere(one)])

    def _of_part(self, link: Link, endpoint: Endpoint, part: Part) -> list[Breakage]:
        """A type only stands for what is sent, so what the callers pass has the last word."""
        # A proxy may change the encoding on the way.
        is_direct = part == "body" and endpoint is link.endpoint
        if is_direct and (refused := wrong_encoding(self._survey.project, link, endpoint)):
            return [refused]
        writer, reader = part_of(link.call.exchange, part), part_of(endpoint.exchange, part)
        if reader is None or (writer and _leaves_out_optional_body(writer, reader)):
            return []
        stated = self._compared(link, endpoint, part, writer, reader) if writer else []
        is_strict = any(record.strict for record in normalize(reader.reads).shapes(Object))
        if writer and (
            is_nothing(writer) or not (is_strict or any(one.mismatch.is_certain for one in stated))
        ):
            return stated
        passed = link.call.exchange.read_passed()
        shape = passed.body if part == "body" else passed.query
        if shape is None:
            return stated
        shown = self._compared(link, endpoint, part, inferred("", shape), reader)
        kept = [one for one in stated if self._strict or not _is_refuted(one, shape, shown)]
        places = {one.mismatch.difference.path for one in kept if one.mismatch.is_certain}
        added = [
            one for one in shown if writer is None or (one.mismatch.is_refused and one.mismatch.is_certain)
        ]
        return kept + [
            replace(one, is_passed=True) for one in added if one.mismatch.difference.path not in places
        ]

    def _compared(
        self, link: Link, endpoint: Endpoint, part: Part, writer: Declaration, reader: Declaration
    ) -> list[Breakage]:
        comparison = self._comparison(writer.notation, reader.notation)
        is_text = part == "query" or "form" in (link.call.exchange.encoding, endpoint.exchange.encoding)
        compare = comparison.as_text if is_text else comparison.between
        is_enforced = reader.notation.kind != "type"
        comparison.supplied, comparison.unread = self._supplied, self._survey.unread_parts
        mismatches = compare(writer.writes, reader.reads)
        if part == "query":
            mismatches = [_without_partner_among(endpoint.exchange.incidental, one) for one in mismatches]
        mismatches = mismatches if is_enforced else _that_a_cast_proves(mismatches, reader, part)
        return [Breakage(link, endpoint, part, one, is_enforced) for one in mismatches]

    def breaks(self, found: Breakage) -> bool:
        """It notes whether that is in doubt."""
        mismatch = found.mismatch
        if self._is_for_other_transport(found):
            return False
        if mismatch.kind == "extra" and mismatch.written:
            has_effect = mismatch.read or found.belongs_in or (mismatch.is_refused and mismatch.is_certain)
            # An object that is handed on whole, such as the state of a form, mostly has keys to spare.
            found.is_doubtful = not (has_effect or is_dropped_filter(self._uses, found)) and (
                found.is_passed or mismatch.written.optional or len(mismatch.difference.path) > 1
            )
            found.is_doubtful |= found.belongs_in is not None and _may_hold_any_key(found, found.belongs_in)
            is_lost = not _is_sent_twice(found) and self._is_lost(found, mismatch.written)
            is_lost = is_lost and not self._is_for_middleware(found, mismatch.written)
            if is_lost and self._is_unrelated(found):
                found.mismatch = replace(mismatch, read=None)
            return is_lost
        if mismatch.kind == "lacking" and mismatch.read and not (mismatch.written or found.is_enforced):
            found.is_doubtful = self._is_only_cast(found, mismatch.read)
        if mismatch.kind == "value" and mismatch.is_certain and not found.is_in_path:
            found.is_doubtful = self._is_only_allowed(found)
        return mismatch.is_certain and not (mismatch.kind == "lacking" and self._is_carried_along(found))

    def _is_for_other_transport(self, found: Breakage) -> bool:
        """One wrapper invokes a command on the desktop and posts on the web, each for its own callers."""
        mismatch, call = found.mismatch, found.link.call
        if not (mismatch.written and mismatch.read and mismatch.read.span in self._supplied):
            return False
        twins = (
            link.endpoint.exchange.body
            for link in self._survey.links_at.get(call.span, ())
            if link.endpoint and (link.call.method == INVOKE) != (call.method == INVOKE)
        )
        is_swap = mismatch.written.name != mismatch.read.name
        return is_swap and any(body and mismatch.written.name in field_names(body.reads) for body in twins)

    def _is_for_middleware(self, found: Breakage, field: Field) -> bool:
        mismatch = found.mismatch
        if field.name in _CSRF_TOKENS and not mismatch.is_refused:
            return True
        if found.part != "query" or mismatch.is_refused or found.belongs_in:
            return False
        if mismatch.read and is_respelling(field, mismatch.read):
            return False
        routes = [endpoint.span for endpoint in self._survey.endpoints]
        return is_read_by_middleware(self._survey.project, found.endpoint, field.name, routes)

    def _is_unrelated(self, found: Breakage) -> bool:
        """An optional field is no new name for a key unlike it, if a call sends it or a request has both."""
        spare, field = found.mismatch.written, found.mismatch.read
        if spare is None or field is None or not field.optional or are_named_alike(spare, field):
            return False
        if field.span in self._supplied:
            return not _is_all_that_is_said(found)
        # The handlers that calls reach have been read already. Of the rest, only kin are worth reading.
        reached = (link.endpoint for link in self._survey.links if link.endpoint)
        kin = (other for other in self._survey.endpoints if _are_kin(other, found.endpoint))
        bodies = filter(None, (other.exchange.body for other in chain(reached, kin)))
        return self._uses.is_set(field, found.link.call.span.source.path) and any(
            {spare.name, field.name} <= field_names(body.reads, depth=1) for body in bodies
        )

    def _is_only_cast(self, found: Breakage, field: Field) -> bool:
        """Handlers that serve several purposes cast each request to one type, which has all their keys."""
        reader = part_of(found.endpoint.exchange, found.part)
        if reader is None or reader.notation is INFERRED:
            return False
        if field.span in self._supplied or "null" in normalize(field.shape).kinds:
            return True
        if len(found.mismatch.difference.path) > 1:
            return True  # An inner object is mostly handed on whole, to code whose fallbacks are not seen.
        if self._uses.has_fallback(field, found.endpoint.span.source.path):
            return True
        kin = (other for other in self._survey.endpoints if _are_kin(other, found.endpoint))
        readers = filter(None, (part_of(other.exchange, found.part) for other in kin))
        if sum(other.name == reader.name for other in readers if other.name) < 2:
            return False
        return self._uses.read_of(field, found.endpoint.span, is_renamed=False, is_deep=False) is None

    def _is_only_allowed(self, found: Breakage) -> bool:
        """The client's type has the value for the sake of other code, and this call may never send it."""
        mismatch, call = found.mismatch, found.link.call
        field, difference = mismatch.written, mismatch.difference
        if difference.code == "type-drift":
            return field is not None and field.span in self._responses.expected_fields
        if field and mismatch.read and may_take(self._survey.project, mismatch.read, field, difference.probe):
            return True
        values = normalize(field.shape) if field else None
        if values and len(lists := values.shapes(Array)) == 1:
            values = normalize(lists[0].items)
        if field is None or values is None or len(values.literals) + bool(values.open) < 2:
            return False
        if _is_for_sibling(found, field) or _is_far_wider(found, field):
            return True
        server, client = (
            len(posixpath.commonpath([difference.written_at.source.path, span.source.path]))
            for span in (found.link.endpoint.span if found.link.endpoint else call.span, call.span)
        )
        return server > client or str(difference.probe) in call.exchange.read_passed().tested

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
        wanted = found.mismatch.read
        if _CONFIRMATION.search(field.name) and not (wanted and are_named_alike(field, wanted)):
            return True
        if self._is_replaced(found):
            return False
        if found.mismatch.read is None and field.span in self._responses.expected_fields:
            return True
        kin = (other for other in self._survey.endpoints if _are_kin(other, found.endpoint))
        return any(field.name in self._sent_by(endpoint) for endpoint in (found.endpoint, *kin))

    def _is_replaced(self, found: Breakage) -> bool:
        """The call spells the key out, and the endpoint reads in its place one that no call sends."""
        sent, wanted = part_of(found.link.call.exchange, found.part), found.mismatch.read
        is_spelled_out = sent is not None and sent.notation is INFERRED and not found.is_passed
        if not is_spelled_out or wanted is None:
            return False
        return wanted.span not in self._supplied or _is_all_that_is_said(found)


def _is_all_that_is_said(found: Breakage) -> bool:
    """Beside the ids of what it changes, the call has one key, and the endpoint takes just one other."""
    keys, path = Keys(found), found.mismatch.difference.path
    others = [name for name in keys.of_client if (name,) != path]
    is_about_one = bool(others) and all(snake_case(name).rpartition("_")[2] == "id" for name in others)
    return found.part == "body" and len(path) == 1 and keys.is_swap and is_about_one


def is_dropped_filter(uses: FieldUses, found: Breakage) -> bool:
    """The endpoint reads much of a query that the call spells out, but no server code names this key."""
    sent, read = (end.exchange.query for end in (found.link.call, found.endpoint))
    key = found.mismatch.written
    if (
        found.part != "query"
        or found.is_passed
        or not (sent and read and key)
        or sent.notation is not INFERRED
    ):
        return False
    if len(field_names(sent.writes, depth=1) & field_names(read.reads, depth=1)) <= _FEW_FIELDS:
        return False
    return uses.paths_naming(key, found.endpoint.span.source.path) <= {key.span.source.path}


def _without_partner_among(names: frozenset[str], found: Mismatch) -> Mismatch:
    if found.kind == "extra" and found.written and found.read and found.read.name in names:
        return found if is_respelling(found.written, found.read) else replace(found, read=None)
    return found


def _is_far_wider(found: Breakage, field: Field) -> bool:
    """A handler that lists its own words often takes a small share of an enum that many calls use."""
    reader, wanted = part_of(found.endpoint.exchange, found.part), found.mismatch.read
    if reader is None or wanted is None or reader.notation is not INFERRED:
        return False
    taken = [const for const in normalize(wanted.shape).shapes(Const) if const.value]
    return len(normalize(field.shape).literals) > FAR_MORE * len(taken)


def _is_for_sibling(found: Breakage, field: Field) -> bool:
    """One enum types several fields of the request, and the endpoint takes the value in another of them."""
    writer, reader = (part_of(end.exchange, found.part) for end in (found.link.call, found.endpoint))
    if writer is None or reader is None:
        return False
    difference = found.mismatch.difference
    above = difference.path[:-1]
    records = (
        record for shape in shapes_at(writer.writes, above) for record in normalize(shape).shapes(Object)
    )
    return any(
        normalize(shape).literals and not judge(shape, difference.probe).refused
        for record in records
        for name, other in record.fields.items()
        if name != field.name and normalize(other.shape).span == normalize(field.shape).span
        for shape in shapes_at(reader.reads, (*above, name))
    )


def _is_refuted(found: Breakage, passed: Shape, shown: Sequence[Breakage]) -> bool:
    """What the callers pass has the key that the type lacks, or lacks the key or the value that it has."""
    mismatch, path = found.mismatch, found.mismatch.difference.path
    own = [one.mismatch for one in shown if one.mismatch.difference.path == path]
    if any(
        (one.kind, one.difference.probe) == (mismatch.kind, mismatch.difference.probe) and one.is_certain
        for one in own
    ):
        return False
    there = shapes_at(passed, path)
    if mismatch.kind == "lacking":
        owners = (
            record for shape in shapes_at(passed, path[:-1]) for record in normalize(shape).shapes(Object)
        )
        return any(path[-1] in record.fields for record in owners)
    if mismatch.kind == "extra":
        return not there
    is_listed = bool(there) and not any(normalize(shape).open for shape in there)
    return mismatch.kind == "value" and is_listed and not any(one.is_certain for one in own)


def _that_a_cast_proves(mismatches: list[Mismatch], reader: Declaration, part: Part) -> list[Mismatch]:
    """Nothing holds a handler to the type that it casts a request to, so that type is often loosely kept.

    It may be borrowed from a stored row, call a flag required, or call a number a string.
    """
    lacking = [one for one in mismatches if one.kind == "lacking" and one.is_certain and not one.written]
    if reader.notation is INFERRED:
        lacking = []  # The handler was seen to fail without these.
    is_borrowed = len(lacking) > _FEW_FIELDS or part == "query"
    doubtful = [one for one in lacking if is_borrowed or (one.read and _is_filled_in(one.read))]
    doubtful += (one for one in mismatches if one.difference.code == "type-drift" and _is_scalar(one))
    return [replace(one, is_certain=False) if one in doubtful else one for one in mismatches]


def _is_filled_in(field: Field) -> bool:
    return field.name == "id" or normalize(field.shape).kinds == {"boolean"}


def _is_scalar(mismatch: Mismatch) -> bool:
    wanted = normalize(mismatch.read.shape).kinds if mismatch.read else {"object"}
    given = kind_of(mismatch.difference.probe)
    if given == "string":
        return wanted == {"number"}
    return given in ("number", "boolean") and "object" not in wanted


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
    other = part_of(found.link.call.exchange, found.other_part)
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


def _is_sent_twice(found: Breakage) -> bool:
    """The key is also in the other part of the request, where the endpoint does read it."""
    other = found.other_part
    writer, reader = (part_of(end.exchange, other) for end in (found.link.call, found.endpoint))
    key, *inner = found.mismatch.difference.path
    if writer is None or reader is None or inner or found.mismatch.is_refused:
        return False
    return key in field_names(writer.writes, depth=1) & field_names(reader.reads, depth=1)


def _may_hold_any_key(found: Breakage, part: Part) -> bool:
    """Then a key that is sent in the wrong place may be sent in the right one too."""
    exchange = found.link.call.exchange
    if stated := part_of(exchange, part):
        sent: Shape | None = stated.writes
    else:
        sent = exchange.read_passed().body if part == "body" else exchange.read_passed().query
    return sent is None or any(record.extra for record in normalize(sent).shapes(Object))


def _place_of(found: Breakage) -> Part | None:
    """The other part of the request, if the endpoint reads the key there and is not given it there."""
    path = found.mismatch.difference.path
    if found.mismatch.kind != "extra" or len(path) != 1:
        return None
    other = found.other_part
    reader, writer = part_of(found.endpoint.exchange, other), part_of(found.link.call.exchange, other)
    is_read = reader is not None and path[0] in field_names(reader.reads, depth=1)
    is_read &= other == "body" or path[0] not in found.endpoint.exchange.incidental
    return other if is_read and not (writer and path[0] in field_names(writer.writes, depth=1)) else None
