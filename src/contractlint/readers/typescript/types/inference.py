"""The static types of a Zod, Valibot or TypeBox schema: its shapes less limits, defaults and code."""

from functools import cached_property
from typing import TYPE_CHECKING

from contractlint.readers.builders import schemas
from contractlint.readers.builders.absence import may_come_out_absent
from contractlint.readers.builders.views import Side, refuses, view
from contractlint.readers.syntax import children
from contractlint.readers.typescript.modules import module
from contractlint.readers.typescript.types.algebra import intersection_of, union_of
from contractlint.readers.typescript.types.mapping import Mapping
from contractlint.readers.typescript.types.model import Deferred, Members, Property, Undefined, head, quoted
from contractlint.shapes import model as shapes
from contractlint.shapes.model import Shape, Unknown
from contractlint.shapes.verdicts import Marker

if TYPE_CHECKING:
    from contractlint.readers.typescript.types.context import Context


_MAX_PARTS = 20_000


class Inference:
    def __init__(self, context: "Context", root: schemas.Schema) -> None:
        self._context = context
        self._root = root

    def type(self, schema: schemas.Schema, side: Side) -> Shape:
        def build() -> Shape:
            is_output = side == "output"
            may_be_absent = may_come_out_absent(schema) if is_output else not refuses(schema, Marker.ABSENT)
            absent = [Undefined(schema.span)] * may_be_absent
            return union_of(schema.span, [self._static(view(schema, side)), *absent])

        return Deferred(schema.span, build)

    def _static(self, shape: Shape) -> Shape:
        if type(shape) in (shapes.Const, shapes.Boolean, shapes.Foreign):
            return shape
        return self._context.remember(shape, lambda: Deferred(shape.span, lambda: self._strip(shape)))

    def _strip(self, shape: Shape) -> Shape:
        span, static = shape.span, self._static
        match shape:
            case shapes.Lazy():
                return static(shape.force())
            case shapes.Wrapper(base=base):
                return static(base)
            case shapes.Union(members=members):
                return union_of(span, map(static, members))
            case shapes.Intersection(members=members):
                return intersection_of(span, map(static, members))
            case shapes.String() | shapes.Number() | shapes.Anything():
                return type(shape)(span)
            case shapes.Array(items=items):
                return shapes.Array(span, static(items))
            case shapes.Tuple(items=items, required=required, rest=rest):
                return shapes.Tuple(span, tuple(map(static, items)), required, rest and static(rest))
            case shapes.Object():
                return self._object(shape)
            case Unknown():
                return self._transformed(shape)
        return Unknown(span, f"the type that {quoted(span)} gives is not known")

    def _object(self, shape: shapes.Object) -> Shape:
        span, extra = shape.span, shape.extra
        if extra and shape.keys and not shape.fields:
            value = self._static(extra)
            return Mapping(span, lambda _: value, optional=True).over_keys(self._static(shape.keys))
        properties = {
            name: Property(
                name, field.span, self._static(field.shape), self._is_optional(shape, field), field.doc
            )
            for name, field in shape.fields.items()
        }
        if isinstance(extra, Unknown) and extra not in self._makers:
            return Members(span, properties, gap=extra)
        return Members(span, properties, ((shapes.String(span), self._static(extra)),) if extra else ())

    def _is_optional(self, owner: shapes.Object, field: shapes.Field) -> bool:
        """A transform that comes last also runs on an absent key, so its result alone decides."""
        if not field.optional or not isinstance(_bare(field.shape), Unknown):
            return field.optional
        maker = self._makers.get(owner)
        is_last = (
            isinstance(maker, schemas.Fields)
            and type(maker.entries[field.name].schema) is schemas.Transformed
        )
        return not is_last or isinstance(head(self._static(field.shape)), shapes.Anything | Unknown)

    def _transformed(self, unknown: Unknown) -> Shape:
        """The result of a transform, where the function's code shows its type."""
        maker = self._makers.get(unknown)
        if not isinstance(maker, schemas.Transformed):
            return unknown
        scope = module(self._context.scope.project, unknown.span.source.path)
        offset = len(unknown.span.source.text[: unknown.span.start].encode())
        node = scope.file.root.descendant_for_byte_range(offset, offset + 1)
        while node is not None and node.type != "call_expression":
            node = node.parent
        arguments = children(node.child_by_field_name("arguments")) if node else []
        if len(arguments) != 1:
            return unknown
        context = self._context.at(scope)
        given = self.type(maker.inner, "output")
        result = head(Deferred(unknown.span, lambda: context.result_of(arguments[0], [given])))
        return unknown if isinstance(result, Unknown) else result

    @cached_property
    def _makers(self) -> dict[Shape, schemas.Schema]:
        """The object or transform that each output shape comes from."""
        found, seen = [self._root], {self._root}
        for schema in found:
            fresh = [part for part in dict.fromkeys(schemas.parts_of(schema)) if part not in seen]
            seen.update(fresh)
            found += fresh if len(found) < _MAX_PARTS else []
        makers = (schema for schema in found if isinstance(schema, schemas.Transformed | schemas.Fields))
        return {_bare(view(schema, "output")): schema for schema in makers}


def _bare(shape: Shape) -> Shape:
    while isinstance(shape, shapes.Wrapper):
        shape = shape.base
    return shape
