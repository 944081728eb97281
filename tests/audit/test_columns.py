"""The audit holds models, enums and inserts to the migrations."""

import pytest

from tests.audit.support import audited, edited

TABLE = "CREATE TABLE jobs (id integer, title text, state text CHECK (state IN ('new', 'held', 'done')));"
MIGRATED = {"web/migrations/1_jobs.sql": TABLE}
PRISMA = MIGRATED | {
    "web/schema.prisma": 'enum State {\n new\n HELD @map("held")\n done\n}\n'
    'model Job {\n id Int @id\n name String @map("title")\n state State\n @@map("jobs")\n}\n'
}
ENUM = {
    "api/migrations/1_jobs.sql": TABLE,
    "api/jobs.py": 'from typing import Literal\nJobState = Literal["new", "held", "done"]\n',
    "api/main.py": "from jobs import JobState\nprint(JobState)\n",
}
INSERT = MIGRATED | {
    "web/seed.ts": 'export function seed(store) {\n for (const state of ["new", "held"])\n'
    '  store.createJob({ title: "first", state });\n}\n'
}
ALEMBIC = {
    "api/requirements.txt": "alembic\npsycopg\n",
    "api/migrations/1_old.sql": "CREATE TABLE jobs (id integer, title text);",
    "api/alembic/versions/first.py": """import sqlalchemy as sa
from alembic import op
down_revision = None
revision = "a"
def upgrade():
    state = sa.Column("state", sa.Enum("new", "done", name="state"))
    op.create_table("jobs", sa.Column("id", sa.Integer), sa.Column("title", sa.Text), state)
    op.create_table("timed", *(sa.Column(name, sa.Text) for name in ("id", "a", "b", "c")))
""",
    "api/models.py": """import enum
from sqlalchemy import Enum
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
class State(enum.Enum):
    NEW = "new"
    DONE = "done"
class Base(DeclarativeBase):
    type_annotation_map = {enum.Enum: Enum(enum.Enum, values_callable=lambda e: [m.value for m in e])}
class Job(Base):
    __tablename__ = "jobs"
    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    state: Mapped[State]
class Timed(Job):
    __tablename__ = "timed"
    id: Mapped[int] = mapped_column(primary_key=True)
    a: Mapped[str]
    b: Mapped[str]
    c: Mapped[str]
""",
}
DJANGO = {
    "shop/migrations/0001_initial.py": """from django.db import migrations, models
class Migration(migrations.Migration):
    operations = [migrations.CreateModel("Job", [
        ("id", models.AutoField(primary_key=True)),
        ("state", models.TextField(choices=[("new", "New"), ("done", "Done")])),
    ])]
""",
    "shop/models.py": """from django.db import models
from elsewhere import ComputedField
class Tracked(models.Model):
    progress = models.IntegerField()
    class Meta:
        abstract = True
class Job(Tracked):
    state = models.TextField(choices=[("new", "New"), ("done", "Done")], blank=True)
    summary = ComputedField()
    @property
    def progress(self):
        return 0
""",
}


def messages(root, files):
    return [finding.message for finding in audited(root, files).report().findings]


@pytest.mark.parametrize("files", [PRISMA, ENUM, INSERT, ALEMBIC, DJANGO])
def test_what_agrees_is_quiet(tmp_path, files):
    assert messages(tmp_path, files) == []


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "said"),
    [
        (PRISMA, "web/schema.prisma", " state State\n", " state State\n note String?\n", "jobs.note"),
        (PRISMA, "web/schema.prisma", '@map("held")', '@map("paused")', "paused"),
        (ENUM, "api/jobs.py", '"done"', '"done", "lost"', "lost"),
        (INSERT, "web/seed.ts", '"held"', '"helds"', "helds"),
        (ALEMBIC, "api/models.py", "    title:", "    note: Mapped[str]\n    title:", "jobs.note"),
        (ALEMBIC, "api/models.py", "Mapped[State]", "Mapped[State] = mapped_column(Enum(State))", "DONE"),
        (
            DJANGO,
            "shop/models.py",
            "    summary",
            "    note = models.TextField()\n    summary",
            "shop_job.note",
        ),
        (DJANGO, "shop/models.py", '("done", "Done")', '("done", "Done"), ("lost", "Lost")', "lost"),
    ],
)
def test_what_the_database_refuses_is_confident(tmp_path, files, path, old, new, said):
    [message] = messages(tmp_path, edited(files, path, old, new))
    assert said in message


def test_a_value_that_only_the_column_has_may_be_an_old_one(tmp_path):
    assert messages(tmp_path, edited(ENUM, "api/jobs.py", ', "done"', "")) == []


def test_a_change_that_other_code_makes_is_a_doubt(tmp_path):
    files = edited(PRISMA, "web/schema.prisma", " state State\n", " state State\n note String?\n")
    assert messages(tmp_path, files | {"web/start.ts": 'db.exec("ALTER TABLE jobs ADD note text");'}) == []


def test_a_choice_is_a_doubt_where_choices_are_kept_out_of_migrations(tmp_path):
    files = edited(DJANGO, "shop/models.py", '("done", "Done")', '("done", "Done"), ("lost", "Lost")')
    patch = "from django.db import models\nmodels.Field.deconstruct = without('choices')\n"
    assert messages(tmp_path, files | {"shop/patches.py": patch}) == []


def test_a_choice_from_the_settings_is_a_doubt(tmp_path):
    files = edited(DJANGO, "shop/models.py", '[("new", "New"), ("done", "Done")]', "settings.STATES")
    files = edited(
        files, "shop/models.py", "from elsewhere", "from django.conf import settings\nfrom elsewhere"
    )
    audit = audited(tmp_path, files | {"site/settings.py": 'STATES = [("new", "New"), ("lost", "Lost")]\n'})
    assert audit.report().findings == []
    assert "shop/models.py#Job.state" in [options.at for _, listed in audit.contracts for options in listed]


def test_the_enum_of_a_client_is_not_stored(tmp_path):
    client = {"web/jobs.ts": 'export type JobState = "new" | "held" | "done" | "saving";\n'}
    used = {"web/main.ts": "export function show(state: JobState) {}\n", "api/migrations/1_jobs.sql": TABLE}
    assert messages(tmp_path, client | used) == []


def test_what_agrees_is_offered_to_the_gate(tmp_path):
    contracts = dict(
        audited(tmp_path / "prisma", PRISMA).contracts + audited(tmp_path / "enum", ENUM).contracts
    )
    assert {name: [options.at for options in listed] for name, listed in contracts.items()} == {
        "models-match-migrations": ["web/schema.prisma", "web/migrations"],
        "jobs.state": ["api/jobs.py#JobState", "api/migrations#jobs.state"],
    }


def test_migrations_that_no_container_runs_are_a_doubt(tmp_path):
    files = edited(PRISMA, "web/schema.prisma", " state State\n", " state State\n note String?\n")
    assert messages(tmp_path / "migrated", files) != []
    assert messages(tmp_path / "pushed", files | {"web/start.sh": "npx prisma db push\n"}) == []
