"""Drizzle's tables: what `pgTable`, `mysqlTable` and `sqliteTable` make."""

import re

from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.queries import library_names, only, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import Closure, Given, Library, Origin, Record, Site, items_of
from contractlint.notations.databases.orms.arguments import constrain, method_chain, not_known
from contractlint.notations.databases.orms.drizzle_columns import CORE, DRIZZLE, export_called, read_column
from contractlint.notations.databases.rows import Table

_TABLE_MAKER = re.compile(rf"({CORE})\.(\w+Table(?:\.withRLS)?|\w+TableCreator\(\)|\w+Schema\(\)\.table)")
_COLUMN_IN_SQL = re.compile(r"\$\{\s*\w+\.(\w+)\s*\}")


def read_table(origin: Origin) -> Table | None:
    for method, site in method_chain(origin):
        for name in library_names(site.callee):
            if maker := _TABLE_MAKER.fullmatch(name):
                return _table(site, package=maker[1], is_prefixed="Creator" in maker[2])
        if method != "enableRLS":
            break
    return None


def _table(site: Site, *, package: str, is_prefixed: bool) -> Table:
    name, given = string(site.argument(0)) or "", site.argument(1)
    span = site.form.arguments[0].span if site.form.arguments else site.span
    table = Table(name, span, DRIZZLE, stored_name="" if is_prefixed else name)
    columns = only(_called(given, Library(site.span, package), site))
    if not isinstance(columns, Record):
        table.gap = not_known(given.span if given else site.span, "the list of columns")
        return table
    contents = contents_of(columns)
    for key, entry in contents.entries.items():
        table.columns[key] = read_column(key, entry.span, entry.value)
    if contents.others:
        table.gap = not_known(contents.others[0].span, "what is added by")
    for constraint in _constraints(site, columns):
        _apply(table, constraint)
    return table


def _called(given: Origin | None, argument: Origin, site: Site) -> Origin | None:
    """Columns and constraints may be what a function returns."""
    callback = only(given)
    return result_of(callback, Given([argument]), site.frame) if isinstance(callback, Closure) else given


def _constraints(site: Site, columns: Record) -> list[Origin]:
    listed = only(_called(site.argument(2), columns, site))
    if isinstance(listed, Record):
        return [entry.value for entry in contents_of(listed).entries.values()]
    return items_of(listed) if listed else []


def _apply(table: Table, constraint: Origin) -> None:
    for _, site in method_chain(constraint):
        if export_called(site) == "check" and site.form.arguments[1:]:
            span = site.form.arguments[1].span
            condition = _COLUMN_IN_SQL.sub(r'"\1"', span.text.partition("`")[2].removesuffix("`"))
            constrain(table, condition, span)
