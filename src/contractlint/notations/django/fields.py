"""One field of a serializer, declared in its body or taken from its model."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import find_member
from contractlint.evaluate.origins.orms import queried_model
from contractlint.evaluate.origins.queries import string
from contractlint.evaluate.origins.values import Class, Literal
from contractlint.notations.django.choices import choices_of
from contractlint.notations.django.models import FILE_KINDS, ModelField, key_shape, scalar_shape
from contractlint.notations.django.options import FieldCall, Options, field_call
from contractlint.notations.views import Views
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Coerced,
    Const,
    Field,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    Union,
    nullable,
    union,
)

_READ_ONLY_KINDS = (
    "SerializerMethodField",
    "ReadOnlyField",
    "StringRelatedField",
    "HyperlinkedIdentityField",
)
_WRITTEN_AS_TEXT = ("StringRelatedField", "HyperlinkedIdentityField", "HyperlinkedRelatedField")
_BOOLEAN_WORDS = frozenset({"t", "y", "yes", "true", "on", "1", "f", "n", "no", "false", "off", "0"})


class SerializerField(Struct, eq=False):
    """Either half is None if the field is only read or only written."""

    read: Field | None
    written: Field | None


Nested = Callable[[FieldCall], Views | None]
"""Gives the shapes of a call that makes a serializer, and None for any other."""


def declared_field(
    name: str, span: Span, call: FieldCall, nested: Nested, *, is_of_model: bool
) -> SerializerField:
    options = call.options
    if "HiddenField" in call.kinds:
        return SerializerField(None, None)
    if not set(_READ_ONLY_KINDS).isdisjoint(call.kinds):
        options = replace(options, given=options.given | {"read_only": Literal(span, True)})
    # A library's own field may be optional or read-only whatever it is given.
    is_required = call.is_from("rest_framework.") and "default" not in options.given
    field = with_options(name, span, _views(call, nested), options, is_required=is_required)
    if field.written and "." in (string(options.given.get("source")) or ""):
        field.written.optional = options.flag("allow_null") is False
    if field.written and options.flag("required", True) is False and options.flag("allow_null") is False:
        # The library skips such a field where the object lacks it, as a dictionary may.
        field.written.optional |= "default" not in options.given and not is_of_model
    return field


def model_field(found: ModelField, overrides: Options, name: str, span: Span) -> SerializerField:
    """`overrides` come from `extra_kwargs` and `read_only_fields`."""
    own = found.options
    implied = {"allow_null": own.given.get("null"), "allow_blank": own.given.get("blank")}
    implied["read_only"] = None if found.is_editable else Literal(span, True)
    given = {key: value for key, value in implied.items() if value} | overrides.given
    options = Options(span, given, own.is_complete and overrides.is_complete)
    has_default = any(key in options.given or key in own.given for key in ("default", "db_default"))
    is_required = not has_default and own.flag("blank") is False and own.flag("null") is False
    shape = found.shape.force() if isinstance(found.shape, Lazy) else found.shape
    field = with_options(name, span, _plain(found.kind, shape, options), options, is_required=is_required)
    if field.read and not field.read.default:
        field.read.default = own.default()
    return field


def unknown_field(name: str, span: Span) -> SerializerField:
    return SerializerField(
        Field(name, span, Anything(span), optional=True), Field(name, span, Anything(span))
    )


def with_options(
    name: str, span: Span, views: Views, options: Options, *, is_required: bool
) -> SerializerField:
    """Where an option may be either, the field gets the benefit of the doubt."""
    reads, writes = views.reads, views.writes
    allows_null = options.flag("allow_null")
    reads = reads if allows_null is False else nullable(reads)
    writes = nullable(writes) if allows_null and not isinstance(writes, Anything) else writes
    is_optional = not options.flag("required", is_required) or options.flag("read_only") is None
    return SerializerField(
        None if options.flag("read_only") else Field(name, span, reads, is_optional, options.default()),
        None if options.flag("write_only") else Field(name, span, writes),
    )


def _views(call: FieldCall, nested: Nested) -> Views:
    span = call.site.span
    if found := nested(call):
        return found
    known = (kind for kind in call.kinds if kind.endswith("Field") or kind == "ListSerializer")
    views = _by_kind(next(known, "") if call.is_from("rest_framework.") else "", call, nested)
    if call.own_class:
        views = Views(
            Anything(span)
            if _overrides(call.own_class, "to_internal_value", "run_validation")
            else views.reads,
            Anything(span) if _overrides(call.own_class, "to_representation") else views.writes,
        )
    is_many = call.options.flag("many")
    if is_many is None and any(kind.endswith("RelatedField") for kind in call.kinds):
        return Views(Anything(span), Anything(span))
    return Views(Array(span, views.reads), Array(span, views.writes)) if is_many else views


def _overrides(named: Class, *methods: str) -> bool:
    return any(find_member(named, method) for method in methods)


def _by_kind(kind: str, call: FieldCall, nested: Nested) -> Views:
    span, options = call.site.span, call.options
    if kind in ("ListField", "ListSerializer", "DictField"):
        child = _child(call, nested)
        if kind == "DictField":
            return Views(Object(span, extra=child.reads), Object(span, extra=child.writes))
        return Views(Array(span, child.reads), Array(span, child.writes))
    if kind in ("ChoiceField", "MultipleChoiceField"):
        views = _plain(kind, choices_of(call.site.argument(0, "choices")) or Anything(span), options)
        return views if kind == "ChoiceField" else Views(Array(span, views.reads), Array(span, views.writes))
    if kind in _WRITTEN_AS_TEXT:
        return Views(String(span), String(span))
    if kind == "PrimaryKeyRelatedField":
        return _plain(kind, key_shape(queried_model(options.given.get("queryset")), span), options)
    return _plain(kind, scalar_shape(kind, options) or Anything(span), options)


def _child(call: FieldCall, nested: Nested) -> Views:
    child = field_call(call.options.given.get("child"))
    if child is None:
        return Views(Anything(call.site.span), Anything(call.site.span))
    views = _views(child, nested)
    return views if child.options.flag("allow_null") is False else Views(nullable(views.reads), views.writes)


def _plain(kind: str, shape: Shape, options: Options) -> Views:
    """What is read is converted between text, numbers and booleans. What is written is not checked."""
    span = shape.span
    if kind in FILE_KINDS:
        return Views(Anything(span), String(span))
    if kind == "DecimalField":
        return Views(union(span, Number(span), String(span)), Anything(span))
    reads, writes = lenient(shape), shape
    if isinstance(shape, String):
        writes = String(
            span, format=shape.format if shape.format in ("date-time", "date", "uuid") else None, implied=True
        )
    elif isinstance(shape, Number):
        writes = Number(span, shape.integer)
    is_blank_null = options.flag("allow_null") is not False and kind.endswith(
        ("BooleanField", "Key", "RelatedField")
    )
    if is_blank_null or (isinstance(shape, Union | String) and options.flag("allow_blank") is not False):
        reads = Coerced(span, reads, lambda value: value == "")
    return Views(reads, writes)


def lenient(shape: Shape) -> Shape:
    match shape:
        case Array():
            return replace(shape, items=lenient(shape.items))
        case String(format=None):
            return Coerced(shape.span, shape, lambda value: type(value) in (int, float))
        case Number():
            return Coerced(shape.span, shape, _spells_a_number)
        case Boolean():
            return Coerced(shape.span, shape, lambda value: str(value).lower() in _BOOLEAN_WORDS)
        case Union(members=members) if all(isinstance(member, Const) for member in members):
            spelled = {str(member.value) for member in members if isinstance(member, Const)}
            return Coerced(shape.span, shape, lambda value: str(value) in spelled)
    return shape


def _spells_a_number(value: object) -> bool:
    return isinstance(value, str) and value.strip().removeprefix("-").replace(".", "", 1).isdigit()
