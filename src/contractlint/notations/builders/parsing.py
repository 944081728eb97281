"""`parse`, `safeParse` and their kin, where a validator function hands its value to a schema."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate import values as v
from contractlint.evaluate.facts import BOOLEAN
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.taint import DERIVED, holds_probe, marked, part_of, unknown_from
from contractlint.evaluate.values import Site
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.conversions import probe_of, probe_value
from contractlint.notations.builders.meaning.views import converts, refuses, view
from contractlint.notations.builders.natives import SchemaValue
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Items, Values, Variant
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.selection import Missing, Slot, select
from contractlint.shapes.verdicts import Marker, Verdict

Answer: TypeAlias = Literal["result", "exception", "boolean"]
PARSERS: dict[str, Answer] = {
    **dict.fromkeys(("safeParse", "safeParseAsync", "spa"), "result"),
    **dict.fromkeys(("parse", "parseAsync", "assert", "Assert"), "exception"),
    **dict.fromkeys(("is", "validate", "validateAsync", "Check"), "boolean"),
}


class Parser(v.Native, eq=False):
    answer: Answer
    schema: s.Schema | None = None
    """None if it is the first argument."""

    def call(self, call: v.Invocation) -> v.Value:
        return v.Unknown(call.span, f"what {excerpt(call.span)} gives is not known")

    def probed(self, m: Machine, site: Site) -> v.Value | None:
        schema, value = self.schema, site[0]
        if schema is None:
            schema, value = value.schema if isinstance(value, SchemaValue) else None, site[1]
        places = list(_places(value, ()))
        if schema is None or len(places) != 1:
            return None
        path, part = places[0]
        shape = view(schema, "reads")
        slot = select(Slot(shape, shape.span), path)
        if isinstance(slot, Slot):
            _tell(m, part, slot)
        verdict = _verdict(schema, slot, part)
        if converts(schema):
            value = unknown_from(site.span, value)
        elif isinstance(slot, Slot) and slot.default and probe_of(part) is Marker.ABSENT:
            default = slot.default
            filled = probe_value(default.value, part.span) if default.known else unknown_from(site.span, part)
            value = _replaced(value, part, marked(filled, DERIVED))
        return self._answer(m, verdict, value, site.span)

    def _answer(self, m: Machine, verdict: Verdict, output: v.Value, span: Span) -> v.Value:
        message: v.Value = v.Scalar(span, verdict.message if verdict.refused and verdict.message else "…")
        issues = v.Sequence(span, (v.record(span, message=message),))
        error = replace(v.record(span, message=message, issues=issues), kind="instance", arguments=(message,))
        error.gap = v.Unknown(span, "the error")
        cause = v.Mark("test", verdict.span, "limit" if verdict.facet == "range" else verdict.facet)
        doubt = v.Unknown(verdict.span, verdict.message or "", origin="probe", fact=BOOLEAN)
        is_decided = verdict.outcome != "undecided"
        if self.answer == "exception":
            if verdict.refused:
                m.decided_by(cause)
                m.leave("throw", error)
            if not is_decided:
                m.path = m.path.doubting(doubt)
                m.may_leave("throw", error, m.path)
            return output
        success = marked(v.Scalar(span, verdict.accepted), cause) if is_decided else doubt
        if self.answer == "boolean":
            return success
        nothing = marked(v.Scalar(span, v.UNDEFINED), cause)
        output = nothing if verdict.refused else output
        failure = nothing if verdict.accepted else error if is_decided else replace(doubt, fact=None)
        listed = issues if verdict.refused else failure
        return v.record(span, success=success, data=output, output=output, error=failure, issues=listed)


def _places(value: v.Value, path: FieldPath) -> Iterator[tuple[FieldPath, v.Value]]:
    """The parts of a value that are the probe or are made from it."""
    is_holder = value.mark is None or value.mark.role == "holder"
    if is_holder and isinstance(value, v.Record):
        tags = {
            key: entry.value.value
            for key, entry in value.entries.items()
            if isinstance(entry.value, v.Scalar) and entry.value.mark and entry.value.mark.role == "holder"
        }
        path = (*path, *(Variant(key, tag) for key, tag in tags.items()))
        for key, entry in value.entries.items():
            if key not in tags:
                yield from _places(entry.value, (*path, key if isinstance(key, str) else Values()))
    elif is_holder and isinstance(value, v.Sequence):
        for index, item in enumerate(value.items):
            yield from _places(item, (*path, Items(index)))
    elif holds_probe(value):
        yield path, value


def _verdict(schema: s.Schema, slot: Slot | Missing, part: v.Value) -> Verdict:
    probe = probe_of(part)
    if isinstance(slot, Missing):
        has_no_room = not slot.is_object or isinstance(slot.step, Variant)
        refused = has_no_room or (slot.strict and probe is not Marker.ABSENT)
        return Verdict("refused" if refused else "accepted", slot.span)
    if isinstance(probe, v.Unknown):
        return Verdict("undecided", probe.span, probe.reason)
    if probe is not Marker.ABSENT:
        return judge(slot.shape, probe)
    if slot.optional or (slot.optional is None and not refuses(schema, probe)):
        return Verdict("accepted", slot.span)
    verdict = judge(slot.shape, probe)
    return verdict if verdict.outcome == "undecided" else Verdict("refused", slot.span, verdict.message)


def _tell(m: Machine, part: v.Value, slot: Slot) -> None:
    """Lets the function's hints hold what the schema holds the value against."""
    normal, span = normalize(slot.shape), slot.span
    if not slot.declared or (slot.optional and normal.shapes(Anything)):
        return
    marks = landmarks(slot.shape)
    m.notice("look", part, None, span)
    for value in marks.values:
        m.notice("value", part, value, span)
    for bound in marks.bounds:
        m.notice("bound", part, bound, span)
    for pattern in (*marks.patterns, *map(re.escape, marks.formats)):
        m.notice("pattern", part, pattern, span)
    for length in marks.lengths:
        m.notice("bound", marked(v.Scalar(span, length), v.Mark("length")), length, span)
    if isinstance(part, v.Unknown):
        for field in (field for shape in normal.shapes(Object) for field in shape.fields.values()):
            part_of(part, field.name, field.span)


def _replaced(value: v.Value, old: v.Value, new: v.Value) -> v.Value:
    if isinstance(value, v.Record) and value is not old:
        entries = {key: replace(e, value=_replaced(e.value, old, new)) for key, e in value.entries.items()}
        return marked(replace(value, entries=entries), value.mark)
    if isinstance(value, v.Sequence) and value is not old:
        items = tuple(_replaced(item, old, new) for item in value.items)
        return marked(replace(value, items=items), value.mark)
    return new if value is old else value
