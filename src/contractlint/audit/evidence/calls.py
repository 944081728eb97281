"""A call joins a client to the endpoint that answers it."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import Inventory
from contractlint.audit.results import Route
from contractlint.core.findings import NOT_CHECKED, Finding, Location
from contractlint.endpoints.clients.finding import start_early
from contractlint.endpoints.contents import common_fields
from contractlint.pairing.catalog import CONTAINED
from contractlint.project.checkout import Project
from contractlint.project.memory import remember
from contractlint.shapes.model import Field, Shape

if TYPE_CHECKING:
    from contractlint.endpoints.survey import Survey


class Calls(Struct):
    findings: list[Finding] = []
    counts: dict[str, int] = {}
    routes: list[Route] = []
    doubted: set[str] = set()
    """The ids of the findings that are errors to the rule on calls, and only warnings here."""
    judged_lines: set[tuple[str, int]] = set()
    """Those of the fields that a call compares with their true counterparts."""


def start(inventory: Inventory) -> None:
    start_early(inventory.project)


def find(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    return ((finding, Effect.CALL) for finding in inventory.service(calls_of).findings)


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

    return Survey(project, CallOptions(), must_wait=False)


def _judge(project: Project) -> Calls:
    from contractlint.endpoints.links import name_of
    from contractlint.endpoints.proofs.findings import weighed_findings
    from contractlint.rules.calls import DEFAULT_NAME

    survey = project.service(survey_of)
    routes = {endpoint: Route(name_of(endpoint), endpoint.span.locate(), []) for endpoint in survey.endpoints}
    for link in survey.links:
        if link.endpoint in routes:
            routes[link.endpoint].callers.append(link.call.span.locate())
    has_ends = survey.links or routes or survey.tools.all
    calls = Calls(routes=list(routes.values()))
    calls.findings += (replace(finding, rule=DEFAULT_NAME) for finding in survey.tools.findings(strict=False))
    calls.judged_lines = _judged_lines(survey)
    for finding, is_sure in weighed_findings(survey):
        named = replace(finding, rule=DEFAULT_NAME)
        # Nobody asked for these routes to be read, so those that cannot be are only a warning.
        if named.code in NOT_CHECKED:
            named = replace(named, severity="warning")
        elif named.severity == "error" and not is_sure:
            named = replace(named, severity="warning")
            calls.doubted.add(named.id)
        calls.findings.append(named)
    calls.counts = survey.counts() if has_ends else {}
    return calls


def _judged_lines(survey: "Survey") -> set[tuple[str, int]]:
    from contractlint.endpoints.breakages import PARTS, part_of

    shapes, endpoints = set(), set(survey.endpoints)
    for link in survey.links:
        for part in PARTS if link.endpoint in endpoints and not link.why else ():
            ours, theirs = (part_of(end.exchange, part) for end in (link.call, link.endpoint) if end)
            if ours and theirs:
                shapes.add((part, ours.writes, theirs.writes))
    spans = {field.span for compared in shapes for field in _judged_fields(*compared)}
    return {(span.source.path, span.source.position(span.start)[0]) for span in spans}


def _judged_fields(part: str, client: Shape, server: Shape) -> list[Field]:
    """Where a request may leave out what its server requires, the call is not shown to be safe."""
    fields = common_fields(client, server)
    required = {field.name for field in common_fields(server, server) if not field.optional}
    unsafe = {field.name for field in fields if field.optional} & required if part != "response" else set()
    return [field for field in fields if field.name not in unsafe]
