"""The rules of go-playground/validator, which Gin reads from `binding` tags and others from `validate`."""

import re
from typing import Literal, TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.notations.scalar_types import Maker, formatted, matching, sized
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Number,
    Object,
    Shape,
    String,
    Union,
    union,
)

Subject: TypeAlias = Literal["string", "integer", "float", "bool", "list", "map", "other"]
"""What a rule is applied to. The same rule bounds a number's value and a string's length."""

TAG_KEYS = ("binding", "validate")
OMISSIONS = frozenset(("omitempty", "omitnil", "omitzero"))

_HEX = "[0-9a-fA-F]"
_FORMS: dict[str, Maker] = {
    **{name: formatted(name) for name in ("email", "ipv4", "ipv6", "uuid")},
    **dict.fromkeys(("uuid_rfc4122", "uuid3", "uuid4", "uuid5"), formatted("uuid")),
    **dict.fromkeys(("uuid3_rfc4122", "uuid4_rfc4122", "uuid5_rfc4122"), formatted("uuid")),
    "url": formatted("uri"),
    "http_url": lambda span: String(span, patterns=("(?i)^https?://[^/]",), format="uri"),
    "https_url": lambda span: String(span, patterns=("(?i)^https://[^/]",), format="uri"),
    "uri": lambda span: Union(span, (String(span, format="uri"), String(span, patterns=("^/",)))),
    "ip": formatted("ipv4", "ipv6"),
    "alpha": matching("^[A-Za-z]+$"),
    "alphanum": matching("^[A-Za-z0-9]+$"),
    "alphaunicode": matching(r"^\p{L}+$"),
    "alphanumunicode": matching(r"^[\p{L}\p{N}]+$"),
    "ascii": matching(r"^[\x00-\x7f]*$"),
    "printascii": matching("^[ -~]*$"),
    "lowercase": matching(r"^[^\p{Lu}]+$"),
    "uppercase": matching(r"^[^\p{Ll}]+$"),
    "number": matching("^[0-9]+$"),
    "numeric": matching(r"^[+-]?[0-9]+(\.[0-9]+)?$"),
    "boolean": matching("^([01tTfF]|true|True|TRUE|false|False|FALSE)$"),
    "hexadecimal": matching(f"^(0[xX])?{_HEX}+$"),
    "hexcolor": matching(f"^#({_HEX}{{3,4}}|{_HEX}{{6}}|{_HEX}{{8}})$"),
    "e164": matching(r"^\+[1-9]?[0-9]{7,14}$"),
    "ulid": matching("(?i)^[0-9A-HJKMNP-TV-Z]{26}$"),
    **{
        name: matching(f"^[0-9a-f]{{{digits}}}$")
        for name, digits in (("md5", 32), ("sha256", 64), ("sha384", 96), ("sha512", 128))
    },
}
_SUBSTRINGS = {
    "contains": "{}",
    "containsrune": "{}",
    "containsany": "[{}]",
    "excludes": r"^(?![\s\S]*{})",
    "excludesrune": r"^(?![\s\S]*{})",
    "excludesall": "^[^{}]*$",
    "startswith": "^{}",
    "endswith": "{}$",
    "startsnotwith": "^(?!{})",
    "endsnotwith": r"^(?![\s\S]*{}$)",
}
_LAYOUTS = {
    "2006-01-02": "date",
    "15:04:05": "time-local",
    "2006-01-02T15:04:05": "date-time-local",
    "2006-01-02T15:04:05Z07:00": "date-time",
    "2006-01-02T15:04:05.999999999Z07:00": "date-time",
}
_NEVER_EMPTY = re.compile(
    r"json|jwt|base(32|64)\w*|datetime|datauri|timezone|semver|cron|fqdn|hostname\w*|mac|cidr\w*|"
    r"latitude|longitude|isbn\w*|iso\d\w+|country_code|credit_card|bcp47_language_tag|\w+_addr|notblank"
)
_COMPARISONS = ("min", "max", "len", "eq", "ne", "gt", "gte", "lt", "lte")
_CHOICE = re.compile(r"'[^']*'|\S+")


