"""What Pydantic's lax mode turns a JSON value into before it checks it."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from contractlint.documents.nodes import Json
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Coerced, Shape
from contractlint.shapes.verdicts import Probe

Conversion = Callable[[Probe], Json]
"""Gives None for a value that it does not convert."""

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_INTEGER = re.compile(rf"\s*([-+]?{_DIGITS})(?:\.0+)?\s*")
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?:[Zz]|[-+][0-9]{2}:?[0-9]{2})?"
_UUID = re.compile(
    r"(?:urn:uuid:|\{)?([0-9a-f]{8})(-?)([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{12})\}?", re.I
)
_BYTE_SIZE = re.compile(r"\s*[0-9]*\.?[0-9]+\s*(?:[kmgtpe]i?)?(?:b|bit)?\s*", re.I)
_WORDS = dict.fromkeys(["0", "off", "f", "false", "n", "no"], False) | dict.fromkeys(
    ["1", "on", "t", "true", "y", "yes"], True
)
_LATEST_TIMESTAMP_IN_SECONDS = 2e10


class Lax(Struct, frozen=True):
    base: Shape
    convert: Conversion

    def __call__(self, probe: Probe) -> bool:
        value = self.convert(probe)
        return value is not None and not judge(self.base, value, coerce=False).refused


def lax(base: Shape, convert: Conversion) -> Shape:
    return Coerced(base.span, base, Lax(base, convert))


def _is_number(probe: Probe) -> bool:
    return isinstance(probe, int | float) and not isinstance(probe, bool)


def from_boolean(probe: Probe) -> Json:
    return int(probe) if isinstance(probe, bool) else None


def to_integer(probe: Probe) -> Json:
    found = _INTEGER.fullmatch(probe) if isinstance(probe, str) and len(probe) < 4000 else None
    return int(found[1]) if found else from_boolean(probe)


def to_number(probe: Probe) -> Json:
    try:
        return float(probe) if isinstance(probe, str) and probe.isascii() else from_boolean(probe)
    except ValueError:
        return None


def to_byte_size(probe: Probe) -> Json:
    return 0 if isinstance(probe, str) and _BYTE_SIZE.fullmatch(probe) else None


def to_boolean(probe: Probe) -> Json:
    return _WORDS.get(probe.lower()) if isinstance(probe, str) else number_to_boolean(probe)


def number_to_boolean(probe: Probe) -> Json:
    return bool(probe) if _is_number(probe) and probe in (0, 1) else None


def number_to_string(probe: Probe) -> Json:
    return str(probe) if _is_number(probe) else None


def stripped(probe: Probe) -> Json:
    return probe.strip() if isinstance(probe, str) else None


def moment_in(probe: Probe) -> datetime | None:
    try:
        if isinstance(probe, str) and re.fullmatch(rf"{_DATE}(?:[Tt _]{_TIME})?", probe):
            moment = datetime.fromisoformat(probe.upper())
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        if _is_number(probe) or (isinstance(probe, str) and re.fullmatch(r"[-+]?[0-9]*\.?[0-9]*", probe)):
            number = float(probe)
            seconds = number / 1000 if abs(number) > _LATEST_TIMESTAMP_IN_SECONDS else number
            return datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)
    except (ValueError, OverflowError):
        pass
    return None


def to_date_time(probe: Probe) -> Json:
    moment = moment_in(probe)
    return moment and moment.isoformat()


def to_aware_date_time(probe: Probe) -> Json:
    is_naive = isinstance(probe, str) and re.fullmatch(rf"{_DATE}(?:.[0-9:.,]+)?", probe)
    return None if is_naive else to_date_time(probe)


def to_naive_date_time(probe: Probe) -> Json:
    is_naive = isinstance(probe, str) and re.fullmatch(rf"{_DATE}(?:.[0-9:.,]+)?", probe)
    moment = moment_in(probe) if is_naive else None
    return moment and moment.replace(tzinfo=None).isoformat()


def naive_to_date_time(probe: Probe) -> Json:
    return (
        to_date_time(probe) if isinstance(probe, str) and re.fullmatch(rf"{_DATE}.{_TIME}", probe) else None
    )


def from_timestamp_text(convert: Conversion, probe: Probe) -> Json:
    """Even strict mode reads a number of seconds that is given as a string."""
    return convert(probe) if isinstance(probe, str) and to_number(probe) is not None else None


def to_date(probe: Probe) -> Json:
    moment = moment_in(probe)
    return moment.date().isoformat() if moment and moment.time() == datetime.min.time() else None


def naive_to_time(probe: Probe) -> Json:
    return "00:00:00Z" if isinstance(probe, str) and moment_in(f"2000-01-01T{probe}") else None


def to_time(probe: Probe) -> Json:
    return "00:00:00Z" if _is_number(probe) and 0 <= probe < 86400 else naive_to_time(probe)


def to_duration(probe: Probe) -> Json:
    return "PT0S" if _is_number(probe) or naive_to_time(probe) else None


def to_uuid(probe: Probe) -> Json:
    found = _UUID.fullmatch(probe) if isinstance(probe, str) else None
    return found and "-".join(found.group(1, 3, 4, 5, 6))
