"""Finds the namesakes in different homes, and how alike they are."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import sides_agree
from contractlint.contracts.counterparts import Profile, counterparts, profile
from contractlint.contracts.homes import Home, home_of, may_be_copies
from contractlint.contracts.listing import declared_names
from contractlint.contracts.namesakes import namesakes
from contractlint.contracts.sides import read_side
from contractlint.core.errors import InputError
from contractlint.endpoints.scope import Scope
from contractlint.project.checkout import Project

_MAX_NAMESAKES = 24
"""A name that more declarations have, such as `Props`, is a convention and says nothing of its bearers."""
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
        return len(self.profiles[0].members & self.profiles[1].members)

    @property
    def is_alike(self) -> bool:
        return self.size >= 2 and self.profiles[0].overlap(self.profiles[1]) >= _ALIKE

    @cached_property
    def agrees(self) -> bool:
        return sides_agree([found.side for found in self.profiles])


def find_pairs(project: Project) -> list[Pair]:
    declared = []
    for path in project.service(Scope).files(["**"]):
        with suppress(InputError, RecursionError):
            declared += [(path, name) for name in declared_names(project, path)]
    groups = namesakes(declared, lambda entry: entry[1])
    return [pair for stem, group in groups.items() for pair in _pairs(project, stem, group)]


def _pairs(project: Project, stem: str, group: list[tuple[str, str]]) -> Iterator[Pair]:
    homes = sorted({home_of(project, path) for path, _ in group})
    if len(homes) < 2 or len(group) > _MAX_NAMESAKES:
        return
    profiles = []
    for path, name in group:
        with suppress(InputError, RecursionError):
            options = DeclarationOptions(at=f"{path}#{name}")
            profiles.append(profile(read_side(project, options, index=homes.index(home_of(project, path)))))
    readable = sorted((found for found in profiles if found.is_data), key=lambda found: found.side.index)
    for left, right in counterparts(readable):
        if not left.is_derived_with(right) and may_be_copies(project, left.side, right.side):
            yield Pair(stem, (homes[left.side.index], homes[right.side.index]), (left, right))
