"""Whether a difference between the data of a call and that of its endpoint does harm."""

from msgspec.structs import replace

from contractlint.endpoints.breakages import Breakage, Keys, part_of, steps_to
from contractlint.endpoints.contents import fields_at
from contractlint.endpoints.model import INVOKE
from contractlint.endpoints.payloads import INFERRED
from contractlint.endpoints.proofs.callers import FEW, Callers
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.requests import is_dropped_filter
from contractlint.endpoints.survey import Survey
from contractlint.shapes.model import Const, Field
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import Items
from contractlint.shapes.renames import are_named_alike, is_respelling
from contractlint.shapes.rewriting import snake_case

_OF_A_FAILURE = ("detail", "error", "err")


class Harm:
    def __init__(self, survey: Survey, callers: Callers) -> None:
        self._uses = survey.project.service(FieldUses)
        self._callers, self._liveness = callers, callers.liveness

    def is_shown(self, found: Breakage) -> bool:
        if found.is_doubtful or found.is_unread or self._callers.is_stray(found.link):
            return False
        is_slip = self._spoils_reply(found) if found.part == "response" else self._spoils_request(found)
        return is_slip and (self._liveness.is_live(found.link) or self._liveness.is_library)

    def _spoils_request(self, found: Breakage) -> bool:
        code = found.mismatch.difference.code
        if found.mismatch.kind == "extra":
            return self._is_lost(found)
        if found.mismatch.difference.probe == "":
            return False  # A form starts blank, and is filled in before it is sent.
        if code == "value-drift":
            return _is_sent(found)
        if code == "nullable-drift" and not _is_literal_null(found):
            return False
        if not _is_spelled_out(found) and self._may_send_otherwise(found):
            return False
        if found.is_enforced or code in ("type-drift", "nullable-drift"):
            return found.is_enforced
        # A request of which no key is known was seldom read whole.
        is_replaced = found.is_passed and found.mismatch.written is not None
        return is_replaced or bool(Keys(found).of_client)

    def _may_send_otherwise(self, found: Breakage) -> bool:
        """Only a type says what is sent. In code that works, it is the type that is wrong."""
        mismatch, call = found.mismatch, found.link.call.span
        if mismatch.kind == "lacking" and mismatch.read:
            return self._uses.is_named_by_callers(mismatch.read, call)
        return mismatch.difference.code == "type-drift" and bool(mismatch.difference.path)

    def _spoils_reply(self, found: Breakage) -> bool:
        if found.is_enforced or found.link.call.library == "net/http":
            # A server's types allow many a null that it never sends.
            return found.mismatch.difference.code != "nullable-drift"
        if found.used_at and not (self._liveness.can_run(found.used_at) or self._liveness.is_library):
            return False
        if found.mismatch.kind == "lacking":
            return self._is_missed(found)
        if found.mismatch.difference.code == "value-drift":
            keys = Keys(found)
            # A client's type often leaves fields of a row out, and still copies the list of one of them.
            is_copy = _mostly_agree(keys) or (not keys.only_client and _is_renamed_value(found))
            return is_copy and self._is_new_value(found) and self._is_read(found)
        # A wrong annotation alone does nothing. The code must be seen to use the value.
        field, call, steps = found.mismatch.read, found.link.call, steps_to(found.mismatch)
        if _is_spelled_out(found):
            return _is_list_in_envelope(found) and self._callers.has_one_reading(found.link)
        if any(path[: len(steps)] == steps for path in call.exchange.replies_needed):
            return True
        return field is not None and _is_fetched(found) and self._uses.need_of(field, call.span) is not None

    def _is_lost(self, found: Breakage) -> bool:
        """A key that the endpoint does not read is mostly left over, unless it reads one in its stead."""
        spare, wanted, keys = found.mismatch.written, found.mismatch.read, Keys(found)
        assert spare
        if found.belongs_in or is_dropped_filter(self._uses, found):
            return True
        if found.mismatch.is_refused:
            return found.mismatch.is_certain or _is_spelled_out(found) or keys.is_swap
        if wanted is None and found.part == "query" and keys.is_swap:
            wanted = keys.of_server_alone[0]
        if wanted is None or not keys.only_client or not self._callers.has_one_reading(found.link):
            return False
        if is_respelling(spare, wanted):
            return found.mismatch.is_certain or keys.only_client == 1 or _is_spelled_out(found)
        if keys.is_swap and found.part == "body" and (keys.common or are_named_alike(spare, wanted)):
            return found.mismatch.is_certain or not _is_spelled_out(found)
        is_alike = keys.only_server == 1 or are_named_alike(spare, wanted)
        is_likely = keys.is_swap or (found.mismatch.is_certain and is_alike)
        return is_likely and self._is_new_name(wanted, found)

    def _is_missed(self, found: Breakage) -> bool:
        """A field is never sent. It has a new name, or code needs it of this very reply."""
        field, partner, keys = found.mismatch.read, found.mismatch.written, Keys(found)
        assert field
        exchange = found.link.call.exchange
        # The reply to a change is mostly dropped, and a read is then of another reply with the same type.
        is_wanted = _is_fetched(found) or bool(exchange.replies_read)
        if partner and is_respelling(field, partner):
            return is_wanted or (keys.only_client < FEW and self._is_new_name(partner, found))
        if field.name in _OF_A_FAILURE:
            return False
        is_of_read = field.span == found.used_at or field.span in exchange.replies_read.values()
        if _is_spelled_out(found) or is_of_read:
            return self._callers.has_one_reading(found.link) and self._is_missed_by_read(found, field, keys)
        if partner and keys.only_client == 1 and (keys.is_swap or are_named_alike(field, partner)):
            is_plain = is_wanted and keys.is_swap and not field.optional
            if is_plain or ((is_wanted or keys.common) and self._is_new_name(partner, found)):
                return True
        call = found.link.call.span
        if field.optional or not _is_fetched(found) or self._uses.is_assigned(field, call.source.path):
            return False
        return keys.common > 1 and self._uses.need_of(field, call) is not None

    def _is_missed_by_read(self, found: Breakage, field: Field, keys: Keys) -> bool:
        """Without a type, a read is as often of a failure or of an older reply."""
        partner, needed = found.mismatch.written, found.link.call.exchange.replies_needed
        if field.name not in keys.of_client and keys.common > 1 and steps_to(found.mismatch) in needed:
            return True  # The client's own type for the reply lacks it too.
        is_likely = partner and are_named_alike(field, partner) and FEW * keys.only_client <= keys.common
        if keys.only_client > 1 and not is_likely:
            return False
        if not keys.common and (field.name,) in needed:
            return True  # It is all that the code takes from the reply.
        if partner is None or (_is_bookkeeping(partner) and not _is_bookkeeping(field)):
            return False
        return self._is_new_name(partner, found)

    def _is_new_name(self, field: Field, found: Breakage) -> bool:
        return self._uses.is_only_on_server(field, found.link.call.span, found.endpoint.span)

    def _is_new_value(self, found: Breakage) -> bool:
        """One value was added to a list that the client copies, or was given another spelling."""
        written, read = found.mismatch.written, found.mismatch.read
        if written is None or read is None:
            return True
        sent, known = _values_of(written), _values_of(read)
        if sent & known:
            return len(sent - known) == 1 or not known <= sent
        # The handler has a literal for each outcome. Code that spells this one is ready for it.
        words = [replace(read, name=str(value)) for value in sent]
        is_recased = any(folded(word.name) in map(folded, map(str, known)) for word in words)
        return is_recased or not any(
            self._uses.is_quoted(word, found.link.call.span.source.path) for word in words
        )

    def _is_read(self, found: Breakage) -> bool:
        field, call = found.mismatch.read, found.link.call.span
        return field is None or bool(found.used_at or self._uses.read_of(field, call, True, False))


