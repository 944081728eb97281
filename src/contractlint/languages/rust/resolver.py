"""Follows a path through modules, `use` statements and workspace crates to the item that it names."""

import posixpath
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.languages.rust.items import Item, RustModule, Space, Use
from contractlint.languages.rust.standard import PRELUDE, Outside, is_well_known
from contractlint.languages.rust.tokens import path_of
from contractlint.languages.rust.tree import ModuleTree
from contractlint.project.checkout import Project

Target: TypeAlias = RustModule | Item | Outside
_STANDARD = ("std", "core", "alloc")


class _Binding(Struct, frozen=True):
    target: Target
    is_public: bool


class Resolver:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.tree = project.service(ModuleTree)
        self._bindings: dict[tuple[RustModule, str, Space], _Binding] = {}
        self._impls: dict[tuple[Item, RustModule], list[Item]] = {}
        self._missed: set[tuple[RustModule, str, Space]] = set()
        """Looked up for the present path and not found so far. It ends the circles that globs make."""

    def resolve(self, module: RustModule, path: tuple[str, ...], space: Space, span: Span | None) -> Target:
        self._missed = set()
        try:
            target = self._follow(module, path, space)
        except RecursionError:
            raise Unreadable(f"`{'::'.join(path)}` is re-exported too many times", span) from None
        if target is None:
            raise self._failure(module, path, span)
        return target

    def is_known(self, path: Outside) -> bool:
        """What a glob import of another crate brings in cannot be listed, so only known names count."""
        return is_well_known(path)

    def impls(self, item: Item, trait: str = "") -> Iterator[Item]:
        """The `impl` blocks for a type, or only those of a trait. Other files are parsed only on demand."""
        seen = set()
        for module in chain([item.module], self.tree.implementing(item, trait)):
            if module not in seen:
                seen.add(module)
                yield from (
                    block for block in self._impls_in(item, module) if trait in ("", block.trait_name)
                )

    def implementation(self, item: Item, trait: str) -> Item | None:
        return next(self.impls(item, trait), None)

    def associated(self, item: Item, name: str) -> Item | None:
        """A variant, or a function or constant of a trait or an `impl` block."""
        if item.kind == "alias":
            item = self.implemented(item) or item
        if item.kind in ("enum", "trait") and (own := item.member(name)):
            return own
        return next((found for block in self.impls(item) if (found := block.member(name))), None)

    def implemented(self, block: Item) -> Item | None:
        """The first-party type that an `impl` block is for, or that an alias names."""
        path = path_of(block.node.child_by_field_name("type"))
        self._missed = set()
        target = self._follow(block.module, path, "type")
        return target if isinstance(target, Item) else None

    def _impls_in(self, item: Item, module: RustModule) -> list[Item]:
        if (item, module) not in self._impls:
            self._impls[item, module] = [
                block
                for block in module.index.impls
                if block.type_name == item.name
                and block.attributes.is_compiled
                and self.implemented(block) is item
            ]
        return self._impls[item, module]

    def _follow(self, module: RustModule, path: tuple[str, ...], space: Space) -> Target | None:
        if not path:
            return None
        if path[0] == "" and len(path) > 1:
            target, rest = self._crate(module, path[1]) or self._unlisted(module, path[1]), path[2:]
        else:
            target, rest = self._start(module, path, space), path[1:]
        for place, name in enumerate(rest, 1):
            if target is None:
                break
            target = self._step(target, name, space if place == len(rest) else "type")
        return target

    def _start(self, module: RustModule, path: tuple[str, ...], space: Space) -> Target | None:
        if module.is_local and module.parent:
            binding = self._lookup(module, path[0], space if len(path) == 1 else "type")
            return binding.target if binding else self._start(module.parent, path, space)
        return self._start_in_module(module, path, space)

    def _start_in_module(self, module: RustModule, path: tuple[str, ...], space: Space) -> Target | None:
        name = path[0]
        if name == "crate":
            return self.tree.root(module)
        if name in ("self", "super"):
            return self._step(module, name, "type")
        space = space if len(path) == 1 else "type"
        if (space, name) not in module.index.items and name not in module.index.uses:
            # A glob could shadow these, but hardly ever does, and to look would parse the files behind it.
            if name in PRELUDE and name != "Result":
                return ("std", name)
            if len(path) > 1 and (crate := self._crate(module, name)):
                return crate
        if binding := self._lookup(module, name, space):
            return binding.target
        if name in PRELUDE:
            return ("std", name)
        crate = self._crate(module, name) if space == "type" else None
        return crate or (self._unlisted(module, name) if len(path) > 1 else None)

    def _crate(self, module: RustModule, name: str) -> Target | None:
        return ("std",) if name in _STANDARD else self.tree.dependency(module, name)

    def _unlisted(self, module: RustModule, name: str) -> Target | None:
        """Before the 2018 edition, paths start at the crate's root."""
        root = self.tree.root(module)
        binding = self._lookup(root, name, "type")
        return binding.target if binding else (name,)

    def _step(self, holder: Target, name: str, space: Space) -> Target | None:
        if isinstance(holder, tuple):
            return (*holder, name)
        if isinstance(holder, Item):
            return self.associated(holder, name)
        if name in ("self", "super"):
            return holder if name == "self" else self.tree.parent(holder)
        binding = self._lookup(holder, name, space)
        return binding.target if binding else None

    def _lookup(self, module: RustModule, name: str, space: Space) -> _Binding | None:
        key = (module, name, space)
        if key not in self._bindings and key not in self._missed:
            self._missed.add(key)
            try:
                binding = self._search(module, name, space) if module.may_export(name) else None
            except InputError:
                self._missed.discard(key)
                raise
            if binding:
                self._bindings[key] = binding
        return self._bindings.get(key)

    def _search(self, module: RustModule, name: str, space: Space) -> _Binding | None:
        items = module.index.items.get((space, name), [])
        if item := next((item for item in items if item.attributes.is_compiled), None):
            return self._bind(item)
        for use in _compiled(module.index.uses.get(name, [])):
            target = self._follow(module, use.path, space)
            # `use time::macros::time` brings a macro, and leaves the crate its name.
            if target and not (
                isinstance(target, tuple) and space == "type" and use.path[:-1][:1] == (name,)
            ):
                return _Binding(target, use.statement.is_public)
        for glob in _compiled(module.index.globs):
            if target := self._through_glob(module, glob, name, space):
                return _Binding(target, glob.statement.is_public)
        return self._bind(items[0]) if items else None

    def _bind(self, item: Item) -> _Binding:
        return _Binding(self.tree.child(item) if item.kind == "module" else item, item.is_public)

    def _through_glob(self, module: RustModule, glob: Use, name: str, space: Space) -> Target | None:
        try:
            holder = self._follow(module, glob.path, "type") or glob.path
        except Unresolved:
            return None  # A generated module that is not checked in must not hide the other globs.
        if isinstance(holder, tuple):
            return (*holder, name) if self.is_known((*holder, name)) else None
        if isinstance(holder, Item):
            return holder.member(name)
        binding = self._lookup(holder, name, space)
        if binding and (binding.is_public or holder in self.tree.ancestors(module)):
            return binding.target
        return None

    def _failure(self, module: RustModule, path: tuple[str, ...], span: Span | None) -> InputError:
        name = "::".join(path)
        searched = sorted(self._missed, key=lambda key: (key[0].path, key[1]))
        for holder, wanted, _ in searched:
            if holder.may_export(wanted) and (node := holder.opaque_mention(wanted)):
                cause = "code with a syntax error" if node.has_error else "a macro, which is not expanded"
                return Unreadable(f"`{name}` seems to be declared by {cause}", holder.file.span(node))
        if uses := module.index.uses.get(path[0] if path else ""):
            place = module.file.span(uses[0].statement.node)
            if len(path) == 1:
                return Unresolved(f"`{'::'.join(uses[0].path)}` is imported but not declared there", place)
        hint = suggestion(name, (known for _, known in module.index.items))
        return Unresolved(f"{posixpath.basename(module.path)} has no `{name}`{hint}", span)


def _compiled(uses: list[Use]) -> Iterator[Use]:
    return (use for use in uses if use.statement.attributes.is_compiled)
