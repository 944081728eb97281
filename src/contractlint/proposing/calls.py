"""Proposes the rule on calls."""

from contractlint.config.options import CallOptions
from contractlint.core.errors import InputError
from contractlint.endpoints.survey import Survey
from contractlint.project.checkout import Project
from contractlint.proposing.proposals import Proposal
from contractlint.rules.calls import DEFAULT_NAME

_MAX_LISTED = 12


def propose_calls(project: Project) -> list[Proposal]:
    """Calls to routes that cannot be read would fail `check` for good, so the rule names them as left out."""
    try:
        links = Survey(project, CallOptions()).links
    except InputError:
        return []
    if not any(link.endpoint for link in links):
        return []
    hidden = sorted({link.route for link in links if link.outcome == "hidden"})
    if not hidden:
        return [Proposal("calls", DEFAULT_NAME, {})]
    linked = [link.route.partition(" ")[2] for link in links if link.endpoint]
    if len(hidden) > _MAX_LISTED:
        hidden = sorted({_widened(route, linked) for route in hidden})
    comment = "The ignored calls lead to routes that cannot be read; `contractlint endpoints` says why."
    return [Proposal("calls", DEFAULT_NAME, {"ignore": hidden}, comment)]


def _widened(route: str, linked: list[str]) -> str:
    """The shortest prefix under which no call is linked, so that nothing that can be checked is left out."""
    steps = route.partition(" ")[2].split("/")
    for length in range(2, len(steps) + 1):
        prefix = "/".join(steps[:length])
        if not any(f"{path}/".startswith(f"{prefix}/") for path in linked):
            return f"* {prefix}/**"
    return route
