"""Tells the faults that are shown to do harm from those that may be a loose type or a misreading.

In code that has shipped, nearly every call works. So an audit asks for evidence that a difference is a slip:
the call has one reading, what it sends or reads is spelled out, and the code around it agrees. A gate needs
none of this, since a difference that a change has just made is a slip far more often.
"""

import re
from collections import Counter

from msgspec.structs import replace

from contractlint.endpoints.breakages import Breakage, part_of, steps_to
from contractlint.endpoints.contents import fields_at
from contractlint.endpoints.diagnosis import NO_ENDPOINT
from contractlint.endpoints.links import Link
from contractlint.endpoints.liveness.calls import Liveness
from contractlint.endpoints.matching import is_rest, resource, segments
from contractlint.endpoints.model import INVOKE
from contractlint.endpoints.payloads import INFERRED
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.requests import is_dropped_filter
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.survey import Survey
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.shapes.model import Const, Field
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.renames import are_named_alike, is_respelling
from contractlint.shapes.rewriting import snake_case

_OF_A_FAILURE = ("detail", "error", "err")
_THROWAWAY = re.compile(r"(?:^|/)(?:test|debug|check)[-_][\w-]+\.(?:[cm]?js|py)$")
_NEARLY_ALL = 0.9
_FEW = 3
"""Fewer than so many are few, and so is one part in so many."""


class _Keys:
    """How many keys the two ends share, and have alone, in the object in which they differ."""

    def __init__(self, found: Breakage) -> None:
        client, server = (_keys_of(found, is_client=is_client) for is_client in (True, False))
        self.of_server_alone = [field for name, field in server.items() if name not in client]
        self.only_server = len(self.of_server_alone)
        self.common = len(server) - self.only_server
        self.only_client = len(client) - self.common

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
        self._strange_bases = _strange_bases(survey.links, found)
        self._roots = Counter(link.path[:1] for link in survey.links if link.endpoint)

    def is_missing(self, link: Link) -> bool:
        """Calls that fail side by side mostly go to a server that is not here, or are left over."""
        if self._readings[link.call.span] > 1 or link.call.is_fallback or self._is_stray(link):
            return False
        if not self._liveness.is_live(link):
            return False
        is_near = link.nearest is not None and not is_rest(link.nearest.path.rpartition("/")[2])
        if link.call.has_open_base and not (link.is_base_proven or is_near):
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
        if link.nearest is None and self._is_outside_prefix(link):
            return False
        # Code in other languages mostly stands in a server, and calls further ones.
        is_of_client = source.path.endswith(JAVASCRIPT_SUFFIXES) or link.nearest is not None
        return is_of_client and not any(self._is_other_stranger(other, link) for other in others)

    def _is_stray(self, link: Link) -> bool:
        """It may go to another server. Or its script only tries one out, and may be wrong on purpose."""
        is_throwaway = _THROWAWAY.search(link.call.span.source.path) is not None
        return is_throwaway or _base_of(link) in self._strange_bases

    def _is_outside_prefix(self, link: Link) -> bool:
        """Where nearly all calls go to `/api`, a gateway or a folder of files answers other paths."""
        shares = (count / self._roots.total() for count in self._roots.values())
        return (
            link.path[:1] not in self._roots
            and max(shares, default=0) > _NEARLY_ALL
            and link.call.method != INVOKE
        )

    def _is_other_stranger(self, other: Link, link: Link) -> bool:
        """It is in the same package, and is about yet another thing that the server does not know."""
        package_of = self._survey.project.service(Scope).package_of
        if package_of(other.call.span.source.path) != package_of(link.call.span.source.path):
            return False
        if INVOKE in (link.call.method, other.call.method):
            return link.call.method == other.call.method and other.call.span.source is link.call.span.source
        return resource(other.path) != resource(link.path) and resource(other.path) not in self._resources

    def does_harm(self, found: Breakage) -> bool:
        if found.is_doubtful or found.is_unread or self._is_stray(found.link):
            return False
        is_slip = self._spoils_reply(found) if found.part == "response" else self._spoils_request(found)
        return is_slip and (self._liveness.is_live(found.link) or self._liveness.is_library)

    def _spoils_request(self, found: Breakage) -> bool:
        code = found.mismatch.difference.code
        if found.mismatch.kind == "extra":
            return self._is_lost(found)
        if code == "value-drift":
            return _is_sent(found)
        if found.is_enforced or code in ("type-drift", "nullable-drift"):
            return found.is_enforced
        # A request of which no key is known was seldom read whole.
        return bool(_keys_of(found, is_client=True))

    def _spoils_reply(self, found: Breakage) -> bool:
        if found.is_enforced or found.link.call.library == "net/http":
            return found.mismatch.difference.code != "nullable-drift" or _is_plain_field(found)
        if found.used_at and not (self._liveness.can_run(found.used_at) or self._liveness.is_library):
            return False
        if found.mismatch.kind == "lacking":
            return self._is_missed(found)
        if found.mismatch.difference.code == "value-drift":
            return _Keys(found).mostly_agree and self._is_new_value(found) and self._is_read(found)
        # A wrong annotation alone does nothing. The code must be seen to use the value.
        field, call, steps = found.mismatch.read, found.link.call, steps_to(found.mismatch)
        if _is_spelled_out(found):
            return False
        if any(path[: len(steps)] == steps for path in call.exchange.replies_needed):
            return True
        return field is not None and _is_fetched(found) and self._uses.need_of(field, call.span) is not None

    def _is_lost(self, found: Breakage) -> bool:
        """A key that the endpoint does not read is mostly left over, unless it reads one in its stead."""
        spare, wanted, keys = found.mismatch.written, found.mismatch.read, _Keys(found)
        assert spare
        if found.belongs_in or found.mismatch.is_refused or is_dropped_filter(self._uses, found):
            return True
        if wanted is None and found.part == "query" and keys.is_swap:
            wanted = keys.of_server_alone[0]
        if wanted is None or not keys.only_client or self._readings[found.link.call.span] > 1:
            return False
        if is_respelling(spare, wanted):
            return found.mismatch.is_certain or keys.only_client == 1 or _is_spelled_out(found)
        if keys.is_swap and found.part == "body":
            return found.mismatch.is_certain or not _is_spelled_out(found)
        is_likely = keys.is_swap or (found.mismatch.is_certain and are_named_alike(spare, wanted))
        return is_likely and self._is_new_name(wanted, found)

    def _is_missed(self, found: Breakage) -> bool:
        """A field is never sent. It has a new name, or code needs it of this very reply."""
        field, partner, keys = found.mismatch.read, found.mismatch.written, _Keys(found)
        assert field
        if partner and is_respelling(field, partner):
            return keys.only_client < _FEW or _is_fetched(found)
        if field.name in _OF_A_FAILURE:
            return False
        exchange = found.link.call.exchange
        if _is_spelled_out(found) or field.span in exchange.replies_read.values():
            return self._readings[found.link.call.span] == 1 and self._is_missed_by_read(found, field, keys)
        if partner and keys.only_client == 1 and (keys.is_swap or are_named_alike(field, partner)):
            is_plain = keys.is_swap and not field.optional
            is_wanted = _is_fetched(found) or bool(exchange.replies_read or keys.common)
            if is_wanted and (is_plain or self._is_new_name(partner, found)):
                return True
        # The reply to a change is mostly dropped, and a read is then of another reply with the same type.
        call = found.link.call.span
        if field.optional or not _is_fetched(found) or self._uses.is_assigned(field, call.source.path):
            return False
        return keys.common > 1 and self._uses.need_of(field, call) is not None

    def _is_missed_by_read(self, found: Breakage, field: Field, keys: _Keys) -> bool:
        """Without a type, a read is as often of a failure or of an older reply."""
        partner = found.mismatch.written
        if keys.only_client > 1:
            return False
        if not keys.common and steps_to(found.mismatch) in found.link.call.exchange.replies_needed:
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


