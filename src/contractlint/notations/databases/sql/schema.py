"""What a database holds while its statements are replayed. Names are keys in lower case."""

import re
from collections.abc import Container

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.notations.databases.sql.tokens import HOLE, Cursor, DialectName, Token
from contractlint.shapes.model import Unknown

_DEFAULT_SCHEMAS = ("public", "main", "pg_catalog")
_FILLED_IN = rf"""["`]?(?:%[Is]|'|\$?\{{|\w*{HOLE})"""
_UNKNOWN_TABLE = re.compile(
    rf"""\b(?:alter|drop)\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?(?:[\w"]+\.)?{_FILLED_IN}""", re.I
)
_UNKNOWN_TYPE = re.compile(
    rf"""\b(?:alter|drop)\s+type\s+(?:if\s+exists\s+)?(?:[\w"]+\.)?{_FILLED_IN}""", re.I
)
_UNKNOWN_COLUMN = re.compile(
    rf"\b(?:alter|drop|rename|modify|change)\s+(?:column\s+)?(?:if\s+exists\s+)?{_FILLED_IN}"
    rf"|\balter\s+table\s+\S+\s+(?:add\s+constraint\s+\S+\s+)?(?:(?:add\s+)?check\s*\(\s*)?{_FILLED_IN}",
    re.I,
)
"""The name of the column, or the whole change, is filled in at run time."""
_MAY_ADD_COLUMN = re.compile(
    r"(?<![a-z])(?:add|rename)(?![a-z]|\s+(?:constraint|check|primary|value)\b)|\b(?:change|create)\b"
    rf"|\btable\s+\S+\s+{HOLE}",
    re.I,
)
_NEW_TABLE = re.compile(
    r"""\s*create\s+table\s+(?:if\s+not\s+exists\s+)?(?:"?public"?\.)?["`]?(\w+)["`]?\s*\(""", re.I
)


class NamedType(Struct, eq=False):
    """An enum type or a domain. Columns hold this very object, so they follow when it is changed."""

    name: str
    span: Span
    values: dict[str, Span] = {}
    domain: "SqlTable | None" = None
    """A domain is kept as a table whose one column is `value`."""
    doubt: Unknown | None = None


class ColumnType(Struct, eq=False):
    name: str
    """Its words in lower case, without the arguments."""
    span: Span
    size: int | None = None
    dimensions: int = 0
    named: NamedType | None = None


class SqlColumn(Struct, eq=False):
    name: str
    span: Span
    type: ColumnType
    is_nullable: bool = True
    default: Cursor | None = None
    is_generated: bool = False
    doubt: Unknown | None = None


class Check(Struct, eq=False):
    name: str
    condition: Cursor
    columns: dict[str, SqlColumn]
    """Those that it mentions, by the names that they had then."""
    is_named: bool = True
    """False if the database chose its name."""


class SqlTable(Struct, eq=False):
    name: str
    span: Span
    columns: dict[str, SqlColumn] = {}
    checks: list[Check] = []
    other_constraints: set[str] = set()
    children: "list[SqlTable]" = []
    """The tables that inherit from it, or are its partitions."""
    key: str = ""
    """Its key among the tables of the schema."""
    is_domain: bool = False
    gap: Unknown | None = None


class Schema(Struct, eq=False, dict=True):
    dialect: DialectName
    tables: dict[str, SqlTable] = {}
    types: dict[str, NamedType] = {}
    routines: dict[str, str] = {}
    """The text of each function that changes the schema when it is called."""
    doubts: list[tuple[Unknown, str]] = []
    """Each statement that was not read, and its text. It may have made a table that is not listed."""
    namespaces: set[str] = set()
    """The schemas, other than the default one, in which something has been made."""

    def new_key(self, names: list[Token]) -> str:
        key = key_of(names)
        self.namespaces.update(key.split(".")[:-1])
        return key

    def resolved(self, key: str, known: Container[str]) -> str:
        """A search path may lead a bare name to another schema."""
        qualified = [other for namespace in self.namespaces if (other := f"{namespace}.{key}") in known]
        return qualified[0] if len(qualified) == 1 and key not in known else key

    def table_named(self, key: str) -> SqlTable | None:
        return self.tables.get(self.resolved(key, self.tables))

    def type_named(self, key: str) -> NamedType | None:
        return self.types.get(self.resolved(key, self.types))

    def doubt(self, error: InputError, text: str, tables: list[SqlTable] | None = None) -> None:
        """Marks all that some text may have changed: the columns that it names, or else whole tables."""
        assert error.span
        unknown = Unknown(error.span, error.message)
        self.doubts.append((unknown, text))
        if tables is None and (made := _NEW_TABLE.match(text)):
            # It is the only table that is touched, and it exists, whatever its columns are.
            key = made[1].lower()
            if HOLE not in key and not re.search(r";\s*\S", text):
                table = self.tables.setdefault(key, SqlTable(made[1], error.span, key=key))
                table.gap = table.gap if table.columns else unknown
                return
        words, has_hole = words_in(text), _UNKNOWN_COLUMN.search(text)
        if tables is None:
            is_any = _UNKNOWN_TABLE.search(text)
            tables = [table for table in self.tables.values() if is_any or table.name.lower() in words]
            is_about_types = "table" not in words or not words.isdisjoint(("type", "domain", "pg_enum"))
            for named in self.types.values() if is_about_types else ():
                if named.name.lower() in words or _UNKNOWN_TYPE.search(text):
                    named.doubt = unknown
        for table in tables:
            for column in table.columns.values() if has_hole else _columns_at_risk(table, words):
                column.doubt = unknown
            if _MAY_ADD_COLUMN.search(text):
                table.gap = unknown


def _columns_at_risk(table: SqlTable, words: set[str]) -> list[SqlColumn]:
    named = [column for key, column in table.columns.items() if key in words]
    named += (column for check in table.checks if check.name in words for column in check.columns.values())
    if "constraint" in words and not words.isdisjoint(("drop", "rename")) and not named:
        return [column for check in table.checks for column in check.columns.values()]
    only_adds = "add" in words and words.isdisjoint(("drop", "modify", "change", "rename"))
    return named if named or only_adds else list(table.columns.values())


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def key_of(names: list[Token]) -> str:
    """`jobs` for a table of the default schema, and `audit.jobs` for one of another."""
    return ".".join(name.text.lower() for name in names[-2:] if name is names[-1] or not _is_default(name))


def _is_default(schema: Token) -> bool:
    return schema.text.lower() in _DEFAULT_SCHEMAS
