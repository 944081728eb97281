"""Splits the SQL of a file into statements. Queries are parsed, and the others are replayed."""

import re
from collections.abc import Iterator

from contractlint.core.errors import Unreadable
from contractlint.notations.databases.raw_sql.files import Defined, FileSql, Query, Use
from contractlint.notations.databases.raw_sql.strings import FILLED, FOR_OLD_DATA, Written
from contractlint.notations.databases.raw_sql.uses import uses_in
from contractlint.notations.databases.sql.replay import attempt
from contractlint.notations.databases.sql.schema import Schema
from contractlint.notations.databases.sql.scripts import dialect_of, forward_part, statements
from contractlint.notations.databases.sql.tokens import HOLE, Cursor, Script

_QUERY_VERBS = ("SELECT", "INSERT", "UPDATE", "DELETE", "WITH")
_QUERY_NAME = re.compile(r"^-- ?n(?=ame:)", re.M)
_IF_ABSENT = re.compile(r"(?<=table )if not exists", re.I)
_OTHER_DATABASES = ("clickhouse", "mergetree", "bigquery", "cassandra", "duckdb")
"""Their SQL has other ways to name a value, and their tables may have namesakes in the main database."""
_READ_ONLY = ("readonly: true", "mode=ro", "sqlite_open_read_only")
"""Code mostly opens the database of another program in this way."""
_RESHAPING = {"VIEW", "RENAME", "CHANGE"}
_LONGEST_QUERY = 20_000


def read_statements(path: str, strings: list[Written]) -> FileSql:
    scripts = [forward_part(Script(_plain(one.text), one.span, is_filled_in=True)) for one in strings]
    found = FileSql([(one.span.start, one.span.end) for one in strings])
    schema = Schema(dialect_of(path, scripts))
    text = f"{path} {strings[0].span.source.text}".lower()
    is_foreign = any(word in text for word in _OTHER_DATABASES)
    is_foreign |= any(word in text for word in _READ_ONLY) and "create table" not in text
    for written, script in zip(strings, scripts, strict=True):
        try:
            split = statements(script, schema.dialect)
        except Unreadable:
            found.queries.append(Query([], written.may_fail))
            found.unread.append(script.text)
            continue
        for statement in (Cursor(script, tokens, schema.dialect) for tokens in split):
            if statement.word not in _QUERY_VERBS:
                _define(found, schema, statement, is_foreign)
            elif not FOR_OLD_DATA.search(path):
                uses = [] if is_foreign else list(_uses(statement, written))
                found.queries.append(Query(uses, written.may_fail))
    found.unread += (*(text for _, text in schema.doubts), *schema.routines.values())
    found.has_open_change = any(HOLE in text and "alter table" in text.lower() for text in found.unread)
    return found


def _plain(text: str) -> str:
    """Named queries may lack semicolons, and each of several variants of a table counts."""
    text = _QUERY_NAME.sub(lambda found: ";--".ljust(len(found[0])), text.replace(FILLED, HOLE))
    return _IF_ABSENT.sub(lambda found: " " * len(found[0]), text)


def _define(found: FileSql, schema: Schema, statement: Cursor, is_foreign: bool) -> None:
    words = {token.text.upper() for token in statement.tokens}
    if words & _RESHAPING:
        found.unread.append(statement.text)
    attempt(schema, statement)
    for table in (table for table in schema.tables.values() if {"DO", table.name.upper()} & words):
        defined = found.tables.setdefault(table.name, Defined((table.span.start, table.span.end)))
        defined.columns |= {key: column.name for key, column in table.columns.items()}
        defined.is_whole |= not (table.gap or is_foreign)


def _uses(statement: Cursor, written: Written) -> Iterator[Use]:
    text, first = statement.text, statement.tokens[0]
    for column, tables, near in uses_in(text, written.may_go_on) if len(text) < _LONGEST_QUERY else ():
        tokens = (token for token in statement.tokens if token.text == column)
        token = min(tokens, key=lambda token: abs(token.start - first.start - near), default=first)
        place = statement.place(token)
        yield Use(column, tables, (place.start, place.end))
