"""What one more migration leaves of a known schema."""

import pytest

from contractlint.checking import check
from contractlint.notations.databases.catalog import sql_schemas, tables_at
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unknown
from contractlint.shapes.normal import normalize
from tests.support import write_files

FIRST = """CREATE TYPE mood AS ENUM ('calm');
CREATE TABLE jobs (state text CHECK (state IN ('new')), note text);
CREATE TABLE pets (temper mood, name text);"""
JOBS = {"jobs.state", "jobs.note"}
PETS = {"pets.temper", "pets.name"}


def replayed(root, second):
    """The names of all columns, and of those that are unreadable. `jobs.*` stands for any further column."""
    write_files(root, {"db/1.sql": FIRST, "db/2.sql": second})
    names, unread = set(), set()
    for table in (found.table for found in tables_at(Project(str(root)), "db")):
        columns = table.stored_columns()
        names |= columns.keys()
        unread |= {name for name, column in columns.items() if normalize(column.shape).shapes(Unknown)}
        unread |= {f"{table.name}.*"} if table.gap else set()
    return names, unread


def block(body):
    return f"DO $$ DECLARE r record; n text; BEGIN {body} END $$;"


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("ALTR TABLE jobs ALTER state SET NOT NULL;", {"jobs.state"}),
        ("ALTER TABEL jobs ALTER state SET NOT NULL;", {"jobs.state"}),
        ("INSERT INTO pets VALUES ('calm'); -- so\nALTRE TABEL jobs DROP state;", {"jobs.state"}),
        ("ALTER TABLE jobs ALTER COLUM state SET NOT NULL;", {"jobs.state", "jobs.*"}),
        ("ALTER TABLE jobs RENAME COLUMN state phase;", {"jobs.state", "jobs.*"}),
        ("ALTER TABLE jobs ALTER note DROP DEFAULT ALTER state SET NOT NULL;", JOBS),
        ("ALTER TYEP mood ADD VALUE 'wild';", {"pets.temper"}),
        ("DORP TABLE jobs;", JOBS),
        ("FROBNICATE pets;", PETS),
        ("FROBNICATE others;", set()),
        ("CREATE UNIQUE INDEX i ON jobs (state); UPDATE jobs SET state = 'new'; ANALYZE jobs;", set()),
        (block("ALTR TABLE jobs DROP state;"), {"jobs.state"}),
        (block("n := 'a'; RAISE NOTICE 'jobs'; PERFORM 1 FROM jobs; NULL;"), set()),
        (block("IF now() > x THEN ALTER TABLE jobs DROP note; END IF;"), {"jobs.note"}),
        (block("IF now() > x THEN RETURN; END IF; ALTER TABLE jobs DROP note;"), {"jobs.note"}),
        (block("FOR r IN SELECT * FROM x LOOP NULL; ALTER TABLE jobs DROP note; END LOOP;"), {"jobs.note"}),
        (block("EXECUTE 'ALTER TABLE ' || n || ' DROP note';"), {"jobs.note"} | PETS),
        (block("EXECUTE format('ALTER TABLE jobs %s', n);"), JOBS | {"jobs.*"}),
        (block("EXECUTE format('ALTER TABLE jobs DROP CONSTRAINT %I', n);"), {"jobs.state"}),
        (block("EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', n);"), set()),
        (block("EXECUTE format('ALTER TYPE %I ADD VALUE ''a''', n);"), {"pets.temper"}),
        (block("EXECUTE format('CREATE TABLE extra (%s)', n);"), {"extra.*"}),
        (block("SELECT 'ALTER TABLE jobs DROP ' || x INTO n; EXECUTE n;"), JOBS),
        (
            block(
                "FOR r IN SELECT * FROM pg_constraint WHERE contype = 'f' LOOP"
                " EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', r.conrelid, r.conname); END LOOP;"
            ),
            set(),
        ),
    ],
)
def test_what_is_not_understood_spoils_what_it_may_touch(tmp_path, second, expected):
    assert replayed(tmp_path, second)[1] == expected


