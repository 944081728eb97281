"""A rule as the config states it."""

from typing import Generic, TypeVar

from msgspec import Struct

from contractlint.config.options import RuleOptions
from contractlint.core.source import Span
from contractlint.documents.nodes import Node

OptionsT = TypeVar("OptionsT", bound=RuleOptions, covariant=True)


class Rule(Struct, Generic[OptionsT]):
    section: str
    name: str
    options: OptionsT
    node: Node

    def span(self, *keys: str | int) -> Span:
        """Where an option stands, as in `span("known", 0)`; failing that, the nearest place around it."""
        for length in range(len(keys), 0, -1):
            if node := self.node.find(*keys[:length]):
                return node.key_span if node.entries else node.span
        return self.node.key_span
