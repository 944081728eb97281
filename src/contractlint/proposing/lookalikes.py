"""Finds the namesakes in different homes, and how alike they are."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import sides_agree
from contractlint.contracts.counterparts import Profile, counterparts, try_profile
from contractlint.endpoints.scope import Scope
from contractlint.pairing.homes import Home, home_of, may_be_copies
from contractlint.pairing.listing import declarations_in
from contractlint.pairing.names import MAX_NAMESAKES, namesakes
from contractlint.project.checkout import Project

_ALIKE = 0.6


class Pair(Struct, eq=False, dict=True):
    """Two namesakes, in the order of their homes."""

    stem: str
    homes: tuple[Home, Home]
    profiles: tuple[Profile, Profile]

    @property
    def references(self) -> tuple[str, str]:
        return self.profiles[0].side.key, self.profiles[1].side.key

    @property
    def size(self) -> int:
        return self.profiles[0].count_shared(self.profiles[1])

    @property
    def is_alike(self) -> bool:
        return self.size >= 2 and self.profiles[0].overlap(self.profiles[1]) >= _ALIKE

    @cached_property
    def agrees(self) -> bool:
        return sides_agree([found.side for found in self.profiles])


def find_pairs(project: Project) -> list[Pair]:
    declared = declarations_in(project, project.service(Scope).files(["**"]))
    groups = namesakes(declared, lambda options: options.fragment)
    return [pair for stem, group in groups.items() for pair in _pairs(project, stem, group)]


def _pairs(project: Project, stem: str, group: list[DeclarationOptions]) -> Iterator[Pair]:
    homes = sorted({home_of(project, options.path) for options in group})
    if len(homes) < 2 or len(group) > MAX_NAMESAKES:
        return
    profiles = [
        try_profile(project, options, index=homes.index(home_of(project, options.path))) for options in group
    ]
    data = [found for found in profiles if found and found.is_data]
    for left, right in counterparts(sorted(data, key=lambda found: found.side.index)):
        if not left.is_derived_with(right) and may_be_copies(project, left.side, right.side):
            yield Pair(stem, (homes[left.side.index], homes[right.side.index]), (left, right))
