"""Zod's checks. Each is a method, and a function for `check` as in `zod/mini`."""

import re
from functools import partial

from msgspec.structs import replace

from contractlint.evaluate import values
from contractlint.notations.builders import schemas
from contractlint.notations.builders.common import custom_code, formats, steps
from contractlint.notations.builders.common.steps import bound, fitting, formatted, matching
from contractlint.notations.builders.conversions import run_on
from contractlint.notations.builders.meaning.narrowing import Test, rule
from contractlint.notations.builders.messages import error_text_of
from contractlint.notations.builders.natives import Built, Call, Method

_EMAIL = re.compile(r"(?!\.)(?!.*\.\.)[\w'+.-]*[\w+-]@([a-zA-Z\d][a-zA-Z\d-]*\.)+[a-zA-Z]{2,}", re.ASCII)
_CLOCK = r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?"


def _is_on(call: Call, option: str) -> bool:
    value = call.option(0, option)
    return value is not None and not (isinstance(value, values.Scalar) and not value.value)


def _has_other_zone(call: Call, text: str) -> bool:
    if text.endswith("Z"):
        return False
    return not _is_on(call, "offset" if re.search(r"[-+]\d\d:?\d\d$", text[10:]) else "local")


def _datetime(schema: schemas.Schema, call: Call) -> Built:
    def refuses(_: Call, text: str) -> bool:
        is_real = formats.starts_with_real_day(text) and re.match(f"T{_CLOCK}", text[10:])
        return not is_real or _has_other_zone(call, text)

    name = "iso-date-time" if _is_on(call, "local") else "date-time"
    return formatted(name, refuses, ("offset", "local"))(schema, call)


def _is_no_uuid(call: Call, text: str) -> bool:
    if version := values.string_of(call.option(0, "version")):
        return not formats.uuid_of_version(version.removeprefix("v"))(text)
    return not (formats.RFC_UUID if call.dialect.version.at_least(4) else formats.ANY_UUID).fullmatch(text)


def _overwrite(schema: schemas.Schema, call: Call) -> schemas.Schema:
    change = partial(run_on, call.value(0)) if call.given(0) else None
    if isinstance(schema, schemas.Leaf):
        return schemas.wrap(schemas.Transformed, schema, span=call.at, result=schema.shape, change=change)
    return replace(custom_code.transformed(schema, call), change=change)


def _safe(schema: schemas.Schema, call: Call) -> Built:
    """Zod 3 only bounds the number, and Zod 4 also wants it whole."""
    if call.dialect.version.at_least(4):
        return CHECKS["int"](schema, call)
    test = Test(call.at, steps.is_unsafe, facet="limit")
    return schemas.checked(schema, rule(test, error_text_of(call.given(0))))


_NAMED_ONLY = "jwt cidr cidrv4 cidrv6 iban currencyCode hash"
STRING_FORMATS: dict[str, Method] = {
    **{name: steps.named_only(name) for name in _NAMED_ONLY.split()},
    **{f"uuidv{version}": fitting("uuid", formats.uuid_of_version(version)) for version in "467"},
    **steps.TEXT_FORMATS,
    "uuid": formatted("uuid", _is_no_uuid, ("version",)),
    "guid": fitting("uuid", formats.ANY_UUID.fullmatch),
    "email": fitting("email", _EMAIL.fullmatch),
    "hostname": fitting("hostname", formats.TESTS["hostname"]),
    "xid": matching("^[0-9a-vA-V]{20}$"),
    "base64url": matching("^([A-Za-z0-9_-]{4})*([A-Za-z0-9_-]{2,3})?$"),
    "httpUrl": formatted("uri", lambda _, text: not text.startswith(("http://", "https://"))),
    "cuid": matching(r"^[cC][0-9a-z]{8,}$"),
    "nanoid": matching("^[A-Za-z0-9_-]{21}$"),
    "e164": matching(r"^\+[1-9][0-9]{6,14}$"),
    "hex": matching("^[0-9a-fA-F]*$"),
}
ISO_FORMATS: dict[str, Method] = {
    "datetime": _datetime,
    "date": fitting("date", formats.starts_with_real_day),
    "time": fitting("time-local", re.compile(_CLOCK).fullmatch),
    "duration": formatted("duration"),
}
CHECKS: dict[str, Method] = {
    **steps.TEXT_STEPS,
    **dict.fromkeys(("min", "gte", "minimum", "minLength", "minSize"), bound("min")),
    **dict.fromkeys(("max", "lte", "maximum", "maxLength", "maxSize"), bound("max")),
    **dict.fromkeys(("length", "size"), bound("min", "max")),
    **dict.fromkeys(("multipleOf", "step"), bound("multiple")),
    "gt": bound("above"),
    "lt": bound("below"),
    "nonempty": bound("min", at=1),
    "positive": bound("above", at=0),
    "negative": bound("below", at=0),
    "nonnegative": bound("min", at=0),
    "nonpositive": bound("max", at=0),
    "int": steps.integer(lambda dialect: dialect.version.at_least(4)),
    "lowercase": matching("^[^A-Z]*$"),
    "uppercase": matching("^[^a-z]*$"),
    **dict.fromkeys(("finite", "mime"), steps.same),
    **dict.fromkeys(("property", "properties"), steps.unchecked),
    **dict.fromkeys(("overwrite", "slugify"), _overwrite),
    "refine": custom_code.refining("predicate"),
    "superRefine": custom_code.refining("context"),
    "describe": steps.described,
    "meta": steps.annotated,
    "safe": _safe,
}
