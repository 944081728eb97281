"""Proposes contracts: the drift that an audit is sure of, then declarations that agree today."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any

import msgspec

from contractlint.audit.results import Audit, Group
from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import sides_agree
from contractlint.contracts.counterparts import Profile, profile
from contractlint.contracts.sides import read_side
from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.project.checkout import Project
from contractlint.proposing.lookalikes import Pair
from contractlint.proposing.proposals import Proposal, rule_name

_Named = tuple[str, tuple[Profile, Profile]]


def propose_contracts(
    project: Project, audit: Audit, pairs: list[Pair], in_calls: set[Span]
) -> Iterator[Proposal]:
    """The most valuable first. `in_calls` has the fields that the rule on calls already compares."""
    yield from _drifting(audit)
    tied = [named for group in audit.groups if group.is_confident for named in _agreeing(project, group)]
    alike = [
        (pair.profiles[0].name, pair.profiles) for pair in sorted(filter(_is_worth_a_rule, pairs), key=_rank)
    ]
    # A namesake that differs is left out of its contract, so that it loosens nothing for the others.
    contracts: list[tuple[str, list[Any]]] = []
    for name, profiles in (*tied, *alike):
        if all(len(found.places & in_calls) * 2 > len(found.places) for found in profiles):
            continue
        declarations = [_spelled(found.side.options) for found in profiles]
        known = next(
            (members for _, members in contracts if any(one in members for one in declarations)), None
        )
        if known is None:
            contracts.append((name, declarations))
        else:
            known += [one for one in declarations if one not in known]
    yield from (
        Proposal("contracts", rule_name(name), {"declarations": members}) for name, members in contracts
    )


def _drifting(audit: Audit) -> Iterator[Proposal]:
    paths: dict[str, set[str]] = {}
    for finding in audit.report().findings:
        paths.setdefault(finding.rule, set()).update(place.path for place in finding.locations)
    for group in audit.groups:
        if group.name in paths:
            named = [one for one in group.declarations if one.at.partition("#")[0] in paths[group.name]]
            declarations = list(map(_spelled, named if len(named) > 1 else group.declarations))
            yield Proposal("contracts", rule_name(group.name), {"declarations": declarations})


def _agreeing(project: Project, group: Group) -> Iterator[_Named]:
    profiles = []
    for index, options in enumerate(group.declarations):
        with suppress(InputError, RecursionError):
            profiles.append(profile(read_side(project, options, index=index)))
    for left, right in combinations(profiles, 2):
        with suppress(InputError, RecursionError):
            if not left.is_derived_with(right) and sides_agree([left.side, right.side]):
                yield group.name, (left, right)


def _spelled(options: DeclarationOptions) -> Any:
    defaults = msgspec.to_builtins(DeclarationOptions(at=""))
    stated = {key: value for key, value in msgspec.to_builtins(options).items() if value != defaults[key]}
    return stated if len(stated) > 1 else options.at


def _crosses_languages(pair: Pair) -> bool:
    return pair.homes[0].language != pair.homes[1].language


def _is_worth_a_rule(pair: Pair) -> bool:
    """Small declarations in one language are often equal by chance."""
    return pair.is_alike and (pair.size >= 4 or _crosses_languages(pair)) and pair.agrees


def _rank(pair: Pair) -> tuple[bool, int]:
    return not _crosses_languages(pair), -pair.size
