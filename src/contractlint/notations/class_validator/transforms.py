"""class-transformer's decorators: under which name a member travels, and what is done to its value."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Literal, TypeAlias

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.evaluate import calls, values
from contractlint.ir import form
from contractlint.notations.builders.conversions import judge_result, probe_value, result_probe
from contractlint.notations.builders.meaning.coercion import can_coerce, coerced
from contractlint.notations.builders.meaning.preprocessing import preprocessed
from contractlint.notations.class_validator.decorators import Decorator, steps_of
from contractlint.shapes import model as shapes
from contractlint.shapes.judging import judge
from contractlint.shapes.verdicts import Marker, Probe, Verdict

Side: TypeAlias = Literal["reads", "writes"]

_OPTIONS_AT = {"Expose": 0, "Exclude": 0, "Transform": 1, "Type": 1}
_DEPEND_ON_THE_CALLER = ("groups", "since", "until", "discriminator")
_SCALARS: dict[str, type[shapes.String | shapes.Number | shapes.Boolean]] = {
    "String": shapes.String,
    "Number": shapes.Number,
    "Boolean": shapes.Boolean,
}


def in_effect(decorators: Sequence[Decorator], name: str, side: Side) -> list[Decorator]:
    """Raises `Unreadable` for one that applies only to some calls."""
    found = [
        decorator for decorator in decorators if decorator.role == "transforms" and decorator.name == name
    ]
    place = _OPTIONS_AT[name]
    for decorator in found:
        if decorator.hides_options(place) or any(
            decorator.is_on(place, key) for key in _DEPEND_ON_THE_CALLER
        ):
            raise Unreadable(f"the options of {excerpt(decorator.span)} are not understood", decorator.span)
    here, there = ("toClassOnly", "toPlainOnly") if side == "reads" else ("toPlainOnly", "toClassOnly")
    return [
        decorator for decorator in found if decorator.is_on(place, here) or not decorator.is_on(place, there)
    ]


def wire_name(own_name: str, exposing: Sequence[Decorator]) -> str:
    given = exposing[-1].option(0, "name") if exposing else None
    if given is not None and values.string_of(given) is None:
        raise Unreadable("this name is not a constant", given.span)
    return values.string_of(given) or own_name


def target_of(decorators: Sequence[Decorator]) -> Span | None:
    """Where `@Type` names its class."""
    typing = in_effect(decorators, "Type", "reads")
    function = typing[-1].given(0) if typing else None
    if function is None:
        return None
    steps = list(steps_of(function.function.body)) if isinstance(function, values.Closure) else []
    if len(steps) != 1 or not isinstance(steps[0], form.Name | form.Member):
        raise Unreadable(f"which class {excerpt(typing[-1].span)} names is not known", typing[-1].span)
    return steps[0].span


def converted(shape: shapes.Shape, target: Span | None) -> shapes.Shape:
    """`@Type(() => Number)` converts a scalar, and each item of an array."""
    if target is None or target.text not in _SCALARS:
        return shape
    scalar = _SCALARS[target.text](target)

    def reads(probe: Probe) -> bool:
        if isinstance(probe, list):
            return judge(shape, [_convert(scalar, item) for item in probe]).accepted
        return isinstance(probe, str | int | float) and can_coerce(scalar, shape, probe)

    return shapes.Coerced(shape.span, shape, reads)


def transformed(shape: shapes.Shape, decorator: Decorator, takes_absence: bool) -> shapes.Shape:
    span, function = decorator.span, decorator.given(0)
    if function is None:
        raise Unreadable(f"{excerpt(span)} lacks an argument", span)

    def verdict(result: Probe) -> Verdict:
        if result is Marker.ABSENT:
            return Verdict("accepted" if takes_absence else "refused", span)
        return judge_result(shape, result)

    return preprocessed(span, shape, partial(_run, function), verdict)


def _run(function: values.Value, probe: Probe) -> Probe:
    value = probe_value(probe, function.span)
    parameters = values.record(function.span, value=value)
    parameters.gap = values.Unknown(function.span, "this transform depends on more than its value")
    result = calls.invoke(function, parameters)
    return probe if result is value else result_probe(result, probe)


def _convert(scalar: shapes.Shape, item: Probe) -> Probe:
    if not isinstance(item, str | int | float):
        return item
    result = coerced(scalar, item)
    return item if isinstance(result, float) and not math.isfinite(result) else result
