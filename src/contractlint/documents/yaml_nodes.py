"""YAML with the scalars of version 1.2, where `off` and `no` are strings."""

import gc
import re
from collections.abc import Callable
from typing import Any

import yaml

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
_UNTAGGED = "?"
_STRING_TAG = "tag:yaml.org,2002:str"


class _Composer(yaml.CBaseLoader):
    """Leaves plain scalars untyped, so that only those that are used get converted."""

    def resolve(self, kind: type, value: object, implicit: Any) -> str:
        return _STRING_TAG if kind is yaml.ScalarNode and not implicit[0] else _UNTAGGED


def parse_yaml_stream(source: Source) -> list[Node]:
    """Each document of the file."""
    was_collecting = gc.isenabled()
    gc.disable()  # Collecting among a large file's nodes takes longer than making them.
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
    finally:
        if was_collecting:
            gc.enable()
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
        node = self._node
        if isinstance(node, yaml.SequenceNode):
            return [_YamlNode(self.span.source, item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._merged()
        text: str = node.value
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


def _pairs(source: Source, mapping: yaml.Node) -> tuple[dict[str, Node], list[yaml.Node]]:
    """What a map states itself, and the maps that it merges."""
    if not isinstance(mapping, yaml.MappingNode):
        raise Unreadable("`<<` merges only maps", _span_of(source, mapping))
    own: dict[str, Node] = {}
    bases: list[yaml.Node] = []
    for key, value in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise Unreadable("a key must be plain text", _span_of(source, key))
        if key.value == "<<" and key.tag != _STRING_TAG:
            bases += value.value if isinstance(value, yaml.SequenceNode) else [value]
        elif key.value in own:
            own[key.value] = Repeated(key.value, _span_of(source, key))
        else:
            own[key.value] = _YamlNode(source, value, key)
    return own, bases
