"""The SQL that code writes out, against the tables that it names."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from contractlint.audit.effects import Effect
from contractlint.audit.evidence.columns import tables_in
from contractlint.audit.inventory import Inventory
from contractlint.core.findings import Finding
from contractlint.notations.databases.catalog import MIGRATION_SUFFIXES, django_apps, model_files, sql_schemas
from contractlint.notations.databases.raw_sql.files import FileSql, read_sql
from contractlint.notations.databases.raw_sql.lacking import Tables
from contractlint.notations.databases.raw_sql.strings import QUERY_WORDS, SCHEMA_WORDS
from contractlint.project.paths import is_within
from contractlint.project.search import files_holding

_OTHER_CODE = (".sh", ".rb", ".php", ".java", ".kt", ".cs", ".ex", ".exs", ".xml", ".yaml", ".yml")
"""Such a file is not read, but may change a table."""


def find(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    project, product = inventory.project, inventory.product

    @cache
    def sql_of(path: str) -> FileSql:
        return next(iter(inventory.per_file("sql", path, list[FileSql], read_sql)), FileSql())

    schemas = sql_schemas(project, product)
    texts = [path for path in product if path.endswith(MIGRATION_SUFFIXES)]
    loose = [path for path in texts if not any(is_within(path, folder) for folder in schemas)]
    defining = files_holding(project, loose, *SCHEMA_WORDS)
    models = [*model_files(project, inventory.files), *chain(*django_apps(project, product).values())]
    asking = files_holding(project, loose, *QUERY_WORDS) if schemas or defining or models else []
    queries = [query for path in asking for query in sql_of(path).queries]
    if not queries:
        return
    tables = Tables(project, [*texts, *(path for path in product if path.endswith(_OTHER_CODE))], sql_of)
    for path in (*schemas, *models):
        for table in tables_in(inventory, path):
            tables.add_declared(table)
    for path in sorted(defining, key=lambda path: path.endswith(".sql")):
        tables.add_written(path)
    inventory.counts["queries"] = len(queries)
    inventory.counts["checked_queries"] = sum(any(map(tables.can_judge, query.uses)) for query in queries)
    yield from ((finding, Effect.FIELD) for finding in tables.findings(asking))
