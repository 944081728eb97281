"""Zod's checks. Each is a method, and a function for `check` as in `zod/mini`."""

import re

from contractlint.evaluate import values as v
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.libraries import steps
from contractlint.notations.builders.libraries.steps import bound, formatted, matching
from contractlint.notations.builders.natives import Call, Method

_RFC_UUID = re.compile(r"(?i).{14}[1-8].{4}[89ab].*|[0-]+|[f-]+")


def _is_on(call: Call, option: str) -> bool:
    value = call.option(0, option)
    return value is not None and not (isinstance(value, v.Scalar) and not value.value)


def _has_other_zone(call: Call, text: str) -> bool:
    if text.endswith("Z"):
        return False
    return not _is_on(call, "offset" if re.search(r"[-+]\d\d:?\d\d$", text[10:]) else "local")


def _is_no_rfc_uuid(call: Call, text: str) -> bool:
    return not _RFC_UUID.fullmatch(text) and call.dialect.zod_from(4)


def _overwrite(schema: s.Schema, call: Call) -> s.Schema:
    if isinstance(schema, s.Leaf):
        return s.wrap(s.Transformed, schema, span=call.at, result=schema.shape)
    return steps.transformed(schema, call)


_NAMED_ONLY = "jwt cidr cidrv4 cidrv6 hostname iban currencyCode hash xid base64url"
STRING_FORMATS: dict[str, Method] = {
    **{name: formatted(name) for name in _NAMED_ONLY.split()},
    **{name: formatted("uuid") for name in ("guid", "uuidv4", "uuidv6", "uuidv7")},
    **steps.TEXT_FORMATS,
    "uuid": formatted("uuid", _is_no_rfc_uuid),
    "httpUrl": formatted("uri", lambda _, text: not text.startswith(("http://", "https://"))),
    "cuid": matching(r"^[cC][0-9a-z]{8,}$"),
    "nanoid": matching("^[A-Za-z0-9_-]{21}$"),
    "e164": matching(r"^\+[1-9][0-9]{6,14}$"),
    "hex": matching("^[0-9a-fA-F]*$"),
}
ISO_FORMATS: dict[str, Method] = {
    "datetime": formatted("date-time", _has_other_zone),
    **{name: formatted(name) for name in ("date", "time", "duration")},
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
    "int": steps.integer(lambda dialect: dialect.zod_from(4)),
    "lowercase": matching("^[^A-Z]*$"),
    "uppercase": matching("^[^a-z]*$"),
    **dict.fromkeys(("finite", "mime"), steps.same),
    **dict.fromkeys(("property", "properties"), steps.unchecked),
    **dict.fromkeys(("overwrite", "slugify"), _overwrite),
    "refine": steps.refining("predicate"),
    "superRefine": steps.refining("context"),
    "describe": steps.described,
    "meta": steps.annotated,
    "safe": lambda schema, call: CHECKS["int"](schema, call) if call.dialect.zod_from(4) else schema,
}
