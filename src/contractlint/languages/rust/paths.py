"""Says which file or crate a path leads to. It follows modules only: a re-export is where a path ends."""

import re

from contractlint.core.errors import InputError, Unresolved
from contractlint.languages.manifests import Manifests, table
from contractlint.languages.rust.cargo import CargoWorkspace, Crate
from contractlint.languages.rust.items import RustModule
from contractlint.languages.rust.tree import ModuleTree
from contractlint.languages.suffixes import as_folder_file
from contractlint.languages.targets import Target, TargetKind
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_within, parent

_STANDARD = ("std", "core", "alloc", "proc_macro")
_DEVELOPMENT_FOLDERS = ("tests", "benches", "examples")
_DECLARED = re.compile(r"\bmod\s++(?:r#)?(\w++)\s*+[;{]")
_ITEM_MACRO = re.compile(r"^(?!macro_rules)[\w:]++!", re.MULTILINE)


class PathResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._cargo = project.service(CargoWorkspace)
        self._tree = project.service(ModuleTree)
        self._declared: dict[str, set[str]] = {}
        self._with_macros: set[str] = set()
        """The files in which a macro may declare modules that the text does not show."""

    def is_for_development(self, path: str) -> bool:
        crate = self._cargo.crate_of(path)
        if crate and any(is_within(path, child(crate.folder, name)) for name in _DEVELOPMENT_FOLDERS):
            return True
        return self._tree.is_for_tests(self._tree.of_file(path))

    def resolve(self, importer: str, names: list[str]) -> tuple[Target, int] | None:
        """The target, and how many of the names lead to it. None for a type, a variable or the like."""
        module, first = self._tree.of_file(importer), names[0]
        if first == "crate":
            return self._follow(self._tree.root(module), names, 1)
        if first in ("self", "super") or first in self._modules_in(importer):
            return self._follow(module, names, int(first == "self"))
        crate = first if first in _STANDARD else self._cargo.resolve(importer, first)
        if isinstance(crate, str):
            kind: TargetKind = "stdlib" if first in _STANDARD else "third-party"
            return Target(kind, "", "::".join([crate, *names[1:-1]]), crate), max(len(names) - 1, 1)
        if crate and crate.root:
            return self._follow(self._tree.of_file(crate.root), names, 1, crate.name)
        if self._starts_at_root(self._cargo.crate_of(importer)):
            root = self._tree.root(module)
            return self._follow(root, names, 0) if first in self._modules_in(root.path) else None
        return None

    def _follow(
        self, module: RustModule, names: list[str], used: int, crate: str = "crate"
    ) -> tuple[Target, int]:
        for name in names[used:]:
            try:
                found = self._parent(module) if name == "super" else self._child(module, name)
            except Unresolved:
                return self._target("missing", child(module.folders[0], f"{name}.rs"), crate), used + 1
            if found is None and name == "super":
                return Target("missing", "", crate), used + 1
            if found is None:
                break
            module, used = found, used + 1
        return self._target("file", module.path, crate), used

    def _target(self, kind: TargetKind, path: str, crate: str) -> Target:
        """A module is named by its place, so that `super::db` and `crate::db` are the same to a rule."""
        owner = self._cargo.crate_of(path)
        top = parent(owner.root) if owner and owner.root else ""
        folder = parent(as_folder_file(path))
        below = folder[len(top) :].split("/") if is_within(folder, top) else []
        return Target(kind, path, "::".join([crate, *filter(None, below)]))

    def _child(self, module: RustModule, name: str) -> RustModule | None:
        declared = self._modules_in(module.path)
        may_be_made = name.islower() and module.path in self._with_macros
        if name not in declared and not may_be_made:
            return None
        if item := next(
            (item for item in module.index.items.get(("type", name), ()) if item.kind == "module"), None
        ):
            return self._tree.child(item)
        # Its `mod` line is inside a macro, or is made by one.
        folder = parent(module.path) if self._tree.root(module) is module else module.folders[0]
        return self._first_of([child(folder, f"{name}.rs"), child(folder, f"{name}/mod.rs")])

    def _parent(self, module: RustModule) -> RustModule | None:
        """Where no `mod` item is found for a file, the layout decides."""
        if found := self._tree.parent(module):
            return found
        folder = parent(module.path.removesuffix("/mod.rs"))
        names = (f"{folder}.rs", *(child(folder, name) for name in ("mod.rs", "lib.rs", "main.rs")))
        return self._first_of([name for name in names if name != module.path])

    def _first_of(self, paths: list[str]) -> RustModule | None:
        return next((self._tree.of_file(path) for path in paths if self._project.is_file(path)), None)

    def _modules_in(self, path: str) -> set[str]:
        """The names that a file may declare as modules. Deciding on the text spares parsing most files."""
        if path not in self._declared:
            try:
                text = self._project.source(path).text
            except InputError:
                text = ""
            self._declared[path] = set(_DECLARED.findall(text))
            if _ITEM_MACRO.search(text):
                self._with_macros.add(path)
        return self._declared[path]

    def _starts_at_root(self, crate: Crate | None) -> bool:
        """Before the 2018 edition, the path of a `use` starts at the crate's root."""
        manifest = self._project.service(Manifests).read(crate.manifest) if crate else {}
        return crate is not None and table(manifest, "package").get("edition", "2015") == "2015"
