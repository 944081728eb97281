"""The types that Zod exports."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.languages.typescript.modules import External
from contractlint.notations.typescript.types.model import (
    AnyType,
    Deferred,
    ObjectType,
    SchemaType,
    head,
    known,
    quoted,
    settled,
)
from contractlint.notations.typescript.types.operators import property_at, side_of_schema
from contractlint.shapes.model import Shape, Unknown

_INFERRED_SIDES = {**dict.fromkeys(("infer", "Infer", "TypeOf", "output"), "output"), "input": "input"}
_ANY_SCHEMA = frozenset(("ZodType", "ZodSchema", "Schema", "ZodMiniType", "$ZodType"))
_SIDES = ("_input", "_output")


def named_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape | None:
    name = found.names[-1] if found.names else ""
    if name in _INFERRED_SIDES and len(arguments) == 1:
        return side_of_schema(span, arguments[0], _INFERRED_SIDES[name])
    if name in ("BRAND", "$brand", "Brand") and found.package == "zod":
        return ObjectType(span)
    # A framework that re-exports Zod may have a type of its own under a name such as `Schema`.
    return _schema_class(name, span, arguments) if "zod" in found.package else None


def _schema_class(name: str, span: Span, arguments: Sequence[Shape]) -> SchemaType | None:
    if name in _ANY_SCHEMA and arguments:
        # Zod 3 has its definition between the output and the input.
        given = len(arguments) > 1 and not isinstance(head(arguments[-1]), Unknown)
        input_, is_vague = arguments[-1 if given else 0], isinstance(settled(arguments[0]), AnyType)
        return SchemaType(span, "schema", input=input_, output=arguments[0], is_vague=is_vague)
    if name == "ZodObject" and len(arguments) == 1:
        input_, output = (Deferred(span, partial(_object_of, span, arguments[0], side)) for side in _SIDES)
        return SchemaType(span, "schema", input=input_, output=output, is_vague=True)
    if name in ("ZodTypeAny", *_ANY_SCHEMA) and not arguments:
        return SchemaType(span, "schema", input=AnyType(span), output=AnyType(span), is_vague=True)
    return None


def _object_of(span: Span, schemas: Shape, side: str) -> Shape:
    """One side of `ZodObject<Schemas>`."""
    top = known(schemas)
    if not isinstance(top, ObjectType) or top.indexes:
        raise Unreadable(f"the keys of {quoted(span)} are not known", span)
    properties = {
        name: replace(member, type=Deferred(member.span, partial(property_at, member.type, (side,), span)))
        for name, member in top.properties.items()
    }
    return ObjectType(span, properties, gap=top.gap)
