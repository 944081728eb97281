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
from contractlint.endpoints.matching import resource, segments
from contractlint.pairing.catalog import CONTAINED
from contractlint.project.checkout import Project
from contractlint.project.memory import remember
from contractlint.shapes.model import Field, Shape
from contractlint.shapes.names import folded

if TYPE_CHECKING:
    from contractlint.endpoints.breakages import Breakage
    from contractlint.endpoints.survey import Survey

_MANY_ROUTES = 5
"""A client that misses so many has kept its leftovers, which are cleared out at once."""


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
    from contractlint.endpoints.breakages import PARTS, part_of
    from contractlint.endpoints.links import name_of
    from contractlint.endpoints.proofs.callers import Callers
    from contractlint.endpoints.proofs.drift import Harm
    from contractlint.endpoints.proofs.routes import MissingRoutes
    from contractlint.endpoints.unlinked import unlinked_findings
    from contractlint.endpoints.verdicts import breakages
    from contractlint.endpoints.wording import drift_findings
    from contractlint.rules.calls import DEFAULT_NAME

    survey = project.service(survey_of)
    routes = {endpoint: Route(name_of(endpoint), endpoint.span.locate(), []) for endpoint in survey.endpoints}
    shapes = set()
    for link in survey.links:
        if link.endpoint in routes:
            routes[link.endpoint].callers.append(link.call.span.locate())
            for part in PARTS if link.endpoint and not link.why else ():
                ours, theirs = (part_of(end.exchange, part) for end in (link.call, link.endpoint))
                shapes |= {(part, ours.writes, theirs.writes)} if ours and theirs else set()
    spans = {field.span for compared in shapes for field in _judged_fields(*compared)}
    has_ends = survey.links or routes or survey.tools.all
    calls = Calls(routes=list(routes.values()), counts=survey.counts() if has_ends else {})
    calls.findings += (replace(finding, rule=DEFAULT_NAME) for finding in survey.tools.findings(strict=False))
    calls.judged_lines = {(span.source.path, span.source.position(span.start)[0]) for span in spans}
    if any(link.endpoint or (link.outcome == "missing" and link.nearest) for link in survey.links):
        found = breakages(survey, strict=False)
        callers = Callers(survey, found)
        harm, missing_routes = Harm(survey, callers), MissingRoutes(survey, callers)
        sure = {finding.subject for finding in drift_findings(project, filter(harm.is_shown, found))}
        missing = {(link.cause,) for link in survey.links if link.outcome == "missing"}
        gone = {
            (link.cause,)
            for link in survey.links
            if link.outcome == "missing" and missing_routes.is_certain(link)
        }
        sure |= gone
        recased = {finding.subject for finding in drift_findings(project, filter(_is_recased, found))}
        kinds: dict[tuple[str, str, int], str] = {}
        for finding in (*unlinked_findings(survey, strict=False), *drift_findings(project, found)):
            # A call that reaches two servers, as a command and over HTTP, is mended once.
            place = (finding.code, finding.locations[0].path, finding.locations[0].line)
            routes_like_it = gone if finding.subject in gone else missing
            is_habit = finding.subject in recased and len(recased) >= _MANY_ROUTES
            kind = kinds.setdefault(
                place, "recased" if is_habit else _mistake_kind(finding, len(routes_like_it))
            )
            named = replace(finding, rule=DEFAULT_NAME, mistake_kind=kind)
            if (
                finding.severity == "error"
                and finding.code not in NOT_CHECKED
                and finding.subject not in sure
            ):
                calls.doubted.add(named.id)
            # Nobody asked for these routes to be read, so those that cannot be are only a warning.
            is_doubt = finding.code in NOT_CHECKED or named.id in calls.doubted
            calls.findings.append(replace(named, severity="warning") if is_doubt else named)
    return calls


def _is_recased(found: "Breakage") -> bool:
    """Many keys in another case have one cause: a conversion that is missing, or one that was not seen."""
    written, read = found.mismatch.written, found.mismatch.read
    is_of_key = found.mismatch.kind in ("lacking", "extra")
    return (
        is_of_key and written is not None and read is not None and folded(written.name) == folded(read.name)
    )


def _judged_fields(part: str, client: Shape, server: Shape) -> list[Field]:
    """Where a request may leave out what its server requires, the call is not shown to be safe."""
    fields = common_fields(client, server)
    required = {field.name for field in common_fields(server, server) if not field.optional}
    unsafe = {field.name for field in fields if field.optional} & required if part != "response" else set()
    return [field for field in fields if field.name not in unsafe]


def _mistake_kind(finding: Finding, missing_routes: int) -> str:
    """One file's calls to neighbouring routes are mended together, as are the keys of one message."""
    place = finding.locations[0]
    if finding.code == "missing-endpoint" and missing_routes >= _MANY_ROUTES:
        return finding.code
    if finding.code == "missing-endpoint":
        path = place.label.rpartition(" ")[2]
        return f"{place.path} {resource(segments(path)) if path.startswith('/') else ''}"
    if finding.code == "nullable-drift":
        return f"{place.path} {finding.code}"
    if finding.code in ("field-drift", "required-drift"):
        return f"{place.path} {finding.help} {finding.details}"
    # A value that is spelled in two ways fails in requests and in responses.
    paths = sorted(location.path for location in finding.locations[:2])
    return f"{paths} {finding.code} {finding.field.rpartition('.')[2]}" if finding.field else ""
