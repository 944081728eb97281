"""The columns of a table that is made from a query, as by `CREATE TABLE copy AS SELECT …`."""

import re
from typing import Any, TypeAlias

from msgspec.structs import replace
from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError

from contractlint.core.errors import Unreadable
from contractlint.notations.databases.sql.columns import read_type
from contractlint.notations.databases.sql.schema import ColumnType, Schema, SqlColumn, key_of
from contractlint.notations.databases.sql.tokens import Cursor, Script, tokenize
from contractlint.shapes.model import Unknown

_Sources: TypeAlias = dict[str, list[SqlColumn]]
"""The columns of what a query reads from, by the name under which it does."""
_ENDING = re.compile(r"\s+with\s+(?:no\s+)?data\s*$", re.I)
_INTEGER = re.compile(r"(?:small|big)?(?:int(?:eger)?|serial)[248]?")
_NULL = "null"
"""The type of a bare `NULL`, which takes that of the values beside it."""


def selected_columns(schema: Schema, query: Cursor) -> list[SqlColumn] | None:
    """None if not even their names are known."""
    text = re.sub(r"^table\b", "SELECT * FROM", _ENDING.sub("", query.text), flags=re.I)
    try:
        [parsed] = Dialect.get_or_raise(query.dialect).parse(text)
        columns = _Query(schema, query).columns(parsed, {})
    except (SqlglotError, Unreadable, RecursionError, ValueError):
        return None
    return columns if all(column.name for column in columns) else None


class _Query:
    def __init__(self, schema: Schema, written: Cursor) -> None:
        self._schema, self._written = schema, written

    def columns(self, node: Any, named: _Sources) -> list[SqlColumn]:
        """`named` holds the queries that `WITH` has given a name."""
        for part in node.ctes if isinstance(node, exp.Query) else ():
            named = named | {part.alias.lower(): self._aliased(part, self.columns(part.this, named))}
        if isinstance(node, exp.Subquery):
            return self.columns(node.this, named)
        if isinstance(node, exp.SetOperation):
            pairs = zip(self.columns(node.left, named), self.columns(node.right, named), strict=True)
            return [self._common(left, right) for left, right in pairs]
        if not isinstance(node, exp.Select):
            self._written.fail()
        clauses = [part for part in node.iter_expressions() if isinstance(part, exp.From | exp.Join)]
        sources = {part.this.alias_or_name.lower(): self._source(part.this, named) for part in clauses}
        if node.is_star and any(part.args.get("using") or part.args.get("method") for part in clauses):
            self._written.fail()  # Such a join merges columns.
        return [column for item in node.expressions for column in self._selected(item, sources)]

    def _source(self, node: Any, named: _Sources) -> list[SqlColumn]:
        if not isinstance(node, exp.Table):
            return self._aliased(node, self.columns(node, named))
        if not node.db and node.name.lower() in named:
            return self._aliased(node, named[node.name.lower()])
        name = self._cursor(".".join(part.sql(self._written.dialect) for part in node.parts))
        table = self._schema.table_named(key_of(name.dotted_name()))
        if table is None or table.gap:
            self._written.fail()
        return self._aliased(node, list(table.columns.values()))

    def _aliased(self, node: Any, columns: list[SqlColumn]) -> list[SqlColumn]:
        """As in `AS pairs (a, b)`."""
        renamed = zip(columns, node.alias_column_names, strict=False)
        first = [replace(column, name=name) for column, name in renamed]
        return first + columns[len(first) :]

    def _selected(self, item: Any, sources: _Sources) -> list[SqlColumn]:
        if item.is_star:
            return [self._copied(column) for column in self._visible(item, sources)]
        column, name = self._value(item.unalias(), sources), item.args.get("alias")
        if name is None:
            return [column]
        spelled = name.name.lower() if self._written.dialect == "postgres" and not name.quoted else name.name
        places = [self._written.place(token) for token in self._written.tokens if token.text == name.name]
        return [replace(column, name=spelled, span=places[0] if places else column.span)]

    def _visible(self, node: Any, sources: _Sources) -> list[SqlColumn]:
        owner = node.text("table").lower()
        if owner and owner not in sources:
            self._written.fail()
        return sources[owner] if owner else [column for columns in sources.values() for column in columns]

    def _value(self, node: Any, sources: _Sources) -> SqlColumn:
        """It has a name only if it is a column."""
        match node:
            case exp.Column():
                found = (one for one in self._visible(node, sources) if one.name.lower() == node.name.lower())
                return self._copied(next(found, None) or self._written.fail())
            case exp.Paren():
                return self._value(node.this, sources)
            case exp.Cast():
                return self._of_type(node.to.sql(self._written.dialect))
            case exp.Max() | exp.Min() | exp.Coalesce():
                column = self._value(node.this, sources)
                for other in node.expressions:
                    column = self._common(column, self._value(other, sources))
                # A function keeps no length.
                return replace(self._of_type(_NULL), type=replace(column.type, size=None), doubt=column.doubt)
            case exp.Predicate() | exp.Connector() | exp.Not() | exp.Boolean():
                return self._of_type("boolean" if self._written.dialect == "postgres" else "integer")
            case exp.Count() | exp.Literal(is_int=True):
                return self._of_type("integer")
            case exp.Literal(is_string=True):
                return self._of_type("text")
            case exp.Null():
                return self._of_type(_NULL)
        return replace(self._of_type(_NULL), doubt=self._not_known())

    def _copied(self, column: SqlColumn) -> SqlColumn:
        """Only MySQL keeps `NOT NULL` and the default, and there an outer join may drop them."""
        if self._written.dialect != "mysql":
            return SqlColumn(column.name, column.span, column.type, doubt=column.doubt)
        is_joined = any(token.word == "JOIN" for token in self._written.tokens)
        return replace(column, is_generated=False, doubt=self._not_known() if is_joined else column.doubt)

    def _common(self, first: SqlColumn, second: SqlColumn) -> SqlColumn:
        types = [column.type for column in (first, second) if column.type.name != _NULL] or [first.type]
        kinds = {(_INTEGER.sub("int", one.name), one.dimensions, one.named) for one in types}
        type_ = types[0] if types[0].size == types[-1].size else replace(types[0], size=None)
        doubt = first.doubt or second.doubt or (self._not_known() if len(kinds) > 1 else None)
        return SqlColumn(first.name, first.span, type_, first.is_nullable or second.is_nullable, doubt=doubt)

    def _of_type(self, name: str) -> SqlColumn:
        span = self._written.span
        type_ = ColumnType(_NULL, span) if name == _NULL else read_type(self._schema, self._cursor(name))
        # MySQL works out whether an expression may be null, which is not followed.
        return SqlColumn(
            "", span, type_, doubt=self._not_known() if self._written.dialect == "mysql" else None
        )

    def _cursor(self, text: str) -> Cursor:
        script = Script(text, self._written.span, is_filled_in=True)
        return Cursor(script, tokenize(script, self._written.dialect), self._written.dialect)

    def _not_known(self) -> Unknown:
        return Unknown(self._written.span, "the type of a column that this query computes is not known")
