"""The JSON of protobuf's scalars and well-known types."""

import re
from functools import partial

from contractlint.core.source import Span
from contractlint.notations.scalar_types import Maker, implied, integer, integer_text
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Coerced,
    Const,
    Field,
    Number,
    Object,
    Shape,
    String,
)
from contractlint.shapes.scalars import kind_of
from contractlint.shapes.verdicts import Probe

_NUMBER = re.compile(r"-?(\d+(\.\d+)?([eE][-+]?\d+)?|Infinity)|NaN")


def is_integer(probe: Probe) -> bool:
    return kind_of(probe) == "number" and (isinstance(probe, int) or probe.is_integer())


def _is_quoted_number(probe: Probe) -> bool:
    return isinstance(probe, str) and _NUMBER.fullmatch(probe) is not None


def _is_in_range(bits: int, signed: bool, probe: Probe) -> bool:
    """An integer is read with or without quotes."""
    if isinstance(probe, str) and re.fullmatch(r"-?[0-9]{1,20}", probe):
        probe = int(probe)
    least = -(2 ** (bits - 1)) if signed else 0
    return is_integer(probe) and bool(least <= probe < least + 2**bits)


def _unsigned_text(span: Span) -> Shape:
    return String(span, patterns=("^[0-9]+$",), implied=True)


def _integer(bits: int, signed: bool) -> Maker:
    """One of 64 bits is written as a string."""
    written = integer(bits, signed) if bits == 32 else integer_text if signed else _unsigned_text
    return lambda span: Coerced(span, written(span), partial(_is_in_range, bits, signed))


def _float(span: Span) -> Shape:
    return Coerced(span, Number(span), _is_quoted_number)


def _any(span: Span) -> Shape:
    return Object(span, {"@type": Field("@type", span, String(span))}, Anything(span))


SCALARS: dict[str, Maker] = {
    "string": String,
    "bool": Boolean,
    "bytes": implied("byte"),
    "float": _float,
    "double": _float,
    **{f"{kind}{bits}": _integer(bits, True) for kind in ("int", "sint", "sfixed") for bits in (32, 64)},
    **{f"{kind}{bits}": _integer(bits, False) for kind in ("uint", "fixed") for bits in (32, 64)},
}
_WRAPPED = ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")
_GOOGLE: dict[str, Maker] = {
    "Any": _any,
    "Duration": lambda span: String(span, patterns=(r"^-?[0-9]+(\.[0-9]{1,9})?s$",), implied=True),
    "Empty": lambda span: Object(span, strict=True),
    "FieldMask": String,
    "ListValue": lambda span: Array(span, Anything(span)),
    "NullValue": lambda span: Const(span, None),
    "Struct": lambda span: Object(span, extra=Anything(span)),
    "Timestamp": implied("date-time"),
    "Value": Anything,
    **{f"{name}Value": SCALARS[name.lower()] for name in _WRAPPED},
}
WELL_KNOWN = {f"google.protobuf.{name}": make for name, make in _GOOGLE.items()}
