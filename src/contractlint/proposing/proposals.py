"""A rule that is not written down yet, and the means to try it."""

import re
from collections.abc import Container, Iterable
from typing import Any

from msgspec import Struct

from contractlint.config.loading import CONFIG_NAME, Config, read_config
from contractlint.config.options import Aspect
from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding
from contractlint.core.source import Source
from contractlint.project.checkout import Project
from contractlint.proposing.writing import rule_lines
from contractlint.running import run_rule
from contractlint.suppressions.coverage import Coverage


class Proposal(Struct):
    section: str
    name: str
    options: dict[str, Any]
    """As the config spells them."""
    comment: str = ""
    aspect: Aspect | None = None
    """Of a contract: a mirror that compares only this would do its work."""

    def lines(self) -> list[str]:
        return rule_lines(self.name, self.options, self.comment)


def errors_of(project: Project, proposal: Proposal) -> list[Finding]:
    config = _config_of(project, proposal)
    try:
        findings = run_rule(project, config.rules[proposal.name])
    except UsageError as error:
        place = config.sources[0].span().locate()
        return [Finding(code="unresolved", message=str(error), locations=(place,), subject=())]
    return [found for found in findings if found.severity == "error"]


def gaps_of(project: Project, proposal: Proposal) -> list[Finding]:
    """Its findings that no baseline can hold. With any of those, `check` would fail from the first day."""
    errors = errors_of(project, proposal)
    return list(filter(Coverage(_config_of(project, proposal), ()).is_gap, errors)) if errors else []


def _config_of(project: Project, proposal: Proposal) -> Config:
    return read_config(project, Source(CONFIG_NAME, "\n".join([f"{proposal.section}:", *proposal.lines()])))


def rule_name(*words: str) -> str:
    text = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", "-".join(words))
    return re.sub(r"[\W_]+", "-", text).strip("-").lower() or "rule"


def name_apart(proposals: Iterable[Proposal], taken: Container[str]) -> None:
    given: set[str] = set()
    for proposal in proposals:
        stem, number = proposal.name, 1
        while proposal.name in taken or proposal.name in given:
            number += 1
            proposal.name = f"{stem}-{number}"
        given.add(proposal.name)
