"""What a Django model refers to: its bases in libraries, the models that it names, and its migrations."""

import re
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.evaluate.origins.classes import outside_bases, own_classes
from contractlint.evaluate.origins.queries import call_of, class_of, is_from, library_names, string
from contractlint.evaluate.origins.search import modules_mentioning, paths_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class, Library, Origin, Site, Tracing
from contractlint.notations.databases.django_migrations.apps import label_of, migrations_of
from contractlint.notations.databases.django_migrations.operations import state_in
from contractlint.notations.databases.django_migrations.state import MigratedModel
from contractlint.notations.databases.orms.library_bases import (
    COUNTING_PACKAGES,
    DJANGO_BASES,
    DJANGO_MIXINS,
    Inherited,
    short_names,
)
from contractlint.notations.django.models import ModelField, read_model
from contractlint.notations.django.options import FieldCall, field_call
from contractlint.notations.table import READERS
from contractlint.shapes.model import remembered

_SETTINGS = "django.conf.settings"
_USER_MODEL = ("django.conf.settings.AUTH_USER_MODEL", "django.contrib.auth.get_user_model()")
_NAMES_USER = re.compile(r"(?:\(|\bto=)\s*settings\.AUTH_USER_MODEL\s*[,)]")
_OWN_APPS = ("auth", "contenttypes", "sites")


def is_model(named: Class) -> bool:
    """One whose base is not read is told by its fields. Forms have fields of the same names."""
    names = _base_names(named, named)
    if any(name in DJANGO_BASES for name in names):
        return True
    calls = (field.call for field in read_model(named).fields.values() if field.call)
    # One of Django's expressions has a field for its result.
    return not any(name.startswith("django.") for name in names) and any(
        call.is_from("django.db.") for call in calls
    )


def inherited_fields(named: Origin) -> dict[str, Inherited]:
    bases = (DJANGO_BASES.get(name, {}) for name in _base_names(named, named))
    return {name: field for fields in bases for name, field in fields.items()}


def unread_bases(named: Class) -> list[Origin]:
    known = {*DJANGO_BASES, *DJANGO_MIXINS}
    return [base for base in outside_bases(named) if known.isdisjoint(_base_names(base, named))]


def _base_names(base: Origin, model: Origin) -> list[str]:
    """`get_user_model()` gives Django's own user, unless a setting names another."""
    names = short_names(library_names(base))
    if isinstance(model, Class) and "django.get_user_model()" in names:
        tracer = model.frame.tracer.project.service(Tracer)
        return names if _settings(tracer, "AUTH_USER_MODEL") else [*names, "django.User"]
    return names


def related_model(owner: Class, field: Site) -> Origin | None:
    """It may be named by a string, or by a setting."""
    tracer, target = owner.frame.tracer.project.service(Tracer), field.argument(0, "to")
    if target is None:
        return None
    # A project may read the setting through an object of its own.
    is_user = is_from(target, *_USER_MODEL) or (not string(target) and _NAMES_USER.search(field.span.text))
    target = target if is_user else setting_behind(tracer, target)
    name = string(target)
    if is_user:
        settings = {string(value) for value in _settings(tracer, "AUTH_USER_MODEL")}
        name = settings.pop() if len(settings) == 1 else None if settings else "auth.User"
    elif name is None:
        return class_of(target) or target
    if name is None or name == "self":
        return owner if name else None
    app, _, model = name.rpartition(".")
    if app in (*_OWN_APPS, *COUNTING_PACKAGES):
        return Library(target.span, f"django.contrib.{name}" if app in _OWN_APPS else name)
    found = _models_named(tracer, model, f"class {model}(") or _models_named(tracer, model, "django")
    label = app or app_label(owner)
    found = [named for named in found if app_label(named) == label] or found
    home = f"/{app}/" if app else "/" + owner.span.source.path.partition("models")[0]
    return next((named for named in found if len(found) == 1 or home in f"/{named.span.source.path}"), None)


def app_label(named: Class) -> str:
    return label_of(named.frame.tracer.project, named.span.source.path)


def migrated_fields(named: Class) -> dict[str, ModelField] | None:
    """The fields that the migrations give a model and its parents. None unless they are all known."""
    return remembered(named.form, "migrated fields", lambda: _migrated_fields(named))


def _migrated_fields(named: Class) -> dict[str, ModelField] | None:
    models = [_migrated(one) for one in own_classes(named)]
    if models[0] is None or any(model.gap for model in models if model):
        return None
    stated = {name: field for model in reversed(models) if model for name, field in model.fields.items()}
    calls = {name: field_call(field.origin) for name, field in stated.items()}
    fields = {
        name: stated[name].declared(name) for name, call in calls.items() if not (call and is_to_many(call))
    }
    return None if None in fields.values() else {name: field for name, field in fields.items() if field}


def is_to_many(call: FieldCall) -> bool:
    """It has a table of its own, and no column."""
    if call.is_from("taggit.") or ("TagField" in call.kinds and call.is_from("tagulous.")):
        return True
    return "through" in call.options.given or any(kind.endswith("ManyToManyField") for kind in call.kinds)


def _migrated(named: Class) -> MigratedModel | None:
    project = named.frame.tracer.project
    folder = migrations_of(project, named.span.source.path)
    with suppress(InputError):  # A reference to the migrations reports what is broken in them.
        model = state_in(project, folder).models.get(named.form.name.lower()) if folder else None
        return model if model and model.has_table else None
    return None


def setting_behind(tracer: Tracing, origin: Origin) -> Origin:
    """What a setting holds, if just one file sets it, or its default if none does; else the origin itself."""
    name, default = origin.name.removeprefix(f"{_SETTINGS}.") if isinstance(origin, Library) else "", None
    if (site := call_of(origin, "builtins.getattr")) and is_from(site.argument(0), _SETTINGS):
        name, default = string(site.argument(1)) or "", site.argument(2)
    if not name.isidentifier():
        return origin
    # An app often keeps what it has looked up under the setting's own name.
    found = [value for value in _settings(tracer.project.service(Tracer), name) if value is not origin]
    return found[0] if len(found) == 1 else default if default and not found else origin


def _settings(tracer: Tracer, name: str) -> list[Origin]:
    return _declared(tracer, name, f"{name} =", f"{name}:")


def _models_named(tracer: Tracer, name: str, needle: str) -> list[Class]:
    declared = (named for named in _declared(tracer, name, needle) if isinstance(named, Class))
    return [named for named in declared if is_model(named)]


def _declared(tracer: Tracer, name: str, *needles: str) -> list[Origin]:
    """The top-level values of this name in the whole checkout. Django ignores the case of a model's name."""
    paths = [path for path in tracer.project.files if path.endswith(READERS["python.reader"])]
    declaration = re.compile(rf"^[ \t]*(?:class )?{re.escape(name)}\b", re.I | re.M)
    return [
        tracer.origin_of(definition, definition.span)
        for path in paths_mentioning(tracer.project, paths, *needles)
        if declaration.search(tracer.project.source(path).text)
        for module in modules_mentioning(tracer, [path], *needles)
        for definition in module.outline()
        if definition.name == name or (definition.kind == "class" and definition.name.lower() == name.lower())
    ]
