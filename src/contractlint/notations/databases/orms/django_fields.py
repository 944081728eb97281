"""What a field of a Django model holds. A foreign key holds the key of the other row."""

from functools import partial

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.classes import find_member, member_of
from contractlint.evaluate.origins.queries import closures, library_names, string
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Class, Origin
from contractlint.notations.databases.orms.arguments import not_known
from contractlint.notations.databases.orms.conversions import converted_shape, gives_objects
from contractlint.notations.databases.orms.django_lookup import (
    inherited_fields,
    migrated_fields,
    related_model,
    setting_behind,
    unread_bases,
)
from contractlint.notations.databases.orms.library_bases import COUNTING_PACKAGES, short_names
from contractlint.notations.databases.rows import whole_number
from contractlint.notations.django.choices import choices_of, evaluated_choices, lists_time_zones
from contractlint.notations.django.models import FILE_KINDS, TO_ONE, Model, kind_of, read_model, scalar_shape
from contractlint.notations.django.options import FieldCall, field_call
from contractlint.notations.scalar_types import not_evaluated
from contractlint.shapes.model import (
    Anything,
    Array,
    Const,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    Union,
    Unknown,
)

_GEOMETRIES = ("Geometry", "GeometryCollection", "Point", "LineString", "Polygon")
_AS_TEXT = (
    *(*FILE_KINDS, "DecimalField", "BinaryField", "SearchVectorField"),
    *(f"{name}RangeField" for name in ("Integer", "BigInteger", "Decimal", "Date", "DateTime")),
    *(f"{many}{name}Field" for name in _GEOMETRIES for many in ("", "Multi")),
)
"""Django's own serializer writes these as strings."""
_NAMED_AS_TEXT = (*FILE_KINDS, "CharField", "TextField", "SlugField", "EmailField", "URLField")
_LIBRARY_FIELDS = {
    "CharField": "django.CICharField django.CIEmailField autoslug.AutoSlugField colorfield.ColorField"
    " django_extensions.AutoSlugField django_extensions.RandomCharField django_extensions.ShortUUIDField"
    " model_utils.UrlsafeTokenField phonenumber_field.PhoneNumberField timezone_field.TimeZoneField"
    " django_countries.CountryField django_fsm.FSMField shortuuid.ShortUUIDField",
    "TextField": "django.CITextField ckeditor.RichTextField ckeditor_uploader.RichTextUploadingField"
    " markdownx.MarkdownxField martor.MartorField tinymce.HTMLField wagtail.RichTextField"
    " markupfield.MarkupField markitup.MarkupField model_utils.SplitField picklefield.PickledObjectField"
    " django_ltree.PathField django_bleach.BleachField django_ckeditor_5.CKEditor5Field"
    " django_quill.QuillField netfields.InetAddressField netfields.CidrAddressField netfields.MACAddressField"
    " macaddress.MACAddressField recurrence.RecurrenceField embed_video.EmbedVideoField",
    "DateTimeField": "django_extensions.CreationDateTimeField django_extensions.ModificationDateTimeField"
    " model_utils.AutoCreatedField model_utils.AutoLastModifiedField model_utils.MonitorField",
    "ArrayField": "django_better_admin_arrayfield.ArrayField django_jsonform.ArrayField",
    "UUIDField": "model_utils.UUIDField",
    "DecimalField": "djmoney.MoneyField",
    "ImageField": "django_resized.ResizedImageField easy_thumbnails.ThumbnailerImageField sorl.ImageField"
    " imagekit.ProcessedImageField stdimage.StdImageField versatileimagefield.VersatileImageField",
}
"""By the field of Django's that each stores its value as."""
_ENCRYPTING = ("encrypted_fields.", "encrypted_model_fields.", "fernet_fields.")
"""Their `EncryptedCharField` gives what a `CharField` does, and so on."""
_STORED_AS = {name: kind for kind, names in _LIBRARY_FIELDS.items() for name in names.split()}


def field_shape(owner: Class, call: FieldCall) -> Shape:
    """Where a serializer lets any value pass, a row must say that it is not known."""
    stored = _plain_shape(owner, call)
    if call.own_class is None or not _converts(call):
        return stored
    shape = converted_shape(call.own_class, "from_db_value", stored)
    is_spelled = not isinstance(stored, Anything) and not find_member(call.own_class, "value_to_string")
    if shape is None and is_spelled and gives_objects(call.own_class, "from_db_value"):
        # Django's serializers write any other object as its `str`.
        return String(call.site.span)
    return shape or not_known(call.site.span, "what is read from the column by")


