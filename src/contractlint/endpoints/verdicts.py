"""Decides which differences between a call and its endpoint break something."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import resource, segments
from contractlint.endpoints.mismatches import Mismatch, Mismatches
from contractlint.endpoints.model import Endpoint, Exchange
from contractlint.endpoints.payloads import INFERRED
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.renames import is_respelling
from contractlint.endpoints.replies import as_expected, field_names, field_spans, is_nothing
from contractlint.endpoints.survey import Survey
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import Field
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize

Part: TypeAlias = Literal["query", "body", "response"]
_CACHE_BUSTERS = frozenset({"_", "t", "_t", "ts", "v", "timestamp", "nocache", "cb"})
_ERROR_KEYS = frozenset({"error", "errors", "message", "detail", "details", "msg", "code"})
"""Code that reads these off a reply mostly handles a failure, whose body is not compared."""


class Breakage(Struct, eq=False):
    link: Link
    endpoint: Endpoint
    """The one whose shapes apply, which lies behind `link.endpoint` if that only forwards."""
    part: Part
    mismatch: Mismatch
    is_enforced: bool
    """The reader checks its data at run time."""
    used_at: Span | None = None
    """Where the client reads a field that is never sent."""
    belongs_in: Part | None = None
    """Where the endpoint reads a key that is sent in another place."""

    @property
    def is_guard(self) -> bool:
        """The shapes are those of a document that a server in the checkout enforces."""
        return self.endpoint.from_document and self.endpoint is not self.link.endpoint


class Verdicts:
    def __init__(self, survey: Survey, *, strict: bool) -> None:
        self._survey, self._strict = survey, strict
        self._uses = survey.project.service(FieldUses)
        self._comparisons: dict[tuple[Notation, Notation, bool], Mismatches] = {}
        self._open_replies: list[Declaration] = []
        self._echoes: dict[object, set[str]] = {}

    def breakages(self) -> list[Breakage]:
        requests: list[Breakage] = []
        responses: list[Breakage] = []
        for link in self._survey.links:
            if link.endpoint and not link.why:
                with suppress(InputError):
                    requests += self._request(link)
                    responses += self._response(link)
        # One type often serves several calls, so what is sent to any of them must be known first.
        supplied = {
            span
            for (_, _, is_request), seen in self._comparisons.items()
            for span in seen.supplied
            if not is_request
        }
        maybe = (
            {span for reply in self._open_replies for span in field_spans(reply.reads)}
            if responses
            else set()
        )
        return [
            *(found for found in requests if self._strict or self._breaks_request(found)),
            *(found for found in responses if self._strict or self._breaks_response(found, supplied, maybe)),
        ]

    def _comparison(self, writer: Declaration, reader: Declaration, *, is_request: bool) -> Mismatches:
        key = (writer.notation, reader.notation, is_request)
        if key not in self._comparisons:
            self._comparisons[key] = Mismatches(*key[:2], extras=is_request or self._strict)
        return self._comparisons[key]

    def _request(self, link: Link) -> Iterator[Breakage]:
        sent = link.call.exchange
        found: list[Breakage] = []
        parts: tuple[Part, ...] = ("query", "body")
        for part in parts:
            writer = part_of(sent, part)
            for endpoint in self._survey.answering(link, part) if writer else ():
                reader = part_of(endpoint.exchange, part)
                if writer and reader and not _leaves_out_optional_body(writer, reader):
                    comparison = self._comparison(writer, reader, is_request=True)
                    is_text = part == "query" or "form" in (sent.encoding, endpoint.exchange.encoding)
                    compare = comparison.as_text if is_text else comparison.between
                    found += (
                        Breakage(link, endpoint, part, mismatch, reader.notation.kind != "type")
                        for mismatch in compare(writer.writes, reader.reads)
                    )
        return _with_causes_joined(found)

    def _response(self, link: Link) -> Iterator[Breakage]:
        expected = link.call.exchange
        readers = [expected.response] if expected.response else as_expected(expected.replies_read)
        for reader in readers:
            endpoint = self._survey.answering(link, "response")[0]
            writer = endpoint.exchange.response
            if writer is None:
                self._open_replies.append(reader)
            elif normalize(reader.reads).kinds - {"null", None}:
                comparison = self._comparison(writer, reader, is_request=False)
                for mismatch in comparison.between(writer.writes, reader.reads):
                    is_read = reader.notation is INFERRED and mismatch.read
                    used_at = (
                        mismatch.read.span if is_read and mismatch.read else _read_at(expected, mismatch)
                    )
                    yield Breakage(
                        link, endpoint, "response", mismatch, reader.notation.kind != "type", used_at
                    )

    def _breaks_request(self, found: Breakage) -> bool:
        mismatch = found.mismatch
        if mismatch.kind != "extra":
            return mismatch.is_certain
        field = mismatch.written
        assert field
        if found.is_guard and not mismatch.is_refused:
            return False  # The document only guards the handler, which may read more than it lists.
        if found.part == "query" and field.name in _CACHE_BUSTERS:
            return False
        is_misnamed = mismatch.read is not None and is_respelling(field, mismatch.read)
        if not (mismatch.is_refused or found.belongs_in or is_misnamed) and self._is_echo(found, field):
            return False
        return mismatch.is_certain or self._uses.is_set(field, found.link.call.span.source.path)

    def _is_echo(self, found: Breakage, field: Field) -> bool:
        """The server itself sends this key for such a thing, or takes it from the path."""
        path = segments(found.endpoint.path)
        if folded(field.name) in (folded(segment.strip("{}")) for segment in path if "{" in segment):
            return True
        if found.part == "query":
            return False
        about = resource(path)
        kin = (other for other in self._survey.endpoints if resource(segments(other.path)) == about)
        return any(field.name in self._sent_by(endpoint) for endpoint in (found.endpoint, *kin))

    def _sent_by(self, endpoint: Endpoint) -> set[str]:
        if endpoint not in self._echoes:
            response = endpoint.exchange.response
            self._echoes[endpoint] = field_names(response.writes) if response else set()
        return self._echoes[endpoint]

    def _breaks_response(self, found: Breakage, supplied: set[object], maybe: set[Span]) -> bool:
        mismatch = found.mismatch
        if mismatch.kind == "lacking":
            return self._is_missed(found, supplied, maybe)
        code = mismatch.difference.code
        if code in ("value-drift", "type-drift"):
            is_flag = isinstance(mismatch.difference.probe, bool) and code == "value-drift"
            return mismatch.is_certain and (found.is_enforced or not is_flag)
        return found.is_enforced

    def _is_missed(self, found: Breakage, supplied: set[object], maybe: set[Span]) -> bool:
        field, partner = found.mismatch.read, found.mismatch.written
        assert field
        if found.is_enforced and not field.optional:
            return True
        is_respelled = partner is not None and is_respelling(field, partner)
        is_of_failure = (
            field.optional and field.name in _ERROR_KEYS and len(found.mismatch.difference.hops) == 1
        )
        if is_of_failure and not partner:
            return False
        if found.used_at and (not field.optional or field.span not in supplied):
            return True
        if field.span in supplied and not (is_respelled or (partner and not field.optional)):
            return False
        caller = found.link.call.span.source.path
        if field.optional and not partner and (field.span in maybe or self._uses.is_set(field, caller)):
            return False
        found.used_at = found.used_at or self._uses.read_of(field, caller)
        return found.used_at is not None


def part_of(exchange: Exchange, part: Part) -> Declaration | None:
    return exchange.query if part == "query" else exchange.body if part == "body" else exchange.response


def _leaves_out_optional_body(writer: Declaration, reader: Declaration) -> bool:
    return is_nothing(writer) and normalize(reader.reads).kinds != {"object"}


def _read_at(expected: Exchange, mismatch: Mismatch) -> Span | None:
    steps = tuple(step if isinstance(step, str) else "[]" for step in mismatch.difference.path)
    return expected.replies_read.get(steps)


def _with_causes_joined(found: Sequence[Breakage]) -> Iterator[Breakage]:
    """A rename, or a key in the wrong place, shows both as a field that lacks and as an extra one."""
    lacking = {
        one.mismatch.read: one for one in found if one.mismatch.kind == "lacking" and one.mismatch.is_certain
    }
    misplaced = {one: place for one in found if (place := _place_of(one))}
    names = {one.mismatch.difference.path for one in misplaced}
    for one in found:
        mismatch = one.mismatch
        if one in misplaced:
            yield replace(one, belongs_in=misplaced[one])
        elif mismatch.kind == "lacking":
            if mismatch.is_certain and mismatch.difference.path not in names:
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
