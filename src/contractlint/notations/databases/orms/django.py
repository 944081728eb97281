"""Django's models, as rows. A foreign key holds the key of the other row."""

from functools import partial

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import find_member
from contractlint.evaluate.origins.queries import class_of, is_from, library_names, string
from contractlint.evaluate.origins.search import modules_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class, Library, Origin
from contractlint.notations.databases.orms.arguments import not_known
from contractlint.notations.databases.rows import (
    Column,
    Table,
    computed_default,
    database_notation,
    formatted,
    whole_number,
)
from contractlint.notations.django.choices import choices_of
from contractlint.notations.django.models import FILE_KINDS, ModelField, read_model, scalar_shape
from contractlint.notations.django.options import FieldCall, field_call
from contractlint.notations.table import READERS
from contractlint.shapes.model import Anything, Boolean, Const, Default, Lazy, Shape, String, Union, Unknown

DJANGO = database_notation("Django")
_ABSTRACT_USER = "django.contrib.auth.models.AbstractUser"
_BASES = (
    *("django.db.models.Model", "django.db.models.base.Model", "django.contrib.gis.db.models.Model"),
    *(_ABSTRACT_USER, "django.contrib.auth.models.AbstractBaseUser"),
    "django.contrib.auth.base_user.AbstractBaseUser",
)
_USER_MODEL = ("django.conf.settings.AUTH_USER_MODEL", "django.contrib.auth.get_user_model()")
_AS_TEXT = (*FILE_KINDS, "DecimalField", "BinaryField")


def read_table(origin: Origin) -> Table | None:
    if not isinstance(origin, Class) or not origin.form.bases:
        return None
    model = read_model(origin)
    if not is_from(origin, *_BASES) and not any(map(_is_column, model.fields.values())):
        return None
    span = origin.name_span
    fields = (field for field in model.fields.values() if not field.kind.endswith("ManyToManyField"))
    table = Table(origin.form.name, span, DJANGO, {field.name: _column(origin, field) for field in fields})
    bases = library_names(origin)
    if _ABSTRACT_USER in bases and bases <= set(_BASES):
        inherited = _user_columns(span, has_key=model.primary_key is not None)
        # A subclass drops an inherited field by setting it to None.
        table.columns |= {column.name: column for column in inherited if not find_member(origin, column.name)}
    elif not model.is_complete:
        table.gap = Unknown(span, f"a base class of `{table.name}` that is not read may add fields")
    return table


def _user_columns(span: Span, *, has_key: bool) -> list[Column]:
    """Those of `AbstractUser`."""
    filled_in, moment = computed_default(span), formatted("date-time")(span)
    lengths = {"first_name": 150, "last_name": 150, "email": 254}
    flags = {"is_superuser": False, "is_staff": False, "is_active": True}
    return [
        *([] if has_key else [Column("id", span, whole_number(span), default=filled_in)]),
        Column("username", span, String(span, max_length=150)),
        Column("password", span, String(span, max_length=128)),
        Column("last_login", span, moment, is_nullable=True),
        Column("date_joined", span, moment, default=filled_in),
        *(Column(name, span, String(span, 0, most), default=filled_in) for name, most in lengths.items()),
        *(Column(name, span, Boolean(span), default=Default(on, span)) for name, on in flags.items()),
    ]


def _is_column(field: ModelField) -> bool:
    """Forms and serializers have fields of the same names."""
    return field.call is not None and field.call.is_from("django.db.")


def _column(owner: Class, field: ModelField) -> Column:
    options = field.options
    is_nullable = options.flag("null", field.kind == "NullBooleanField")
    if is_nullable is None:
        return Column(field.name, field.span, not_known(options.span, "what is set by"))
    shape = Lazy(options.span, partial(_shape, owner, field))
    column = Column(field.name, field.span, shape, is_nullable, options.default())
    column.stored_name = string(options.given.get("db_column")) or field.name + "_id" * field.is_relation
    is_filled_in = not field.is_editable or options.flag("blank") or "db_default" in options.given
    if column.default is None and is_filled_in and not is_nullable:
        column.default = computed_default(options.span)
    return column


def _shape(owner: Class, field: ModelField) -> Shape:
    """Where a serializer lets any value pass, a row must say that it is not known."""
    options = field.options
    if field.is_relation and field.call:
        return _key_shape(owner, field.call)
    if field.kind == "GeneratedField" and (output := field_call(options.given.get("output_field"))):
        shapes = (scalar_shape(kind, output.options) for kind in output.kinds if output.is_from("django."))
        return next(filter(None, shapes), not_known(options.span, "the type of the field"))
    if "choices" in options.given:
        choices = choices_of(options.given["choices"])
        if choices is None:
            return not_known(options.given["choices"].span, "the list of choices")
        may_be_empty = options.flag("blank") and not options.flag("null") and "Integer" not in field.kind
        return Union(choices.span, (choices, Const(options.span, ""))) if may_be_empty else choices
    shape = field.shape.force() if isinstance(field.shape, Lazy) else field.shape
    if field.kind in _AS_TEXT:
        return String(options.span)
    if isinstance(shape, Anything) and field.kind not in ("JSONField", "HStoreField"):
        return not_known(options.span, "the type of the field")
    return shape


def _key_shape(owner: Class, relation: FieldCall) -> Shape:
    """That of the field which a foreign key points at."""
    span, target = relation.site.span, relation.site.argument(0, "to")
    related = _related_model(owner, target) if target else None
    if isinstance(related, Class):
        model, name = read_model(related), string(relation.options.given.get("to_field"))
        if key := model.fields.get(name) if name else model.primary_key:
            return Union(span, (Lazy(span, partial(_shape, related, key)),))
    names = library_names(related)
    # Django's own models count their rows.
    is_counted = names and all(name.startswith("django.") for name in names)
    return whole_number(span) if is_counted else not_known(span, "the key of the model in")


def _related_model(owner: Class, target: Origin) -> Origin | None:
    """It may be named by a string, or by a setting."""
    tracer = owner.frame.tracer.project.service(Tracer)
    name = string(target)
    if is_from(target, *_USER_MODEL):
        settings = {string(value) for value in _declared(tracer, "AUTH_USER_MODEL", "AUTH_USER_MODEL =")}
        name = settings.pop() if len(settings) == 1 else None if settings else "auth.User"
    elif name is None:
        return class_of(target) or target
    if name is None or name == "self":
        return owner if name else None
    app, _, model = name.rpartition(".")
    if app in ("auth", "contenttypes", "sites"):
        return Library(target.span, f"django.contrib.{name}")
    found = [named for named in _declared(tracer, model, f"class {model}(") if is_from(named, *_BASES)]
    home = f"/{app}/" if app else "/" + owner.span.source.path.partition("models")[0]
    return next((named for named in found if len(found) == 1 or home in f"/{named.span.source.path}"), None)


def _declared(tracer: Tracer, name: str, needle: str) -> list[Origin]:
    """The top-level values of this name in the whole checkout."""
    paths = [path for path in tracer.project.files if path.endswith(READERS["python.reader"])]
    return [
        tracer.origin_of(definition, definition.span)
        for module in modules_mentioning(tracer, paths, needle)
        for definition in module.outline()
        if definition.name == name
    ]
