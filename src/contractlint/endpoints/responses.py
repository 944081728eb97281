"""What an endpoint sends back, held to what the call expects."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from http import HTTPStatus

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.breakages import Breakage, Keys, steps_to
from contractlint.endpoints.clients.expected import enveloped
from contractlint.endpoints.contents import field_names, field_spans, fields_at
from contractlint.endpoints.links import Link
from contractlint.endpoints.mismatches import Mismatch, Mismatches
from contractlint.endpoints.model import ANY_METHOD, INVOKE, Endpoint
from contractlint.endpoints.payloads import nothing
from contractlint.endpoints.python_words import WrittenWords
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.survey import Survey
from contractlint.endpoints.undeclared import with_needed_keys
from contractlint.languages.suffixes import GO_SUFFIX
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Array, Field, Number, Object, Shape, String
from contractlint.shapes.normal import normalize
from contractlint.shapes.renames import are_named_alike, is_respelling

_FAILURE_KEYS = frozenset({"error", "errors", "message", "detail", "details", "msg", "code", "reason"})
"""Code that reads these off a reply mostly handles a failure, whose body is not compared."""
_FAILURE_PAYLOAD = re.compile(r"errors?(?:_?(?:data|details?|info))?", re.IGNORECASE)
_FAILURE_MESSAGE = re.compile(r"err(?:or)?_?(?:msg|message|code|description)", re.IGNORECASE)
_ENVELOPE_KEYS = ("data", "result", "payload", "body")
_OUTCOME_KEYS = ("success", "ok")
_SCALARS = frozenset({"string", "number", "boolean"})
_OF_A_READ = ("field-drift", "type-drift")
_SHARED_WORDS = 2
_FEW_CALLS = 3
_FEW_FIELDS = 3
_NEAR_THE_TOP = 2


class _Reply(Struct):
    link: Link
    endpoint: Endpoint
    writer: Declaration
    reader: Declaration


class Responses:
    def __init__(self, survey: Survey, links: Sequence[Link], *, strict: bool) -> None:
        self._uses = survey.project.service(FieldUses)
        self._words = survey.project.service(WrittenWords)
        self._strict, self._unread = strict, survey.unread_parts
        self._targets = Counter(span for span, _ in {(link.call.span, link.route) for link in links})
        """A call that chooses among several paths reads the replies of them all in one place."""
        self._readers = Counter(span for link in links for span in link.call.exchange.replies_read.values())
        """For each place that reads a field, the number of calls whose replies get there."""
        self._comparisons: dict[tuple[Notation, Notation], Mismatches] = {}
        self._unanswered: list[Declaration] = []
        """What is expected of the responses that are not known."""
        self._replies: list[_Reply] = []
        for link in links:
            reader = link.call.exchange.response
            if reader and normalize(reader.reads).kinds - {"null", None}:
                endpoint = survey.answering(link, "response")[0]
                if writer := _no_content(link, endpoint, reader) or endpoint.exchange.response:
                    key = link.call.exchange.optional_envelope
                    if key and key in field_names(writer.writes, depth=1):
                        reader = enveloped(reader, (key,))
                    self._replies.append(_Reply(link, endpoint, writer, with_needed_keys(reader, link)))
                else:
                    self._unanswered.append(reader)
        self.differences = [found for reply in _unwrapped(self._replies) for found in self._compare(reply)]

    def _compare(self, reply: _Reply) -> list[Breakage]:
        notations = (reply.writer.notation, reply.reader.notation)
        is_enforced = reply.reader.notation.kind != "type"
        if notations not in self._comparisons:
            loose = self._strict or is_enforced
            self._comparisons[notations] = Mismatches(*notations, extras=self._strict, loose=loose)
            self._comparisons[notations].unread = self._unread
        return [
            Breakage(reply.link, reply.endpoint, "response", found, is_enforced, _read_at(reply.link, found))
            for mismatch in self._comparisons[notations].between(reply.writer.writes, reply.reader.reads)
            for found in (is_enforced and self._proven(mismatch, reply.link)) or [mismatch]
        ]

    def _proven(self, found: Mismatch, link: Link) -> list[Mismatch]:
        """A field that may hold any string breaks an enum once the server is seen to write another word.

        The words are taken for those of this field only if several of them are the enum's too. One that the
        client knows from elsewhere belongs to another field, and one in other capitals is a sentinel.
        """
        if found.difference.code != "value-drift" or found.is_certain or not (found.written and found.read):
            return []
        written = self._words.under(found.written.span)
        refused = [word for word in written if judge(found.read.shape, word).refused]
        shared = written.keys() - refused
        if len(shared) < _SHARED_WORDS:
            return []
        return [
            replace(
                found,
                is_certain=True,
                difference=replace(found.difference, probe=word, about="probe", written_at=written[word]),
            )
            for word in refused
            if word.isupper() in map(str.isupper, shared)
            and not self._uses.is_quoted(replace(found.read, name=word), link.call.span.source.path)
        ]

    @cached_property
    def expected_fields(self) -> set[Span]:
        """The places of all fields that the clients declare for any response."""
        return self._unchecked_fields.union(*(field_spans(reply.reader.reads) for reply in self._replies))

    @cached_property
    def _unchecked_fields(self) -> set[Span]:
        return {span for reader in self._unanswered for span in field_spans(reader.reads)}

    def keys_sent_to(self, record: Span) -> set[str]:
        return {key for seen in self._comparisons.values() for key in seen.carried.get(record, ())}

    def breaks(self, found: Breakage) -> bool:
        mismatch = found.mismatch
        first, *inner = mismatch.difference.path or ("",)
        if (
            _FAILURE_PAYLOAD.fullmatch(str(first))
            and (inner or mismatch.kind == "value")
            and not found.is_enforced
        ):
            return False  # An envelope fills such a field only on a failure.
        if mismatch.kind == "lacking":
            if self._are_sent_together(mismatch.written, mismatch.read) or _is_only_outcome(mismatch):
                found.mismatch = replace(mismatch, written=None)
            elif mismatch.written is None:
                found.mismatch = replace(mismatch, written=self._only_stranger(found))
            if _is_other_envelope(found) or not self._is_missed(found):
                return False
            beyond = found.endpoint.exchange.beyond_type(mismatch.difference.path)
            if "added" in beyond:
                return False
            found.is_doubtful |= _may_be_sent(found, beyond) or _is_message_of_failure(found)
            found.is_unread = not (found.is_doubtful or self._has_effect(found))
            return True
        code = mismatch.difference.code
        if code in ("value-drift", "type-drift"):
            is_flag = isinstance(mismatch.difference.probe, bool) and code == "value-drift"
            is_void = mismatch.read is not None and not normalize(mismatch.read.shape).kinds - {"null"}
            if not mismatch.is_certain or ((is_flag or is_void) and not found.is_enforced):
                return False
            # Go's decoder fails on a wrong type, whether or not anything reads the field.
            if code == "type-drift" and not found.is_enforced and found.link.call.library != "net/http":
                found.is_unread = not self._is_value_used(found)
                is_minor = mismatch.read is not None and bool(inner or mismatch.read.optional)
                found.is_doubtful = found.is_unread and is_minor
                found.is_unread |= _is_coerced(mismatch)
            return True
        if code == "limit-drift" and not mismatch.is_certain and mismatch.written:
            # A plain `int` allows a count of -1, which is no sign that one is ever sent.
            found.is_doubtful = not _states_a_limit(mismatch.written.shape)
        if code == "nullable-drift" and not mismatch.is_certain:
            found.is_doubtful = _is_null_only_allowed(found)
        if mismatch.kind == "absence" and mismatch.written is None:
            # One reply of several lacks it, and that one may be for another method.
            found.is_doubtful = found.endpoint.method == ANY_METHOD
        return found.is_enforced

    def _only_stranger(self, found: Breakage) -> Field | None:
        """The one field beside a missing one that the client never names, as it would not a new name.

        Code with no type reads only some fields, in any order, so their places do not show a rename.
        """
        field, call, sent = found.mismatch.read, found.link.call, found.endpoint.exchange.response
        if not (field and sent and call.exchange.response) or found.used_at != field.span or field.optional:
            return None
        path = found.mismatch.difference.path[:-1]
        written, read = fields_at(sent.writes, path), fields_at(call.exchange.response.reads, path)
        if read.keys() - written.keys() != {field.name} or len(read) < _FEW_FIELDS:
            return None
        strangers = (
            other
            for other in written.values()
            if self._uses.is_only_on_server(other, call.span, found.endpoint.span)
        )
        first, second = next(strangers, None), next(strangers, None)
        return None if second else first

    def _has_effect(self, found: Breakage) -> bool:
        """A field that is never sent is validated, is renamed, or is needed by a read that is traced."""
        field, partner, call = found.mismatch.read, found.mismatch.written, found.link.call
        assert field
        if found.is_enforced and found.mismatch.is_certain:
            return True
        if partner:
            return not (found.used_at and _reads_both(found.used_at, partner))
        steps = steps_to(found.mismatch)
        if any(path[: len(steps)] == steps for path in call.exchange.replies_needed):
            return True
        need = self._uses.need_of(field, call.span)
        found.used_at = need or found.used_at
        return need is not None

    def _is_value_used(self, found: Breakage) -> bool:
        if field := found.mismatch.read:
            return self._is_read(found, field, is_renamed=False)
        return _is_reply_wanted(found.link)

    def _are_sent_together(self, partner: Field | None, field: Field | None) -> bool:
        """If another response has both, one is no new name for the other."""
        if partner is None or field is None:
            return False
        return any(field.name in seen.sent_with.get(partner.span, ()) for seen in self._comparisons.values())

    def _is_missed(self, found: Breakage) -> bool:
        """Whether the client would miss a field that is never sent. It notes where the field is read."""
        field, partner = found.mismatch.read, found.mismatch.written
        assert field
        if found.is_enforced and found.mismatch.is_certain:
            return True
        if _is_wrapped(found):
            found.is_doubtful = not _is_reply_wanted(found.link)
            return self._is_read(found, field, is_renamed=True)
        if self._is_shared_probe(found) or self._has_other_source(found):
            return False
        is_added = steps_to(found.mismatch) in found.link.call.exchange.replies_added
        if is_added and not (partner and are_named_alike(field, partner)):
            return False
        # Code that says a field may be absent gets by without it, unless it is there by another name.
        found.is_doubtful = (
            _is_type_of_body(found) or (field.optional and not partner) or _is_added_past_type(found, field)
        )
        # The type also serves a reply that is not known, and the read may be of that one.
        found.is_doubtful |= not (partner or found.used_at) and field.span in self._unchecked_fields
        return self._is_read(found, field, is_renamed=bool(partner))

    def _is_shared_probe(self, found: Breakage) -> bool:
        """A handler of many calls looks for the key in every reply, and does not expect it of this one."""
        field, partner, read = found.mismatch.read, found.mismatch.written, found.used_at
        if field is None or read is None or (partner and are_named_alike(field, partner)):
            return False
        return self._readers[read] > 1 and steps_to(found.mismatch) in found.link.call.exchange.replies_probed

    def _is_read(self, found: Breakage, field: Field, *, is_renamed: bool) -> bool:
        is_deep = sum(isinstance(step, str) for step in found.mismatch.difference.path) > _NEAR_THE_TOP
        if found.used_at is None:
            read = self._uses.read_of(field, found.link.call.span, is_renamed, is_deep)
            found.used_at = read if read and (is_renamed or not _may_mean_outer_field(found, read)) else None
        return found.used_at is not None

    def _has_other_source(self, found: Breakage) -> bool:
        """One type serves lists, details and failures, and holds what the client adds to it itself."""
        field, partner = found.mismatch.read, found.mismatch.written
        assert field
        if partner and (not field.optional or _is_new_spelling(field, partner)):
            return False
        is_of_failure = field.name in _FAILURE_KEYS if field.optional else field.name == "error"
        if is_of_failure and len(found.mismatch.difference.hops) == 1:
            return True
        if any(field.span in seen.supplied for seen in self._comparisons.values()):
            is_own_read = found.used_at is not None and self._readers[found.used_at] == 1
            if partner and is_own_read:
                return False
            return field.optional or found.used_at is None or self._targets[found.link.call.span] > 1
        if not field.optional or found.used_at:
            return False
        caller = found.link.call.span.source.path
        if partner:
            return self._uses.is_assigned(field, caller)
        return field.span in self._unchecked_fields or self._uses.is_set(field, caller)


def _no_content(link: Link, endpoint: Endpoint, reader: Declaration) -> Declaration | None:
    """An endpoint that only answers 204 or null sends no field. A type alone does not show one is missed."""
    is_needed = link.call.exchange.replies_needed or reader.notation.kind != "type"
    if sent := endpoint.exchange.response:
        is_empty = reader.notation.kind == "type" and normalize(sent.writes).kinds == {"null"}
    else:
        is_empty = endpoint.exchange.status == HTTPStatus.NO_CONTENT
    has_fields = "object" in normalize(reader.reads).kinds
    return nothing(endpoint.span) if is_empty and is_needed and has_fields else None


def _is_reply_wanted(link: Link) -> bool:
    """What is fetched is wanted. The reply to a change is mostly dropped, whatever type it is given."""
    return link.call.method in ("GET", INVOKE) or bool(link.call.exchange.replies_read)


def _is_wrapped(found: Breakage) -> bool:
    """The whole object that is expected comes under a key, so it is no help that other replies are bare."""
    field, path = found.mismatch.read, found.mismatch.difference.path[:-1]
    sent, expected = found.endpoint.exchange.response, found.link.call.exchange.response
    if not (found.mismatch.is_apart and field and sent and expected):
        return False
    needed = {name for name, one in fields_at(expected.reads, path).items() if not one.optional}
    holders = fields_at(sent.writes, path).values()
    return field.name in needed and any(needed <= fields_at(one.shape, ()).keys() for one in holders)


def _may_be_sent(found: Breakage, beyond: Collection[str]) -> bool:
    """Data that is only cast may hold more than its type, and a client's type may serve failures too."""
    field, partner = found.mismatch.read, found.mismatch.written
    if field is None or (partner and is_respelling(field, partner)):
        return False
    keys = Keys(found)
    is_renamed = partner is not None and keys.is_swap and keys.common > 1
    return ("cast" in beyond and not is_renamed) or ("failure" in beyond and field.optional)


