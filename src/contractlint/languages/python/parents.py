"""The `__init__.py` files that Python runs on its way to a module."""

from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent, upward


class ParentPackages:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._of_target: dict[Target, frozenset[str]] = {}
        self._of_folder: dict[str, frozenset[str]] = {}

    def run_by(self, importer: str, targets: list[Target]) -> set[str]:
        """The importer's own packages are left out: they have been run before it, not by it."""
        known = self._of_target
        found: set[str] = set()
        for target in targets:
            if target not in known:
                known[target] = self._above(target)
            found |= known[target]
        return found - self._at_and_above(parent(importer)) if found else found

    def _above(self, target: Target) -> frozenset[str]:
        if target.kind not in ("file", "package"):
            return frozenset()
        folder = parent(target.path.removesuffix("/__init__.py"))
        inits = self._at_and_above(folder)
        # An absolute name says how many of the folders above it are packages.
        outside = list(upward(folder))[target.module.count(".") :] if target.module else []
        return inits - self._at_and_above(outside[0]) if outside else inits

    def _at_and_above(self, folder: str) -> frozenset[str]:
        if folder not in self._of_folder:
            outer = self._at_and_above(parent(folder)) if folder else frozenset()
            init = child(folder, "__init__.py")
            self._of_folder[folder] = outer | {init} if self._project.is_file(init) else outer
        return self._of_folder[folder]
