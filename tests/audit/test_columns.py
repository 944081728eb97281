"""The audit holds models, enums and inserts to the migrations."""

import pytest

from contractlint import check
from contractlint.config.loading import Config
from contractlint.project.checkout import Project
from contractlint.proposing.plan import make_plan
from contractlint.reports.audit.text import coverage
from tests.audit.support import audited, edited
from tests.support import write_files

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


@pytest.mark.parametrize("names", ['{"new": 1, "done": 2, "lost": 3}', '["new", "lost"]', '"new, done lost"'])
def test_an_enum_that_a_call_makes_is_stored_by_its_names(tmp_path, names):
    column = f'Mapped[str] = mapped_column(Enum(enum.Enum("Stage", {names})))'
    [message] = messages(tmp_path, edited(ALEMBIC, "api/models.py", "Mapped[State]", column))
    assert 'lacks "lost"' in message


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


FIRST, MODELS, REVISION = "shop/migrations/0001_initial.py", "shop/models.py", "api/alembic/versions/first.py"
SIZE = 'models.IntegerField(choices=[(1, "S"), (2, "M")])'
SHOP = {
    FIRST: f"""from django.db import migrations, models
class Migration(migrations.Migration):
    dependencies = [("auth", "0001_initial")]
    operations = [migrations.CreateModel("Order", [
        ("id", models.AutoField(primary_key=True)),
        ("note", models.CharField(max_length=20, default="")),
        ("size", {SIZE}),
    ])]
""",
    MODELS: f"""from django.db import models
class Order(models.Model):
    note = models.CharField(max_length=20, default="")
    size = {SIZE}
""",
}
SOURCE, TAG = 'datasource db {\n provider = "sqlite"\n}\n', "model Tag {\n id Int @id\n}\n"
COUPON = "class Coupon(models.Model):\n    code = models.TextField()\n"


def appended(files, path, text):
    return files | {path: files.get(path, "") + text}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (edited(SHOP, FIRST, "    ])]", "    ]]"), f"{FIRST}:8:5: this is a syntax error"),
        (appended(SHOP, FIRST, "def unused(:\n"), f"{FIRST}:9:1: this is a syntax error"),
        (edited(SHOP, FIRST, '"auth", "0001_initial"', '"shop", "0000"'), "`shop` has no migration `0000`"),
        (appended(SHOP, FIRST, "    operations = [mystery()]\n"), f"{FIRST}:9:19: `mystery()`"),
        (appended(SHOP, MODELS, "    rush = = 1\n"), f"{MODELS}:5:5: this is a syntax error"),
        (appended(ALEMBIC, REVISION, "    op.drop_table(]\n"), f"{REVISION}:9:5: this is a syntax error"),
        (
            edited(ALEMBIC, REVISION, "= None", '= "gone"'),
            f"{REVISION}:3:1: this follows the revision `gone`",
        ),
        (PRISMA | {"web/migrations/2_note.sql": "ALTR TABLE jobs ADD note text;"}, "2_note.sql:1:1: "),
        (PRISMA | {"web/migrations/2_note.ts": "export function up(db) { db.run(]"}, "is a syntax error"),
    ],
)
def test_what_is_not_read_is_counted_and_named(tmp_path, files, said):
    audit = audited(tmp_path, files)
    assert audit.summary["unreadable"]
    assert any(line.startswith("Not read: ") and said in line for line in coverage(audit))


@pytest.mark.parametrize(
    "files",
    [
        SHOP,
        appended(SHOP, FIRST, "type Pair[T] = tuple[T, T]\n"),
        appended(SHOP, FIRST, 'said = f"{row["id"]}"\n' + "count = 1\n" * 1000),
        edited(SHOP, FIRST, '"auth", "0001_initial"', '"shop", "__first__"'),
        appended(
            edited(SHOP, FIRST, '"auth", "0001_initial"', '"shop", "0000"'),
            FIRST,
            '    replaces = [("shop", "0000")]\n',
        ),
        {
            "shop/versions/a.py": 'revision = "shop"\ndown_revision = "core"\n',
            "core/versions/a.py": 'revision = "core"\ndown_revision = None\n',
        },
    ],
)
def test_migrations_that_load_are_read(tmp_path, files):
    audit = audited(tmp_path, files)
    assert (audit.unread, audit.findings) == ([], [])


