"""Finds from the text alone where a module may change a variable, so that the rest need not be parsed."""

import re
from collections.abc import Iterable

from contractlint.core.source import Span
from contractlint.evaluate.values import Record, Sequence, Unknown, Value

_PATH = r"(?:\??\.[\w$]+|\[[^\]\n]*\])*"
_METHODS = (
    "push|unshift|splice|pop|shift|fill|copyWithin|add|set|delete|clear"
    "|append|extend|insert|remove|discard|popitem|setdefault|\\w*update"
)
_CHANGE = re.compile(
    rf"{_PATH}(?:\.(?:{_METHODS})\(|[ \t]*(?:\+\+|--|(?:[-+*/|&^]|\?\?|\|\||&&)?=(?![=>])))|\.push\.apply\("
)
_CHANGE_BEFORE = re.compile(
    r"(?:\bdel(?:ete)? +|\+\+|--|\b(?:Object\.(?:assign|defineProp\w+)|Reflect\.set)\(\s*)$"
)
_MAX_PREFIX_LENGTH = 40
ARGUMENT = re.compile(rf"{_PATH}\s*[,)]")
ALIAS = re.compile(rf"{_PATH}\s*;?\s*$")
_NAME_PART = re.compile(r"[\w$]|(?<!\.)\.")


def may_change(name: str, declared: Span) -> bool:
    """Looks quickly at the text of a module, and is false if the name is only ever read."""
    text = declared.source.text
    span = declared.source.span(0, len(text))
    return any(
        start != declared.start
        and (is_change(text, start, end) or ARGUMENT.match(text, end) or text[start - 2 : start] == "= ")
        for start, end in occurrences(name, span)
    )


def occurrences(name: str, span: Span) -> Iterable[tuple[int, int]]:
    text, end = span.source.text, span.start
    while (start := text.find(name, end, span.end)) >= 0:
        end = start + len(name)
        following = text[end : end + 1]
        if not (start and _NAME_PART.match(text, start - 1)) and not (
            following.isalnum() or following == "_"
        ):
            yield start, end


def mentions(name: str, span: Span) -> bool:
    return any(True for _ in occurrences(name, span))


def is_change(text: str, start: int, end: int) -> bool:
    return bool(
        _CHANGE.match(text, end) or _CHANGE_BEFORE.search(text, max(start - _MAX_PREFIX_LENGTH, 0), start)
    )


def change_places(name: str, span: Span) -> list[Span]:
    found = occurrences(name, span)
    return [span.source.span(*place) for place in found if is_change(span.source.text, *place)]


def unless_changed(owner: str, name: str, value: Value, declared: Span) -> Value:
    """A list or a map in a class is unknown if it is changed through the name of the class."""
    if not isinstance(value, Sequence | Record):
        return value
    whole = declared.source.span(0, len(declared.source.text))
    places = change_places(f"{owner}.{name}", whole) + change_places(f"cls.{name}", whole)
    return Unknown(places[0], f"`{owner}.{name}` is changed after it is defined") if places else value


def covers(outer: Span, place: Span) -> bool:
    """Whether a place starts inside a span of the same file."""
    return outer.start <= place.start < outer.end
