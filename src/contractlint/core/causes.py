"""Reports one cause once, however many fields and rules it reaches.

This is the last step of a run. Comments and the baseline come before it, and so deal with each finding under
its own id, whichever others it would be shown with.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from contractlint.core.findings import Finding, Location, Repeat
from contractlint.core.words import some_of

_NAMED_REPEATS = 3


def merge_by_cause(findings: Sequence[Finding]) -> list[Finding]:
    """Joins findings that have one `cause` and share a place. Each group stands where its first did."""
    counts = Counter(key for finding in findings for key in _keys(finding))
    ranks = {key: (-count, order) for order, (key, count) in enumerate(counts.items())}
    groups: dict[Hashable, list[Finding]] = {}
    for index, finding in enumerate(findings):
        key = min(_keys(finding), key=ranks.__getitem__, default=index)
        groups.setdefault(key, []).append(finding)
    return [_merged(group) if len(group) > 1 else group[0] for group in groups.values()]


def _keys(finding: Finding) -> list[Hashable]:
    places = dict.fromkeys(map(_place, finding.locations)) if finding.cause else ()
    return [(finding.code, finding.severity, finding.cause, place) for place in places]


def _place(location: Location) -> tuple[str, int, int]:
    return location.path, location.line, location.column


def _merged(group: list[Finding]) -> Finding:
    """The finding that is nearest the top of its declaration speaks for all."""
    lead = min(group, key=lambda finding: (finding.field or "").count("."))
    others = [finding for finding in group if finding is not lead]
    common = set.intersection(*(set(map(_place, finding.locations)) for finding in group))
    # The place that all have in common is the one to mend.
    ordered = sorted(lead.locations, key=lambda location: _place(location) not in common)
    locations: dict[tuple[str, int, int], list[Location]] = {}
    for location in ordered:
        locations.setdefault(_place(location), []).append(location)
    for finding in others:
        for location in finding.locations:
            locations.setdefault(_place(location), [location])
    return replace(
        lead,
        message=lead.message + _reach(lead, others),
        locations=tuple(location for alike in locations.values() for location in alike),
        repeats=tuple(Repeat(finding.id, finding.rule, finding.field) for finding in others),
    )


def _reach(lead: Finding, others: list[Finding]) -> str:
    """Where else the cause shows. The two halves of a rename have one message, and count as one."""
    distinct = {(finding.rule, finding.message): finding for finding in reversed([lead, *others])}
    elsewhere = [finding for finding in reversed(distinct.values()) if finding is not lead]
    fields = [f"`{finding.field}`" for finding in elsewhere if finding.rule == lead.rule and finding.field]
    fields = [field for field in dict.fromkeys(fields) if field != f"`{lead.field}`"]
    rules = list(dict.fromkeys(finding.rule for finding in elsewhere if finding.rule != lead.rule))
    parts = [
        f"{word} {some_of(names, _NAMED_REPEATS)}" for word, names in (("at", fields), ("in", rules)) if names
    ]
    return f" (also {', and '.join(parts)})" if parts else ""
