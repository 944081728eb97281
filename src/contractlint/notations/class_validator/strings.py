"""The decorators of class-validator that test the form of a string."""

import json
import re
from collections.abc import Callable

from msgspec import Struct

from contractlint.core.source import excerpt
from contractlint.evaluate import values
from contractlint.notations.builders.common import formats
from contractlint.notations.builders.conversions import to_json
from contractlint.notations.builders.meaning.narrowing import Test, Undecided
from contractlint.notations.class_validator.decorators import Decorator
from contractlint.shapes import model as shapes

_WORD = r"[\w!#$%&'*+/=?^`{|}~\u00a1-\uffff-]+"
_DOMAIN = r"([^\W_]([\w-]{0,61}[^\W_])?\.)+[^\W\d_]{2,}"
_EMAIL = re.compile(rf"{_WORD}(\.{_WORD})*@{_DOMAIN}")
_URL = re.compile(
    rf"(?i)((https?|ftp)://)?([^\s@/]+@)?({_DOMAIN}|\d{{1,3}}(\.\d{{1,3}}){{3}}|\[[\da-f:]+\])"
    r"(:\d{1,5})?([/?#][^\s<>]*)?"
)
_ISO_8601 = re.compile(
    r"\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01])"
    r"([T ]([01]\d|2[0-3])(:[0-5]\d(:[0-5]\d([.,]\d+)?)?)?([zZ]|[-+]\d\d(:?\d\d)?)?)?)?)?"
)


class Format(Struct):
    settings: int = 0
    """How many arguments come before the validation options."""
    name: str | None = None
    pattern: str | None = None
    fits: Callable[[str], object] | None = None
    """The library's own test, where it is stricter or looser than the format."""
    example: str | None = None


def shape_of(decorator: Decorator) -> shapes.Shape:
    span, known = decorator.span, FORMATS[decorator.name]
    settings = [given for index in range(known.settings) if (given := decorator.given(index))]
    stated = _with_settings(decorator.name, settings) if settings else known
    if stated is None or not (stated.name or stated.pattern or stated.fits):
        doubt = Undecided(span, f"{excerpt(span)} cannot be evaluated")
        return shapes.Refined(span, shapes.String(span), doubt)
    shape = shapes.String(span, patterns=tuple(filter(None, [stated.pattern])), format=stated.name)
    if (fits := stated.fits) is None:
        return shape
    examples = tuple(filter(None, [stated.example]))
    refined = shapes.Refined(span, shape, Test(span, lambda text: not fits(text), examples, "pattern"))
    return shapes.Coerced(span, refined, lambda probe: isinstance(probe, str) and bool(fits(probe)))


def _with_settings(name: str, settings: list[values.Value]) -> Format | None:
    """None for settings that are not evaluated."""
    setting = to_json(settings[0])
    if len(settings) == 1 and setting in ({}, "all", "en-US"):
        return FORMATS[name]
    if name == "IsUUID" and isinstance(setting, str | int):
        return Format(name="uuid", fits=formats.uuid_of_version(str(setting)))
    if name == "IsIP" and str(setting) in ("4", "6"):
        return Format(name=f"ipv{setting}", fits=formats.TESTS[f"ipv{setting}"])
    return None


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


_PATTERNS = {
    (0, "IsAscii"): r"^[\x00-\x7F]+$",
    (0, "IsBooleanString"): "^(true|false|1|0)$",
    (0, "IsHexColor"): "^#?([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$",
    (0, "IsHexadecimal"): "^(0[xXhH])?[0-9a-fA-F]+$",
    (0, "IsMilitaryTime"): r"^([01]\d|2[0-3]):?[0-5]\d$",
    (0, "IsMongoId"): "^[0-9a-fA-F]{24}$",
    (0, "IsOctal"): "^(0[oO])?[0-7]+$",
    (0, "IsEthereumAddress"): "^0[xX][0-9a-fA-F]{40}$",
    (0, "IsJWT"): r"^[\w-]*\.[\w-]*\.[\w-]*$",
    (0, "IsLowercase"): "^[^A-Z]*$",
    (0, "IsUppercase"): "^[^a-z]*$",
    (1, "IsAlpha"): "^[a-zA-Z]+$",
    (1, "IsAlphanumeric"): "^[a-zA-Z0-9]+$",
    (1, "IsNumberString"): r"^[+-]?([0-9]*\.)?[0-9]+$",
    (1, "IsBase64"): formats.BASE64,
}
_NOT_EVALUATED = (
    "IsBIC IsBase32 IsBase58 IsBtcAddress IsCreditCard IsDataURI IsEAN IsFirebasePushId IsFullWidth IsHSL "
    "IsHalfWidth IsISIN IsISO31661Alpha2 IsISO31661Alpha3 IsISO31661Numeric IsISO4217CurrencyCode IsISO6391 "
    "IsISRC IsLatLong IsLocale IsMagnetURI IsMimeType IsMultibyte IsPort IsSemVer IsSurrogatePair IsTimeZone "
    "IsVariableWidth",
    "IsCurrency IsDecimal IsHash IsISBN IsISSN IsIdentityCard IsPassportNumber IsPhoneNumber IsPostalCode "
    "IsRgbColor IsStrongPassword IsTaxId",
    "IsByteLength IsMobilePhone",
)
FORMATS: dict[str, Format] = {
    **{name: Format(place) for place, names in enumerate(_NOT_EVALUATED) for name in names.split()},
    **{name: Format(place, pattern=pattern) for (place, name), pattern in _PATTERNS.items()},
    **dict.fromkeys(("IsDateString", "IsISO8601"), Format(1, "date-time", fits=_ISO_8601.fullmatch)),
    "IsRFC3339": Format(0, "date-time"),
    "IsEmail": Format(1, "email", fits=_EMAIL.fullmatch),
    "IsUrl": Format(1, "uri", fits=_URL.fullmatch),
    "IsUUID": Format(1, "uuid", fits=formats.RFC_UUID.fullmatch),
    "IsFQDN": Format(1, "hostname", fits=re.compile(_DOMAIN).fullmatch, example="example.com"),
    "IsIP": Format(1, fits=formats.TESTS["ip"], example="192.0.2.1"),
    "IsJSON": Format(0, fits=_is_json, example="{}"),
}
