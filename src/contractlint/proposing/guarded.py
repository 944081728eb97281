"""Tells whether the rules so far already do what a proposed one would."""

from itertools import permutations
from typing import Any

import msgspec

from contractlint.config.loading import Config
from contractlint.config.options import listed
from contractlint.contracts.namesakes import stem
from contractlint.endpoints.scope import Scope
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.proposing.proposals import Proposal


class Guarded:
    def __init__(self, project: Project, config: Config) -> None:
        self._project = project
        self._rules = [
            Proposal(rule.section, rule.name, msgspec.to_builtins(rule.options))
            for rule in config.rules.values()
        ]

    def add(self, proposal: Proposal) -> None:
        self._rules.append(proposal)

    def covers(self, proposal: Proposal) -> bool:
        if proposal.section == "contracts":
            return self._covers_contract(_references(proposal, "declarations"))
        rivals = self._of(proposal.section)
        if proposal.section == "mirrors":
            left, right = map(self._files, _references(proposal, "sides"))
            return any(self._joins(mirror, left, right) for mirror in rivals)
        if proposal.section == "cycles":
            return any(rule.options.get("level") == proposal.options.get("level") for rule in rivals)
        if proposal.section == "boundaries":
            own = self._importers(proposal)
            return any(rule.name == proposal.name or own & self._importers(rule) for rule in rivals)
        return bool(rivals)

    def has_spec(self, path: str) -> bool:
        return any((rule.options.get("spec") or "").removeprefix("./") == path for rule in self._of("calls"))

    def _of(self, section: str) -> list[Proposal]:
        return [rule for rule in self._rules if rule.section == section]

    def _files(self, *globs: str) -> set[str]:
        return set(self._project.service(Scope).files(globs))

    def _importers(self, rule: Proposal) -> set[str]:
        layers = [glob for layer in rule.options.get("layers", ()) for glob in listed(layer)]
        return self._files(*(layers or listed(rule.options.get("from", "**"))))

    def _joins(self, mirror: Proposal, left: set[str], right: set[str]) -> bool:
        sides = [self._files(glob) for glob in _references(mirror, "sides") if not glob.startswith("!")]
        return any(
            len(first & left) * 2 >= min(len(left), len(first)) > 0
            and len(second & right) * 2 >= min(len(right), len(second)) > 0
            for first, second in permutations(sides, 2)
        )

    def _covers_contract(self, references: list[str]) -> bool:
        """Each declaration must be held to another, or be left out on purpose by a mirror's `except`."""
        held: set[str] = set()
        for rule in self._of("contracts"):
            named = _references(rule, "declarations")
            common = [one for one in references if any(_is_within(one, other) for other in named)]
            held.update(common if len(common) > 1 else ())
        for mirror in self._of("mirrors"):
            sides = [glob_matcher([glob]) for glob in _references(mirror, "sides")]
            for one, other in permutations(references, 2):
                (path, _, name), (other_path, _, other_name) = one.partition("#"), other.partition("#")
                if stem(name.partition(".")[0]) == stem(other_name.partition(".")[0]) and any(
                    first(path) and second(other_path) for first, second in permutations(sides, 2)
                ):
                    held.add(one)
        return held.issuperset(references)


def _references(rule: Proposal, key: str) -> list[str]:
    entries: list[Any] = listed(rule.options[key])
    return [(entry if isinstance(entry, str) else entry["at"]).removeprefix("./") for entry in entries]


def _is_within(reference: str, whole: str) -> bool:
    return reference == whole or reference.startswith((f"{whole}.", f"{whole}["))
