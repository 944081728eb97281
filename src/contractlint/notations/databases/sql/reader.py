"""Answers references into SQL: `schema.sql#jobs.state`, `db/migrations#jobs`, or `schema.sql#job_state`."""

from collections.abc import Iterator

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.notations.databases.references import found_in
from contractlint.notations.databases.rows import Table, table_declaration
from contractlint.notations.databases.sql.migrations import scripts_in
from contractlint.notations.databases.sql.parsed_files import ParsedFiles
from contractlint.notations.databases.sql.replay import replay
from contractlint.notations.databases.sql.schema import Schema, SqlTable, words_in
from contractlint.notations.databases.sql.scripts import dialect_of
from contractlint.notations.databases.sql.shapes import SQL, table_of, type_shape
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import shape_declaration
from contractlint.shapes.model import Unknown, remembered
from contractlint.shapes.paths import FieldPath, format_path, parse_path


def read(project: Project, reference: Reference) -> Found:
    schema = schema_at(project, reference.path)
    key, rest = _split(schema, reference)
    if table := schema.table_named(key):
        if rest and isinstance(rest[0], str) and rest[0].lower() in table.columns:
            rest = (table.columns[rest[0].lower()].name, *rest[1:])
        return found_in(reference, table_declaration(finished(schema, table)), rest)
    if named := schema.type_named(key):
        return found_in(
            reference, shape_declaration(named.name, type_shape(named, schema.dialect), SQL), rest
        )
    raise _missing(schema, reference.path, key)


def symbols(project: Project, path: str) -> list[str]:
    schema = schema_at(project, path)
    return [format_path(tuple(key.split("."))) for key in dict.fromkeys((*schema.tables, *schema.types))]


def tables_of(project: Project, path: str) -> Iterator[tuple[str, Table]]:
    schema = schema_at(project, path)
    return (
        (format_path(tuple(key.split("."))), finished(schema, table)) for key, table in schema.tables.items()
    )


def doubts_of(project: Project, path: str) -> list[Unknown]:
    return [doubt for doubt, _ in schema_at(project, path).doubts]


def symbol_span(project: Project, reference: Reference) -> Span:
    raise Unreadable(f"a table may be spread over all of {reference.path}; leave out `#{reference.fragment}`")


def schema_at(project: Project, path: str) -> Schema:
    path = "" if path == "." else path
    known = project.service(_schemas)
    if path not in known:
        parsed = ParsedFiles(project, path)
        scripts, dialect = scripts_in(project, path, parsed)
        dialect = dialect or dialect_of(path, [script for script in scripts if not script.why_unread])
        known[path] = replay(dialect, scripts, parsed)
        parsed.store()
    return known[path]


def finished(schema: Schema, table: SqlTable) -> Table:
    return remembered(schema, table, lambda: table_of(table, schema.dialect))


def _schemas(_: Project) -> dict[str, Schema]:
    return {}


def _split(schema: Schema, reference: Reference) -> tuple[str, FieldPath]:
    """The table or type, which may follow the name of its schema, and the steps into it."""
    path = parse_path(reference.fragment)
    if not path or not isinstance(path[0], str):
        example = next(iter(schema.tables), "jobs")
        raise Unresolved(f"name a table of {reference.path}, as in `{reference.path}#{example}`")
    first = path[0].lower()
    if path[1:] and isinstance(path[1], str):
        qualified = f"{first}.{path[1].lower()}".removeprefix("public.")
        if qualified in schema.tables or qualified in schema.types:
            return qualified, path[2:]
    return first, path[1:]


def _missing(schema: Schema, path: str, key: str) -> InputError:
    for doubt, text in reversed(schema.doubts):
        if key in words_in(text):
            return Unreadable(doubt.reason, doubt.span)
    return Unresolved(
        f"{path} has no table or type `{key}`{suggestion(key, (*schema.tables, *schema.types))}"
    )
