"""How Python names modules, and which `__init__.py` files it runs on its way to one."""

from collections.abc import Iterable, Sequence
from functools import cache

from contractlint.languages.linker import Conventions
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent, upward


class PythonConventions(Conventions):
    has_dotted_modules = True
    implied_names = ("__init__.py",)

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._of_target = cache(self._run_for)
        self._of_path = cache(lambda path: self._possible_inits(_holder(path)))
        self._of_folder: dict[str, frozenset[str]] = {}

    def spell(self, name: str) -> str:
        return name.replace(".", "/").replace("-", "_")

    def dependencies_of(self, folder: str) -> Iterable[str]:
        from contractlint.languages.python.requirements import Requirements

        return self.project.service(Requirements).provided(folder)

    def module_names(self, path: str, *, infers: bool = True) -> list[str]:
        from contractlint.languages.python.resolver import PythonResolver

        return self.project.service(PythonResolver).module_names(path, infers=infers)

    def generated_as(self, path: str) -> tuple[str, Sequence[str]]:
        return path, (".py",)

    def implied_files(self, importer: str, target: Target) -> frozenset[str]:
        """The importer's own packages are left out: they have been run before it, not by it."""
        inits = self._of_target(target)
        return inits and inits - self._possible_inits(parent(importer))

    def possibly_implied(self, importer: str, paths: Iterable[str]) -> set[str]:
        """It takes every folder for a package, since looking into each costs more than it would rule out."""
        found: set[str] = set()
        found.update(*map(self._of_path, paths))
        return found - self._possible_inits(parent(importer))

    def _run_for(self, target: Target) -> frozenset[str]:
        if target.kind not in ("file", "package"):
            return frozenset()
        inits = self._of_path(target.path)
        # An absolute name says how many of the folders above it are packages.
        outside = list(upward(_holder(target.path)))[target.module.count(".") :] if target.module else []
        inits -= self._possible_inits(outside[0]) if outside else frozenset()
        return frozenset(filter(self.project.is_file, inits))

    def _possible_inits(self, folder: str) -> frozenset[str]:
        """The path that an `__init__.py` would have in the folder and in each one above it."""
        if folder not in self._of_folder:
            outer = self._possible_inits(parent(folder)) if folder else frozenset()
            self._of_folder[folder] = outer | {child(folder, "__init__.py")}
        return self._of_folder[folder]


def _holder(path: str) -> str:
    """The folder in which a module or a package lies."""
    return parent(path.removesuffix("/__init__.py"))
