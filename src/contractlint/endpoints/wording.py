"""Turns what breaks into findings: which call, which endpoint, and what happens. One cause is one finding."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from msgspec import UNSET

from contractlint.core.findings import Finding, Location, Member
from contractlint.core.words import some_of
from contractlint.endpoints.breakages import Breakage
from contractlint.endpoints.links import Link, name_of
from contractlint.endpoints.naming import caller_name, definition_at
from contractlint.languages.suffixes import GO_SUFFIX
from contractlint.project.checkout import Project
from contractlint.shapes.descriptions import describe_refused
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import format_path

MAX_LISTED_CALLS = 5
MAX_LISTED_VALUES = 8
_HELP = {
    "lacking": "Change the side that is behind, or make the field optional where it is read.",
    "extra": "Stop sending it, or have the endpoint read it.",
    "absence": "Always write it, or make it optional where it is read.",
    "form": "Send a form, or have the endpoint take JSON.",
    "json": "Send JSON, or have the endpoint take a form.",
    "value": "Allow the same values on both sides.",
}


def other_calls(links: Sequence[Link]) -> Iterator[Location]:
    return (link.call.span.locate(f"also calls {link.route}") for link in links[1:MAX_LISTED_CALLS])


def and_others(count: int, noun: str = "call") -> str:
    return f" (and {count} more {noun}{'s' * (count > 1)})" if count else ""


def drift_findings(project: Project, breakages: Iterable[Breakage]) -> Iterator[Finding]:
    causes: dict[tuple[str, ...], list[Breakage]] = {}
    by_absence: dict[Hashable, tuple[str, ...]] = {}
    for found in sorted(breakages, key=lambda found: found.mismatch.written is None):
        mismatch = found.mismatch
        cause = (mismatch.difference.code, *_cause(project, found))
        if found.part == "response" and mismatch.kind == "lacking" and mismatch.read:
            # Clients that each declare the field for themselves all miss it in one object of the server's.
            cause = by_absence.setdefault((mismatch.difference.written_at, mismatch.read.name), cause)
            cause = by_absence.setdefault(mismatch.read.span, cause)
        causes.setdefault(cause, []).append(found)
    for (_, *subject), group in causes.items():
        group = [found for found in group if not found.is_doubtful] or group
        group.sort(key=_most_telling_first)
        yield _finding(project, tuple(subject), group)


def _most_telling_first(found: Breakage) -> tuple[bool, bool, int]:
    return found.is_dead, found.mismatch.written is None, len(found.mismatch.difference.hops)


def _cause(project: Project, found: Breakage) -> tuple[str, ...]:
    """The declaration to blame, by names that an unrelated edit leaves as they are."""
    mismatch, is_response = found.mismatch, found.part == "response"
    field = mismatch.read if mismatch.kind != "extra" else mismatch.written
    name = field.name if field else ""
    if mismatch.kind == "lacking":
        span = (mismatch.written if is_response and mismatch.written else field or found.endpoint).span
    elif mismatch.kind == "extra":
        span = mismatch.read.span if mismatch.read else mismatch.difference.read_at
    else:
        span = mismatch.difference.written_at if is_response else mismatch.difference.read_at
    if is_response and mismatch.difference.code == "value-drift" and span.source.path.endswith(GO_SUFFIX):
        span = mismatch.difference.read_at  # Each value of a Go enum is a declaration of its own.
    owner = definition_at(project, span)
    server_field = mismatch.written if is_response else mismatch.read
    if (
        owner
        and mismatch.kind == "value"
        and server_field
        and owner is not definition_at(project, server_field.span)
    ):
        name = "" if mismatch.difference.code == "value-drift" else name  # An enum that many fields share.
    name = "" if mismatch.is_apart else name
    half = "response" if is_response else "request"
    return half, span.source.path, owner.name if owner else name_of(found.endpoint), name


def _finding(project: Project, subject: tuple[str, ...], group: list[Breakage]) -> Finding:
    first = group[0]
    difference = first.mismatch.difference
    links = list(dict.fromkeys(found.link for found in group))
    refused = [found for found in reversed(group) if found.mismatch.kind == "value" and not found.needs]
    by_value = {describe_refused(found.mismatch.difference): found for found in refused}
    values = list(by_value)[::-1] if first.mismatch.kind == "value" else []
    field = format_path(difference.path)
    caller = caller_name(project, first.link.call.span)
    if first.part == "response":
        # Other calls may have narrower types than the one that the message names.
        own = {describe_refused(one.mismatch.difference) for one in refused if _is_same_reader(one, first)}
        message, client, server = _on_response(first, caller, field, [one for one in values if one in own])
    else:
        message, client, server = _on_request(first, caller, field, values)
    lacked = dict.fromkeys(
        found.mismatch.read.name for found in group if found.mismatch.is_apart and found.mismatch.read
    )
    if len(lacked) > 1:
        message += f"; the same goes for {', '.join(f'`{name}`' for name in list(lacked)[1:])}"
    locations = [client, server]
    if first.used_at:
        locations.append(first.used_at.locate("is read here"))
    locations += (first.link.call.span.locate(f"calls {first.link.route}"), *other_calls(links))
    by_line = {(location.path, location.line): location for location in reversed(locations)}
    members = [Member(field, (client, server))] if difference.code == "field-drift" else []
    for value in values if difference.code == "value-drift" else ():
        its = by_value[value].mismatch.difference
        members.append(Member(value, (its.written_at.locate(),), its.witness()))
    return Finding(
        code=difference.code,
        severity="warning" if first.is_doubtful or first.is_dead else "error",
        message=message + and_others(len(links) - 1),
        locations=tuple(place for place in locations if by_line[place.path, place.line] is place),
        subject=subject,
        facts=tuple(sorted(values)),
        details=tuple(
            sorted({*values, *lacked, *(f"{name_of(found.endpoint)} {found.part}" for found in group)})
        ),
        drifted=tuple(members),
        field=field or None,
        witness=difference.witness() if difference.probe is not UNSET else UNSET,
        help=_HELP[first.needs or first.mismatch.kind],
    )


def _is_same_reader(found: Breakage, other: Breakage) -> bool:
    return found.mismatch.difference.read_at == other.mismatch.difference.read_at


def _on_request(
    found: Breakage, caller: str, field: str, values: list[str]
) -> tuple[str, Location, Location]:
    """The message, and the place on the client and on the server."""
    mismatch, endpoint = found.mismatch, name_of(found.endpoint)
    written_at, read_at = mismatch.difference.written_at, mismatch.difference.read_at
    name = (
        f"the query parameter `{field}`" if found.part == "query" else f"`{field}`" if field else "the body"
    )
    name = f"`{field}` in the path" if found.is_in_path else name
    refuses = f"{endpoint} {'refuses' if found.is_enforced else 'does not expect'} what {caller} sends"
    if found.needs:
        taken, given = ("a form", "JSON") if found.needs == "form" else ("JSON", "a form")
        message = f"{endpoint} takes only {taken}, and {caller} sends {given}"
        return message, written_at.locate(f"sends {given}"), read_at.locate(f"takes {taken}")
    if mismatch.kind == "lacking" and (sent := mismatch.written):
        message = f"{refuses}: {name} is required, and `{sent.name}` is sent in its place"
        return message, sent.span.locate(f"sends `{sent.name}`"), read_at.locate(f"requires `{field}`")
    if mismatch.kind in ("lacking", "absence"):
        label = f"does not send `{field}`" if mismatch.kind == "lacking" else f"may leave `{field}` out"
        return (
            f"{refuses}: {name} is required",
            written_at.locate(label),
            read_at.locate(f"requires `{field}`"),
        )
    if mismatch.kind == "value":
        listed = some_of(values, MAX_LISTED_VALUES)
        message = f"{refuses}: {name} cannot be {listed}"
        if not field and (key := _only_key(found)):
            message += f"; it takes the value of `{key}` with nothing around it"
        return message, written_at.locate(f"sends {listed}"), read_at.locate(f"does not allow {listed}")
    sends = written_at.locate(f"sends `{field}`")
    if found.belongs_in:
        message = f"{endpoint} reads `{field}` from the {found.belongs_in}"
        message += f", and {caller} sends it in the {found.part}"
        return message, sends, found.endpoint.span.locate(f"reads it from the {found.belongs_in}")
    message = (
        f"{refuses}: {name} is not allowed"
        if mismatch.is_refused
        else f"{endpoint} never reads {name}, which {caller} sends"
    )
    if wanted := mismatch.read:
        return f"{message}; it reads `{wanted.name}`", sends, wanted.span.locate(f"reads `{wanted.name}`")
    return message, sends, read_at.locate(f"has no `{field}`")


def _only_key(found: Breakage) -> str | None:
    """The key of a body that wraps one value, where the endpoint takes such a value bare."""
    writer, reader = found.link.call.exchange.body, found.endpoint.exchange.body
    records = normalize(writer.writes).shapes(Object) if writer else []
    if reader is None or len(records) != 1 or len(records[0].fields) != 1:
        return None
    (field,) = records[0].fields.values()
    kinds = normalize(field.shape).kinds - {"null"}
    return field.name if None in kinds or kinds & normalize(reader.reads).kinds else None


def _on_response(
    found: Breakage, caller: str, field: str, values: list[str]
) -> tuple[str, Location, Location]:
    mismatch, endpoint = found.mismatch, name_of(found.endpoint)
    written_at, read_at = mismatch.difference.written_at, mismatch.difference.read_at
    if mismatch.kind == "lacking":
        verb = "requires" if found.is_enforced else "expects"
        message = f"{endpoint} never sends `{field}`, which {caller} {verb}"
        client = read_at.locate(f"{verb} `{field}`")
        if sent := mismatch.written:
            return f"{message}; it sends `{sent.name}`", client, sent.span.locate(f"sends `{sent.name}`")
        return message, client, written_at.locate(f"has no `{field}`")
    if mismatch.kind == "extra":
        message = f"{endpoint} sends `{field}`, which {caller} does not declare"
        return message, read_at.locate(f"has no `{field}`"), written_at.locate(f"sends `{field}`")
    if mismatch.kind == "absence":
        message = f"{endpoint} may leave out `{field}`, which {caller} requires"
        return message, read_at.locate(f"requires `{field}`"), written_at.locate("may leave it out")
    listed = some_of(values, MAX_LISTED_VALUES)
    effect = "refuses" if found.is_enforced else "does not expect"
    message = f"{endpoint} sends {listed}{f' as `{field}`' if field else ''}, which {caller} {effect}"
    return message, read_at.locate(f"does not allow {listed}"), written_at.locate(f"sends {listed}")
