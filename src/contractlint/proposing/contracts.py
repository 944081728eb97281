"""Proposes contracts: the drift that an audit is sure of, then declarations that agree today."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.results import Audit, Group
from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import readable_parts_agree
from contractlint.contracts.counterparts import Profile, profile, try_profile
from contractlint.contracts.sides import read_side
from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.proposing.environment import environment_contracts
from contractlint.proposing.lookalikes import Pair
from contractlint.proposing.proposals import Proposal, rule_name

_MAX_COMPARED = 200
"""Copies of one large document make thousands of pairs, and a config has room for few."""


class _Agreement(Struct):
    name: str
    profiles: tuple[Profile, Profile]
    is_tied: bool
    """The audit has evidence that the two belong together; otherwise they only look alike."""

    @property
    def crosses_languages(self) -> bool:
        first, second = (language_of(found.side.options.path) for found in self.profiles)
        return first is not second

    @property
    def size(self) -> int:
        return self.profiles[0].count_shared(self.profiles[1])

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """No compiler sees both sides of a pair that crosses languages."""
        return not self.crosses_languages, not self.is_tied, -self.size


def propose_contracts(
    project: Project, audit: Audit, pairs: list[Pair], in_calls: set[Span]
) -> Iterator[Proposal]:
    """The most valuable first. `in_calls` has the fields that the rule on calls already compares."""

    def is_in_calls(found: Profile) -> bool:
        is_mostly_compared = len(found.places & in_calls) * 2 > len(found.places)
        return is_mostly_compared or found.side.options.path in audit.specs

    for name, declarations in _drifting(audit):
        # The rule on calls reports the drift from a spec, and knows which way the data goes.
        has_spec = any(options.path in audit.specs for options in declarations)
        profiles = (try_profile(project, options) for options in declarations)
        if not (has_spec and all(is_in_calls(found) for found in profiles if found)):
            yield _contract(name, declarations)
    for name, declarations in chain(audit.contracts, environment_contracts(project, audit)):
        yield _contract(name, declarations)
    tied = [found for group in audit.groups if group.is_confident for found in _agreeing(project, group)]
    # A namesake that differs is left out of its contract, so that it loosens nothing for the others.
    contracts: list[tuple[str, list[Profile]]] = []
    unguarded = [pair for pair in pairs if not all(map(is_in_calls, pair.profiles))]
    for agreement in sorted((*tied, *_alike(unguarded)), key=lambda agreement: agreement.rank):
        if all(map(is_in_calls, agreement.profiles)):
            continue
        known = next((members for _, members in contracts if _may_join(members, agreement.profiles)), None)
        if known is None:
            contracts.append((agreement.name, list(agreement.profiles)))
        else:
            known += [found for found in agreement.profiles if not any(_is_same(found, old) for old in known)]
    yield from (_contract(name, [found.side.options for found in members]) for name, members in contracts)


def _may_join(members: list[Profile], pair: tuple[Profile, Profile]) -> bool:
    """They share a declaration that both writes and reads, through which each agrees with every other."""
    shared = (found for found in pair if any(found.side.options == old.side.options for old in members))
    return any(found.side.options.side is None for found in shared)


def _is_same(first: Profile, second: Profile) -> bool:
    """A schema and the type that is inferred from it are written at the same places."""
    return first.side.key == second.side.key or (bool(first.places) and first.places == second.places)


def _drifting(audit: Audit) -> Iterator[tuple[str, list[DeclarationOptions]]]:
    paths: dict[str, set[str]] = {}
    for finding in audit.report().findings:
        paths.setdefault(finding.rule, set()).update(place.path for place in finding.locations)
    for group in audit.groups:
        if group.reported:
            named = [one for one in group.declarations if one.path in paths.get(group.name, ())]
            yield group.name, named if len(named) > 1 else group.declarations


def _agreeing(project: Project, group: Group) -> Iterator[_Agreement]:
    """Where one side only allows more than the other, it is held to that much, as a consumer."""
    by_reference = {options.at: options for options in group.declarations}
    for pair in group.pairs:
        first, second = by_reference[pair.first], by_reference[pair.second]
        trials = [(first, second)]
        if first.side is None and second.side is None:
            trials += [(first, replace(second, side="consumer")), (second, replace(first, side="consumer"))]
        for trial in trials:
            with suppress(InputError, RecursionError):
                left, right = (
                    read_side(project, options, index=index) for index, options in enumerate(trial)
                )
                if readable_parts_agree([left, right]):
                    yield _Agreement(group.name, (profile(left), profile(right)), is_tied=True)
                    break


def _alike(pairs: list[Pair]) -> Iterator[_Agreement]:
    """Small declarations in one language are often equal by chance."""
    likely = [
        (agreement, pair)
        for pair in pairs
        if pair.is_alike
        for agreement in [_Agreement(pair.profiles[0].name, pair.profiles, is_tied=False)]
        if pair.size >= 4 or agreement.crosses_languages
    ]
    likely.sort(key=lambda entry: entry[0].rank)
    return (agreement for agreement, pair in likely[:_MAX_COMPARED] if pair.agrees)


def _contract(name: str, declarations: list[DeclarationOptions]) -> Proposal:
    return Proposal("contracts", rule_name(name), {"declarations": list(map(_spelled, declarations))})


def _spelled(options: DeclarationOptions) -> Any:
    defaults = msgspec.to_builtins(DeclarationOptions(at=""))
    stated = {key: value for key, value in msgspec.to_builtins(options).items() if value != defaults[key]}
    return stated if len(stated) > 1 else options.at
