"""The TypeScript types that Prisma generates from a schema, and that Drizzle infers from a table."""

from collections.abc import Sequence

from contractlint.core.source import Span
from contractlint.languages.typescript.modules import Declared, External
from contractlint.notations.databases.orms.drizzle_columns import enum_shape
from contractlint.notations.databases.orms.reader import origin_named, table_in
from contractlint.notations.databases.prisma import schema as prisma
from contractlint.notations.databases.prisma.client import nearest_block
from contractlint.notations.databases.rows import row_shape, table_declaration
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.inference import static_type
from contractlint.notations.typescript.types.model import ObjectType, Property
from contractlint.notations.typescript.types.operators import property_at
from contractlint.shapes.model import Array, Shape, Unknown, remembered

_INFERRED = {"InferSelectModel": "$inferSelect", "InferInsertModel": "$inferInsert"}


def prisma_type(context: Context, found: External) -> Shape | None:
    names = found.names[1:] if found.names[:1] == ("$Enums",) else found.names
    nearest = nearest_block(context.scope.project, found.importer, names[0]) if len(names) == 1 else None
    if nearest is None:
        return None
    schema, block = nearest
    if block.kind == "enum":
        return static_type(context, remembered(block, "values", lambda: prisma.enum_shape(block)))
    return static_type(context, row_shape(schema.table(block)))


def drizzle_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape | None:
    member = _INFERRED.get(found.names[-1]) if found.names and len(arguments) == 1 else None
    return property_at(arguments[0], (member,), span) if member else None


def variable_type(context: Context, declared: Declared) -> Shape | None:
    """Only the members from which other types are derived are known."""
    span = declared.span
    origin = origin_named(context.scope.project, span.source.path, declared.name)
    members: dict[str, Shape] = {}
    if (table := table_in(origin)) and table.notation.name == "Drizzle":
        declaration = table_declaration(table)
        members = {"$inferSelect": declaration.writes, "$inferInsert": declaration.reads}
    elif origin and (values := enum_shape(origin)):
        members = {"enumValues": Array(span, values)}
    properties = {name: Property(name, span, static_type(context, shape)) for name, shape in members.items()}
    gap = Unknown(span, f"of `{declared.name}`, only the types that Drizzle infers are read")
    return ObjectType(span, properties, gap=gap) if properties else None
