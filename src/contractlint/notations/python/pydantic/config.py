"""What a model's `model_config` or `Config` says, under the version of Pydantic that it is written for."""

from contractlint.notations.python.classes import Class
from contractlint.notations.python.context import Config
from contractlint.notations.python.pydantic.versions import dialect_of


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
            (limit, given[f"str_{limit}"])
            for limit in ("min_length", "max_length")
            if f"str_{limit}" in given
        ),
        numeric_times=numeric,
        encoders=given.get("json_encoders"),
        field_options=given.get("fields"),
    )
