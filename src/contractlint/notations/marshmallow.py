"""A schema of Marshmallow as a declaration: what it loads, and what it dumps."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.classes import (
    final_attributes,
    find_member,
    member_of,
    outside_bases,
    own_classes,
)
from contractlint.evaluate.origins.queries import (
    call_of,
    class_of,
    closures,
    constant_strings,
    library_names,
    string,
)
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Class,
    Given,
    Instance,
    Origin,
    Record,
    Site,
    alternatives,
    items_of,
)
from contractlint.notations.django.choices import choices_of
from contractlint.notations.django.fields import lenient
from contractlint.notations.django.options import FieldCall, Options, field_call, options_of
from contractlint.notations.views import Views
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Field,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    nullable,
)

MARSHMALLOW = Notation("Marshmallow", "parser")
_PACKAGES = ("marshmallow", "flask_marshmallow.", "webargs.", "apiflask.")
_TEXTS = frozenset({"Str", "String", "Email", "URL", "Url", "UUID"})
_META_SETTINGS = ("exclude", "load_only", "dump_only", "unknown")
_ADDING_SETTINGS = ("fields", "additional", "include", "model", "table")


def schema_of(origin: Origin | None) -> Declaration | None:
    """Of a schema's class, of an instance with its options, or of a dictionary of fields."""
    match alternatives(origin):
        case [Class() as named] if _is_schema(named):
            return _declared(named, Options(named.span))
        case [Instance(of=Class() as named, site=Site() as site)] if _is_schema(named):
            return _declared(named, options_of(site))
        case [Record() as record] if not contents_of(record).others:
            calls = {name: field_call(entry.value) for name, entry in contents_of(record).entries.items()}
            if calls and all(call and call.is_from(*_PACKAGES) for call in calls.values()):
                fields = (_field(name, call.site.span, call, False) for name, call in calls.items() if call)
                shape = Object(record.span, {field.name: field for field in fields})
                return Declaration("", record.span, MARSHMALLOW, shape, shape)
    return None


def used_schema(schema: Origin, site: Site) -> Declaration | None:
    """With the options that a call of `load` or `dump` adds to those of the instance."""
    match alternatives(schema):
        case [Instance(of=Class() as named, site=Site() as made)] if _is_schema(named):
            own, added = options_of(made), options_of(site)
            is_complete = own.is_complete and added.is_complete
            return _declared(named, Options(own.span, own.given | added.given, is_complete))
    return None


def _is_schema(named: Class) -> bool:
    return any(name.startswith(_PACKAGES) and name.endswith("Schema") for name in library_names(named))


def _declared(named: Class, options: Options) -> Declaration | None:
    is_many = options.flag("many")
    if is_many is None:
        return None
    name, span = named.form.name, named.name_span
    known: dict[object, Views] = named.form.__dict__.setdefault("schemas", {})
    key = tuple(options.given.items())
    if key not in known:
        known[key] = Views(
            *(Lazy(span, partial(_shape, named, span, options, writing), name) for writing in (False, True))
        )
    reads, writes = known[key].reads, known[key].writes
    if is_many:
        reads, writes = Array(span, reads), Array(span, writes)
    return Declaration(name, span, MARSHMALLOW, reads, writes)


def _shape(named: Class, span: Span, options: Options, writing: bool) -> Shape:
    meta = class_of(member_of(named, "Meta", named.span))
    stated = {name: member_of(meta, name, span) for name in (*_META_SETTINGS, *_ADDING_SETTINGS) if meta}
    settings = {name: value for name, value in stated.items() if value} | options.given
    left_out = _names(settings.get("exclude")), _names(settings.get("load_only" if writing else "dump_only"))
    only = _names(settings.get("only") or settings.get("fields"))
    if only is None or None in left_out or _is_customised(named, writing):
        return Anything(span)
    fields = {}
    for name, place, call in _declared_fields(named):
        is_kept = (not only or name in only) and not any(name in names for names in left_out if names)
        if is_kept and not call.options.flag("load_only" if writing else "dump_only"):
            field = _field(name, place, call, writing)
            is_partial = not writing and options.flag("partial") is not False
            fields[field.name] = replace(field, optional=True) if is_partial else field
    bases = (library_names(base) for base in outside_bases(named))
    is_open = not settings.keys().isdisjoint(_ADDING_SETTINGS) or not all(
        names and all(name.startswith(_PACKAGES) for name in names) for names in bases
    )
    keeps_others = (
        not writing and "unknown" in settings and "INCLUDE" in settings["unknown"].span.text.upper()
    )
    return Object(span, fields, Anything(span) if is_open or keeps_others else None)


