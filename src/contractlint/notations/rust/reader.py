"""References into Rust: a struct, an enum or an alias as serde sees it, or a constant as a value list."""

from collections.abc import Iterator
from typing import Literal

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.languages.rust.attributes import DIRECTIONS, Direction
from contractlint.languages.rust.items import Item, RustModule, Space
from contractlint.languages.rust.resolver import Resolver, Target
from contractlint.notations.constant_lists import list_from, refuse_function_options, type_from
from contractlint.notations.references import Found, Reference
from contractlint.notations.rust.allowed import require_one_definition
from contractlint.notations.rust.constants import Constants
from contractlint.notations.rust.derives import derived, hand_written
from contractlint.notations.rust.library import SerdeResolver
from contractlint.notations.rust.shapes import Shapes
from contractlint.notations.rust.types import Type
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.paths import FieldPath, parse_path

SERDE = Notation("serde", "parser")
_VALUES = ("const", "static", "function")


def read(project: Project, reference: Reference) -> Found:
    name, item, rest = _locate(project, reference)
    refuse_function_options(reference, "Rust", item.span)
    if item.kind in _VALUES:
        item.require_intact()
        require_one_definition(item)
        if item.has_parameters:
            hint = "Name a struct, an enum, a constant, or a function without parameters that returns a list."
            raise Unreadable(f"`{name}` takes parameters, and Rust functions are not probed", item.span, hint)
        return list_from(name, item.span, project.service(Constants).of_item(item), rest, reference.as_)
    if item.kind == "variant":
        hint = "Pick a variant by its tag, as in `Event[type=started]`, or by its key, as in `Event.Started`."
        raise Unreadable(f"`{name}` is a variant, not a type", item.span, hint)
    shapes = project.service(Shapes)
    type_ = shapes.types.of_item(item)
    role = _role(project.service(SerdeResolver), type_)
    views = shapes.views(type_).forced()
    reads, writes = views.side(role == "producer"), views.side(role != "consumer")
    return type_from(Declaration(name, item.span, SERDE, reads, writes, role=role), rest, reference.as_)


def symbols(project: Project, path: str) -> list[str]:
    tree = project.service(SerdeResolver).tree
    return [name for module in tree.with_inline(tree.of_file(path)) for name in _symbols_in(module)]


def symbol_span(project: Project, reference: Reference) -> Span:
    name, item, rest = _locate(project, reference, into_members=True)
    if rest:
        raise Unresolved(f"`{name}` has no `{rest[0]}`{_near(project, item, str(rest[0]))}", item.span)
    return item.whole_span


def further_spans(project: Project, reference: Reference) -> list[Span]:
    """The `impl` blocks of a type, and what is declared under the same name for another `cfg`."""
    _, item, _ = _locate(project, reference, into_members=True)
    spaces: tuple[Space, ...] = ("type", "value")
    listed = (other for space in spaces for other in item.module.index.items.get((space, item.name), ()))
    twins = [
        other
        for other in dict.fromkeys(item.parent.members if item.parent else listed)
        if other is not item and (other.name, other.kind) == (item.name, item.kind)
    ]
    blocks = project.service(SerdeResolver).impls(item) if item.kind in ("struct", "enum") else ()
    return [other.whole_span for other in (*twins, *blocks) if other.attributes.is_compiled]


def _locate(
    project: Project, reference: Reference, into_members: bool = False
) -> tuple[str, Item, FieldPath]:
    """`::` and `.` both lead into modules and `impl` blocks. After a type, `.` prefers a field."""
    resolver = project.service(SerdeResolver)
    module = resolver.tree.of_file(reference.path)
    steps = parse_path(reference.fragment)
    if not steps or not isinstance(steps[0], str):
        raise Unresolved(f"name a symbol of {reference.path} after `#`")
    names = [name.removeprefix("r#") for name in steps[0].split("::")]
    target, rest = _resolve(resolver, module, tuple(names)), steps[1:]
    while rest and isinstance(step := rest[0], str):
        if isinstance(target, RustModule):
            target = _resolve(resolver, target, tuple(step.split("::")))
        elif isinstance(target, Item) and (
            member := _member(resolver, target, step, reference, into_members)
        ):
            target = member
        else:
            break
        names.append(step)
        rest = rest[1:]
    name = "::".join(names)
    if isinstance(target, RustModule):
        if into_members and target.inline:
            return name, target.inline, rest
        raise Unresolved(f"`{name}` is a module; name one of its items")
    if not isinstance(target, Item):
        raise Unreadable(f"`{name}` is `{'::'.join(target)}`, which is declared outside the checked folder")
    return name, target, rest


def _resolve(resolver: Resolver, module: RustModule, path: tuple[str, ...]) -> Target:
    """An item goes before a module of its name. A method needs no type if it is the only one so named."""
    found: list[Target] = []
    errors: list[InputError] = []
    spaces: tuple[Space, ...] = ("type", "value")
    for space in spaces:
        try:
            found.append(resolver.resolve(module, path, space, None))
        except InputError as error:
            errors.append(error)
        if found and isinstance(found[-1], Item):
            return found[-1]
    blocks = (block for inner in resolver.tree.with_inline(module) for block in inner.index.impls)
    methods = [
        method
        for block in blocks
        if path[:-1] in ((), (block.type_name,)) and (method := block.member(path[-1]))
    ]
    if len(methods) > 1 and not found:
        raise Unresolved(f"several `impl` blocks have a `{path[-1]}`; name its type too", methods[1].span)
    if len(methods) == 1 and not any(isinstance(target, RustModule) for target in found):
        return methods[0]
    if found:
        return found[0]
    raise errors[0]


def _member(resolver: Resolver, item: Item, name: str, reference: Reference, any_kind: bool) -> Item | None:
    if item.kind in _VALUES:
        return None
    if any_kind:
        return resolver.associated(item, name) or item.member(name)
    # Wire names are seldom in capitals, and `Type.field` must not search the crate for an `impl`.
    if item.member(name) or not (name.isupper() or reference.as_):
        return None
    return resolver.associated(item, name)


def _near(project: Project, item: Item, name: str) -> str:
    blocks = (item, *project.service(SerdeResolver).impls(item))
    return suggestion(name, (member.name for block in blocks for member in block.members))


def _role(resolver: Resolver, type_: Type) -> Literal["producer", "consumer"] | None:
    can_read, can_write = (_implements(resolver, type_, direction) for direction in DIRECTIONS)
    return None if can_read == can_write else "consumer" if can_read else "producer"


def _implements(resolver: Resolver, type_: Type, direction: Direction) -> bool:
    if isinstance(item := type_.head, Item):
        return bool(derived(item, direction) or hand_written(resolver, item, direction))
    return all(_implements(resolver, argument, direction) for argument in set(type_.arguments))


def _symbols_in(module: RustModule) -> Iterator[str]:
    prefix, holder = "", module
    while holder.inline:
        prefix, holder = f"{holder.inline.name}::{prefix}", holder.inline.module
    for (_, name), items in module.index.items.items():
        if any(item.attributes.is_compiled and _may_state_a_contract(item) for item in items):
            yield prefix + name


def _may_state_a_contract(item: Item) -> bool:
    if item.kind in ("const", "static"):
        declared = item.annotation.span.text
        return any(mark in declared for mark in ("[", "Vec<", "Set<"))
    return any(derived(item, direction) for direction in DIRECTIONS)
