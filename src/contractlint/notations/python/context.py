"""What a type's surroundings add to its meaning: the library, the model's config, limits from outside."""

from typing import Literal

from msgspec import Struct, structs

from contractlint.notations.python.classes import Class
from contractlint.notations.python.dialects import PYDANTIC_2, Dialect
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.versions import dialect_of

Library = Literal["pydantic", "msgspec"] | None


class Config(Struct, frozen=True, cache_hash=True):
    """Pydantic's settings. They reach the dataclasses and TypedDicts in a model, but not other models."""

    dialect: Dialect = PYDANTIC_2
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
    library: Library = None
    """None for a type that nothing parses."""
    config: Config = Config()
    options: tuple[tuple[str, Expression], ...] = ()
    """Limits and the like, for the next type that is not a union or alias."""
    tag: str | None = None
    """The field that a union around it tells its members apart by."""
    is_nested: bool = False
    """It is written as a part of another model, which calls none of its methods."""

    def inside(self) -> "Context":
        return structs.replace(self, options=(), tag=None) if self.options or self.tag else self


def config_of(model: Class) -> Config:
    dialect = dialect_of(model)
    given = {
        dialect.config_names.get(name, name): value
        for name, value in model.config.items()
        if not value.is_none and name not in dialect.ignored_config
    }

    def flag(name: str, default: bool = False) -> bool:
        return bool(given[name].constant() if name in given else dialect.config_defaults.get(name, default))

    def word(name: str, default: str = "") -> str:
        if value := given.get(name):
            return value.library_name().partition(".")[2] or value.text()
        return str(dialect.config_defaults.get(name, default))

    numeric: tuple[str, ...]
    numeric = ("duration",) if word("ser_json_timedelta") == "float" else ()
    if word("ser_json_temporal", "iso8601") != "iso8601":
        numeric = ("duration", "date-time", "date", "time")
    return Config(
        dialect=dialect,
        strict=flag("strict"),
        forbids_extra=word("extra", "forbid" if model.root("pydantic.BaseSettings") else "") == "forbid",
        alias_generator=given.get("alias_generator"),
        reads_names=flag("validate_by_name", flag("populate_by_name")) or not flag("validate_by_alias", True),
        reads_aliases=flag("validate_by_alias", True),
        numbers_to_strings=flag("coerce_numbers_to_str"),
        strips_whitespace=flag("str_strip_whitespace"),
        validates_defaults=flag("validate_default", model.root("pydantic.BaseSettings") is not None),
        string_limits=tuple(
            (n, given[f"str_{n}"]) for n in ("min_length", "max_length") if f"str_{n}" in given
        ),
        numeric_times=numeric,
        encoders=given.get("json_encoders"),
        field_options=given.get("fields"),
    )
