"""A Rust file as a `Module`: its items as definitions, and what a path means at a place in it."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Definition, DefinitionKind, Form
from contractlint.ir.modules import External, Module, Namespace, Target
from contractlint.languages.rust import resolver
from contractlint.languages.rust.files import RustSyntaxFile
from contractlint.languages.rust.items import Item, ItemKind, RustModule
from contractlint.languages.rust.lowering import Lowering
from contractlint.languages.rust.lowering_macros import decorator
from contractlint.languages.rust.lowering_types import TUPLE
from contractlint.languages.rust.places import Places
from contractlint.languages.rust.standard import PRELUDE
from contractlint.project.checkout import Project

_KINDS: dict[ItemKind, DefinitionKind] = {
    "struct": "class",
    "variant": "class",
    "trait": "class",
    "enum": "enum",
    "alias": "type",
    "function": "function",
}


class Definitions:
    """One definition for each item, however it is reached."""

    def __init__(self, project: Project) -> None:
        self.places = project.service(Places)
        self._definitions: dict[Item, Definition] = {}

    def of(self, item: Item) -> Definition:
        if item not in self._definitions:
            self._definitions[item] = Definition(
                _name_of(item),
                _KINDS.get(item.kind, "variable"),
                item.span,
                item.whole_span,
                partial(self._lower, item),
                item.is_public,
                tuple(meta.name for meta in item.attributes.arguments("derive")),
            )
        return self._definitions[item]

    def target(self, found: resolver.Target) -> Target:
        """A name of the prelude goes by itself, as a global does in the other languages."""
        if isinstance(found, Item):
            return self.of(found)
        if isinstance(found, RustModule):
            return _ModuleNames(self, found)
        is_global = found[0] == "std" and len(found) > 1 and found[1] in PRELUDE
        return External(".".join(found[1:] if is_global else found))

    def _lower(self, item: Item) -> Form:
        try:
            item.require_intact()
        except InputError as error:
            return form.Unsupported(error.span or item.span, error.message)
        lowering = Lowering(item.module.file)
        span = lowering.span(item.node)
        decorators = tuple(map(decorator, item.attributes.all))
        if item.kind == "function":
            return lowering.function(item.node, decorators)
        if item.kind in ("struct", "enum", "variant", "trait"):
            return form.ClassOf(
                span,
                item.name,
                (),
                {},
                decorators=decorators,
                type_parameters=item.type_parameters,
                list_definitions=partial(self._members, item),
            )
        return form.Variable(
            span, value_of(item), decorators, item.type_parameters, annotation=item.annotation
        )

    def _members(self, item: Item) -> list[Definition]:
        """A method that shares its name with a field goes by `name()`."""
        blocks = self.places.resolver.impls(item) if item.kind in ("struct", "enum") else ()
        own = [self.of(member) for member in item.members]
        taken = {definition.name for definition in own}
        methods = (self.of(member) for block in blocks for member in block.members)
        return own + [
            replace(found, name=f"{found.name}()") if found.name in taken else found for found in methods
        ]


class RustFile(Module):
    def __init__(self, project: Project, path: str) -> None:
        self.source = project.source(path)
        self._definitions = project.service(Definitions)
        self._places = self._definitions.places
        self._module = self._places.resolver.tree.of_file(path)

    def outline(self) -> Sequence[Definition]:
        """Also what inline modules and `impl` blocks hold, but nothing that is there only for tests."""
        return self._outline

    def require_valid_syntax(self) -> None:
        RustSyntaxFile(self.source).require_all_intact()

    @cached_property
    def _outline(self) -> list[Definition]:
        return [self._definitions.of(item) for item in self._items(self._module)]

    def _items(self, module: RustModule) -> Iterator[Item]:
        for item in module.index.in_order:
            if item.attributes.is_for_tests:
                continue
            if item.kind == "impl":
                yield from item.members
            elif item.kind != "module":
                yield item
            elif item.body_text:
                yield from self._items(self._places.resolver.tree.child(item))

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        return _ModuleNames(self._definitions, self._module).member(name, is_type=is_type)

    def lookup(self, name: str, at: Span, *, is_type: bool = False) -> Target | None:
        if name == TUPLE:
            return External(name)
        if name.endswith("!"):
            return External(".".join(self._places.macro(name[:-1], at)) + "!")
        return self._definitions.target(self._places.resolve(name, at, is_type=is_type))


class _ModuleNames(Namespace):
    def __init__(self, definitions: Definitions, module: RustModule) -> None:
        self._definitions = definitions
        self._module = module

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        resolve = self._definitions.places.resolver.resolve
        found = resolve(self._module, ("self", name), "type" if is_type else "value", None)
        return self._definitions.target(found)


def is_test_file(project: Project, path: str) -> bool:
    """Whether a file is left out of every build but that of the tests."""
    tree = project.service(Places).resolver.tree
    return tree.is_for_tests(tree.of_file(path))


def value_of(item: Item) -> Form | None:
    """What follows the `=` of a constant or a variant."""
    node = item.node.child_by_field_name("value")
    return Lowering(item.module.file).expression(node) if node else None


def _name_of(item: Item) -> str:
    """A field of a tuple struct is named by its place, and an item of an inline module by its path."""
    if item.parent:
        return item.name or str(item.parent.members.index(item))
    name, module = item.name, item.module
    while module.inline and not module.is_local:
        name, module = f"{module.inline.name}::{name}", module.inline.module
    return name
