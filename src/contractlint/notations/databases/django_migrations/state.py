"""The models of one app, as its migrations leave them."""

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.origins.values import Class, Origin
from contractlint.notations.django.models import ModelField, declared_field
from contractlint.shapes.model import Unknown


class MigratedField(Struct, eq=False):
    span: Span
    origin: Origin
    """It is read only if no later migration replaces it."""
    migration: Class
    keeps_default: bool = True
    """False if its default only fills the rows that are there."""
    doubt: Unknown | None = None

    def declared(self, name: str) -> ModelField | None:
        field = None if self.doubt else declared_field(name, self.span, self.origin)
        if field and not self.keeps_default:
            field.options.given.pop("default", None)
        return field


class MigratedModel(Struct, eq=False):
    name: str
    span: Span
    fields: dict[str, MigratedField] = {}
    stored_name: str | None = None
    """None for the usual name, and empty for one that is not known."""
    is_proxy: bool = False
    is_managed: bool = True
    """If not, `makemigrations` does not keep its fields up."""
    gap: Unknown | None = None
    """Why it may have more fields."""

    @property
    def has_table(self) -> bool:
        return self.is_managed and not self.is_proxy


class State(Struct, eq=False, dict=True):
    label: str
    models: dict[str, MigratedModel] = {}
    """By their names in lower case."""
    renamed: dict[str, MigratedModel] = {}
    """By the names that they once had, which older keys still use."""
    doubt: Unknown | None = None
    """Why it may have more models."""

    def cast_doubt(self, doubt: Unknown, model: MigratedModel | None = None) -> None:
        """On one model, or on all."""
        self.doubt = doubt
        for doubted in [model] if model else self.models.values():
            doubted.gap = doubt
            for field in doubted.fields.values():
                field.doubt = doubt
