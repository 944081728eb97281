"""Which version of a library a file gets: what its package locks, or else the lowest that it asks for."""

import re
from functools import cached_property
from typing import TypeAlias

from contractlint.core.errors import Unreadable
from contractlint.languages.manifests import Manifests, table
from contractlint.project.checkout import Project
from contractlint.project.paths import child, upward

Release: TypeAlias = tuple[int, int]
NEWEST: Release = (10**6, 0)

_REQUESTS = (
    *((file, "imports") for file in ("deno.json", "deno.jsonc", "import_map.json")),
    *(("package.json", key) for key in ("dependencies", "devDependencies", "peerDependencies")),
)
_CATALOGS = (("pnpm-workspace.yaml",), ("package.json", "workspaces"), ("package.json",), (".yarnrc.yml",))
_COMPARATOR = re.compile(r"(?<![\w.-])(\^|~|[<>]=?|=)?\s*v?(\d{1,6})(?:\.(\d{1,6}))?")


class Version:
    """The lockfile is read only for a question that the range leaves open."""

    def __init__(
        self, project: Project, folder: str, package: str, wanted: str = "", major: int | None = None
    ) -> None:
        """`major` is set where the import names it, as `zod/v3` does."""
        self._place = (project, folder, package)
        self._lowest, self._highest = _ends(wanted)
        self._major = major

    def at_least(self, major: int, minor: int = 0) -> bool:
        asked = (major, minor)
        if self._major is not None and (self._major != major or not minor):
            return (self._major, 0) >= asked
        if self._lowest is not None and self._lowest >= asked:
            return True
        return self._highest >= asked and self._settled >= asked

    @cached_property
    def _settled(self) -> Release:
        from contractlint.lockfiles.loading import locked_version

        return _ends(locked_version(*self._place) or "")[0] or self._lowest or NEWEST


def requested(project: Project, folder: str, name: str) -> str | None:
    """What the nearest import map or manifest that has the name asks for."""
    for above in upward(folder):
        for file, section in _REQUESTS:
            wanted = _stated(project, child(above, file), (section,), name)
            if wanted.startswith("catalog:"):
                return _from_catalog(project, above, wanted.removeprefix("catalog:").strip(), name)
            if wanted:
                return wanted
    return None


def _from_catalog(project: Project, folder: str, catalog: str, name: str) -> str:
    is_default = catalog in ("", "default")
    sections = [("catalog",), ("catalogs", "default")] if is_default else [("catalogs", catalog)]
    for above in upward(folder):
        for file, *keys in _CATALOGS:
            for section in sections:
                if wanted := _stated(project, child(above, file), (*keys, *section), name):
                    return wanted
    return ""


def _stated(project: Project, path: str, keys: tuple[str, ...], name: str) -> str:
    manifests = project.service(Manifests)
    entries = table(manifests.read(path), *keys)
    if problem := manifests.problems.get(path):
        raise Unreadable(f"the version of {name} cannot be told: {problem.message}", problem.span)
    return str(entries.get(name) or entries.get(f"{name}/") or "")


def _ends(wanted: str) -> tuple[Release | None, Release]:
    """The lowest and the highest release that a range allows. No lowest means that it says nothing."""
    if ":" in wanted or "/" in wanted:
        return None, NEWEST
    ends = [_ends_of_comparators(alternative) for alternative in wanted.split("||")]
    lowest = min((lowest for lowest, _ in ends if lowest), default=None)
    return lowest, max(highest for _, highest in ends)


def _ends_of_comparators(comparators: str) -> tuple[Release | None, Release]:
    lowest: Release | None = None
    highest = NEWEST
    for operator, major, minor in _COMPARATOR.findall(comparators):
        if not operator.startswith("<"):
            lowest = lowest or (int(major), int(minor or 0))
        if not operator.startswith(">"):
            is_open = not minor or (operator == "^" and major != "0")
            highest = (int(major), NEWEST[0] if is_open else int(minor))
    return lowest, highest
