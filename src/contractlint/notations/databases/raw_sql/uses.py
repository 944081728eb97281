"""The columns that a query names, each with the tables that it may belong to."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope, walk_in_scope

from contractlint.notations.databases.sql.tokens import HOLE

_PARAMETER = "__parameter__"
_PLACEHOLDER = re.compile(
    r"\{ ?\w+ ?:[^{}]*\}|\?\d*|(?<![:\w\]]):\w+|[$@]\w+|%\(\w+\)s|\bsqlc\.\w+\([^()]*\)"
)
_FORMAT = re.compile(r"%(?:\[\d\])?[sdvq]\b|\{\{.*?\}\}|\$?\{[\w.]*\}")
_BUILT_IN = {
    *("rowid", "_rowid_", "oid", "ctid", "xmin", "xmax", "tableoid", "default", "user", "current_role"),
    *("current_schema", "session_user", "utc_timestamp", "localtime", "localtimestamp", "excluded"),
}
_STATEMENTS = (exp.Select, exp.Insert, exp.Update, exp.Delete)
_Sources = dict[str, str]
"""The table that each name stands for. It is empty for a subquery, a function or a hole."""
# sqlglot tells of what it does not understand on the standard error.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


def uses_in(text: str, may_go_on: bool) -> list[tuple[str, list[str], int]]:
    """Each column with its tables, the nearest first, and about where it stands. Empty if it is not read."""
    text = _PLACEHOLDER.sub(f" {_PARAMETER} ", _FORMAT.sub(HOLE, text))
    # A hole that is no value stands for a clause, which may be left out. It may join another table.
    for variant in dict.fromkeys((text, re.sub(rf"(?<=[\s)]){HOLE}(?!\S)", "", text))):
        for dialect in ("sqlite", "mysql") if "`" in text else ("postgres", "sqlite", "mysql"):
            try:
                [tree] = Dialect.get_or_raise(dialect).parse(variant)
                if isinstance(tree, (*_STATEMENTS, exp.SetOperation)):
                    return list(_Query(tree, text, may_go_on, is_cut=variant != text).uses())
            except (SqlglotError, RecursionError, ValueError):
                continue
    return []


class _Query:
    def __init__(self, tree: Any, text: str, may_go_on: bool, *, is_cut: bool) -> None:
        self._text = text
        self._scopes = {id(scope.expression): scope for scope in traverse_scope(tree)}
        self._known: dict[int, _Sources] = {}
        self._nodes = list(tree.walk())
        self._named = {node.alias.lower() for node in self._nodes if isinstance(node, exp.CTE)}
        self._aliases = {
            name.lower()
            for node in self._nodes
            if node.args.get("alias")
            for name in (node.alias, *node.alias_column_names)
        }
        ends_in_tables = isinstance(tree, exp.Select) and not tree.args.get("where")
        self._may_join = is_cut or (may_go_on and ends_in_tables) or HOLE in self._aliases

    def uses(self) -> Iterator[tuple[str, list[str], int]]:
        for name, tables in self._resolved():
            word = name.name.lower()
            if tables and all(tables) and word not in _BUILT_IN and HOLE not in word and word != _PARAMETER:
                yield name.name, tables, name.meta.get("start", 0)

    def _resolved(self) -> Iterator[tuple[Any, list[str]]]:
        for node in self._nodes:
            if isinstance(node, exp.Insert):
                target = node.this.this if isinstance(node.this, exp.Schema) else node.this
                alias = target.args.get("alias")
                for name in (*node.this.expressions, *(alias.columns if alias else ())):
                    yield name, [self._table(target)]
            elif isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier) and not node.db:
                yield node.this, self._tables_of(node)

    def _tables_of(self, column: Any) -> list[str]:
        levels, name = list(self._visible(column)), column.name.lower()
        if column.table:
            return [level[column.table.lower()] for level in levels if column.table.lower() in level][:1]
        if self._may_join or name in self._aliases or any(name in level for level in levels):
            return []
        # SQLite and MySQL take a word in double quotes for a string where no column has that name.
        is_subject = isinstance(column.parent, exp.Select) or (
            column.arg_key == "this" and isinstance(column.parent, exp.Predicate | exp.Ordered)
        )
        if column.this.quoted and f'"{column.name}"' in self._text and not is_subject:
            return []
        clause, select = column.find_ancestor(exp.Order, exp.Group, exp.Having), column.parent_select
        if clause and (not select or any(HOLE in item.name for item in select.expressions)):
            return []  # It may name a column of the result.
        return list(dict.fromkeys(table for level in levels for table in level.values()))

    def _visible(self, node: Any) -> Iterator[_Sources]:
        """From the inside out. A `WITH` and the rows of an insert do not see the statement's own tables."""
        while node.parent:
            inner, node = node, node.parent
            is_apart = isinstance(inner, exp.With) or (
                isinstance(node, exp.Insert) and inner.arg_key == "expression"
            )
            if isinstance(node, _STATEMENTS) and not is_apart:
                if id(node) not in self._known:
                    self._known[id(node)] = self._sources(node)
                yield self._known[id(node)]
            elif isinstance(node, exp.Merge):
                yield {"": ""}

    def _sources(self, statement: Any) -> _Sources:
        if isinstance(statement, exp.Select):
            scope = self._scopes.get(id(statement)) or Scope(statement)
            return {name.lower(): self._table(node) for name, node in scope.references}
        # sqlglot gives no scope to a statement that writes.
        sources = {
            node.alias_or_name.lower(): self._table(node)
            for node in walk_in_scope(statement, prune=lambda node: isinstance(node, exp.Query | exp.With))
            if isinstance(node, exp.Table | exp.UDTF) or (isinstance(node, exp.Subquery) and node.alias)
        }
        return sources | {"excluded": next(iter(sources.values()), "")}

    def _table(self, node: Any) -> str:
        if not isinstance(node, exp.Table) or not isinstance(node.this, exp.Identifier):
            return ""
        key = ".".join(part.name for part in node.parts).lower().removeprefix("public.")
        is_catalog = key.startswith(("pg_", "sqlite_"))
        return "" if is_catalog or key in self._named or HOLE in key or _PARAMETER in key else key
