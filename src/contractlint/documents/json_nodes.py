"""JSON, with the comments and trailing commas of JSONC. Only the values that are asked for are decoded."""

import json
import re
from typing import Any

import msgspec

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.documents.nodes import Content, Json, Node, Repeated, number

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_UP_TO_EXTRA = re.compile(
    rf'((?:[^"/,]++|{_STRING}|,(?!(?:\s++|{_COMMENT})*+[\]}}]))*+)({_COMMENT}|,|.*)', re.DOTALL
)
_MAPS_AS_LISTS = bytes.maketrans(b"{:}", b"[,]")
_STAND_INS = ((b"NaN", b"1e0"), (b"Infinity", b"1.000000"), (b"\\u", b"\\n"))
"""These cover what Python's JSON allows and msgspec refuses; the last is for half a surrogate pair."""
_split = msgspec.json.Decoder(list[msgspec.Raw]).decode


def parse_json(source: Source, *, comments: bool = True) -> Node:
    text = source.text
    if not _is_strict_json(text):
        text = _UP_TO_EXTRA.sub(_blank_extra, text) if comments else text
        _decode(text, source.span())
    span = source.span(len(text) - len(text.lstrip()), len(text.rstrip()))
    return _JsonNode(text, _outline(text), span, span)


def _is_strict_json(text: str) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True


def _blank_extra(found: re.Match[str]) -> str:
    """Spaces keep every offset where it was."""
    kept, extra = found.groups()
    is_extra = extra == "," or extra.startswith("//") or (extra.startswith("/*") and extra.endswith("*/", 2))
    return kept + " " * len(extra) if is_extra else found[0]


def _outline(text: str) -> bytes:
    """One byte for each character, and each map as a list of its keys and values.

    msgspec tells how long the items of a list are without decoding them, which gives every place.
    """
    outline = text.encode("ascii", "replace").translate(_MAPS_AS_LISTS)
    for spelling, stand_in in _STAND_INS:
        outline = outline.replace(spelling, stand_in)
    return outline


def _decode(text: str, span: Span) -> Json:
    path = span.source.path
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"{path} is not valid JSON: {error.msg}", span.source.span(error.pos)) from None
    except RecursionError:
        raise Unreadable(f"{path} is nested too deeply", span) from None
    except ValueError:
        raise Unreadable(f"{path} holds too long a number", span) from None


class _JsonNode(Node):
    def __init__(self, text: str, outline: bytes, span: Span, key_span: Span) -> None:
        self.span = span
        self.key_span = key_span
        self._text = text
        self._outline = outline

    def plain(self) -> Json:
        return _decode(self._text[self.span.start : self.span.end], self.span)

    def _expand(self) -> Content:
        text, outline = self._text, self._outline
        opening = text[self.span.start]
        if opening == '"':
            return _string(text, self.span)
        if opening == "[":
            return [_JsonNode(text, outline, span, span) for span in self._parts()]
        if opening != "{":
            value: Any = self.plain()
            return number(value, self.span) if isinstance(value, int | float) else None
        entries: dict[str, Node] = {}
        parts = iter(self._parts())
        for key_span, span in zip(parts, parts, strict=True):
            key = _string(text, key_span)
            is_repeated = key in entries and entries[key].span.text != span.text
            entries[key] = (
                Repeated(key, key_span) if is_repeated else _JsonNode(text, outline, span, key_span)
            )
        return entries

    def _parts(self) -> list[Span]:
        source, outline, offset = self.span.source, self._outline, self.span.start + 1
        try:
            parts = _split(outline[self.span.start : self.span.end])
        except RecursionError:
            raise Unreadable(f"{source.path} is nested too deeply", self.span) from None
        spans = []
        for part in parts:
            start = outline.index(memoryview(part)[0], offset)
            offset = start + len(part)
            spans.append(Span(source, start, offset))
        return spans


def _string(text: str, span: Span) -> str:
    inside = text[span.start + 1 : span.end - 1]
    return _decode(f'"{inside}"', span) if "\\" in inside else inside
