"""What each of Alembic's operations does, in SQL. What is not known is a hole in it."""

import re
from collections.abc import Callable, Iterator

from contractlint.core.source import Span
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import constant_strings, match_name, only, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Attribute, Origin, Result, Site, items_of
from contractlint.notations.databases.orms.sqlalchemy_types import called
from contractlint.notations.databases.sql.alembic.columns import (
    check_sql,
    column_sql,
    default_sql,
    enum_name,
    enum_sql,
    is_none,
    name_in,
    quoted,
    type_sql,
)
from contractlint.notations.databases.sql.embedded import unread_step
from contractlint.notations.databases.sql.tokens import HOLE, DialectName, Script
from contractlint.notations.django.options import field_call, options_of

_OPERATION = re.compile(r"alembic\.op\.(batch_alter_table\(\)\.(?:__enter__\(\)\.)?)?(\w+)")
_IDLE = re.compile(
    r"f|get_bind|get_context|bulk_insert|inline_literal"
    r"|(?:create|drop)_(?:index|foreign_key|unique_constraint|exclude_constraint|table_comment)"
)
_IDLE_ITEMS = ("ForeignKeyConstraint", "UniqueConstraint", "ExcludeConstraint", "Index")
_Statements = Iterator[tuple[str, Span]]


def scripts_of(site: Site, dialect: DialectName) -> list[Script] | None:
    """None for a call that is no operation."""
    found = match_name(site.callee, _OPERATION)
    if found is None:
        # A `Table` of SQLAlchemy only describes one, for a query.
        statements = [] if called(site.frame.trace(site.form), "table", "Table") else _on_enum(site, dialect)
    elif _IDLE.fullmatch(found[2]):
        statements = []
    elif found[2] in _OPERATIONS and options_of(site).is_complete:
        statements = list(_OPERATIONS[found[2]](_Operation(site, dialect, is_batch=bool(found[1]))))
    elif found[2] == "batch_alter_table" and not (site.keyword("copy_from") or site.keyword("table_args")):
        statements = []
    else:
        batch = _batch_around(site) if found[1] else None
        return [unread_step(site.span, string(batch.argument(0)) or f"alter table {HOLE}" if batch else "")]
    return (
        None if statements is None else [Script(text, span, is_filled_in=True) for text, span in statements]
    )


def _on_enum(site: Site, dialect: DialectName) -> list[tuple[str, Span]] | None:
    """As in `Enum(…).create(bind)`."""
    callee = only(site.callee) if callee_name(site.form) in ("create", "drop") else None
    enum = called(callee.owner, "Enum", "ENUM") if isinstance(callee, Attribute) else None
    if enum is None or not isinstance(callee, Attribute):
        return None
    if callee.name == "drop":
        return [(f"DROP TYPE IF EXISTS {enum_name(enum)}", site.span)]
    return [(text, enum.site.span) for text in type_sql(callee.owner, dialect)[0]]


def _batch_around(site: Site) -> Site | None:
    made = only(getattr(only(site.callee), "owner", None))
    if not isinstance(made, Result):
        return None
    return made.site if callee_name(made.site.form) == "batch_alter_table" else _batch_around(made.site)


