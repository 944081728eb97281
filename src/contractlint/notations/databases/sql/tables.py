"""The statements that make, change and drop tables."""

import re

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.notations.databases.sql.columns import (
    add_column,
    add_constraint,
    add_definition,
    bind_check,
    is_constraint,
    read_type,
)
from contractlint.notations.databases.sql.schema import Check, ColumnType, Schema, SqlColumn, SqlTable, key_of
from contractlint.notations.databases.sql.selects import selected_columns
from contractlint.notations.databases.sql.tokens import Cursor, Token
from contractlint.shapes.model import Unknown

_IDLE_ACTIONS = (
    *("OWNER TO", "ENABLE", "DISABLE", "FORCE", "NO FORCE", "VALIDATE", "CLUSTER", "REPLICA", "RESET", "SET"),
    *("ATTACH", "DETACH", "ENGINE", "AUTO_INCREMENT", "COMMENT", "CONVERT TO", "DEFAULT", "CHARACTER SET"),
    *("CHARSET", "COLLATE", "ROW_FORMAT", "ALGORITHM", "LOCK", "ORDER BY", "PARTITION", "ALTER INDEX"),
    *(
        "ALTER CONSTRAINT",
        "RENAME INDEX",
        "RENAME KEY",
        "DROP FOREIGN KEY",
        "DROP PRIMARY KEY",
        "ADD PARTITION",
    ),
)
_IDLE_COLUMN_ACTIONS = ("SET STATISTICS", "SET STORAGE", "SET COMPRESSION", "SET (", "RESET", "RESTART")
_NOT_A_CHECK = re.compile(r"(?:^|_)(?:f_?key|p_?key|key|fk|pk|uq|unique|excl|foreign|not_null)\d*(?:_|$)")


def create_table(schema: Schema, statement: Cursor) -> None:
    if_absent = statement.accept("IF NOT EXISTS")
    names = statement.dotted_name()
    if if_absent and key_of(names) in schema.tables:
        return
    table = SqlTable(statement.spelling(names[-1]), statement.place(names[-1]), key=schema.new_key(names))
    schema.tables[table.key] = table
    if statement.accept("LIKE"):
        _copy_columns(schema, table, statement, has_checks=True)
    elif statement.accept("PARTITION OF"):
        _copy_columns(schema, table, statement, has_checks=True).children.append(table)
    elif statement.word == "(":
        _define(schema, table, statement.group())
        for parent in statement.group().items() if statement.accept("INHERITS") else ():
            _copy_columns(schema, table, parent, has_checks=True).children.append(table)
    statement.until("AS", "SELECT", "OF")
    if not statement.is_done:
        _select_into(schema, table, statement)


def _select_into(schema: Schema, table: SqlTable, query: Cursor) -> None:
    span = query.span
    query.accept("AS")
    columns = None if table.columns else selected_columns(schema, query.part(query.position))
    if columns is None:
        table.gap = Unknown(span, f"the columns of `{table.name}` come from a query that is not understood")
    else:
        table.columns = {column.name.lower(): column for column in columns}


def _define(schema: Schema, table: SqlTable, listed: Cursor) -> None:
    # A constraint may stand before the columns that it names.
    for item in sorted(listed.items(), key=is_constraint):
        try:
            if item.accept("LIKE"):
                words = {token.word for token in item.tokens}
                _copy_columns(schema, table, item, has_checks=not words.isdisjoint(("ALL", "CONSTRAINTS")))
            else:
                add_definition(schema, table, item)
        except Unreadable as error:
            first = item.tokens[0].text.lower()
            schema.doubt(error, item.text if first in table.columns else f"add {item.text}", [table])
    for check in table.checks:
        bind_check(table, check)


def _copy_columns(schema: Schema, table: SqlTable, item: Cursor, *, has_checks: bool) -> SqlTable:
    model = schema.table_named(key_of(item.dotted_name())) or item.fail()
    copies = {column: replace(column) for column in model.columns.values()}
    table.columns = {key: copies[column] for key, column in model.columns.items()} | table.columns
    table.gap = table.gap or model.gap
    for check in list(model.checks) if has_checks else ():
        columns = {key: copies[column] for key, column in check.columns.items() if column in copies}
        table.checks.append(replace(check, columns=columns))
    return model


def drop_tables(schema: Schema, statement: Cursor) -> None:
    statement.accept("IF EXISTS")
    for item in statement.items():
        schema.tables.pop(schema.resolved(key_of(item.dotted_name()), schema.tables), None)


def rename_tables(schema: Schema, statement: Cursor) -> None:
    for item in statement.items():
        table = schema.table_named(key_of(item.dotted_name()))
        item.expect("TO")
        if table:
            _rename_table(schema, table, item)


def alter_table(schema: Schema, statement: Cursor) -> None:
    if_there = statement.accept("IF EXISTS")
    statement.accept("ONLY")
    names = statement.dotted_name()
    table = schema.table_named(key_of(names))
    if table is None and if_there:
        return
    if table is None:
        # Only what these statements add to it is known.
        place = statement.place(names[-1])
        gap = Unknown(
            place, f"the statement that creates `{names[-1].text}` is not among those that are read"
        )
        table = SqlTable(statement.spelling(names[-1]), place, key=schema.new_key(names), gap=gap)
        schema.tables[table.key] = table
    for action in statement.items():
        renames_table = action.word == "RENAME" and action.peek(1) in ("TO", "AS")
        for changed in (table, *(() if renames_table else table.children)):
            try:
                apply_action(schema, changed, action.part(0))
            except Unreadable as error:
                schema.doubt(error, action.text, [changed])


