"""The columns that queries name, and that no definition of their table has."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from contractlint.core.errors import suggestion
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.notations.databases.catalog import Located
from contractlint.notations.databases.raw_sql.files import FileSql, Use
from contractlint.project.checkout import Project
from contractlint.project.paths import is_within
from contractlint.project.search import Corpus, holds_name
from contractlint.shapes.names import folded

_CHANGES = (
    *("alter table", "create table", "create view", "altertable", "createtable", "schema.table("),
    *("addcol", "ensurecol", "renamecolumn", "tableinfo", "informationschema", "hascolumn", "columnexists"),
    *('gorm:"', "gorm.model", 'xorm:"', "entgo.io", "datatypes.", "table=true", "peewee", "schema::"),
)
"""Signs of code that changes a table or asks what it has, and of the models that are not read.

They are in lower case, with no underscores.
"""
_RESPELLED = ("TypeORM", "Drizzle")
"""An option of the connection may change the case of their names."""


class _Known(Struct):
    name: str
    span: Span | None = None
    """Of a definition that is whole."""
    columns: dict[str, str] = {}
    respelled: set[str] = set()
    replayed: set[str] = set()
    """The migrations in which it is understood to the end."""

    def has(self, column: str) -> bool:
        return column.lower() in self.columns or folded(column) in self.respelled


class Tables:
    """Every definition of a table counts, whichever database, dialect or time it is for."""

    def __init__(self, project: Project, texts: list[str], sql_of: Callable[[str], FileSql]) -> None:
        """`texts` are all the files that may change a table."""
        self._project, self._texts, self._sql_of = project, Corpus(project, texts), sql_of
        self._known: dict[str, _Known] = {}
        self._has_open_change = False

    def add_declared(self, found: Located) -> None:
        table, name = found.table, found.table.stored_name or found.table.name
        known = self._known.setdefault(name.lower(), _Known(name))
        names = [column.stored_name or column.name for column in table.stored_columns().values()]
        known.columns |= {name.lower(): name for name in names}
        known.respelled.update(map(folded, names) if table.notation.name in _RESPELLED else ())
        if table.stored_name and not (table.gap or table.stored_gap):
            known.span = known.span or table.span
            known.replayed.update([found.path] * (table.notation.name == "SQL"))

    def add_written(self, path: str) -> None:
        """A `.sql` file that is mostly behind what has been added before it is no longer run."""
        sql = self._sql_of(path)
        self._has_open_change |= sql.has_open_change
        behind = [
            not known.columns.keys() <= defined.columns.keys()
            for name, defined in sql.tables.items()
            if defined.is_whole and (known := self._known.get(name.lower())) and known.span
        ]
        is_stale = path.endswith(".sql") and sum(behind) * 2 > len(behind)
        for name, defined in sql.tables.items():
            known = self._known.setdefault(name.lower(), _Known(name))
            known.columns |= defined.columns
            if defined.is_whole and not (known.span or is_stale):
                known.span = self._project.source(path).span(*defined.place)

    def can_judge(self, use: Use) -> bool:
        return all(table in self._known and self._known[table].span for table in use.tables)

    def findings(self, paths: list[str]) -> Iterator[Finding]:
        """One for each column, however many queries name it."""
        faults: dict[tuple[str, str], list[tuple[Use, Span, bool]]] = {}
        for path in paths:
            for use, is_sure in self._lacking(self._sql_of(path)):
                place = self._project.source(path).span(*use.place)
                faults.setdefault(use.key, []).append((use, place, is_sure))
        for found in faults.values():
            sure = [fault for fault in found if fault[2]]
            use = (sure or found)[0][0]
            if not any(self._may_add(table, use.column) for table in use.tables):
                yield self._finding(use, [place for _, place, _ in sure or found], is_sure=bool(sure))

    def _lacking(self, sql: FileSql) -> Iterator[tuple[Use, bool]]:
        """A file or a query whose columns are mostly not known may work on some other database."""
        is_ours = self._are_mostly_known([use for query in sql.queries for use in query.uses], slack=1)
        for query in sql.queries:
            for use in () if query.may_fail else query.uses:
                if self.can_judge(use) and not self._has(use):
                    yield use, is_ours and self._are_mostly_known(query.uses, slack=2)

    def _are_mostly_known(self, uses: list[Use], slack: int) -> bool:
        known = {use.key for use in uses if self.can_judge(use) and self._has(use)}
        return len({use.key for use in uses} - known) <= max(len(known), slack)

    def _has(self, use: Use) -> bool:
        return any(self._known[table].has(use.column) for table in use.tables)

    def _may_add(self, table: str, column: str) -> bool:
        """Whether code that changes tables names both, in a way that has not been read."""
        noun, name = folded(table).removesuffix("s").removesuffix("ie"), folded(column)
        # A helper that adds any column may be given this one from afar.
        signs = (*_CHANGES, *(f"{mark}{name}" for mark in "'\"`" if self._has_open_change))
        for path in self._texts.holding(column, column.lower(), column.partition("_")[0].title()):
            if any(is_within(path, folder) for folder in self._known[table].replayed):
                continue
            text = self._project.source(path).text
            if _names(text, noun, name, signs):
                sql = self._sql_of(path)
                added = (one.columns for key, one in sql.tables.items() if key.lower() == table)
                if any(column.lower() in columns for columns in added):
                    return True
                if _names(sql.unread_part(text), noun, name, signs):
                    return True
        return False

    def _finding(self, use: Use, places: list[Span], *, is_sure: bool) -> Finding:
        known, paths = self._known[use.tables[0]], sorted({place.source.path for place in places})
        assert known.span
        name, file = f"{known.name}.{use.column}", places[0].source.path.rpartition("/")[2]
        lack = f"`{name}`, a column that the table lacks"
        if use.tables[1:]:
            lack = f"`{use.column}`, a column that none of its tables has"
        named = dict.fromkeys(place.locate("named here") for place in places)
        return Finding(
            code="field-drift",
            rule="queries",
            message=f"a query in {file} names {lack}{suggestion(use.column, known.columns.values(), 0.75)}",
            locations=(*named, known.span.locate(f"has no `{use.column}`")),
            subject=use.key,
            facts=tuple(paths),
            field=name,
            severity="error" if is_sure else "warning",
            help="Correct the query, or add the column to the schema.",
        )


def _names(text: str, table: str, column: str, signs: tuple[str, ...]) -> bool:
    words = text.lower().replace("_", "")
    return table in words and holds_name(words, column) and any(sign in words for sign in signs)
