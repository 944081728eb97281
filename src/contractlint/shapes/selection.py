"""Follows a field path into a shape."""

from collections.abc import Hashable, Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.shapes.judging import field_named, item_shape, judge
from contractlint.shapes.model import (
    Anything,
    Array,
    Default,
    Field,
    Object,
    Probed,
    Shape,
    Tuple,
    Unchecked,
    Unknown,
    remembered,
    union,
)
from contractlint.shapes.names import folded
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import FieldPath, Items, Step, Values, Variant
from contractlint.shapes.probe_values import hints_of
from contractlint.shapes.scalars import value_key
from contractlint.shapes.verdicts import Marker
from contractlint.shapes.wide_unions import possible_holders


class Slot(Struct, eq=False):
    """A place for a value: a field, or a shape that stands alone."""

    shape: Shape
    span: Span
    optional: bool | None = None
    """None if it is not a field, and so says nothing on presence or defaults."""
    default: Default | None = None
    doc: str = ""
    declared: bool = True
    """False where any key would do: in a map, under `any`, or where a validator never looks."""
    passed: tuple[Unchecked, ...] = ()
    """Custom code on the objects around it."""
    omitted: Default | None = None
    """The value that is written by leaving the key out."""


class Missing(Struct, eq=False):
    """A shape lacks a step of the path."""

    span: Span
    step: Step
    known: dict[str, str] = {}
    """The fields that it has, by their folded names."""
    strict: bool = False
    is_object: bool = True

    @property
    def in_other_case(self) -> str | None:
        return self.known.get(folded(self.step)) if isinstance(self.step, str) else None


def slot_of(field: Field) -> Slot:
    default = field.default
    if default and default.implied:
        return Slot(field.shape, field.span, field.optional, doc=field.doc, omitted=default)
    if default and default.value is None and default.known:
        default = None
    return Slot(field.shape, field.span, field.optional, default, field.doc)


def select(slot: Slot | Missing, path: FieldPath) -> Slot | Missing:
    for step in path:
        if isinstance(slot, Missing):
            break
        passed = slot.passed
        slot = remembered(normalize(slot.shape), ("step", step), partial(_step_into, slot.shape, step))
        if passed and isinstance(slot, Slot):
            slot = replace(slot, passed=passed + slot.passed)
    return slot


def field_slot(shape: Object | Probed, name: str) -> Slot | None:
    if isinstance(shape, Probed):
        return remembered(shape, name, lambda: _probed_field(shape, name))
    if field := field_named(shape, name):
        return slot_of(field)
    if shape.extra and normalize(shape.extra).shapes(Unknown):
        return Slot(shape.extra, shape.extra.span)
    if shape.extra and (not shape.fields or not normalize(shape.extra).shapes(Anything)):
        return Slot(shape.extra, shape.span, optional=True, declared=False)
    return None


def inside(shape: Probed, step: Step) -> Shape:
    """What a validator accepts one step further in."""

    def make() -> Shape:
        probed = Probed(shape.span, shape.validator, (*shape.path, step))
        if isinstance(step, Variant):
            return probed
        if looked_at := hints_of(probed).span:
            probed.span = looked_at
        elif judge(probed, None).accepted:
            return Anything(shape.span)
        return probed

    return remembered(shape, ("inside", step), make)


def _probed_field(shape: Probed, name: str) -> Slot:
    inner = inside(shape, name)
    if isinstance(inner, Anything):
        return Slot(inner, inner.span, optional=True, declared=False)
    absence = judge(inner, Marker.ABSENT)
    if absence.outcome == "undecided":
        return Slot(Unknown(absence.span, absence.message or "this test cannot be evaluated"), absence.span)
    return Slot(inner, absence.span if absence.refused else inner.span, absence.accepted)


