"""The fields of a Django model, each with the shape that its value has in JSON."""

from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import attributes, find_member, member_of, outside_bases
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import call_of, class_of, library_names
from contractlint.evaluate.origins.values import Class, Literal, Origin, Unknown, alternatives, items_of
from contractlint.notations.django.choices import choices_of
from contractlint.notations.django.options import FieldCall, Options, field_call
from contractlint.shapes.model import Anything, Array, Boolean, Lazy, Number, Shape, String, remembered, union

TEXT_FORMATS: dict[str, str | None] = {
    **dict.fromkeys(("CharField", "TextField", "SlugField", "RegexField", "FilePathField"), None),
    **dict.fromkeys(("GenericIPAddressField", "IPAddressField", "DurationField", "TimeField"), None),
    "EmailField": "email",
    "URLField": "uri",
    "UUIDField": "uuid",
    "DateField": "date",
    "DateTimeField": "date-time",
}
FILE_KINDS = ("FileField", "ImageField")
TO_ONE = (
    "ForeignKey",
    "OneToOneField",
    "TreeForeignKey",
    "TreeOneToOneField",
    "AutoOneToOneField",
    "ParentalKey",
)
_TO_MANY = ("ManyToManyField", "TreeManyToManyField")
_BARE_BASES = ("django.db.models.Model", "django.db.models.base.Model", "typing.Generic", "abc.ABC")
_NOT_COLUMNS = ("GenericForeignKey", "GenericRelation", "ImageSpecField", "AuditlogHistoryField")


class ModelField(Struct, eq=False):
    name: str
    span: Span
    kind: str
    """The name of Django's class for it."""
    shape: Shape
    """Without null. A relation has that of the other model's primary key."""
    options: Options
    call: FieldCall | None = None
    """None for the key that Django adds."""

    @property
    def is_relation(self) -> bool:
        return self.kind in (*TO_ONE, *_TO_MANY) or "on_delete" in self.options.given

    @property
    def is_editable(self) -> bool:
        is_automatic = any(self.options.flag(name) for name in ("auto_now", "auto_now_add"))
        is_generated = self.kind.endswith(("AutoField", "GeneratedField"))
        return not is_automatic and not is_generated and self.options.flag("editable", True) is not False


class Model(Struct, eq=False):
    fields: dict[str, ModelField] = {}
    is_complete: bool = True
    """False if a library's base class may add fields."""

    @property
    def primary_key(self) -> ModelField | None:
        return next((field for field in self.fields.values() if field.options.flag("primary_key")), None)


def read_model(named: Class) -> Model:
    return remembered(named.form, "model", partial(_read_model, named))


def scalar_shape(kind: str, options: Options) -> Shape | None:
    """Models and serializers have the same names for their plain fields."""
    span = options.span
    if kind in TEXT_FORMATS:
        longest = options.number("max_length") if kind != "UUIDField" else None
        return String(
            span, options.number("min_length") or 0, longest, format=TEXT_FORMATS[kind], implied=True
        )
    if kind.endswith(("IntegerField", "AutoField", "FloatField")):
        least = _limit(options, "min_value", "MinValueValidator")
        least = 0 if least is None and kind.startswith("Positive") else least
        return Number(span, kind != "FloatField", least, _limit(options, "max_value", "MaxValueValidator"))
    return Boolean(span) if kind.endswith("BooleanField") else None


def _limit(options: Options, keyword: str, validator: str) -> Any:
    for item in items_of(options.given["validators"]) if "validators" in options.given else ():
        site = call_of(item, f"django.core.validators.{validator}")
        match alternatives(site.argument(0, "limit_value")) if site else []:
            case [Literal(value=int() | float() as value)]:
                return value
    return options.number(keyword)


def _read_model(named: Class) -> Model:
    bases = outside_bases(named)
    model = Model(is_complete=all(not library_names(base).isdisjoint(_BARE_BASES) for base in bases))
    for definition, value in attributes(named):
        if field := declared_field(definition.name, definition.span, value):
            model.fields[definition.name] = field
        else:
            model.fields.pop(definition.name, None)
            model.is_complete &= not isinstance(value, Unknown)
    # A property or a method in a subclass takes the place of a field.
    members = {name: find_member(named, name) for name in model.fields}
    model.fields = {
        name: model.fields[name] for name, found in members.items() if found and found[1].kind == "variable"
    }
    if model.primary_key is None and model.is_complete and not has_composite_key(named):
        span = named.name_span
        options = Options(span, {"primary_key": Literal(span, True)})
        model.fields = {"id": ModelField("id", span, "AutoField", Number(span, True), options)} | model.fields
    return model


def has_composite_key(named: Class) -> bool:
    key = member_of(named, "pk", named.span)
    return call_of(key, "django.db.models.CompositePrimaryKey") is not None


def declared_field(name: str, span: Span, value: Origin) -> ModelField | None:
    """None for a value that is no field."""
    encrypted = call_of(value, "django_cryptography.fields.encrypt")
    call = field_call(encrypted.argument(0) if encrypted else value)
    kind = kind_of(call) if call else None
    if call is None or kind is None or _is_private(call):
        return None
    return ModelField(name, span, kind, Lazy(span, partial(_shape_of, kind, call)), call.options, call)


def _is_private(call: FieldCall) -> bool:
    """Such a field only computes a value from others, and has no column."""
    hook = find_member(call.own_class, "contribute_to_class") if call.own_class else None
    calls = flow_of(hook[1].form).calls if hook else ()
    sites = (hook[0].frame.site(one) for one in calls if hook and one.keywords)
    return any(getattr(site.keyword("private_only"), "value", None) is True for site in sites)


def kind_of(call: FieldCall) -> str | None:
    """None for a manager or any other attribute. Other people's fields are told by how their names end."""
    kinds = (
        kind
        for kind in call.kinds
        if kind.endswith(("Field", "ForeignKey", "ParentalKey")) and kind not in _NOT_COLUMNS
    )
    return next(kinds, None)


def _shape_of(kind: str, call: FieldCall) -> Shape:
    span = call.site.span
    if kind in (*TO_ONE, *_TO_MANY):
        key = key_shape(
            None if "to_field" in call.options.given else class_of(call.site.argument(0, "to")), span
        )
        return Array(span, key) if kind in _TO_MANY else key
    if choices := choices_of(call.options.given.get("choices")):
        return choices if call.is_from("django.") else Anything(span)
    if kind == "ArrayField":
        inner = field_call(call.site.argument(0, "base_field"))
        inner_kind = kind_of(inner) if inner else None
        return Array(span, _shape_of(inner_kind, inner) if inner and inner_kind else Anything(span))
    return (scalar_shape(kind, call.options) if call.is_from("django.") else None) or Anything(span)


def key_shape(named: Class | None, span: Span) -> Shape:
    """That of a model's primary key."""
    key = read_model(named).primary_key if named else None
    shape = scalar_shape(key.kind, key.options) if key else None
    return replace(shape, span=span) if shape else union(span, Number(span, True), String(span))
