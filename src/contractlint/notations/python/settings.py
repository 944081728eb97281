"""What `Field(...)`, `Meta(...)` and their kin say, under one set of names."""

import re
from collections.abc import Container

from msgspec import Struct

from contractlint.ir.form import (
    Call,
    Form,
    ListOf,
    RecordOf,
)
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.straight_line import straight_line
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.forwarding import arguments_through

FIELD_MAKERS = ("pydantic.Field", "dataclasses.field", "msgspec.field")
POSITIONS: dict[str, tuple[str, ...]] = {
    "pydantic.Field": ("default",),
    "dataclasses.field": (),
    "msgspec.field": (),
    "msgspec.Meta": (),
    "pydantic.StringConstraints": (),
    "pydantic.UrlConstraints": (),
    "pydantic.Discriminator": ("discriminator",),
    "annotated_types.Gt": ("gt",),
    "annotated_types.Ge": ("ge",),
    "annotated_types.Lt": ("lt",),
    "annotated_types.Le": ("le",),
    "annotated_types.MultipleOf": ("multiple_of",),
    "annotated_types.MinLen": ("min_length",),
    "annotated_types.MaxLen": ("max_length",),
    "annotated_types.Len": ("min_length", "max_length"),
    "annotated_types.Interval": (),
    "annotated_types.doc": ("description",),
    "typing.Doc": ("description",),
}
_OLD_NAMES = {
    "min_items": "min_length",
    "max_items": "max_length",
    "factory": "default_factory",
}
LIMITS = frozenset(
    {"gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern", "regex", "strict"}
)
_MEANINGFUL = LIMITS.union(
    _OLD_NAMES,
    ["default", "default_factory", "alias", "validation_alias", "serialization_alias", "name"],
    ["discriminator", "exclude", "exclude_if", "validate_default", "const", "init"],
)
_RUN_CODE = {"validator": "narrows", "converter": "opaque"}
"""Arguments that are not followed, with the mode of the hook that stands for each."""
_NOTES_THAT_ARE_READ = _MEANINGFUL | {
    "data_key",
    "field_name",
    "serialize",
    "deserialize",
    "dataclasses_json",
}
"""Keys of a dataclass field's `metadata` that Pydantic or another library acts on."""
_MAKES_A_FIELD = re.compile(r"\b(?:Field|FieldInfo|field|Meta)\b *[(,]")


class Hook(Struct, frozen=True):
    """A function of the user's that a value goes through."""

    mode: str
    """`after`, `before`, `wrap`, `plain`, `each`, `predicate` or `serializer`; `init` or `dump` for an
    overridden method; `skip` or `json` for Pydantic's markers; and for code that is not looked into,
    `narrows` if it can only refuse values, and otherwise `opaque`."""
    function: Expression | Definition
    at: Expression
    """The decorator or the item of `Annotated`."""
    is_wrap: bool = False
    """A serializer that is handed the library's own."""
    takes_dict: bool = False
    """A validator of the model that gets the fields as a dict, and not the instance."""
    sees_default: bool = False


class Names(Struct, frozen=True):
    """The keys that a field is read from and written to."""

    read: tuple[str, ...]
    written: str
    is_explicit: bool = False


class Settings(Struct, frozen=True):
    options: dict[str, Expression] = {}
    hooks: tuple[Hook, ...] = ()

    def then(self, later: "Settings") -> "Settings":
        options = self.options
        if "default" in later.options or "default_factory" in later.options:
            options = {name: value for name, value in options.items() if not name.startswith("default")}
        return Settings(options | later.options, self.hooks + later.hooks)

    def without(self, names: Container[str]) -> "Settings":
        return Settings(
            {name: value for name, value in self.options.items() if name not in names}, self.hooks
        )

    def flag(self, name: str) -> bool | None:
        return bool(self.options[name].constant()) if name in self.options else None


def field_settings(value: Expression) -> Settings | None:
    """None unless the value calls `Field` or `field`, or a wrapper that passes its arguments on to one."""
    last = value.followed()
    if not isinstance(last.node, Call):
        return None
    if (name := last.called_name()) in FIELD_MAKERS:
        return from_keywords(last.keywords(*POSITIONS[name]), name)
    maker = last.callee().followed()
    if maker.called_name() == "functools.partial" and maker.positional():
        is_field = maker.positional()[0].library_name() in FIELD_MAKERS
        return from_keywords(maker.keywords() | last.keywords("default")) if is_field else None
    wrapper = maker.target()
    if (
        isinstance(wrapper, Definition)
        and wrapper.kind == "def"
        and _MAKES_A_FIELD.search(wrapper.whole_span.text)
    ):
        body = straight_line(wrapper)
        inner = Expression(wrapper.module, body.returned) if body else None
        if inner is None or inner.called_name() not in POSITIONS:
            raise last.unreadable("makes a field in a way that is not understood")
        return from_keywords(arguments_through(last, wrapper, POSITIONS[inner.called_name()], _MEANINGFUL))
    return None


def from_keywords(keywords: dict[str, Expression], maker: str = "pydantic.Field") -> Settings:
    """Pydantic copies an argument that it does not know into the JSON Schema, and the others refuse one."""
    stated = {name: value for name, value in keywords.items() if name == "default" or not value.is_none}
    hooks: list[Hook] = []
    if maker == "dataclasses.field":
        if "metadata" in stated and not _NOTES_THAT_ARE_READ.isdisjoint(stated["metadata"].entries()):
            raise stated["metadata"].unreadable("changes the field in a way that is not understood")
        hooks += (Hook(_RUN_CODE[name], value, value) for name, value in stated.items() if name in _RUN_CODE)
    elif "include" in stated or ("exclude" in stated and _is_set_or_dict(stated["exclude"].node)):
        raise (stated.get("include") or stated["exclude"]).unreadable("leaves out a part of what is written")
    return Settings({_OLD_NAMES.get(name, name): value for name, value in stated.items()}, tuple(hooks))


def _is_set_or_dict(node: Form) -> bool:
    return isinstance(node, RecordOf) or (isinstance(node, ListOf) and node.kind == "set")
