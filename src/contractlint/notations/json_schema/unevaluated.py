"""`unevaluatedProperties` and `unevaluatedItems`."""

from msgspec.structs import replace

from contractlint.notations.json_schema.keywords import required_names
from contractlint.notations.json_schema.parts import BRANCHES, parts, properties
from contractlint.notations.json_schema.pointers import Placed
from contractlint.notations.json_schema.subschemas import SubschemaReader
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Coerced, Object, Shape, Union, Unknown
from contractlint.shapes.normal import Option, normalize
from contractlint.shapes.scalars import kind_of

_EVALUATE_BY_VALUE = ("anyOf", "if", *BRANCHES, "patternProperties", "additionalProperties", "enum", "const")


def with_unevaluated(reader: SubschemaReader, placed: Placed, shape: Shape) -> Shape:
    rest = placed.child("unevaluatedProperties")
    if rest and _evaluates_only_its_fields(reader, placed):
        shape = _closed(shape, None if rest.node.content is False else reader.shape(rest))
    else:
        shape = reader.tested(placed, shape, "unevaluatedProperties")
    return reader.tested(placed, shape, "unevaluatedItems")


def _evaluates_only_its_fields(reader: SubschemaReader, placed: Placed) -> bool:
    """Then the keyword is no more than `additionalProperties` on the merged object."""
    every = list(parts(reader.project, placed, ("oneOf",)))
    declared = {name for part in every for name in properties(part)}
    return all(
        part.node.entries.keys().isdisjoint(_EVALUATE_BY_VALUE)
        and (part.node is placed.node or "unevaluatedProperties" not in part.node.entries)
        and declared.issuperset(required_names(part.node))
        for part in every
    ) and bool(declared)


def _closed(shape: Shape, extra: Shape | None) -> Shape:
    def close(option: Option) -> Shape:
        member = option.shape
        if isinstance(member, Anything):
            member = Object(member.span)
        if isinstance(member, Object) and not isinstance(member.extra, Unknown):
            member = replace(member, extra=extra, strict=extra is None)
        return Option(member, option.checks).as_shape()

    closed = Union(shape.span, tuple(map(close, normalize(shape).options)))
    if all(isinstance(option.shape, Object) for option in normalize(shape).options) and not any(
        judge(shape, other).accepted for other in (None, "")
    ):
        return closed
    return Coerced(
        shape.span, closed, lambda probe: kind_of(probe) != "object" and judge(shape, probe).accepted
    )
