"""The shape of what code sends, from where the value comes from: a stated type, or else a literal."""

from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.narrowing import narrowed, wraps_single
from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.queries import is_from, only
from contractlint.evaluate.origins.records import RecordEntry, contents_of, key_name, stays_empty
from contractlint.evaluate.origins.values import Origin
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form
from contractlint.languages.table import code_language_of, load
from contractlint.notations.stated import declaration_of
from contractlint.shapes.declarations import Declaration, Notation, shape_declaration
from contractlint.shapes.model import (
    Anything,
    Array,
    Const,
    Field,
    Lazy,
    Object,
    Shape,
    String,
    Union,
    Unknown,
    union,
)
from contractlint.shapes.normal import normalize

INFERRED = Notation("code", "type", has_integers=False)
"""Of a shape that no declaration states: a literal that is sent, or the keys that are read."""
VALUE_READERS = {
    "typescript": "contractlint.endpoints.script_values:shape_of_value",
    "python": "contractlint.endpoints.python_values:shape_of_value",
}
"""For each language, a function that gives the shape of a value which its libraries make, or else None."""


def inferred(name: str, shape: Shape) -> Declaration:
    return shape_declaration(name, shape, INFERRED)


def sent(origin: Origin, name: str = "") -> Declaration | None:
    """None if nothing is known of it."""
    shape = shape_of(origin)
    stated = informative(origin.type) if isinstance(origin, origins.Typed) else None
    if stated and normalize(shape) is normalize(stated.writes):
        return stated
    if stated and normalize(stated.writes).shapes(Object) and not is_open(shape):
        return replace(stated, writes=shape)
    return None if is_open(shape) else inferred(name, shape)


def informative(stated: origins.Type) -> Declaration | None:
    """None for a type such as `any`, `object` or `dict`, which says nothing of the fields."""
    declaration = declaration_of(stated)
    if declaration is None or is_open(declaration.writes):
        return None
    # TypeScript lets any object pass for `{}`.
    records = normalize(declaration.writes).shapes(Object) if declaration.notation.kind == "type" else []
    blanks = (record for record in records if not record.fields and record.extra is None)
    return None if any(blank.span.text == "{}" for blank in blanks) else declaration


def is_open(shape: Shape, around: tuple[Shape, ...] = ()) -> bool:
    """`around` are the maps that hold it. One that holds itself, like any JSON, says nothing."""
    return any(_says_nothing(option.shape, around) for option in normalize(shape).options)


def _says_nothing(shape: Shape, around: tuple[Shape, ...]) -> bool:
    if isinstance(shape, Object) and not shape.fields and shape.extra is not None:
        return shape in around or is_open(shape.extra, (*around, shape))
    return isinstance(shape, Anything | Unknown)


def _with_known_items(stated: Shape, value: Origin) -> Shape:
    """A type such as `any[]` or `list[dict]` says nothing of the items, and the value may."""
    lists = normalize(stated).shapes(Array)
    if len(lists) != 1 or len(normalize(stated).open) != 1 or not is_open(lists[0].items):
        return stated
    given = same_list(value)
    return (
        given if given and not any(is_open(one.items) for one in normalize(given).shapes(Array)) else stated
    )


def with_known_parts(stated: Shape, given: Callable[[Field], Origin | None]) -> Shape:
    """An envelope's `data: any` or `data: T` has the shape of what is put in it."""
    options = [option.shape for option in normalize(stated).options]
    if not any(isinstance(one, Object) and any(map(_is_vague, one.fields.values())) for one in options):
        return stated

    def filled(field: Field) -> Field:
        value = given(field) if _is_vague(field) else None
        if value and is_open(field.shape):
            return field if is_open(shape_of(value)) else replace(field, shape=shape_of(value))
        return replace(field, shape=_with_known_items(field.shape, value)) if value else field

    return union(
        stated.span,
        *(
            replace(one, fields={name: filled(field) for name, field in one.fields.items()})
            if isinstance(one, Object)
            else one
            for one in options
        ),
    )


def _is_vague(field: Field) -> bool:
    return is_open(field.shape) or any(is_open(one.items) for one in normalize(field.shape).shapes(Array))


def _of_typed(origin: origins.Typed, stated: Shape) -> Shape:
    def given(field: Field) -> Origin | None:
        literal = only(origin)
        is_whole = isinstance(literal, origins.Record) and not contents_of(literal).others
        return origins.Attribute(field.span, literal, field.name) if literal and is_whole else None

    return with_known_parts(_with_known_items(stated, origin.value), given)


def with_added_keys(shape: Shape, added: list[tuple[str | None, Span]]) -> Shape:
    """Each of its objects may have these keys too, with any value. None is a key that is not known."""

    def changed(record: Object) -> Object:
        fields, extra = dict(record.fields), record.extra
        for name, span in added:
            if name is None:
                extra = Anything(span)
            else:
                known = fields.get(name) or Field(name, span, Anything(span), optional=True)
                fields[name] = replace(known, shape=Anything(span))
        return Object(record.span, fields, extra)

    if not added:
        return shape
    options = (option.shape for option in normalize(shape).options)
    return union(shape.span, *(changed(one) if isinstance(one, Object) else one for one in options))


def shape_of(origin: Origin) -> Shape:
    """`Anything` stands for each part that is not known."""
    if "shape" not in origin.__dict__:
        origin.__dict__["shape"] = Lazy(origin.span, partial(_shape_of, origin))
    shape: Shape = origin.__dict__["shape"]
    return shape


