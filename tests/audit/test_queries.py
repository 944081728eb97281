"""The audit holds the SQL that code writes out to the tables."""

import json
import subprocess
import sys

import pytest

from contractlint.reports.audit.text import coverage, headline
from tests.audit.support import audited
from tests.support import write_files

TABLES = """CREATE TABLE jobs (id integer, title text, team_id integer, retry_count integer);
CREATE TABLE teams (id integer, name text);
"""
MIGRATED = {"db/migrations/1_start.sql": TABLES}
QUERY = "SELECT id, title FROM jobs WHERE note = 1"
ASKING = {"web/jobs.ts": f'export const find = () => db.query("{QUERY}");\n'}


def found(root, files):
    return [(one.severity, one.field) for one in audited(root, files, everything=True).findings]


def asking(query):
    return MIGRATED | {"web/jobs.ts": f"export const find = () => db.query(`{query}`);\n"}


def test_the_finding_shows_the_query_and_the_table(tmp_path):
    files = asking("SELECT id, title\n FROM jobs\n WHERE retrycount > $1")
    [finding] = audited(tmp_path, files).report().findings
    assert finding.code == "field-drift"
    assert finding.message == (
        "a query in jobs.ts names `jobs.retrycount`, a column that the table lacks; "
        "did you mean `retry_count`?"
    )
    places = [(place.path, place.line) for place in finding.locations]
    assert places == [("web/jobs.ts", 3), ("db/migrations/1_start.sql", 1)]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("web/a.js", 'class A { f(id) { return db.all("SELECT note FROM jobs " + "WHERE id = " + id); } }'),
        ("web/a.ts", "const f = (id) => sql`select note from jobs where id = ${id}`;"),
        ("web/a.ts", f'function f() {{ try {{ db.get("{QUERY}"); }} catch (error) {{ log(error); }} }}'),
        ("api/a.py", 'class A:\n def f(self):\n  run("SELECT note FROM jobs " f"WHERE id = {self.id}")'),
        ("api/a.py", 'def f(id):\n run("UPDATE jobs SET note = %(note)s WHERE id = :id")'),
        ("go/a.go", f"package a\ntype S struct{{}}\nfunc (s *S) F() {{ s.db.Query(`{QUERY}`) }}"),
        ("core/src/lib.rs", f'struct S;\nimpl T for S {{ fn f() {{ sqlx::query!(r#"{QUERY}"#, id); }} }}'),
        ("db/queries.sql", f"-- name: teams\nSELECT name FROM teams\n-- name: jobs\n{QUERY}\n"),
    ],
)
def test_queries_are_found_in_each_language(tmp_path, path, code):
    assert found(tmp_path, MIGRATED | {path: code + "\n"}) == [("error", "jobs.note")]


@pytest.mark.parametrize(
    "query",
    [
        "INSERT INTO jobs (id, note) VALUES (?, ?)",
        "INSERT INTO jobs (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET title = excluded.note",
        "INSERT OR REPLACE INTO jobs (id, note) VALUES (@id, @note)",
        "DELETE FROM public.jobs WHERE note IS NULL",
        "SELECT j.note FROM jobs j JOIN teams t ON t.id = j.team_id",
        "SELECT note FROM jobs JOIN teams ON teams.id = team_id",
        "WITH late AS (SELECT note FROM jobs) SELECT * FROM late",
        "SELECT j.note FROM jobs j WHERE j.id = 1 ${more} ORDER BY j.id",
        "UPDATE teams SET name = j.note FROM jobs j WHERE j.team_id = teams.id",
    ],
)
def test_a_column_is_resolved_to_its_table(tmp_path, query):
    assert found(tmp_path, asking(query)) == [("error", "jobs.note")]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) AS total, rowid FROM jobs ORDER BY total",
        "SELECT row_to_json(j) FROM jobs j",
        "SELECT id FROM jobs WHERE EXISTS (SELECT 1 FROM teams WHERE name = title)",
        "WITH jobs AS (SELECT 1 AS one) SELECT jobs.one FROM jobs",
        "SELECT note FROM jobs JOIN elsewhere USING (id)",
        "SELECT value FROM jobs, json_each(title)",
        "SELECT note FROM archive.jobs",
        "SELECT name FROM jobs ${joins} WHERE id = 1",
        "SELECT ${columns} FROM jobs ORDER BY total",
        'SELECT id FROM jobs WHERE title = "new"',
        "SELECT id FROM jobs WHERE id = {id: UInt32}",
        "INSERT INTO teams (name) SELECT title FROM jobs",
        "UPDATE jobs SET title = name FROM (SELECT * FROM teams) t WHERE t.id = team_id",
    ],
)
def test_a_name_that_may_come_from_elsewhere_is_no_fault(tmp_path, query):
    assert found(tmp_path, asking(query)) == []


