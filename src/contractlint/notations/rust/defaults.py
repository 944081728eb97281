"""The value that `#[serde(default)]` gives a missing field."""

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.languages.rust.attributes import DIRECTIONS, Meta
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.tokens import split_path
from contractlint.notations.constant_lists import Constant, opaque
from contractlint.notations.rust.adapters import adapter_of
from contractlint.notations.rust.constants import Constants
from contractlint.notations.rust.library import DEFAULTS
from contractlint.notations.rust.types import Type, Types
from contractlint.notations.rust.values import Instance, TypeDefault
from contractlint.project.checkout import Project
from contractlint.shapes.model import Default

_MAX_DEPTH = 16


class Defaults:
    def __init__(self, project: Project) -> None:
        self.constants = project.service(Constants)
        self._types = project.service(Types)

    def of_field(self, field: Item, type_: Type, holder: Type) -> Default | None:
        item = holder.head
        assert isinstance(item, Item)
        own = field.attributes.option("default")
        option = own or item.attributes.option("default")
        if option is None:
            return None
        span = option.span if own else field.span
        try:
            value: Constant | None = self._stated(option, type_ if own else holder, span)
            if not own:
                value = value.field(field.name) if isinstance(value, Instance) else None
            if isinstance(value, TypeDefault):
                value = self._of_type(type_, span)
            if value is None or _has_record(value):
                return Default(None, span, known=False)
            plain = value.plain()
        except InputError:
            return Default(None, span, known=False)
        if plain is None:
            return None
        is_adapted = any(adapter_of(field, direction) for direction in DIRECTIONS)
        return Default(plain, span, known=not is_adapted)

    def _stated(self, option: Meta, type_: Type, span: Span) -> Constant:
        if not option.has_value:
            return self._of_type(type_, span)
        value = self.constants.of_function(split_path(option.string), option.span)
        return self._completed(value, type_, span)

    def _of_type(self, type_: Type, span: Span, depth: int = 0) -> Constant:
        item = type_.head
        if isinstance(item, str) and item in DEFAULTS:
            return Constant(span, DEFAULTS[item])
        if not isinstance(item, Item) or depth > _MAX_DEPTH:
            return opaque(span, "its default is not known")
        if all(meta.name != "Default" for meta in item.attributes.arguments("derive")):
            block = self._types.resolver.implementation(item, "Default")
            function = block.member("default") if block else None
            return self.constants.of_item(function) if function else opaque(span, "it has no default")
        if item.kind == "enum":
            chosen = next((variant for variant in item.members if variant.attributes.named("default")), None)
            return self.constants.instance(span, chosen) if chosen else opaque(span, "it has no default")
        instance = self.constants.instance(span, item, TypeDefault(span))
        if len(item.members) == 1:
            only = item.members[0]
            inner = self._types.of_field(only, type_)
            instance.fields[only.name or "0"] = self._of_type(inner, span, depth + 1)
        return instance

    def _completed(self, value: Constant, type_: Type, span: Span) -> Constant:
        """With the type's own default for `Default::default()`, whether it is the whole value or its rest."""
        if isinstance(value, TypeDefault):
            return self._of_type(type_, span)
        if isinstance(value, Instance) and isinstance(value.rest, TypeDefault):
            completed = self.constants.instance(value.span, value.owner, self._of_type(type_, span))
            completed.fields = value.fields
            return completed
        return value


def _has_record(value: Constant) -> bool:
    """Other notations say `{}` for a record of defaults, so its spelled-out form would only mislead."""
    parts = (value, *value.items, *value.entries.values())
    return any(isinstance(part, Instance) and isinstance(part.content, dict) for part in parts)
