"""Finds the options under which `check` reports a group's confident findings and nothing else.

Each difference is accepted by the narrowest option there is, so that new drift still fails.
"""

from collections import Counter
from typing import Any

from msgspec.structs import replace

from contractlint.audit.results import Group
from contractlint.audit.workers import CONTAINED
from contractlint.config.options import ContractOptions, DeclarationOptions, Scalar
from contractlint.contracts.conflicts import conflicts, settle_roles
from contractlint.contracts.sides import field_name, read_side
from contractlint.core.findings import Code
from contractlint.project.checkout import Project
from contractlint.shapes.differences import Difference, unknown_parts
from contractlint.shapes.paths import FieldPath, Variant, format_path
from contractlint.shapes.selection import Slot

_MAX_IGNORED_FOR_A_CODE = 6
"""Past this many fields, a habit is accepted with `skip`."""
_MAX_IGNORED_VALUES = 12
_NULL_WRITERS = ("Pydantic", "msgspec", "Python", "serde")


def quiet_contract(project: Project, group: Group) -> ContractOptions | None:
    """None if nothing worth checking would be left."""
    try:
        return _Quieting(project, group).options()
    except CONTAINED:
        return None


class _Quieting:
    def __init__(self, project: Project, group: Group) -> None:
        self._project, self._group = project, group
        self._wanted: list[Difference] = []
        self._declarations = [_as_far_as_readable(project, each) for each in group.declarations]
        self._noise = self._compare(self._declarations)

    def options(self) -> ContractOptions | None:
        self._try_omitting_nulls()
        values = self._values_to_ignore()
        noise = [each for each in self._noise if not (_is_a_value(each) and each.probe in values)]
        skip = self._codes_to_skip(noise)
        paths = self._paths_to_ignore([each.path for each in noise if each.code not in skip])
        rows = {row.name for row in self._group.rows}
        is_hollow = rows <= {format_path(path) for path in paths} or (
            "value-drift" in skip and not self._has_fields
        )
        if is_hollow and not self._wanted:
            return None
        ignore = list(map(format_path, paths))
        return ContractOptions(
            declarations=[*self._declarations], skip=skip, ignore=ignore, ignore_values=values
        )

    @property
    def _has_fields(self) -> bool:
        return not all(row.name.startswith('"') for row in self._group.rows)

    def _compare(self, declarations: list[DeclarationOptions]) -> list[Difference]:
        """The differences that the audit was not sure of."""
        sides = [read_side(self._project, options, index=index) for index, options in enumerate(declarations)]
        settle_roles(sides)
        outer, reported = field_name(sides), set(self._group.reported)
        noise: list[Difference] = []
        self._wanted = []
        for difference in (conflict.difference for conflict in conflicts(sides, set())):
            is_wanted = (difference.code, format_path((*outer, *difference.path))) in reported
            (self._wanted if is_wanted else noise).append(difference)
        return noise

    def _try_omitting_nulls(self) -> None:
        for index, notation in enumerate(self._group.notations):
            if notation in _NULL_WRITERS and any(each.code == "nullable-drift" for each in self._noise):
                trial, wanted = [*self._declarations], self._wanted
                trial[index] = replace(trial[index], omits_null=True)
                noise = self._compare(trial)
                if len(noise) < len(self._noise) and _places(self._wanted) == _places(wanted):
                    self._declarations, self._noise = trial, noise
                else:
                    self._wanted = wanted

    def _values_to_ignore(self) -> list[Scalar]:
        needed = [each.probe for each in self._wanted if _is_a_value(each)]
        values: dict[Any, None] = dict.fromkeys(
            each.probe for each in self._noise if _is_a_value(each) and each.probe not in needed
        )
        return list(values) if len(values) <= _MAX_IGNORED_VALUES else []

    def _codes_to_skip(self, noise: list[Difference]) -> list[Code]:
        counts = Counter(code for code, _ in {(each.code, _top(each.path)) for each in noise})
        stuck = {each.code for each in noise if not self._can_ignore(each.path)}
        habits = {code for code, count in counts.items() if count > _MAX_IGNORED_FOR_A_CODE}
        return sorted((stuck | habits) - {each.code for each in self._wanted})

    def _paths_to_ignore(self, paths: list[FieldPath]) -> list[FieldPath]:
        distinct = dict.fromkeys(paths)
        tops = Counter(map(_top, distinct))
        # Several differences inside one field are those of another contract, or of none.
        widened = (_top(p) if tops[_top(p)] > 1 and self._can_ignore(_top(p)) else p for p in distinct)
        return list(filter(self._can_ignore, dict.fromkeys(widened)))

    def _can_ignore(self, path: FieldPath) -> bool:
        """Without hiding everything, or a finding that is wanted."""
        plain = _without_selectors(path)
        wanted = (_without_selectors(each.path) for each in self._wanted)
        return any(isinstance(step, str) for step in path) and all(w[: len(plain)] != plain for w in wanted)


def _as_far_as_readable(project: Project, options: DeclarationOptions) -> DeclarationOptions:
    """One whose decoder is written by hand is held only to what it writes."""
    reads = read_side(project, options).reads
    is_opaque = isinstance(reads, Slot) and unknown_parts(reads.shape)
    return replace(options, side="producer") if is_opaque else options


def _is_a_value(difference: Difference) -> bool:
    return (
        difference.code == "value-drift" and difference.about == "probe" and isinstance(difference.probe, str)
    )


def _places(differences: list[Difference]) -> set[tuple[Code, FieldPath]]:
    return {(each.code, each.path) for each in differences}


def _without_selectors(path: FieldPath) -> FieldPath:
    return tuple(step for step in path if not isinstance(step, Variant))


def _top(path: FieldPath) -> FieldPath:
    """Up to its first field."""
    return path[: next((index + 1 for index, step in enumerate(path) if isinstance(step, str)), None)]