def _is_message_of_failure(found: Breakage) -> bool:
    """A handler of errors, far from the endpoint, mostly writes such a field."""
    field, partner = found.mismatch.read, found.mismatch.written
    if field is None or found.is_enforced or (partner and are_named_alike(field, partner)):
        return False
    return len(found.mismatch.difference.path) == 1 and bool(_FAILURE_MESSAGE.fullmatch(field.name))


def _is_null_only_allowed(found: Breakage) -> bool:
    """A success seldom has null as the whole reply, as an envelope's payload or as a list in Go."""
    path, field = found.mismatch.difference.path, found.mismatch.written
    if not path:
        return True
    if field and field.span.source.path.endswith(GO_SUFFIX) and normalize(field.shape).shapes(Array):
        return True
    sent = found.endpoint.exchange.response
    keys = field_names(sent.writes, depth=1) if sent else set()
    return len(path) == 1 and path[0] in _ENVELOPE_KEYS and not keys.isdisjoint(_OUTCOME_KEYS)


def _is_only_outcome(mismatch: Mismatch) -> bool:
    """An optional `error` is absent on success. `success` or `message` is no new name for an untyped key."""
    field, partner = mismatch.read, mismatch.written
    if field and partner and field.optional and field.name in ("error", "errors"):
        return not is_respelling(field, partner)
    if field and partner and field.optional and partner.name == "message":
        return None in normalize(field.shape).kinds and not are_named_alike(field, partner)
    if not (field and partner) or partner.name not in _OUTCOME_KEYS or field.name in _OUTCOME_KEYS:
        return False
    return None in normalize(field.shape).kinds


