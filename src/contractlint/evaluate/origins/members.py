"""`owner.name` and `owner[key]`, for every kind of owner."""

from functools import partial

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.components import own_function
from contractlint.evaluate.origins.context_variables import with_variable_type
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.settings import member_setting
from contractlint.evaluate.origins.types import instances_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Element,
    Imported,
    Instance,
    Items,
    Library,
    Literal,
    OneOf,
    Origin,
    Record,
    Tracing,
    Type,
    Typed,
    Unknown,
    alternatives,
    items_of,
    layers,
    one_of,
)
from contractlint.evaluate.values import UNDEFINED


def member(tracer: Tracing, owner: Origin, name: str, span: Span) -> Origin:
    match owner:
        case OneOf():
            present = [option for option in owner.options if not is_absent(option)] or owner.options
            return one_of(span, (member(tracer, option, name, span) for option in present))
        case Typed():
            return _with_field_type(owner, name, _of_typed(tracer, owner, name, span))
        case Library(name="net/http") if name.startswith("Method"):
            return Literal(span, name.removeprefix("Method").upper())  # `http.MethodGet` is "GET".
        case Library(name="this") if function := own_function(tracer, name, span):
            return function
        case Library():
            return Library(span, f"{owner.name}.{name}")
        case Attribute(name="var"):
            return with_variable_type(Attribute(span, owner, name), owner.owner)
        case Imported():
            return _exported(tracer, owner, name, span)
        case Record():
            return _of_record(tracer, owner, name, span)
        case Closure() if assigned := _assigned_to(owner, name):
            return one_of(span, assigned)
        case Instance() | Class():
            return member_of(owner, name, span) or Attribute(span, owner, name)
        case Items() if name.isdigit() and not any(isinstance(item, Element) for item in owner.items):
            return owner.items[int(name)] if int(name) < len(owner.items) else Literal(span, UNDEFINED)
        case Literal(value=str() as text) if name == "0" and text:
            return Literal(span, text[0])
        case Literal() if owner.value is UNDEFINED:
            # A null is not taken this way, since it mostly holds the place of what is assigned later.
            return Literal(span, UNDEFINED)
    return Attribute(span, owner, name)


def entry(record: Record, name: str) -> Origin | None:
    """Only what is known to be there."""
    found = contents_of(record).entries.get(name)
    return found.value if found else None


def any_in_loop(collection: Origin, span: Span) -> Origin:
    seen = seen_in_loop(collection, span) if span.source.path.endswith(".py") else []
    return one_of(span, seen) if seen else any_element(collection, span)


def seen_in_loop(table: Origin, span: Span) -> list[Origin]:
    """A loop over a dictionary sees its keys in Python, and its values in Go. Empty for anything else."""
    match alternatives(table):
        case [Record() as record] if not contents_of(record).others:
            entries = contents_of(record).entries.items()
            if span.source.path.endswith(".py"):
                return [Literal(found.span, key) for key, found in entries]
            return [found.value for _, found in entries]
    return []


def any_element(collection: Origin, span: Span) -> Origin:
    """What a loop over it sees, or a subscript that is not known."""
    values: list[Origin] = []
    for option in alternatives(collection):
        if isinstance(option, Record) and not contents_of(option).others and not _is_numbered_enum(option):
            values += (found.value for found in contents_of(option).entries.values())
        else:
            values += items_of(option) if isinstance(option, Items) else [Element(span, collection)]
    return one_of(span, values)


def _is_numbered_enum(record: Record) -> bool:
    """In TypeScript it also maps each number back to its name."""
    holder = record.frame.definition
    values = (getattr(found.value, "value", None) for found in contents_of(record).entries.values())
    return holder is not None and holder.kind == "enum" and any(isinstance(value, int) for value in values)


def is_absent(origin: Origin) -> bool:
    return isinstance(origin, Literal) and (origin.value is None or origin.value is UNDEFINED)


def _exported(tracer: Tracing, owner: Imported, name: str, span: Span) -> Origin:
    try:
        target = owner.namespace.member(name)
    except InputError as error:
        return Unknown(error.span or span, error.message)
    return tracer.origin_of(target, span) if target else Unknown(span, f"`{name}` is not exported")


def _of_record(tracer: Tracing, record: Record, name: str, span: Span) -> Origin:
    contents = contents_of(record)
    if name not in contents.entries:
        others = [Attribute(span, other, name) for other in contents.others]
        return one_of(span, others) if others else Attribute(span, record, name)
    value = contents.entries[name].value
    if isinstance(value, Closure) and value.form.receiver == "this" and value.receiver is None:
        value.receiver = record
    return member_setting(record, name, value)


def _assigned_to(function: Closure, name: str) -> list[Origin]:
    """What the top level puts on a function, as in `request.get = …`."""
    definition = function.frame.definition
    if definition is None or f"{definition.name}.{name} =" not in function.span.source.text:
        return []
    return [
        frame.trace(write.value)
        for frame in function.frame.tracer.later_code(definition)
        for write in flow_of(frame.code).writes
        if write.target.span.text == f"{definition.name}.{name}"
    ]


def _of_typed(tracer: Tracing, owner: Typed, name: str, span: Span) -> Origin:
    """The value knows best. Where it is not known, the stated type still has methods and typed fields."""
    options = alternatives(owner)
    known: list[Origin] = [
        option for option in options if isinstance(option, Instance | Record | Class | Imported | Items)
    ]
    if known and all(isinstance(option, Record | Items) for option in known):
        # In `given or {}` the literal is only a fallback, and says nothing of what is given.
        known = [option for option in options if not is_absent(option)]
    if known:
        return one_of(span, (member(tracer, option, name, span) for option in known))
    declared = [found for instance in instances_of(owner.type) if (found := member_of(instance, name, span))]
    if declared:
        return one_of(span, (_through(owner, found, name, span) for found in declared))
    has_inner = isinstance(owner.value, Typed) and owner not in layers(owner.value)
    if has_inner and not isinstance(inner := member(tracer, owner.value, name, span), Attribute):
        return inner
    return Attribute(span, owner, name)


def _with_field_type(owner: Typed, name: str, value: Origin) -> Origin:
    """A Go struct that has no name still states the types of its fields."""
    if not isinstance(value, Attribute) or not value.span.source.path.endswith(".go"):
        return value
    fields = getattr(owner.type.annotation.syntax, "fields", ())
    stated = next((field.annotation for field in fields if field.name == name), None)
    return Typed(value.span, Type(stated, owner.type.frame), lambda: value) if stated else value


def _through(owner: Typed, declared: Origin, name: str, span: Span) -> Origin:
    """A field that the class gives no value keeps its way back to the value that it was read from."""
    if isinstance(declared, Typed):
        return Typed(span, declared.type, partial(_value_or_attribute, owner, declared, name, span))
    return declared


def _value_or_attribute(owner: Typed, declared: Typed, name: str, span: Span) -> Origin:
    value = declared.value
    is_blank = isinstance(value, Attribute) and isinstance(value.owner, Instance) and value.name == name
    return Attribute(span, owner, name) if is_blank else value


def is_left_out(origin: Origin) -> bool:
    """A member that an object literal does not have."""
    return isinstance(origin, Attribute) and isinstance(origin.owner, Record)