def merge(slots: Iterable[Slot | None], span: Span) -> Slot | None:
    """One field across the members of a union. None stands for a member that lacks it."""
    members = list(slots)
    found = [slot for slot in members if slot]
    if not found or len(members) == 1:
        return found[0] if found else None
    stated = [slot.optional for slot in found if slot.optional is not None]
    optional = (any(stated) or len(found) < len(members)) if stated else None
    return Slot(
        union(span, *dict.fromkeys(slot.shape for slot in found)),
        next((slot.span for slot in found if slot.optional == optional), span),
        optional,
        _shared_default(found),
        "\n".join(slot.doc for slot in found),
        any(slot.declared for slot in found),
    )


def _shared_default(slots: list[Slot]) -> Default | None:
    first = slots[0].default
    return (
        first if first and all(slot.default and slot.default.value == first.value for slot in slots) else None
    )


def _step_into(whole: Shape, step: Step) -> Slot | Missing:
    normal = normalize(whole)
    result = merge(
        _variants(normal, step) if isinstance(step, Variant) else _parts(normal, step), normal.span
    )
    if result:
        touching = (code for code in normal.unchecked if _touches(code, step))
        return replace(result, passed=tuple(touching))
    objects = normal.shapes(Object)
    known = remembered(normal, "names", lambda: {folded(n): n for shape in objects for n in shape.fields})
    is_strict = bool(objects) and all(shape.strict for shape in objects)
    return Missing(normal.span, step, known, is_strict, bool(objects))


def _variants(normal: Normal, step: Variant) -> list[Slot]:
    by_value, others = remembered(normal, ("tag", step.tag), partial(_by_tag, normal, step.tag))
    near = (*by_value.get(value_key(step.value), ()), *others)
    return [Slot(kept, kept.span) for shape in near if (kept := _variant(shape, step))]


def _parts(normal: Normal, step: str | Items | Values) -> Iterator[Slot | None]:
    """What each alternative has at the step. None stands for an object that lacks the field."""
    for option in possible_holders(normal, step) if isinstance(step, str) else normal.open:
        part = _part(option.shape, step)
        if part or (isinstance(step, str) and isinstance(option.shape, Object)):
            yield part


def _touches(code: Unchecked, step: Step) -> bool:
    return code.fields is None or not isinstance(step, str) or step in code.fields


def _by_tag(normal: Normal, tag: str) -> tuple[dict[Hashable, list[Shape]], list[Shape]]:
    """The members under each value that their tag lists, and those whose tag is open."""
    by_value: dict[Hashable, list[Shape]] = {}
    others = []
    for shape in (option.shape for option in normal.open):
        slot = field_slot(shape, tag) if isinstance(shape, Object) else None
        if slot is None or normalize(slot.shape).open:
            others.append(shape)
        else:
            for key in normalize(slot.shape).literals:
                by_value.setdefault(key, []).append(shape)
    return by_value, others


def _variant(shape: Shape, step: Variant) -> Shape | None:
    if isinstance(shape, Probed):
        return None if judge(inside(shape, step.tag), step.value).refused else inside(shape, step)
    if isinstance(shape, Object):
        tag = field_slot(shape, step.tag)
        return shape if tag and not judge(tag.shape, step.value, coerce=False).refused else None
    return shape if isinstance(shape, Unknown | Anything) else None


def _part(shape: Shape, step: str | Items | Values) -> Slot | None:
    inner: Shape | None = None
    match shape, step:
        case Unknown(), _:
            inner = shape
        case Anything(), _:
            return Slot(shape, shape.span, True if isinstance(step, str) else None, declared=False)
        case Object() | Probed(), str():
            return field_slot(shape, step)
        case Probed(), _:
            inner = inside(shape, step)
        case Object(), Values():
            inner = shape.extra
        case Tuple(), Items(index=None):
            inner = union(shape.span, *shape.items, *filter(None, [shape.rest]))
        case Array() | Tuple(), Items():
            inner = item_shape(shape, step.index or 0)
    return Slot(inner, inner.span) if inner else None
