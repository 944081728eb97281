"""The values that `choices` allows: pairs, groups of pairs, a dictionary, or an enumeration."""

from collections.abc import Iterator

from contractlint.evaluate import values
from contractlint.evaluate.origins.classes import attributes
from contractlint.evaluate.origins.queries import call_of, class_of, is_from
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Items,
    Literal,
    Origin,
    Record,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.languages.python.modules import Modules
from contractlint.shapes.model import Const, Shape, Union

_MAX_DEPTH = 3


def choices_of(origin: Origin | None) -> Shape | None:
    """None unless every value is known."""
    found = list(_values(origin, 0)) if origin else []
    if origin is None or not found or any(value is None for value in found):
        return None
    return Union(origin.span, tuple(value for value in found if value))


def evaluated_choices(field: Site) -> Shape | None:
    """Runs the `choices` argument of a field, for a list that is computed, as by a comprehension."""
    from contractlint.evaluate.python.constants import evaluate

    properties = (part for part in field.keywords.form.parts if isinstance(part, form.Property))
    written = next((part.value for part in properties if getattr(part.key, "value", "") == "choices"), None)
    if written is None or any(isinstance(frame.code, form.Function) for frame in field.frame.outward()):
        return None
    module = field.frame.tracer.project.service(Modules).get(written.span.source.path)
    found = list(_evaluated(evaluate(module.scope_at(written.span) or module, written), 0))
    return Union(written.span, tuple(filter(None, found))) if found and None not in found else None


def _evaluated(listed: values.Value, depth: int) -> Iterator[Shape | None]:
    if isinstance(listed, values.Record) and not listed.gap and listed.kind not in ("instance", "enum"):
        pairs = [[entry.key, entry.value] for entry in listed.entries.values()]
    elif isinstance(listed, values.Sequence) and not listed.gap and depth < _MAX_DEPTH:
        pairs = [list(getattr(item, "items", ())) for item in listed.items]
    else:
        pairs = [[]]
    for pair in pairs:
        match pair:
            case [_, values.Sequence() | values.Record(kind="object" | "map") as group]:
                yield from _evaluated(group, depth + 1)
            case [values.Scalar(value=str() | int() | float() | None as value) as key, _]:
                yield Const(key.span, value)
            case _:
                yield None


def _values(origin: Origin, depth: int) -> Iterator[Shape | None]:
    match alternatives(origin) if depth < _MAX_DEPTH else []:
        case [Attribute(name="choices" | "values", owner=owner)] if named := class_of(owner):
            yield from _members(named)
        case [Class() as named]:
            yield from _members(named)
        case [Record() as record] if not contents_of(record).others:
            for name, entry in contents_of(record).entries.items():
                is_plain = entry.span.text[0] in "'\"" and not isinstance(entry.value, Record | Items)
                yield Const(entry.span, name) if is_plain else None
        case [Items(items=items)]:
            for item in items:
                yield from _choice(item, depth)
        case _:
            yield None


def _choice(item: Origin, depth: int) -> Iterator[Shape | None]:
    match alternatives(item):
        case [Items(items=[_, Items() as group])]:
            yield from _values(group, depth + 1)
        case _:
            yield _value(item)


def _members(named: Class) -> Iterator[Shape | None]:
    for definition, value in attributes(named):
        if definition.name.startswith("_"):
            continue
        if call_of(value, "enum.auto") and is_from(named, "django.db.models.TextChoices"):
            yield Const(definition.span, definition.name)
        else:
            yield _value(value)


def _value(origin: Origin, depth: int = 0) -> Shape | None:
    """Of a constant, of a pair with a label, or of a member of an enumeration."""
    match alternatives(origin) if depth < _MAX_DEPTH else []:
        case [Literal(value=str() | int() | float() | None as value) as literal]:
            return Const(literal.span, value)
        case [Items(items=[first, *_])] | [Attribute(name="value", owner=first)]:
            return _value(first, depth + 1)
    return None
