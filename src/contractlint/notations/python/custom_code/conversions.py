"""What the usual built-in functions and methods give, as it is then written to JSON."""

from datetime import UTC, datetime

from msgspec import structs

from contractlint.core.source import Span
from contractlint.shapes.model import Array, Boolean, Const, Number, Shape, String, Union
from contractlint.shapes.normal import normalize
from contractlint.shapes.patterns import fits_format

MOMENTS = ("date-time", "date-time-local", "iso-date-time")
_TIMES = (*MOMENTS, "date", "time")
_GIVE_INTEGERS = ("builtins.int", "builtins.len", "math.floor", "math.ceil", "toordinal")
_GIVE_NUMBERS = ("builtins.float", "timestamp", "total_seconds", "time.mktime")
_GIVE_TEXT = ("json.dumps", "builtins.repr", "builtins.format", "builtins.hex", "join", "format", "decode")
_GIVE_TEXT_OF_A_VALUE = ("hex", "as_posix", "get_secret_value", "unicode_string", "hexdigest")
_CHANGE_TEXT = ("lower", "upper", "title", "capitalize", "casefold", "strip", "lstrip", "rstrip")
_SOME_MOMENT = datetime(2020, 11, 22, 13, 44, 55, tzinfo=UTC)


def converted(name: str, value: Shape | None, arguments: list[Shape | None], span: Span) -> Shape | None:
    """`name` is a library's function, with `value` as its first argument, or a bare method of `value`."""
    if name in _GIVE_INTEGERS or (name == "builtins.round" and not arguments):
        return Number(span, integer=True)
    if name in (*_GIVE_NUMBERS, "builtins.round"):
        return Number(span)
    if name == "builtins.bool":
        return Boolean(span)
    if name in (*_GIVE_TEXT, *_GIVE_TEXT_OF_A_VALUE):
        return String(span)
    if name == "split":
        return Array(span, String(span))
    if name == "strftime":
        return _formatted(arguments[0], span) if arguments else None
    return _of_value(name, value, span) if value else None


def only_option(shape: Shape | None) -> Shape | None:
    options = normalize(shape).options if shape else []
    return options[0].shape if len(options) == 1 else None


def _of_value(name: str, value: Shape, span: Span) -> Shape | None:
    single = only_option(value)
    literals = normalize(value).shapes(Const)
    if literals and not normalize(value).open:
        return _of_literals(name, literals, span)
    if isinstance(single, Array) and name in ("builtins.list", "builtins.sorted", "builtins.tuple"):
        return single
    if isinstance(single, String) and single.format in _TIMES:
        return _of_time(name, single, span)
    if name == "builtins.str":
        return single if isinstance(single, String) and single.format != "duration" else String(span)
    if isinstance(single, String) and name in (*_CHANGE_TEXT, "replace", "removeprefix", "removesuffix"):
        return structs.replace(single, patterns=()) if name in _CHANGE_TEXT else String(span)
    if name in ("quantize", "normalize", "builtins.abs"):
        return single
    return None


def _of_literals(name: str, literals: list[Const], span: Span) -> Shape | None:
    if name == "value":
        return Union(span, tuple(literals))
    if name in _CHANGE_TEXT and all(isinstance(literal.value, str) for literal in literals):
        return Union(span, tuple(Const(span, getattr(literal.value, name)()) for literal in literals))
    return None


def _of_time(name: str, time: String, span: Span) -> Shape | None:
    if name in ("isoformat", "replace") or (name == "builtins.str" and time.format not in MOMENTS):
        return time
    if name in ("astimezone", "date", "time"):
        return String(span, format="date-time" if name == "astimezone" else name, implied=True)
    return String(span) if name == "builtins.str" else None


def _formatted(layout: Shape | None, span: Span) -> Shape | None:
    """A standard format if the layout spells one, and otherwise a pattern of digits and words."""
    if not isinstance(layout, Const) or not isinstance(layout.value, str):
        return None
    example = _SOME_MOMENT.strftime(layout.value.replace("%:z", "+00:00"))
    standard = next((name for name in _TIMES if " " not in example and fits_format(name, example)), None)
    if standard:
        return String(span, format=standard, implied=True)
    if any(character.isalpha() for character in example):
        return String(span)
    digits = "".join(r"\d" if character.isdigit() else f"[{character}]" for character in example)
    is_fixed = not any(sign in layout.value for sign in ("%-", "%s", "%e", "\\", "^", "]"))
    return String(span, patterns=(f"^{digits}$",) if is_fixed else ())
