"""What `Field(...)`, `Meta(...)` and the other items of `Annotated` say, under one set of names."""

import re

import libcst as cst
from msgspec import Struct

from contractlint.languages.python.expressions import Expression
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.core_schemas import METHOD, core_schema
from contractlint.notations.python.helpers import arguments_through, returned_by

FIELD_MAKERS = ("pydantic.Field", "dataclasses.field", "msgspec.field")
_POSITIONS: dict[str, tuple[str, ...]] = {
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
_CUSTOM_CODE = {
    "pydantic.AfterValidator": "after",
    "pydantic.BeforeValidator": "before",
    "pydantic.WrapValidator": "wrap",
    "pydantic.PlainValidator": "plain",
    "pydantic.PlainSerializer": "serializer",
    "pydantic.WrapSerializer": "serializer",
    "annotated_types.Predicate": "predicate",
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
    ["discriminator", "exclude", "exclude_if"],
)
_CORE_SCHEMA = re.compile(r"pydantic\.[a-z]+_schema")
_MAKES_A_FIELD = re.compile(r"\b(?:Field|FieldInfo|field|Meta)\b *[(,]")


class Hook(Struct, frozen=True):
    """A function of the user's that a value goes through."""

    mode: str
    """`after`, `before`, `wrap`, `plain`, `each`, `predicate`, `serializer`, or a union's `choice`."""
    function: Expression | Definition
    at: Expression
    """The decorator or the item of `Annotated`."""


class Settings(Struct, frozen=True):
    options: dict[str, Expression] = {}
    hooks: tuple[Hook, ...] = ()

    def then(self, later: "Settings") -> "Settings":
        options = self.options
        if "default" in later.options or "default_factory" in later.options:
            options = {name: value for name, value in options.items() if not name.startswith("default")}
        return Settings(options | later.options, self.hooks + later.hooks)

    def flag(self, name: str) -> bool | None:
        return bool(self.options[name].constant()) if name in self.options else None


def settings_of(item: Expression) -> Settings:
    """Of one item of `Annotated`. What is meant for another library says nothing."""
    last = item.followed()
    name = last.callee().library_name()
    if name in _CUSTOM_CODE and (function := last.keywords("func").get("func")):
        return Settings(hooks=(Hook(_CUSTOM_CODE[name], function, last),))
    if name == "pydantic.Strict":
        true = last.part(last.scope.module.parser.reference("True", last.span))
        return Settings({"strict": last.keywords("strict").get("strict", true)})
    if name in ("pydantic.SkipValidation", "pydantic.GetPydanticSchema"):
        return Settings(hooks=(Hook("plain", last, last),))
    if name in _POSITIONS or name.startswith("pydantic.con") or _CORE_SCHEMA.fullmatch(name):
        return _from_keywords(last.keywords(*_POSITIONS.get(name, ())))
    target = last.callee().target()
    owner = try_class(target) if isinstance(target, Definition) and target.kind == "class" else None
    if owner and (method := owner.find(METHOD)):
        if core_schema(method).term:
            raise item.unreadable("replaces the schema of the type")
        return Settings(hooks=(Hook("wrap", method, item),))
    return field_settings(last) or Settings()


def field_settings(value: Expression) -> Settings | None:
    """If the value is a call of `Field` or `field`, or of a helper that passes its arguments on to one."""
    last = value.followed()
    if not isinstance(last.node, cst.Call):
        return None
    if (name := last.called_name()) in FIELD_MAKERS:
        return _from_keywords(last.keywords(*_POSITIONS[name]))
    maker = last.callee().followed()
    if maker.called_name() == "functools.partial" and maker.positional():
        is_field = maker.positional()[0].library_name() in FIELD_MAKERS
        return _from_keywords(maker.keywords() | last.keywords("default")) if is_field else None
    helper = maker.target()
    if (
        isinstance(helper, Definition)
        and helper.kind == "def"
        and _MAKES_A_FIELD.search(helper.whole_span.text)
    ):
        inner = returned_by(helper, allow_edits=True)
        if inner is None or inner.called_name() not in _POSITIONS:
            raise last.unreadable("makes a field in a way that is not understood")
        return _from_keywords(arguments_through(last, helper, _POSITIONS[inner.called_name()], _MEANINGFUL))
    return None


def _from_keywords(keywords: dict[str, Expression]) -> Settings:
    stated = {name: value for name, value in keywords.items() if name == "default" or not value.is_none}
    return Settings({_OLD_NAMES.get(name, name): value for name, value in stated.items()})
