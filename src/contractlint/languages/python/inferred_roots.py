"""Finds first-party Python modules under roots that no manifest states.

A program is often started in a folder that has only a requirements file, or with a `PYTHONPATH` that is set
elsewhere. Taking its own imports for libraries would let every rule pass. But a file may also just share a
library's name, so the further a module lies from its importer, the more evidence it needs.
"""

import re
from functools import cached_property

from contractlint.languages.python.layout import MODULE_SUFFIXES, Layout
from contractlint.languages.python.requirements import Requirements, is_requirements_file
from contractlint.languages.python.roots import StatedRoots
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_within, nearness, parent, upward

_APPLICATION_MARKS = frozenset({"manage.py", "requirements"})
_STAND_IN_FOLDERS = frozenset(
    {"test", "tests", "testdata", "fixtures", "mocks", "stubs", "typings", "docs", "example", "examples"}
)
"""What these hold often imitates a library, so it counts only for importers in the same folder."""


class InferredRoots:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._layout = project.service(Layout)
        self._stated = project.service(StatedRoots)
        self._requirements = project.service(Requirements)
        self._applications: dict[str, tuple[str, ...]] = {"": ()}
        self._outermost: dict[str, str | None] = {"": None}

    def applications(self, folder: str) -> tuple[str, ...]:
        """The folders at and above this one in which a program with no manifest starts, nearest first."""
        if folder not in self._applications:
            outer = self.applications(parent(folder))
            if self._stated.has_manifest(folder):
                outer = ()
            elif self._outermost_package(parent(folder)) is None and self._is_marked(folder):
                outer = (folder, *outer)
            self._applications[folder] = outer
        return self._applications[folder]

    def above(self, path: str) -> list[str]:
        """The likely roots of a file: its applications, and the folder that holds its outermost package."""
        folder = parent(path)
        package = self._outermost_package(folder)
        is_own = package and not self._requirements.may_provide(folder, package.rpartition("/")[2])
        return [*self.applications(folder), *([parent(package)] if package and is_own else [])]

    def may_hold(self, top: str) -> bool:
        """False if no root can have a module of this name, which is so for most libraries."""
        return top in self._holders

    def in_application(self, importer: str, name: str) -> Target | None:
        for root in self.applications(parent(importer)):
            if found := self._under(root, importer, name, is_near=not self._layout.init_of(root)):
                return found
        return None

    def find(self, importer: str, name: str) -> Target | None:
        """The nearest module of this name. It is `missing` if two are as near, as either could be meant."""
        candidates: dict[int, list[Target]] = {}
        for root in self._holders.get(name.partition(".")[0], ()):
            shared = nearness(root, importer)
            way_down = root[shared:].strip("/").split("/")
            if not _STAND_IN_FOLDERS.isdisjoint(way_down):
                continue
            is_above = is_within(importer, root)
            if found := self._under(root, importer, name, is_near=is_above or len(way_down) == 1):
                candidates.setdefault(2 * shared + is_above, []).append(found)
        for rank in sorted(candidates, reverse=True):
            if present := [found for found in candidates[rank] if found.kind != "missing"]:
                return present[0] if len(present) == 1 else Target("missing", "", name)
        return candidates[max(candidates)][0] if candidates else self._beside_script(importer, name)

    def _beside_script(self, importer: str, name: str) -> Target | None:
        """A package whose `main.py` is run as a script is a root itself, in spite of its `__init__`."""
        package = self._outermost_package(parent(importer))
        if package is None or not self._project.is_file(child(package, "main.py")):
            return None
        found = self._under(package, importer, name, is_near=False)
        if not found and (module := self._under(package, importer, name, is_near=True)):
            # A lone module may share a library's name, unless the script never goes through its package.
            own = rf"^\s*(?:from\s+\.|(?:from|import)\s+{re.escape(package.rpartition('/')[2])}\b)"
            script = self._project.source(child(package, "main.py")).text
            found = None if re.search(own, script, re.MULTILINE) else module
        return found if found and found.kind != "missing" else None

    def _under(self, root: str, importer: str, name: str, *, is_near: bool) -> Target | None:
        """What the name means under one root, unless it more likely means a library."""
        top, is_dotted, _ = name.partition(".")
        folder, package = parent(importer), child(root, top)
        if top not in self._layout.names_in(root) or self._requirements.has(folder, top):
            return None
        found = self._layout.find([root], name)
        if found and is_dotted and found.kind != "missing":
            return found
        if self._requirements.may_provide(folder, top) or (found and found.path == importer):
            return None
        if is_within(importer, package):
            return found or Target("missing", child(root, name.replace(".", "/")), name)
        is_evident = self._layout.init_of(package) or (is_near and self._layout.is_regular(package))
        return found if is_evident else None

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """For each name, the folders outside any package that hold something of that name."""
        folders = {parent(path) for path in self._project.all_files if path.endswith(MODULE_SUFFIXES)}
        holders: dict[str, list[str]] = {}
        in_packages: set[str] = set()
        for folder in sorted({above for inner in folders for above in upward(inner)}):
            # Only a manifest ends a package, and the list of files shows those with no look at each folder.
            stays_inside = parent(folder) in in_packages and folder not in self._stated.manifest_folders
            if stays_inside or self._outermost_package(folder):
                in_packages.add(folder)
            else:
                for name in self._layout.names_in(folder):
                    holders.setdefault(name, []).append(folder)
        return holders

    def _outermost_package(self, folder: str) -> str | None:
        """A folder inside a package is part of it, whether or not it has an `__init__` of its own."""
        if folder not in self._outermost:
            outer = self._outermost_package(parent(folder))
            if outer and self._stated.has_manifest(folder):
                outer = None
            self._outermost[folder] = outer or (folder if self._layout.init_of(folder) else None)
        return self._outermost[folder]

    def _is_marked(self, folder: str) -> bool:
        names = self._project.list_dir(folder)
        return not _APPLICATION_MARKS.isdisjoint(names) or any(map(is_requirements_file, names))