ADD = "EXECUTE format('ALTER TABLE %I ADD COLUMN %I text', {}, {});"
HAS = "EXISTS (SELECT 1 FROM information_schema.columns WHERE table_name = 'jobs' AND column_name = '{}')"


@pytest.mark.parametrize(
    ("body", "added"),
    [
        (
            f"FOREACH n IN ARRAY ARRAY['jobs', 'pets'] LOOP {ADD.format('n', 'n')} END LOOP;",
            "jobs.jobs pets.pets",
        ),
        (f"FOR n IN SELECT unnest(ARRAY['pets']) LOOP {ADD.format('n', 'n')} END LOOP;", "pets.pets"),
        (
            "FOR r IN (SELECT * FROM (VALUES ('jobs', 'a'), ('pets', 'b')) AS v(t, c))"
            f" LOOP {ADD.format('r.t', 'r.c')} END LOOP;",
            "jobs.a pets.b",
        ),
        ("n := 'ALTER TABLE jobs ADD ' || quote_ident('a') || ' text'; EXECUTE n;", "jobs.a"),
        ("EXECUTE format('ALTER TABLE jobs ADD a text DEFAULT %L', n);", "jobs.a"),
        (f"IF {HAS.format('note')} THEN ALTER TABLE jobs ADD a int; ELSE DROP TABLE jobs; END IF;", "jobs.a"),
        (f"IF {HAS.format('old')} THEN ALTER TABLE jobs RENAME old TO a; END IF;", ""),
        (f"IF NOT {HAS.format('old')} THEN RETURN; END IF; DROP TABLE jobs;", ""),
        ("IF to_regclass('x') IS NULL THEN NULL; ELSE ALTER TABLE jobs ADD a int; END IF;", "jobs.a"),
    ],
)
def test_a_block_is_run_as_far_as_it_is_constant(tmp_path, body, added):
    assert replayed(tmp_path, block(body)) == (JOBS | PETS | set(added.split()), set())


def test_a_stamp_without_seconds_is_ordered_by_its_date(tmp_path):
    files = {"db/20240101120000_a.sql": FIRST, "db/202402011200_b.sql": "ALTER TABLE jobs DROP note;"}
    jobs = tables_at(Project(str(write_files(tmp_path, files))), "db")[0].table
    assert (list(jobs.columns), jobs.gap) == (["state"], None)


def test_a_helper_that_changes_is_read_again(tmp_path):
    helper = (
        "export const make = (db) => db.exec(`CREATE TABLE jobs (state text NOT NULL CHECK (state = '{}'))`);"
    )
    files = {
        "migrations/1_jobs.ts": 'import { make } from "../make"; export const up = (db) => make(db);',
        "contractlint.yaml": "contracts: {c: {declarations: migrations#jobs.state, expect: {enum: [new]}}}",
    }
    write_files(tmp_path, files | {"make.ts": helper.format("new")})
    assert check(str(tmp_path)).findings == []
    write_files(tmp_path, {"make.ts": helper.format("older")})
    assert {finding.code for finding in check(str(tmp_path)).findings} == {"value-drift"}


def test_each_database_has_its_own_folder(tmp_path):
    paths = [f"migrations/{name}/1.sql" for name in ("sqlite", "mysql", "main", "clickhouse")]
    project = Project(str(write_files(tmp_path, dict.fromkeys(paths, FIRST))))
    assert sorted(sql_schemas(project, paths)) == ["migrations/main", "migrations/mysql", "migrations/sqlite"]


def test_drizzles_mark_parts_statements_in_mysql(tmp_path):
    second = "ALTER TABLE jobs ADD a text;--> statement-breakpoint\nALTER TABLE jobs ADD b text;"
    write_files(tmp_path, {"mysql/1.sql": "CREATE TABLE jobs (id int);", "mysql/2.sql": second})
    [jobs] = tables_at(Project(str(tmp_path)), "mysql")
    assert (list(jobs.table.columns), jobs.table.gap) == (["id", "a", "b"], None)
