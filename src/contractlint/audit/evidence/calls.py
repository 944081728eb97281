"""A call joins a client to the endpoint that answers it."""

import posixpath
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import CONTAINED, Inventory
from contractlint.audit.results import Route
from contractlint.core.findings import NOT_CHECKED, Finding, Location
from contractlint.project.checkout import Project
from contractlint.project.memory import remember

if TYPE_CHECKING:
    from contractlint.endpoints.survey import Survey


class Calls(Struct):
    findings: list[Finding] = []
    counts: dict[str, int] = {}
    routes: list[Route] = []
    judged_lines: set[tuple[str, int]] = set()
    """Those of the fields that a call compares with their true counterparts."""


def find(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    for finding in inventory.service(calls_of).findings:
        # A key that nothing reads is only lost. The other findings make a call fail, or misread its answer.
        yield finding, Effect.FIELD if " never reads " in finding.message else Effect.CALL


def calls_of(inventory: Inventory) -> Calls:
    try:
        return remember(inventory.project, "calls", Calls, partial(_judge, inventory.project))
    except CONTAINED as error:
        message = f"no call was checked: {getattr(error, 'message', None) or repr(error)}"
        return Calls([Finding(code="unreadable", message=message, locations=(Location(".", 1),), subject=())])


def survey_of(project: Project) -> "Survey":
    """A service of the project. What the cache has already answered needs none of these imports."""
    from contractlint.config.options import CallOptions
    from contractlint.endpoints.survey import Survey

    return Survey(project, CallOptions())


def _judge(project: Project) -> Calls:
    from contractlint.endpoints.breakages import PARTS, part_of
    from contractlint.endpoints.contents import common_fields
    from contractlint.endpoints.links import name_of
    from contractlint.rules.calls import DEFAULT_NAME, survey_findings

    survey = project.service(survey_of)
    routes = {endpoint: Route(name_of(endpoint), endpoint.span.locate(), []) for endpoint in survey.endpoints}
    shapes = set()
    for link in survey.links:
        if link.endpoint in routes:
            routes[link.endpoint].callers.append(link.call.span.locate())
            for part in PARTS if link.endpoint and not link.why else ():
                ours, theirs = (part_of(end.exchange, part) for end in (link.call, link.endpoint))
                shapes |= {(ours.writes, theirs.writes)} if ours and theirs else set()
    spans = {field.span for two in shapes for field in common_fields(*two)}
    has_ends = survey.links or routes or survey.tools.all
    calls = Calls(routes=list(routes.values()), counts=survey.counts() if has_ends else {})
    calls.findings += (replace(finding, rule=DEFAULT_NAME) for finding in survey.tools.findings(strict=False))
    calls.judged_lines = {(span.source.path, span.source.position(span.start)[0]) for span in spans}
    if any(link.endpoint or (link.outcome == "missing" and link.nearest) for link in survey.links):
        for finding in survey_findings(survey, strict=False):
            # Nobody asked for these routes to be read, so those that cannot be are only a warning.
            severity = "warning" if finding.code in NOT_CHECKED else finding.severity
            calls.findings.append(
                replace(finding, rule=DEFAULT_NAME, severity=severity, habit=_habit(finding))
            )
    return calls


def _habit(finding: Finding) -> str:
    """One file's calls to neighbouring routes are mended together, as are the keys of one message."""
    place = finding.locations[0]
    if finding.code == "missing-endpoint":
        return f"{place.path} {posixpath.dirname(place.label.rpartition(' ')[2])}"
    if finding.code in ("field-drift", "required-drift"):
        return f"{place.path} {finding.help} {finding.details}"
    # A value that is spelled in two ways fails in requests and in responses.
    paths = sorted(location.path for location in finding.locations[:2])
    return f"{paths} {finding.code} {finding.field.rpartition('.')[2]}" if finding.field else ""
