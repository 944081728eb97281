"""The types that TypeBox exports."""

from collections.abc import Sequence

from contractlint.core.source import Span
from contractlint.languages.typescript.modules import External
from contractlint.notations.typescript.types.operators import side_of_schema
from contractlint.shapes.model import Shape

_INFERRED_SIDES = {
    "Static": "input",
    "StaticEncode": "input",
    "StaticDecode": "output",
    "UnwrapSchema": "input",
}


def named_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape | None:
    name = found.names[-1] if found.names else ""
    if name in _INFERRED_SIDES and len(arguments) == 1:
        return side_of_schema(span, arguments[0], _INFERRED_SIDES[name])
    return None
