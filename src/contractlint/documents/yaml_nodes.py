"""YAML with the scalars of version 1.2, where `off` and `no` are strings."""

import gc
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

import yaml
from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.documents.nodes import Content, Node, Opaque, Repeated, number

_WORDS: dict[str, Content] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<whole>[-+]?\d{1,400})|(?P<prefixed>0o[0-7]+|0x[\da-fA-F]+)"
    r"|(?P<real>[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d+)?)|(?P<named>[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))",
    re.ASCII,
)
_CONVERTERS: dict[str | None, Callable[[str], float]] = {
    "whole": int,
    "prefixed": lambda text: int(text, 0),
    "real": float,
    "named": lambda text: float(text.replace(".", "")),
}
MAX_MERGES = 1_000
_MAX_DEPTH = 1_000
_UNTAGGED = "?"
_STRING_TAG = "tag:yaml.org,2002:str"


class _Value(Struct, eq=False):
    """It is far smaller than PyYAML's own node. A scalar is converted only if it is used."""

    start: int
    end: int
    tag: str = ""
    text: str = ""
    parts: "list[_Value] | None" = None
    """The items of a list, or the keys and values of a map in turn."""
    is_map: bool = False


def _compose(source: Source) -> list[_Value]:
    roots: list[_Value] = []
    holders: list[_Value] = []
    anchors: dict[str, _Value] = {}
    events: Iterator[Any] = iter(yaml.CBaseLoader(source.text).get_event, None)
    for event in events:
        kind, start, end = type(event), event.start_mark.index, event.end_mark.index
        if kind is yaml.ScalarEvent:
            is_plain = event.implicit[0] and event.tag in (None, "!")
            tag = _UNTAGGED if is_plain else _STRING_TAG if event.tag in (None, "!") else event.tag
            value = _Value(start, end, tag, sys.intern(event.value))
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            value = _Value(start, end, parts=[], is_map=kind is yaml.MappingStartEvent)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise Unreadable(
                    f"{source.path} is not valid YAML: found undefined alias", source.span(start)
                )
            value = anchors[event.anchor]
        else:
            if holders:
                holders.pop().end = end
            else:
                anchors.clear()
            continue
        siblings = holders[-1].parts if holders else roots
        assert siblings is not None
        siblings.append(value)
        if kind is not yaml.AliasEvent:
            if event.anchor:
                anchors[event.anchor] = value
            if value.parts is not None:
                holders.append(value)
                if len(holders) > _MAX_DEPTH:
                    raise Unreadable(f"{source.path} is nested too deeply", source.span())
    return roots


def parse_yaml_stream(source: Source) -> list[Node]:
    """Each document of the file."""
    was_collecting = gc.isenabled()
    gc.disable()  # Collecting among a large file's nodes takes longer than making them.
    try:
        roots = _compose(source)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = ", ".join(filter(None, (error.context, error.problem)))
        place = source.span(mark.index if mark else 0)
        raise Unreadable(f"{source.path} is not valid YAML: {cause}", place) from None
    except yaml.reader.ReaderError as error:
        place = source.byte_span(error.position, error.position)
        raise Unreadable(f"{source.path} is not valid YAML: {error.reason}", place) from None
    finally:
        if was_collecting:
            gc.enable()
    return [_YamlNode(source, root) for root in roots]


def parse_yaml(source: Source) -> Node:
    documents = parse_yaml_stream(source)
    if len(documents) > 1:
        raise Unreadable(f"{source.path} holds more than one YAML document", documents[1].span)
    return documents[0] if documents else parse_yaml(Source(source.path, "~"))


def _span_of(source: Source, node: _Value) -> Span:
    return Span(source, node.start, node.end)


class _YamlNode(Node):
    def __init__(self, source: Source, node: _Value, key: _Value | None = None) -> None:
        super().__init__(_span_of(source, node), _span_of(source, key) if key else None)
        self._node = node

    @property
    def identity(self) -> object:
        return self._node

    def _expand(self) -> Content:
        node = self._node
        if node.is_map:
            return self._merged()
        if node.parts is not None:
            return [_YamlNode(self.span.source, item) for item in node.parts]
        text = node.text
        if node.tag == _STRING_TAG:
            return text
        if node.tag.startswith("!"):
            return Opaque(f"what the tag `{node.tag}` stands for is not known")
        if found := _NUMBER.fullmatch(text):
            return number(_CONVERTERS[found.lastgroup](text), self.span)
        return _WORDS.get(text, text)

    def _merged(self) -> dict[str, Node]:
        """A map's own keys win over those it merges, and earlier merges over later ones."""
        entries: dict[str, Node] = {}
        pending, merged = [self._node], set()
        while pending:
            if (mapping := pending.pop()) not in merged:
                merged.add(mapping)
                if len(merged) > MAX_MERGES:
                    raise Unreadable(f"this merges more than {MAX_MERGES:,} maps", self.span)
                own, bases = _pairs(self.span.source, mapping)
                for key, value in own.items():
                    entries.setdefault(key, value)
                pending += reversed(bases)
        return entries


def _pairs(source: Source, mapping: _Value) -> tuple[dict[str, Node], list[_Value]]:
    """What a map states itself, and the maps that it merges."""
    if not mapping.is_map or mapping.parts is None:
        raise Unreadable("`<<` merges only maps", _span_of(source, mapping))
    own: dict[str, Node] = {}
    bases: list[_Value] = []
    for key, value in zip(mapping.parts[::2], mapping.parts[1::2], strict=True):
        if key.parts is not None:
            raise Unreadable("a key must be plain text", _span_of(source, key))
        if key.text == "<<" and key.tag != _STRING_TAG:
            bases += [value] if value.is_map or value.parts is None else value.parts
        elif key.text in own:
            own[key.text] = Repeated(key.text, _span_of(source, key))
        else:
            own[key.text] = _YamlNode(source, value, key)
    return own, bases