class Rule(Struct, frozen=True):
    """What stands between two commas."""

    text: str
    span: Span

    @property
    def name(self) -> str:
        return self.text.partition("=")[0]

    @property
    def is_conditional(self) -> bool:
        """Such a rule looks at other fields, and is the only kind that a nil pointer is put to."""
        return self.name.startswith(("required_", "excluded_", "skip_unless"))

    @property
    def refuses_empty(self) -> bool:
        """Known even of many formats that are not evaluated, and it makes their field a required one."""
        return bool(_NEVER_EMPTY.fullmatch(self.name))

    def limit(self, subject: Subject) -> Shape | None:
        """The values that it lets pass, or None if that is not known."""
        limits = [_limit(alternative, subject, self.span) for alternative in self.text.split("|")]
        return union(self.span, *filter(None, limits)) if all(limits) else None


def not_null(span: Span) -> Shape:
    containers = (Array(span, Anything(span)), Object(span, extra=Anything(span)))
    return Union(span, (String(span), Number(span), Boolean(span), *containers))


def not_zero(subject: Subject, span: Span) -> Shape | None:
    """What `required` leaves of a scalar."""
    if subject == "bool":
        return Const(span, True)
    if subject == "string":
        return String(span, min_length=1)
    return _compared("ne", 0, subject, span) if subject in ("integer", "float") else None


def _limit(rule: str, subject: Subject, span: Span) -> Shape | None:
    name, _, parameter = rule.partition("=")
    parameter = parameter.replace("0x2C", ",").replace("0x7C", "|")
    if subject == "string" and (limit := _text_limit(name, parameter, span)):
        return limit
    if subject == "bool":
        is_truth = name in ("eq", "ne") and parameter in ("true", "false")
        return Const(span, (parameter == "true") == (name == "eq")) if is_truth else None
    if name in _COMPARISONS and subject != "other":
        bound = _number(parameter, subject)
        return None if bound is None else _compared(name, bound, subject, span)
    if subject == "integer" and name == "oneof":
        choices = (choice for choice in _choices(parameter) if re.fullmatch(r"0|-?[1-9][0-9]{0,19}", choice))
        return Union(span, tuple(Const(span, int(choice)) for choice in choices))
    if subject in ("integer", "float") and name in ("number", "numeric"):
        return Anything(span)
    return Array(span, Anything(span), unique=True) if (subject, rule) == ("list", "unique") else None


def _text_limit(name: str, parameter: str, span: Span) -> Shape | None:
    if name == "oneof":
        return Union(span, tuple(Const(span, choice) for choice in _choices(parameter)))
    if name == "eq":
        return Const(span, parameter)
    if name == "ne":
        return String(span, patterns=(f"^(?!{re.escape(parameter)}$)",))
    if name in _SUBSTRINGS and parameter:
        return String(span, patterns=(_SUBSTRINGS[name].format(re.escape(parameter)),))
    if name == "datetime" and parameter in _LAYOUTS:
        return String(span, format=_LAYOUTS[parameter])
    return _FORMS[name](span) if name in _FORMS else None


def _choices(parameter: str) -> list[str]:
    return [choice.replace("'", "") for choice in _CHOICE.findall(parameter)]


def _number(spelled: str, subject: Subject) -> float | None:
    """Go would read a leading zero as octal, so such a number is left unevaluated."""
    if re.fullmatch(r"[+-]?(0|[1-9][0-9]{0,19})", spelled):
        return int(spelled)
    is_float = subject == "float" and re.fullmatch(r"[+-]?[0-9]*\.?[0-9]+([eE][+-]?[0-9]{1,2})?", spelled)
    return float(spelled) if is_float else None


def _compared(name: str, bound: float, subject: Subject, span: Span) -> Shape:
    """The size of a map is given as that of a list."""
    if name == "ne":
        return Union(span, tuple(_compared(side, bound, subject, span) for side in ("gt", "lt")))
    least = None if name in ("max", "lt", "lte") else bound
    most = None if name in ("min", "gt", "gte") else bound
    if subject in ("integer", "float"):
        if least == most:
            return Const(span, bound)
        return Number(span, False, least, most, name == "gt", name == "lt")
    shortest = 0 if least is None else max(int(least) + (name == "gt"), 0)
    longest = None if most is None else int(most) - (name == "lt")
    return sized(span, subject == "string", shortest, longest)