def _names(listed: Origin | None) -> list[str] | None:
    """None if they are not known, or if one reaches into a nested schema."""
    names = constant_strings(listed) if listed else []
    return None if names is None or any("." in name for name in names) else names


def _is_customised(named: Class, writing: bool) -> bool:
    """A hook or an override may rename, add or wrap anything."""
    hook, method = ("post_dump", "dump") if writing else ("pre_load", "load")
    if any(find_member(named, name) for name in ("__init__", "on_bind_field", method)):
        return True
    return any(
        hook in decorator.span.text
        for owner in own_classes(named)
        for definition in owner.form.definitions
        for decorator in getattr(definition.form, "decorators", ())
    )


def _declared_fields(named: Class) -> Iterator[tuple[str, Span, FieldCall]]:
    for name, (span, value) in final_attributes(named).items():
        if call := field_call(value):
            yield name, span, call


def _field(name: str, span: Span, call: FieldCall, writing: bool) -> Field:
    options = call.options
    shape = _value(call, writing)
    if not writing and (
        options.flag("allow_none") is not False or {"missing", "load_default"} & options.given.keys()
    ):
        shape = nullable(shape)
    key = string(options.given.get("data_key") or options.given.get("dump_to" if writing else "load_from"))
    return Field(
        key or name, span, shape, not writing and not options.flag("required"), named_explicitly=bool(key)
    )


def _value(call: FieldCall, writing: bool) -> Shape:
    if call.own_class or not call.is_from(*_PACKAGES):
        return Anything(call.site.span)
    span, kind, first = call.site.span, call.kinds[0], call.site.argument(0)
    if kind == "List":
        item = field_call(first)
        return Array(span, _value(item, writing) if item else Anything(span))
    if kind == "Nested":
        return _nested(call, writing)
    if kind == "Enum" and call.options.flag("by_value"):
        return choices_of(first) or Anything(span)
    if kind in _TEXTS:
        return (None if writing else _allowed(call.options)) or String(span)
    plain: dict[str, Shape] = {
        **dict.fromkeys(("Int", "Integer", "Float"), Number(span, kind != "Float")),
        **dict.fromkeys(("Bool", "Boolean"), Boolean(span)),
    }
    if kind not in plain or "as_string" in call.options.given:
        return Anything(span)
    return plain[kind] if writing else lenient(plain[kind])


def _nested(call: FieldCall, writing: bool) -> Shape:
    span, given = call.site.span, call.site.argument(0, "nested")
    for deferred in closures(given):
        given = result_of(deferred, Given(()), deferred.frame)
    named = class_of(given)
    schema = _declared(named, call.options) if named and _is_schema(named) else None
    if schema is None and given and call.options.given.keys().isdisjoint({"many", "only", "exclude"}):
        schema = schema_of(given)
    return (schema.writes if writing else schema.reads) if schema else Anything(span)


def _allowed(options: Options) -> Shape | None:
    """The values of a `OneOf` among its validators."""
    given = options.given.get("validate")
    for validator in (given, *items_of(given)) if given else ():
        if site := call_of(
            validator,
            *(
                f"{owner}.OneOf"
                for owner in ("marshmallow.validate", "webargs.validate", "apiflask.validators")
            ),
        ):
            return choices_of(site.argument(0, "choices"))
    return None
