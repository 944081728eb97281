"""Proposes the rules on calls, and on the documents that describe their endpoints."""

from msgspec.structs import replace

from contractlint.config.options import CallOptions
from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.breakages import PARTS, part_of
from contractlint.endpoints.contents import field_spans
from contractlint.endpoints.elsewhere import seems_elsewhere
from contractlint.endpoints.links import Link
from contractlint.endpoints.survey import Survey
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher, literal
from contractlint.proposing.proposals import Proposal, gaps_of, rule_name
from contractlint.rules.calls import DEFAULT_NAME

_MAX_LISTED = 12


def find_links(project: Project) -> list[Link]:
    try:
        return Survey(project, CallOptions()).links
    except InputError:
        return []


def fields_in(links: list[Link]) -> set[Span]:
    """Where the fields are declared that either end of a linked call sends or expects."""
    ends = {end for link in links if link.endpoint for end in (link.call, link.endpoint)}
    parts = (part_of(end.exchange, part) for end in ends for part in PARTS)
    return {span for declaration in parts if declaration for span in field_spans(declaration.writes)}


def propose_calls(links: list[Link], guarded: list[str], *, has_tools: bool = False) -> list[Proposal]:
    """Calls to routes that cannot be read would fail `check` for good, so the rule names them as left out.

    `guarded` has the globs of the callers that other rules cover.
    """
    is_guarded = glob_matcher(guarded)
    links = [link for link in links if not is_guarded(link.call.span.source.path)]
    if (guarded or not has_tools) and not any(link.endpoint for link in links):
        return []
    linked = [_route(link).partition(" ")[2] for link in links if link.endpoint]
    options = {"from": ["**", *(f"!{glob}" for glob in guarded)]} if guarded else {}
    options["elsewhere"] = sorted({_widened(_route(link), linked) for link in links if seems_elsewhere(link)})
    hidden = sorted({_route(link) for link in links if link.outcome == "hidden"})
    if not hidden:
        return [Proposal("calls", DEFAULT_NAME, options, "`elsewhere` lists the routes of other servers.")]
    if len(hidden) > _MAX_LISTED:
        hidden = sorted({_widened(route, linked) for route in hidden})
    comment = "The ignored calls lead to routes that cannot be read; `contractlint endpoints` says why."
    return [Proposal("calls", DEFAULT_NAME, {**options, "ignore": hidden}, comment)]


def with_specs(project: Project, rules: list[Proposal], specs: list[str]) -> list[Proposal]:
    """The first document joins the new rule on calls, if any. Each other gets a rule with no callers."""
    rules = list(rules)
    for spec in specs:
        if rules and "spec" not in rules[0].options:
            joined = replace(rules[0], options={"spec": spec, **rules[0].options})
            rules[0] = rules[0] if gaps_of(project, joined) else joined
        else:
            alone = Proposal("calls", rule_name(spec, "meets-code"), {"from": literal(spec), "spec": spec})
            rules += [] if gaps_of(project, alone) else [alone]
    return rules


def _route(link: Link) -> str:
    """As a glob spells it, which a command's name in a message is not."""
    return f"{link.call.method or '*'} /{'/'.join(link.path)}"


def _widened(route: str, linked: list[str]) -> str:
    """The shortest prefix under which no call is linked, so that nothing that can be checked is left out."""
    steps = route.partition(" ")[2].split("/")
    for length in range(2, len(steps) + 1):
        prefix = "/".join(steps[:length])
        if not any(f"{path}/".startswith(f"{prefix}/") for path in linked):
            return f"* {prefix}/**"
    return route
