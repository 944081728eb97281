"""Holds the replay of migrations to the state that Django builds, and to the tables that Alembic makes."""

from random import Random

import pytest
import sqlalchemy
from alembic.config import Config
from alembic.runtime.environment import EnvironmentContext
from alembic.script import ScriptDirectory
from django.db.migrations.loader import MigrationLoader
from django.db.models import NOT_PROVIDED
from django.test import override_settings

from contractlint.notations.databases.catalog import tables_at
from contractlint.notations.databases.rows import listed_strings, unknown_in
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.differential.python_applications import configure_django
from tests.support import write_files

SEEDS = range(10)
FIELDS = [
    "CharField(max_length=2",
    "CharField(max_length=4, default='a'",
    "CharField(max_length=5, choices=[('a', 'A'), ('b', 'B')]",
    "TextField(choices=[('Group', [('c', 'C'), ('d', 'D')])]",
    "IntegerField(default=1",
    "BooleanField(help_text=''",
]
COLUMNS = ["sa.Integer", "sa.String(3)", "sa.Text()", "sa.Boolean()"]


class History:
    """Draws changes that are valid for the tables as they then are."""

    def __init__(self, seed):
        self.random, self.tables, self.count = Random(seed), {}, 0
        self.pick = self.random.choice

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def change(self):
        table = self.pick([*self.tables, *self.tables, *self.tables, None])
        if table is None:
            self.tables[table := self.fresh("Table")] = [self.fresh("c"), self.fresh("c")]
            return self.create(table, self.tables[table])
        columns = self.tables[table]
        kind = self.pick(
            ["add", "add", "move", "drop", *["alter", "alter", "remove", "rename"] * bool(columns)]
        )
        if kind == "add":
            columns.append(self.fresh("c"))
            return self.add(table, columns[-1])
        if kind == "move":
            self.tables[new := self.fresh("Table")] = self.tables.pop(table)
            return self.move(table, new)
        if kind == "drop":
            del self.tables[table]
            return self.drop(table)
        column = self.pick(columns)
        if kind == "alter":
            return self.alter(table, column)
        columns.remove(column)
        if kind == "remove":
            return self.remove(table, column)
        columns.append(self.fresh("c"))
        return self.rename(table, column, columns[-1])

    def names(self, count):
        """Their order by name is not that in which they run."""
        return [f"m{number}" for number in self.random.sample(range(100), count)]