def _mostly_agree(keys: Keys) -> bool:
    return FEW * (keys.only_client + keys.only_server) <= keys.common + 1


def _is_list_in_envelope(found: Breakage) -> bool:
    """The code goes through the reply as a list, and the items that it reads come under a key."""
    sent, expected = found.endpoint.exchange.response, found.link.call.exchange.response
    if not (sent and expected and _is_fetched(found)):
        return False
    path = found.mismatch.difference.path
    read = fields_at(expected.reads, (*path, Items())).keys()
    holders = fields_at(sent.writes, path).values()
    return len(read) > 1 and any(read <= fields_at(one.shape, (Items(),)).keys() for one in holders)


def _is_literal_null(found: Breakage) -> bool:
    """A variable that may be null is mostly tested before it is sent."""
    field = found.mismatch.written
    return field is None or not _is_spelled_out(found) or normalize(field.shape).kinds == {"null"}


def _is_fetched(found: Breakage) -> bool:
    return found.link.call.method in ("GET", INVOKE)


def _is_bookkeeping(field: Field) -> bool:
    """Most rows have such fields to spare, so they are the new name of nothing but their like."""
    return snake_case(field.name).rpartition("_")[2] in ("id", "at")


def _is_sent(found: Breakage) -> bool:
    """A client's type often has more values than one form offers. After a rename it also lacks one."""
    if found.is_passed or found.is_offered or not found.mismatch.difference.path:
        return True
    written, read, difference = found.mismatch.written, found.mismatch.read, found.mismatch.difference
    if not isinstance(difference.path[-1], str):
        return _is_spelled_out(found)  # The items of a list or a map are a choice among their type's values.
    if written is None or read is None:
        return True
    ours, theirs = _values_of(written), _values_of(read)
    return len(ours) < 2 or 0 < len(theirs - ours) <= FEW * len(ours)


def _is_renamed_value(found: Breakage) -> bool:
    written, read = found.mismatch.written, found.mismatch.read
    sent, known = (_values_of(field) if field else set() for field in (written, read))
    return len(sent - known) == len(known - sent) == 1 and bool(sent & known)


def _values_of(field: Field) -> set[object]:
    return {const.value for const in normalize(field.shape).shapes(Const) if const.value is not None}


def _is_spelled_out(found: Breakage) -> bool:
    """The client's shape comes from a literal or from its reads, and not from a type."""
    declaration = part_of(found.link.call.exchange, found.part)
    return declaration is None or declaration.notation is INFERRED
