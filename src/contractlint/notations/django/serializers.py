"""A serializer of REST framework as a declaration: what it reads of a request, and what it writes."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.classes import (
    final_attributes,
    find_member,
    member_of,
    outside_bases,
    own_classes,
)
from contractlint.evaluate.origins.queries import class_of, closures, constant_strings, library_names, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Class,
    Literal,
    Origin,
    Record,
    Site,
    Type,
    alternatives,
    items_of,
)
from contractlint.notations.django.fields import SerializerField, declared_field, model_field, unknown_field
from contractlint.notations.django.models import Model, read_model
from contractlint.notations.django.options import FieldCall, Options, field_call, options_of
from contractlint.notations.django.overrides import Changes, field_changes, prepared_keys, written_changes
from contractlint.notations.stated import declaration_of
from contractlint.notations.views import Views
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import Anything, Array, Field, Lazy, Object, Shape, Unknown, remembered
from contractlint.shapes.normal import normalize

SERIALIZER = Notation("REST framework", "parser", has_limits=True)
_BASES = frozenset(
    f"rest_framework.serializers.{name}Serializer" for name in ("", "Model", "HyperlinkedModel")
)


def is_serializer(named: Class) -> bool:
    return any(name.endswith("Serializer") for name in library_names(named))


def read_serializer(named: Class, *, is_partial: bool = False) -> Declaration:
    known: dict[bool, Declaration] = named.form.__dict__.setdefault("serializers", {})
    if is_partial not in known:
        name = named.form.name
        span = named.name_span
        reads = Lazy(span, partial(_reads, named, span, is_partial), name)
        writes = (
            read_serializer(named).writes if is_partial else Lazy(span, partial(_writes, named, span), name)
        )
        known[is_partial] = Declaration(name, span, SERIALIZER, reads, writes)
        if any(base.endswith(".ListSerializer") for base in library_names(named)):
            listed = Array(span, Anything(span))
            known[is_partial] = Declaration(name, span, SERIALIZER, listed, listed)
    return known[is_partial]


def configured(named: Class, site: Site) -> Declaration | None:
    """With the `many` and `partial` that a call makes it with."""
    options = options_of(site)
    is_many = options.flag("many") if "many" in options.given else False
    if is_many is None:
        return None
    picks_fields = not {"fields", "exclude", "omit"}.isdisjoint(options.given)
    found = read_serializer(
        named,
        is_partial=picks_fields or ("partial" in options.given and options.flag("partial") is not False),
    )
    if not is_many:
        return found
    span = site.span
    reads = (
        Anything(span)
        if _list_overrides(named, "to_internal_value", "run_validation")
        else Array(span, found.reads)
    )
    writes = (
        Anything(span) if _list_overrides(named, "to_representation", "data") else Array(span, found.writes)
    )
    return replace(found, reads=reads, writes=writes)


def _list_overrides(named: Class, *methods: str) -> bool:
    """A serializer's own class for lists may make anything of them, such as an envelope."""
    meta = class_of(member_of(named, "Meta", named.span))
    own = class_of(member_of(meta, "list_serializer_class", meta.span)) if meta else None
    return own is not None and any(find_member(own, method) for method in methods)


def _nested(call: FieldCall) -> Views | None:
    if not (call.own_class and is_serializer(call.own_class)):
        return None
    found, span = configured(call.own_class, call.site), call.site.span
    return Views(found.reads, found.writes) if found else Views(Anything(span), Anything(span))


def _reads(named: Class, span: Span, is_partial: bool) -> Shape:
    if find_member(named, "run_validation"):
        return Anything(span)
    fields, changes = _fields_of(named)
    # An override may fill in, rename or convert anything before the library sees it.
    prepared = prepared_keys(named)
    read = {name: field.read for name, field in fields.items() if field.read}
    for name, field in read.items():
        if prepared is None or name in prepared or name in changes.touched:
            read[name] = replace(field, optional=True, shape=Anything(field.span))
        elif is_partial or changes.may_loosen_all:
            read[name] = replace(field, optional=True)
    is_open = changes.is_open or find_member(named, "to_internal_value") or _reads_raw_data(named)
    return Object(span, read, Anything(span) if is_open else None)


def _reads_raw_data(named: Class) -> bool:
    texts = (owner.span.text for owner in own_classes(named))
    return any(
        word in text for text in texts for word in ("initial_data", "request.data", "].data", ").data.")
    )


def _writes(named: Class, span: Span) -> Shape:
    fields, changes = _fields_of(named)
    later = written_changes(named)
    if later.is_replaced:
        return Anything(span)
    written = {name: field.written for name, field in fields.items() if field.written}
    for name in (changes.touched | later.touched) & written.keys():
        written[name] = replace(written[name], optional=True)
    written |= {name: Field(name, place, Anything(place)) for name, place in later.put.items()}
    return Object(span, written, Anything(span) if changes.is_open or later.is_open else None)


