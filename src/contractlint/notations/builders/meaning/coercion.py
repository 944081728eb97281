"""What `z.coerce` makes of a JSON value."""

import math
import re

from contractlint.core.errors import InputError, Unreadable
from contractlint.evaluate.values import external
from contractlint.notations.builders.conversions import run_on
from contractlint.shapes import model as shapes
from contractlint.shapes.judging import judge
from contractlint.shapes.scalars import is_fraction
from contractlint.shapes.verdicts import Marker, Probe, Sized

_CONVERSIONS: dict[type[shapes.Shape], str] = {
    shapes.String: "String",
    shapes.Number: "Number",
    shapes.Boolean: "Boolean",
}
_READABLE_TEXT = {"Date": r"\d{4}-\d\d(-\d\d([T ].*)?)?", "bigint": r"\s*(-?\d+)?\s*"}


def can_coerce(target: shapes.Shape, checked: shapes.Shape, probe: Probe) -> bool:
    """`checked` is the type `target` with the schema's checks."""
    if isinstance(target, shapes.Foreign):
        if isinstance(probe, str):
            return re.fullmatch(_READABLE_TEXT[target.name], probe) is not None
        if target.name == "Date":
            return probe is None or isinstance(probe, int | float)
        return isinstance(probe, int | float) and not is_fraction(probe)
    try:
        converted = coerced(target, probe)
    except InputError:
        return False
    is_finite = not isinstance(converted, float) or math.isfinite(converted)
    return is_finite and not judge(checked, converted).refused


def coerced(target: shapes.Shape, probe: Probe) -> Probe:
    """Raises `InputError` if the result is not known, or is no JSON value."""
    if type(target) not in _CONVERSIONS:
        raise Unreadable("what this is converted to is not evaluated", target.span)
    if probe is Marker.SOME_OBJECT or isinstance(probe, dict):
        probe = "[object Object]"
    elif probe is Marker.SOME_ARRAY or isinstance(probe, Sized):
        probe = "a,b"
    return run_on(external(_CONVERSIONS[type(target)], target.span), probe)
