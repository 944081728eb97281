"""Chooses the rules to write: all that is unguarded, as far as it fits in a config that people will read."""

from collections.abc import Iterable

from msgspec import Struct

from contractlint.audit.auditing import audit
from contractlint.config.loading import Config
from contractlint.core.progress import Progress
from contractlint.pairing.catalog import Catalog
from contractlint.pairing.homes import folder_home
from contractlint.pairing.pairs import may_be_copies, namesake_pairs
from contractlint.project.checkout import Project
from contractlint.proposing.calls import fields_in, find_links, propose_calls, with_specs
from contractlint.proposing.contracts import propose_contracts
from contractlint.proposing.guarded import Guarded
from contractlint.proposing.imports import propose_import_rules
from contractlint.proposing.lists import equal_lists
from contractlint.proposing.mirrors import Mirrors
from contractlint.proposing.proposals import Proposal, gaps_of, name_apart

MAX_LINES = 80
"""Of rules. With its headings and comments, the file stays under a hundred."""
_MAX_UNREADABLE_FIELDS = 3


class Plan(Struct):
    proposals: list[Proposal] = []
    left_over: int = 0
    """How many more rules there was no room for."""
    unread: list[str] = []
    """Lines on what could not be read, and so has no rule."""

    def lines_by_section(self) -> dict[str, list[str]]:
        sections: dict[str, list[str]] = {}
        for proposal in self.proposals:
            sections.setdefault(proposal.section, []).extend(proposal.lines())
        return sections


def make_plan(project: Project, existing: Config, progress: Progress) -> Plan:
    audited = audit(project, progress)
    progress("Choosing rules", 0, 1)
    # Unlike an audit, a gate may hold two folders of one package to each other.
    catalog = Catalog(project, home_of=folder_home)
    pairs = [pair for pair in catalog.service(namesake_pairs) if may_be_copies(project, *pair.entries)]
    plan, guarded = Plan(unread=audited.unread_lines()), Guarded(project, existing, pairs)
    links = find_links(project)
    on_calls = propose_calls(links, guarded.callers(), has_tools=bool(audited.summary.get("compared_tools")))
    plan.proposals += with_specs(
        project, on_calls, [path for path in audited.specs if not guarded.has_spec(path)]
    )
    plan.proposals += [proposal for proposal in propose_import_rules(project) if not guarded.covers(proposal)]
    mirrors, lists = Mirrors(catalog, pairs, guarded), equal_lists(catalog, audited)
    _fill(plan, project, guarded, mirrors.of_namesakes())
    _fill(plan, project, guarded, mirrors.of_parts())
    _fill(plan, project, guarded, propose_contracts(project, audited, pairs, lists, fields_in(links)))
    name_apart(plan.proposals, existing.rules)
    return plan


def _fill(plan: Plan, project: Project, guarded: Guarded, proposals: Iterable[Proposal]) -> None:
    room = MAX_LINES - sum(len(proposal.lines()) for proposal in plan.proposals)
    for proposal in map(guarded.remainder, proposals):
        if proposal is None or not _make_checkable(project, proposal):
            continue
        if len(proposal.lines()) > room:
            plan.left_over += 1
        else:
            guarded.add(proposal)
            room -= len(proposal.lines())
            plan.proposals.append(proposal)


def _make_checkable(project: Project, proposal: Proposal) -> bool:
    """A contract does without the few fields that cannot be read. False if that does not suffice."""
    fields = {gap.field or "" for gap in gaps_of(project, proposal)}
    if not fields:
        return True
    if proposal.section != "contracts" or "" in fields or len(fields) > _MAX_UNREADABLE_FIELDS:
        return False
    proposal.options["ignore"] = sorted(fields)
    proposal.comment = "What is ignored cannot be read."
    return not gaps_of(project, proposal)
