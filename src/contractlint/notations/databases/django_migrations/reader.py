"""Answers references into a folder of Django's migrations: `shop/migrations#Order.state`."""

from collections.abc import Iterator
from functools import partial

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.evaluate.origins.queries import string
from contractlint.notations.databases.django_migrations.operations import state_in
from contractlint.notations.databases.django_migrations.state import MigratedField, MigratedModel, State
from contractlint.notations.databases.orms.arguments import not_known
from contractlint.notations.databases.orms.django import column_of
from contractlint.notations.databases.orms.django_lookup import is_to_many
from contractlint.notations.databases.references import found_in
from contractlint.notations.databases.rows import (
    Column,
    Table,
    computed_default,
    database_notation,
    table_declaration,
)
from contractlint.notations.django.models import ModelField
from contractlint.notations.django.options import field_call
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project
from contractlint.shapes.model import Lazy, Shape, Union, Unknown, remembered
from contractlint.shapes.paths import parse_path

MIGRATIONS = database_notation("Django migrations")


def read(project: Project, reference: Reference) -> Found:
    state, path = state_in(project, reference.path), reference.path
    names = [model.name for model in state.models.values()]
    name, *rest = parse_path(reference.fragment) or (None,)
    if not isinstance(name, str):
        raise Unresolved(f"name a model of {path}, as in `{path}#{next(iter(names), 'Order')}`")
    model = state.models.get(name.lower())
    if model is None and state.doubt:
        raise Unreadable(state.doubt.reason, state.doubt.span)
    if model is None:
        raise Unresolved(f"{path} has no model `{name}`{suggestion(name, names)}")
    if not model.has_table:
        raise Unreadable(
            f"`{name}` is a proxy or is not managed, so no migration keeps its fields", model.span
        )
    return found_in(reference, table_declaration(_table(state, model)), tuple(rest))


def symbols(project: Project, path: str) -> list[str]:
    return [name for name, _ in tables_of(project, path)]


def tables_of(project: Project, path: str) -> Iterator[tuple[str, Table]]:
    state = state_in(project, path)
    return ((model.name, _table(state, model)) for model in state.models.values() if model.has_table)


def doubts_of(project: Project, path: str) -> list[Unknown]:
    doubt = state_in(project, path).doubt
    return [doubt] if doubt else []


def symbol_span(project: Project, reference: Reference) -> Span:
    raise Unreadable(f"a model may be spread over all of {reference.path}; leave out `#{reference.fragment}`")


def _table(state: State, model: MigratedModel) -> Table:
    def build() -> Table:
        usual = f"{state.label}_{model.name.lower()}"
        stored_name = usual if model.stored_name is None else model.stored_name
        columns = (_column(state, model, name, field) for name, field in model.fields.items())
        by_name = {column.name: column for column in columns if column}
        return Table(model.name, model.span, MIGRATIONS, by_name, model.gap, stored_name)

    return remembered(state, model, build)


def _column(state: State, model: MigratedModel, name: str, migrated: MigratedField) -> Column | None:
    call, field = field_call(migrated.origin), migrated.declared(name)
    if call and (is_to_many(call) or "CompositePrimaryKey" in call.kinds):
        return None
    if field is None:
        unknown = migrated.doubt or not_known(migrated.origin.span, "the type of the field")
        stored_name = f"{name}_id" if call and "on_delete" in call.options.given else name
        return Column(name, migrated.span, unknown, False, computed_default(migrated.span), stored_name)
    column = column_of(migrated.migration, field)
    if field.is_relation and (related := _related(state, model, field)):
        # The models in code may have moved on, so a key within the app is that of the migrations.
        column.shape = Union(field.span, (Lazy(field.span, partial(_key, state, related, field)),))
    return column


def _related(state: State, model: MigratedModel, field: ModelField) -> MigratedModel | None:
    target = string(field.call.site.argument(0, "to")) if field.call else None
    app, _, name = (target or "").lower().rpartition(".")
    if app not in ("", state.label.lower()):
        return None
    related = model if name == "self" else state.models.get(name) or state.renamed.get(name)
    return related if related and not related.is_proxy else None


def _key(state: State, related: MigratedModel, link: ModelField) -> Shape:
    stated = string(link.options.given.get("to_field"))
    for name, column in _table(state, related).columns.items():
        field = related.fields[name].declared(name)
        if name == stated if stated else field and field.options.flag("primary_key"):
            return column.shape
    return not_known(link.options.span, "the key of the model in")