def apply_action(schema: Schema, table: SqlTable, action: Cursor) -> None:
    if action.accept(*_IDLE_ACTIONS) or (
        action.dialect == "mysql" and action.accept("DROP INDEX", "DROP KEY")
    ):
        return
    if action.accept("ADD"):
        _add(schema, table, action)
    elif action.accept("DROP CONSTRAINT", "DROP CHECK"):
        _drop_constraint(table, action)
    elif action.accept("DROP"):
        _drop_column(table, action)
    elif action.accept("RENAME"):
        _rename(schema, table, action)
    elif action.accept("ALTER COLUMN", "ALTER"):
        name = action.name()
        # The rest must be understood even if there is no such column, since the name may be a misspelt word.
        absent = SqlColumn(name.text, action.span, ColumnType("", action.span))
        alter_column(schema, _column(table, name, action) or absent, action)
    else:
        _redefine(schema, table, action)


def _add(schema: Schema, table: SqlTable, action: Cursor) -> None:
    is_column = action.accept("COLUMN")
    if action.word == "(":
        _define(schema, table, action.group())
    elif not is_column and is_constraint(action):
        add_constraint(table, action)
    else:
        action.accept("IF NOT EXISTS")
        # Adding a column that is there fails, so code that does it must be ready to leave things as they are.
        if action.part(action.position).name().text.lower() not in table.columns:
            add_column(schema, table, action)


def _drop_constraint(table: SqlTable, action: Cursor) -> None:
    if_there = action.accept("IF EXISTS")
    name = action.name().text.lower()
    action.accept("CASCADE", "RESTRICT")
    action.expect_end()
    # SQLAlchemy's usual naming convention puts this before the name that a migration gives.
    prefix = f"ck_{table.name.lower()}_"
    kept = [check for check in table.checks if check.name.removeprefix(prefix) != name.removeprefix(prefix)]
    is_known = len(kept) < len(table.checks) or name in table.other_constraints or _NOT_A_CHECK.search(name)
    table.checks = kept
    if not is_known and not if_there:
        reason = f"it is not known which constraint of `{table.name}` has the name `{name}`"
        for check in kept:
            for column in () if check.is_named else check.columns.values():
                column.doubt = Unknown(action.span, reason)


def _drop_column(table: SqlTable, action: Cursor) -> None:
    action.accept("COLUMN")
    action.accept("IF EXISTS")
    key = action.name().text.lower()
    if key in ("index", "key") and not action.is_done and key not in table.columns:
        return
    action.accept("CASCADE", "RESTRICT")
    action.expect_end()
    remove_column(table, key)


def remove_column(table: SqlTable, key: str) -> None:
    column = table.columns.pop(key, None)
    table.checks = [check for check in table.checks if column not in check.columns.values()]


def _rename(schema: Schema, table: SqlTable, action: Cursor) -> None:
    if action.accept("CONSTRAINT"):
        old = action.name().text.lower()
        action.expect("TO")
        new = action.name().text.lower()
        table.checks = [_renamed(check, new) if check.name == old else check for check in table.checks]
        table.other_constraints.add(new)
    elif action.accept("TO", "AS") or all(token.word != "TO" for token in action.tokens):
        _rename_table(schema, table, action)
    else:
        action.accept("COLUMN")
        action.accept("IF EXISTS")
        name = action.name()
        action.expect("TO")
        renamed = action.name()
        if column := table.columns.get(name.text.lower()):
            column.name, column.span = action.spelling(renamed), action.place(renamed)
            table.columns = {other.name.lower(): other for other in table.columns.values()}
        elif renamed.text.lower() not in table.columns:
            _column(table, name, action)


def _renamed(check: Check, name: str) -> Check:
    return replace(check, name=name, is_named=True)


def _rename_table(schema: Schema, table: SqlTable, action: Cursor) -> None:
    names = action.dotted_name()
    action.expect_end()
    schema.tables.pop(table.key, None)
    table.name = action.spelling(names[-1])
    table.key = schema.new_key(names) if names[1:] else table.key[: table.key.rfind(".") + 1] + key_of(names)
    schema.tables[table.key] = table


def alter_column(schema: Schema, column: SqlColumn, action: Cursor) -> None:
    if action.accept("SET NOT NULL"):
        column.is_nullable = False
    elif action.accept("DROP NOT NULL"):
        column.is_nullable = True
    elif action.accept("SET DEFAULT"):
        column.default = action.part(action.position)
    elif action.accept("DROP DEFAULT"):
        column.default, column.is_generated = None, False
    elif action.accept("SET DATA TYPE", "TYPE"):
        column.type = read_type(schema, action)
    elif action.accept("ADD GENERATED", "SET GENERATED", "SET EXPRESSION"):
        column.is_generated = True
    elif action.accept("DROP IDENTITY", "DROP EXPRESSION"):
        column.is_generated = False
    else:
        action.expect(*_IDLE_COLUMN_ACTIONS)
    # Where a comma is missing, the next action would pass for a part of this one.
    action.until("ALTER", "DROP", "ADD", "RENAME")
    action.expect_end()


def _redefine(schema: Schema, table: SqlTable, action: Cursor) -> None:
    """MySQL's `MODIFY` and `CHANGE`."""
    is_renamed = action.word == "CHANGE"
    action.expect("MODIFY", "CHANGE")
    action.accept("COLUMN")
    action.accept("IF EXISTS")
    name = action.name() if is_renamed else action.part(action.position).name()
    add_column(schema, table, action, table.columns.pop(name.text.lower(), None))


def _column(table: SqlTable, name: Token, action: Cursor) -> SqlColumn | None:
    """None for a column of a table that is not known in full."""
    column = table.columns.get(name.text.lower())
    if column is None and table.gap is None:
        table.gap = Unknown(action.span, f"`{table.name}` has no column `{name.text}` when this is run")
    return column
