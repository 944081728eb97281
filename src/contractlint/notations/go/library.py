"""The predeclared types, and those of common packages, as encoding/json carries them."""

from collections.abc import Callable
from functools import partial

from contractlint.core.source import Span
from contractlint.shapes.model import Anything, Boolean, Foreign, Number, Shape, String

INTEGERS = frozenset(
    ("byte", "rune", "uintptr", *(f"{sign}int{width}" for sign in ("", "u") for width in ("", 8, 16, 32, 64)))
)
BASIC: dict[str, Callable[[Span], Shape]] = {
    **dict.fromkeys(INTEGERS, partial(Number, integer=True)),
    **dict.fromkeys(("float32", "float64"), Number),
    **dict.fromkeys(("complex64", "complex128"), partial(Foreign, name="complex number")),
    "string": String,
    "bool": Boolean,
}
"""With `any` and `error`, these are the predeclared types."""

_STRFMT = "github.com/go-openapi/strfmt"
_CODEGEN = "github.com/oapi-codegen/runtime/types"
PLAIN: dict[str, Callable[[Span], Shape]] = {
    **dict.fromkeys(
        ("time.Duration", "time.Month", "time.Weekday", "os.FileMode", "io/fs.FileMode"),
        partial(Number, integer=True),
    ),
    "encoding/json.Number": Number,
    **{f"{_STRFMT}.{name}": partial(String, format=name.lower()) for name in ("URI", "UUID", "Email")},
    f"{_CODEGEN}.Email": partial(String, format="email"),
}
"""Named types that are no more than a scalar."""

_UUIDS = ("github.com/google/uuid", "github.com/gofrs/uuid", "github.com/satori/go.uuid")
_FORMATTED = (
    (_STRFMT, "DateTime", "date-time"),
    (_STRFMT, "Date", "date"),
    (_CODEGEN, "Date", "date"),
    (_CODEGEN, "UUID", "uuid"),
)
RAW = ("encoding/json.RawMessage", "encoding/json/jsontext.Value")
MARSHALED: dict[str, Callable[[Span], Shape]] = {
    **dict.fromkeys(RAW, Anything),
    **{f"{package}.UUID": partial(String, format="uuid") for package in _UUIDS},
    **dict.fromkeys(("net.IP", "net/netip.Addr", "net/netip.AddrPort", "net/netip.Prefix"), String),
    **dict.fromkeys(("math/big.Float", "math/big.Rat", "log/slog.Level", "regexp.Regexp"), String),
    **dict.fromkeys(("github.com/shopspring/decimal.Decimal", "github.com/oklog/ulid.ULID"), String),
    **{f"{package}.{name}": partial(String, format=format) for package, name, format in _FORMATTED},
    "time.Time": partial(String, format="date-time"),
    "math/big.Int": partial(Number, integer=True),
}
"""Types whose own methods are known to give these shapes."""

OMITTED_WHEN_EMPTY = frozenset((*RAW, *PLAIN, "net.IP", "log/slog.Level"))
"""The other types of these tables are structs or arrays, which `omitempty` never leaves out."""

WITHOUT_FIELDS = frozenset(f"sync.{name}" for name in ("Mutex", "RWMutex", "Once", "WaitGroup", "Map"))

STRING_LISTS_BY_NAME = frozenset(("net/http.Header", "net/url.Values", "net/textproto.MIMEHeader"))
"""Each is a `map[string][]string`."""
