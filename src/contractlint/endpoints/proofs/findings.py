"""The findings on all calls, each with whether it is proven, and with the kind of mistake that it shows."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from contractlint.core.findings import Finding
from contractlint.endpoints.breakages import Breakage
from contractlint.endpoints.matching import resource, segments
from contractlint.endpoints.path_parameters import parameter_findings
from contractlint.endpoints.proofs.callers import Callers
from contractlint.endpoints.proofs.drift import Harm
from contractlint.endpoints.proofs.routes import MissingRoutes
from contractlint.endpoints.survey import Survey
from contractlint.endpoints.unlinked import unlinked_findings
from contractlint.endpoints.verdicts import breakages
from contractlint.endpoints.wording import drift_findings
from contractlint.shapes.names import folded

_MANY = 5
"""So many missing routes are leftovers, and so many keys in another case a habit. Each is mended at once."""


def weighed_findings(survey: Survey) -> Iterator[tuple[Finding, bool]]:
    """There are none where no call reaches, or nearly reaches, a server of the checkout."""
    if not any(link.endpoint or (link.outcome == "missing" and link.nearest) for link in survey.links):
        return

    def subjects(some: Iterable[Breakage]) -> set[tuple[str, ...]]:
        return {finding.subject for finding in drift_findings(survey.project, some)}

    found = breakages(survey, strict=False)
    callers = Callers(survey, found)
    unanswered = [link for link in survey.links if link.outcome == "missing"]
    missing = {(link.cause,) for link in unanswered}
    gone = {(link.cause,) for link in filter(MissingRoutes(survey, callers).is_certain, unanswered)}
    proven = gone | subjects(filter(Harm(survey, callers).is_shown, found))
    recased = subjects(filter(_is_recased, found))
    kinds: dict[tuple[str, str, int], str] = {}
    for finding in (*unlinked_findings(survey, strict=False), *drift_findings(survey.project, found)):
        if finding.subject in recased and len(recased) >= _MANY:
            kind = "recased"
        else:
            kind = _mistake_kind(finding, len(gone if finding.subject in gone else missing))
        # A call that reaches two servers, as a command and over HTTP, is mended once.
        place = finding.locations[0]
        kind = kinds.setdefault((finding.code, place.path, place.line), kind)
        yield replace(finding, mistake_kind=kind), finding.subject in proven
    yield from ((finding, True) for finding in parameter_findings(survey))


def _is_recased(found: Breakage) -> bool:
    """Many keys in another case have one cause: a conversion that is missing, or one that was not seen."""
    written, read = found.mismatch.written, found.mismatch.read
    if written is None or read is None or found.mismatch.kind not in ("lacking", "extra"):
        return False
    return folded(written.name) == folded(read.name)


def _mistake_kind(finding: Finding, missing_routes: int) -> str:
    """One file's calls to neighbouring routes are mended together, as are the keys of one call."""
    place = finding.locations[0]
    if finding.code == "missing-endpoint" and missing_routes >= _MANY:
        return finding.code
    if finding.code == "missing-endpoint":
        path = place.label.rpartition(" ")[2]
        return f"{place.path} {resource(segments(path)) if path.startswith('/') else ''}"
    if finding.code == "nullable-drift":
        return f"{place.path} {finding.code}"
    if finding.code in ("field-drift", "required-drift"):
        # The keys of one call may be declared in several files.
        call = next((one for one in finding.locations if one.label.startswith("calls ")), place)
        return f"{call.path} {finding.help} {finding.details}"
    # A value that is spelled in two ways fails in requests and in responses.
    paths = sorted(location.path for location in finding.locations[:2])
    return f"{paths} {finding.code} {finding.field.rpartition('.')[2]}" if finding.field else ""
