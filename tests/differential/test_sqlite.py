"""Holds the replay of migrations to real SQLite, which runs the same seeded statements."""

import random
import sqlite3
from contextlib import closing

import pytest

from contractlint.notations.databases.catalog import tables_at
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.support import write_files

TEXTS = ["", "a", "b", "it's", "long text", "--", ";"]
NUMBERS = [-1, 0, 1, 2, 7]
TEXT_CHECKS = [
    "{c} IN ('a', 'b')",
    "{c} in ('it''s', '--', ';')",
    "{c} = 'a' OR {c} = ''",
    "{c} IS NULL OR {c} IN ('b')",
    "{c} IS NOT NULL AND length({c}) <= 4",
    "{c} <> ''",
    "length({c}) BETWEEN 1 AND 2",
]
NUMBER_CHECKS = ["{c} IN (0, 1)", "{c} >= 0", "2 > {c}", "{c} BETWEEN -1 AND 1", "{c} > 0 AND {c} < 7"]


class Migrations:
    """Writes statements at random. SQLite decides which of them can run."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def name(self, prefix):
        name = f"{prefix}{self.random.randrange(4)}"
        return self.random.choice(["{}", '"{}"', "`{}`", "[{}]"]).format(name)

    def column(self):
        pick = self.random.choice
        name, is_text = self.name("c"), self.random.random() < 0.6
        clauses = [
            pick(["NOT NULL", "not null", "NULL", "", ""]),
            pick(
                ["DEFAULT 'a'", "DEFAULT ('b')", "", ""]
                if is_text
                else ["DEFAULT 1", "DEFAULT -1", "DEFAULT '0'", ""]
            ),
            pick(["CHECK ({})", "CONSTRAINT k CHECK ({})", ""]).format(
                pick(TEXT_CHECKS if is_text else NUMBER_CHECKS).format(c=name)
            ),
            pick(["/* a, b */", "-- note;\n", "", ""]),
        ]
        self.random.shuffle(clauses)
        return " ".join([name, pick(["TEXT", "varchar(2)"] if is_text else ["INTEGER", "bigint"]), *clauses])

    def statement(self):
        table, pick = self.name("t"), self.random.choice
        columns = ", ".join(self.column() for _ in range(self.random.randint(1, 3)))
        return pick(
            [
                f"CREATE TABLE {pick(['', 'IF NOT EXISTS '])}{table} ({columns})",
                f"create table {table} ({columns})",
                f"ALTER TABLE {table} ADD {pick(['', 'COLUMN '])}{self.column()}",
                f"ALTER TABLE {table} DROP COLUMN {self.name('c')}",
                f"ALTER TABLE {table} RENAME {pick(['', 'COLUMN '])}{self.name('c')} TO {self.name('c')}",
                f"ALTER TABLE {table} RENAME TO {self.name('t')}",
                pick([f"DROP TABLE IF EXISTS {table}", "SELECT 'DROP TABLE t0'"]),
            ]
        )


def run(database, statement, *parameters):
    try:
        database.execute(statement, parameters)
    except sqlite3.Error:
        return False
    return True


def verdicts(database, table, kinds):
    """Whether each column takes each value."""
    names = ", ".join(f'"{name}"' for name in kinds)
    database.execute("PRAGMA ignore_check_constraints = ON")
    database.execute(f"INSERT INTO {table} ({names}) VALUES ({', '.join('1' for _ in kinds)})")
    database.execute("PRAGMA ignore_check_constraints = OFF")
    # An update tests only the constraints that mention the column which it sets.
    return {
        (name, value): run(database, f'UPDATE {table} SET "{name}" = ?', value)
        for name, kind in kinds.items()
        for value in (None, *(NUMBERS if "int" in kind.lower() else TEXTS))
    }


@pytest.mark.parametrize("seed", range(60))
def test_columns_take_what_sqlite_takes(tmp_path, seed):
    migrations = Migrations(seed)
    with closing(sqlite3.connect(":memory:")) as database:
        statements = [statement for _ in range(40) if run(database, statement := migrations.statement())]
        write_files(tmp_path, {f"sqlite/{number}.sql": f"{text};" for number, text in enumerate(statements)})
        tables = {found.fragment: found.table for found in tables_at(Project(str(tmp_path)), "sqlite")}
        assert tables.keys() == {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        for name, table in tables.items():
            real = database.execute(f"PRAGMA table_info({name})").fetchall()
            assert table.gap is None
            assert list(table.columns) == [row[1] for row in real]
            for _, column, kind, _, default, _ in real:
                cast = f"SELECT CAST({default or 'NULL'} AS {kind})"
                ours = table.columns[column].default
                assert (ours and ours.value) == database.execute(cast).fetchone()[0], statements
            for (column, value), is_taken in verdicts(
                database, name, {row[1]: row[2] for row in real}
            ).items():
                verdict = judge(table.columns[column].value_shape, value)
                assert (verdict.accepted, verdict.refused) == (is_taken, not is_taken), (
                    name,
                    column,
                    value,
                    statements,
                )
