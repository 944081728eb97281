"""What a model needs that its migrations lack, whichever notations the two are in."""

import posixpath
from collections.abc import Iterator

from contractlint.core.findings import Finding
from contractlint.notations.databases.catalog import MIGRATION_SUFFIXES, Located
from contractlint.notations.databases.rows import Column, listed_values, unknown_in
from contractlint.notations.table import files_below
from contractlint.project.checkout import Project
from contractlint.project.search import holds_name
from contractlint.shapes.model import Const
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize


def twin_columns(model: Located, stored: Located) -> Iterator[tuple[Column, Column]]:
    """Each column of a model that the table has, with the table's."""
    twins = {folded(name): column for name, column in stored.table.stored_columns().items()}
    for name, column in model.table.stored_columns().items():
        if twin := twins.get(folded(name)):
            yield column, twin


def lacking_columns(model: Located, stored: Located) -> list[Const]:
    """By their full names. None is known to be lacking in a table that may have more."""
    present = set(map(folded, stored.table.stored_columns()))
    return [
        Const(column.span, f"{name.rpartition('.')[0]}.{column.stored_name or column.name}")
        for name, column in model.table.stored_columns().items()
        if not stored.table.gap and folded(name) not in present and _needs_migration(model, column)
    ]


def _needs_migration(model: Located, column: Column) -> bool:
    """In Django, what a library adds depends on its version, and an unknown field may have no column."""
    if model.is_django and (column.span == model.table.span or unknown_in(column.shape)):
        return False
    return not column.stored_table


def values_written(model: Located, column: Column) -> dict[str | int, Const]:
    """In Django, not those of a key, those that only the migrations tell, or the empty one of `blank`."""
    values = listed_values(column.stored_shape or column.shape)
    if not model.is_django:
        return values
    if column.stored_name == f"{column.name}_id" or normalize(column.shape).unchecked:
        return {}
    return {value: const for value, const in values.items() if value != ""}


def models_without_table(
    project: Project, models: list[Located], paired: list[Located], schemas: list[str]
) -> list[Located]:
    """Those that lie beside a model with a table, and whose table no migration even mentions.

    A mention may be a view, or a statement that is not read.
    """

    def home(model: Located) -> tuple[str, str]:
        """A Prisma file lists all the models of its schema, so a neighbour has nothing to add."""
        place = model.path if model.path.endswith(".prisma") else posixpath.dirname(model.path)
        return place, model.table.notation.name

    homes = set(map(home, paired))
    others = [
        model
        for model in models
        if model not in paired
        and home(model) in homes
        # A subclass with no column of its own may live in its parent's table.
        and not all(column.stored_table for column in model.table.columns.values())
    ]
    files = (
        file
        for path in (schemas if others else ())
        for file in ([path] if project.is_file(path) else files_below(project, path, MIGRATION_SUFFIXES))
    )
    text = " ".join(project.source(file).text for file in files).lower().replace("_", "")
    return [
        model
        for model in others
        if (name := model.table.stored_name.lower().replace("_", ""))
        and not (holds_name(text, name) or holds_name(text, f"{name}s"))
    ]


def lacking_table(model: Located, schema: str) -> Finding:
    name = model.table.stored_name or model.table.name
    return Finding(
        code="field-drift",
        message=f"{model.fragment} needs the table `{name}`, which no migration in {schema} creates",
        locations=(model.table.span.locate("has no migration"),),
        subject=("table", name),
        rule=model.fragment,
        help="Write a migration for it.",
    )
