"""The readers of SQL and Prisma on odd input, on large input, and across runs."""

import cProfile
import pstats
import random
import re

import pytest

from contractlint.checking import check
from contractlint.core.errors import InputError
from contractlint.notations.databases.catalog import tables_at
from contractlint.notations.databases.sql import scripts
from contractlint.project.checkout import Project
from contractlint.shapes.export import to_json_schema
from contractlint.shapes.selection import Slot
from tests.support import findings_of, write_files

PRISMA = """datasource db {
  provider = "postgresql"
}
/// A größe, with a } in it
enum State {
  OPEN @map("a \\" }")
  HELD
  @@map("states")
}
model Job {
  id    Int      @id @default(autoincrement())
  title String?  @db.VarChar(20) @default("// no comment")
  state State    @default(OPEN)
  tags  String[] @default([])
  shape Unsupported("circle")?
  above Job?     @relation("tree", fields: [id], references: [id])
  @@unique([id, state(sort: Desc)])
}
"""
SQL = """-- größe
CREATE TYPE state AS ENUM ('OPEN'); CREATE DOMAIN short AS varchar(3) NOT NULL CHECK (VALUE <> '');
CREATE TABLE "Job" (id serial PRIMARY KEY, state state NOT NULL DEFAULT 'OPEN'::state, code short[],
  kind text CONSTRAINT k CHECK (kind = ANY (ARRAY['a', 'b']) AND length(kind) BETWEEN 1 AND 2), UNIQUE (id));
DO $$ BEGIN IF NOT EXISTS (SELECT 1 FROM pg_enum) THEN ALTER TYPE state ADD VALUE 'HELD'; END IF; END $$;
CREATE TABLE copy (LIKE "Job" INCLUDING ALL) INHERITS ("Job");
ALTER TABLE copy RENAME COLUMN kind TO sort, DROP CONSTRAINT k, ALTER code SET DEFAULT -1, MODIFY id int;
DROP TABLE IF EXISTS other CASCADE;
"""
SCHEMAS = [("schema.prisma", PRISMA), ("schema.sql", SQL)]


def contract(at):
    return {"contractlint.yaml": f"contracts:\n  c: {{declarations: '{at}', expect: {{enum: [OPEN, HELD]}}}}"}


@pytest.mark.parametrize(("path", "text"), SCHEMAS, ids=["prisma", "sql"])
def test_a_bom_and_crlf_change_nothing(tmp_path, path, text):
    files = {path: "\ufeff" + text.replace("\n", "\r\n")}
    assert findings_of(tmp_path, files | contract(f"{path}#Job.state")) == []


@pytest.mark.parametrize(("path", "text"), SCHEMAS, ids=["prisma", "sql"])
def test_damaged_text_gives_no_traceback(tmp_path, path, text):
    chance, tokens, read = random.Random(1), re.findall(r"\w+|\s+|.", text), 0
    for _ in range(600):
        damaged = list(tokens)
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(damaged))
            damaged[start : start + chance.choice([0, 1, 1, 5])] = chance.sample(tokens, chance.randint(0, 2))
        write_files(tmp_path, {path: "".join(damaged)})
        try:
            tables = tables_at(Project(str(tmp_path)), path)
        except InputError:
            continue
        for column in (column for found in tables for column in found.table.columns.values()):
            _, unknown = to_json_schema(Slot(column.value_shape, column.span))
            assert all(part.span.locate().path == path for part in unknown)
            read += not unknown
    assert read > 600


def test_a_damaged_prisma_line_is_never_passed_over(tmp_path):
    for junk in ("= 1", "(", "[", '"', "? ?", "HELD2 HELD3"):
        files = {"schema.prisma": PRISMA.replace("  HELD\n", f"  HELD {junk}\n")}
        findings = findings_of(tmp_path, files | contract("schema.prisma#State"))
        assert "unreadable" in [finding.code for finding in findings], junk


def migrations(count):
    steps = [
        "CREATE TYPE e{0} AS ENUM ('a'); CREATE TABLE t{0} (kind e{0}, note text CHECK (note <> ''));",
        "ALTER TABLE jobs ADD COLUMN c{0} text;",
        "CREATE TABLE n{0} (id int); ALTER TABLE n{0} RENAME TO r{0};",
        "ALTER TABLE jobs DROP CONSTRAINT k, ADD CONSTRAINT k CHECK (state IN ('OPEN', 'HELD'));",
    ]
    first = {"db/0.sql": "CREATE TABLE jobs (state text NOT NULL, CONSTRAINT k CHECK (state IN ('OPEN')));"}
    rest = {f"db/{number + 1}.sql": steps[number % len(steps)].format(number) for number in range(count)}
    return first | rest | contract("db#jobs.state")


def test_work_grows_with_the_number_of_migrations(tmp_path):
    calls = []
    for count in (4, 500, 2000):
        root, profile = write_files(tmp_path / str(count), migrations(count)), cProfile.Profile()
        assert profile.runcall(findings_of, root) == []
        calls.append(pstats.Stats(profile).total_calls)
    assert calls[2] < 4.4 * calls[1]


def test_a_new_migration_is_the_only_one_that_is_parsed(tmp_path, monkeypatch):
    write_files(tmp_path, migrations(20))
    assert check(str(tmp_path)).findings == []
    parsed, tokenize = [], scripts.tokenize
    monkeypatch.setattr(
        scripts, "tokenize", lambda script, dialect: parsed.append(script) or tokenize(script, dialect)
    )
    write_files(tmp_path, {"db/21.sql": "ALTER TABLE jobs ALTER state DROP NOT NULL;"})
    assert [finding.code for finding in check(str(tmp_path)).findings] == ["nullable-drift"]
    assert [script.span.source.path for script in parsed] == ["db/21.sql"]
