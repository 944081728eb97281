"""The parameters that a handler reads from its path, held to those that its route names."""

from collections.abc import Iterator

from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.endpoints.links import name_of
from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.servers.routers import parameter_names
from contractlint.endpoints.survey import Survey


def parameter_findings(survey: Survey) -> Iterator[Finding]:
    """A read of a name that the route lacks, beside a name that nothing reads, is half of a rename.

    Only the handlers that calls reach are looked at, since those have been read already.
    """
    told: set[Span] = set()
    for endpoint in dict.fromkeys(link.endpoint for link in survey.links if link.endpoint):
        named = parameter_names(endpoint.path)
        if not named or not endpoint.is_mounted or "{*" in endpoint.path:
            continue
        read = endpoint.exchange.read_path_keys()
        unread = sorted(named - read.keys())
        for name, span in read.items() if unread else ():
            if name not in named and span not in told and not _serves_other_route(survey, name, span):
                told.add(span)
                yield _finding(endpoint, name, span, unread)


def _serves_other_route(survey: Survey, name: str, span: Span) -> bool:
    """One function may answer several routes, and read the parameters of each."""
    others = (one for one in survey.endpoints if name in parameter_names(one.path) or not one.is_mounted)
    return any(other.exchange.read_path_keys().get(name) == span for other in others)


def _finding(endpoint: Endpoint, name: str, span: Span, unread: list[str]) -> Finding:
    listed = ", ".join(f"`{one}`" for one in unread)
    return Finding(
        code="field-drift",
        message=f"{name_of(endpoint)} has no path parameter `{name}`, which its handler reads",
        locations=(span.locate(f"reads `{name}`"), endpoint.span.locate(f"names {listed}")),
        subject=("parameter", name_of(endpoint), name),
        field=name,
        help="Use one name in the route and in its handler.",
    )