@pytest.mark.parametrize(
    "schema",
    [
        {"db/schema.sql": TABLES},
        {"web/start.ts": f"export function start() {{ db.exec(`{TABLES}`); }}\n"},
        {"web/schema.prisma": 'model Job {\n id Int @id\n note String @map("title")\n @@map("jobs")\n}\n'},
        {
            "api/models.py": "from sqlalchemy import Column, Integer, MetaData, Table, Text\n"
            'jobs = Table("jobs", MetaData(), Column("id", Integer), Column("title", Text))\n'
        },
        MIGRATED | {"web/start.ts": 'db.exec("ALTER TABLE teams ADD note text");\n'},
    ],
)
def test_each_kind_of_schema_is_known(tmp_path, schema):
    assert found(tmp_path, schema | ASKING) == [("error", "jobs.note")]


@pytest.mark.parametrize(
    "other",
    [
        {"web/start.ts": 'db.exec("ALTER TABLE jobs ADD COLUMN note text");\n'},
        {"web/start.ts": 'db.exec("ALTER TABLE jobs RENAME COLUMN title TO note");\n'},
        {"web/start.ts": 'db.exec("CREATE TABLE copy (note text); ALTER TABLE copy RENAME TO jobs");\n'},
        {"web/start.ts": 'knex.schema.alterTable("jobs", (table) => table.text("note"));\n'},
        {
            "web/grow.ts": "export const grow = (to, name) => db.exec(`ALTER TABLE ${to} ADD ${name}`);\n",
            "web/start.ts": 'grow("jobs", "note text");\n',
        },
        {"db/migrations/2_more.sql": "CALL extend('jobs'); ALTER TABLE jobs ADD note text ???;"},
        {"other/migrations/1_start.sql": "CREATE TABLE jobs (note text);"},
        {"go/job.go": 'package a\ntype Job struct {\n Note string `gorm:"size:9"`\n}\n'},
    ],
)
def test_anything_that_may_add_the_column_counts(tmp_path, other):
    assert found(tmp_path, MIGRATED | ASKING | other) == []


@pytest.mark.parametrize(("path", "code"), [("db/migrations/1_a.sql", "{}"), ("web/a.ts", 'db.exec("{}");')])
def test_a_script_that_is_behind_the_others_defines_no_table(tmp_path, path, code):
    files = {path: code.format("CREATE TABLE teams (id int, name text, size int)"), "notes/old.sql": TABLES}
    assert found(tmp_path, files | ASKING) == []


def test_a_table_that_is_put_together_is_not_known(tmp_path):
    files = {"web/start.ts": 'db.exec(["CREATE TABLE jobs (", ...columns, ")"].join(""));\n'}
    assert found(tmp_path, files | ASKING) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("api/a.py", f'def f():\n try:\n  run("{QUERY}")\n except Exception:\n  return False'),
        ("api/a.py", f'def upgrade_notes():\n run("{QUERY}")'),
        ("web/a.ts", f'new Database(file, {{ readonly: true }}).query("{QUERY}");'),
        ("api/legacy_import.py", f'run("{QUERY}")'),
        ("api/a.py", f'import clickhouse_driver\nrun("{QUERY}")'),
        ("api/a.py", 'def f():\n text = "SELECT name FROM jobs"\n run(text + joins())'),
    ],
)
def test_a_query_that_may_fail_or_grow_is_no_fault(tmp_path, path, code):
    assert found(tmp_path, MIGRATED | {path: code + "\n"}) == []


def test_a_file_of_mostly_strange_columns_is_a_doubt(tmp_path):
    assert {severity for severity, _ in found(tmp_path, asking("SELECT id, a, b FROM jobs"))} == {"warning"}


def test_what_is_not_resolved_is_counted(tmp_path):
    audit = audited(tmp_path, asking("SELECT id FROM jobs; SELECT id FROM elsewhere; SELECT ( FROM jobs"))
    assert "in 1 SQL statement" in headline(audit)
    assert "Not read: 2 SQL statements." in coverage(audit)


def test_a_migration_that_breaks_a_query_stops_the_change(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    write_files(tmp_path, asking("SELECT id, title, team_id, note FROM jobs"))
    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "Start")
    audit = (sys.executable, "-m", "contractlint", "audit", "--since", "HEAD", "--format", "json")
    assert run(*audit).returncode == 0
    write_files(tmp_path, {"db/migrations/2_rename.sql": "ALTER TABLE jobs RENAME title TO heading;"})
    result = run(*audit)
    assert result.returncode == 1
    assert [finding["field"] for finding in json.loads(result.stdout)["findings"]] == ["jobs.title"]