def _is_other_envelope(found: Breakage) -> bool:
    """`(reply.data ?? reply).name` reads one of two places, and only the one that applies counts."""
    reads, sent = found.link.call.exchange.replies_read, found.endpoint.exchange.response
    steps = steps_to(found.mismatch)
    keys = field_names(sent.writes, depth=1) if sent else ()
    twins = (path for path, span in reads.items() if reads.get(path[1:]) == span and path[0] != "[]")
    return any(steps == (path[1:] if path[0] in keys else path[:1]) for path in twins)


def _reads_both(read: Span, partner: Field) -> bool:
    """`row.user_id ?? row.userId` takes either name."""
    before = read.source.text[read.source.text.rfind("\n", 0, read.start) + 1 : read.start]
    return bool(re.search(rf"\.{re.escape(partner.name)}\s*(?:\?\?|\|\|)", before))


def _is_coerced(mismatch: Mismatch) -> bool:
    """A script mostly gets by with a number for a string or a boolean, and the other way round."""
    if not (mismatch.written and mismatch.read):
        return False
    kinds = normalize(mismatch.written.shape).kinds | normalize(mismatch.read.shape).kinds
    return "number" in kinds and kinds - {"null"} <= _SCALARS


def _is_new_spelling(field: Field, partner: Field) -> bool:
    """One `loan` is no other name for a list of `loans`."""
    lists = {bool(normalize(one.shape).shapes(Array)) for one in (field, partner)}
    is_plural = field.name.removesuffix("s") == partner.name.removesuffix("s") and len(lists) > 1
    return is_respelling(field, partner) and not is_plural


