"""`parse`, `safeParse` and their kin, where a validator function hands its value to a schema."""

import re
from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate import values
from contractlint.evaluate.facts import BOOLEAN
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.taint import DERIVED, holds_probe, marked, part_of, unknown_from
from contractlint.evaluate.values import Site
from contractlint.notations.builders import schemas
from contractlint.notations.builders.conversions import probe_of, probe_value
from contractlint.notations.builders.meaning.traits import converts
from contractlint.notations.builders.meaning.views import refuses, view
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


class Parser(values.Native, eq=False):
    answer: Answer
    schema: schemas.Schema | None = None
    """None if it is the first argument."""

    def call(self, call: values.Invocation) -> values.Value:
        return values.Unknown(call.span, f"what {excerpt(call.span)} gives is not known")

    def probed(self, machine: Machine, site: Site) -> values.Value | None:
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
            _record_hints(machine, part, slot)
        verdict = _verdict(schema, slot, part)
        if converts(schema):
            value = unknown_from(site.span, value)
        elif isinstance(slot, Slot) and slot.default and probe_of(part) is Marker.ABSENT:
            default = slot.default
            filled = probe_value(default.value, part.span) if default.known else unknown_from(site.span, part)
            value = _replaced(value, part, marked(filled, DERIVED))
        return self._answer(machine, verdict, value, site.span)

    def _answer(self, machine: Machine, verdict: Verdict, output: values.Value, span: Span) -> values.Value:
        message: values.Value = values.Scalar(
            span, verdict.message if verdict.refused and verdict.message else "…"
        )
        issues = values.Sequence(span, (values.record(span, message=message),))
        error = replace(
            values.record(span, message=message, issues=issues), kind="instance", arguments=(message,)
        )
        error.gap = values.Unknown(span, "the error")
        cause = values.Mark("test", verdict.span, "limit" if verdict.facet == "range" else verdict.facet)
        doubt = values.Unknown(verdict.span, verdict.message or "", origin="probe", fact=BOOLEAN)
        is_decided = verdict.outcome != "undecided"
        if self.answer == "exception":
            if verdict.refused:
                machine.decided_by(cause)
                machine.leave("throw", error)
            if not is_decided:
                machine.path = machine.path.doubting(doubt)
                machine.may_leave("throw", error, machine.path)
            return output
        success = marked(values.Scalar(span, verdict.accepted), cause) if is_decided else doubt
        if self.answer == "boolean":
            return success
        nothing = marked(values.Scalar(span, values.UNDEFINED), cause)
        output = nothing if verdict.refused else output
        failure = nothing if verdict.accepted else error if is_decided else replace(doubt, fact=None)
        listed = issues if verdict.refused else failure
        return values.record(span, success=success, data=output, output=output, error=failure, issues=listed)


def _places(value: values.Value, path: FieldPath) -> Iterator[tuple[FieldPath, values.Value]]:
    """The parts of a value that are the probe or are made from it."""
    is_holder = value.mark is None or value.mark.role == "holder"
    if is_holder and isinstance(value, values.Record):
        tags = _tags(value)
        path = (*path, *(Variant(key, tag) for key, tag in tags.items()))
        for key, entry in value.entries.items():
            if key not in tags:
                yield from _places(entry.value, (*path, key if isinstance(key, str) else Values()))
    elif is_holder and isinstance(value, values.Sequence):
        for index, item in enumerate(value.items):
            yield from _places(item, (*path, Items(index)))
    elif holds_probe(value):
        yield path, value


def _tags(record: values.Record) -> dict[Any, Any]:
    """The fields that were set beside the probe to select one variant of a union."""
    return {
        key: entry.value.value
        for key, entry in record.entries.items()
        if isinstance(entry.value, values.Scalar) and entry.value.mark and entry.value.mark.role == "holder"
    }


def _verdict(schema: schemas.Schema, slot: Slot | Missing, part: values.Value) -> Verdict:
    probe = probe_of(part)
    if isinstance(slot, Missing):
        has_no_room = not slot.is_object or isinstance(slot.step, Variant)
        refused = has_no_room or (slot.strict and probe is not Marker.ABSENT)
        return Verdict("refused" if refused else "accepted", slot.span)
    if isinstance(probe, values.Unknown):
        return Verdict("undecided", probe.span, probe.reason)
    if probe is not Marker.ABSENT:
        return judge(slot.shape, probe)
    if slot.optional or (slot.optional is None and not refuses(schema, probe)):
        return Verdict("accepted", slot.span)
    verdict = judge(slot.shape, probe)
    return verdict if verdict.outcome == "undecided" else Verdict("refused", slot.span, verdict.message)


def _record_hints(machine: Machine, part: values.Value, slot: Slot) -> None:
    """Lets the function's hints hold what the schema holds the value against."""
    normal, span = normalize(slot.shape), slot.span
    if not slot.declared or (slot.optional and normal.shapes(Anything)):
        return
    marks = landmarks(slot.shape)
    machine.notice("look", part, None, span)
    for value in marks.values:
        machine.notice("value", part, value, span)
    for bound in marks.bounds:
        machine.notice("bound", part, bound, span)
    for pattern in (*marks.patterns, *map(re.escape, marks.formats)):
        machine.notice("pattern", part, pattern, span)
    for length in marks.lengths:
        machine.notice("bound", marked(values.Scalar(span, length), values.Mark("length")), length, span)
    if isinstance(part, values.Unknown):
        for field in (field for shape in normal.shapes(Object) for field in shape.fields.values()):
            part_of(part, field.name, field.span)


def _replaced(value: values.Value, old: values.Value, new: values.Value) -> values.Value:
    if isinstance(value, values.Record) and value is not old:
        entries = {
            key: replace(entry, value=_replaced(entry.value, old, new))
            for key, entry in value.entries.items()
        }
        return marked(replace(value, entries=entries), value.mark)
    if isinstance(value, values.Sequence) and value is not old:
        items = tuple(_replaced(item, old, new) for item in value.items)
        return marked(replace(value, items=items), value.mark)
    return new if value is old else value
