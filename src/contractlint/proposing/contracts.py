"""Proposes contracts: the drift that an audit is sure of, then declarations that agree today."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.results import Audit, Group
from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import readable_parts_agree, sides_agree
from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.pairing.entries import Entry, place, read_entry
from contractlint.pairing.homes import folder_home
from contractlint.pairing.pairs import Pair, are_alike
from contractlint.project.checkout import Project
from contractlint.proposing.environment import environment_contracts
from contractlint.proposing.proposals import Proposal, rule_name

_MAX_COMPARED = 200
"""Copies of one large document make thousands of pairs, and a config has room for few."""


class _Agreement(Struct):
    name: str
    pair: Pair
    is_tied: bool
    """The audit has evidence that the two belong together; otherwise they only look alike."""

    @property
    def crosses_languages(self) -> bool:
        return self.pair.first.home.language != self.pair.second.home.language

    @property
    def rank(self) -> tuple[int, ...]:
        """No compiler sees both sides of a pair that crosses languages, and nothing else guards a list."""
        is_list = self.pair.first.form == "values" and self.pair.size > 1
        merits = (self.pair.is_in_code, is_list, self.crosses_languages, self.is_tied)
        return (*(not merit for merit in merits), -self.pair.size)


def propose_contracts(
    project: Project, audit: Audit, pairs: list[Pair], lists: Iterable[Pair], in_calls: set[Span]
) -> Iterator[Proposal]:
    """The most valuable first. `in_calls` has the fields that the rule on calls already compares."""
    compared = set(map(place, in_calls))

    def is_in_calls(entry: Entry) -> bool:
        is_mostly_compared = entry.form != "values" and len(entry.sources & compared) * 2 > len(entry.sources)
        return is_mostly_compared or entry.path in audit.specs

    for name, declarations in _drifting(audit):
        # The rule on calls reports the drift from a spec, and knows which way the data goes.
        has_spec = any(options.path in audit.specs for options in declarations)
        entries = _read(project, declarations)
        if not (has_spec and all(map(is_in_calls, entries))):
            yield _contract(name, declarations, entries)
    for name, declarations in chain(audit.contracts, environment_contracts(project, audit)):
        yield _contract(name, declarations, [])
    agreements = [
        *(found for group in audit.groups if group.is_confident for found in _tied(project, group)),
        *_alike(project, [pair for pair in pairs if not all(map(is_in_calls, pair.entries))]),
        *(
            _Agreement(max(held.first.name, held.second.name, key=len), held, is_tied=False)
            for pair in islice(lists, _MAX_COMPARED)
            if (held := _agreeing(project, pair.first.options, pair.second.options))
        ),
    ]
    agreements = [found for found in agreements if not all(map(is_in_calls, found.pair.entries))]
    # The many copies of a document would make the contracts between code too long to fit.
    for is_in_code in (True, False):
        yield from _joined([found for found in agreements if found.pair.is_in_code is is_in_code])


def _joined(agreements: list[_Agreement]) -> Iterator[Proposal]:
    """A namesake that differs is left out of its contract, so that it loosens nothing for the others."""
    contracts: list[tuple[str, list[Entry]]] = []
    for agreement in sorted(agreements, key=lambda agreement: agreement.rank):
        two = agreement.pair.entries
        known = next((members for _, members in contracts if _may_join(members, two)), None)
        if known is None:
            contracts.append((agreement.name, list(two)))
        else:
            known += [entry for entry in two if not any(_is_same(entry, old) for old in known)]
    yield from (_contract(name, [entry.options for entry in members], members) for name, members in contracts)


def _may_join(members: list[Entry], pair: tuple[Entry, Entry]) -> bool:
    """They share a declaration that both writes and reads, through which each agrees with every other."""
    shared = (entry for entry in pair if any(entry.options == old.options for old in members))
    return any(entry.options.side is None for entry in shared)


def _is_same(first: Entry, second: Entry) -> bool:
    """A schema and the type that is inferred from it are written at the same places."""
    return first.at == second.at or (bool(first.sources) and first.sources == second.sources)


def _read(project: Project, declarations: Iterable[DeclarationOptions]) -> list[Entry]:
    """Those that can be read."""
    entries = []
    for options in declarations:
        with suppress(InputError, RecursionError):
            entries.append(read_entry(project, options, folder_home(project, options.path)))
    return entries


def _drifting(audit: Audit) -> Iterator[tuple[str, list[DeclarationOptions]]]:
    paths: dict[str, set[str]] = {}
    for finding in audit.report().findings:
        paths.setdefault(finding.rule, set()).update(place.path for place in finding.locations)
    for group in audit.groups:
        if group.reported:
            named = [one for one in group.declarations if one.path in paths.get(group.name, ())]
            yield group.name, named if len(named) > 1 else group.declarations


def _tied(project: Project, group: Group) -> Iterator[_Agreement]:
    by_reference = {options.at: options for options in group.declarations}
    for pair in group.pairs:
        if held := _agreeing(project, by_reference[pair.first], by_reference[pair.second]):
            yield _Agreement(group.name, held, is_tied=True)


def _agreeing(project: Project, first: DeclarationOptions, second: DeclarationOptions) -> Pair | None:
    """Where one side only allows more than the other, it is held to that much, as a consumer."""
    trials = [(first, second)]
    if first.side is None and second.side is None:
        trials += [(first, replace(second, side="consumer")), (second, replace(first, side="consumer"))]
    for trial in trials:
        with suppress(InputError, RecursionError):
            one, other = (read_entry(project, each, folder_home(project, each.path)) for each in trial)
            if readable_parts_agree([one.side(project), other.side(project, 1)]):
                return Pair(one, other)
    return None


def _alike(project: Project, pairs: list[Pair]) -> Iterator[_Agreement]:
    """Small declarations in one language are often equal by chance."""
    alike = (_Agreement(pair.first.name, pair, is_tied=False) for pair in pairs if are_alike(*pair.entries))
    likely = [one for one in alike if one.pair.size >= (2 if one.crosses_languages else 4)]
    for agreement in sorted(likely, key=lambda one: one.rank)[:_MAX_COMPARED]:
        if sides_agree([entry.side(project, index) for index, entry in enumerate(agreement.pair.entries)]):
            yield agreement


def _contract(name: str, declarations: list[DeclarationOptions], entries: list[Entry]) -> Proposal:
    options = {"declarations": list(map(_spelled, declarations))}
    is_on_lists = bool(entries) and all(
        entry.form == "values" and len(entry.members) > 1 for entry in entries
    )
    return Proposal("contracts", rule_name(name), options, aspect="values" if is_on_lists else None)


def _spelled(options: DeclarationOptions) -> Any:
    defaults = msgspec.to_builtins(DeclarationOptions(at=""))
    stated = {key: value for key, value in msgspec.to_builtins(options).items() if value != defaults[key]}
    return stated if len(stated) > 1 else options.at
