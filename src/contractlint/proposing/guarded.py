"""Tells whether the rules so far already do what a proposed one would."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import msgspec
from msgspec.structs import replace

from contractlint.config.loading import Config
from contractlint.config.options import Aspect, listed
from contractlint.endpoints.scope import Scope
from contractlint.languages.table import language_of
from contractlint.pairing.names import stem
from contractlint.pairing.pairs import Pair
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher, is_exception
from contractlint.proposing.proposals import Proposal


class Guarded:
    def __init__(self, project: Project, config: Config, pairs: list[Pair]) -> None:
        self._project = project
        self._rules: list[Proposal] = []
        self._mirrors: list[tuple[list[Callable[[str], object]], list[Aspect]]] = []
        """The sides of each, and its `only`."""
        self._namesakes: dict[str, set[str]] = {}
        for pair in pairs:
            self._namesakes.setdefault(stem(pair.first.name), set()).update(pair.references)
        for rule in config.rules.values():
            self.add(Proposal(rule.section, rule.name, msgspec.to_builtins(rule.options)))

    def add(self, proposal: Proposal) -> None:
        self._rules.append(proposal)
        if proposal.section == "mirrors":
            sides = (glob for glob in _references(proposal, "sides") if not is_exception(glob))
            self._mirrors.append(
                ([glob_matcher([glob]) for glob in sides], listed(proposal.options.get("only", [])))
            )

    def remainder(self, proposal: Proposal) -> Proposal | None:
        """What the proposal adds. Of declarations that are held to each other, a contract needs only one."""
        if proposal.section != "contracts":
            return proposal
        entries = proposal.options["declarations"]
        references = _references(proposal, "declarations")
        kept = [
            index
            for index, reference in enumerate(references)
            if not any(self._are_held(reference, earlier, proposal.aspect) for earlier in references[:index])
        ]
        if len(kept) == 1 < len(entries):
            return None
        return replace(
            proposal, options=proposal.options | {"declarations": [entries[index] for index in kept]}
        )

    def covers(self, proposal: Proposal) -> bool:
        rivals = self._of(proposal.section)
        if proposal.section == "cycles":
            return any(rule.options.get("level") == proposal.options.get("level") for rule in rivals)
        if proposal.section == "boundaries":
            own = self._importers(proposal)
            return any(rule.name == proposal.name or own & self._importers(rule) for rule in rivals)
        return bool(rivals)

    def meet_in_mirrors(self, one: str, other: str, aspect: Aspect | None) -> bool:
        """Two that are each held to a third are held to each other. With `aspect`, that much suffices."""
        return self._are_mirrored(one, other, aspect) or any(
            self._are_mirrored(one, third, aspect) and self._are_mirrored(third, other, aspect)
            for third in self._namesakes.get(_stems_of(one)[-1], ())
        )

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

    def _are_mirrored(self, one: str, other: str, aspect: Aspect | None) -> bool:
        """Those that a mirror leaves out by `except` count too, since that was done on purpose."""
        paths = one.partition("#")[0], other.partition("#")[0]
        return _stems_of(one) == _stems_of(other) and any(
            first(paths[0]) and second(paths[1])
            for sides, only in self._mirrors
            if not only or aspect in only
            for first, second in permutations(sides, 2)
        )

    def _are_held(self, one: str, other: str, aspect: Aspect | None) -> bool:
        contracts = (_references(rule, "declarations") for rule in self._of("contracts"))
        return self.meet_in_mirrors(one, other, aspect) or any(
            all(any(_is_within(part, whole) for whole in named) for part in (one, other))
            for named in contracts
        )


def _references(rule: Proposal, key: str) -> list[str]:
    entries: list[Any] = listed(rule.options[key])
    return [(entry if isinstance(entry, str) else entry["at"]).removeprefix("./") for entry in entries]


def _stems_of(reference: str) -> list[str]:
    """Of its name and its field. A document puts a package before a name, and no field after it."""
    path, _, fragment = reference.partition("#")
    return list(map(stem, fragment.split(".") if language_of(path) else [fragment]))


def _is_within(reference: str, whole: str) -> bool:
    return reference == whole or reference.startswith((f"{whole}.", f"{whole}["))