def stored_shape(call: FieldCall) -> Shape | None:
    return Anything(call.site.span) if _converts(call) else None


def key_shape(related: Origin | None, span: Span, name: str | None = None) -> Shape:
    """That of a model's primary key, or of the field with this name."""
    if isinstance(related, Class):
        model = read_model(related)
        key = model.fields.get(name) if name else model.primary_key
        if key is None and unread_bases(related):
            recorded = migrated_fields(related) or {}
            key = recorded.get(name) if name else Model(recorded).primary_key
        if key and key.call:
            return Union(span, (Lazy(span, partial(field_shape, related, key.call)),))
    for field_name, field in inherited_fields(related).items() if related else ():
        if field_name == name if name else field.is_key:
            return field.shape(span)
    names = library_names(related)
    # Django counts the rows of a model that states no key.
    is_counted = (
        not unread_bases(related)
        if isinstance(related, Class)
        else names and all(name.partition(".")[0] in COUNTING_PACKAGES for name in names)
    )
    return (
        whole_number(span)
        if is_counted and name in (None, "id")
        else not_known(span, "the key of the model in")
    )


def _converts(call: FieldCall) -> bool:
    return call.own_class is not None and find_member(call.own_class, "from_db_value") is not None


def _internal_type(call: FieldCall) -> str | None:
    """A subclass of the bare `Field` may say as which of Django's fields it is stored."""
    named = call.own_class if call.kinds == ["Field"] and call.is_from("django.") else None
    methods = closures(member_of(instance_of(named), "get_internal_type", named.span)) if named else []
    return string(returned(enter(methods[0]))) if methods else None


def _plain_shape(owner: Class, call: FieldCall) -> Shape:
    options, span = call.options, call.site.span
    kind = _internal_type(call) or kind_of(call) or ""
    if kind in TO_ONE or {"to", "on_delete"} <= options.given.keys():
        return key_shape(related_model(owner, call.site), span, string(options.given.get("to_field")))
    if kind in ("JSONField", "EncryptedJSONField") or (kind == "HStoreField" and call.is_from("django.")):
        return Anything(span)
    if kind == "VectorField" and call.is_from("pgvector."):
        return Array(span, Number(span))
    if kind in ("I18nCharField", "I18nTextField") and call.is_from("i18nfield."):
        # It holds one text, or a text for each language.
        return Union(span, (String(span), Object(span, extra=String(span))))
    if "multiselectfield.MultiSelectField" in short_names(call.classes) and "choices" in options.given:
        return Array(span, _listed(call))
    known = (_STORED_AS.get(name) for name in short_names(call.classes))
    plain = kind.removeprefix("Encrypted") if call.is_from("django.", *_ENCRYPTING) else ""
    kind = next(filter(None, known), plain)
    longest = options.number("max_length")
    if not kind and (longest or any(name.endswith(_NAMED_AS_TEXT) for name in call.kinds)):
        # Only a column of text has a length, and a library names its field after the one that it extends.
        what = f"what the field {excerpt(span)} makes of its text"
        return not_evaluated(span, String(span, max_length=longest), what)
    if kind in ("GeneratedField", "ArrayField"):
        stated = options.given.get("base_field") or options.given.get("output_field")
        inner = field_call(stated or call.site.argument(0))
        shape = field_shape(owner, inner) if inner else not_known(span, "the type of the field")
        return Array(span, shape) if kind == "ArrayField" else shape
    if kind and "choices" in options.given:
        return _choices(call, kind)
    shape_of_kind = String(span) if kind in _AS_TEXT else scalar_shape(kind, options)
    return shape_of_kind or not_known(span, "the type of the field")


def _choices(call: FieldCall, kind: str) -> Shape:
    options, choices = call.options, _listed(call)
    if isinstance(choices, Unknown) and (kind == "DurationField" or lists_time_zones(call.site)):
        # The serializer decides how a duration is spelled, and the machine which zones there are.
        what = "durations" if kind == "DurationField" else "time zones"
        text = scalar_shape(kind, options)
        return not_evaluated(choices.span, text, f"the list of {what}") if text else choices
    may_be_empty = options.flag("blank") and not options.flag("null") and "Integer" not in kind
    return Union(choices.span, (choices, Const(options.span, ""))) if may_be_empty else choices


def _listed(call: FieldCall) -> Shape:
    given = call.options.given["choices"]
    stated = choices_of(setting_behind(call.site.frame.tracer, given))
    return stated or evaluated_choices(call.site) or not_known(given.span, "the list of choices")
