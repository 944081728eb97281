"""Tells the faults that are shown to do harm from those that may be a loose type or a misreading.

In code that has shipped, nearly every call works. So an audit asks for evidence that a difference is a slip:
the call has one reading, what it sends or reads is spelled out, and the code around it agrees. A gate needs
none of this, since a difference that a change has just made is a slip far more often.
"""

from collections import Counter

from contractlint.endpoints.breakages import Breakage, part_of
from contractlint.endpoints.contents import fields_at
from contractlint.endpoints.diagnosis import NO_ENDPOINT
from contractlint.endpoints.links import Link
from contractlint.endpoints.liveness.calls import Liveness
from contractlint.endpoints.matching import resource, segments
from contractlint.endpoints.model import INVOKE
from contractlint.endpoints.payloads import INFERRED
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.survey import Survey
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.shapes.model import Const, Field
from contractlint.shapes.normal import normalize
from contractlint.shapes.renames import are_named_alike, is_respelling
from contractlint.shapes.rewriting import snake_case

_OF_A_FAILURE = ("detail", "error", "err")
_FEW = 3
"""Fewer than so many are few, and so is one part in so many."""


class _Keys:
    """How many keys the two ends share, and have alone, in the object in which they differ."""

    def __init__(self, found: Breakage) -> None:
        client, server = (_keys_of(found, is_client=is_client) for is_client in (True, False))
        self.common, self.only_client, self.only_server = map(
            len, (client & server, client - server, server - client)
        )

    @property
    def is_swap(self) -> bool:
        """Each end has one key that the other lacks, as after a rename."""
        return self.only_client == self.only_server == 1

    @property
    def mostly_agree(self) -> bool:
        return _FEW * (self.only_client + self.only_server) <= self.common + 1


