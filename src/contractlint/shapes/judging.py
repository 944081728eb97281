"""Whether a shape accepts a value."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from contractlint.documents.nodes import Json
from contractlint.shapes.model import (
    Anything,
    Array,
    Const,
    Field,
    Judged,
    Lazy,
    Object,
    Probed,
    Shape,
    Tuple,
    Unknown,
    remembered,
)
from contractlint.shapes.normal import Normal, Option, normalize
from contractlint.shapes.scalars import judge_scalar, kind_of, shape_kind, value_key, within_length
from contractlint.shapes.verdicts import Marker, Probe, Sized, Verdict
from contractlint.shapes.wide_unions import possible_takers

_FEW_FIELDS = 64


def judge(shape: Shape, probe: Probe, *, coerce: bool = True) -> Verdict:
    """A marker or `Sized` probe asks only about the outside of an object or array."""
    normal = normalize(shape)
    kind = kind_of(probe)
    nearest = None
    open_options = possible_takers(normal, probe) if isinstance(probe, dict) else normal.open
    for option in (*normal.literals.get(value_key(probe), ()), *open_options):
        if shape_kind(option.shape) not in (kind, None):
            continue
        verdict = judge_option(option, probe)
        if verdict.accepted:
            return verdict
        if nearest is None or _closeness(verdict) > _closeness(nearest):
            nearest = verdict
    if coerce and (coerced := _coerced(normal, probe, shape)):
        return coerced
    verdict = nearest or Verdict("refused", normal.span if kind in normal.kinds else shape.span)
    if verdict.refused and (said := [text for says in normal.wordings if (text := says(probe))]):
        return replace(verdict, message="; ".join(filter(None, (verdict.message, *said))))
    return verdict


def judge_example(shape: Shape, value: Json) -> Verdict:
    """The word of the notation's own library, where the reader has provided for that."""
    inner, seen = shape, set()
    while isinstance(inner, Lazy) and inner not in seen:
        seen.add(inner)
        inner = inner.force()
    return inner.decide(value) if isinstance(inner, Judged) else judge(shape, value)


def judge_option(option: Option, probe: Probe) -> Verdict:
    verdict = _judge_alternative(option.shape, probe)
    if verdict.refused or not option.checks:
        return verdict
    return _all_of(verdict, (replace(check.judge((), probe), in_refinement=True) for check in option.checks))


def _coerced(normal: Normal, probe: Probe, shape: Shape) -> Verdict | None:
    """None if no coercion can mend the probe."""
    doubt = None
    for reads in normal.coercions:
        answer = reads(probe)
        if answer.accepted if isinstance(answer, Verdict) else answer:
            return Verdict("accepted", shape.span)
        if isinstance(answer, Verdict) and not answer.refused:
            doubt = answer
    if any(all(judge(member, probe).accepted for member in members) for members in normal.conjunctions):
        return Verdict("accepted", shape.span)
    return doubt


def _closeness(verdict: Verdict) -> tuple[bool, bool, bool]:
    """Of several alternatives that do not accept, the one that came nearest explains it best."""
    return (not verdict.refused, verdict.facet is not None, verdict.message is not None)


def _all_of(first: Verdict, rest: Iterable[Verdict]) -> Verdict:
    """A refusal that needs no limit outweighs one that does, since some notations abstain on limits."""
    worst = first
    for verdict in rest:
        if verdict.refused and not verdict.facet:
            return verdict
        if not worst.refused and not verdict.accepted:
            worst = verdict
    return worst


def _judge_alternative(shape: Shape, probe: Probe) -> Verdict:
    match shape:
        case Probed():
            return shape.validator.judge(shape.path, probe)
        case Unknown():
            return Verdict("undecided", shape.span, shape.reason)
        case Anything():
            return Verdict("accepted", shape.span)
        case Const():
            return Verdict(
                "accepted" if value_key(shape.value) == value_key(probe) else "refused", shape.span
            )
    if shape_kind(shape) != kind_of(probe):
        return Verdict("refused", shape.span)
    accepted = Verdict("accepted", shape.span)
    if isinstance(probe, Marker):
        return accepted
    match shape:
        case Object():
            return _all_of(accepted, _judge_fields(shape, probe))
        case Array() | Tuple():
            return _all_of(accepted, _judge_items(shape, probe))
    return judge_scalar(shape, probe)


def required_fields(shape: Object) -> dict[str, Field]:
    return remembered(shape, "required", lambda: {n: f for n, f in shape.fields.items() if not f.optional})


def field_named(shape: Object, key: str) -> Field | None:
    """The field that is read from a key, under its name or an alias."""
    fold = str.lower if shape.ignores_case else str

    def index() -> dict[str, Field]:
        fields = reversed(shape.fields.values())
        return {fold(name): field for field in fields for name in (field.name, *field.aliases)}

    return shape.fields.get(key) or remembered(shape, "names", index).get(fold(key))


def _fields_to_judge(shape: Object, value: dict[str, Json]) -> Iterator[Field]:
    """Judging a small value does not take longer for each field that it leaves out."""
    if len(shape.fields) <= len(value) + _FEW_FIELDS:
        yield from shape.fields.values()
        return
    given = dict.fromkeys(filter(None, (field_named(shape, key) for key in value)))
    yield from given
    yield from (field for field in required_fields(shape).values() if field not in given)


def _judge_fields(shape: Object, value: dict[str, Json]) -> Iterator[Verdict]:
    left = dict(value)
    if shape.ignores_case:
        left = {named.name if (named := field_named(shape, key)) else key: v for key, v in value.items()}
    for field in _fields_to_judge(shape, value):
        name = next((name for name in (field.name, *field.aliases) if name in left), None)
        if name is not None:
            yield judge(field.shape, left.pop(name))
        elif not field.optional:
            yield _judge_absence(field)
    if left and shape.strict:
        yield Verdict("refused", shape.span)
    if isinstance(shape.extra, Unknown):
        yield judge(shape.extra, value)
    for key, item in left.items():
        if shape.keys:
            yield judge(shape.keys, key)
        if shape.extra:
            yield judge(shape.extra, item)


def _judge_absence(field: Field) -> Verdict:
    normal = normalize(field.shape)
    for unknown in normal.shapes(Unknown):
        # What is not understood may be optional.
        return Verdict("undecided", unknown.span, unknown.reason)
    said = (says(Marker.ABSENT) for says in normal.wordings)
    return Verdict("refused", field.span, next(filter(None, said), None))


def _judge_items(shape: Array | Tuple, probe: list[Json] | Sized) -> Iterator[Verdict]:
    length, items = (probe.length, []) if isinstance(probe, Sized) else (len(probe), probe)
    if isinstance(shape, Tuple):
        if not within_length(length, shape.required, None if shape.rest else len(shape.items)):
            yield Verdict("refused", shape.span)
    elif not within_length(length, shape.min_items, shape.max_items) or (
        shape.unique and len(set(map(value_key, items))) < len(items)
    ):
        yield Verdict("refused", shape.span, facet="limit")
    for index, item in enumerate(items):
        if place := item_shape(shape, index):
            yield judge(place, item)


def item_shape(shape: Array | Tuple, index: int) -> Shape | None:
    if isinstance(shape, Array):
        return shape.items
    return shape.items[index] if index < len(shape.items) else shape.rest
