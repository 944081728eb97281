"""class-transformer's decorators: under which name a member travels, and what is done to its value."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Literal, TypeAlias

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.evaluate import calls
from contractlint.evaluate import values as v
from contractlint.ir import form
from contractlint.notations.builders.conversions import judge_result, probe_value, result_probe
from contractlint.notations.builders.meaning.coercion import can_coerce, coerced
from contractlint.notations.builders.meaning.preprocessing import preprocessed
from contractlint.notations.class_validator.decorators import Decorator, steps_of
from contractlint.shapes import model as m
from contractlint.shapes.judging import judge
from contractlint.shapes.verdicts import Marker, Probe, Verdict

Side: TypeAlias = Literal["reads", "writes"]

_OPTIONS_AT = {"Expose": 0, "Exclude": 0, "Transform": 1, "Type": 1}
_DEPEND_ON_THE_CALLER = ("groups", "since", "until", "discriminator")
_SCALARS: dict[str, type[m.String | m.Number | m.Boolean]] = {
    "String": m.String,
    "Number": m.Number,
    "Boolean": m.Boolean,
}


def in_effect(decorators: Sequence[Decorator], name: str, side: Side) -> list[Decorator]:
    """Raises `Unreadable` for one that applies only to some calls."""
    found = [it for it in decorators if it.role == "transforms" and it.name == name]
    place = _OPTIONS_AT[name]
    for decorator in found:
        if decorator.hides_options(place) or any(
            decorator.is_on(place, key) for key in _DEPEND_ON_THE_CALLER
        ):
            raise Unreadable(f"the options of {excerpt(decorator.span)} are not understood", decorator.span)
    here, there = ("toClassOnly", "toPlainOnly") if side == "reads" else ("toPlainOnly", "toClassOnly")
    return [it for it in found if it.is_on(place, here) or not it.is_on(place, there)]


def wire_name(own_name: str, exposing: Sequence[Decorator]) -> str:
    given = exposing[-1].option(0, "name") if exposing else None
    if given is not None and v.string_of(given) is None:
        raise Unreadable("this name is not a constant", given.span)
    return v.string_of(given) or own_name


def target_of(decorators: Sequence[Decorator]) -> Span | None:
    """Where `@Type` names its class."""
    typing = in_effect(decorators, "Type", "reads")
    function = typing[-1].given(0) if typing else None
    if function is None:
        return None
    steps = list(steps_of(function.function.body)) if isinstance(function, v.Closure) else []
    if len(steps) != 1 or not isinstance(steps[0], form.Name | form.Member):
        raise Unreadable(f"which class {excerpt(typing[-1].span)} names is not known", typing[-1].span)
    return steps[0].span


def converted(shape: m.Shape, target: Span | None) -> m.Shape:
    """`@Type(() => Number)` converts a scalar, and each item of an array."""
    if target is None or target.text not in _SCALARS:
        return shape
    scalar = _SCALARS[target.text](target)

    def reads(probe: Probe) -> bool:
        if isinstance(probe, list):
            return judge(shape, [_convert(scalar, item) for item in probe]).accepted
        return isinstance(probe, str | int | float) and can_coerce(scalar, shape, probe)

    return m.Coerced(shape.span, shape, reads)


def transformed(shape: m.Shape, decorator: Decorator, takes_absence: bool) -> m.Shape:
    span, function = decorator.span, decorator.given(0)
    if function is None:
        raise Unreadable(f"{excerpt(span)} lacks an argument", span)

    def verdict(result: Probe) -> Verdict:
        if result is Marker.ABSENT:
            return Verdict("accepted" if takes_absence else "refused", span)
        return judge_result(shape, result)

    return preprocessed(span, shape, partial(_run, function), verdict)


def _run(function: v.Value, probe: Probe) -> Probe:
    value = probe_value(probe, function.span)
    parameters = v.record(function.span, value=value)
    parameters.gap = v.Unknown(function.span, "this transform depends on more than its value")
    result = calls.invoke(function, parameters)
    return probe if result is value else result_probe(result, probe)


def _convert(scalar: m.Shape, item: Probe) -> Probe:
    if not isinstance(item, str | int | float):
        return item
    result = coerced(scalar, item)
    return item if isinstance(result, float) and not math.isfinite(result) else result
