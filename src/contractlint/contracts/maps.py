"""A constant map that is paired by its name may stand for its values, or for its keys."""

from collections.abc import Iterable

from msgspec.structs import replace

from contractlint.contracts.contract import sides_agree
from contractlint.contracts.counterparts import Profile, profile
from contractlint.contracts.sides import read_side
from contractlint.core.errors import InputError
from contractlint.project.checkout import Project


def by_keys_if_they_fit(project: Project, found: Profile, namesakes: Iterable[Profile]) -> Profile:
    """The map as its keys, if a namesake lists just those and none lists just its values."""
    side = found.side
    if side.options.as_ or side.declaration.notation.kind != "values":
        return found
    others = [other.side for other in namesakes if other is not found and other.form == "values"]
    if any(sides_agree([replace(side), replace(other)]) for other in others):
        return found
    try:
        keys = read_side(project, replace(side.options, as_="keys"), index=side.index)
    except InputError:
        return found
    return profile(keys) if any(sides_agree([replace(keys), replace(other)]) for other in others) else found
