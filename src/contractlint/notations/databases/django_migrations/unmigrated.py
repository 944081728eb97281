"""The changes to Django's models that have no migration and break at run time, besides a new column."""

import posixpath
from collections.abc import Iterator

from contractlint.core.findings import Code, Finding
from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import find_member, member_of, own_classes
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import class_of, string
from contractlint.evaluate.origins.values import Class, Origin
from contractlint.notations.databases.catalog import Located
from contractlint.notations.databases.django_migrations.operations import state_in
from contractlint.notations.databases.django_migrations.state import MigratedModel
from contractlint.notations.databases.orms.django_lookup import app_label, is_to_many, unread_bases
from contractlint.notations.databases.orms.reader import origin_named, table_in
from contractlint.notations.django.models import ModelField, read_model
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent
from contractlint.project.search import files_holding

_OPTIONS = ("abstract", "app_label", "managed")
_BOUNDED = ("CharField", "SlugField", "EmailField", "URLField", "FileField", "ImageField")
"""The database does not enforce the length of a `TextField`."""


def namesakes(models: list[Located], tables: list[Located]) -> list[tuple[Located, Located]]:
    """Of two classes of one name, it is not known which the app loads."""
    pairs = []
    for stored in tables:
        names = (stored.table.name, stored.table.stored_name)
        match [model for model in models if (model.table.name, model.table.stored_name) == names]:
            case [model]:
                pairs.append((model, stored))
    return pairs


def new_models(project: Project, folder: str, models: list[Located], created: set[str]) -> list[Located]:
    """Those that the app surely loads and keeps a table for, and that no migration creates.

    `created` has the tables of all apps, since a model may have moved or been renamed, and kept its table.
    """
    state = state_in(project, folder)
    return [
        model
        for model in (() if state.doubt else models)
        if model.table.name.lower() not in state.models
        and model.table.stored_name not in created
        and _is_loaded(project, parent(folder), model.path)
        and isinstance(named := origin_named(project, model.path, model.fragment), Class)
        and _has_own_table(named)
    ]


def _is_loaded(project: Project, app: str, path: str) -> bool:
    """Django imports an app's `models`. Another module in that package must be imported by its neighbours."""
    package = child(app, "models")
    if path in (f"{package}.py", child(package, "__init__.py")):
        return True
    name = posixpath.basename(path).removesuffix(".py")
    neighbours = (file for file in project.files if file.startswith(f"{package}/") and file.endswith(".py"))
    imports = (f".{name} import", f"import {name}\n")
    return path.startswith(f"{package}/") and bool(files_holding(project, neighbours, *imports))


def _has_own_table(named: Class) -> bool:
    """A `Meta` may be inherited. A condition, a decorator or an unread base may keep the model out."""
    if named.span.locate().column > 1 or named.form.decorators or unread_bases(named):
        return False
    if not find_member(named, "Meta"):
        return True
    meta = class_of(member_of(named, "Meta", named.span))
    if meta is None or any(find_member(meta, option) for option in ("swappable", "proxy")):
        return False
    stated = {name: member_of(meta, name, named.span) for name in _OPTIONS if find_member(meta, name)}
    if "app_label" in stated and string(stated["app_label"]) != app_label(named):
        return False
    if "managed" in stated and not _is(stated["managed"], True):
        return False
    # Django resets `abstract` for a subclass, so only the model's own counts.
    is_own = any(entry.name == "Meta" for entry in named.form.definitions) and any(
        entry.name == "abstract" for entry in meta.form.definitions
    )
    return not is_own or _is(stated["abstract"], False)


def _is(value: Origin | None, truth: bool) -> bool:
    return value is not None and truth_of(value) is truth


def changed_fields(project: Project, model: Located, stored: Located) -> Iterator[Finding]:
    named = origin_named(project, model.path, model.fragment)
    migrated = state_in(project, stored.path).models[stored.table.name.lower()]
    if not isinstance(named, Class) or migrated.gap:
        return
    parents = (base for base in own_classes(named)[1:] if (table := table_in(base)) and not table.is_abstract)
    inherited = {name for base in parents for name in read_model(base).fields}
    for name, field in read_model(named).fields.items():
        if name not in inherited and field.call and field.call.is_from("django."):
            yield from _changed(model, field, migrated)
    if not (model.table.gap or model.table.stored_gap):
        yield from _removed(model, stored, named, migrated)


def _changed(model: Located, field: ModelField, migrated: MigratedModel) -> Iterator[Finding]:
    name, former = f"{model.fragment}.{field.name}", migrated.fields.get(field.name)
    if field.call and is_to_many(field.call):
        if former is None and field.options.is_complete and "through" not in field.options.given:
            message = f"{name} needs a table for its links, which no migration creates"
            yield _finding("field-drift", message, model, field.name, field.span, migrated.span)
        return
    old = former.declared(field.name) if former else None
    # A class of the checkout may set its options in a way that is not followed.
    if old is None or any(not one.call or one.call.own_class for one in (field, old)):
        return
    if field.options.flag("null") and old.options.flag("null", old.kind == "NullBooleanField") is False:
        message = f"{name} may be null, but its migrations leave the column NOT NULL"
        yield _finding("nullable-drift", message, model, field.name, field.span, old.span)
    longest, room = (one.options.number("max_length") for one in (field, old))
    if old.kind in _BOUNDED and longest and room and longest > room:
        message = f"{name} allows {longest} characters, but its migrations leave room for {room}"
        yield _finding("limit-drift", message, model, field.name, field.span, old.span)


def _removed(model: Located, stored: Located, named: Class, migrated: MigratedModel) -> Iterator[Finding]:
    """Django keeps a `default` out of the database, so only a `db_default` fills such a column."""
    present = model.table.stored_columns()
    for stored_name, column in stored.table.stored_columns().items():
        if stored_name in present or column.is_nullable or column.name in model.table.columns:
            continue
        old = migrated.fields[column.name].declared(column.name)
        if not (old and old.call and old.call.is_from("django.")) or find_member(named, column.name):
            continue
        is_filled_in = "db_default" in old.options.given or old.kind.endswith(("AutoField", "GeneratedField"))
        if not is_filled_in and old.options.flag("null") is False:
            message = (
                f"{model.fragment} has no field `{column.name}`, but its migrations leave the column "
                "NOT NULL, so every insert fails"
            )
            yield _finding("required-drift", message, model, column.name, model.table.span, old.span)


def _finding(code: Code, message: str, model: Located, field: str, now: Span, then: Span) -> Finding:
    return Finding(
        code=code,
        message=message,
        locations=(now.locate("the model"), then.locate("the migration")),
        subject=(model.table.stored_name, field),
        rule=model.fragment,
        field=field,
        help="Run `makemigrations`.",
    )
