"""Fields that exclude each other, as in protobuf's `oneof` and GraphQL's `@oneOf`."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

from contractlint.core.findings import Code
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.conditions import Clues, Condition


class OneFieldOf(Condition):
    """At most one of these fields is set, or exactly one if `is_required`. Null does not set a field."""

    def __init__(self, span: Span, names: Iterable[str], *, is_required: bool = False) -> None:
        super().__init__(span)
        self._names = tuple(names)
        self._is_required = is_required

    def refusal(self, value: Json) -> Code | None:
        if not isinstance(value, dict):
            return None
        count = sum(value.get(name) is not None for name in self._names)
        if count > 1:
            return "value-drift"
        return "required-drift" if self._is_required and not count else None

    @cached_property
    def clues(self) -> Clues:
        return Clues(names=list(self._names))

    @cached_property
    def fingerprint(self) -> Hashable:
        return frozenset(self._names), self._is_required

    def renamed(self, rename: Callable[[str], str]) -> Condition:
        return OneFieldOf(self.span, map(rename, self._names), is_required=self._is_required)
