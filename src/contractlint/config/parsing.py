"""Parses a config file, or recalls it: importing a YAML parser would be a sixth of a warm check."""

from msgspec import Struct

from contractlint.core.source import Source
from contractlint.documents.nodes import Content, Node
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.disk import digest

_MAX_GROWTH = 20
"""Aliases can make a document far larger than its text. Past this, it is not kept."""


class _Stored(Struct, array_like=True):
    span: tuple[int, int]
    key_span: tuple[int, int]
    content: "str | int | float | bool | list[_Stored] | dict[str, _Stored] | None"


class _Recalled(Node):
    def __init__(self, source: Source, stored: _Stored) -> None:
        super().__init__(source.span(*stored.span), source.span(*stored.key_span))
        self._stored = stored.content

    def _expand(self) -> Content:
        source, content = self.span.source, self._stored
        if isinstance(content, dict):
            return {key: _Recalled(source, child) for key, child in content.items()}
        return [_Recalled(source, item) for item in content] if isinstance(content, list) else content


def parse_config(project: Project, source: Source) -> Node:
    name = f"config-{digest(source.path.encode(errors='replace')).hex()}"
    text, stored = cache.load(project, name, tuple[str, _Stored]) or ("", None)
    if stored and text == source.text:
        return _Recalled(source, stored)
    from contractlint.documents.yaml_nodes import parse_yaml

    document = parse_yaml(source)
    # `plain` refuses whatever is not JSON, which is all that could not be stored.
    if project.use_cache and len(repr(document.plain())) < _MAX_GROWTH * len(source.text):
        cache.store(project, name, (source.text, _stored(document)))
    return document


def _stored(node: Node) -> _Stored:
    stored = _Stored((node.span.start, node.span.end), (node.key_span.start, node.key_span.end), None)
    match node.content:
        case dict(entries):
            stored.content = {key: _stored(child) for key, child in entries.items()}
        case list(items):
            stored.content = list(map(_stored, items))
        case _:
            stored.content = node.plain()
    return stored
