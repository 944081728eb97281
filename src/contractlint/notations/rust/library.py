"""The types of the standard library and of common crates, as serde_json carries them."""

from collections.abc import Callable
from typing import Any

from contractlint.core.source import Span
from contractlint.languages.rust.resolver import Resolver
from contractlint.languages.rust.standard import INTEGER_WIDTHS, LISTS, MAPS, TEXTS, Outside, key_of, keys_in
from contractlint.notations.scalar_types import Maker, decimal, formatted, implied, integer
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Field,
    Number,
    Object,
    Shape,
    String,
    Union,
    nullable,
    union,
)


def _sized(sign: str, width: str) -> Maker:
    return integer(64 if width == "size" else int(width), signed=sign in "iI")


def _non_zero(sign: str, width: str) -> Maker:
    def make(span: Span) -> Shape:
        whole = _sized(sign, width)(span)
        assert isinstance(whole, Number) and whole.implied_range
        least, most = whole.implied_range
        ranges = [(1, most), (least, -1)] if least else [(1, most)]
        return union(span, *(Number(span, integer=True, implied_range=ends) for ends in ranges))

    return make


_integer, _unsigned, _byte = integer(), integer(signed=False), integer(8, signed=False)


def _record(span: Span, strict: bool = False, **shapes: Shape) -> Shape:
    return Object(span, {name: Field(name, span, shape) for name, shape in shapes.items()}, strict=strict)


def _result(span: Span, value: Shape, error: Shape) -> Shape:
    return Union(span, (_record(span, True, Ok=value), _record(span, True, Err=error)))


_PLAIN_INTEGERS = {
    f"std::{prefix}{sign}{width}": _sized(sign, width)
    for prefix, signs in (("", "iu"), ("Atomic", "IU"))
    for sign in signs
    for width in INTEGER_WIDTHS
}
NUMBERS = frozenset((*_PLAIN_INTEGERS, *keys_in("std", "f32 f64")))
_OTHER_STRINGS = [
    *keys_in("std", "SocketAddr SocketAddrV4 SocketAddrV6"),
    *keys_in("chrono", "Weekday Month"),
    *keys_in("jiff", "Zoned Span SignedDuration"),
    *keys_in("semver", "Version VersionReq"),
    *keys_in("ipnet", "IpNet Ipv4Net Ipv6Net"),
    *("ulid::Ulid", "chrono_tz::Tz", "ipnetwork::IpNetwork"),
]
SCALARS: dict[str, Callable[[Span], Shape]] = {
    **_PLAIN_INTEGERS,
    **{f"std::NonZero{sign}{width}": _non_zero(sign, width) for sign in "IU" for width in INTEGER_WIDTHS},
    **dict.fromkeys(TEXTS + _OTHER_STRINGS, String),
    **dict.fromkeys(keys_in("std", "f32 f64") + keys_in("serde_json", "Number"), Number),
    **dict.fromkeys(keys_in("std", "bool AtomicBool"), Boolean),
    **dict.fromkeys(keys_in("serde_json", "Value RawValue"), Anything),
    **dict.fromkeys(("toml::Value", "serde_yaml::Value", "serde::IgnoredAny"), Anything),
    **dict.fromkeys(("chrono::DateTime", "jiff::Timestamp"), implied("date-time")),
    **dict.fromkeys(("chrono::NaiveDate", "jiff::Date"), implied("date")),
    **dict.fromkeys(("url::Url", "reqwest::Url"), formatted("uri")),
    **dict.fromkeys(
        ("serde_json::Map", "toml::Table", "serde_yaml::Mapping"), lambda at: Object(at, extra=Anything(at))
    ),
    **dict.fromkeys(
        ("bytes::Bytes", "serde_bytes::ByteBuf", "serde_bytes::Bytes"), lambda at: Array(at, _byte(at))
    ),
    **dict.fromkeys(("chrono::NaiveDateTime", "jiff::DateTime"), implied("date-time-local")),
    **dict.fromkeys(("chrono::NaiveTime", "jiff::Time"), implied("time-local")),
    "bigdecimal::BigDecimal": decimal,
    "std::char": lambda at: String(at, patterns=(r"^[\s\S]$",), implied=True),
    "std::IpAddr": lambda at: Union(at, (implied("ipv4")(at), implied("ipv6")(at))),
    "uuid::Uuid": implied("uuid"),
    "std::Ipv4Addr": implied("ipv4"),
    "std::Ipv6Addr": implied("ipv6"),
    "std::NonZero": _integer,
    "std::PhantomData": lambda at: Const(at, None),
    "std::Duration": lambda at: _record(at, True, secs=_unsigned(at), nanos=_unsigned(at)),
    "std::SystemTime": lambda at: _record(
        at, True, secs_since_epoch=_unsigned(at), nanos_since_epoch=_unsigned(at)
    ),
}
"""Their type arguments, if any, do not reach the wire."""

GENERICS: dict[str, tuple[int, Callable[..., Shape]]] = {
    **dict.fromkeys(LISTS, (1, Array)),
    **dict.fromkeys(
        ("std::Range", "std::RangeInclusive"), (1, lambda at, bound: _record(at, start=bound, end=bound))
    ),
    "std::Option": (1, lambda _, inner: nullable(inner)),
    "std::Result": (2, _result),
    "either::Either": (
        2,
        lambda at, left, right: Union(at, (_record(at, True, Left=left), _record(at, True, Right=right))),
    ),
}
"""How many type arguments each needs, and what it makes of their shapes."""

DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(NUMBERS, 0),
    **dict.fromkeys(TEXTS, ""),
    **dict.fromkeys(keys_in("std", "bool AtomicBool"), False),
    **dict.fromkeys(("std::Option", "std::PhantomData", "serde_json::Value")),
    **{name: [] for name in LISTS},
    **{name: {} for name in (*MAPS, "serde_json::Map", "toml::Table")},
}

_TIMESTAMPS = [f"ts_{unit}seconds" for unit in ("", "milli", "micro", "nano")]
_TIME_UNITS = ("", "::milliseconds", "::microseconds", "::nanoseconds")
HELPERS: dict[str, Callable[[Span], Shape]] = {
    **{
        f"chrono::{place}::{name}{option}": _integer
        for place in ("serde", "naive::serde")
        for name in _TIMESTAMPS
        for option in ("", "_option")
    },
    **{f"time::serde::timestamp{u}{option}": _integer for u in _TIME_UNITS for option in ("", "::option")},
    **{f"time::serde::rfc3339{option}": implied("date-time") for option in ("", "::option")},
    **{f"time::serde::{f}{option}": String for f in ("iso8601", "rfc2822") for option in ("", "::option")},
    **dict.fromkeys(("humantime_serde", "humantime_serde::option", "hex", "hex::serde"), String),
    **dict.fromkeys(("serde_with::rust::display_fromstr", "rust_decimal::serde::str"), String),
    "rust_decimal::serde::float": Number,
    "serde_bytes": lambda at: Array(at, _byte(at)),
}
"""Modules for `with`, by what they make of the value; an `Option` around it stays one."""


class SerdeResolver(Resolver):
    """Also finds the names of these tables behind a glob import, as in `use chrono::prelude::*`."""

    def is_known(self, path: Outside) -> bool:
        key = key_of(path)
        return key in SCALARS or key in GENERICS or "::".join(path) in HELPERS or super().is_known(path)
