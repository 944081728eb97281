"""Where Pydantic 1 differs from Pydantic 2. It mostly coerces by calling Python's own types."""

import re
from contextlib import suppress
from datetime import date, datetime
from uuid import UUID

from msgspec import structs

from contractlint.documents.nodes import Json
from contractlint.notations.python import coercions
from contractlint.notations.python.dialects import Dialect
from contractlint.notations.python.scalars import SCALARS
from contractlint.shapes.verdicts import Probe

RENAMED_CONFIG = {
    "allow_population_by_field_name": "populate_by_name",
    "min_anystr_length": "str_min_length",
    "max_anystr_length": "str_max_length",
    "anystr_strip_whitespace": "str_strip_whitespace",
    "validate_all": "validate_default",
}
"""Settings by their names in version 1, with those in version 2."""

_DATE = r"(\d{4})-(\d\d?)-(\d\d?)"
_DATE_TIME = re.compile(
    rf"{_DATE}[T ](\d\d?):(\d\d?)(?::(\d\d?)(?:\.\d{{1,12}})?)?(?:Z|[-+]\d\d(?::?\d\d)?)?"
)


def to_camel(name: str) -> str:
    """In spite of its name, it gives `FirstName`."""
    return "".join(word.capitalize() for word in name.split("_"))


def to_lower_camel(name: str) -> str:
    pascal = to_camel(name)
    return pascal[:1].lower() + pascal[1:]


def _to_integer(probe: Probe) -> Json:
    with suppress(ValueError, OverflowError):
        return int(probe) if isinstance(probe, str | int | float) else None
    return None


def _to_text(probe: Probe) -> Json:
    return str(probe) if isinstance(probe, int | float) else None


def _is_timestamp(probe: Probe) -> bool:
    return isinstance(probe, int | float) or coercions.to_number(probe) is not None


def _to_date(probe: Probe) -> Json:
    if _is_timestamp(probe):
        return "1970-01-01"
    with suppress(ValueError):
        if isinstance(probe, str) and (found := re.fullmatch(_DATE, probe)):
            return date(*map(int, found.groups())).isoformat()
    return None


def _to_date_time(probe: Probe) -> Json:
    if _is_timestamp(probe):
        return "1970-01-01T00:00:00Z"
    with suppress(ValueError):
        if isinstance(probe, str) and (found := _DATE_TIME.fullmatch(probe)):
            year, month, day, hour, minute = map(int, found.groups()[:5])
            return datetime(year, month, day, hour, minute).isoformat()
    return None


def _to_uuid(probe: Probe) -> Json:
    with suppress(ValueError):
        return str(UUID(probe)) if isinstance(probe, str) else None
    return None


def _to_object(probe: Probe) -> Json:
    """`dict()` also takes a list of pairs, and an empty string."""
    if isinstance(probe, list) or probe == "":
        with suppress(TypeError, ValueError):
            return {str(key): value for key, value in dict(probe).items()}
    return None


_CONVERSIONS = {coercions.to_integer: _to_integer, coercions.to_date: _to_date}

PYDANTIC_1 = Dialect(
    config_names=RENAMED_CONFIG,
    ignored_config=frozenset(RENAMED_CONFIG.values()) | {"strict", "validate_by_name", "validate_by_alias"},
    config_defaults={"coerce_numbers_to_str": True, "ser_json_timedelta": "float"},
    ignored_options=frozenset(
        {"pattern", "strict", "validation_alias", "serialization_alias", "validate_default", "exclude_if"}
    ),
    scalars={
        **{
            name: structs.replace(scalar, lax=_CONVERSIONS[scalar.lax])
            for name, scalar in SCALARS.items()
            if scalar.lax in _CONVERSIONS
        },
        "datetime.datetime": structs.replace(SCALARS["datetime.datetime"], lax=_to_date_time, always=None),
        "uuid.UUID": structs.replace(SCALARS["uuid.UUID"], always=_to_uuid),
    },
    generators={"pydantic.to_camel": to_camel, "pydantic.to_lower_camel": to_lower_camel},
    to_text=_to_text,
    to_object=_to_object,
    infers_fields=True,
    has_implicit_none=True,
    literals_take_none=False,
    writes_decimal_as_number=True,
    reads_all_metadata=False,
    encodes_json_types=False,
)
