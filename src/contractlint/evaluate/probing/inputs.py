"""Builds the input of a run: the probe in its place, and unknown but valid values around it."""

from contractlint.core.source import Span
from contractlint.evaluate.dialects import dialect_at
from contractlint.evaluate.facts import JSON, kinds, one_of
from contractlint.evaluate.paths import is_missing
from contractlint.evaluate.probing.memo import SharedMemo
from contractlint.evaluate.taint import DERIVED, marked
from contractlint.evaluate.values import MISSING, Mark, Record, RecordEntry, Scalar, Sequence, Unknown, Value
from contractlint.shapes.paths import FieldPath, Items, Values, Variant
from contractlint.shapes.verdicts import Marker, Probe, Sized

PROBE = Mark("probe")
HOLDER = Mark("holder")
ANY = object()
"""A probe that could be anything, so that every test of it is reached."""
MAX_SPELLED_ITEMS = 3
"""A long list has this many items of its own, and a gap for the rest."""
MAX_ITEMS_BEFORE_PROBE = 100


def input_with(path: FieldPath, probe: Value, memo: SharedMemo, size: int | None, depth: int = 0) -> Value:
    """An input that holds the probe at `path`. With a `size`, each list or map on the way is that long."""
    if depth == len(path):
        return probe
    span, step, inner = probe.span, path[depth], input_with(path, probe, memo, size, depth + 1)
    if isinstance(step, Variant):
        return _with_tag(inner, step, span)
    rest = memo.unknown((path[:depth], type(step)), other_part(span))
    holder: Value
    if isinstance(step, Items):
        holder = _list_around(inner, step.index, size, rest, span)
    elif isinstance(step, Values):
        holder = _map_around(inner, size, rest, span)
    else:
        holder = Record(span, {step: RecordEntry(Scalar(span, step), inner)}, gap=rest)
    return marked(holder, HOLDER)


def _with_tag(inner: Value, variant: Variant, span: Span) -> Value:
    if isinstance(inner, Record) and variant.tag not in inner.entries:
        tag = marked(Scalar(span, variant.value), HOLDER)
        inner.entries[variant.tag] = RecordEntry(Scalar(span, variant.tag), tag)
    elif isinstance(inner, Unknown) and inner.mark:
        inner.fields[variant.tag] = Unknown(span, "the tag", origin="input", fact=one_of(variant.value))
    return inner


def _list_around(inner: Value, index: int | None, size: int | None, rest: Unknown, span: Span) -> Sequence:
    if size is not None and index is None:
        return Sequence(span, (as_present(inner), *(other_part(span) for _ in range(size - 1))))
    before = (other_part(span) for _ in range(min(index or 0, MAX_ITEMS_BEFORE_PROBE)))
    return Sequence(span, (*before, as_present(inner)), gap=rest)


def _map_around(inner: Value, size: int | None, rest: Unknown, span: Span) -> Record:
    entries = {}
    for value in (inner, *(other_part(span) for _ in range((size or 1) - 1))):
        key = Unknown(span, "the key is not known", origin="input", fact=kinds("string"))
        entries[key] = RecordEntry(key, value)
    return Record(span, entries, gap=None if size else rest)


def other_part(span: Span) -> Unknown:
    return Unknown(span, "the rest of the value is not known", origin="input", fact=JSON)


def as_present(value: Value) -> Value:
    return (
        marked(Scalar(value.span, dialect_at(value.span).nothing), value.mark) if is_missing(value) else value
    )


def probe_as_value(probe: Probe, span: Span, mark: Mark) -> Value:
    made: Value
    if probe is ANY:
        made = Unknown(span, "the value is not known", origin="probe", fact=JSON)
    elif probe is Marker.SOME_OBJECT:
        made = Record(span, {}, gap=other_part(span))
    elif probe is Marker.SOME_ARRAY:
        made = Sequence(span, (), gap=other_part(span))
    elif isinstance(probe, Sized):
        items = tuple(other_part(span) for _ in range(min(probe.length, MAX_SPELLED_ITEMS)))
        is_cut = probe.length > len(items)
        made = Sequence(
            span, items, gap=other_part(span) if is_cut else None, size=probe.length if is_cut else None
        )
    elif isinstance(probe, dict):
        entries = ((key, probe_as_value(value, span, DERIVED)) for key, value in probe.items())
        made = Record(span, {key: RecordEntry(Scalar(span, key), value) for key, value in entries})
    elif isinstance(probe, list):
        made = Sequence(span, tuple(probe_as_value(item, span, DERIVED) for item in probe))
    else:
        made = Scalar(span, MISSING if probe is Marker.ABSENT else probe)
    return marked(made, mark)
