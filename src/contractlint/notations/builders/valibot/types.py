"""The types that Valibot exports."""

from collections.abc import Sequence

from contractlint.core.source import Span
from contractlint.languages.typescript.modules import External
from contractlint.notations.typescript.types.model import (
    ObjectType,
)
from contractlint.notations.typescript.types.operators import side_of_schema
from contractlint.shapes.model import Shape

_INFERRED_SIDES = {"InferOutput": "output", "Output": "output", "InferInput": "input", "Input": "input"}


def named_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape | None:
    name = found.names[-1] if found.names else ""
    if name in _INFERRED_SIDES and len(arguments) == 1:
        return side_of_schema(span, arguments[0], _INFERRED_SIDES[name])
    return ObjectType(span) if name == "Brand" and found.package == "valibot" else None
