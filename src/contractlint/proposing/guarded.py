"""Tells whether the rules so far already do what a proposed one would."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import msgspec
from msgspec.structs import replace

from contractlint.config.loading import Config
from contractlint.config.options import listed
from contractlint.endpoints.scope import Scope
from contractlint.pairing.names import stem
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher, is_exception
from contractlint.proposing.lookalikes import Pair
from contractlint.proposing.mirrors import MIN_PAIRS
from contractlint.proposing.proposals import Proposal


class Guarded:
    def __init__(self, project: Project, config: Config, pairs: list[Pair]) -> None:
        self._project = project
        self._rules: list[Proposal] = []
        self._mirrors: list[list[Callable[[str], object]]] = []
        self._namesakes: dict[str, set[str]] = {}
        for pair in pairs:
            self._namesakes.setdefault(pair.stem, set()).update(pair.references)
        for rule in config.rules.values():
            self.add(Proposal(rule.section, rule.name, msgspec.to_builtins(rule.options)))

    def add(self, proposal: Proposal) -> None:
        self._rules.append(proposal)
        if proposal.section == "mirrors":
            sides = (glob for glob in _references(proposal, "sides") if not is_exception(glob))
            self._mirrors.append([glob_matcher([glob]) for glob in sides])

    def remainder(self, proposal: Proposal) -> Proposal | None:
        """What the proposal adds. Of declarations that are held to each other, a contract needs only one."""
        if proposal.section != "contracts":
            return None if self.covers(proposal) else proposal
        entries = proposal.options["declarations"]
        kept: dict[int, str] = {}
        for index, reference in enumerate(_references(proposal, "declarations")):
            if not any(self._are_held(reference, other) for other in kept.values()):
                kept[index] = reference
        if len(kept) == 1 < len(entries):
            return None
        return replace(
            proposal, options=proposal.options | {"declarations": [entries[index] for index in kept]}
        )

    def covers(self, proposal: Proposal) -> bool:
        rivals = self._of(proposal.section)
        if proposal.section == "mirrors":
            return sum(not self._meet_in_mirrors(*pair) for pair in proposal.pairs) < MIN_PAIRS
        if proposal.section == "cycles":
            return any(rule.options.get("level") == proposal.options.get("level") for rule in rivals)
        if proposal.section == "boundaries":
            own = self._importers(proposal)
            return any(rule.name == proposal.name or own & self._importers(rule) for rule in rivals)
        return bool(rivals)

    def callers(self) -> list[str]:
        """The globs of the files whose calls have a rule, or are excepted from one on purpose."""
        globs = (glob for rule in self._of("calls") for glob in listed(rule.options.get("from", "**")))
        return [glob for glob in dict.fromkeys(globs) if not is_exception(glob)]

    def has_spec(self, path: str) -> bool:
        return any((rule.options.get("spec") or "").removeprefix("./") == path for rule in self._of("calls"))

    def _of(self, section: str) -> list[Proposal]:
        return [rule for rule in self._rules if rule.section == section]

    def _files(self, *globs: str) -> set[str]:
        return set(self._project.service(Scope).files(globs))

    def _importers(self, rule: Proposal) -> set[str]:
        if folders := rule.options.get("each"):
            return self._files(*listed(folders))
        layers = [glob for layer in rule.options.get("layers", ()) for glob in listed(layer)]
        return self._files(*(layers or listed(rule.options.get("from", "**"))))

    def _are_mirrored(self, one: str, other: str) -> bool:
        """Those that a mirror leaves out by `except` count too, since that was done on purpose."""
        paths = one.partition("#")[0], other.partition("#")[0]
        return _stem_of(one) == _stem_of(other) and any(
            first(paths[0]) and second(paths[1])
            for sides in self._mirrors
            for first, second in permutations(sides, 2)
        )

    def _meet_in_mirrors(self, one: str, other: str) -> bool:
        """Two that are each held to a third are held to each other."""
        return self._are_mirrored(one, other) or any(
            self._are_mirrored(one, third) and self._are_mirrored(third, other)
            for third in self._namesakes.get(_stem_of(one), ())
        )

    def _are_held(self, one: str, other: str) -> bool:
        contracts = (_references(rule, "declarations") for rule in self._of("contracts"))
        return self._meet_in_mirrors(one, other) or any(
            all(any(_is_within(part, whole) for whole in named) for part in (one, other))
            for named in contracts
        )


def _references(rule: Proposal, key: str) -> list[str]:
    entries: list[Any] = listed(rule.options[key])
    return [(entry if isinstance(entry, str) else entry["at"]).removeprefix("./") for entry in entries]


def _stem_of(reference: str) -> str:
    return stem(reference.partition("#")[2].partition(".")[0])


def _is_within(reference: str, whole: str) -> bool:
    return reference == whole or reference.startswith((f"{whole}.", f"{whole}["))
