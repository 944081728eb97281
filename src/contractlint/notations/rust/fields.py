"""The fields of a struct, or of one variant of an enum."""

from collections.abc import Iterator

from contractlint.core.errors import InputError, Unreadable
from contractlint.languages.rust.attributes import Direction
from contractlint.languages.rust.items import Item
from contractlint.notations.rust.adapters import adapted, adapter_of, omits_false, omits_none
from contractlint.notations.rust.allowed import require_known_member
from contractlint.notations.rust.defaults import Defaults
from contractlint.notations.rust.flattening import flatten
from contractlint.notations.rust.naming import field_rule, wire_name
from contractlint.notations.rust.types import OPTION, Type, TypeShapes
from contractlint.notations.rust.validation import FieldRules, Rules, narrowed, with_unknown
from contractlint.notations.views import ignored
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Const, Default, Field, Object, Shape, Tuple, unknown


class Container:
    """One struct or enum, with its type arguments, in one direction."""

    def __init__(
        self,
        shapes: TypeShapes,
        defaults: Defaults,
        item: Item,
        type_: Type,
        direction: Direction,
        is_validated: bool = False,
    ) -> None:
        self.shapes = shapes
        self.defaults = defaults
        self.item = item
        self.type = type_
        self.direction: Direction = direction
        self.is_writing = direction == "serialize"
        self.is_validated = is_validated

    def type_of(self, field: Item) -> Type:
        return self.shapes.types.of_field(field, self.type)

    def struct_shape(self) -> Shape:
        item = self.item
        if item.attributes.option("transparent"):
            return self._value(self.transparent_field())
        tag = item.attributes.option("tag")
        if tag is None:
            return self.body(item)
        # A struct writes its tag, and never looks at it when reading.
        name = Const(item.span, wire_name(item, self.direction, None))
        shape = name if self.is_writing else Anything(item.span)
        return self.body(
            item, Field(tag.string, item.span, shape, not self.is_writing, named_explicitly=True)
        )

    def transparent_field(self) -> Item:
        kept = [
            field
            for field in self._present(self.item)
            if self.type_of(field).head != "std::PhantomData"
            and (self.is_writing or not field.attributes.option("default"))
        ]
        if len(kept) != 1 and len(self.item.members) != 1:
            raise Unreadable("`transparent` needs exactly one field that is not skipped", self.item.span)
        return (kept or self.item.members)[0]

    def body(self, owner: Item, *leading: Field) -> Shape:
        """What the fields of the struct, or of one variant, make."""
        if owner.style == "named":
            return self._object(owner, leading)
        fields = self._present(owner)
        if owner.style == "unit" or (len(owner.members) == 1 and not fields and owner is not self.item):
            return Const(owner.span, None)
        if len(owner.members) == 1:
            return self._value(owner.members[0])
        needed = (
            place for place, field in enumerate(fields, 1) if not self.is_optional(field, in_tuple=True)
        )
        return Tuple(owner.span, tuple(map(self._value, fields)), max(needed, default=0))

    def is_optional(self, field: Item, in_tuple: bool = False) -> bool:
        if self.is_writing:
            is_none_omitted = omits_none(field) and self.type_of(field).head == OPTION
            return is_none_omitted or bool(field.attributes.option("skip_serializing_if"))
        if field.attributes.option("default") or self.item.attributes.option("default"):
            return True
        if in_tuple:
            return False
        if adapter := adapter_of(field, self.direction):
            # `serde_as` adds `default` by itself where the adapter is an `Option` too.
            is_waived = any(meta.name == "no_default" for meta in field.attributes.arguments("serde_as"))
            return adapter.name == "as" and adapter.string.startswith("Option<") and not is_waived
        return self.shapes.may_be_absent(self.type_of(field))

    def _present(self, owner: Item) -> list[Item]:
        return [field for field in owner.members if not field.attributes.skips(self.direction)]

    def _object(self, owner: Item, leading: tuple[Field, ...]) -> Shape:
        present = self._present(owner)
        flattened = [field for field in present if field.attributes.option("flatten")]
        own = [*leading, *(self._field(owner, field) for field in present if field not in flattened)]
        is_strict = bool(self.item.attributes.option("deny_unknown_fields"))
        if not self.is_writing and not is_strict:
            read = {name for field in own for name in (field.name, *field.aliases)}
            own += [field for field in self._only_written(owner) if field.name not in read]
        shape: Shape = Object(owner.span, {field.name: field for field in own}, strict=is_strict)
        for field in flattened:
            shape = flatten(shape, self._value(field), field.span, self.is_writing)
        return shape

    def _only_written(self, owner: Item) -> Iterator[Field]:
        rule = field_rule(self.item, owner, "serialize")
        for field in owner.members:
            skips = field.attributes.skips
            if skips("deserialize") and not skips("serialize") and not field.attributes.option("flatten"):
                name = wire_name(field, "serialize", rule)
                is_renamed = bool(rule or field.attributes.directed("rename", "serialize"))
                yield ignored(name, field.span, is_renamed, field.doc)

    def _field(self, owner: Item, field: Item) -> Field:
        rule = field_rule(self.item, owner, self.direction)
        try:
            optional, shape = self.is_optional(field), self._value(field)
        except InputError as error:
            optional, shape = False, unknown(error, field.span)
        default = self.defaults.of_field(field, self.type_of(field), self.type)
        if self.is_writing and not default and self.type_of(field).head == "std::bool" and omits_false(field):
            default = Default(False, field.span, implied=True)
        rules = self._rules(field)
        is_refused = (
            default and default.known and any(judge(limit, default.value).refused for limit in rules.limits)
        )
        if is_refused or (rules.is_required and not default):
            optional, default = False, None
        return Field(
            wire_name(field, self.direction, rule),
            field.span,
            shape,
            optional,
            default,
            field.doc,
            () if self.is_writing else tuple(alias.string for alias in field.attributes.aliases),
            named_explicitly=bool(rule or field.attributes.directed("rename", self.direction)),
        )

    def _rules(self, field: Item) -> Rules:
        if not self.is_validated:
            return Rules()
        reader = FieldRules(self.defaults.constants, field, self.item)
        return reader.read(self.type_of(field), is_adapted=bool(adapter_of(field, self.direction)))

    def _value(self, field: Item) -> Shape:
        require_known_member(field, self.item)
        type_, rules = self.type_of(field), self._rules(field)
        never_none = type_.head == OPTION and (rules.is_required or (self.is_writing and omits_none(field)))
        if adapter := adapter_of(field, self.direction):
            shape = adapted(self.shapes, field, type_, adapter, self.direction, never_none)
        else:
            type_ = type_.arguments[0] if never_none and type_.arguments else type_
            shape = self.shapes.of(type_, self.direction, is_validated=rules.is_nested)
        shape = narrowed(shape, rules, is_nullable=type_.head == OPTION)
        return shape if self.is_writing else with_unknown(field, shape, rules.unknown)