class DjangoHistory(History):
    def field(self):
        options = self.pick(["", ", null=True", f", db_column='{self.fresh('stored')}'"])
        return f"models.{self.pick(FIELDS)}{options})"

    def create(self, table, columns):
        fields = "".join(f"('{name}', {self.field()}), " for name in columns)
        options = self.pick(["", f", options={{'db_table': '{self.fresh('stored')}'}}"])
        key = "('id', models.AutoField(primary_key=True))"
        return f"migrations.CreateModel('{table}', [{key}, {fields}]{options})"

    def add(self, table, column):
        keeps = self.pick(["", ", preserve_default=False"])
        return (
            f"migrations.AddField(model_name='{table.lower()}', name='{column}', field={self.field()}{keeps})"
        )

    def alter(self, table, column):
        return f"migrations.AlterField('{table.lower()}', '{column}', {self.field()})"

    def remove(self, table, column):
        return f"migrations.RemoveField('{table}', name='{column}')"

    def rename(self, table, old, new):
        return f"migrations.RenameField('{table}', old_name='{old}', new_name='{new}')"

    def move(self, old, new):
        stored = self.pick([None, repr(new)])
        return f"migrations.RenameModel('{old}', '{new}'), migrations.AlterModelTable('{new}', {stored})"

    def drop(self, table):
        return f"migrations.DeleteModel(name='{table}')"

    def operation(self):
        only_stored = "database_operations=[migrations.DeleteModel('Table1')]"
        forms = ["{}", "{}", f"migrations.SeparateDatabaseAndState({only_stored}, state_operations=[{{}}])"]
        return self.pick([*forms, "migrations.RunSQL('', state_operations=[{}])"]).format(self.change())

    def files(self, app):
        names = self.names(7)
        steps = [[self.operation() for _ in range(4)] for _ in names]

        def text(before, operations, replaced=()):
            return (
                "from django.db import migrations, models\nclass Migration(migrations.Migration):\n"
                f"    replaces = {[(app, name) for name in replaced]}\n"
                f"    dependencies = {[(app, name) for name in before]}\n"
                f"    operations = [{', '.join(operations)}]\n"
            )

        files = {name: text(names[:at][-1:], steps[at]) for at, name in enumerate(names)}
        # The squash differs from what it replaces, which shows which of them ran.
        start = self.random.randrange(4)
        squashed = [*steps[start], *steps[start + 1], self.create("Squashed", [])]
        files["squash"] = text(names[:start][-1:], squashed, names[start : start + 2])
        if self.pick([True, False]):
            del files[names[start]], files[names[start + 1]]
        return {f"{app}/migrations/{name}.py": one for name, one in {"__init__": "", **files}.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_models_are_those_of_djangos_state(tmp_path, monkeypatch, seed):
    configure_django()
    app = f"migrated{seed}"
    write_files(tmp_path, {f"{app}/__init__.py": "", **DjangoHistory(seed).files(app)})
    monkeypatch.syspath_prepend(tmp_path)
    with override_settings(INSTALLED_APPS=[app]):
        real = {
            model.__name__: model._meta for model in MigrationLoader(None).project_state().apps.get_models()
        }
    ours = {found.fragment: found.table for found in tables_at(Project(str(tmp_path)), f"{app}/migrations")}
    assert ours.keys() == real.keys()
    for name, table in ours.items():
        assert (table.stored_name, table.gap) == (real[name].db_table, None)
        assert table.columns.keys() == {field.name for field in real[name].fields}
        for field in real[name].fields:
            column = table.columns[field.name]
            assert (column.stored_name, column.is_nullable) == (field.column, field.null)
            assert set(listed_strings(column.shape)) == {value for value, _ in field.flatchoices}
            assert (
                column.default.value if column.default and column.default.known else NOT_PROVIDED
            ) == field.default
            if field.max_length and not field.choices:
                assert judge(column.shape, "xxx").accepted == (field.max_length >= 3)


class AlembicHistory(History):
    def column(self, name):
        options = self.pick(["", ", nullable=False, server_default='1'", ", server_default=sa.text('0')"])
        return f"sa.Column('{name}', {self.pick(COLUMNS)}{options})"

    def batch(self, table, call):
        return f"with op.batch_alter_table('{table}') as batch:\n        batch.{call}"

    def create(self, table, columns):
        key = "sa.Column('id', sa.Integer, primary_key=True)"
        return f"op.create_table('{table}', {key}, {', '.join(map(self.column, columns))})"

    def add(self, table, column):
        plain = f"op.add_column('{table}', {self.column(column)})"
        in_sql = f"op.execute('ALTER TABLE {table} ADD COLUMN {column} INTEGER')"
        return self.pick([plain, in_sql, self.batch(table, f"add_column({self.column(column)})")])

    def alter(self, table, column):
        changes = ["nullable=True", "nullable=False", "server_default=None", "server_default='1'"]
        change = self.pick([*changes, f"type_={self.pick(COLUMNS)}"])
        return self.batch(table, f"alter_column('{column}', {change})")

    def remove(self, table, column):
        return self.batch(table, f"drop_column('{column}')")

    def rename(self, table, old, new):
        return self.batch(table, f"alter_column('{old}', new_column_name='{new}')")

    def move(self, old, new):
        return f"op.rename_table('{old}', '{new}')"

    def drop(self, table):
        return f"op.drop_table('{table}')"

    def files(self):
        names = self.names(7)
        return {
            f"alembic/versions/{name}.py": "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision = {name!r}\ndown_revision = {before!r}\ndef upgrade():\n"
            + "".join(f"    {self.change()}\n" for _ in range(4))
            + f"    {self.create(f'last_{name}', ['c'])}\n"
            f"def downgrade():\n    op.drop_table('last_{name}')\n"
            for before, name in zip([None, *names], names, strict=False)
        }


def upgraded(folder, connection):
    scripts = ScriptDirectory(str(folder))

    def steps(current, _):
        return scripts._upgrade_revs("head", current)

    with EnvironmentContext(Config(), scripts, fn=steps) as context:
        context.configure(connection=connection)
        context.run_migrations()
    inspector = sqlalchemy.inspect(connection)
    names = set(inspector.get_table_names()) - {"alembic_version"}
    return {name: {one["name"]: one for one in inspector.get_columns(name)} for name in names}


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_are_those_that_alembic_makes_in_sqlite(tmp_path, seed):
    write_files(tmp_path, AlembicHistory(seed).files())
    engine = sqlalchemy.create_engine("sqlite://", poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        real = upgraded(tmp_path / "alembic", connection)
    ours = {found.table.name: found.table for found in tables_at(Project(str(tmp_path)), "alembic/versions")}
    assert ours.keys() == real.keys()
    for name, table in ours.items():
        assert (table.columns.keys(), table.gap) == (real[name].keys(), None)
        for column in table.columns.values():
            theirs = real[name][column.name]
            assert unknown_in(column.shape) is None
            assert column.is_nullable == theirs["nullable"]
            assert (column.default is not None) == (theirs["default"] is not None or column.name == "id")
            for probe in ("text", 7, True):
                if theirs["type"].python_type is not bool or probe != 7:
                    assert judge(column.shape, probe).accepted == (type(probe) is theirs["type"].python_type)
