"""What a path means at a place in a file, which may be in an inline module, an `impl` block or a function."""

from msgspec import Struct

from contractlint.core.errors import InputError, Unresolved
from contractlint.core.source import Span
from contractlint.languages.rust.items import Item, RustModule
from contractlint.languages.rust.resolver import Resolver, Target
from contractlint.languages.rust.standard import Outside
from contractlint.project.checkout import Project


class Place(Struct, frozen=True):
    module: RustModule
    items: tuple[Item, ...] = ()
    """Those that it stands in, from the outside in."""

    @property
    def holder(self) -> Item | None:
        """The `impl` block or the type that says what `Self` is."""
        kinds = ("impl", "struct", "enum", "trait")
        return next((item for item in reversed(self.items) if item.kind in kinds), None)

    def has_type_parameter(self, name: str) -> bool:
        return any(parameter.name == name for item in self.items for parameter in item.type_parameters)


class Places:
    def __init__(self, project: Project) -> None:
        self.resolver = project.service(Resolver)
        self._places: dict[Span, Place] = {}

    def at(self, span: Span) -> Place:
        if span not in self._places:
            self._places[span] = self._find(span)
        return self._places[span]

    def resolve(self, name: str, at: Span, *, is_type: bool = False) -> Target:
        """`name` is a path with `::`. Structs are values too, as constructors."""
        place, path = self.at(at), tuple(name.split("::"))
        if path[0] == "Self":
            return self._in_own_type(place, path, at)
        if place.has_type_parameter(path[0]):
            raise Unresolved(f"`{path[0]}` is a type parameter", at)
        if not is_type:
            try:
                return self.resolver.resolve(place.module, path, "value", at)
            except InputError:
                pass
        return self.resolver.resolve(place.module, path, "type", at)

    def macro(self, name: str, at: Span) -> Outside:
        """Macros have names of their own, so a function or a module of the same name does not hide one."""
        path = tuple(name.split("::"))
        module: RustModule | None = self.at(at).module
        while module:
            if uses := module.index.uses.get(path[0]):
                return (*uses[0].path, *path[1:])
            module = module.parent if module.is_local else None
        return path

    def _in_own_type(self, place: Place, path: tuple[str, ...], at: Span) -> Item:
        holder = place.holder
        if holder and len(path) == 2 and holder.kind == "impl" and (sibling := holder.member(path[1])):
            return sibling
        found = self.resolver.implemented(holder) if holder and holder.kind == "impl" else holder
        for name in path[1:]:
            found = found and self.resolver.associated(found, name)
        if found is None:
            raise Unresolved(f"`{'::'.join(path)}` is not declared in the checked folder", at)
        return found

    def _find(self, span: Span) -> Place:
        module = self.resolver.tree.of_file(span.source.path)
        around: list[Item] = []
        items = module.index.in_order
        while item := next((item for item in items if _holds(item.whole_span, span)), None):
            around.append(item)
            inner = item.local_scope if item.kind == "function" else module
            if item.kind == "module" and item.node.child_by_field_name("body"):
                inner = self.resolver.tree.child(item)
            if inner is not module:
                module, items = inner, inner.index.in_order
            else:
                items = item.members if item.kind in ("impl", "trait") else []
        return Place(module, tuple(around))


def _holds(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start < outer.end
