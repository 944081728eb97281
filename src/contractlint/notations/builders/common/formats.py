"""Tests of a string's form that several libraries make alike, and that are finer than a named format."""

import ipaddress
import re
from collections.abc import Callable
from datetime import date
from functools import partial

from contractlint.core.source import Span
from contractlint.shapes.model import Foreign, Shape, String

BASE64 = "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
_UUID = "(?i)[0-9a-f]{{8}}-[0-9a-f]{{4}}-{}[0-9a-f]{{3}}-{}[0-9a-f]{{3}}-[0-9a-f]{{12}}"
ANY_UUID = re.compile(_UUID.format("[0-9a-f]", "[0-9a-f]"))
RFC_UUID = re.compile(_UUID.format("[1-8]", "[89ab]") + "|0{8}(-0{4}){3}-0{12}|f{8}(-f{4}){3}-f{12}")
_LABEL = "[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"


def date_shape(span: Span) -> Shape:
    return Foreign(span, "Date", String(span, format="date-time", implied=True))


def uuid_of_version(version: str) -> Callable[[str], object]:
    return re.compile(_UUID.format(re.escape(version), "[89ab]")).fullmatch


def starts_with_real_day(text: str) -> bool:
    """The year 0 has the days of the year 2000."""
    return _parses(date.fromisoformat, "2000" + text[4:10] if text.startswith("0000") else text[:10])


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


TESTS: dict[str, Callable[[str], object]] = {
    "ip": partial(_parses, ipaddress.ip_address),
    "ipv4": partial(_parses, ipaddress.IPv4Address),
    "ipv6": partial(_parses, ipaddress.IPv6Address),
    "hostname": re.compile(rf"(?=.{{1,253}}\.?$){_LABEL}(\.{_LABEL})*\.?").fullmatch,
}
