"""The changes between two versions of a server that break a client which lives elsewhere."""

from collections.abc import Hashable, Iterator, Sequence

from msgspec import UNSET, Struct

from contractlint.core.findings import Finding
from contractlint.endpoints.breakages import PARTS, Part, part_of
from contractlint.endpoints.contents import is_nothing, shapes_at, unknowns_in
from contractlint.endpoints.links import name_of
from contractlint.endpoints.matching import identity, segments, starts_with
from contractlint.endpoints.mismatches import Mismatch, Mismatches, is_open
from contractlint.endpoints.model import ANY_METHOD, Endpoint, Gap
from contractlint.endpoints.wording import and_others
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.descriptions import describe_refused
from contractlint.shapes.model import Unknown
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import format_path
from contractlint.shapes.scalars import spell

_HELP = "Keep the old form working beside the new one, or release this as a breaking change."
_ONE_ENCODING = ("FastAPI", "axum")
"""Their handlers take either JSON or a form. Others may take both."""


class _Change(Struct):
    endpoint: Endpoint
    part: Part
    mismatch: Mismatch
    claim: str


def breaking_changes(
    before: Sequence[Endpoint], after: Sequence[Endpoint], gaps: Sequence[Gap], revision: str
) -> Iterator[Finding]:
    """`gaps` are today's, and may hide an endpoint that seems to be gone."""
    successors: dict[Hashable, list[Endpoint]] = {}
    for endpoint in after:
        successors.setdefault(_route(endpoint), []).append(endpoint)
    causes: dict[Hashable, list[_Change]] = {}
    gone: dict[Hashable, Endpoint] = {}
    unread: dict[str, Finding] = {}
    for old in before:
        rivals = successors.get(_route(old)) or successors.get((ANY_METHOD, identity(old.path)), [])
        rivals = [new for new in rivals if new.is_mounted or not old.is_mounted]
        if not rivals:
            gone.setdefault(_route(old), old)
            continue
        unread |= {found.id: found for found in min((list(_unread(old, new)) for new in rivals), key=len)}
        if all(_changes_encoding(old, new) for new in rivals):
            yield _reencoded(old, rivals[0], revision)
        # Where several servers have the route, the one that changed least is taken for the same.
        for change in min((list(_changes(old, new)) for new in rivals), key=len):
            difference = change.mismatch.difference
            cause = (difference.code, difference.path[-1:], difference.written_at, difference.read_at)
            causes.setdefault(cause, []).append(change)
    yield from (_gone(old, gaps, revision) for old in gone.values())
    yield from (_finding(changes, revision) for changes in causes.values())
    yield from unread.values()


def _route(endpoint: Endpoint) -> Hashable:
    return endpoint.method, identity(endpoint.path)


def _gone(old: Endpoint, gaps: Sequence[Gap], revision: str) -> Finding:
    path = segments(old.path)
    hiding = [gap for gap in gaps if not gap.is_third_party and starts_with(path, segments(gap.prefix))]
    return Finding(
        code="missing-endpoint",
        message=f"{name_of(old)} is gone"
        + (", unless it is among routes that cannot be read" * bool(hiding)),
        locations=(old.span.locate(f"at {revision}"), *(gap.span.locate(gap.reason) for gap in hiding[:1])),
        subject=(old.method, *identity(old.path)),
        help=_HELP,
    )


def _changes_encoding(old: Endpoint, new: Endpoint) -> bool:
    bodies = (old.exchange.body, new.exchange.body)
    has_bodies = all(body and not is_nothing(body) for body in bodies)
    return has_bodies and new.framework in _ONE_ENCODING and old.exchange.encoding != new.exchange.encoding


def _reencoded(old: Endpoint, new: Endpoint, revision: str) -> Finding:
    change = "a form, not JSON" if new.exchange.encoding == "form" else "JSON, not a form"
    return Finding(
        code="type-drift",
        message=f"the body of {name_of(new)} must now be {change}",
        locations=(new.span.locate("now"), old.span.locate(f"at {revision}")),
        subject=(new.method, *identity(new.path), "encoding"),
        help=_HELP,
    )


