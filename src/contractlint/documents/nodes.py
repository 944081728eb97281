"""The tree that every data file, and every data literal in code, is read as."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, TypeAlias

from msgspec import Struct

from contractlint.errors import Unreadable
from contractlint.source import Span

Json: TypeAlias = Any
MAX_PLAIN_NODES = 2_000_000


class Opaque(Struct, frozen=True):
    """A part of a literal in code whose value is not known."""

    reason: str


class NotJson(Struct, frozen=True):
    """A value that JSON cannot carry, as it is spelled: `NaN`, `-0`, `1n`, a function."""

    spelling: str


Content: TypeAlias = "str | int | float | bool | list[Node] | dict[str, Node] | Opaque | NotJson | None"


class Node(ABC):
    """One value. Children are made when first asked for, so a large file costs only what is used."""

    def __init__(self, span: Span, key_span: Span | None = None) -> None:
        self.span = span
        self.key_span = key_span or span
        """Where its key stands, if it is a map's value."""

    @abstractmethod
    def _expand(self) -> Content: ...

    @cached_property
    def content(self) -> Content:
        return self._expand()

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
        budget = MAX_PLAIN_NODES

        def convert(node: Node) -> Json:
            nonlocal budget
            budget -= 1
            if budget < 0:
                raise Unreadable(f"this expands to more than {MAX_PLAIN_NODES:,} values", self.span)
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

        try:
            return convert(self)
        except RecursionError:
            raise Unreadable("this value contains itself or is nested too deeply", self.span) from None