def _strange_bases(links: list[Link], found: list[Breakage]) -> set[str]:
    """The addresses, known only at run time, whose calls fail too often to be meant for this server."""
    broken = {one.link for one in found if one.mismatch.kind == "lacking" and one.is_enforced}
    failing: dict[str, set[str]] = {}
    working: dict[str, set[str]] = {}
    for link in links:
        if link.outcome in ("missing", "absent", "linked"):
            routes = failing if link in broken or not link.endpoint else working
            routes.setdefault(_base_of(link), set()).add(link.route)
    return {
        base
        for base, routes in failing.items()
        if base and 1 < len(routes) > len(working.get(base, ())) / _FEW
    }


def _base_of(link: Link) -> str:
    """Empty if the code states it. A class in Python or Go mostly has an address of its own."""
    path = link.call.span.source.path
    if not link.call.has_open_base:
        return ""
    return link.call.base_name or path if path.endswith(JAVASCRIPT_SUFFIXES) else path


def _is_plain_field(found: Breakage) -> bool:
    """The type of a list, an object or a whole reply allows a null that a success seldom has."""
    field = found.mismatch.written
    return field is not None and normalize(field.shape).kinds.isdisjoint(("array", "object"))


def _is_fetched(found: Breakage) -> bool:
    return found.link.call.method in ("GET", INVOKE)


def _is_bookkeeping(field: Field) -> bool:
    """Most rows have such fields to spare, so they are the new name of nothing but their like."""
    return snake_case(field.name).rpartition("_")[2] in ("id", "at")


def _is_sent(found: Breakage) -> bool:
    """A client's type often has more values than one form offers. After a rename it also lacks one."""
    written, read = found.mismatch.written, found.mismatch.read
    if written is None or read is None or found.is_passed:
        return True
    ours, theirs = _values_of(written), _values_of(read)
    return len(ours) < 2 or 0 < len(theirs - ours) <= _FEW * len(ours)


def _values_of(field: Field) -> set[object]:
    return {const.value for const in normalize(field.shape).shapes(Const) if const.value is not None}


def _is_spelled_out(found: Breakage) -> bool:
    """The client's shape comes from a literal or from its reads, and not from a type."""
    declaration = part_of(found.link.call.exchange, found.part)
    return declaration is None or declaration.notation is INFERRED


def _keys_of(found: Breakage, *, is_client: bool) -> dict[str, Field]:
    declaration = part_of((found.link.call if is_client else found.endpoint).exchange, found.part)
    if declaration is None:
        return {}
    is_reader = is_client == (found.part == "response")
    shape = declaration.reads if is_reader else declaration.writes
    return fields_at(shape, found.mismatch.difference.path[:-1])
