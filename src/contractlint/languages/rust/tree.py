"""Which file is which module of which crate. It is worked out upwards, and only as far as asked."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from contractlint.core.errors import InputError, Unresolved
from contractlint.languages.rust.cargo import CargoWorkspace, Crate
from contractlint.languages.rust.items import Item, RustModule
from contractlint.languages.suffixes import CARGO_MANIFEST
from contractlint.project.checkout import Project
from contractlint.project.paths import child, join, parent, upward

_ROOTS = ("lib.rs", "main.rs")
_TARGET_FOLDERS = ("src/bin", "tests", "examples", "benches", "")
_MAX_FOLDER_DEPTH = 24
_IMPL_HEAD = re.compile(r"impl\b[^{;]{0,400}")


class ModuleTree:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._cargo = project.service(CargoWorkspace)
        self._files: dict[str, RustModule] = {}
        self._inline: dict[Item, RustModule] = {}
        self._listed: dict[str, list[str]] = {}
        self._impl_heads: dict[str, dict[str, list[tuple[str, str]]]] = {}

    def of_file(self, path: str) -> RustModule:
        if path not in self._files:
            self._files[path] = RustModule(self._project, path)
        return self._files[path]

    def child(self, item: Item) -> RustModule:
        """The module that a `mod` item declares."""
        if item.node.child_by_field_name("body"):
            return self._inline.setdefault(item, RustModule(self._project, item.module.path, item))
        candidates = _files_of(item)
        path = next(filter(self._project.is_file, candidates), None)
        if path is None:
            raise Unresolved(f"the module `{item.name}` has no file; {candidates[0]} is not there", item.span)
        module = self.of_file(path)
        if module.parent is None and module not in self._placed_above(item.module):
            module.parent, module.is_placed = item.module, True
        return module

    def with_inline(self, module: RustModule) -> Iterator[RustModule]:
        pending = [module]
        while pending:
            yield (current := pending.pop())
            blocks = (item for item in _mod_items(current) if item.node.child_by_field_name("body"))
            pending.extend(self.child(item) for item in blocks if item.attributes.is_compiled)

    def parent(self, module: RustModule) -> RustModule | None:
        if not module.is_placed:
            module.is_placed = True
            for path in self._possible_parents(module.path):
                if item := self._declaration_in(path, module.path):
                    self.child(item)
                    break
        return module.parent

    def ancestors(self, module: RustModule) -> Iterator[RustModule]:
        """The module itself first."""
        current: RustModule | None = module
        while current:
            yield current
            current = self.parent(current)

    def is_for_tests(self, module: RustModule) -> bool:
        """Whether a file is compiled only for tests, by the `mod` item of it or of a module above it."""
        return any(
            item.attributes.is_for_tests and inner.path in _files_of(item)
            for inner, outer in pairwise(self.ancestors(module))
            for item in _mod_items(outer)
        )

    def root(self, module: RustModule) -> RustModule:
        *_, top = self.ancestors(module)
        crate = self._cargo.crate_of(top.path)
        if crate and crate.root and not self._is_root(top.path):
            return self.of_file(crate.root)  # Its `mod` line is made by a macro, or it is `include!`d.
        return top

    def dependency(self, module: RustModule, name: str) -> RustModule | tuple[str] | None:
        """A first-party crate's root, or the name of a third-party crate."""
        found = self._cargo.resolve(module.path, name)
        if isinstance(found, Crate):
            return self.of_file(found.root) if found.root else (found.code_name,)
        return (found.replace("-", "_"),) if found else None

    def implementing(self, item: Item, trait: str) -> Iterator[RustModule]:
        """The modules of a type's crate that, by their text, may have an `impl` block for it."""
        folder = self._source_folder(item.module)
        if folder not in self._impl_heads:
            by_word = self._impl_heads[folder] = defaultdict(list)
            for path in self._files_beside(item.module):
                for head in _IMPL_HEAD.findall(self._text(path)):
                    for word in re.findall(r"\w+", head):
                        by_word[word].append((path, head))
        heads = self._impl_heads[folder].get(item.name, ())
        for path in dict.fromkeys(path for path, head in heads if trait in head):
            yield from self.with_inline(self.of_file(path))

    def _files_beside(self, module: RustModule) -> list[str]:
        """The source files of a module's crate."""
        folder = self._source_folder(module)
        if folder not in self._listed:
            self._listed[folder] = list(self._walk(folder, 0))
        return self._listed[folder]

    def _source_folder(self, module: RustModule) -> str:
        crate = self._cargo.crate_of(module.path)
        folder = parent(crate.root) if crate and crate.root else parent(module.path)
        return folder if module.path.startswith(folder) else parent(module.path)

    def _text(self, path: str) -> str:
        try:
            return self._project.source(path).text
        except InputError:
            return ""

    def _walk(self, folder: str, depth: int) -> Iterator[str]:
        names = self._project.list_dir(folder)
        if depth > _MAX_FOLDER_DEPTH or (depth and CARGO_MANIFEST in names):
            return
        for name in names:
            if name.endswith(".rs"):
                yield child(folder, name)
            elif "." not in name and name not in ("target", "node_modules"):
                yield from self._walk(child(folder, name), depth + 1)

    def _is_root(self, path: str) -> bool:
        crate = self._cargo.crate_of(path)
        if posixpath.basename(path) in _ROOTS or (crate and path == crate.root):
            return True
        return crate is not None and any(parent(path) == join(crate.folder, name) for name in _TARGET_FOLDERS)

    def _possible_parents(self, path: str) -> Iterator[str]:
        """Those that the layout suggests; then, for `#[path]` and inline modules, any file of the crate."""
        crate = self._cargo.crate_of(path)
        if crate and path in (crate.root, child(crate.folder, "src/main.rs")):
            return
        for folder in upward(parent(path)):
            yield from (child(folder, "mod.rs"), f"{folder}.rs", *(child(folder, name) for name in _ROOTS))
            if crate and folder == crate.folder:
                break
        if not self._is_root(path):
            yield from self._files_beside(self.of_file(path))
            yield from self._files_beside(self.of_file(crate.root)) if crate and crate.root else ()

    def _declaration_in(self, holder: str, path: str) -> Item | None:
        name = posixpath.basename(path.removesuffix("/mod.rs")).removesuffix(".rs")
        text = self._text(holder) if holder != path else ""
        if not any(
            mark in text for mark in (f"mod {name};", f"mod r#{name};", f"{name}.rs", f"{name}/mod.rs")
        ):
            return None
        items = (item for module in self.with_inline(self.of_file(holder)) for item in _mod_items(module))
        return next((item for item in items if path in _files_of(item)), None)

    def _placed_above(self, module: RustModule | None) -> Iterator[RustModule]:
        while module:
            yield module
            module = module.parent


def _mod_items(module: RustModule) -> list[Item]:
    return [item for items in module.index.items.values() for item in items if item.kind == "module"]


def _files_of(item: Item) -> list[str]:
    holder = item.module
    if moved := item.attributes.named("path"):
        return [
            join(folder, moved.string)
            for folder in (holder.folders if holder.inline else holder.folders[-1:])
        ]
    return [join(folder, item.name + end) for folder in holder.folders for end in (".rs", "/mod.rs")]
