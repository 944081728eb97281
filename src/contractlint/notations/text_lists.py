"""Value lists that are read from plain text, which has no types."""

from collections.abc import Iterable

from contractlint.core.source import Span
from contractlint.shapes.declarations import VALUE_LIST, Declaration
from contractlint.shapes.model import Const, Union


class TextList(Declaration, eq=False):
    """Its values are all strings, but `200` may mean a number."""


def text_list(name: str, span: Span, values: Iterable[Const]) -> TextList:
    shape = Union(span, tuple(values))
    return TextList(name, span, VALUE_LIST, shape, shape)
