"""The values that `choices` allows: pairs, groups of pairs, a dictionary, or an enumeration."""

import logging
from collections.abc import Iterator

from contractlint.evaluate import values
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.classes import attributes
from contractlint.evaluate.origins.queries import call_of, class_of, is_from, only, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Frame,
    Given,
    Items,
    Library,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    Text,
    alternatives,
    items_of,
)
from contractlint.ir import form
from contractlint.languages.python.modules import Modules
from contractlint.shapes.model import Const, Shape, Union

_MAX_DEPTH = 3
_TIME_ZONES = ("zoneinfo.available_timezones", "pytz.all_timezones", "pytz.common_timezones")
_LOG_LEVELS = {f"logging.{name}": level for name, level in logging.getLevelNamesMapping().items()}


def choices_of(origin: Origin | None) -> Shape | None:
    """None unless every value is known."""
    found = list(_values(origin, 0)) if origin else []
    if origin is None or not found or any(value is None for value in found):
        return None
    return Union(origin.span, tuple(value for value in found if value))


def evaluated_choices(field: Site) -> Shape | None:
    """Runs the `choices` argument of a field, for a list that is computed, as by a comprehension."""
    written = _written_choices(field)
    if written is None or any(isinstance(frame.code, form.Function) for frame in field.frame.outward()):
        return None
    from contractlint.evaluate.python.constants import evaluate

    module = field.frame.tracer.project.service(Modules).get(written.span.source.path)
    found = list(_evaluated(evaluate(module.scope_at(written.span) or module, written), 0))
    return Union(written.span, tuple(filter(None, found))) if found and None not in found else None


def lists_time_zones(field: Site) -> bool:
    """Such a list is that of the machine on which the server runs."""
    written = _written_choices(field)
    return written is not None and _reads_zones(written, field.frame, 0)


def _reads_zones(code: form.Form, frame: Frame, depth: int) -> bool:
    for node in (node for node in form.walk(code) if isinstance(node, form.Name | form.Member)):
        if is_from(frame.trace(node), *_TIME_ZONES):
            return True
        target = frame.tracer.target_of(node) if depth < _MAX_DEPTH else None
        if (
            isinstance(target, form.Definition)
            and target.kind == "variable"
            and _reads_zones(target.form, frame.tracer.frame_of(target), depth + 1)
        ):
            return True
    return False


def _written_choices(field: Site) -> form.Form | None:
    properties = (part for part in field.keywords.form.parts if isinstance(part, form.Property))
    return next((part.value for part in properties if getattr(part.key, "value", "") == "choices"), None)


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
        case [Attribute(name="choices" | "values", owner=made)] | [Result() as made]:
            yield from _made_by_call(made)
        case [Closure() as function] if not function.form.parameters:
            yield from _values(result_of(function, Given(()), function.frame), depth + 1)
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


def _made_by_call(origin: Origin) -> Iterator[Shape | None]:
    """An enumeration that a call declares, with its names alone or with their values."""
    if site := call_of(origin, "model_utils.Choices", "model_utils.choices.Choices"):
        for item in site.positional:
            yield from _choice(item, 1)
        return
    site = call_of(origin, "django.db.models.TextChoices", "django.db.models.IntegerChoices")
    listed = site.argument(1, "names") if site and not site.keyword("start") else None
    if site is None or listed is None:
        yield None
        return
    words = string(listed)
    items = (
        [Literal(listed.span, word) for word in words.replace(",", " ").split()]
        if words
        else items_of(listed)
    )
    for number, item in enumerate(items, 1):
        match only(item):
            case Items(items=[_, value]):
                yield _value(value)
            case Literal() if is_from(site.callee, "django.db.models.IntegerChoices"):
                yield Const(item.span, number)
            case _:
                yield _value(item)


def _choice(item: Origin, depth: int) -> Iterator[Shape | None]:
    match alternatives(item):
        case [Items(items=[_, Items() as group])]:
            yield from _values(group, depth + 1)
        case _:
            yield _value(item)


def _members(named: Class) -> Iterator[Shape | None]:
    for definition, value in attributes(named):
        if definition.name.startswith("_") or call_of(value, "enum.nonmember"):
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
        case [Text() as text] if (spelled := string(text)) is not None:
            return Const(text.span, spelled)
        case [Library(name=name)] if name in _LOG_LEVELS:
            return Const(origin.span, _LOG_LEVELS[name])
        case [Items(items=[first, *_])] | [Attribute(name="value", owner=first)]:
            return _value(first, depth + 1)
    return None
