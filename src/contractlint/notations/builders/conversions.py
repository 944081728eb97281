"""Converts between the evaluator's values and the JSON values that are tried on a schema."""

import math

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls, values
from contractlint.evaluate.nodes import ValueNode
from contractlint.ir.form import Special
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Default, Shape
from contractlint.shapes.normal import normalize
from contractlint.shapes.verdicts import Marker, Probe, Sized, Verdict


class Unfollowed(Unreadable):
    """A result comes from third-party code. Other failures may only mean that the function throws."""


def probe_value(probe: Probe, span: Span) -> values.Value:
    if probe is Marker.ABSENT:
        return values.Scalar(span, values.UNDEFINED)
    if isinstance(probe, dict):
        entries = {
            key: values.RecordEntry(values.Scalar(span, key), probe_value(item, span))
            for key, item in probe.items()
        }
        return values.Record(span, entries)
    if isinstance(probe, list):
        return values.Sequence(span, tuple(probe_value(item, span) for item in probe))
    if not isinstance(probe, Marker | Sized):
        return values.Scalar(span, probe)
    gap = values.Unknown(span, "the value is not known")
    if probe is Marker.SOME_OBJECT:
        return values.Record(span, {}, gap=gap)
    return values.Sequence(span, (), gap=gap, size=probe.length if isinstance(probe, Sized) else None)


def probe_of(value: values.Value) -> Probe:
    """The probe that a value stands for, or an `Unknown` if there is none."""
    if isinstance(value, values.Scalar):
        return Marker.ABSENT if isinstance(value.value, Special) else value.value
    try:
        return to_json(value)
    except InputError as error:
        if isinstance(value, values.Record) and not value.entries:
            return Marker.SOME_OBJECT
        if isinstance(value, values.Sequence) and all(
            isinstance(item, values.Unknown) for item in value.items
        ):
            size = value.size if value.gap else len(value.items)
            return Marker.SOME_ARRAY if size is None else Sized(size)
        return values.failed(error, value.span)


def to_json(value: values.Value) -> Json:
    """The value as JSON data, or `ABSENT` for `undefined`. Raises `InputError` if it is not known."""
    if isinstance(value, values.Unknown):
        raise error_for(value)
    if isinstance(value, values.Scalar) and value.value is values.UNDEFINED:
        return Marker.ABSENT
    return ValueNode(value).plain()


def names_in(value: values.Value) -> list[str]:
    """The names in a list, or the true keys of a mask such as `{ id: true }`."""
    given = to_json(value)
    if isinstance(given, dict):
        return [name for name, is_on in given.items() if is_on]
    return [str(name) for name in (given if isinstance(given, list) else [given])]


def run_on(function: values.Value, probe: Probe) -> Probe:
    argument = probe_value(probe, function.span)
    result = calls.invoke(function, argument)
    return probe if result is argument else result_probe(result, probe)


def result_probe(result: values.Value, given: Probe) -> Probe:
    """What a function made of a probe. A `Date` that is made of a string stands for that string."""
    if isinstance(result, values.Scalar) and isinstance(result.value, float):
        return result.value  # It may be `NaN`, which `judge_result` knows.
    if isinstance(result, values.Unknown) and isinstance(result.callee, values.External):
        if result.callee.name == "Date":
            return given
        if "." in result.callee.name and not result.callee.name.startswith("JSON."):
            raise Unfollowed(result.reason, result.span)
    return to_json(result)


def judge_result(shape: Shape, result: Probe) -> Verdict:
    """Code can also give `NaN` and `Infinity`, which no number schema takes."""
    if isinstance(result, float) and not math.isfinite(result):
        return Verdict("accepted" if normalize(shape).shapes(Anything) else "refused", shape.span)
    return judge(shape, result)


def error_for(value: values.Value, expected: str = "") -> InputError:
    """Why a value is not the expected thing."""
    value = value.unknown if isinstance(value, values.Text) else value
    if isinstance(value, values.Unknown):
        return (Unresolved if value.code == "unresolved" else Unreadable)(value.reason, value.span)
    return Unreadable(f"{excerpt(value.span)} is not {expected}", value.span)


def default_of(given: values.Value) -> Default:
    value = calls.invoke(given) if isinstance(given, values.Closure) else given
    try:
        return Default(to_json(value), given.span)
    except InputError:
        return Default(None, given.span, known=False)
