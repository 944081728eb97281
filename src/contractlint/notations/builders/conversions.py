"""Converts between the evaluator's values and the JSON values that are tried on a schema."""

import math

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls
from contractlint.evaluate import values as v
from contractlint.evaluate.nodes import ValueNode
from contractlint.ir.form import Special
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Default, Shape
from contractlint.shapes.normal import normalize
from contractlint.shapes.verdicts import Marker, Probe, Sized, Verdict


class Unfollowed(Unreadable):
    """A result comes from third-party code. Other failures may only mean that the function throws."""


def probe_value(probe: Probe, span: Span) -> v.Value:
    if probe is Marker.ABSENT:
        return v.Scalar(span, v.UNDEFINED)
    if isinstance(probe, dict):
        entries = {
            key: v.RecordEntry(v.Scalar(span, key), probe_value(item, span)) for key, item in probe.items()
        }
        return v.Record(span, entries)
    if isinstance(probe, list):
        return v.Sequence(span, tuple(probe_value(item, span) for item in probe))
    if not isinstance(probe, Marker | Sized):
        return v.Scalar(span, probe)
    gap = v.Unknown(span, "the value is not known")
    if probe is Marker.SOME_OBJECT:
        return v.Record(span, {}, gap=gap)
    return v.Sequence(span, (), gap=gap, size=probe.length if isinstance(probe, Sized) else None)


def probe_of(value: v.Value) -> Probe:
    """The other way. Gives an `Unknown` for a value that no probe stands for."""
    if isinstance(value, v.Scalar):
        return Marker.ABSENT if isinstance(value.value, Special) else value.value
    try:
        return plain(value)
    except InputError as error:
        if isinstance(value, v.Record) and not value.entries:
            return Marker.SOME_OBJECT
        if isinstance(value, v.Sequence) and all(isinstance(item, v.Unknown) for item in value.items):
            size = value.size if value.gap else len(value.items)
            return Marker.SOME_ARRAY if size is None else Sized(size)
        return v.failed(error, value.span)


def plain(value: v.Value) -> Json:
    """As JSON data, or `ABSENT` for `undefined`. Raises `InputError` if it is not known."""
    if isinstance(value, v.Unknown):
        raise problem(value)
    if isinstance(value, v.Scalar) and value.value is v.UNDEFINED:
        return Marker.ABSENT
    return ValueNode(value).plain()


def names_in(value: v.Value) -> list[str]:
    """Given as a list, or as the true keys of a mask."""
    given = plain(value)
    if isinstance(given, dict):
        return [name for name, is_on in given.items() if is_on]
    return [str(name) for name in (given if isinstance(given, list) else [given])]


def run_on(function: v.Value, probe: Probe) -> Probe:
    argument = probe_value(probe, function.span)
    result = calls.invoke(function, argument)
    return probe if result is argument else result_probe(result, probe)


def result_probe(result: v.Value, given: Probe) -> Probe:
    """What a function made of a probe. A `Date` that is made of a string stands for that string."""
    if isinstance(result, v.Scalar) and isinstance(result.value, float):
        return result.value  # It may be `NaN`, which `judge_result` knows.
    if isinstance(result, v.Unknown) and isinstance(result.callee, v.External):
        if result.callee.name == "Date":
            return given
        if "." in result.callee.name and not result.callee.name.startswith("JSON."):
            raise Unfollowed(result.reason, result.span)
    return plain(result)


def judge_result(shape: Shape, result: Probe) -> Verdict:
    """Code can also give `NaN` and `Infinity`, which no number schema takes."""
    if isinstance(result, float) and not math.isfinite(result):
        return Verdict("accepted" if normalize(shape).shapes(Anything) else "refused", shape.span)
    return judge(shape, result)


def problem(value: v.Value, expected: str = "") -> InputError:
    """Why a value is not the expected thing."""
    value = value.unknown if isinstance(value, v.Text) else value
    if isinstance(value, v.Unknown):
        return (Unresolved if value.code == "unresolved" else Unreadable)(value.reason, value.span)
    return Unreadable(f"{excerpt(value.span)} is not {expected}", value.span)


def default_of(given: v.Value) -> Default:
    value = calls.invoke(given) if isinstance(given, v.Closure) else given
    try:
        return Default(plain(value), given.span)
    except InputError:
        return Default(None, given.span, known=False)
