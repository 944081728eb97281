"""TOML. `tomllib` gives the values and refuses what is malformed; a scan of the valid text adds places."""

import datetime
import re
import tomllib
from typing import Any

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.documents.nodes import Content, Json, Node, number

_ONE_LINE_STRING = r""""(?:[^"\\]++|\\.)*+"|'[^']*+'"""
_SCALAR = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}'
    r"|'''.*?'{3,5}"
    rf"|{_ONE_LINE_STRING}|[^\s,\]}}#]++(?: \d[^\s,\]}}#]*+)?",
    re.DOTALL,
)
_KEY = re.compile(rf"[ \t]*+({_ONE_LINE_STRING}|[\w-]++)[ \t]*+(\.?)")
_ENDLESS_KEY = re.compile(rf"[\n{{,][ \t\[]*+(?:(?:{_ONE_LINE_STRING}|[\w-]++)[ \t]*+\.[ \t]*+){{200}}")
_GAP = re.compile(r"(?:[\s,=]++|#[^\n]*+)*+")
_ERROR_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")


def parse_toml(source: Source) -> Node:
    values = toml_values(source)
    try:
        return _TomlNode(values, _Scanner(source).document())
    except RecursionError:
        raise Unreadable(f"{source.path} is nested too deeply", source.span()) from None


def toml_values(source: Source) -> dict[str, Any]:
    """The plain values, for callers that need no places."""
    if deep := _ENDLESS_KEY.search(f"\n{source.text}"):  # tomllib takes quadratic time over one.
        raise Unreadable(f"{source.path} is nested too deeply", source.span(deep.start()))
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        at = _ERROR_PLACE.search(str(error))
        end = source.span(len(source.text.rstrip()))
        place = source.line_span(int(at[1]), int(at[2]), 1) if at and at[1] else end
        cause = _ERROR_PLACE.sub("", str(error))
        raise Unreadable(f"{source.path} is not valid TOML: {cause}", place) from None
    except (RecursionError, ValueError):
        message = f"{source.path} is nested too deeply or holds too long a number"
        raise Unreadable(message, source.span()) from None


class _Place(Struct):
    span: Span
    key_span: Span | None = None
    entries: "dict[str, _Place]" = {}
    items: "list[_Place]" = []


class _Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.offset = 0

    def document(self) -> _Place:
        self._peek()
        root = table = _Place(self.source.span(self.offset, len(self.text)))
        while char := self._peek():
            if char == "[":
                table = self._header(root)
            else:
                self._pair(table)
        return root

    def _peek(self) -> str:
        self._take(_GAP)
        return self.text[self.offset : self.offset + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self.text, self.offset)
        if not found:
            raise Unreadable(f"{self.source.path} holds TOML that is not understood", self._from(self.offset))
        self.offset = found.end()
        return found

    def _from(self, start: int) -> Span:
        return Span(self.source, start, self.offset)

    def _header(self, root: _Place) -> _Place:
        start = self.offset
        brackets = 2 if self.text.startswith("[[", start) else 1
        self.offset += brackets
        table = self._descend(root)
        self.offset += brackets
        if brackets == 1:
            table.span = self._from(start)
            return table
        table.items.append(_Place(self._from(start)))
        return table.items[-1]

    def _descend(self, place: _Place) -> _Place:
        """Follows a dotted key. On the way, an array of tables stands for its latest table."""
        while True:
            found = self._take(_KEY)
            key = found[1]
            if key[0] in "\"'":
                key = tomllib.loads(f"key = {key}")["key"]
            if key not in place.entries:
                span = Span(self.source, *found.span(1))
                place.entries[key] = _Place(span, span)
            place = place.entries[key]
            if not found[2]:
                return place
            place = place.items[-1] if place.items else place

    def _pair(self, table: _Place) -> None:
        self._value(self._descend(table))

    def _value(self, place: _Place) -> _Place:
        opening = self._peek()
        start = self.offset
        if opening in ("[", "{"):
            self.offset += 1
            while self._peek() not in ("]", "}"):
                if opening == "[":
                    place.items.append(self._value(_Place(place.span)))
                else:
                    self._pair(place)
            self.offset += 1
        else:
            self._take(_SCALAR)
        place.span = self._from(start)
        return place


class _TomlNode(Node):
    def __init__(self, value: Json, place: _Place) -> None:
        super().__init__(place.span, place.key_span)
        self._value = value
        self._place = place

    def _expand(self) -> Content:
        value, place = self._value, self._place
        if isinstance(value, dict):
            return {key: _TomlNode(child, place.entries[key]) for key, child in value.items()}
        if isinstance(value, list):
            return [_TomlNode(*pair) for pair in zip(value, place.items, strict=True)]
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        return value if isinstance(value, str) else number(value, self.span)