def _may_mean_outer_field(found: Breakage, read: Span) -> bool:
    """Where a reply has both `owner` and `folder.owner`, a read of the second shows a folder."""
    keys = [step for step in found.mismatch.difference.path if isinstance(step, str)]
    reply = found.link.call.exchange.response
    if len(keys) < 2 or reply is None or keys[-1] not in field_names(reply.reads, depth=len(keys) - 1):
        return False
    line = read.source.text[read.source.text.rfind("\n", 0, read.start) + 1 : read.end]
    return keys[-2].lower()[:4] not in line.lower()


def _is_type_of_body(found: Breakage) -> bool:
    """In `post<Login>(url, login)` the type was meant for the body, if the reply is nothing like it."""
    own, sent = found.link.call.exchange, found.endpoint.exchange.response
    if not (own.body and own.response and sent) or own.replies_read:
        return False
    expected, answered = field_names(own.response.reads, depth=1), field_names(sent.writes, depth=1)
    return field_spans(own.body.reads) == field_spans(own.response.reads) and expected.isdisjoint(answered)


def _is_added_past_type(found: Breakage, field: Field) -> bool:
    """The server sets the field on a value that it casts to `any`, so its own type does not tell."""
    added = re.compile(rf"as any\)\.{re.escape(field.name)}\s*=(?!=)")
    places = (found.mismatch.difference.written_at, found.endpoint.span)
    return any(added.search(place.source.text) for place in places)


