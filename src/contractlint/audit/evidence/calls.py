"""A call joins a client to the endpoint that answers it."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import Inventory
from contractlint.audit.results import Route
from contractlint.core.errors import InputError
from contractlint.core.findings import NOT_CHECKED, Finding
from contractlint.project.checkout import Project
from contractlint.project.memory import remember

if TYPE_CHECKING:
    from contractlint.endpoints.survey import Survey


class Calls(Struct):
    findings: list[Finding] = []
    counts: dict[str, int] = {}
    routes: list[Route] = []


def find(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    return ((finding, Effect.CALL) for finding in inventory.service(calls_of).findings)


def calls_of(inventory: Inventory) -> Calls:
    return remember(inventory.project, "calls", Calls, partial(_judge, inventory.project))


def survey_of(project: Project) -> "Survey | None":
    """A service of the project. What the cache has already answered needs none of these imports."""
    from contractlint.config.options import CallOptions
    from contractlint.endpoints.survey import Survey

    try:
        return Survey(project, CallOptions())
    except InputError:
        return None


def _judge(project: Project) -> Calls:
    from contractlint.endpoints.links import name_of
    from contractlint.rules.calls import DEFAULT_NAME, survey_findings

    survey = project.service(survey_of)
    if survey is None:
        return Calls()
    routes = {endpoint: Route(name_of(endpoint), endpoint.span.locate(), []) for endpoint in survey.endpoints}
    for link in survey.links:
        if link.endpoint in routes:
            routes[link.endpoint].callers.append(link.call.span.locate())
    calls = Calls(routes=list(routes.values()), counts=survey.counts() if survey.links or routes else {})
    if any(link.endpoint or (link.outcome == "missing" and link.nearest) for link in survey.links):
        # Nobody asked for these routes to be read, so those that cannot be are only a warning.
        calls.findings = [
            replace(
                finding,
                rule=DEFAULT_NAME,
                severity="warning" if finding.code in NOT_CHECKED else finding.severity,
            )
            for finding in survey_findings(survey, strict=False)
        ]
    return calls
