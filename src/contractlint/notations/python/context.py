"""What a type's surroundings add to its meaning: the library, the model's config, limits from outside."""

from msgspec import Struct, structs

from contractlint.notations.python.classes import Class
from contractlint.notations.python.dialects import Dialect
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.settings import Hook, Names, Settings
from contractlint.notations.python.table import Parser, load
from contractlint.notations.python.terms import Term
from contractlint.shapes.declarations import Notation

_USUAL = Dialect()


class Config(Struct, frozen=True, cache_hash=True):
    """A model's settings. They reach the dataclasses and TypedDicts in a model, but not other models."""

    dialect: Dialect = _USUAL
    strict: bool = False
    forbids_extra: bool = False
    alias_generator: Expression | None = None
    reads_names: bool = False
    reads_aliases: bool = True
    numbers_to_strings: bool = False
    strips_whitespace: bool = False
    validates_defaults: bool = False
    string_limits: tuple[tuple[str, Expression], ...] = ()
    numeric_times: tuple[str, ...] = ()
    """The formats that are written as numbers."""
    encoders: Expression | None = None
    """The dict of `json_encoders`."""
    field_options: Expression | None = None
    """The dict of `Config.fields`."""


class Context(Struct, frozen=True, cache_hash=True):
    library: "Library | None" = None
    """None for a type that nothing parses."""
    config: Config = Config()
    options: tuple[tuple[str, Expression], ...] = ()
    """Limits and the like, for the next type that is not a union or alias."""
    tag: str | None = None
    """The field that a union around it tells its members apart by."""
    is_nested: bool = False
    """It is written as a part of another model, which calls none of its methods."""

    @property
    def coerces(self) -> bool:
        return self.library is not None and self.library.coerces

    @property
    def notation(self) -> Notation:
        return self.library.notation if self.library else Notation("Python", "type")

    def inside(self) -> "Context":
        return structs.replace(self, options=(), tag=None) if self.options or self.tag else self


class CustomSchema(Struct, frozen=True):
    """How a class tells a library to parse it: as another type or as itself, with some code around that."""

    term: Term | None
    hook: Hook


class Library:
    """What a library that parses values adds to the meaning of a type. A subclass overrides what it adds."""

    notation: Notation
    metadata_origins: tuple[str, ...] = ()
    """It acts on the items of `Annotated` whose names start with one of these."""
    coerces = False
    """Unless it is strict, it converts a value of another kind, such as "1" for an integer."""
    extra_attribute = ""
    """The attribute whose type is that of the keys which are no fields."""

    def config_for(self, owner: Class, outer: Config) -> Config:
        """The settings for the fields of a class. `outer` are those of the model around it."""
        return outer

    def field_names(self, name: str, settings: Settings, config: Config) -> Names:
        return Names((name,), name)

    def custom_metadata(self, item: Expression, context: Context) -> Settings:
        """What it makes of an item of `Annotated` that comes from no known library."""
        return Settings()

    def custom_schema(self, declared: Class) -> CustomSchema | None:
        return None

    def union_tag(self, members: tuple[Term, ...]) -> str | None:
        """The field that it tells the members apart by without being asked to."""
        return None


def context_of(parser: Parser | None) -> Context:
    """The context of a type that stands in no model."""
    return Context(load(parser.library) if parser else None)