def _states_a_limit(shape: Shape) -> bool:
    normal = normalize(shape)
    normals = [normal, *(normalize(array.items) for array in normal.shapes(Array))]
    return any(
        number.minimum is not None or number.maximum is not None
        for one in normals
        for number in one.shapes(Number)
    ) or any(
        text.min_length or text.max_length or text.patterns for one in normals for text in one.shapes(String)
    )


def _read_at(link: Link, mismatch: Mismatch) -> Span | None:
    is_of_read = mismatch.difference.code in _OF_A_READ
    return link.call.exchange.replies_read.get(steps_to(mismatch)) if is_of_read else None


def _unwrapped(replies: list[_Reply]) -> list[_Reply]:
    """Where most calls are one envelope apart from their endpoints, unseen code makes up for it."""
    envelopes = [_envelope(reply) for reply in replies]
    for envelope, count in Counter(filter(None, envelopes)).most_common(1):
        if count >= _FEW_CALLS and 2 * count >= len(replies):
            pairs = zip(replies, envelopes, strict=True)
            return [_opened(reply, *envelope) if own == envelope else reply for reply, own in pairs]
    return replies


def _envelope(reply: _Reply) -> tuple[str, bool] | None:
    """The key that wraps the reply on one end only, and whether that end is the server."""
    written, read = field_names(reply.writer.writes, depth=1), field_names(reply.reader.reads, depth=1)
    for key in _ENVELOPE_KEYS:
        if (key in written) != (key in read):
            return key, key in written
    return None


def _opened(reply: _Reply, key: str, is_on_server: bool) -> _Reply:
    if is_on_server:
        return replace(reply, writer=replace(reply.writer, writes=_inside(reply.writer.writes, key)))
    return replace(reply, reader=replace(reply.reader, reads=_inside(reply.reader.reads, key)))


def _inside(shape: Shape, key: str) -> Shape:
    records = normalize(shape).shapes(Object)
    return next((record.fields[key].shape for record in records if key in record.fields), shape)