class _Operation:
    """One call. In a batch it leaves out the argument that names the table."""

    def __init__(self, site: Site, dialect: DialectName, *, is_batch: bool) -> None:
        self._site, self._dialect, self._is_batch = site, dialect, is_batch

    def create_table(self) -> _Statements:
        """Each column is added on its own, so that it has its own place in the source."""
        table, items = self._table(), self._site.positional[1:]
        yield f"CREATE TABLE IF NOT EXISTS {table} ()", self._site.span
        columns = [column for item in items if (column := called(item, "Column"))]
        keys = [name_in(one.site.argument(0, "name")) for one in columns if one.options.flag("primary_key")]
        for key in filter(None, (called(item, "PrimaryKeyConstraint") for item in items)):
            keys += map(name_in, key.site.positional)
        for item in sorted(items, key=lambda item: not called(item, "Column")):
            if check := called(item, "CheckConstraint"):
                condition = check_sql(check.site.argument(1, "name"), check.site.argument(0, "sqltext"))
                yield f"ALTER TABLE {table} ADD {condition}", check.site.span
            elif not called(item, "PrimaryKeyConstraint", *_IDLE_ITEMS):
                yield from self._add(table, item, set(keys))
        if keys:
            yield f"ALTER TABLE {table} ADD PRIMARY KEY ({', '.join(keys)})", self._site.span

    def drop_table(self) -> _Statements:
        yield f"DROP TABLE {self._table()}", self._site.span

    def rename_table(self) -> _Statements:
        yield self._altered(f"RENAME TO {name_in(self._argument(1, 'new_table_name'))}")

    def add_column(self) -> _Statements:
        yield from self._add(self._table(), self._argument(1, "column"), set())

    def drop_column(self) -> _Statements:
        yield self._altered(f"DROP COLUMN {name_in(self._argument(1, 'column_name'))}")

    def alter_column(self) -> _Statements:
        site, name = self._site, name_in(self._argument(1, "column_name"))
        if not is_none(given := site.keyword("type_")):
            made, type_ = type_sql(given, self._dialect)
            yield from ((text, site.span) for text in made)
            yield self._altered(f"ALTER COLUMN {name} TYPE {type_}")
        if (given := site.keyword("nullable")) and not is_none(given):
            verb = {True: "DROP", False: "SET", None: HOLE}[truth_of(given)]
            yield self._altered(f"ALTER COLUMN {name} {verb} NOT NULL")
        # False leaves the default as it is, and None drops it.
        if (given := site.keyword("server_default")) and getattr(only(given), "value", None) is not False:
            default = default_sql(given)
            yield self._altered(
                f"ALTER COLUMN {name} " + (f"SET DEFAULT {default}" if default else "DROP DEFAULT")
            )
        if not is_none(given := site.keyword("new_column_name")):
            yield self._altered(f"RENAME COLUMN {name} TO {name_in(given)}")

    def create_check_constraint(self) -> _Statements:
        condition = check_sql(self._site.argument(0, "constraint_name"), self._argument(2, "condition"))
        yield self._altered(f"ADD {condition}", 1)

    def create_primary_key(self) -> _Statements:
        listed = self._argument(2, "columns")
        names = ", ".join(map(name_in, items_of(listed))) if listed else HOLE
        yield self._altered(f"ADD PRIMARY KEY ({names})", 1)

    def drop_constraint(self) -> _Statements:
        if string(self._argument(2, "type_")) in (None, "check"):
            yield self._altered(f"DROP CONSTRAINT {name_in(self._site.argument(0, 'constraint_name'))}", 1)

    def sync_enum_values(self) -> _Statements:
        """alembic-postgresql-enum adds it. It puts a new type in the place of the old one."""
        site = self._site
        name, columns = name_in(site.argument(1, "enum_name")), site.argument(3, "affected_columns")
        if columns and (added := constant_strings(columns)):
            # That of alembic-autogenerate-enums is given the old values and the new, and only adds.
            yield from (
                (f"ALTER TYPE {name} ADD VALUE IF NOT EXISTS {quoted(one)}", site.span) for one in added
            )
            return
        values = constant_strings(given) if (given := site.argument(2, "new_values")) else None
        yield f"ALTER TYPE {name} RENAME TO replaced_type", site.span
        yield f"CREATE TYPE {name} AS {enum_sql(values) if values else 'unknown'}", site.span
        for item in items_of(columns) if columns else ():
            call = field_call(item)
            parts = (
                [call.site.keyword("table_name"), call.site.keyword("column_name")]
                if call
                else items_of(item)
            )
            table, column = map(name_in, [*parts, None, None][:2])
            yield f"ALTER TABLE {table} ALTER COLUMN {column} TYPE {name}", site.span

    def _add(self, table: str, item: Origin | None, keys: set[str]) -> _Statements:
        column = called(item, "Column")
        if column is None:
            yield f"ALTER TABLE {table} ADD COLUMN {HOLE}", self._site.span
            return
        is_counted = keys == {name_in(column.site.argument(0, "name"))}
        made, definition = column_sql(column, self._dialect, is_counted=is_counted)
        for text in (*made, f"ALTER TABLE {table} ADD COLUMN {definition}"):
            yield (
                text,
                column.site.span if column.site.span.source is self._site.span.source else self._site.span,
            )

    def _altered(self, action: str, position: int = 0) -> tuple[str, Span]:
        return f"ALTER TABLE {self._table(position)} {action}", self._site.span

    def _table(self, position: int = 0) -> str:
        site = _batch_around(self._site) if self._is_batch else self._site
        if site is None:
            return HOLE
        given = site.argument(0 if self._is_batch else position, "table_name") or site.keyword(
            "old_table_name"
        )
        # A schema that is chosen at run time holds the same tables, whichever it is.
        schema = string(site.keyword("schema"))
        return f"`{schema}`.{name_in(given)}" if schema else name_in(given)

    def _argument(self, position: int, keyword: str) -> Origin | None:
        """One that follows the name of the table."""
        return self._site.argument(position - self._is_batch, keyword)


_OPERATIONS: dict[str, Callable[[_Operation], _Statements]] = {
    name: method for name, method in vars(_Operation).items() if not name.startswith("_")
}
