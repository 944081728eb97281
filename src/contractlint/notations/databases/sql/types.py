"""The statements that make, change and drop PostgreSQL's enum types and domains."""

from contractlint.notations.databases.sql.columns import enum_values, read_clauses, read_type
from contractlint.notations.databases.sql.schema import (
    NamedType,
    Schema,
    SqlColumn,
    SqlTable,
    key_of,
)
from contractlint.notations.databases.sql.tables import alter_column, apply_action, remove_column
from contractlint.notations.databases.sql.tokens import Cursor
from contractlint.shapes.model import Unknown


def create_type(schema: Schema, statement: Cursor) -> None:
    statement.accept("IF NOT EXISTS")
    names = statement.dotted_name()
    named = NamedType(statement.spelling(names[-1]), statement.place(names[-1]))
    if statement.accept("AS ENUM"):
        named.values = enum_values(statement.group())
    else:
        named.doubt = Unknown(named.span, f"the type `{named.name}` is not an enum, and is not read")
    # Making a type that is there fails, so a block that does it leaves the first one as it is.
    schema.types.setdefault(schema.new_key(names), named)


def create_domain(schema: Schema, statement: Cursor) -> None:
    names = statement.dotted_name()
    name, span = statement.spelling(names[-1]), statement.place(names[-1])
    statement.accept("AS")
    value = SqlColumn("value", span, read_type(schema, statement))
    domain = SqlTable(name, span, {"value": value}, is_domain=True)
    schema.types.setdefault(schema.new_key(names), NamedType(name, span, domain=domain))
    read_clauses(domain, value, statement)


def alter_type(schema: Schema, statement: Cursor) -> None:
    key = schema.resolved(key_of(statement.dotted_name()), schema.types)
    named = schema.types.get(key)
    if named is None or statement.accept("OWNER TO", "SET SCHEMA"):
        return
    if statement.accept("RENAME TO"):
        named.name = statement.spelling(statement.name())
        schema.types[key[: key.rfind(".") + 1] + named.name.lower()] = schema.types.pop(key)
    elif named.domain and "CONSTRAINT" not in (statement.word, statement.peek(1)) and statement.word != "ADD":
        alter_column(schema, named.domain.columns["value"], statement)
    elif named.domain:
        apply_action(schema, named.domain, statement)
    elif statement.accept("ADD VALUE"):
        statement.accept("IF NOT EXISTS")
        added = statement.take()
        named.values.setdefault(added.text, statement.place(added))
    else:
        statement.expect("RENAME VALUE")
        named.values.pop(statement.take().text, None)
        statement.expect("TO")
        renamed = statement.take()
        named.values[renamed.text] = statement.place(renamed)


def drop_types(schema: Schema, statement: Cursor) -> None:
    statement.accept("IF EXISTS")
    cascades = statement.tokens[-1].word == "CASCADE"
    for item in statement.items():
        named = schema.types.pop(schema.resolved(key_of(item.dotted_name()), schema.types), None)
        for table in schema.tables.values() if named and cascades else ():
            for key in [key for key, column in table.columns.items() if column.type.named is named]:
                remove_column(table, key)
