"""Proposes contracts: those that an audit is sure of, then namesakes that agree today."""

from collections.abc import Iterator
from typing import Any

import msgspec

from contractlint.audit.results import Audit
from contractlint.config.options import DeclarationOptions
from contractlint.proposing.lookalikes import Pair
from contractlint.proposing.proposals import Proposal, rule_name


def propose_contracts(audit: Audit, pairs: list[Pair]) -> Iterator[Proposal]:
    """The most valuable first. One may repeat an earlier one."""
    failing = {finding.rule for finding in audit.findings if finding.severity == "error"}
    sure = [group for group in audit.groups if group.is_confident or group.name in failing]
    for group in sorted(sure, key=lambda group: group.name not in failing):
        declarations = list(map(_spelled, group.declarations))
        yield Proposal("contracts", rule_name(group.name), {"declarations": declarations})
    for name, references in _agreeing(pairs):
        yield Proposal("contracts", rule_name(name), {"declarations": references})


def _spelled(options: DeclarationOptions) -> Any:
    stated = {key: value for key, value in msgspec.to_builtins(options).items() if value or key == "field"}
    stated = {key: value for key, value in stated.items() if value is not None}
    return stated if len(stated) > 1 else options.at


def _agreeing(pairs: list[Pair]) -> list[tuple[str, list[str]]]:
    """A namesake that differs is left out of its contract, so that it loosens nothing for the others."""
    contracts: list[tuple[str, list[str]]] = []
    for pair in sorted(filter(_is_worth_a_rule, pairs), key=_rank):
        known = next((members for _, members in contracts if set(pair.references) & set(members)), None)
        if known is None:
            contracts.append((pair.profiles[0].name, list(pair.references)))
        else:
            known += [reference for reference in pair.references if reference not in known]
    return contracts


def _crosses_languages(pair: Pair) -> bool:
    return pair.homes[0].language != pair.homes[1].language


def _is_worth_a_rule(pair: Pair) -> bool:
    """Small declarations in one language are often equal by chance."""
    return pair.is_alike and (pair.size >= 3 or _crosses_languages(pair)) and pair.agrees


def _rank(pair: Pair) -> tuple[bool, int]:
    return not _crosses_languages(pair), -pair.size