class Proofs:
    def __init__(self, survey: Survey, found: list[Breakage]) -> None:
        self._survey, self._uses = survey, survey.project.service(FieldUses)
        self._liveness = Liveness(survey.project, survey.endpoints, survey.links, to_entry=True)
        self._readings = Counter(link.call.span for link in survey.links)
        self._called = {link.endpoint for link in survey.links}
        self._resources = {resource(segments(endpoint.path)) for endpoint in survey.endpoints}
        self._failing = [link for link in survey.links if link.outcome == "missing"]
        self._whole_replies = len({one.endpoint for one in found if _is_of_whole_reply(one)})

    def is_missing(self, link: Link) -> bool:
        """Calls that fail side by side mostly go to a server that is not here, or are left over."""
        if self._readings[link.call.span] > 1 or link.call.is_fallback or not self._liveness.is_live(link):
            return False
        is_known = resource(link.path) in self._resources
        if link.nearest and link.nearest not in self._called:
            is_moved = link.why != NO_ENDPOINT and (link.is_base_proven or not link.call.has_open_base)
            if is_known or is_moved:
                return True
        source = link.call.span.source
        others = [other for other in self._failing if other.cause != link.cause]
        if is_known:
            failing = len({other.cause for other in others if other.call.span.source is source})
            linked = sum(bool(one.endpoint) for one in self._survey.links if one.call.span.source is source)
            return failing < 2 or _FEW * failing <= linked
        # Code in other languages mostly stands in a server, and calls further ones.
        is_of_client = source.path.endswith(JAVASCRIPT_SUFFIXES) or link.nearest is not None
        return is_of_client and not any(self._is_other_stranger(other, link) for other in others)

    def _is_other_stranger(self, other: Link, link: Link) -> bool:
        """It is in the same package, and is about yet another thing that the server does not know."""
        package_of = self._survey.project.service(Scope).package_of
        if package_of(other.call.span.source.path) != package_of(link.call.span.source.path):
            return False
        if INVOKE in (link.call.method, other.call.method):
            return link.call.method == other.call.method and other.call.span.source is link.call.span.source
        return resource(other.path) != resource(link.path) and resource(other.path) not in self._resources

    def does_harm(self, found: Breakage) -> bool:
        if found.is_doubtful or found.is_unread or not self._is_slip(found):
            return False
        return self._liveness.is_live(found.link) or self._liveness.is_library

    def _is_slip(self, found: Breakage) -> bool:
        code, kind = found.mismatch.difference.code, found.mismatch.kind
        if found.part != "response":
            if kind == "extra":
                return self._is_lost(found)
            if code == "value-drift":
                return _is_sent(found)
            if found.is_enforced or code in ("type-drift", "nullable-drift"):
                return found.is_enforced
            # A request of which no key is known was seldom read whole.
            return bool(_keys_of(found, is_client=True))
        if found.is_enforced or found.link.call.library == "net/http":
            return True
        if found.used_at and not (self._liveness.can_run(found.used_at) or self._liveness.is_library):
            return False
        if kind == "lacking":
            return self._is_missed(found)
        if code == "value-drift":
            return _Keys(found).mostly_agree and self._is_read(found)
        if field := found.mismatch.read:
            return not field.optional and not _Keys(found).only_client
        # Where many replies differ whole, code that was not followed unwraps them.
        is_alone = _is_of_whole_reply(found) and self._whole_replies < _FEW
        return is_alone and _is_fetched(found) and not _is_spelled_out(found)

    def _is_lost(self, found: Breakage) -> bool:
        """A key that the endpoint does not read is mostly left over, unless it reads one in its stead."""
        spare, wanted, keys = found.mismatch.written, found.mismatch.read, _Keys(found)
        assert spare
        if found.belongs_in or found.mismatch.is_refused:
            return True
        if self._readings[found.link.call.span] > 1:
            return False
        if not found.mismatch.is_certain:
            is_alone = wanted is not None and keys.only_client == 1 and not _is_spelled_out(found)
            return is_alone and (keys.is_swap or bool(wanted and are_named_alike(spare, wanted)))
        if wanted:
            return keys.is_swap or are_named_alike(spare, wanted)
        return found.part == "query" and keys.is_swap

    def _is_missed(self, found: Breakage) -> bool:
        """A field that is never sent. Without a type, a read is as often of a failure or an older reply."""
        field, partner, keys = found.mismatch.read, found.mismatch.written, _Keys(found)
        assert field
        if keys.only_client >= _FEW and keys.only_server:
            return False  # The type is that of another reply.
        if partner and is_respelling(field, partner):
            return True
        is_typed = (
            not _is_spelled_out(found) and field.span not in found.link.call.exchange.replies_read.values()
        )
        # The reply to a change is mostly dropped, and the read is then of another with the same type.
        is_wanted = _is_fetched(found) or bool(found.link.call.exchange.replies_read)
        if not (is_wanted or (keys.is_swap and keys.common)):
            return False
        if partner is None:
            return is_typed
        if is_typed and (keys.is_swap or (keys.only_client == 1 and are_named_alike(field, partner))):
            return True
        if field.name in _OF_A_FAILURE or (_is_bookkeeping(partner) and not _is_bookkeeping(field)):
            return False
        if self._readings[found.link.call.span] > 1 or (keys.only_client > 1 and not is_typed):
            return False
        return self._uses.is_only_on_server(partner, found.link.call.span, found.endpoint.span)

    def _is_read(self, found: Breakage) -> bool:
        field, call = found.mismatch.read, found.link.call.span
        return field is None or bool(found.used_at or self._uses.read_of(field, call, True, False))


def _is_fetched(found: Breakage) -> bool:
    return found.link.call.method in ("GET", INVOKE)


def _is_of_whole_reply(found: Breakage) -> bool:
    return found.part == "response" and not found.mismatch.difference.path


def _is_bookkeeping(field: Field) -> bool:
    """Most rows have such fields to spare, so they are the new name of nothing but their like."""
    return snake_case(field.name).rpartition("_")[2] in ("id", "at")


def _is_sent(found: Breakage) -> bool:
    """A client's type often has more values than one form offers. After a rename it also lacks one."""
    written, read = found.mismatch.written, found.mismatch.read
    if written is None or read is None or found.is_passed:
        return True
    ours, theirs = (
        {const.value for const in normalize(field.shape).shapes(Const) if const.value is not None}
        for field in (written, read)
    )
    return len(ours) < 2 or not theirs <= ours


def _is_spelled_out(found: Breakage) -> bool:
    """The client's shape comes from a literal or from its reads, and not from a type."""
    declaration = part_of(found.link.call.exchange, found.part)
    return declaration is None or declaration.notation is INFERRED


def _keys_of(found: Breakage, *, is_client: bool) -> set[str]:
    declaration = part_of((found.link.call if is_client else found.endpoint).exchange, found.part)
    if declaration is None:
        return set()
    is_reader = is_client == (found.part == "response")
    shape = declaration.reads if is_reader else declaration.writes
    return set(fields_at(shape, found.mismatch.difference.path[:-1]))