def _shape_of(origin: Origin) -> Shape:
    span = origin.span
    language = code_language_of(span.source.path)
    if language and language.name in VALUE_READERS:
        shape: Shape | None = load(VALUE_READERS[language.name])(origin)
        if shape:
            return shape
    match origin:
        case origins.Typed():
            stated = informative(origin.type)
            return _of_typed(origin, stated.writes) if stated else shape_of(origin.value)
        case origins.OneOf():
            options = [option for option in origin.options if not _is_undefined(option)]
            # In `rows ?? []`, the empty list has no items that could differ from the others.
            filled = [option for option in options if not _is_empty_list(option)]
            return union(span, *map(shape_of, filled if any(map(same_list, filled)) else options))
        case origins.Literal(value=None | str() | int() | float() as value):
            return Const(span, value)
        case origins.Text():
            return String(span)
        case origins.Record():
            return record_shape(origin)
        case origins.Items():
            return Array(span, union(span, *map(shape_of, origin.items)) if origin.items else Anything(span))
    return _derived(origin) or Anything(span)


def _derived(origin: Origin) -> Shape | None:
    """A part of a value whose shape may be known."""
    match origin:
        case origins.Attribute(owner=origins.Instance() | origins.Class()):
            return None
        case origins.Attribute(name="0"):
            return _derived(origins.Element(origin.span, origin.owner))
        case origins.Attribute():
            fields = list(_fields_named(shape_of(origin.owner), origin.name))
            return union(origin.span, *(field.shape for field in fields)) if fields else None
        case origins.Element():
            arrays = normalize(shape_of(origin.collection)).shapes(Array)
            return union(origin.span, *(array.items for array in arrays)) if arrays else None
        case origins.Computed(operator="slice", operands=[whole, *_]):
            return same_list(whole)
        case origins.Computed(operator="omit", operands=[whole, *keys]):
            return _without(shape_of(whole), {key_name(key) for key in keys})
    return None


def same_list(origin: Origin | None) -> Shape | None:
    """Its shape, if it is known to be a list. What sorts it or takes a part of it gives the same."""
    shape = shape_of(origin) if origin else None
    return shape if shape and not is_open(shape) and normalize(shape).shapes(Array) else None


def _fields_named(shape: Shape, name: str) -> Iterable[Field]:
    return (record.fields[name] for record in normalize(shape).shapes(Object) if name in record.fields)


def _without(shape: Shape, names: set[str | None]) -> Shape | None:
    records = normalize(shape).shapes(Object)
    if len(records) != 1 or None in names:
        return None
    kept = {name: field for name, field in records[0].fields.items() if name not in names}
    return Object(shape.span, kept, records[0].extra)


def record_shape(record: origins.Record, shape_of: Callable[[Origin], Shape] = shape_of) -> Shape:
    contents = contents_of(record)
    fields: dict[str, Field] = {}
    extra: Shape | None = None
    for other in contents.others:
        spread = shape_of(other)
        records = normalize(spread).shapes(Object)
        if is_open(spread) or len(records) != 1:
            extra = Anything(record.span)
        else:
            fields |= records[0].fields
            extra = extra or records[0].extra
    for name, entry in contents.entries.items():
        if _is_undefined(entry.value) and not entry.is_optional:
            fields.pop(name, None)
        elif any(wraps_single(*source) for source in entry.sources):
            fields[name] = Field(name, entry.span, Anything(entry.span), entry.is_optional)
        elif stays_empty(entry):
            fields[name] = Field(name, entry.span, no_items(entry.span), entry.is_optional)
        elif not _is_undefined(entry.value):
            shape = shape_of(_without_unused_fallback(entry))
            if len(entry.sources) == 1:
                shape = _as_converted(narrowed(shape, *entry.sources[0]), *entry.sources[0])
            fields[name] = Field(name, entry.span, shape, entry.is_optional or _may_be_absent(entry.value))
    return Object(record.span, fields, extra)


def _without_unused_fallback(entry: RecordEntry) -> Origin:
    """`a.b ?? a.c` is `a.b` if that is always there. A constant in reserve is a sign that it is not."""
    match entry.sources:
        case [(form.Logical(operator="??", left=form.Member() as left, right=form.Member()), frame)]:
            fields = list(
                _fields_named(shape_of(frame.trace(left.target)), key_name(frame.trace(left.key)) or "")
            )
            if fields and not any(
                field.optional or "null" in normalize(field.shape).kinds for field in fields
            ):
                return frame.trace(left)
    return entry.value


def _as_converted(shape: Shape, node: form.Form, frame: origins.Frame) -> Shape:
    """Tracing goes through `str(value)`, since a URL spells both alike. JSON does not."""
    if not (isinstance(node, form.Call) and is_from(frame.trace(node.callee), "String", "builtins.str")):
        return shape
    return Lazy(node.span, lambda: shape if normalize(shape).kinds == {"string"} else String(node.span))


def _is_empty_list(origin: Origin) -> bool:
    return isinstance(origin, origins.Items) and not origin.items


def _is_undefined(origin: Origin) -> bool:
    return isinstance(origin, origins.Literal) and origin.value is UNDEFINED


def _may_be_absent(origin: Origin) -> bool:
    return isinstance(origin, origins.OneOf) and any(map(_is_undefined, origin.options))


def no_items(span: Span) -> Shape:
    return Array(span, Union(span, ()))


def nothing(span: Span) -> Declaration:
    """Of an end that is known to send, or to read, no key at all."""
    return inferred("", Object(span))
