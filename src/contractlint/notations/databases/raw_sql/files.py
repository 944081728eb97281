"""What the SQL of one file defines and asks for. It is plain data, so the cache can keep it."""

from msgspec import Struct

from contractlint.notations.databases.raw_sql.strings import sql_in
from contractlint.project.checkout import Project


class Use(Struct, array_like=True):
    column: str
    tables: list[str]
    """Those that it may belong to, in lower case, the nearest first."""
    place: tuple[int, int]

    @property
    def key(self) -> tuple[str, str]:
        return self.tables[0], self.column.lower()


class Query(Struct, array_like=True):
    uses: list[Use]
    """Empty if it is not understood."""
    may_fail: bool


class Defined(Struct, array_like=True):
    place: tuple[int, int]
    columns: dict[str, str] = {}
    """All that it has at any time, since the order of start-up code is not known. Keys are in lower case."""
    is_whole: bool = False


class FileSql(Struct, array_like=True):
    places: list[tuple[int, int]] = []
    queries: list[Query] = []
    tables: dict[str, Defined] = {}
    unread: list[str] = []
    """The statements that may give a table more columns than `tables` shows."""
    has_open_change: bool = False
    """One of them has a hole."""

    def unread_part(self, text: str) -> str:
        """The text of the file without the SQL that is understood."""
        edges = [0, *(edge for place in sorted(self.places) for edge in place), len(text)]
        between = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return " ".join((*between, *self.unread))


def read_sql(project: Project, path: str) -> list[FileSql]:
    """Empty for a file with no SQL, for which sqlglot is not loaded."""
    if not (strings := list(sql_in(project, path))):
        return []
    from contractlint.notations.databases.raw_sql.statements import read_statements

    return [read_statements(path, strings)]
