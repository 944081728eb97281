"""The types of the standard library and of common crates, as serde_json carries them."""

from collections.abc import Callable
from typing import Any

from contractlint.core.source import Span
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
)

_WIDTHS = ("8", "16", "32", "64", "128", "size")
_INTEGERS = " ".join(sign + width for sign in "iu" for width in _WIDTHS)
PRELUDE = frozenset(
    f"{_INTEGERS} f32 f64 bool char str String Vec Box Option Result Some None Default".split()
)


def _names(crate: str, names: str) -> list[str]:
    return [f"{crate}::{name}" for name in names.split()]


def _integer(span: Span) -> Shape:
    return Number(span, integer=True)


def _text(format: str) -> Callable[[Span], Shape]:
    return lambda span: String(span, format=format)


def _record(span: Span, strict: bool = False, **shapes: Shape) -> Shape:
    return Object(span, {name: Field(name, span, shape) for name, shape in shapes.items()}, strict=strict)


def _result(span: Span, value: Shape, error: Shape) -> Shape:
    return Union(span, (_record(span, True, Ok=value), _record(span, True, Err=error)))


_PLAIN_INTEGERS = _names("std", _INTEGERS) + [f"std::Atomic{s}{w}" for s in "IU" for w in _WIDTHS]
_PLAIN_STRINGS = [
    *_names("std", "String str PathBuf Path"),
    *_names("camino", "Utf8PathBuf Utf8Path"),
    *("smol_str::SmolStr", "compact_str::CompactString", "arcstr::ArcStr", "secrecy::SecretString"),
    *("ecow::EcoString", "kstring::KString"),
]
_OTHER_STRINGS = [
    *_names("std", "char IpAddr SocketAddr SocketAddrV4 SocketAddrV6"),
    *_names("chrono", "NaiveDateTime NaiveTime Weekday Month"),
    *_names("jiff", "Zoned Span SignedDuration DateTime Time"),
    *_names("semver", "Version VersionReq"),
    *_names("ipnet", "IpNet Ipv4Net Ipv6Net"),
    *("ulid::Ulid", "chrono_tz::Tz", "ipnetwork::IpNetwork", "bigdecimal::BigDecimal"),
]
SCALARS: dict[str, Callable[[Span], Shape]] = {
    **dict.fromkeys(_PLAIN_INTEGERS, _integer),
    **{f"std::NonZero{sign}{width}": _integer for sign in "IU" for width in _WIDTHS},
    **dict.fromkeys(_PLAIN_STRINGS + _OTHER_STRINGS, String),
    **dict.fromkeys(_names("std", "f32 f64") + _names("serde_json", "Number"), Number),
    **dict.fromkeys(_names("std", "bool AtomicBool"), Boolean),
    **dict.fromkeys(_names("serde_json", "Value RawValue"), Anything),
    **dict.fromkeys(("toml::Value", "serde_yaml::Value", "serde::IgnoredAny"), Anything),
    **dict.fromkeys(("chrono::DateTime", "jiff::Timestamp"), _text("date-time")),
    **dict.fromkeys(("chrono::NaiveDate", "jiff::Date"), _text("date")),
    **dict.fromkeys(("url::Url", "reqwest::Url"), _text("uri")),
    **dict.fromkeys(
        ("serde_json::Map", "toml::Table", "serde_yaml::Mapping"), lambda at: Object(at, extra=Anything(at))
    ),
    **dict.fromkeys(
        ("bytes::Bytes", "serde_bytes::ByteBuf", "serde_bytes::Bytes"), lambda at: Array(at, _integer(at))
    ),
    "uuid::Uuid": _text("uuid"),
    "std::Ipv4Addr": _text("ipv4"),
    "std::Ipv6Addr": _text("ipv6"),
    "std::NonZero": _integer,
    "std::PhantomData": lambda at: Const(at, None),
    "std::Duration": lambda at: _record(at, True, secs=_integer(at), nanos=_integer(at)),
    "std::SystemTime": lambda at: _record(
        at, True, secs_since_epoch=_integer(at), nanos_since_epoch=_integer(at)
    ),
}
"""Their type arguments, if any, do not reach the wire."""

POINTERS = frozenset(
    [
        *_names("std", "Box Rc Arc Cell RefCell Mutex RwLock Wrapping Saturating Reverse"),
        *_names("parking_lot", "Mutex RwLock"),
        *_names("ordered_float", "OrderedFloat NotNan"),
        *("std::Cow", "zeroize::Zeroizing", "secrecy::Secret", "secrecy::SecretBox", "sqlx::Json"),
    ]
)
"""They stand for their first type argument."""

LISTS = frozenset(
    [
        *_names("std", "Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet"),
        *("indexmap::IndexSet", "hashbrown::HashSet", "rustc_hash::FxHashSet", "ahash::AHashSet"),
        *("ahash::HashSet", "dashmap::DashSet", "arrayvec::ArrayVec", "thin_vec::ThinVec", "im::Vector"),
    ]
)
MAPS = frozenset(
    [
        *_names("std", "HashMap BTreeMap"),
        *("indexmap::IndexMap", "hashbrown::HashMap", "rustc_hash::FxHashMap", "ahash::AHashMap"),
        *("ahash::HashMap", "dashmap::DashMap", "im::HashMap", "im::OrdMap"),
    ]
)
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
    **dict.fromkeys(_PLAIN_INTEGERS + _names("std", "f32 f64"), 0),
    **dict.fromkeys(_PLAIN_STRINGS, ""),
    **dict.fromkeys(_names("std", "bool AtomicBool"), False),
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
    **{f"time::serde::rfc3339{option}": _text("date-time") for option in ("", "::option")},
    **{f"time::serde::{f}{option}": String for f in ("iso8601", "rfc2822") for option in ("", "::option")},
    **dict.fromkeys(("humantime_serde", "humantime_serde::option", "hex", "hex::serde"), String),
    **dict.fromkeys(("serde_with::rust::display_fromstr", "rust_decimal::serde::str"), String),
    "rust_decimal::serde::float": Number,
    "serde_bytes": lambda at: Array(at, _integer(at)),
}
"""Modules for `with`, by what they make of the value; an `Option` around it stays one."""


def key_of(path: tuple[str, ...]) -> str:
    """A type is known by its crate and last name, since crates export one type under several paths."""
    is_standard = path[:2] == ("prost", "alloc")
    return f"{'std' if is_standard else path[0]}::{path[-1]}"


def is_known(path: tuple[str, ...]) -> bool:
    key = key_of(path)
    return any(key in table for table in (SCALARS, POINTERS, MAPS, GENERICS)) or "::".join(path) in HELPERS
