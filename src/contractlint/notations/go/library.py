"""The predeclared types, and those of common packages, as encoding/json carries them."""

from collections.abc import Callable
from functools import partial

from contractlint.core.source import Span
from contractlint.notations.scalar_types import decimal, formatted, implied, integer
from contractlint.shapes.model import Anything, Boolean, Coerced, Foreign, Number, Shape, String
from contractlint.shapes.scalars import kind_of


def any_scalar(span: Span) -> Shape:
    """A string, for which a number or a boolean is taken as it is spelled."""
    return Coerced(span, String(span), lambda probe: kind_of(probe) in ("number", "boolean"))


INTEGERS = {
    **{f"int{bits or ''}": integer(bits or 64) for bits in (0, 8, 16, 32, 64)},
    **{f"uint{bits or ''}": integer(bits or 64, signed=False) for bits in (0, 8, 16, 32, 64)},
    "byte": integer(8, signed=False),
    "rune": integer(32),
    "uintptr": integer(signed=False),
}
BASIC: dict[str, Callable[[Span], Shape]] = {
    **INTEGERS,
    **dict.fromkeys(("float32", "float64"), Number),
    **dict.fromkeys(("complex64", "complex128"), partial(Foreign, name="complex number")),
    "string": String,
    "bool": Boolean,
}
"""With `any` and `error`, these are the predeclared types."""

_STRFMT = "github.com/go-openapi/strfmt"
_CODEGEN = "github.com/oapi-codegen/runtime/types"
_PROMETHEUS = "github.com/prometheus/common"
PLAIN: dict[str, Callable[[Span], Shape]] = {
    **dict.fromkeys(("time.Duration", "time.Month", "time.Weekday"), integer()),
    **dict.fromkeys(("os.FileMode", "io/fs.FileMode"), integer(32, signed=False)),
    "encoding/json.Number": Number,
    **{f"{_STRFMT}.{name}": implied(name.lower()) for name in ("URI", "UUID", "Email")},
    **dict.fromkeys((f"{_PROMETHEUS}/config.Secret", f"{_PROMETHEUS}/model.LabelValue"), String),
    f"{_CODEGEN}.Email": formatted("email"),
}
"""Named types that are no more than a scalar."""

_UUIDS = ("github.com/google/uuid", "github.com/gofrs/uuid", "github.com/satori/go.uuid")
_FORMATTED = (
    (_STRFMT, "DateTime", "date-time"),
    (_STRFMT, "Date", "date"),
    (_CODEGEN, "Date", "date"),
    (_CODEGEN, "UUID", "uuid"),
)
_DECIMAL = "github.com/shopspring/decimal.Decimal"
_NUMBERS_AS_TEXT = (
    *("log/slog.Level", "go.uber.org/zap/zapcore.Level", "github.com/sirupsen/logrus.Level"),
    f"{_PROMETHEUS}/model.Duration",
)
RAW = ("encoding/json.RawMessage", "encoding/json/jsontext.Value")
MARSHALED: dict[str, Callable[[Span], Shape]] = {
    **dict.fromkeys(RAW, Anything),
    **{f"{package}.UUID": implied("uuid") for package in _UUIDS},
    **dict.fromkeys(("net.IP", "net/netip.Addr", "net/netip.AddrPort", "net/netip.Prefix"), String),
    **dict.fromkeys(("math/big.Float", "math/big.Rat", "regexp.Regexp", *_NUMBERS_AS_TEXT), String),
    **dict.fromkeys(("go.uber.org/zap.AtomicLevel", "golang.org/x/text/language.Tag"), String),
    _DECIMAL: decimal,
    "github.com/oklog/ulid.ULID": String,
    **{f"{package}.{name}": implied(format) for package, name, format in _FORMATTED},
    "time.Time": implied("date-time"),
    "math/big.Int": partial(Number, integer=True),
}
"""Types whose own methods are known to give these shapes."""

UNDECODED = frozenset(f"{package}.Node" for package in ("gopkg.in/yaml.v3", "go.yaml.in/yaml"))
"""These keep any YAML as it is."""

OMITTED_WHEN_EMPTY = frozenset((*RAW, *PLAIN, "net.IP", *_NUMBERS_AS_TEXT))
"""The other types of these tables are structs or arrays, which `omitempty` never leaves out."""

ZERO_IS_NEVER_MISSING = frozenset((_DECIMAL, "net/netip.Addr", "net/netip.AddrPort", "net/netip.Prefix"))
"""Structs, of which a validator's `required` asks nothing. It makes an exception of times."""

WITHOUT_FIELDS = frozenset(f"sync.{name}" for name in ("Mutex", "RWMutex", "Once", "WaitGroup", "Map"))

STRING_LISTS_BY_NAME = frozenset(("net/http.Header", "net/url.Values", "net/textproto.MIMEHeader"))
"""Each is a `map[string][]string`."""
