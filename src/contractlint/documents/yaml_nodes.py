"""YAML with the scalars of version 1.2, where `off` and `no` are strings."""

import re
from collections.abc import Callable
from typing import Any

import yaml

from contractlint.documents.nodes import Content, Node
from contractlint.errors import Unreadable
from contractlint.source import Source, Span

_WORDS: dict[str, Content] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<whole>[-+]?\d{1,400})|(?P<prefixed>0o[0-7]+|0x[\da-fA-F]+)"
    r"|(?P<real>[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)|(?P<named>[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))",
    re.ASCII,
)
_CONVERTERS: dict[str | None, Callable[[str], Content]] = {
    "whole": int,
    "prefixed": lambda text: int(text, 0),
    "real": float,
    "named": lambda text: float(text.replace(".", "")),
}
_UNTAGGED = "?"
_STRING_TAG = "tag:yaml.org,2002:str"


class _Composer(yaml.CBaseLoader):
    """Leaves plain scalars untyped, so that only those that are used get converted."""

    def resolve(self, kind: type, value: object, implicit: Any) -> str:
        return _STRING_TAG if kind is yaml.ScalarNode and not implicit[0] else _UNTAGGED


def parse_yaml_stream(source: Source) -> list[Node]:
    """Each document of the file."""
    try:
        roots = list(yaml.compose_all(source.text, _Composer))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = ", ".join(filter(None, (error.context, error.problem)))
        place = source.span(mark.index if mark else 0)
        raise Unreadable(f"{source.path} is not valid YAML: {cause}", place) from None
    except yaml.reader.ReaderError as error:
        place = source.byte_span(error.position, error.position)
        raise Unreadable(f"{source.path} is not valid YAML: {error.reason}", place) from None
    except RecursionError:
        raise Unreadable(f"{source.path} is nested too deeply", source.span()) from None
    return [_YamlNode(source, root) for root in roots]


def parse_yaml(source: Source) -> Node:
    documents = parse_yaml_stream(source)
    if len(documents) > 1:
        raise Unreadable(f"{source.path} holds more than one YAML document", documents[1].span)
    return documents[0] if documents else parse_yaml(Source(source.path, "~"))


def _span_of(source: Source, node: yaml.Node) -> Span:
    return Span(source, node.start_mark.index, node.end_mark.index)


class _YamlNode(Node):
    def __init__(self, source: Source, node: yaml.Node, key: yaml.Node | None = None) -> None:
        super().__init__(_span_of(source, node), _span_of(source, key) if key else None)
        self._node = node

    @property
    def identity(self) -> object:
        return self._node

    def _expand(self) -> Content:
        node, source = self._node, self.span.source
        if isinstance(node, yaml.SequenceNode):
            return [_YamlNode(source, item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            entries: dict[str, Node] = {}
            self._collect(node, entries, set())
            return entries
        text: str = node.value
        if node.tag == _STRING_TAG:
            return text
        if number := _NUMBER.fullmatch(text):
            return _CONVERTERS[number.lastgroup](text)
        return _WORDS.get(text, text)

    def _collect(self, mapping: yaml.Node, entries: dict[str, Node], merged: set[yaml.Node]) -> None:
        """A map's own keys win over those it merges, and earlier merges over later ones."""
        source = self.span.source
        if not isinstance(mapping, yaml.MappingNode):
            raise Unreadable("`<<` merges only maps", _span_of(source, mapping))
        merged.add(mapping)
        own: dict[str, yaml.Node] = {}
        for key, value in mapping.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Unreadable("a key must be plain text", _span_of(source, key))
            if key.value in own:
                raise Unreadable(f"the key `{key.value}` is given twice", _span_of(source, key))
            own[key.value] = value
            if key.value != "<<" and key.value not in entries:
                entries[key.value] = _YamlNode(source, value, key)
        if merge := own.get("<<"):
            for other in merge.value if isinstance(merge, yaml.SequenceNode) else [merge]:
                if other not in merged:
                    self._collect(other, entries, merged)