def test_init_says_why_migrations_have_no_rule(tmp_path):
    write_files(tmp_path, appended(SHOP, FIRST, "def unused(:\n"))
    [line] = make_plan(Project(str(tmp_path)), Config(), lambda *_: None).unread
    assert line.endswith("(so nothing in shop/migrations is checked)")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (appended(SHOP, MODELS, COUPON), "the table `shop_coupon`"),
        (
            appended(
                ALEMBIC,
                "api/models.py",
                'class Tag(Base):\n __tablename__ = "tags"\n id: Mapped[int]\n',
            ),
            "the table `tags`",
        ),
        (appended(PRISMA, "web/schema.prisma", TAG), "the table `Tag`"),
        (appended(PRISMA, "web/schema.prisma", SOURCE) | {"web/tag.prisma": TAG}, "the table `Tag`"),
        (edited(SHOP, MODELS, '(2, "M")', '(2, "M"), (0, "XS")'), "lacks 0"),
        (appended(SHOP, MODELS, '    twins = models.ManyToManyField("self")\n'), "Order.twins needs a table"),
        (
            edited(SHOP, MODELS, '    note = models.CharField(max_length=20, default="")\n', ""),
            "no field `note`",
        ),
        (edited(SHOP, MODELS, "max_length=20", "max_length=20, null=True"), "may be null"),
        (edited(SHOP, MODELS, "max_length=20", "max_length=30"), "allows 30 characters"),
    ],
)
def test_a_change_with_no_migration_is_confident(tmp_path, files, said):
    [message] = messages(tmp_path, files)
    assert said in message


def without_note(option):
    files = edited(SHOP, FIRST, 'default=""', option)
    return edited(files, MODELS, '    note = models.CharField(max_length=20, default="")\n', "")


@pytest.mark.parametrize(
    "files",
    [
        *(
            appended(SHOP, MODELS, f"{COUPON}    class Meta:\n        {option}\n")
            for option in (
                "abstract = True",
                "managed = False",
                'swappable = "COUPON_MODEL"',
                'app_label = "billing"',
            )
        ),
        appended(SHOP, MODELS, "class Rush(Order):\n    class Meta:\n        proxy = True\n"),
        appended(
            SHOP,
            MODELS,
            f"{COUPON}    class Meta:\n        abstract = True\n        managed = False\n"
            "class Gift(Coupon):\n    worth = models.IntegerField()\n",
        ),
        appended(SHOP, "shop/drafts.py", f"from django.db import models\n{COUPON}"),
        appended(PRISMA, "web/schema.prisma", TAG)
        | {"web/migrations/2_tag.sql": 'CREATE VIEW "Tag" AS SELECT id FROM jobs;'},
        appended(PRISMA, "web/schema.prisma", SOURCE) | {"web/logs.prisma": SOURCE + TAG},
        edited(SHOP, MODELS, "max_length=20", "max_length=10"),
        without_note("null=True"),
        without_note('db_default=""'),
    ],
)
def test_a_change_that_breaks_nothing_is_quiet(tmp_path, files):
    assert audited(tmp_path, files).findings == []


def test_whole_numbers_are_offered_to_the_gate(tmp_path):
    assert "Order.size" in dict(audited(tmp_path, SHOP).contracts)


def test_an_upgrade_that_looks_its_parts_up_by_name_runs_them(tmp_path):
    dispatch = 'def upgrade(engine):\n    globals()["upgrade_" + engine]()\ndef upgrade_main():'
    files = edited(ALEMBIC, "api/alembic/versions/first.py", "def upgrade():", dispatch)
    assert messages(tmp_path / "agreeing", files) == []
    newer = edited(
        files, "api/models.py", "    title: Mapped[str]\n", "    title: Mapped[str]\n    note: Mapped[str]\n"
    )
    (message,) = messages(tmp_path / "drifted", newer)
    assert "jobs.note" in message


def test_an_empty_value_of_an_enum_is_only_a_warning(tmp_path):
    findings = audited(tmp_path, edited(ENUM, "api/jobs.py", '"done"', '"done", ""')).findings
    assert [(finding.code, finding.severity) for finding in findings] == [("value-drift", "warning")]


@pytest.mark.parametrize(("stored", "count"), [('"NEW", "DONE"', 0), ('"new", "done"', 1)])
def test_an_enum_behind_a_generic_alias_is_stored_by_its_names(tmp_path, stored, count):
    mapping = ALEMBIC["api/models.py"].split("class Base(DeclarativeBase):\n")[1].partition("\n")[0]
    alias = "    pass\nT = TypeVar('T')\nIndexed = Annotated[T, mapped_column(index=True)]"
    files = edited(ALEMBIC, "api/models.py", mapping, alias)
    files = edited(
        files, "api/models.py", "import enum\n", "import enum\nfrom typing import Annotated, TypeVar\n"
    )
    files = edited(files, "api/models.py", "Mapped[State]", "Mapped[Indexed[State]]")
    files = edited(files, "api/alembic/versions/first.py", '"new", "done"', stored)
    assert len(messages(tmp_path, files)) == count


def test_a_column_is_named_as_the_model_spells_it(tmp_path):
    files = edited(PRISMA, "web/schema.prisma", " state State\n", " state State\n dueAt String?\n")
    (message,) = messages(tmp_path, files)
    assert '"jobs.dueAt"' in message
    sides = "[{at: web/schema.prisma, as: columns}, {at: web/migrations, as: columns}]"
    write_files(tmp_path, {"contractlint.yaml": f"contracts: {{kept: {{declarations: {sides}}}}}"})
    (finding,) = check(tmp_path).findings
    assert any(place.label.endswith('lists "jobs.dueat" as `dueAt`') for place in finding.locations)
