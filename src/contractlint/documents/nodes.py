"""The tree that every data file, and every data literal in code, is read as."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from types import EllipsisType
from typing import Any, TypeAlias

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span

Json: TypeAlias = Any
MAX_PLAIN_NODES = 2_000_000
MAX_EXPANSION = 100
"""How many times over the values that are spelled out may be repeated, as YAML aliases repeat them."""


class Opaque(Struct, frozen=True):
    """A part of a literal in code whose value is not known."""

    reason: str


class NotJson(Struct, frozen=True):
    """A value that JSON cannot carry, as it is spelled: `NaN`, `-0`, `1n`, a function."""

    spelling: str


Content: TypeAlias = "str | int | float | bool | list[Node] | dict[str, Node] | Opaque | NotJson | None"


class Node(ABC):
    """One value. Children are made when first asked for, so a large file costs only what is used."""

    _expanded: "Content | EllipsisType" = ...

    def __init__(self, span: Span, key_span: Span | None = None) -> None:
        self.span = span
        self.key_span = key_span or span
        """Where its key stands, if it is a map's value."""

    @abstractmethod
    def _expand(self) -> Content: ...

    @property
    def content(self) -> Content:
        if self._expanded is ...:
            self._expanded = self._expand()
        return self._expanded

    @property
    def identity(self) -> object:
        """Equal for nodes that are one value in two places, as a YAML alias and its anchor are."""
        return self

    @property
    def entries(self) -> "dict[str, Node]":
        """Its keys and values; none if it is not a map."""
        content = self.content
        return content if isinstance(content, dict) else {}

    @property
    def items(self) -> "list[Node]":
        """Its items; none if it is not a list."""
        content = self.content
        return content if isinstance(content, list) else []

    def find(self, *keys: str | int) -> "Node | None":
        node: Node | None = self
        for key in keys:
            if node is None:
                break
            if isinstance(key, int):
                node = node.items[key] if key < len(node.items) else None
            else:
                node = node.entries.get(key)
        return node

    def plain(self) -> Json:
        """As ordinary Python data."""
        done: dict[object, tuple[Json, int]] = {}
        size = 0

        def convert(node: Node) -> Json:
            nonlocal size
            if node.identity in done:
                value, count = done[node.identity]
                size += count
            else:
                before, size = size, size + 1
                value = _plain(node, convert)
                done[node.identity] = value, size - before
            if size > (limit := min(MAX_EXPANSION * max(len(done), 100), MAX_PLAIN_NODES)):
                raise Unreadable(f"this expands to more than {limit:,} values", self.span)
            return value

        try:
            return convert(self)
        except RecursionError:
            raise Unreadable("this value contains itself or is nested too deeply", self.span) from None


def _plain(node: Node, convert: Callable[[Node], Json]) -> Json:
    match node.content:
        case dict(entries):
            return {key: convert(child) for key, child in entries.items()}
        case list(items):
            return [convert(child) for child in items]
        case Opaque(reason):
            raise Unreadable(reason, node.span)
        case NotJson(spelling):
            raise Unreadable(f"`{spelling}` is not a JSON value", node.span)
        case scalar:
            return scalar


class Repeated(Node):
    """The value of a key that its map gives twice. It matters only to what looks inside it."""

    def __init__(self, key: str, span: Span) -> None:
        super().__init__(span)
        self._key = key

    def _expand(self) -> Content:
        raise Unreadable(f"the key `{self._key}` is given twice", self.span, "Remove or rename one of them.")


def number(value: float, span: Span) -> Content:
    """No JSON reader gets NaN, or more than a 64-bit float holds, out of a number."""
    return value if abs(value) <= sys.float_info.max else NotJson(span.text[:40])
