"""Data in code as a document."""

from contractlint.core.source import Span
from contractlint.documents.nodes import Content, Node, Opaque
from contractlint.evaluate.origins.queries import string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Element,
    Items,
    Literal,
    Origin,
    Record,
    alternatives,
)
from contractlint.evaluate.values import UNDEFINED


class OriginNode(Node):
    """A part that is computed, such as a description, leaves the rest readable."""

    def __init__(self, origin: Origin, key_span: Span | None = None) -> None:
        super().__init__(origin.span, key_span)
        self._options = alternatives(origin)

    @property
    def identity(self) -> object:
        return self._options[0] if len(self._options) == 1 else self

    def _expand(self) -> Content:
        match self._options:
            case [Literal(value=None | str() | int() | float() as value)]:
                return value
            case [Items(items=items)] if not any(isinstance(item, Element) for item in items):
                return [OriginNode(item) for item in items]
            case [Record() as record] if not contents_of(record).others:
                entries = contents_of(record).entries.items()
                given = (
                    (key, entry)
                    for key, entry in entries
                    if getattr(entry.value, "value", 0) is not UNDEFINED
                )
                return {key: OriginNode(entry.value, entry.span) for key, entry in given}
            case [only] if (text := text_of(only)) is not None:
                return text
        return Opaque("this is known only at run time")


def text_of(origin: Origin | None) -> str | None:
    """A string, or the `value` of the member of a Python enum."""
    match alternatives(origin):
        case [Attribute(name="value", owner=member)]:
            return string(member)
    return string(origin)