def _unread(old: Endpoint, new: Endpoint) -> Iterator[Finding]:
    """What could be read then, and cannot now, may have changed in any way."""
    for part in PARTS:
        before, after = part_of(old.exchange, part), part_of(new.exchange, part)
        if before is None or is_nothing(before):
            continue
        unknowns = unknowns_in(after.writes) if after else {(): Unknown(new.span, "its shape is not known")}
        for path, unknown in unknowns.items():
            if (then := shapes_at(before.writes, path)) and not any(is_open(normalize(one)) for one in then):
                field = f"`{format_path(path)}` in " if path else ""
                yield Finding(
                    code="unreadable",
                    severity="warning",
                    message=f"{field}the {part} of {name_of(new)} is no longer compared: {unknown.reason}",
                    locations=(unknown.span.locate(),),
                    subject=(repr(unknown.span), part),
                    help="Check by hand that it has not changed, or state its type in the checkout.",
                )


def _changes(old: Endpoint, new: Endpoint) -> Iterator[_Change]:
    for part in PARTS:
        before, after = part_of(old.exchange, part), part_of(new.exchange, part)
        if before and after:
            judged = _in_response(before, after) if part == "response" else _in_request(before, after)
            yield from (_Change(new, part, mismatch, claim) for mismatch, claim in judged if claim)


def _in_request(before: Declaration, after: Declaration) -> Iterator[tuple[Mismatch, str]]:
    """An old client may send whatever the old server took."""
    for found in _between(before, after, is_request=True):
        yield found, _request_claim(found)


def _in_response(before: Declaration, after: Declaration) -> Iterator[tuple[Mismatch, str]]:
    """An old client may rely on whatever the old server sent."""
    for found in _between(after, before, is_request=False):
        yield found, _response_claim(found)


def _between(writer: Declaration, reader: Declaration, *, is_request: bool) -> list[Mismatch]:
    """A union need not fit itself member by member, so what the writer fails against itself is no change."""

    def compare(other: Declaration) -> list[Mismatch]:
        comparison = Mismatches(writer.notation, other.notation, extras=is_request, defaults=is_request)
        if is_request:
            return comparison.between(writer.reads, other.reads)
        return comparison.between(writer.writes, other.writes)

    found = compare(reader)
    inherent = {(one.kind, one.difference.path) for one in compare(writer)} if found else set()
    return [one for one in found if (one.kind, one.difference.path) not in inherent]


def _request_claim(found: Mismatch) -> str:
    written, read = found.written, found.read
    if found.kind == "lacking":
        return "is new, and required" if found.is_certain and not written else ""
    if found.kind == "extra":
        return f"is now called `{read.name}`" if read else "is now refused" if found.is_refused else ""
    if found.kind == "absence":
        return "is now required"
    if found.kind == "default" and written and written.default and read and read.default:
        return f"now defaults to {spell(read.default.value)}, not {spell(written.default.value)}"
    return f"no longer takes {describe_refused(found.difference)}"


def _response_claim(found: Mismatch) -> str:
    if found.kind == "lacking":
        return f"is now called `{found.written.name}`" if found.written else "is gone"
    if found.kind == "absence":
        return "may now be absent"
    if found.difference.code == "limit-drift" or not _is_stated(found):
        return ""
    return f"may now be {describe_refused(found.difference)}"


def _is_stated(found: Mismatch) -> bool:
    """A handler that sent one literal did not promise that it would never send another."""
    return (
        found.difference.code != "value-drift"
        or not found.read
        or len(normalize(found.read.shape).options) > 1
    )


def _finding(changes: list[_Change], revision: str) -> Finding:
    first = changes[0]
    difference = first.mismatch.difference
    field = format_path(difference.path)
    others = len({name_of(change.endpoint) for change in changes}) - 1
    where = f"the {first.part} of {name_of(first.endpoint)}{and_others(others, 'endpoint')}"
    claims = list(dict.fromkeys(change.claim for change in changes))
    now, then = difference.written_at, difference.read_at
    if first.part != "response":
        now, then = then, now
    return Finding(
        code=difference.code,
        message=f"{f'`{field}` in ' if field else ''}{where} {' and '.join(claims)}",
        locations=(now.locate("now"), then.locate(f"at {revision}")),
        subject=(first.endpoint.method, *identity(first.endpoint.path), first.part, field),
        facts=tuple(sorted(claims)),
        field=field or None,
        witness=UNSET if difference.probe is UNSET else difference.witness(),
        help=_HELP,
    )
