"""What a type's surroundings add to its meaning: the library, the model's config, limits from outside."""

import re
from functools import cache
from typing import Literal

from msgspec import Struct

from contractlint.languages.python.expressions import Expression
from contractlint.notations.python.classes import Class
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent, upward

Library = Literal["pydantic", "msgspec"] | None

_MANIFESTS = ("pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile")
_REQUIREMENT = re.compile(rb"""(?m)^[^#\n]*?(?<![\w-])pydantic(?:\[[\w, ]*\])?[ (]*([=<>~!][^\n;#]*)""")
_NUMBER_ENCODER = re.compile(
    r"(\w+):\s*(?:lambda \w+:\s*)?(?:(?:int|float|round)\b|[\w.]+\.(?:timestamp|total_seconds)\b(?!\(\)\.))"
)
_ONLY_V1 = re.compile(rb"""(?:(?<![<>!])=|~|\^|["']) *1\.|< *(?:2(?:\.0)*(?![.\d])|=? *1\.)""")


class Config(Struct, frozen=True, cache_hash=True):
    """Pydantic's settings. They reach the dataclasses and TypedDicts in a model, but not other models."""

    is_v1: bool = False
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
    encoded_as_numbers: tuple[str, ...] = ()
    """The classes that `json_encoders` writes so, by their bare names."""


class Context(Struct, frozen=True, cache_hash=True):
    library: Library = None
    """None for a type that nothing parses."""
    config: Config = Config()
    options: tuple[tuple[str, Expression], ...] = ()
    """Limits and the like, for the next type that is not a union or alias."""
    tag: str | None = None
    """The field that a union around it tells its members apart by."""

    def inside(self) -> "Context":
        return Context(self.library, self.config) if self.options or self.tag else self


def config_of(model: Class) -> Config:
    given = {name: value for name, value in model.config.items() if not value.is_none}

    def flag(name: str, default: bool = False) -> bool:
        return bool(given[name].constant()) if name in given else default

    def word(name: str, default: str) -> str:
        value = given.get(name)
        return (value.library_name().partition(".")[2] or value.text()) if value else default

    module = model.definition.module
    is_v1 = model.imports_pydantic_v1 or (
        "model_config" not in model.definition.members.bindings.by_name
        and module.project.service(_Pins).only_v1(parent(module.path))
    )
    encoders = given.get("json_encoders")
    numeric: tuple[str, ...]
    numeric = ("duration",) if word("ser_json_timedelta", "float" if is_v1 else "") == "float" else ()
    if word("ser_json_temporal", "iso8601") != "iso8601":
        numeric = ("duration", "date-time", "date", "time")
    return Config(
        is_v1=is_v1,
        strict=flag("strict"),
        forbids_extra=word("extra", "forbid" if model.root("pydantic.BaseSettings") else "") == "forbid",
        alias_generator=given.get("alias_generator"),
        reads_names=flag("validate_by_name", flag("populate_by_name")) or not flag("validate_by_alias", True),
        reads_aliases=flag("validate_by_alias", True),
        numbers_to_strings=flag("coerce_numbers_to_str", is_v1),
        strips_whitespace=flag("str_strip_whitespace"),
        validates_defaults=flag("validate_default", model.root("pydantic.BaseSettings") is not None),
        string_limits=tuple(
            (n, given[f"str_{n}"]) for n in ("min_length", "max_length") if f"str_{n}" in given
        ),
        numeric_times=numeric,
        encoded_as_numbers=tuple(_NUMBER_ENCODER.findall(encoders.followed().span.text) if encoders else ()),
    )


class _Pins:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.only_v1 = cache(self._only_v1)

    def _only_v1(self, folder: str) -> bool:
        """Whether the nearest manifest that names Pydantic rules out version 2."""
        paths = (child(above, name) for above in upward(folder) for name in _MANIFESTS)
        for path in filter(self._project.is_file, paths):
            if found := _REQUIREMENT.findall(self._project.read_bytes(path)):
                return all(_ONLY_V1.search(versions) and b"||" not in versions for versions in found)
        return False
