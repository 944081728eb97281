"""JSON, with the comments and trailing commas of JSONC."""

import json
import re

from contractlint.documents.nodes import Content, Json, Node
from contractlint.errors import Unreadable
from contractlint.source import Source, Span

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_UP_TO_EXTRA = re.compile(
    rf'((?:[^"/,]++|{_STRING}|,(?!(?:\s++|{_COMMENT})*+[\]}}]))*+)({_COMMENT}|,|.*)', re.DOTALL
)
_SEPARATOR = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def parse_json(source: Source, *, comments: bool = True) -> Node:
    text = _UP_TO_EXTRA.sub(_blank_extra, source.text) if comments else source.text
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"{source.path} is not valid JSON: {error.msg}", source.span(error.pos)) from None
    except (RecursionError, ValueError):
        message = f"{source.path} is nested too deeply or holds too long a number"
        raise Unreadable(message, source.span()) from None
    return _JsonNode(text, value, source.span(_skip(text, 0), len(text)))


def _blank_extra(found: re.Match[str]) -> str:
    """Spaces keep every offset where it was."""
    kept, extra = found.groups()
    is_extra = extra == "," or extra.startswith("//") or (extra.startswith("/*") and extra.endswith("*/"))
    return kept + " " * len(extra) if is_extra else found[0]


def _skip(text: str, offset: int) -> int:
    found = _SEPARATOR.match(text, offset)
    return found.end() if found else offset


class _JsonNode(Node):
    def __init__(self, text: str, value: Json, span: Span, key_span: Span | None = None) -> None:
        super().__init__(span, key_span)
        self._text = text
        self._value = value

    def plain(self) -> Json:
        return self._value

    def _expand(self) -> Content:
        if not isinstance(self._value, dict | list):
            return self._value  # type: ignore[no-any-return]
        text, source = self._text, self.span.source
        parts: list[tuple[Json, Span]] = []
        offset = _skip(text, self.span.start + 1)
        while text[offset] not in "]}":
            value, end = _DECODER.raw_decode(text, offset)
            parts.append((value, Span(source, offset, end)))
            offset = _skip(text, end)
        if isinstance(self._value, list):
            return [_JsonNode(text, *part) for part in parts]
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return {
            key: _JsonNode(text, self._value[key], span, key_span) for (key, key_span), (_, span) in pairs
        }