def _fields_of(named: Class) -> tuple[dict[str, SerializerField], Changes]:
    return remembered(named.form, "serializer fields", partial(_read_fields, named))


def _read_fields(named: Class) -> tuple[dict[str, SerializerField], Changes]:
    changes = field_changes(named)
    bases = (library_names(base) for base in outside_bases(named))
    changes.is_open |= any(not names or not names <= _BASES | {"typing.Generic"} for names in bases)
    fields = dict(_declared(named))
    if _is_of_model(named):
        fields = _with_model_fields(named, fields, changes)
    fields |= {name: unknown_field(name, place) for name, place in changes.put.items()}
    return fields, changes


def _is_of_model(named: Class) -> bool:
    return any(name.endswith("ModelSerializer") for name in library_names(named))


def _declared(named: Class) -> Iterator[tuple[str, SerializerField]]:
    for name, (span, value) in final_attributes(named).items():
        call = field_call(value)
        if call and any(kind.endswith(("Field", "Serializer")) for kind in call.kinds):
            field = declared_field(name, span, call, _nested, is_of_model=_is_of_model(named))
            if field.written and "SerializerMethodField" in call.kinds:
                method = string(call.site.argument(0, "method_name")) or f"get_{name}"
                field.written.shape = Lazy(span, partial(_method_result, named, method, span))
            yield name, field
        elif not name.startswith("_") and _may_be_a_field(value, call):
            yield name, unknown_field(name, span)


def _may_be_a_field(value: Origin, call: FieldCall | None) -> bool:
    return not call.is_from("builtins.", "re.", "logging.") if call else isinstance(value, origins.Unknown)


def _method_result(named: Class, method: str, span: Span) -> Shape:
    """Only what its annotation says, and only if that is plain JSON."""
    for closure in closures(member_of(instance_of(named), method, span)):
        stated = declaration_of(Type(closure.form.result, closure.frame)) if closure.form.result else None
        if stated and not normalize(stated.writes).foreign and not normalize(stated.writes).shapes(Unknown):
            return stated.writes
    return Anything(span)


def _with_model_fields(
    named: Class, declared: dict[str, SerializerField], changes: Changes
) -> dict[str, SerializerField]:
    meta = class_of(member_of(named, "Meta", named.span))

    def setting(name: str) -> Origin | None:
        return member_of(meta, name, meta.span) if meta else None

    model_class = class_of(setting("model"))
    model = read_model(model_class) if model_class else Model(is_complete=False)
    names = _listed(setting("fields"), changes)
    if names is None:
        excluded = _listed(setting("exclude"), changes) or {}
        every = {name: field.span for name, field in model.fields.items()} | dict.fromkeys(
            declared, named.span
        )
        names = {name: span for name, span in every.items() if name not in excluded}
        changes.is_open |= not model.is_complete
    is_linked = any("Hyperlinked" in name for name in library_names(named))
    changes.is_open |= is_linked and string(setting("fields")) == "__all__"
    fields = {}
    for name, span in names.items():
        overrides = _overrides(name, span, setting("extra_kwargs"), setting("read_only_fields"))
        source = string(overrides.given.get("source")) or name
        found = model.primary_key if source == "pk" else model.fields.get(source)
        if name in declared:
            fields[name] = declared[name]
        elif found and not (found.is_relation and (is_linked or setting("depth"))):
            fields[name] = model_field(found, overrides, name, span)
        else:
            fields[name] = unknown_field(name, span)
    return fields


def _listed(origin: Origin | None, changes: Changes) -> dict[str, Span] | None:
    if origin is None or string(origin) == "__all__" or getattr(origin, "value", "") is None:
        return None
    items = [(string(item), item.span) for item in items_of(origin)]
    changes.is_open |= any(name is None for name, _ in items)
    return {name: span for name, span in items if name}


def _overrides(name: str, span: Span, extra: Origin | None, read_only: Origin | None) -> Options:
    options = Options(span)
    match alternatives(extra):
        case [Record() as table] if not contents_of(table).others:
            entry = contents_of(table).entries.get(name)
            for given in alternatives(entry.value) if entry else ():
                if isinstance(given, Record):
                    options.given |= {key: value.value for key, value in contents_of(given).entries.items()}
                options.is_complete &= isinstance(given, Record)
        case [_, *_]:
            options.is_complete = False
    listed = constant_strings(read_only) if read_only else []
    if listed is None:
        options.is_complete = False
    elif name in listed:
        options.given["read_only"] = Literal(span, True)
    return options
