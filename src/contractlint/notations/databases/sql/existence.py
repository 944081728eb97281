"""Decides a block's test of whether a table or a column exists, from the schema as it stands."""

from contractlint.notations.databases.sql.schema import Schema
from contractlint.notations.databases.sql.tokens import HOLE, Cursor
from contractlint.notations.databases.sql.variables import Variables, text_of

_VIEWS = ("INFORMATION_SCHEMA . COLUMNS", "INFORMATION_SCHEMA . TABLES")


def decide(schema: Schema, test: Cursor, variables: Variables) -> bool | None:
    """None for a test that asks anything else."""
    rest, truths = test.part(0), []
    while not rest.is_done:
        part = rest.until("AND")
        rest.accept("AND")
        is_negated = part.accept("NOT")
        exists = _exists(schema, part.group(), variables) if part.accept("EXISTS") else None
        truths.append(exists != is_negated if exists is not None and part.is_done else None)
    rest = test.part(0)
    rest.until("OR")
    if not rest.is_done:
        return None
    return False if False in truths else None if None in truths else True


def _exists(schema: Schema, query: Cursor, variables: Variables) -> bool | None:
    query.until("FROM")
    if not (query.accept("FROM") and query.accept(*_VIEWS) and query.accept("WHERE")):
        return None
    asked = {}
    while not query.is_done:
        part = query.until("AND")
        query.accept("AND")
        name = part.until("=").text.lower()
        asked[name] = text_of(part.part(part.position + 1), variables).lower()
    namespace, name, column = (asked.pop(key, "") for key in ("table_schema", "table_name", "column_name"))
    if HOLE in name + column or any(token.word == "OR" for token in query.tokens):
        return None
    table = schema.table_named(name if namespace in ("", "public", HOLE) else f"{namespace}.{name}")
    # Something other than these migrations may make a table.
    if table is None or (table.gap and column not in table.columns):
        return None
    if column and column not in table.columns:
        return False
    return None if asked or (column and table.columns[column].doubt) else True
