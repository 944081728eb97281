"""The built-in and library types that are one JSON string, number or boolean."""

from typing import Literal

from msgspec import Struct, structs

from contractlint.notations.python import coercions
from contractlint.notations.python.coercions import Conversion


class Scalar(Struct, frozen=True):
    kind: Literal["string", "integer", "number", "boolean", "decimal"]
    format: str | None = None
    limits: dict[str, float | str] = {}
    """Its bounds, under the names that `Field` gives them."""
    lax: Conversion | None = None
    """What Pydantic also reads, unless it is strict."""
    always: Conversion | None = None
    """What every parser also reads."""
    is_native: bool = True
    """Whether `json.dumps` can write it."""
    longest: int | None = None
    """A length that the type itself never exceeds. Other sides need not state it."""
    uuid_version: str | None = None
    narrows: bool = False
    """It refuses some values of its format by a test that is not evaluated."""


def _text(
    format: str | None = None, lax: Conversion | None = None, always: Conversion | None = None
) -> Scalar:
    return Scalar("string", format, lax=lax, always=always, is_native=False)


def _alike(library: str, names: str, scalar: Scalar) -> dict[str, Scalar]:
    return {f"{library}.{name}": scalar for name in names.split()}


_SIGNS = {"Positive": "gt", "Negative": "lt", "NonNegative": "ge", "NonPositive": "le"}
_DATE_TIME = _text("iso-date-time", coercions.to_date_time, coercions.naive_to_date_time)
_DATE = _text("date", coercions.to_date)
_CHECKED_TEXT = Scalar("string", is_native=False, narrows=True)
_UUID = _text("uuid", always=coercions.to_uuid)

SCALARS: dict[str, Scalar] = {
    "builtins.str": Scalar("string"),
    "builtins.int": Scalar("integer", lax=coercions.to_integer),
    "builtins.float": Scalar("number", lax=coercions.to_number),
    "builtins.bool": Scalar("boolean", lax=coercions.to_boolean),
    "pydantic.StrictStr": Scalar("string"),
    "pydantic.StrictInt": Scalar("integer"),
    "pydantic.StrictFloat": Scalar("number"),
    "pydantic.StrictBool": Scalar("boolean"),
    "pydantic.FiniteFloat": Scalar("number", lax=coercions.to_number),
    **{
        f"pydantic.{sign}Int": Scalar("integer", None, {bound: 0}, coercions.to_integer)
        for sign, bound in _SIGNS.items()
    },
    **{
        f"pydantic.{sign}Float": Scalar("number", None, {bound: 0}, coercions.to_number)
        for sign, bound in _SIGNS.items()
    },
    **_alike("pydantic", "Latitude", Scalar("number", None, {"ge": -90, "le": 90}, coercions.to_number)),
    **_alike("pydantic", "Longitude", Scalar("number", None, {"ge": -180, "le": 180}, coercions.to_number)),
    "pydantic.ByteSize": Scalar("integer", None, {"ge": 0}, always=coercions.to_byte_size),
    "decimal.Decimal": Scalar("decimal", is_native=False),
    "datetime.datetime": _DATE_TIME,
    "datetime.date": _DATE,
    "datetime.time": _text("time", coercions.to_time, coercions.naive_to_time),
    "datetime.timedelta": _text("duration", coercions.to_duration),
    "pydantic.AwareDatetime": _text("date-time", coercions.to_aware_date_time),
    "pydantic.NaiveDatetime": _text("date-time-local", coercions.to_naive_date_time),
    "pydantic.DateTime": _DATE_TIME,
    "pydantic.Date": _DATE,
    **_alike("pydantic", "PastDatetime FutureDatetime", structs.replace(_DATE_TIME, narrows=True)),
    **_alike("pydantic", "PastDate FutureDate", structs.replace(_DATE, narrows=True)),
    "pydantic.Duration": _text("duration", coercions.to_duration),
    "uuid.UUID": _UUID,
    **{f"pydantic.UUID{digit}": structs.replace(_UUID, uuid_version=digit) for digit in "1345678"},
    **_alike(
        "pydantic",
        "AnyUrl Url FileUrl MultiHostUrl PostgresDsn CockroachDsn MySQLDsn MariaDBDsn",
        _text("uri"),
    ),
    **_alike(
        "pydantic", "RedisDsn MongoDsn KafkaDsn AmqpDsn NatsDsn ClickHouseDsn SnowflakeDsn", _text("uri")
    ),
    **_alike("pydantic", "AnyHttpUrl AnyWebsocketUrl FtpUrl", _text("uri")),
    **_alike("pydantic", "HttpUrl WebsocketUrl", Scalar("string", "uri", is_native=False, longest=2083)),
    "pydantic.EmailStr": Scalar("string", "email"),
    **_alike("ipaddress", "IPv4Address", _text("ipv4")),
    **_alike("ipaddress", "IPv6Address", _text("ipv6")),
    **_alike("ipaddress", "IPv4Network IPv6Network IPv4Interface IPv6Interface", _CHECKED_TEXT),
    **_alike("builtins", "bytes bytearray", _text()),
    **_alike("pydantic", "SecretStr SecretBytes StrictBytes", _text()),
    **_alike("pydantic", "NameEmail ImportString PaymentCardNumber", _CHECKED_TEXT),
    **_alike(
        "pydantic",
        "Base64Str Base64Bytes Base64UrlStr Base64UrlBytes FilePath DirectoryPath NewPath",
        _CHECKED_TEXT,
    ),
    **_alike(
        "pydantic",
        "IPvAnyAddress IPvAnyNetwork IPvAnyInterface TimeZoneName PhoneNumber Color",
        _CHECKED_TEXT,
    ),
    **_alike(
        "pydantic",
        "MacAddress SemanticVersion CountryAlpha2 CountryAlpha3 LanguageAlpha2 ULID",
        _CHECKED_TEXT,
    ),
    "pathlib.Path": _text(),
    "re.Pattern": _text("regex"),
    "zoneinfo.ZoneInfo": _text(),
    "fractions.Fraction": _text(),
    "beanie.PydanticObjectId": _text(),
}
