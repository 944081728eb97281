"""The types that a library derives from a schema: `z.infer`, `v.InferOutput`, `Static` and their kin."""

from contractlint.readers.builders.natives import SchemaValue
from contractlint.readers.builders.packages import package_named
from contractlint.readers.builders.probes import problem
from contractlint.readers.builders.views import Side, view
from contractlint.readers.code.values import Value
from contractlint.shapes.model import Shape, unknown

_SIDES: dict[str, dict[str, Side]] = {
    "Zod": {"infer": "output", "Infer": "output", "TypeOf": "output", "output": "output", "input": "writes"},
    "Valibot": {"InferOutput": "output", "Output": "output", "InferInput": "writes", "Input": "writes"},
    "TypeBox": {
        "Static": "writes",
        "StaticEncode": "writes",
        "StaticDecode": "output",
        "UnwrapSchema": "writes",
    },
}


def inferring_side(package: str, names: tuple[str, ...]) -> Side | None:
    """For a third-party type, as `External` gives it. None unless it is one that infers from a schema."""
    known = package_named(package)
    return _SIDES[known.library].get(names[-1]) if known and names else None


def inferred(value: Value, side: Side) -> Shape:
    """`value` is that of `X` in `z.infer<typeof X>`."""
    if isinstance(value, SchemaValue):
        return view(value.schema, side)
    return unknown(problem(value, "a schema"), value.span)
