"""What the columns of a replayed table hold."""

import re
from functools import partial
from typing import Any

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.notations.databases.rows import (
    Column,
    Maker,
    Table,
    computed_default,
    database_notation,
    enumeration,
    formatted,
    whole_number,
)
from contractlint.notations.databases.sql.checks import (
    NOT_CONSTANT,
    Condition,
    conjuncts,
    constant,
    number_in,
    parse_expression,
)
from contractlint.notations.databases.sql.schema import ColumnType, NamedType, SqlColumn, SqlTable, words_in
from contractlint.notations.databases.sql.tokens import (
    HOLE,
    UNREAD_TYPE,
    Cursor,
    DialectName,
    Script,
    tokenize,
)
from contractlint.notations.scalar_types import limited, not_evaluated
from contractlint.shapes.model import Anything, Array, Boolean, Const, Default, Number, Shape, String, Unknown
from contractlint.shapes.normal import normalize

SQL = database_notation("SQL")
_SIZED_TEXT = r"n?(?:var)?char2?|character(?: varying)?|(?:national|varying|native) char.*|bpchar|string"
_TYPES: dict[str, Maker] = {
    r"bool(?:ean)?": Boolean,
    r"(?:unsigned )?(?:(?:tiny|small|medium|big) ?)?(?:int(?:eger)?|serial)[248]?|year|oid": whole_number,
    r"real|float[48]?|double(?: precision)?|numeric|decimal|dec|number": Number,
    r"uuid|uniqueidentifier": formatted("uuid"),
    r"timestamp(?:tz| with(?:out)? time zone)?|datetime": formatted("date-time"),
    r"date": formatted("date"),
    r"jsonb?|hstore|any|": Anything,
    r"(?:tiny|medium|long|ci)?text|clob|name|xml|time(?:tz| with(?:out)? time zone)?|interval.*|money|set"
    r"|inet|cidr|macaddr8?|ltree|tsvector|tsquery|\w+range|bit(?: varying)?|varbit"
    r"|bytea|(?:tiny|medium|long)?blob|(?:var)?binary": String,
    r"(?:half)?vec(?:tor)?": lambda span: Array(span, Number(span)),
}
_TRUTHS = {"1": True, "0": False, "t": True, "f": False, "true": True, "false": False}


def table_of(table: SqlTable, dialect: DialectName) -> Table:
    columns = {column.name: _column(table, column, dialect) for column in table.columns.values()}
    return Table(table.name, table.span, SQL, columns, table.gap, table.name)


def type_shape(named: NamedType, dialect: DialectName) -> Shape:
    if named.doubt:
        return named.doubt
    if named.domain:
        return _column(named.domain, named.domain.columns["value"], dialect).shape
    return enumeration(named.span, named.values.items())


def apply_condition(table: Table, condition: str, span: Span) -> None:
    """For a `CHECK` constraint that a model spells in SQL."""
    script, words = Script(condition, span), words_in(condition)
    try:
        written = Cursor(script, tokenize(script, "postgres"), "postgres")
    except Unreadable:
        written = Cursor(script, [], "postgres")
    is_plain = "{" not in condition and parse_expression(written) is not None
    for column in table.columns.values():
        for name in words & {column.name.lower(), column.stored_name.lower()}:
            if is_plain:
                _narrow(column, written, name, column.shape)
            else:
                column.shape = not_evaluated(span, column.shape, f"the constraint {excerpt(span)}")


def _column(table: SqlTable, column: SqlColumn, dialect: DialectName) -> Column:
    if column.doubt:
        return Column(column.name, column.span, column.doubt, default=computed_default(column.span))
    base = _base_shape(column.type, dialect)
    result = Column(column.name, column.span, base, column.is_nullable, _default(column, base))
    if column.type.named and column.type.named.domain and not column.type.dimensions:
        value = column.type.named.domain.columns["value"]
        result.is_nullable &= value.is_nullable
        result.default = result.default or _default(value, base)
    for check in table.checks:
        for name in (name for name, mentioned in check.columns.items() if mentioned is column):
            _narrow(result, check.condition, name, base)
    return result


def _narrow(column: Column, written: Cursor, name: str, base: Shape) -> None:
    condition, parsed = Condition(written, name), parse_expression(written)
    unread = partial(not_evaluated, written.span, what=f"the constraint {excerpt(written.span)}")
    if parsed is None:
        column.shape = Unknown(written.span, f"the constraint {excerpt(written.span)} is not understood")
        return
    for part in filter(condition.is_about_column, conjuncts(parsed)):
        allowed = condition.allowed(part)
        if condition.refuses_null(part):
            column.is_nullable = False
        elif allowed is None:
            column.shape = unread(column.shape)
        elif not isinstance(base, Boolean):
            column.shape = limited(column.shape, [_as_stored(allowed, base)])


def _as_stored(allowed: Shape, base: Shape) -> Shape:
    """A listed value takes the type of its column, as `'1'` does in a column of integers."""
    normal = normalize(allowed)
    if normal.open:
        return allowed
    return enumeration(
        allowed.span, ((_converted(one.value, base), one.span) for one in normal.shapes(Const))
    )


def _base_shape(type_: ColumnType, dialect: DialectName) -> Shape:
    shape = type_shape(type_.named, dialect) if type_.named else _builtin(type_, dialect)
    for _ in range(type_.dimensions):
        shape = Array(type_.span, shape)
    return shape


def _builtin(type_: ColumnType, dialect: DialectName) -> Shape:
    span, name = type_.span, re.sub(r" (?:unsigned|signed|zerofill|binary)\b", "", type_.name)
    if name == UNREAD_TYPE:
        return Unknown(span, f"the type of the column in {excerpt(span)} is not known")
    if re.fullmatch(_SIZED_TEXT, name):
        # SQLite takes a length and does not enforce it.
        return String(span, max_length=None if dialect == "sqlite" else type_.size)
    if name in ("tinyint", "bit") and type_.size == 1:
        return Boolean(span)
    if name in ("timestamp", "datetime", "date", "blob") and dialect == "sqlite":
        return Anything(span) if name == "blob" else String(span)
    for pattern, make in _TYPES.items():
        if re.fullmatch(pattern, name):
            shape = make(span)
            return (
                replace(shape, minimum=0) if "unsigned" in type_.name and isinstance(shape, Number) else shape
            )
    return Unknown(span, f"the type {excerpt(span)} is neither built in nor declared before it is used")


def _default(column: SqlColumn, base: Shape) -> Default | None:
    written = column.default
    if written is None:
        return computed_default(column.span) if column.is_generated else None
    if HOLE in written.text:
        return computed_default(written.span)
    is_one_string = len(written.tokens) == 1 and not written.tokens[0].word
    value = written.tokens[0].text if is_one_string else constant(parse_expression(written))
    if value is None:
        return None
    if value is not NOT_CONSTANT:
        value = _converted(value, base)
    is_plain = not isinstance(base, Array | Anything | Unknown) and not getattr(base, "format", None)
    return (
        Default(value, written.span)
        if is_plain and value is not NOT_CONSTANT
        else computed_default(written.span)
    )


def _converted(value: Any, base: Shape) -> Any:
    if isinstance(base, Boolean):
        return _TRUTHS.get(str(value).lower(), value)
    if isinstance(base, Number) and isinstance(value, str | bool):
        number = int(value) if isinstance(value, bool) else number_in(value)
        return value if number is NOT_CONSTANT else number
    return str(value) if isinstance(base, String) and type(value) is int else value
