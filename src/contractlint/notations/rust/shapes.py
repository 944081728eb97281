"""The shape of a type, in one direction."""

from contractlint.core.errors import Unreadable
from contractlint.languages.rust.attributes import Direction, Meta
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.lowering_types import TUPLE, quoted_annotation
from contractlint.languages.rust.standard import MAPS
from contractlint.notations.rust.allowed import require_known_attributes, require_one_definition
from contractlint.notations.rust.defaults import Defaults
from contractlint.notations.rust.derives import conversion, derived, hand_written
from contractlint.notations.rust.enums import discriminant_shape, enum_shape
from contractlint.notations.rust.fields import Container
from contractlint.notations.rust.library import GENERICS, SCALARS
from contractlint.notations.rust.types import ARRAY, OPTION, Type, Types
from contractlint.notations.rust.validation import has_rules, with_own_rules
from contractlint.notations.scalar_types import integer_text, not_evaluated
from contractlint.notations.views import Views, deferred_views, forced
from contractlint.project.checkout import Project
from contractlint.shapes.model import (
    Array,
    Boolean,
    Coerced,
    Const,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    Tuple,
    Unchecked,
    Union,
    Unknown,
)

_MAX_WRAPPERS = 16


class Shapes:
    def __init__(self, project: Project) -> None:
        self.types = project.service(Types)
        self.defaults = project.service(Defaults)
        self._views: dict[Type, Views] = {}
        self._unvalidated: dict[Type, Shape] = {}
        self._ordered: set[Type] = set()

    def views(self, type_: Type) -> Views:
        if type_ not in self._views:
            name = type_.head.name if isinstance(type_.head, Item) else ""
            self._views[type_] = deferred_views(
                type_.span,
                name,
                lambda writing: self._build(type_, "serialize" if writing else "deserialize", True),
            )
        return self._views[type_]

    def of(self, type_: Type, direction: Direction, is_validated: bool = False) -> Shape:
        """A validator looks inside a field only where told to. What is written is taken to keep its rules."""
        item, is_writing = type_.head, direction == "serialize"
        if not isinstance(item, Item) and type_.depth <= 4:
            return self._build(type_, direction, is_validated)
        if is_writing or is_validated or (isinstance(item, Item) and not has_rules(item)):
            return self.views(type_).side(is_writing)
        if type_ not in self._unvalidated:
            name = item.name if isinstance(item, Item) else ""
            self._unvalidated[type_] = Lazy(type_.span, lambda: self._build(type_, direction, False), name)
        return self._unvalidated[type_]

    def may_be_absent(self, type_: Type) -> bool:
        """serde fills in a missing field only if its type asks the deserializer for an option."""
        for _ in range(_MAX_WRAPPERS):
            item = type_.head
            if not isinstance(item, Item) or not derived(item, "deserialize"):
                break
            if converted := conversion(item, "deserialize"):
                type_ = self._converted(item, type_, converted)
            elif item.attributes.option("transparent"):
                container = Container(self, self.defaults, item, type_, "deserialize")
                type_ = container.type_of(container.transparent_field())
            else:
                break
        return type_.head == OPTION

    def _build(self, type_: Type, direction: Direction, is_validated: bool) -> Shape:
        head, span = type_.head, type_.span
        if isinstance(head, Unknown):
            return head
        if isinstance(head, Item):
            return self._declared(head, type_, direction, is_validated)
        if head in SCALARS:
            return SCALARS[head](span)
        parts = tuple(self.of(argument, direction, is_validated) for argument in type_.arguments)
        if head == TUPLE:
            return Tuple(span, parts, len(parts)) if parts else Const(span, None)
        if head == ARRAY:
            return Array(span, parts[0], type_.length or 0, type_.length, implied=True)
        if head in MAPS and len(parts) >= 2:
            if isinstance(forced(parts[0]), Array | Tuple | Object):
                return Unknown(span, "the keys of this map cannot be keys in JSON")
            return Object(span, extra=parts[1], keys=_keys(parts[0]))
        if head in GENERICS and len(parts) >= (count := GENERICS[head][0]):
            return GENERICS[head][1](span, *parts[:count])
        return Unknown(span, f"`{head}` is declared outside the checked folder, and its JSON is not known")

    def _declared(self, item: Item, type_: Type, direction: Direction, is_validated: bool) -> Shape:
        item.require_intact()
        how = derived(item, direction)
        if how is None:
            # Finding the hand-written code searches the crate, so it waits until this view is used.
            return Lazy(item.span, lambda: self._not_derived(item, direction))
        require_one_definition(item)
        require_known_attributes(item)
        if how == "discriminant":
            return discriminant_shape(self.defaults.constants, item, direction)
        if converted := conversion(item, direction):
            return self._through(item, type_, converted, direction)
        container = Container(self, self.defaults, item, type_, direction, is_validated and has_rules(item))
        if item.kind == "enum":
            shape = enum_shape(container)
        else:
            self._build_flattened(type_)
            shape = container.struct_shape()
        return with_own_rules(item, shape) if is_validated and not container.is_writing else shape

    def _build_flattened(self, struct: Type) -> None:
        """Innermost first, since a long chain of them is deeper than the stack."""
        chain = [struct]
        for holder in chain:
            if holder not in self._ordered and isinstance(item := holder.head, Item):
                self._ordered.add(holder)
                flattened = (field for field in item.members if field.attributes.option("flatten"))
                chain += (self.types.of_field(field, holder) for field in flattened)
        for inner in chain[:0:-1]:
            forced(self.views(inner).reads)

    def _not_derived(self, item: Item, direction: Direction) -> Unknown:
        """Where neither direction is derived, one place stands for both, to make one finding."""
        resolver = self.types.resolver
        if derived(item, "serialize") or derived(item, "deserialize"):
            missing = Unknown(item.span, f"`{item.name}` does not derive `{direction.title()}`")
            return hand_written(resolver, item, direction) or missing
        missing = Unknown(item.span, f"`{item.name}` derives neither `Serialize` nor `Deserialize`")
        return (
            hand_written(resolver, item, "serialize")
            or hand_written(resolver, item, "deserialize")
            or missing
        )

    def _converted(self, item: Item, type_: Type, option: Meta) -> Type:
        stated = quoted_annotation(option)
        if stated is None:
            raise Unreadable(f"`{option.name}` takes a type in quotes", option.span)
        return self.types.of_annotation(stated, item.module, self.types.bound(item, type_))

    def _through(self, item: Item, type_: Type, option: Meta, direction: Direction) -> Shape:
        shape = self.of(self._converted(item, type_, option), direction)
        span = option.span
        is_closed = item.kind == "enum" and all(variant.style == "unit" for variant in item.members)
        if is_closed and option.name != "from" and isinstance(shape, String | Number):
            return Unknown(span, f"the values of `{item.name}` are chosen by a hand-written conversion")
        if option.name == "try_from":
            return not_evaluated(span, shape, f"the conversion to `{item.name}`")
        if direction == "deserialize" and has_rules(item):
            return not_evaluated(span, shape, f"the validation of `{item.name}` after its conversion")
        return shape


def _keys(shape: Shape) -> Shape | None:
    key = forced(shape)
    if isinstance(key, Number):
        return integer_text(key.span) if key.integer else None
    if isinstance(key, String):
        return key if key.format else None
    if isinstance(key, Union) and not all(
        isinstance(member, Const | Object | Unknown) for member in key.members
    ):
        return None
    return None if isinstance(key, Boolean | Coerced | Unchecked | Unknown) else shape
