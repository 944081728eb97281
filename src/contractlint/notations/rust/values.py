"""Values of Rust's own types. Their content is what serde would write."""

from collections.abc import Callable

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.documents.nodes import Content, Node, Opaque
from contractlint.languages.rust.attributes import Direction
from contractlint.languages.rust.items import Item
from contractlint.notations.constant_lists import Constant
from contractlint.notations.rust.derives import conversion, derived
from contractlint.notations.rust.naming import field_rule, variant_name, wire_name


class TypeDefault(Constant):
    """`Default::default()`, which means something only where its type is known."""

    def __init__(self, span: Span) -> None:
        super().__init__(span, Opaque("this default value is not evaluated"))


class Instance(Constant):
    """A struct, or a variant of an enum. Fields of a tuple are named by their place."""

    def __init__(
        self,
        span: Span,
        owner: Item,
        fields: dict[str, Constant],
        discriminant: Callable[[Item], int | None],
        rest: Constant | None = None,
    ) -> None:
        super().__init__(span, None)
        self.owner = owner
        self.fields = fields
        self.rest = rest
        """Where the fields come from that are not listed."""
        self._discriminant = discriminant

    def field(self, name: str) -> Constant | None:
        if name in self.fields:
            return self.fields[name]
        return self.rest.field(name) if isinstance(self.rest, Instance) else self.rest

    def _expand(self) -> Content:
        try:
            return self._variant(self.owner.parent) if self.owner.parent else self._struct()
        except InputError as error:
            return Opaque(error.message)

    def _struct(self) -> Content:
        item = self.owner
        if len(self.fields) == 1 and (item.style == "tuple" or item.attributes.option("transparent")):
            if not derived(item, "serialize") or conversion(item, "serialize"):
                return Opaque(f"`{item.name}` does not derive `Serialize`, so its wire value is not known")
            return next(iter(self.fields.values())).content
        if item.style != "named":
            return [*self.fields.values()] or None
        rule = field_rule(item, item, "serialize")
        entries: dict[str, Node] = {}
        for member in item.members:
            if value := self.field(member.name):
                entries[wire_name(member, "serialize", rule)] = value
        return entries

    def _variant(self, enum: Item) -> Content:
        direction: Direction = "serialize"
        if not derived(enum, direction):
            direction = "deserialize"
        how, options = derived(enum, direction), enum.attributes
        if how == "discriminant" and (number := self._discriminant(self.owner)) is not None:
            return number
        if how != "fields" or conversion(enum, direction):
            return Opaque(f"no serde derive gives `{enum.name}::{self.owner.name}` a wire value")
        if options.option("untagged") or self.owner.attributes.option("untagged"):
            if self.owner.style == "unit":
                return None
            if list(self.fields) == ["0"]:
                return self.fields["0"].content
        elif self.owner.style == "unit":
            name, tag = variant_name(enum, self.owner, direction), options.option("tag")
            return {tag.string: Constant(self.span, name)} if tag else name
        return Opaque(f"`{enum.name}::{self.owner.name}` holds data, so it is not one plain value")
