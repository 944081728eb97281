"""How many of a repository's tables a database reader understands in every part.

    python benchmarks/table_rate.py DIR NOTATION

The notations are Django, "Django migrations", SQLAlchemy, Alembic, Drizzle, TypeORM, Prisma and SQL.

A table is whole if each column is understood to its leaves, and nothing unread may add another. A warning
leaves it whole, and is counted apart: an odd `CHECK`, or a part of a Django model that only its migrations
tell. Tests are left out. Each cause is printed.
"""

import re
import sys

from read_rate import parts_of

from contractlint.languages.table import language_of
from contractlint.notations.databases.catalog import django_apps, sql_schemas, tables_at
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unchecked, Unknown

TESTS = re.compile(r"(?:^|[/._])(?:tests?|testapp|conftest|spec|fixtures)[/._]")


def schemas_in(project: Project, notation: str) -> list[str]:
    files = [path for path in project.files if not TESTS.search(path)]
    if notation == "SQL":
        return sql_schemas(project, files)
    if notation == "Alembic":
        return [path for path in sql_schemas(project, files) if path.endswith("versions")]
    if notation == "Django migrations":
        return list(django_apps(project, files))
    if notation == "Prisma":
        return [path for path in files if path.endswith(".prisma")]
    if notation in ("Django", "SQLAlchemy"):
        # A migration may hold an old copy of a model.
        return [
            path
            for path in files
            if path.endswith(".py") and not re.search("(?:migrations?|alembic|versions)/", path)
        ]
    return [path for path in files if path.endswith((".ts", ".js")) and language_of(path)]


def main(folder: str, notation: str) -> None:
    project = Project(folder)
    found = (located.table for path in schemas_in(project, notation) for located in tables_at(project, path))
    # Each file of a Prisma schema leads to the models of them all.
    wanted = (table for table in found if table.notation.name == notation.replace("Alembic", "SQL"))
    tables = list({(table.name, repr(table.span)): table for table in wanted}.values())
    whole = warned = 0
    for table in tables:
        parts = [part for column in table.stored_columns().values() for part in parts_of(column.shape)]
        # A Django model has such a gap only where its migrations have listed the columns.
        stored_gap = None if notation == "Django" else table.stored_gap
        gaps = [part for part in (table.gap, stored_gap, *parts) if isinstance(part, Unknown)]
        whole += not gaps
        warned += not gaps and (bool(table.stored_gap) or any(isinstance(part, Unchecked) for part in parts))
        for cause in dict.fromkeys(f"{gap.reason} @ {gap.span!r}" for gap in gaps):
            print(f"{table.name}\t{cause}")
    print(f"read whole: {whole} of {len(tables)}, {whole / max(len(tables), 1):.1%}; {warned} with a warning")


if __name__ == "__main__":
    main(*sys.argv[1:])
