"""Calls that had an endpoint before a change, and have none now.

Where many calls fail together, one commit alone suggests that their server lives elsewhere. The earlier
commit shows that it was here.
"""

from collections.abc import Iterator

from contractlint.config.options import CallOptions
from contractlint.core.findings import Finding
from contractlint.endpoints.links import Link
from contractlint.endpoints.naming import caller_name
from contractlint.endpoints.survey import Survey
from contractlint.endpoints.wording import and_others, other_calls
from contractlint.since.base import Base

_UNANSWERED = ("missing", "absent", "outside")


def lost_calls(base: Base, options: CallOptions, rule: str, told: list[Finding]) -> Iterator[Finding]:
    """One finding for each file that lost endpoints. Calls that an error in `told` shows are left out."""
    survey = Survey(base.present, options)
    errors = (found for found in told if (found.code, found.severity) == ("missing-endpoint", "error"))
    shown = {route for finding in errors for route in finding.details}
    suspects = [link for link in survey.links if link.outcome in _UNANSWERED and link.route not in shown]
    servers = _former_servers(base, options) if suspects else {}
    by_server: dict[str, list[Link]] = {}
    for link in suspects:
        server = servers.get(_identity(link, {}))
        if server and not link.call.is_fallback and survey.liveness.is_live(link):
            by_server.setdefault(server, []).append(link)
    for server, links in by_server.items():
        first = links[0]
        caller = caller_name(base.present, first.call.span)
        yield Finding(
            code="missing-endpoint",
            rule=rule,
            message=f"nothing answers {first.route}, which {caller} calls{and_others(len(links) - 1)}"
            f"; {server} did before this change",
            locations=(first.call.span.locate(f"calls {first.route}"), *other_calls(links)),
            subject=("lost", server),
            details=tuple(sorted({link.route for link in links})),
            help="Bring the route back, or mend the call.",
        )


def _former_servers(base: Base, options: CallOptions) -> dict[object, str]:
    """The file that answered each call."""
    return {
        _identity(link, base.changes.renamed): link.endpoint.span.source.path
        for link in Survey(base.project, options).links
        if link.endpoint and not link.why
    }


def _identity(link: Link, renamed: dict[str, str]) -> object:
    """A call that now names another host was moved there on purpose."""
    call, path = link.call, link.call.span.source.path
    return renamed.get(path, path), call.method, call.host, call.path
