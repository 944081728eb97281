"""The tables of a checkout, in any notation, and `as: columns`, which lists their columns."""

import posixpath
import re
from typing import Any

from msgspec import Struct

from contractlint.core.errors import Unresolved
from contractlint.languages.table import LANGUAGES, language_of
from contractlint.notations.databases.django_migrations.apps import migrations_of
from contractlint.notations.databases.rows import Table
from contractlint.notations.references import Found, Reference
from contractlint.notations.table import ORMS, load_reader, require_file, row_for, row_for_folder
from contractlint.notations.values import value_list
from contractlint.project.checkout import Project
from contractlint.project.paths import is_within
from contractlint.project.search import files_holding
from contractlint.shapes.model import Const, Shape, Unknown
from contractlint.shapes.names import folded

MIGRATION_SUFFIXES = (".sql", *(suffix for language in LANGUAGES for suffix in language.suffixes))
DIALECT_FOLDER = re.compile(r"postgres(?:ql)?|pg|sqlite3?|mysql|mariadb|mssql|oracle|cockroach(?:db)?", re.I)
_MIGRATIONS = re.compile(r"\D*migrat.*|drizzle", re.I)
"""A name that starts with a number is that of one migration."""
_OTHER_DATABASE = re.compile(r"(?:clickhouse|cassandra|bigquery|snowflake)[^/]*/", re.I)
"""Its SQL is not read."""
_WHOLE_SCHEMAS = ("schema.sql", "structure.sql")
_LEAST_IN_COMMON = 0.6


class Located(Struct, eq=False):
    """A table, and the reference that names it."""

    path: str
    fragment: str
    table: Table

    @property
    def is_django(self) -> bool:
        return self.table.notation.name == "Django"


def read(project: Project, reference: Reference) -> Found:
    """Each column as the database knows it, in lower case: `jobs.state`."""
    if reference.fragment:
        raise Unresolved(f"`as: columns` takes all the tables of a schema; remove `#{reference.fragment}`")
    tables = [found.table for found in tables_at(project, reference.path)]
    if not tables:
        raise Unresolved(f"{reference.path} declares no table")
    members: list[Shape] = [gap for table in tables if (gap := table.gap or table.stored_gap)]
    for table in tables:
        members += (Const(column.span, name) for name, column in table.stored_columns().items())
    return Found(value_list(reference.path, tables[0].span, members))


def tables_at(project: Project, path: str) -> list[Located]:
    """Of a file or a folder."""
    return [Located(path, *named) for named in _ask_reader(project, path, "tables_of")]


def unread_steps(project: Project, path: str) -> list[Unknown]:
    """The statements and operations of some migrations that were not understood, the latest first."""
    return _ask_reader(project, path, "doubts_of")[::-1]


def _ask_reader(project: Project, path: str, question: str) -> list[Any]:
    row = row_for_folder(project, path)
    if row is None:
        require_file(project, path)
        row = row_for(path)
    module = "databases.orms.reader" if row and row.language else row.module if row else ""
    answer = getattr(load_reader(module), question, None) if module else None
    return list(answer(project, path)) if answer else []


def model_files(project: Project, paths: list[str]) -> list[str]:
    """Those that may hold a model with migrations in SQL, which Django's are not."""
    signs = (sign for orm in ORMS if orm.module != "django" for sign in orm.signs)
    code = files_holding(project, filter(language_of, paths), *signs)
    return [*(path for path in paths if path.endswith(".prisma")), *code]


def django_apps(project: Project, paths: list[str]) -> dict[str, list[str]]:
    """For each folder of Django's migrations, the other files of its app that may hold a model."""
    apps: dict[str, list[str]] = {}
    code = [path for path in paths if path.endswith(".py")]
    for path in files_holding(project, files_holding(project, code, "django"), "Field(", "ForeignKey("):
        if (folder := migrations_of(project, path)) and not is_within(path, folder):
            apps.setdefault(folder, []).append(path)
    return apps


def match_models(
    models: list[Located], tables: list[Located], schemas: list[str]
) -> list[tuple[Located, Located]]:
    """A model belongs to the nearest of the schemas. Of one model for each dialect, the most alike counts."""
    by_name = {folded(stored.table.name): stored for stored in tables}
    best: dict[Located, tuple[float, Located]] = {}
    for model in models:
        stored = by_name.get(folded(model.table.stored_name))
        # Beside Alembic's folder, another is mostly what it has replaced.
        is_alchemy = model.table.notation.name == "SQLAlchemy"
        nearness = {
            schema: (
                len(posixpath.commonpath([schema, model.path])),
                is_alchemy and schema.endswith("versions"),
            )
            for schema in schemas
        }
        if stored and nearness[stored.path] == max(nearness.values()):
            ours, theirs = (set(map(folded, one.table.stored_columns())) for one in (model, stored))
            share = len(ours & theirs) / len(ours | theirs) if ours else 0
            if share >= best.get(stored, (_LEAST_IN_COMMON,))[0]:
                best[stored] = share, model
    return [(model, stored) for stored, (_, model) in best.items()]


def sql_schemas(project: Project, paths: list[str]) -> list[str]:
    """The folders of migrations among some files; without any, the files that hold a whole schema."""
    by_folder: dict[str, list[str]] = {}
    dumps = []
    for path in paths:
        if _OTHER_DATABASE.search(path):
            continue
        if (path.endswith(".sql") or language_of(path)) and (folder := _migrations_around(path)):
            by_folder.setdefault(folder, []).append(path)
        elif path.rpartition("/")[2] in _WHOLE_SCHEMAS:
            dumps.append(path)
    # Beside the folders that are named after a database, each other folder is a schema of its own.
    for folder in {posixpath.dirname(folder) for folder in by_folder} & by_folder.keys():
        for path in by_folder.pop(folder):
            name, _, rest = path[len(folder) + 1 :].partition("/")
            by_folder.setdefault(f"{folder}/{name}" if rest and name.isalpha() else folder, []).append(path)
    revised = _alembic_folders(project, paths)
    folders = (folder for folder, files in by_folder.items() if _is_sql(project, files))
    return [
        *revised,
        *(folder for folder in folders if not any(is_within(one, folder) for one in revised)),
    ] or dumps


def _alembic_folders(project: Project, paths: list[str]) -> list[str]:
    code = (path for path in paths if path.endswith(".py") and "/versions/" in f"/{path}")
    return sorted(
        {
            path[: path.rindex("versions/") + len("versions")]
            for path in files_holding(project, code, "down_revision")
        }
    )


def _migrations_around(path: str) -> str:
    folders = path.split("/")[:-1]
    end = max((place for place, name in enumerate(folders, 1) if _MIGRATIONS.fullmatch(name)), default=0)
    if end and folders[end:] and DIALECT_FOLDER.fullmatch(folders[end]):
        end += 1
    return "/".join(folders[:end])


def _is_sql(project: Project, files: list[str]) -> bool:
    """Migrations that mostly call a schema builder would leave every column unread."""
    has_sql_file = any(path.endswith(".sql") for path in files)
    return has_sql_file or len(files_holding(project, files, "CREATE TABLE", "ALTER TABLE")) * 2 > len(files)
